"""Float arithmetic on integers, for what Wasm has no operator for. A value's width tells its format.

Every NaN that is computed here is the preferred one, which LLVM allows whatever the operands.
"""

from typing import NamedTuple

from difftest.ir.numerics.floats import FORMAT_OF_WIDTH, FloatFormat
from difftest.ir.numerics.integers import ones
from difftest.lowerings.llvm_to_wasm.scalars.limbs import LIMB_BITS, Int, concatenate
from difftest.lowerings.llvm_to_wasm.scalars.routines import Loop, return_if, routine
from difftest.lowerings.llvm_to_wasm.scalars.wide import bit_length, divide_unsigned, multiply, negate_if

_EXPONENT_BITS = 32
_FAR = 1 << 20  # an exponent beyond every format's range


class Parts(NamedTuple):
    """The finite number `significand * 2 ** exponent`."""

    sign: Int
    significand: Int
    exponent: Int

    def normalised(self, length: int, width: int) -> "Parts":
        """With a significand of exactly `length` bits, in an integer of `width`. Zero comes out smallest."""
        shift = self.exponent.like(length) - bit_length(self.significand)
        exponent = self.significand.ne(0).choose(self.exponent - shift, -_FAR)
        return Parts(self.sign, self.significand.resize(width) << shift, exponent)


def form_of(value: Int) -> FloatFormat:
    return FORMAT_OF_WIDTH[value.width]


def magnitude(value: Int) -> Int:
    return value & form_of(value).magnitude_mask


def with_sign(sign: Int, unsigned: Int) -> Int:
    return unsigned | sign.resize(unsigned.width) << (unsigned.width - 1)


def is_nan(value: Int) -> Int:
    if value.width not in (32, 64):
        return magnitude(value).compare("ugt", form_of(value).infinity)
    # A float comparison has a fixed answer even where the NaN's payload is open.
    number = value.code.op(f"f{value.width}.reinterpret_i{value.width}", value.word)
    return Int(value.code, 1, [value.code.op(f"f{value.width}.ne", number, number)])


def is_infinite(value: Int) -> Int:
    return magnitude(value).eq(form_of(value).infinity)


def is_zero(value: Int) -> Int:
    return magnitude(value).eq(0)


def _nan(code_of: Int, width: int = 0) -> Int:
    width = width or code_of.width
    return Int.literal(code_of.code, width, FORMAT_OF_WIDTH[width].nan)


def _infinity(sign: Int, width: int) -> Int:
    return with_sign(sign, Int.literal(sign.code, width, FORMAT_OF_WIDTH[width].infinity))


def _unpack(value: Int) -> Parts:
    form = form_of(value)
    fraction = form.fraction_bits
    biased = value.field(fraction, value.width - 1 - fraction).resize(_EXPONENT_BITS)
    significand = concatenate([value.resize(fraction), biased.ne(0)])
    return Parts(value.sign, significand, biased.pick("ugt", 1) - (form.bias + fraction))


def _shift_sticky(value: Int, count: Int) -> Int:
    """Shifts right, and sets the last bit if a one is lost. The value's top bit is zero."""
    count = count.pick("ult", value.width - 1)
    shifted = value >> count
    return shifted | (shifted << count).ne(value).resize(value.width)


@routine
def _pack(sign: Int, significand: Int, exponent: Int, width: int) -> Int:
    """The nearest float, with ties to even."""
    form = FORMAT_OF_WIDTH[width]
    size, kept = max(width, _EXPONENT_BITS), form.fraction_bits + 3  # with a rounding bit and a sticky bit
    return_if(significand.eq(0), with_sign(sign, Int.literal(sign.code, width, 0)))
    length = bit_length(significand)
    biased = exponent + length + (form.bias - 1)
    return_if(biased.compare("sgt", 2 * form.bias), _infinity(sign, width))
    wide = max(significand.width, kept + 1)
    aligned = significand.resize(wide) << (length.like(wide) - length)
    top = aligned.field(wide - kept, kept).resize(size) | aligned.resize(wide - kept).ne(0).resize(size)
    field = biased.pick("sgt", 1)
    top = _shift_sticky(top, field - biased)
    rounded = (top + 1 + (top >> 2 & 1)) >> 2
    # The leading one adds to the exponent field, and so does a carry out of the rounding.
    return with_sign(sign, (((field - 1).resize(size) << form.fraction_bits) + rounded).resize(width))


