"""Validates a module's types, items and segments."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from difftest.ir.wasm.instructions import InstrSeq, Label
from difftest.ir.wasm.module import (
    Data,
    Element,
    Export,
    ExternKind,
    Function,
    Global,
    Memory,
    Module,
    Table,
    Tag,
)
from difftest.ir.wasm.operators import OPERATORS, Family
from difftest.ir.wasm.types import (
    I32,
    ArrayType,
    CompositeType,
    Field,
    FuncType,
    RefType,
    StructType,
    TypeDef,
    ValType,
)
from difftest.ir.wasm.validation.code import CodeChecker
from difftest.ir.wasm.validation.context import Context, lookup
from difftest.ir.wasm.validation.signatures import require, require_subtype
from difftest.model.errors import InputError

_Item = TypeVar("_Item")

EXTENDED_CONSTANTS = frozenset(
    OPERATORS[f"{type_}.{name}"] for type_ in ("i32", "i64") for name in ("add", "sub", "mul")
)
_OTHER_CONSTANTS = """global.get ref.null ref.func ref.i31 any.convert_extern extern.convert_any
    struct.new struct.new_default array.new array.new_default array.new_fixed"""
_CONSTANTS = EXTENDED_CONSTANTS | {
    op for op in OPERATORS.values() if op.family is Family.CONST or op.name in _OTHER_CONSTANTS.split()
}


def validate(module: Module) -> None:
    """Raises InvalidError, with a place such as "function 3, instruction 7 (i32.add)"."""
    checker = _ModuleChecker(Context(module))
    for kind in ExternKind:
        defined = [not item.imported for item in module.items(kind)]
        require(defined == sorted(defined), f"an imported {kind} comes after a defined one")
    _check_each("type", module.types, checker.type_definition)
    _check_each("table", module.tables, checker.table)
    _check_each("memory", module.memories, checker.memory)
    _check_each("tag", module.tags, checker.tag)
    _check_each("global", enumerate(module.globals), checker.global_)
    _check_each("export", module.exports, checker.export)
    _check_each("element segment", module.elements, checker.element)
    _check_each("data segment", module.datas, checker.data)
    _check_each("function", module.functions, checker.function)
    if module.start is not None:
        type_ = module.func_type(checker.context.function_type_index(module.start))
        require(type_ == FuncType(), "the start function must take and give nothing")


def _check_each(what: str, items: Iterable[_Item], check: Callable[[_Item], None]) -> None:
    for index, item in enumerate(items):
        try:
            check(item)
        except InputError as error:
            raise type(error)(
                error.cause, ", ".join(filter(None, [f"{what} {index}", error.place]))
            ) from None


def _check_limits(item: Table | Memory, bound: int) -> None:
    require(item.maximum is None or item.minimum <= item.maximum, "the minimum is above the maximum")
    require(max(item.minimum, item.maximum or 0) <= bound, f"its size must be at most {bound}")


class _ModuleChecker:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.module = context.module
        self.imported_globals = sum(bool(each.imported) for each in self.module.globals)
        self.export_names: set[str] = set()

    def type_definition(self, definition: TypeDef) -> None:
        if definition.supertype is not None:
            parent = self.module.types[definition.supertype]
            require(not parent.final, "its supertype is final")
            require(self.extends(definition.composite, parent.composite), "it does not match its supertype")

    def extends(self, child: CompositeType, parent: CompositeType) -> bool:
        are_subtypes = self.context.are_subtypes
        if isinstance(child, FuncType) and isinstance(parent, FuncType):
            return are_subtypes(parent.params, child.params) and are_subtypes(child.results, parent.results)
        if isinstance(child, StructType) and isinstance(parent, StructType):
            long_enough = len(child.fields) >= len(parent.fields)
            return long_enough and all(map(self.field_extends, child.fields, parent.fields))
        if isinstance(child, ArrayType) and isinstance(parent, ArrayType):
            return self.field_extends(child.element, parent.element)
        return False

    def field_extends(self, child: Field, parent: Field) -> bool:
        if child.mutable != parent.mutable or not self.context.is_subtype(child.type, parent.type):
            return False
        return not child.mutable or self.context.is_subtype(parent.type, child.type)

    def constant(self, code: InstrSeq, type_: ValType, visible_globals: int | None = None) -> None:
        for node in code:
            require(node.op in _CONSTANTS, f"{node.op.mnemonic} is not allowed in a constant expression")
            if node.op.name == "global.get":
                (index,) = node.args
                require(visible_globals is None or index < visible_globals, f"unknown global {index}")
                require(not self.context.global_(index).mutable, "a constant cannot read a mutable global")
        CodeChecker(self.context, FuncType((), (type_,)), (), Label()).check(code)

    def table(self, table: Table) -> None:
        self.context.close(table.element)
        _check_limits(table, (1 << table.address.bits) - 1)
        if table.init is not None:
            self.constant(table.init, table.element, self.imported_globals)
        else:
            require(table.imported or table.element.nullable, "type mismatch: it needs an initial value")

    def memory(self, memory: Memory) -> None:
        _check_limits(memory, 1 << (16 if memory.address is I32 else 48))
        require(not memory.shared or memory.maximum is not None, "a shared memory must have a maximum")

    def tag(self, tag: Tag) -> None:
        require(not self.context.func_type(tag.type).results, "a tag's type must have no results")

    def global_(self, entry: tuple[int, Global]) -> None:
        index, global_ = entry
        self.context.close(global_.type)
        require(not (global_.shared and isinstance(global_.type, RefType)), "its type cannot be shared")
        if not global_.imported:
            self.constant(global_.init, global_.type, index)

    def export(self, export: Export) -> None:
        lookup(self.module.items(export.kind), export.item, export.kind)
        require(export.name not in self.export_names, f"duplicate export name {export.name!r}")
        self.export_names.add(export.name)

    def element(self, element: Element) -> None:
        self.context.close(element.type)
        for item in element.items:
            self.constant(item, element.type)
        if element.offset is not None:
            table = self.context.table(element.table)
            require_subtype(self.context, element.type, table.element)
            self.constant(element.offset, table.address)

    def data(self, data: Data) -> None:
        if data.offset is not None:
            self.constant(data.offset, self.context.memory(data.memory).address)

    def function(self, function: Function) -> None:
        type_ = self.context.func_type(function.type)
        for local in set(function.locals):
            self.context.close(local)
        if not function.imported:
            CodeChecker(self.context, type_, function.locals, function.label).check(function.body)
