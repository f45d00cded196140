"""Operations that take pointers as well as numbers."""

from collections.abc import Callable
from functools import cache

from difftest.ir.machine.integers import NO_FLAGS, Flags, integer_comparison
from difftest.ir.machine.pointers import POINTER_BITS, Pointer, Scalar, pointer_to_integer
from difftest.ir.machine.values import Undef, derived, either, is_poison, mask_of, poison
from difftest.model.values import Open, Value, witness


def select(condition: Value, if_true: Scalar, if_false: Scalar, width: int) -> Scalar:
    if isinstance(condition, int):
        return if_true if condition else if_false
    if condition.poison:
        return poison(width)
    chosen, other = (if_true, if_false) if condition.bits else (if_false, if_true)
    if chosen is other or is_poison(chosen):
        return chosen
    merged = either(_as_number(chosen), _as_number(other), width)
    return derived(witness(merged), mask_of(merged), (merged, condition))


def _as_number(value: Scalar) -> Value:
    return pointer_to_integer(value) if isinstance(value, Pointer) else value


def freeze(value: Scalar) -> Scalar:
    if isinstance(value, Open) and (value.poison or type(value) is Undef):
        return Open(value.bits, value.mask)
    return value


@cache
def pointer_comparison(predicate: str, flags: Flags = NO_FLAGS) -> Callable[[Scalar, Scalar], Value]:
    compare = integer_comparison(predicate, POINTER_BITS, flags)
    return lambda left, right: compare(pointer_to_integer(left), pointer_to_integer(right))


def observed(value: Scalar) -> Value:
    """A scalar or a packed vector as an outcome holds it: with nothing of the machine left in it."""
    number = _as_number(value)
    if isinstance(number, int) or type(number) is Open:
        return number
    return Open(number.bits, number.mask, number.poison, number.alternatives)
