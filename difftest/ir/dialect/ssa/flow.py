"""How values and symbols are used, as far as declarations and traits tell."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from difftest.ir import dialect
from difftest.ir.dialect import Block, Module, Operation, Region, Successor, Value, traits
from difftest.ir.dialect.properties import Choice, SymbolReference
from difftest.ir.graphs import reachable

LOADS = ("memref.load", "vector.load", "affine.load", "affine.vector_load", "llvm.load")
# The value comes first, and then its place.
STORES = ("memref.store", "vector.store", "affine.store", "affine.vector_store", "llvm.store")
_OTHER_READS = ("vector.transfer_read", "vector.maskedload", "vector.expandload", "vector.gather")
_REMOVABLE = frozenset({*LOADS, *_OTHER_READS, "memref.alloc", "memref.alloca", "llvm.alloca"})
_MAY_HOLD_SYMBOLS = (dialect.SymbolAttr, dialect.ArrayAttr, dialect.DictionaryAttr, dialect.OpaqueAttr)
_SYMBOL = re.compile(r'@"([^"]*)"|@([\w$.]+)')


class Slot(NamedTuple):
    """One operand, or one value that is passed to a successor."""

    holder: Operation | Successor
    position: int

    @property
    def values(self) -> list[Value]:
        return self.holder.operands if isinstance(self.holder, Operation) else self.holder.arguments

    @property
    def value(self) -> Value:
        return self.values[self.position]


class Channel(NamedTuple):
    """Results or block arguments, and the slots that feed them. They can only be dropped together."""

    receivers: Sequence[Value]
    senders: Sequence[Slot]


def block_of(node: Value | Operation | Block) -> Block:
    owner = node.owner if isinstance(node, Value) else node
    block = owner if isinstance(owner, Block) else owner.parent
    assert block
    return block


def outermost(block: Block) -> Block:
    """The highest entry block whose values are sure to be visible in this one."""
    while block.parent and is_structured(owner := block.parent.parent) and owner.parent:
        block = owner.parent
    return block.parent.entry if block.parent else block


def is_terminator(operation: Operation) -> bool:
    if operation.definition.is_known:
        return operation.has(traits.TERMINATOR)
    block, owner = operation.parent, operation.parent_operation
    is_last = block is not None and block.terminator is operation and not operation.results
    return is_last and owner is not None and not owner.has(traits.NO_TERMINATOR)


def is_structured(operation: Operation) -> bool:
    return operation.has(traits.STRUCTURED)


def has_effect(operation: Operation) -> bool:
    """Of itself, whatever its regions hold. An unknown operation is taken to be there for its results."""
    if is_terminator(operation) or is_structured(operation):
        return operation.definition.dialect == "linalg" and bool(operation.regions) and not operation.results
    if not operation.definition.is_known:
        return not operation.results
    return not operation.has(traits.PURE) and operation.name not in _REMOVABLE


def exits(region: Region) -> list[Operation]:
    """The terminators that hand values back to the region's owner."""
    ends = (block.terminator for block in region.blocks if block.operations)
    return [it for it in ends if is_terminator(it) and not it.successors and "unreachable" not in it.name]


def channels(operations: Iterable[Operation]) -> Iterator[Channel]:
    for operation in operations:
        for region in operation.regions:
            yield from _block_channels(region)
        if is_structured(operation) and operation.regions:
            yield from _region_channels(operation)


def _block_channels(region: Region) -> Iterator[Channel]:
    edges: dict[Block, list[Successor]] = {}
    for block in region.blocks:
        for edge in block.terminator.successors if block.operations else ():
            edges.setdefault(edge.block, []).append(edge)
    for block, incoming in edges.items():
        # An unknown terminator does not tell which of its operands it passes on.
        if all(len(edge.arguments) == len(block.arguments) for edge in incoming):
            for at, argument in enumerate(block.arguments):
                yield Channel([argument], [Slot(edge, at) for edge in incoming])


def _region_channels(operation: Operation) -> Iterator[Channel]:
    ends = [end for region in operation.regions for end in exits(region)]
    first, last = operation.regions[0].blocks, operation.regions[-1].blocks
    for at, result in enumerate(operation.results):
        if operation.has(traits.CARRIES_RESULTS):
            from_end = at - len(operation.results)
            senders = [Slot(operation, len(operation.operands) + from_end), Slot(ends[0], at)]
            yield Channel([result, first[0].arguments[from_end]], senders)
        elif operation.name == "scf.while":
            yield Channel([result, last[0].arguments[at]], [Slot(ends[0], 1 + at)])
        elif operation.has(traits.YIELDS_RESULTS):
            yield Channel([result], [Slot(end, at) for end in ends])
    for at, argument in enumerate(first[0].arguments if operation.name == "scf.while" else ()):
        yield Channel([argument], [Slot(operation, at), Slot(ends[1], at)])


def needed_by(roots: Iterable[Operation | Value], links: Sequence[Channel]) -> set[Operation | Value]:
    """What is only passed along a channel is needed only if one of its receivers is."""
    channel_of = {receiver: channel for channel in links for receiver in channel.receivers}
    passed = {slot for channel in links for slot in channel.senders}

    def needs(node: Operation | Value) -> Iterator[Operation | Value]:
        if isinstance(node, Value):
            if isinstance(node.owner, Operation):
                yield node.owner
            if channel := channel_of.get(node):
                yield from (*channel.receivers, *(slot.value for slot in channel.senders))
            return
        yield from (value for at, value in enumerate(node.operands) if (node, at) not in passed)
        for edge in node.successors:
            yield from (value for at, value in enumerate(edge.arguments) if (edge, at) not in passed)
        if owner := node.parent_operation:
            yield owner
        ends = (it.terminator for region in node.regions for it in region.blocks if it.operations)
        yield from filter(is_terminator, ends)

    return reachable(roots, needs)


def variant_property(operation: Operation) -> Choice | None:
    declared = map(operation.definition.property_named.get, ("predicate", "pred", "kind"))
    return next((it for it in declared if isinstance(it, Choice)), None)


def symbol_name(operation: Operation) -> str | None:
    name = operation.properties.get("sym_name") or operation.attributes.get("sym_name")
    return name.text if isinstance(name, dialect.StringAttr) else name if isinstance(name, str) else None


def symbol_properties(operation: Operation) -> list[str]:
    """The declared properties that name a symbol."""
    declared = operation.definition.property_named
    return [name for name in operation.properties if isinstance(declared.get(name), SymbolReference)]


def symbol_users(module: Module) -> dict[str, list[Operation]]:
    users: dict[str, list[Operation]] = {}
    for operation in dialect.walk(module):
        names = [operation.properties[name] for name in symbol_properties(operation)]
        for attribute in (*operation.properties.values(), *operation.attributes.values()):
            if isinstance(attribute, _MAY_HOLD_SYMBOLS):
                names += (quoted or bare for quoted, bare in _SYMBOL.findall(str(attribute)))
        for name in dict.fromkeys(names):
            users.setdefault(name, []).append(operation)
    return users
