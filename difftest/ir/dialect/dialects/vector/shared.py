"""What the parts of the vector dialect share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from difftest.ir.dialect.attributes import ArrayAttr, Attribute
from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.declaration import Constraint, Meaning
from difftest.ir.dialect.dialects.common import as_vector
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.properties import IntegerProperty, IntegersProperty
from difftest.ir.dialect.types import I1, VectorType
from difftest.ir.machine.sites import Function

IN_ANY_RANK = "nd-vectors"  # the feature of the operations that are made for several dimensions
MASK = Constraint("a vector of i1", lambda type_: isinstance(type_, VectorType) and type_.element is I1)
RANKED = Constraint(
    "a vector with dimensions", lambda type_: isinstance(type_, VectorType) and bool(type_.shape)
)


def shape_of(value: Value) -> tuple[int, ...]:
    """None for a scalar."""
    return value.type.shape if isinstance(value.type, VectorType) else ()


def result_vector(operation: Operation) -> VectorType:
    return as_vector(operation.results[0].type)


def coordinates(shape: Sequence[int]) -> list[tuple[int, ...]]:
    """Of each lane, in order."""
    return list(product(*map(range, shape)))


class Dimensions(IntegersProperty):
    """Before MLIR 20 its generic form was a list of attributes."""

    def decode(self, attribute: Attribute) -> tuple[int, ...]:
        if isinstance(attribute, ArrayAttr):
            return tuple(map(IntegerProperty(self.name).decode, attribute.items))
        return super().decode(attribute)


class Masking(NamedTuple):
    """What `vector.mask` gives the operation that it holds."""

    lanes: Sequence[Any]
    passthru: Sequence[Any] | None = None


@dataclass(frozen=True)
class Maskable:
    """The meaning of an operation that `vector.mask` may hold."""

    masked: Meaning  # its function takes a Masking, or None, before the operands
    mask_shape: Callable[[Operation], tuple[int, ...]]
    takes_passthru: bool = False

    def __call__(self, operation: Operation, instance: Instance) -> Function:
        return partial(self.masked(operation, instance), None)
