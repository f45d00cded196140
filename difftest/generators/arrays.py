"""Tensors and buffers to pass as arguments."""

import math
from collections.abc import Sequence
from itertools import product

from difftest.generators.values import boundary_value
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import format_of
from difftest.model.arrays import Array, ArrayForm, Placement
from difftest.model.choices import Choices
from difftest.model.values import Shape
from difftest.model.world import BLOCK_NAMES


def elements(choices: Choices, element: Shape, count: int, *, is_tame: bool = False) -> list[int]:
    """Mostly small numbers that differ, which show where each one goes, and whose sums are exact as floats.

    Those that are `is_tame` are only 0 or 1, which can serve as indices."""
    lane, style = element.lane, 0 if is_tame else choices.between(1, 8)
    form = format_of(lane) if lane.is_float else None

    def one() -> int:
        if style == 8 or (style == 7 and choices.chance(0.15)):
            return boundary_value(choices, lane)
        number = (
            choices.below(2) if is_tame else choices.between(1, 19) if style < 3 else choices.between(-9, 12)
        )
        return form.from_integer(number) if form else number

    return [lanes.join([one() for _ in range(element.lanes or 1)], lane.bits) for _ in range(count)]


def _strides(choices: Choices, form: ArrayForm, sizes: Sequence[int]) -> tuple[int, ...]:
    """Where the type leaves them open, the dimensions come in any order and with gaps."""
    given, strides = form.strides or (None,) * len(sizes), dict[int, int]()
    span = 1 + sum(
        abs(stride) * max(size - 1, 0) for stride, size in zip(given, sizes, strict=True) if stride
    )
    order = range(len(sizes))[::-1]
    for at in choices.sample(order, len(order)) if form.strides and choices.chance(0.4) else order:
        stride = given[at]
        if stride is None:
            stride = span + (choices.pick((0, 0, 1, 2)) if form.strides else 0)
            span = stride * sizes[at]
        strides[at] = stride
    return tuple(strides[at] for at in range(len(sizes)))


def arrays(
    choices: Choices,
    wanted: Sequence[tuple[ArrayForm, tuple[int, ...]]],
    *,
    aliasing: float = 0,
    is_tame: bool = False,
) -> list[int]:
    """For one call, of these sizes. With the chance `aliasing`, a buffer shares an earlier one's memory."""
    made, memories = [], dict[tuple[int, Shape], dict[int, int]]()
    for form, sizes in wanted:
        array = Array(
            sizes, elements(choices, form.element, math.prod(sizes), is_tame=is_tame), form.is_buffer
        )
        shared = [it for it in memories if it[1] == form.element and form.may_alias]
        is_placed = form.is_buffer and (aliasing or (form.strides and None in form.strides))
        if is_placed and len(memories) < len(BLOCK_NAMES):
            key = (
                choices.pick(shared) if shared and choices.chance(aliasing) else (len(memories), form.element)
            )
            place = Placement(
                key[0],
                choices.pick((0, 0, 0, 1, 2, sizes[-1] if sizes else 0)),
                _strides(choices, form, sizes),
            )
            held, steps = memories.setdefault(key, {}), zip(place.strides, sizes, strict=True)
            positions = map(
                sum, product([place.start], *([stride * at for at in range(size)] for stride, size in steps))
            )
            array = array._replace(
                elements=list(map(held.setdefault, positions, array.elements)), placement=place
            )
        made.append(array.packed(form.element))
    return made


def with_other_elements(choices: Choices, number: int, form: ArrayForm) -> int:
    array = Array.unpacked(number, form.element)
    return array._replace(elements=elements(choices, form.element, len(array.elements))).packed(form.element)
