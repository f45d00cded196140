"""Operations that take pointers as well as numbers."""

from collections.abc import Callable
from functools import cache
from typing import Any

from difftest.ir.machine.integers import NO_FLAGS, Flags, integer_comparison
from difftest.ir.machine.intervals import Approximate, joined
from difftest.ir.machine.open_addresses import Order, address_arithmetic
from difftest.ir.machine.pointers import Pointer, Scalar, pointer_to_integer
from difftest.ir.machine.values import (
    Frozen,
    Undef,
    either,
    is_poison,
    pack,
    poison,
    unpack,
)
from difftest.ir.numerics import lanes
from difftest.model.values import Kind, Open, Shape, Value


def select(condition: Value, if_true: Scalar, if_false: Scalar, width: int) -> Scalar:
    if isinstance(condition, int):
        return if_true if condition else if_false
    if condition.poison:
        return poison(width)
    if width == 1 and isinstance(condition, Order) and (if_false == 0 or if_true == 1):
        name, arm = ("and", if_true) if if_false == 0 else ("or", if_false)
        if (combined := address_arithmetic(name, condition, pointer_to_integer(arm))) is not None:
            return combined
    chosen, other = (if_true, if_false) if condition.bits else (if_false, if_true)
    if is_poison(other) and type(condition) is Undef:
        return other
    if not condition.may_poison and _are_the_same(chosen, other):
        return chosen
    chosen, other = pointer_to_integer(chosen), pointer_to_integer(other)
    form = next((arm.form for arm in (chosen, other) if type(arm) is Approximate), None)
    both = joined(chosen, other, form, condition) if form and not condition.may_poison else None
    return either(chosen, other, width, condition) if both is None else both


def _are_the_same(one: Scalar, other: Scalar) -> bool:
    if isinstance(one, Pointer) and isinstance(other, Pointer):
        return (one.allocation, one.offset, one.basis) == (other.allocation, other.offset, other.basis)
    return one is other


@cache
def pointer_comparison(
    predicate: str, width: int = 64, flags: Flags = NO_FLAGS
) -> Callable[[Scalar, Scalar], Value]:
    compare = integer_comparison(predicate, width, flags)
    return lambda left, right: compare(pointer_to_integer(left), pointer_to_integer(right))


def from_bits(shape: Shape, bits: int) -> Any:
    return bits if shape.lanes is None else unpack(bits, shape.lane_bits, shape.lanes)


def to_bits(shape: Shape, value: Any) -> Value:
    """A scalar or a vector as an outcome holds it: one number, with nothing of the machine left in it."""
    if shape.kind is Kind.ADDRESS:
        value = tuple(map(pointer_to_integer, value)) if shape.lanes else pointer_to_integer(value)
    number: Value = pack(value, shape.lane_bits) if shape.lanes else value
    if isinstance(number, int):
        return number
    parts = value if shape.lanes else (value,)
    frozen, undef = (
        lanes.join((part.mask if type(part) is kind else 0 for part in parts), shape.lane_bits)
        for kind in (Frozen, Undef)
    )
    return Open(number.bits, number.mask, number.poison, number.groups(), number.may_poison, frozen, undef)
