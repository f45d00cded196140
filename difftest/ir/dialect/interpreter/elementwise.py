"""An operation on scalars, applied to each element of tensors."""

import math
from collections.abc import Iterable
from itertools import repeat
from typing import Any

from difftest.ir.dialect.attributes import DenseAttr
from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.declaration import Meaning
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.views import count_elements, spend, tensor_of
from difftest.ir.dialect.shaped import AnyTensorType, Tensor
from difftest.ir.dialect.traits import ELEMENTWISE
from difftest.ir.dialect.types import Type
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undefined
from difftest.model.errors import UnsupportedError


def is_on_tensors(operation: Operation) -> bool:
    """Not so a choice between two whole tensors, whose first operand is a scalar."""
    values = operation.operands or operation.results
    return operation.has(ELEMENTWISE) and isinstance(values[0].type, AnyTensorType)


def _scalar(type_: Type) -> Type:
    return type_.element if isinstance(type_, AnyTensorType) else type_


def on_each_element(meaning: Meaning) -> Meaning:
    def lifted(operation: Operation, instance: Instance) -> Function:
        if not operation.operands:
            return _constant(operation, instance)
        results = [_scalar(result.type) for result in operation.results]
        twin = Operation(operation.definition, (), results, operation.properties, operation.flags)
        twin.operands = [Value(_scalar(operand.type), twin) for operand in operation.operands]
        return _mapping(meaning(twin, instance), operation, instance)

    return lifted


def _constant(operation: Operation, instance: Instance) -> Function:
    value = operation["value"]
    if not isinstance(value, DenseAttr):
        raise UnsupportedError("a constant of this kind", str(value)[:40])
    sizes = tuple(size for size in value.type.shape if isinstance(size, int))
    count_elements(instance, sizes)
    tensor = Tensor(sizes, value.expanded())
    return lambda: tensor


def _mapping(scalar: Function, operation: Operation, instance: Instance) -> Function:
    are_tensors = [isinstance(operand.type, AnyTensorType) for operand in operation.operands]
    result_count = len(operation.results)

    def apply(*operands: Any) -> Any:
        sizes, columns = tensor_of(operands[0]).sizes, list[Iterable[Any]]()
        for operand, is_tensor in zip(operands, are_tensors, strict=True):
            if is_tensor and tensor_of(operand).sizes != sizes:
                raise Undefined("operands of different shapes")
            columns.append(operand.elements if is_tensor else repeat(operand))
        spend(instance, math.prod(sizes))
        results = list(map(scalar, *columns))
        if result_count == 1:
            return Tensor(sizes, results)
        return tuple(Tensor(sizes, [each[at] for each in results]) for at in range(result_count))

    return apply
