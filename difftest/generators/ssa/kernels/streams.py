"""Loops that go through arrays element by element: what a vectoriser wants, and what stands in its way."""

from collections.abc import Callable
from functools import partial

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import (
    begin,
    c_floats,
    combined,
    condition,
    converted,
    scalar,
    small_constant,
    worked,
)
from difftest.generators.ssa.arrays import new_array
from difftest.generators.ssa.branches import Arm, choose, division_by
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.counting import (
    Counting,
    many_trips,
    over_addresses,
    over_indices,
    trip_count,
    upwards,
    wildly,
)
from difftest.generators.ssa.kernels.loop import MOST_OFFSET, Loop, looping, reach
from difftest.generators.ssa.kernels.settings import in_setting
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import I8, I64, Array, Constant, Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Shape

_TABLE_LENGTH = 16


def stream_counting(writer: Writer, element: Shape) -> Counting:
    most, kind = many_trips(writer), writer.choices.below(12)
    if kind == 11 and writer.swarm.can(Ability.POINTERS):
        return over_addresses(writer, new_array(writer, element, reach(most)), most)
    return wildly(writer, most) if kind == 10 else over_indices(writer, most)


def first_array(loop: Loop, element: Shape) -> Array:
    start = loop.counting.start
    return start if isinstance(start, Array) else loop.array(element)


def second_counter(writer: Writer, loop: Loop, shape: Shape) -> Value:
    counter = loop.carry(writer.invariant(shape, 0.6), is_shown=writer.choices.chance(0.5))
    step = small_constant(writer, shape) if writer.choices.chance(0.7) else writer.invariant(shape, 0)
    loop.pass_on(counter, writer.compute(writer.choices.pick(("add", "add", "sub")), counter, step))
    if writer.choices.chance(0.2):
        loop.show(counter, is_stale=True)
    return counter


def inputs(writer: Writer, loop: Loop, element: Shape) -> list[Value]:
    """What one trip works on. The first is of this type."""
    choices = writer.choices
    ways: list[tuple[Callable[[], Value], int]] = [
        (lambda: loop.load(loop.array(element)), 6),
        (lambda: loop.load(loop.array(scalar(writer, 0.3))), 3),
        (lambda: loop.load(loop.array(element), choices.below(3), -1), 1),
        (lambda: loop.trip, 2),
        (lambda: writer.resize(loop.trip, scalar(writer)), 1),
        (lambda: second_counter(writer, loop, scalar(writer)), 2),
        (lambda: converted(writer, memory.load_at(writer, new_array(writer, element, 1), 0), element), 1),
    ]
    others = [choices.weighted(ways)() for _ in range(choices.pick((0, 1, 1, 2)))]
    return [loop.load(first_array(loop, element)), *others]


def result_of(writer: Writer, values: list[Value]) -> Value:
    """It depends on all of them."""
    value = values[0]
    for other in values[1:]:
        value = combined(writer, value, other)
    return worked(writer, value, values, writer.choices.pick((0, 1, 1, 2)) + (len(values) == 1))


def stream(
    trip: Callable[[Writer, Loop, Shape], None], plain_share: float = 0.15
) -> Callable[[Writer], None]:
    """A plain loop stands alone, and counts from 0 in the width of an address."""

    def write(writer: Writer) -> None:
        element = begin(writer, odd_share=0.06)
        if writer.choices.chance(plain_share):
            most = many_trips(writer)
            with looping(writer, upwards(writer, trip_count(writer, I64, most), most)) as loop:
                trip(writer, loop, element)
        else:
            in_setting(writer, stream_counting(writer, element), lambda loop: trip(writer, loop, element))
        finish(writer)

    return write


def mapped(writer: Writer, loop: Loop, element: Shape) -> None:
    choices, values = writer.choices, inputs(writer, loop, element)
    for _ in range(choices.pick((1, 1, 2))):
        value = result_of(writer, values)
        target = loop.array(element if choices.chance(0.7) else scalar(writer, 0.3))
        loop.store(target, value, 0, choices.pick((1, 1, 1, 1, -1)))
    if choices.chance(0.25):
        loop.keep_last(choices.pick((value, *values)))
    if choices.chance(0.12):  # the same place on every trip, or on some
        last = partial(memory.store_at, writer, new_array(writer, value.shape, 1), 0, value)
        if choices.chance(0.5):
            choose(writer, condition(writer, values[0]), [last, list])
        else:
            last()


