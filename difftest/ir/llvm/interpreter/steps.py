"""Closures that apply an operation to registers."""

from collections.abc import Sequence

from difftest.ir.llvm.instructions import Instruction
from difftest.ir.llvm.interpreter.data import Operation
from difftest.ir.llvm.interpreter.process import Registers, Step


def applying(operation: Operation, result: int, operands: Sequence[int]) -> Step:
    if len(operands) == 1:
        [only] = operands

        def unary(registers: Registers) -> None:
            registers[result] = operation(registers[only])

        return unary
    if len(operands) == 2:
        first, second = operands

        def binary(registers: Registers) -> None:
            registers[result] = operation(registers[first], registers[second])

        return binary

    def general(registers: Registers) -> None:
        registers[result] = operation(*map(registers.__getitem__, operands))

    return general


def shortcut(
    instruction: Instruction, operation: Operation, result: int, operands: Sequence[int]
) -> Step | None:
    return None
