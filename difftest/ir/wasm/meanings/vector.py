"""SIMD operators, mostly as a scalar meaning and the way in which it is spread over the lanes."""

import struct
from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat

from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import ones
from difftest.ir.wasm.meanings import integer
from difftest.ir.wasm.meanings.meaning import Function, Meaning, composed, monotone
from difftest.ir.wasm.meanings.openness import VECTOR_LAYOUTS, choose, join, lane_of, mask_of, masked, split
from difftest.model.values import Value, witness

_ALL = ones(128)


def _lifted(lane: Meaning, spread: Callable[..., Value]) -> Meaning:
    """`spread` takes the function for one lane, and then the operands."""
    return Meaning(
        partial(spread, lane.closed),
        partial(spread, lane),
        can_be_open=lane.can_be_open,
        deterministic=lane.deterministic and _lifted(lane.deterministic, spread),
    )


def _vector(values: Sequence[Value], width: int) -> Value:
    try:
        return int.from_bytes(VECTOR_LAYOUTS[width].pack(*values), "little")
    except struct.error:  # a lane is open, or the upper ones are left out
        return join(values, width)


def each(width: int, lane: Meaning) -> Meaning:
    pack, unpack, closed = VECTOR_LAYOUTS[width].pack, VECTOR_LAYOUTS[width].unpack, lane.closed

    def spread(compute: Function, *vectors: Value) -> Value:
        return _vector([*map(compute, *map(split, vectors, repeat(width)))], width)

    def on_closed_lanes(a: int, b: int | None = None) -> int:
        first = unpack(a.to_bytes(16, "little"))
        results = map(closed, first) if b is None else map(closed, first, unpack(b.to_bytes(16, "little")))
        return int.from_bytes(pack(*results), "little")

    lifted = _lifted(lane, spread)
    return lifted if lane.can_be_open else Meaning(on_closed_lanes, lifted.general)


def test_each(width: int, test: Meaning) -> Meaning:
    """A lane is all ones where the test holds."""
    true, truths = ones(width), each(width, test).closed
    masks = each(width, _on_any_values(lambda a, b: choose(true, 0, test(a, b))))
    return Meaning(lambda a, b: witness(truths(a, b)) * true, masks.general)


def shift_each(width: int, shift: Meaning) -> Meaning:
    def spread(compute: Function, vector: Value, count: Value) -> Value:
        return _vector([*map(compute, split(vector, width), repeat(count))], width)

    return _lifted(shift, spread)


def convert(from_width: int, to_width: int, lane: Meaning, *, high: bool = False) -> Meaning:
    """Widening takes the low or the high half of the lanes. Narrowing leaves the upper lanes zero."""
    count = 128 // max(from_width, to_width)
    part = slice(count, None) if high else slice(count)

    def spread(compute: Function, vector: Value) -> Value:
        return _vector([*map(compute, split(vector, from_width)[part])], to_width)

    return _lifted(lane, spread)


def narrow(width: int, lane: Meaning) -> Meaning:
    def spread(compute: Function, low: Value, high: Value) -> Value:
        return _vector([*map(compute, [*split(low, 2 * width), *split(high, 2 * width)])], width)

    return _lifted(lane, spread)


