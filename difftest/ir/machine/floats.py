"""Float operations by LLVM's rules for NaNs.

A NaN result has an open sign. Its payload is open too if any operand has one, and it may be signalling
only by being a signalling operand, unchanged.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

from difftest.ir.machine import bitwise
from difftest.ir.machine.fast_math import (
    FLUSHING,
    forbidden_classes,
    negated_terms,
    refuse_subnormals,
    spelled_out,
    with_either_zero,
    with_fast_math,
)
from difftest.ir.machine.integers import NO_FLAGS, Flags
from difftest.ir.machine.intervals import (
    ZERO_CLASSES,
    Approximate,
    anything,
    float_class,
    float_ends,
    image,
    is_surely_nan,
    joined,
    possible_classes,
)
from difftest.ir.machine.values import (
    Operation,
    apply_to_open,
    derived,
    either,
    mask_of,
    may_be_poison,
    poison,
)
from difftest.ir.numerics.floats import FloatFormat, Rounding
from difftest.model.values import Pattern, Value, witness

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


def may_be_nan(value: Value, form: FloatFormat) -> bool:
    return float_ends(value, form) is None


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


def arithmetic(
    closed: Callable[..., int], source: FloatFormat, form: FloatFormat, *, is_monotonic: bool = True
) -> Operation:
    """Extends a function on bit patterns that gives `form.nan` whenever an operand is a NaN.

    It `is_monotonic` if it is so in each operand, on each side of zero.
    """
    nan = form.nan

    def operation(*operands: Value) -> Value:
        for operand in operands:
            if type(operand) is not int:
                return when_open(operands)
        result = closed(*operands)
        return nan_result(operands, source, form) if result == nan else result

    def when_open(operands: Sequence[Value]) -> Value:
        if any(map(may_be_poison, operands)):
            return apply_to_open(closed, form.width, operands)
        if (bounded := image(closed, operands, source, form, is_monotonic=is_monotonic)) is not None:
            return bounded
        if any(is_surely_nan(each, source) for each in operands):
            return nan_result(operands, source, form)
        return anything(closed(*map(witness, operands)), form, operands)

    return operation


@cache
def float_operation(name: str, form: FloatFormat, flags: Flags = NO_FLAGS) -> Operation:
    """An instruction or an intrinsic whose operands and result all have this format. Raises KeyError."""
    strict = _multiply_add(form, flags) if name == "fmuladd" else _strict_operation(name, form)
    return with_fast_math(strict, flags, form, form, name=name)


def _strict_operation(name: str, form: FloatFormat) -> Operation:
    if name in _ROUNDINGS:
        return arithmetic(partial(form.round_to_integral, rounding=_ROUNDINGS[name]), form, form)
    if name == "canonicalize":
        return arithmetic(lambda a: form.nan if form.is_nan(a) else a, form, form)
    if name == "fneg":
        negate = _on_sign(form.negate, lambda a: bitwise.bit_xor(a, form.sign_bit), form)
        return lambda a: a ^ form.sign_bit if type(a) is int else negated_terms(negate(a), a, form)
    if name == "fabs":
        return _on_sign(form.absolute, lambda a: bitwise.copy_sign(a, 0, form.width), form)
    if name == "copysign":
        return _on_sign(form.copy_sign, partial(bitwise.copy_sign, width=form.width), form)
    if name in ("minnum", "maxnum", "minimumnum", "maximumnum"):
        return _prefer_number(name, form)
    return arithmetic(getattr(form, _ARITHMETIC[name]), form, form, is_monotonic=name != "frem")


def _on_sign(closed: Callable[..., int], by_bits: Operation, form: FloatFormat) -> Operation:
    """An operation that keeps a NaN's other bits."""

    def operation(*operands: Value) -> Value:
        if type(operands[0]) is int and type(operands[-1]) is int:
            return closed(*operands)
        if any(map(may_be_poison, operands)):
            return apply_to_open(closed, form.width, operands)
        bounded = image(closed, operands, form, form) if type(operands[0]) is Approximate else None
        return by_bits(*operands) if bounded is None else bounded

    return operation


def _multiply_add(form: FloatFormat, flags: Flags) -> Operation:
    """Fused or not. The execution that we follow rounds twice, as x86-64 does unless it is told of FMA."""
    fused, add = _strict_operation("fma", form), _strict_operation("fadd", form)
    multiply = float_operation("fmul", form, flags & {FLUSHING})

    def operation(a: Value, b: Value, c: Value) -> Value:
        twice, once = add(multiply(a, b), c), fused(a, b, c)
        if type(once) is int and once == twice:
            return once
        both = joined(twice, once, form)
        return either(twice, once, form.width) if both is None else both

    return operation


def _prefer_number(name: str, form: FloatFormat) -> Operation:
    """minnum and maxnum may also give a NaN for a signalling operand, and either of two zeros."""
    is_loose, pick = name in ("minnum", "maxnum"), form.minimum if name.startswith("min") else form.maximum

    def closed(*operands: int) -> int:
        numbers = [bits for bits in operands if not form.is_nan(bits)] or [form.nan]
        return pick(numbers[0], numbers[-1])

    def operation(left: Value, right: Value) -> Value:
        if type(left) is int and type(right) is int:
            picked = pick(left, right)
            if picked != form.nan and not form.is_zero(picked):
                return picked
        operands = left, right
        if any(map(may_be_poison, operands)):
            return apply_to_open(closed, form.width, operands)
        if (result := image(pick, operands, form, form)) is not None:
            zeros = [possible_classes(operand, form) & ZERO_CLASSES for operand in operands]
            is_tie = is_loose and all(zeros) and zeros[0] | zeros[1] == ZERO_CLASSES
            return with_either_zero(result, form) if is_tie else result
        for nan, other in (operands, operands[::-1]):
            if is_surely_nan(nan, form) and is_surely_nan(other, form):
                return nan_result(operands, form, form)
            is_ignored = is_surely_nan(nan, form) and not (is_loose and _may_signal(nan, form))
            if is_ignored and not may_be_nan(other, form):
                return other
        return anything(closed(*map(witness, operands)), form, operands)

    return operation


@cache
def float_comparison(predicate: str, form: FloatFormat, flags: Flags = NO_FLAGS) -> Operation:
    accepted = _ACCEPTED_ORDERS[predicate]
    forbidden = forbidden_classes(spelled_out(flags))

    def closed(a: int, b: int) -> int | None:
        if forbidden and (float_class(a, form) | float_class(b, form)) & forbidden:
            return None
        return 1 if form.compare(a, b) in accepted else 0

    def operation(left: Value, right: Value) -> Value:
        if type(left) is int and type(right) is int and not flags:
            return 1 if form.compare(left, right) in accepted else 0
        if FLUSHING in flags:
            refuse_subnormals((left, right), form)
        if type(left) is int and type(right) is int:
            return poison(1) if (result := closed(left, right)) is None else result
        is_total = not (possible_classes(left, form) | possible_classes(right, form)) & forbidden
        answers = {order in accepted for order in _possible_orders(left, right, form)}
        return apply_to_open(closed, 1, (left, right), is_total=is_total, mask=len(answers) - 1)

    return operation


def _possible_orders(left: Value, right: Value, form: FloatFormat) -> Sequence[int | None]:
    ours, theirs = float_ends(left, form), float_ends(right, form)
    if ours and theirs:
        return range(form.compare(ours[0], theirs[1]) or 0, (form.compare(ours[1], theirs[0]) or 0) + 1)
    return (None,) if is_surely_nan(left, form) or is_surely_nan(right, form) else (-1, 0, 1, None)
