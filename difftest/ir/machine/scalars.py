"""Operations that take pointers as well as numbers."""

from collections.abc import Callable
from functools import cache
from typing import Any

from difftest.ir.machine.integers import NO_FLAGS, Flags, integer_comparison
from difftest.ir.machine.pointers import POINTER_BITS, Scalar, pointer_to_integer
from difftest.ir.machine.values import Undef, derived, either, is_poison, mask_of, pack, poison, unpack
from difftest.model.values import Kind, Open, Shape, Value, witness


def select(condition: Value, if_true: Scalar, if_false: Scalar, width: int) -> Scalar:
    if isinstance(condition, int):
        return if_true if condition else if_false
    if condition.poison:
        return poison(width)
    chosen, other = (if_true, if_false) if condition.bits else (if_false, if_true)
    if chosen is other or is_poison(chosen):
        return chosen
    merged = either(pointer_to_integer(chosen), pointer_to_integer(other), width)
    return derived(witness(merged), mask_of(merged), (merged, condition))


def freeze(value: Scalar) -> Scalar:
    if isinstance(value, Open) and (value.poison or type(value) is Undef):
        return Open(value.bits, value.mask)
    return value


@cache
def pointer_comparison(predicate: str, flags: Flags = NO_FLAGS) -> Callable[[Scalar, Scalar], Value]:
    compare = integer_comparison(predicate, POINTER_BITS, flags)
    return lambda left, right: compare(pointer_to_integer(left), pointer_to_integer(right))


def from_bits(shape: Shape, bits: int) -> Any:
    return bits if shape.lanes is None else unpack(bits, shape.lane_bits, shape.lanes)


def to_bits(shape: Shape, value: Any) -> Value:
    """A scalar or a vector as an outcome holds it: one number, with nothing of the machine left in it."""
    if shape.kind is Kind.ADDRESS:
        value = tuple(map(pointer_to_integer, value)) if shape.lanes else pointer_to_integer(value)
    number: Value = pack(value, shape.lane_bits) if shape.lanes else value
    if isinstance(number, int) or type(number) is Open:
        return number
    return Open(number.bits, number.mask, number.poison, number.alternatives)
