"""Values are unsigned integers that hold bits, floats and vectors too. Lane 0 is in the lowest bits."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple, TypeAlias


class Kind(StrEnum):
    INT = auto()
    FLOAT = auto()  # IEEE 754's binary format of that width; at 80 bits, the x87's
    BFLOAT = auto()
    UNTYPED_VECTOR = auto()  # Wasm's v128: each operator chooses the lanes
    ADDRESS = auto()
    REFERENCE = auto()
    ARRAY = auto()  # a tensor or a buffer: see arrays.py


# References have no bits of their own, so they cross a call's boundary as one of these.
NULL_REFERENCE = 0
SOME_REFERENCE = 1
FIRST_HOST_REFERENCE = 2  # `ref.extern N` is FIRST_HOST_REFERENCE + N


class Shape(NamedTuple):
    """As much of a type as it takes to make, print and pass a value, whatever its IR."""

    kind: Kind
    lane_bits: int
    lanes: int | None = None  # None for a scalar

    @property
    def bits(self) -> int:
        return self.lane_bits * (self.lanes or 1)

    @property
    def lane(self) -> "Shape":
        return Shape(self.kind, self.lane_bits)

    @property
    def is_float(self) -> bool:
        return self.kind is Kind.FLOAT or self.kind is Kind.BFLOAT


class Literal(NamedTuple):
    shape: Shape
    bits: int


@dataclass(frozen=True, slots=True)
class Signature:
    """An aggregate result is flattened into one shape per field."""

    params: tuple[Shape, ...]
    results: tuple[Shape, ...]


class Pattern(NamedTuple):
    """Every value that has `bits` wherever `fixed` has a one."""

    bits: int
    fixed: int

    def matches(self, value: int) -> bool:
        return not (value ^ self.bits) & self.fixed


@dataclass(frozen=True, slots=True)
class Open:
    """A value that the specification does not fix: poison, a NaN's payload, a relaxed result, an address.

    The set that it describes may be wider than what the specification allows, and never narrower.
    `bits` is always a result that one legal execution really gives.
    """

    bits: int
    mask: int  # the bits that may differ from `bits`
    poison: int = 0  # those of `mask` that are poison
    # Narrows the set: the value matches at least one pattern of each group. A group is usually a lane.
    alternatives: tuple[tuple[Pattern, ...], ...] = ()
    may_poison: int = 0  # those of `mask` that are not poison in that execution, but may be in another
    # In an outcome, those that are surely the same at every use, and those that are surely not.
    frozen: int = 0
    undef: int = field(default=0, compare=False)

    def groups(self) -> tuple[tuple[Pattern, ...], ...]:
        """The alternatives, which a subclass may keep in a form of its own."""
        return self.alternatives

    def allows(self, value: int) -> bool:
        return not (value ^ self.bits) & ~self.mask and all(
            any(pattern.matches(value) for pattern in group) for group in self.alternatives
        )


Value: TypeAlias = int | Open


def witness(value: Value) -> int:
    """The value's bits in one legal execution."""
    return value if isinstance(value, int) else value.bits
