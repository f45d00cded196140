"""Functions, calls and returns."""

from collections.abc import Iterable

from difftest.ir.dialect.constraints import ANY
from difftest.ir.dialect.core import Operation, types_of
from difftest.ir.dialect.declaration import (
    Constraint,
    Dialect,
    OpDefinition,
    Symbols,
    Variadic,
    Violation,
    require,
)
from difftest.ir.dialect.dialects.common import (
    handing_back,
    require_types,
)
from difftest.ir.dialect.interpreter.control import (
    Call,
    Planner,
)
from difftest.ir.dialect.interpreter.instance import Registers, Step
from difftest.ir.dialect.properties import (
    Flag,
    Property,
    StringProperty,
    SymbolName,
    SymbolReference,
    TypeProperty,
)
from difftest.ir.dialect.syntax.attribute_parser import AttributeParser
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format, Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.syntax.signatures import (
    SIGNATURE_ATTRIBUTE_NAMES,
    SIGNATURE_ATTRIBUTES,
    ParsedSignature,
    check_signature_attributes,
    parse_signature,
    spell_parameters,
    spell_signature,
)
from difftest.ir.dialect.traits import CONSTANT, FUNCTION, ISOLATED, PURE, SYMBOL
from difftest.ir.dialect.types import FunctionType, Type
from difftest.ir.machine.stops import Undefined
from difftest.model.errors import UnsupportedError

VISIBILITIES = ("public", "private", "nested")
_NAME = SymbolName("sym_name")
_FUNCTION = Constraint("a function", lambda type_: isinstance(type_, FunctionType))


def spell_keywords(operation: Operation, properties: Iterable[Property]) -> str:
    """Those that are present, each after a space."""
    values = ((declared, declared.read(operation)) for declared in properties)
    return "".join(f" {declared.spell(value)}" for declared, value in values if value is not None)


class _Visibility(StringProperty):
    """Is a bare word before a function's name."""

    def parse(self, parser: AttributeParser) -> str | None:
        return parser.accept_word(VISIBILITIES)

    def spell(self, value: str) -> str:
        return value


class FunctionSyntax(Syntax):
    def __init__(self, *keywords: Property) -> None:
        """The last of the keywords is the name."""
        self._keywords = keywords

    def function_type(self, parser: Parser, operation: Operation, signature: ParsedSignature) -> Type:
        require(not signature.variadic, "cannot be variadic")
        return signature.type

    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        for declared in self._keywords:
            declared.parse_into(parser, operation)
        signature = parse_signature(parser, operation)
        operation.properties["function_type"] = self.function_type(parser, operation, signature)
        parser.attributes(operation, "attributes")
        region = operation.add_region()
        if parser.sees("{"):
            yield parser.region(region, signature.arguments)
            require(region.blocks or operation.name != "func.func", "its body cannot be empty")

    def print(self, printer: Printer, operation: Operation) -> Printing:
        type_, params = operation["function_type"], spell_parameters(printer, operation)
        yield spell_keywords(operation, self._keywords)
        yield spell_signature(operation, params, type_.results, variadic=getattr(type_, "variadic", False))
        shown = ("function_type", *(each.name for each in self._keywords), *SIGNATURE_ATTRIBUTE_NAMES)
        yield printer.attributes(operation, shown, "attributes")
        if operation.regions[0].blocks:
            yield " "
            yield printer.region(operation.regions[0], entry_is_named=True)


def verify_body(function: Operation) -> None:
    signature = function["function_type"]
    check_signature_attributes(function, len(signature.params), len(signature.results))
    for entry in function.regions[0].blocks[:1]:
        require_types(entry.arguments, signature.params, "the entry block's arguments")


def _verify_function(operation: Operation, symbols: Symbols) -> None:
    visibility = operation["sym_visibility"] or "public"
    require(visibility in VISIBILITIES, f"the visibility must be one of {', '.join(VISIBILITIES)}")
    require(operation.regions[0].blocks or visibility != "public", "a declaration cannot be public")
    verify_body(operation)


def verify_return(operation: Operation, symbols: Symbols) -> None:
    owner = operation.parent_operation
    if owner and owner.name == f"{operation.definition.dialect}.func":
        require_types(operation.operands, owner["function_type"].results, "the returned values")


