"""Loops whose point is their counters: their ranges, their last values, and when they make the loop leave."""

from collections.abc import Callable

from difftest.generators.ssa.arithmetic import (
    any_extreme,
    begin,
    c_floats,
    combined,
    condition,
    converted,
    scalar,
    small_constant,
    worked,
)
from difftest.generators.ssa.branches import choose
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.counting import (
    Counting,
    by_floats,
    few_trips,
    many_trips,
    over_indices,
    upwards,
    wildly,
)
from difftest.generators.ssa.kernels.loop import Loop, looping
from difftest.generators.ssa.kernels.settings import in_setting
from difftest.generators.ssa.kernels.streams import second_counter
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import I8, I32, I64, Constant, Structure, Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Kind, Shape

_STATES = 4


def _near(writer: Writer, loop: Loop, shape: Shape) -> Value:
    """An invariant that a counter is likely to meet, or only just to miss."""
    choices, counting = writer.choices, loop.counting
    ends = [end for end in (counting.limit, counting.start) if end.shape == shape]
    if not ends or choices.chance(0.3):
        return writer.param_among(shape, [choices.below(counting.most + 2) for _ in range(4)])
    end, shift = choices.pick(ends), choices.pick((0, 0, 1, -1, 2, -3))
    if isinstance(end, Constant):
        return writer.number(shape, end.bits + shift)
    return writer.compute("add", end, shift) if shift else end


def _derived(writer: Writer, loop: Loop, value: Value) -> Value:
    """One step that an analysis of counters can follow."""
    choices, shape, kind = writer.choices, value.shape, writer.choices.below(11)
    if kind < 3:
        return writer.compute(choices.pick(("add", "sub", "mul")), value, small_constant(writer, shape))
    if kind < 5:
        return writer.resize(
            value, choices.pick((I64, I64, I32, I8, scalar(writer))), signed=choices.chance(0.5)
        )
    if kind == 5:
        return writer.compute(choices.pick(("shl", "lshr", "ashr")), value, choices.below(min(shape.bits, 5)))
    if kind in (6, 10):
        name = writer.one_of(("and", "udiv", "urem", "sdiv", "srem"), shape)
        is_known = choices.chance(0.5)
        return writer.compute(
            name, value, small_constant(writer, shape) if is_known else _near(writer, loop, shape)
        )
    if kind == 7:
        return any_extreme(writer, value, _near(writer, loop, shape))
    operands = [value, writer.invariant(shape) if kind == 8 else converted(writer, loop.counter, shape)]
    return writer.hidden(choices.pick(("add", "sub", "mul", "or")), operands[:: choices.pick((1, -1))])


def _expression(writer: Writer, loop: Loop, counters: list[Value]) -> Value:
    value = writer.choices.pick(counters)
    for _ in range(writer.choices.pick((0, 1, 1, 2, 3))):
        value = _derived(writer, loop, value)
    return value


def _test(writer: Writer, loop: Loop, counters: list[Value]) -> Value:
    if writer.choices.chance(0.12):  # it is the first trip, or the last
        counting = loop.counting
        if writer.choices.chance(0.5):
            return writer.test("eq", loop.counter, counting.start)
        return counting.test(writer, counting.advance(writer, loop.counter), "eq")
    value = _expression(writer, loop, counters)
    if writer.choices.chance(0.2):
        return condition(writer, value, counters)
    return writer.test(writer.predicate(value.shape), value, _near(writer, loop, value.shape))


def _irregular(writer: Writer, loop: Loop, counters: list[Value], shape: Shape) -> Value:
    """It is cut and extended on each trip, advances on only some, settles after the first, or is anything."""
    choices, value, kind = writer.choices, loop.carry(writer.invariant(shape, 0.7)), writer.choices.below(5)
    step = small_constant(writer, shape)
    if kind < 2:
        cut = writer.resize(value, integer(choices.pick((8, 16, 32))))
        following = writer.compute("add", writer.resize(cut, shape, signed=choices.chance(0.5)), step)
    elif kind == 2:
        arms = [lambda: [writer.compute("add", value, step)], lambda: [choices.pick((value, value, step))]]
        following = choose(writer, _test(writer, loop, counters), arms)[0]
    else:
        following = step if kind == 3 else _derived(writer, loop, _derived(writer, loop, value))
    loop.pass_on(value, converted(writer, following, shape))
    return value


