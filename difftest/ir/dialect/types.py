"""Types. There is one object for each, so `is` compares them, and `str` spells them as MLIR does."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from difftest.ir.dialect.strings import quote
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.target import TARGET

_BY_SPELLING: "WeakValueDictionary[str, Type]" = WeakValueDictionary()


class _Interned(type):
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        made = super().__call__(*args, **kwargs)
        return _BY_SPELLING.setdefault(made.text, made)


@dataclass(frozen=True, eq=False, repr=False)
class Type(metaclass=_Interned):
    def spell(self) -> str:
        raise NotImplementedError

    @cached_property
    def text(self) -> str:
        return self.spell()

    @property
    def parts(self) -> tuple["Type", ...]:
        """The types that this one is made of."""
        return ()

    @cached_property
    def is_modelled(self) -> bool:
        """Whether the interpreter has values of this type."""
        return all(part.is_modelled for part in self.parts)

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))


@dataclass(frozen=True, eq=False, repr=False)
class IntegerType(Type):
    width: int
    sign: str = ""  # "s" or "u"; arithmetic takes only signless integers

    def spell(self) -> str:
        return f"{self.sign}i{self.width}"

    @cached_property
    def is_modelled(self) -> bool:
        return self.width > 0 and not self.sign


@dataclass(frozen=True, eq=False, repr=False)
class IndexType(Type):
    @property
    def width(self) -> int:
        return TARGET.index_bits

    def spell(self) -> str:
        return "index"


@dataclass(frozen=True, eq=False, repr=False)
class FloatType(Type):
    width: int
    name: str = ""  # of a format that is not IEEE's binary one, such as "bf16"

    def spell(self) -> str:
        return self.name or f"f{self.width}"

    @cached_property
    def is_modelled(self) -> bool:
        return not self.name and self.width in FORMAT_OF_WIDTH


@dataclass(frozen=True, eq=False, repr=False)
class VectorType(Type):
    """One dimension of a fixed length. Other vectors are a ContainerType."""

    count: int
    element: Type

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.count,)

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.element,)

    def spell(self) -> str:
        return f"vector<{self.count}x{self.element}>"


@dataclass(frozen=True, eq=False, repr=False)
class MemRefType(Type):
    """A dense buffer in row-major order. One with a layout or a memory space is a ContainerType."""

    shape: tuple[int | None, ...]  # None for a size that is known only at run time
    element: Type

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.element,)

    def spell(self) -> str:
        return f"memref<{_spell_shape(self.shape)}{self.element}>"


@dataclass(frozen=True, eq=False, repr=False)
class ContainerType(Type):
    """A tensor, or a vector or memref that is not modelled."""

    keyword: str
    shape: tuple[int | str | None, ...]  # a string is a dimension as written: "*" or "[4]"
    element: Type
    suffix: str = ""  # what follows the element type, from its comma on

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.element,)

    def spell(self) -> str:
        return f"{self.keyword}<{_spell_shape(self.shape)}{self.element}{self.suffix}>"

    @cached_property
    def is_modelled(self) -> bool:
        return False


@dataclass(frozen=True, eq=False, repr=False)
class FunctionType(Type):
    params: tuple[Type, ...]
    results: tuple[Type, ...]

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.params + self.results

    def spell(self) -> str:
        return f"({spell_types(self.params)}) -> {spell_results(self.results)}"


@dataclass(frozen=True, eq=False, repr=False)
class OpaqueType(Type):
    """Any other type, as it was written."""

    spelling: str

    def spell(self) -> str:
        return self.spelling

    @cached_property
    def is_modelled(self) -> bool:
        return False


@dataclass(frozen=True, eq=False, repr=False)
class PointerType(Type):
    def spell(self) -> str:
        return "!llvm.ptr"


@dataclass(frozen=True, eq=False, repr=False)
class ArrayType(Type):
    count: int
    element: Type

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.element,)

    def spell(self) -> str:
        return f"!llvm.array<{self.count} x {_nested(self.element)}>"


@dataclass(frozen=True, eq=False, repr=False)
class StructType(Type):
    fields: tuple[Type, ...]
    packed: bool = False
    name: str | None = None

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.fields

    def spell(self) -> str:
        name = "" if self.name is None else f"{quote(self.name)}, "
        return f"!llvm.struct<{name}{'packed ' * self.packed}({', '.join(map(_nested, self.fields))})>"


@dataclass(frozen=True, eq=False, repr=False)
class LLVMFunctionType(Type):
    params: tuple[Type, ...]
    results: tuple[Type, ...]  # none for void, or one
    variadic: bool = False

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.params + self.results

    def spell(self) -> str:
        params = ", ".join([*map(_nested, self.params), *["..."] * self.variadic])
        return f"!llvm.func<{_nested(self.results[0]) if self.results else 'void'} ({params})>"


def _nested(type_: Type) -> str:
    return type_.text.removeprefix("!llvm.")


def _spell_shape(shape: Iterable[int | str | None]) -> str:
    return "".join(f"{'?' if size is None else size}x" for size in shape)


def spell_types(types: Iterable[Type]) -> str:
    return ", ".join(each.text for each in types)


def spell_results(types: tuple[Type, ...]) -> str:
    is_bare = len(types) == 1 and not isinstance(types[0], FunctionType)
    return types[0].text if is_bare else f"({spell_types(types)})"


I1, I8, I16, I32, I64, I128 = (IntegerType(width) for width in (1, 8, 16, 32, 64, 128))
F16, F32, F64, F128 = (FloatType(width) for width in (16, 32, 64, 128))
INDEX = IndexType()
POINTER = PointerType()

ShapedType = VectorType | MemRefType | ContainerType


def element_of(type_: Type) -> Type:
    """What a vector, a memref or a tensor holds. Any other type is its own element."""
    return type_.element if isinstance(type_, ShapedType) else type_


def with_element(type_: Type, element: Type) -> Type:
    """The same shape with other elements: the type of a comparison's or a cast's result."""
    if isinstance(type_, VectorType):
        return VectorType(type_.count, element)
    if isinstance(type_, ContainerType):
        return ContainerType(type_.keyword, type_.shape, element, type_.suffix)
    return MemRefType(type_.shape, element) if isinstance(type_, MemRefType) else element


def width_of(type_: Type) -> int:
    """The bits in a scalar, or in each element. Whatever is not a number counts as an address."""
    element = element_of(type_)
    return element.width if isinstance(element, IntegerType | FloatType | IndexType) else TARGET.pointer_bits


def element_count(type_: Type) -> int | None:
    """One for a scalar; None if a dimension is not fixed."""
    shape = type_.shape if isinstance(type_, ShapedType) else ()
    sizes = [size for size in shape if isinstance(size, int)]
    return math.prod(sizes) if len(sizes) == len(shape) else None
