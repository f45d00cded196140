"""A program taken apart into traits, which are what a bug can need: an operation, a flag or a number.

A trait is a few words, such as "icmp sle scalar i32", "i64 div_s", "flag nsw" or "literal min".
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import format_of
from difftest.ir.numerics.integers import ones, sign_bit, signed, wrap
from difftest.model.cases import Case, Program
from difftest.model.values import Kind, Shape

Element = TypeVar("Element")
Edit: TypeAlias = Callable[[], None]
Retyping: TypeAlias = Callable[[Element, int | None], tuple[Element, int | None]]  # an element, and lanes

_USUAL_WIDTHS, _USUAL_LANES = (1, 8, 16, 32, 64, 128), (1, 2, 4, 8, 16)
# With some that stand for all the others, which a trait does not tell apart.
INTEGER_WIDTHS, _LANE_COUNTS = (*_USUAL_WIDTHS, 7, 33, 200, 256), (None, *_USUAL_LANES, 3, 32)
# A comparison of integers means the same as its mirror image on swapped operands.
MIRRORED = {f"{sign}{a}{end}": f"{sign}{b}{end}" for sign in "su" for a, b in ("lg", "gl") for end in "te"}
OPPOSITE = {"lt": "ge", "ge": "lt", "gt": "le", "le": "gt", "eq": "ne", "ne": "eq"}


class Alternative(NamedTuple):
    """Something that can stand in a part's place."""

    trait: str
    operator: str
    apply: Edit


class Part(NamedTuple):
    trait: str
    operator: str = ""  # as `Language.operators` names it; "" for anything but an operation
    is_plumbing: bool = False  # it only carries values to and from other operations
    alternatives: Callable[[], Iterable[Alternative]] = tuple  # those that do least harm first
    remove: Edit | None = None  # a literal becomes a parameter, so only the compiler loses sight of it


class Dissection(ABC, Generic[Program]):
    """A private copy of a case, which the edits of its parts change. The result may not be valid."""

    parts: Sequence[Part]  # an alternative or a retyping keeps their number and their order

    @abstractmethod
    def retypings(self) -> Sequence[Edit]:
        """Each gives all values of one type another width, or other lanes."""

    @abstractmethod
    def finished(self) -> Case[Program]: ...


def integer_word(width: int) -> str:
    return f"i{width}" if width in _USUAL_WIDTHS else "iwide" if width > _USUAL_WIDTHS[-1] else "iodd"


def lanes_word(count: int | None) -> str:
    return "scalar" if count is None else f"x{count}" if count in _USUAL_LANES else "xother"


def retypings_of(
    types: Sequence[tuple[Element, int | None]], others: Callable[[Element], Iterable[Element]]
) -> Iterator[Retyping[Element]]:
    """One element type or one number of lanes at a time."""

    def with_element(
        old: Element, new: Element, element: Element, count: int | None
    ) -> tuple[Element, int | None]:
        return new if element == old else element, count

    def with_lanes(
        old: int | None, new: int | None, element: Element, count: int | None
    ) -> tuple[Element, int | None]:
        return element, new if count == old else count

    for element in dict.fromkeys(element for element, _ in types):
        yield from (partial(with_element, element, new) for new in others(element) if new != element)
    for count in dict.fromkeys(count for _, count in types):
        yield from (partial(with_lanes, count, new) for new in _LANE_COUNTS if new != count)


def resized(bits: int, old: Shape, new: Shape) -> int:
    """The number that plays the same role in another type: the least stays the least, and so on."""
    values = [_resized_lane(lane, old, new) for lane in lanes.split(bits, old.lane_bits, old.lanes or 1)]
    return lanes.join((values[at % len(values)] for at in range(new.lanes or 1)), new.lane_bits)


def _resized_lane(bits: int, old: Shape, new: Shape) -> int:
    if new.is_float:
        return format_of(old).convert(bits, format_of(new))
    if new.kind is not Kind.INT:
        return 0
    before, after = sign_bit(old.lane_bits), sign_bit(new.lane_bits)
    roles = {before: after, before - 1: after - 1}
    roles |= {old.lane_bits: new.lane_bits, old.lane_bits - 1: new.lane_bits - 1}  # as counts of a shift
    return (roles if old.lane_bits > 2 else {}).get(bits, signed(bits, old.lane_bits))


def number_part(
    role: str, shape: Shape, bits: int, put: Callable[[int], None], hide: Edit | None = None
) -> Part:
    """`role` is "literal", or the name of an immediate."""
    alternatives = partial(_number_alternatives, role, shape, bits, put)
    return Part(f"{role} {_number_word(shape, bits)}", "", False, alternatives, hide)


def _number_alternatives(
    role: str, shape: Shape, bits: int, put: Callable[[int], None]
) -> Iterator[Alternative]:
    for other in dict.fromkeys(_other_numbers(shape, bits)):
        if other != bits:
            yield Alternative(f"{role} {_number_word(shape, other)}", "", partial(put, other))


def _other_numbers(shape: Shape, bits: int) -> Iterator[int]:
    """Some of each kind that `_number_word` knows, and the nearest ones."""
    width, count = shape.lane_bits, shape.lanes or 1
    if shape.is_float:
        form = format_of(shape)
        positive = [form.from_ratio(5, 2), form.one, 0, form.infinity, form.nan]
        numbers = [*positive, *map(form.negate, positive)]
    else:
        numbers = [3, 1, 0, 2, 8, 100, -1, -3, -8, sign_bit(width) >> 1, sign_bit(width), sign_bit(width) - 1]
    yield from (lanes.splat(number, width, count) for number in numbers)
    for at, step in ((0, 1), (0, -1), (count - 1, 1), (count // 2, -1)):
        yield lanes.insert(bits, width, at, lanes.extract(bits, width, at) + step)


@lru_cache(maxsize=1 << 14)
def _number_word(shape: Shape, bits: int) -> str:
    """The name of a special value; or else a kind, a colon and the value."""
    width = shape.lane_bits
    first, *others = lanes.split(bits, width, shape.lanes or 1)
    if any(lane != first for lane in others):
        return f"lanes:{bits:#x}"
    sign = "negative" if first & sign_bit(width) else "positive"
    if shape.is_float:
        form = format_of(shape)
        special = {0: f"{sign}-zero", form.one: f"{sign}-one", form.infinity: f"{sign}-infinity"}
        return "nan" if form.is_nan(first) else special.get(form.absolute(first), f"{sign}:{first:#x}")
    named = {
        sign_bit(width): "min",
        sign_bit(width) - 1: "max",
        ones(width): "minus-one",
        1: "one",
        0: "zero",
    }
    kind = "power-of-two" if not first & wrap(first - 1, width) else sign
    return named.get(first, f"{kind}:{signed(first, width)}")
