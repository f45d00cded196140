"""Loops that are a call of the C library or one instruction in disguise, or very nearly."""

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import begin, condition, scalar
from difftest.generators.ssa.arrays import filled_global, new_array
from difftest.generators.ssa.branches import choose
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.counting import (
    index_shape,
    many_trips,
    over_indices,
    trip_count,
    upwards,
)
from difftest.generators.ssa.kernels.loop import Loop, looping, reach, until
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import (
    I8,
    I32,
    I64,
    Array,
    Constant,
    Value,
    integer,
    stride_of,
)
from difftest.generators.ssa.storage import APART
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import ones
from difftest.ir.target import TARGET
from difftest.model.values import Shape

_MOST_TRIPS = 19  # these are not vectorised, but replaced
_POLYNOMIALS = (0xEDB88320, 0x04C11DB7, 0xA001, 0x1021, 0x8C, 0x07)


def filling_value(writer: Writer, shape: Shape) -> Value:
    """Mostly one whose bytes are all the same."""
    choices = writer.choices
    if shape == I8 or choices.chance(0.1):
        return writer.invariant(shape, 0.5)
    return Constant(
        shape,
        lanes.splat(choices.pick((0, 0, 0xFF, choices.bits(8))), 8, -(-shape.bits // 8)) & ones(shape.bits),
    )


def _bystander(writer: Writer, loop: Loop, array: Array) -> None:
    """Another access, which may forbid the replacement."""
    choices = writer.choices
    if choices.chance(0.12):
        array = array if choices.chance(0.5) else loop.array(array.element)
        place = (
            loop.place(array, choices.below(3))
            if choices.chance(0.6)
            else (array, choices.below(_MOST_TRIPS))
        )
        if choices.chance(0.6):
            memory.load_at(writer, *place)
        else:
            memory.store_at(writer, *place, writer.invariant(array.element))


def _fill_trip(writer: Writer, loop: Loop, array: Array) -> None:
    choices, element, count = writer.choices, array.element, writer.choices.pick((1, 1, 1, 2, 3, 4))
    stride = count * choices.pick((1, 1, 1, -1))
    if choices.chance(0.2) and array.is_dense and writer.swarm.offers("fill"):
        row = memory.part_at(writer, *loop.place(array, 0, stride), count + 1)
        size = count * array.stride + choices.pick((0, 0, 0, 0, -1, 1))
        writer.effect("fill", [row, filling_value(writer, I8), Constant(I64, size)])
        return
    value = filling_value(writer, element)
    for field in choices.sample(range(count), max(count - choices.chance(0.1), 1)):
        loop.store(array, filling_value(writer, element) if choices.chance(0.08) else value, field, stride)


def fills(writer: Writer) -> None:
    element, most = begin(writer, 0.2, odd_share=0.08), min(many_trips(writer), _MOST_TRIPS)
    array = new_array(writer, element, reach(most, 4))
    with looping(writer, over_indices(writer, most, plain_share=0.7)) as loop:
        _bystander(writer, loop, array)
        _fill_trip(writer, loop, array)
        _bystander(writer, loop, array)
    finish(writer)


def copies(writer: Writer) -> None:
    """From another array, or within one, forwards or back."""
    choices, element, most = (
        writer.choices,
        begin(writer, 0.2, odd_share=0.08),
        min(many_trips(writer), _MOST_TRIPS),
    )
    count = choices.pick((1, 1, 1, 1, 2, 3))
    target, stride = new_array(writer, element, reach(most, count)), count * choices.pick((1, 1, -1))
    source = target if choices.chance(0.35) else filled_global(writer, element, target.length)
    offsets = choices.sample((0, 1, 2, 4), 2)
    offsets = sorted(offsets, reverse=stride < 0) if choices.chance(0.7) else offsets
    with looping(writer, over_indices(writer, most, plain_share=0.7)) as loop:
        _bystander(writer, loop, source)
        if count > 1 and target.is_dense and writer.swarm.offers("copy"):
            rows = [
                memory.part_at(writer, *loop.place(array, offset, stride), count)
                for array, offset in zip((target, source), offsets, strict=True)
            ]
            size = count * stride_of(element) - choices.chance(0.1)
            writer.effect("copy", [*rows, Constant(I64, size)], APART)
        else:
            value = loop.load(source, offsets[1], -stride if choices.chance(0.05) else stride)
            loop.store(target, value, offsets[0], stride)
            if choices.chance(0.1):
                choices.pick((loop.absorb, loop.keep_last))(value)
        _bystander(writer, loop, choices.pick((source, target)))
    finish(writer)


def _text(writer: Writer, element: Shape, most: int) -> Array:
    """Elements that are not 0, though some of their bytes are, and then a 0. They may be misaligned."""
    choices = writer.choices
    is_packed = writer.swarm.can(Ability.VIEWS) and choices.chance(0.4)
    size = stride_of(element)
    whole = (
        filled_global(writer, I8, (most + 2) * size)
        if is_packed
        else filled_global(writer, element, most + 2)
    )
    skipped = choices.below(size + 1) if is_packed else 0
    letters = [choices.bits(choices.pick((7, element.bits))) or 1 for _ in range(most)]
    if is_packed:
        data = bytes(skipped) + b"".join(it.to_bytes(size, TARGET.byte_order) for it in letters)
        letters = list(data)
    whole.contents = (*letters, *[0] * (whole.length - len(letters)))
    starts = [skipped + count * size // whole.stride for count in (0, 0, 1, 2, most // 2, most - 1, most)]
    start = writer.param_among(I64, starts)
    text = memory.stepped(writer, whole, start)
    return memory.part_at(writer, text, 0, 1, element)


def scans(writer: Writer) -> None:
    """For the end of a string of bytes or of wider characters."""
    choices, element = writer.choices, integer(writer.choices.pick((8, 8, 32, 32, 16)))
    begin(writer, 0)
    text, by_pointer = _text(writer, element, many_trips(writer)), choices.chance(0.5)
    text.align = min(text.alignment, text.stride)
    predicate = "ne" if choices.chance(0.9) else "sgt"

    def trip(values: list[Value]) -> tuple[Value, list[Value]]:
        at, *counts = values
        following: Value
        if isinstance(at, Array):
            here, following = at, memory.stepped(writer, at, 1)
        else:
            here = memory.stepped(writer, text, writer.resize(at, I64, signed=choices.chance(0.3)))
            following = writer.compute("add", at, 1)
        goes_on = writer.test(predicate, memory.load_at(writer, here, 0), 0)
        return goes_on, [
            following,
            *(writer.compute("add", it, choices.pick((1, 1, 2, -1))) for it in counts),
        ]

    start = text if by_pointer else Constant(choices.pick((I64, I64, I32)), 0)
    counts = [writer.invariant(scalar(writer), 0.6) for _ in range(choices.pick((0, 0, 1)))]
    end, *counts = until(writer, [start, *counts], trip)
    for value in (writer.hidden("distance", [end, text], I64) if by_pointer else end, *counts):
        writer.offer(value)
    finish(writer)


def searches(writer: Writer) -> None:
    """For an element, or for where two arrays differ. The loop leaves there, or at its end."""
    choices, element, most = writer.choices, begin(writer, 0.1), many_trips(writer)
    first = filled_global(writer, element, reach(most))
    places = [choices.pick((choices.below(most), most - 1, most)) for _ in range(3)]
    count = trip_count(writer, index_shape(writer, most), most, known_share=0.6)
    with looping(writer, upwards(writer, count, most)) as loop:
        value, kind = loop.load(first), choices.below(4)
        if kind == 0 and not element.is_float:
            second = filled_global(writer, element, first.length)
            second.contents = tuple(bits ^ (at in places) for at, bits in enumerate(first.contents))
            found = writer.test("ne", value, loop.load(second))
        elif kind == 1:
            found = condition(writer, value)
        else:
            wanted = writer.param_among(element, [first.contents[at] for at in places])
            found = writer.test("oeq" if element.is_float else "eq", value, wanted)
        if choices.chance(0.3):
            loop.keep_last(value)
        loop.show(loop.counter)
        loop.leave_if(found)
        if choices.chance(0.15):
            loop.emit(value)
    finish(writer)


def bit_counts(writer: Writer) -> None:
    """Shifts or clears bits until none is left, or until one is set or the value is small, and counts."""
    choices, shape = writer.choices, integer(writer.choices.pick((32, 32, 64, 16, 8)))
    begin(writer, 0)
    number, kind = writer.param(shape), min(choices.below(9), 7)
    name = choices.pick(("lshr", "lshr", "shl", "ashr"))
    by, tests_old = 2 if choices.chance(0.05) else 1, choices.chance(0.2)
    if name == "ashr" and choices.chance(0.7):
        number = writer.compute("lshr", number, 1)
    if kind == 5:
        name, bit = "shl", choices.pick((shape.bits - 1, choices.below(shape.bits)))
        number = writer.compute("or", number, 1 << choices.below(bit + 1))
        place = writer.param_among(shape, range(bit, shape.bits))
        mask = writer.compute("shl", writer.number(shape, 1), place) if choices.chance(0.4) else 1 << bit

    def trip(values: list[Value]) -> tuple[Value, list[Value]]:
        old, count = values
        new = (
            writer.compute("and", old, writer.compute("add", old, -1))
            if kind < 2
            else writer.compute(name, old, by)
        )
        counted = writer.compute("add", count, choices.pick((1, 1, 1, -1)))
        if kind == 5:
            goes_on = writer.test("eq", writer.compute("and", old, mask), 0)
        elif kind == 6:
            goes_on = writer.test("ugt", old, choices.pick((1, 3, 2, 7)))
        elif kind == 7:
            goes_on = writer.test("ne", writer.compute(name, number, writer.resize(count, shape)), 0)
        else:
            goes_on = writer.test("ne", old if tests_old else new, 0)
        return goes_on, [new, counted]

    start = (
        writer.invariant(choices.pick((I32, shape)), 0.5)
        if kind != 7 and choices.chance(0.3)
        else Constant(shape if kind == 7 else I32, 0)
    )

    def count_bits() -> list[Value]:
        return until(writer, [number, start], trip)

    is_guarded = choices.chance(0.7)
    left, count = (
        choose(writer, writer.test("ne", number, 0), [count_bits, lambda: [number, start]])
        if is_guarded
        else count_bits()
    )
    for value in (count, left)[: 1 + choices.chance(0.3)]:
        writer.offer(value)
    finish(writer)


def checksums(writer: Writer) -> None:
    """A cyclic redundancy check, bit by bit from either end."""
    choices, shape = writer.choices, integer(writer.choices.pick((32, 16, 8)))
    writer.flag_share, from_top = 0, choices.chance(0.5)
    polynomial, shift = writer.number(shape, choices.pick(_POLYNOMIALS) | 1), "shl" if from_top else "lshr"
    data_shape, trips = choices.pick((shape, I8)), choices.pick((8, 8, 8, 16, 7))
    with looping(writer, upwards(writer, Constant(choices.pick((I32, I8)), trips), trips)) as loop:
        tested = check = loop.carry(writer.param(shape))
        if choices.chance(0.6):
            data = loop.carry(writer.param(data_shape), is_shown=choices.chance(0.1))
            tested = writer.compute("xor", check, writer.resize(data, shape))
            loop.pass_on(data, writer.compute(shift, data, 1))
        is_clear = (
            writer.test("sgt", tested, -1)
            if from_top
            else writer.test("eq", writer.compute("and", tested, 1), 0)
        )
        shifted = writer.compute(shift, check, 1)
        loop.pass_on(
            check, writer.hidden("select", [is_clear, shifted, writer.compute("xor", shifted, polynomial)])
        )
    finish(writer)
