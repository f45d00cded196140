"""How a loop counts."""

import operator
from dataclasses import dataclass, replace

from difftest.generators.ssa import memory
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.sketch import I8, I32, I64, Array, Constant, Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import sign_bit, signed, wrap
from difftest.model.values import Shape

_INDEX_SHAPES = (I64, I64, I64, I64, I32, I32, I32, integer(16), I8)
_LONG_TRIPS = (67, 35, 67, 19, 35, 131)  # a few more than some vector loop does in its turns
_RELATIONS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge, "ne": operator.ne}
_ATTEMPTS = 12
_MOST_FLOAT_TRIPS = 250  # more than LLVM simulates or unrolls


@dataclass(frozen=True, slots=True)
class Counting:
    """The loop goes on while `counter predicate limit`, and each trip ends with `counter += step`."""

    start: Value
    predicate: str
    limit: Value
    step: Value
    most: int  # trips
    is_index: bool = False  # the counter stays from 0 to `most`
    is_entered: bool = False  # the first test is sure to hold
    is_signed: bool = False  # how the counter is extended, if the limit is wider

    def test(self, writer: Writer, counter: Value, predicate: str = "") -> Value:
        if counter.shape != self.limit.shape:
            counter = writer.resize(counter, self.limit.shape, signed=self.is_signed)
        return writer.test(predicate or self.predicate, counter, self.limit)

    def advance(self, writer: Writer, counter: Value) -> Value:
        if isinstance(counter, Array):
            return memory.stepped(writer, counter, self.step)
        return writer.compute("fadd" if counter.shape.is_float else "add", counter, self.step)


def many_trips(writer: Writer) -> int:
    is_long = writer.swarm.has_long_loops and writer.repeats == 1
    return writer.choices.pick(_LONG_TRIPS) if is_long else few_trips(writer)


def few_trips(writer: Writer) -> int:
    return writer.choices.pick((4, 3, 6, 9) if writer.repeats < 8 else (2, 3))


def index_shape(writer: Writer, most: int) -> Shape:
    shape = writer.choices.pick(_INDEX_SHAPES)
    return shape if most + 8 < sign_bit(shape.bits) else I32


