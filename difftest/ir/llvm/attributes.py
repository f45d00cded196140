"""Attributes. One is held as LLVM prints it, unless its meaning needs a parsed form."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, fields, replace
from enum import IntFlag
from functools import lru_cache
from typing import Any, NamedTuple

from difftest.ir.llvm.metadata import Attachments
from difftest.ir.llvm.spelling import read_name, spell_text
from difftest.ir.llvm.types import Type
from difftest.ir.llvm.values import ScalarConstant


class Access(IntFlag):
    NONE = 0
    READ = 1
    WRITE = 2
    READWRITE = 3


ACCESS_WORDS = ("none", "read", "write", "readwrite")  # by an Access's value


class MemoryEffects(NamedTuple):
    """What `memory(...)` lets a function do, by where."""

    argmem: Access
    inaccessiblemem: Access
    errnomem: Access
    other: Access

    def __and__(self, also: "MemoryEffects") -> "MemoryEffects":
        return MemoryEffects(*(ours & theirs for ours, theirs in zip(self, also, strict=True)))

    def __str__(self) -> str:
        places = [
            f"{place}: {ACCESS_WORDS[access]}"
            for place, access in zip(self._fields, self, strict=True)
            if access != self.other
        ]
        default = [ACCESS_WORDS[self.other]] if self.other or not places else []
        return f"memory({', '.join(default + places)})"


_ANY, _NONE = Access.READWRITE, Access.NONE
ANY_MEMORY = MemoryEffects(_ANY, _ANY, _ANY, _ANY)
OLD_MEMORY_ATTRIBUTES = {  # LLVM 16 replaced them with `memory`, and later releases still read them
    "readnone": MemoryEffects(*[Access.NONE] * 4),
    "readonly": MemoryEffects(*[Access.READ] * 4),
    "writeonly": MemoryEffects(*[Access.WRITE] * 4),
    "argmemonly": MemoryEffects(_ANY, _NONE, _NONE, _NONE),
    "inaccessiblememonly": MemoryEffects(_NONE, _ANY, _NONE, _NONE),
    "inaccessiblemem_or_argmemonly": MemoryEffects(_ANY, _ANY, _NONE, _NONE),
}


class Capture(IntFlag):
    """What of a pointer may outlive a call."""

    NONE = 0
    ADDRESS_IS_NULL = 1
    ADDRESS = 3
    READ_PROVENANCE = 4
    PROVENANCE = 12
    ALL = 15

    @property
    def words(self) -> str:
        address = {Capture.ADDRESS: "address", Capture.ADDRESS_IS_NULL: "address_is_null"}
        provenance = {Capture.PROVENANCE: "provenance", Capture.READ_PROVENANCE: "read_provenance"}
        parts = (address.get(self & Capture.ADDRESS), provenance.get(self & Capture.PROVENANCE))
        return ", ".join(filter(None, parts)) or "none"


class Captures(NamedTuple):
    other: Capture
    returned: Capture  # through the function's result

    def __str__(self) -> str:
        if self.other == self.returned:
            return f"captures({self.other.words})"
        return f"captures({f'{self.other.words}, ' if self.other else ''}ret: {self.returned.words})"


CAPTURES_ALL, CAPTURES_NONE = Captures(Capture.ALL, Capture.ALL), Captures(Capture.NONE, Capture.NONE)


@dataclass(frozen=True, slots=True)
class Attributes:
    """What is said of a parameter, an argument, a result or, as metadata, of a loaded value."""

    flags: frozenset[str] = frozenset()  # all that have no field below: "noundef", '"key"="value"'
    align: int = 0
    dereferenceable: int = 0
    dereferenceable_or_null: int = 0
    ranges: tuple[tuple[int, int], ...] = ()  # half-open and wrapping, as bits; a value outside all is poison
    nofpclass: int = 0  # the classes that are poison, as in the mask of `llvm.is.fpclass`
    byval: Type | None = None
    sret: Type | None = None
    captures: Captures = CAPTURES_ALL
    initializes: tuple[tuple[int, int], ...] = ()  # half-open ranges of offsets
    typed: tuple[tuple[str, Type], ...] = ()  # byref, inalloca, preallocated, elementtype

    @property
    def names(self) -> list[str]:
        named = [name for name, field in _FIELDS.items() if getattr(self, field.name) != field.default]
        return sorted([*map(attribute_name, self.flags), *named, *(name for name, _ in self.typed)])

    @property
    def types(self) -> list[Type]:
        return [*filter(None, (self.byval, self.sret)), *(type for _, type in self.typed)]

    def without(self, names: Container[str]) -> "Attributes":
        cleared: dict[str, Any] = {
            field.name: field.default for name, field in _FIELDS.items() if name in names
        }
        typed = tuple(pair for pair in self.typed if pair[0] not in names)
        rest = replace(self, flags=without_attributes(self.flags, names), typed=typed, **cleared)
        return NO_ATTRIBUTES if rest == NO_ATTRIBUTES else rest


NO_ATTRIBUTES = Attributes()
_FIELDS = {  # by the attribute's name
    "range" if field.name == "ranges" else field.name: field
    for field in fields(Attributes)
    if field.name not in ("flags", "typed")
}


@lru_cache(maxsize=4096)
def _name_and_argument(text: str) -> tuple[str, str]:
    if text[0] == '"':
        key, _, value = text.partition('"="')
        return (read_name(key + '"'), read_name('"' + value)) if value else (read_name(text), "")
    name, _, argument = text.partition("(")
    return name, argument[:-1]


def keyed_attribute(key: str, value: str = "") -> str:
    return f"{spell_text(key)}={spell_text(value)}" if value else spell_text(key)


def attribute_name(text: str) -> str:
    """`allocsize` of `allocsize(0)`, and `target-cpu` of `"target-cpu"="znver3"`."""
    return _name_and_argument(text)[0]


def attribute_argument(attributes: Iterable[str], name: str) -> str | None:
    """What is in the attribute's brackets or after its `=`; None if there is no such attribute."""
    return dict(map(_name_and_argument, attributes)).get(name)


def without_attributes(attributes: frozenset[str], names: Container[str]) -> frozenset[str]:
    return frozenset(text for text in attributes if attribute_name(text) not in names)


@lru_cache(maxsize=4096)
def memory_effects(attributes: frozenset[str]) -> MemoryEffects:
    """Of a function's or a call's attributes."""
    argument = attribute_argument(attributes, "memory")
    if argument is None:
        return ANY_MEMORY
    parts = (part.rpartition(":") for part in argument.split(","))
    stated = {place.strip(): Access(ACCESS_WORDS.index(word.strip())) for place, _, word in parts}
    return MemoryEffects(*(stated.get(place, stated.get("", Access.NONE)) for place in MemoryEffects._fields))


def promised_by(metadata: Attachments) -> Attributes:
    """What the metadata of a load or a call says of its value."""
    found: dict[str, Any] = {}
    for kind, node in metadata:
        if kind in ("noundef", "nonnull"):
            found["flags"] = found.get("flags", frozenset()) | {kind}
        elif kind in ("range", "align", "dereferenceable", "dereferenceable_or_null", "nofpclass"):
            numbers = [each.bits for each in node.operands if isinstance(each, ScalarConstant)]
            if kind == "range":
                found["ranges"] = tuple(zip(numbers[::2], numbers[1::2], strict=False))
            elif numbers:
                found[kind] = numbers[0]
    return Attributes(**found) if found else NO_ATTRIBUTES
