"""Operations that keep exact account of which bits are open. No operand here can be poison."""

from collections.abc import Callable

from difftest.ir.machine.values import Alternatives, alternatives_of, derived, mask_of
from difftest.ir.numerics.integers import ones, shift_right_signed, sign_bit, sign_extend
from difftest.model.values import Pattern, Value, witness


def bit_and(left: Value, right: Value) -> Value:
    a, b, a_mask, b_mask = witness(left), witness(right), mask_of(left), mask_of(right)
    mask = (a_mask | b_mask) & (a | a_mask) & (b | b_mask)
    kept = _with_constant(left, right, lambda p, constant: Pattern(p.bits & constant, p.fixed))
    return derived(a & b, mask, (left, right), kept, is_free=True)


def bit_or(left: Value, right: Value) -> Value:
    a, b, a_mask, b_mask = witness(left), witness(right), mask_of(left), mask_of(right)
    mask = (a_mask | b_mask) & ~(a & ~a_mask) & ~(b & ~b_mask)
    kept = _with_constant(left, right, lambda p, constant: Pattern(p.bits | constant, p.fixed))
    return derived(a | b, mask, (left, right), kept, is_free=True)


def bit_xor(left: Value, right: Value) -> Value:
    kept = _with_constant(left, right, lambda p, constant: Pattern(p.bits ^ constant, p.fixed))
    return derived(
        witness(left) ^ witness(right), mask_of(left) | mask_of(right), (left, right), kept, is_free=True
    )


def _with_constant(left: Value, right: Value, combine: Callable[[Pattern, int], Pattern]) -> Alternatives:
    value, constant = (right, left) if isinstance(left, int) else (left, right)
    if not isinstance(constant, int):
        return ()
    return tuple(tuple(combine(pattern, constant) for pattern in group) for group in alternatives_of(value))


def move_bits(value: Value, move: Callable[[int], int]) -> Value:
    """Applies a function each of whose result's bits is zero or a copy of one bit of its argument."""
    alternatives = tuple(
        tuple(Pattern(move(bits), move(fixed)) for bits, fixed in group) for group in alternatives_of(value)
    )
    mask = mask_of(value)
    # Only the highest open bit is ever copied to several places, as a sign is.
    is_free = move(1 << mask.bit_length() >> 1).bit_count() <= 1
    return derived(move(witness(value)), move(mask), (value,), alternatives, is_free=is_free)


def shift(name: str, width: int, bits: int, count: int) -> int:
    if name == "shl":
        return bits << count & ones(width)
    return bits >> count if name == "lshr" else shift_right_signed(bits, count, width)


def extend_signed(value: Value, from_width: int, to_width: int) -> Value:
    return move_bits(value, lambda bits: sign_extend(bits, from_width, to_width))


def copy_sign(magnitude: Value, sign: Value, width: int) -> Value:
    top = sign_bit(width)
    alternatives = tuple(
        tuple(Pattern(bits, fixed & ~top) for bits, fixed in group) for group in alternatives_of(magnitude)
    )
    bits = witness(magnitude) & ~top | witness(sign) & top
    mask = mask_of(magnitude) & ~top | mask_of(sign) & top
    return derived(bits, mask, (magnitude, sign), alternatives, is_free=True)


def bounds(value: Value, flip: int = 0) -> tuple[int, int]:
    """The least and the greatest that a value may be. Flipping the sign bit gives the signed order."""
    bits, mask = witness(value) ^ flip, mask_of(value)
    return bits & ~mask, bits | mask
