"""Reads attributes."""

import re

from difftest.ir.dialect.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DenseAttr,
    DictionaryAttr,
    NumberAttr,
    OpaqueAttr,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    read_float,
)
from difftest.ir.dialect.shaped import Strided, TensorType
from difftest.ir.dialect.syntax.affine_parser import read_map, read_set
from difftest.ir.dialect.syntax.type_parser import SIGIL_NAME, Alias, TypeParser, TypeReaders
from difftest.ir.dialect.types import (
    F64,
    I1,
    I64,
    INDEX,
    FloatType,
    IntegerType,
    ShapedType,
    Type,
    element_count,
    float_format,
    width_of,
)
from difftest.ir.numerics.integers import fits_signed, fits_unsigned, wrap
from difftest.model.errors import InvalidError

_NUMBER = re.compile(r"-?(?:0x[0-9A-Fa-f]+|[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]{1,9})?)?)|(?:true|false)\b")
_OPAQUE_KEYWORDS = ("dense_resource", "sparse", "distinct", "loc")


def _has_bits(type_: Type) -> bool:
    return (
        isinstance(type_, IntegerType)
        or type_ is INDEX
        or (isinstance(type_, FloatType) and type_.is_modelled)
    )


class AttributeParser(TypeParser):
    def __init__(self, text: str, readers: TypeReaders) -> None:
        super().__init__(text, readers)
        self.attribute_aliases: dict[str, Alias[Attribute]] = {}

    def attribute(self) -> Attribute:
        return self.nested(self._attribute)

    def _attribute(self) -> Attribute:
        start = self.position
        if number := self.match(_NUMBER):
            return self._number(number)
        if self.sees('"'):
            text, spelling = self.string(), self.since(start)
            return OpaqueAttr(spelling, self.type()) if self.accept(":") else StringAttr(text)
        if self.sees("@"):
            return self._symbol_path()
        if self.sees("["):
            return ArrayAttr(tuple(self.enclosed("[", self.attribute)))
        if self.sees("{"):
            return DictionaryAttr(tuple(self.dictionary().items()))
        if self.sees("#"):
            return self._dialect_attribute()
        if self.accept("dense"):
            elements = self.dense_elements(start)
            self.expect(":")
            return self.dense(elements, self.type())
        if keyword := self.accept_word(("array", "strided")):
            return self._dense_array(start) if keyword == "array" else self._strided()
        if keyword := self.accept_word(("affine_map", "affine_set")):
            return read_map(self) if keyword == "affine_map" else read_set(self)
        if self.accept_word(_OPAQUE_KEYWORDS):
            while self.sees(("<", "(", "[")) and self.position == self.end_of_token:
                self.skip_brackets()
            return self._opaque(start)
        if self.sees_type():
            return TypeAttr(self.type())
        if not self.accept("unit"):
            raise self.expected("an attribute")
        return UNIT

    def dictionary(self) -> dict[str, Attribute]:
        entries: dict[str, Attribute] = {}

        def entry() -> None:
            start, name = self.position, self.name()
            if name in entries or not name:
                raise self.error(f"the attribute name {name!r} is empty or given twice", start)
            entries[name] = self.attribute() if self.accept("=") else UNIT

        self.enclosed("{", entry)
        return entries

    def symbol(self) -> str:
        self.expect("@")
        return self.name()

    def _symbol_path(self) -> Attribute:
        start, name = self.position, self.symbol()
        if not self.sees("::"):
            return SymbolAttr(name)
        while self.accept("::"):
            self.symbol()
        return OpaqueAttr(self.since(start))

    def _strided(self) -> Strided:
        def number() -> int | None:
            return None if self.accept("?") else self.integer()

        self.expect("<")
        strides = tuple(self.enclosed("[", number))
        offset: int | None = 0
        if self.accept(","):
            self.expect("offset", ":")
            offset = number()
        self.expect(">")
        return Strided(strides, offset)

    def _opaque(self, start: int) -> Attribute:
        spelling = self.since(start)
        return OpaqueAttr(spelling, self.type() if self.accept(":") else None)

    def _dialect_attribute(self) -> Attribute:
        start, name = self.position, self.take(SIGIL_NAME, "an attribute")
        if "." in name or self.sees("<"):
            self.with_body(start)
            return self._opaque(start)
        if name not in self.attribute_aliases:
            raise self.error(f"{name} is not defined", start)
        alias = self.attribute_aliases[name]
        # Debug information is a graph of opaque attributes, which is far larger when written out.
        return OpaqueAttr(name) if isinstance(alias.meaning, OpaqueAttr) else self.expand(alias)

    def _number(self, literal: re.Match[str]) -> Attribute:
        if literal[0] in ("true", "false"):
            return NumberAttr(self.bits(literal, I1), I1)
        type_ = self.type() if self.accept(":") else F64 if "." in literal[0] else I64
        if isinstance(type_, FloatType) and not type_.is_modelled:
            return OpaqueAttr(literal[0], type_)
        return NumberAttr(self.bits(literal, type_), type_)

    def literal(self) -> re.Match[str]:
        found = self.match(_NUMBER)
        if not found:
            raise self.expected("a number")
        return found

    def bits(self, literal: re.Match[str], type_: Type) -> int:
        text, width = literal[0], width_of(type_)
        is_float, is_hex = isinstance(type_, FloatType), text.startswith("0x")
        if text in ("true", "false"):
            if type_ is I1:
                return int(text == "true")
        elif "." in text:
            if is_float:
                return read_float(text, float_format(type_))
        elif _has_bits(type_) and (is_hex or not is_float):
            number, sign = self.to_integer(text), type_.sign if isinstance(type_, IntegerType) else ""
            if (sign != "s" and fits_unsigned(number, width)) or (
                sign != "u" and width and fits_signed(number, width)
            ):
                return wrap(number, width)
            raise InvalidError(f"this integer does not fit {type_}", self.place(literal.start()))
        raise self.error(f"{text[:40]} is not a value of type {type_}", literal.start())

    def _dense_array(self, start: int) -> Attribute:
        self.expect("<")
        element = self.type()
        literals = self.separated(self.literal) if self.accept(":") else []
        self.expect(">")
        if not _has_bits(element):
            return OpaqueAttr(self.since(start))
        return DenseArrayAttr(tuple(self.bits(literal, element) for literal in literals), element)

    def dense_elements(self, start: int) -> tuple[int, str]:
        """Skips the `<...>` of a dense attribute, which can be read only once its type is known."""
        inside = self.position
        if not self.sees("<"):
            raise self.expected("'<'")
        self.skip_brackets()
        return inside, self.since(start)

    def dense(self, elements: tuple[int, str], type_: Type) -> Attribute:
        inside, spelling = elements
        count = element_count(type_)
        if isinstance(type_, TensorType) and count is None:
            raise InvalidError(f"dense elements need a fixed shape, and not {type_}", self.place(inside))
        if not isinstance(type_, ShapedType) or count is None or not _has_bits(type_.element):
            return OpaqueAttr(spelling, type_)
        resume = self.end_of_token
        self.move_to(inside + 1)
        if self.sees('"'):
            bits = self._hex_elements(type_.element, count)
        elif self.sees("["):
            bits = self.nested(lambda: self._listed_elements(type_, 0))
        else:
            bits = [self.bits(self.literal(), type_.element)] if count or not self.sees(">") else []
        self.expect(">")
        self.move_to(resume)
        return DenseAttr(tuple(bits), type_)

    def _listed_elements(self, type_: ShapedType, dimension: int) -> list[int]:
        start = self.position
        if dimension == len(type_.shape):
            return [self.bits(self.literal(), type_.element)]
        rows = self.enclosed("[", lambda: self.nested(lambda: self._listed_elements(type_, dimension + 1)))
        if len(rows) != type_.shape[dimension]:
            raise self.error(f"the elements do not have the shape of {type_}", start)
        return [bits for row in rows for bits in row]

    def _hex_elements(self, element: Type, count: int) -> list[int]:
        start, width = self.position, width_of(element)
        try:
            data = bytes.fromhex(self.string().removeprefix("0x"))
        except ValueError:
            raise self.error("expected hexadecimal digits", start) from None
        if width == 1 and len(data) == (count + 7) // 8:
            return [data[index // 8] >> index % 8 & 1 for index in range(count)]
        size = max((width + 7) // 8, 1)
        if len(data) not in (size, size * count):
            raise self.error("the data does not have the size of its type", start)
        return [
            wrap(int.from_bytes(data[at : at + size], "little"), width) for at in range(0, len(data), size)
        ]
