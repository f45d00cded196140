"""printf's conversions."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile

from difftest.ir.libc.arguments import Arguments
from difftest.ir.libc.context import Context, errno_location
from difftest.ir.libc.strings import error_text
from difftest.ir.machine.intervals import float_ends
from difftest.ir.machine.pointers import Scalar, pointer_to_integer
from difftest.ir.machine.stops import Exhausted, Undefined
from difftest.ir.machine.values import assume
from difftest.ir.numerics.floats import FloatFormat, format_of
from difftest.ir.numerics.integers import signed
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Shape, Value

MAX_FIELD = 1 << 20  # of a width or a precision
LENGTH = rb"hh|ll|wf?(?:8|16|32|64)|[hlqjzZtL]?"
_CONVERSION = re.compile(rb"%%([-+ #0']*)(\*|\d{0,10})(?:\.(\*|\d{0,10}))?(%s)(.?)" % LENGTH, re.DOTALL)
_BASES = {"d": "d", "i": "d", "u": "d", "o": "o", "x": "x", "X": "X", "b": "b", "B": "b"}


def integer_bits(libc: Context, length: str) -> int:
    if length.startswith("w"):
        bits = int(length.lstrip("wf"))
        return max(bits, libc.long_bits) if "f" in length and bits > 8 else bits
    sizes = {"": libc.int_bits, "hh": 8, "h": 16, "l": libc.long_bits} | dict.fromkeys("zZt", libc.size_bits)
    return sizes.get(length, 64)


def long_double(libc: Context) -> Shape:
    if not libc.memory.target.is_x86_64_abi:
        raise UnsupportedError("long double in a format, on another machine than x86-64")
    return Shape(Kind.FLOAT, 80)


@dataclass(slots=True)
class Field:
    flags: str = ""
    width: int = 0
    precision: int | None = None

    def sign(self, *, is_negative: bool) -> str:
        return "-" if is_negative else "+" if "+" in self.flags else " " if " " in self.flags else ""

    def padded(self, prefix: str, body: str, *, may_use_zeros: bool = False) -> str:
        if "-" in self.flags:
            return (prefix + body).ljust(self.width)
        if may_use_zeros and "0" in self.flags:
            return prefix + body.rjust(self.width - len(prefix), "0")
        return (prefix + body).rjust(self.width)


class Formatter:
    """For text that is not `compared`, an open value prints as it is in the execution at hand."""

    def __init__(self, libc: Context, *, is_compared: bool = True) -> None:
        self._libc, self._is_compared = libc, is_compared
        self.has_guessed = False
        self.touched: list[tuple[Scalar, int]] = []  # the memory that arguments pointed to, with its size

    def format(self, template: bytes, arguments: Arguments) -> bytes:
        text, position = bytearray(), 0
        for found in _CONVERSION.finditer(template):
            text += template[position : found.start()]
            position = found.end()
            field = self._field(found, arguments)
            length, kind = found[4].decode(), found[5].decode("latin-1")
            if kind == "n":
                self._libc.store(
                    place := arguments.pointer(), len(text), bits := integer_bits(self._libc, length)
                )
                self.touched.append((place, bits // 8))
            else:
                text += self._convert(field, length, kind, arguments).encode("latin-1")
        self._libc.host.charge_for(len(text))
        return bytes(text + template[position:])

    def decide(self, value: Value) -> int:
        if self._is_compared or isinstance(value, int):
            return self._libc.memory.decide(value, "printing of")
        self.has_guessed = True
        return assume(value, "printing of")

    def _field(self, found: re.Match[bytes], arguments: Arguments) -> Field:
        def number(text: bytes) -> int:
            bits = self._libc.int_bits
            return signed(self.decide(arguments.integer(bits)), bits) if text == b"*" else int(text or 0)

        width = number(found[2])
        precision = -1 if found[3] is None else number(found[3])
        if max(abs(width), precision * (found[5] != b"s")) > MAX_FIELD:
            raise Exhausted("memory")
        return Field(found[1].decode() + "-" * (width < 0), abs(width), None if precision < 0 else precision)

    def _convert(self, field: Field, length: str, kind: str, arguments: Arguments) -> str:
        libc = self._libc
        if kind in _BASES:
            bits = integer_bits(libc, length)
            number = self.decide(arguments.integer(bits))
            return format_integer(signed(number, bits) if kind in "di" else number, kind, field)
        if kind and kind in "fFeEgGaA":
            shape = long_double(libc) if length in ("L", "ll", "q") else libc.types["d"]
            return self.float(pointer_to_integer(arguments.take(shape)), format_of(shape), kind, field)
        if kind and kind in "cCsSm":
            return field.padded(
                "", self._text(kind.lower(), field, arguments, length == "l" or kind.isupper())
            )
        if kind == "p":
            address = self.decide(arguments.integer(libc.pointer_bits))
            return field.padded("", hex(address) if address else "(nil)")
        if kind == "$":
            raise UnsupportedError("printf with numbered arguments")
        if kind != "%":
            raise Undefined("invalid printf conversion")
        return "%"

    def _text(self, kind: str, field: Field, arguments: Arguments, is_wide: bool) -> str:
        libc = self._libc
        if kind == "m":
            return error_text(libc.load(libc.state(errno_location), libc.int_bits)).decode()[
                : field.precision
            ]
        if kind == "c":
            character = self.decide(arguments.integer(libc.int_bits if is_wide else 8))
            return narrowed(character) if is_wide else chr(character)
        if is_wide:
            return read_wide(libc, arguments.pointer(), field.precision)
        text = libc.read_string(place := arguments.pointer(), field.precision)
        self.touched.append((place, len(text) + (len(text) != field.precision)))
        return text.decode("latin-1")

    def float(self, value: Value, form: FloatFormat, kind: str, field: Field) -> str:
        """Rounding keeps the order, so what both ends of a range print, all of it does."""
        if not isinstance(value, int) and (ends := float_ends(value, form)):
            low, high = (format_float(end, form, kind, field) for end in ends)
            if low == high:
                return low
        return format_float(self.decide(value), form, kind, field)


def narrowed(character: int) -> str:
    if character > 127:
        raise UnsupportedError("a wide character outside ASCII")
    return chr(character)


def read_wide(libc: Context, text: Scalar, limit: int | None = None) -> str:
    characters = map(libc.decide, libc.walk(text, limit, libc.wchar_bytes))
    return "".join(map(narrowed, takewhile(bool, characters)))


def format_integer(number: int, kind: str, field: Field) -> str:
    digits = format(abs(number), _BASES[kind]) if number or field.precision != 0 else ""
    digits = digits.rjust(field.precision or 0, "0")
    prefix = field.sign(is_negative=number < 0) if kind in "di" else ""
    if "#" in field.flags and kind in "xXbB" and number:
        prefix = "0" + kind
    elif "#" in field.flags and kind == "o" and not digits.startswith("0"):
        digits = "0" + digits
    return field.padded(prefix, digits, may_use_zeros=field.precision is None)


def format_float(bits: int, form: FloatFormat, kind: str, field: Field) -> str:
    sign, magnitude = field.sign(is_negative=bits >= form.sign_bit), form.absolute(bits)
    if not form.is_finite(bits):
        text = field.padded(sign, "nan" if form.is_nan(bits) else "inf")
    elif kind in "aA":
        text = field.padded(sign + "0x", _hexadecimal(magnitude, form, field), may_use_zeros=True)
    else:
        text = field.padded(sign, _decimal(magnitude, form, kind.lower(), field), may_use_zeros=True)
    return text.upper() if kind.isupper() else text


def _decimal(magnitude: int, form: FloatFormat, kind: str, field: Field) -> str:
    significand, exponent = form.decompose(magnitude)
    digits = (
        Decimal(significand << exponent if exponent >= 0 else significand * 5**-exponent).as_tuple().digits
    )
    exact = Decimal((0, digits, min(exponent, 0))) if significand else Decimal(0)
    precision, keeps_point = 6 if field.precision is None else field.precision, "#" in field.flags
    places = max(precision - 1, 0) if kind == "g" else precision
    text, _, power_text = format(exact, f".{places}{'f' if kind == 'f' else 'e'}").partition("e")
    power = int(power_text or 0) if significand else 0
    suffix = "" if kind == "f" else f"e{power:+03d}"
    if kind == "g" and -4 <= power <= places:
        text, suffix = format(exact, f".{places - power}f"), ""
    if kind == "g" and "." in text and not keeps_point:
        text = text.rstrip("0").removesuffix(".")
    return text + "." * (keeps_point and "." not in text) + suffix


def _hexadecimal(magnitude: int, form: FloatFormat, field: Field) -> str:
    """The first digit takes the bits that do not fill one: one of a double, four of an x87 number."""
    significand, exponent = form.decompose(magnitude)
    places = 15 if form.width == 80 else 13
    if field.precision is not None and field.precision < places:
        unit = 1 << 4 * (places - field.precision)
        kept, lost = divmod(significand, unit)
        significand = (kept + (2 * lost + kept % 2 > unit)) * unit
        if significand >> 4 * (places + 1):
            significand, exponent = significand >> 4, exponent + 4
    digits = f"{significand:0{places + 1}x}"
    fraction = digits[1:].rstrip("0").ljust(field.precision or 0, "0")
    point = "." * bool(fraction or "#" in field.flags)
    return f"{digits[0]}{point}{fraction}p{exponent + 4 * places if magnitude else 0:+d}"
