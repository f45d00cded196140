"""Loops with work that could be done before or after them, or that only seems so."""

from collections.abc import Callable

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import begin, combined, condition, scalar, small_constant, worked
from difftest.generators.ssa.branches import choose, division_by
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.counting import few_trips, over_indices, wildly
from difftest.generators.ssa.kernels.loop import Loop, looping
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import BOOL, I64, Structure, Value
from difftest.generators.ssa.statements import call_host
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Shape

_CELLS = 4


class _Trip:
    def __init__(self, writer: Writer, loop: Loop, shape: Shape) -> None:
        self._writer, self._choices, self._loop, self._shape = writer, writer.choices, loop, shape
        self._arrays = [loop.array(shape) for _ in range(writer.choices.between(1, 2))]
        self._cell = (
            writer.param_among(I64, range(_CELLS))
            if writer.choices.chance(0.3)
            else writer.choices.below(_CELLS)
        )
        self._total = self._value = loop.carry(writer.invariant(shape, 0.6))

    def _mix_in(self, value: Value) -> None:
        self._value = combined(self._writer, self._value, value)
        self._loop.pass_on(self._total, self._value)

    def _fixed(self, shape: Shape | None = None) -> Value:
        return self._writer.invariant(shape or self._shape, 0.2)

    def _moving(self) -> Value:
        return self._choices.pick((self._loop.counter, self._value))

    def computation(self) -> None:
        self._mix_in(worked(self._writer, self._writer.invariant(self._shape, 0), [self._fixed()]))

    def regrouping(self) -> None:
        """Two invariants that meet only by way of a value that moves."""
        writer, value = self._writer, self._moving()
        names = (
            ("fmul", "fadd")
            if value.shape.is_float
            else ("add", "mul", "and", "or", "xor", "sub", "smin", "umax")
        )
        name = writer.one_of(names, value.shape)
        for _ in range(self._choices.between(2, 3)):
            value = writer.hidden(name, [value, self._fixed(value.shape)][:: self._choices.pick((1, 1, -1))])
            name = writer.one_of(names, value.shape) if self._choices.chance(0.2) else name
        self._mix_in(value)

    def comparison(self) -> None:
        """Of a value that moves, with invariants that could be merged."""
        writer, choices, value = self._writer, self._choices, self._loop.counter
        predicate = writer.predicate(value.shape)
        if choices.chance(0.5):
            operands = [value, small_constant(writer, value.shape)][:: choices.pick((1, -1))]
            moved = writer.hidden(choices.pick(("add", "sub")), operands)
            self._mix_in(writer.test(predicate, moved, self._fixed(value.shape)))
            return
        first, second = (writer.test(predicate, value, self._fixed(value.shape)) for _ in range(2))
        ways = ([first, second, writer.number(BOOL, 0)], [first, writer.number(BOOL, 1), second])
        if choices.chance(0.5):
            self._mix_in(writer.hidden("select", choices.pick(ways)))
        else:
            self._mix_in(writer.hidden(choices.pick(("and", "or")), [first, second]))

    def address(self) -> None:
        """A step that moves, and then one that does not."""
        writer = self._writer
        array, index = self._choices.pick(self._arrays), self._loop.index(self._choices.below(3))
        if writer.swarm.can(Ability.POINTERS):
            array, index = memory.stepped(writer, array, index), writer.param_among(I64, range(_CELLS))
        self._mix_in(memory.load_at(writer, array, index))

    def division(self) -> None:
        """It is defined only under its test, or only if there is a trip at all."""
        writer, divisor = self._writer, self._writer.invariant(scalar(self._writer), 0)
        if self._choices.chance(0.4):
            self._mix_in(division_by(writer, self._loop.counting.limit) or divisor)
            return
        tested = writer.test(self._choices.pick(("sgt", "ne")), divisor, 0)
        self._mix_in(
            choose(writer, tested, [lambda: [division_by(writer, divisor) or divisor], lambda: [divisor]])[0]
        )

    def last_value(self) -> None:
        self._loop.keep_last(worked(self._writer, self._moving(), [self._fixed()]))

    def load(self) -> None:
        cell = self._cell if self._choices.chance(0.6) else self._choices.below(_CELLS)
        self._mix_in(memory.load_at(self._writer, self._choices.pick(self._arrays), cell))

    def store(self) -> None:
        value = self._choices.pick((self._fixed(), self._value))
        memory.store_at(self._writer, self._choices.pick(self._arrays), self._cell, value)

    def update(self) -> None:
        writer, array = self._writer, self._arrays[0]
        old = memory.load_at(writer, array, self._cell)

        def write_back() -> list[Value]:
            memory.store_at(writer, array, self._cell, combined(writer, old, self._moving()))
            return []

        if self._choices.chance(0.3):
            choose(writer, condition(writer, self._moving()), [write_back, list])
        else:
            write_back()

    def _call(self) -> list[Value]:
        call_host(self._writer)
        return [self._writer.mix(self._value, self._writer.leftovers())]

    def intrusion(self) -> None:
        """It may touch what looks invariant."""
        writer, choices, array = self._writer, self._choices, self._choices.pick(self._arrays)
        kind = choices.below(8)
        if kind == 5 and writer.swarm.can(Ability.HOST_CALLS):
            call_host(writer)
        elif kind == 6:  # on few trips, so that the others could do without a load
            choose(
                writer,
                condition(writer, self._moving()),
                [lambda: self._loop.store(array, self._value), list],
            )
        elif kind == 4 and Structure.GRAPH in writer.swarm.grammar.structures:
            self._loop.leave_if(condition(writer, self._moving()))
        elif kind == 7 and writer.swarm.can(Ability.HOST_CALLS):
            self._mix_in(
                choose(writer, condition(writer, self._moving()), [self._call, lambda: [self._value]])[0]
            )
        elif kind >= 2:
            self._loop.store(array, self._value, choices.below(_CELLS))
        else:
            self._mix_in(self._loop.load(array))

    def branch(self) -> None:
        """On something that is the same on every trip, wholly or in part."""
        writer, choices, kind = self._writer, self._choices, self._choices.below(8)
        selector, keys = condition(writer, writer.invariant(scalar(writer), 0)), tuple[int, ...]()
        if kind == 7 and writer.swarm.can(Ability.SWITCHES):
            selector, keys = writer.param_among(scalar(writer), range(5)), tuple(choices.sample(range(4), 2))
        elif kind == 6:
            selector = condition(writer, memory.load_at(writer, self._arrays[0], self._cell))
        elif kind >= 4:
            moving = condition(writer, self._moving())
            parts = [selector, moving][:: choices.pick((1, -1))]
            is_lazy = choices.chance(0.5)
            selector = (
                writer.hidden("select", [*parts, writer.number(BOOL, 0)])
                if is_lazy
                else writer.hidden("or", parts)
            )
        if choices.chance(0.25) and Structure.GRAPH in writer.swarm.grammar.structures:
            self._loop.leave_if(selector, keys)
            return

        def arm() -> list[Value]:
            if choices.chance(0.2):
                self.store()
            elif choices.chance(0.25):
                self._loop.store(self._arrays[-1], self._value)
            return [
                writer.mix(worked(writer, self._value, [self._fixed()], choices.below(2)), writer.leftovers())
            ]

        self._mix_in(choose(writer, selector, [arm] * max(len(keys) + 1, 2), keys)[0])


def _with(*chief: Callable[[_Trip], None]) -> Callable[[Writer], None]:
    def write(writer: Writer) -> None:
        choices, shape, most = writer.choices, begin(writer, 0.3), few_trips(writer)
        with looping(
            writer, wildly(writer, most) if choices.chance(0.2) else over_indices(writer, most)
        ) as loop:
            trip = _Trip(writer, loop, shape)
            steps = [choices.pick(chief) for _ in range(choices.between(1, 3))]
            steps += choices.sample(
                (_Trip.intrusion, _Trip.intrusion, _Trip.load, _Trip.computation), choices.below(3)
            )
            for step in choices.sample(steps, len(steps)):
                step(trip)
        finish(writer)

    return write


values = _with(
    _Trip.computation, _Trip.regrouping, _Trip.comparison, _Trip.address, _Trip.division, _Trip.last_value
)
accesses = _with(_Trip.update, _Trip.update, _Trip.load, _Trip.store)
branches = _with(_Trip.branch)
