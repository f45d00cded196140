"""What a scene does to a spot."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import combined, worked
from difftest.generators.ssa.branches import choose
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.counting import upwards
from difftest.generators.ssa.kernels.idioms import filling_value
from difftest.generators.ssa.kernels.loop import Loop, looping
from difftest.generators.ssa.scenes.spots import MOST_TRIPS, Spot, Stage
from difftest.generators.ssa.sketch import (
    ADDRESS,
    BOOL,
    I8,
    I32,
    I64,
    Array,
    Constant,
    Exposure,
    Global,
    Structure,
    Value,
    integer,
)
from difftest.generators.ssa.statements import call_host, invoke
from difftest.generators.ssa.storage import APART
from difftest.generators.ssa.swarm import MACHINE_WIDTHS
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Shape

Act = Callable[[Spot], None]


class Scene:
    def __init__(self, writer: Writer, stage: Stage) -> None:
        self.writer, self.choices, self.stage = writer, writer.choices, stage
        self._has_bulk = writer.swarm.grammar.operators >= {"fill", "copy"}
        self._loaded: list[Value] = []  # and in scope

    def _pieces(self, spot: Spot) -> list[tuple[int, Shape]]:
        """One access that covers the spot, or else several."""
        for size in range(spot.size, 0, -1):
            if shapes := self.stage.shapes(spot._replace(size=size)):
                rest = Spot(spot.base, spot.start + size, spot.size - size)
                return [(spot.start, self.choices.pick(shapes)), *self._pieces(rest)]
        return []

    def _new_value(self, shape: Shape) -> Value:
        writer, choices, kind = self.writer, self.choices, self.choices.below(8)
        alike = [value for value in self._loaded if value.shape == shape]
        if alike and kind < 3:
            return alike[-1] if kind or not memory.is_storable(shape) else worked(writer, alike[-1], (), 1)
        if not memory.is_storable(shape) and shape.lanes:
            return writer.hidden("bitcast", [writer.invariant(integer(shape.bits), 0)], shape)
        if kind == 7:
            return filling_value(writer, shape)
        return (
            writer.constant(shape, choices.bits(shape.bits))
            if kind == 6 and not shape.is_float
            else writer.invariant(shape)
        )

    def store(self, spot: Spot) -> None:
        for start, shape in self._pieces(spot):
            memory.store_at(self.writer, spot.base, start, self._new_value(shape))

    def load(self, spot: Spot) -> None:
        writer = self.writer
        for start, shape in self._pieces(spot)[:2]:
            self._loaded.append(value := memory.load_at(writer, spot.base, start, shape))
            if shape.lanes and not memory.is_storable(shape):  # a call would garble such a vector
                writer.apply("bitcast", [value], integer(shape.bits))

    def update(self, spot: Spot) -> None:
        """Stores what it has loaded, changed or not."""
        writer = self.writer
        for start, shape in self._pieces(spot)[:1]:
            value = memory.load_at(writer, spot.base, start, shape)
            if shape.lanes:
                lane = self.choices.below(shape.lanes)
                operands = [value, writer.number(I32, lane), writer.invariant(shape.lane)]
                value = writer.hidden("insertelement", operands, shape, numbers=(shape.lanes,))
            elif self.choices.chance(0.7):
                value = combined(writer, value, writer.invariant(shape, 0.6))
            memory.store_at(writer, spot.base, start, value)

    def atomic(self, spot: Spot) -> None:
        writer, is_aligned = self.writer, spot.base.alignment_at(Constant(I64, spot.start)) >= spot.bytes
        if not (is_aligned and 8 * spot.bytes in MACHINE_WIDTHS and writer.swarm.offers("atomicrmw")):
            self.update(spot)
            return
        memory.atomic_at(
            writer,
            memory.part_at(writer, spot.base, spot.start, 1, integer(8 * spot.bytes)),
            Constant(I64, 0),
        )

    def _size(self, spot: Spot) -> Value:
        sizes = (spot.bytes, spot.bytes, 0, spot.base.stride, spot.bytes - spot.base.stride)
        known = [
            it for it, among in self.writer.candidates.items() if among == list(sizes) and it.shape == I64
        ]
        if self.choices.chance(0.6 if known else 0.1):
            return known[0] if known else self.writer.param_among(I64, sizes)
        return self.writer.number(I64, spot.bytes)

    def fill(self, spot: Spot) -> None:
        if not self._has_bulk:
            self.store(spot)
            return
        self.writer.effect(
            "fill", [self.stage.pointer(spot), filling_value(self.writer, I8), self._size(spot)]
        )

    def fill_by_stores(self, spot: Spot) -> None:
        """With one byte throughout, in any order."""
        choices, byte = self.choices, self.choices.pick((0, 0, 0xFF, self.choices.bits(8)))
        size = choices.pick((1, 2, 4, 4, 8)) if spot.base.element == I8 else 1
        starts = list(range(spot.start, spot.start + spot.size - size + 1, size))[:8]
        for start in (
            choices.sample(starts, len(starts) - choices.chance(0.15)) if choices.chance(0.3) else starts
        ):
            for at, shape in self._pieces(Spot(spot.base, start, size)):
                bits = int.from_bytes(bytes([byte]) * (shape.bits // 8))
                memory.store_at(self.writer, spot.base, at, self.writer.constant(shape, bits))

    def copy(self, target: Spot, source: Spot) -> None:
        size = min(target.size, source.size)
        target, source = target._replace(size=size), source._replace(size=size)
        if self._has_bulk and (size > 16 or self.choices.chance(0.85)):
            operands = [self.stage.pointer(target), self.stage.pointer(source), self._size(target)]
            self.writer.effect("copy", operands, APART if self.choices.chance(0.75) else "")
            return
        for start, shape in self._pieces(source):
            value = memory.load_at(self.writer, source.base, start, shape)
            memory.store_at(self.writer, target.base, target.start + start - source.start, value)

    def elsewhere(self, spot: Spot) -> Spot:
        """As long a spot, mostly of another object."""
        stage, choices = self.stage, self.choices
        others = [base for base in stage.bases if base is not spot.base and base.length >= spot.size]
        base = choices.pick(others) if others and choices.chance(0.8) else spot.base
        room = base.length - spot.size
        return Spot(base, choices.pick((0, min(spot.start, room), choices.below(room + 1), room)), spot.size)

    def copy_to(self, spot: Spot) -> None:
        is_constant = self.choices.chance(0.15) and spot.size <= self.stage.length
        self.copy(
            spot, Spot(self.stage.add_constant(), 0, spot.size) if is_constant else self.elsewhere(spot)
        )

    def copy_from(self, spot: Spot) -> None:
        self.copy(self.elsewhere(spot), spot)

    def shift(self, spot: Spot) -> None:
        """Copies within one object, by a little in either direction."""
        room = spot.base.length - spot.size
        other = spot._replace(start=max(min(spot.start + self.choices.pick((1, 2, 4, 8, -1, -4)), room), 0))
        self.copy(*[spot, other][:: self.choices.pick((1, 1, -1))])

    def masked(self, spot: Spot, count: int = 0) -> None:
        """With so many lanes, if it can."""
        writer, name = self.writer, self.choices.pick(("masked.store", "masked.store", "masked.load"))
        shapes = [
            it for it in self.stage.shapes(spot, wants_lanes=True) if it.lanes and memory.is_storable(it)
        ]
        shapes = [it for it in shapes if it.lanes == count] or shapes
        if not (shapes and name in writer.swarm.grammar.operators):
            self.store(spot)
            return
        shape = self.choices.pick(shapes)
        lanes = memory.part_at(writer, spot.base, spot.start, shape.lanes or 1, shape.lane)
        masks = [
            it.operands[2]
            for it in writer.operations
            if it.name.startswith("masked") and it.operands[3].shape.lanes == shape.lanes
        ]
        mask = (
            masks[-1]
            if masks and self.choices.chance(0.65)
            else writer.invariant(integer(1, shape.lanes), 0.6)
        )
        result = writer.hidden(
            name, [lanes, writer.number(I64, 0), mask, writer.invariant(shape)], numbers=(1,)
        )
        if name == "masked.load":
            writer.offer(result)

    def read_by_call(self, spot: Spot) -> None:
        self._call(spot, reads=True, writes=self.choices.chance(0.25))

    def write_by_call(self, spot: Spot) -> None:
        self._call(spot, reads=False, writes=True)

    def _call(self, spot: Spot, *, reads: bool, writes: bool) -> None:
        """Has a helper do it, through a pointer or on a copy that is passed by value."""
        writer, choices = self.writer, self.choices
        if not writer.swarm.can(Ability.POINTERS):
            (self.store if writes else self.load)(spot)
            return
        helper, pointer = writer.helper(choices.pick(list(Exposure))), self.stage.pointer(spot)
        is_copy = reads and writer.swarm.can(Ability.COPIED_ARGUMENTS) and choices.chance(0.4)
        param = Array(ADDRESS, pointer.element, pointer.length, align=pointer.alignment, is_copy=is_copy)
        helper.function.params.append(param)
        inner = Scene(helper, self.stage.seen_from(helper))
        whole = Spot(param, 0, spot.size)
        if writes:
            choices.pick((inner.store, inner.fill))(
                whole if choices.chance(0.7) else inner.stage.within(whole)
            )
        neighbours = [base for base in self.stage.bases if isinstance(base, Global)]
        if neighbours and choices.chance(0.3):  # behind its caller's back
            choices.pick((inner.store, inner.load))(self.stage.spot(choices.pick(neighbours)))
        if reads:
            inner.load(inner.stage.within(whole))
        values = helper.leftovers()
        helper.function.results = [helper.mix(helper.number(I64, 0), values)] if values else []
        invoke(
            writer,
            helper.function,
            [pointer, *(writer.invariant(it.shape) for it in helper.function.params[1:])],
        )

    def write(self, spot: Spot) -> None:
        """In any way."""
        is_long = not self.stage.shapes(spot)
        ways: list[tuple[Act, int]] = [
            (self.store, 1 if is_long else 12),
            (self.fill, 3),
            (self.copy_to, 3),
            (self.masked, self.writer.swarm.has_vectors),
            (self.write_by_call, 1),
        ]
        self.choices.weighted(ways)(spot)

    def read(self, spot: Spot) -> None:
        ways: list[tuple[Act, int]] = [
            (self.load, 10),
            (self.copy_from, 2),
            (self.read_by_call, 1),
        ]
        self.choices.weighted(ways)(spot)

    def branch(
        self, first: Callable[[], object], second: Callable[[], object] = list, flag: Value | None = None
    ) -> None:
        def arm(act: Callable[[], object]) -> None:
            known = len(self._loaded)
            act()
            del self._loaded[known:]

        arms = [partial(arm, act) for act in (first, second)][:: 1 if flag else self.choices.pick((1, -1))]
        for result in choose(self.writer, flag or self.stage.flag(), arms):
            self.writer.offer(result)

    @contextmanager
    def loop(self) -> Iterator[Loop]:
        writer, known = self.writer, len(self._loaded)
        count = writer.param_among(I64, (*range(MOST_TRIPS), MOST_TRIPS, MOST_TRIPS, MOST_TRIPS))
        with looping(writer, upwards(writer, count, MOST_TRIPS)) as loop:
            yield loop
        del self._loaded[known:]

    def repeat(self, spot: Spot, act: Act) -> None:
        """In a loop, on the same spot or on one that moves with each trip."""
        writer, (base, start, size) = self.writer, spot
        with self.loop() as loop:
            step = min(self.choices.pick((0, 1, size)), (base.length - start - size) // MOST_TRIPS)
            if step and writer.swarm.can(Ability.POINTERS):
                base = memory.part_at(writer, base, loop.index(0, step), base.length - MOST_TRIPS * step)
            act(Spot(base, start, size))
            if self.choices.chance(0.5):
                self.choices.pick((self.read, self.write))(self.stage.near(Spot(base, start, size)))

    def never(self, act: Callable[[], object]) -> None:
        """On a path that is not taken, so it may be undefined. Mostly no optimiser can know that."""
        known = self.choices.chance(0.2)
        self.branch(act, flag=self.writer.number(BOOL, 0) if known else self.writer.param_among(BOOL, [0]))

    def intrude(self, spot: Spot) -> None:
        """Something between two accesses, which may or may not keep them apart."""
        writer, choices, near = self.writer, self.choices, self.stage.near(spot, stray_share=0.5)
        kind, act = choices.below(12), choices.pick((self.read, self.write, self.write, self.update))
        if kind == 11 and writer.swarm.can(Ability.VIEWS):
            acts: list[Act] = [self.load, self.store, self.update, self.fill, partial(self.copy, spot)]
            self.never(partial(choices.pick(acts), self.stage.beyond(near)))
        elif kind == 10:
            self.atomic(near)
        elif kind == 9 and writer.swarm.can(Ability.HOST_CALLS):
            call_host(writer)
        elif kind == 8 and writer.repeats == 1 and Structure.WHILE in writer.swarm.grammar.structures:
            self.repeat(near, act)
        elif kind >= 6:
            self.branch(partial(act, near))
        else:
            act(near)

    def maybe_intrude(self, spot: Spot, share: float = 0.4) -> None:
        if self.choices.chance(share):
            self.intrude(spot)

    def show_locals(self) -> None:
        """Parts of them, or all. What is never read may be dead."""
        choices, stage = self.choices, self.stage
        for array in stage.locals:
            if choices.chance(0.3):
                self.copy(Spot(stage.add_outside(), 0, stage.length), Spot(array, 0, stage.length))
            else:
                for _ in range(choices.between(1, 2)):
                    self.load(stage.spot(array))
