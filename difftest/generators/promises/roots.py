"""What a function's text shows its pointers to be based on."""

from collections import defaultdict

from difftest.ir import llvm
from difftest.ir.graphs import reachable
from difftest.ir.llvm import Function, Instruction, Value


def passed_on(value: Value) -> list[Value]:
    """The pointers that it is a copy of, or an offset from."""
    if isinstance(value, llvm.ConstantExpression):
        value = value.instruction
    if isinstance(value, llvm.GetElementPtr):
        return [value.pointer]
    if isinstance(value, llvm.Select):
        return value.operands[1:]
    return value.operands if isinstance(value, llvm.Phi) else []


def roots_of(pointer: Value) -> list[Value]:
    return [it for it in reachable([pointer], passed_on) if not passed_on(it)]


def users_in(function: Function) -> dict[Value, list[Instruction]]:
    users = defaultdict(list)
    for instruction in function.instructions():
        for operand in instruction.operands:
            if not isinstance(operand, llvm.Constant):
                users[operand].append(instruction)
    return users


def derived_from(root: Value, users: dict[Value, list[Instruction]]) -> set[Value]:
    """It is one of them."""
    return reachable([root], lambda value: [it for it in users.get(value, ()) if value in passed_on(it)])
