"""The kinds of declared attribute. Each keeps a plain Python value, and knows both of its spellings."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeVar

from difftest.ir.dialect.affine_maps import AffineMap
from difftest.ir.dialect.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    NumberAttr,
    OpaqueAttr,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    UnitAttr,
)
from difftest.ir.dialect.core import SEGMENT_SIZES, Operation
from difftest.ir.dialect.declaration import Violation, require
from difftest.ir.dialect.strings import quote
from difftest.ir.dialect.syntax.attribute_parser import AttributeParser
from difftest.ir.dialect.types import I32, I64, IntegerType, Type
from difftest.ir.numerics.integers import fits_signed, signed, wrap

Kind = TypeVar("Kind", bound=Attribute)


@dataclass(frozen=True)
class Property:
    """An attribute that is kept as it is. `decode` and `encode` serve the generic form, and `parse` and
    `spell` the custom one."""

    name: str
    _: KW_ONLY
    optional: bool = False
    default: Any = None

    @property
    def flags(self) -> Sequence[str]:
        return ()

    @property
    def is_required(self) -> bool:
        return not self.optional and self.default is None

    def read(self, operation: Operation) -> Any:
        """None if there is nothing to print."""
        value = operation.properties.get(self.name)
        return None if value == self.default else value

    def write(self, operation: Operation, value: Any) -> None:
        if value != self.default:
            operation.properties[self.name] = value

    def accepts(self, value: object) -> bool:
        return isinstance(value, Attribute)

    def decode(self, attribute: Attribute) -> Any:
        return attribute

    def encode(self, value: Any, operation: Operation) -> Attribute:
        assert isinstance(value, Attribute)
        return value

    def parse(self, parser: AttributeParser) -> Any:
        """None if it is not there."""
        return self.decode(parser.attribute())

    def spell(self, value: Any) -> str:
        return str(value)

    def parse_into(self, parser: AttributeParser, operation: Operation) -> bool:
        value = self.parse(parser)
        if value is not None:
            self.write(operation, value)
        elif self.is_required:
            raise parser.expected(f"the {self.name} of {operation.name}")
        return value is not None

    def narrow(self, attribute: Attribute, kind: type[Kind]) -> Kind:
        if not isinstance(attribute, kind):
            raise Violation(f"'{self.name}' cannot be {attribute}")
        return attribute


@dataclass(frozen=True)
class TypeProperty(Property):
    kind: type[Type] = Type

    def accepts(self, value: object) -> bool:
        return isinstance(value, self.kind)

    def decode(self, attribute: Attribute) -> Type:
        return self.narrow(attribute, TypeAttr).type

    def encode(self, value: Type, operation: Operation) -> Attribute:
        return TypeAttr(value)


class MapProperty(Property):
    def accepts(self, value: object) -> bool:
        return isinstance(value, AffineMap)

    def decode(self, attribute: Attribute) -> AffineMap:
        return self.narrow(attribute, AffineMap)


@dataclass(frozen=True)
class ListProperty(Property):
    """A tuple of what `item` keeps, which is `[a, b]` in both forms."""

    item: Property

    def accepts(self, value: object) -> bool:
        return isinstance(value, tuple) and all(map(self.item.accepts, value))

    def decode(self, attribute: Attribute) -> tuple[Any, ...]:
        return tuple(map(self.item.decode, self.narrow(attribute, ArrayAttr).items))

    def encode(self, value: Sequence[Any], operation: Operation) -> Attribute:
        return ArrayAttr(tuple(self.item.encode(each, operation) for each in value))

    def spell(self, value: Sequence[Any]) -> str:
        return f"[{', '.join(map(self.item.spell, value))}]"


class StringProperty(Property):
    def accepts(self, value: object) -> bool:
        return isinstance(value, str)

    def decode(self, attribute: Attribute) -> str:
        return self.narrow(attribute, StringAttr).text

    def encode(self, value: str, operation: Operation) -> Attribute:
        return StringAttr(value)

    def parse(self, parser: AttributeParser) -> str | None:
        return parser.string() if parser.sees('"') else None

    def spell(self, value: str) -> str:
        return quote(value)


class SymbolName(StringProperty):
    """The name that an operation defines."""

    def parse(self, parser: AttributeParser) -> str | None:
        return parser.symbol() if parser.sees("@") else None

    def spell(self, value: str) -> str:
        return str(SymbolAttr(value))


class SymbolReference(SymbolName):
    def decode(self, attribute: Attribute) -> str:
        return self.narrow(attribute, SymbolAttr).name

    def encode(self, value: str, operation: Operation) -> Attribute:
        return SymbolAttr(value)


@dataclass(frozen=True)
class IntegerProperty(Property):
    """A signed number."""

    type: IntegerType = I64

    def accepts(self, value: object) -> bool:
        return isinstance(value, int) and fits_signed(value, self.type.width + (self.type.width == 1))

    def decode(self, attribute: Attribute) -> int:
        number = self.narrow(attribute, NumberAttr)
        require(number.type is self.type, f"'{self.name}' must have type {self.type}")
        return number.bits if self.type.width == 1 else signed(number.bits, self.type.width)

    def encode(self, value: int, operation: Operation) -> Attribute:
        return NumberAttr(wrap(value, self.type.width), self.type)

    def parse(self, parser: AttributeParser) -> int:
        return parser.integer()


@dataclass(frozen=True)
class IntegersProperty(Property):
    """A tuple of signed numbers."""

    type: IntegerType = I64

    def accepts(self, value: object) -> bool:
        return isinstance(value, tuple) and all(fits_signed(item, self.type.width) for item in value)

    def decode(self, attribute: Attribute) -> tuple[int, ...]:
        array = self.narrow(attribute, DenseArrayAttr)
        require(array.element is self.type, f"'{self.name}' must hold {self.type}")
        return tuple(signed(bits, self.type.width) for bits in array.elements)

    def encode(self, value: Sequence[int], operation: Operation) -> Attribute:
        return DenseArrayAttr(tuple(wrap(item, self.type.width) for item in value), self.type)

    def parse(self, parser: AttributeParser) -> tuple[int, ...]:
        return tuple(parser.enclosed("[", parser.integer))

    def spell(self, value: Sequence[int]) -> str:
        return f"[{', '.join(map(str, value))}]"


SEGMENTS = IntegersProperty(SEGMENT_SIZES, I32)  # for an operation with several variadic operands


@dataclass(frozen=True)
class Marker(Property):
    """A boolean that is a keyword when it is true."""

    keyword: str = ""
    _: KW_ONLY
    default: Any = False

    def accepts(self, value: object) -> bool:
        return isinstance(value, bool)

    def decode(self, attribute: Attribute) -> bool:
        self.narrow(attribute, UnitAttr)
        return True

    def encode(self, value: bool, operation: Operation) -> Attribute:
        return UNIT

    def parse(self, parser: AttributeParser) -> bool | None:
        return parser.accept(self.keyword or self.name) or None

    def spell(self, value: bool) -> str:
        return self.keyword or self.name


def _body(attribute: Attribute, mnemonic: str) -> str | None:
    """What is between the brackets of `#arith.fastmath<nnan>` or `#arith<fastmath<nnan>>`."""
    dialect, _, name = mnemonic.partition(".")
    pattern = rf"#{dialect}(?:\.{name}<([^<>]*)>|<{name}\s*<?([^<>]*)>?>)"
    found = re.fullmatch(pattern, attribute.spelling) if isinstance(attribute, OpaqueAttr) else None
    return (found[1] or found[2] or "").strip() if found else None


@dataclass(frozen=True)
class Choice(Property):
    """One of some words. The generic form has `#mnemonic<word>`, or with no mnemonic the word's position."""

    words: Sequence[str] = ()
    mnemonic: str = ""
    type: IntegerType = I64
    quoted: bool = False

    def accepts(self, value: object) -> bool:
        return value in self.words

    def decode(self, attribute: Attribute) -> str:
        if self.mnemonic and (word := _body(attribute, self.mnemonic)) in self.words:
            return str(word)
        if not self.mnemonic and (position := self.narrow(attribute, NumberAttr).bits) < len(self.words):
            return self.words[position]
        raise Violation(f"'{self.name}' cannot be {attribute}")

    def encode(self, value: str, operation: Operation) -> Attribute:
        if self.mnemonic:
            return OpaqueAttr(f"#{self.mnemonic}<{value}>")
        return NumberAttr(self.words.index(value), self.type)

    def parse(self, parser: AttributeParser) -> str | None:
        return parser.string() if self.is_required and parser.sees('"') else parser.accept_word(self.words)

    def spell(self, value: str) -> str:
        return quote(value) if self.quoted else value


