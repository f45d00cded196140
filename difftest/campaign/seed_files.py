"""One of the files that `--from` names, and the programs to mutate that are in it."""

import functools
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from difftest.generators.mutation.dialect.seeds import functions_in, pipelines_in, small_calls
from difftest.generators.mutation.mutants import Original, with_defined_calls
from difftest.ir.language import BINARY_SUFFIXES, IR_OF_SUFFIX, language
from difftest.model.arrays import ArrayShape
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.model.errors import InputError, MalformedError, TooLargeError, UnsupportedError
from difftest.routes.calls import with_calls
from difftest.routes.case_files import load_case, text_of

MOST_INSTRUCTIONS = 50_000
_SHARE_RETARGETED = 0.25
_MLIR_CALLS, _MOST_ELEMENTS = 8, 4096
_HAS_CALLS = re.compile(r"^[ \t]*[;/]+[ \t]*run:", re.MULTILINE)
_IS_A_TEST = re.compile(r"^[ \t]*// *(RUN:|-----)", re.MULTILINE)

Obstacle: TypeAlias = Callable[[Original], str]  # why a campaign cannot use one, if it cannot


class WholeFile:
    """Each of its programs is taken as it is, with its calls."""

    def __init__(self, name: str, data: bytes, suffix: str) -> None:
        cases = _cases_in(data, suffix)
        self._originals = [
            _original(name + place, variant)
            for place, case in cases.items()
            if _size_of(case)
            for variant in _variants(case)
        ]
        self.count = len(self._originals)

    def original(self, index: int, choices: Choices, obstacle: Obstacle) -> Original:
        return self._originals[index]


class LlvmFile:
    """LLVM text with no calls. A part of it is read only when it is picked."""

    def __init__(self, name: str, text: str) -> None:
        from difftest.generators.mutation.llvm.seeds import LlvmSeeds

        self._name, self._file = name, LlvmSeeds(text)
        self.count = len(self._file.groups)
        self.pipelines = tuple(dict.fromkeys(it.pipeline for it in self._file.commands if it.pipeline))

    def original(self, index: int, choices: Choices, obstacle: Obstacle) -> Original:
        """Raises InputError or UnsupportedError."""
        functions = self._file.groups[index]
        try:
            found = self._for_a_target(functions, choices, obstacle)
            if len(functions) == 1 or not obstacle(found):
                return found
        except (InputError, UnsupportedError):
            if len(functions) == 1:
                raise
        return self._for_a_target([choices.pick(functions)], choices, obstacle)

    def _for_a_target(self, functions: Sequence[str], choices: Choices, obstacle: Obstacle) -> Original:
        """Its own, or x86-64 if the campaign has no use for that."""
        name = self._name if self.count == 1 else f"{self._name}:{functions[0]}"
        for keeps_target in (True, False):
            program = self._file.program(functions, choices, keeps_target=keeps_target)
            found = _original(name, Case("llvm", program))
            if found.features.isdisjoint(("foreign_triple", "foreign_layout")):
                break
            if not obstacle(found) and not choices.chance(_SHARE_RETARGETED):
                break
        return replace(found, pipelines=self.pipelines)


class MlirFile:
    """A test with no calls. A function of it is read only when it is picked."""

    def __init__(self, name: str, text: str) -> None:
        self._name, self._functions, self.pipelines = name, list(functions_in(text)), pipelines_in(text)
        self.count = len(self._functions)

    def original(self, index: int, choices: Choices, obstacle: Obstacle) -> Original:
        """Raises InputError or UnsupportedError."""
        function = self._functions[index]
        found = _called_original(f"{self._name}:{function.name}", function.text())
        return replace(found, pipelines=self.pipelines)


@functools.lru_cache(maxsize=16)
def _called_original(name: str, text: str) -> Original:
    case = load_case(text.encode(), ".mlir")
    signatures = language(case.ir).exports(case.program)
    if not signatures:
        raise InputError("no function of it takes and gives types that a call can pass")
    forms = [it.form for each in signatures.values() for it in each.params if isinstance(it, ArrayShape)]
    if sum(math.prod(filter(None, it.sizes or ())) for it in forms) > _MOST_ELEMENTS:
        raise TooLargeError(f"--from makes arguments of at most {_MOST_ELEMENTS:,} elements")
    calls = with_calls(case, _MLIR_CALLS).calls if forms else small_calls(signatures, _MLIR_CALLS)
    if not (defined := with_defined_calls(replace(case, calls=calls))).calls:
        raise InputError("no call of it can be judged")
    return _original(name, defined)


SeedFile: TypeAlias = WholeFile | LlvmFile | MlirFile


def seed_file(name: str, data: bytes, suffix: str) -> SeedFile:
    """Raises InputError or UnsupportedError."""
    found: SeedFile | None = None
    if IR_OF_SUFFIX[suffix] == "llvm":
        ir = language("llvm")
        text = ir.format_program(ir.decode(data)) if suffix in BINARY_SUFFIXES else text_of(data)
        found = None if _HAS_CALLS.search(text) else LlvmFile(name, text)
    elif suffix == ".mlir" and _IS_A_TEST.search(text := text_of(data)) and not _HAS_CALLS.search(text):
        return _nonempty(MlirFile(name, text))
    if not found or not found.count:  # in which case the reader may know what is wrong with it
        found = WholeFile(name, data, suffix)
    return _nonempty(found)


def _nonempty(file: SeedFile) -> SeedFile:
    if not file.count:
        raise InputError("it has no instructions to change")
    return file


def passes_asked(text: str, suffix: str) -> set[str]:
    """The names of those in its `RUN:` lines."""
    if suffix == ".mlir":
        return {it.partition("{")[0] for pipeline in pipelines_in(text) for it in pipeline.split("+")}
    from difftest.generators.mutation.llvm.opt_commands import commands_in, pass_names

    return {name for it in commands_in(text) for name in pass_names(it.pipeline)}


def _variants(case: Case[Any]) -> list[Case[Any]]:
    """Without its calls, a program is open to the edits that change a function's type."""
    return [case, replace(case, calls=())] if case.calls and language(case.ir).has_worlds else [case]


def _size_of(case: Case[Any]) -> int:
    return language(case.ir).count_operators(case.program).total()


def _original(name: str, case: Case[Any]) -> Original:
    if _size_of(case) > MOST_INSTRUCTIONS:
        raise TooLargeError(f"--from takes programs of at most {MOST_INSTRUCTIONS:,} instructions")
    # Where a call can bring a world, the mutants find their own.
    return Original.of(name, case if language(case.ir).has_worlds else with_calls(case))


def _cases_in(data: bytes, suffix: str) -> dict[str, Case[Any]]:
    """By place. A specification script gives each of its modules that has calls."""
    try:
        return {"": load_case(data, suffix)}
    except MalformedError:
        if suffix != ".wast":
            raise
    from difftest.ir import wasm

    pieces = wasm.cut_script(text_of(data)).cases
    if not pieces:
        raise InputError("it has no module that stands alone and is called")
    for piece in pieces:
        wasm.validate(piece.case.program)
    return {f":{piece.line}": piece.case for piece in pieces}
