"""Integer operators, written once for scalars and lanes of any width."""

import operator
from collections.abc import Callable
from functools import partial

from difftest.ir.numerics import integers
from difftest.ir.numerics.integers import ones, sign_bit, signed
from difftest.ir.wasm.meanings.meaning import Meaning, by_cases, monotone
from difftest.ir.wasm.meanings.openness import lane_of, mask_of, masked
from difftest.ir.wasm.meanings.signals import Trapped
from difftest.model.outcomes import Trap
from difftest.model.values import Open, Value, witness

Relation = Callable[[int, int], bool]


def _xor(a: Value, b: Value) -> Value:
    return masked(witness(a) ^ witness(b), mask_of(a) | mask_of(b))


def _same(value: Value) -> Value:
    return value


AND = monotone(operator.and_)
OR = monotone(operator.or_)
XOR = Meaning(operator.xor, _xor)
EQZ = monotone(lambda a: 0 if a else 1)
SAME_BITS = Meaning(_same, _same)


def _carrying(closed: Callable[..., int], width: int) -> Meaning:
    """For arithmetic in which a bit affects none below it."""
    tried = by_cases(closed, width).general

    def general(*operands: Value) -> Value:
        result = tried(*operands)
        if isinstance(result, int) or result.alternatives:
            return result
        lowest = min(each.mask & -each.mask for each in operands if isinstance(each, Open))
        return masked(result.bits, result.mask & -lowest)

    return Meaning(closed, general)


def add(width: int) -> Meaning:
    keep = ones(width)
    return _carrying(lambda a, b: (a + b) & keep, width)


def sub(width: int) -> Meaning:
    keep = ones(width)
    return _carrying(lambda a, b: (a - b) & keep, width)


def mul(width: int) -> Meaning:
    keep = ones(width)
    return _carrying(lambda a, b: a * b & keep, width)


def mul_wide_s(width: int) -> Meaning:
    keep = ones(2 * width)
    return _carrying(lambda a, b: signed(a, width) * signed(b, width) & keep, 2 * width)


def on_halves(combine: Callable[[int, int], int], width: int) -> Meaning:
    """Adds or subtracts two numbers of twice the width, each given as its low half and then its high."""
    keep = ones(2 * width)
    return _carrying(lambda a, b, c, d: combine(a | b << width, c | d << width) & keep, 2 * width)


def neg(width: int) -> Meaning:
    keep = ones(width)
    return _carrying(lambda a: -a & keep, width)


def absolute(width: int) -> Meaning:
    return by_cases(lambda a: abs(signed(a, width)), width)


def _division(divide: Callable[[int, int], int], width: int, can_overflow: bool = False) -> Meaning:
    def closed(a: int, b: int) -> int:
        if not b:
            raise Trapped(Trap.DIVIDE_BY_ZERO)
        if can_overflow and integers.division_overflows(a, b, width):
            raise Trapped(Trap.INTEGER_OVERFLOW)
        return divide(a, b)

    safe, risky = by_cases(closed, width), by_cases(closed, width, can_trap=True)

    def general(a: Value, b: Value) -> Value:
        if b == 0:
            raise Trapped(Trap.DIVIDE_BY_ZERO)
        may_be_zero = not witness(b) & ~mask_of(b)
        may_overflow = can_overflow and _may_equal(a, sign_bit(width)) and _may_equal(b, ones(width))
        return (risky if may_be_zero or may_overflow else safe).general(a, b)

    return Meaning(closed, general, can_trap=True)


def _may_equal(a: Value, b: Value) -> bool:
    return not (witness(a) ^ witness(b)) & ~(mask_of(a) | mask_of(b))


def div_s(width: int) -> Meaning:
    return _division(partial(integers.divide_signed, width=width), width, can_overflow=True)


def div_u(width: int) -> Meaning:
    return _division(operator.floordiv, width)


def rem_s(width: int) -> Meaning:
    return _division(partial(integers.remainder_signed, width=width), width)


def rem_u(width: int) -> Meaning:
    return _division(operator.mod, width)


def shl(width: int) -> Meaning:
    keep = ones(width)
    return monotone(lambda a, count: a << count % width & keep, width)


def shr_s(width: int) -> Meaning:
    top, keep = sign_bit(width), ones(width)
    return monotone(lambda a, count: ((a ^ top) - top) >> count % width & keep, width)


def shr_u(width: int) -> Meaning:
    return monotone(lambda a, count: a >> count % width, width)


def rotl(width: int) -> Meaning:
    return monotone(partial(integers.rotate_left, width=width), width)


def rotr(width: int) -> Meaning:
    return monotone(partial(integers.rotate_right, width=width), width)


def clz(width: int) -> Meaning:
    return by_cases(partial(integers.leading_zeros, width=width), width.bit_length())


def ctz(width: int) -> Meaning:
    return by_cases(partial(integers.trailing_zeros, width=width), width.bit_length())


def popcnt(width: int) -> Meaning:
    return by_cases(int.bit_count, width.bit_length())


def _equality(closed: Callable[[int, int], int]) -> Meaning:
    tried = by_cases(closed, 1).general
    return Meaning(closed, lambda a, b: tried(a, b) if _may_equal(a, b) else closed(0, 1))


EQ = _equality(lambda a, b: 1 if a == b else 0)
NE = _equality(lambda a, b: 0 if a == b else 1)


def compare_u(relation: Relation) -> Meaning:
    return by_cases(lambda a, b: 1 if relation(a, b) else 0, 1)


def compare_s(relation: Relation, width: int) -> Meaning:
    bias = sign_bit(width)
    return by_cases(lambda a, b: 1 if relation(a ^ bias, b ^ bias) else 0, 1)


def extend_s(from_width: int, to_width: int) -> Meaning:
    top, keep = sign_bit(from_width), ones(to_width)
    return monotone(lambda a: ((a & top - 1) - (a & top)) & keep)


def low_bits(width: int) -> Meaning:
    keep = ones(width)
    return Meaning(lambda a: a & keep, lambda a: lane_of(a, width))


def saturating_s(combine: Callable[[int, int], int], width: int) -> Meaning:
    """Combines two signed numbers exactly, and clamps the result."""
    top, saturate = sign_bit(width), integers.saturate_signed
    return by_cases(lambda a, b: saturate(combine((a ^ top) - top, (b ^ top) - top), width), width)


def saturating_u(combine: Callable[[int, int], int], width: int) -> Meaning:
    return by_cases(lambda a, b: integers.saturate_unsigned(combine(a, b), width), width)


def rounded_average(a: int, b: int) -> int:
    return (a + b + 1) >> 1


def q15_product(a: int, b: int) -> int:
    return (a * b + 0x4000) >> 15


def narrow_s(width: int) -> Meaning:
    """From a signed number of twice the width."""
    return by_cases(lambda a: integers.saturate_signed(signed(a, 2 * width), width), width)


def narrow_u(width: int) -> Meaning:
    return by_cases(lambda a: integers.saturate_unsigned(signed(a, 2 * width), width), width)
