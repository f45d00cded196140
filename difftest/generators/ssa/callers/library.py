"""Calls of the C library that optimisers fold or replace, on strings that they know more or less of.

The repairer does not run these calls. So each is defined by construction, and its results are only observed.
"""

from collections.abc import Callable, Sequence

from difftest.generators.ssa import memory
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import ADDRESS, BOOL, I8, I32, I64, NULL, Array, Constant, Global, Value
from difftest.generators.ssa.storage import APART
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Shape

_TEXT_BYTES = 12  # of every string's array, whose last byte is 0
_BUFFER_BYTES = 64
_LETTERS = b"aab0bc1 \xff\x80A"
_NUMERALS = b"0|12|-7| 42x|+3|0x1f|077|2147483647|-2147483648||z|1 2|0x|-|+ 1|-0x|\t9|0X|Z1".split(b"|")
_FORMATS = {b"%s": "s", b"%c": "c", b"%d": "i", b"ab": "", b"": "", b"a%%": "", b"%s%c": "sc", b"x": ""}
# By result and parameters. A result is a long `number`, an `int`, one of which only the `sign` counts or
# whether it is `zero`, a `place` in the first argument, or a number and the `end` of its text.
# `_Caller.argument` reads the parameters' letters.
_ROWS = {
    "number s": "strlen",
    "number sn": "strnlen",
    "number ss": "strspn strcspn",
    "sign ss": "strcmp",
    "sign ssn": "strncmp strncmp memcmp memcmp",
    "zero ssn": "bcmp memcmp",
    "sign mmw": "memcmp",
    "zero mmw": "bcmp memcmp",
    "place dso": "__strcpy_chk __stpcpy_chk",
    "place dsno": "__memcpy_chk __mempcpy_chk __memmove_chk __strncpy_chk",
    "place sc": "strchr strrchr",
    "place scn": "memchr memchr memrchr",
    "place ss": "strstr strpbrk",
    "place ds": "strcpy stpcpy strcat",
    "place dsn": "strncpy stpncpy strncat memcpy mempcpy memmove",
    "place dscn": "memccpy",
    "place dcn": "memset",
    "int t": "atoi",
    "number t": "atol atoll",
    "number t0b": "strtol strtoul strtoll",
    "end teb": "strtol strtoul",
    "int i": "abs ffs toascii",
    "number l": "labs llabs",
    "int l": "ffsl",
    "zero u": "isdigit isascii",
    "int df": "sprintf",
    "int dnf": "snprintf",
}
_CALLS = [(name, *row.split()) for row, names in _ROWS.items() for name in names.split()]


