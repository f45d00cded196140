"""scanf in all its forms."""

import re
from collections.abc import Callable
from itertools import product

from difftest.ir.libc.arguments import Arguments
from difftest.ir.libc.context import EOF, Context
from difftest.ir.libc.formatting import LENGTH, integer_bits, long_double
from difftest.ir.libc.numerals import SPACE, clamped, parse_float, parse_integer
from difftest.ir.libc.streams import standard_stream, stream_at
from difftest.ir.libc.table import models
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.stops import Undefined
from difftest.ir.numerics.floats import format_of
from difftest.model.errors import UnsupportedError

_DIRECTIVE = re.compile(rb"%%(\*?)(\d{0,10})(%s)(\[\^?\]?[^]]*\]|.?)|." % LENGTH, re.DOTALL)
_BASES = {b"d": 10, b"u": 10, b"i": 0, b"o": 8, b"x": 16, b"X": 16, b"p": 16}
_UNFINISHED_EXPONENT = re.compile(rb"([eE][-+]?)?")
_WINDOW = 64  # bytes of the input that are looked at first


class _Scanner:
    """`peek` shows up to so many of the input's next bytes, and `read` takes them."""

    def __init__(self, libc: Context, peek: Callable[[int], bytes], read: Callable[[int], bytes]) -> None:
        self._libc, self._peek, self._read = libc, peek, read
        self._taken = 0

    def scan(self, template: bytes, arguments: Arguments) -> int:
        assigned = 0
        for directive in _DIRECTIVE.finditer(template):
            kind = directive[4]
            if directive[0] in SPACE or (kind is not None and kind[:1] not in (b"c", b"[", b"n")):
                self._take(len(self._span(SPACE.__contains__, 0)))
            if directive[0] in SPACE:
                continue
            if kind == b"n":
                if not directive[1]:
                    self._store(arguments.pointer(), self._taken, directive[3].decode())
            elif not self._peek(1):
                self._read(1)
                return assigned or EOF
            elif kind in (None, b"%"):
                if self._peek(1) != directive[0][-1:]:
                    break
                self._take(1)
            elif self._convert(directive, None if directive[1] else arguments.pointer()):
                assigned += not directive[1]
            else:
                break
        return assigned

    def _take(self, size: int) -> bytes:
        self._taken += size
        return self._read(size)

    def _span(self, accepts: Callable[[int], bool], width: int) -> bytes:
        """The accepted bytes that come next, without taking them. A width of 0 is no limit."""
        size = _WINDOW
        while True:
            text = self._peek(min(size, width or size))
            end = next((index for index, byte in enumerate(text) if not accepts(byte)), len(text))
            if end < size:
                return text[:end]
            size *= 2

    def _store(self, place: Scalar, number: int, length: str) -> None:
        self._libc.store(place, number, integer_bits(self._libc, length))

    def _convert(self, directive: re.Match[bytes], place: Scalar | None) -> bool:
        width, length, kind = int(directive[2] or 0), directive[3].decode(), directive[4]
        if kind in _BASES:
            number, size = parse_integer(
                self._span(lambda byte: chr(byte).isalnum() or byte in b"+-", width), _BASES[kind]
            )
            if size and place is not None:
                self._store(
                    place, clamped(number, 64, is_signed=kind in b"di"), "z" if kind == b"p" else length
                )
        elif kind and kind in b"aefgAEFG":
            size = self._float(width, length, place)
        elif kind[:1] in (b"c", b"s", b"[") and not length:
            text = self._peek(width or 1) if kind == b"c" else self._span(_class_of(kind), width)
            if (size := len(text)) and place is not None:
                self._libc.memory.write_bytes(place, text + b"\0" * (kind != b"c"))
        elif kind[:1] in (b"c", b"s", b"[", b"m", b"$", b"C", b"S"):
            raise UnsupportedError(f"scanf conversion %{length}{kind[:1].decode()}")
        else:
            raise Undefined("invalid scanf conversion")
        self._take(size)
        if not self._peek(1) and kind != b"c" and size != width:
            self._read(1)  # to see that it ends, it looked past the input
        return size > 0

    def _float(self, width: int, length: str, place: Scalar | None) -> int:
        libc = self._libc
        shape = libc.types["d" if length else "f"] if length in ("", "l") else long_double(libc)
        text = self._span(lambda byte: chr(byte).isalnum() or byte in b"+-.", width)
        bits, size, _ = parse_float(text, format_of(shape))
        if size and place is not None:
            libc.store(place, bits, shape.bits)
        # glibc cannot put more than one byte back.
        unfinished = _UNFINISHED_EXPONENT.match(text, size)
        return unfinished.end() if size and unfinished and b"e" not in text[:size].lower() else size


def _class_of(kind: bytes) -> Callable[[int], bool]:
    """Of `s`, or of a set such as `[^a-z]`."""
    if kind == b"s":
        return lambda byte: byte not in SPACE
    is_negated, members = kind.startswith(b"[^"), set[int]()
    for low, high in re.findall(rb"(.)(?:-(.))?", kind[1 + is_negated : -1], re.DOTALL):
        members.update(range(low[0], high[0] + 1) if high >= low else low + b"-" * bool(high) + high)
    return lambda byte: (byte in members) != is_negated


def _sscanf(libc: Context, source: Scalar, template: Scalar, arguments: Arguments) -> int:
    text, position = libc.read_string(source), 0

    def read(size: int) -> bytes:
        nonlocal position
        position += size
        return text[position - size : position]

    scanner = _Scanner(libc, lambda size: text[position : position + size], read)
    return scanner.scan(libc.read_string(template), arguments)


def _fscanf(libc: Context, pointer: Scalar, template: Scalar, arguments: Arguments) -> int:
    stream = stream_at(libc, pointer)
    if not stream.allows(write=False):
        return EOF
    result = _Scanner(libc, stream.peek, stream.read).scan(text := libc.read_string(template), arguments)
    if text[-1:].isspace() and not stream.peek(1):
        stream.read(1)
    return result


def _scanf(libc: Context, template: Scalar, arguments: Arguments) -> int:
    return _fscanf(libc, standard_stream(libc, "stdin").pointer, template, arguments)


for _prefix, (_v, _rest) in product(("", "__isoc99_", "__isoc23_"), (("", "..."), ("v", "V"))):
    models(f"{_prefix}{_v}sscanf", f"i pp{_rest}", native=_prefix != "__isoc23_")(_sscanf)
    models(f"{_prefix}{_v}fscanf", f"i pp{_rest}", native=False)(_fscanf)
    models(f"{_prefix}{_v}scanf", f"i p{_rest}", native=False)(_scanf)
