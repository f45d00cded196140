"""Operations hold regions, regions hold blocks, and blocks hold operations.

Read the lists freely, and change `operands`, `successors`, `flags` and `properties` in place. Add and remove
operations, blocks and regions through the methods, which keep the parents right.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from difftest.ir.dialect.attributes import Attribute
from difftest.ir.dialect.types import Type

if TYPE_CHECKING:
    from difftest.ir.dialect.declaration import OpDefinition, Trait


SEGMENT_SIZES = "operandSegmentSizes"  # the property that says how many operands each group has


class Value:
    """An operation's result or a block's argument."""

    __slots__ = ("owner", "type")

    def __init__(self, type_: Type, owner: Operation | Block) -> None:
        self.type = type_
        self.owner = owner

    def __repr__(self) -> str:
        return f"<{self.type} of {self.owner!r}>"


def types_of(values: Iterable[Value]) -> tuple[Type, ...]:
    return tuple([value.type for value in values])


class Successor:
    """A block, and the values for its arguments."""

    __slots__ = ("arguments", "block")

    def __init__(self, block: Block, arguments: Iterable[Value] = ()) -> None:
        self.block = block
        self.arguments = list(arguments)


class Operation:
    __slots__ = (
        "attributes",
        "definition",
        "flags",
        "operands",
        "parent",
        "place",
        "properties",
        "regions",
        "results",
        "successors",
    )

    def __init__(
        self,
        definition: OpDefinition,
        operands: Iterable[Value] = (),
        result_types: Iterable[Type] = (),
        properties: Mapping[str, Any] | None = None,
        flags: Iterable[str] = (),
        successors: Iterable[Successor] = (),
    ) -> None:
        self.definition = definition
        self.operands = list(operands)  # not those that are passed to successors
        self.results = [Value(type_, self) for type_ in result_types]
        self.successors = list(successors)
        self.regions: list[Region] = []
        # The declared attributes, as the plain Python values that their declarations name. One that has
        # its default value may be left out.
        self.properties: dict[str, Any] = dict(properties) if properties else {}
        self.flags = frozenset(flags)  # such as "nsw", "exact" or "nnan"; see `definition.flags`
        self.attributes: dict[str, Attribute] = {}  # those that the declaration does not know
        self.parent: Block | None = None
        self.place = ""  # "LINE:COLUMN", if it was read from text

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def result(self) -> Value:
        (result,) = self.results
        return result

    @property
    def parent_region(self) -> Region | None:
        return self.parent.parent if self.parent else None

    @property
    def parent_operation(self) -> Operation | None:
        region = self.parent_region
        return region.parent if region else None

    @property
    def uses(self) -> list[Value]:
        """The operands, then what is passed to each successor."""
        return self.operands + [value for successor in self.successors for value in successor.arguments]

    def __getitem__(self, name: str) -> Any:
        """A declared property's value, or else its default."""
        return self.properties.get(name, self.definition.property_named[name].default)

    def has(self, trait: Trait) -> bool:
        return trait in self.definition.traits

    def set_results(self, types: Iterable[Type]) -> None:
        self.results = [Value(type_, self) for type_ in types]

    def set_operand_groups(self, *groups: Sequence[Value]) -> None:
        """One group for each declared operand."""
        self.operands = [value for group in groups for value in group]
        if SEGMENT_SIZES in self.definition.property_named:
            self.properties[SEGMENT_SIZES] = tuple(map(len, groups))

    def add_region(self) -> Region:
        self.regions.append(Region(self))
        return self.regions[-1]

    def detach(self) -> None:
        if self.parent:
            self.parent.operations.remove(self)
        self.parent = None

    def __repr__(self) -> str:
        return f"<{self.name}{' at ' * bool(self.place)}{self.place}>"


class Block:
    __slots__ = ("arguments", "operations", "parent")

    def __init__(self, argument_types: Iterable[Type] = ()) -> None:
        self.arguments = [Value(type_, self) for type_ in argument_types]
        self.operations: list[Operation] = []
        self.parent: Region | None = None

    @property
    def terminator(self) -> Operation:
        return self.operations[-1]

    @property
    def successors(self) -> list[Block]:
        return [successor.block for last in self.operations[-1:] for successor in last.successors]

    def add_argument(self, type_: Type) -> Value:
        self.arguments.append(Value(type_, self))
        return self.arguments[-1]

    def append(self, operation: Operation) -> None:
        operation.parent = self
        self.operations.append(operation)

    def insert(self, index: int, operation: Operation) -> None:
        operation.parent = self
        self.operations.insert(index, operation)

    def set_operations(self, operations: Iterable[Operation]) -> None:
        self.operations = list(operations)
        for operation in self.operations:
            operation.parent = self

    def __repr__(self) -> str:
        return "<block>"


class Region:
    """Its first block is the entry. The parent's traits say whether it is a graph or an SSA region."""

    __slots__ = ("blocks", "parent")

    def __init__(self, parent: Operation) -> None:
        self.blocks: list[Block] = []
        self.parent = parent

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    def add_block(self, argument_types: Iterable[Type] = ()) -> Block:
        return self.append(Block(argument_types))

    def append(self, block: Block) -> Block:
        block.parent = self
        self.blocks.append(block)
        return block

    def set_blocks(self, blocks: Iterable[Block]) -> None:
        self.blocks = list(blocks)
        for block in self.blocks:
            block.parent = self


class Module:
    """A whole program: a `builtin.module` operation."""

    __slots__ = ("aliases", "operation")

    def __init__(self, operation: Operation, aliases: Mapping[str, str] | None = None) -> None:
        self.operation = operation
        # Definitions such as `#map = ...`, by name. Only opaque types and attributes still refer to them.
        self.aliases = dict(aliases or {})

    @property
    def body(self) -> Block:
        return self.operation.regions[0].entry

    def symbols(self) -> dict[str, Operation]:
        return symbols_of(self.operation)


def symbols_of(table: Operation) -> dict[str, Operation]:
    return {
        name: operation
        for block in table.regions[0].blocks
        for operation in block.operations
        if isinstance(name := operation.properties.get("sym_name"), str)
    }
