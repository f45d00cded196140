"""A world as the text of `given:` lines. docs/llvm-inputs.md describes them."""

import json
import re
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from difftest.ir.literals import format_value, parse_value
from difftest.model.values import Kind, Open, Shape
from difftest.model.world import (
    BLOCK_NAMES,
    EMPTY_WORLD,
    MOST_BLOCK_BYTES,
    MOST_SYMBOLS,
    Answer,
    Ending,
    Input,
    Place,
    Read,
    World,
    Write,
    address_of,
    input_of,
    value_of,
)

BARE_NAME = r"[-\w$.]+"
SYMBOL = rf'@(?:{BARE_NAME}|"(?:[^"\\]|\\.)*")'
_NOTHING = "nothing"
_ANYTHING = "_"
_BASE = rf"{SYMBOL}|&[a-z]|%\d{{1,4}}"
_PLACE = re.compile(rf"({_BASE})(?:\+(\d{{1,8}}))?")
_SIZED = re.compile(r"(.*)\[(\d{1,8})\]")
_ASSIGNED = re.compile(rf"({_PLACE.pattern})\s*:\s*(?P<value>.*)")
_ANSWER = re.compile(rf'({SYMBOL}|&[a-z])\(((?:[^()"]|"(?:[^"\\]|\\.)*")*)\)\s*(.*)')
_ITEM = re.compile(r'(?:<[^<>]*>|"(?:[^"\\]|\\.)*"|[^,<"])+')
_TYPED = re.compile(r"(?:([1-9]\d{0,4})x)?([a-z]+)(\d{1,5})?\s+(.+)")
_KINDS = {"i": Kind.INT, "f": Kind.FLOAT, "bf": Kind.BFLOAT, "ptr": Kind.ADDRESS}
_FLOAT_WIDTHS: dict[str, Container[int]] = {"f": (16, 32, 64, 80, 128), "bf": (16,)}
_USUAL_POINTER_BITS = 64
Item = TypeVar("Item")


def symbol_named(text: str) -> str:
    """Of `@name` or `@"name"`."""
    return json.loads(text[1:]) if text[1] == '"' else text[1:]


def spell_symbol(name: str) -> str:
    return "@" + (name if re.fullmatch(BARE_NAME, name) else json.dumps(name))


def items_of(text: str) -> list[str]:
    return [item for found in _ITEM.findall(text) if (item := found.strip())]


class WorldReader:
    """Reads the lines of one episode. Its methods raise ValueError."""

    def __init__(self) -> None:
        self._symbols: list[str] = []
        self._sizes: dict[int, int] = {}
        self._contents: list[Write] = []
        self._answers: list[Answer] = []

    @property
    def world(self) -> World:
        sizes = tuple(self._sizes.items())
        return World(sizes, tuple(self._symbols), tuple(self._contents), tuple(self._answers))

    def line(self, text: str) -> None:
        if found := _ANSWER.fullmatch(text):
            self._answer(*found.groups())
            return
        for item in () if text == _NOTHING else items_of(text):
            if _ASSIGNED.fullmatch(item):
                self._contents.append(self._write(item))
                place = self._contents[-1].place
            else:
                place, size = self._read(item)
                self._sizes[place.base] = size
            if place.is_argument:
                raise ValueError("only a function's answer can name an argument")

    def input(self, text: str, shape: Shape) -> int:
        value = parse_value(self.with_addresses(text, shape), shape)
        if isinstance(value, Open) and value.mask != value.poison:
            raise ValueError("an argument cannot be open")
        return input_of(value, shape.bits)

    def with_addresses(self, text: str, shape: Shape) -> str:
        """A value's text, with numbers for the places in it."""
        if shape.kind is not Kind.ADDRESS:
            return text
        return _PLACE.sub(lambda found: self._address(found[0], shape), text)

    def _address(self, text: str, shape: Shape) -> str:
        base, offset, is_argument = self._place(text)
        if is_argument:
            raise ValueError(f"{text} cannot be used as a value here")
        return str(address_of(base, offset, shape.lane_bits))

    def _answer(self, function: str, key: str, deeds: str) -> None:
        name = symbol_named(function) if function[0] == "@" else function
        parts = [None if it == _ANYTHING else self._typed(it) for it in items_of(key) if it != "..."]
        answer = Answer(name, None if key.strip() == "..." else tuple(parts))
        verb = ""
        for item in items_of(deeds):
            word, _, rest = item.partition(" ")
            verb, item = (word, rest.strip()) if word in ("reads", "writes", *Ending) else (verb, item)
            answer = self._with_deed(answer, verb, item)
        if any(it.function == name and (it.key is None) != (answer.key is None) for it in self._answers):
            raise ValueError(f"either every answer of {function} has `(...)`, or none has")
        self._answers.append(answer)

    def _with_deed(self, answer: Answer, verb: str, item: str) -> Answer:
        if verb == "reads":
            return replace(answer, reads=(*answer.reads, self._read(item)))
        if verb == "writes":
            return replace(answer, writes=(*answer.writes, self._write(item)))
        if verb == Ending.RETURNS and re.fullmatch(r"%\d{1,4}", item):
            return replace(answer, returned_argument=int(item[1:]))
        if verb == Ending.RETURNS and item:
            return replace(answer, results=(*answer.results, self._typed(item)))
        if not verb or item:
            raise ValueError(f"expected reads, writes, returns, exits or throws, but found {item!r}")
        return replace(answer, ending=Ending(verb))

    def _place(self, text: str) -> Place:
        found = _matched(_PLACE, text, "a place such as &a+8, @g or %0")
        base, offset = found[1], int(found[2] or 0)
        if offset >= MOST_BLOCK_BYTES:
            raise ValueError(f"an offset is less than {MOST_BLOCK_BYTES}")
        if base[0] != "@":
            return (
                Place(int(base[1:]), offset, True)
                if base[0] == "%"
                else Place(BLOCK_NAMES.index(base[1]), offset)
            )
        if symbol_named(base) not in self._symbols:
            self._symbols.append(symbol_named(base))
        if len(self._symbols) > MOST_SYMBOLS:
            raise ValueError(f"a world names at most {MOST_SYMBOLS} symbols")
        return Place(len(BLOCK_NAMES) + self._symbols.index(symbol_named(base)), offset)

    def _read(self, text: str) -> Read:
        place, size = _matched(_SIZED, text, "a place and a size, such as &a[16]").groups()
        if int(size) >= MOST_BLOCK_BYTES:
            raise ValueError(f"a size is less than {MOST_BLOCK_BYTES}")
        return Read(self._place(place), int(size))

    def _write(self, text: str) -> Write:
        found = _matched(_ASSIGNED, text, "a place and its value, such as &a+8: i32 5")
        return Write(self._place(found[1]), self._typed(found["value"]))

    def _typed(self, text: str) -> Input:
        lanes, kind, bits, value = _matched(_TYPED, text, "a type and a value, such as i32 5").groups()
        widths = _FLOAT_WIDTHS.get(kind, range(1, 1 << 16))
        if kind not in _KINDS or int(bits or _USUAL_POINTER_BITS * (kind == "ptr")) not in widths:
            raise ValueError(f"unknown type in {text!r}; write i32, f64, ptr, ptr32, 4xi32 and so on")
        shape = Shape(_KINDS[kind], int(bits or _USUAL_POINTER_BITS), int(lanes) if lanes else None)
        return Input(shape, self.input(value, shape))