def _widening(width: int, signed: bool) -> Meaning:
    return integer.extend_s(width // 2, width) if signed else integer.SAME_BITS


def extend(width: int, *, signed: bool, high: bool = False) -> Meaning:
    """Here and below, `width` is that of the result's lanes."""
    return convert(width // 2, width, _widening(width, signed), high=high)


def extmul(width: int, *, signed: bool, high: bool = False) -> Meaning:
    widen, multiply = extend(width, signed=signed, high=high), each(width, integer.mul(width))
    return composed(lambda widen, multiply: lambda a, b: multiply(widen(a), widen(b)), widen, multiply)


def extadd_pairwise(width: int, *, signed: bool) -> Meaning:
    half = width // 2

    def pair(widen: Function, add: Function) -> Function:
        return lambda a: add(widen(lane_of(a, half, 0)), widen(lane_of(a, half, 1)))

    return each(width, composed(pair, _widening(width, signed), integer.add(width)))


def dot(width: int) -> Meaning:
    half = width // 2

    def products(widen: Function, multiply: Function, add: Function) -> Function:
        def product(a: Value, b: Value, index: int) -> Value:
            return multiply(widen(lane_of(a, half, index)), widen(lane_of(b, half, index)))

        return lambda a, b: add(product(a, b, 0), product(a, b, 1))

    parts = _widening(width, signed=True), integer.mul(width), integer.add(width)
    return each(width, composed(products, *parts))


def _on_any_values(function: Function) -> Meaning:
    return Meaning(function, function)


def splat(width: int) -> Meaning:
    keep, unit = ones(width), lanes.splat(1, width, 128 // width)
    return Meaning(lambda a: (a & keep) * unit, lambda a: join([lane_of(a, width)] * (128 // width), width))


def extract(width: int) -> Meaning:
    return _on_any_values(lambda vector, index: lane_of(vector, width, index))


def extract_s(width: int) -> Meaning:
    widen = integer.extend_s(width, 32)
    return _on_any_values(lambda vector, index: widen(lane_of(vector, width, index)))


def replace(width: int) -> Meaning:
    def general(vector: Value, lane: Value, index: int) -> Value:
        parts = list(split(vector, width))
        parts[index] = lane_of(lane, width)
        return join(parts, width)

    return Meaning(lambda vector, lane, index: lanes.insert(vector, width, index, lane), general)


def all_true(width: int) -> Meaning:
    return monotone(lambda vector: int(all(split(vector, width))))


def bitmask(width: int) -> Meaning:
    return monotone(lambda vector: lanes.join(lanes.split(vector >> width - 1, width, 128 // width), 1))


def _shuffle(a: int, b: int, indices: tuple[int, ...]) -> int:
    source = (b << 128 | a).to_bytes(256, "little")
    return int.from_bytes(bytes(indices).translate(source), "little")


def _swizzle(a: int, indices: int) -> int:
    table = a.to_bytes(256, "little")
    return int.from_bytes(indices.to_bytes(16, "little").translate(table), "little")


def _swizzle_open(a: Value, indices: Value) -> Value:
    shown = witness(indices)
    steered = lanes.join([-bool(mask) for mask in lanes.split(mask_of(indices), 8, 16)], 8)
    return masked(_swizzle(witness(a), shown), _swizzle(mask_of(a), shown) | steered)


def bitselect(a: int, b: int, selector: int) -> int:
    return a & selector | b & ~selector


def _bitselect_open(a: Value, b: Value, selector: Value) -> Value:
    may_differ = witness(a) ^ witness(b) | mask_of(a) | mask_of(b)
    mask = bitselect(mask_of(a), mask_of(b), witness(selector)) | mask_of(selector) & may_differ
    return masked(bitselect(witness(a), witness(b), witness(selector)), mask)


def _bitselect_by_lane(a: Value, b: Value, selector: Value) -> Value:
    """A lane that is taken whole keeps its alternatives, so canonicalising NaNs loses none."""
    whole = {ones(64): 0, 0: 1}, {ones(32): 0, 0: 1}
    for width, side_of in zip((64, 32), whole, strict=True):
        picks = split(selector, width)
        if all(pick in side_of for pick in picks):
            sides = [(a, b)[side_of[witness(pick)]] for pick in picks]
            return join([lane_of(side, width, index) for index, side in enumerate(sides)], width)
    return _bitselect_open(a, b, selector)


NOT = monotone(lambda a: a ^ _ALL)
ANDNOT = Meaning(lambda a, b: a & ~b, lambda a, b: integer.AND(a, NOT(b)))
ANY_TRUE = monotone(lambda a: 1 if a else 0)
BITSELECT = Meaning(bitselect, _bitselect_by_lane)
SHUFFLE = monotone(_shuffle)
SWIZZLE = Meaning(_swizzle, _swizzle_open)
