"""Internal globals, used so simply that an optimiser may fold, shrink or split them."""

from collections.abc import Callable
from functools import partial

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import begin, combined, scalar, small_constant
from difftest.generators.ssa.arrays import filled_global
from difftest.generators.ssa.branches import choose
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.counting import upwards
from difftest.generators.ssa.kernels.idioms import filling_value
from difftest.generators.ssa.kernels.loop import looping
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import (
    BOOL,
    I8,
    I32,
    I64,
    NULL,
    Array,
    Constant,
    Exposure,
    Global,
    Role,
    Value,
)
from difftest.generators.ssa.statements import call_host, invoke
from difftest.generators.ssa.storage import APART
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Shape


def _hidden_global(writer: Writer, shape: Shape, length: int) -> Global:
    array = filled_global(writer, shape, length)
    array.observed = False
    zeros = writer.choices.pick((0, 0, length, length, writer.choices.below(length)))
    array.contents = (0,) * zeros + array.contents[zeros:]
    return array


def _view(writer: Writer, array: Array, index: int) -> Shape:
    """Mostly an element, else a part of one or more than one."""
    shape = scalar(writer, 0.3)
    fits = shape.bits <= (array.length - index) * array.element.bits
    is_viewed = (
        fits
        and writer.swarm.can(Ability.VIEWS)
        and writer.choices.chance(0.7 if array.element == I8 else 0.2)
    )
    return shape if is_viewed else array.element


def _load(writer: Writer, array: Array) -> Value:
    index = writer.choices.below(array.length)
    return memory.load_at(writer, array, index, _view(writer, array, index))


def _anywhere(writer: Writer, act: Callable[[Writer], None]) -> None:
    """Here, on some calls only, or in a helper."""
    choices, kind = writer.choices, writer.choices.below(4)
    if kind == 3:
        helper = writer.helper(choices.pick(list(Exposure)))
        act(helper)
        helper.function.results = helper.leftovers()[:1]
        invoke(writer, helper.function, [writer.invariant(param.shape) for param in helper.function.params])
    elif kind:
        for result in choose(writer, writer.invariant(BOOL, 0), [partial(act, writer), list]):
            writer.offer(result)
    else:
        act(writer)


def _variable(writer: Writer) -> None:
    """It is never set, set to what it was, to one literal or to two, or to anything."""
    choices, shape = writer.choices, writer.shape()
    array, kind = _hidden_global(writer, shape, choices.pick((1, 1, 1, 2, 4))), choices.below(6)
    literals = [small_constant(writer, shape) for _ in range(1 + (kind == 4))]

    def store(writer: Writer) -> None:
        index = choices.below(array.length)
        if kind == 5:
            value = writer.invariant(_view(writer, array, index), 0.2)
        else:
            value = Constant(shape, array.contents[index]) if kind == 1 else choices.pick(literals)
        memory.store_at(writer, array, index, value)

    def load(writer: Writer) -> None:
        _load(writer, array)

    acts = [load] * choices.between(1, 2) + [store] * (choices.between(1, 2) if kind else 0)
    for act in choices.sample(acts, len(acts)):
        _anywhere(writer, act)


def _pointer_variable(writer: Writer) -> None:
    """It is null or points to one object, until it is set to another."""
    choices, shape = writer.choices, writer.shape()
    first, second = (filled_global(writer, shape, 2) for _ in range(2))
    slot = memory.new_slot(writer)
    if choices.chance(0.5):
        slot.links[0] = first, 0

    def use() -> list[Value]:
        old = memory.load_at(writer, pointer, choices.below(2))
        memory.store_at(writer, pointer, choices.below(2), combined(writer, old, writer.invariant(shape)))
        return [old]

    _anywhere(writer, lambda inside: memory.store_at(inside, slot, 0, second))
    pointer = memory.load_pointer(writer, slot, 0, first)
    writer.offer(choose(writer, writer.test("ne", pointer, NULL), [use, lambda: [writer.literal(shape)]])[0])


def _heap_variable(writer: Writer) -> None:
    """It holds the only pointer to a block, which is allocated anew on each call."""
    choices, shape = writer.choices, writer.shape()
    slot = memory.new_slot(writer)
    variant = choices.pick(("malloc", "calloc"))
    block = memory.new_local(writer, shape, choices.pick((1, 2, 4)), set_share=0, variant=variant)
    memory.store_at(writer, slot, 0, block)

    def use(writer: Writer) -> None:
        pointer, index = memory.load_pointer(writer, slot, 0, block), choices.below(block.length)
        memory.store_at(writer, pointer, index, writer.invariant(shape))
        _load(writer, memory.load_pointer(writer, slot, 0, block))

    for _ in range(choices.between(1, 3)):
        _anywhere(writer, use)


