"""Tells apart the things that users have for a program: a Module, a path, text or bytes."""

import contextlib
import re
import sys
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from difftest.ir.language import IR_NAMES, IR_OF_SUFFIX, language
from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.routes.case_files import ir_of, load_case, read_bytes, reading

_SUFFIX_OF_MAGIC = {b"\0asm": ".wasm", b"BC\xc0\xde": ".bc"}
_FIRST_CODE = re.compile(rb"(?m)^[ \t]*(?!;|//)(\S.*)")
_OPENINGS = {
    "wasm": re.compile(rb"\("),
    "llvm": re.compile(rb"(define|declare|target|source_filename|attributes)\b|[@%$]"),
    "dialect": re.compile(rb"module\b|\w+\.[\w.]+ |[\"#!]"),
}


@dataclass(frozen=True)
class Encoded:
    data: bytes
    suffix: str
    path: Path | None = None

    @property
    def ir(self) -> str:
        return IR_OF_SUFFIX[self.suffix]

    def load(self) -> Case[Any]:
        with reading(self.path) if self.path else contextlib.nullcontext():
            return load_case(self.data, self.suffix)


def source_of(program: object, ir: str | None = None) -> Case[Any] | Encoded:
    """Not yet verified. Text is taken to be in `ir`, and anything else must be."""
    source = _source_of(program, ir and language(ir).name)
    if ir not in (None, source.ir):
        raise UsageError(f"expected a program in the {ir} IR, but this one is in the {source.ir} IR")
    return source


def _source_of(program: object, ir: str | None) -> Case[Any] | Encoded:
    if isinstance(program, Case):
        return program
    if isinstance(program, PathLike) or (isinstance(program, str) and _is_file_name(program)):
        path = Path(program)
        ir_of(path)
        with reading(path):
            return Encoded(read_bytes(path), path.suffix.lower(), path)
    if isinstance(program, str | bytes | bytearray):
        data = program.encode() if isinstance(program, str) else bytes(program)
        return Encoded(data, _SUFFIX_OF_MAGIC.get(data[:4]) or language(ir or _ir_of_text(data)).case_suffix)
    # Whoever has a Module has imported its IR, so the others need not be loaded to rule them out.
    for name in IR_NAMES:
        if f"difftest.ir.{name}" in sys.modules and isinstance(program, language(name).program_class):
            return Case(name, program)
    raise TypeError(f"expected a Case, a Module, a path, text or bytes, not {type(program).__name__}")


def _is_file_name(text: str) -> bool:
    return "\n" not in text and text.lower().endswith(tuple(IR_OF_SUFFIX))


def _ir_of_text(data: bytes) -> str:
    code = _FIRST_CODE.search(data.removeprefix(b"\xef\xbb\xbf"))
    for ir, opening in _OPENINGS.items():
        if code and opening.match(code[1]):
            return ir
    raise UsageError(
        f"{data[:40].decode(errors='replace')!r} neither names a file that ends in {', '.join(IR_OF_SUFFIX)}"
        " nor starts as a program does; if it is one, load it with `ir=`"
    )
