"""Copying and rewiring. Values keep no list of their uses, so each of these walks what it is given."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from difftest.ir.dialect.core import Block, Module, Operation, Successor, Value
from difftest.ir.dialect.visitor import walk


@dataclass(slots=True)
class Copies:
    """The copy of each original. A value or a block that is not here is shared with the original."""

    values: dict[Value, Value] = field(default_factory=dict)
    blocks: dict[Block, Block] = field(default_factory=dict)
    operations: dict[Operation, Operation] = field(default_factory=dict)


def clone(module: Module, copies: Copies | None = None) -> Module:
    return Module(clone_operation(module.operation, copies), module.aliases)


def clone_operation(root: Operation, copies: Copies | None = None) -> Operation:
    """A copy that is in no block. `copies` supplies replacements for outside values, and is filled in."""
    copies = copies or Copies()
    values, blocks = copies.values, copies.blocks
    originals = list(walk(root))
    for original in originals:
        copy = copies.operations[original] = _copy_without_uses(original, copies)
        if original is not root and original.parent:
            blocks[original.parent].append(copy)
    # A use may come before its definition in the text.
    for original in originals:
        copy = copies.operations[original]
        copy.operands = [values.get(value, value) for value in original.operands]
        for edge in original.successors:
            arguments = [values.get(value, value) for value in edge.arguments]
            copy.successors.append(Successor(blocks.get(edge.block, edge.block), arguments))
    return copies.operations[root]


def _copy_without_uses(original: Operation, copies: Copies) -> Operation:
    result_types = [result.type for result in original.results]
    copy = Operation(original.definition, (), result_types, original.properties, original.flags)
    copy.attributes, copy.place = dict(original.attributes), original.place
    copies.values.update(zip(original.results, copy.results, strict=True))
    for region in original.regions:
        new_region = copy.add_region()
        for block in region.blocks:
            new_block = copies.blocks[block] = new_region.add_block(value.type for value in block.arguments)
            copies.values.update(zip(block.arguments, new_block.arguments, strict=True))
    return copy


def replace_uses(root: Module | Operation, replacements: Mapping[Value, Value]) -> None:
    """All at once: a replacement is not itself replaced."""
    for operation in walk(root):
        operation.operands = [replacements.get(value, value) for value in operation.operands]
        for edge in operation.successors:
            edge.arguments = [replacements.get(value, value) for value in edge.arguments]


def count_uses(root: Module | Operation) -> Counter[Value]:
    return Counter(value for operation in walk(root) for value in operation.uses)
