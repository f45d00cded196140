"""Copying and rewriting programs. Values do not know their uses, so rewrite many at a time."""

import copy
from collections.abc import Iterable, Iterator, Mapping

from difftest.ir.llvm.instructions import Block, Br, ConstantExpression, Instruction, Phi, Terminator
from difftest.ir.llvm.module import BlockAddress, Function, Module, Symbol
from difftest.ir.llvm.values import AggregateConstant, Constant, ScalarConstant, Value


class Substitution:
    """Replaces values and blocks in one step each, also inside constants."""

    def __init__(self, values: Mapping[Value, Value] | None = None) -> None:
        self.values = dict(values or {})
        self.blocks: dict[Block, Block] = {}

    def value(self, value: Value) -> Value:
        if isinstance(value, AggregateConstant):
            if all(isinstance(element, ScalarConstant) for element in value.elements):
                return value
            return AggregateConstant(value.type, tuple(map(self.constant, value.elements)))
        if isinstance(value, ConstantExpression):
            twin = value.instruction.copy()
            self.apply([twin])
            return ConstantExpression.of(twin)
        if isinstance(value, BlockAddress):
            function = self.values.get(value.function)
            if isinstance(function, Function) and value.block in self.blocks:
                return BlockAddress(function, self.blocks[value.block])
        return self.values.get(value, value)

    def constant(self, constant: Constant) -> Constant:
        replacement = self.value(constant)
        if not isinstance(replacement, Constant):
            raise ValueError("a part of a constant can be replaced only by a constant")
        return replacement

    def apply(self, instructions: Iterable[Instruction]) -> None:
        for instruction in instructions:
            instruction.operands[:] = map(self.value, instruction.operands)
            if isinstance(instruction, Terminator):
                instruction.successors[:] = [
                    self.blocks.get(block, block) for block in instruction.successors
                ]
            elif isinstance(instruction, Phi):
                instruction.blocks[:] = [self.blocks.get(block, block) for block in instruction.blocks]

    def apply_to_module(self, module: Module) -> None:
        self.apply(module.instructions())
        for variable in module.globals.values():
            variable.initializer = variable.initializer and self.constant(variable.initializer)

    def copy_blocks(self, blocks: Iterable[Block]) -> list[Block]:
        """Twins of the blocks and their instructions, noted as their replacements. `apply` links them up."""
        twins = []
        for block in blocks:
            twin = self.blocks[block] = Block(block.name)
            twin.instructions = [instruction.copy() for instruction in block.instructions]
            self.values.update(zip(block.instructions, twin.instructions, strict=True))
            twins.append(twin)
        return twins

    def copy_function(self, function: Function) -> Function:
        twin = copy.copy(function)
        twin.args = [copy.copy(arg) for arg in function.args]
        self.values.update(zip(function.args, twin.args, strict=True))
        twin.blocks = self.copy_blocks(function.blocks)
        return twin


def replace_uses(function: Function, replacements: Mapping[Value, Value]) -> None:
    Substitution(replacements).apply(function.instructions())


def clone_function(function: Function, twins: Substitution | None = None) -> Function:
    """A copy in no module, which uses the same symbols. `twins` learns the copy of each value and block."""
    twins = twins or Substitution()
    clone = twins.copy_function(function)
    twins.apply(clone.instructions())
    return clone


def clone_module(module: Module, twins: Substitution | None = None) -> Module:
    """A copy that shares nothing mutable. `twins` learns the copy of each symbol, value and block."""
    twins = twins or Substitution()
    clone = Module()
    clone.triple = module.triple
    for name, variable in module.globals.items():
        clone.globals[name] = twins.values[variable] = copy.copy(variable)
    for name, function in module.functions.items():
        clone.functions[name] = twins.values[function] = twins.copy_function(function)
    twins.apply_to_module(clone)
    return clone


def constants_in(values: Iterable[Value]) -> Iterator[Constant]:
    """The constants among these values, and all that are nested in them."""
    pending = list(values)
    while pending:
        value = pending.pop()
        if isinstance(value, Constant):
            yield value
            if isinstance(value, AggregateConstant):
                pending += value.elements
            elif isinstance(value, ConstantExpression):
                pending += value.instruction.operands
            elif isinstance(value, BlockAddress):
                pending.append(value.function)


def module_constants(module: Module) -> Iterator[Constant]:
    """Every use of a constant, by an instruction or an initializer, at any depth."""
    yield from constants_in(filter(None, (variable.initializer for variable in module.globals.values())))
    yield from constants_in(value for instruction in module.instructions() for value in instruction.operands)


def used_symbols(module: Module) -> set[Symbol]:
    return {constant for constant in module_constants(module) if isinstance(constant, Symbol)}


def split_edge(function: Function, source: Block, position: int) -> Block:
    """Puts a new block on the edge to `source.successors[position]`."""
    target, middle = source.successors[position], function.add_block()
    middle.instructions.append(Br(target))
    source.successors[position] = middle
    for phi in target.phis:
        phi.add_incoming(phi.value_from(source), middle)
        if target not in source.successors:
            phi.remove_incoming(source)
    return middle