@routine
def convert(value: Int, width: int) -> Int:
    return_if(is_nan(value), _nan(value, width))
    return_if(is_infinite(value), _infinity(value.sign, width))
    return _pack(*_unpack(value), width)


def from_integer(value: Int, width: int, is_signed: bool) -> Int:
    sign = value.sign if is_signed else Int.literal(value.code, 1, 0)
    size = negate_if(sign, value).resize(LIMB_BITS * len(value.limbs))
    return _pack(sign, size, Int.literal(value.code, _EXPONENT_BITS, 0), width)


@routine
def to_integer(value: Int, width: int, is_signed: bool) -> Int:
    """Truncates and saturates. A NaN gives zero."""
    zero = Int.literal(value.code, width, 0)
    return_if(is_nan(value), zero)
    sign, significand, exponent = _unpack(value)
    length = bit_length(significand) + exponent
    return_if(length.compare("sle", 0) if is_signed else length.compare("sle", 0) | sign, zero)
    room = width - is_signed
    limit = sign.choose(zero.like(~ones(room)), ones(room))
    return_if(length.compare("sgt", room) | is_infinite(value), limit)
    whole = (significand >> (-exponent).pick("sgt", 0)).resize(width) << exponent.pick("sgt", 0)
    return negate_if(sign, whole)


@routine
def fused_multiply_add(left: Int, right: Int, addend: Int) -> Int:
    return_if(is_nan(left) | is_nan(right) | is_nan(addend), _nan(left))
    sign = left.sign ^ right.sign
    cancels = is_zero(left) | is_zero(right) | is_infinite(addend) & (sign ^ addend.sign)
    return_if(is_infinite(left) | is_infinite(right), cancels.choose(_nan(left), _infinity(sign, left.width)))
    return_if(is_infinite(addend), addend)

    a, b = _unpack(left), _unpack(right)
    width = 2 * a.significand.width + 4  # one bit for a carry, and three so that a sticky bit is low enough
    exact = multiply(a.significand.resize(width), b.significand.resize(width))
    first = Parts(sign, exact, a.exponent + b.exponent).normalised(width - 1, width)
    second = _unpack(addend).normalised(width - 1, width)
    is_larger = first.exponent.eq(second.exponent).choose(
        first.significand.compare("ugt", second.significand), first.exponent.compare("sgt", second.exponent)
    )
    large = Parts(*map(is_larger.choose, first, second))
    small = Parts(*map(is_larger.choose, second, first))
    aligned = _shift_sticky(small.significand, large.exponent - small.exponent)
    total = large.significand + negate_if(large.sign ^ small.sign, aligned)
    return _pack(total.eq(0).choose(large.sign & small.sign, large.sign), total, large.exponent, left.width)


@routine
def remainder(left: Int, right: Int) -> Int:
    """C's `fmod`."""
    return_if(is_nan(left) | is_nan(right), _nan(left))
    return_if(is_infinite(left) | is_zero(right), _nan(left))
    return_if(magnitude(left).compare("ult", magnitude(right)), left)
    a, b = _unpack(left), _unpack(right)
    width = max(LIMB_BITS, 2 * left.width)
    divisor = b.significand.resize(width)
    loop = Loop(divide_unsigned(a.significand.resize(width), divisor)[1], a.exponent - b.exponent)
    rest, distance = loop.values
    loop.leave_if(distance.eq(0) | rest.eq(0))
    step = distance.pick("ult", width - a.significand.width)
    loop.repeat_with(divide_unsigned(rest << step, divisor)[1], distance - step)
    return _pack(a.sign, rest.resize(a.significand.width), b.exponent, left.width)


