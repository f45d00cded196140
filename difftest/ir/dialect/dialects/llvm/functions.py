"""Functions and calls, which may be variadic or go through a pointer."""

from collections.abc import Mapping, Sequence

from difftest.ir.dialect.core import Operation, types_of
from difftest.ir.dialect.declaration import OpDefinition, Symbols, Variadic, Violation, require
from difftest.ir.dialect.dialects.common import (
    handing_back,
    require_types,
)
from difftest.ir.dialect.dialects.func import (
    FunctionSyntax,
    calling,
    returning,
    spell_keywords,
    verify_body,
    verify_return,
)
from difftest.ir.dialect.dialects.llvm.shared import (
    FAST_MATH,
    FIRST_CLASS,
    LINKAGE,
    UNNAMED_ADDRESS,
    VISIBILITY,
    is_first_class,
)
from difftest.ir.dialect.dialects.llvm.types import (
    POINTER,
    LLVMFunctionType,
)
from difftest.ir.dialect.dialects.ub import unreachable
from difftest.ir.dialect.properties import Choice, SymbolName, SymbolReference, TypeProperty
from difftest.ir.dialect.syntax.formats import Syntax
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.syntax.signatures import (
    SIGNATURE_ATTRIBUTE_NAMES,
    SIGNATURE_ATTRIBUTES,
    ParsedSignature,
    check_signature_attributes,
    parse_signature,
    spell_signature,
)
from difftest.ir.dialect.traits import FUNCTION, ISOLATED, SYMBOL
from difftest.ir.dialect.types import Type

_NAME = SymbolName("sym_name")
_CALLEE = SymbolReference("callee", optional=True)  # without it, the first operand points to the callee
_VARIADIC_TYPE = TypeProperty("var_callee_type", LLVMFunctionType, optional=True)
_CONVENTION = Choice("CConv", ("ccc", "fastcc", "coldcc", "tailcc"), "llvm.cconv", default="ccc")
_TAIL = Choice("TailCallKind", ("none", "tail", "musttail", "notail"), "llvm.tailcallkind", default="none")
_FUNCTION_KEYWORDS = (LINKAGE, VISIBILITY, UNNAMED_ADDRESS, _CONVENTION, _NAME)
_CALL_KEYWORDS = (_CONVENTION, _TAIL, _CALLEE)


class _FunctionSyntax(FunctionSyntax):
    def function_type(self, parser: Parser, operation: Operation, signature: ParsedSignature) -> Type:
        require(len(signature.type.results) <= 1, "has at most one result")
        parser.refuse(operation, "comdat", "vscale_range")
        return LLVMFunctionType(signature.type.params, signature.type.results, signature.variadic)


class _CallSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> None:
        for declared in _CALL_KEYWORDS:
            declared.parse_into(parser, operation)
        pointer = [parser.operand()] if operation["callee"] is None else []
        args = parser.enclosed("(", parser.operand)
        if parser.accept("vararg"):
            parser.expect("(")
            _VARIADIC_TYPE.parse_into(parser, operation)
            parser.expect(")")
        parser.attributes(operation)
        parser.expect(":")
        if pointer:
            operation.operands = parser.resolve(pointer, [parser.type()])
            parser.expect(",")
        signature = parse_signature(parser, operation).type
        operation.operands += parser.resolve(args, signature.params)
        operation.set_results(signature.results)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        is_indirect = operation["callee"] is None
        args = operation.operands[is_indirect:]
        yield spell_keywords(operation, _CALL_KEYWORDS)
        yield f"{' ' * is_indirect}{printer.values(operation.operands[:is_indirect])}({printer.values(args)})"
        if variadic := operation["var_callee_type"]:
            yield f" vararg({variadic})"
        shown = (*(each.name for each in (*_CALL_KEYWORDS, _VARIADIC_TYPE)), *SIGNATURE_ATTRIBUTE_NAMES)
        yield f"{printer.attributes(operation, shown)} : {f'{POINTER}, ' * is_indirect}"
        yield spell_signature(operation, [value.type.text for value in args], types_of(operation.results))
        yield "" if operation.results else " -> ()"


def _verify_function(operation: Operation, symbols: Symbols) -> None:
    require(all(map(is_first_class, operation["function_type"].parts)), "takes and gives only LLVM's types")
    is_external = operation["linkage"] in ("external", "extern_weak")
    require(operation.regions[0].blocks or is_external, "a declaration must have external linkage")
    verify_body(operation)


def _verify_call(operation: Operation, symbols: Symbols) -> None:
    name, variadic = operation["callee"], operation["var_callee_type"]
    args = operation.operands[name is None :]
    check_signature_attributes(operation, len(args), len(operation.results))
    require(not variadic or variadic.variadic, "var_callee_type must be variadic")
    if name is None:
        require_types(operation.operands[:1], (POINTER,), "the operands that name the callee")
        signature = variadic or LLVMFunctionType(types_of(args), types_of(operation.results))
    else:
        signature = symbols.find(name, "llvm.func").properties.get("function_type")
    if not isinstance(signature, LLVMFunctionType):
        raise Violation(f"@{name} has no function type")
    require(variadic or not signature.variadic, "a call of a variadic function needs var_callee_type")
    fixed = args[: len(signature.params)] if signature.variadic else args
    require_types(fixed, signature.params, "the arguments")
    require_types(operation.results, signature.results, "the results")


def without_bundles(operation: Operation) -> Mapping[str, Sequence[int]]:
    return {"operandSegmentSizes": (len(operation.operands), 0), "op_bundle_sizes": ()}


OPERATIONS = [
    OpDefinition(
        "llvm.func",
        properties=[
            *_FUNCTION_KEYWORDS,
            TypeProperty("function_type", LLVMFunctionType),
            *SIGNATURE_ATTRIBUTES,
        ],
        traits=[ISOLATED, SYMBOL, FUNCTION],
        regions=1,
        syntax=_FunctionSyntax(*_FUNCTION_KEYWORDS),
        verify=_verify_function,
    ),
    handing_back("llvm.return", returning, most=1, verify=verify_return),
    OpDefinition(
        "llvm.call",
        operands={"operands": Variadic(FIRST_CLASS)},
        results={"result": Variadic(FIRST_CLASS, most=1)},
        properties=[*_CALL_KEYWORDS, _VARIADIC_TYPE, FAST_MATH, *SIGNATURE_ATTRIBUTES],
        syntax=_CallSyntax(),
        verify=_verify_call,
        control=calling,
        segments=without_bundles,
    ),
    unreachable("llvm.unreachable"),
]
