"""Making, cutting and choosing between values that may be open. A scalar is poison whole or not at all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import ones
from difftest.model.values import Open, Pattern, Value, witness

Alternatives = tuple[tuple[Pattern, ...], ...]
Operation = Callable[..., Value]


@dataclass(frozen=True, slots=True)
class Undef(Open):
    """Its open bits come from `undef` or from uninitialised memory, so to branch on them is undefined."""


@cache
def poison(width: int) -> Open:
    return Open(0, ones(width), ones(width))


@cache
def undef(width: int) -> Open:
    return Undef(0, ones(width))


def is_poison(value: object) -> bool:
    return isinstance(value, Open) and bool(value.poison)


def mask_of(value: Value) -> int:
    return 0 if isinstance(value, int) else value.mask


def alternatives_of(value: Value) -> Alternatives:
    return () if isinstance(value, int) else value.alternatives


def may_be(value: Value, bits: int) -> bool:
    return value == bits if isinstance(value, int) else value.allows(bits)


def derived(bits: int, mask: int, sources: Iterable[Value], alternatives: Alternatives = ()) -> Value:
    """A result computed from `sources`, none of them poison."""
    if not mask:
        return bits
    kind = Undef if any(type(source) is Undef for source in sources) else Open
    # A group says nothing more once one of its patterns is implied by the closed bits.
    narrowing = tuple(
        group
        for group in alternatives
        if not any(not pattern.fixed & mask and pattern.matches(bits) for pattern in group)
    )
    return kind(bits, mask, 0, narrowing)


def lift(closed: Callable[..., int | None], width: int) -> Operation:
    """Extends a function on bit patterns, which gives None for poison, to open operands."""

    def operation(*operands: Value) -> Value:
        for operand in operands:
            if type(operand) is not int:
                return apply_to_open(closed, width, operands)
        result = closed(*operands)
        return poison(width) if result is None else result

    return operation


def apply_to_open(closed: Callable[..., int | None], width: int, operands: Sequence[Value]) -> Value:
    """Every bit of the result is open. It is poison if the execution that we follow makes it so."""
    result = None if any(map(is_poison, operands)) else closed(*map(witness, operands))
    return poison(width) if result is None else derived(result, ones(width), operands)


def decide(value: Value, use: str) -> int:
    """The bits of a value that steers the run. `use` reads like "branch on"."""
    if isinstance(value, int):
        return value
    assume(value, use)
    raise Undetermined(f"{use} an open value")


def assume(value: Value, use: str) -> int:
    """Like `decide`, but follows one legal execution where there are several."""
    if is_poison(value):
        raise Undefined(f"{use} poison")
    if type(value) is Undef:
        raise Undefined(f"{use} an uninitialised value")
    return witness(value)


def either(chosen: Value, other: Value, width: int) -> Value:
    """A value that is one of two. The execution that we follow takes the first."""
    if is_poison(chosen):
        return chosen
    mask = mask_of(chosen) | mask_of(other) | witness(chosen) ^ witness(other)
    return derived(witness(chosen), mask & ones(width), (chosen, other))


def field(value: Value, start: int, width: int) -> Value:
    """The scalar in some of a value's bits."""
    keep = ones(width)
    if isinstance(value, int):
        return value >> start & keep
    if value.poison >> start & keep:
        return poison(width)
    alternatives = tuple(
        tuple(Pattern(bits >> start & keep, fixed >> start & keep) for bits, fixed in group)
        for group in value.alternatives
    )
    return derived(value.bits >> start & keep, value.mask >> start & keep, (value,), alternatives)


def pack(vector: Sequence[Value], width: int) -> Value:
    """The lanes as one value, in which only some bits may be poison."""
    bits = mask = poisoned = 0
    alternatives: list[tuple[Pattern, ...]] = []
    for index, lane in enumerate(vector):
        shift = index * width
        if isinstance(lane, int):
            bits |= lane << shift
            continue
        bits |= lane.bits << shift
        mask |= lane.mask << shift
        poisoned |= lane.poison << shift
        alternatives += (
            tuple(Pattern(p.bits << shift, p.fixed << shift) for p in group) for group in lane.alternatives
        )
    if poisoned:
        return Open(bits, mask, poisoned, tuple(alternatives))
    return derived(bits, mask, vector, tuple(alternatives))


def unpack(packed: Value, width: int, count: int) -> tuple[Value, ...]:
    if isinstance(packed, int):
        return tuple(lanes.split(packed, width, count))
    return tuple(field(packed, index * width, width) for index in range(count))


def lanewise(operation: Operation) -> Callable[..., tuple[Value, ...]]:
    return lambda *vectors: tuple(map(operation, *vectors))
