"""Closures that apply an operation to registers."""

import struct
from collections.abc import Sequence

from difftest.ir.llvm.instructions import Alloca, Instruction, Load, Store
from difftest.ir.llvm.interpreter.data import Operation
from difftest.ir.llvm.interpreter.process import Registers, Step
from difftest.ir.llvm.module import Function
from difftest.ir.llvm.values import Value
from difftest.ir.machine.allocations import CLOSED
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.steps import applying
from difftest.ir.target import TARGET
from difftest.model.state import CHUNK_BYTES

_ORDER = "<" if TARGET.byte_order == "little" else ">"
_LAYOUTS = {8 * struct.calcsize(code): struct.Struct(_ORDER + code) for code in "BHIQ"}


def moving(result: int, source: int) -> Step:
    def move(registers: Registers) -> None:
        registers[result] = registers[source]

    return move


def specialised(instruction: Instruction, operation: Operation, result: int, operands: Sequence[int]) -> Step:
    """Like `applying`, with a short way for the commonest case of the commonest instructions."""
    if isinstance(instruction, Load | Store):
        type = instruction.accessed
        if type.bits in _LAYOUTS and not type.lanes and not type.is_pointer:
            if isinstance(instruction, Load):
                return _loading(operation, _LAYOUTS[type.bits], instruction.align, result, *operands)
            return _storing(operation, _LAYOUTS[type.bits], instruction.align, *operands)
    return applying(operation, result, operands)


def _loading(general: Operation, layout: struct.Struct, align: int, result: int, address: int) -> Step:
    size, unpack = layout.size, layout.unpack_from

    def load(registers: Registers) -> None:
        pointer = registers[address]
        if type(pointer) is Pointer:
            allocation, offset = pointer.allocation, pointer.offset
            if 0 <= offset <= allocation.readable - size and not offset % align and align <= allocation.align:
                tags = allocation.tags
                if tags is None or not unpack(tags, offset)[0]:
                    registers[result] = unpack(allocation.data, offset)[0]
                    return
        registers[result] = general(pointer)

    return load


def _storing(general: Operation, layout: struct.Struct, align: int, address: int, source: int) -> Step:
    size, pack = layout.size, layout.pack_into

    def store(registers: Registers) -> None:
        pointer, value = registers[address], registers[source]
        if type(pointer) is Pointer and type(value) is int:
            allocation, offset = pointer.allocation, pointer.offset
            # At a multiple of its size, it lies in one chunk.
            is_aligned = not (offset % size or offset % align) and align <= allocation.align
            if is_aligned and 0 <= offset <= allocation.writable - size:
                pack(allocation.data, offset, value)
                if allocation.tags is not None:
                    pack(allocation.tags, offset, CLOSED)
                allocation.dirty.add(offset // CHUNK_BYTES)
                return
        general(pointer, value)

    return store


def private_variables(function: Function) -> set[Value]:
    """The allocas that are only ever loaded and stored whole. Each can live in its own register."""
    found: set[Value] = {
        each
        for each in function.entry.instructions
        if isinstance(each, Alloca) and not each.operands and each.allocated.bits and not each.allocated.depth
    }
    for instruction in function.instructions() if found else ():
        for position, operand in enumerate(instruction.operands):
            if isinstance(operand, Alloca) and (position or not _accesses_whole(instruction, operand)):
                found.discard(operand)
    return found


def _accesses_whole(instruction: Instruction, variable: Alloca) -> bool:
    if not isinstance(instruction, Load | Store):
        return False
    return instruction.accessed is variable.allocated and instruction.align <= variable.align
