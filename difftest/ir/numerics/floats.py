"""Binary floats on bit patterns, rounded to nearest even.

Every operation whose result is a NaN gives `format.nan`. Which other NaNs it may give is each IR's rule.
"""

import math
import struct
from collections.abc import Callable
from enum import IntEnum, auto
from fractions import Fraction

from difftest.model.values import Kind, Shape


class Rounding(IntEnum):
    UP = auto()
    DOWN = auto()
    TOWARD_ZERO = auto()
    NEAREST_EVEN = auto()
    NEAREST_AWAY = auto()


_HOST_ROUNDINGS: dict[Rounding, Callable[[float], int]] = {
    Rounding.UP: math.ceil,
    Rounding.DOWN: math.floor,
    Rounding.TOWARD_ZERO: math.trunc,
    Rounding.NEAREST_EVEN: round,
}
_FAR_EXPONENT = 1 << 16  # scales any float past the range of its format
_EXACT_INTEGERS = 1 << 53  # a double holds each one up to this


class FloatFormat:
    """Computes exactly on integers, and rounds once."""

    def __init__(self, exponent_bits: int, fraction_bits: int) -> None:
        self.width = 1 + exponent_bits + fraction_bits
        self.fraction_bits = fraction_bits
        self.bias = (1 << (exponent_bits - 1)) - 1
        self.sign_bit = 1 << (self.width - 1)
        self.magnitude_mask = self.sign_bit - 1
        self.fraction_mask = (1 << fraction_bits) - 1
        self.quiet_bit = 1 << (fraction_bits - 1)
        self.infinity = self.magnitude_mask & ~self.fraction_mask
        self.nan = self.infinity | self.quiet_bit  # positive, quiet, with no payload
        self.one = self.bias << fraction_bits
        self.least_normal = 1 << fraction_bits
        self._least_exponent = 1 - self.bias - fraction_bits  # the weight of a subnormal's last bit

    def canonical(self, bits: int) -> int:
        return bits

    def is_canonical(self, bits: int) -> bool:
        """The other methods take only such patterns."""
        return self.canonical(bits) == bits

    def rank(self, bits: int) -> int:
        """Its place in the order of all floats: 0 for +0, and -1 for -0."""
        return ~(bits ^ self.sign_bit) if bits & self.sign_bit else bits

    def at_rank(self, rank: int) -> int:
        return ~rank | self.sign_bit if rank < 0 else rank

    def is_nan(self, bits: int) -> bool:
        return bits & self.magnitude_mask > self.infinity

    def is_signalling(self, bits: int) -> bool:
        return self.is_nan(bits) and not bits & self.quiet_bit

    def is_infinite(self, bits: int) -> bool:
        return bits & self.magnitude_mask == self.infinity

    def is_finite(self, bits: int) -> bool:
        return bits & self.magnitude_mask < self.infinity

    def is_zero(self, bits: int) -> bool:
        return not bits & self.magnitude_mask

    def negate(self, bits: int) -> int:
        return bits ^ self.sign_bit

    def absolute(self, bits: int) -> int:
        return bits & self.magnitude_mask

    def copy_sign(self, magnitude: int, sign: int) -> int:
        return magnitude & self.magnitude_mask | sign & self.sign_bit

    def decompose(self, bits: int) -> tuple[int, int]:
        """A finite value as (m, e), meaning m * 2**e. `m` carries the sign."""
        biased = (bits & self.magnitude_mask) >> self.fraction_bits
        significand = bits & self.fraction_mask | bool(biased) << self.fraction_bits
        return -significand if bits & self.sign_bit else significand, self._least_exponent + max(
            biased - 1, 0
        )

    def compose(self, significand: int, exponent: int) -> int:
        """The float nearest to significand * 2**exponent."""
        if not significand:
            return 0
        magnitude = abs(significand)
        last_bit = max(exponent + magnitude.bit_length() - 1 - self.fraction_bits, self._least_exponent)
        kept = _shift_rounding(magnitude, last_bit - exponent, Rounding.NEAREST_EVEN, negative=False)
        # The hidden bit adds one to the exponent field, and so does a carry out of the fraction.
        bits = min(((last_bit - self._least_exponent) << self.fraction_bits) + kept, self.infinity)
        return bits | self.sign_bit if significand < 0 else bits

    def exact(self, bits: int) -> Fraction:
        """Of a finite value."""
        significand, exponent = self.decompose(bits)
        return significand * Fraction(2) ** exponent

    def from_ratio(self, numerator: int, denominator: int, exponent: int = 0) -> int:
        """The float nearest to numerator / denominator * 2**exponent, for a positive denominator."""
        extra = max(0, self.fraction_bits + 3 + denominator.bit_length() - numerator.bit_length())
        quotient, remainder = divmod(abs(numerator) << extra, denominator)
        sticky = quotient << 1 | bool(remainder)
        return self.compose(-sticky if numerator < 0 else sticky, exponent - extra - 1)

    def from_integer(self, number: int) -> int:
        return self.compose(number, 0)

    def truncate(self, bits: int) -> int | None:
        """The integer part, as a Python number; None for an infinity or a NaN."""
        if not self.is_finite(bits):
            return None
        significand, exponent = self.decompose(bits)
        magnitude = _shift_rounding(abs(significand), -exponent, Rounding.TOWARD_ZERO, negative=False)
        return -magnitude if significand < 0 else magnitude

    def convert(self, bits: int, target: "FloatFormat") -> int:
        if self.is_nan(bits):
            return target.nan
        magnitude = self.absolute(bits)
        converted = (
            target.infinity if magnitude == self.infinity else target.compose(*self.decompose(magnitude))
        )
        return converted | target.sign_bit if bits & self.sign_bit else converted

    def compare(self, left: int, right: int) -> int | None:
        """-1, 0 or 1; None if either is a NaN. The two zeros are equal."""
        a, b = left & self.magnitude_mask, right & self.magnitude_mask
        if a > self.infinity or b > self.infinity:
            return None
        a, b = a if a == left else -a, b if b == right else -b
        return (a > b) - (a < b)

    def minimum(self, left: int, right: int) -> int:
        """A NaN if either is one; -0 is less than +0."""
        order = self.compare(left, right)
        if order is None:
            return self.nan
        return left | right if order == 0 else left if order < 0 else right

    def maximum(self, left: int, right: int) -> int:
        order = self.compare(left, right)
        if order is None:
            return self.nan
        return left & right if order == 0 else left if order > 0 else right

    def add(self, left: int, right: int) -> int:
        return self.fused_multiply_add(left, self.one, right)

    def subtract(self, left: int, right: int) -> int:
        return self.add(left, right ^ self.sign_bit)

    def multiply(self, left: int, right: int) -> int:
        return self.fused_multiply_add(left, right, self.sign_bit)  # adding -0 changes nothing

    def fused_multiply_add(self, left: int, right: int, addend: int) -> int:
        product_sign = (left ^ right) & self.sign_bit
        if self.is_nan(left) or self.is_nan(right) or self.is_nan(addend):
            return self.nan
        if self.is_infinite(left) or self.is_infinite(right):
            product = self.infinity | product_sign
            invalid = self.is_zero(left) or self.is_zero(right) or addend == self.negate(product)
            return self.nan if invalid else product
        if self.is_infinite(addend):
            return addend
        (a, a_exponent), (b, b_exponent), (c, c_exponent) = map(self.decompose, (left, right, addend))
        exponent = min(a_exponent + b_exponent, c_exponent)
        total = (a * b << (a_exponent + b_exponent - exponent)) + (c << (c_exponent - exponent))
        return self.compose(total, exponent) if total else product_sign & addend

    def divide(self, left: int, right: int) -> int:
        sign = (left ^ right) & self.sign_bit
        left, right = self.absolute(left), self.absolute(right)
        if self.is_nan(left) or self.is_nan(right) or (left == right and left in (0, self.infinity)):
            return self.nan
        if left == self.infinity or not right:
            return self.infinity | sign
        if right == self.infinity:
            return sign
        (a, a_exponent), (b, b_exponent) = self.decompose(left), self.decompose(right)
        return self.from_ratio(a, b, a_exponent - b_exponent) | sign

    def remainder(self, left: int, right: int) -> int:
        """C's fmod: exact, with the sign of `left`."""
        if not self.is_finite(left) or self.is_nan(right) or self.is_zero(right):
            return self.nan
        if self.is_infinite(right):
            return left
        (a, a_exponent), (b, b_exponent) = self.decompose(left), self.decompose(right)
        exponent = min(a_exponent, b_exponent)
        rest = (abs(a) << (a_exponent - exponent)) % (abs(b) << (b_exponent - exponent))
        return self.copy_sign(self.compose(rest, exponent), left)

    def nearest_remainder(self, left: int, right: int) -> int:
        """C's remainder: what is left after the nearest multiple."""
        if not self.is_finite(left) or not self.is_finite(right) or self.is_zero(right):
            return self.remainder(left, right)
        a, b = self.exact(left), self.exact(right)
        rest = a - round(a / b) * b
        return self.from_ratio(*rest.as_integer_ratio()) if rest else left & self.sign_bit

    def scale(self, bits: int, power: int) -> int:
        """bits * 2**power."""
        if not self.is_finite(bits):
            return self.nan if self.is_nan(bits) else bits
        significand, exponent = self.decompose(bits)
        power = max(-_FAR_EXPONENT, min(power, _FAR_EXPONENT))
        return self.copy_sign(self.compose(significand, exponent + power), bits)

    def binary_exponent(self, bits: int) -> int:
        """As frexp gives it, of a finite value."""
        significand, exponent = self.decompose(bits)
        return exponent + abs(significand).bit_length() if significand else 0

    def next_after(self, bits: int, towards: int) -> int:
        order = self.compare(bits, towards)
        if not order:
            return self.nan if order is None else towards
        return self.copy_sign(1, towards) if self.is_zero(bits) else self.at_rank(self.rank(bits) - order)

    def square_root(self, bits: int) -> int:
        if self.is_zero(bits) or bits == self.infinity:
            return bits
        if bits > self.infinity:  # negative, or a NaN
            return self.nan
        significand, exponent = self.decompose(bits)
        extra = 2 * self.fraction_bits + 6 + exponent % 2
        root = math.isqrt(significand << extra)
        return self.compose(root << 1 | (root * root != significand << extra), (exponent - extra) // 2 - 1)

    def round_to_integral(self, bits: int, rounding: Rounding) -> int:
        if not self.is_finite(bits):
            return self.nan if self.is_nan(bits) else bits
        significand, exponent = self.decompose(bits)
        if exponent >= 0:
            return bits
        magnitude = _shift_rounding(abs(significand), -exponent, rounding, negative=significand < 0)
        return self.copy_sign(self.compose(magnitude, 0), bits)


class ExtendedFormat(FloatFormat):
    """The x87's, which stores the bit before the point. A pattern is canonical if that bit is as implied."""

    def __init__(self) -> None:
        super().__init__(15, 63)
        self._implicit = FloatFormat(15, 63)
        self.width, self.sign_bit, self.magnitude_mask = 80, 1 << 79, (1 << 79) - 1
        self.infinity, self.nan, self.one, self.least_normal = map(
            self._stored, (self.infinity, self.nan, self.one, self.least_normal)
        )

    def _stored(self, implicit: int) -> int:
        top = implicit >> 63
        return top << 64 | bool(top & 0x7FFF) << 63 | implicit & self.fraction_mask

    def _implied(self, bits: int) -> int:
        return bits >> 64 << 63 | bits & self.fraction_mask

    def canonical(self, bits: int) -> int:
        return self._stored(self._implied(bits))

    def rank(self, bits: int) -> int:
        return self._implicit.rank(self._implied(bits))

    def at_rank(self, rank: int) -> int:
        return self._stored(self._implicit.at_rank(rank))

    def decompose(self, bits: int) -> tuple[int, int]:
        return self._implicit.decompose(self._implied(bits))

    def compose(self, significand: int, exponent: int) -> int:
        return self._stored(self._implicit.compose(significand, exponent))


class HostFloatFormat(FloatFormat):
    """Computes in the host's doubles, which is faster. For a format of at most half a double's precision,
    rounding twice gives the same result as rounding once."""

    def __init__(self, exponent_bits: int, fraction_bits: int, float_code: str, integer_code: str) -> None:
        super().__init__(exponent_bits, fraction_bits)
        number, bits = struct.Struct(f"<{float_code}"), struct.Struct(f"<{integer_code}")
        self._pack_number, self._unpack_number = number.pack, number.unpack
        self._pack_bits, self._unpack_bits = bits.pack, bits.unpack
        self._pack_pair = struct.Struct(f"<2{integer_code}").pack
        self._unpack_pair = struct.Struct(f"<2{float_code}").unpack

    def to_float(self, bits: int) -> float:
        """Exact, except that a NaN may lose its bits."""
        number: float = self._unpack_number(self._pack_bits(bits))[0]
        return number

    def from_float(self, number: float) -> int:
        if number != number:
            return self.nan
        try:
            bits: int = self._unpack_bits(self._pack_number(number))[0]
        except OverflowError:
            return self.infinity if number > 0 else self.negate(self.infinity)
        return bits

    def from_integer(self, number: int) -> int:
        is_exact_double = -_EXACT_INTEGERS <= number <= _EXACT_INTEGERS
        return self.from_float(float(number)) if is_exact_double else self.compose(number, 0)

    def truncate(self, bits: int) -> int | None:
        return int(self.to_float(bits)) if self.is_finite(bits) else None

    def convert(self, bits: int, target: FloatFormat) -> int:
        if isinstance(target, HostFloatFormat):
            return target.from_float(self.to_float(bits))
        return super().convert(bits, target)

    def add(self, left: int, right: int) -> int:
        a, b = self._unpack_pair(self._pack_pair(left, right))
        return self.from_float(a + b)

    def subtract(self, left: int, right: int) -> int:
        a, b = self._unpack_pair(self._pack_pair(left, right))
        return self.from_float(a - b)

    def multiply(self, left: int, right: int) -> int:
        a, b = self._unpack_pair(self._pack_pair(left, right))
        return self.from_float(a * b)

    def divide(self, left: int, right: int) -> int:
        a, b = self._unpack_pair(self._pack_pair(left, right))
        return self.from_float(a / b) if b else super().divide(left, right)

    def square_root(self, bits: int) -> int:
        number = self.to_float(bits)
        return self.from_float(math.sqrt(number)) if number >= 0 else self.nan

    def round_to_integral(self, bits: int, rounding: Rounding) -> int:
        if rounding not in _HOST_ROUNDINGS or not self.is_finite(bits):
            return super().round_to_integral(bits, rounding)
        return self.from_float(float(_HOST_ROUNDINGS[rounding](self.to_float(bits)))) | bits & self.sign_bit


def _shift_rounding(magnitude: int, count: int, rounding: Rounding, negative: bool) -> int:
    """magnitude / 2**count as an integer, for a number with the given sign."""
    if count <= 0:
        return magnitude << -count
    kept, lost, half = magnitude >> count, magnitude & ((1 << count) - 1), 1 << (count - 1)
    if rounding is Rounding.NEAREST_EVEN:
        return kept + (lost + (kept & 1) > half)
    if rounding is Rounding.NEAREST_AWAY:
        return kept + (lost >= half)
    return kept + (lost > 0 and rounding is (Rounding.DOWN if negative else Rounding.UP))


F16 = HostFloatFormat(5, 10, "e", "H")
F32 = HostFloatFormat(8, 23, "f", "I")
F64 = HostFloatFormat(11, 52, "d", "Q")
F128 = FloatFormat(15, 112)
BF16 = FloatFormat(8, 7)
X87 = ExtendedFormat()
FORMAT_OF_WIDTH: dict[int, FloatFormat] = {16: F16, 32: F32, 64: F64, 128: F128}  # IEEE 754's


def format_of(shape: Shape) -> FloatFormat:
    """Of a float, or of a vector's lanes."""
    if shape.kind is Kind.BFLOAT:
        return BF16
    return X87 if shape.lane_bits == X87.width else FORMAT_OF_WIDTH[shape.lane_bits]
