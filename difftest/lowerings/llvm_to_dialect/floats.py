"""The float intrinsics that have no operation, spelled out in arith and math."""

from functools import partial, reduce

from difftest.ir import dialect, llvm
from difftest.ir.dialect import F16, F32, I32, Value
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH, FloatFormat
from difftest.lowerings.llvm_to_dialect.emitter import Emitter
from difftest.lowerings.llvm_to_dialect.types import lower_type


def _form(value: Value) -> FloatFormat:
    return FORMAT_OF_WIDTH[dialect.width_of(value.type)]


def _bits_type(value: Value) -> dialect.Type:
    return dialect.with_element(value.type, dialect.IntegerType(dialect.width_of(value.type)))


def _resized(emitter: Emitter, number: Value, type: dialect.Type) -> Value:
    if number.type is type:
        return number
    is_wider = dialect.width_of(type) > dialect.width_of(number.type)
    return emitter.emit("arith.extsi" if is_wider else "arith.trunci", number, to=type)


def _clamped(emitter: Emitter, number: Value, least: int, most: int) -> Value:
    at_least = emitter.emit("arith.maxsi", number, emitter.number(number.type, least))
    return emitter.emit("arith.minsi", at_least, emitter.number(number.type, most))


def round_to_integer(rounding: str, emitter: Emitter, call: llvm.Call) -> Value:
    """Out of range, the intrinsic gives some number where the cast gives poison."""
    rounded = emitter.emit(rounding, emitter.value(call.args[0]))
    return emitter.emit("llvm.freeze", emitter.emit("arith.fptosi", rounded, to=lower_type(call.type)))


def canonicalize(emitter: Emitter, call: llvm.Call) -> Value:
    value = emitter.value(call.args[0])
    quiet = emitter.number(value.type, _form(value).nan)
    return emitter.select(emitter.compare("uno", value, value), quiet, value)


def is_fpclass(emitter: Emitter, call: llvm.Call) -> Value:
    value, wanted = emitter.value(call.args[0]), llvm.bits_of(call.args[1]) or 0
    form = _form(value)
    integers = _bits_type(value)
    bits = emitter.emit("arith.bitcast", value, to=integers)
    magnitude = emitter.emit("arith.andi", bits, emitter.number(integers, form.sign_bit - 1))

    def within(number: Value, first: int, last: int) -> Value:
        return emitter.emit(
            "arith.andi", emitter.compare("uge", number, first), emitter.compare("ule", number, last)
        )

    # In the order of the mask's bits: the two kinds of NaN, then from minus infinity up.
    positive = [
        (0, 0),
        (1, form.fraction_mask),
        (form.fraction_mask + 1, form.infinity - 1),
        (form.infinity,) * 2,
    ]
    negative = [(first | form.sign_bit, last | form.sign_bit) for first, last in reversed(positive)]
    classes = [
        (magnitude, form.infinity + 1, form.nan - 1),
        (magnitude, form.nan, form.sign_bit - 1),
        *((bits, first, last) for first, last in (*negative, *positive)),
    ]
    tests = [within(*bounds) for index, bounds in enumerate(classes) if wanted >> index & 1]
    found = reduce(partial(emitter.emit, "arith.ori"), tests, emitter.number(lower_type(call.type), 0))
    if wanted & 0b11 in (0b01, 0b10):
        return found
    # This does not look at a NaN's bits, which may be open.
    return emitter.select(emitter.compare("ord", value, value), found, wanted & 1)


def ldexp(emitter: Emitter, call: llvm.Call) -> Value:
    value, power = map(emitter.value, call.args)
    if dialect.width_of(power.type) > I32.width:
        power = _clamped(emitter, power, -(1 << 30), 1 << 30)
    power = _resized(emitter, power, dialect.with_element(power.type, I32))
    if dialect.element_of(value.type) is not F16:
        return _scaled(emitter, value, power)
    wide = emitter.emit("arith.extf", value, to=dialect.with_element(value.type, F32))
    return emitter.emit("arith.truncf", _scaled(emitter, wide, power), to=value.type)


def _scaled(emitter: Emitter, value: Value, power: Value) -> Value:
    """Three factors span the whole range, if it is wider than a half's.

    A step down stops a significand's length short, so what it rounds ends as zero anyway.
    """
    form = _form(value)
    bias = form.one >> form.fraction_bits
    least = 1 - bias
    for _ in range(2):
        short_of_least = emitter.number(power.type, least + form.fraction_bits + 1)
        down = emitter.select(emitter.compare("slt", power, least), short_of_least, 0)
        step = emitter.select(emitter.compare("sgt", power, bias), emitter.number(power.type, bias), down)
        value, power = _times_power_of_two(emitter, value, step), emitter.emit("arith.subi", power, step)
    return _times_power_of_two(emitter, value, _clamped(emitter, power, least, bias))


def _times_power_of_two(emitter: Emitter, value: Value, power: Value) -> Value:
    form, integers = _form(value), _bits_type(value)
    shift = emitter.number(integers, form.fraction_bits)
    exponent = emitter.emit("arith.shli", _resized(emitter, power, integers), shift)
    factor = emitter.emit("arith.addi", exponent, emitter.number(integers, form.one))
    return emitter.emit("arith.mulf", value, emitter.emit("arith.bitcast", factor, to=value.type))


def frexp(emitter: Emitter, call: llvm.Call) -> Value:
    assert isinstance(call.type, llvm.StructType)
    value = emitter.value(call.args[0])
    form, integers = _form(value), _bits_type(value)
    half = form.one - (1 << form.fraction_bits)

    def apply(name: str, left: Value, right: int) -> Value:
        return emitter.emit(f"arith.{name}", left, emitter.number(integers, right))

    magnitude = emitter.emit("math.absf", value)
    is_tiny = emitter.compare("ole", magnitude, form.fraction_mask)
    boost = emitter.select(is_tiny, emitter.number(integers, form.fraction_bits), 0)
    bits = emitter.emit("arith.bitcast", _times_power_of_two(emitter, value, boost), to=integers)
    above_half = apply("shrsi", apply("subi", apply("andi", bits, form.infinity), half), form.fraction_bits)
    fraction = emitter.emit(
        "arith.bitcast", apply("ori", apply("andi", bits, ~form.infinity), half), to=value.type
    )
    is_finite = emitter.compare("olt", magnitude, form.infinity)
    is_ordinary = emitter.emit("arith.andi", is_finite, emitter.compare("ogt", magnitude, 0))
    power = emitter.select(is_ordinary, emitter.emit("arith.subi", above_half, boost), 0)
    power = _resized(emitter, power, lower_type(call.type.fields[1]))
    return emitter.pair(call.type, emitter.select(is_ordinary, fraction, value), power)
