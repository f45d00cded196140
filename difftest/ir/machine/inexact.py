"""The mathematical functions whose last places each library rounds in its own way.

They are computed in doubles, so for a wider format only a double's digits are known.
"""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product, starmap

from difftest.ir.machine.floats import arithmetic, nan_result
from difftest.ir.machine.intervals import (
    NORMAL_CLASSES,
    Ends,
    anything,
    corners,
    ends_of,
    float_ends,
    interval,
    is_surely_nan,
    possible_classes,
    widened,
)
from difftest.ir.machine.values import Operation, apply_to_open, may_be_poison
from difftest.ir.numerics.elementary import FUNCTIONS
from difftest.ir.numerics.floats import F64, FloatFormat
from difftest.ir.numerics.integers import signed
from difftest.model.values import Value, witness

_PLACES = 4  # by which two libraries may differ
_MORE_PLACES = {"erfc": 8, "tgamma": 32, "lgamma": 32}
_LGAMMA_ERROR = 1e-13  # absolute, for it is a difference of logarithms near its zeros
_WITHIN_ONE = ("sin", "cos", "tanh", "erf")
_MOST_EXACT_POWER = 1100
_Box = Sequence[Sequence[float]]  # for each operand, the numbers at which the function has its extremes


def _double(bits: int, form: FloatFormat) -> float:
    return F64.to_float(form.convert(bits, F64))


def _rounded(number: float, form: FloatFormat) -> int:
    return F64.convert(F64.from_float(number), form)


def _doubles_around(bits: int, form: FloatFormat) -> list[float]:
    number = _double(bits, form)
    if form.width <= F64.width or _rounded(number, form) == bits:
        return [number]
    if not sys.float_info.min < abs(number) < sys.float_info.max:
        return [math.nan]
    return [math.nextafter(number, -math.inf), math.nextafter(number, math.inf)]


def _is_fixed(name: str, operands: Sequence[float], result: float) -> bool:
    """Whether C gives this very result, or it is a power that every library gets exactly."""
    x, y = operands[0], operands[-1]
    if name == "hypot":
        return 0 in operands or math.inf in (abs(x), abs(y))
    if abs(result) in (0, 1, 2, math.inf) and any(abs(each) in (0, math.inf) for each in operands):
        return True
    if name in ("pow", "exp2"):
        base = x if name == "pow" else 2
        is_whole = y.is_integer() and abs(y) < _MOST_EXACT_POWER and math.isfinite(result)
        return base == 1 or (is_whole and Fraction(base) ** int(y) == result)
    if name == "log2":
        return math.frexp(x)[0] == 0.5
    is_edge = abs(x) == 1 or (name, x) == ("lgamma", 2)
    return len(operands) == 1 and is_edge and abs(result) in (0, math.inf)


def _range(name: str, box: _Box) -> tuple[float, float] | None:
    """None if the function may be a NaN there, or turn round."""
    results = list(starmap(FUNCTIONS[name], product(*box)))
    if any(map(math.isnan, (*results, *box[0], *box[-1]))):
        return None
    ends = ends_of(list(map(F64.from_float, results)), F64)
    low, high, first, last = F64.to_float(ends[0]), F64.to_float(ends[1]), min(box[0]), max(box[0])
    if name == "pow" and first < 0 and min(box[1]) < max(box[1]):
        return None
    if name == "lgamma":
        low, high = low - _LGAMMA_ERROR, high + _LGAMMA_ERROR
    if first == last:
        return low, high
    if name in ("sin", "cos"):  # between two points, neither strays further than this from the chord
        bulge = min(last - first, 4) ** 2 / 8 * min(1, max(-first, last) if name == "sin" else 1)
        return max(low - bulge, -1), min(high + bulge, 1)
    has_pole = name == "tan" and (last - first > 1 or math.tan(first) > math.tan(last))
    return None if has_pole or (name.endswith("gamma") and first < 2) else (low, high)


def _places(name: str, box: _Box, low: float, high: float) -> int:
    if name == "pow" and any(math.frexp(base)[0] == 0.5 for base in box[0]):
        # LLVM turns pow(8, x) into exp2(3 * x), which magnifies the rounding of the product.
        return _PLACES + 2 * max(abs(math.frexp(end)[1]) for end in (low, high))
    return _MORE_PLACES.get(name, _PLACES)


