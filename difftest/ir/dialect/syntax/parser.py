"""Reads operations, blocks and regions.

Whatever can hold a region is a generator, which yields the generator for each nested part. One loop runs
them all, so the depth of the code costs no Python stack.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from difftest.ir.dialect.attributes import Attribute, DenseArrayAttr
from difftest.ir.dialect.core import Block, Module, Operation, Region, Successor, Value
from difftest.ir.dialect.declaration import OpDefinition, Violation, require
from difftest.ir.dialect.syntax.attribute_parser import AttributeParser
from difftest.ir.dialect.syntax.type_parser import SIGIL_NAME
from difftest.ir.dialect.traits import ISOLATED, TERMINATOR
from difftest.ir.dialect.types import Type
from difftest.ir.language import MLIR_SOURCE_NAME
from difftest.model.errors import InvalidError, UnsupportedError

if TYPE_CHECKING:
    from difftest.ir.dialect.context import Context

Parsing = Iterator["Parsing"]

_SUFFIX = r"(?:[0-9]+|[-\w$.]+)"
_VALUE = re.compile(rf"(%{_SUFFIX})(?:#([0-9]{{1,9}}))?")
_RESULTS = re.compile(rf"(%{_SUFFIX})(?:\s*:\s*([0-9]{{1,9}}))?")
_ASSIGNMENT = re.compile(rf"(?>%{_SUFFIX}(?::[0-9]+)?,?\s*)++=")
_LABEL = re.compile(rf"\^{_SUFFIX}")
_ORIGIN = re.compile(rf'loc\("{re.escape(MLIR_SOURCE_NAME)}":([0-9]+:[0-9]+)')
_SEGMENTS = ("operandSegmentSizes", "case_operand_segments", "op_bundle_sizes")


class Name(NamedTuple):
    """A value as the text mentions it."""

    text: str
    position: int


@dataclass(slots=True)
class _Values:
    """The names of one isolated operation."""

    defined: dict[str, Value] = field(default_factory=dict)
    awaited: dict[str, tuple[Value, int]] = field(default_factory=dict)  # used, and not yet defined


@dataclass(slots=True)
class _Scope:
    """The names of one region."""

    values: list[str] = field(default_factory=list)
    blocks: dict[str, tuple[Block, int]] = field(default_factory=dict)


class Parser(AttributeParser):
    def __init__(self, text: str, context: Context) -> None:
        super().__init__(text, context.types)
        self.context = context
        self._values = _Values()
        self._scope = _Scope()
        self._alias_texts: dict[str, str] = {}
        self._top = Block()

    def module(self) -> Module:
        """Operations at the top are wrapped in a module, unless they are one module."""
        implicit = Operation(self.context.operations["builtin.module"])
        implicit.add_region().append(self._top)
        stack = [self._file()]
        while stack:
            part = next(stack[-1], None)
            if part is None:
                stack.pop()
            else:
                stack.append(part)
        operations = self._top.operations
        if len(operations) == 1 and operations[0].name == implicit.name:
            only = operations[0]
            if len(only.regions) == 1 and only.regions[0].blocks:
                only.detach()
                return Module(only, self._alias_texts)
        return Module(implicit, self._alias_texts)

    def _file(self) -> Parsing:
        while not self.is_at_end:
            if self.sees(("#", "!")):
                self._alias()
            elif self.sees("{-#"):
                raise UnsupportedError("file metadata", self.place())
            else:
                yield self._operation(self._top)
        self._check_blocks()
        self._check_values()

    def _alias(self) -> None:
        name = self.take(SIGIL_NAME, "an alias")
        if name in self._alias_texts:
            raise self.error(f"{name} is defined twice")
        self.expect("=")
        start = self.position
        if name[0] == "!":
            self.type_aliases[name] = self.define_alias(self.type)
        else:
            self.attribute_aliases[name] = self.define_alias(self.attribute)
        self._alias_texts[name] = self.since(start)

    def _operation(self, block: Block) -> Parsing:
        start = self.position
        names = self._result_names()
        is_generic = self.sees('"')
        operation = Operation(self._generic_definition() if is_generic else self._custom_definition())
        operation.place = self.place(start)
        block.append(operation)
        syntax = operation.definition.syntax
        try:
            yield from (
                syntax.parse(self, operation) if syntax and not is_generic else self._generic(operation)
            ) or ()
        except Violation as violation:
            raise InvalidError(f"{operation.name}: {violation}", operation.place) from None
        if origin := _ORIGIN.match(self.text, self.position):
            operation.place = origin[1]
        self.skip_location()
        named = sum(count for _, count in names)
        if names and named != len(operation.results):
            raise self.error(
                f"{operation.name} has {len(operation.results)} results, but {named} are named", start
            )
        index = 0
        for name, count in names:
            for number in range(count):
                numbered = Name(f"{name.text}#{number}", name.position) if number else name
                operation.results[index] = self._define(numbered, operation.results[index])
                index += 1

    def _result_names(self) -> list[tuple[Name, int]]:
        def group() -> tuple[Name, int]:
            found = self.match(_RESULTS)
            if not found or (found[2] and not int(found[2])):
                raise self.expected("a result's name")
            return Name(found[1], found.start()), int(found[2] or 1)

        if not self.sees("%"):
            return []
        names = self.separated(group)
        self.expect("=")
        return names

    def _generic_definition(self) -> OpDefinition:
        name = self.string()
        if not name:
            raise self.error("an operation needs a name")
        return self.context.operations.get(name) or OpDefinition.unknown(name)

    def _custom_definition(self) -> OpDefinition:
        start = self.position
        if not self.text[start : start + 1].isalpha():
            raise self.expected("an operation")
        name, known = self.word(), self.context.operations
        definition = known.get(name) or known.get(f"builtin.{name}") or known.get(f"func.{name}")
        if not definition and "." not in name:
            raise self.error(f"unknown operation {name!r}", start)
        if not definition or not definition.syntax:
            raise UnsupportedError(
                name, f"its custom form, at {self.place(start)}; the generic form can be read"
            )
        return definition

    def _generic(self, operation: Operation) -> Parsing:
        names = self.enclosed("(", self.operand)
        if self.sees("["):
            operation.successors = [Successor(block) for block in self.enclosed("[", self._block_reference)]
        properties: dict[str, Attribute] = {}
        if self.accept("<"):
            properties = self.dictionary()
            self.expect(">")
        if self.accept("("):
            yield self.region(operation.add_region())
            while self.accept(","):
                yield self.region(operation.add_region())
            self.expect(")")
        attributes = self.dictionary() if self.sees("{") else {}
        self.expect(":")
        signature = self.function_type()
        operation.operands = self.resolve(names, signature.params)
        operation.set_results(signature.results)
        if operation.definition.is_known:
            _hand_out_successor_operands(operation, attributes | properties)
            self.set_attributes(operation, attributes | properties)
        else:
            operation.properties, operation.attributes = properties, attributes

    def set_attributes(self, operation: Operation, attributes: Mapping[str, Attribute]) -> None:
        for name, attribute in attributes.items():
            if declared := operation.definition.property_named.get(name):
                declared.write(operation, declared.decode(attribute))
            elif name not in _SEGMENTS or not operation.definition.segments:
                operation.attributes[name] = attribute

    def attributes(self, operation: Operation, keyword: str = "") -> None:
        """An optional dictionary, after its keyword if it has one."""
        if self.accept(keyword) if keyword else self.sees("{"):
            self.set_attributes(operation, self.dictionary())

    def skip_location(self) -> None:
        if self.accept("loc"):
            self.skip_brackets()

    def refuse(self, operation: Operation, *keywords: str) -> None:
        """Turns down a part of an operation's syntax that is not modelled."""
        if keyword := self.accept_word(keywords):
            raise UnsupportedError(f"{operation.name} {keyword}", self.place())

    def operand(self) -> Name:
        found = self.match(_VALUE)
        if not found:
            raise self.expected("a value")
        return Name(f"{found[1]}#{int(found[2])}" if found[2] and int(found[2]) else found[1], found.start())

    def sees_operand(self) -> bool:
        """As opposed to the results of the next operation."""
        return self.sees("%") and not _ASSIGNMENT.match(self.text, self.position)

    def operands(self) -> list[Name]:
        return self.separated(self.operand) if self.sees("%") else []

    def typed_operands(self) -> list[Value]:
        """`%a, %b : i32, f32`, or nothing."""
        names = self.operands()
        if names:
            self.expect(":")
        return self.resolve(names, self.types()) if names else []

    def argument(self) -> tuple[Name, Type]:
        name = self.operand()
        self.expect(":")
        type_ = self.type()
        self.skip_location()
        return name, type_

    def resolve(self, names: Sequence[Name], types: Sequence[Type]) -> list[Value]:
        if len(names) != len(types):
            raise self.error(f"there are {len(names)} operands, but {len(types)} types", self.end_of_token)
        return list(map(self.value, names, types))

    def value(self, name: Name, type_: Type) -> Value:
        value = self._values.defined.get(name.text)
        if value is None:
            value, _ = self._values.awaited.setdefault(name.text, (Value(type_, self._top), name.position))
        self._check_type(name, value.type, type_)
        return value

    def _check_type(self, name: Name, has: Type, used_as: Type) -> None:
        if has is not used_as:
            raise InvalidError(
                f"{name.text} has type {has}, but is used as {used_as}", self.place(name.position)
            )

    def _define(self, name: Name, value: Value) -> Value:
        """Gives the object that earlier uses already hold, if there were any."""
        if name.text in self._values.defined:
            raise InvalidError(f"{name.text} is defined twice", self.place(name.position))
        if name.text in self._values.awaited:
            awaited, position = self._values.awaited.pop(name.text)
            self._check_type(Name(name.text, position), value.type, awaited.type)
            awaited.owner, value = value.owner, awaited
        self._values.defined[name.text] = value
        self._scope.values.append(name.text)
        return value

    def successor(self) -> Successor:
        successor = Successor(self._block_reference())
        if self.accept("("):
            successor.arguments = self.typed_operands()
            self.expect(")")
        return successor

    def _block_reference(self) -> Block:
        start = self.position
        return self._scope.blocks.setdefault(self.take(_LABEL, "a block"), (Block(), start))[0]

    def region(
        self, region: Region, arguments: Sequence[tuple[Name, Type]] = (), terminator: str = ""
    ) -> Parsing:
        """`arguments` are the entry block's, if they are already named. `terminator` may be left out."""
        outer_values, outer_scope, self._scope = self._values, self._scope, _Scope()
        is_isolated = region.parent.has(ISOLATED)
        if is_isolated:
            self._values = _Values()
        self.expect("{")
        if arguments and self.sees("^"):
            raise self.error("the entry block cannot have a label, since its arguments are already named")
        if arguments or not self.sees(("}", "^")):
            self._add_arguments(region.add_block(), arguments)
        while not self.accept("}"):
            if self.sees("^"):
                self._block_header(region)
            else:
                yield self._operation(region.blocks[-1])
        if terminator:
            self._end_with(region, terminator)
        self._check_blocks()
        if is_isolated:
            self._check_values()
        for name in self._scope.values:
            del self._values.defined[name]
        self._values, self._scope = outer_values, outer_scope

    def _block_header(self, region: Region) -> None:
        start, block = self.position, self._block_reference()
        if block.parent:
            raise InvalidError(f"{self.since(start)} is defined twice", self.place(start))
        self._add_arguments(region.append(block), self.enclosed("(", self.argument) if self.sees("(") else ())
        self.expect(":")

    def _add_arguments(self, block: Block, arguments: Sequence[tuple[Name, Type]]) -> None:
        block.arguments = [self._define(name, Value(type_, block)) for name, type_ in arguments]

    def _end_with(self, region: Region, terminator: str) -> None:
        block = region.blocks[-1] if region.blocks else region.add_block()
        if not block.operations or not block.terminator.has(TERMINATOR):
            block.append(Operation(self.context.operations[terminator]))
            block.terminator.place = self.place(self.end_of_token - 1)

    def _check_blocks(self) -> None:
        for label, (block, position) in self._scope.blocks.items():
            if not block.parent:
                raise InvalidError(f"{label} is not a block of this region", self.place(position))

    def _check_values(self) -> None:
        for name, (_, position) in self._values.awaited.items():
            raise InvalidError(f"{name} is not defined here", self.place(position))


def _hand_out_successor_operands(operation: Operation, attributes: Mapping[str, Attribute]) -> None:
    """The generic form lists them with the other operands, and gives the size of each group."""
    if not operation.successors or operation.definition.successors == 0:
        return
    own = len(operation.definition.operands)
    passed, operation.operands = operation.operands[own:], operation.operands[:own]
    groups, cases = (attributes.get(name) for name in _SEGMENTS[:2])
    sizes = list(groups.elements[own:]) if isinstance(groups, DenseArrayAttr) else [len(passed)]
    if isinstance(cases, DenseArrayAttr):
        sizes[1:] = cases.elements
    is_consistent = len(sizes) == len(operation.successors) and sum(sizes) == len(passed)
    require(is_consistent, "the segment sizes do not fit the operands and the successors")
    start = 0
    for successor, size in zip(operation.successors, sizes, strict=True):
        successor.arguments, start = passed[start : start + size], start + size
