"""The inexact functions of C's library on the host's doubles, with C's results where Python raises."""

import math
from collections.abc import Callable

Function = Callable[..., float]


def _is_odd(number: float) -> bool:
    return number % 2 == 1


def _pow_failure(base: float, power: float) -> float:
    if base < 0 and not power.is_integer():
        return math.nan
    return math.copysign(math.inf, base) if _is_odd(power) else math.inf


def _gamma_failure(x: float) -> float:
    return math.nan if x <= -1 else math.copysign(math.inf, x)


def _pole_at(pole: float) -> Function:
    return lambda x: -math.inf if x == pole else math.nan


def _or_else(function: Function, failure: Function) -> Function:
    def total(*operands: float) -> float:
        try:
            return function(*operands)
        except (ValueError, OverflowError):
            return failure(*operands)

    return total


_NO_NUMBER = ("sin", "cos", "tan", "asin", "acos", "acosh")  # outside their domain
_OVERFLOWING = ("cosh", "exp", "exp2", "expm1", "hypot", "lgamma")
FUNCTIONS: dict[str, Function] = {
    **{name: getattr(math, name) for name in ("atan", "atan2", "tanh", "asinh", "cbrt", "erf", "erfc")},
    **{name: _or_else(getattr(math, name), lambda _: math.nan) for name in _NO_NUMBER},
    **{name: _or_else(getattr(math, name), lambda *_: math.inf) for name in _OVERFLOWING},
    **{name: _or_else(getattr(math, name), _pole_at(0)) for name in ("log", "log2", "log10")},
    "log1p": _or_else(math.log1p, _pole_at(-1)),
    "sinh": _or_else(math.sinh, lambda x: math.copysign(math.inf, x)),
    "atanh": _or_else(math.atanh, lambda x: x * math.inf if abs(x) == 1 else math.nan),
    "exp10": _or_else(lambda x: math.pow(10, x), lambda _: math.inf),
    "pow": _or_else(math.pow, _pow_failure),
    "tgamma": _or_else(math.gamma, _gamma_failure),
}
BINARY = ("atan2", "hypot", "pow")
