"""Integers of any width. Arguments and results are unsigned bit patterns unless a name says otherwise."""


def ones(width: int) -> int:
    return (1 << width) - 1


def sign_bit(width: int) -> int:
    return 1 << (width - 1)


def wrap(number: int, width: int) -> int:
    """The bit pattern of any Python integer."""
    return number & ((1 << width) - 1)


def signed(bits: int, width: int) -> int:
    """The number that a pattern means in two's complement."""
    return bits - ((bits >> (width - 1)) << width)


def sign_extend(bits: int, from_width: int, to_width: int) -> int:
    """Extends the low `from_width` bits, and ignores the others."""
    sign = 1 << (from_width - 1)
    return ((bits & (sign - 1)) - (bits & sign)) & ((1 << to_width) - 1)


def fits_signed(number: int, width: int) -> bool:
    return -sign_bit(width) <= number < sign_bit(width)


def fits_unsigned(number: int, width: int) -> bool:
    return 0 <= number < 1 << width


def saturate_signed(number: int, width: int) -> int:
    limit = 1 << (width - 1)
    return limit - 1 if number >= limit else limit if number < -limit else number & (2 * limit - 1)


def saturate_unsigned(number: int, width: int) -> int:
    return 0 if number < 0 else (1 << width) - 1 if number >> width else number


def divide_signed(left: int, right: int, width: int) -> int:
    """Rounds towards zero, and wraps on overflow. The caller deals with a zero divisor."""
    dividend, divisor = signed(left, width), signed(right, width)
    quotient = abs(dividend) // abs(divisor)
    return wrap(-quotient if (dividend < 0) != (divisor < 0) else quotient, width)


def remainder_signed(left: int, right: int, width: int) -> int:
    """Takes the dividend's sign. The caller deals with a zero divisor."""
    dividend = signed(left, width)
    remainder = abs(dividend) % abs(signed(right, width))
    return wrap(-remainder if dividend < 0 else remainder, width)


def division_overflows(left: int, right: int, width: int) -> bool:
    return left == sign_bit(width) and right == ones(width)


def carryless_product(left: int, right: int) -> int:
    product = 0
    for place in range(right.bit_length()):
        product ^= left * (right & 1 << place)
    return product


def shift_right_signed(bits: int, count: int, width: int) -> int:
    return (signed(bits, width) >> count) & ((1 << width) - 1)


def funnel_left(high: int, low: int, count: int, width: int) -> int:
    return ((high << width | low) >> (width - count % width)) & ((1 << width) - 1)


def funnel_right(high: int, low: int, count: int, width: int) -> int:
    return ((high << width | low) >> count % width) & ((1 << width) - 1)


def rotate_left(bits: int, count: int, width: int) -> int:
    return funnel_left(bits, bits, count, width)


def rotate_right(bits: int, count: int, width: int) -> int:
    return funnel_right(bits, bits, count, width)


def leading_zeros(bits: int, width: int) -> int:
    return width - bits.bit_length()


def trailing_zeros(bits: int, width: int) -> int:
    return (bits & -bits).bit_length() - 1 if bits else width


def swap_bytes(bits: int, width: int) -> int:
    return int.from_bytes(bits.to_bytes(width // 8, "little"), "big")


def reverse_bits(bits: int, width: int) -> int:
    return int(f"{bits:0{width}b}"[::-1], 2)
