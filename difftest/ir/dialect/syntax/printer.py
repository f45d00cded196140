"""Writes operations, blocks and regions. As in the parser, nested parts are generators that one loop runs."""

from collections.abc import Container, Iterable, Iterator, Sequence

from difftest.ir.dialect.attributes import Attribute, DenseArrayAttr, spell_dictionary
from difftest.ir.dialect.core import (
    SEGMENT_SIZES,
    Block,
    Module,
    Operation,
    Region,
    Successor,
    Value,
    types_of,
)
from difftest.ir.dialect.strings import quote
from difftest.ir.dialect.syntax.type_parser import SIGIL_NAME
from difftest.ir.dialect.traits import ISOLATED
from difftest.ir.dialect.types import I32, spell_results, spell_types

Printing = Iterator["str | Printing"]

_DEEPEST_INDENT = 32  # or the text would grow with the square of the depth


class Printer:
    """Values and blocks are numbered afresh, so equal programs give equal text."""

    def __init__(self, *, generic: bool) -> None:
        self._generic = generic
        self._names: dict[Value, str] = {}
        self._labels: dict[Block, str] = {}
        self._next_number = self._depth = 0

    def module(self, module: Module) -> str:
        """The module's own line is left out where it says nothing."""
        root, top = module.operation, module.body.operations
        is_needed = (
            self._generic or root.properties or root.attributes or [op.name for op in top] == [root.name]
        )
        pieces = []
        for operation in [root] if is_needed else top:
            stack = [self._operation(operation)]
            while stack:
                piece = next(stack[-1], None)
                if piece is None:
                    stack.pop()
                elif isinstance(piece, str):
                    pieces.append(piece)
                else:
                    stack.append(piece)
            pieces.append("\n")
        return _with_aliases("".join(pieces), module)

    def value(self, value: Value) -> str:
        if value not in self._names:
            self._names[value] = f"%{self._next_number}"
            self._next_number += 1
        return self._names[value]

    def values(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.value, values))

    def typed_values(self, values: Sequence[Value]) -> str:
        return f"{self.values(values)} : {spell_types(types_of(values))}" if values else ""

    def argument(self, value: Value) -> str:
        return f"{self.value(value)}: {value.type}"

    def successor(self, successor: Successor) -> str:
        passed = f"({self.typed_values(successor.arguments)})" if successor.arguments else ""
        return self._label(successor.block) + passed

    def signature(self, operands: Sequence[Value], results: Sequence[Value]) -> str:
        return f"({spell_types(types_of(operands))}) -> {spell_results(types_of(results))}"

    def attributes(self, operation: Operation, shown: Container[str] = (), keyword: str = "") -> str:
        """What the custom form has not already shown, with a space before it; or nothing."""
        entries = _encoded_properties(operation, shown) | operation.attributes
        if SEGMENT_SIZES in operation.properties:
            entries.pop(SEGMENT_SIZES, None)
        return f" {keyword}{' ' * bool(keyword)}{spell_dictionary(entries)}" if entries else ""

    def new_line(self, deeper: int = 0) -> str:
        return "\n" + "  " * min(self._depth + deeper, _DEEPEST_INDENT)

    def region(self, region: Region, *, entry_is_named: bool = False, terminator: str = "") -> Printing:
        """A `terminator` that passes nothing is left out."""
        self._labels.update({block: f"^bb{index}" for index, block in enumerate(region.blocks)})
        yield "{"
        for index, block in enumerate(region.blocks):
            if index or (block.arguments and not entry_is_named) or (self._generic and not block.operations):
                arguments = f"({', '.join(map(self.argument, block.arguments))})" if block.arguments else ""
                yield f"{self.new_line()}{self._label(block)}{arguments}:"
            self._depth += 1
            for operation in block.operations:
                if operation.name != terminator or operation.operands or operation.attributes:
                    yield self.new_line()
                    yield self._operation(operation)
            self._depth -= 1
        yield self.new_line() + "}"

    def _label(self, block: Block) -> str:
        return self._labels.get(block, "^missing")

    def _operation(self, operation: Operation) -> Printing:
        if operation.results:
            yield f"{self.values(operation.results)} = "
        number, syntax = self._next_number, operation.definition.syntax
        if syntax and not self._generic and syntax.can_print(operation):
            yield operation.name
            yield from syntax.print(self, operation)
        else:
            yield from self._generic_form(operation)
        if operation.regions and operation.has(ISOLATED) and not self._generic:
            self._next_number = number

    def _generic_form(self, operation: Operation) -> Printing:
        definition, uses = operation.definition, operation.uses
        yield f"{quote(operation.name)}({self.values(uses)})"
        if operation.successors:
            yield f"[{', '.join(self._label(successor.block) for successor in operation.successors)}]"
        properties = _encoded_properties(operation) if definition.is_known else dict(operation.properties)
        for name, sizes in (definition.segments(operation) if definition.segments else {}).items():
            properties[name] = DenseArrayAttr(tuple(sizes), I32)
        if properties:
            yield f" <{spell_dictionary(properties)}>"
        for index, region in enumerate(operation.regions):
            yield ", " if index else " ("
            yield self.region(region)
        yield ")" * bool(operation.regions)
        if operation.attributes:
            yield " " + spell_dictionary(operation.attributes)
        yield " : " + self.signature(uses, operation.results)


def _encoded_properties(operation: Operation, shown: Container[str] = ()) -> dict[str, Attribute]:
    return {
        declared.name: declared.encode(value, operation)
        for declared in operation.definition.properties
        if declared.name not in shown and (value := declared.read(operation)) is not None
    }


def _with_aliases(text: str, module: Module) -> str:
    """Keeps the definitions that the text still needs. Each refers only to earlier ones."""
    needed = set(SIGIL_NAME.findall(text)) if module.aliases else set()
    lines = []
    for name, definition in reversed(module.aliases.items()):
        if name in needed:
            needed.update(SIGIL_NAME.findall(definition))
            lines.append(f"{name} = {definition}\n")
    return "".join(reversed(lines)) + text