class _FlagProperty(Property):
    """Is kept in `Operation.flags`."""

    @property
    def is_required(self) -> bool:
        return False

    def read(self, operation: Operation) -> list[str] | None:
        return [flag for flag in self.flags if flag in operation.flags] or None if operation.flags else None

    def write(self, operation: Operation, value: Sequence[str]) -> None:
        operation.flags |= frozenset(value)


@dataclass(frozen=True)
class Flag(_FlagProperty):
    """One flag, which is a keyword in the custom form and a unit attribute in the generic one."""

    flag: str = ""

    @property
    def flags(self) -> Sequence[str]:
        return (self.flag,)

    def decode(self, attribute: Attribute) -> Sequence[str]:
        self.narrow(attribute, UnitAttr)
        return self.flags

    def encode(self, value: Sequence[str], operation: Operation) -> Attribute:
        return UNIT

    def parse(self, parser: AttributeParser) -> Sequence[str] | None:
        return self.flags if parser.accept(self.flag) else None

    def spell(self, value: Sequence[str]) -> str:
        return self.flag


@dataclass(frozen=True)
class FlagSet(_FlagProperty):
    """`keyword<a, b>`. The generic form has `#mnemonic<a, b>`, or with no mnemonic one bit for each word."""

    keyword: str = ""
    words: Sequence[str] = ()
    mnemonic: str = ""
    all_word: str = ""  # stands for every one

    @property
    def flags(self) -> Sequence[str]:
        return self.words

    def decode(self, attribute: Attribute) -> Sequence[str]:
        if not self.mnemonic:
            bits = self.narrow(attribute, NumberAttr).bits
            return [word for index, word in enumerate(self.words) if bits >> index & 1]
        body = _body(attribute, self.mnemonic)
        require(body is not None, f"'{self.name}' cannot be {attribute}")
        return self._expanded([word.strip() for word in str(body).split(",")])

    def _expanded(self, words: Sequence[str]) -> Sequence[str]:
        if self.all_word and self.all_word in words:
            return self.words
        flags = [word for word in words if word != "none"]
        require(set(flags) <= set(self.words), f"'{self.name}' takes only {', '.join(self.words)}")
        return flags

    def encode(self, value: Sequence[str], operation: Operation) -> Attribute:
        if self.mnemonic:
            return OpaqueAttr(f"#{self.mnemonic}<{self._listed(value)}>")
        return NumberAttr(sum(1 << self.words.index(flag) for flag in value), I32)

    def parse(self, parser: AttributeParser) -> Sequence[str] | None:
        return self._expanded(parser.enclosed("<", parser.word)) if parser.accept(self.keyword) else None

    def spell(self, value: Sequence[str]) -> str:
        return f"{self.keyword}<{self._listed(value)}>"

    def _listed(self, flags: Sequence[str]) -> str:
        return self.all_word if self.all_word and len(flags) == len(self.words) else ", ".join(flags)
