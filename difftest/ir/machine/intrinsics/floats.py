"""The intrinsics on floats."""

from collections.abc import Callable

from difftest.ir.machine.casts import to_integer
from difftest.ir.machine.fast_math import FLUSHING, refuse_subnormals, with_fast_math
from difftest.ir.machine.floats import arithmetic, float_operation
from difftest.ir.machine.inexact import inexact_function, integer_power
from difftest.ir.machine.instructions import convert, identity
from difftest.ir.machine.intervals import ALL_CLASSES, anything, float_class, possible_classes
from difftest.ir.machine.intrinsics.rows import rows
from difftest.ir.machine.sites import Function, Meaning, Site, by_lane, pair, uniform
from difftest.ir.machine.values import Operation, apply_to_open, derived, may_be_poison
from difftest.ir.numerics.floats import Rounding
from difftest.ir.numerics.integers import fits_signed, ones, sign_bit, signed, wrap
from difftest.model.values import Value, witness


@by_lane
def _is_fpclass(site: Site) -> Function:
    form, (classes,) = site.format, site.literals

    def closed(bits: int) -> int:
        return int(bool(float_class(bits, form) & classes))

    def test(value: Value) -> Value:
        if type(value) is int:
            return closed(value)
        possible = possible_classes(value, form)
        return apply_to_open(closed, 1, (value,), mask=bool(possible & classes and possible & ~classes))

    return test


def or_unspecified(
    closed: Callable[[int], int | None], site: Site, *, usual: int, is_monotonic: bool
) -> Operation:
    """Where `closed` gives None the result is any integer, but not poison. The `usual` one is glibc's."""
    form, width = site.format, site.result.lane_bits
    bounded = to_integer(closed, form, width)

    def total(bits: int) -> int:
        return usual if (result := closed(bits)) is None else result

    def operation(value: Value) -> Value:
        if FLUSHING in site.flags:
            refuse_subnormals((value,), form)
        if (is_monotonic or type(value) is int) and not may_be_poison(result := bounded(value)):
            return result
        if may_be_poison(value):
            return apply_to_open(total, width, (value,))
        return derived(total(witness(value)), 0 if site.concrete else ones(width), (value,))

    return operation


@by_lane
def _round_to_integer(site: Site) -> Function:
    form, width = site.format, site.result.lane_bits
    rounding = Rounding.NEAREST_AWAY if site.name.endswith("round") else Rounding.NEAREST_EVEN

    def closed(bits: int) -> int | None:
        number = form.truncate(form.round_to_integral(bits, rounding))
        return wrap(number, width) if number is not None and fits_signed(number, width) else None

    return or_unspecified(closed, site, usual=sign_bit(width), is_monotonic=True)


@by_lane
def _ldexp(site: Site) -> Function:
    form, power_width = site.format, site.operands[1].lane_bits

    def closed(bits: int, power: int) -> int:
        return form.scale(bits, signed(power, power_width))

    def scale(value: Value, power: Value) -> Value:
        if isinstance(power, int):
            return arithmetic(lambda bits: closed(bits, power), form, form)(value)
        if may_be_poison(value) or may_be_poison(power):
            return apply_to_open(closed, form.width, (value, power))
        return anything(closed(witness(value), power.bits), form, (value, power))

    return with_fast_math(scale, site.flags, form, form, name=site.name, floats=1)


@by_lane
def _fraction(site: Site) -> Function:
    form = site.format
    strict = arithmetic(lambda a: form.scale(a, -form.binary_exponent(a)), form, form, is_monotonic=False)
    return with_fast_math(strict, site.flags, form, form)


@by_lane
def _exponent(site: Site) -> Function:
    form, width = site.format, site.result.lane_bits

    def closed(bits: int) -> int | None:
        return wrap(form.binary_exponent(bits), width) if form.is_finite(bits) else None

    return or_unspecified(closed, site, usual=0, is_monotonic=False)


