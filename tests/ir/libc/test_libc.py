import ctypes
import itertools
import platform

import pytest

from difftest.ir.libc import FUNCTIONS, Host, Libc
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.integers import integer_comparison
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.numerics.floats import F64
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Open, Shape

FIELDS = [
    "".join(parts)
    for parts in itertools.product(["", "-", "+", " ", "#", "0", "+0#"], ["", "12"], ["", ".", ".1", ".17"])
]
INTEGERS = [0, 1, 255, -1, -(2**31), 2**63 - 1]
DOUBLES = [0.0, -0.0, 0.5, 2.5, 1.96875, -1e-5, 123456789.125, 1e100, 5e-324, float("-inf"), float("nan")]


@pytest.fixture
def libc():
    return Libc(Memory(1 << 20), Host())


def string(libc, text, size=None):
    pointer = libc.memory.allocate(size or len(text) + 1, 1, Storage.STACK)
    libc.memory.write_bytes(pointer, text + b"\0")
    return pointer


def call(libc, name, *args, extras=()):
    row, types = FUNCTIONS[name], libc.types | {"L": Shape(Kind.FLOAT, 80)}
    params = [types[letter] for letter in (*row.params, *(letter for letter, _ in extras))]
    run = libc.function(name, params, [types[letter] for letter in row.result])
    return run(*args, *(value for _, value in extras))


def formatted(libc, template, *extras):
    buffer = string(libc, b"", 400)
    length = call(libc, "snprintf", buffer, 400, string(libc, template), extras=extras)
    text = libc.memory.read_string(buffer)
    libc.memory.release(buffer.allocation)
    assert length == len(text)
    return text


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
@pytest.mark.parametrize("conversion", ["d", "hhi", "hu", "lld", "zx", "o", "X", "f", "E", "g", "G", "a"])
def test_printf_agrees_with_glibc(libc, conversion):
    glibc, buffer, is_float = ctypes.CDLL(None), ctypes.create_string_buffer(400), conversion in "fEgGa"
    for field, number in itertools.product(FIELDS, DOUBLES if is_float else INTEGERS):
        template = f"%{field}{conversion}".encode()
        glibc.snprintf(buffer, 400, template, ctypes.c_double(number) if is_float else ctypes.c_long(number))
        extra = ("d", F64.from_float(number)) if is_float else ("l", number % 2**64)
        assert formatted(libc, template, extra) == buffer.value, (template, number)


def test_printf_of_text(libc):
    extras = [("i", 2**32 - 4), ("i", 2), ("p", string(libc, b"abc")), ("i", 0x1E9), ("p", 0)]
    assert formatted(libc, b"%*.*s|%2c|%%|%p", *extras) == b"ab  | \xe9|%|(nil)"


@pytest.mark.parametrize(
    ("template", "extras", "stop"),
    [
        (b"%d", [], Undefined),
        (b"%f", [("i", 1)], Undefined),
        (b"%y", [], Undefined),
        (b"%s", [("p", 0)], Undefined),
        (b"%d", [("i", Open(0, 1))], Undetermined),
        (b"%1$d", [("i", 0)], UnsupportedError),
    ],
)
def test_printf_never_guesses(libc, template, extras, stop):
    with pytest.raises(stop):
        formatted(libc, template, *extras)


def test_only_the_sign_of_a_comparison_is_fixed(libc):
    order = call(libc, "strcmp", string(libc, b"az"), string(libc, b"ab"))
    assert [order.allows(number) for number in (1, 24, 0, 2**32 - 1)] == [True, True, False, False]
    assert [integer_comparison(test, 32)(order, 0) for test in ("eq", "sgt", "slt")] == [0, 1, 0]


def test_strings_stay_inside_their_allocations(libc):
    buffer = string(libc, b"ab", 5)
    call(libc, "strcat", buffer, string(libc, b"cd"))
    assert call(libc, "strchr", buffer, ord("d")).offset == 3
    with pytest.raises(Undefined, match="out-of-bounds store"):
        call(libc, "strcat", buffer, string(libc, b"e"))


def test_realloc_keeps_the_bytes_and_ends_the_old_allocation(libc):
    old = call(libc, "strdup", string(libc, b"kept"))
    assert libc.memory.read_string(call(libc, "realloc", old, 64)) == b"kept"
    with pytest.raises(Undefined, match="dangling"):
        call(libc, "strlen", old)
