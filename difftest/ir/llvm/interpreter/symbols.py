"""The addresses of globals, functions and blocks, and the values of constants."""

from collections.abc import Callable

from difftest.ir.llvm.instructions import Block, ConstantExpression
from difftest.ir.llvm.interpreter.data import Datum, filled, storer
from difftest.ir.llvm.interpreter.operations import Operations
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.module import (
    LOCAL_LINKAGES,
    Alias,
    BlockAddress,
    GlobalVariable,
    Module,
    Symbol,
    SymbolWrapper,
)
from difftest.ir.llvm.types import ArrayType, StructType
from difftest.ir.llvm.values import (
    AggregateConstant,
    BytesConstant,
    InlineAsm,
    Poison,
    ScalarConstant,
    Undef,
    Value,
    ZeroConstant,
)
from difftest.ir.llvm.world.scope import is_outside
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.values import Witnesses, poison, undef
from difftest.model.errors import UnsupportedError


class Symbols:
    def __init__(self, process: Process, operations: Operations) -> None:
        self._process, self._memory, self._operations = process, process.memory, operations
        self._target, self._witnesses = process.memory.target, Witnesses(process.memory.variant)
        self._addresses: dict[Symbol | Block, Pointer] = {}
        self._observed: list[GlobalVariable] = []
        self.outside: Callable[[GlobalVariable], Pointer] | None = None  # stands for declared globals

    def initialise(self, module: Module) -> None:
        variables = [it for it in module.globals.values() if not it.is_for_linker]
        defined = [(variable, variable.initializer) for variable in variables if variable.initializer]
        for variable, _ in defined:
            size = variable.content.layout(self._target).stride
            made = self._memory.allocate(
                size, variable.align, Storage.GLOBAL, zeroed=True, space=variable.type.space
            )
            self._addresses[variable] = _owned_by(variable, made, may_merge=variable.constant)
        for variable, initializer in defined:
            self._write(self._addresses[variable], initializer)
            if variable.constant:
                self._addresses[variable].allocation.make_constant()
        self._observed = [variable for variable, _ in defined if variable.is_observed]

    def observed(self) -> dict[str, tuple[Pointer, int]]:
        """The public variables, with their sizes."""
        return {it.name: (self._addresses[it], it.content.layout(self._target).size) for it in self._observed}

    def address(self, target: Symbol | Block) -> Pointer:
        if target not in self._addresses:
            self._addresses[target] = self._new_address(target)
        return self._addresses[target]

    def _new_address(self, target: Symbol | Block) -> Pointer:
        if isinstance(target, Block):
            return self._memory.allocate_function(target)
        if isinstance(target, Alias):
            return self._memory.resolve(self.value(target.aliasee), "alias")
        if isinstance(target, GlobalVariable) and (found := self._process.libc.variable(target.name)):
            return found
        if isinstance(target, GlobalVariable):
            if self.outside is None or not is_outside(target):
                raise UnsupportedError("external global", f"@{target.name}")
            return self.outside(target)
        return _owned_by(target, self._memory.allocate_function(target), may_merge=True)

    def value(self, constant: Value) -> Datum:
        type = constant.type
        if isinstance(constant, ScalarConstant):
            return constant.bits
        if isinstance(constant, Symbol):
            is_absent = constant.linkage == "extern_weak" and self.outside is None and is_outside(constant)
            return 0 if is_absent else self.address(constant)
        if isinstance(constant, SymbolWrapper):
            return self.value(constant.symbol)
        if isinstance(constant, InlineAsm):
            raise UnsupportedError("inline assembly")
        if isinstance(constant, AggregateConstant):
            parts: list[Datum] = []
            for element in constant.elements:
                parts += self.value(element) if element.type.is_aggregate else [self.value(element)]
            return tuple(parts)
        if isinstance(constant, ConstantExpression):
            operands = [*map(self.value, constant.instruction.operands)]
            result = self._operations.visit(constant.instruction)(*operands)
            # Unlike null, it may go on to reach any exposed memory, which a plain zero cannot say.
            if constant.instruction.opcode == "getelementptr" and result == 0 != operands[0]:
                raise UnsupportedError("a constant address that wraps to zero")
            return result
        if isinstance(constant, BlockAddress):
            return self.address(constant.block)
        if isinstance(constant, BytesConstant):
            return tuple(constant.data)
        if isinstance(constant, Undef):
            return filled(type, self._witnesses.undef)
        return filled(type, poison if isinstance(constant, Poison) else _zero)

    def _write(self, place: Pointer, constant: Value) -> None:
        """Onto bytes that are zero."""
        type = constant.type
        if isinstance(constant, ZeroConstant):
            return
        if isinstance(constant, BytesConstant):
            self._memory.write_bytes(place, constant.data)
        elif isinstance(constant, Undef | Poison):
            self._memory.fill(
                place, undef(8) if isinstance(constant, Undef) else poison(8), type.layout(self._target).size
            )
        elif isinstance(constant, AggregateConstant) and isinstance(type, ArrayType | StructType):
            for index, element in enumerate(constant.elements):
                self._write(place.moved(type.offset(index, self._target)), element)
        else:
            storer(self._memory, type)(place, self.value(constant))
            if target := _relative_target(constant):
                self._process.relative_entries[place.allocation, place.offset] = self.value(target)


def _owned_by(symbol: Symbol, pointer: Pointer, *, may_merge: bool) -> Pointer:
    is_local = symbol.linkage in LOCAL_LINKAGES and "local_unnamed_addr" in symbol.qualifiers
    pointer.allocation.owner = symbol
    pointer.allocation.may_merge = may_merge and (symbol.unnamed_addr or is_local)
    return pointer


def _zero(width: int) -> int:
    return 0


def _relative_target(constant: Value) -> Value | None:
    """X, of `trunc (sub (ptrtoint X, ptrtoint TABLE))`."""
    for opcode in ("trunc", "sub", "ptrtoint"):
        if not isinstance(constant, ConstantExpression) or constant.instruction.opcode != opcode:
            return None
        constant = constant.instruction.operands[0]
    return constant
