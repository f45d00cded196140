"""The tensor dialect: sources, slices, reshapes, pads and packs."""

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from difftest.generators.arrays import elements
from difftest.generators.dialect.structured.arrays.linalg import Linalg, Use
from difftest.generators.dialect.structured.arrays.shapes import (
    ONE,
    ZERO,
    Extent,
    Shape,
    Sizes,
    Window,
    always,
    each,
    is_small,
    times,
)
from difftest.generators.dialect.structured.writer import CALLS, Writer
from difftest.ir import dialect
from difftest.ir.dialect import INDEX, Operation, TensorType, Type, Value
from difftest.ir.dialect.affine_maps import AffineMap
from difftest.ir.dialect.dialects.packing import packed_shape
from difftest.ir.dialect.dialects.slices import RECENT, Mixed, collapsed_shape, known, mixed_options, ranked
from difftest.ir.dialect.shaped import product, total
from difftest.model.arrays import Array

_MOST_RESULTS = 4


class _Tiling(NamedTuple):
    plain: Shape
    tiled: tuple[int, ...]
    tiles: Shape
    order: tuple[int, ...]

    @property
    def packed(self) -> Shape:
        shapes = (
            packed_shape(
                [it[call] for it in self.plain], self.tiled, [it[call] for it in self.tiles], self.order
            )
            for call in range(CALLS)
        )
        return tuple(tuple(size or 0 for size in sizes) for sizes in zip(*shapes, strict=True))


