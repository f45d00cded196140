"""Counted loops of the shapes that loop transformations look for, exact or with a bound that is off."""

from collections.abc import Sequence
from functools import partial

from difftest.generators.ssa.loops import for_loop
from difftest.generators.ssa.sketch import I32, I64, Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Shape

_COUNTER_SHAPES = (I64, I64, I64, I32, I32, integer(8))
_MOST_TRIPS = 6


def _bounds(
    writer: Writer, shape: Shape, trips: int, step: int, *, known: bool
) -> tuple[Value, Value, Value]:
    choices = writer.choices
    numbers = [0, trips * step, step]
    if choices.chance(0.35):
        numbers[choices.below(3)] += choices.pick((1, -1, 2, -3, 5))
    start, limit, stride = (writer.number(shape, number) for number in (*numbers[:2], max(numbers[2], 1)))
    if known:
        return start, limit, stride
    count = writer.param(shape)
    writer.trip_counts[count] = max(numbers[1], 1)
    return start, count, stride


def perfect_nest(writer: Writer) -> None:
    """Two loops with nothing between them. They walk over tiles or over rows, or only repeat their body."""
    choices, shape = writer.choices, writer.choices.pick(_COUNTER_SHAPES)
    kind = choices.pick(("tiles", "repeats", "tiles", "repeats", "rows"))
    trips, step = choices.between(1, 4), choices.pick((1, 1, 2, 3))
    inner = _bounds(writer, shape, trips, step, known=not choices.chance(0.1))
    outer_step = trips * step if kind == "tiles" else choices.pick((1, 1, 2))
    outer = _bounds(writer, shape, choices.between(1, 4), outer_step, known=not choices.chance(0.35))

    def trip(row: Value, column: Value, carried: Sequence[Value]) -> list[Value]:
        if kind == "repeats":
            return [_absorb(writer, value, writer.literal(shape)) for value in carried]
        if kind == "rows" and writer.swarm.offers("mul"):
            row = writer.hidden("mul", [row, inner[1]])
        position = writer.hidden("add", [row, column][:: choices.pick((1, -1))])
        return [_absorb(writer, value, position) for value in carried]

    def rows(row: Value, carried: list[Value]) -> list[Value]:
        results = for_loop(writer, inner, carried, partial(trip, row))
        return results[::-1] if choices.chance(0.1) else results

    initial = [writer.operand_or_literal(shape) for _ in range(choices.pick((1, 1, 2)))]
    for result in for_loop(writer, outer, initial, rows):
        writer.offer(result)


def _absorb(writer: Writer, total: Value, term: Value) -> Value:
    """A sum, or a hash that also shows the order of the trips."""
    if writer.swarm.offers("mul") and writer.choices.chance(0.5):
        total = writer.hidden("mul", [total, writer.number(total.shape, 3)])
    return writer.hidden("add", [total, term])
