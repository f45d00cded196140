"""What a user's own oracle sees of difftest: calls go in, and numbers or traps come out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias, TypeVar

from difftest.ir.array_literals import format_array_argument, parse_array_argument
from difftest.ir.language import IR_NAMES, language
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH, HostFloatFormat, format_of
from difftest.ir.numerics.integers import fits_signed, fits_unsigned, wrap
from difftest.model.arrays import ArrayShape
from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.model.outcomes import Result, Status, Trap
from difftest.model.state import Region, State
from difftest.model.values import Shape


class Call(NamedTuple):
    """A call of an exported function. Each argument is an unsigned integer that holds its bits.

    A tensor or a memref is instead its text, as on a `run:` line.
    """

    function: str
    args: tuple[Any, ...] = ()


def calls_of(case: Case[Any]) -> tuple[Call, ...]:
    exports = language(case.ir).exports(case.program)

    def shown(bits: int, shape: Shape) -> int | str:
        return format_array_argument(bits, shape.form) if isinstance(shape, ArrayShape) else bits

    return tuple(
        Call(it.function, tuple(map(shown, it.args, exports[it.function].params))) for it in case.calls
    )


@dataclass(frozen=True)
class Snapshot:
    """An oracle's answer for one call, with the values of some of a Wasm module's exports after it."""

    result: object
    _: KW_ONLY
    globals: Mapping[str, int | float] = field(default_factory=dict)
    memories: Mapping[str, bytes | bytearray | memoryview] = field(default_factory=dict)


class Exports(NamedTuple):
    globals: Mapping[str, Shape]
    memories: frozenset[str]


OracleFunction: TypeAlias = Callable[[Any, Sequence[Call]], Iterable[object]]
F = TypeVar("F", bound=OracleFunction)
_DECLARATION = "_difftest_oracle"


class Declaration(NamedTuple):
    ir: str = ""
    features: tuple[str, ...] | str | None = None


def oracle(ir: str, /, *, features: Iterable[str] | None = None) -> Callable[[F], F]:
    """Declares the IR that a function runs, and the optional features that it has: by default, all.

    The function takes a program and its calls, and yields each call's result or trap in turn.
    """
    if ir not in IR_NAMES:
        raise UsageError(f'name the IR, one of {", ".join(IR_NAMES)}, as in @difftest.oracle("wasm")')
    names = features if features is None or isinstance(features, str) else tuple(features)

    def declare(function: F) -> F:
        setattr(function, _DECLARATION, Declaration(ir, names))
        return function

    return declare


def declaration_of(function: object) -> Declaration:
    return getattr(function, _DECLARATION, Declaration())


def result_of(answer: object, shapes: Sequence[Shape], exports: Exports) -> Result:
    """What an oracle means by one of its answers. Raises ValueError."""
    if isinstance(answer, Snapshot):
        return replace(result_of(answer.result, shapes, exports), state=_state_of(answer, exports))
    if isinstance(answer, Trap):
        return Result(Status.TRAPPED, traps=(answer,))
    if isinstance(answer, set | frozenset):
        return Result(Status.TRAPPED, traps=tuple(sorted(map(Trap, answer))))
    if isinstance(answer, BaseException):
        return Result(Status.THREW)
    numbers = answer if isinstance(answer, tuple | list) else () if answer is None else (answer,)
    return Result(values=bits_of(numbers, shapes))


def _state_of(snapshot: Snapshot, exports: Exports) -> State | None:
    if not (snapshot.globals or snapshot.memories):
        return None
    if unknown := (snapshot.globals.keys() - exports.globals) | (snapshot.memories.keys() - exports.memories):
        raise ValueError(f"the program exports no such global or memory as {min(unknown)!r}")
    return State(
        {name: _bits_of(number, exports.globals[name]) for name, number in snapshot.globals.items()},
        {name: Region.of(bytes(data)) for name, data in snapshot.memories.items()},
        unobserved=exports.memories.union(exports.globals).difference(snapshot.globals, snapshot.memories),
    )


def bits_of(numbers: Sequence[object], shapes: Sequence[Shape]) -> tuple[int, ...]:
    """An `int` holds bits, signed or not, whatever the type. A `float` is rounded. Raises ValueError."""
    if len(numbers) != len(shapes):
        raise ValueError(f"the function's type has {len(shapes)}, not {len(numbers)}")
    return tuple(map(_bits_of, numbers, shapes))


def _bits_of(number: object, shape: Shape) -> int:
    if isinstance(shape, ArrayShape):  # nested lists, or the text of a `run:` line's argument
        return parse_array_argument(str(number), shape.form)
    if isinstance(number, float) and shape.is_float and shape.lanes is None:
        double = FORMAT_OF_WIDTH[64]
        assert isinstance(double, HostFloatFormat)
        bits = double.from_float(number)
        return bits if shape.bits == 64 else double.convert(bits, format_of(shape))
    if isinstance(number, int) and (fits_unsigned(number, shape.bits) or fits_signed(number, shape.bits)):
        return wrap(number, shape.bits)
    raise ValueError(f"{number!r} is not an integer that fits in {shape.bits} bits")
