"""Division by a literal, which compilers replace by another sequence for each class of divisor."""

from difftest.generators.ssa.expressions import operate
from difftest.generators.ssa.sketch import Constant, Value
from difftest.generators.ssa.writer import Writer
from difftest.generators.values import boundary_integer
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import sign_bit, signed, wrap
from difftest.model.choices import Choices

_NAMES = ("srem", "urem", "sdiv", "udiv")


def _divisor(choices: Choices, width: int) -> int:
    kind = choices.below(10)
    if kind < 3:
        number = 1 << choices.below(width)
    elif kind < 6:
        number = choices.between(3, 25) << choices.pick((0, 0, choices.below(width)))
    elif kind < 8:
        number = boundary_integer(choices, width)
    else:
        number = choices.pick((1, sign_bit(width), (1 << choices.below(width)) + choices.pick((1, -1))))
    return wrap(-number if choices.chance(0.2) else number, width) or 1


def division_by_literal(writer: Writer) -> Value:
    """On a vector the classes are mostly mixed, so that one sequence must serve them all."""
    choices, shape = writer.choices, writer.integer_or_lanes()
    name = choices.pick(_NAMES)
    if not writer.swarm.supports(name, shape, shape):
        return operate(writer)
    width, count = shape.lane_bits, shape.lanes or 1
    divisors = [_divisor(choices, width) for _ in range(count if choices.chance(0.75) else 1)]
    divisors *= count // len(divisors)
    for _ in range(2):  # so that arguments lie next to multiples
        multiples = (
            _multiple(choices, signed(each, width) if name[0] == "s" else each, width) for each in divisors
        )
        writer.pool.remember(shape, lanes.join(multiples, width))
    value = writer.apply(name, [writer.operand(shape), writer.constant(shape, lanes.join(divisors, width))])
    if not choices.chance(0.7 if name.endswith("rem") else 0.3):
        return value
    if choices.chance(0.7):
        return writer.compare(value, Constant(shape, 0), choices.pick(("eq", "ne")))
    return writer.compare(
        value, Constant(shape, lanes.join((choices.below(each) for each in divisors), width))
    )


def _multiple(choices: Choices, divisor: int, width: int) -> int:
    """One of the first, or one of the last that fit."""
    limit = choices.pick((sign_bit(width), -sign_bit(width), 1 << width))
    return divisor * (choices.between(-3, 3) if choices.chance(0.4) else limit // divisor - choices.below(2))
