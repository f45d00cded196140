"""Functions, calls and returns."""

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
    require_types,
)
from difftest.ir.dialect.interpreter.control import (
    Call,
    Planner,
)
from difftest.ir.dialect.interpreter.instance import Registers, Step
from difftest.ir.dialect.properties import Flag, StringProperty, SymbolName, SymbolReference, TypeProperty
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format, Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.syntax.signatures import (
    SIGNATURE_ATTRIBUTE_NAMES,
    SIGNATURE_ATTRIBUTES,
    check_signature_attributes,
    parse_signature,
    spell_parameters,
    spell_signature,
)
from difftest.ir.dialect.traits import CONSTANT, FUNCTION, ISOLATED, PURE, SYMBOL, TERMINATOR, has_parent
from difftest.ir.dialect.types import FunctionType
from difftest.ir.machine.stops import Undefined
from difftest.model.errors import UnsupportedError

VISIBILITIES = ("public", "private", "nested")
_NAME = SymbolName("sym_name")
_FUNCTION = Constraint("a function", lambda type_: isinstance(type_, FunctionType))


class _FunctionSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        if visibility := parser.accept_word(VISIBILITIES):
            operation.properties["sym_visibility"] = visibility
        _NAME.parse_into(parser, operation)
        signature = parse_signature(parser, operation)
        require(not signature.variadic, "cannot be variadic")
        operation.properties["function_type"] = signature.type
        parser.attributes(operation, "attributes")
        region = operation.add_region()
        if parser.sees("{"):
            yield parser.region(region, signature.arguments)
            require(region.blocks, "its body cannot be empty")

    def print(self, printer: Printer, operation: Operation) -> Printing:
        if visibility := operation["sym_visibility"]:
            yield " " + visibility
        params = spell_parameters(printer, operation)
        yield " " + _NAME.spell(operation["sym_name"])
        yield spell_signature(operation, params, operation["function_type"].results)
        shown = ("sym_name", "sym_visibility", "function_type", *SIGNATURE_ATTRIBUTE_NAMES)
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


def _verify_return(operation: Operation, symbols: Symbols) -> None:
    assert operation.parent_operation
    require_types(
        operation.operands, operation.parent_operation["function_type"].results, "the returned values"
    )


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
        function = planner.instance.memory.function_at(registers[pointer])
        assert isinstance(function, Operation)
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


DIALECT = Dialect(
    "func",
    [
        OpDefinition(
            "func.func",
            properties=[
                _NAME,
                TypeProperty("function_type", FunctionType),
                StringProperty("sym_visibility", optional=True),
                *SIGNATURE_ATTRIBUTES,
            ],
            traits=[ISOLATED, SYMBOL, FUNCTION],
            regions=1,
            syntax=_FunctionSyntax(),
            verify=_verify_function,
        ),
        OpDefinition(
            "func.return",
            operands={"values": Variadic(ANY)},
            traits=[TERMINATOR, has_parent("func.func")],
            syntax=Format("attr-dict (? $values : type($values) ?)"),
            verify=_verify_return,
            control=returning,
        ),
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
            results={"result": _FUNCTION},
            properties=[SymbolReference("value")],
            traits=[PURE, CONSTANT],
            syntax=Format("attr-dict $value : type($result)"),
            verify=_verify_constant,
            meaning=lambda op, instance: lambda: instance.address_of(op["value"]),
        ),
    ],
)
