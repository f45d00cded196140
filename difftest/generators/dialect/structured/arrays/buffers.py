"""Buffers and their views. The writer knows which elements each one has, and so which ones overlap."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, pairwise
from typing import Any, NamedTuple

from difftest.generators.arrays import arrays
from difftest.generators.dialect.structured.arrays.linalg import Linalg, Use
from difftest.generators.dialect.structured.arrays.shapes import Shape, Sizes, always, times
from difftest.generators.dialect.structured.writer import CALLS, Writer
from difftest.ir.dialect import I1, I8, INDEX, MemRefType, Strided, Type, Value
from difftest.ir.dialect.affine_maps import AffineMap
from difftest.ir.dialect.dialects.memref import layouts
from difftest.ir.dialect.dialects.memref.layouts import memref_of
from difftest.ir.dialect.dialects.slices import known, mixed_options
from difftest.ir.dialect.interpreter.views import positions_of
from difftest.ir.dialect.shaped import row_major_strides
from difftest.model.arrays import Array, ArrayForm, Placement
from difftest.model.world import BLOCK_NAMES


class _Place(NamedTuple):
    """Where a buffer lies in one call."""

    block: int
    offset: int
    strides: tuple[int, ...]


class Buffers(Linalg):
    def __init__(self, writer: Writer) -> None:
        super().__init__(writer)
        self._places: dict[Value, list[_Place]] = {}
        self._blocks = count()
        self._locals: list[Value] = []
        self._parameters: list[Value] = []
        self._wholes: list[Value] = []  # dense, and at the start of their memory

    def _sizes(self, buffer: Value) -> list[tuple[int, ...]]:
        return [tuple(extent[call] for extent in self.shapes[buffer]) for call in range(CALLS)]

    def _elements(self, buffer: Value) -> set[tuple[int, int, int]]:
        pairs = enumerate(zip(self._places[buffer], self._sizes(buffer), strict=True))
        return {
            (call, it.block, at)
            for call, (it, sizes) in pairs
            for at in positions_of(it.offset, sizes, it.strides)
        }

    def _view(self, value: Value, shape: Shape, places: Sequence[_Place]) -> Value:
        self._places[value] = list(places)
        return self.keep(value, shape)

    def _make(self, name: str, type_: Type, shape: Shape, places: Sequence[_Place], **options: Any) -> Value:
        return self._view(
            self.builder.grouped(f"memref.{name}", results=[type_], **options).result, shape, places
        )

    def _dense(self, blocks: Sequence[int], shape: Shape) -> list[_Place]:
        return [
            _Place(block, 0, row_major_strides([it[call] for it in shape]))
            for call, block in enumerate(blocks)
        ]

    def fresh(self, shape: Shape, sizes: Sizes, element: Type) -> Value:
        block, type_, way = next(self._blocks), MemRefType(sizes, element), self.choices.below(10)
        if way < 6 or element is not self.writer.element:
            return self._parameter(shape, type_, block)
        if way == 6 and None not in sizes and all(sizes):
            buffer = self.writer.global_buffer([size or 0 for size in sizes])
        else:
            buffer = self._allocate(shape, type_)
            self._locals.append(buffer)
        self._wholes.append(self._view(buffer, shape, self._dense([block] * CALLS, shape)))
        if buffer in self._locals:
            self._set(buffer)
        return buffer

    def _allocate(self, shape: Shape, type_: MemRefType) -> Value:
        dynamic, name = (
            self.dynamic_sizes(shape, type_.shape),
            self.choices.pick(("memref.alloc", "memref.alloca")),
        )
        if not self.writer.is_odd():
            return self.builder.value(name, *dynamic, to=type_)
        unit, skipped = type_.element.layout.stride, self.choices.below(3)
        room = MemRefType(((max(times(shape)) + skipped) * unit,), I8)
        memory = self.builder.value(name, to=room, alignment=16)
        return self.builder.value(
            "memref.view", memory, self.index(always(skipped * unit)), *dynamic, to=type_
        )

    def _set(self, buffer: Value) -> None:
        if self.choices.chance(0.5):
            self.fill(buffer)
            return
        rank = len(self.shapes[buffer])
        self._generic([], [Use(buffer, AffineMap.identity(rank))], (), lambda _: [self._term([], rank)])

    def _parameter(self, shape: Shape, type_: MemRefType, block: int, shared: Value | None = None) -> Value:
        """It may have any layout, and may lie in the memory of an earlier one."""
        rank, lane = len(shape), type_.element.machine_shape
        if self.writer.is_odd() and block < len(BLOCK_NAMES):
            type_ = replace(type_, given_layout=Strided((None,) * rank, None))
        if shared:
            type_, block = (
                replace(type_, given_layout=Strided((None,) * rank, None)),
                self._places[shared][0].block,
            )
        form = ArrayForm(lane, type_.shape, True, type_.strided.strides if type_.given_layout else None)
        arguments, places = [], self._dense([block] * CALLS, shape)
        for call in range(CALLS):
            array = Array.unpacked(arrays(self.choices, [(form, tuple(it[call] for it in shape))])[0], lane)
            if array.placement:
                places[call] = _Place(block, array.placement.start, array.placement.strides)
            arguments.append(
                array._replace(placement=array.placement and Placement(*places[call])).packed(lane)
            )
        self._parameters.append(buffer := self.writer.parameter(type_, arguments))
        self._wholes += [] if type_.given_layout else [buffer]
        return self._view(buffer, shape, places)

    def alias(self) -> None:
        if earlier := self.writer.recent(
            lambda it: it in self._parameters and bool(memref_of(it).given_layout)
        ):
            shape = self.shapes[earlier]
            self._parameter(shape, replace(memref_of(earlier), given_layout=None), 0, earlier)

    def _is_writable(self, buffer: Value, map_: AffineMap, others: Sequence[Use]) -> bool:
        """It may be an input too, if each turn reads just what it writes."""
        written, is_injective = self._elements(buffer), len(map_.results) == map_.dims
        return len(written) == sum(times(self.shapes[buffer])) and all(
            (is_injective and use == Use(buffer, map_)) or written.isdisjoint(self._elements(use.value))
            for use in others
            if use.value in self._places
        )

    def destination(
        self, shape: Shape, sizes: Sizes | None, map_: AffineMap, others: Sequence[Use], *, is_read: bool
    ) -> Value:
        def is_fit(value: Value) -> bool:
            is_alike = self.shapes.get(value) == shape and memref_of(value).element is self.writer.element
            return is_alike and self._is_writable(value, map_, others)

        found = self.writer.recent(is_fit, 0.5) if self.choices.chance(0.75) else None
        return self.typed(found, sizes) if found else self.new(shape, sizes)

    def cast_to(self, array: Value, type_: Type) -> Value:
        self._places[cast := super().cast_to(array, type_)] = self._places[array]
        return cast

    def cast(self) -> None:
        """It may also hide the layout, or show it."""
        buffer = self.some()
        if self.choices.chance(0.5):
            super().cast()
            return

        def said(numbers: Sequence[int], old: int | None) -> int | None:
            shown = numbers[0] if old is None else old
            return shown if len(set(numbers)) == 1 and shown and self.choices.chance(0.5) else None

        places, old = self._places[buffer], memref_of(buffer).strided
        strides = tuple(
            said([it.strides[at] for it in places], stride) for at, stride in enumerate(old.strides)
        )
        layout = Strided(strides, said([it.offset for it in places], old.offset))
        if min(times(self.shapes[buffer])):
            self.cast_to(buffer, replace(memref_of(buffer), given_layout=layout))

    def finish(self) -> None:
        for buffer in self._locals[:3]:
            shape, type_ = self.shapes[buffer], memref_of(buffer)
            if min(times(shape)) and self.choices.chance(0.3):
                self.writer.results.append(self.builder.value("memref.load", buffer, *self.subscripts(shape)))
                continue
            self.writer.results.append(
                self.builder.value("memref.alloc", *self.dynamic_sizes(shape, type_.shape), to=type_)
            )
            self.builder.op("memref.copy", buffer, self.writer.results[-1])
        latest = self.some()
        if all(place.block in self._outlasting for place in self._places[latest]):
            self.writer.results.append(latest)
        else:
            self.load()
        self.writer.return_unused()

    @property
    def _outlasting(self) -> set[int]:
        return {self._places[parameter][0].block for parameter in self._parameters}

    def _filled(self) -> Value | None:
        return self.recent(lambda shape: min(times(shape)) > 0, 0.5)

    def load(self) -> None:
        if buffer := self._filled():
            self.writer.keep(self.builder.value("memref.load", buffer, *self.subscripts(self.shapes[buffer])))

    def store(self) -> None:
        if buffer := self._filled():
            self.builder.op(
                "memref.store",
                self.writer.operand(self.writer.element),
                buffer,
                *self.subscripts(self.shapes[buffer]),
            )

    def move(self) -> None:
        shape = self.shapes[source := self.some()]
        same = AffineMap.identity(len(shape))
        self.builder.op(
            "memref.copy", source, self.destination(shape, None, same, [Use(source, same)], is_read=False)
        )

    def select(self) -> None:
        shape = self.shapes[first := self.some()]
        other = self.writer.recent(
            lambda it: it.type is first.type and it is not first and self.shapes.get(it) == shape
        )
        if other:
            picks = self.choices.sample([0, 1, 1], CALLS)
            chosen = self.builder.value("arith.select", self.writer.parameter(I1, picks), first, other)
            self._view(
                chosen,
                shape,
                [self._places[first if pick else other][call] for call, pick in enumerate(picks)],
            )

    def subview(self) -> None:
        window = self.window(self.shapes[source := self.some()])
        offsets, sizes, steps = ([self.number(it) for it in part] for part in window)
        kept, places = self.kept_dimensions(known(sizes)), []
        for call, (block, offset, strides) in enumerate(self._places[source]):
            start = offset + sum(
                it[call] * stride for it, stride in zip(window.offsets, strides, strict=True)
            )
            places.append(_Place(block, start, tuple(strides[at] * window.strides[at][call] for at in kept)))
        type_ = layouts.subview_type(memref_of(source), known(offsets), known(sizes), known(steps), kept)
        lists = mixed_options(offsets=offsets, sizes=sizes, strides=steps)
        self._make("subview", type_, tuple(window.sizes[at] for at in kept), places, source=[source], **lists)

    def turn(self) -> None:
        shape = self.shapes[source := self.recent(lambda shape: len(shape) > 1) or self.some()]
        order = self._shuffled(range(len(shape)), 1)
        places = [it._replace(strides=tuple(it.strides[at] for at in order)) for it in self._places[source]]
        type_, turned = layouts.transposed_type(memref_of(source), order), tuple(shape[at] for at in order)
        if order:
            self._make(
                "transpose",
                type_,
                turned,
                places,
                source=[source],
                permutation=AffineMap.projection(len(order), order),
            )

    def expand(self) -> None:
        shape, sizes, groups = self.expansion(source := self.some())
        if len(shape) == len(self.shapes[source]) or not min(times(shape)):
            return
        places = []
        for call, place in enumerate(self._places[source]):
            pairs = zip(groups, place.strides, strict=True)
            strides = tuple(
                stride * times(shape[at + 1 : group[-1] + 1])[call] for group, stride in pairs for at in group
            )
            places.append(place._replace(strides=strides or (1,)))
        numbers = mixed_options(output_shape=self.as_typed(shape, sizes))
        type_ = layouts.expanded_type(memref_of(source), sizes, groups)
        self._make("expand_shape", type_, shape, places, src=[source], reassociation=groups, **numbers)

    def collapse(self) -> None:
        shape = self.shapes[source := self.recent(lambda shape: len(shape) > 1) or self.some()]
        groups, places = self.grouping(len(shape)), []
        if len(groups) >= len(shape) or not min(times(shape)):
            return
        for place, sizes in zip(self._places[source], self._sizes(source), strict=True):
            spans = [[at for at in group if sizes[at] > 1] or [group[-1]] for group in groups]
            if any(
                place.strides[outer] != place.strides[inner] * sizes[inner]
                for span in spans
                for outer, inner in pairwise(span)
            ):
                return
            places.append(place._replace(strides=tuple(place.strides[span[-1]] for span in spans)))
        collapsed = tuple(times([shape[at] for at in group]) for group in groups)
        type_ = layouts.collapsed_type(memref_of(source), groups)
        self._make("collapse_shape", type_, collapsed, places, src=[source], reassociation=groups)

    def reshape(self) -> None:
        if not (source := self.writer.recent(lambda it: it in self._wholes and it in self.shapes)):
            return
        shape = self.expansion(source)[0][::-1]
        numbers = self.builder.value("memref.alloca", to=MemRefType((len(shape),), INDEX))
        for at, extent in enumerate(shape):
            self.builder.op("memref.store", self.index(extent), numbers, self.writer.index(at))
        type_ = MemRefType(tuple(map(self.size, shape)), memref_of(source).element)
        places = self._dense([it.block for it in self._places[source]], shape)
        self._view(self.builder.value("memref.reshape", source, numbers, to=type_), shape, places)

    def reinterpret(self) -> None:
        """Some rows of the memory that a buffer lies in, whatever part of it that buffer shows."""
        source = self.some()
        blocks = [place.block for place in self._places[source]]
        whole = next(
            (it for it in self._wholes if blocks == [place.block for place in self._places[it]]), None
        )
        if not whole or not (room := min(times(self.shapes[whole]))):
            return
        columns = self.choices.between(1, min(room, 4))
        stride = self.choices.between(1, columns + 1)
        rows = self.choices.between(1, min((room - columns) // stride + 1, 4))
        offset, rank = (
            self.choices.between(0, room - columns - (rows - 1) * stride),
            self.choices.between(1, 2),
        )
        sizes, strides = (rows, columns)[-rank:], (stride, 1)[-rank:]
        start, counts, steps = (
            [self.number(always(it)) for it in part] for part in ((offset,), sizes, strides)
        )
        type_ = MemRefType(known(counts), self.writer.element, Strided(known(steps), known(start)[0]))
        places, lists = (
            [_Place(it, offset, strides) for it in blocks],
            mixed_options(offsets=start, sizes=counts, strides=steps),
        )
        self._make("reinterpret_cast", type_, tuple(map(always, sizes)), places, source=[source], **lists)

    def rebuild(self) -> None:
        """Takes a buffer apart, and puts it together again: perhaps with its dimensions reversed."""
        rank, element = len(self.shapes[source := self.some()]), self.writer.element
        types = [MemRefType((), element), *[INDEX] * (1 + 2 * rank)]
        base, offset, *numbers = self.builder.op(
            "memref.extract_strided_metadata", source, results=types
        ).results
        way = self.choices.pick((1, 1, -1))
        lists = mixed_options(offsets=[offset], sizes=numbers[:rank][::way], strides=numbers[rank:][::way])
        places = [place._replace(strides=place.strides[::way]) for place in self._places[source]]
        type_ = MemRefType((None,) * rank, element, Strided((None,) * rank, None))
        self._make("reinterpret_cast", type_, self.shapes[source][::way], places, source=[base], **lists)
