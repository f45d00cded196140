"""The custom forms of the structured operations."""

from difftest.ir.dialect.attributes import ArrayAttr, Attribute, DictionaryAttr, StringAttr, spell_dictionary
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import Violation, require
from difftest.ir.dialect.dialects.linalg.bodies import YIELDING
from difftest.ir.dialect.dialects.linalg.structure import StructuredDefinition, scalar_of, structure_of
from difftest.ir.dialect.properties import Property
from difftest.ir.dialect.shaped import TensorType
from difftest.ir.dialect.syntax.formats import Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.types import spell_results
from difftest.model.errors import UnsupportedError


def _parse_operands(parser: Parser, operation: Operation) -> int:
    """Gives the number of inputs."""
    groups: list[list[Value]] = []
    for keyword in ("ins", "outs"):
        groups.append([])
        if parser.accept(keyword):
            parser.expect("(")
            groups[-1] = parser.typed_operands()
            parser.expect(")")
    operation.set_operand_groups(*groups)
    return len(groups[0])


def _spell_operands(printer: Printer, operation: Operation) -> str:
    inputs, operands = structure_of(operation).inputs, operation.operands
    groups = {"ins": operands[:inputs], "outs": operands[inputs:]}
    return "".join(f" {word}({printer.typed_values(values)})" for word, values in groups.items() if values)


def _parse_results(parser: Parser, operation: Operation) -> None:
    if parser.accept("->"):
        operation.set_results(parser.result_types())


def _spell_results(operation: Operation) -> str:
    return f" -> {spell_results(types_of(operation.results))}" if operation.results else ""


def _parse_assigned(parser: Parser, operation: Operation, declared: Property, *, is_generic: bool) -> None:
    if parser.accept(declared.name):
        parser.expect("=")
        declared.write(
            operation, declared.decode(parser.attribute()) if is_generic else declared.parse(parser)
        )


def _add_implied_body(operation: Operation) -> None:
    definition = operation.definition
    assert isinstance(definition, StructuredDefinition) and definition.body
    for declared in definition.properties:
        require(
            declared.name in operation.properties or not declared.is_required, f"needs its {declared.name}"
        )
    require(operation.operands, "needs an output")
    operation.add_region()
    definition.body(operation)


class GenericSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        traits = parser.attribute()
        if not isinstance(traits, DictionaryAttr):
            raise Violation("needs a dictionary with its indexing maps and iterator types")
        parser.set_attributes(operation, dict(traits.entries))
        _parse_operands(parser, operation)
        if parser.accept("attrs"):
            parser.expect("=")
            parser.attributes(operation)
        yield parser.region(operation.add_region())
        _parse_results(parser, operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        traits: dict[str, Attribute] = {
            "indexing_maps": ArrayAttr(operation["indexing_maps"]),
            "iterator_types": ArrayAttr(tuple(map(StringAttr, operation["iterator_types"]))),
        }
        traits |= {name: StringAttr(operation[name]) for name in ("doc", "library_call") if operation[name]}
        yield f" {spell_dictionary(traits)}{_spell_operands(printer, operation)}"
        yield printer.attributes(operation, traits, "attrs =") + " "
        yield printer.region(operation.regions[0])
        yield _spell_results(operation)


class NamedSyntax(Syntax):
    def __init__(self, *leading: Property) -> None:
        """Those properties come first, as `name = value`."""
        self._leading = leading

    def parse(self, parser: Parser, operation: Operation) -> None:
        for declared in self._leading:
            _parse_assigned(parser, operation, declared, is_generic=True)
        if parser.accept("<"):
            parser.attributes(operation)
            parser.expect(">")
        parser.attributes(operation)
        _parse_operands(parser, operation)
        _parse_results(parser, operation)
        _add_implied_body(operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        for declared in self._leading:
            if (value := operation.properties.get(declared.name)) is not None:
                yield f" {declared.name} = {declared.encode(value, operation)}"
        yield printer.attributes(operation, [declared.name for declared in self._leading])
        yield _spell_operands(printer, operation) + _spell_results(operation)


class DestinationSyntax(Syntax):
    """Of `map`, `reduce`, `transpose` and `broadcast`, whose results follow from their outputs."""

    def __init__(self, *trailing: Property, has_body: bool = False) -> None:
        self._trailing = trailing
        self._has_body = has_body

    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        payload = self._parse_payload(parser) if self._has_body and parser.accept("{") else None
        parser.attributes(operation)
        inputs = _parse_operands(parser, operation)
        for declared in self._trailing:
            _parse_assigned(parser, operation, declared, is_generic=False)
        parser.attributes(operation)
        operation.set_results(
            it for it in types_of(operation.operands[inputs:]) if isinstance(it, TensorType)
        )
        if payload:
            _add_payload(operation, payload, inputs)
        elif self._has_body:
            yield parser.region(operation.add_region(), parser.enclosed("(", parser.argument))
        else:
            _add_implied_body(operation)

    def _parse_payload(self, parser: Parser) -> Operation:
        """`{ arith.addf }` stands for a body of that one operation."""
        name = parser.name()
        if name not in parser.context.operations:
            raise UnsupportedError(name, parser.place())
        payload = Operation(parser.context.operations[name])
        parser.attributes(payload)
        parser.expect("}")
        return payload

    def print(self, printer: Printer, operation: Operation) -> Printing:
        yield _spell_operands(printer, operation)
        yield from (f" {each.name} = {each.spell(operation[each.name])}" for each in self._trailing)
        yield printer.attributes(operation, [each.name for each in self._trailing])
        if self._has_body:
            yield f" ({', '.join(map(printer.argument, operation.regions[0].entry.arguments))}) "
            yield printer.region(operation.regions[0], entry_is_named=True)


def _add_payload(operation: Operation, payload: Operation, inputs: int) -> None:
    require(len(operation.operands) > inputs, "needs an output")
    block = operation.add_region().add_block(map(scalar_of, operation.operands))
    *elements, output = block.arguments
    payload.operands = [output, *elements] if operation.name == "linalg.reduce" else elements
    payload.set_results([output.type])
    block.set_operations([payload, Operation(YIELDING, payload.results)])
