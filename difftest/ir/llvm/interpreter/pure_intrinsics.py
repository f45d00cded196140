"""The intrinsics that only compute a value."""

from collections.abc import Callable
from functools import partial, reduce

from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.interpreter.data import Operation, per_lane
from difftest.ir.llvm.types import leaves
from difftest.ir.llvm.values import bits_of
from difftest.ir.machine import floats
from difftest.ir.machine.casts import cast_operation
from difftest.ir.machine.integers import integer_comparison, integer_operation, overflow_test
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.scalars import select
from difftest.ir.machine.values import apply_to_open, is_poison, lift, poison
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH, FloatFormat, Rounding
from difftest.ir.numerics.integers import fits_signed, ones, signed, wrap
from difftest.model.values import Open, Value, witness

_NAN_CLASSES = 0b11
_FAR_EXPONENT = 1 << 16  # scales any float past the range of its format
_REDUCING = {"fmin": "minnum", "fmax": "maxnum", "fminimum": "minimum", "fmaximum": "maximum"}


def float_class(bits: int, form: FloatFormat) -> int:
    """One bit of the mask of `llvm.is.fpclass`."""
    if form.is_nan(bits):
        return 1 if form.is_signalling(bits) else 2
    magnitude = form.absolute(bits)
    rank = (magnitude > 0) + (magnitude > form.fraction_mask) + (magnitude == form.infinity)
    return 32 >> rank if bits & form.sign_bit else 64 << rank


def _width(call: Call) -> int:
    return call.args[0].type.scalar.bits


def _form(call: Call) -> FloatFormat:
    return FORMAT_OF_WIDTH[_width(call)]


def _same_width(name: str, call: Call) -> Operation:
    make = floats.float_operation if call.type.is_float else integer_operation
    return per_lane(make(name, _width(call), call.flags), call.type)


def _with_edge(name: str, call: Call) -> Operation:
    flags = frozenset(["poison"] if bits_of(call.args[1]) else [])
    operation = per_lane(integer_operation(name, _width(call), flags), call.type)
    return lambda value, _: operation(value)


def _with_overflow(name: str, call: Call) -> Operation:
    type, kind = call.args[0].type, name.partition(".")[0]
    result = per_lane(integer_operation(kind[1:], _width(call)), type)
    overflows = per_lane(overflow_test(kind, _width(call)), type)
    return lambda left, right: (result(left, right), overflows(left, right))


def _three_way(name: str, call: Call) -> Operation:
    width, flip = call.type.scalar.bits, (name == "scmp") << (_width(call) - 1)
    return per_lane(
        lift(lambda a, b: wrap((a ^ flip > b ^ flip) - (a ^ flip < b ^ flip), width), width), call.type
    )


def _saturating_cast(name: str, call: Call) -> Operation:
    return per_lane(cast_operation(name, _width(call), call.type.scalar.bits), call.type)


def _canonicalize(name: str, call: Call) -> Operation:
    form = _form(call)
    strict = floats.arithmetic(lambda bits: form.nan if form.is_nan(bits) else bits, form, form)
    return per_lane(floats.with_fast_math(strict, call.flags, form, form), call.type)


def _or_unspecified(closed: Callable[[int], int | None], width: int) -> Operation:
    """Where `closed` gives None, the result is any value but not poison."""

    def operation(value: Value) -> Value:
        if not isinstance(value, int):
            return apply_to_open(lambda bits: closed(bits) or 0, width, (value,))
        result = closed(value)
        return Open(0, ones(width)) if result is None else result

    return operation


def _round_to_integer(name: str, call: Call) -> Operation:
    form, width = _form(call), call.type.scalar.bits
    rounding = Rounding.NEAREST_AWAY if name.endswith("round") else Rounding.NEAREST_EVEN

    def closed(bits: int) -> int | None:
        number = form.truncate(form.round_to_integral(bits, rounding))
        return wrap(number, width) if number is not None and fits_signed(number, width) else None

    return per_lane(_or_unspecified(closed, width), call.type)


