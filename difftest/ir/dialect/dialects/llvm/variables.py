"""Global variables and constants."""

from collections.abc import Iterator
from itertools import islice, repeat
from typing import Any

from difftest.ir.dialect.attributes import (
    ArrayAttr,
    Attribute,
    DenseAttr,
    NumberAttr,
    OpaqueAttr,
    StringAttr,
    SymbolAttr,
)
from difftest.ir.dialect.core import Block, Module, Operation
from difftest.ir.dialect.declaration import OpDefinition, Symbols, require
from difftest.ir.dialect.dialects.common import (
    ALIGNMENT,
    check_alignment,
    require_modelled,
    require_types,
)
from difftest.ir.dialect.dialects.func import spell_keywords
from difftest.ir.dialect.dialects.llvm.shared import (
    FIRST_CLASS,
    LINKAGE,
    UNNAMED_ADDRESS,
    VISIBILITY,
    is_first_class,
)
from difftest.ir.dialect.dialects.llvm.types import (
    POINTER,
    AggregateType,
    ArrayType,
    initialiser,
)
from difftest.ir.dialect.dialects.ub import filling
from difftest.ir.dialect.interpreter.instance import Instance, Registers
from difftest.ir.dialect.interpreter.steps import step_of
from difftest.ir.dialect.interpreter.variables import Variable
from difftest.ir.dialect.properties import (
    Choice,
    IntegerProperty,
    Marker,
    Property,
    SymbolName,
    SymbolReference,
    TypeProperty,
)
from difftest.ir.dialect.strings import to_bytes
from difftest.ir.dialect.syntax.formats import Format, Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.traits import CONSTANT, ISOLATED, PURE, SINGLE_BLOCK, SYMBOL
from difftest.ir.dialect.types import (
    I8,
    I32,
    Fill,
    FloatType,
    IntegerType,
    Type,
    VectorType,
    element_count,
    width_of,
)
from difftest.ir.machine.pointers import Pointer
from difftest.ir.numerics.integers import sign_extend
from difftest.model.errors import UnsupportedError


class _Linkage(Choice):
    """Is always written, since the generic form of a global has no default for it."""

    def read(self, operation: Operation) -> object:
        return operation[self.name]


_KEYWORDS = (
    _Linkage(LINKAGE.name, LINKAGE.words, LINKAGE.mnemonic, default=LINKAGE.default),
    VISIBILITY,
    Marker("thread_local_", "thread_local"),
    UNNAMED_ADDRESS,
    Marker("constant"),
    SymbolName("sym_name"),
)


class _GlobalSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        for declared in _KEYWORDS:
            declared.parse_into(parser, operation)
        parser.expect("(")
        if not parser.sees(")"):
            operation.properties["value"] = parser.attribute()
        parser.expect(")")
        parser.refuse(operation, "comdat")
        parser.attributes(operation)
        value, region = operation["value"], operation.add_region()
        if isinstance(value, StringAttr) and not parser.sees(":"):
            operation.properties["global_type"] = _string_type(value)
            return
        parser.expect(":")
        operation.properties["global_type"] = parser.type()
        if parser.sees("{"):
            yield parser.region(region)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        yield f"{spell_keywords(operation, _KEYWORDS)}({operation['value'] or ''})"
        yield printer.attributes(operation, ("value", "global_type", *(each.name for each in _KEYWORDS)))
        yield f" : {operation['global_type']}"
        if operation.regions[0].blocks:
            yield " "
            yield printer.region(operation.regions[0])


def _string_type(string: StringAttr) -> Type:
    return ArrayType(len(to_bytes(string.text)), I8)


def _check_constant(value: Attribute, type_: Type) -> None:
    if isinstance(value, StringAttr):
        require(type_ is _string_type(value), f"the string has type {_string_type(value)}")
    elif isinstance(value, NumberAttr):
        # An integer may have been written with another type, such as index.
        is_float = isinstance(value.type, FloatType)
        fits = (
            width_of(type_) == width_of(value.type) and not type_.parts
            if is_float
            else isinstance(type_, IntegerType)
        )
        require(fits, f"{value} is not a value of type {type_}")
    elif isinstance(value, DenseAttr):
        count, element = 1, type_
        while isinstance(element, ArrayType | VectorType):
            count, element = count * element.count, element.element
        require(
            element is not type_ and count == element_count(value.type), f"the elements do not fill {type_}"
        )


def _verify_global(operation: Operation, symbols: Symbols) -> None:
    type_, blocks = operation["global_type"], operation.regions[0].blocks
    require(is_first_class(type_), "must have one of LLVM's types")
    check_alignment(operation)
    if operation["value"] is not None:
        require(not blocks, "cannot have both a value and a region")
        _check_constant(operation["value"], type_)
    for block in blocks:
        *steps, last = block.operations or [operation]
        require(last.name == "llvm.return" and not block.arguments, "its region must end in llvm.return")
        require_types(last.operands, (type_,), "the returned values")
        require(
            all(step.has(PURE) or not step.definition.is_known for step in steps),
            "its region cannot have effects",
        )


def _verify_address(operation: Operation, symbols: Symbols) -> None:
    symbols.find(
        operation["global_name"], "llvm.mlir.global", "llvm.func", "llvm.mlir.alias", "llvm.mlir.ifunc"
    )