def _matched(pattern: re.Pattern[str], text: str, wanted: str) -> re.Match[str]:
    found = pattern.fullmatch(text)
    if not found:
        raise ValueError(f"expected {wanted}, but found {text!r}")
    return found


class WorldWriter:
    def __init__(self, world: World) -> None:
        self._world = world

    def lines(self) -> list[str]:
        world = self._world
        items = [(number, self._read(Read(Place(number), size))) for number, size in world.sizes]
        items += [(write.place.base, self._write(write)) for write in world.contents]
        groups = groupby(sorted(items, key=lambda item: item[0]), lambda item: item[0])
        memory = [", ".join(text for _, text in group) for _, group in groups]
        return [*memory, *map(self._answer, world.answers)] or [_NOTHING]

    def input(self, given: int, shape: Shape) -> str:
        text = format_value(value_of(given, shape.bits), shape)
        return self.with_places(text, shape)

    def with_places(self, text: str, shape: Shape) -> str:
        """A value's text, with the world's names for the addresses in it."""

        def named(found: re.Match[str]) -> str:
            place = self._world.place_at(int(found[0], 16), shape.lane_bits)
            return self._place(place) if place else found[0]

        return re.sub(r"0x[0-9a-f]+", named, text) if shape.kind is Kind.ADDRESS else text

    def _answer(self, answer: Answer) -> str:
        name = answer.function if answer.function[0] == "&" else spell_symbol(answer.function)
        key = ["..."] if answer.key is None else [self._typed(it) if it else _ANYTHING for it in answer.key]
        results = ", ".join(map(self._typed, answer.results))
        returned = results if answer.returned_argument is None else f"%{answer.returned_argument}"
        deeds = [
            *_listed("reads", answer.reads, self._read),
            *_listed("writes", answer.writes, self._write),
            f"{answer.ending} {returned}".strip(),
        ]
        return f"{name}({', '.join(key)}) {', '.join(deeds)}"

    def _place(self, place: Place) -> str:
        symbol = None if place.is_argument else self._world.symbol(place.base)
        base = f"%{place.base}" if place.is_argument else self._world.name(place.base)
        return (spell_symbol(symbol) if symbol else base) + f"+{place.offset}" * bool(place.offset)

    def _read(self, read: Read) -> str:
        return f"{self._place(read.place)}[{read.size}]"

    def _write(self, write: Write) -> str:
        return f"{self._place(write.place)}: {self._typed(write.value)}"

    def _typed(self, given: Input) -> str:
        shape = given.shape
        kind = next(name for name, kind in _KINDS.items() if kind is shape.kind)
        is_usual = shape.kind is Kind.ADDRESS and shape.lane_bits == _USUAL_POINTER_BITS
        type_ = f"{shape.lanes}x" * bool(shape.lanes) + kind + str(shape.lane_bits) * (not is_usual)
        return f"{type_} {self.input(given.bits, shape)}"


def with_block_names(text: str, shape: Shape) -> str:
    """For a result, whose address of a symbol is open."""
    return WorldWriter(EMPTY_WORLD).with_places(text, shape)


def _listed(verb: str, items: tuple[Item, ...], spell: Callable[[Item], str]) -> Iterator[str]:
    if items:
        yield f"{verb} {', '.join(map(spell, items))}"
