"""The table of modelled functions and variables, which each family's module adds to.

A prototype reads like "i p...": the result, then the parameters, one letter for each type.

    i int    l long    q long long    z size_t    o __int128    c an int of which only the low byte counts
    r the size of an object, which LLVM may know only loosely
    p pointer    f float    d double    L long double    V va_list    v void

Several letters for the result are the fields of a struct.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from difftest.ir.machine.pointers import Pointer
from difftest.model.values import Shape

if TYPE_CHECKING:
    from difftest.ir.libc.context import Context


class CallSite(NamedTuple):
    params: Sequence[Shape]
    results: Sequence[Shape]  # the fields, of a struct
    flags: frozenset[str] = frozenset()  # for fast math


Run = Callable[..., Any]
Maker = Callable[["Context", CallSite], Run]
_Run = TypeVar("_Run", bound=Run)
_Maker = TypeVar("_Maker", bound=Maker)


class LibraryFunction(NamedTuple):
    result: str  # empty for void
    params: str
    variadic: bool
    run: Run
    is_generic: bool  # whether `run` is a Maker
    runs_natively: bool


class LibraryVariable(NamedTuple):
    make: Callable[["Context"], Pointer]
    runs_natively: bool


FUNCTIONS: dict[str, LibraryFunction] = {}
VARIABLES: dict[str, LibraryVariable] = {}


def _add(names: str | Sequence[str], prototype: str, run: Run, *, is_generic: bool, native: bool) -> None:
    result, _, params = prototype.partition(" ")
    fixed = params.removesuffix("...")
    for name in names.split() if isinstance(names, str) else names:
        if name in FUNCTIONS:
            raise ValueError(f"{name} is modelled twice")
        FUNCTIONS[name] = LibraryFunction(result.strip("v"), fixed, fixed != params, run, is_generic, native)


def models(names: str | Sequence[str], prototype: str, *, native: bool = True) -> Callable[[_Run], _Run]:
    """The function takes the Context and then the arguments.

    Integers come decided, and signed unless they are sizes; only a `c` may be open. A va_list, or the rest
    of a variadic call, comes as `Arguments`. An integer result is wrapped to the caller's type.

    A function is not `native` if a real process must not call it: it reaches outside the process, leaves
    state behind that would change the next case, or may be missing from the C library there.
    """

    def register(run: _Run) -> _Run:
        _add(names, prototype, run, is_generic=False, native=native)
        return run

    return register


def models_by_type(
    names: str | Sequence[str], prototype: str, *, native: bool = True
) -> Callable[[_Maker], _Maker]:
    """For a function whose meaning depends on the caller's widths, as LLVM takes `long` to be any width.

    The maker is given the Context and the CallSite. What it returns takes the arguments as they are.
    """

    def register(make: _Maker) -> _Maker:
        _add(names, prototype, make, is_generic=True, native=native)
        return make

    return register


def variable(name: str, make: Callable[["Context"], Pointer], *, native: bool = True) -> None:
    VARIABLES[name] = LibraryVariable(make, native)
