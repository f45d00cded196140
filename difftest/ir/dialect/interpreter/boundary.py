"""What the outside sees of a module: its exports, and values as plain bits."""

from collections.abc import Iterator, Sequence
from typing import Any

from difftest.ir.dialect.core import Module, Operation
from difftest.ir.dialect.interpreter.data import leaves, member_types
from difftest.ir.dialect.traits import FUNCTION
from difftest.ir.dialect.types import (
    POINTER,
    ArrayType,
    FloatType,
    FunctionType,
    LLVMFunctionType,
    MemRefType,
    StructType,
    Type,
    VectorType,
    element_of,
    width_of,
)
from difftest.ir.machine.scalars import observed
from difftest.ir.machine.values import pack, unpack
from difftest.model.values import Kind, Shape, Signature, Value

MAX_SHAPES = 1024  # in the parameters or in the results of an export


def is_public(symbol: Operation) -> bool:
    is_local = symbol.properties.get("linkage") in ("private", "internal")
    return not is_local and symbol.properties.get("sym_visibility") in (None, "public")


def exports(module: Module) -> dict[str, Signature]:
    """The public functions that take and give only numbers, vectors, pointers and aggregates of them."""
    found = {}
    for name, symbol in module.symbols().items():
        type_ = symbol.properties.get("function_type")
        is_defined = symbol.has(FUNCTION) and any(region.blocks for region in symbol.regions)
        if is_defined and is_public(symbol) and isinstance(type_, FunctionType | LLVMFunctionType):
            params, results = shapes_of(type_.params), shapes_of(type_.results)
            if params is not None and results is not None:
                found[name] = Signature(params, results)
    return found


def shapes_of(types: Sequence[Type]) -> tuple[Shape, ...] | None:
    """One for each scalar or vector; None if any of the types cannot cross the boundary."""
    shapes: list[Shape] = []
    for type_ in types:
        if isinstance(type_, ArrayType | StructType):
            inner, times = shapes_of(type_.parts), type_.count if isinstance(type_, ArrayType) else 1
            if inner is None or max(len(inner), 1) * times > MAX_SHAPES:
                return None
            shapes += inner * times
        elif type_.is_modelled and not isinstance(type_, MemRefType | FunctionType | LLVMFunctionType):
            element = element_of(type_)
            kind = (
                Kind.ADDRESS
                if element is POINTER
                else Kind.FLOAT
                if isinstance(element, FloatType)
                else Kind.INT
            )
            shapes.append(
                Shape(kind, width_of(type_), type_.count if isinstance(type_, VectorType) else None)
            )
        else:
            return None
    return tuple(shapes)


def from_bits(bits: Iterator[int], type_: Type) -> Any:
    """Takes one number for each shape of the type."""
    if isinstance(type_, ArrayType | StructType):
        return tuple(from_bits(bits, part) for part in member_types(type_))
    return unpack(next(bits), width_of(type_), type_.count) if isinstance(type_, VectorType) else next(bits)


def to_bits(values: Sequence[Any], types: Sequence[Type]) -> tuple[Value, ...]:
    return tuple(
        observed(pack(list(map(observed, leaf)), width_of(part)) if isinstance(part, VectorType) else leaf)
        for value, type_ in zip(values, types, strict=True)
        for leaf, part in leaves(value, type_)
    )
