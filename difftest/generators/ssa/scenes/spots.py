"""The objects of a scene, the pointers into them, and the spots that are accessed."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import NamedTuple

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import c_floats, condition, scalar
from difftest.generators.ssa.arrays import filled_global, new_array
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.loop import Loop
from difftest.generators.ssa.scenes.offsets import Offsets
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
    Operation,
    Value,
    integer,
    like,
    with_lanes,
)
from difftest.generators.ssa.statements import invoke
from difftest.generators.ssa.storage import APART
from difftest.generators.ssa.swarm import MACHINE_WIDTHS
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Shape

_BYTE_SIZES = (4, 8, 1, 2, 4, 8, 16, 3, 6, 12)
MOST_TRIPS = 3
_SHIFTS = (0, 0, 1, 2, MOST_TRIPS)  # by which a pointer may be moved at run time, in units of some size
_SHORTEST = 4  # elements that a pointer is left with


class Spot(NamedTuple):
    """In elements."""

    base: Array
    start: int
    size: int

    @property
    def bytes(self) -> int:
        return self.size * self.base.stride


class Stage:
    """Where the IR allows it the objects are plain bytes. All have one length and one alignment."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._choices = writer, writer.choices
        self._has_views = writer.swarm.can(Ability.VIEWS) and writer.choices.chance(0.85)
        self.element = I8 if self._has_views else scalar(writer, 0.3)
        self.length = writer.choices.pick((16, 16, 24, 32, 8, 48, 64) if self._has_views else (4, 6, 8))
        self._align = writer.choices.pick((16, 8, 16, 4, 1)) if self._has_views else 0
        self.bases: list[Array] = []
        self.locals: list[Array] = []
        self._shifts: list[Value] = []
        self._counters: list[Value] = []  # that stay from 0 to `MOST_TRIPS`
        self.offsets = Offsets(writer)

    def seen_from(self, helper: Writer) -> "Stage":
        """One of the same make, with no objects yet."""
        other = copy(self)
        other._writer, other.bases, other.locals, other._shifts, other._counters = helper, [], [], [], []
        return other

    @contextmanager
    def inside(self, loop: Loop) -> Iterator[None]:
        """Pointers move with the trips, lag behind, swap or are picked anew. Some are used afterwards."""
        writer, choices, outer = self._writer, self._choices, (list(self.bases), self._shifts)
        step = choices.pick(
            [it for it in (1, 2, 4, 8) if it == 1 or MOST_TRIPS * it + _SHORTEST <= self.length]
        )
        length, step = (
            min(it.length for it in self.bases) - MOST_TRIPS * step,
            step * choices.pick((1, 1, -1)),
        )
        starts = [choices.pick(self.bases) for _ in range(choices.between(1, 3) * (length > 0))]
        with loop.before():
            starts = [memory.part_at(writer, it, max(-MOST_TRIPS * step, 0), length) for it in starts]
        for start in starts:
            start.align = min(*(it.alignment for it in starts), (step & -step) * start.stride)
        walkers = [loop.carry_pointer(it, is_shown=choices.chance(0.4)) for it in starts]
        loop.pass_on(earlier := loop.carry(Constant(I64, choices.below(2)), is_shown=False), loop.counter)
        self._counters, self._shifts = [loop.counter, earlier], [loop.counter, loop.counter, earlier]
        ahead = [memory.stepped(writer, it, step) for it in walkers]
        for walker, following in zip(walkers, ahead, strict=True):
            if choices.chance(0.6):
                following = choices.pick([*walkers, *ahead, *starts])
            if choices.chance(0.35):
                other = choices.pick([*walkers, *ahead, *starts])
                following = memory.either(writer, self.flag(), following, other, branches=choices.chance(0.3))
                self.bases.append(following)
            loop.pass_on(walker, following)
        self.bases += walkers * 2
        yield
        (self.bases, self._shifts), self._counters = outer, []

    def add_outside(self) -> Array:
        self.bases.append(new_array(self._writer, self.element, self.length, align=self._align))
        return self.bases[-1]

    def add_constant(self) -> Array:
        array = filled_global(self._writer, self.element, self.length, writable=False, align=self._align)
        if self._choices.chance(0.3):
            array.contents = array.contents[:1] * self.length
        return array

    def add_local(self, variant: str = "") -> Array:
        """The variant names an allocator of the heap, if any."""
        writer = self._writer
        array = memory.new_local(
            writer, self.element, self.length, align=self._align, set_share=0.15, variant=variant
        )
        self.bases.append(array)
        self.locals.append(array)
        return array

    def temporary(self, size: int) -> Spot:
        """All of a new local, or nearly all, which only its own plot touches."""
        choices = self._choices
        align, spare = (
            choices.pick((self._align, self._align, min(self._align, 1))),
            choices.pick((0, 0, 0, 0, 4)),
        )
        array = memory.new_local(self._writer, self.element, size + spare, align=align, set_share=0.1)
        return Spot(array, choices.pick((0, spare)), size)

    def _shift(self) -> Value:
        """Mostly one that the scene has used already, so that two offsets differ by a literal."""
        writer, choices = self._writer, self._choices
        if not self._shifts or choices.chance(0.25):
            shape = choices.pick((I64, I64, I32, I8))
            is_opaque = writer.picks_arguments and choices.chance(0.6)
            shift = (
                writer.param_among(shape, _SHIFTS)
                if is_opaque
                else writer.compute("and", writer.invariant(shape, 0), 3)
            )
            self._shifts.append(shift)
        shift, kind = choices.pick(self._shifts), choices.below(8)
        if kind == 7:
            shift = writer.compute(choices.pick(("sub", "xor")), writer.number(shift.shape, 3), shift)
        elif kind == 6:  # it wraps, or goes below zero and comes back once it is wide
            wide = writer.resize(writer.compute("add", shift, -2), I64, signed=True)
            return writer.compute("add", wide, 2)
        return writer.resize(shift, I64, signed=choices.chance(0.5))

    def _shifted(self, base: Array) -> Array:
        writer = self._writer
        units = [unit for unit in (1, 2, 4, 3, 8) if base.length - max(_SHIFTS) * unit >= _SHORTEST]
        if not units:
            return base
        unit, index = self._choices.pick(units), self._shift()
        index = index if unit == 1 else writer.compute("mul", index, unit)
        part = memory.part_at(writer, base, index, base.length - max(_SHIFTS) * unit)
        part.align = min(base.alignment, (unit & -unit) * base.stride)
        return part

    def _rounded_down(self, base: Array) -> Array:
        """From somewhere inside, to a multiple of what the whole object is aligned to or of less."""
        writer, choices = self._writer, self._choices
        if self._align < 2 or "align" not in writer.swarm.grammar.operators:
            return base
        align = choices.pick([it for it in (4, 8, 16, 2) if it <= self._align])
        if choices.chance(0.7):
            self.bases.append(base := self._shifted(base))
        skipped = choices.below(max(min(base.length - _SHORTEST, 2 * align), 1))
        rounded = Array(ADDRESS, I8, base.length - skipped, align=align)
        writer.append(Operation("align", [memory.stepped(writer, base, skipped)], rounded, numbers=(align,)))
        return rounded

    def _reloaded(self, base: Array) -> Array:
        """It escapes to memory, and comes back from there."""
        writer = self._writer
        slot: Array
        if self._choices.chance(0.5):
            slot = memory.new_slot(writer)
        else:
            writer.append(Operation("allocate", [], slot := Array(ADDRESS, ADDRESS, 1)))
        memory.store_at(writer, slot, 0, base)
        if self._choices.chance(0.3) and "copy" in writer.swarm.grammar.operators:
            earlier, slot = slot, memory.new_slot(writer)
            writer.effect("copy", [slot, earlier, Constant(I64, slot.stride)], APART)
        return memory.load_pointer(writer, slot, 0, base)

    def _returned(self, base: Array) -> Array:
        helper, param = self._writer.helper(self._choices.pick(list(Exposure))), like(base)
        assert isinstance(param, Array)
        skipped = self._choices.pick((0, 0, self._choices.below(base.length - _SHORTEST + 1)))
        helper.function.params.append(param)
        returned = memory.part_at(helper, param, skipped, base.length - skipped) if skipped else param
        others = [it for it in self.bases if isinstance(it, Global)]
        if others and self._choices.chance(0.5):
            flag, branches = helper.param(BOOL), self._choices.chance(0.5)
            returned = memory.either(helper, flag, returned, self._choices.pick(others), branches=branches)
        helper.function.results = [returned]
        (result,) = invoke(
            self._writer, helper.function, [base, *(self.flag() for _ in helper.function.params[1:])]
        )
        assert isinstance(result, Array)
        return result

    def _chosen(self, base: Array) -> Array:
        writer, other = self._writer, self._choices.pick(self.bases)
        other = self._moved(other) if other is base or self._choices.chance(0.3) else other
        return memory.either(writer, self.flag(), base, other, branches=self._choices.chance(0.5))

    def _moved(self, base: Array) -> Array:
        """By a literal: straight there, or too far and back."""
        writer, choices = self._writer, self._choices
        skipped = choices.below(max(min(base.length - _SHORTEST, 8), 0) + 1)
        if choices.chance(0.6):
            return memory.part_at(writer, base, skipped, base.length - skipped)
        far = choices.pick((base.length, 1000, -16, 1 << 40))
        return memory.stepped(writer, memory.stepped(writer, base, far), skipped - far, base.length - skipped)

    def add_pointer(self, *, is_plain: bool = False) -> None:
        """Another way into an object. A plain one leaves it clear which bytes are meant."""
        if self._writer.swarm.can(Ability.POINTERS):
            ways = (
                self._moved,
                self._chosen,
                self._shifted,
                self._shifted,
                self._rounded_down,
                self._reloaded,
                self._returned,
            )
            self.bases.append(
                self._choices.pick(ways[: 2 if is_plain else None])(self._choices.pick(self.bases))
            )

    def flag(self) -> Value:
        writer = self._writer
        if self._counters and self._choices.chance(0.7):
            return condition(writer, self._choices.pick(self._counters))
        return (
            writer.invariant(BOOL, 0)
            if self._choices.chance(0.5)
            else condition(writer, writer.invariant(I32, 0))
        )

    def _size(self) -> int:
        return self._choices.pick(_BYTE_SIZES) if self._has_views else self._choices.pick((1, 1, 1, 2, 4))

    @staticmethod
    def _fitted(base: Array, start: int, size: int) -> Spot:
        size = max(min(size, base.length), 1)
        return Spot(base, max(min(start, base.length - size), 0), size)

    def spot(self, base: Array | None = None, *, is_long: bool = False) -> Spot:
        choices, base = self._choices, base or self._choices.pick(self.bases)
        size = (
            choices.pick((self.length, self.length // 2, choices.between(2, self.length)))
            if is_long
            else self._size()
        )
        start = choices.below(self.length) if choices.chance(0.6) else 0
        return self._fitted(base, start if choices.chance(0.25) else start - start % (size & -size), size)

    def near(self, spot: Spot, *, is_long: bool = False, stray_share: float = 0.25) -> Spot:
        """The same bytes, some or more of them, or those next to them; at times by way of another pointer."""
        choices, (base, start, size) = self._choices, spot
        base = choices.pick(self.bases) if choices.chance(stray_share) else base
        new = size if choices.chance(0.4) else self.spot(base, is_long=is_long).size
        end, slip = start + size, choices.pick((1, -1, 2, 4, -4))
        inside = start + choices.below(max(size - new, 0) + 1)
        starts = (
            start,
            start,
            start,
            end - new,
            end - new,
            inside,
            inside,
            start + slip,
            end - new + slip,
            end,
            start - new,
            end - 1,
        )
        return self._fitted(base, choices.pick(starts), new)

    def around(self, spot: Spot) -> Spot:
        """It covers the spot, or falls short by a little."""
        choices = self._choices
        before, after = (choices.pick((0, 0, 0, 0, 1, 4, 8, -1)) for _ in range(2))
        return self._fitted(spot.base, spot.start - before, spot.size + before + after)

    def beyond(self, spot: Spot) -> Spot:
        """It does not fit its object."""
        base, choices = spot.base, self._choices
        starts = (base.length - spot.size + 1, base.length, -spot.size, base.length + 100)
        if choices.chance(0.5):
            return Spot(base, choices.pick((0, spot.start)), base.length + choices.pick((1, base.length)))
        return spot._replace(start=choices.pick(starts))

    def within(self, spot: Spot) -> Spot:
        choices = self._choices
        size = min(self._size(), spot.size) if choices.chance(0.7) else spot.size
        skipped = choices.pick((0, spot.size - size, choices.below(spot.size - size + 1)))
        return Spot(spot.base, spot.start + skipped, size)

    def pointer(self, spot: Spot) -> Array:
        return memory.part_at(self._writer, spot.base, spot.start, spot.size)

    def shapes(self, spot: Spot, *, wants_lanes: bool = False) -> list[Shape]:
        """The types of just this size. An integer comes first, if there is one."""
        swarm, bits = self._writer.swarm, 8 * spot.bytes
        if not self._has_views:
            shape = self.element if spot.size == 1 else with_lanes(self.element, spot.size)
            return [shape] * (
                spot.size == 1 or (swarm.can(Ability.VECTORS) and swarm.supports("load", self.element, shape))
            )
        is_odd = swarm.can(Ability.ODD_WIDTHS) and bits < I64.bits
        is_wide = swarm.can(Ability.WIDE_INTEGERS) and bits == 2 * I64.bits
        shapes = [integer(bits)] * 4 * (bits in MACHINE_WIDTHS or is_odd or is_wide)
        lanes = [*map(integer, MACHINE_WIDTHS), *c_floats(self._writer)]
        shapes += [lane for lane in lanes if lane.is_float and lane.bits == bits]
        if swarm.can(Ability.VECTORS) and (swarm.has_vectors or wants_lanes or not shapes):
            lanes += (
                map(integer, (1, 2, 4) if swarm.can(Ability.ODD_WIDTHS) else (1,))
                if bits in (8, 16, 32)
                else ()
            )
            counts = ((lane, bits // lane.bits) for lane in lanes if bits % lane.bits == 0)
            shapes += [with_lanes(lane, count) for lane, count in counts if 1 < count <= 16 and bits <= 256]
        return shapes
