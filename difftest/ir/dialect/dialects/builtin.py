"""The module, and the cast that stands in for a conversion that is still to be done."""

from difftest.ir.dialect.constraints import ANY
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Dialect, OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.properties import StringProperty, SymbolName
from difftest.ir.dialect.syntax.formats import Format, Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.traits import GRAPH_REGIONS, ISOLATED, NO_TERMINATOR, PURE, SYMBOL_TABLE

_NAME = SymbolName("sym_name", optional=True)


class _ModuleSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        _NAME.parse_into(parser, operation)
        parser.attributes(operation, "attributes")
        region = operation.add_region()
        yield parser.region(region)
        if not region.blocks:
            region.add_block()

    def print(self, printer: Printer, operation: Operation) -> Printing:
        if (name := operation["sym_name"]) is not None:
            yield " " + _NAME.spell(name)
        yield printer.attributes(operation, ("sym_name",), "attributes") + " "
        yield printer.region(operation.regions[0])


def _verify_module(operation: Operation, symbols: Symbols) -> None:
    blocks = operation.regions[0].blocks
    require(blocks and not blocks[0].arguments, "needs one block, with no arguments")


DIALECT = Dialect(
    "builtin",
    [
        OpDefinition(
            "builtin.module",
            properties=[_NAME, StringProperty("sym_visibility", optional=True)],
            traits=[ISOLATED, SYMBOL_TABLE, GRAPH_REGIONS, NO_TERMINATOR],
            regions=1,
            syntax=_ModuleSyntax(),
            verify=_verify_module,
        ),
        OpDefinition(
            "builtin.unrealized_conversion_cast",
            operands={"inputs": Variadic(ANY)},
            results={"outputs": Variadic(ANY)},
            traits=[PURE],
            syntax=Format("(? $inputs : type($inputs) ?) to type($outputs) attr-dict"),
        ),
    ],
)
