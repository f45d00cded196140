"""The meanings that the vector and llvm dialects share: moving lanes and reducing them."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Violation, require
from difftest.ir.dialect.dialects.common import Function, operand_width
from difftest.ir.dialect.types import ContainerType, Type, VectorType
from difftest.ir.machine.pointers import Pointer, pointer_to_integer
from difftest.ir.machine.values import derived, is_poison, poison
from difftest.ir.numerics.integers import ones
from difftest.model.errors import UnsupportedError
from difftest.model.values import Value, witness

POISON_LANE = -1


def as_vector(type_: Type) -> VectorType:
    if isinstance(type_, ContainerType) and type_.keyword == "vector":
        raise UnsupportedError("vectors that are not of one fixed dimension", type_.text)
    if not isinstance(type_, VectorType):
        raise Violation(f"expected a vector, but found {type_}")
    return type_


def extract_lane(vector: Sequence[Any], index: Value, width: int) -> Any:
    """An index that is out of range gives poison."""
    if is_poison(index) or not 0 <= witness(index) < len(vector):
        return poison(width)
    return vector[index] if isinstance(index, int) else _opened(vector[index.bits], index, width)


def insert_lane(vector: Sequence[Any], lane: Any, index: Value, width: int) -> tuple[Any, ...]:
    at = witness(index)
    if is_poison(index) or not 0 <= at < len(vector):
        return (poison(width),) * len(vector)
    result = (*vector[:at], lane, *vector[at + 1 :])
    return result if isinstance(index, int) else tuple(_opened(each, index, width) for each in result)


def _opened(lane: Any, index: Value, width: int) -> Value:
    number = pointer_to_integer(lane) if isinstance(lane, Pointer) else lane
    return poison(width) if is_poison(lane) else derived(witness(number), ones(width), (index,))


def shuffled_type(operation: Operation) -> Type:
    first, second = (as_vector(value.type) for value in operation.operands)
    mask = operation["mask"]
    require(first.element is second.element, "the two vectors must have one element type")
    require(
        mask and all(POISON_LANE <= at < first.count + second.count for at in mask),
        "the mask is out of range",
    )
    return VectorType(len(mask), first.element)


def shuffling(operation: Operation, _: object) -> Function:
    mask, last = operation["mask"], (poison(operand_width(operation)),)
    return lambda first, second: tuple(map((first + second + last).__getitem__, mask))


def folding(combine: Function) -> Function:
    """From the start value, if there is one, and then from the first lane to the last."""
    return lambda vector, *start: reduce(combine, vector, *start)
