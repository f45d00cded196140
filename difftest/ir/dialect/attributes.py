"""Attributes: constant data on an operation. `str` spells them as MLIR does."""

from collections.abc import Mapping
from dataclasses import dataclass

from difftest.ir.dialect.strings import quote, quote_if_needed
from difftest.ir.dialect.types import (
    I1,
    FloatType,
    IntegerType,
    ShapedType,
    Type,
    element_count,
    element_of,
    float_format,
    width_of,
)
from difftest.ir.numerics.decimals import format_decimal, parse_decimal
from difftest.ir.numerics.floats import F64, FloatFormat
from difftest.ir.numerics.integers import signed


class Attribute:
    __slots__ = ()


@dataclass(frozen=True, slots=True)
class UnitAttr(Attribute):
    def __str__(self) -> str:
        return "unit"


UNIT = UnitAttr()


@dataclass(frozen=True, slots=True)
class NumberAttr(Attribute):
    """An integer, an index or a float."""

    bits: int
    type: Type

    def __str__(self) -> str:
        number = spell_number(self.bits, self.type)
        return number if self.type is I1 else f"{number} : {self.type}"


@dataclass(frozen=True, slots=True)
class DenseAttr(Attribute):
    elements: tuple[int, ...]  # the bits of each in row-major order, or of one that all share
    type: ShapedType

    def expanded(self) -> tuple[int, ...]:
        return self.elements * (element_count(self.type) or 0) if len(self.elements) == 1 else self.elements

    def _spell_elements(self) -> str:
        if len(set(self.elements)) <= 1:
            return f"dense<{''.join(spell_number(bits, self.type.element) for bits in self.elements[:1])}>"
        items = [spell_number(bits, self.type.element) for bits in self.elements]
        for size in reversed(self.type.shape):
            assert isinstance(size, int)
            items = [f"[{', '.join(items[at : at + size])}]" for at in range(0, len(items), size)]
        return f"dense<{items[0]}>"

    def __str__(self) -> str:
        return f"{self._spell_elements()} : {self.type}"


@dataclass(frozen=True, slots=True)
class DenseArrayAttr(Attribute):
    elements: tuple[int, ...]
    element: Type

    def __str__(self) -> str:
        items = ", ".join(spell_number(bits, self.element) for bits in self.elements)
        return f"array<{self.element}{': ' * bool(items)}{items}>"


@dataclass(frozen=True, slots=True)
class StringAttr(Attribute):
    text: str  # see `strings.to_bytes`

    def __str__(self) -> str:
        return quote(self.text)


@dataclass(frozen=True, slots=True)
class SymbolAttr(Attribute):
    name: str

    def __str__(self) -> str:
        return "@" + quote_if_needed(self.name)


@dataclass(frozen=True, slots=True)
class TypeAttr(Attribute):
    type: Type

    def __str__(self) -> str:
        return self.type.text


@dataclass(frozen=True, slots=True)
class ArrayAttr(Attribute):
    items: tuple[Attribute, ...]

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self.items))}]"


@dataclass(frozen=True, slots=True)
class DictionaryAttr(Attribute):
    entries: tuple[tuple[str, Attribute], ...] = ()

    def __str__(self) -> str:
        return spell_dictionary(dict(self.entries))


@dataclass(frozen=True, slots=True)
class OpaqueAttr(Attribute):
    """Any other attribute, as it was written."""

    spelling: str
    type: Type | None = None

    def __str__(self) -> str:
        return f"{self.spelling} : {self.type}" if self.type else self.spelling


def spell_dictionary(entries: Mapping[str, Attribute]) -> str:
    items = (
        quote_if_needed(name) + ("" if isinstance(value, UnitAttr) else f" = {value}")
        for name, value in entries.items()
    )
    return "{" + ", ".join(items) + "}"


def read_float(text: str, form: FloatFormat) -> int:
    """MLIR reads a decimal as a double, and then rounds that to the type."""
    return F64.convert(parse_decimal(text, F64), form)


def spell_number(bits: int, type_: Type) -> str:
    width = width_of(type_)
    if type_ is I1:
        return "true" if bits else "false"
    if not isinstance(element_of(type_), FloatType):
        is_unsigned = not width or (isinstance(type_, IntegerType) and type_.sign == "u")
        # Python refuses to write very long decimals.
        return hex(bits) if width > 4096 else str(bits if is_unsigned else signed(bits, width))
    form = float_format(type_)
    if form.is_finite(bits):
        text = format_decimal(bits, form)
        if read_float(text, form) == bits:
            return text
    return f"0x{bits:0{width // 4}X}"
