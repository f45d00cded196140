"""printf's formatting. It knows no memory: the caller supplies the arguments."""

import re
from dataclasses import dataclass
from typing import Protocol

from difftest.ir.machine.stops import Exhausted, Undefined
from difftest.ir.numerics.floats import F64
from difftest.ir.numerics.integers import signed, wrap
from difftest.model.errors import UnsupportedError

MAX_FIELD = 1 << 20  # of a width or a precision
_CONVERSION = re.compile(rb"%([-+ #0']*)(\*|\d{0,10})(?:\.(\*|\d{0,10}))?(hh|ll|[hlqjztL]?)(.?)", re.DOTALL)
_INTEGER_BITS = {"": 32, "hh": 8, "h": 16}  # any other length means 64
_BASES = {"d": "d", "i": "d", "u": "d", "o": "o", "x": "x", "X": "X"}


class Arguments(Protocol):
    """Each method takes the next argument."""

    def integer(self, bits: int) -> int:
        """An int if `bits` is 32; a long or a pointer's address if it is 64. Unsigned."""

    def double(self) -> int:
        """Its bits."""

    def string(self, limit: int | None) -> bytes:
        """What a `char *` points to, up to its end or to `limit` bytes."""


@dataclass(slots=True)
class _Field:
    flags: str
    width: int
    precision: int | None

    def sign(self, *, is_negative: bool) -> str:
        return "-" if is_negative else "+" if "+" in self.flags else " " if " " in self.flags else ""

    def padded(self, prefix: str, body: str, *, may_use_zeros: bool = False) -> str:
        if "-" in self.flags:
            return (prefix + body).ljust(self.width)
        if may_use_zeros and "0" in self.flags:
            return prefix + body.rjust(self.width - len(prefix), "0")
        return (prefix + body).rjust(self.width)


def format_printf(template: bytes, arguments: Arguments) -> bytes:
    """Raises a Stop, or UnsupportedError for %n, wide characters, long doubles and numbered arguments."""
    return _CONVERSION.sub(lambda found: _convert(found, arguments).encode("latin-1"), template)


def _convert(found: re.Match[bytes], arguments: Arguments) -> str:
    length, kind = found[4].decode(), found[5].decode("latin-1")
    field = _read_field(found, arguments)
    if kind in ("n", "$", "m", "C", "S") or length == "L" or (length and kind in ("c", "s")):
        raise UnsupportedError(f"printf conversion %{length}{kind}")
    if kind in _BASES:
        bits = _INTEGER_BITS.get(length, 64)
        number = wrap(arguments.integer(max(bits, 32)), bits)
        return _integer(signed(number, bits) if kind in "di" else number, kind, field)
    if kind and kind in "fFeEgGaA":
        text = _double(arguments.double(), kind.lower(), field)
        return text.upper() if kind.isupper() else text
    if kind == "c":
        return field.padded("", chr(arguments.integer(32) & 0xFF))
    if kind == "s":
        return field.padded("", arguments.string(field.precision).decode("latin-1"))
    if kind == "p":
        address = arguments.integer(64)
        return field.padded("", hex(address) if address else "(nil)")
    if kind != "%":
        raise Undefined("invalid printf conversion")
    return "%"


def _read_field(found: re.Match[bytes], arguments: Arguments) -> _Field:
    def number(text: bytes) -> int:
        return signed(arguments.integer(32), 32) if text == b"*" else int(text or 0)

    width = number(found[2])
    precision = -1 if found[3] is None else number(found[3])
    if max(abs(width), precision) > MAX_FIELD:
        raise Exhausted("memory")
    return _Field(found[1].decode() + "-" * (width < 0), abs(width), None if precision < 0 else precision)


def _integer(number: int, kind: str, field: _Field) -> str:
    digits = format(abs(number), _BASES[kind]) if number or field.precision != 0 else ""
    digits = digits.rjust(field.precision or 0, "0")
    prefix = field.sign(is_negative=number < 0) if kind in "di" else ""
    if "#" in field.flags and kind in "xX" and number:
        prefix = "0" + kind
    elif "#" in field.flags and kind == "o" and not digits.startswith("0"):
        digits = "0" + digits
    return field.padded(prefix, digits, may_use_zeros=field.precision is None)


def _double(bits: int, kind: str, field: _Field) -> str:
    sign, magnitude = field.sign(is_negative=bits >= F64.sign_bit), F64.absolute(bits)
    if not F64.is_finite(bits):
        return field.padded(sign, "nan" if F64.is_nan(bits) else "inf")
    if kind == "a":
        return field.padded(sign + "0x", _hexadecimal(magnitude, field), may_use_zeros=True)
    precision = 6 if field.precision is None else field.precision
    digits = format(F64.to_float(magnitude), f"{'#' * ('#' in field.flags)}.{precision}{kind}")
    return field.padded(sign, digits, may_use_zeros=True)


def _hexadecimal(magnitude: int, field: _Field) -> str:
    significand, exponent = F64.decompose(magnitude)
    if field.precision is not None and field.precision < 13:
        unit = 1 << 4 * (13 - field.precision)
        kept, lost = divmod(significand, unit)
        significand = (kept + (2 * lost + kept % 2 > unit)) * unit
    digits = f"{significand:014x}"
    fraction = digits[1:].rstrip("0").ljust(field.precision or 0, "0")
    point = "." * bool(fraction or "#" in field.flags)
    return f"{digits[0]}{point}{fraction}p{exponent + 52 if magnitude else 0:+d}"
