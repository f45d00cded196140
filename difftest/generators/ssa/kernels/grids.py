"""Several loops: nests over rows and columns, and loops in a row."""

from dataclasses import replace

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import begin, combined, condition, converted, worked
from difftest.generators.ssa.arrays import new_array
from difftest.generators.ssa.kernels.counting import (
    Counting,
    few_trips,
    many_trips,
    over_indices,
    trip_count,
    upwards,
)
from difftest.generators.ssa.kernels.idioms import filling_value
from difftest.generators.ssa.kernels.loop import Loop, looping, reach
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import I32, I64, Array, Constant, Structure, Value
from difftest.generators.ssa.writer import Writer


def _inner_counting(writer: Writer, outer: Loop, width: Value, most: int) -> Counting:
    """Over a whole row, or over a triangle."""
    kind, one = writer.choices.below(8), Constant(width.shape, 1)
    if kind == 7:
        return Counting(outer.counter, "slt", width, one, most, is_index=True)
    return upwards(writer, outer.counter if kind == 6 else width, most)


def nest(writer: Writer) -> None:
    """Each cell gets something of its neighbours, of the transposed cell, or of a sum along its row."""
    choices, element, most = writer.choices, begin(writer, 0.3), few_trips(writer)
    shape = choices.pick((I64, I64, I32))
    height, width = (trip_count(writer, shape, most, known_share=0.5) for _ in range(2))
    pitch = width if choices.chance(0.5) else Constant(shape, most + 1)
    grids = [new_array(writer, element, (most + 2) ** 2) for _ in range(choices.between(1, 2))]
    kind = choices.below(6)

    def cell(row: Value, column: Value, *, is_plain: bool = False) -> tuple[Array, Value]:
        if not is_plain:
            row, column = (
                writer.compute("add", it, 1) if choices.chance(0.3) else it for it in (row, column)
            )
        index = writer.compute("add", writer.compute("mul", row, pitch), column)
        return choices.pick(grids), writer.resize(index, I64, signed=choices.chance(0.5))

    with looping(writer, upwards(writer, height, most)) as outer:
        total = outer.carry(writer.invariant(element, 0.6)) if kind >= 3 else None
        with looping(writer, _inner_counting(writer, outer, width, most)) as inner:
            at = [outer.counter, inner.counter][:: choices.pick((1, 1, -1))]
            if kind == 0:
                memory.store_at(writer, *cell(*at, is_plain=True), filling_value(writer, element))
            else:
                values = [
                    memory.load_at(writer, *cell(*at[:: choices.pick((1, 1, 1, -1))]))
                    for _ in range(choices.between(1, 2))
                ]
                value = worked(writer, combined(writer, values[0], values[-1]), at, choices.below(2))
                if total:
                    running = inner.carry(total if kind < 5 else writer.literal(element))
                    inner.pass_on(running, combined(writer, running, value))
                if not total or choices.chance(0.3):
                    memory.store_at(writer, *cell(*at), value)
                if choices.chance(0.1) and Structure.GRAPH in writer.swarm.grammar.structures:
                    inner.leave_if(condition(writer, value))
        if total:
            outer.pass_on(total, inner.results[running])
            if kind == 5:
                outer.store(choices.pick(grids), inner.results[running])
    finish(writer)


def sequence(writer: Writer) -> None:
    """Over the same indices, or the next from where the last stopped. Each reads what the others wrote."""
    choices, element = writer.choices, begin(writer, 0.3)
    most = min(many_trips(writer), choices.pick((9, 19, 35)))
    arrays = [new_array(writer, element, reach(most)) for _ in range(choices.between(1, 3))]
    counting, kept = over_indices(writer, most, plain_share=0.8), writer.invariant(element)
    for _ in range(choices.pick((2, 2, 3))):
        goes_on = choices.chance(0.25) and counting.predicate in ("slt", "ult")
        with looping(writer, counting) as loop:
            kind, offsets = choices.below(4), [choices.pick((0, 0, 0, 1, 2)) for _ in range(2)]
            value = (
                filling_value(writer, element) if kind == 0 else loop.load(choices.pick(arrays), offsets[0])
            )
            if kind == 3:
                total = loop.carry(kept)
                loop.pass_on(total, combined(writer, total, value))
            else:
                loop.store(choices.pick(arrays), worked(writer, value, [kept], kind // 2), offsets[1])
            if goes_on:
                loop.show(loop.counter)
        kept = loop.results[total] if kind == 3 else kept
        if goes_on:
            limit = trip_count(writer, loop.counter.shape, most)
            counting = replace(counting, start=loop.results[loop.counter], limit=limit, is_entered=False)
        if choices.chance(0.2):
            kept = converted(
                writer, memory.load_at(writer, choices.pick(arrays), choices.below(most)), element
            )
    finish(writer)
