"""Numbers and strings as the text format spells them."""

import re

from difftest.ir.numerics import lanes
from difftest.ir.numerics.decimals import format_decimal, parse_decimal
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH, FloatFormat
from difftest.ir.numerics.integers import signed, wrap
from difftest.ir.wasm.types import F32, F64, V128, NumType

_LARGEST_DECIMAL = 0xFFFF
_ESCAPED_BYTES = [
    chr(code) if 32 <= code < 127 and chr(code) not in '"\\' else f"\\{code:02x}" for code in range(256)
]
_ESCAPE = re.compile(rb"\\(?:u\{([0-9a-fA-F_]+)\}|([0-9a-fA-F]{2})|(.))", re.DOTALL)
_NAMED_ESCAPES = {b"t": b"\t", b"n": b"\n", b"r": b"\r", b'"': b'"', b"'": b"'", b"\\": b"\\"}
_HEX_FLOAT = re.compile(r"0x([0-9a-f]+)\.?([0-9a-f]*)(?:p([-+]?[0-9]{1,6}))?", re.IGNORECASE)


def format_string(content: bytes | str) -> str:
    data = content.encode() if isinstance(content, str) else content
    return '"' + "".join(map(_ESCAPED_BYTES.__getitem__, data)) + '"'


def parse_string(token: str) -> bytes:
    """Raises ValueError."""

    def unescape(match: re.Match[bytes]) -> bytes:
        code_point, byte, named = match.groups()
        if code_point:
            return chr(min(int(code_point, 16), 0x110000)).encode()
        if not byte and named not in _NAMED_ESCAPES:
            raise ValueError("unknown escape in a string")
        return bytes([int(byte, 16)]) if byte else _NAMED_ESCAPES[named]

    return _ESCAPE.sub(unescape, token[1:-1].encode())


def format_integer(bits: int, width: int) -> str:
    number = signed(bits, width)
    return str(number) if abs(number) <= _LARGEST_DECIMAL else f"{bits:#x}"


def format_float(bits: int, form: FloatFormat) -> str:
    if form.is_finite(bits):
        return format_decimal(bits, form)
    sign = "-" if bits & form.sign_bit else ""
    if form.is_infinite(bits):
        return f"{sign}inf"
    return f"{sign}nan" if form.absolute(bits) == form.nan else f"{sign}nan:{bits & form.fraction_mask:#x}"


def format_number(bits: int, type_: NumType) -> str:
    """What follows `TYPE.const`."""
    if type_ is V128:
        return " ".join(["i32x4", *(f"{lane:#010x}" if lane else "0" for lane in lanes.split(bits, 32, 4))])
    if type_ in (F32, F64):
        return format_float(bits, FORMAT_OF_WIDTH[type_.bits])
    return format_integer(bits, type_.bits)


def parse_integer(token: str, width: int) -> int:
    """Raises ValueError."""
    number = int(token, 16 if "x" in token else 10)
    if not -(1 << width - 1) <= number < 1 << width:
        raise ValueError("out of range")
    return wrap(number, width)


def parse_float(token: str, form: FloatFormat) -> int:
    """Raises ValueError."""
    sign = form.sign_bit if token.startswith("-") else 0
    text = token[token.startswith(("+", "-")) :].replace("_", "")
    if text.startswith("nan:0x"):
        payload = int(text.removeprefix("nan:"), 16)
        if not 0 < payload <= form.fraction_mask:
            raise ValueError("out of range")
        return sign | form.infinity | payload
    if match := _HEX_FLOAT.fullmatch(text):
        whole, fraction, power = match.groups()
        return sign | form.compose(int(whole + fraction, 16), int(power or 0) - 4 * len(fraction))
    return sign | parse_decimal(text, form)
