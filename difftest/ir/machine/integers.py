"""Integer operations of any width, with their poison and their undefined behaviour."""

import operator
from collections.abc import Callable
from functools import cache

from difftest.ir.machine import bitwise
from difftest.ir.machine.open_addresses import address_arithmetic, address_comparison
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import (
    Operation,
    apply_to_open,
    assume,
    derived,
    is_poison,
    lift,
    mask_of,
    may_be,
    poison,
)
from difftest.ir.numerics import integers as exact
from difftest.ir.numerics.integers import fits_signed, fits_unsigned, ones, sign_bit, signed, wrap
from difftest.model.values import Value, witness

Flags = frozenset[str]
NO_FLAGS: Flags = frozenset()
_Closed = Callable[[int, int], int | None]

_WRAPPING = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
_BITWISE = {
    "and": (operator.and_, bitwise.bit_and),
    "or": (operator.or_, bitwise.bit_or),
    "xor": (operator.xor, bitwise.bit_xor),
}
_SIGNED_DIVISIONS = ("sdiv", "srem", "ceildivsi", "floordivsi")
_ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}

# fmt: off
# Each takes the width first. The flag "poison" makes abs, ctlz and cttz poison at their edge.
_TOTAL: dict[str, Callable[..., int]] = {
    "umin": lambda w, a, b: min(a, b),
    "umax": lambda w, a, b: max(a, b),
    "smin": lambda w, a, b: a if signed(a, w) < signed(b, w) else b,
    "smax": lambda w, a, b: a if signed(a, w) > signed(b, w) else b,
    "uadd.sat": lambda w, a, b: exact.saturate_unsigned(a + b, w),
    "usub.sat": lambda w, a, b: exact.saturate_unsigned(a - b, w),
    "sadd.sat": lambda w, a, b: exact.saturate_signed(signed(a, w) + signed(b, w), w),
    "ssub.sat": lambda w, a, b: exact.saturate_signed(signed(a, w) - signed(b, w), w),
    "umul.high": lambda w, a, b: a * b >> w,
    "smul.high": lambda w, a, b: wrap(signed(a, w) * signed(b, w) >> w, w),
    "abs": lambda w, a: abs(signed(a, w)),
    "ctlz": lambda w, a: exact.leading_zeros(a, w),
    "cttz": lambda w, a: exact.trailing_zeros(a, w),
    "ctpop": lambda w, a: a.bit_count(),
}
# fmt: on


@cache
def integer_operation(name: str, width: int, flags: Flags = NO_FLAGS) -> Operation:
    """An instruction or an intrinsic whose operands and result all have this width. Raises KeyError."""
    if name in _WRAPPING:
        return _wrapping(name, width, flags)
    if name in _BITWISE:
        return _bitwise(name, width, flags)
    if name in ("shl", "lshr", "ashr"):
        return _shift(name, width, flags)
    if name in _SIGNED_DIVISIONS or name in ("udiv", "urem", "ceildivui"):
        return _division(_quotient(name, width, flags), width, is_signed=name in _SIGNED_DIVISIONS)
    if name in ("fshl", "fshr"):
        return _funnel(name, width)
    if name in ("bswap", "bitreverse"):
        move = exact.swap_bytes if name == "bswap" else exact.reverse_bits
        return lambda a: a if is_poison(a) else bitwise.move_bits(a, lambda bits: move(bits, width))
    if name in ("ushl.sat", "sshl.sat"):
        return lift(lambda a, b: _saturating_shift(a, b, width, name[0] == "s"), width)
    total = _TOTAL[name]
    edge = (sign_bit(width) if name == "abs" else 0) if "poison" in flags else None
    return lift(lambda *operands: None if operands[0] == edge else total(width, *operands), width)


def _binary(closed: _Closed, width: int, when_open: Callable[[Value, Value], Value]) -> Operation:
    poisoned = poison(width)

    def operation(left: Value, right: Value) -> Value:
        if type(left) is int and type(right) is int:
            result = closed(left, right)
            return poisoned if result is None else result
        if is_poison(left) or is_poison(right):
            return poisoned
        return when_open(left, right)

    return operation


def _wrapping(name: str, width: int, flags: Flags) -> Operation:
    compute, keep, top = _WRAPPING[name], ones(width), sign_bit(width)
    nsw, nuw = "nsw" in flags, "nuw" in flags

    def checked(a: int, b: int) -> int | None:
        result: int = compute(a, b)
        if nuw and not 0 <= result <= keep:
            return None
        if nsw and not -top <= compute((a ^ top) - top, (b ^ top) - top) < top:
            return None
        return result & keep

    def when_open(left: Value, right: Value) -> Value:
        if (address := address_arithmetic(name, left, right)) is not None:
            return address
        if name == "mul" and 0 in (left, right):
            return 0
        if nsw or nuw:
            return apply_to_open(checked, width, (left, right))
        mask = mask_of(left) | mask_of(right)
        # A carry moves only upwards.
        return derived(compute(witness(left), witness(right)) & keep, (mask | -mask) & keep, (left, right))

    general = _binary(checked, width, when_open)
    if nsw or nuw:
        return general
    return lambda a, b: compute(a, b) & keep if type(a) is int and type(b) is int else general(a, b)


