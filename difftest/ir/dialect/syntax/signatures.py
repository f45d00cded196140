"""The parameter and result lists of functions and calls, where each type may carry attributes."""

from collections.abc import Sequence
from typing import NamedTuple

from difftest.ir.dialect.attributes import ArrayAttr, DictionaryAttr
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import require
from difftest.ir.dialect.properties import Property
from difftest.ir.dialect.syntax.parser import Name, Parser
from difftest.ir.dialect.syntax.printer import Printer
from difftest.ir.dialect.types import FunctionType, Type, spell_results

SIGNATURE_ATTRIBUTES = (Property("arg_attrs", optional=True), Property("res_attrs", optional=True))
SIGNATURE_ATTRIBUTE_NAMES = tuple(each.name for each in SIGNATURE_ATTRIBUTES)


class ParsedSignature(NamedTuple):
    type: FunctionType
    arguments: list[tuple[Name, Type]]  # empty if the parameters have no names
    variadic: bool


class _Entry(NamedTuple):
    name: Name | None
    type: Type
    attributes: DictionaryAttr


def parse_signature(parser: Parser, operation: Operation) -> ParsedSignature:
    listed = parser.enclosed("(", lambda: None if parser.accept("...") else _entry(parser))
    params, results = [entry for entry in listed if entry], []
    if parser.accept("->"):
        bare = None if parser.sees("(") else _Entry(None, parser.type(), DictionaryAttr())
        results = [bare] if bare else parser.enclosed("(", lambda: _entry(parser))
    arguments = [(entry.name, entry.type) for entry in params if entry.name]
    if None in listed[:-1] or len(arguments) not in (0, len(params)):
        raise parser.error("either all parameters have names or none has, and '...' comes last")
    for name, entries in zip(SIGNATURE_ATTRIBUTE_NAMES, (params, results), strict=True):
        if any(entry.attributes.entries for entry in entries):
            operation.properties[name] = ArrayAttr(tuple(entry.attributes for entry in entries))
    type_ = FunctionType(tuple(entry.type for entry in params), tuple(entry.type for entry in results))
    return ParsedSignature(type_, arguments, None in listed)


def _entry(parser: Parser) -> _Entry:
    name = parser.operand() if parser.sees("%") else None
    if name:
        parser.expect(":")
    type_ = parser.type()
    attributes = parser.dictionary() if parser.sees("{") else {}
    parser.skip_location()
    return _Entry(name, type_, DictionaryAttr(tuple(attributes.items())))


def spell_signature(
    operation: Operation, params: Sequence[str], results: Sequence[Type], *, variadic: bool = False
) -> str:
    """Leaves out the arrow if there are no results."""
    text = f"({', '.join(_with_attributes(params, operation['arg_attrs']) + ['...'] * variadic)})"
    if operation["res_attrs"] and results:
        spelled = _with_attributes([each.text for each in results], operation["res_attrs"])
        return f"{text} -> ({', '.join(spelled)})"
    return f"{text} -> {spell_results(tuple(results))}" if results else text


def spell_parameters(printer: Printer, function: Operation) -> list[str]:
    blocks = function.regions[0].blocks
    if blocks:
        return [printer.argument(value) for value in blocks[0].arguments]
    return [type_.text for type_ in function["function_type"].params]


def _with_attributes(items: Sequence[str], attributes: ArrayAttr | None) -> list[str]:
    if not attributes:
        return list(items)
    return [f"{item} {each}".removesuffix(" {}") for item, each in zip(items, attributes.items, strict=True)]


def check_signature_attributes(operation: Operation, params: int, results: int) -> None:
    for name, count in zip(SIGNATURE_ATTRIBUTE_NAMES, (params, results), strict=True):
        if (array := operation[name]) is not None:
            is_list = isinstance(array, ArrayAttr) and all(
                isinstance(each, DictionaryAttr) for each in array.items
            )
            require(is_list and len(array.items) == count, f"'{name}' must hold {count} dictionaries")
