"""Closures over an interpreter's registers, which are a list or a dictionary."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from difftest.ir.machine.sites import Function


def applying(function: Function, result: Any, operands: Sequence[Any]) -> Callable[[Any], None]:
    if len(operands) == 1:
        (only,) = operands

        def unary(registers: Any) -> None:
            registers[result] = function(registers[only])

        return unary
    if len(operands) == 2:
        first, second = operands

        def binary(registers: Any) -> None:
            registers[result] = function(registers[first], registers[second])

        return binary

    def general(registers: Any) -> None:
        registers[result] = function(*map(registers.__getitem__, operands))

    return general


def raising(error: Exception) -> Callable[[Any], NoReturn]:
    def stop(registers: Any) -> NoReturn:
        raise error

    return stop
