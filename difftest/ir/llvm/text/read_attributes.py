"""Reads attributes and calling conventions."""

from functools import reduce
from operator import and_
from typing import Any

from difftest.ir.llvm.attributes import (
    ACCESS_WORDS,
    CAPTURES_NONE,
    NO_ATTRIBUTES,
    OLD_MEMORY_ATTRIBUTES,
    Attributes,
    Capture,
    Captures,
    attribute_name,
    keyed_attribute,
)
from difftest.ir.llvm.keywords import (
    CONVENTION_PREFIXES,
    FLOAT_CLASSES,
    FUNCTION_ATTRIBUTES,
    PORTABLE_CONVENTIONS,
    TYPED_ATTRIBUTES,
    VALUE_ATTRIBUTES,
)
from difftest.ir.llvm.text.read_metadata import MetadataReader
from difftest.ir.llvm.types import Type
from difftest.ir.llvm.values import ScalarConstant
from difftest.model.errors import InvalidError, UnsupportedError

_MAX_ALIGN = 1 << 32
_CAPTURES = {name.lower(): member for name, member in Capture.__members__.items() if member != Capture.ALL}
_FUNCTION_WORDS = FUNCTION_ATTRIBUTES | OLD_MEMORY_ATTRIBUTES.keys()
_PLACES = ("argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1")


class AttributeReader(MetadataReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._groups: dict[str, list[str]] = {}

    def alignment(self) -> int:
        align = self.number()
        if align.bit_count() != 1 or align > _MAX_ALIGN:
            raise self.error("an alignment is a power of two, up to 2^32", self.position - 1, InvalidError)
        return align

    def convention(self) -> str:
        word = self.peek()
        if word == "cc" or (word[:2] == "cc" and word[2:].isdecimal()):
            number = self.number() if self.accept("cc") else int(self.take()[2:20])
            return PORTABLE_CONVENTIONS.get(number, f"cc {number}")
        if not (word[0].isalpha() and (word.endswith("cc") or word.startswith(CONVENTION_PREFIXES))):
            return ""
        return "" if self.accept("ccc") else self.take() + self._bracketed()

    def _bracketed(self) -> str:
        """The arguments of a word that need no parsed form, or "" if it has none."""
        start = self.position
        if self.peek() == "(":
            self.skip_group()
        return "".join(self.tokens[start : self.position])

    def _keyed_attribute(self) -> str:
        return keyed_attribute(self.string(), self.string() if self.accept("=") else "")

    def value_attributes(self) -> Attributes:
        word = self.tokens[self.position]
        if word not in VALUE_ATTRIBUTES and word[0] != '"':
            return NO_ATTRIBUTES
        flags: set[str] = set()
        fields: dict[str, Any] = {}
        while (word := self.peek()) in VALUE_ATTRIBUTES or word[0] == '"':
            if word[0] == '"':
                flags.add(self._keyed_attribute())
            elif self.accept("nocapture"):
                fields["captures"] = CAPTURES_NONE
            elif self.peek(1) != "(" and self.accept("align"):
                fields["align"] = self.alignment()
            elif self.peek(1) != "(" and word in TYPED_ATTRIBUTES:
                raise self.error(f"{word} needs a type")
            elif self.peek(1) != "(" or word == "alignstack":
                flags.add(self.take() + self._bracketed())
            else:
                self.position += 2
                fields |= self._argument_of(word, fields)
        return Attributes(frozenset(flags), **fields)

    def _argument_of(self, word: str, known: dict[str, Any]) -> dict[str, Any]:
        """Reads up to the closing bracket, and gives the field of Attributes that it sets."""
        found: object
        if word == "initializes":
            return {word: tuple(self.items_until(")", self.offset_range))}
        if word == "captures":
            return {word: self._captures()}
        if word == "range":
            type = self.sized_type()
            low = self._bound(type)
            self.expect(",")
            word, found = "ranges", ((low, self._bound(type)),)
        elif word == "nofpclass":
            classes = 0
            while name := self.accept_one_of(FLOAT_CLASSES):
                classes |= FLOAT_CLASSES[name]
            found = classes or self.number()
        elif word in ("byval", "sret"):
            found = self.sized_type()
        elif word in TYPED_ATTRIBUTES:
            word, found = "typed", (*known.get("typed", ()), (word, self.type()))
        elif word in ("align", "dereferenceable", "dereferenceable_or_null"):
            found = self.alignment() if word == "align" else self.number()
        else:
            raise self.error(f"{word} takes no argument", self.position - 1)
        self.expect(")")
        return {word: found}

    def _bound(self, type: Type) -> int:
        bound = self.constant(type)
        if not isinstance(bound, ScalarConstant):
            raise self.error("a range's bound is an integer", self.position - 1, InvalidError)
        return bound.bits

    def _place(self, places: tuple[str, ...]) -> str:
        """The word before a colon, or "" if none comes next."""
        if self.peek().removesuffix(":") not in places:
            return ""
        place = self.take()
        if place[-1] != ":":
            self.expect(":")
        return place.removesuffix(":")

    def _captures(self) -> Captures:
        parts = [Capture.NONE]  # the second is what follows `ret:`

        def component() -> None:
            if self._place(("ret",)):
                parts.append(Capture.NONE)
            parts[-1] |= _CAPTURES[self.one_of(_CAPTURES, "a part of a pointer")]

        self.items_until(")", component)
        return Captures(parts[0], parts[-1])

    def function_attributes(self) -> frozenset[str]:
        found: list[str] = []
        while True:
            word = self.peek()
            if word[0] == "#" and word[1:].isdigit():
                found += self._group(self.take())
            elif word in _FUNCTION_WORDS or word[0] == '"' == word[-1]:
                found.append(self._function_attribute())
            else:
                break
        if old := [OLD_MEMORY_ATTRIBUTES[word] for word in found if word in OLD_MEMORY_ATTRIBUTES]:
            found = [*(word for word in found if word not in OLD_MEMORY_ATTRIBUTES), str(reduce(and_, old))]
        return frozenset({attribute_name(text): text for text in found}.values())  # the last of a name wins

    def _group(self, name: str) -> list[str]:
        if name not in self._groups and name in self.numbered:
            found = self._groups[name] = []
            with self.nested(self.numbered[name]):
                self.expect("{")
                while not self.accept("}"):
                    found.append(self._function_attribute())
        return self._groups.get(name, [])  # LLVM takes a group that is not defined to be empty

    def _function_attribute(self) -> str:
        if self.peek()[0] == '"':
            return self._keyed_attribute()
        if not self.peek().isidentifier():
            raise self.expected("an attribute")
        word = self.take()
        if word not in _FUNCTION_WORDS or word == "preallocated":
            raise UnsupportedError(f"function attribute {word}")
        if word == "memory":
            self.expect("(")
            return f"memory({', '.join(self.items_until(')', self._memory_access))})"
        return f"{word}({self.number()})" if self.accept("=") else word + self._bracketed()

    def _memory_access(self) -> str:
        place, access = self._place(_PLACES), self.one_of(ACCESS_WORDS, "a kind of access")
        return f"{place}: {access}" if place else access
