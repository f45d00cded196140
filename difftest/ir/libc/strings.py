"""Copying, filling and splitting memory and strings. Bytes move as they are, whether open or not."""

from collections.abc import Callable
from functools import partial
from typing import Any

from difftest.ir.libc.context import Context, is_same
from difftest.ir.libc.heap import malloc
from difftest.ir.libc.searching import length, memchr, strcspn, strpbrk, strspn
from difftest.ir.libc.table import FUNCTIONS, models
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Abort, Undefined, Undetermined
from difftest.model.errors import UnsupportedError
from difftest.model.values import Value

_ERRORS = {
    0: "Success",
    1: "Operation not permitted",
    2: "No such file or directory",
    4: "Interrupted system call",
    5: "Input/output error",
    9: "Bad file descriptor",
    12: "Cannot allocate memory",
    13: "Permission denied",
    17: "File exists",
    22: "Invalid argument",
    29: "Illegal seek",
    33: "Numerical argument out of domain",
    34: "Numerical result out of range",
}


def _past(libc: Context, pointer: Scalar, size: int) -> Scalar:
    """Even null may be moved by nothing."""
    return libc.at(pointer, size) if size else pointer


@models("memcpy", "p ppz")
def _memcpy(libc: Context, destination: Scalar, source: Scalar, size: int, unit: int = 1) -> Scalar:
    if size and not libc.memory.concrete and is_same(destination, source):
        # C forbids it, and LLVM may mark both noalias; yet llvm.memcpy allows it, and is lowered to this.
        raise Undetermined("memcpy of bytes onto themselves")
    libc.copy(destination, source, size * unit)
    return destination


@models("mempcpy __mempcpy", "p ppz")
def _mempcpy(libc: Context, destination: Scalar, source: Scalar, size: int) -> Scalar:
    return _past(libc, _memcpy(libc, destination, source, size), size)


@models("memmove", "p ppz")
def _memmove(libc: Context, destination: Scalar, source: Scalar, size: int, unit: int = 1) -> Scalar:
    libc.copy(destination, source, size * unit, may_overlap=True)
    return destination


@models("bcopy", "v ppz")
def _bcopy(libc: Context, source: Scalar, destination: Scalar, size: int) -> None:
    _memmove(libc, destination, source, size)


@models("memccpy", "p ppcz")
def _memccpy(libc: Context, destination: Scalar, source: Scalar, byte: Value, size: int) -> Scalar:
    found = memchr(libc, source, byte, size)
    if found == 0:
        _memcpy(libc, destination, source, size)
        return 0
    count = libc.at(found, 1).offset - libc.at(source, 0).offset
    return _mempcpy(libc, destination, source, count)


@models("memset", "p pcz")
def _memset(libc: Context, destination: Scalar, byte: Value, size: int) -> Scalar:
    libc.memory.fill(destination, byte, size)
    libc.host.charge_for(size)
    return destination


@models("bzero explicit_bzero", "v pz")
def _bzero(libc: Context, destination: Scalar, size: int) -> None:
    _memset(libc, destination, 0, size)


def _memset_pattern(libc: Context, destination: Scalar, pattern: Scalar, size: int, period: int) -> None:
    done = min(size, period)
    libc.copy(destination, pattern, done)
    while done < size:
        libc.copy(libc.at(destination, done), destination, min(done, size - done))
        done *= 2


for _period in (4, 8, 16):
    models(f"memset_pattern{_period}", "v ppz", native=False)(partial(_memset_pattern, period=_period))


@models("wmemset", "p piz")
def _wmemset(libc: Context, destination: Scalar, character: int, count: int) -> Scalar:
    if count:
        libc.store(destination, character, 8 * libc.wchar_bytes)
        _memset_pattern(libc, destination, destination, count * libc.wchar_bytes, libc.wchar_bytes)
    return destination


@models("stpcpy __stpcpy", "p pp")
def _stpcpy(libc: Context, destination: Scalar, source: Scalar, unit: int = 1) -> Pointer:
    size = length(libc, source, None, unit) * unit
    libc.require_apart(destination, size + unit, source, size + unit)
    libc.copy(destination, source, size + unit)
    return libc.at(destination, size)


@models("strcpy", "p pp")
def _strcpy(libc: Context, destination: Scalar, source: Scalar, unit: int = 1) -> Scalar:
    _stpcpy(libc, destination, source, unit)
    return destination


@models("stpncpy", "p ppz")
def _stpncpy(libc: Context, destination: Scalar, source: Scalar, size: int, unit: int = 1) -> Scalar:
    copied = length(libc, source, size, unit) * unit
    libc.require_apart(destination, size * unit, source, min(copied + unit, size * unit))
    end = _mempcpy(libc, destination, source, copied)
    return _memset(libc, end, 0, size * unit - copied)


@models("strncpy", "p ppz")
def _strncpy(libc: Context, destination: Scalar, source: Scalar, size: int, unit: int = 1) -> Scalar:
    _stpncpy(libc, destination, source, size, unit)
    return destination


