"""The addresses of globals, functions and blocks, and the values of constants."""

from difftest.ir.llvm.instructions import Block, ConstantExpression
from difftest.ir.llvm.interpreter.data import Datum, filled, storer
from difftest.ir.llvm.interpreter.operations import Operations
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.module import BlockAddress, Function, GlobalVariable, Module, Symbol
from difftest.ir.llvm.types import ArrayType, StructType
from difftest.ir.llvm.values import (
    AggregateConstant,
    BytesConstant,
    Poison,
    ScalarConstant,
    Undef,
    Value,
    ZeroConstant,
)
from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.values import poison, undef
from difftest.model.errors import UnsupportedError
from difftest.model.state import Region


class Symbols:
    def __init__(self, process: Process, operations: Operations) -> None:
        self._process, self._memory, self._operations = process, process.memory, operations
        self._addresses: dict[Symbol | Block, Pointer] = {}
        self._observed: list[GlobalVariable] = []
        self.mutable: list[Allocation] = []  # those of the globals that are not constant

    def initialise(self, module: Module) -> None:
        defined = [
            (variable, variable.initializer) for variable in module.globals.values() if variable.initializer
        ]
        for variable, _ in defined:
            size = variable.content.stride
            self._addresses[variable] = self._memory.allocate(
                size, variable.align, Storage.GLOBAL, zeroed=True
            )
        for variable, initializer in defined:
            self._write(self._addresses[variable], initializer)
            if variable.constant:
                self._addresses[variable].allocation.make_constant()
            else:
                self.mutable.append(self._addresses[variable].allocation)
        self._observed = [variable for variable, _ in defined if variable.is_observed]

    def regions(self) -> dict[str, Region]:
        return {it.name: self._addresses[it].allocation.snapshot(it.content.size) for it in self._observed}

    def address(self, target: Symbol | Block) -> Pointer:
        if target not in self._addresses:
            if isinstance(target, Symbol) and target.linkage == "extern_weak":
                raise UnsupportedError("weak reference", f"@{target.name}")
            if isinstance(target, Function | Block):
                self._addresses[target] = self._memory.allocate_function(target)
            elif found := self._process.libc.variable(target.name):
                self._addresses[target] = found
            else:
                raise UnsupportedError("external global", f"@{target.name}")
        return self._addresses[target]

    def value(self, constant: Value) -> Datum:
        type = constant.type
        if isinstance(constant, ScalarConstant):
            return constant.bits
        if isinstance(constant, Symbol):
            return self.address(constant)
        if isinstance(constant, AggregateConstant):
            parts: list[Datum] = []
            for element in constant.elements:
                parts += self.value(element) if element.type.is_aggregate else [self.value(element)]
            return tuple(parts)
        if isinstance(constant, ConstantExpression):
            return self._operations.visit(constant.instruction)(
                *map(self.value, constant.instruction.operands)
            )
        if isinstance(constant, BlockAddress):
            return self.address(constant.block)
        if isinstance(constant, BytesConstant):
            return tuple(constant.data)
        return filled(
            type, poison if isinstance(constant, Poison) else undef if isinstance(constant, Undef) else _zero
        )

    def _write(self, place: Pointer, constant: Value) -> None:
        """Onto bytes that are zero."""
        type = constant.type
        if isinstance(constant, ZeroConstant):
            return
        if isinstance(constant, BytesConstant):
            self._memory.write_bytes(place, constant.data)
        elif isinstance(constant, Undef | Poison):
            self._memory.fill(place, undef(8) if isinstance(constant, Undef) else poison(8), type.size)
        elif isinstance(constant, AggregateConstant) and isinstance(type, ArrayType | StructType):
            for index, element in enumerate(constant.elements):
                self._write(place.moved(type.offset(index)), element)
        else:
            storer(self._memory, type)(place, self.value(constant))
            if target := _relative_target(constant):
                self._process.relative_entries[place.allocation, place.offset] = self.value(target)


def _zero(width: int) -> int:
    return 0


def _relative_target(constant: Value) -> Value | None:
    """X, of `trunc (sub (ptrtoint X, ptrtoint TABLE))`."""
    for opcode in ("trunc", "sub", "ptrtoint"):
        if not isinstance(constant, ConstantExpression) or constant.instruction.opcode != opcode:
            return None
        constant = constant.instruction.operands[0]
    return constant