@routine
def divide(left: Int, right: Int) -> Int:
    sign = left.sign ^ right.sign
    is_invalid = is_zero(left) & is_zero(right) | is_infinite(left) & is_infinite(right)
    return_if(is_nan(left) | is_nan(right) | is_invalid, _nan(left))
    return_if(is_infinite(left) | is_zero(right), _infinity(sign, left.width))
    return_if(is_infinite(right), with_sign(sign, left.like(0)))
    b = _unpack(right)
    width = 2 * b.significand.width + 3
    a = _unpack(left).normalised(width, width)
    quotient, rest = divide_unsigned(a.significand, b.significand.resize(width))
    return _pack(sign, quotient | rest.ne(0).resize(width), a.exponent - b.exponent, left.width)


@routine
def square_root(value: Int) -> Int:
    return_if(is_zero(value) | value.eq(form_of(value).infinity), value)
    return_if(is_nan(value) | value.sign, _nan(value))
    length = 2 * form_of(value).fraction_bits + 8
    sign, significand, exponent = _unpack(value).normalised(length, length + 2)
    square = significand << (exponent & 1)
    # Newton's steps fall towards the root from above, and stop at its whole part.
    loop = Loop(square.like(1 << (length // 2 + 1)))
    (root,) = loop.values
    following = (root + divide_unsigned(square, root)[0]) >> 1
    loop.leave_if(following.compare("uge", root))
    loop.repeat_with(following)
    is_inexact = multiply(root, root).ne(square)
    return _pack(sign, root | is_inexact.resize(root.width), exponent.shift_right_signed(1), value.width)


@routine
def scale(value: Int, power: Int) -> Int:
    """C's `ldexp`."""
    return_if(is_nan(value), _nan(value))
    return_if(is_infinite(value), value)
    power = power.resize_signed(max(power.width, _EXPONENT_BITS)).pick("sgt", -_FAR).pick("slt", _FAR)
    sign, significand, exponent = _unpack(value)
    return _pack(sign, significand, exponent + power.resize(_EXPONENT_BITS), value.width)


def binary_exponent(value: Int) -> Int:
    """The exponent that C's `frexp` gives."""
    _, significand, exponent = _unpack(value)
    is_ordinary = ~(is_zero(value) | is_infinite(value) | is_nan(value))
    return is_ordinary.choose(exponent + bit_length(significand), 0)


def compare(relation: str, left: Int, right: Int) -> Int:
    """As Wasm's comparison of that name."""

    def ordinal(value: Int) -> Int:
        return negate_if(value.sign, magnitude(value))

    is_unordered = is_nan(left) | is_nan(right)
    holds = ordinal(left).compare(relation if relation in ("eq", "ne") else f"s{relation}", ordinal(right))
    return holds | is_unordered if relation == "ne" else holds & ~is_unordered


@routine
def extreme(left: Int, right: Int, name: str) -> Int:
    """As Wasm's `min` or `max`."""
    return_if(is_nan(left) | is_nan(right), _nan(left))
    return_if(compare("eq", left, right), left | right if name == "min" else left & right)
    return compare("lt" if name == "min" else "gt", left, right).choose(left, right)


@routine
def round_to_integral(value: Int, name: str) -> Int:
    """As Wasm's `floor`, `ceil`, `trunc` or `nearest`."""
    form, size = form_of(value), magnitude(value)
    return_if(is_nan(value), _nan(value))
    places = -_unpack(value).exponent  # how many bits are below the point
    return_if(places.compare("sle", 0), value)
    is_below_one = size.compare("ult", form.one)
    unit = is_below_one.choose(size.like(form.one), size.like(1) << places)
    fraction = is_below_one.choose(size, size & (unit - 1))
    whole = size - fraction
    if name == "nearest":
        half = is_below_one.choose(size.like(form.one - (1 << form.fraction_bits)), unit >> 1)
        goes_up = (fraction + (whole & unit).ne(0).resize(size.width)).compare("ugt", half)
    else:
        away = {"floor": value.sign, "ceil": ~value.sign, "trunc": value.sign.like(0)}[name]
        goes_up = away & fraction.ne(0)
    return with_sign(value.sign, goes_up.choose(whole + unit, whole))
