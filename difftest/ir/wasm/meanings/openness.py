"""Building, splitting and joining open values. Each function may widen a set, and never narrows one."""

import struct
from collections.abc import Iterable, Sequence

from difftest.ir.wasm.meanings.signals import Undetermined
from difftest.model.values import Open, Pattern, Value, witness

MOST_PATTERNS = 16  # in one group; beyond that only the mask is kept
VECTOR_LAYOUTS = {
    width: struct.Struct(f"<{128 // width}{code}")
    for width, code in {8: "B", 16: "H", 32: "I", 64: "Q"}.items()
}


def mask_of(value: Value) -> int:
    return 0 if isinstance(value, int) else value.mask


def masked(bits: int, mask: int) -> Value:
    return Open(bits, mask) if mask else bits


def fixed(value: Value, use: str) -> int:
    """The bits of a value that steers the run, as an address or a length does."""
    if isinstance(value, int):
        return value
    raise Undetermined(f"open {use}")


def forms(value: Value) -> list[tuple[int, int]]:
    """Pairs of bits and mask that together cover the value."""
    if isinstance(value, int):
        return [(value, 0)]
    if not value.alternatives:
        return [(value.bits, value.mask)]
    return [
        (value.bits & ~fixed_bits | bits & fixed_bits, value.mask & ~fixed_bits)
        for bits, fixed_bits in value.alternatives[0]
    ]


def truth(value: Value) -> bool | None:
    """Whether the value is not zero, or None if that is open."""
    answers = {True if bits & ~mask else None if mask else False for bits, mask in forms(value)}
    return answers.pop() if len(answers) == 1 else None


def decide(condition: Value) -> bool:
    known = truth(condition)
    if known is None:
        raise Undetermined("open branch")
    return known


def one_of(first: Value, *others: Value) -> Value:
    """Any of the values. The first gives the witness."""
    if others.count(first) == len(others):
        return first
    shown = witness(first)
    choices = {(bits & ~mask, mask): None for value in (first, *others) for bits, mask in forms(value)}
    union = 0
    for bits, mask in choices:
        union |= mask | bits ^ shown
    if len(choices) > MOST_PATTERNS or any(mask == union for _, mask in choices):
        return masked(shown, union)
    group = tuple(Pattern(bits & union, union & ~mask) for bits, mask in choices)
    return Open(shown, union, alternatives=(group,))


def choose(first: Value, second: Value, condition: Value) -> Value:
    """`select` on numbers."""
    known = bool(condition) if isinstance(condition, int) else truth(condition)
    if known is None:
        return one_of(first, second) if witness(condition) else one_of(second, first)
    return first if known else second


def lane_of(value: Value, width: int, index: int = 0) -> Value:
    shift, keep = width * index, (1 << width) - 1
    if isinstance(value, int):
        return value >> shift & keep
    bits, mask = value.bits >> shift & keep, value.mask >> shift & keep
    if not mask:
        return bits
    if not value.alternatives:
        return Open(bits, mask)
    projected = (
        tuple(Pattern(pattern.bits >> shift & mask, pattern.fixed >> shift & mask) for pattern in group)
        for group in value.alternatives
    )
    return Open(bits, mask, 0, tuple(group for group in projected if all(pattern.fixed for pattern in group)))


def split(vector: Value, width: int) -> Sequence[Value]:
    if isinstance(vector, int):
        return VECTOR_LAYOUTS[width].unpack(vector.to_bytes(16, "little"))
    pairs = enumerate(zip(split(vector.bits, width), split(vector.mask, width), strict=True))
    return [lane_of(vector, width, index) if mask else bits for index, (bits, mask) in pairs]


def join(values: Iterable[Value], width: int) -> Value:
    """Each value must fit the width."""
    bits = mask = shift = 0
    groups: list[tuple[Pattern, ...]] = []
    for value in values:
        if isinstance(value, int):
            bits |= value << shift
        else:
            bits |= value.bits << shift
            mask |= value.mask << shift
            for group in value.alternatives:
                groups.append(tuple(Pattern(each.bits << shift, each.fixed << shift) for each in group))
        shift += width
    return Open(bits, mask, 0, tuple(groups)) if mask else bits
