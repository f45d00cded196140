"""Long ways to spell what is one instruction, exactly or with a number that is off."""

from difftest.generators.ssa import memory
from difftest.generators.ssa.branches import choose
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import ADDRESS, I8, I32, I64, Global, Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import ones, wrap

_DE_BRUIJN = {32: 0x077CB531, 64: 0x0218A392CD3D5DBF}


def _count_of_ones(writer: Writer, value: Value) -> Value:
    compute, width = writer.compute, value.shape.bits

    def masked(value: Value, byte: int) -> Value:
        return compute("and", value, lanes.splat(byte, 8, width // 8))

    value = compute("sub", value, masked(compute("lshr", value, 1), 0x55))
    value = compute("add", masked(value, 0x33), masked(compute("lshr", value, 2), 0x33))
    value = masked(compute("add", compute("lshr", value, 4), value), 0x0F)
    return compute("lshr", compute("mul", value, lanes.splat(1, 8, width // 8)), width - 8)


def _lowest_one(writer: Writer, value: Value) -> Value:
    """Its place, from a table."""
    value = value if value.shape.bits in _DE_BRUIJN else writer.resize(value, I32)
    width, choices = value.shape.bits, writer.choices
    factor, shift = _DE_BRUIJN[width], width - (width - 1).bit_length()
    places = sorted(range(width), key=lambda place: wrap(factor << place, width) >> shift)
    table = Global(ADDRESS, choices.pick((I8, I32)), width, False, tuple(places))
    writer.sketch.globals.append(table)
    lowest = writer.compute("and", writer.compute("sub", writer.number(value.shape, 0), value), value)
    index = writer.compute("lshr", writer.compute("mul", lowest, factor), shift)
    return memory.load_at(writer, table, writer.resize(index, I64))


def _guarded_funnel(writer: Writer, value: Value) -> Value:
    """A branch keeps the count from 0, where the other shift would be too far."""
    choices, shape = writer.choices, value.shape
    count, other = (
        writer.param_among(shape, (0, 0, 1, 5, shape.bits - 1)),
        choices.pick((value, writer.invariant(shape, 0))),
    )
    first, second = ("shl", "lshr")[:: choices.pick((1, -1))]

    def shifted() -> list[Value]:
        rest = writer.compute(second, other, writer.compute("sub", writer.number(shape, shape.bits), count))
        return [writer.compute("or", writer.compute(first, value, count), rest)]

    return choose(writer, writer.test("eq", count, 0), [lambda: [value], shifted])[0]


def _some_bits(writer: Writer, value: Value) -> Value:
    """Whether any or all of them are set."""
    choices, total = writer.choices, value
    name = choices.pick(("or", "and"))
    for _ in range(choices.between(2, 4)):
        total = writer.compute(name, total, writer.compute("lshr", value, choices.below(value.shape.bits)))
    return writer.compute("and", total, 1)


def _reversal(writer: Writer, value: Value) -> Value:
    """Of bits, of bytes or of something between, by swapping ever larger neighbours."""
    width, size = value.shape.bits, writer.choices.pick((1, 1, 8, 8, 2))
    while size < width:
        mask = lanes.splat(ones(size), 2 * size, width // (2 * size))
        down = writer.compute("and", writer.compute("lshr", value, size), mask)
        value = writer.compute("or", down, writer.compute("shl", writer.compute("and", value, mask), size))
        size *= 2
    return value


def _high_product(writer: Writer, value: Value) -> Value:
    """The upper half, from the products of the halves."""
    compute, half = writer.compute, value.shape.bits // 2

    def halves(whole: Value) -> tuple[Value, Value]:
        return compute("and", whole, ones(half)), compute("lshr", whole, half)

    (low, high), (other_low, other_high) = halves(value), halves(writer.invariant(value.shape, 0))
    first = compute(
        "add", compute("mul", high, other_low), compute("lshr", compute("mul", low, other_low), half)
    )
    kept, carry = halves(first)
    second = compute("add", kept, compute("mul", low, other_high))
    return compute(
        "add", compute("add", carry, compute("mul", high, other_high)), compute("lshr", second, half)
    )


def trick(writer: Writer) -> None:
    choices = writer.choices
    writer.shapes = [shape := integer(choices.pick((32, 32, 64, 16)))]
    tricks = (_count_of_ones, _lowest_one, _guarded_funnel, _some_bits, _reversal, _high_product)
    writer.offer(choices.pick(tricks)(writer, writer.param(shape)))
    finish(writer)