def _is_fpclass(name: str, call: Call) -> Operation:
    form, classes = _form(call), bits_of(call.args[1]) or 0
    general = lift(lambda bits: int(bool(float_class(bits, form) & classes)), 1)

    def test(value: Value) -> Value:
        result = general(value)
        treats_nans_alike = classes & _NAN_CLASSES in (0, _NAN_CLASSES)
        is_settled = treats_nans_alike and not is_poison(value) and floats.is_surely_nan(value, form)
        return witness(result) if is_settled else result

    by_lane = per_lane(test, call.type)
    return lambda value, _: by_lane(value)


def _scaled(form: FloatFormat, power: int, bits: int) -> int:
    if not form.is_finite(bits):
        return form.nan if form.is_nan(bits) else bits
    significand, exponent = form.decompose(bits)
    return form.copy_sign(
        form.compose(significand, exponent + max(-_FAR_EXPONENT, min(power, _FAR_EXPONENT))), bits
    )


def _ldexp(name: str, call: Call) -> Operation:
    form, power_width = _form(call), call.args[1].type.scalar.bits

    def scale(value: Value, power: Value) -> Value:
        closed = partial(_scaled, form, signed(witness(power), power_width))
        if not isinstance(power, int):
            return apply_to_open(lambda bits, _: closed(bits), form.width, (value, power))
        return floats.with_fast_math(floats.arithmetic(closed, form, form), call.flags, form, form)(value)

    return per_lane(scale, call.type)


def _frexp(name: str, call: Call) -> Operation:
    type, form, width = call.args[0].type, _form(call), leaves(call.type)[1][1].scalar.bits

    def power(bits: int) -> int:
        significand, exponent = form.decompose(bits)
        return exponent + abs(significand).bit_length() if significand else 0

    fractions = per_lane(floats.arithmetic(lambda bits: _scaled(form, -power(bits), bits), form, form), type)
    powers = per_lane(
        _or_unspecified(lambda a: wrap(power(a), width) if form.is_finite(a) else None, width), type
    )
    return lambda value: (fractions(value), powers(value))


def _reduction(name: str, call: Call) -> Operation:
    kind = name.rpartition(".")[2]
    make = floats.float_operation if call.type.is_float else integer_operation
    combine = make(_REDUCING.get(kind, kind), call.type.bits, call.flags)
    if kind in ("fadd", "fmul"):
        return lambda start, vector: reduce(combine, vector, start)
    if kind in _REDUCING:  # so that a lone lane meets the rules for NaNs too
        return lambda vector: reduce(combine, vector[1:] or vector, vector[0])
    return lambda vector: reduce(combine, vector)


def _first_set_lane(name: str, call: Call) -> Operation:
    width, lane_width, lanes = call.type.bits, _width(call), call.args[0].type.lanes or 0
    is_set = integer_comparison("ne", lane_width)
    if_none = poison(width) if bits_of(call.args[1]) else lanes

    def count(vector: tuple[Value, ...], _: Value) -> Scalar:
        if lanes >> width or any(map(is_poison, vector)):
            return poison(width)
        found: Scalar = if_none
        for at in reversed(range(lanes)):
            found = select(is_set(vector[at], 0), at, found, width)
        return found

    return count


def _expect(name: str, call: Call) -> Operation:
    return lambda value, _: value


# fmt: off
_MAKERS: dict[str, Callable[[str, Call], Operation]] = {
    **dict.fromkeys(("abs", "ctlz", "cttz"), _with_edge),
    **dict.fromkeys(("scmp", "ucmp"), _three_way),
    **dict.fromkeys(("fptosi.sat", "fptoui.sat"), _saturating_cast),
    **dict.fromkeys(("lround", "llround", "lrint", "llrint"), _round_to_integer),
    "canonicalize": _canonicalize, "is.fpclass": _is_fpclass, "ldexp": _ldexp, "frexp": _frexp,
    "experimental.cttz.elts": _first_set_lane, "expect": _expect,
}
# fmt: on


def pure_intrinsic(name: str, call: Call) -> Operation:
    if name.endswith(".with.overflow"):
        return _with_overflow(name, call)
    if name.startswith("vector.reduce."):
        return _reduction(name, call)
    return _MAKERS.get(name, _same_width)(name, call)