def _signature_of(name: str, symbols: Symbols) -> FunctionType:
    signature = symbols.find(name, "func.func").properties.get("function_type")
    if not isinstance(signature, FunctionType):
        raise Violation(f"@{name} has no function type")
    return signature


def _verify_call(operation: Operation, symbols: Symbols) -> None:
    signature = _signature_of(operation["callee"], symbols)
    require_types(operation.operands, signature.params, "the arguments")
    require_types(operation.results, signature.results, "the results")


def _verify_indirect_call(operation: Operation, symbols: Symbols) -> None:
    callee, *args = operation.operands
    expected = FunctionType(types_of(args), types_of(operation.results))
    require(callee.type is expected, f"the callee must have type {expected}")


def _verify_constant(operation: Operation, symbols: Symbols) -> None:
    signature = _signature_of(operation["value"], symbols)
    require(operation.result.type is signature, f"the result must have type {signature}")


def returning(operation: Operation, planner: Planner) -> Step:
    owner, operands = operation.parent_operation, operation.operands
    if not owner or owner.name != f"{operation.definition.dialect}.func":
        raise UnsupportedError(f"{operation.name} outside its function's own body")
    return lambda registers: [registers[operand] for operand in operands]


def calling(operation: Operation, planner: Planner) -> Step:
    name, then, operands = operation.properties.get("callee"), planner.after[operation], operation.operands
    if name is not None:
        callee = planner.instance.symbols[name]
        return lambda registers: Call(callee, [registers[each] for each in operands], operation, then)
    pointer, *arguments = operands
    given, wanted = types_of(arguments), types_of(operation.results)

    def call_indirectly(registers: Registers) -> Call:
        function = planner.instance.function_at(registers[pointer])
        signature = function["function_type"]
        # Old C calls a function without a prototype as if it were variadic, so only the arguments count.
        fixed = given[: len(signature.params)] if getattr(signature, "variadic", False) else given
        if fixed != signature.params or wanted != signature.results:
            raise Undefined("call of a function of another type")
        return Call(function, [registers[each] for each in arguments], operation, then)

    return call_indirectly


def _parse_callee_type(parser: Parser, draft: Draft) -> bool:
    signature = parser.function_type()
    draft.types |= {"callee": [signature], "arguments": signature.params, "results": signature.results}
    return True


_VISIBILITY = _Visibility("sym_visibility", optional=True)
DIALECT = Dialect(
    "func",
    [
        OpDefinition(
            "func.func",
            properties=[
                _NAME,
                TypeProperty("function_type", FunctionType),
                _VISIBILITY,
                *SIGNATURE_ATTRIBUTES,
            ],
            traits=[ISOLATED, SYMBOL, FUNCTION],
            regions=1,
            syntax=FunctionSyntax(_VISIBILITY, _NAME),
            verify=_verify_function,
        ),
        handing_back("func.return", returning, "func.func", verify=verify_return),
        OpDefinition(
            "func.call",
            operands={"arguments": Variadic(ANY)},
            results={"results": Variadic(ANY)},
            properties=[SymbolReference("callee"), Flag("no_inline", "no_inline")],
            syntax=Format("$callee ( $arguments ) attr-dict : signature"),
            verify=_verify_call,
            control=calling,
        ),
        OpDefinition(
            "func.call_indirect",
            feature="indirect-calls",
            operands={"callee": _FUNCTION, "arguments": Variadic(ANY)},
            results={"results": Variadic(ANY)},
            syntax=Format(
                "$callee ( $arguments ) attr-dict : callee_type",
                callee_type=Directive(_parse_callee_type, lambda _, op, groups: op.operands[0].type.text),
            ),
            verify=_verify_indirect_call,
            control=calling,
        ),
        OpDefinition(
            "func.constant",
            feature="indirect-calls",
            results={"result": _FUNCTION},
            properties=[SymbolReference("value")],
            traits=[PURE, CONSTANT],
            syntax=Format("attr-dict $value : type($result)"),
            verify=_verify_constant,
            meaning=lambda op, instance: lambda: instance.address_of(op["value"]),
        ),
    ],
)