def _constant(attribute: Attribute, type_: Type) -> Any:
    if isinstance(attribute, NumberAttr):
        width = width_of(attribute.type)
        return attribute.bits if width <= 1 else sign_extend(attribute.bits, width, width_of(type_))
    if isinstance(attribute, StringAttr):
        return to_bytes(attribute.text)
    if isinstance(attribute, DenseAttr):
        if isinstance(type_, ArrayType) and not any(attribute.elements):
            return Fill.ZERO
        bits = repeat(attribute.elements[0]) if len(attribute.elements) == 1 else iter(attribute.elements)
        return _from_elements(bits, type_)
    if (
        isinstance(attribute, ArrayAttr)
        and isinstance(type_, AggregateType)
        and len(attribute.items) == len(type_.members)
    ):
        return tuple(map(_constant, attribute.items, type_.members))
    for fill in Fill:
        if attribute == OpaqueAttr(f"#llvm.{fill.value}"):
            return type_.filled(fill)
    raise UnsupportedError("a constant of this kind", str(attribute)[:40])


def _from_elements(bits: Iterator[int], type_: Type) -> Any:
    if isinstance(type_, ArrayType):
        return tuple(_from_elements(bits, element) for element in type_.members)
    return tuple(islice(bits, type_.count)) if isinstance(type_, VectorType) else next(bits)


def _variable(symbol: Operation) -> Variable | None:
    type_, value, (region,) = symbol["global_type"], symbol["value"], symbol.regions
    if value is None and not region.blocks:
        return None
    require_modelled(type_)

    def initialise(instance: Instance, address: Pointer) -> None:
        initial = _evaluate(region.entry, instance) if value is None else _constant(value, type_)
        initialiser(type_, instance.memory)(address, initial)

    size, align = type_.layout[:2]
    padding = type_.layout.stride - size
    return Variable(size, padding, symbol["alignment"] or align, symbol["constant"], initialise)


def _evaluate(block: Block, instance: Instance) -> Any:
    registers: Registers = {}
    for operation in block.operations[:-1]:
        step_of(operation, instance)(registers)
    return registers[block.terminator.operands[0]]


def special_functions(module: Module, kind: str) -> list[str]:
    """The names of the "ctors" or the "dtors", by priority."""
    entries = [
        (priority.bits, symbol.name)
        for operation in module.body.operations
        if operation.name == f"llvm.mlir.global_{kind}"
        for symbol, priority in zip(operation[kind].items, operation["priorities"].items, strict=True)
    ]
    return [name for _, name in sorted(entries, key=lambda entry: entry[0])]


def _function_list(kind: str) -> OpDefinition:
    """The static constructors or destructors."""

    def verify(operation: Operation, symbols: Symbols) -> None:
        lists = [operation[name] for name in (kind, "priorities", "data")]
        require(all(isinstance(each, ArrayAttr) for each in lists), "takes three lists")
        require(len({len(each.items) for each in lists}) == 1, "its lists must be equally long")
        for function, priority in zip(lists[0].items, lists[1].items, strict=True):
            require(
                isinstance(function, SymbolAttr) and isinstance(priority, NumberAttr),
                "takes symbols and numbers",
            )
            symbols.find(function.name, "llvm.func")

    return OpDefinition(
        f"llvm.mlir.global_{kind}",
        properties=[Property(kind), Property("priorities"), Property("data")],
        syntax=Format(f"{kind} = ${kind} , priorities = $priorities , data = $data attr-dict"),
        verify=verify,
    )


OPERATIONS = [
    OpDefinition(
        "llvm.mlir.global",
        properties=[
            *_KEYWORDS,
            TypeProperty("global_type"),
            Property("value", optional=True),  # with neither this nor a region, the variable is only declared
            ALIGNMENT,
            IntegerProperty("addr_space", I32, default=0),
        ],
        traits=[ISOLATED, SYMBOL, SINGLE_BLOCK],
        regions=1,
        syntax=_GlobalSyntax(),
        verify=_verify_global,
        variable=_variable,
    ),
    OpDefinition(
        "llvm.mlir.addressof",
        results={"result": POINTER},
        properties=[SymbolReference("global_name")],
        traits=[PURE, CONSTANT],
        syntax=Format("$global_name attr-dict : type($result)"),
        verify=_verify_address,
        meaning=lambda op, instance: lambda: instance.address_of(op["global_name"]),
    ),
    OpDefinition(
        "llvm.mlir.constant",
        results={"result": FIRST_CLASS},
        properties=[Property("value")],
        traits=[PURE, CONSTANT],
        syntax=Format("( $value ) attr-dict : type($result)"),
        verify=lambda op, _: _check_constant(op["value"], op.result.type),
        meaning=lambda op, _: lambda: _constant(op["value"], op.result.type),
    ),
    filling("llvm.mlir.zero", Fill.ZERO),
    filling("llvm.mlir.undef", Fill.UNDEF),
    filling("llvm.mlir.poison", Fill.POISON),
    _function_list("ctors"),
    _function_list("dtors"),
    OpDefinition("llvm.module_flags", properties=[Property("flags")], syntax=Format("$flags attr-dict")),
]
