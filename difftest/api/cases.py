"""Cases as users hold them, and the three ways to get one: load, generate and lower."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from difftest.api.sources import Encoded, source_of
from difftest.generators import profile
from difftest.generators.features import features_named
from difftest.ir.language import language
from difftest.model import cases
from difftest.model.choices import SeededChoices
from difftest.model.errors import UsageError
from difftest.oracles.contract import Call, bits_of, calls_of
from difftest.process.files import write_atomically
from difftest.routes.case_files import dump_case
from difftest.routes.route import default_features
from difftest.routes.translation import translate

if TYPE_CHECKING:
    from difftest.ir import dialect, llvm, wasm

Program: TypeAlias = Union["Case", "wasm.Module", "llvm.Module", "dialect.Module", PathLike[str], str, bytes]


class Case:
    """A valid program and the calls to make on it. It never changes, and it prints as its text.

    `load`, `generate` and the strategies make them.
    """

    def __init__(self, case: cases.Case[Any], /) -> None:
        self._case = case

    @property
    def ir(self) -> str:
        return self._case.ir

    @cached_property
    def program(self) -> Any:
        """The IR's `Module`. It is a copy for the caller to edit: that leaves the case as it is."""
        return language(self.ir).copy(self._case.program)

    @property
    def calls(self) -> tuple[Call, ...]:
        return calls_of(self._case)

    @property
    def operators(self) -> dict[str, int]:
        """How many instructions there are of each kind."""
        return dict(language(self.ir).count_operators(self._case.program))

    @property
    def size(self) -> int:
        """The number of instructions."""
        return sum(self.operators.values())

    def save(self, path: PathLike[str] | str, /) -> None:
        """The suffix picks the format. Only .wast, .ll and .mlir have room for the calls."""
        write_atomically(Path(path), dump_case(self._case, Path(path).suffix.lower()))

    def __repr__(self) -> str:
        return language(self.ir).format_case(self._case).rstrip("\n")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Case) and (self.ir, repr(self)) == (other.ir, repr(other))

    def __hash__(self) -> int:
        return hash(repr(self))


def unwrapped(program: object) -> object:
    return program._case if isinstance(program, Case) else program


def case_of(program: Program, ir: str | None = None) -> cases.Case[Any]:
    """A valid case, whose Module may be the caller's own."""
    source = source_of(unwrapped(program), ir)
    if isinstance(source, Encoded):
        return source.load()
    if not isinstance(program, Case):
        language(source.ir).verify(source.program)
    return source


def snapshot_of(program: Program, ir: str | None = None) -> cases.Case[Any]:
    """A valid case that the caller's later edits leave as it is."""
    case = case_of(program, ir)
    is_theirs = case.program is program or isinstance(program, cases.Case)
    return replace(case, program=language(case.ir).copy(case.program)) if is_theirs else case


def load(
    program: Program,
    /,
    *,
    ir: str | None = None,
    calls: Iterable[tuple[str, Sequence[int | float]]] | None = None,
) -> Case:
    """Reads and verifies a file, text, bytes or a Module. `calls` replaces any that it has."""
    case = snapshot_of(program, ir)
    if calls is None:
        return Case(case)
    exports = language(case.ir).exports(case.program)

    def checked(call: tuple[str, Sequence[int | float]]) -> cases.Call:
        if isinstance(call, str) or len(call) != 2 or not isinstance(call[1], Sequence):
            raise UsageError(f'{call!r} is not a call; write calls=[("function", [1, 2])]')
        function, args = call
        if function not in exports:
            raise UsageError(
                f"cannot call {function!r}; the program exports {', '.join(exports) or 'nothing'}"
            )
        try:
            return cases.Call(function, bits_of(args, exports[function].params))
        except ValueError as error:
            raise UsageError(f"in the arguments of {function!r}: {error}") from None

    return Case(replace(case, calls=tuple(map(checked, calls))))


def generate(
    ir: str, /, *, seed: int = 0, features: Iterable[str] | None = None, size: int | None = None
) -> Case:
    """A random case that is valid, terminating and deterministic. `size` is roughly its instructions."""
    return Case(profile.generate(ir, SeededChoices(seed, 0), profile_for(ir, features, size)))


def profile_for(ir: str, features: Iterable[str] | None, size: int | None) -> profile.Profile:
    if size is not None and size < 1:
        raise UsageError(f"size must be at least 1, not {size}")
    language(ir)
    chosen = default_features(ir) if features is None else features_named(features, [ir])
    return profile.Profile(chosen, size or profile.DEFAULT_SIZE)


def lower(program: Program, /, to: str, *, via: Iterable[str] = ()) -> Case:
    """Translates a program and its calls to another IR."""
    return Case(translate(snapshot_of(program), [*names_in(via), to]))


def names_in(names: Iterable[str]) -> list[str]:
    """A lone string is a list as the command line takes it, and not one of letters."""
    return names.replace(",", " ").split() if isinstance(names, str) else list(names)
