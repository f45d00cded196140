"""Conversions between integers and floats. A bit cast is `values.pack` and `values.unpack`."""

from functools import cache

from difftest.ir.machine import bitwise
from difftest.ir.machine.floats import arithmetic, is_surely_nan, with_fast_math
from difftest.ir.machine.integers import NO_FLAGS, Flags
from difftest.ir.machine.values import Operation, apply_to_open, field, is_poison, lift, mask_of, poison
from difftest.ir.numerics import integers as exact
from difftest.ir.numerics.floats import FloatFormat, format_of
from difftest.ir.numerics.integers import ones, sign_bit, signed
from difftest.model.values import Shape, Value


@cache
def conversion(name: str, operand: Shape, result: Shape, flags: Flags = NO_FLAGS) -> Operation:
    """trunc, zext, sext, fptrunc, fpext, sitofp, uitofp, fptosi, fptoui, fptosi.sat or fptoui.sat."""
    from_width, to_width = operand.bits, result.bits
    if name in ("trunc", "zext", "sext"):
        return cast_operation(name, from_width, to_width, flags)
    if name in ("fptrunc", "fpext"):
        source, form = format_of(operand), format_of(result)
        return with_fast_math(
            arithmetic(lambda a: source.convert(a, form), source, form), flags, source, form
        )
    if name in ("sitofp", "uitofp"):
        convert = format_of(result).from_integer
        if name == "sitofp":
            return lift(lambda a: convert(signed(a, from_width)), to_width)
        forbidden = sign_bit(from_width) if "nneg" in flags else 0
        return lift(lambda a: None if a & forbidden else convert(a), to_width)
    if name in ("fptosi", "fptoui"):
        return _to_integer(format_of(operand), to_width, is_signed=name == "fptosi")
    if name in ("fptosi.sat", "fptoui.sat"):
        return _to_integer_saturating(format_of(operand), to_width, is_signed=name == "fptosi.sat")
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
        if value.poison or mask_of(value) & watched or closed(value.bits) is None:
            return apply_to_open(closed, to_width, (value,))
        return bitwise.extend_signed(value, from_width, to_width) if flip else field(value, 0, to_width)

    return operation


def _to_integer(form: FloatFormat, to_width: int, *, is_signed: bool) -> Operation:
    fits = exact.fits_signed if is_signed else exact.fits_unsigned

    def closed(bits: int) -> int | None:
        number = form.truncate(bits)
        return exact.wrap(number, to_width) if number is not None and fits(number, to_width) else None

    return lift(closed, to_width)


def _to_integer_saturating(form: FloatFormat, to_width: int, *, is_signed: bool) -> Operation:
    saturate = exact.saturate_signed if is_signed else exact.saturate_unsigned

    def closed(bits: int) -> int:
        if form.is_infinite(bits):
            return saturate((-1 if bits & form.sign_bit else 1) << to_width, to_width)
        return saturate(form.truncate(bits) or 0, to_width)

    general = lift(closed, to_width)
    return lambda value: 0 if not is_poison(value) and is_surely_nan(value, form) else general(value)