def conditional(writer: Writer, loop: Loop, element: Shape) -> None:
    """Loads, stores and divisions that only some trips make."""
    choices, values, target = writer.choices, inputs(writer, loop, element), loop.array(element)

    def arm(depth: int) -> list[Value]:
        kind, value = choices.below(6), values[0]
        if kind == 5 and depth:
            return [branch(depth - 1)]
        if kind == 4:
            value = combined(writer, value, loop.load(loop.array(element)))
        value = worked(writer, value, values, choices.below(2))
        if choices.chance(0.5):
            loop.store(target, value, choices.pick((0, 0, 0, 1)))
        return [writer.mix(value, writer.leftovers())]

    def divided() -> list[Value]:
        return [division_by(writer, values[0]) or values[0]]

    def branch(depth: int) -> Value:
        kind = choices.below(8)
        arms: list[Arm] = [partial(arm, depth), lambda: [choices.pick((values[0], writer.literal(element)))]]
        if kind == 7 and not element.is_float:
            is_safe = writer.test(choices.pick(("sgt", "ne")), values[0], 0)
            return choose(writer, is_safe, [divided, arms[1]])[0]
        if kind == 6 and not element.is_float and writer.swarm.can(Ability.SWITCHES):
            keys = tuple(choices.sample(range(4), choices.between(2, 3)))
            selector = writer.compute("and", values[0], 3)
            return choose(writer, selector, [choices.pick(arms) for _ in range(len(keys) + 1)], keys)[0]
        tested = condition(writer, choices.pick((values[0], *values)), values)
        return choose(writer, tested, [arms[0], choices.pick(arms)][:: choices.pick((1, -1))])[0]

    value = branch(1)
    loop.emit(value)


def interleaved(writer: Writer, loop: Loop, element: Shape) -> None:
    """The fields of an array of records: all or some of them, in any order."""
    choices, count = writer.choices, writer.choices.pick((2, 2, 3, 4))
    stride = count * choices.pick((1, 1, 1, 1, -1))
    source = loop.array(element, count)
    target = source if choices.chance(0.25) else loop.array(element, count)

    def some_fields() -> list[int]:
        kept = count if choices.chance(0.6) else choices.between(1, count)
        return choices.sample(range(count), kept) if choices.chance(0.5) else list(range(kept))

    values = [loop.load(source, field, stride) for field in some_fields()]
    if choices.chance(0.3):
        loop.store(loop.array(element), result_of(writer, values))
        return
    for position, field in enumerate(some_fields()):
        value = worked(writer, values[position % len(values)], values, choices.below(2))
        loop.store(target, value, field, stride)
        if choices.chance(0.15):
            values.append(loop.load(source, choices.below(count + 1), stride))
            loop.absorb(values[-1])


def indirect(writer: Writer, loop: Loop, element: Shape) -> None:
    """Indices that are no line: loaded, wrapped, divided, or with a stride that is known only at run time."""
    choices, kind = writer.choices, writer.choices.below(5)
    table = loop.array(element, 3)
    if kind == 0:
        index = writer.compute("and", loop.load(loop.array(scalar(writer))), _TABLE_LENGTH - 1)
    elif kind == 1:
        index = writer.compute("mul", loop.index(), writer.param_among(I64, (1, 1, 1, 2, 0, 3)))
    elif kind == 2:
        index = writer.compute("lshr", loop.index(choices.below(3)), choices.between(1, 3))
    elif kind == 3:
        index = writer.compute(
            choices.pick(("and", "xor")), loop.index(choices.below(3)), choices.pick((7, 1, 3, 15))
        )
    else:  # a narrow one, which may wrap in the middle of the loop
        table, start = (
            new_array(writer, element, 1 << I8.bits),
            writer.param_among(I8, (0, 3, 250, 240, 120, 200)),
        )
        index = loop.carry(start, is_shown=False)
        loop.pass_on(index, writer.compute("add", index, choices.pick((1, 1, 2, -1))))
    index, values = writer.resize(index, I64), inputs(writer, loop, element)
    if choices.chance(0.7):
        values.append(memory.load_at(writer, table, index))
    if len(values) == 1 or choices.chance(0.4):
        memory.store_at(writer, table, index, result_of(writer, values))
    else:
        loop.store(loop.array(element), result_of(writer, values))


def forked(writer: Writer, loop: Loop, element: Shape) -> None:
    """Each trip picks one of two arrays, or one of two places in an array, to load from or to store to."""
    choices, values = writer.choices, inputs(writer, loop, element)
    arrays = [loop.array(element) for _ in range(choices.between(2, 3))]

    def place() -> tuple[Array, Value | int]:
        (first, second), kind = choices.sample(arrays, 2), choices.below(4)
        tested, branches = condition(writer, choices.pick(values)), choices.chance(0.3)
        near, far = (loop.index(choices.pick((0, 0, 1, 2, 8))) for _ in range(2))
        if kind == 0:
            return memory.either(writer, tested, first, second, branches=branches), near
        if kind == 1:
            first, second = memory.stepped(writer, first, near), memory.stepped(writer, second, far)
            return memory.either(writer, tested, first, second, branches=branches), 0
        if kind == 2:
            return first, writer.hidden("select", [tested, near, choices.pick((far, Constant(I64, 1)))])
        return first, near

    values.append(memory.load_at(writer, *place()))
    memory.store_at(writer, *place(), result_of(writer, values))