def _counters(writer: Writer, loop: Loop) -> list[Value]:
    """The loop's own, and others: with another step, growing by a counter, shifted, or a trip behind."""
    choices, counters = writer.choices, [loop.counter]
    for _ in range(choices.pick((0, 1, 1, 2))):
        shape, kind = choices.pick((loop.counter.shape, scalar(writer))), choices.below(8)
        if kind >= 6:
            counters.append(_irregular(writer, loop, counters, shape))
            continue
        if kind < 3:
            counters.append(second_counter(writer, loop, shape))
            continue
        other, value = (
            converted(writer, choices.pick(counters), shape),
            loop.carry(writer.invariant(shape, 0.7)),
        )
        if kind == 5:
            loop.pass_on(
                value,
                writer.compute(choices.pick(("shl", "lshr", "ashr", "mul")), value, choices.between(1, 2)),
            )
        else:
            loop.pass_on(value, writer.compute("add", value, other) if kind == 3 else other)
        counters.append(value)
    return [loop.counter, *counters]


def _use(writer: Writer, loop: Loop, counters: list[Value]) -> None:
    choices, value, kind = writer.choices, _expression(writer, loop, counters), writer.choices.below(6)
    if kind < 2:
        loop.keep_last(value)
    elif kind == 2:
        loop.absorb(value)
    elif kind == 3 and writer.swarm.offers("store"):
        loop.store(loop.array(scalar(writer)), value)
    else:
        tested, other = _test(writer, loop, counters), small_constant(writer, value.shape)
        if choices.chance(0.5):
            loop.absorb(writer.hidden("select", [tested, value, other]))
        else:
            loop.absorb(
                choose(writer, tested, [lambda: [combined(writer, value, other)], lambda: [other]])[0]
            )


def _leave(writer: Writer, loop: Loop, counters: list[Value]) -> None:
    choices, kind = writer.choices, writer.choices.below(8)
    if kind == 7 and writer.swarm.can(Ability.SWITCHES):
        value = choices.pick((loop.trip, writer.resize(_expression(writer, loop, counters), I32)))
        loop.leave_if(value, choices.sample(range(loop.counting.most + 2), choices.between(1, 3)))
    elif kind == 6 and writer.swarm.offers("load"):
        loop.leave_if(condition(writer, loop.load(loop.array(scalar(writer)))))
    elif kind == 5:
        tests = [_test(writer, loop, counters) for _ in range(2)]
        loop.leave_if(writer.hidden(choices.pick(("and", "or")), tests))
    elif kind >= 3:  # a check of bounds
        loop.leave_if(
            writer.test(
                choices.pick(("uge", "ugt", "sge", "eq")), loop.trip, _near(writer, loop, loop.trip.shape)
            )
        )
    else:
        loop.leave_if(_test(writer, loop, counters))


def _counted(counting: Callable[[Writer], Counting], exits: tuple[int, ...]) -> Callable[[Writer], None]:
    def write(writer: Writer) -> None:
        begin(writer, 0)
        count = writer.choices.pick(exits)
        in_setting(writer, counting(writer), lambda loop: _trip(writer, loop, _counters(writer, loop), count))
        _use_afterwards(writer)
        finish(writer)

    return write


def _trip(writer: Writer, loop: Loop, counters: list[Value], exits: int) -> None:
    choices = writer.choices
    steps = [_use] * choices.between(1, 3) + [_leave] * exits
    for step in choices.sample(steps, len(steps)):
        step(writer, loop, counters)
    if choices.chance(0.6):
        loop.show(loop.counter, is_stale=choices.chance(0.4))


def _use_afterwards(writer: Writer) -> None:
    choices, results = writer.choices, writer.leftovers()
    for value in results:
        is_widened = value.shape.bits < I64.bits and choices.chance(0.2)
        writer.offer(writer.resize(value, I64, signed=choices.chance(0.5)) if is_widened else value)
    for value in choices.sample(results, choices.below(2)):
        writer.offer(worked(writer, value, results, 1))


