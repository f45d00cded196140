"""Reads types."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from difftest.ir.dialect.syntax.scanner import Scanner
from difftest.ir.dialect.types import (
    INDEX,
    ContainerType,
    FloatType,
    FunctionType,
    IntegerType,
    OpaqueType,
    Type,
    VectorType,
)
from difftest.model.errors import TooLargeError
from difftest.model.limits import MAX_FILE_BYTES

Item = TypeVar("Item")

MAX_NESTING = 64  # of types and attributes
MAX_INTEGER_BITS = 1 << 16
MAX_LANES = 1 << 16

_SIMPLE = re.compile(
    r"(?:([su]?)i([0-9]{1,9})|index|f(?:16|32|64|80|128)|bf16|tf32|f[468]E\w+|none)(?![\w$.])"
)
DIMENSION = re.compile(r"([0-9]{1,19}|\?|\*|\[\s*[0-9]+\s*\])\s*x")
_FLOAT_WIDTH = re.compile(r"[a-z]+([0-9]+)")
SIGIL_NAME = re.compile(r"[!#][A-Za-z_][-\w$.]*(?<!-)", re.ASCII)
_CONTAINERS = ("vector", "memref", "tensor")
_TYPE_START = re.compile(rf"[(!]|{_SIMPLE.pattern}|(?:vector|memref|tensor|tuple|complex)\s*<")


@dataclass(frozen=True, slots=True)
class Alias(Generic[Item]):
    meaning: Item
    depth: int
    length: int  # of its text with other aliases written out


class TypeParser(Scanner):
    def __init__(self, text: str, readers: "TypeReaders") -> None:
        super().__init__(text)
        self._readers = readers
        self.type_aliases: dict[str, Alias[Type]] = {}
        self._simple: dict[str, Type] = {}
        self._depth = self._deepest = self._expanded = 0

    def nested(self, parse: Callable[[], Item]) -> Item:
        self._depth += 1
        self._reach(self._depth)
        item = parse()
        self._depth -= 1
        return item

    def _reach(self, depth: int) -> None:
        self._deepest = max(self._deepest, depth)
        if depth > MAX_NESTING:
            raise TooLargeError(f"types or attributes nest more than {MAX_NESTING} deep", self.place())

    def define_alias(self, parse: Callable[[], Item]) -> Alias[Item]:
        start, expanded, self._deepest = self.position, self._expanded, 0
        meaning = parse()
        return Alias(meaning, self._deepest, self.end_of_token - start + self._expanded - expanded)

    def expand(self, alias: Alias[Item]) -> Item:
        self._reach(self._depth + alias.depth - 1)
        self._expanded += alias.length
        if self._expanded > MAX_FILE_BYTES:
            raise TooLargeError(f"aliases expand to more than {MAX_FILE_BYTES} bytes", self.place())
        return alias.meaning

    def sees_type(self) -> bool:
        return bool(_TYPE_START.match(self.text, self.position))

    def type(self) -> Type:
        if found := self.match(_SIMPLE):
            if found[0] not in self._simple:
                self._simple[found[0]] = self._simple_type(found)
            return self._simple[found[0]]
        return self.nested(self._compound_type)

    def types(self) -> list[Type]:
        return self.separated(self.type)

    def result_types(self) -> list[Type]:
        """What follows an arrow."""
        return self.enclosed("(", self.type) if self.sees("(") else [self.type()]

    def function_type(self) -> FunctionType:
        params = self.enclosed("(", self.type)
        self.expect("->")
        return FunctionType(tuple(params), tuple(self.result_types()))

    def _simple_type(self, found: re.Match[str]) -> Type:
        name = found[0]
        if found[2]:
            if int(found[2]) > MAX_INTEGER_BITS:
                raise TooLargeError(
                    f"an integer is wider than {MAX_INTEGER_BITS} bits", self.place(found.start())
                )
            return IntegerType(int(found[2]), found[1])
        if width := _FLOAT_WIDTH.match(name):
            return FloatType(int(width[1]), "" if name in ("f16", "f32", "f64", "f128") else name)
        return INDEX if name == "index" else OpaqueType(name)

    def _compound_type(self) -> Type:
        start = self.position
        if self.sees("("):
            return self.function_type()
        if keyword := self.accept_word(_CONTAINERS):
            return self._readers.get(keyword, TypeParser._container)(self, keyword)
        if self.accept_word(("tuple", "complex")):
            return OpaqueType(self.with_body(start))
        if not self.sees("!"):
            raise self.expected("a type")
        name = self.take(SIGIL_NAME, "a type")
        dialect, _, keyword = name.partition(".")
        if keyword and dialect in self._readers:
            return self._readers[dialect](self, keyword)
        if "." in name or self.sees("<"):
            return OpaqueType(self.with_body(start))
        if name not in self.type_aliases:
            raise self.error(f"{name} is not defined", start)
        return self.expand(self.type_aliases[name])

    def with_body(self, start: int) -> str:
        if self.sees("<"):
            self.skip_brackets()
        return self.since(start)

    def shape_and_element(self) -> tuple[tuple[int | str | None, ...], Type]:
        self.expect("<")
        shape: list[int | str | None] = []
        while found := self.match(DIMENSION):
            shape.append(int(found[1]) if found[1].isdigit() else None if found[1] == "?" else found[1])
        return tuple(shape), self.type()

    def shaped(self) -> tuple[tuple[int | str | None, ...], Type, str]:
        """What follows the keyword of a shaped type, as the fields of a ContainerType."""
        (shape, element), suffix_start = self.shape_and_element(), self.position
        if not self.sees((",", ">")):
            raise self.expected("'>'")
        self.skip_brackets("<")
        return shape, element, self.since(suffix_start)[:-1]

    def _container(self, keyword: str) -> Type:
        start, (shape, element, suffix) = self.position + 1, self.shaped()
        if keyword == "vector" and (not all(shape) or "*" in shape or element.parts):
            raise self.error("a vector needs positive sizes and scalar elements", start)
        sizes = tuple(size for size in shape if isinstance(size, int))
        if keyword == "vector" and sizes == shape and not suffix and math.prod(sizes) <= MAX_LANES:
            return VectorType(sizes, element)
        return ContainerType(keyword, shape, element, suffix)


# By the keyword of a shaped type, or by "!" and a dialect's name. Each is given the keyword, once it is read.
TypeReaders = Mapping[str, Callable[[TypeParser, str], Type]]
