"""Arrays whose sizes are known for each call, so that any dimension can be dynamic."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from difftest.generators.dialect.structured.writer import CALLS, Writer
from difftest.ir.dialect import INDEX, Builder, Type, Value
from difftest.ir.dialect.dialects.slices import Grouping, Mixed, ranked
from difftest.ir.dialect.shaped import Size
from difftest.ir.dialect.types import element_of

Extent = tuple[int, ...]  # a number in each call
Shape = tuple[Extent, ...]
Sizes = tuple[Size, ...]  # what a type says of a shape

MOST_ELEMENTS, MOST_DIMENSIONS = 100, 4


def always(number: int) -> Extent:
    return (number,) * CALLS


def each(compute: Callable[..., int], *extents: Extent) -> Extent:
    return tuple(map(compute, *extents))


def times(extents: Sequence[Extent]) -> Extent:
    return tuple(math.prod(extent[call] for extent in extents) for call in range(CALLS))


def is_small(shape: Shape) -> bool:
    return len(shape) <= MOST_DIMENSIONS and max(times([each(max, it, ONE) for it in shape])) <= MOST_ELEMENTS


ZERO, ONE = always(0), always(1)


class Window(NamedTuple):
    """A slice."""

    offsets: Shape
    sizes: Shape
    strides: Shape


class Arrays(ABC):
    def __init__(self, writer: Writer) -> None:
        self.writer, self.choices = writer, writer.choices
        self.shapes: dict[Value, Shape] = {}
        self.counters: dict[Value, int] = {}  # of the loops around, each with its bound
        self.dynamism = self.choices.pick((0, 0, 0.2, 0.5, 0.9))
        self._unit_share = self.choices.pick((0.05, 0.15, 0.4))
        # With few different extents, more arrays fit one another.
        self._extents = [self._new_extent() for _ in range(self.choices.between(1, 3))]
        self._numbers: dict[tuple[Extent, bool], Mixed] = {}
        self._windows: list[tuple[Shape, Window]] = []

    @property
    def builder(self) -> Builder:
        return self.writer.builder

    @abstractmethod
    def fresh(self, shape: Shape, sizes: Sizes, element: Type) -> Value:
        """A new array, all of whose elements are set."""

    @abstractmethod
    def finish(self) -> None:
        """Chooses the results."""

    def write(self, mix: Mapping[str, int]) -> None:
        self.mix = list(mix.items())
        if mix.keys() & {
            "extract_slice",
            "subview",
        }:  # MLIR takes no slice of a dimension that is always empty
            self._extents = [ONE if extent == ZERO else extent for extent in self._extents]
        self.some()
        self.steps(self.choices.between(2, 7))
        self.finish()

    def steps(self, count: int) -> None:
        """An operation is often followed by its like, which a pass may fold with it."""
        step = ""
        for _ in range(count):
            step = step if step and self.choices.chance(0.2) else self.choices.weighted(self.mix)
            getattr(self, step)()

    def _new_extent(self) -> Extent:
        choices = self.choices
        if not choices.chance(self.dynamism):
            return always(0 if choices.chance(0.04) else choices.pick((2, 2, 3, 3, 4, 4, 5, 6)))
        factor = choices.pick((1, 1, 2))
        return tuple(factor * size for size in choices.sample([1, 2, 3, choices.pick((0, 2, 3, 4))], CALLS))

    def extent(self) -> Extent:
        return ONE if self.choices.chance(self._unit_share) else self.choices.pick(self._extents)

    def new_shape(self) -> Shape:
        shape = tuple(self.extent() for _ in range(self.choices.pick((0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4))))
        while not is_small(shape):
            shape = shape[1:]
        return shape

    def size(self, extent: Extent) -> Size:
        """A type may hide one that never varies."""
        return extent[0] if len(set(extent)) == 1 and not self.choices.chance(self.dynamism / 4) else None

    def number(self, extent: Extent, *, is_dynamic: bool = False) -> Mixed:
        """The same extent gives the same operand, so that a pass can see that two slices match."""
        if (extent, is_dynamic) not in self._numbers:
            number: Mixed = extent[0]
            if len(set(extent)) > 1 or is_dynamic or self.choices.chance(self.dynamism / 3):
                is_constant = len(set(extent)) == 1 and self.choices.chance(0.6)
                number = self.writer.index(extent[0]) if is_constant else self.writer.parameter(INDEX, extent)
            self._numbers[extent, is_dynamic] = self._numbers[extent, not isinstance(number, int)] = number
        return self._numbers[extent, is_dynamic]

    def index(self, extent: Extent) -> Value:
        number = self.number(extent, is_dynamic=True)
        assert isinstance(number, Value)
        return number

    def measured(self, extent: Extent) -> Value:
        """Mostly asked of an array that has it."""
        array = self.writer.recent(lambda value: extent in self.shapes.get(value, ()))
        if not array or self.choices.chance(0.3):
            return self.index(extent)
        dimension = self.choices.pick([at for at, it in enumerate(self.shapes[array]) if it == extent])
        return self.builder.value(f"{ranked(array).keyword}.dim", array, self.writer.index(dimension))

    def dynamic_sizes(self, shape: Shape, sizes: Sizes) -> list[Value]:
        return [self.measured(extent) for extent, size in zip(shape, sizes, strict=True) if size is None]

    def as_typed(self, shape: Shape, sizes: Sizes) -> list[Mixed]:
        return [
            self.index(extent) if size is None else size for extent, size in zip(shape, sizes, strict=True)
        ]

    def keep(self, array: Value, shape: Shape) -> Value:
        self.shapes[array] = shape
        return self.writer.keep(array)

    def recent(self, accepts: Callable[[Shape], bool], eagerness: float = 0.7) -> Value | None:
        def is_fit(value: Value) -> bool:
            return (
                value in self.shapes
                and element_of(value.type) is self.writer.element
                and accepts(self.shapes[value])
            )

        return self.writer.recent(is_fit, eagerness)

    def some(self) -> Value:
        return self.recent(lambda _: True) or self.new(self.new_shape())

    def new(self, shape: Shape, sizes: Sizes | None = None, element: Type | None = None) -> Value:
        sizes = tuple(map(self.size, shape)) if sizes is None else sizes
        return self.keep(self.fresh(shape, sizes, element or self.writer.element), shape)

    def of_shape(self, shape: Shape, sizes: Sizes | None = None) -> Value:
        found = None if self.choices.chance(0.25) else self.recent(lambda other: other == shape, 0.5)
        return self.typed(found, sizes) if found else self.new(shape, sizes)

    def typed(self, array: Value, sizes: Sizes | None) -> Value:
        type_ = ranked(array)
        return (
            array if sizes in (None, type_.shape) else self.cast_to(array, replace(type_, shape=sizes or ()))
        )

    def cast_to(self, array: Value, type_: Type) -> Value:
        if array.type is type_:
            return array
        return self.keep(
            self.builder.value(f"{ranked(array).keyword}.cast", array, to=type_), self.shapes[array]
        )

    def cast(self) -> None:
        array = self.some()
        known = (extent[0] if len(set(extent)) == 1 else None for extent in self.shapes[array])
        self.typed(array, tuple(None if self.choices.chance(0.5) else size for size in known))

    def measure(self) -> None:
        array = self.some()
        if rank := len(self.shapes[array]):
            dimension = self.writer.index_within(0, rank - 1, 0.1)
            self.writer.keep(self.builder.value(f"{ranked(array).keyword}.dim", array, dimension))

    def subscripts(self, shape: Shape) -> list[Value]:
        """Of an element. The shape must have one in every call."""

        def subscript(extent: Extent) -> Value:
            counters = [it for it, bound in self.counters.items() if bound <= min(extent)]
            if counters and self.choices.chance(0.6):
                return self.choices.pick(counters)
            if self.choices.chance(0.2):
                return self.index(each(self.choices.below, extent))
            return self.writer.index(self.choices.below(min(extent)))

        return list(map(subscript, shape))

    def window(self, shape: Shape, sizes: Shape | None = None) -> Window:
        """Often one that was taken of such a shape before, whole or with one dimension changed."""
        earlier = [it for whole, it in self._windows if whole == shape and sizes in (None, it.sizes)]
        spans = [self._span(extent, sizes[at] if sizes else None) for at, extent in enumerate(shape)]
        if earlier and shape and self.choices.chance(0.6):
            old = self.choices.pick(earlier)
            changed = self.choices.below(len(shape)) if self.choices.chance(0.45) else None
            spans = [
                self._span(shape[at], span[1]) if at == changed else span
                for at, span in enumerate(zip(*old, strict=True))
            ]
        window = Window(*(tuple(span[part] for span in spans) for part in range(3)))
        self._windows.append((shape, window))
        return window

    def _span(self, extent: Extent, size: Extent | None) -> tuple[Extent, Extent, Extent]:
        choices, least = self.choices, min(extent)
        if size is None:
            part, shorter = (
                always(choices.between(1, least)) if least else extent,
                each(lambda it: max(it - 1, 0), extent),
            )
            size = choices.pick((extent, extent, part, part, part, shorter if least > 1 else extent))
        stride = choices.pick((1, 1, 2, 2, 3))
        room = each(lambda whole, count: whole - (count - 1) * stride - 1 if count else 0, extent, size)
        if min(room) < 0:
            stride, room = 1, each(lambda whole, count: whole - count if count else 0, extent, size)
        is_varying = choices.chance(self.dynamism / 2)
        offset = (
            each(lambda it: choices.between(0, it), room)
            if is_varying
            else always(choices.between(0, min(room)))
        )
        return offset, size, always(stride if max(size) > 1 or choices.chance(0.2) else 1)

    def kept_dimensions(self, sizes: Sizes) -> list[int]:
        """Of a slice, which may drop those of size 1."""
        share = self.choices.pick((0, 0.5, 1))
        return [at for at, size in enumerate(sizes) if size != 1 or not self.choices.chance(share)]

    def grouping(self, rank: int) -> Grouping:
        cuts = [0, *(at for at in range(1, rank) if self.choices.chance(0.4)), rank]
        return tuple(tuple(range(start, stop)) for start, stop in pairwise(cuts))

    def expansion(self, array: Value) -> tuple[Shape, Sizes, Grouping]:
        """Splits some of its dimensions into factors."""
        shape, sizes, groups = list[Extent](), list[Size](), list[tuple[int, ...]]()
        spare = MOST_DIMENSIONS - len(self.shapes[array])
        for extent, size in zip(self.shapes[array], ranked(array).shape, strict=True):
            factors = [(extent, size)]
            while spare > 0 and self.choices.chance(0.55):
                whole, spare = factors.pop(0), spare - 1
                divisors = [it for it in range(2, 7) if not any(count % it for count in whole[0])]
                divisor = self.choices.pick([1, *divisors, *divisors])
                rest = each(lambda count, by: count // by, whole[0], always(divisor))
                is_hidden = size is None and self.choices.chance(0.2)
                factors += (rest, whole[1] and rest[0]), (always(divisor), None if is_hidden else divisor)
            factors = self.choices.sample(factors, len(factors))
            groups.append(tuple(range(len(shape), len(shape) + len(factors))))
            shape += (factor for factor, _ in factors)
            sizes += (said for _, said in factors)
        return (tuple(shape), tuple(sizes), tuple(groups)) if groups else ((ONE,), (1,), ())
