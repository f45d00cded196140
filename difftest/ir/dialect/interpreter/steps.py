"""Turns an operation's meaning into a closure that reads and writes registers."""

from collections.abc import Callable
from typing import Any

from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.interpreter.elementwise import is_on_tensors, on_each_element
from difftest.ir.dialect.interpreter.instance import Instance, Step
from difftest.ir.machine.steps import applying
from difftest.model.errors import UnsupportedError


def refuse_foreign_types(operation: Operation) -> None:
    for value in operation.operands + operation.results:
        if not value.type.is_modelled:
            raise UnsupportedError("a type that is not modelled", value.type.text)


def meaning_of(operation: Operation, instance: Instance) -> Callable[..., Any]:
    meaning = operation.definition.meaning
    if meaning is None:
        raise UnsupportedError(operation.name)
    refuse_foreign_types(operation)
    return (on_each_element(meaning) if is_on_tensors(operation) else meaning)(operation, instance)


def step_of(operation: Operation, instance: Instance) -> Step:
    function, operands, results = meaning_of(operation, instance), operation.operands, operation.results
    if len(results) == 1:
        return applying(function, results[0], operands)
    if not results:
        return lambda registers: function(*[registers[operand] for operand in operands])
    return lambda registers: registers.update(
        zip(results, function(*[registers[operand] for operand in operands]), strict=True)
    )
