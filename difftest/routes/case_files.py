"""Reading and writing cases as files. The suffix names the IR and the format."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from difftest.ir.language import BINARY_SUFFIXES, IR_OF_SUFFIX, language
from difftest.model.cases import Case
from difftest.model.errors import InputError, MalformedError, TooLargeError, UnsupportedError, UsageError
from difftest.model.limits import MAX_FILE_BYTES, MEBIBYTE
from difftest.oracles.mlir.opt import MlirOpt


def ir_of(path: Path) -> str:
    if path.suffix.lower() not in IR_OF_SUFFIX:
        raise UsageError(f"{path}: cannot tell the format; the name must end in {', '.join(IR_OF_SUFFIX)}")
    return IR_OF_SUFFIX[path.suffix.lower()]


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Makes every complaint about the input name its file."""
    try:
        yield
    except InputError as error:
        error.file = error.file or str(path)
        raise
    except UnsupportedError as error:
        raise UnsupportedError(error.construct, ", ".join(filter(None, [str(path), error.detail]))) from error
    except OSError as error:
        raise InputError(error.strerror or str(error), file=str(path)) from error


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise TooLargeError(f"the file is larger than the limit of {MAX_FILE_BYTES // MEBIBYTE} MiB")
    return data


def text_of(data: bytes) -> str:
    try:
        return io.StringIO(data.decode("utf-8-sig"), newline=None).read()  # any kind of line end
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MalformedError("the text is not UTF-8", str(line)) from None


def load_case(data: bytes, suffix: str, mlir_opt: MlirOpt | None = None) -> Case[Any]:
    """A valid case, with the calls that the data itself has. `mlir_opt` wrote it, if one is given."""
    ir = language(IR_OF_SUFFIX[suffix])
    if ir.name == "dialect":
        from difftest.oracles.mlir.reading import parse_case  # it loads that IR

        case = parse_case(text_of(data), mlir_opt)
    else:
        case = Case(ir.name, ir.decode(data)) if suffix in BINARY_SUFFIXES else ir.parse(text_of(data))
    ir.verify(case.program)
    return case


def read_case(path: Path) -> Case[Any]:
    with reading(path):
        data = read_bytes(path)
        ir_of(path)
        return load_case(data, path.suffix.lower())


def dump_case(case: Case[Any], suffix: str) -> bytes:
    """The calls are kept where the format has room for them."""
    ir = language(case.ir)
    if IR_OF_SUFFIX.get(suffix) != case.ir:
        suffixes = ", ".join(known for known, name in IR_OF_SUFFIX.items() if name == case.ir)
        raise UsageError(f"the name of a file in the {case.ir} IR must end in {suffixes}")
    if suffix in BINARY_SUFFIXES:
        return ir.encode(case.program)
    return (ir.format_case(case) if suffix == ir.case_suffix else ir.format_program(case.program)).encode()