@models("strcat", "p pp")
@models("strncat", "p ppz")
def _strcat(
    libc: Context, destination: Scalar, source: Scalar, limit: int | None = None, unit: int = 1
) -> Scalar:
    end = libc.at(destination, length(libc, destination, None, unit) * unit)
    count = length(libc, source, limit, unit)
    libc.require_apart(end, (count + 1) * unit, source, (count + (count != limit)) * unit)
    _bzero(libc, _mempcpy(libc, end, source, count * unit), unit)
    return destination


@models("strlcpy", "z ppz", native=False)
@models("strxfrm", "z ppz")
def _strlcpy(libc: Context, destination: Scalar, source: Scalar, size: int) -> int:
    whole = length(libc, source)
    if size:
        libc.require_apart(destination, min(whole + 1, size), source, whole + 1)
        _bzero(libc, _mempcpy(libc, destination, source, min(whole, size - 1)), 1)
    return whole


@models("strlcat", "z ppz", native=False)
def _strlcat(libc: Context, destination: Scalar, source: Scalar, size: int) -> int:
    used = length(libc, destination, size)
    return used + _strlcpy(libc, _past(libc, destination, used), source, size - used)


@models("strdup __strdup", "p p")
@models("strndup __strndup", "p pz")
def strdup(libc: Context, text: Scalar, limit: int | None = None, unit: int = 1) -> Scalar:
    size = length(libc, text, limit, unit) * unit
    copy = malloc(libc, size + unit)
    _bzero(libc, _mempcpy(libc, copy, text, size), unit)
    return copy


def _add_wide(name: str, narrow: str) -> None:
    row = FUNCTIONS[narrow]
    models(name, f"p {row.params}")(lambda libc, *args: row.run(libc, *args, unit=libc.wchar_bytes))


for _name in ("cpy", "ncpy", "cat", "ncat", "dup"):
    _add_wide(f"wcs{_name}", f"str{_name}")
for _name in ("memcpy", "memmove"):
    _add_wide(f"w{_name}", _name)


@models("strtok_r __strtok_r", "p ppp")
def _strtok_r(libc: Context, text: Scalar, separators: Scalar, saved: Scalar) -> Scalar:
    rest = libc.load_pointer(saved) if text == 0 else text
    token = libc.at(rest, strspn(libc, rest, separators))
    size = strcspn(libc, token, separators)
    is_last = not libc.load(token, 8, size)
    if not is_last:
        libc.store(token, 0, 8, size)
    libc.store_pointer(saved, token.moved(size + (not is_last)))
    return token if size else 0


def _strtok_position(libc: Context) -> Pointer:
    return libc.record(0)


@models("strtok", "p pp")
def _strtok(libc: Context, text: Scalar, separators: Scalar) -> Scalar:
    libc.change_hidden_state()
    return _strtok_r(libc, text, separators, libc.state(_strtok_position))


@models("strsep", "p pp")
def _strsep(libc: Context, saved: Scalar, separators: Scalar) -> Scalar:
    token = libc.load_pointer(saved)
    if token != 0:
        end = strpbrk(libc, token, separators)
        if end != 0:
            libc.store(end, 0, 8)
        libc.store_pointer(saved, end and libc.at(end, 1))
    return token


def error_text(code: int) -> bytes:
    return _ERRORS.get(code, f"Unknown error {code}").encode()


@models("strerror", "p i")
def _strerror(libc: Context, code: int) -> Pointer:
    if code not in _ERRORS and 0 < code < 134:
        raise UnsupportedError("strerror of a rare error")
    return libc.constant(error_text(code) + b"\0")


def require_room(libc: Context, needed: int, room: int) -> None:
    """The check that _FORTIFY_SOURCE adds. LLVM takes these calls to return, and may drop or move them."""
    if needed > room:
        raise Abort if libc.memory.concrete else Undefined("overflow that a _chk function detects")


def _add_checked(name: str, needed: Callable[..., int]) -> None:
    row = FUNCTIONS[name]

    def checked(libc: Context, *args: Any) -> Any:
        require_room(libc, needed(libc, *args[:-1]), args[-1])
        return row.run(libc, *args[:-1])

    is_in_glibc = name not in ("memccpy", "strlcpy", "strlcat", "strlen")
    models(f"__{name}_chk", f"{row.result} {row.params}r", native=is_in_glibc)(checked)


for _name in (
    "memcpy",
    "mempcpy",
    "memmove",
    "memset",
    "memccpy",
    "strncpy",
    "stpncpy",
    "strlcpy",
    "strlcat",
):
    _add_checked(_name, lambda libc, *args: args[-1])
for _name in ("strcpy", "stpcpy", "strlen"):
    _add_checked(_name, lambda libc, *args: length(libc, args[-1]) + 1)
for _name in ("strcat", "strncat"):
    _add_checked(_name, lambda libc, to, *source: length(libc, to) + length(libc, *source) + 1)
