"""Reading numbers from text: strtol, strtod and their kin."""

import re
from decimal import Decimal
from functools import partial

from difftest.ir.libc.context import EINVAL, ERANGE, Context
from difftest.ir.libc.searching import read_while
from difftest.ir.libc.table import CallSite, Run, models, models_by_type
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.stops import Undefined
from difftest.ir.numerics.decimals import parse_decimal
from difftest.ir.numerics.floats import F64, FloatFormat, format_of
from difftest.ir.numerics.integers import fits_signed, ones, signed
from difftest.model.values import Value

SPACE = b" \t\n\v\f\r"
_DIGITS = b"0123456789abcdefghijklmnopqrstuvwxyz"
_FLOAT = re.compile(
    rb"""([-+]?) (?: 0x ([\da-f]+ \.? [\da-f]* | \.[\da-f]+) (?: p ([-+]?\d+) )?
                   | (\d+ \.? \d* | \.\d+) (?: e ([-+]?\d+) )?
                   | (inf (?:inity)?) | nan (?: \( (\w*) \) )? )""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMERAL_BYTES = frozenset(_DIGITS + _DIGITS.upper() + b"+-._()")
_HUGE_POWER = 10**8  # beyond every format, however many digits a program writes
_MOST_DIGITS = 130  # more overflow 128 bits in any base


def parse_integer(text: bytes, base: int) -> tuple[int, int]:
    """The number that starts the text, and how many bytes it takes: none if there is no number."""
    text = text.lower()
    start = int(text[:1] in (b"+", b"-"))
    if base in (0, 16) and re.match(rb"0x[\da-f]", text[start:]):
        start, base = start + 2, 16
    base = base or (8 if text.startswith(b"0", start) else 10)
    end = len(text) - len(text[start:].lstrip(_DIGITS[:base]))
    magnitude = int(text[start:end].lstrip(b"0")[:_MOST_DIGITS] or b"0", base)
    return -magnitude if text.startswith(b"-") else magnitude, end * (end > start)


def clamped(number: int, bits: int, *, is_signed: bool) -> int:
    """As strtol or strtoul brings it into range."""
    if is_signed:
        return max(-1 << bits - 1, min(number, ones(bits - 1)))
    return number if abs(number) <= ones(bits) else ones(bits)


def parse_float(text: bytes, form: FloatFormat) -> tuple[int, int, bool]:
    """Its bits, how many bytes it takes, and whether it is out of range."""
    if not (found := _FLOAT.match(text)):
        return 0, 0, False
    sign, hexadecimal, power_of_two, decimal, power_of_ten, infinity, payload = found.groups()
    if hexadecimal:
        whole, _, fraction = hexadecimal.partition(b".")
        exact = int(whole + fraction, 16), _power(power_of_two) - 4 * len(fraction)
        bits = form.compose(exact[0], max(-20_000 - exact[0].bit_length(), min(exact[1], 20_000)))
    elif decimal:
        bits = parse_decimal(f"{decimal.decode()}e{_power(power_of_ten)}", form)
    else:
        bits = form.infinity if infinity else nan_with(payload or b"", form)
    is_tiny = bits < form.least_normal and not (hexadecimal and bits)
    is_out_of_range = bool((hexadecimal or decimal or b"").strip(b"0.")) and (
        is_tiny or bits == form.infinity
    )
    return bits | form.sign_bit * (sign == b"-"), found.end(), is_out_of_range


def _power(digits: bytes | None) -> int:
    return int(max(Decimal(-_HUGE_POWER), min(Decimal((digits or b"0").decode()), Decimal(_HUGE_POWER))))


def nan_with(payload: bytes, form: FloatFormat) -> int:
    number, size = parse_integer(payload, 0)
    return form.nan | (number & form.quiet_bit - 1 if size == len(payload) else 0)


def _numeral(libc: Context, text: Scalar) -> tuple[int, bytes]:
    """Where it starts, and the bytes that may belong to it."""
    start = len(read_while(libc, text, SPACE.__contains__))
    return start, read_while(libc, libc.at(text, start), _NUMERAL_BYTES.__contains__)


def _set_end(libc: Context, end: Scalar, text: Scalar, start: int, size: int) -> None:
    if end != 0:
        libc.store_pointer(end, libc.at(text, start + size if size else 0))


def _strtol(libc: Context, call: CallSite, *, is_signed: bool) -> Run:
    bits = call.results[0].bits if call.results else libc.long_bits

    def run(text: Scalar, end: Scalar, given_base: Value) -> int:
        base = signed(libc.decide(given_base), call.params[2].bits)
        if base and not 2 <= base <= len(_DIGITS):
            libc.set_errno(EINVAL)
            return 0
        start, numeral = _numeral(libc, text)
        number, size = parse_integer(numeral, base)
        _set_end(libc, end, text, start, size)
        result = clamped(number, bits, is_signed=is_signed)
        if result != number:
            libc.set_errno(ERANGE)
        return result

    return run


models_by_type("strtol strtoll strtoq strtoimax", "l ppi")(partial(_strtol, is_signed=True))
models_by_type("strtoul strtoull strtouq strtoumax", "l ppi")(partial(_strtol, is_signed=False))
# Since glibc 2.38, _GNU_SOURCE gives them these names.
for _name in ("l", "ll", "imax", "ul", "ull", "umax"):
    models_by_type(f"__isoc23_strto{_name}", "l ppi", native=False)(
        partial(_strtol, is_signed=_name[0] != "u")
    )


@models_by_type("atoi", "i p")
@models_by_type("atol atoll", "l p")
def _atoi(libc: Context, call: CallSite) -> Run:
    def run(text: Scalar) -> int:
        number, _ = parse_integer(_numeral(libc, text)[1], 10)
        if call.results and not fits_signed(number, call.results[0].bits) and not libc.memory.concrete:
            raise Undefined("atoi of a number that is out of range")
        return clamped(number, 64, is_signed=True)

    return run


@models("atof", "d p")
def _read_float(libc: Context, text: Scalar, end: Scalar = 0, form: FloatFormat = F64) -> int:
    start, numeral = _numeral(libc, text)
    bits, size, is_out_of_range = parse_float(numeral, form)
    _set_end(libc, end, text, start, size)
    if is_out_of_range:
        libc.set_errno(ERANGE)
    return bits


@models_by_type("strtof", "f pp")
@models_by_type("strtod", "d pp")
@models_by_type("strtold", "L pp")
def _strtod(libc: Context, call: CallSite) -> Run:
    return partial(_read_float, libc, form=format_of(call.results[0]) if call.results else F64)


@models_by_type("nanf", "f p")
@models_by_type("nan", "d p")
@models_by_type("nanl", "L p")
def _nan(libc: Context, call: CallSite) -> Run:
    return lambda text: nan_with(libc.read_string(text), format_of(call.results[0]) if call.results else F64)
