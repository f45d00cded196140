"""A module's functions, globals, constructors and destructors."""

import math
from collections.abc import Callable

from difftest.ir import dialect, llvm
from difftest.ir.dialect import Operation
from difftest.ir.llvm.module import CONSTRUCTORS, DESTRUCTORS
from difftest.lowerings.dialect_to_llvm.bodies import BodyLowering
from difftest.lowerings.dialect_to_llvm.calls import byval_attributes, convention_of
from difftest.lowerings.dialect_to_llvm.initializers import evaluate
from difftest.lowerings.dialect_to_llvm.types import constant_of, lower_type, signature_of
from difftest.model.errors import UnsupportedError

_STRUCTOR = llvm.StructType([llvm.I32, llvm.PTR, llvm.PTR])


def lower_module(source: dialect.Module) -> llvm.Module:
    symbols = _SymbolLowering()
    definitions = [symbols.visit(operation) for operation in source.body.operations]
    for define in definitions:
        define()
    return symbols.module


def _name(symbol: Operation) -> str:
    name: str = symbol["sym_name"]
    if not name or "\0" in name or name.startswith("llvm."):
        raise UnsupportedError("a symbol's name that LLVM does not allow", name)
    return name


def _linkage(symbol: Operation, *, is_defined: bool) -> str:
    linkage, visibility = symbol.properties.get("linkage"), symbol.properties.get("sym_visibility")
    if not is_defined:
        return "extern_weak" if linkage == "extern_weak" else "external"
    return (
        "internal" if linkage in ("private", "internal") or visibility not in (None, "public") else "external"
    )


class _SymbolLowering(dialect.Visitor[Callable[[], None]]):
    """Declares a symbol, and gives the step that defines it once all the others are declared."""

    def __init__(self) -> None:
        self.module = llvm.Module()

    def visit_func_func(self, operation: Operation) -> Callable[[], None]:
        (body,) = operation.regions
        linkage = _linkage(operation, is_defined=bool(body.blocks))
        signature = signature_of(operation["function_type"])
        function = self.module.add_function(_name(operation), signature, linkage=linkage)
        function.convention = convention_of(operation)
        if "no_inline" in operation.attributes:
            function.attributes = frozenset({"noinline"})
        for index, attributes in byval_attributes(operation).items():
            function.args[index].attributes = attributes

        def define() -> None:
            if body.blocks:
                BodyLowering(llvm.Builder(self.module, function)).run(body)

        return define

    visit_llvm_func = visit_func_func

    def _variable(self, operation: Operation, type: llvm.Type, *, is_defined: bool) -> llvm.GlobalVariable:
        variable = self.module.globals[operation["sym_name"]] = llvm.GlobalVariable(
            _name(operation),
            type,
            constant=operation["constant"],
            linkage=_linkage(operation, is_defined=is_defined),
            align=operation["alignment"] or 0,
        )
        return variable

    def visit_memref_global(self, operation: Operation) -> Callable[[], None]:
        memref, initial = operation["type"], operation["initial_value"]
        type = llvm.ArrayType(lower_type(memref.element), math.prod(memref.shape))
        variable = self._variable(operation, type, is_defined=initial is not None)
        variable.align = max(variable.align, type.default_layout.align)

        def define() -> None:
            if initial is not None:
                variable.initializer = (
                    llvm.Undef(type) if initial == dialect.UNIT else constant_of(initial, type)
                )

        return define

    def visit_llvm_mlir_global(self, operation: Operation) -> Callable[[], None]:
        if operation["addr_space"]:
            raise UnsupportedError("a global in another address space")
        type, value, (region,) = lower_type(operation["global_type"]), operation["value"], operation.regions
        variable = self._variable(operation, type, is_defined=value is not None or bool(region.blocks))

        def define() -> None:
            if value is not None:
                variable.initializer = constant_of(value, type)
            elif region.blocks:
                variable.initializer = evaluate(self.module, region.entry)

        return define

    def visit_llvm_module_flags(self, operation: Operation) -> Callable[[], None]:
        return lambda: None

    def visit_llvm_mlir_global_ctors(self, operation: Operation) -> Callable[[], None]:
        return lambda: self._add_structors(CONSTRUCTORS, operation["ctors"], operation["priorities"])

    def visit_llvm_mlir_global_dtors(self, operation: Operation) -> Callable[[], None]:
        return lambda: self._add_structors(DESTRUCTORS, operation["dtors"], operation["priorities"])

    def _add_structors(self, table: str, symbols: dialect.ArrayAttr, priorities: dialect.ArrayAttr) -> None:
        earlier = self.module.globals.pop(table, None)
        listed = earlier and earlier.initializer
        rows = list(listed.elements) if isinstance(listed, llvm.AggregateConstant) else []
        for symbol, priority in zip(symbols.items, priorities.items, strict=True):
            assert isinstance(symbol, dialect.SymbolAttr)
            fields = constant_of(priority, llvm.I32), self.module.functions[symbol.name], llvm.NULL
            rows.append(llvm.AggregateConstant(_STRUCTOR, fields))
        if rows:
            initializer = llvm.AggregateConstant(llvm.ArrayType(_STRUCTOR, len(rows)), tuple(rows))
            self.module.add_global(table, initializer, linkage="appending")