def _record(writer: Writer) -> None:
    """Bytes that are accessed as fields of several types, which may overlap, and may be copied or filled."""
    choices, array = writer.choices, _hidden_global(writer, I8, writer.choices.pick((8, 16, 16, 24)))
    array.align, shapes = 8, [scalar(writer, 0.3) for _ in range(choices.between(2, 4))]
    sizes = (shape.bits // 8 for shape in shapes)
    fields = [
        (shape, choices.below(array.length // size) * size) for shape, size in zip(shapes, sizes, strict=True)
    ]

    def access(writer: Writer) -> None:
        (shape, start), kind = choices.pick(fields), choices.below(9)
        if kind == 8 and writer.swarm.offers("fill"):
            size = choices.between(1, array.length - start)
            operands = [
                memory.part_at(writer, array, start, size),
                filling_value(writer, I8),
                Constant(I64, size),
            ]
            writer.effect("fill", operands)
        elif kind < 4:
            memory.store_at(writer, array, start, writer.invariant(shape, 0.6))
        else:
            memory.load_at(writer, array, start, shape)

    for _ in range(choices.between(3, 6)):
        _anywhere(writer, access)


def variables(writer: Writer) -> None:
    begin(writer, 0.3)
    can = writer.swarm.can
    kinds = [
        (_variable, 6),
        (_record, 3 * can(Ability.VIEWS)),
        (_pointer_variable, 2 * can(Ability.POINTERS)),
        (_heap_variable, can(Ability.POINTERS) and can(Ability.LIBRARY)),
    ]
    for _ in range(writer.choices.between(1, 2)):
        writer.choices.weighted(kinds)(writer)
    finish(writer)


def tables(writer: Writer) -> None:
    """A test of an entry of a constant table, which can become a test of the index."""
    choices, shape = writer.choices, begin(writer, 0.2)
    length, stride = choices.pick((4, 8, 5, 16, 32, 33, 64, 65)), choices.pick((1, 1, 1, 2, 3))
    table = filled_global(writer, shape, length * stride, writable=False)
    if choices.chance(0.6):
        few, low, high = table.contents[:3], choices.below(length), choices.below(length) * stride
        is_run = choices.chance(0.5)
        table.contents = tuple(
            few[low <= at <= high] if is_run else choices.pick(few) for at in range(table.length)
        )
    index = writer.resize(
        writer.param_among(choices.pick((I64, I32, I8)), range(length)), I64, signed=choices.chance(0.5)
    )
    if stride > 1:
        index = writer.compute("add", writer.compute("mul", index, stride), choices.below(stride))
    value = memory.load_at(writer, table, index)
    if not shape.is_float and choices.chance(0.2):
        value = writer.compute("and", value, small_constant(writer, shape))
    writer.compare(value, Constant(shape, choices.pick(table.contents)))
    finish(writer)


def constructors(writer: Writer) -> None:
    """They work out what globals start with, which an optimiser may do for them."""
    choices, shape = writer.choices, begin(writer, 0.3)
    shape, unit = (I8, 4) if choices.chance(0.3) else (shape, 1)
    arrays = [
        _hidden_global(writer, shape, unit * choices.pick((1, 2, 4, 8))) for _ in range(choices.between(1, 3))
    ]
    arrays[0].observed = choices.chance(0.5)
    for _ in range(choices.between(1, 2)):
        constructor = writer.helper(role=Role.CONSTRUCTOR)
        constructor.most_params = 0
        for _ in range(choices.between(1, 4)):
            _anywhere(constructor, partial(_initialise, arrays))
            if choices.chance(0.06) and writer.swarm.can(Ability.HOST_CALLS):  # no optimiser can go on
                call_host(constructor)
        writer.written += constructor.written
    for array in arrays * 2:
        _load(writer, array)
    finish(writer)


def _initialise(arrays: list[Global], writer: Writer) -> None:
    choices, array, kind = writer.choices, writer.choices.pick(arrays), writer.choices.below(7)
    index, source = choices.below(array.length), choices.pick(arrays)
    size = writer.number(I64, choices.between(1, min(array.length, source.length)) * array.stride)
    if kind >= 5 and writer.swarm.offers("fill"):
        writer.effect("fill", [array, filling_value(writer, I8), size])
    elif kind == 4 and writer.swarm.offers("copy"):
        writer.effect("copy", [array, source, size], APART)
    elif kind == 3:
        with looping(writer, upwards(writer, Constant(I64, array.length), array.length)) as loop:
            memory.store_at(
                writer,
                array,
                loop.counter,
                combined(writer, small_constant(writer, array.element), loop.counter),
            )
    else:
        value = combined(writer, small_constant(writer, _view(writer, array, index)), _load(writer, source))
        memory.store_at(writer, array, index, value)
