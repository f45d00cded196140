"""ctype.h in the C locale, with the tables that glibc's macros read, and its wide twins."""

import string
from collections.abc import Callable, Iterable
from functools import partial

from difftest.ir.libc.context import Context
from difftest.ir.libc.table import CallSite, Run, models, models_by_type
from difftest.ir.machine.casts import cast_operation
from difftest.ir.machine.integers import integer_comparison, integer_operation
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.stops import Undefined
from difftest.ir.numerics.integers import wrap
from difftest.model.values import Value

_GRAPHIC = string.ascii_letters + string.digits + string.punctuation
# In the order of their bits.
_CLASSES = {
    "upper": string.ascii_uppercase,
    "lower": string.ascii_lowercase,
    "alpha": string.ascii_letters,
    "digit": string.digits,
    "xdigit": string.hexdigits,
    "space": string.whitespace,
    "print": _GRAPHIC + " ",
    "graph": _GRAPHIC,
    "blank": " \t",
    "cntrl": "".join(map(chr, (*range(32), 127))),
    "punct": string.punctuation,
    "alnum": string.ascii_letters + string.digits,
}
_TABLE_RANGE = range(-128, 256)


def _is_in(name: str, character: int) -> bool:
    return 0 <= character < 128 and chr(character) in _CLASSES[name]


def _bit(libc: Context, name: str) -> int:
    """The table's entries are big-endian on every machine."""
    return int.from_bytes((1 << list(_CLASSES).index(name)).to_bytes(2, "big"), libc.memory.byte_order)


def _classify(name: str, libc: Context, character: int) -> Value:
    if character not in _TABLE_RANGE:
        raise Undefined("ctype function of something that is not a character")
    if not _is_in(name, character):
        return 0
    # LLVM makes isdigit give 1, and knows no other.
    return (
        libc.some_but_zero(_bit(libc, name), may_be_negative=False) if name == "digit" else _bit(libc, name)
    )


def _classify_wide(name: str, libc: Context, character: int) -> Value:
    return libc.some_but_zero(1, may_be_negative=False) if _is_in(name, character) else 0


for _name in _CLASSES:
    models(f"is{_name}", "i i")(partial(_classify, _name))
    models(f"isw{_name}", "i i", native=False)(partial(_classify_wide, _name))


def _with_case(name: str, shift: int, character: int) -> int:
    if -128 <= character < -1:  # a signed char
        return character + 256
    return character + shift if _is_in(name, character) else character


def _table(libc: Context, size: int, entries: Iterable[int]) -> Pointer:
    """The place of a pointer to the entry for zero."""
    data = b"".join(wrap(entry, 8 * size).to_bytes(size, libc.memory.byte_order) for entry in entries)
    return libc.record(libc.constant(data).moved(-_TABLE_RANGE.start * size))


def _class_table(libc: Context) -> Pointer:
    bits = {name: _bit(libc, name) for name in _CLASSES}
    return _table(libc, 2, (sum(bits[name] for name in bits if _is_in(name, each)) for each in _TABLE_RANGE))


models("__ctype_b_loc", "p")(lambda libc: libc.state(_class_table))


def _add_conversion(case: str, convert: Callable[[int], int]) -> None:
    def table(libc: Context) -> Pointer:
        return _table(libc, 4, map(convert, _TABLE_RANGE))

    models(f"to{case} _to{case}", "i i")(lambda libc, character: convert(character))
    models(f"tow{case}", "i i", native=False)(lambda libc, character: convert(character))
    models(f"__ctype_to{case}_loc", "p")(lambda libc: libc.state(table))


_add_conversion("upper", partial(_with_case, "lower", -32))
_add_conversion("lower", partial(_with_case, "upper", 32))


@models_by_type("isascii", "i i")
def _isascii(libc: Context, call: CallSite) -> Run:
    is_below = integer_comparison("ult", call.params[0].bits)
    widen = cast_operation("zext", 1, (call.results or call.params)[0].bits)
    return lambda character: widen(is_below(character, 128))


@models_by_type("toascii", "i i")
def _toascii(libc: Context, call: CallSite) -> Run:
    return partial(integer_operation("and", call.params[0].bits), 127)
