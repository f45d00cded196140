"""Loops that boil their trips down to a value or a few."""

from collections.abc import Callable

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import (
    any_extreme,
    begin,
    c_floats,
    condition,
    converted,
    scalar,
    worked,
)
from difftest.generators.ssa.arrays import new_array
from difftest.generators.ssa.branches import choose
from difftest.generators.ssa.kernels.loop import Loop
from difftest.generators.ssa.kernels.settings import in_setting
from difftest.generators.ssa.kernels.streams import inputs, mapped, second_counter, stream_counting
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import ADDRESS, BOOL, I32, I64, Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.integers import ones, sign_bit
from difftest.model.values import Shape

_FOLDS = ("add", "add", "add", "xor", "sub", "mul", "and", "or")
_FLOAT_EXTREMES = ("maxnum", "minnum", "maximum", "minimum", "maximumnum", "minimumnum")

Reduction = Callable[[Writer, Loop, list[Value]], None]


def _accumulator(writer: Writer, loop: Loop, shape: Shape) -> Value:
    return loop.carry(writer.number(shape, 0) if writer.choices.chance(0.3) else writer.invariant(shape, 0.5))


def _term(writer: Writer, values: list[Value], shape: Shape) -> Value:
    return converted(writer, worked(writer, values[0], values, writer.choices.pick((0, 0, 1))), shape)


def _sometimes(writer: Writer, values: list[Value], old: Value, new: Callable[[], Value]) -> Value:
    choices = writer.choices
    tested, turn = condition(writer, choices.pick((values[0], *values)), values), choices.pick((1, 1, -1))
    if choices.chance(0.25):
        return choose(writer, tested, [lambda: [new()], lambda: [old]][::turn])[0]
    return writer.hidden("select", [tested, *[new(), old][::turn]])


def _conclude(
    writer: Writer, loop: Loop, values: list[Value], old: Value, new: Callable[[Value], Value]
) -> None:
    """Once, twice in a row or on some trips. It may also be stored on the way, or shown a trip late."""
    choices, kind = writer.choices, writer.choices.below(8)
    value = _sometimes(writer, values, old, lambda: new(old)) if kind >= 6 else new(old)
    loop.pass_on(old, last := new(value) if kind in (5, 7) else value)
    if choices.chance(0.12) and memory.is_storable(old.shape):
        place = new_array(writer, old.shape, 1)
        for stored in choices.pick(([last], [value, last], [last, value])):
            memory.store_at(writer, place, 0, stored)
    elif choices.chance(0.04):
        loop.show(old, is_stale=True)


def fold(writer: Writer, loop: Loop, values: list[Value]) -> None:
    choices = writer.choices
    shape = values[0].shape if choices.chance(0.6) and not values[0].shape.is_float else scalar(writer)
    name, is_mixed = choices.pick(_FOLDS), choices.chance(0.2)

    def new(total: Value) -> Value:
        term = _term(writer, values, shape)
        term = writer.compute("or", term, 1) if name == "mul" else term
        return writer.compute(choices.pick(("add", "sub")) if is_mixed else name, total, term)

    _conclude(writer, loop, values, _accumulator(writer, loop, shape), new)


def narrow_fold(writer: Writer, loop: Loop, values: list[Value]) -> None:
    """A short sum in a long variable, which is cut to size on each trip."""
    choices, total = writer.choices, _accumulator(writer, loop, I32)
    name, bits = choices.pick(_FOLDS), choices.pick((8, 16, 8, 16, 1, 7, 9))
    term = _term(writer, values, I32)
    if choices.chance(0.5):
        loop.pass_on(total, writer.compute(name, writer.compute("and", total, ones(bits)), term))
    else:
        loop.pass_on(total, writer.compute("and", writer.compute(name, total, term), ones(bits)))


def dot_product(writer: Writer, loop: Loop, values: list[Value]) -> None:
    """Of narrow numbers, or the sum of their differences."""
    choices, narrow = writer.choices, integer(writer.choices.pick((8, 16)))
    wide, signed = choices.pick((I32, I32, I64)), choices.chance(0.5)

    def new(total: Value) -> Value:
        left, right = (
            writer.resize(loop.load(loop.array(narrow)), wide, signed=signed != choices.chance(0.15))
            for _ in range(2)
        )
        term = writer.compute(name := choices.pick(("mul", "mul", "sub")), left, right)
        if name == "sub" and writer.swarm.grammar.supports("abs", wide, wide):
            term = writer.hidden("abs", [term])
        return writer.compute(choices.pick(("add", "add", "sub")), total, term)

    _conclude(writer, loop, values, _accumulator(writer, loop, wide), new)


