"""math.h in its three precisions."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from difftest.ir.libc.context import EDOM, ERANGE, Context
from difftest.ir.libc.names import FINITE_MATH
from difftest.ir.libc.table import CallSite, Run, models_by_type
from difftest.ir.machine.casts import cast_operation
from difftest.ir.machine.floats import float_operation
from difftest.ir.machine.mathematics import C_SIGNATURES, c_function
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.stops import Undetermined
from difftest.ir.machine.values import Undef, is_poison, lift
from difftest.ir.numerics.floats import FloatFormat, format_of
from difftest.ir.numerics.integers import ones, signed, wrap
from difftest.model.values import Kind, Shape, Value, witness

PRECISIONS = {"f": "f", "": "d", "l": "L"}  # the letter of the type that each suffix stands for
_FAR = 1 << 16  # a power of two that takes every number out of range
_NEVER_FAILING = frozenset(
    ("fabs", "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint", "copysign", "fmin", "fmax")
)


def _report_error(libc: Context, form: FloatFormat, operands: Sequence[Value], result: Value) -> None:
    """LLVM may turn a call into instructions, which leave errno alone."""
    if not libc.memory.concrete and any(is_poison(each) or type(each) is Undef for each in operands):
        # It may also guard the call with a branch on the operand, to skip it where errno would not change.
        raise Undetermined("errno that depends on poison or an uninitialised value")
    bits = witness(result)
    if form.least_normal <= form.absolute(bits) < form.infinity:
        return
    given = list(map(witness, operands))
    if form.is_nan(bits):
        if not any(map(form.is_nan, given)):
            libc.set_errno(EDOM, is_certain=False)
    elif all(map(form.is_finite, given)) and form.is_infinite(bits):
        libc.set_errno(ERANGE, is_certain=False)


def _function(name: str, libc: Context, call: CallSite) -> Run:
    form, (params, results) = format_of(call.params[0]), C_SIGNATURES[name].split(">")
    operation = c_function(name, form, libc.memory.concrete, call.flags)
    widths = {"f": form.width, "i": 32, "l": 64}
    count, floats, target = len(params), params.count("f"), libc.memory.target

    def resized(value: Value, old: int, new: int) -> Value:
        return value if old == new else cast_operation("sext" if new > old else "trunc", old, new)(value)

    def run(*args: Any) -> Any:
        operands = [
            value if letter == "f" else resized(value, shape.bits, widths[letter])
            for value, letter, shape in zip(args, params, call.params, strict=False)
        ]
        found = operation(*operands)
        if len(results) == 1:
            if results == "f":
                _report_error(libc, form, operands[:floats], found)
            return resized(found, widths[results], call.results[0].bits) if call.results else None
        places = args[count:]
        for place, value, letter in zip(places, found[-len(places) :], results[-len(places) :], strict=True):
            layout = target.float_layout if letter == "f" else target.scalar_layout
            libc.memory.store(place, value, widths[letter], layout(widths[letter]).align)
        return found[0]

    return operation if name in _NEVER_FAILING else run


def _add(name: str, signature: str) -> None:
    params, results = signature.split(">")
    for suffix, letter in PRECISIONS.items():
        result = "v" if name == "sincos" else results[0].replace("f", letter)
        places = "p" * (len(results) - (result != "v"))
        prototype = f"{result} {params.replace('f', letter)}{places}"
        models_by_type(name + suffix, prototype)(partial(_function, name))
        if name in FINITE_MATH.split():
            models_by_type(f"__{name}{suffix}_finite", prototype, native=False)(partial(_function, name))


for _name, _signature in C_SIGNATURES.items():
    _add(_name, _signature)


def _number_preferring(operation: str, libc: Context, call: CallSite) -> Run:
    return float_operation(operation, format_of(call.params[0]), call.flags)


def _scalbln(libc: Context, call: CallSite) -> Run:
    scale, bits = (
        _function("scalbn", libc, call._replace(params=[call.params[0], Shape(Kind.INT, 32)])),
        call.params[1].bits,
    )
    clamp = lift(lambda power: wrap(max(-_FAR, min(signed(power, bits), _FAR)), 32), 32)
    return lambda number, power: scale(number, clamp(power))


def _nexttoward(libc: Context, call: CallSite) -> Run:
    form, wide = map(format_of, call.params)

    def run(number: Value, goal: Value) -> Value:
        bits, goal_bits = libc.decide(number), libc.decide(goal)
        order = wide.compare(form.convert(bits, wide), goal_bits)
        nearby = form.infinity | form.sign_bit * (order > 0) if order else wide.convert(goal_bits, form)
        result: Value = c_function("nextafter", form)(bits, nearby)
        return result

    return run


def _remquo(libc: Context, call: CallSite) -> Run:
    """Libraries agree only on the quotient's lowest three bits."""
    form, remainder = (
        format_of(call.params[0]),
        _function("remainder", libc, call._replace(params=call.params[:2])),
    )

    def run(left: Value, right: Value, place: Scalar) -> Any:
        x, y = libc.decide(left), libc.decide(right)
        quotient, open_bits = 0, ones(libc.int_bits)
        if form.is_finite(x) and form.is_finite(y) and not form.is_zero(y):
            exact = [Fraction(2) ** power * digits for digits, power in map(form.decompose, (x, y))]
            whole = round(exact[0] / exact[1])
            quotient, open_bits = abs(whole) % 8 * (-1 if whole < 0 else 1), open_bits & ~7
        libc.memory.store(place, libc.some(wrap(quotient, libc.int_bits), open_bits), libc.int_bits)
        return remainder(x, y)

    return run


def _class_of(form: FloatFormat, bits: int) -> int:
    """FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL or FP_NORMAL."""
    magnitude = form.absolute(bits)
    return [
        form.is_nan(bits),
        form.is_infinite(bits),
        not magnitude,
        magnitude < form.least_normal,
        True,
    ].index(True)


_TESTS = {
    "isnan": lambda form, bits: form.is_nan(bits),
    "finite": lambda form, bits: form.is_finite(bits),
    "isinf": lambda form, bits: form.is_infinite(bits) * (ones(32) if bits & form.sign_bit else 1),
    "signbit": lambda form, bits: bits >= form.sign_bit,
    "fpclassify": _class_of,
}


def _test(name: str, libc: Context, call: CallSite) -> Run:
    form = format_of(call.params[0])
    return lift(lambda bits: int(_TESTS[name](form, bits)), 32)


for _suffix, _letter in PRECISIONS.items():
    models_by_type(f"scalbln{_suffix}", f"{_letter} {_letter}l")(_scalbln)
    models_by_type(f"nexttoward{_suffix}", f"{_letter} {_letter}L")(_nexttoward)
    models_by_type(f"remquo{_suffix}", f"{_letter} {_letter * 2}p")(_remquo)
    for _name in ("minimum", "maximum"):
        models_by_type(f"f{_name}_num{_suffix}", f"{_letter} {_letter * 2}", native=False)(
            partial(_number_preferring, f"{_name}num")
        )
    for _name in _TESTS:
        _names = [f"__{_name}{_suffix}"] + [_name + _suffix] * (_name in ("isnan", "isinf", "finite"))
        models_by_type(_names, f"i {_letter}", native=False)(partial(_test, _name))