def recurrent(writer: Writer, loop: Loop, element: Shape) -> None:
    """Uses values of one or two trips before, ahead of or behind what replaces them."""
    choices = writer.choices
    earlier = [
        loop.carry(writer.invariant(element, 0.5), is_shown=choices.chance(0.4))
        for _ in range(choices.pick((1, 1, 2, 3)))
    ]
    early_use = worked(writer, choices.pick(earlier), (), choices.below(3))
    if choices.chance(0.15):
        loop.store(loop.array(element), early_use)
    values = inputs(writer, loop, element)
    new = worked(writer, values[0], values, choices.below(2))
    for value in earlier:
        loop.pass_on(value, new)
        new = value if choices.chance(0.7) else worked(writer, values[0], values, 1)
    if choices.chance(0.3):
        loop.show(choices.pick(earlier), is_stale=True)
    result = result_of(writer, [values[0], early_use, *earlier[1:]])
    loop.emit(result)


def _intrude(writer: Writer, loop: Loop, arrays: list[Array], value: Value) -> None:
    """One more access to these arrays, which may or may not matter."""
    choices = writer.choices
    array, offset, kind = choices.pick(arrays), choices.below(4), choices.below(5)
    if kind == 4:
        memory.store_at(writer, array, choices.below(MOST_OFFSET), value)
    elif kind == 3:
        choose(writer, condition(writer, value), [lambda: loop.store(array, value, offset), list])
    elif kind == 2:
        loop.store(array, value, offset)
    else:
        loop.absorb(loop.load(array, offset))


def forwarded(writer: Writer, loop: Loop, element: Shape) -> None:
    """Loads what the trip before has stored."""
    choices, array, others = writer.choices, loop.array(element, 2), loop.array(element)
    stride, offset = choices.pick((1, 1, 1, 1, 1, 1, -1)), choices.below(3)
    step = loop.counting.step
    is_down = (stride < 0) != (
        loop.counting.is_index and isinstance(step, Constant) and step.bits > MOST_OFFSET
    )
    read, written = (offset + 1, offset) if is_down else (offset, offset + 1)
    is_store_first = choices.chance(0.4)
    if is_store_first:
        loop.store(array, result_of(writer, inputs(writer, loop, element)), written, stride)
    if choices.chance(0.15):
        _intrude(writer, loop, [array, others], writer.invariant(element))
    shape = writer.choices.pick([element, *(it for it in views(writer, element) if choices.chance(0.1))])
    old = converted(writer, memory.load_at(writer, *loop.place(array, read, stride), shape), element)
    value = result_of(writer, [old, loop.load(others)][: choices.between(1, 2)])
    loop.store(others if is_store_first else array, value, written, stride)
    if choices.chance(0.15):
        _intrude(writer, loop, [array, others], value)


def views(writer: Writer, element: Shape) -> list[Shape]:
    """The other types of C as which an element can be accessed, with the next one if need be."""
    if not memory.is_storable(element):
        return [element]
    shapes = (*map(integer, (8, 16, 32, 64)), *c_floats(writer))
    return [it for it in shapes if it.bits <= 2 * element.bits and writer.swarm.supports("load", element, it)]


def overlaid(writer: Writer, loop: Loop, element: Shape) -> None:
    """Plain bytes, accessed as several types at offsets that need not be multiples of any."""
    choices, stride = writer.choices, writer.choices.pick((1, 2, 4, 4, 8, 8, 6, 12))
    arrays = [loop.array(I8, stride + 1) for _ in range(choices.pick((1, 1, 2)))]
    sizes = [size for size in (1, 2, 4, 8) if size <= 2 * stride]
    shapes, direction = [integer(8 * choices.pick(sizes)) for _ in range(2)], choices.pick((1, 1, 1, -1))

    def place() -> tuple[Array, Value | int]:
        offset = choices.pick((0, 0, stride, stride, choices.below(stride + 1), choices.below(MOST_OFFSET)))
        return loop.place(choices.pick(arrays), offset, stride * direction)

    values = [converted(writer, loop.trip, element)]
    for _ in range(choices.between(2, 4)):
        if choices.chance(0.5):
            values.append(memory.load_at(writer, *place(), choices.pick(shapes)))
        else:
            value = worked(writer, values[-1], values, choices.below(2))
            memory.store_at(writer, *place(), converted(writer, value, choices.pick(shapes)))


def dependent(writer: Writer, loop: Loop, element: Shape) -> None:
    """Statements that reach what other trips have written, at distances around those of a vector."""
    choices = writer.choices
    arrays = [loop.array(element, 2) for _ in range(choices.between(1, 3))]
    stride = choices.pick((1, 1, 1, 2, -1))

    def place() -> tuple[Array, Value | int]:
        offset = choices.pick((0, 0, 0, 1, 2, 3, 4, 7, 8))
        return loop.place(
            choices.pick(arrays), offset, choices.pick((1, 2, -1)) if choices.chance(0.1) else stride
        )

    def shape() -> Shape:
        return choices.pick(views(writer, element)) if choices.chance(0.1) else element

    for _ in range(choices.between(1, 3)):
        values = [memory.load_at(writer, *place(), shape()) for _ in range(choices.between(1, 2))]
        memory.store_at(writer, *place(), converted(writer, result_of(writer, values), shape()))
    if choices.chance(0.15):
        _intrude(writer, loop, arrays, writer.invariant(element))