def extreme(writer: Writer, loop: Loop, values: list[Value]) -> None:
    choices, shape = writer.choices, values[0].shape
    name, predicate = writer.one_of(_FLOAT_EXTREMES, shape), choices.pick(("olt", "ogt", "ole", "oge"))
    is_operator = writer.swarm.grammar.supports(name, shape, shape) and choices.chance(0.85)

    def new(best: Value) -> Value:
        operands = [best, _term(writer, values, shape)][:: choices.pick((1, -1))]
        if not shape.is_float:
            return any_extreme(writer, *operands)
        if is_operator:
            return writer.hidden(name, operands)
        return writer.hidden("select", [writer.test(predicate, *operands), *operands])

    _conclude(writer, loop, values, _accumulator(writer, loop, shape), new)


def float_sum(writer: Writer, loop: Loop, values: list[Value]) -> None:
    shape = values[0].shape
    name = writer.one_of(("fadd", "fadd", "fsub", "fmul"), shape)
    total = _accumulator(writer, loop, shape)
    _conclude(
        writer, loop, values, total, lambda old: writer.compute(name, old, _term(writer, values, shape))
    )


def any_of(writer: Writer, loop: Loop, values: list[Value]) -> None:
    choices = writer.choices
    if choices.chance(0.3):
        flag, name = _accumulator(writer, loop, BOOL), choices.pick(("or", "and", "xor", "add"))
        loop.pass_on(flag, writer.compute(name, flag, condition(writer, values[0], values)))
        return
    found = value = _accumulator(writer, loop, scalar(writer))
    for _ in range(choices.pick((1, 1, 1, 2))):
        value = _sometimes(writer, values, value, lambda: writer.invariant(found.shape, 0.6))
    loop.pass_on(found, value)


def _position(writer: Writer, loop: Loop) -> Value:
    """A counter, or one that starts at the edge of its type, where no value is left to mean none."""
    choices, kind = writer.choices, writer.choices.below(7)
    if kind < 3:
        return writer.resize(loop.trip, choices.pick((loop.trip.shape, I32)))
    if kind == 3:
        return second_counter(writer, loop, scalar(writer))
    if kind == 6:
        return worked(writer, loop.trip, (), 1)
    shape, step = scalar(writer), choices.pick((1, 1, -1))
    edge = choices.pick((0, sign_bit(shape.bits))) - choices.pick((0, 1, -1, step * loop.counting.most))
    counter = loop.carry(writer.number(shape, edge), is_shown=False)
    loop.pass_on(counter, following := writer.compute("add", counter, step))
    return choices.pick((counter, following))


def find_last(writer: Writer, loop: Loop, values: list[Value]) -> None:
    """The last position, or the last value, at which something held."""
    new = _position(writer, loop) if writer.choices.chance(0.8) else values[0]
    found = _accumulator(writer, loop, new.shape)
    loop.pass_on(found, _sometimes(writer, values, found, lambda: new))


def place_of_extreme(writer: Writer, loop: Loop, values: list[Value]) -> None:
    choices, value, position = writer.choices, values[0], _position(writer, loop)
    best, place = _accumulator(writer, loop, value.shape), _accumulator(writer, loop, position.shape)
    sign, side = "o" if value.shape.is_float else choices.pick("su"), choices.pick("lg")
    is_better = writer.test(sign + side + choices.pick("te"), value, best)
    name = sign + {"l": "min", "g": "max"}[side]
    is_operator = writer.swarm.grammar.supports(name, value.shape, value.shape) and choices.chance(0.7)
    loop.pass_on(
        best,
        writer.hidden(name, [best, value])
        if is_operator
        else writer.hidden("select", [is_better, value, best]),
    )
    loop.pass_on(place, writer.hidden("select", [is_better, position, place]))


FOLDS: tuple[Reduction, ...] = (fold, fold, fold, narrow_fold, dot_product)
SEARCHES: tuple[Reduction, ...] = (any_of, find_last, find_last, place_of_extreme)
ON_FLOATS: tuple[Reduction, ...] = (extreme, extreme, extreme, extreme, float_sum)


def reducing(reductions: tuple[Reduction, ...], *, on_floats: bool = False) -> Callable[[Writer], None]:
    """A loop with one of these, and perhaps with another reduction or a store beside it."""

    def write(writer: Writer) -> None:
        choices, element = writer.choices, begin(writer, 0.3)
        if on_floats:
            writer.shapes = [element := choices.pick(c_floats(writer))]

        def trip(loop: Loop) -> None:
            values = inputs(writer, loop, element)
            choices.pick(reductions)(writer, loop, values)
            if choices.chance(0.3):
                choices.pick((*reductions, *FOLDS, *SEARCHES, extreme))(writer, loop, values)
            elif choices.chance(0.15):
                mapped(writer, loop, element)
            if choices.chance(0.15) and loop.counter.shape != ADDRESS:
                loop.show(loop.counter, is_stale=choices.chance(0.5))

        in_setting(writer, stream_counting(writer, element), trip)
        finish(writer)

    return write
