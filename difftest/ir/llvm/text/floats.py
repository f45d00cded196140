"""Float literals. LLVM writes half and float as the double of the same value, NaN payloads included."""

import re

from difftest.ir.llvm.types import FloatType
from difftest.ir.numerics.floats import F64, F128, FloatFormat
from difftest.ir.numerics.integers import ones

_DECIMAL = re.compile(r"[-+]?([0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|inf)")
_DOUBLE_BITS = re.compile(r"0x[0-9A-Fa-f]{1,16}")
_OWN_BITS = re.compile(r"(0xH|0xL|f0x)([0-9A-Fa-f]+)")
_READABLE_LENGTH = 12


def _convert(bits: int, source: FloatFormat, target: FloatFormat) -> int:
    if not source.is_nan(bits):
        return source.convert(bits, target)
    fraction = (bits & source.fraction_mask) << target.fraction_bits >> source.fraction_bits
    return target.sign_bit * (bits >= source.sign_bit) | target.infinity | (fraction or target.quiet_bit)


def _swap_halves(bits: int) -> int:
    return bits >> 64 | (bits & ones(64)) << 64


def read_float(token: str, type: FloatType) -> int | None:
    """None if the token is not a literal of this type."""
    if _DECIMAL.fullmatch(token):
        return _convert(F64.from_float(float(token)), F64, type.format)
    if _DOUBLE_BITS.fullmatch(token):
        return _convert(int(token, 16), F64, type.format)
    if (found := _OWN_BITS.fullmatch(token)) and len(found[2]) * 4 == type.bits:
        return _swap_halves(int(found[2], 16)) if found[1] == "0xL" else int(found[2], 16)
    if token.isascii() and token.isdigit() and len(token) <= 20:  # mini-llvm reads an integer as the bits
        return int(token) & ones(type.bits)
    return None


def spell_float_bits(bits: int, type: FloatType) -> str:
    if type.bits == 16:
        return f"0xH{bits:04X}"
    if type.format is F128:
        return f"0xL{_swap_halves(bits):032X}"
    return f"0x{_convert(bits, type.format, F64):016X}"


def spell_float(bits: int, type: FloatType) -> str:
    """In decimal where that is both exact and short."""
    if type.format is not F128 and type.format.is_finite(bits):
        decimal = repr(F64.to_float(type.format.convert(bits, F64)))
        if len(decimal) <= _READABLE_LENGTH and "e" not in decimal:
            return decimal
    return spell_float_bits(bits, type)
