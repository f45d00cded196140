"""Floats to and from decimal text, exactly."""

import functools
import itertools
from decimal import Context, Decimal, InvalidOperation

from difftest.ir.numerics.floats import FloatFormat

_BEYOND_ANY_FORMAT = 5000  # a power of ten


def parse_decimal(text: str, form: FloatFormat) -> int:
    """Reads "1.5", "-2e-3", "inf" or "nan", rounding once. Raises ValueError."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        raise ValueError(f"{text!r} is not a number") from None
    if number.is_nan():
        magnitude = form.nan
    elif number.is_zero() or number.adjusted() < -_BEYOND_ANY_FORMAT:
        magnitude = 0
    elif number.is_infinite() or number.adjusted() > _BEYOND_ANY_FORMAT:
        magnitude = form.infinity
    else:
        magnitude = form.from_ratio(*number.copy_abs().as_integer_ratio())
    return magnitude | form.sign_bit if number.is_signed() else magnitude


@functools.lru_cache(maxsize=4096)  # a reducer prints the same few constants over and over
def format_decimal(bits: int, form: FloatFormat) -> str:
    """The shortest text that reads back as this finite value. It always has a point: "1.0", "2.5e-10"."""
    significand, exponent = form.decompose(form.absolute(bits))
    numerator, denominator = Decimal(significand << max(exponent, 0)), Decimal(1 << max(-exponent, 0))
    roundings = (Context(prec=digits).divide(numerator, denominator) for digits in itertools.count(1))
    number = next(near for near in roundings if parse_decimal(str(near), form) == form.absolute(bits))
    digits, e, power = format(number, "f" if -5 < number.adjusted() < 16 else "e").partition("e")
    return "-" * bool(bits & form.sign_bit) + digits + ".0" * ("." not in digits) + e + power
