"""Cuts from a tool's words what the reader of a report has no use for. The finding's files keep all."""

import re

_MESSAGE_LINES, _LAST_LINES, _FRAMES = 25, 8, 5
# What a tool adds to a program that it prints, or to assembly.
_PROGRAM_CLUTTER = re.compile(
    r"^(; ModuleID|source_filename|; Function Attrs|target (triple|datalayout)|\.Lfunc_end|(#|//) %bb\.0|\s*("
    r"\.(cfi_|file|l?text|att_syntax|globl|p2align|prefalign|type|size|section|ident|addrsig)|(#|//) -- ))"
    r".*\n|[ \t]+; preds = .*|[ \t]+(#|//) @.*",
    re.MULTILINE,
)
_MESSAGE_CLUTTER = re.compile(
    r"^(PLEASE submit|Stack dump|\d+\.\t(Program arguments|Running pass .* on module)).*\n?"
    r"|^python[\d.]*: |/\S*/(?=llvm/(lib|include)/)|^\d+\.\t",
    re.MULTILINE,
)
_FRAME = re.compile(r"^ *#?\d+ +(?:\S+ +)?0x[0-9a-f]{16}\b ?(.*)\n?", re.MULTILINE)
_OWN_FUNCTION = re.compile(r"(?:llvm|mlir)::(?!sys::|report|.*(?:PassManager|[pP]assPipeline))[\w:~]+")


def trimmed_program(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", _PROGRAM_CLUTTER.sub("", text)).strip("\n")


def trimmed_message(message: str) -> str:
    """Of a backtrace of LLVM's, only the innermost functions stay."""
    functions = [found[0] for frame in _FRAME.findall(message) if (found := _OWN_FUNCTION.match(frame))]
    lines = _MESSAGE_CLUTTER.sub("", _FRAME.sub("", message)).strip().splitlines()
    if len(lines) > _MESSAGE_LINES:  # a Python traceback says most at its end
        lines[_MESSAGE_LINES - _LAST_LINES : -_LAST_LINES] = ["[...]"]
    return "\n".join([*lines, *(f"  in {name}" for name in functions[:_FRAMES])])
