"""Float operators and conversions, for scalars and lanes, under Wasm's rule for NaN results."""

from collections.abc import Callable
from dataclasses import replace

from difftest.ir.numerics import integers
from difftest.ir.numerics.floats import FloatFormat, Rounding
from difftest.ir.wasm.meanings.meaning import Function, Meaning, by_cases, monotone
from difftest.ir.wasm.meanings.openness import choose
from difftest.ir.wasm.meanings.signals import Trapped
from difftest.model.outcomes import Trap
from difftest.model.values import Open, Value


def canonical_nan(form: FloatFormat) -> Open:
    return Open(form.nan, form.sign_bit)


def arithmetic_nan(form: FloatFormat) -> Open:
    return Open(form.nan, form.sign_bit | form.quiet_bit - 1)


def arithmetic(
    form: FloatFormat, compute: Callable[..., int], arity: int = 2, result: FloatFormat | None = None
) -> Meaning:
    """A NaN result has either sign. It is canonical if each NaN operand is, and otherwise just quiet."""
    result = result or form
    nan, canonical, quiet = result.nan, canonical_nan(result), arithmetic_nan(result)

    def nan_from(*operands: int) -> Open:
        for each in operands:
            if form.infinity < each & form.magnitude_mask != form.nan:
                return quiet
        return canonical

    by_arity: dict[int, Function] = {  # a call through `*operands` is slower
        1: lambda a: bits if (bits := compute(a)) != nan else nan_from(a),
        2: lambda a, b: bits if (bits := compute(a, b)) != nan else nan_from(a, b),
        3: lambda a, b, c: bits if (bits := compute(a, b, c)) != nan else nan_from(a, b, c),
    }
    tried = by_cases(by_arity[arity], result.width, form, can_be_open=True)

    def general(*operands: Value) -> Value:
        """Mostly what is open is a NaN that an earlier operator gave, and then so is the result."""
        for each in operands:
            if isinstance(each, Open) and not each.alternatives and form.is_nan(each.bits & ~each.mask):
                return nan_from(*[it.bits | it.mask if isinstance(it, Open) else it for it in operands])
        return tried.general(*operands)

    return replace(tried, general=general)


def add(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.add)


def sub(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.subtract)


def mul(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.multiply)


def div(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.divide)


def sqrt(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.square_root, 1)


def minimum(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.minimum)


def maximum(form: FloatFormat) -> Meaning:
    return arithmetic(form, form.maximum)


def rounded(form: FloatFormat, rounding: Rounding) -> Meaning:
    return arithmetic(form, lambda a: form.round_to_integral(a, rounding), 1)


def resize(form: FloatFormat, result: FloatFormat) -> Meaning:
    return arithmetic(form, lambda a: form.convert(a, result), 1, result)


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
