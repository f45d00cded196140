"""Simpler numbers, for the arguments of calls and for the constants of any IR."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from difftest.ir.language import language
from difftest.ir.literals import bits_of_number
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import format_of
from difftest.ir.numerics.integers import ones, sign_bit
from difftest.model.arrays import Array, ArrayForm, ArrayShape
from difftest.model.cases import Case
from difftest.model.values import Kind, Shape
from difftest.reducer.driver import Edits, one_of

_UNTYPED_LANE_BITS = 32


def simpler_values(bits: int, shape: Shape) -> list[int]:
    """A few values that read more easily, simplest first."""
    if isinstance(shape, ArrayShape):
        return [
            it.packed(shape.form.element)
            for it in _simpler_arrays(Array.unpacked(bits, shape.form.element), shape.form)
        ]
    if shape.kind is Kind.UNTYPED_VECTOR:
        shape = Shape(Kind.INT, _UNTYPED_LANE_BITS, shape.bits // _UNTYPED_LANE_BITS)
    width = shape.lane_bits
    if bits >> shape.bits:  # some of it is poison
        return [0, bits & ones(shape.bits)]
    if shape.lanes:
        parts = lanes.split(bits, width, shape.lanes)
        values = [0, *(lanes.insert(bits, width, index, 0) for index, lane in enumerate(parts) if lane)]
    elif shape.is_float:
        form = format_of(shape)
        values = [0, form.one, bits & ~form.fraction_mask]
    elif shape.kind is Kind.INT:
        values = [0, 1, ones(width), sign_bit(width), bits & 0xFF, bits & 0xFFFF]
    else:
        values = [0]
    values = list(dict.fromkeys(values))
    return values[: values.index(bits)] if bits in values else values


def _simpler_arrays(array: Array, form: ArrayForm) -> Iterator[Array]:
    """With memory of its own, and with elements that are all alike, or that count up."""
    if array.placement:
        yield array._replace(placement=None)
    count = len(array.elements)
    for numbers in ([0] * count, [1] * count, range(count), range(1, count + 1)):
        elements = tuple(bits_of_number(form.element, it) for it in numbers)
        if elements == array.elements:
            return
        yield array._replace(elements=elements)


def simplify_arguments(case: Case[Any]) -> Edits[Case[Any], Any]:
    exports = language(case.ir).exports(case.program)
    return one_of(
        [
            partial(_with_argument, case, number, position, value)
            for number, call in enumerate(case.calls)
            for position, shape in enumerate(exports[call.function].params)
            for value in simpler_values(call.args[position], shape)
        ]
    )


def _with_argument(case: Case[Any], number: int, position: int, value: int) -> Case[Any]:
    call = case.calls[number]
    changed = replace(call, args=(*call.args[:position], value, *call.args[position + 1 :]))
    return replace(case, calls=(*case.calls[:number], changed, *case.calls[number + 1 :]))