class Tensors(Linalg):
    def __init__(self, writer: Writer) -> None:
        super().__init__(writer)
        self._tilings: list[_Tiling] = []
        self._padding: Value | None = None
        # How often an output is a tensor that exists, and that may well be read again.
        self.reuse = self.choices.pick((0.1, 0.3, 0.6))

    def _make(self, name: str, shape: Shape, sizes: Sizes, /, **options: Any) -> Value:
        type_ = TensorType(sizes, self.writer.element)
        return self.keep(self.builder.grouped(f"tensor.{name}", results=[type_], **options).result, shape)

    def _empty(self, shape: Shape, sizes: Sizes) -> Value:
        empty = self.builder.value(
            "tensor.empty", *self.dynamic_sizes(shape, sizes), to=TensorType(sizes, self.writer.element)
        )
        self.shapes[empty] = shape  # but it is not kept, as nothing may read it
        return empty

    def fresh(self, shape: Shape, sizes: Sizes, element: Type) -> Value:
        writer, type_, count = self.writer, TensorType(sizes, element), product(sizes)
        way = self.choices.below(20) if element is writer.element else 0
        if way in (10, 11, 12) and count:
            return writer.constant(type_, writer.distinct_numbers(type_)[: 1 if way == 10 else None])
        if way == 13 and count and count <= 6:
            return self.builder.value(
                "tensor.from_elements", *(writer.operand(element, 0.6) for _ in range(count)), to=type_
            )
        if way == 14:
            return self.builder.value(
                "tensor.splat", writer.operand(element), *self.dynamic_sizes(shape, sizes), to=type_
            )
        if way == 15:
            generation = self.builder.op(
                "tensor.generate", *self.dynamic_sizes(shape, sizes), results=[type_]
            )
            self._yield_by_position(generation)
            return generation.result
        if way in (16, 17) and writer.allows(feature="linalg"):
            return self.fill(self._empty(shape, sizes)).result
        lane, shapes = element.machine_shape, [tuple(it[call] for it in shape) for call in range(CALLS)]
        return writer.parameter(
            type_, [Array(it, elements(self.choices, lane, math.prod(it))).packed(lane) for it in shapes]
        )

    def _yield_by_position(self, operation: Operation) -> None:
        writer, block = (
            self.writer,
            operation.regions[0].add_block([INDEX] * len(ranked(operation.result).shape)),
        )
        with writer.inside(block):
            counters = [
                writer.from_index(it, writer.element) for it in block.arguments if self.choices.chance(0.8)
            ]
            self.builder.op("tensor.yield", writer.mix(writer.operand(writer.element), *counters))

    def destination(
        self, shape: Shape, sizes: Sizes | None, map_: AffineMap, others: Sequence[Use], *, is_read: bool
    ) -> Value:
        if self.choices.chance(self.reuse):
            return self.of_shape(shape, sizes)
        return (
            self.new(shape, sizes)
            if is_read
            else self._empty(shape, tuple(map(self.size, shape)) if sizes is None else sizes)
        )

    def finish(self) -> None:
        """What nothing uses, and some that were used, which an update in place must not have spoilt."""
        writer, uses = self.writer, dialect.count_uses(self.writer.function)
        computed = [
            it for it in dict.fromkeys(writer.values) if it in self.shapes and it.owner is not writer.entry
        ]
        older = [it for it in writer.values if it in self.shapes and self.choices.chance(self.reuse / 4)]
        writer.results += ([it for it in computed if not uses[it]] or computed)[-_MOST_RESULTS:] + older[:2]
        writer.return_unused()

    def filled(self) -> Value | None:
        return self.recent(lambda shape: min(times(shape)) > 0, 0.5)

    def extract(self) -> None:
        if tensor := self.filled():
            self.writer.keep(
                self.builder.value("tensor.extract", tensor, *self.subscripts(self.shapes[tensor]))
            )

    def insert(self, dest: Value | None = None) -> Value | None:
        dest = dest or self.filled()
        if not dest or not min(times(shape := self.shapes[dest])):
            return None
        scalar = self.writer.operand(self.writer.element)
        return self.keep(self.builder.value("tensor.insert", scalar, dest, *self.subscripts(shape)), shape)

    def arithmetic(self) -> None:
        first = self.some()
        self.keep(
            self.writer.combine(first, self.of_shape(self.shapes[first], ranked(first).shape)),
            self.shapes[first],
        )

    def _lists(self, whole: Shape, window: Window, sizes: Sequence[Mixed]) -> dict[str, Any]:
        """A loop's counter may stand for an offset."""
        offsets = list(map(self.number, window.offsets))
        for at, (extent, _, size, stride) in enumerate(zip(whole, *window, strict=True)):
            room = min(
                each(
                    lambda bound, count, step: bound - (count - 1) * step if count else 0,
                    extent,
                    size,
                    stride,
                )
            )
            offsets[at] = next(
                (it for it, bound in self.counters.items() if 1 < bound <= room and self.choices.chance(0.7)),
                offsets[at],
            )
        return mixed_options(offsets=offsets, sizes=sizes, strides=list(map(self.number, window.strides)))

    def _slice_of(self, source: Value, window: Window) -> tuple[Value, dict[str, Any]]:
        numbers = list(map(self.number, window.sizes))
        sizes, lists = known(numbers), self._lists(self.shapes[source], window, numbers)
        kept = self.kept_dimensions(sizes)
        shape = tuple(window.sizes[at] for at in kept)
        return self._make(
            "extract_slice", shape, tuple(sizes[at] for at in kept), source=[source], **lists
        ), lists

    def extract_slice(self) -> None:
        self._slice_of(source := self.some(), self.window(self.shapes[source]))

    def _put(self, source: Value, dest: Value, lists: dict[str, Any]) -> Value:
        return self._make(
            "insert_slice", self.shapes[dest], ranked(dest).shape, source=[source], dest=[dest], **lists
        )

    def insert_slice(self, dest: Value | None = None) -> Value:
        """A recent tensor that fits, or else one that is made to."""

        def fits(part: Shape, whole: Shape) -> bool:
            return len(part) == len(whole) and all(
                min(each(operator.sub, *pair)) >= 0 for pair in zip(whole, part, strict=True)
            )

        source = self.some()
        part = self.shapes[source]
        if not dest:
            larger = tuple(each(operator.add, it, always(self.choices.below(3))) for it in part)
            dest = self.recent(lambda whole: fits(part, whole), 0.4) if self.choices.chance(0.7) else None
            dest = dest or self.of_shape(larger if is_small(larger) else part)
        whole = self.shapes[dest]
        if fits(part, whole) and source is not dest and self.choices.chance(0.7):
            window, numbers = self.window(whole, part), self.as_typed(part, ranked(source).shape)
        else:
            window = self.window(whole)
            numbers = list(map(self.number, window.sizes))
            kept = self.kept_dimensions(known(numbers))
            source = self.of_shape(
                tuple(window.sizes[at] for at in kept), tuple(known(numbers)[at] for at in kept)
            )
        return self._put(source, dest, self._lists(whole, window, numbers))

    def update(self, dest: Value | None = None) -> Value:
        """A tensor of the same type, by an operation that can work in place."""
        dest, way = dest or self.some(), self.choices.below(10)
        if way < 4 and self.writer.allows(feature="linalg"):
            return (self.elementwise(dest) if way else self.fill(dest)).result
        if way < 6:
            return self.insert_slice(dest)
        return self.update_slice(dest) if way < 8 else self.insert(dest) or dest

    def update_slice(self, dest: Value | None = None) -> Value:
        """Takes a slice, changes it and puts it back: mostly in its place, and in the same tensor."""
        dest = dest or self.some()
        whole = self.shapes[dest]
        window = self.window(whole)
        part, lists = self._slice_of(dest, window)
        part = self.update(part) if self.choices.chance(0.8) else part
        if self.choices.chance(0.3):
            lists = self._lists(whole, self.window(whole, window.sizes), list(map(self.number, window.sizes)))
        return self._put(part, self.update(dest) if self.choices.chance(0.15) else dest, lists)

    def expand(self) -> None:
        shape, sizes, groups = self.expansion(source := self.some())
        numbers = mixed_options(output_shape=self.as_typed(shape, sizes))
        if len(shape) > len(self.shapes[source]):
            self._make("expand_shape", shape, sizes, src=[source], reassociation=groups, **numbers)

    def collapse(self) -> None:
        source = self.recent(lambda shape: len(shape) > 1) or self.some()
        shape, sizes = self.shapes[source], ranked(source).shape
        groups = () if set(sizes) <= {1} and self.choices.chance(0.5) else self.grouping(len(shape))
        if len(groups) < len(shape):
            collapsed = tuple(times([shape[at] for at in group]) for group in groups)
            self._make(
                "collapse_shape",
                collapsed,
                collapsed_shape(sizes, groups),
                src=[source],
                reassociation=groups,
            )

    def reshape(self) -> None:
        source = self.some()
        factors = self.choices.pick(
            (self.expansion(source)[0], self.shapes[source] or (ONE,), (times(self.shapes[source]),))
        )
        shape = tuple(factors[at] for at in self._shuffled(range(len(factors)), 0.6))
        numbers = self.builder.value(
            "tensor.from_elements", *map(self.measured, shape), to=TensorType((len(shape),), INDEX)
        )
        type_ = TensorType(tuple(map(self.size, shape)), self.writer.element)
        self.keep(self.builder.value("tensor.reshape", source, numbers, to=type_), shape)

    def _padding_value(self) -> Value:
        """Mostly the same one, as pads then fold."""
        if not self._padding or self.choices.chance(0.25):
            self._padding = self.writer.fresh(self.writer.element)
        return self._padding

    def _amount(self) -> Extent:
        if self.choices.chance(self.dynamism / 3):
            return each(self.choices.below, always(3))
        return always(self.choices.pick((0, 0, 0, 1, 1, 2)))

    def pad(self) -> None:
        source, has_low = self.some(), self.choices.chance(0.6)
        inner = self.shapes[source]
        low, high = [self._amount() if has_low else ZERO for _ in inner], [self._amount() for _ in inner]
        shape = tuple(each(lambda *parts: sum(parts), *parts) for parts in zip(low, inner, high, strict=True))
        if not shape or not is_small(shape):
            return
        lows, highs = list(map(self.number, low)), list(map(self.number, high))
        least = map(total, zip(known(lows), ranked(source).shape, known(highs), strict=True))
        sizes = tuple(
            self.size(extent) if size is None else size for extent, size in zip(shape, least, strict=True)
        )
        lists = mixed_options(low=lows, high=highs)
        type_ = TensorType(sizes, self.writer.element)
        pad = self.builder.grouped(
            "tensor.pad", source=[source], results=[type_], nofold=self.choices.chance(0.1), **lists
        )
        if self.writer.is_odd():
            self._yield_by_position(pad)
        else:
            self.builder.at(pad.regions[0].add_block([INDEX] * len(shape))).op(
                "tensor.yield", self._padding_value()
            )
        self.keep(pad.result, shape)

    def concat(self) -> None:
        if not (shape := self.shapes[first := self.some()]):
            return
        axis = self.choices.below(len(shape))
        lengths = [
            self.choices.pick((shape[axis], self.extent())) for _ in range(self.choices.pick((0, 1, 1, 1, 2)))
        ]
        whole = (*shape[:axis], each(lambda *parts: sum(parts), shape[axis], *lengths), *shape[axis + 1 :])
        if is_small(whole):
            parts = self._in_any_order(
                [first, *(self.of_shape((*shape[:axis], it, *shape[axis + 1 :])) for it in lengths)]
            )
            self._make("concat", whole, tuple(map(self.size, whole)), inputs=parts, dim=axis)

    def _tiling(self, plain: Shape) -> _Tiling:
        """Often that of an earlier operation, or nearly."""
        choices, rank = self.choices, len(plain)
        tiled = tuple(choices.sample(range(rank), choices.between(1, min(rank, 2))))
        tiles = tuple(
            choices.pick((ONE, always(2), always(2), always(3), each(max, plain[at], ONE))) for at in tiled
        )
        order = tuple(self._shuffled(range(rank), 0.7)) if choices.chance(0.5) else ()
        earlier = [it for it in self._tilings if it.plain == plain]
        if earlier and choices.chance(0.7):
            return earlier[-1]._replace(order=order) if choices.chance(0.25) else earlier[-1]
        return _Tiling(plain, tiled, tiles, order)

    def _repack(
        self, name: str, tiling: _Tiling, source: Value, dest: Value, tiles: Sequence[Mixed], **options: Any
    ) -> None:
        layout = {
            "inner_dims_pos": tiling.tiled,
            "outer_dims_perm": tiling.order,
            **mixed_options(inner_tiles=tiles),
        }
        self._tilings.append(tiling)
        self.keep(
            self.builder.grouped(name, source=[source], dest=[dest], **layout, **options).result,
            self.shapes[dest],
        )

    def _packed_sizes(self, tiling: _Tiling) -> tuple[Sizes, list[Mixed]]:
        tiles = list(map(self.number, tiling.tiles))
        return (*map(self.size, tiling.packed[: len(tiling.plain)]), *known(tiles)), tiles

    def pack(self) -> None:
        source = self.recent(lambda shape: 0 < len(shape) < 4)
        if not source or not self.writer.allows(feature=RECENT):
            return
        tiling = self._tiling(self.shapes[source])
        (sizes, tiles), is_ragged = self._packed_sizes(tiling), times(tiling.packed) != times(tiling.plain)
        padding = [self._padding_value()] if is_ragged or self.choices.chance(0.2) else []
        dest = self.destination(tiling.packed, sizes, AffineMap.identity(0), (), is_read=False)
        self._repack("linalg.pack", tiling, source, dest, tiles, padding_value=padding)

    def unpack(self) -> None:
        plain = self._tilings[-1].plain if self._tilings else self.shapes[self.some()]
        if not 0 < len(plain) < 4 or not self.writer.allows(feature=RECENT):
            return
        tiling = self._tiling(plain)
        # It may drop less of the padding, or more.
        other = tuple(
            each(lambda it, by: max(it + by, 0), it, always(self.choices.between(-1, 1))) for it in plain
        )
        if self.choices.chance(0.3) and tiling._replace(plain=other).packed == tiling.packed:
            tiling = tiling._replace(plain=other)
        sizes, tiles = self._packed_sizes(tiling)
        source = self.of_shape(tiling.packed, sizes)
        self._repack(
            "linalg.unpack",
            tiling,
            source,
            self.destination(tiling.plain, None, AffineMap.identity(0), (), is_read=False),
            tiles,
        )
