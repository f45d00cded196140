"""Conversions between integers and floats. A bit cast is `values.pack` and `values.unpack`."""

from collections.abc import Callable
from functools import cache

from difftest.ir.machine import bitwise, known_bits
from difftest.ir.machine.fast_math import with_fast_math
from difftest.ir.machine.floats import arithmetic
from difftest.ir.machine.integers import NO_FLAGS, Flags
from difftest.ir.machine.intervals import float_ends, interval, is_surely_nan
from difftest.ir.machine.values import Operation, apply_to_open, completions, field, may_be_poison, poison
from difftest.ir.numerics import integers as exact
from difftest.ir.numerics.floats import FloatFormat, format_of
from difftest.ir.numerics.integers import ones, sign_bit, signed
from difftest.model.values import Shape, Value, witness


@cache
def conversion(name: str, operand: Shape, result: Shape, flags: Flags = NO_FLAGS) -> Operation:
    """trunc, zext, sext, fptrunc, fpext, sitofp, uitofp, fptosi, fptoui, fptosi.sat or fptoui.sat."""
    if name in ("trunc", "zext", "sext"):
        return cast_operation(name, operand.bits, result.bits, flags)
    if name in ("fptrunc", "fpext"):
        source, form = format_of(operand), format_of(result)
        strict = arithmetic(lambda a: source.convert(a, form), source, form)
        return with_fast_math(strict, flags, source, form, name=name)
    if name in ("sitofp", "uitofp"):
        return _to_float(operand.bits, format_of(result), is_signed=name == "sitofp", nneg="nneg" in flags)
    if name in ("fptosi", "fptoui"):
        return _truncating(format_of(operand), result.bits, is_signed=name == "fptosi")
    if name in ("fptosi.sat", "fptoui.sat"):
        return _saturating(format_of(operand), result.bits, is_signed=name == "fptosi.sat")
    raise KeyError(name)


@cache
def cast_operation(name: str, from_width: int, to_width: int, flags: Flags = NO_FLAGS) -> Operation:
    """trunc, zext or sext."""
    keep, top, poisoned = ones(to_width), sign_bit(from_width), poison(to_width)
    nuw, nsw, nneg = "nuw" in flags, "nsw" in flags, "nneg" in flags
    flip = top if name == "sext" else 0
    # The bits that decide whether a flag holds.
    watched = (~keep if nuw else 0) | (~(keep >> 1) if nsw else 0) | (top if nneg else 0)

    def closed(a: int) -> int | None:
        if (nuw and a > keep) or (nneg and a & top):
            return None
        if nsw and not exact.fits_signed(signed(a, from_width), to_width):
            return None
        return (a ^ flip) - flip & keep

    def operation(value: Value) -> Value:
        if isinstance(value, int):
            result = closed(value) if watched else (value ^ flip) - flip & keep
            return poisoned if result is None else result
        if may_be_poison(value) or value.mask & watched or closed(value.bits) is None:
            return apply_to_open(closed, to_width, (value,), is_total=False)
        return bitwise.extend_signed(value, from_width, to_width) if flip else field(value, 0, to_width)

    return operation


def _to_float(width: int, form: FloatFormat, *, is_signed: bool, nneg: bool) -> Operation:
    forbidden = sign_bit(width) if nneg else 0

    def closed(a: int) -> int | None:
        return None if a & forbidden else form.from_integer(signed(a, width) if is_signed else a)

    def operation(value: Value) -> Value:
        if type(value) is int:
            return poison(form.width) if (result := closed(value)) is None else result
        is_total = not bitwise.bounds(value)[1] & forbidden
        if not is_total or may_be_poison(value) or completions(value, 4):
            return apply_to_open(closed, form.width, (value,), is_total=is_total)
        low, high = known_bits.signed_bounds(value, width) if is_signed else bitwise.bounds(value)
        ends = form.from_integer(low), form.from_integer(high)
        return interval(closed(witness(value)) or 0, ends, form, (value,))

    return operation


def to_integer(closed: Callable[[int], int | None], form: FloatFormat, width: int) -> Operation:
    """Extends a monotonic function of a float, which gives None for poison."""

    def operation(value: Value) -> Value:
        if type(value) is int:
            return poison(width) if (result := closed(value)) is None else result
        ends = (form.nan,) * 2 if is_surely_nan(value, form) else float_ends(value, form)
        low, high = map(closed, ends or (form.nan,) * 2)
        if low is None or high is None:
            return apply_to_open(closed, width, (value,), is_total=False)
        return apply_to_open(closed, width, (value,), mask=known_bits.between(low, high) if ends else -1)

    return operation


def _truncating(form: FloatFormat, width: int, *, is_signed: bool) -> Operation:
    fits = exact.fits_signed if is_signed else exact.fits_unsigned

    def closed(bits: int) -> int | None:
        number = form.truncate(bits)
        return exact.wrap(number, width) if number is not None and fits(number, width) else None

    return to_integer(closed, form, width)


def _saturating(form: FloatFormat, width: int, *, is_signed: bool) -> Operation:
    saturate = exact.saturate_signed if is_signed else exact.saturate_unsigned

    def closed(bits: int) -> int:
        if form.is_infinite(bits):
            return saturate((-1 if bits & form.sign_bit else 1) << width, width)
        return saturate(form.truncate(bits) or 0, width)

    return to_integer(closed, form, width)