def _bitwise(name: str, width: int, flags: Flags) -> Operation:
    compute, compute_open = _BITWISE[name]
    disjoint = "disjoint" in flags

    def when_open(left: Value, right: Value) -> Value:
        if disjoint and witness(left) & witness(right):
            return poison(width)
        if disjoint and bitwise.bounds(left)[1] & bitwise.bounds(right)[1]:
            return apply_to_open(compute, width, (left, right))
        address = address_arithmetic(name, left, right)
        return compute_open(left, right) if address is None else address

    return _binary((lambda a, b: None if a & b else a | b) if disjoint else compute, width, when_open)


def _shift(name: str, width: int, flags: Flags) -> Operation:
    keep, nsw, nuw, is_exact = ones(width), "nsw" in flags, "nuw" in flags, "exact" in flags

    def left(a: int, count: int) -> int | None:
        if count >= width or (nuw and a << count > keep):
            return None
        return None if nsw and not fits_signed(signed(a, width) << count, width) else a << count & keep

    def right(a: int, count: int) -> int | None:
        if count >= width or (is_exact and a & ones(count)):
            return None
        return a >> count if name == "lshr" else signed(a, width) >> count & keep

    closed = left if name == "shl" else right

    def when_open(value: Value, count: Value) -> Value:
        # If no flag fails at the extremes of either order, none fails in between.
        top = sign_bit(width)
        extremes = (*bitwise.bounds(value), *(bits ^ top for bits in bitwise.bounds(value, top)))
        if isinstance(count, int) and all(closed(bits, count) is not None for bits in extremes):
            return bitwise.shift(name, value, count, width)
        return apply_to_open(closed, width, (value, count))

    return _binary(closed, width, when_open)


def _saturating_shift(a: int, count: int, width: int, is_signed: bool) -> int | None:
    if count >= width:
        return None
    if is_signed:
        return exact.saturate_signed(signed(a, width) << count, width)
    return exact.saturate_unsigned(a << count, width)


def _funnel(name: str, width: int) -> Operation:
    funnel = exact.funnel_left if name == "fshl" else exact.funnel_right
    general = lift(lambda high, low, count: funnel(high, low, count, width), width)

    def operation(high: Value, low: Value, count: Value) -> Value:
        result = general(high, low, count)
        if isinstance(result, int) or result.poison or not isinstance(count, int):
            return result
        return derived(result.bits, funnel(mask_of(high), mask_of(low), count, width), (high, low))

    return operation


def _quotient(name: str, width: int, flags: Flags) -> _Closed:
    is_exact = "exact" in flags
    table: dict[str, _Closed] = {
        "udiv": lambda a, b: None if is_exact and a % b else a // b,
        "urem": operator.mod,
        "sdiv": lambda a, b: (
            None if is_exact and exact.remainder_signed(a, b, width) else exact.divide_signed(a, b, width)
        ),
        "srem": lambda a, b: exact.remainder_signed(a, b, width),
        "ceildivui": lambda a, b: -(-a // b),
        "ceildivsi": lambda a, b: wrap(-(-signed(a, width) // signed(b, width)), width),
        "floordivsi": lambda a, b: wrap(signed(a, width) // signed(b, width), width),
    }
    return table[name]


def _division(closed: _Closed, width: int, *, is_signed: bool) -> Operation:
    """Guards any kind of division: `closed` never sees a zero divisor or the signed overflow."""
    least, minus_one, general = sign_bit(width), ones(width), lift(closed, width)

    def operation(left: Value, right: Value) -> Value:
        if type(right) is not int:
            assume(right, "division by")
            if may_be(right, 0):
                raise Undetermined("division by an open value")
        elif not right:
            raise Undefined("division by zero")
        if is_signed and may_be(right, minus_one) and may_be(left, least):
            if type(right) is int and (type(left) is int or is_poison(left)):
                raise Undefined("signed division overflow")
            raise Undetermined("division of an open value")
        return general(left, right)

    return operation


@cache
def overflow_test(name: str, width: int) -> Operation:
    """The i1 of `sadd.with.overflow` and its kin; `name` is "sadd", "umul" and so on."""
    compute = _WRAPPING[name[1:]]
    if name[0] == "s":
        return lift(lambda a, b: int(not fits_signed(compute(signed(a, width), signed(b, width)), width)), 1)
    return lift(lambda a, b: int(not fits_unsigned(compute(a, b), width)), 1)


@cache
def integer_comparison(predicate: str, width: int, flags: Flags = NO_FLAGS) -> Operation:
    is_equality = predicate in ("eq", "ne")
    test = getattr(operator, predicate) if is_equality else _ORDERS[predicate[1:]]
    top, same_sign = sign_bit(width), "samesign" in flags
    flip = top if predicate[0] == "s" else 0

    def closed(a: int, b: int) -> int | None:
        if same_sign and (a ^ b) & top:
            return None
        return 1 if test(a ^ flip, b ^ flip) else 0

    def is_settled(left: Value, right: Value) -> bool:
        mask = mask_of(left) | mask_of(right)
        if same_sign and mask & top:
            return False
        if is_equality:
            is_excluded = isinstance(right, int) and not may_be(left, right)
            return is_excluded or bool((witness(left) ^ witness(right)) & ~mask)
        (a_low, a_high), (b_low, b_high) = bitwise.bounds(left, flip), bitwise.bounds(right, flip)
        a_low += not may_be(left, a_low ^ flip)  # a result of strcmp may be known to be above zero
        return bool(test(a_low, b_high) == test(a_high, b_low))

    def when_open(left: Value, right: Value) -> Value:
        result = apply_to_open(closed, 1, (left, right))
        settled = is_settled(left, right) or address_comparison(predicate, left, right)
        return witness(result) if settled and not is_poison(result) else result

    return _binary(closed, 1, when_open)
