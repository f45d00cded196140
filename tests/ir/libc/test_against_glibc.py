"""The conversions between text and numbers, on many inputs, beside the real library's."""

import ctypes
import itertools
import platform
import random

import pytest

from difftest.ir.libc import Host, Libc
from difftest.ir.machine.memory import Memory
from difftest.ir.numerics.floats import F64
from tests.ir.libc.calling import call, formatted, string

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")

FIELDS = [
    "".join(parts)
    for parts in itertools.product(["", "-", "+", " ", "#", "0", "+0#"], ["", "12"], ["", ".", ".1", ".17"])
]
INTEGERS = [0, 1, 255, -1, -(2**31), 2**63 - 1]
DOUBLES = [0.0, -0.0, 0.5, 2.5, 1.96875, -1e-5, 9.9996e-5, 123456789.125, 1e100, 5e-324, -1e999, float("nan")]
PIECES = [*b"0 1 7 9 00 0x f z . e p - + e-3 e400 inf nan 18446744073709551615".split(), b" "]


@pytest.fixture
def libc():
    return Libc(Memory(1 << 24, concrete=True), Host())


@pytest.fixture
def glibc():
    return ctypes.CDLL(None, use_errno=True)


def numerals(count):
    choices = random.Random(1)
    return [b"".join(choices.choices(PIECES, k=choices.randint(1, 5))) for _ in range(count)]


@pytest.mark.parametrize("conversion", ["d", "hhi", "hu", "lld", "zx", "o", "X", "f", "E", "g", "G", "a"])
def test_printf(libc, glibc, conversion):
    buffer, is_float = ctypes.create_string_buffer(400), conversion in "fEgGa"
    for field, number in itertools.product(FIELDS, DOUBLES if is_float else INTEGERS):
        template = f"%{field}{conversion}".encode()
        glibc.snprintf(buffer, 400, template, ctypes.c_double(number) if is_float else ctypes.c_long(number))
        extra = ("d", F64.from_float(number)) if is_float else ("l", number % 2**64)
        assert formatted(libc, template, extra) == buffer.value, (template, number)


@pytest.mark.parametrize(
    ("name", "base"),
    [("strtol", [0]), ("strtol", [16]), ("strtoul", [10]), ("strtoul", [36]), ("strtod", [])],
)
def test_reading_a_number(libc, glibc, name, base):
    real, end, errno = getattr(glibc, name), ctypes.c_char_p(), call(libc, "__errno_location")
    real.restype = ctypes.c_ulong if base else ctypes.c_double
    for text in numerals(600):
        ctypes.set_errno(0)
        number = real(text, ctypes.byref(end), *base)
        expected = number if base else int.from_bytes(ctypes.c_double(number), "little")
        libc.store(errno, 0, 32)
        found = call(libc, name, string(libc, text), our_end := libc.record(0), *base)
        rest = libc.read_string(libc.load_pointer(our_end))
        assert (found, rest, libc.load(errno, 32)) == (expected, end.value, ctypes.get_errno()), text


@pytest.mark.parametrize(
    "template", [b"%d%n", b"%lu %3s", b"%2o%c%n", b"%[^-e]%*c%hhd", b"1%lf%s", b"%*d.%n%d"]
)
def test_sscanf(libc, glibc, template):
    # Libraries differ on a number that breaks off, such as "0x" or "1e+".
    for text in [b"", *(it for it in numerals(600) if b"%lf" not in template or not set(it) & set(b"xin"))]:
        buffers = [ctypes.create_string_buffer(128) for _ in range(3)]
        places = [libc.allocate(128) for _ in buffers]
        count = call(
            libc, "sscanf", string(libc, text), string(libc, template), extras=[("p", it) for it in places]
        )
        assert count == glibc.sscanf(text, template, *buffers) % 2**32, text
        assert [libc.memory.read_bytes(it, 128) for it in places] == [it.raw for it in buffers], text


@pytest.mark.parametrize("seed", [0, 1, 12345, 2**31 - 1, 2**31, 2**32 - 1])
def test_rand(libc, glibc, seed):
    glibc.srand(ctypes.c_uint(seed))
    call(libc, "srand", seed)
    assert [call(libc, "rand") for _ in range(40)] == [glibc.rand() for _ in range(40)]
