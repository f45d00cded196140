"""Float operators and conversions, for scalars and lanes, under Wasm's rule for NaN results."""

from collections.abc import Callable

from difftest.ir.numerics import integers
from difftest.ir.numerics.floats import FloatFormat, Rounding
from difftest.ir.wasm.meanings.meaning import Meaning, by_cases, monotone
from difftest.ir.wasm.meanings.openness import choose
from difftest.ir.wasm.meanings.signals import Trapped
from difftest.model.outcomes import Trap
from difftest.model.values import Open, Value


def canonical_nan(form: FloatFormat) -> Open:
    return Open(form.nan, form.sign_bit)


def arithmetic_nan(form: FloatFormat) -> Open:
    return Open(form.nan, form.sign_bit | form.quiet_bit - 1)


def arithmetic(form: FloatFormat, compute: Callable[..., int], result: FloatFormat | None = None) -> Meaning:
    """A NaN result has either sign. It is canonical if each NaN operand is, and otherwise just quiet."""
    result = result or form
    nan, canonical, quiet = result.nan, canonical_nan(result), arithmetic_nan(result)

    def closed(*operands: int) -> Value:
        bits = compute(*operands)
        if bits != nan:
            return bits
        for each in operands:
            if form.infinity < each & form.magnitude_mask != form.nan:
                return quiet
        return canonical

    return by_cases(closed, result.width, form, can_be_open=True)


def add(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.add)


def sub(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.subtract)


def mul(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.multiply)


def div(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.divide)


def sqrt(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.square_root)


def minimum(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.minimum)


def maximum(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.maximum)


def rounded(form: FloatFormat, rounding: Rounding) -> Meaning:
    return arithmetic(form, lambda a: form.round_to_integral(a, rounding))


def resize(form: FloatFormat, result: FloatFormat) -> Meaning:
    return arithmetic(form, lambda a: form.convert(a, result), result)


def absolute(form: FloatFormat) -> Meaning:
    return monotone(form.absolute)


def neg(form: FloatFormat) -> Meaning:
    return monotone(form.negate)


def copysign(form: FloatFormat) -> Meaning:
    return monotone(form.copy_sign)


_ORDERS = {"eq": (0,), "ne": (-1, 1, None), "lt": (-1,), "gt": (1,), "le": (-1, 0), "ge": (0, 1)}


def compare(form: FloatFormat, relation: str) -> Meaning:
    orders, order_of = _ORDERS[relation], form.compare
    return by_cases(lambda a, b: 1 if order_of(a, b) in orders else 0, 1, form)


def pmin(form: FloatFormat) -> Meaning:
    return _second_if(compare(form, "gt"))


def pmax(form: FloatFormat) -> Meaning:
    return _second_if(compare(form, "lt"))


def _second_if(test: Meaning) -> Meaning:
    return Meaning(lambda a, b: b if test.closed(a, b) else a, lambda a, b: choose(b, a, test(a, b)))


def convert_s(width: int, form: FloatFormat) -> Meaning:
    return by_cases(lambda a: form.from_integer(integers.signed(a, width)), form.width)


def convert_u(form: FloatFormat) -> Meaning:
    return by_cases(form.from_integer, form.width)


def truncate_exactly(bits: int, form: FloatFormat, width: int, signed: bool) -> int | None:
    """The integer part, or None if it does not fit."""
    number = form.truncate(bits)
    fits = integers.fits_signed if signed else integers.fits_unsigned
    return integers.wrap(number, width) if number is not None and fits(number, width) else None


def trunc(form: FloatFormat, width: int, *, signed: bool) -> Meaning:
    def closed(a: int) -> int:
        bits = truncate_exactly(a, form, width, signed)
        if bits is None:
            raise Trapped(Trap.INVALID_CONVERSION if form.is_nan(a) else Trap.INTEGER_OVERFLOW)
        return bits

    return by_cases(closed, width, form, can_trap=True)


def trunc_sat(form: FloatFormat, width: int, *, signed: bool) -> Meaning:
    saturate = integers.saturate_signed if signed else integers.saturate_unsigned

    def closed(a: int) -> int:
        number = form.truncate(a)
        if number is None:
            number = 0 if form.is_nan(a) else (-1 if a & form.sign_bit else 1) << width
        return saturate(number, width)

    return by_cases(closed, width, form)
