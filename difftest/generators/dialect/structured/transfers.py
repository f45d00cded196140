"""Vectors that go to and from buffers and tensors: at the edges, masked, transposed, and over one another."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from difftest.generators.dialect.structured.loops import Loops
from difftest.generators.dialect.structured.vectors import MOST_LANES, Vectors
from difftest.generators.dialect.structured.writer import Writer
from difftest.ir import dialect
from difftest.ir.dialect import I32, INDEX, Value, VectorType
from difftest.ir.dialect.affine_maps import ZERO, AffineMap, Dim
from difftest.ir.dialect.dialects.memref.layouts import subview_type
from difftest.ir.dialect.dialects.slices import known, mixed_options, ranked
from difftest.ir.dialect.dialects.vector.shared import shape_of
from difftest.ir.dialect.dialects.vector.transfers import mask_shape
from difftest.ir.dialect.shaped import MemRefType, TensorType


class _Window(NamedTuple):
    """A part of the store, and how a vector lies on it."""

    start: Sequence[Value]
    dimensions: Sequence[int | None]  # of the store, for each of the vector's; None is a broadcast
    shape: tuple[int, ...]


class _Transfers(Vectors):
    def __init__(self, writer: Writer, *, on_tensors: bool) -> None:
        super().__init__(writer)
        choices, self.loops = self.choices, Loops(writer, is_affine=False)
        self.sizes = tuple(choices.pick((4, 3, 5, 2, 1, 4)) for _ in range(choices.pick((1, 2, 2, 3))))
        if math.prod(self.sizes) > MOST_LANES:
            self.sizes = (1, *self.sizes[1:])
        dynamic = tuple(None if choices.chance(0.5) else size for size in self.sizes)
        self._on_tensors = on_tensors
        self.store = self._view() if choices.chance(0.3) else self._whole(self.sizes)
        hidden = replace(ranked(self.store), shape=dynamic)
        if writer.is_odd():
            self.store = writer.builder.value(
                f"{'tensor' if on_tensors else 'memref'}.cast", self.store, to=hidden
            )
        self._windows: list[_Window] = []
        self._mask_share = choices.pick((0, 0.2, 0.5))

    def _whole(self, sizes: Sequence[int]) -> Value:
        writer = self.writer
        if not self._on_tensors:
            return writer.global_buffer(sizes)
        type_, origin = TensorType(tuple(sizes), writer.element), [writer.index(0)] * len(sizes)
        constant = writer.constant(type_, writer.distinct_numbers(type_))
        return writer.builder.value("tensor.insert", writer.parameter(writer.element), constant, *origin)

    def _view(self) -> Value:
        """A slice or another shape of an array, which a pass may fold into the accesses."""
        way = self.choices.pick((self._slice, self._slice, self._expanded, self._collapsed))
        is_allowed = self._on_tensors or self.writer.allows(feature="memref-views")
        return way() if is_allowed else self._whole(self.sizes)

    def _slice(self) -> Value:
        """Its rows stay contiguous. It may drop a dimension."""
        choices, sizes, kept = self.choices, list(self.sizes), list(range(len(self.sizes)))
        if choices.chance(0.4):
            sizes.insert(dropped := choices.below(len(sizes)), 1)
            kept = [at for at in range(len(sizes)) if at != dropped]
        steps = [choices.pick((1, 1, 1, 2)) for _ in sizes[1:]] + [1]
        starts = [choices.below(2) for _ in sizes]
        spans = zip(starts, sizes, steps, strict=True)
        whole = self._whole([start + (size - 1) * step + 1 + choices.below(2) for start, size, step in spans])
        offsets = [self.writer.index_within(0, it, 1) if it and choices.chance(0.3) else it for it in starts]
        name, type_ = "tensor.extract_slice", replace(ranked(whole), shape=self.sizes)
        if isinstance(whole.type, MemRefType):
            name, type_ = "memref.subview", subview_type(whole.type, known(offsets), sizes, steps, kept)
        lists = mixed_options(offsets=offsets, sizes=sizes, strides=steps)
        return self.writer.builder.grouped(name, source=[whole], results=[type_], **lists).result

    def _expanded(self) -> Value:
        if len(sizes := self.sizes) < 2:
            return self._slice()
        at = self.choices.below(len(sizes) - 1)
        whole = self._whole((*sizes[:at], sizes[at] * sizes[at + 1], *sizes[at + 2 :]))
        return self._reshaped("expand_shape", whole, at, **mixed_options(output_shape=sizes))

    def _collapsed(self) -> Value:
        at = self.choices.below(len(sizes := self.sizes))
        factor = 2 if sizes[at] % 2 == 0 else self.choices.pick((1, sizes[at]))
        whole = self._whole((*sizes[:at], factor, sizes[at] // factor, *sizes[at + 1 :]))
        return self._reshaped("collapse_shape", whole, at)

    def _reshaped(self, name: str, whole: Value, at: int, **options: Any) -> Value:
        """In the higher rank, the dimensions `at` and `at + 1` are one group."""
        type_ = replace(ranked(whole), shape=self.sizes)
        rank = max(len(self.sizes), len(ranked(whole).shape or ()))
        groups = (*((it,) for it in range(at)), (at, at + 1), *((it,) for it in range(at + 2, rank)))
        return self.writer.builder.grouped(
            f"{type_.keyword}.{name}", src=[whole], results=[type_], reassociation=groups, **options
        ).result

    def _index(self, last: int) -> Value:
        counters = [
            it for it in self.loops.counters if self.loops.span(it)[0] >= 0 and self.loops.span(it)[1] <= last
        ]
        if counters and self.choices.chance(0.5):
            return self.loops.value(self.choices.pick(counters))
        return self.writer.index(0) if self.choices.chance(0.35) else self.writer.index_within(0, last, 0.25)

    def _window(self, *, may_broadcast: bool) -> _Window:
        """Often an earlier one, whole or changed in one respect."""
        choices, writer, rank = self.choices, self.writer, len(self.sizes)
        earlier = [it for it in self._windows if may_broadcast or None not in it.dimensions]
        old = choices.pick(earlier[-2:]) if earlier and choices.chance(0.7) else None
        if old and choices.chance(0.55):
            return old
        if old and choices.chance(0.5):
            dimensions, shape = list(old.dimensions), old.shape
            dimensions = choices.sample(dimensions, len(dimensions)) if choices.chance(0.4) else dimensions
        else:
            count = choices.between(not writer.is_odd(), rank)
            dimensions = [
                *(choices.sample(range(rank), count) if writer.is_odd() else range(rank - count, rank))
            ]
            if may_broadcast and count and writer.is_odd():
                dimensions.insert(choices.below(count + 1), None)
            shape = tuple(
                self.size() if at is None or choices.chance(0.5) else self.sizes[at] for at in dimensions
            )
        if math.prod(shape) > MOST_LANES:
            shape = self.shape(len(shape))
        lengths = dict(zip(dimensions, shape, strict=True))
        lasts = [
            size + choices.below(2) - 1
            if at in lengths and choices.chance(0.35)
            else max(size - lengths.get(at, 1), 0)
            for at, size in enumerate(self.sizes)
        ]
        start = list(map(self._index, lasts))
        if old:
            start = [
                kept if writer.spans[kept][1] < size and choices.chance(0.7) else new
                for kept, new, size in zip(old.start, start, self.sizes, strict=True)
            ]
        self._windows.append(_Window(start, dimensions, shape))
        return self._windows[-1]

    def _transfer(
        self, name: str, window: _Window, *operands: Value, results: Sequence[dialect.Type]
    ) -> list[Value]:
        choices, spans = self.choices, self.writer.spans
        map_ = AffineMap(
            len(self.sizes), 0, tuple(ZERO if at is None else Dim(at) for at in window.dimensions)
        )
        in_bounds = tuple(
            int(at is None or (spans[window.start[at]][1] + length <= self.sizes[at] and choices.chance(0.7)))
            for at, length in zip(window.dimensions, window.shape, strict=True)
        )
        shape = mask_shape(map_, window.shape) if window.shape else ()
        mask = [self.mask(shape)] if shape and choices.chance(self._mask_share) else []

        def write() -> dialect.Operation:
            return self.writer.builder.op(
                name, *operands, *mask, results=results, permutation_map=map_, in_bounds=in_bounds
            )

        return self.masked(shape, 0 if mask else self._mask_share / 2, write)

    def read(self) -> None:
        writer, window = self.writer, self._window(may_broadcast=True)
        operands = [self.store, *window.start, writer.operand(writer.element, 0.7)]
        (vector,) = self._transfer(
            "vector.transfer_read", window, *operands, results=[VectorType(window.shape, writer.element)]
        )
        self.chain(writer.keep(vector), self.rearranging(), self.choices.pick((0, 0, 1, 2)))

    def write(self) -> None:
        window = self._window(may_broadcast=False)
        vector = self.of_shape(window.shape, self.writer.element)
        vector = self.writer.combine(vector, self.like(vector)) if self.choices.chance(0.3) else vector
        results = [self.store.type] * isinstance(self.store.type, TensorType)
        self.store, *_ = (
            *self._transfer(
                "vector.transfer_write", window, vector, self.store, *window.start, results=results
            ),
            self.store,
        )

    def _element(self) -> None:
        writer, place = self.writer, [self._index(size - 1) for size in self.sizes]
        is_tensor = isinstance(self.store.type, TensorType)
        if self.choices.chance(0.5):
            writer.keep(
                writer.builder.value("tensor.extract" if is_tensor else "memref.load", self.store, *place)
            )
        else:
            name, element = (
                "tensor.insert" if is_tensor else "memref.store",
                writer.operand(writer.element, 0.6),
            )
            self.store, *_ = *writer.builder.op(name, element, self.store, *place).results, self.store

    def _row(self) -> None:
        """Along the last dimension. What the mask turns off may lie past the end."""
        writer, choices, length = self.writer, self.choices, self.sizes[-1]
        count = choices.between(1, length)
        start, type_ = (
            [*(self._index(size - 1) for size in self.sizes[:-1]), self._index(length - count)],
            VectorType(count, writer.element),
        )
        name = choices.pick(
            ("load", "store", "maskedload", "maskedstore", "expandload", "compressstore", "gather", "scatter")
        )
        if name == "load":
            operation = writer.builder.op("vector.load", self.store, *start, results=[type_])
        elif name == "store":
            operation = writer.builder.op(
                "vector.store", self.of_shape([count], writer.element), self.store, *start
            )
        else:
            extra = choices.between(1, 2) if writer.is_odd() else 0
            shape, steps = (
                [count + extra],
                choices.sample(range(count), count) if choices.chance(0.6) else list(range(count)),
            )
            mask = (
                self.value(
                    "create_mask", writer.index_within(0, count, 0.5), to=VectorType(shape, dialect.I1)
                )
                if extra
                else self.mask(shape)
            )
            lanes = [
                writer.constant(
                    VectorType(shape, choices.pick((I32, INDEX))), [*steps, *range(count, shape[0])]
                )
            ]
            operands = [
                self.store,
                *start,
                *lanes * (name in ("gather", "scatter")),
                mask,
                self.of_shape(shape, writer.element),
            ]
            operation = writer.builder.op(f"vector.{name}", *operands)
        writer.values += operation.results

    def _loop(self) -> None:
        """It carries the tensor, and a sum of what it reads."""
        writer, is_tensor, windows = self.writer, isinstance(self.store.type, TensorType), len(self._windows)

        def body(carried: list[Value]) -> list[Value]:
            self.store, start = carried[1] if is_tensor else self.store, len(writer.values)
            self.statements(self.choices.between(2, 3))
            seen = [
                it
                for it in writer.values[start:]
                if dialect.element_of(it.type) is writer.element and shape_of(it)
            ]
            lanes = [
                self.value(
                    "extract",
                    it,
                    to=writer.element,
                    static_position=tuple(map(self.choices.below, shape_of(it))),
                )
                for it in seen[-2:]
            ]
            return [writer.mix(carried[0], *lanes), *[self.store] * is_tensor]

        initial = [writer.constant(writer.element, 1), *[self.store] * is_tensor]
        total, self.store, *_ = *self.loops.carrying(self.loops.bounds(3), initial, body), self.store
        writer.keep(total)
        del self._windows[windows:]

    def statements(self, count: int) -> None:
        is_buffer = isinstance(self.store.type, MemRefType)
        options = [
            (self.read, 10),
            (self.write, 10),
            (self._element, 2),
            (self._row, 5 * is_buffer),
            (self._loop, 2 * (not self.loops.counters)),
        ]
        for _ in range(count):
            self.choices.weighted(options)()


def on_buffers(writer: Writer) -> None:
    _Transfers(writer, on_tensors=False).statements(writer.choices.between(2, 6))
    writer.return_unused()


def on_tensors(writer: Writer) -> None:
    transfers = _Transfers(writer, on_tensors=True)
    transfers.statements(writer.choices.between(2, 5))
    writer.return_unused()
    rank, padding = len(transfers.sizes), writer.constant(writer.element, 0)
    whole, origin = VectorType(transfers.sizes, writer.element), [writer.index(0)] * rank
    writer.results.append(
        transfers.value(
            "transfer_read",
            transfers.store,
            *origin,
            padding,
            to=whole,
            permutation_map=AffineMap.identity(rank),
            in_bounds=(0,) * rank,
        )
    )
