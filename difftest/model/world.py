"""What surrounds a program while some calls run: the memory that it is given, and what declared functions do.

An *input* is a number. Its low bits are the value, and as many bits above them mark those that are poison. An
input of pointer type is null, or an address that `address_of` made.
"""

import hashlib
import string
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from difftest.model.values import Open, Shape, Value

BLOCK_NAMES = string.ascii_lowercase  # blocks of memory have the first numbers, and symbols the next
MOST_SYMBOLS = 100
MOST_BLOCK_BYTES = 1 << 24
WORD_BYTES = 8  # a declared function reads memory in words, and the last may be short
_FILLED_BYTES = 4096


def first_address(pointer_bits: int) -> int:
    """Blocks lie at fixed addresses, natively too, where a process has nothing of its own."""
    return 0x2000_0000_0000 if pointer_bits >= 48 else 0x2000_0000


def address_of(number: int, offset: int, pointer_bits: int) -> int:
    """That of a symbol only stands for the real one."""
    return first_address(pointer_bits) + number * MOST_BLOCK_BYTES + offset


def value_of(given: int, bits: int) -> Value:
    poison = given >> bits & (1 << bits) - 1
    low = given & (1 << bits) - 1
    return Open(low & ~poison, poison, poison) if poison else low


def input_of(value: Value, bits: int) -> int:
    return value if isinstance(value, int) else value.poison << bits | value.bits


def filler(name: str, size: int) -> bytes:
    """What memory holds unless the world says more: noise, so that a wrong access shows, and then zeros."""
    return hashlib.shake_128(name.encode()).digest(min(size, _FILLED_BYTES))


class Input(NamedTuple):
    shape: Shape
    bits: int


class Place(NamedTuple):
    base: int  # the number of a block or a symbol, or the position of an argument
    offset: int = 0
    is_argument: bool = False


class Read(NamedTuple):
    place: Place
    size: int


class Write(NamedTuple):
    place: Place
    value: Input


class Ending(StrEnum):
    RETURNS = "returns"
    EXITS = "exits"
    THROWS = "throws"


@dataclass(frozen=True, slots=True)
class Answer:
    """What a declared function does when it is called: it reads, writes, and ends.

    A function's answers have keys, or none has. Without them its calls are observed, with what they read, and
    take the answers in turn; the last repeats. With keys it has no state, so its calls may come in any order:
    each takes the first answer whose key matches its arguments and then the words that it reads.
    """

    function: str
    key: tuple[Input | None, ...] | None = None  # None among them matches anything
    reads: tuple[Read, ...] = ()
    writes: tuple[Write, ...] = ()
    ending: Ending = Ending.RETURNS
    results: tuple[Input, ...] = ()  # zero where there are too few
    returned_argument: int | None = None  # in the place of `results`

    @property
    def words(self) -> Iterator[Read]:
        for place, size in self.reads:
            for start in range(0, size, WORD_BYTES):
                yield Read(place._replace(offset=place.offset + start), min(WORD_BYTES, size - start))


@dataclass(frozen=True, slots=True)
class World:
    sizes: tuple[tuple[int, int], ...] = ()  # by number: of each block, and each global that is only declared
    symbols: tuple[str, ...] = ()
    contents: tuple[Write, ...] = ()  # made after the constructors have run
    answers: tuple[Answer, ...] = ()

    def symbol(self, number: int) -> str | None:
        """None for a block."""
        return self.symbols[number - len(BLOCK_NAMES)] if number >= len(BLOCK_NAMES) else None

    def name(self, number: int) -> str:
        """As an outcome names its memory."""
        return self.symbol(number) or f"&{BLOCK_NAMES[number]}"

    def place_at(self, address: int, pointer_bits: int) -> Place | None:
        number, offset = divmod(address - first_address(pointer_bits), MOST_BLOCK_BYTES)
        return Place(number, offset) if 0 <= number < len(BLOCK_NAMES) + len(self.symbols) else None

    def renamed(self, names: Mapping[str, str]) -> "World":
        answers = (replace(it, function=names.get(it.function, it.function)) for it in self.answers)
        return replace(self, symbols=tuple(names.get(it, it) for it in self.symbols), answers=tuple(answers))

    def answers_of(self, function: str) -> list[Answer]:
        return [answer for answer in self.answers if answer.function == function]


EMPTY_WORLD = World()
