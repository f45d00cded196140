"""Fields of bits that change places, which compilers take for byte swaps, bit reversals and rotates."""

from difftest.generators.ssa.expressions import operate
from difftest.generators.ssa.sketch import Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.integers import ones

_NEEDED = ("shl", "lshr", "ashr", "or", "trunc", "zext", "sext")


def field_moves(writer: Writer) -> Value:
    """Masks are often left out. Whether that matters depends on how much of the result is used."""
    choices = writer.choices
    shape = writer.integer_or_lanes()
    size, count = choices.pick((8, 8, 8, 8, 16, 4, 1)), choices.pick((2, 2, 2, 4))
    if size * count > shape.lane_bits or not all(map(writer.swarm.offers, _NEEDED)):
        return operate(writer)
    source = writer.operand(shape)
    places = choices.sample(range(count), count) if choices.chance(0.25) else range(count)[::-1]
    moved = [_moved(writer, source, size, old * size, new * size) for old, new in enumerate(places)]
    value, *others = choices.sample(moved, count)
    for other in others:
        value = writer.apply(choices.pick(("or", "or", "or", "or", "add", "xor")), [value, other])
    return _low_part(writer, value, size * count) if size * count < shape.lane_bits else value


def _moved(writer: Writer, value: Value, size: int, old: int, new: int) -> Value:
    shape, masking = value.shape, writer.choices.pick(("none", "before", "after", "none"))
    if masking == "before":
        value = writer.apply("and", [value, writer.number(shape, ones(size) << old)])
    if new != old:
        name = "shl" if new > old else writer.choices.pick(("lshr", "lshr", "lshr", "ashr"))
        value = writer.apply(name, [value, writer.number(shape, abs(new - old))])
    return (
        writer.apply("and", [value, writer.number(shape, ones(size) << new)]) if masking == "after" else value
    )


def _low_part(writer: Writer, value: Value, width: int) -> Value:
    shape, kind = value.shape, writer.choices.below(6)
    if kind == 0:
        return value
    if kind == 1:
        return writer.apply("and", [value, writer.number(shape, ones(width))])
    if kind < 4 or width not in writer.swarm.integer_widths:
        rest = writer.number(shape, shape.lane_bits - width)
        return writer.apply(
            writer.choices.pick(("ashr", "ashr", "lshr")), [writer.apply("shl", [value, rest]), rest]
        )
    return writer.convert(writer.apply("trunc", [value], integer(width, shape.lanes)), shape)
