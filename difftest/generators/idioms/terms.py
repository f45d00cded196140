"""Typed expressions in no particular IR, and what a generator provides in order to build them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from difftest.generators.idioms.table import FAMILIES
from difftest.model.values import Shape

V = TypeVar("V")

COMPARISONS = frozenset(name for family in ("cmp", "fcmp", "overflow") for name in FAMILIES[family].split())
CONVERSIONS = frozenset(
    ["zext", "sext", "trunc", "sitofp", "uitofp", "fptosi", "fptoui", "fpext", "fptrunc", "bitcast"]
)
HOLE = "hole"
CONSTANT = "constant"


class Term(NamedTuple):
    """A term that stands in two places is one value, and so are equal holes."""

    operator: str
    shape: Shape
    operands: tuple["Term", ...] = ()
    payload: int = 0  # a constant's bits, or what tells holes apart


class ISA(Protocol):
    """What an IR can express. A boolean is an integer of one bit, with the lanes of what was compared."""

    @property
    def integer_widths(self) -> Sequence[int]: ...

    @property
    def float_widths(self) -> Sequence[int]: ...

    def supports(self, operator: str, source: Shape, result: Shape) -> bool:
        """`source` is the shape of the last operand. Many operators that are refused get expanded."""


class Emitter(Protocol[V]):
    def operand(self, shape: Shape) -> V:
        """Any value for a hole."""

    def constant(self, shape: Shape, bits: int) -> V: ...

    def apply(self, operator: str, operands: Sequence[V], source: Shape, result: Shape) -> V:
        """Guarding against traps and undefined behaviour is the emitter's choice."""


def emit(term: Term, emitter: Emitter[V], given: Iterable[tuple[str, Shape, V]] = ()) -> V:
    """Builds each value once, operands first. `given` fills holes: each has a letter, a shape and a value."""
    built: dict[object, V] = {Term(HOLE, shape, payload=ord(letter)): value for letter, shape, value in given}
    return _build(term, emitter, built)


def _build(term: Term, emitter: Emitter[V], built: dict[object, V]) -> V:
    operator, shape, operands, payload = term
    key = id(term) if operands else term  # hashing an operator's term would walk all below it
    if key not in built:
        if operands:
            values = [_build(operand, emitter, built) for operand in operands]
            built[key] = emitter.apply(operator, values, operands[-1].shape, shape)
        else:
            built[key] = emitter.operand(shape) if operator == HOLE else emitter.constant(shape, payload)
    return built[key]
