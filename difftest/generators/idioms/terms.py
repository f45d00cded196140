"""Typed expressions in no particular IR, and what a generator provides in order to build them."""

from collections.abc import Sequence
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
    """Equal terms are one value."""

    operator: str
    shape: Shape
    operands: tuple["Term", ...] = ()
    payload: int = 0  # a constant's bits, or what tells holes apart


class Target(Protocol):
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


def emit(term: Term, emitter: Emitter[V]) -> V:
    """Builds each distinct subterm once, operands first."""
    built: dict[Term, V] = {}

    def build(part: Term) -> V:
        if part not in built:
            if part.operator == HOLE:
                built[part] = emitter.operand(part.shape)
            elif part.operator == CONSTANT:
                built[part] = emitter.constant(part.shape, part.payload)
            else:
                operands = [build(operand) for operand in part.operands]
                built[part] = emitter.apply(part.operator, operands, part.operands[-1].shape, part.shape)
        return built[part]

    return build(term)
