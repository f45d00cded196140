"""Float literals. LLVM writes half and float as the double of the same value, NaN payloads included."""

import re

from difftest.ir.llvm.types import BFLOAT, FP128, HALF, X86_FP80, FloatType
from difftest.ir.numerics.floats import F64, FloatFormat
from difftest.ir.numerics.integers import ones
from difftest.model.errors import UnsupportedError

_DECIMAL = re.compile(r"[-+]?([0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|inf)")
_DOUBLE_BITS = re.compile(r"0x0*[0-9A-Fa-f]{1,16}")
_OWN_BITS = re.compile(r"(0x[HKLR]|f0x)([0-9A-Fa-f]+)")
_PREFIXES = {HALF: "0xH", BFLOAT: "0xR", X86_FP80: "0xK", FP128: "0xL"}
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
    if (found := _OWN_BITS.fullmatch(token)) and found[1] in ("f0x", _PREFIXES.get(type)):
        if len(found[2]) * 4 != type.bits and (type.bits > 64 or int(found[2], 16) >> type.bits):
            raise UnsupportedError("a float literal with too few or too many digits", token)
        return _swap_halves(int(found[2], 16)) if found[1] == "0xL" else int(found[2], 16)
    if token.isascii() and token.isdigit() and len(token) <= 20:  # mini-llvm reads an integer as the bits
        return int(token) & ones(type.bits)
    return None


def spell_float_bits(bits: int, type: FloatType) -> str:
    if type in _PREFIXES:
        return f"{_PREFIXES[type]}{_swap_halves(bits) if type is FP128 else bits:0{type.bits // 4}X}"
    return f"0x{_convert(bits, type.format, F64):016X}"


def spell_float(bits: int, type: FloatType) -> str:
    """In decimal where that is both exact and short."""
    if type.bits <= 64 and type.format.is_finite(bits):
        decimal = repr(F64.to_float(type.format.convert(bits, F64)))
        if len(decimal) <= _READABLE_LENGTH and "e" not in decimal:
            return decimal
    return spell_float_bits(bits, type)