def _from_counters(writer: Writer, outer: Loop, counters: list[Value]) -> Counting:
    """A few trips, from or up to what the loop around it has counted."""
    choices, value, most = writer.choices, _expression(writer, outer, counters), few_trips(writer)
    step, shape = choices.pick((1, 1, 1, -1, -1, 2, -3)), value.shape
    predicate = choices.pick(("slt", "ult", "sle", "ne") if step > 0 else ("sgt", "ugt", "sge", "ne"))
    if choices.chance(0.4):
        ends = [writer.number(shape, 0), writer.compute("and", value, 3)][:: 1 if step > 0 else -1]
        predicate = predicate if abs(step) == 1 else "slt" if step > 0 else "sgt"
    else:
        ends = [value, writer.compute("add", value, step * choices.between(1, most))]
    return Counting(ends[0], predicate, ends[1], writer.number(shape, step), most)


def towers(writer: Writer) -> None:
    """Nests whose inner loops take bounds and counters from the outer, and hand their own back."""
    choices, can_leave = writer.choices, Structure.GRAPH in writer.swarm.grammar.structures
    begin(writer, 0)
    with looping(writer, _short_counting(writer)) as outer:
        counters = _counters(writer, outer)
        for _ in range(choices.pick((1, 1, 2))):
            kept = outer.carry(writer.invariant(outer.counter.shape, 0.7))
            is_own = choices.chance(0.4)
            counting = (
                wildly(writer, few_trips(writer)) if is_own else _from_counters(writer, outer, counters)
            )
            with looping(writer, counting) as inner:
                running = inner.carry(kept)
                step = choices.pick((small_constant(writer, kept.shape), outer.counter))
                inner.pass_on(running, writer.compute("add", running, step))
                _trip(
                    writer,
                    inner,
                    [*counters, *_counters(writer, inner), running],
                    can_leave and choices.chance(0.3),
                )
            outer.pass_on(kept, inner.results[running])
            counters += (it for it in inner.results.values() if it.shape.kind is Kind.INT)
        _trip(writer, outer, counters, can_leave and choices.chance(0.3))
    _use_afterwards(writer)
    finish(writer)


def _any_trips(writer: Writer) -> int:
    return writer.choices.pick((few_trips(writer), min(many_trips(writer), 40)))


def _any_counting(writer: Writer) -> Counting:
    return writer.choices.pick((over_indices, wildly))(writer, _any_trips(writer))


def _short_counting(writer: Writer) -> Counting:
    most = writer.choices.pick((1, 2, 3, 4, 8))
    return wildly(writer, most) if writer.choices.chance(0.4) else over_indices(writer, most, known_share=0.6)


wrapping = _counted(lambda writer: wildly(writer, _any_trips(writer)), (0,))
indices = _counted(lambda writer: over_indices(writer, _any_trips(writer), plain_share=0.4), (0,))
exits = _counted(_any_counting, (1, 1, 2, 3))
short = _counted(_short_counting, (0,))


def float_counters(writer: Writer) -> None:
    choices, shape = writer.choices, writer.choices.pick(c_floats(writer)[:1] * 2 + c_floats(writer))
    writer.shapes, writer.flag_share = [shape], 0
    with looping(writer, by_floats(writer, shape)) as loop:
        trips, kind = loop.carry(Constant(I32, 0)), choices.below(4)
        loop.pass_on(trips, writer.compute("add", trips, 1))
        if kind == 1:
            loop.show(loop.counter, is_stale=choices.chance(0.5))
        elif kind == 2:
            loop.absorb(converted(writer, loop.counter, choices.pick((I64, I32))))
    finish(writer)


def machines(writer: Writer) -> None:
    """A switch on a state, whose arms mostly set the next state to a literal."""
    choices, shape, most = writer.choices, begin(writer, 0), few_trips(writer) * 2
    with looping(writer, upwards(writer, writer.param_among(I32, range(most + 1)), most)) as loop:
        state, total = loop.carry(Constant(I32, choices.below(_STATES))), loop.carry(writer.invariant(shape))

        def arm() -> list[Value]:
            states = [
                Constant(I32, choices.below(_STATES)),
                choices.pick((Constant(I32, choices.below(_STATES)), state)),
            ]
            if choices.chance(0.5):
                states[0] = writer.hidden(
                    "select", [condition(writer, choices.pick((total, loop.counter))), *states]
                )
            value = worked(writer, total, [loop.counter], 1)
            return [states[0], writer.mix(value, writer.leftovers())]

        keys = tuple(choices.sample(range(_STATES), choices.between(2, _STATES)))
        for value, following in zip(
            (state, total), choose(writer, state, [arm] * (len(keys) + 1), keys), strict=True
        ):
            loop.pass_on(value, following)
    finish(writer)