def _ends(name: str, box: _Box, form: FloatFormat) -> Ends | None:
    if not (found := _range(name, box)):
        return None
    known = form if form.width <= F64.width else F64
    ends = _rounded(found[0], known), _rounded(found[1], known)
    if known is not form and not all(known.least_normal < known.absolute(end) < F64.infinity for end in ends):
        return None
    if found[0] != found[1] or math.isfinite(found[0]):  # C fixes the result of an overflow
        ends = widened(ends, known, _places(name, box, *found))
    if name in _WITHIN_ONE:
        low, high = (known.copy_sign(min(known.absolute(end), known.one), end) for end in ends)
        ends = low, high
    return known.convert(ends[0], form), known.convert(ends[1], form)


@cache
def inexact_function(name: str, form: FloatFormat, *, concrete: bool) -> Operation:
    function = FUNCTIONS[name]

    def closed(*operands: int) -> int:
        return _rounded(function(*(_double(bits, form) for bits in operands)), form)

    def of_nan(bits: int, operands: Sequence[Value]) -> Value:
        """pow(1, NaN) and a few others are numbers, unless the NaN signals."""
        others = [operand for operand in operands if not is_surely_nan(operand, form)]
        if len(others) == len(operands) or not all(isinstance(other, int) for other in others):
            return anything(bits, form, operands)
        if bits == form.nan:
            return nan_result(operands, form, form)
        signals = any(possible_classes(operand, form) & 1 for operand in operands)
        return anything(bits, form, operands) if signals and not concrete else bits

    def operation(*operands: Value) -> Value:
        if any(map(may_be_poison, operands)):
            return apply_to_open(closed, form.width, operands)
        bits = closed(*map(witness, operands))
        if concrete and bits != form.nan and all(type(operand) is int for operand in operands):
            return bits
        columns = [found[0] for operand in operands if (found := corners(operand, form))]
        if len(columns) < len(operands):
            return of_nan(bits, operands)
        box = [[near for point in column for near in _doubles_around(point, form)] for column in columns]
        numbers = [number for column in box for number in column]
        if len(numbers) == len(operands) and not any(map(math.isnan, numbers)):
            if bits == form.nan:
                return nan_result(operands, form, form)
            result = function(*numbers)
            if _is_fixed(name, numbers, result) and _double(bits, form) == result:
                return bits
        ends = _ends(name, box, form)
        return interval(bits, ends, form, operands) if ends else anything(bits, form, operands)

    return operation


def integer_power(form: FloatFormat, power_width: int, *, concrete: bool) -> Operation:
    """llvm.powi, whose multiplications come in any order. We follow that of the compilers' runtimes."""

    def by_squaring(power: int, base: int) -> int:
        result = form.one
        for place in range(abs(power).bit_length()):
            result = form.multiply(result, base) if abs(power) >> place & 1 else result
            base = form.multiply(base, base)
        return form.divide(form.one, result) if power < 0 else result

    def closed(base: int, power: int) -> int:
        return by_squaring(signed(power, power_width), base)

    def operation(base: Value, power: Value) -> Value:
        if not isinstance(power, int) or may_be_poison(base):
            return apply_to_open(closed, form.width, (base, power))
        count = abs(signed(power, power_width))
        if not count:
            return anything(form.one, form, (base,)) if possible_classes(base, form) & 1 else form.one
        result = arithmetic(lambda bits: closed(bits, power), form, form)(base)
        is_plain = isinstance(base, int) and form.absolute(base) in (0, form.one, form.infinity)
        if concrete or is_plain or not (ends := float_ends(result, form)):
            return result
        # Towards the ends of the range, or after so many roundings, the order may change every digit.
        ends = widened(ends, form, 2 * count + _PLACES)
        inverses = (form.divide(form.one, end) for end in ends)
        is_extreme = any(possible_classes(end, form) & ~NORMAL_CLASSES for end in (*ends, *inverses))
        if is_extreme or count >> form.fraction_bits - 3:
            return anything(witness(result), form, (base,))
        return interval(witness(result), ends, form, (base,))

    return operation
