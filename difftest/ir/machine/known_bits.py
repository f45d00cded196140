"""Which bits of an integer operation's result can differ, given which bits of its operands are open.

Each function gives an upper bound, as a mask that the caller cuts to the width.
"""

from collections.abc import Callable, Iterator
from itertools import product, starmap

from difftest.ir.machine.bitwise import bounds
from difftest.ir.machine.values import alternatives_of, derived, mask_of
from difftest.ir.numerics.integers import ones, sign_bit
from difftest.model.values import Pattern, Value, witness


def between(low: int, high: int) -> int:
    """Of all the numbers from one to the other."""
    return ones((low ^ high).bit_length())


def blocks(start: int, end: int, fixed: int) -> Iterator[Pattern]:
    """Aligned blocks that cover just the numbers from one to the other. `fixed` has the bits that matter."""
    while start <= end:
        size = 1 << (end - start + 1).bit_length() - 1
        size = min(size, start & -start or size)
        yield Pattern(start, fixed & -size)
        start += size


def in_range(bits: int, low: int, high: int) -> Value:
    mask = between(low, high)
    return derived(bits, mask, (), (tuple(blocks(low, high, mask)),))


def narrowed_bounds(value: Value, flip: int) -> tuple[int, int]:
    """Like `bounds`, but heeds the alternatives."""
    low, high = bounds(value, flip)
    mask, sure = low ^ high, low
    for group in alternatives_of(value):
        ends = [(sure | (bits ^ flip) & fixed & mask, mask & ~fixed) for bits, fixed in group]
        low = max(low, min(least for least, _ in ends))
        high = min(high, max(least | free for least, free in ends))
    return low, high


def signed_bounds(value: Value, width: int) -> tuple[int, int]:
    """As numbers that may be negative."""
    top = sign_bit(width)
    low, high = bounds(value, top)
    return low - top, high - top


def extremes(compute: Callable[..., int], *ranges: tuple[int, int]) -> tuple[int, int]:
    """Of a function that is monotonic in each argument while the others stay."""
    corners = list(starmap(compute, product(*ranges)))
    return min(corners), max(corners)


def of_sum(left: Value, right: Value) -> int:
    """A carry that is the same for the least and for the greatest operands is the same for all."""
    (a_low, a_high), (b_low, b_high) = bounds(left), bounds(right)
    return (a_low + b_low ^ a_high + b_high) | mask_of(left) | mask_of(right)


def of_difference(left: Value, right: Value) -> int:
    (a_low, a_high), (b_low, b_high) = bounds(left), bounds(right)
    return (a_low - b_high ^ a_high - b_low) | mask_of(left) | mask_of(right)


def of_product(left: Value, right: Value) -> int:
    """Long multiplication: the product of the bits that are surely set, plus an open row for each other."""
    (a_low, a_high), (b_low, b_high) = bounds(left), bounds(right)
    a_mask, b_mask, rows = a_low ^ a_high, b_low ^ b_high, 0
    for place in range(a_high.bit_length()):
        if a_high >> place & 1:
            row = (b_high if a_mask >> place & 1 else b_mask) << place
            rows |= rows + row | row
    sure = a_low * b_low
    return (sure ^ sure + rows) | rows


def of_shifts(shift: Callable[[int, int], int], value: Value, count: Value, counts: range) -> int:
    """`shift` only moves bits, and `counts` has every count that may occur."""
    bits, mask = witness(value), 0
    shown = shift(bits, witness(count))
    for each in counts:
        if not (each ^ witness(count)) & ~mask_of(count):
            mask |= shift(mask_of(value), each) | shift(bits, each) ^ shown
    return mask


def of_unsigned_remainder(left: Value, right: Value) -> int:
    (_, a_high), (b_low, b_high) = bounds(left), bounds(right)
    if a_high < b_low:
        return mask_of(left)
    kept = (b_high & -b_high) - 1  # a multiple of the divisor has none of these
    return between(0, min(a_high, b_high - 1)) & (mask_of(left) | ~kept)
