"""Integer operations of any width, with their poison and their undefined behaviour."""

import operator
from collections.abc import Callable
from functools import cache, partial

from difftest.ir.machine import bitwise, frozen, known_bits
from difftest.ir.machine.bitwise import bounds
from difftest.ir.machine.open_addresses import address_arithmetic, compare_addresses
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import (
    Operation,
    Undef,
    alternatives_of,
    apply_to_open,
    assume,
    derived,
    is_poison,
    lift,
    mask_of,
    may_be,
    may_be_poison,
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

_EXTREMES = {"umin": "ult", "umax": "ugt", "smin": "slt", "smax": "sgt"}
_COUNTS: dict[str, Callable[[int, int], int]] = {
    "ctlz": exact.leading_zeros,
    "cttz": exact.trailing_zeros,
    "ctpop": lambda bits, width: bits.bit_count(),
}
_OPEN_BITS = {"add": known_bits.of_sum, "sub": known_bits.of_difference, "mul": known_bits.of_product}


@cache
def integer_operation(name: str, width: int, flags: Flags = NO_FLAGS) -> Operation:
    """An instruction or an intrinsic whose operands and result all have this width. Raises KeyError.

    The flag "poison" makes abs, ctlz and cttz poison at their edge.
    """
    if name in _WRAPPING:
        return _wrapping(name, width, flags)
    if name in _BITWISE:
        return _bitwise(name, width, flags)
    if name in ("shl", "lshr", "ashr"):
        return _shift(name, width, flags)
    if name in _SIGNED_DIVISIONS or name in ("udiv", "urem", "ceildivui"):
        return _division(name, width, flags)
    if name in ("fshl", "fshr"):
        return _funnel(name, width)
    if name in ("bswap", "bitreverse"):
        move = exact.swap_bytes if name == "bswap" else exact.reverse_bits
        return _reordering(lambda bits: move(bits, width), width)
    if name in _EXTREMES:
        return _extreme(name, width)
    if name in ("uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"):
        return _saturating(name, width)
    if name in ("ushl.sat", "sshl.sat"):
        closed = partial(_saturating_shift, width=width, is_signed=name[0] == "s")
        return _binary(
            closed, width, lambda a, b: apply_to_open(closed, width, (a, b), is_total=bounds(b)[1] < width)
        )
    if name == "clmul":
        return lift(lambda a, b: wrap(exact.carryless_product(a, b), width), width)
    if name == "umul.high":
        return lift(lambda a, b: a * b >> width, width)
    if name == "smul.high":
        return lift(lambda a, b: wrap(signed(a, width) * signed(b, width) >> width, width), width)
    return (_absolute if name == "abs" else partial(_count, _COUNTS[name]))(width, "poison" in flags)


def _binary(closed: _Closed, width: int, when_open: Callable[[Value, Value], Value]) -> Operation:
    """`when_open` sees no operand that may be poison."""
    poisoned = poison(width)

    def operation(left: Value, right: Value) -> Value:
        if type(left) is int and type(right) is int:
            result = closed(left, right)
            return poisoned if result is None else result
        if may_be_poison(left) or may_be_poison(right):
            return apply_to_open(closed, width, (left, right))
        if left is right and type(right) is Undef:  # so that the witness shows that two uses can differ
            right = Undef(right.bits ^ right.mask & -right.mask, right.mask)
        return when_open(left, right)

    return operation


def _exact_range(name: str, left: Value, right: Value, width: int, *, is_signed: bool) -> tuple[int, int]:
    """The least and the greatest result of add, sub or mul, before it wraps."""
    if name == "sub" and frozen.distance(left, right, width) == 0:
        return 0, 0
    ranges = (known_bits.signed_bounds(each, width) if is_signed else bounds(each) for each in (left, right))
    return known_bits.extremes(_WRAPPING[name], *ranges)


def _may_wrap(name: str, left: Value, right: Value, width: int, *, is_signed: bool) -> bool:
    fits = fits_signed if is_signed else fits_unsigned
    return not all(fits(end, width) for end in _exact_range(name, left, right, width, is_signed=is_signed))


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
        mask = _OPEN_BITS[name](left, right) & keep
        if (nuw and _may_wrap(name, left, right, width, is_signed=False)) or (
            nsw and _may_wrap(name, left, right, width, is_signed=True)
        ):
            return apply_to_open(checked, width, (left, right), is_total=False)
        # An operand that maps one to one, onto no more open bits than it has, reaches all their patterns.
        is_free = any(
            mask_of(one).bit_count() == mask.bit_count() and (name != "mul" or witness(other) & 1)
            for one, other in ((left, right), (right, left))
        )
        if is_free or not (alternatives_of(left) or alternatives_of(right)):
            bits = compute(witness(left), witness(right)) & keep
            result = derived(bits, mask, (left, right), is_free=is_free)
        else:
            result = apply_to_open(checked, width, (left, right), mask=mask)
        return frozen.related(result, name, left, right, width)

    general = _binary(checked, width, when_open)
    if nsw or nuw:
        return general
    return lambda a, b: compute(a, b) & keep if type(a) is int and type(b) is int else general(a, b)


def _bitwise(name: str, width: int, flags: Flags) -> Operation:
    compute, compute_open = _BITWISE[name]
    disjoint, keep = "disjoint" in flags, ones(width)
    closed: _Closed = (lambda a, b: None if a & b else a | b) if disjoint else compute

    def when_open(left: Value, right: Value) -> Value:
        if frozen.are_complements(left, right, width):
            return 0 if name == "and" else keep
        if disjoint and bounds(left)[1] & bounds(right)[1]:
            return apply_to_open(closed, width, (left, right), is_total=False)
        if frozen.distance(left, right, width) == 0:
            return 0 if name == "xor" else left
        if (address := address_arithmetic(name, left, right)) is not None:
            return address
        result = compute_open(left, right)
        if name == "xor" and keep in (left, right):
            return frozen.related(result, "sub", keep, right if left == keep else left, width)
        return result

    return _binary(closed, width, when_open)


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

    closed, move = left if name == "shl" else right, partial(bitwise.shift, name, width)

    def when_open(value: Value, count: Value) -> Value:
        # If no flag fails for the greatest count at the extremes of either order, none fails at all.
        least, most = bounds(count)
        extremes = (*bounds(value), *(number & keep for number in known_bits.signed_bounds(value, width)))
        if any(closed(bits, most) is None for bits in extremes):
            return apply_to_open(closed, width, (value, count), is_total=False)
        if not isinstance(count, int):
            mask = known_bits.of_shifts(move, value, count, range(least, most + 1))
            return apply_to_open(closed, width, (value, count), mask=mask)
        result = bitwise.move_bits(value, lambda bits: move(bits, count))
        return frozen.related(result, "mul", value, 1 << count, width) if name == "shl" else result

    return _binary(closed, width, when_open)


def _saturating_shift(a: int, count: int, width: int, is_signed: bool) -> int | None:
    if count >= width:
        return None
    if is_signed:
        return exact.saturate_signed(signed(a, width) << count, width)
    return exact.saturate_unsigned(a << count, width)


def _funnel(name: str, width: int) -> Operation:
    funnel = partial(exact.funnel_left if name == "fshl" else exact.funnel_right, width=width)

    def operation(high: Value, low: Value, count: Value) -> Value:
        if type(high) is int and type(low) is int and type(count) is int:
            return funnel(high, low, count)
        mask = funnel(mask_of(high), mask_of(low), count) if isinstance(count, int) else -1
        return apply_to_open(funnel, width, (high, low, count), mask=mask)

    return operation


def _reordering(move: Callable[[int], int], width: int) -> Operation:
    general = lift(move, width)
    return lambda a: general(a) if type(a) is int or may_be_poison(a) else bitwise.move_bits(a, move)


def _extreme(name: str, width: int) -> Operation:
    pick, flip = min if name.endswith("min") else max, sign_bit(width) if name[0] == "s" else 0

    def closed(a: int, b: int) -> int:
        return pick(a ^ flip, b ^ flip) ^ flip

    def when_open(left: Value, right: Value) -> Value:
        for one, other in ((left, right), (right, left)):
            if integer_comparison(_EXTREMES[name], width)(other, one) == 0:
                return one
        mask = mask_of(left) | mask_of(right) | witness(left) ^ witness(right)
        mask &= known_bits.between(*known_bits.extremes(pick, bounds(left, flip), bounds(right, flip)))
        return apply_to_open(closed, width, (left, right), mask=mask)

    return _binary(closed, width, when_open)


def _saturating(name: str, width: int) -> Operation:
    plain, is_signed = name[1:4], name[0] == "s"
    compute, saturate = _WRAPPING[plain], exact.saturate_signed if is_signed else exact.saturate_unsigned

    def closed(a: int, b: int) -> int:
        return saturate(compute(signed(a, width), signed(b, width)) if is_signed else compute(a, b), width)

    def when_open(left: Value, right: Value) -> Value:
        if not _may_wrap(plain, left, right, width, is_signed=is_signed):
            return integer_operation(plain, width)(left, right)
        ends = (saturate(end, width) for end in _exact_range(plain, left, right, width, is_signed=is_signed))
        return apply_to_open(closed, width, (left, right), mask=known_bits.between(*ends))

    return _binary(closed, width, when_open)


def _absolute(width: int, has_edge: bool) -> Operation:
    top = sign_bit(width)

    def closed(a: int) -> int | None:
        return None if has_edge and a == top else abs(signed(a, width))

    def operation(value: Value) -> Value:
        if type(value) is int:
            return poison(width) if (result := closed(value)) is None else result
        # A number and its negation differ only above the lowest bit that is set.
        most = bounds(value)[1]
        mask = mask_of(value) | -(most & -most) << 1 if most & top else mask_of(value)
        if not may_be(value, top):
            mask &= ~top
        return apply_to_open(
            closed, width, (value,), is_total=not (has_edge and may_be(value, top)), mask=mask
        )

    return operation


def _count(count: Callable[[int, int], int], width: int, has_edge: bool) -> Operation:
    def closed(a: int) -> int | None:
        return None if has_edge and not a else count(a, width)

    def operation(value: Value) -> Value:
        if type(value) is int:
            return poison(width) if has_edge and not value else count(value, width)
        mask = known_bits.between(*(count(end, width) for end in bounds(value)))  # each is monotonic in a bit
        return apply_to_open(closed, width, (value,), is_total=not (has_edge and may_be(value, 0)), mask=mask)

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


def _division(name: str, width: int, flags: Flags) -> Operation:
    """Guards any kind of division: `closed` never sees a zero divisor or the signed overflow."""
    closed, is_signed = _quotient(name, width, flags), name in _SIGNED_DIVISIONS
    least, minus_one = sign_bit(width), ones(width)

    def when_open(left: Value, right: Value) -> Value:
        mask, divisors = -1, bounds(right)
        if divisors[0] and not (is_signed and (bounds(left)[1] | divisors[1]) & least):
            if name.endswith("rem"):
                mask = known_bits.of_unsigned_remainder(left, right)
            elif not name.startswith("ceil"):
                mask = known_bits.between(*known_bits.extremes(operator.floordiv, bounds(left), divisors))
                if isinstance(right, int) and right.bit_count() == 1:
                    mask &= mask_of(left) // right
        is_power = isinstance(right, int) and right.bit_count() == 1
        is_total = "exact" not in flags or (is_power and not bounds(left)[1] & witness(right) - 1)
        return apply_to_open(closed, width, (left, right), is_total=is_total, mask=mask)

    general = _binary(closed, width, when_open)

    def operation(left: Value, right: Value) -> Value:
        if type(right) is not int:
            if may_be(right, 0):
                assume(right, "division by")
                raise Undetermined("division by an open value")
        elif not right:
            raise Undefined("division by zero")
        if is_signed and may_be(right, minus_one) and may_be(left, least):
            if all(type(each) in (int, Undef) or is_poison(each) for each in (left, right)):
                raise Undefined("signed division overflow")
            raise Undetermined("division of an open value")
        return general(left, right)

    return operation


@cache
def overflow_test(name: str, width: int) -> Operation:
    """The i1 of `sadd.with.overflow` and its kin; `name` is "sadd", "umul" and so on."""
    compute, is_signed = _WRAPPING[name[1:]], name[0] == "s"

    def closed(a: int, b: int) -> int:
        if is_signed:
            return int(not fits_signed(compute(signed(a, width), signed(b, width)), width))
        return int(not fits_unsigned(compute(a, b), width))

    def when_open(left: Value, right: Value) -> Value:
        if not _may_wrap(name[1:], left, right, width, is_signed=is_signed):
            return 0
        return apply_to_open(closed, 1, (left, right))

    return _binary(closed, 1, when_open)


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
        if is_equality:
            is_excluded = isinstance(right, int) and not may_be(left, right)
            return is_excluded or bool((witness(left) ^ witness(right)) & ~(mask_of(left) | mask_of(right)))
        (a_low, a_high), (b_low, b_high) = (known_bits.narrowed_bounds(it, flip) for it in (left, right))
        return bool(test(a_low, b_high) == test(a_high, b_low))

    def when_open(left: Value, right: Value) -> Value:
        known = compare_addresses(predicate, left, right)
        if known is not None and closed(witness(left), witness(right)) is not None:
            return known
        if (distance := frozen.distance(left, right, width)) == 0:
            return apply_to_open(closed, 1, (left, right), mask=0)
        is_total = not (same_sign and (mask_of(left) | mask_of(right)) & top)
        is_apart = distance is not None or frozen.are_complements(left, right, width)
        settled = (is_equality and is_apart) or is_settled(left, right)
        return apply_to_open(closed, 1, (left, right), is_total=is_total, mask=int(not settled))

    return _binary(closed, 1, when_open)
