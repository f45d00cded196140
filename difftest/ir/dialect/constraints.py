"""The families of types that operations take."""

from collections.abc import Callable

from difftest.ir.dialect.declaration import Constraint, Like
from difftest.ir.dialect.shaped import AnyMemRefType, AnyTensorType, MemRefType, RankedType, TensorType
from difftest.ir.dialect.types import (
    I1,
    INDEX,
    FloatType,
    IntegerType,
    ShapedType,
    Type,
    VectorType,
    element_of,
    with_element,
)


def is_integer(type_: Type) -> bool:
    return isinstance(type_, IntegerType) and not type_.sign


def is_float(type_: Type) -> bool:
    return isinstance(type_, FloatType)


def lanes_of(description: str, accepts: Callable[[Type], bool]) -> Constraint:
    """A scalar, or a vector or tensor of them."""

    def accepts_lanes(type_: Type) -> bool:
        has_lanes = isinstance(type_, ShapedType) and type_.keyword in ("vector", "tensor")
        return accepts(element_of(type_) if has_lanes else type_)

    return Constraint(f"{description}, or a vector of them", accepts_lanes)


def booleans_like(name: str) -> Like:
    return Like(name, lambda type_: with_element(type_, I1))


ANY = Constraint("any type", lambda type_: True)
INTEGER = Constraint("a signless integer", is_integer)
INTEGER_OR_INDEX = Constraint(
    "a signless integer or index", lambda type_: is_integer(type_) or type_ is INDEX
)
VECTOR = Constraint("a vector", lambda type_: isinstance(type_, VectorType))
TENSOR = Constraint("a ranked tensor", lambda type_: isinstance(type_, TensorType))
MEMREF = Constraint("a ranked memref", lambda type_: isinstance(type_, MemRefType))
TENSOR_OR_MEMREF = Constraint("a ranked tensor or memref", lambda type_: isinstance(type_, RankedType))
ANY_TENSOR = Constraint("a tensor", lambda type_: isinstance(type_, AnyTensorType))
ANY_MEMREF = Constraint("a memref", lambda type_: isinstance(type_, AnyMemRefType))
BOOLEANS = lanes_of("i1", lambda type_: type_ is I1)
INTEGERS = lanes_of(INTEGER.description, is_integer)
INTEGERS_OR_INDICES = lanes_of(INTEGER_OR_INDEX.description, INTEGER_OR_INDEX.accepts)
FLOATS = lanes_of("a float", is_float)
