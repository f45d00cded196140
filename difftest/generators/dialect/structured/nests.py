"""Loop nests on buffers: what MLIR's affine passes, and those for `scf.for`, work on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from difftest.generators.dialect.structured.loops import Bounds, Buffer, Loops, Place
from difftest.generators.dialect.structured.writer import Writer
from difftest.ir.dialect import Value, VectorType
from difftest.ir.dialect.affine_maps import AffineExpr, Constant, Dim
from difftest.ir.dialect.constraints import is_float
from difftest.ir.dialect.dialects.slices import mixed_options
from difftest.ir.dialect.shaped import MemRefType, Strided, row_major_strides

_MOST_TURNS = 64
_DEEPEST = 3


@dataclass(frozen=True)
class Style:
    reuse: float = 0.25  # how often an access goes where an earlier one did
    invariance: float = 0.1  # how often a statement ignores the innermost counter
    odd_bounds: float | None = None
    aliasing: float = 0  # how often a buffer is another view of an earlier one
    hiding: float = 0.1  # how often an access that is not affine stands in or between the nests
    scf_share: float = 0  # how often the whole function is written without affine loops


class Nests(Loops):
    def __init__(self, writer: Writer, style: Style) -> None:
        super().__init__(writer, is_affine=not writer.choices.chance(style.scf_share))
        self.style = style
        self.buffers: list[Buffer] = []  # those that may be read
        self.locals: list[Buffer] = []
        self._places: list[Place] = []

    def add_global(self, sizes: Sequence[int]) -> Buffer:
        """Mostly with room for accesses that are shifted."""
        if self.buffers and self.choices.chance(self.style.aliasing):
            self.buffers.append(self._view_of(self.choices.pick(self.buffers)))
        else:
            slack = self.choices.pick((0, 0, 1, 2))
            self.buffers.append(self.new_global([size + slack * (size > 1) for size in sizes]))
        return self.buffers[-1]

    def add_local(self, sizes: Sequence[int]) -> Buffer:
        """It is filled by a nest, from the other buffers if there are any."""
        choices, local = self.choices, self.new_local(sizes)
        order = (
            choices.sample(range(len(sizes)), len(sizes)) if self.writer.is_odd() else list(range(len(sizes)))
        )
        with self.nest([sizes[at] for at in order], 0) as counters:
            subscripts = [counters[order.index(at)] for at in range(len(sizes))]
            if sizes and choices.chance(self.writer.oddness / 2):
                subscripts[-1] = -subscripts[-1] + (sizes[-1] - 1)
            self.store(Place(local, subscripts), self.computed(counters, choices.pick((1, 1, 2, 0))))
            if self.buffers and choices.chance(self.writer.oddness / 2):
                self.statement(0)
        self.buffers.append(local)
        self.locals.append(local)
        return local

    def _view_of(self, buffer: Buffer) -> Buffer:
        builder, (value, sizes), type_ = self.writer.builder, buffer, buffer.value.type
        assert isinstance(type_, MemRefType)
        is_plain = (
            not type_.given_layout and None not in type_.shape and self.writer.allows(feature="memref-views")
        )
        match self.choices.pick(("cast", "part", "part", "flat")) if is_plain and sizes else "cast":
            case "part":
                offsets = [self.choices.below(min(size, 3)) for size in sizes]
                sizes, strides = tuple(map(int.__sub__, sizes, offsets)), row_major_strides(sizes)
                to = MemRefType(
                    sizes, type_.element, Strided(strides, sum(map(int.__mul__, offsets, strides)))
                )
                options = mixed_options(offsets=offsets, sizes=sizes, strides=[1] * len(sizes))
                return Buffer(
                    builder.grouped("memref.subview", source=[value], results=[to], **options).result, sizes
                )
            case "flat" if len(sizes) > 1:
                flat, groups = (math.prod(sizes),), (tuple(range(len(sizes))),)
                to = MemRefType(flat, type_.element)
                return Buffer(
                    builder.value("memref.collapse_shape", value, to=to, reassociation=groups), flat
                )
        to = MemRefType((None,) * len(sizes), type_.element, type_.given_layout)
        return Buffer(builder.value("memref.cast", value, to=to), sizes)

    def some_buffer(self) -> Buffer:
        """The latest most often, so that what one statement makes the next one uses."""
        return self.buffers[-1] if self.choices.chance(0.5) else self.choices.pick(self.buffers)

    def some_place(self, counters: Sequence[AffineExpr], buffer: Buffer | None = None) -> Place:
        def is_in_sight(place: Place) -> bool:
            return all(
                part in counters for it in place.subscripts for part in it.walk() if isinstance(part, Dim)
            )

        earlier = [it for it in self._places[-6:] if is_in_sight(it) and buffer in (None, it.buffer)]
        if earlier and self.choices.chance(self.style.reuse):
            return self.choices.pick(earlier)
        self._places.append(self.place(buffer or self.some_buffer(), counters))
        return self._places[-1]

    def computed(self, counters: Sequence[AffineExpr], loads: int) -> Value:
        writer, choices = self.writer, self.choices
        terms = [self.load(self.some_place(counters)) for _ in range(loads if self.buffers else 0)]
        if counters and choices.chance(0.25 if terms else 0.7):
            terms.append(writer.from_index(self.value(choices.pick(counters)), writer.element))
        if not terms or choices.chance(0.6 if len(terms) == 1 else 0.2):
            terms.append(writer.operand(writer.element, 0.4))
        return writer.keep(
            writer.mix(*terms)
            if choices.chance(0.7) or len(terms) < 2
            else writer.combine(writer.mix(*terms[1:]), terms[0])
        )

    def _counters(self) -> Sequence[AffineExpr]:
        """Those that the next statement depends on."""
        if self.counters and self.choices.chance(self.style.invariance):
            return self.counters[: self.choices.below(len(self.counters))]
        return list(self.counters)

    def assign(self) -> None:
        counters = self._counters()
        self.store(self.some_place(counters), self.computed(counters, self.choices.pick((1, 1, 2, 0, 0))))

    def update(self, buffer: Buffer | None = None) -> None:
        """In place, from the same element or from a neighbour, which is a dependence in some direction."""
        counters = self._counters()
        target = self.some_place(counters, buffer)
        source = target
        if self.choices.chance(0.5):
            moved = (it + self.choices.pick((0, 1, -1, 1, -1, 2)) for it in target.subscripts)
            source = Place(target.buffer, list(map(self.fitted, moved, target.buffer.sizes)))
        self.store(target, self.writer.mix(self.load(source), self.computed(counters, self.choices.below(2))))

    def _vectors(self) -> None:
        buffer, counters = self.some_buffer(), self._counters()
        if not buffer.sizes or not self.writer.allows(feature="vector"):
            return self.assign()
        type_ = VectorType(self.choices.between(1, min(buffer.sizes[-1], 4)), self.writer.element)
        room = Buffer(buffer.value, (*buffer.sizes[:-1], buffer.sizes[-1] - type_.count + 1))
        loaded = self.access("vector_load", self.place(room, counters), to=type_).result
        self.access(
            "vector_store", self.place(room, counters, 0.6), self.writer.mix(loaded, self.writer.fresh(type_))
        )
        return None

    def _change_element(self, memref: Value, point: Sequence[int]) -> None:
        writer, indices = self.writer, [self.writer.builder.index_constant(it) for it in point]
        old, name = (
            writer.builder.value("memref.load", memref, *indices),
            "subf" if is_float(writer.element) else "subi",
        )
        nine = writer.builder.constant(old.type, writer.bits(old.type, 9))
        writer.builder.op("memref.store", writer.builder.value(f"arith.{name}", nine, old), memref, *indices)

    def hidden_access(self, buffer: Buffer | None = None) -> None:
        """One that no affine analysis reads: a call, a plain access or a copy, perhaps of a new view."""
        writer, choices, buffer = self.writer, self.choices, buffer or self.some_buffer()
        memref, sizes = self._view_of(buffer) if choices.chance(0.35) else buffer
        point, way = list(map(choices.below, sizes)), choices.pick(("call", "call", "plain", "copy"))
        if way == "plain":
            self._change_element(memref, point)
        elif way == "copy":
            writer.builder.op("memref.copy", *choices.sample([memref, self.new_global(sizes).value], 2))
        else:
            name = f"{writer.name}_change{len(writer.module.body.operations)}"
            helper = writer.builder.at(writer.module.body).function(name, [memref.type], (), public=False)
            with writer.inside(body := helper.regions[0].entry):
                self._change_element(body.arguments[0], point)
                writer.builder.op("func.return")
            writer.builder.call(helper, memref)

    def maybe_hidden_access(self, buffer: Buffer | None = None) -> None:
        if self.buffers and self.choices.chance(self.style.hiding):
            self.hidden_access(buffer)

    def _choice(self, depth: int) -> None:
        writer, choices = self.writer, self.choices
        types = [writer.element] * choices.chance(0.3)
        has_else = bool(types) or choices.chance(0.4)
        if self.is_affine and not choices.chance(0.2):
            condition, operands = self.condition(4)
            choice = writer.builder.op("affine.if", *operands, results=types, condition=condition)
            for region in choice.regions[: 1 + has_else]:
                region.add_block()
        else:
            holds = writer.compare(self.value(self.variable(4)), writer.index(choices.below(4)))
            choice = writer.builder.if_(holds, types, has_else=has_else)
        for region in choice.regions[: 1 + has_else]:
            with writer.inside(region.entry):
                self.statements(choices.between(not types, 2 - len(types)), depth - 1)
                yielded = [self.computed(self.counters, choices.below(2)) for _ in types]
                writer.builder.op(f"{choice.definition.dialect}.yield", *yielded)
        for result in choice.results:
            self.store(self.some_place(self.counters), writer.keep(result))

    def _size(self) -> int:
        sizes = self.some_buffer().sizes or (3,)
        return max(
            min(
                sizes[min(len(self.counters), len(sizes) - 1)] - self.choices.below(2),
                _MOST_TURNS // self.turns,
            ),
            1,
        )

    def inner_loop(self, depth: int) -> None:
        with self.loop(self.bounds(self._size(), self.style.odd_bounds)):
            self.statements(self.choices.pick((1, 1, 2, 2, 3)), depth - 1)

    def reduction(self, depth: int) -> None:
        """A loop that carries values, which it may also swap, pass on as they are, or replace."""
        writer, choices = self.writer, self.choices

        def body(carried: list[Value]) -> list[Value]:
            self.statements(choices.chance(0.3), depth - 1)

            def renewed(old: Value) -> Value:
                if not writer.is_odd():
                    return writer.combine(old, self.computed(self.counters, 1))
                return choices.pick(carried) if choices.chance(0.6) else writer.operand(old.type)

            return list(map(renewed, carried))

        initial = [writer.operand(writer.element, 0.6) for _ in range(choices.pick((1, 1, 2, 3)))]
        for result in self.carrying(self.bounds(self._size(), self.style.odd_bounds), initial, body):
            if self.counters or writer.builder.block is not writer.entry:
                self.store(self.some_place(self.counters), writer.keep(result))
            else:
                writer.results.append(writer.keep(result))

    def _peek(self) -> None:
        loaded = self.writer.keep(self.load(self.some_place(self._counters())))
        if self.writer.builder.block is self.writer.entry:
            self.writer.results.append(loaded)

    def statement(self, depth: int) -> None:
        """`depth` is how many regions may still be opened."""
        odd = round(self.writer.oddness * 10)
        simple = [
            (self.assign, 12),
            (self.update, 10),
            (self._peek, 3),
            (self._vectors, odd // 2),
            (self.hidden_access, round(self.style.hiding * 15)),
        ]
        may_loop = depth > 0 and len(self.counters) < _DEEPEST
        nested = [
            (self._choice, (2 + odd) * (depth > 0)),
            (self.inner_loop, 10 * may_loop),
            (self.reduction, 3 * may_loop),
        ]
        if self.choices.below(sum(weight for _, weight in simple + nested)) < sum(
            weight for _, weight in simple
        ):
            self.choices.weighted(simple)()
        else:
            self.choices.weighted(nested)(depth)

    def statements(self, count: int, depth: int) -> None:
        for _ in range(count):
            self.statement(depth)

    def show_locals(self) -> None:
        """What is in the last one reaches the caller, and sometimes what is in the others."""
        writer = self.writer
        for local in self.locals:
            if local is self.locals[-1] or writer.is_odd():
                if self.choices.chance(0.6):
                    output = self.new_global(local.sizes)
                    with self.nest(local.sizes, 0) as counters:
                        self.store(Place(output, counters), self.load(Place(local, counters)))
                else:
                    writer.results.append(self.checksum(local))
        for local in self.locals:
            if getattr(local.value.owner, "name", "") == "memref.alloc":
                writer.builder.op("memref.dealloc", local.value)


def _with_buffers(
    writer: Writer, style: Style, ranks: Sequence[int], local_share: float
) -> tuple[Nests, list[int]]:
    nests, choices = Nests(writer, style), writer.choices
    sizes = nests.draw_sizes(choices.pick(ranks), 36)
    for number in range(choices.between(1 + bool(style.aliasing), 3)):
        its = sizes[choices.below(len(sizes) + 1) :] if number and choices.chance(0.25) else sizes
        (nests.add_local if choices.chance(local_share) else nests.add_global)(its)
    return nests, sizes


def perfect(writer: Writer, style: Style) -> None:
    """For tiling, unrolling, interchange, coalescing and parallelising."""
    nests, sizes = _with_buffers(writer, style, (2, 2, 1, 3), 0.1)
    if writer.choices.chance(0.3) and len(sizes) < _DEEPEST:
        sizes.insert(writer.choices.below(len(sizes) + 1), writer.choices.between(2, 3))
    with nests.nest(sizes, style.odd_bounds):
        nests.update() if writer.choices.chance(0.5) else nests.statement(0)
        nests.statements(writer.choices.pick((0, 0, 1, 2)), writer.is_odd())
    nests.show_locals()


def imperfect(writer: Writer, style: Style) -> None:
    nests, _ = _with_buffers(writer, style, (1, 1, 2), 0.35)
    nests.statements(writer.choices.below(2), 1)
    for _ in range(writer.choices.pick((1, 1, 2))):
        (nests.reduction if writer.choices.chance(0.2) else nests.inner_loop)(_DEEPEST)
        nests.statements(writer.choices.below(3), 0)
    nests.show_locals()


def forwarding(writer: Writer, style: Style) -> None:
    """Stores and loads of a few places, with loops and conditions between them."""
    nests, sizes = _with_buffers(writer, style, (1, 1, 2), 0.5)
    with nests.nest(sizes[: writer.choices.below(len(sizes) + 1)]):
        for _ in range(writer.choices.between(3, 6)):
            nests.statement(writer.choices.pick((0, 0, 1, 2)))
    nests.show_locals()


def pipeline(writer: Writer, style: Style) -> None:
    """Nests that each use what earlier ones made, or read the same input."""
    nests, choices = Nests(writer, style), writer.choices
    sizes = nests.draw_sizes(choices.pick((1, 1, 2, 2)), 24)
    for _ in range(choices.between(1, 2)):
        nests.add_global(sizes)
    for _ in range(choices.between(2, 3)):
        if writer.is_odd():
            sizes = choices.pick(
                (sizes[::-1], sizes[:1], [max(size - 1, 1) for size in sizes], [*sizes[:1], 2])
            )
        match choices.weighted([("local", 6), ("global", 3), ("again", 2), ("reduce", 3)]):
            case "local":
                nests.add_local(sizes)
            case "reduce":
                _accumulate(nests, sizes)
            case stage:
                _write_over(nests, sizes, is_new=stage == "global")
        if choices.chance(writer.oddness / 2):
            nests.statement(1)
        nests.maybe_hidden_access()
        if choices.chance(style.aliasing):
            nests.add_global(sizes)
    nests.show_locals()


def _write_over(nests: Nests, sizes: Sequence[int], *, is_new: bool) -> None:
    target = nests.new_global(sizes) if is_new else nests.choices.pick(nests.buffers)
    with nests.nest(sizes) as counters:
        nests.store(nests.place(target, counters), nests.computed(counters, nests.choices.between(1, 2)))
        nests.statements(nests.writer.is_odd(), 1)
        nests.maybe_hidden_access(target)
    nests.buffers.append(target)


def _accumulate(nests: Nests, sizes: Sequence[int]) -> None:
    """Into a buffer that lacks one of the nest's dimensions, as a sum of rows does."""
    choices, writer = nests.choices, nests.writer
    loops = list(sizes) if choices.chance(0.5) else [*sizes, choices.between(2, 3)]
    reduced = choices.pick((len(loops) - 1, choices.below(len(loops))))
    kept = [size for at, size in enumerate(loops) if at != reduced]
    sources, total = list(nests.buffers), nests.new_local(kept) if choices.chance(0.6) else None
    if total:
        nests.locals.append(total)
        with nests.nest(kept, 0) as counters:
            nests.store(Place(total, counters), writer.constant(writer.element, choices.below(2)))
    total = total or nests.new_global(kept)
    with nests.nest(loops) as counters:
        place = nests.place(total, [it for at, it in enumerate(counters) if at != reduced])
        term = nests.load(
            nests.place(
                sources[-1], counters[: max(len(sources[-1].sizes), 1)] if choices.chance(0.5) else counters
            )
        )
        nests.store(place, writer.combine(nests.load(place), term))
    nests.buffers.append(total)


def strips(writer: Writer, style: Style) -> None:
    """A loop over strips and one within each, as tiling leaves them: for peeling and for range analysis."""
    nests, choices = Nests(writer, style), writer.choices
    size, width = choices.between(3, 12), choices.between(2, 5)
    nests.add_global([size])
    lower: AffineExpr = nests.symbol(0, 2) if writer.is_odd() else Constant(choices.pick((0, 0, 1)))
    upper: AffineExpr = nests.symbol(0, size) if choices.chance(0.5) else Constant(size)
    with nests.loop(Bounds([lower], [upper], width)) as start:
        limits = choices.sample([Constant(width + writer.is_odd()), upper - start], 2)
        if nests.is_affine:
            inner = Bounds([start], [limit + start for limit in limits])
        else:
            inner = Bounds([Constant(0)], [nests.named(nests.applied("min", *limits))])
        with nests.loop(inner) as offset:
            nests.counters.append(offset if nests.is_affine else start + offset)
            nests.update()
            nests.counters.pop()
