"""Closures that apply an operation to registers, with short ways for the commonest cases."""

from collections.abc import Sequence

from difftest.ir.llvm.instructions import Alloca, Call, Instruction, Load, Store
from difftest.ir.llvm.interpreter.data import Operation
from difftest.ir.llvm.interpreter.frames import Registers, Step
from difftest.ir.llvm.module import Function, called_intrinsic
from difftest.ir.machine.instructions import AddressTerm
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.steps import applying


def moving(result: int, source: int) -> Step:
    def move(registers: Registers) -> None:
        registers[result] = registers[source]

    return move


def indexing(general: Operation, terms: Sequence[AddressTerm], result: int, operands: Sequence[int]) -> Step:
    """A getelementptr on a scalar. Steps forward that end within bounds break no flag."""
    varying = [term for term in terms if term.operand is not None]
    constants = [term.constant * term.stride for term in terms if term.operand is None]
    is_forward = all(term.operand is not None or not term.constant >> term.width - 1 for term in terms)
    if len(varying) > 1 or not is_forward:
        return applying(general, result, operands)
    stride, position, width, _ = varying[0] if varying else AddressTerm(0, None)
    base, fixed, bound = operands[0], sum(constants), 1 << width - 1
    slot = None if position is None else operands[1 + position]

    def index(registers: Registers) -> None:
        pointer, count = registers[base], 0 if slot is None else registers[slot]
        if type(pointer) is Pointer and type(count) is int and count < bound:
            allocation, offset = pointer.allocation, pointer.offset + fixed + count * stride
            if offset <= allocation.size and pointer.offset >= 0:
                registers[result] = Pointer(allocation, offset, pointer.basis)
                return
        registers[result] = general(*map(registers.__getitem__, operands))

    return index if terms else moving(result, base)


def simple_variables(function: Function) -> tuple[set[Instruction], set[Instruction]]:
    """The allocas that are only ever loaded and stored whole: all, and those with no lifetime markers.

    No promise can be broken on the former, and each of the latter can live in its own register.
    """
    found: set[Instruction] = {
        each
        for each in function.entry.instructions
        if isinstance(each, Alloca) and not each.operands and each.allocated.bits and not each.allocated.depth
    }
    marked: set[Instruction] = set()
    for instruction in function.instructions() if found else ():
        for position, operand in enumerate(instruction.operands):
            if isinstance(operand, Alloca) and (position or not _accesses_whole(instruction, operand)):
                if is_lifetime_marker(instruction):
                    marked.add(operand)
                else:
                    found.discard(operand)
    return found, found - marked


def is_lifetime_marker(instruction: Instruction) -> bool:
    intrinsic = called_intrinsic(instruction) if isinstance(instruction, Call) else None
    return intrinsic is not None and intrinsic.name.startswith("lifetime.")


def _accesses_whole(instruction: Instruction, variable: Alloca) -> bool:
    if not isinstance(instruction, Load | Store) or instruction.flags or instruction.ordering:
        return False
    if instruction.metadata and any(kind.startswith("invariant.") for kind, _ in instruction.metadata):
        return False
    return instruction.accessed is variable.allocated and instruction.align <= variable.align
