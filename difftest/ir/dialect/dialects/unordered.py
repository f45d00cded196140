"""Reductions whose order nothing fixes. That of floats is exact only if every order gives one result."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce

from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.types import Type, element_of, float_format
from difftest.ir.machine.fast_math import with_either_zero
from difftest.ir.machine.floats import float_operation
from difftest.ir.machine.intervals import float_class, possible_classes
from difftest.ir.machine.sites import Function, scalar_operation
from difftest.ir.numerics.floats import FloatFormat
from difftest.model.values import Value

Fold = Callable[[Sequence[Value]], Value]  # of one term or more


def folding(name: str, type_: Type, instance: Instance) -> Fold:
    """Combines elements of the type by one of the machine's operations, which is commutative."""
    in_order: Fold = partial(reduce, scalar_operation(name, element_of(type_).machine_shape))
    if name not in ("fadd", "fmul") or instance.memory.concrete:
        return in_order
    form = float_format(type_)
    regrouped, negative_zero = float_operation(name, form, frozenset({"reassoc"})), form.sign_bit
    neutral, is_exact = (negative_zero, _is_exact_sum) if name == "fadd" else (form.one, _is_exact_product)

    def fold(terms: Sequence[Value]) -> Value:
        numbers = [term for term in terms if type(term) is int and form.is_finite(term)]
        if len(terms) > 2 and not (len(numbers) == len(terms) and is_exact(numbers, form)):
            return reduce(regrouped, terms)
        # A lowering may bring in a neutral term, which quiets a NaN, and for a sum is +0.
        result = in_order([*terms, neutral])
        may_lose_sign = name == "fadd" and possible_classes(result, form) & float_class(negative_zero, form)
        return with_either_zero(result, form) if may_lose_sign else result

    return fold


def multiplying(type_: Type, instance: Instance) -> Function:
    """A product that may be fused with the addition that takes it."""
    shape = element_of(type_).machine_shape
    if not shape.is_float:
        return scalar_operation("mul", shape)
    return scalar_operation("fmul", shape, frozenset(() if instance.memory.concrete else {"contract"}))


def _odd_parts(numbers: Sequence[int], form: FloatFormat) -> list[tuple[int, int]]:
    """The magnitude of each that is not zero, as an odd number and a power of two."""
    parts = []
    for significand, exponent in (form.decompose(form.absolute(bits)) for bits in numbers):
        if significand:
            zeros = (significand & -significand).bit_length() - 1
            parts.append((significand >> zeros, exponent + zeros))
    return parts


def _is_exact_sum(numbers: Sequence[int], form: FloatFormat) -> bool:
    parts = _odd_parts(numbers, form)
    unit = min((exponent for _, exponent in parts), default=0)
    digits = sum(odd << exponent - unit for odd, exponent in parts).bit_length()
    return digits <= form.fraction_bits + 1 and digits + unit <= form.bias


def _is_exact_product(numbers: Sequence[int], form: FloatFormat) -> bool:
    parts = _odd_parts(numbers, form)
    digits = math.ceil(sum(math.log2(odd) for odd, _ in parts))
    return digits <= form.fraction_bits and digits + sum(abs(exponent) for _, exponent in parts) < form.bias
