"""The programs to mutate, read from users' files."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from difftest.generators.mutation.mutants import Original
from difftest.ir import wasm
from difftest.ir.language import IR_OF_SUFFIX, language
from difftest.model.cases import Case
from difftest.model.errors import InputError, MalformedError, TooLargeError, UnsupportedError, UsageError
from difftest.model.limits import MEBIBYTE
from difftest.routes.calls import with_calls
from difftest.routes.case_files import ir_of, load_case, read_bytes, reading, text_of

MOST_FILE_BYTES = 2 * MEBIBYTE
MOST_BYTES = 64 * MEBIBYTE  # of all files together: they go to a worker with each batch of cases
MOST_INSTRUCTIONS = 50_000


def read_originals(
    paths: Sequence[Path], irs: Sequence[str], skip: Callable[[str], object]
) -> list[Original]:
    """Each different program once, in a fixed order. `skip` is told why a file is left out."""
    files = [file for path in paths for file in _files_in(path, irs, skip)]
    if sum(min(file.stat().st_size, MOST_FILE_BYTES) for file in files if file.exists()) > MOST_BYTES:
        raise UsageError(f"--from takes at most {MOST_BYTES // MEBIBYTE} MiB of programs")
    originals: dict[bytes, Original] = {}
    for file in files:
        try:
            with reading(file):
                found = _originals_in(file)
        except InputError as error:
            skip(str(error))
        except UnsupportedError as error:
            skip(f"{file}: unsupported: {error.construct}")
        else:
            for original in found:
                originals.setdefault(original.packed_text, original)
    return list(originals.values())


def _files_in(path: Path, irs: Sequence[str], skip: Callable[[str], object]) -> Iterator[Path]:
    """A folder stands for the programs in it, at any depth, that are in the IRs asked for."""
    if not path.exists():
        raise UsageError(f"{path}: there is no such file or folder")
    wanted = [suffix for suffix, ir in IR_OF_SUFFIX.items() if ir in irs or not irs]
    if not path.is_dir():
        if path.suffix.lower() in wanted:
            yield path
        else:
            skip(f"{path}: the name must end in {', '.join(wanted)}")
        return
    for folder, folders, names in os.walk(path, onerror=lambda it: skip(f"{it.filename}: {it.strerror}")):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.suffix.lower() in wanted)


def _originals_in(file: Path) -> list[Original]:
    if file.stat().st_size > MOST_FILE_BYTES:
        raise TooLargeError(f"--from takes files of at most {MOST_FILE_BYTES // MEBIBYTE} MiB")
    ir, name = language(ir_of(file)), os.fsencode(file).decode(errors="replace")
    cases = _cases_in(read_bytes(file), file.suffix.lower())
    sizes = {place: ir.count_operators(case.program).total() for place, case in cases.items()}
    if not any(sizes.values()):
        raise InputError("it has no instructions to change")
    if max(sizes.values()) > MOST_INSTRUCTIONS:
        raise TooLargeError(f"--from takes programs of at most {MOST_INSTRUCTIONS:,} instructions")
    # Where a call can bring a world, the mutants find their own.
    called = {place: case if ir.has_worlds else with_calls(case) for place, case in cases.items()}
    return [Original.of(name + place, case) for place, case in called.items() if sizes[place]]


def _cases_in(data: bytes, suffix: str) -> dict[str, Case[Any]]:
    """By place. A specification script gives each of its modules that has calls."""
    try:
        return {"": load_case(data, suffix)}
    except MalformedError:
        if suffix != ".wast":
            raise
    pieces = wasm.cut_script(text_of(data)).cases
    if not pieces:
        raise InputError("it has no module that stands alone and is called")
    for piece in pieces:
        wasm.validate(piece.case.program)
    return {f":{piece.line}": piece.case for piece in pieces}
