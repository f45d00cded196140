"""Operations that keep exact account of which bits are open. No operand here is poison."""

from collections.abc import Callable

from difftest.ir.machine.values import Alternatives, alternatives_of, derived, mask_of
from difftest.ir.numerics.integers import ones, shift_right_signed, sign_bit, sign_extend
from difftest.model.values import Pattern, Value, witness


def bit_and(left: Value, right: Value) -> Value:
    a, b, a_mask, b_mask = witness(left), witness(right), mask_of(left), mask_of(right)
    mask = (a_mask | b_mask) & (a | a_mask) & (b | b_mask)
    kept = _with_constant(left, right, lambda p, constant: Pattern(p.bits & constant, p.fixed))
    return derived(a & b, mask, (left, right), kept)


def bit_or(left: Value, right: Value) -> Value:
    a, b, a_mask, b_mask = witness(left), witness(right), mask_of(left), mask_of(right)
    mask = (a_mask | b_mask) & ~(a & ~a_mask) & ~(b & ~b_mask)
    kept = _with_constant(left, right, lambda p, constant: Pattern(p.bits | constant, p.fixed))
    return derived(a | b, mask, (left, right), kept)


def bit_xor(left: Value, right: Value) -> Value:
    kept = _with_constant(left, right, lambda p, constant: Pattern(p.bits ^ constant, p.fixed))
    return derived(witness(left) ^ witness(right), mask_of(left) | mask_of(right), (left, right), kept)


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
    return derived(move(witness(value)), move(mask_of(value)), (value,), alternatives)


def shift(name: str, value: Value, count: int, width: int) -> Value:
    if name == "shl":
        return move_bits(value, lambda bits: bits << count & ones(width))
    if name == "lshr":
        return move_bits(value, lambda bits: bits >> count)
    return move_bits(value, lambda bits: shift_right_signed(bits, count, width))


def extend_signed(value: Value, from_width: int, to_width: int) -> Value:
    return move_bits(value, lambda bits: sign_extend(bits, from_width, to_width))


def copy_sign(magnitude: Value, sign: Value, width: int) -> Value:
    top = sign_bit(width)
    alternatives = tuple(
        tuple(Pattern(bits, fixed & ~top) for bits, fixed in group) for group in alternatives_of(magnitude)
    )
    bits = witness(magnitude) & ~top | witness(sign) & top
    return derived(bits, mask_of(magnitude) & ~top | mask_of(sign) & top, (magnitude, sign), alternatives)


def bounds(value: Value, flip: int = 0) -> tuple[int, int]:
    """The least and the greatest that a value may be. Flipping the sign bit gives the signed order."""
    bits, mask = witness(value) ^ flip, mask_of(value)
    return bits & ~mask, bits | mask
