"""Multiplying and dividing integers of any width."""

from difftest.lowerings.llvm_to_wasm.backend.graph import Word, constant
from difftest.lowerings.llvm_to_wasm.scalars.limbs import LIMB_BITS, Int, concatenate
from difftest.lowerings.llvm_to_wasm.scalars.routines import Loop, routine

_HALF = LIMB_BITS // 2


def multiply(left: Int, right: Int | int) -> Int:
    right = left.like(right)
    if left.is_narrow:
        return left.wrapped([left.op("mul", left.word, right.word)])
    if len(left.limbs) == 2:
        return _multiply_limbs(left, right)
    return _multiply_many(_in_whole_limbs(left), _in_whole_limbs(right)).resize(left.width)


def _in_whole_limbs(value: Int) -> Int:
    """Widths with as many limbs share their routines."""
    return value.resize(LIMB_BITS * len(value.limbs))


def _multiply_limbs(left: Int, right: Int) -> Int:
    code, count, zero = left.code, len(left.limbs), constant(left.word.type, 0)

    def high(a: Word, b: Word) -> Word:
        if 0 in (a.bits, b.bits):
            return zero
        return _multiply_high(Int(code, LIMB_BITS, [a]), Int(code, LIMB_BITS, [b])).word

    product = _in_whole_limbs(left.like(0))
    for place, factor in enumerate(right.limbs):
        lows = [left.op("mul", limb, factor) for limb in left.limbs[: count - place]]
        highs = [high(limb, factor) for limb in left.limbs[: count - place - 1]]
        for row in (lows, highs):
            product += Int(code, product.width, [zero] * (count - len(row)) + row)
    return product.resize(left.width)


@routine
def _multiply_many(left: Int, right: Int) -> Int:
    return _multiply_limbs(left, right)


@routine
def _multiply_high(left: Int, right: Int) -> Int:
    low = (1 << _HALF) - 1
    first = multiply(left >> _HALF, right & low) + (multiply(left & low, right & low) >> _HALF)
    second = multiply(left & low, right >> _HALF) + (first & low)
    return multiply(left >> _HALF, right >> _HALF) + (first >> _HALF) + (second >> _HALF)


def divide_unsigned(left: Int, right: Int) -> tuple[Int, Int]:
    """The quotient and the remainder. A divisor of zero traps."""
    if left.is_narrow:
        quotient, remainder = (left.op(name, left.word, right.word) for name in ("div_u", "rem_u"))
        return Int(left.code, left.width, [quotient]), Int(left.code, left.width, [remainder])
    both = _divide(_in_whole_limbs(left), _in_whole_limbs(right))
    return both.field(0, left.width), both.field(both.width // 2, left.width)


def divide_signed(left: Int, right: Int) -> tuple[Int, Int]:
    if left.is_narrow:
        operands = (*left.signed_limbs(), *right.signed_limbs())
        return left.wrapped([left.op("div_s", *operands)]), left.wrapped([left.op("rem_s", *operands)])
    quotient, remainder = divide_unsigned(absolute(left), absolute(right))
    return negate_if(left.sign ^ right.sign, quotient), negate_if(left.sign, remainder)


def negate_if(condition: Int, value: Int) -> Int:
    return condition.choose(-value, value)


def absolute(value: Int) -> Int:
    return negate_if(value.compare("slt", 0), value)


def bit_length(value: Int) -> Int:
    """As an i32."""
    zeros = value.leading_zeros().resize(32)
    return zeros.like(value.width) - zeros


@routine
def _divide(dividend: Int, divisor: Int) -> Int:
    """Each round divides the top 64 bits by the divisor's top 32, rounded up, and so never takes too much."""
    dropped = (bit_length(divisor) - _HALF).pick("sgt", 0)
    top = (divisor >> dropped).resize(LIMB_BITS) + dropped.ne(0).resize(LIMB_BITS)
    loop = Loop(dividend.like(0), dividend)
    quotient, remainder = loop.values
    loop.leave_if(remainder.compare("ult", divisor))
    place = (bit_length(remainder) - LIMB_BITS).pick("sgt", dropped)
    digit = divide_unsigned((remainder >> place).resize(LIMB_BITS), top)[0].pick("ugt", 1)
    digit, shift = digit.resize(dividend.width), place - dropped
    loop.repeat_with(quotient + (digit << shift), remainder - (_multiply_limbs(divisor, digit) << shift))
    return concatenate([quotient, remainder])
