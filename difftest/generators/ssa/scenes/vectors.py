"""Vectors that are used a lane at a time, in registers and in memory, and shuffles around operations."""

from collections.abc import Callable

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import begin, small_constant
from difftest.generators.ssa.arrays import new_array
from difftest.generators.ssa.expressions import operate, shuffled
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import I8, I32, Array, Value, integer, stride_of, with_lanes
from difftest.generators.ssa.swarm import Menu
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Shape

_BINARY = ("add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "udiv", "srem", "smin", "umax")
_FLOAT_BINARY = ("fadd", "fsub", "fmul", "fdiv")


def _vector_shape(writer: Writer) -> Shape:
    lane = begin(writer, 0.4)
    count = min(writer.choices.pick((128, 128, 128, 256, 64)) // lane.bits, 16)
    writer.shapes = [
        with_lanes(lane, writer.choices.pick((2, 3)) if count < 2 or writer.choices.chance(0.1) else count)
    ]
    return writer.shapes[0]


def _lane(writer: Writer, count: int) -> Value:
    """A literal, or one that is provably or only truly in range."""
    kind = writer.choices.below(8)
    if kind == 7:
        return writer.param_among(I32, range(count))
    if kind == 6:
        return writer.compute("and", writer.invariant(I32, 0), (1 << count.bit_length() - 1) - 1)
    return writer.number(I32, writer.choices.below(count))


def _extracted(writer: Writer, vector: Value, index: Value | None = None) -> Value:
    count = vector.shape.lanes or 1
    return writer.hidden(
        "extractelement", [vector, index or _lane(writer, count)], vector.shape.lane, numbers=(count,)
    )


def _inserted(writer: Writer, vector: Value, lane: Value, index: Value | None = None) -> Value:
    count = vector.shape.lanes or 1
    return writer.hidden(
        "insertelement", [vector, index or _lane(writer, count), lane], vector.shape, numbers=(count,)
    )


def _place(writer: Writer, shape: Shape) -> Array:
    size = stride_of(shape)
    return new_array(
        writer, I8, size * writer.choices.pick((1, 2)), align=writer.choices.pick((size, 1, size))
    )


def in_memory(writer: Writer) -> None:
    """A whole vector is loaded or stored for the sake of a lane. The lanes may be smaller than a byte."""
    choices, shape = writer.choices, _vector_shape(writer)
    if choices.chance(0.3):
        width = choices.pick((1, 1, 2, 4, 12, 24)) if writer.swarm.can(Ability.ODD_WIDTHS) else 1
        shape = integer(width, choices.pick((8, 16)) if width == 1 else 4 if width < 8 else 2)
    place, kind = _place(writer, shape), choices.below(5)

    def intrude() -> None:
        if choices.chance(0.25):
            other = place if choices.chance(0.5) else _place(writer, shape)
            memory.store_at(writer, other, choices.below(shape.bits // 8), writer.invariant(I8))

    if kind == 4 and memory.is_storable(shape):
        lane = memory.load_at(writer, place, choices.below(2) * shape.lane_bits // 8, shape.lane)
        writer.apply("splat", [lane], shape)
    else:
        vector = memory.load_at(writer, place, 0, shape)
        intrude()
        if kind < 2:
            memory.store_at(writer, place, 0, _inserted(writer, vector, writer.invariant(shape.lane)))
        elif kind == 3 and memory.is_storable(shape):
            writer.offer(shuffled(writer, vector, vector))
        else:
            for _ in range(choices.between(1, 2)):
                writer.offer(_extracted(writer, vector))
                intrude()
    finish(writer)


def _operation(writer: Writer, shape: Shape) -> Callable[[Value, Value], Value]:
    """A binary operator or a comparison, to use more than once."""
    if writer.choices.chance(0.2):
        predicate = writer.predicate(shape)
        return lambda left, right: writer.test(predicate, left, right)
    name = writer.one_of(_FLOAT_BINARY if shape.is_float else _BINARY, shape)
    return lambda left, right: writer.compute(name, left, right)


def _on_lanes(writer: Writer, shape: Shape) -> Value:
    choices, vectors = writer.choices, [writer.invariant(shape, 0) for _ in range(2)]
    index = writer.number(I32, choices.below(shape.lanes or 1)) if choices.chance(0.6) else None
    value = _operation(writer, shape)(*(_extracted(writer, vector, index) for vector in vectors))
    is_put_back = value.shape == shape.lane and choices.chance(0.5)
    return _inserted(writer, choices.pick(vectors), value, index) if is_put_back else value


def _on_insertions(writer: Writer, shape: Shape) -> Value:
    choices, index = writer.choices, writer.number(I32, writer.choices.below(shape.lanes or 1))
    operands = [
        _inserted(writer, writer.invariant(shape, 0.9), writer.invariant(shape.lane, 0), index),
        _inserted(writer, writer.literal(shape), writer.invariant(shape.lane, 0), index)
        if choices.chance(0.6)
        else small_constant(writer, shape),
    ]
    return _operation(writer, shape)(*operands[:: choices.pick((1, -1))])


def _shuffle_of_twins(writer: Writer, shape: Shape) -> Value:
    choices, shared, operation = writer.choices, writer.invariant(shape, 0), _operation(writer, shape)
    other, signed, kind = (
        integer(choices.pick((8, 16, 32)), shape.lanes),
        choices.chance(0.5),
        choices.below(5),
    )

    def half() -> Value:
        vector = writer.invariant(shape, 0)
        if kind == 4 and not shape.is_float:
            return writer.resize(writer.invariant(other, 0), shape, signed=signed != choices.chance(0.15))
        if kind == 3:
            return writer.hidden(
                "select", [writer.test(writer.predicate(shape), vector, shared), vector, shared]
            )
        return operation(*[vector, shared][:: choices.pick((1, 1, -1))])

    return shuffled(writer, half(), half())


def _between_shuffles(writer: Writer, shape: Shape) -> Value:
    count, vectors = shape.lanes or 1, [writer.invariant(shape, 0) for _ in range(2)]
    mask = tuple(writer.choices.sample(range(count), count))
    operands = [writer.hidden("shufflevector", [it, it], numbers=mask) for it in vectors]
    value = _operation(writer, shape)(*operands)
    if writer.choices.chance(0.4):
        return operate(writer, value, Menu.LANES)
    return writer.hidden("shufflevector", [value, value], numbers=tuple(map(mask.index, range(count))))


def _halving(writer: Writer, shape: Shape) -> Value:
    """A reduction that is spelled with shuffles."""
    count, value, operation = shape.lanes or 1, writer.invariant(shape, 0), _operation(writer, shape)
    distance = count // 2
    while distance and value.shape == shape:
        mask = tuple((lane + distance) % count for lane in range(count))
        value = operation(value, writer.hidden("shufflevector", [value, value], numbers=mask))
        distance //= 2
    return _extracted(writer, value, writer.number(I32, 0))


def in_registers(writer: Writer) -> None:
    choices, shape = writer.choices, _vector_shape(writer)
    ways = (
        _on_lanes,
        _on_lanes,
        _on_insertions,
        _shuffle_of_twins,
        _shuffle_of_twins,
        _between_shuffles,
        _halving,
    )
    value = writer.offer(choices.pick(ways)(writer, shape))
    if choices.chance(0.3):
        operate(writer, value, Menu.LANES)
    finish(writer)
