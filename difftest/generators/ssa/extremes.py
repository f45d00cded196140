"""The handful of values of each type at which nearly every operator has a special case."""

from functools import cache

from difftest.generators.values import boundary_value
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import sign_bit, wrap
from difftest.model.choices import Choices
from difftest.model.values import Kind, Shape


@cache
def extremes_of(kind: Kind, width: int) -> tuple[int, ...]:
    """The chief ones come first."""
    top = sign_bit(width)
    if kind is Kind.INT:
        return tuple(wrap(number, width) for number in (0, 1, -1, top, top - 1, 2, -2, top + 1, width - 1))
    form = FORMAT_OF_WIDTH[width]
    magnitudes = (0, form.infinity, 0, form.one, form.infinity - 1, 1)
    return (form.nan, *(magnitude | sign for magnitude in magnitudes for sign in (0, top)))


def extreme_value(choices: Choices, shape: Shape) -> int:
    """Mostly one of them in each lane, and else any boundary value."""
    if choices.chance(0.3):
        return boundary_value(choices, shape)
    extremes = extremes_of(shape.kind, shape.lane_bits)
    return lanes.join([choices.pick(extremes) for _ in range(shape.lanes or 1)], shape.lane_bits)
