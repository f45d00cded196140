"""Float operations by LLVM's rules for NaNs and for fast-math flags.

A NaN result has an open sign. Its payload is open too if any operand has one, and it may be signalling
only by being a signalling operand, unchanged.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

from difftest.ir.machine import bitwise
from difftest.ir.machine.integers import NO_FLAGS, Flags
from difftest.ir.machine.values import (
    Operation,
    alternatives_of,
    apply_to_open,
    derived,
    either,
    is_poison,
    mask_of,
    poison,
)
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH, FloatFormat, Rounding
from difftest.ir.numerics.integers import ones
from difftest.model.values import Pattern, Value, witness

FAST_MATH_FLAGS = frozenset(("nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"))
_REWRITING_FLAGS = frozenset(("arcp", "contract", "afn", "reassoc"))

_ARITHMETIC = {
    "fadd": "add",
    "fsub": "subtract",
    "fmul": "multiply",
    "fdiv": "divide",
    "frem": "remainder",
    "fma": "fused_multiply_add",
    "sqrt": "square_root",
    "minimum": "minimum",
    "maximum": "maximum",
}
_ROUNDINGS = {
    "ceil": Rounding.UP,
    "floor": Rounding.DOWN,
    "trunc": Rounding.TOWARD_ZERO,
    "round": Rounding.NEAREST_AWAY,
    "roundeven": Rounding.NEAREST_EVEN,
    "rint": Rounding.NEAREST_EVEN,
    "nearbyint": Rounding.NEAREST_EVEN,
}
_ORDERS = {"eq": (0,), "gt": (1,), "ge": (0, 1), "lt": (-1,), "le": (-1, 0), "ne": (-1, 1)}
_ACCEPTED_ORDERS: dict[str, tuple[int | None, ...]] = {
    "false": (),
    "true": (-1, 0, 1, None),
    "ord": (-1, 0, 1),
    "uno": (None,),
    **{"o" + name: orders for name, orders in _ORDERS.items()},
    **{"u" + name: (*orders, None) for name, orders in _ORDERS.items()},
}


def is_surely_nan(value: Value, form: FloatFormat) -> bool:
    ones_for_sure = witness(value) & ~mask_of(value)
    return form.is_nan(ones_for_sure) or any(
        all(form.is_nan(ones_for_sure | bits & fixed) for bits, fixed in group)
        for group in alternatives_of(value)
    )


def may_be_nan(value: Value, form: FloatFormat) -> bool:
    return form.is_nan(witness(value) | mask_of(value))


def _may_signal(value: Value, form: FloatFormat) -> bool:
    surely_quiet = witness(value) & ~mask_of(value) & form.quiet_bit
    return not surely_quiet and form.is_nan((witness(value) | mask_of(value)) & ~form.quiet_bit)


def nan_result(operands: Sequence[Value], source: FloatFormat, form: FloatFormat) -> Value:
    nans = [operand for operand in operands if may_be_nan(operand, source)]
    if not any((witness(nan) | mask_of(nan)) & (source.quiet_bit - 1) for nan in nans):
        return derived(form.nan, form.sign_bit, operands)
    signalling = [nan for nan in nans if _may_signal(nan, source)]
    if not signalling:
        return derived(form.nan, form.sign_bit | (form.quiet_bit - 1), operands)
    if source is form and all(isinstance(nan, int) for nan in signalling):
        unchanged = (Pattern(witness(nan) & form.fraction_mask, form.fraction_mask) for nan in signalling)
        group = (Pattern(form.quiet_bit, form.quiet_bit), *unchanged)
    else:
        group = _any_fraction_but_zero(form)
    return derived(form.nan, form.sign_bit | form.fraction_mask, operands, (group,))


@cache
def _any_fraction_but_zero(form: FloatFormat) -> tuple[Pattern, ...]:
    return tuple(Pattern(1 << bit, 1 << bit) for bit in reversed(range(form.fraction_bits)))


def arithmetic(closed: Callable[..., int], source: FloatFormat, form: FloatFormat) -> Operation:
    """Extends a function on bit patterns that gives `form.nan` whenever an operand is a NaN."""
    nan = form.nan

    def operation(*operands: Value) -> Value:
        for operand in operands:
            if type(operand) is not int:
                return when_open(operands)
        result = closed(*operands)
        return nan_result(operands, source, form) if result == nan else result

    def when_open(operands: Sequence[Value]) -> Value:
        if not any(map(is_poison, operands)) and any(is_surely_nan(each, source) for each in operands):
            return nan_result(operands, source, form)
        return apply_to_open(closed, form.width, operands)

    return operation


@cache
def float_operation(name: str, form: FloatFormat | int, flags: Flags = NO_FLAGS) -> Operation:
    """An instruction or an intrinsic whose operands and result all have this format. Raises KeyError."""
    form = FORMAT_OF_WIDTH[form] if isinstance(form, int) else form
    return with_fast_math(_strict_operation(name, form), flags, form, form)


def _strict_operation(name: str, form: FloatFormat) -> Operation:
    width = form.width
    if name in _ROUNDINGS:
        return arithmetic(partial(form.round_to_integral, rounding=_ROUNDINGS[name]), form, form)
    if name == "canonicalize":
        return arithmetic(lambda a: form.nan if form.is_nan(a) else a, form, form)
    if name == "fneg":
        return lambda a: a if is_poison(a) else bitwise.bit_xor(a, form.sign_bit)
    if name == "fabs":
        return lambda a: a if is_poison(a) else bitwise.copy_sign(a, 0, width)
    if name == "copysign":
        return lambda a, b: poison(width) if is_poison(a) or is_poison(b) else bitwise.copy_sign(a, b, width)
    if name in ("minnum", "maxnum", "minimumnum", "maximumnum"):
        return partial(_prefer_number, name, form)
    if name == "fmuladd":
        fused, multiply, add = (_strict_operation(part, form) for part in ("fma", "fmul", "fadd"))
        return lambda a, b, c: either(fused(a, b, c), add(multiply(a, b), c), width)
    return arithmetic(getattr(form, _ARITHMETIC[name]), form, form)


def _prefer_number(name: str, form: FloatFormat, left: Value, right: Value) -> Value:
    """minnum and maxnum may also give a NaN for a signalling operand, and either of two zeros."""
    if is_poison(left) or is_poison(right):
        return poison(form.width)
    is_loose = name in ("minnum", "maxnum")
    for nan, other in ((left, right), (right, left)):
        if is_surely_nan(nan, form):
            if is_surely_nan(other, form):
                return nan_result((left, right), form, form)
            if may_be_nan(other, form) or (is_loose and _may_signal(nan, form)):
                return derived(witness(other), ones(form.width), (left, right))
            return other
    pick = form.minimum if name.startswith("min") else form.maximum
    if isinstance(left, int) and isinstance(right, int):
        result = pick(left, right)
        return derived(result, left ^ right, ()) if is_loose and form.is_zero(left | right) else result
    numbers = [bits for bits in map(witness, (left, right)) if not form.is_nan(bits)] or [form.nan]
    return derived(pick(numbers[0], numbers[-1]), ones(form.width), (left, right))


def _breaks_promise(values: Sequence[Value], flags: Flags, form: FloatFormat) -> bool:
    return any(
        ("nnan" in flags and form.is_nan(bits)) or ("ninf" in flags and form.is_infinite(bits))
        for bits in map(witness, values)
    )


def with_fast_math(strict: Operation, flags: Flags, source: FloatFormat, form: FloatFormat) -> Operation:
    """A broken nnan or ninf gives poison, and a flag that allows rewriting leaves the result open."""
    flags = FAST_MATH_FLAGS if "fast" in flags else flags & FAST_MATH_FLAGS
    if not flags:
        return strict

    def operation(*operands: Value) -> Value:
        result = strict(*operands)
        if is_poison(result):
            return result
        if _breaks_promise(operands, flags, source) or _breaks_promise((result,), flags, form):
            return poison(form.width)
        if flags & _REWRITING_FLAGS:
            return derived(witness(result), ones(form.width), operands)
        if "nsz" not in flags:
            return result
        flipped = (a ^ source.sign_bit if isinstance(a, int) and source.is_zero(a) else a for a in operands)
        if form.is_zero(bitwise.bounds(result)[0]) or strict(*flipped) != result:
            return either(result, bitwise.bit_xor(result, form.sign_bit), form.width)
        return result

    return operation


@cache
def float_comparison(predicate: str, of: FloatFormat | int, flags: Flags = NO_FLAGS) -> Operation:
    form, accepted = FORMAT_OF_WIDTH[of] if isinstance(of, int) else of, _ACCEPTED_ORDERS[predicate]
    flags = FAST_MATH_FLAGS if "fast" in flags else flags

    def operation(left: Value, right: Value) -> Value:
        if type(left) is int and type(right) is int and not flags:
            return 1 if form.compare(left, right) in accepted else 0
        if is_poison(left) or is_poison(right) or _breaks_promise((left, right), flags, form):
            return poison(1)
        result = int(form.compare(witness(left), witness(right)) in accepted)
        return result if is_settled(left, right) else derived(result, 1, (left, right))

    def is_settled(left: Value, right: Value) -> bool:
        if predicate in ("true", "false") or is_surely_nan(left, form) or is_surely_nan(right, form):
            return True
        if predicate in ("ord", "uno"):
            return not may_be_nan(left, form) and not may_be_nan(right, form)
        return all(not mask_of(a) or form.is_zero(bitwise.bounds(a)[1]) for a in (left, right))

    return operation
