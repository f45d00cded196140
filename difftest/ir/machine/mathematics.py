"""The functions of C's <math.h>, by their names without the suffix for the type."""

from functools import cache, partial

from difftest.ir.machine.fast_math import with_fast_math, without_latitude
from difftest.ir.machine.floats import arithmetic, float_comparison, float_operation
from difftest.ir.machine.integers import NO_FLAGS, Flags
from difftest.ir.machine.intrinsics.floats import ROWS, inexact, or_unspecified
from difftest.ir.machine.scalars import select
from difftest.ir.machine.sites import Effect, Function, Meaning, Site, by_lane, uniform
from difftest.ir.numerics.elementary import BINARY, FUNCTIONS
from difftest.ir.numerics.floats import BF16, FloatFormat
from difftest.ir.numerics.integers import wrap
from difftest.model.values import Kind, Shape

# "f" is the float type, "i" an int and "l" a 64-bit long. C stores a second result through a pointer.
C_SIGNATURES = {
    **{name: "ff>f" if name in BINARY else "f>f" for name in FUNCTIONS},
    **dict.fromkeys(("sqrt", "fabs", "logb", "floor", "ceil", "trunc"), "f>f"),
    **dict.fromkeys(("round", "roundeven", "rint", "nearbyint"), "f>f"),
    **dict.fromkeys(("copysign", "fmin", "fmax", "fmod", "remainder", "fdim", "nextafter"), "ff>f"),
    **dict.fromkeys(("lround", "llround", "lrint", "llrint"), "f>l"),
    **dict.fromkeys(("ldexp", "scalbn"), "fi>f"),
    **dict.fromkeys(("modf", "sincos"), "f>ff"),
    "fma": "fff>f",
    "frexp": "f>fi",
    "ilogb": "f>i",
}
_AS_LLVM_SAYS = {"fmin": "minnum", "fmax": "maxnum", "fmod": "frem", "scalbn": "ldexp"}


def _exact(method: str, site: Site) -> Function:
    form = site.format
    strict = arithmetic(getattr(form, method), form, form, is_monotonic=False)
    return with_fast_math(strict, site.flags, form, form)


def _positive_difference(site: Site) -> Function:
    form = site.format
    subtract, is_none = float_operation("fsub", form, site.flags), float_comparison("ole", form)
    return lambda a, b: select(is_none(a, b), 0, subtract(a, b), form.width)


def _logb(site: Site) -> Function:
    form = site.format

    def closed(bits: int) -> int:
        if not form.is_finite(bits):
            return form.nan if form.is_nan(bits) else form.infinity
        if form.is_zero(bits):
            return form.negate(form.infinity)
        return form.from_integer(form.binary_exponent(bits) - 1)

    return with_fast_math(arithmetic(closed, form, form), site.flags, form, form)


def _ilogb(site: Site) -> Function:
    """What it gives for a zero or a NaN is each library's choice."""
    form = site.format

    def closed(bits: int) -> int | None:
        if form.is_nan(bits) or form.is_zero(bits):
            return None
        return wrap(form.binary_exponent(bits) - 1, 32) if form.is_finite(bits) else (1 << 31) - 1

    return or_unspecified(closed, site, usual=1 << 31, is_monotonic=False)


_MEANINGS: dict[str, Meaning | Effect] = {
    **{row.name: row.meaning for row in ROWS},
    **dict.fromkeys(FUNCTIONS, inexact),
    "frem": uniform,
    "remainder": by_lane(partial(_exact, "nearest_remainder")),
    "nextafter": by_lane(partial(_exact, "next_after")),
    "fdim": by_lane(_positive_difference),
    "logb": by_lane(_logb),
    "ilogb": by_lane(_ilogb),
}


@cache
def c_function(name: str, form: FloatFormat, concrete: bool = False, flags: Flags = NO_FLAGS) -> Function:
    """One of C_SIGNATURES, under the fast-math flags of its call. Two results come as a tuple."""
    number = Shape(Kind.BFLOAT if form is BF16 else Kind.FLOAT, form.width)
    shapes = {"f": number, "i": Shape(Kind.INT, 32), "l": Shape(Kind.INT, 64)}
    params, _, results = C_SIGNATURES[name].partition(">")
    name = _AS_LLVM_SAYS.get(name, name)
    meaning = _MEANINGS[name]
    assert not isinstance(meaning, Effect)
    flags = without_latitude(flags) if concrete else flags
    return meaning(
        Site(name, [shapes[each] for each in params], shapes[results[-1]], flags, concrete=concrete)
    )
