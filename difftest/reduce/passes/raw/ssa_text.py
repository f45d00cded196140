"""Passes that know the outline of LLVM's and MLIR's text, and nothing of single instructions."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from difftest.reduce.driver import Edits, Pass, Stride
from difftest.reduce.passes.raw.text import Patch, line_groups, matches, patched, patching

_NAME = rb"%(?:[-\w$.]+|\"[^\"\n]*\")"
_DEFINITION = re.compile(rb"[ \t]*(" + _NAME + rb") = ")
_FUNCTION = re.compile(rb"^define ([^\n]*)\{[ \t\r]*\n(?:[^}\n][^\n]*\n|\n)*\}", re.MULTILINE)
_ONLY_IN_DEFINITIONS = re.compile(
    rb"\b(?:internal|private|linkonce(?:_odr)?|weak(?:_odr)?|available_externally) "
    rb"| comdat(?:\(\S+\))?| (?:personality |section |!).*"
)
_BLOCK = re.compile(rb"^([-\w$.]+|\"[^\"\n]*\"):[^\n]*\n((?:[ \t][^\n]*\n)*)", re.MULTILINE)
_METADATA = rb"^!.*\n|^[ \t]*#dbg_.*\n|^.*@llvm\.dbg\..*\n|,? ![\w.]+ !\d+"
_OPERANDS_TRIED = 2


def _all_at_once(content: bytes, *patterns: bytes) -> Edits[bytes, list[Patch]]:
    groups = [matches(pattern, content) for pattern in patterns]
    return _patching_groups(content, groups, Stride.BOLD)


def _patching_groups(
    content: bytes, groups: Sequence[list[Patch]], stride: Stride
) -> Edits[bytes, list[Patch]]:
    return Edits(list(filter(None, groups)), lambda chosen: patched(content, chain(*chosen)), stride)


def strip_llvm_annotations(content: bytes) -> Edits[bytes, list[Patch]]:
    comments, attributes = rb"^;.*\n|[ \t]+; preds = .*", rb"^attributes #.*\n| #\d+\b"
    return _all_at_once(
        content, _METADATA, comments, attributes, rb", align \d+", rb"^\$.*\n|,? comdat(\(\S+\))?"
    )


def declare_functions(content: bytes) -> Edits[bytes, Patch]:
    declarations = (
        Patch(*found.span(), b"declare " + _ONLY_IN_DEFINITIONS.sub(b"", found[1]).rstrip())
        for found in _FUNCTION.finditer(content)
    )
    return patching(content, declarations)


def simplify_terminators(content: bytes) -> Edits[bytes, Patch]:
    branch = rb"br i1 [^,\n]+, (label [^,\s]+), (label [^,\s]+).*"
    return patching(
        content,
        [
            *matches(rb"\binvoke (.*)\s+to (label \S+) unwind label .*", content, rb"call \1\n  br \2"),
            *matches(branch, content, rb"br \1"),
            *matches(branch, content, rb"br \2"),
            *matches(rb"\bswitch [^,\n]+, (label \S+) \[[^\]]*\].*", content, rb"br \1"),
            *matches(rb"^  (br|ret|resume) .{9,}", content, b"  unreachable"),
        ],
        Stride.GROWING,
    )


def drop_blocks(content: bytes) -> Edits[bytes, list[Patch]]:
    """A block goes with its entries in phis, and its values become poison."""
    groups = []
    for function in _FUNCTION.finditer(content):
        uses = _uses(content, *function.span())
        for block in _BLOCK.finditer(content, *function.span()):
            entry = rb"\[ [^\]\n]*, %" + re.escape(block[1]) + rb" \]"
            entries = re.compile(rb", " + entry + rb"|" + entry + rb", ").finditer(content, *function.span())
            poisoned = [
                use._replace(new=b"poison")
                for name in _DEFINITION.findall(block[2])
                for use in uses.get(name, ())
            ]
            groups.append([Patch(*block.span()), *(Patch(*found.span()) for found in entries), *poisoned])
    return _patching_groups(content, groups[::-1], Stride.GROWING)


def _uses(content: bytes, start: int, stop: int) -> dict[bytes, list[Patch]]:
    uses: dict[bytes, list[Patch]] = {}
    for found in re.compile(_NAME).finditer(content, start, stop):
        uses.setdefault(found[0], []).append(Patch(*found.span()))
    return uses


def poison_values(content: bytes) -> Edits[bytes, list[Patch]]:
    """Drops an instruction, and puts poison where it was used."""
    groups = []
    for function in _FUNCTION.finditer(content):
        uses = _uses(content, *function.span())
        for line in re.compile(rb"^  (" + _NAME + rb") = .*\n", re.MULTILINE).finditer(
            content, *function.span()
        ):
            groups.append([Patch(*line.span()), *(use._replace(new=b"poison") for use in uses[line[1]])])
    return _patching_groups(content, groups[::-1], Stride.BOLD)


def forward_operands(content: bytes) -> Edits[bytes, list[Patch]]:
    """Drops an operation, and puts one of its operands where it was used."""
    return _patching_groups(content, list(_forwardings(content)), Stride.GROWING)


def _forwardings(content: bytes) -> Iterator[list[Patch]]:
    uses = _uses(content, 0, len(content))
    for group in line_groups(content):
        if definition := _DEFINITION.match(content, group.start):
            later = _until_redefined(content, [use for use in uses[definition[1]] if use.start >= group.stop])
            operands = dict.fromkeys(re.compile(_NAME).findall(content, definition.end(), group.stop))
            for operand in list(operands)[:_OPERANDS_TRIED]:
                yield [group, *(use._replace(new=operand) for use in later)]


def _until_redefined(content: bytes, uses: Sequence[Patch]) -> Sequence[Patch]:
    """The next function may use the same name again."""
    end = next((at for at, use in enumerate(uses) if content.startswith(b" = ", use.stop)), len(uses))
    return uses[:end]


def strip_mlir_annotations(content: bytes) -> Edits[bytes, list[Patch]]:
    return _all_at_once(content, rb"^[ \t]*//.*\n", rb"^#loc.*\n| loc\((?:[^()\n]|\([^()\n]*\))*\)")


LLVM_PASSES: list[Pass[bytes]] = [
    strip_llvm_annotations,
    declare_functions,
    poison_values,
    simplify_terminators,
    drop_blocks,
]
MLIR_PASSES: list[Pass[bytes]] = [strip_mlir_annotations, forward_operands]