class _Caller:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._choices = writer, writer.choices
        self._texts: list[bytes] = []
        self._format = self._record = b""
        self._width = writer.choices.pick((writer.choices.between(1, 16), writer.choices.between(1, 48)))

    def _array(self, text: bytes, length: int, *, writable: bool) -> Global:
        array = Global(ADDRESS, I8, length, writable, tuple(text.ljust(length, b"\0")), observed=writable)
        self._writer.sketch.globals.append(array)
        return array

    def _text(self) -> bytes:
        """Often much like an earlier one. It may go on after a 0."""
        choices = self._choices
        text = bytes(choices.pick(_LETTERS) for _ in range(choices.pick((1, 0, 2, 3, 4, 7, 8))))
        if self._texts and choices.chance(0.6):
            earlier = choices.pick(self._texts)
            text = (
                earlier[choices.pick((0, 0, 1)) : choices.pick((9, 9, 1, 2, -1))] + text[: choices.below(2)]
            )
        elif choices.chance(0.15):
            text = text[:2] + b"\0" + text[2:]
        self._texts.append(text[: _TEXT_BYTES - 1])
        return self._texts[-1]

    def string(self) -> Array:
        writer, choices, kind = self._writer, self._choices, self._choices.below(8)
        array = self._array(self._text(), 2 * _TEXT_BYTES, writable=kind in (3, 4))
        if kind == 7:
            other = self._array(self._text(), array.length, writable=False)
            return memory.either(
                writer, writer.invariant(BOOL, 0), array, other, branches=choices.chance(0.3)
            )
        if kind >= 4:
            skipped = range(len(self._texts[-1]) + 1)
            index = writer.param_among(I64, skipped) if kind < 6 else choices.pick(skipped)
            return memory.part_at(writer, array, index, _TEXT_BYTES)
        return array

    def destination(self) -> Array:
        """It holds a short string and then other bytes, anew on each call."""
        buffer = self._array(b"", _BUFFER_BYTES, writable=True)
        start = self._array(
            (self._text() + b"\0").ljust(_BUFFER_BYTES - 1, b"?"), _BUFFER_BYTES, writable=False
        )
        self._writer.effect("copy", [buffer, start, Constant(I64, _BUFFER_BYTES)], APART)
        return buffer

    def record(self) -> Array:
        """Bytes that may be much like those of the last record. One of them is set at run time."""
        writer, choices = self._writer, self._choices
        self._record = self._record or bytes(choices.bits(8) for _ in range(_BUFFER_BYTES))
        buffer, start = (self._array(self._record, _BUFFER_BYTES, writable=it) for it in (True, False))
        if choices.chance(0.25):
            return start
        writer.effect("copy", [buffer, start, Constant(I64, _BUFFER_BYTES)], APART)
        places = [self._width - 1, self._width, *(choices.below(self._width) for _ in range(4))]
        memory.store_at(writer, buffer, writer.param_among(I64, places), writer.invariant(I8, 0))
        return buffer

    def _among(self, shape: Shape, numbers: Sequence[int], known_share: float) -> Value:
        if self._choices.chance(known_share):
            return self._writer.number(shape, self._choices.pick(numbers))
        return self._writer.param_among(shape, numbers)

    def character(self) -> Value:
        """Only its low byte counts."""
        letters = [*b"".join(self._texts), 0, *_LETTERS[-3:]]
        return self._among(
            I32, [*letters * 2, *(letter + self._choices.pick((256, -256)) for letter in letters)], 0.5
        )

    def size(self) -> Value:
        lengths = [min(len(text) + more, _TEXT_BYTES) for text in self._texts for more in (0, 1, 2)]
        return self._among(I64, [*lengths, 0, 1, 2, 4, 8, _TEXT_BYTES], 0.75)

    def format(self) -> Array:
        self._format = self._choices.pick(list(_FORMATS))
        return self._array(self._format, len(self._format) + 1, writable=False)

    def argument(self, letter: str) -> Value:
        choices, edges = self._choices, (0, 1, -1, 47, 48, 57, 58, 127, 128, 255)
        ways: dict[str, Callable[[], Value]] = {
            "s": self.string,
            "d": self.destination,
            "c": self.character,
            "n": self.size,
            "f": self.format,
            "m": self.record,
            "w": lambda: Constant(I64, self._width),
            "o": lambda: self._writer.number(I64, choices.pick((-1, _BUFFER_BYTES))),
            "e": lambda: memory.new_slot(self._writer),
            "t": lambda: self._array(choices.pick(_NUMERALS), _TEXT_BYTES, writable=False),
            "0": lambda: NULL,
            "b": lambda: Constant(I32, choices.pick((10, 0, 16, 8, 2, 36))),
            "u": lambda: self._among(I32, edges, 0.2),
            "i": lambda: self._among(I32, (*edges, -300, 1 << 30, 1 - (1 << 31)), 0.3),
            "l": lambda: self._among(I64, (*edges, 1 << 32, 1 << 62, 1 - (1 << 63)), 0.3),
        }
        return ways[letter]()

    def call(self) -> None:
        writer, choices = self._writer, self._choices
        name, result, letters = choices.pick(_CALLS)
        operands = list(map(self.argument, letters))
        fixed = (len(operands),) if "f" in letters else ()
        operands += map(self.argument, _FORMATS[self._format] if fixed else "")
        shape = {"number": I64, "end": I64, "place": ADDRESS}.get(result, I32)
        value = writer.hidden("library", operands, shape, name, fixed)
        if "d" in letters and choices.chance(0.4):
            return  # with no use, it may become another function
        if result == "end":
            text, slot = operands[:2]
            assert isinstance(text, Array) and isinstance(slot, Array)
            writer.apply("distance", [memory.load_pointer(writer, slot, 0, text), text], I64)
        if result in ("sign", "zero"):
            predicates = (
                choices.sample(("eq", "ne", "slt", "sgt", "sge", "sle"), 2) if result == "sign" else ["eq"]
            )
            for predicate in predicates[: choices.between(1, 2)]:
                writer.offer(writer.test(predicate, value, 0))
        elif result != "place":
            writer.offer(writer.test(choices.pick(("eq", "ne")), value, 0) if choices.chance(0.2) else value)
        elif choices.chance(0.45):
            writer.offer(
                writer.test(choices.pick(("eq", "ne")), value, choices.pick((NULL, NULL, operands[0])))
            )
        else:
            distance = writer.hidden("distance", [value, operands[0]], I64)
            writer.apply("select", [writer.test("eq", value, NULL), writer.number(I64, -1), distance])


def calls(writer: Writer) -> None:
    writer.shapes, writer.flag_share = [I64], 0
    for _ in range(writer.choices.between(1, 3)):
        _Caller(writer).call()
    finish(writer)