def trip_count(writer: Writer, shape: Shape, most: int, known_share: float = 0.3) -> Value:
    """A literal, or a value whose range an optimiser can prove, or one of which it knows nothing."""
    choices = writer.choices
    if choices.chance(known_share):
        return writer.number(
            shape, choices.pick((most, max(most - 3, 1), choices.between(most // 4 + 1, most)))
        )
    if not writer.picks_arguments:
        return writer.compute("and", writer.invariant(shape, 0), (1 << (most + 1).bit_length() - 1) - 1)
    narrow = index_shape(writer, most)
    count = Value(narrow if narrow.bits < shape.bits and choices.chance(0.4) else shape)
    writer.function.params.append(count)
    writer.trip_counts[count] = most
    if choices.chance(0.15):
        count = writer.compute("and", count, (1 << most.bit_length()) - choices.pick((1, 1, 4)))
        count = writer.hidden(
            "select", [writer.test("ult", count, most), count, writer.number(count.shape, most)]
        )
    return writer.resize(count, shape, signed=choices.chance(0.4))


def upwards(writer: Writer, count: Value, most: int) -> Counting:
    """From 0 by 1."""
    zero, one = (writer.number(count.shape, number) for number in (0, 1))
    is_entered = isinstance(count, Constant) and count.bits > 0
    predicate = writer.choices.pick(("slt", "ult", "ne", "slt"))
    return Counting(zero, predicate, count, one, most, is_index=True, is_entered=is_entered)


def over_indices(
    writer: Writer, most: int, *, plain_share: float = 0.6, known_share: float = 0.3
) -> Counting:
    """Mostly from 0 by 1; else down, from elsewhere, by more, or up to and with the limit."""
    choices, shape = writer.choices, index_shape(writer, most)
    count, kind = trip_count(writer, shape, most, known_share), choices.below(5)
    if choices.chance(plain_share):
        counting = upwards(writer, count, most)
        return counting if counting.is_entered or choices.chance(0.5) else _widened(writer, counting)
    if kind < 2:
        predicate = choices.pick(("sgt", "ne", "ugt", "sge"))
        return Counting(count, predicate, Constant(shape, 0), writer.number(shape, -1), most, is_index=True)
    start = (
        writer.param_among(shape, (0, 1, 2, 3, 5)) if kind == 2 else writer.number(shape, choices.below(4))
    )
    step = writer.number(shape, choices.pick((2, 2, 3, 4)) if kind == 3 else 1)
    return Counting(start, choices.pick(("slt", "ult", "sle", "ule")), count, step, most, is_index=True)


def over_addresses(writer: Writer, array: Array, most: int) -> Counting:
    """A pointer runs to the end of a part of the array."""
    end = memory.stepped(writer, array, trip_count(writer, I64, most))
    return Counting(array, writer.choices.pick(("ne", "ult")), end, Constant(I64, 1), most)


def _ends_within(most: int, start: int, predicate: str, limit: int, step: int, width: int) -> bool:
    read = signed if predicate[0] == "s" else wrap
    holds, limit = _RELATIONS[predicate[-2:]], read(wrap(limit, width), width)
    return not all(holds(read(wrap(start + trip * step, width), width), limit) for trip in range(most + 1))


def _wild_numbers(writer: Writer, width: int, most: int) -> tuple[int, str, int, int]:
    choices, shape = writer.choices, integer(width)
    for _ in range(_ATTEMPTS):
        size = choices.pick((1, 1, choices.between(2, 9), 1 << choices.below(width), choices.bits(width) | 1))
        step, trips = size * choices.pick((1, -1)), choices.between(0, most)
        edge = choices.pick((0, sign_bit(width), 1 << width // 2, sign_bit(max(width // 2, 1)), 256))
        start = choices.pick((0, edge - step * choices.below(trips + 2), writer.pool.draw(shape)))
        limit = start + trips * step + choices.pick((0, 0, 1, -1, -step // 2))
        usual = ("slt", "ult", "sle", "ule") if step > 0 else ("sgt", "ugt", "sge", "uge")
        predicate = choices.pick((*usual, *usual, "ne", "ne", "slt", "ult", "sgt", "ugt"))
        if _ends_within(most, start, predicate, limit, step, width):
            return start, predicate, limit, step
    return 0, "ne", 1, 1


def wildly(writer: Writer, most: int) -> Counting:
    """By any step and across any edge of the type. One of its numbers may be known only at run time."""
    choices = writer.choices
    width = choices.pick((32, 8, 64, 16, 8, 32, writer.swarm.integer_width()))
    shape = integer(width if width > 2 else 8)
    start, predicate, limit, step = _wild_numbers(writer, shape.bits, most)
    numbers = [start, limit, step]
    values: list[Value] = [writer.constant(shape, wrap(number, shape.bits)) for number in numbers]
    if choices.chance(0.65):
        at = choices.pick((1, 1, 0, 1, 0, 2))
        shifts = (1, -1, 2, step, -step, -2 * step, 3 * step, limit - start, start - limit)
        tried = ([*numbers[:at], numbers[at] + shift, *numbers[at + 1 :]] for shift in (0, *shifts))
        ending = [
            each[at] for each in tried if _ends_within(most, each[0], predicate, each[1], each[2], shape.bits)
        ]
        values[at] = writer.param_among(shape, ending)
    return _widened(writer, Counting(values[0], predicate, values[1], values[2], most))


def _widened(writer: Writer, counting: Counting) -> Counting:
    """Now and then the counter is compared in a wider type, as C does with a short one."""
    choices, limit = writer.choices, counting.limit
    if limit.shape.bits >= I64.bits or not choices.chance(0.2):
        return counting
    is_signed = (counting.predicate[0] == "s") != choices.chance(0.2)
    wide = choices.pick([it for it in (I32, I64) if it.bits > limit.shape.bits])
    read = signed if is_signed else wrap
    if limit in writer.trip_counts:
        limit = trip_count(writer, wide, counting.most)
    elif limit in writer.candidates:
        limit = writer.param_among(wide, [read(it, limit.shape.bits) for it in writer.candidates[limit]])
    else:
        limit = writer.resize(limit, wide, signed=is_signed)
    return replace(counting, limit=limit, is_signed=is_signed)


def by_floats(writer: Writer, shape: Shape) -> Counting:
    """Mostly in whole numbers: small ones, or those where the float or an `int` runs out of bits."""
    choices, form = writer.choices, FORMAT_OF_WIDTH[shape.bits]
    most = _MOST_FLOAT_TRIPS if writer.swarm.has_long_loops else few_trips(writer)
    for _ in range(_ATTEMPTS):
        step, trips = choices.between(1, 9) * choices.pick((1, 1, -1)), choices.between(1, most * 2 // 3)
        precise = 2 << form.fraction_bits
        edge = choices.pick((0, precise, precise, 2 * precise, sign_bit(I32.bits))) * choices.pick((1, 1, -1))
        start = edge - step * choices.below(trips + 1) if edge or choices.chance(0.5) else 0
        limit, parts = start + step * trips + choices.pick((0, 0, 1, -1)), choices.pick((1, 1, 1, 1, 2, 10))
        first, end, by = (form.from_ratio(number, parts) for number in (start, limit, step))
        relation = choices.pick(("lt", "le", "ne", "lt") if step > 0 else ("gt", "ge", "ne", "gt"))
        counter, bound = first, form.exact(end)
        for _ in range(most):
            counter = form.add(counter, by)
            if not _RELATIONS[relation](form.exact(counter), bound):
                predicate = (
                    choices.pick("ou" if writer.swarm.can(Ability.UNORDERED_COMPARES) else "o") + relation
                )
                is_entered = _RELATIONS[relation](form.exact(first), bound)
                values = [Constant(shape, bits) for bits in (first, end, by)]
                return Counting(values[0], predicate, values[1], values[2], most, is_entered=is_entered)
    return Counting(Constant(shape, 0), "olt", Constant(shape, form.one), Constant(shape, form.one), 1)
