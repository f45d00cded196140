"""Floats that are known only to lie between two ends. In this order -0 comes just before +0."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product, starmap
from typing import NamedTuple

from difftest.ir.machine.known_bits import between, blocks
from difftest.ir.machine.values import Alternatives, Undef, Unsteady, completions, derived, mask_of, one_of
from difftest.ir.numerics.floats import F64, X87, FloatFormat
from difftest.ir.numerics.integers import ones
from difftest.model.values import Open, Pattern, Value, witness

Ends = tuple[int, int]  # the bit patterns of the least and of the greatest

ALL_CLASSES, NAN_CLASSES, ZERO_CLASSES = 0x3FF, 0x3, 0x60  # as the masks of `llvm.is.fpclass` have them
SUBNORMAL_CLASSES, NORMAL_CLASSES, INFINITE_CLASSES = 0x90, 0x108, 0x204
_MOST_POINTS = 4


class Terms(NamedTuple):
    """What bounds the error of an expression that may be regrouped. Sizes are logarithms to base 2."""

    ends: Ends  # of the expression as it is written
    size: float  # of its value, were no term to cancel another
    span: float  # no product or quotient of its factors is further from 1
    roundings: int


@dataclass(frozen=True, slots=True)
class Approximate(Open):
    """Any float from `low` to `high`, and never a NaN."""

    form: FloatFormat = F64
    low: int = 0
    high: int = 0
    terms: Terms | None = None

    def groups(self) -> Alternatives:
        return (tuple(_patterns(self.low, self.high, self.form)),)

    def allows(self, value: int) -> bool:
        rank = self.form.rank
        return self.form.is_canonical(value) and rank(self.low) <= rank(value) <= rank(self.high)


def _patterns(low: int, high: int, form: FloatFormat) -> Iterator[Pattern]:
    """Aligned blocks that cover just these floats."""
    crosses_zero = (low ^ high) & form.sign_bit
    for start, end in ((0, high), (form.sign_bit, low)) if crosses_zero else (sorted((low, high)),):
        yield from blocks(start, end, ones(form.width))


def interval(
    bits: int, ends: Ends, form: FloatFormat, sources: Sequence[Value], terms: Terms | None = None
) -> Value:
    """No source may be poison."""
    low, high = ends
    if low == high:
        return bits
    if (low ^ high) & form.sign_bit:
        mask = form.sign_bit | between(0, form.absolute(low | high))
    else:
        mask = between(low, high)
    result = Approximate(bits, mask, form=form, low=low, high=high, terms=terms)
    if any(isinstance(source, Undef | Unsteady) for source in sources):
        return derived(bits, mask, sources, result.groups())
    return result


def ends_of(points: Collection[int], form: FloatFormat) -> Ends:
    return min(points, key=form.rank), max(points, key=form.rank)


def float_ends(value: Value, form: FloatFormat) -> Ends | None:
    """None if it may be a NaN, or poison."""
    if isinstance(value, int):
        return None if form.is_nan(value) else (value, value)
    if type(value) is Approximate and value.form is form:
        return value.low, value.high
    bits, mask = value.bits, value.mask
    for group in (*value.groups(), (Pattern(0, 0),)):
        points: list[int] = []
        for pattern in group:
            if not (pattern.bits ^ bits) & pattern.fixed & ~mask:
                least, free = bits & ~mask | pattern.bits & pattern.fixed, mask & ~pattern.fixed
                points += (least, least | free, least | free & form.magnitude_mask)
        if points and not any(map(form.is_nan, points)):
            return ends_of(points, form)
    return None


def corners(value: Value, form: FloatFormat) -> tuple[list[int], bool] | None:
    """Where a function that is monotonic on each side of zero has its extremes; and whether the value can
    be nothing else. None if it may be a NaN."""
    if type(value) is not Approximate and (points := completions(value, _MOST_POINTS)):
        return None if any(map(form.is_nan, points)) else (points, True)
    if not (ends := float_ends(value, form)):
        return None
    low, high = ends
    return [low, form.sign_bit, 0, high] if (low ^ high) & form.sign_bit else [low, high], False


def image(
    closed: Callable[..., int],
    operands: Sequence[Value],
    source: FloatFormat,
    form: FloatFormat,
    *,
    is_monotonic: bool = True,
) -> Value | None:
    """All that a function of floats may give. None if that cannot be bounded, or may be a NaN."""
    columns = [found for operand in operands if (found := corners(operand, source))]
    is_complete = all(complete for _, complete in columns)
    if len(columns) < len(operands) or not (is_complete or is_monotonic):
        return None
    results = set(starmap(closed, product(*(points for points, _ in columns))))
    if form.nan in results:
        return None
    bits = closed(*map(witness, operands))
    if is_complete and len(results) <= _MOST_POINTS:
        return one_of(bits, results, operands)
    return interval(bits, ends_of(results, form), form, operands)


def anything(bits: int, form: FloatFormat, sources: Iterable[Value]) -> Value:
    return derived(bits, ones(form.width), sources)


def joined(chosen: Value, other: Value, form: FloatFormat, *causes: Value) -> Value | None:
    """A float that is one of two, as `either` makes it. None if one may be a NaN, or poison."""
    ours, theirs, sources = corners(chosen, form), corners(other, form), (chosen, other, *causes)
    if not ours or not theirs:
        return None
    if ours[1] and theirs[1]:
        return one_of(witness(chosen), ours[0] + theirs[0], sources)
    return interval(witness(chosen), ends_of(ours[0] + theirs[0], form), form, sources)


def widened(ends: Ends, form: FloatFormat, places: int) -> Ends:
    """By so many units in the last place, but not to the other side of zero."""
    low, high = map(form.rank, ends)
    most = form.rank(form.infinity)
    return (
        form.at_rank(max(low - places, ~most if low < 0 else 0)),
        form.at_rank(min(high + places, -1 if high < 0 else most)),
    )


def float_class(bits: int, form: FloatFormat) -> int:
    """One bit of the mask of `llvm.is.fpclass`."""
    if form.is_nan(bits):
        return 1 if form.is_signalling(bits) else 2
    magnitude = form.absolute(bits)
    rank = (magnitude > 0) + (magnitude > form.fraction_mask) + (magnitude == form.infinity)
    return 32 >> rank if bits & form.sign_bit else 64 << rank


def possible_classes(value: Value, form: FloatFormat) -> int:
    """A mask of `llvm.is.fpclass` that has each class the value may be in."""
    if isinstance(value, int):
        return float_class(value, form)
    if points := completions(value, _MOST_POINTS):
        return sum({float_class(point, form) for point in points})
    if ends := float_ends(value, form):
        return 2 * float_class(ends[1], form) - float_class(ends[0], form)
    if is_surely_nan(value, form):
        return 2 if value.bits & ~value.mask & form.quiet_bit else NAN_CLASSES
    return ALL_CLASSES


def is_surely_nan(value: Value, form: FloatFormat) -> bool:
    ones_for_sure = witness(value) & ~mask_of(value)
    groups = () if isinstance(value, int) else value.alternatives
    return form.is_nan(ones_for_sure) or any(
        all(form.is_nan(ones_for_sure | bits & fixed) for bits, fixed in group) for group in groups
    )


def as_x87_reads(value: Value) -> Value:
    """The x87 and LLVM's constant folder read a pattern that is not canonical each in its own way."""
    if type(value) is Approximate or mask_of(value) == ones(X87.width):
        return value
    points = completions(value, _MOST_POINTS)
    is_plain = bool(points) or not X87.absolute(mask_of(value)) >> X87.fraction_bits
    if is_plain and all(map(X87.is_canonical, points or [witness(value)])):
        return value
    bits = witness(value)
    return anything(bits if X87.is_canonical(bits) else X87.nan, X87, (value,))
