"""Custom forms. Most are a Format, whose one description both reads and writes the text."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import OpDefinition, Variadic, require, split
from difftest.ir.dialect.syntax.parser import Name, Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.types import Type, spell_types

_VARIABLE = re.compile(r"\$(\w+)|type\(\$(\w+)\)")
_OPENERS = ("(", "[", "<")
_CLOSERS = (")", "]", ">", ",")


class Syntax(ABC):
    """What follows the operation's name. To read or write a region, yield `parser.region(...)` or
    `printer.region(...)`."""

    @abstractmethod
    def parse(self, parser: Parser, operation: Operation) -> Parsing | None:
        """Fills in the empty operation."""

    @abstractmethod
    def print(self, printer: Printer, operation: Operation) -> Printing:
        """Takes a valid operation."""

    def can_print(self, operation: Operation) -> bool:
        return True


@dataclass(slots=True)
class Draft:
    """What has been read of an operation, by declared name."""

    operation: Operation
    operands: dict[str, Sequence[Name]] = field(default_factory=dict)
    types: dict[str, Sequence[Type]] = field(default_factory=dict)


Groups = dict[str, Sequence[Value]]


@dataclass(frozen=True, slots=True)
class Directive:
    """A part of a Format. `parse` says whether the part was there, and `print` gives "" if it is not."""

    parse: Callable[[Parser, Draft], bool]
    print: Callable[[Printer, Operation, Groups], str]
    shows: tuple[str, ...] = ()  # the properties that need not be in the attribute dictionary
    is_literal: bool = False


class Format(Syntax):
    """Words with spaces between them:

    `$name` is an operand or a property, and `type($name)` the type of an operand or a result. `attr-dict`
    holds the other attributes, `signature` is `(operand types) -> result types`, and `^0` and `^1` are
    successors, and `region` is the one region. What is between `(?` and `?)` is left out when its first
    variable is absent. A word that names one of `directives` is that, and any other stands for itself.
    """

    def __init__(
        self, words: str, *, printed_if: Callable[[Operation], bool] = lambda _: True, **directives: Directive
    ) -> None:
        """Where `printed_if` is false, the generic form is printed instead."""
        self._printed_if = printed_if
        self._words = words.split()
        self._directives = directives
        self._compiled: dict[OpDefinition, list[Directive]] = {}

    def parse(self, parser: Parser, operation: Operation) -> Parsing | None:
        draft, parts = Draft(operation), self._parts(operation.definition)
        if _REGION in parts:
            return self._parse_around_region(parser, draft, parts)
        for part in parts:
            part.parse(parser, draft)
        self._finish(parser, draft)
        return None

    def _parse_around_region(self, parser: Parser, draft: Draft, parts: Sequence[Directive]) -> Parsing:
        for part in parts:
            if part is _REGION:
                yield parser.region(draft.operation.add_region())
            part.parse(parser, draft)
        self._finish(parser, draft)

    def _finish(self, parser: Parser, draft: Draft) -> None:
        operation, definition = draft.operation, draft.operation.definition
        known = draft.types
        for name in sorted(definition.operands, key=lambda name: name not in known):
            if name not in known and (names := draft.operands.get(name)):
                known[name] = [definition.infer(name, known, operation)] * len(names)
        operation.set_operand_groups(
            *(
                parser.resolve(draft.operands.get(name, ()), known.get(name, ()))
                for name in definition.operands
            )
        )
        for name, rule in definition.results.items():
            if name not in known and not isinstance(rule, Variadic):
                known[name] = [definition.infer(name, known, operation)]
        operation.set_results(type_ for name in definition.results for type_ in known.get(name, ()))

    def print(self, printer: Printer, operation: Operation) -> Printing:
        groups, parts = operation.definition.groups(operation), self._parts(operation.definition)
        pieces = [part.print(printer, operation, groups) for part in parts]
        if _REGION in parts:
            yield _joined(pieces[: parts.index(_REGION)]) + " "
            yield printer.region(operation.regions[0])
            del pieces[: parts.index(_REGION)]
        yield _joined(pieces)

    def can_print(self, operation: Operation) -> bool:
        return self._printed_if(operation)

    def _parts(self, definition: OpDefinition) -> list[Directive]:
        if definition not in self._compiled:
            shown = {word[1:] for word in self._words if word.startswith("$")}
            shown.update(name for directive in self._directives.values() for name in directive.shows)
            self._compiled[definition] = list(self._compile(iter(self._words), definition, shown))
        return self._compiled[definition]

    def _compile(
        self, words: Iterator[str], definition: OpDefinition, shown: set[str]
    ) -> Iterator[Directive]:
        special = {
            "attr-dict": _dictionary(shown),
            "signature": _SIGNATURE,
            "region": _REGION,
            "^0": _successor(0),
            "^1": _successor(1),
        }
        special |= self._directives
        for word in words:
            variable = _VARIABLE.fullmatch(word)
            if word == "?)":
                return
            if word == "(?":
                first = next(words)
                yield _optional(first, list(self._compile(chain([first], words), definition, shown)))
            elif not variable:
                yield special.get(word) or _literal(word)
            elif variable[2]:
                yield _types(variable[2], definition)
            elif variable[1] in definition.operands:
                yield _operands(variable[1], definition)
            else:
                yield _property(variable[1], definition)


def _joined(pieces: Sequence[str]) -> str:
    """Each piece gets a space before it, except around brackets."""
    text = ""
    for piece in filter(None, pieces):
        is_attached = (piece == "(" or piece[0] == "[") and not text.endswith((":", ",", "="))
        text += piece if is_attached or piece.startswith(_CLOSERS) or text.endswith(_OPENERS) else " " + piece
    return text


def _literal(token: str) -> Directive:
    def parse(parser: Parser, draft: Draft) -> bool:
        parser.expect(token)
        return True

    return Directive(parse, lambda printer, operation, groups: token, is_literal=True)


def _optional(first_word: str, parts: Sequence[Directive]) -> Directive:
    first, *rest = parts
    anchor = next(part for part in parts if not part.is_literal)

    def parse(parser: Parser, draft: Draft) -> bool:
        is_present = parser.accept(first_word) if first.is_literal else first.parse(parser, draft)
        for part in rest if is_present else ():
            part.parse(parser, draft)
        return is_present

    def print_(printer: Printer, operation: Operation, groups: Groups) -> str:
        if not anchor.print(printer, operation, groups):
            return ""
        return _joined([part.print(printer, operation, groups) for part in parts]).lstrip()

    return Directive(parse, print_)


def _operands(name: str, definition: OpDefinition) -> Directive:
    rule = definition.operands[name]

    def parse(parser: Parser, draft: Draft) -> bool:
        if not isinstance(rule, Variadic):
            draft.operands[name] = [parser.operand()]
        elif parser.sees_operand():
            draft.operands[name] = [parser.operand()] if rule.most == 1 else parser.operands()
        return name in draft.operands

    return Directive(parse, lambda printer, operation, groups: printer.values(groups[name]))


def _types(name: str, definition: OpDefinition) -> Directive:
    is_variadic = isinstance({**definition.operands, **definition.results}[name], Variadic)

    def parse(parser: Parser, draft: Draft) -> bool:
        draft.types[name] = parser.types() if is_variadic else [parser.type()]
        return True

    return Directive(parse, lambda printer, operation, groups: spell_types(types_of(groups[name])))


def _property(name: str, definition: OpDefinition) -> Directive:
    declared = definition.property_named[name]

    def print_(printer: Printer, operation: Operation, groups: Groups) -> str:
        value = declared.read(operation)
        return "" if value is None else declared.spell(value)

    return Directive(lambda parser, draft: declared.parse_into(parser, draft.operation), print_)


def _dictionary(shown: set[str]) -> Directive:
    def parse(parser: Parser, draft: Draft) -> bool:
        parser.attributes(draft.operation)
        return True

    return Directive(parse, lambda printer, operation, groups: printer.attributes(operation, shown).lstrip())


def _parse_signature(parser: Parser, draft: Draft) -> bool:
    signature, definition = parser.function_type(), draft.operation.definition
    require(
        len(signature.params) == sum(map(len, draft.operands.values())), "needs one type for each operand"
    )
    draft.types |= split(definition.operands, signature.params, "operands")
    draft.types |= split(definition.results, signature.results, "results")
    return True


def _successor(index: int) -> Directive:
    def parse(parser: Parser, draft: Draft) -> bool:
        draft.operation.successors.append(parser.successor())
        return True

    return Directive(parse, lambda printer, operation, groups: printer.successor(operation.successors[index]))


_REGION = Directive(lambda parser, draft: True, lambda printer, operation, groups: "")
_SIGNATURE = Directive(
    _parse_signature,
    lambda printer, operation, groups: printer.signature(operation.operands, operation.results),
)
