"""Wasm's value, heap and composite types."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias, TypeVar

from difftest.model.values import Kind, Shape


class NumType(StrEnum):
    """Every value type that is plain bits, so v128 too."""

    I32 = "i32"
    I64 = "i64"
    F32 = "f32"
    F64 = "f64"
    V128 = "v128"

    def __init__(self, name: str) -> None:
        self.bits = int(name[1:])


class PackedType(StrEnum):
    I8 = "i8"
    I16 = "i16"

    def __init__(self, name: str) -> None:
        self.bits = int(name[1:])


class Heap(StrEnum):
    """The abstract heap types."""

    ANY = "any"
    EQ = "eq"
    I31 = "i31"
    STRUCT = "struct"
    ARRAY = "array"
    NONE = "none"
    FUNC = "func"
    NOFUNC = "nofunc"
    EXTERN = "extern"
    NOEXTERN = "noextern"
    EXN = "exn"
    NOEXN = "noexn"


HeapType: TypeAlias = Heap | int  # an int is an index into `Module.types`
BOTTOM_OF_TOP = {
    Heap.ANY: Heap.NONE,
    Heap.FUNC: Heap.NOFUNC,
    Heap.EXTERN: Heap.NOEXTERN,
    Heap.EXN: Heap.NOEXN,
}
_SHORTHANDS = {Heap.NONE: "null", Heap.NOFUNC: "nullfunc", Heap.NOEXTERN: "nullextern", Heap.NOEXN: "nullexn"}


@dataclass(frozen=True, slots=True)
class RefType:
    heap: HeapType
    nullable: bool = True

    def __str__(self) -> str:
        if self.nullable and isinstance(self.heap, Heap):
            return f"{_SHORTHANDS.get(self.heap, self.heap)}ref"
        return f"(ref null {self.heap})" if self.nullable else f"(ref {self.heap})"


ValType: TypeAlias = NumType | RefType
StorageType: TypeAlias = NumType | RefType | PackedType

I32, I64, F32, F64, V128 = NumType.I32, NumType.I64, NumType.F32, NumType.F64, NumType.V128
FUNCREF = RefType(Heap.FUNC)
EXTERNREF = RefType(Heap.EXTERN)
EXNREF = RefType(Heap.EXN)


@dataclass(frozen=True, slots=True)
class FuncType:
    params: tuple[ValType, ...] = ()
    results: tuple[ValType, ...] = ()


@dataclass(frozen=True, slots=True)
class Field:
    type: StorageType
    mutable: bool = False

    @property
    def unpacked(self) -> ValType:
        """The type that the field's value has on the stack."""
        return I32 if isinstance(self.type, PackedType) else self.type


@dataclass(frozen=True, slots=True)
class StructType:
    fields: tuple[Field, ...] = ()


@dataclass(frozen=True, slots=True)
class ArrayType:
    element: Field


CompositeType: TypeAlias = FuncType | StructType | ArrayType


@dataclass(frozen=True, slots=True)
class TypeDef:
    composite: CompositeType
    supertype: int | None = None
    final: bool = True
    joins_previous: bool = False  # whether it is in the same `rec` group as the type before it


def rec_groups(types: Sequence[TypeDef]) -> Iterator[range]:
    """The indices of each recursion group."""
    start = 0
    for index in range(1, len(types) + 1):
        if index == len(types) or not types[index].joins_previous:
            yield range(start, index)
            start = index


def is_defaultable(type_: StorageType) -> bool:
    return not isinstance(type_, RefType) or type_.nullable


def member_types(composite: CompositeType) -> tuple[StorageType, ...]:
    """Every type that a composite type mentions."""
    if isinstance(composite, FuncType):
        return composite.params + composite.results
    if isinstance(composite, StructType):
        return tuple(field.type for field in composite.fields)
    return (composite.element.type,)


_Storage = TypeVar("_Storage", StorageType, ValType, RefType)


def renumber_type(type_: _Storage, new_index: Callable[[int], int]) -> _Storage:
    if isinstance(type_, RefType) and isinstance(type_.heap, int):
        return RefType(new_index(type_.heap), type_.nullable)
    return type_


def renumber_func_type(type_: FuncType, new_index: Callable[[int], int]) -> FuncType:
    return FuncType(
        tuple(renumber_type(param, new_index) for param in type_.params),
        tuple(renumber_type(result, new_index) for result in type_.results),
    )


def renumber_definition(definition: TypeDef, new_index: Callable[[int], int]) -> TypeDef:
    def renumber_field(field: Field) -> Field:
        return Field(renumber_type(field.type, new_index), field.mutable)

    composite = definition.composite
    if isinstance(composite, FuncType):
        composite = renumber_func_type(composite, new_index)
    elif isinstance(composite, StructType):
        composite = StructType(tuple(map(renumber_field, composite.fields)))
    else:
        composite = ArrayType(renumber_field(composite.element))
    supertype = None if definition.supertype is None else new_index(definition.supertype)
    return TypeDef(composite, supertype, definition.final, definition.joins_previous)


_SHAPES = {
    I32: Shape(Kind.INT, 32),
    I64: Shape(Kind.INT, 64),
    F32: Shape(Kind.FLOAT, 32),
    F64: Shape(Kind.FLOAT, 64),
    V128: Shape(Kind.UNTYPED_VECTOR, 128),
}
_REFERENCE_SHAPE = Shape(Kind.REFERENCE, 32)


def shape_of(type_: ValType) -> Shape:
    return _REFERENCE_SHAPE if isinstance(type_, RefType) else _SHAPES[type_]
