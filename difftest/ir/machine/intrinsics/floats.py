"""The intrinsics on floats. Only those with exact results are modelled."""

from collections.abc import Callable
from functools import partial

from difftest.ir.machine.floats import arithmetic, is_surely_nan, with_fast_math
from difftest.ir.machine.instructions import convert
from difftest.ir.machine.intrinsics.rows import rows
from difftest.ir.machine.sites import Function, Site, by_lane, pair, uniform
from difftest.ir.machine.values import Operation, apply_to_open, is_poison, lift
from difftest.ir.numerics.floats import FloatFormat, Rounding
from difftest.ir.numerics.integers import fits_signed, ones, signed, wrap
from difftest.model.values import Open, Value, witness

_CLASSES, _NAN_CLASSES = 10, 0b11
_FAR_EXPONENT = 1 << 16  # scales any float past the range of its format


def float_class(bits: int, form: FloatFormat) -> int:
    """One bit of the mask of `llvm.is.fpclass`."""
    if form.is_nan(bits):
        return 1 if form.is_signalling(bits) else 2
    magnitude = form.absolute(bits)
    rank = (magnitude > 0) + (magnitude > form.fraction_mask) + (magnitude == form.infinity)
    return 32 >> rank if bits & form.sign_bit else 64 << rank


@by_lane
def _is_fpclass(site: Site) -> Function:
    form, (classes,) = site.format, site.literals
    general = lift(lambda bits: int(bool(float_class(bits, form) & classes)), 1)
    treats_nans_alike = classes & _NAN_CLASSES in (0, _NAN_CLASSES)

    def test(value: Value) -> Value:
        result = general(value)
        is_settled = treats_nans_alike and not is_poison(result) and is_surely_nan(value, form)
        return witness(result) if is_settled else result

    return test


def _or_unspecified(closed: Callable[[int], int | None], width: int) -> Operation:
    """Where `closed` gives None, the result is any value but not poison."""

    def operation(value: Value) -> Value:
        if not isinstance(value, int):
            return apply_to_open(lambda bits: closed(bits) or 0, width, (value,))
        result = closed(value)
        return Open(0, ones(width)) if result is None else result

    return operation


@by_lane
def _round_to_integer(site: Site) -> Function:
    form, width = site.format, site.result.lane_bits
    rounding = Rounding.NEAREST_AWAY if site.name.endswith("round") else Rounding.NEAREST_EVEN

    def closed(bits: int) -> int | None:
        number = form.truncate(form.round_to_integral(bits, rounding))
        return wrap(number, width) if number is not None and fits_signed(number, width) else None

    return _or_unspecified(closed, width)


def _scaled(form: FloatFormat, power: int, bits: int) -> int:
    if not form.is_finite(bits):
        return form.nan if form.is_nan(bits) else bits
    significand, exponent = form.decompose(bits)
    return form.copy_sign(
        form.compose(significand, exponent + max(-_FAR_EXPONENT, min(power, _FAR_EXPONENT))), bits
    )


@by_lane
def _ldexp(site: Site) -> Function:
    form, power_width = site.format, site.operands[1].lane_bits

    def scale(value: Value, power: Value) -> Value:
        closed = partial(_scaled, form, signed(witness(power), power_width))
        if not isinstance(power, int):
            return apply_to_open(lambda bits, _: closed(bits), form.width, (value, power))
        return with_fast_math(arithmetic(closed, form, form), site.flags, form, form)(value)

    return scale


def _power(form: FloatFormat, bits: int) -> int:
    significand, exponent = form.decompose(bits)
    return exponent + abs(significand).bit_length() if significand else 0


@by_lane
def _fraction(site: Site) -> Function:
    form = site.format
    return arithmetic(lambda bits: _scaled(form, -_power(form, bits), bits), form, form)


@by_lane
def _exponent(site: Site) -> Function:
    form, width = site.format, site.result.lane_bits
    return _or_unspecified(lambda a: wrap(_power(form, a), width) if form.is_finite(a) else None, width)


# fmt: off
ROWS = [
    *rows("fptosi.sat fptoui.sat", "saturating_intrinsics", "T -> U", "float, int", convert),
    *rows("fabs sqrt floor ceil trunc rint nearbyint round roundeven",
          "float_intrinsics", "T -> T", "float", uniform, "call"),
    *rows("canonicalize", "float_intrinsics", "T -> T", "float", uniform),
    *rows("copysign minnum maxnum", "float_intrinsics", "T T -> T", "float", uniform, "call"),
    *rows("fma fmuladd", "float_intrinsics", "T T T -> T", "float", uniform, "call"),
    *rows("lround llround lrint llrint", "float_intrinsics", "T -> U", "float, int", _round_to_integer),
    *rows("minimum maximum", "minimum_intrinsics", "T T -> T", "float", uniform, "call"),
    *rows("minimumnum maximumnum", "newer_float_intrinsics", "T T -> T", "float", uniform),
    *rows("is.fpclass", "newer_float_intrinsics", "T i32!classes -> mask", "float", _is_fpclass,
          literal_limit=lambda _: 1 << _CLASSES),
    *rows("ldexp", "newer_float_intrinsics", "T U -> T", "float, int", _ldexp),
    *rows("frexp", "newer_float_intrinsics", "T -> T+U", "float, int", pair(_fraction, _exponent)),
]
# fmt: on
