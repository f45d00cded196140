"""Copying and rewriting programs. Values do not know their uses, so rewrite many at a time."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from difftest.ir.llvm.instructions import Block, Br, ConstantExpression, Instruction, Phi, Switch, Terminator
from difftest.ir.llvm.metadata import Attachments, Metadata, MetadataValue, Node, nodes_in
from difftest.ir.llvm.module import (
    Alias,
    BlockAddress,
    Function,
    GlobalVariable,
    Module,
    Symbol,
    SymbolWrapper,
)
from difftest.ir.llvm.types import METADATA
from difftest.ir.llvm.values import AggregateConstant, Constant, ScalarConstant, Value
from difftest.model.values import Literal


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
                return BlockAddress(function, self.blocks[value.block], value.type)
        elif isinstance(value, SymbolWrapper) and value not in self.values:
            symbol = self.constant(value.symbol)
            return SymbolWrapper(value.keyword, symbol, value.type) if isinstance(symbol, Symbol) else symbol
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
        for symbol in module.symbols():
            for field, constant in _constant_fields(symbol).items():
                setattr(symbol, field, self.constant(constant))
        self._apply_to_metadata(module)

    def _apply_to_metadata(self, module: Module) -> None:
        """Nodes are shared with other modules, so if one must change then all are copied."""
        nodes = list(module_nodes(module))
        named = (it for node in nodes for it in node.operands if isinstance(it, Constant))
        if not any(it in self.values for it in constants_in(named) if isinstance(it, Symbol)):
            return
        twins = {node: Node(distinct=node.distinct) for node in nodes}

        def twin(old: Metadata) -> Metadata:
            return (
                twins[old]
                if isinstance(old, Node)
                else self.constant(old)
                if isinstance(old, Constant)
                else old
            )

        for node in nodes:
            twins[node].operands = tuple(map(twin, node.operands))
        for owner in _owners_of_metadata(module):
            owner.metadata = Attachments((kind, twins[node]) for kind, node in owner.metadata)
        for instruction in module.instructions():
            instruction.operands[:] = [
                MetadataValue(twin(it.content)) if isinstance(it, MetadataValue) else it
                for it in instruction.operands
            ]
        module.named_metadata = {
            name: tuple(twins[node] for node in listed) for name, listed in module.named_metadata.items()
        }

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


def _constant_fields(symbol: Symbol) -> dict[str, Constant]:
    fields: dict[str, Constant | None] = {}
    if isinstance(symbol, GlobalVariable):
        fields = {"initializer": symbol.initializer}
    elif isinstance(symbol, Function):
        fields = {"personality": symbol.personality, "prefix": symbol.prefix, "prologue": symbol.prologue}
    elif isinstance(symbol, Alias):
        fields = {"aliasee": symbol.aliasee}
    return {name: constant for name, constant in fields.items() if constant is not None}


def own_constants(symbol: Symbol) -> Iterable[Constant]:
    """Its initializer, its aliasee or its personality: those that it uses outside any instruction."""
    return _constant_fields(symbol).values()


def _owners_of_metadata(module: Module) -> list[Symbol | Instruction]:
    owners: list[Symbol | Instruction] = [*module.symbols(), *module.instructions()]
    return [owner for owner in owners if owner.metadata]


def module_nodes(module: Module) -> Iterator[Node]:
    """All its metadata nodes."""
    roots: list[Metadata] = [node for listed in module.named_metadata.values() for node in listed]
    roots += [node for owner in _owners_of_metadata(module) for _, node in owner.metadata]
    if any(METADATA is arg.type for function in module.functions.values() for arg in function.args):
        operands = (operand for instruction in module.instructions() for operand in instruction.operands)
        roots += [operand.content for operand in operands if isinstance(operand, MetadataValue)]
    return nodes_in(roots)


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
    clone = copy.copy(module)
    clone.globals, clone.aliases, clone.functions = {}, {}, {}
    clone.named_metadata = dict(module.named_metadata)
    for name, alias in module.aliases.items():
        clone.aliases[name] = twins.values[alias] = copy.copy(alias)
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
        if isinstance(value, ScalarConstant):
            yield value
        elif isinstance(value, Constant):
            yield value
            if isinstance(value, AggregateConstant):
                pending += value.elements
            elif isinstance(value, ConstantExpression):
                pending += value.instruction.operands
            elif isinstance(value, BlockAddress):
                pending.append(value.function)
            elif isinstance(value, SymbolWrapper):
                pending.append(value.symbol)


def literals_in(instructions: Iterable[Instruction]) -> list[Literal]:
    """Each number once, but for the indices of addresses."""
    found: dict[Literal, None] = {}
    for instruction in instructions:
        for constant in () if instruction.opcode == "getelementptr" else constants_in(instruction.operands):
            if isinstance(constant, ScalarConstant):
                found[Literal(constant.type.shape, constant.bits)] = None
        if isinstance(instruction, Switch):
            found |= {Literal(instruction.value.type.shape, key): None for key in instruction.keys}
    return list(found)


def module_constants(module: Module) -> Iterator[Constant]:
    """Every use of a constant, by an instruction or a symbol, at any depth."""
    yield from constants_in(constant for symbol in module.symbols() for constant in own_constants(symbol))
    yield from constants_in(value for instruction in module.instructions() for value in instruction.operands)


def metadata_constants(module: Module) -> Iterator[Constant]:
    return constants_in(
        it for node in module_nodes(module) for it in node.operands if isinstance(it, Constant)
    )


def used_symbols(module: Module) -> set[Symbol]:
    """Metadata counts as a use."""
    constants = chain(module_constants(module), metadata_constants(module))
    return {constant for constant in constants if isinstance(constant, Symbol)}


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