@by_lane
def _after_the_point(site: Site) -> Function:
    form = site.format

    def closed(bits: int) -> int:
        if not form.is_finite(bits):
            return form.nan if form.is_nan(bits) else bits & form.sign_bit
        return form.copy_sign(form.remainder(bits, form.one), bits)

    return with_fast_math(arithmetic(closed, form, form, is_monotonic=False), site.flags, form, form)


_before_the_point = by_lane(lambda site: float_operation("trunc", site.format, site.flags))


@by_lane
def inexact(site: Site) -> Function:
    form = site.format
    strict = inexact_function(site.name, form, concrete=site.concrete)
    return with_fast_math(strict, site.flags, form, form, name=site.name)


def _inexact_named(name: str) -> Meaning:
    return lambda site: inexact(site._replace(mnemonic=name))


def _powi(site: Site) -> Function:
    """All the lanes share one power."""
    form = site.format
    strict = integer_power(form, site.operands[1].bits, concrete=site.concrete)
    scalar = with_fast_math(strict, site.flags, form, form, name=site.name, floats=1)
    on_lanes, lanes = by_lane(lambda _: scalar)(site), site.result.lanes
    return (lambda bases, power: on_lanes(bases, (power,) * lanes)) if lanes else on_lanes


@by_lane
def _multiply_add(site: Site) -> Function:
    if not site.concrete:
        return float_operation("fmuladd", site.format, site.flags)
    multiply, add = float_operation("fmul", site.format), float_operation("fadd", site.format)
    return with_fast_math(lambda a, b, c: add(multiply(a, b), c), site.flags, site.format, site.format)


# fmt: off
ROWS = [
    *rows("fptosi.sat fptoui.sat", "saturating_intrinsics", "T -> U", "float, int", convert),
    *rows("fabs sqrt floor ceil trunc rint nearbyint round roundeven",
          "float_intrinsics", "T -> T", "float", uniform, "call"),
    *rows("canonicalize", "float_intrinsics", "T -> T", "float", uniform),
    *rows("copysign minnum maxnum", "float_intrinsics", "T T -> T", "float", uniform, "call"),
    *rows("fma", "float_intrinsics", "T T T -> T", "float", uniform, "call"),
    *rows("fmuladd", "float_intrinsics", "T T T -> T", "float", _multiply_add, "call"),
    *rows("lround llround lrint llrint", "float_intrinsics", "T -> U", "float, int", _round_to_integer),
    *rows("minimum maximum", "minimum_intrinsics", "T T -> T", "float", uniform, "call"),
    *rows("minimumnum maximumnum", "newer_float_intrinsics", "T T -> T", "float", uniform),
    *rows("is.fpclass", "newer_float_intrinsics", "T i32!classes -> mask", "float", _is_fpclass,
          literal_limit=lambda _: ALL_CLASSES + 1),
    *rows("ldexp", "newer_float_intrinsics", "T U -> T", "float, int", _ldexp),
    *rows("frexp", "newer_float_intrinsics", "T -> T+U", "float, int", pair(_fraction, _exponent)),
    *rows("sin cos exp exp2 log log2 log10", "math_intrinsics", "T -> T", "float", inexact, "call"),
    *rows("pow", "math_intrinsics", "T T -> T", "float", inexact, "call"),
    *rows("powi", "math_intrinsics", "T U -> T", "float, scalar int", _powi),
    *rows("tan asin acos atan sinh cosh tanh exp10", "newer_intrinsics", "T -> T", "float", inexact),
    *rows("atan2", "newer_intrinsics", "T T -> T", "float", inexact),
    *rows("sincos", "newer_intrinsics", "T -> T+T", "float",
          pair(_inexact_named("sin"), _inexact_named("cos"))),
    *rows("modf", "newer_intrinsics", "T -> T+T", "float", pair(_after_the_point, _before_the_point)),
    *rows("arithmetic.fence", "rare_intrinsics", "T -> T", "float", lambda site: identity),
]
# fmt: on
