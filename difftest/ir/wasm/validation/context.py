"""What code can refer to: a module's types and items, looked up with checks."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

from difftest.ir.wasm.instructions import Instr
from difftest.ir.wasm.module import Data, Element, ExternKind, Global, Memory, Module, Table
from difftest.ir.wasm.types import (
    ArrayType,
    Field,
    FuncType,
    Heap,
    HeapType,
    RefType,
    StorageType,
    StructType,
)
from difftest.ir.wasm.validation.signatures import StackEffect, signature
from difftest.ir.wasm.validation.subtyping import TypeRegistry
from difftest.model.errors import InvalidError

_Item = TypeVar("_Item")
_Composite = TypeVar("_Composite", FuncType, StructType, ArrayType)


def lookup(items: Sequence[_Item], index: int, what: str) -> _Item:
    if not 0 <= index < len(items):
        raise InvalidError(f"unknown {what} {index}")
    return items[index]


class Context:
    """Every method raises InvalidError for an index that is out of range or of the wrong kind."""

    def __init__(self, module: Module, registry: TypeRegistry | None = None) -> None:
        self.module = module
        self.registry = registry or TypeRegistry()
        self.type_ids = self.registry.register(module.types)  # equal for equivalent types

    def close_heap(self, heap: HeapType) -> HeapType:
        return heap if isinstance(heap, Heap) else lookup(self.type_ids, heap, "type")

    def close(self, type_: StorageType) -> StorageType:
        """The type in a form that means the same in every module of the registry."""
        return RefType(self.close_heap(type_.heap), type_.nullable) if isinstance(type_, RefType) else type_

    def is_subtype(self, type_: StorageType, other: StorageType) -> bool:
        return type_ is other or self.registry.is_subtype(self.close(type_), self.close(other))

    def are_subtypes(self, types: Sequence[StorageType], others: Sequence[StorageType]) -> bool:
        return len(types) == len(others) and all(map(self.is_subtype, types, others))

    def top(self, heap: HeapType) -> Heap:
        """The root of a heap type's hierarchy: any, func, extern or exn."""
        return self.registry.top(self.close_heap(heap))

    def signature(self, node: Instr) -> StackEffect:
        """The parameters and results of an instruction whose type depends on nothing in its function.

        That leaves out control, locals, `drop`, untyped `select`, and the operators that take any reference.
        """
        return signature(self, node)

    def _composite(self, index: int, kind: type[_Composite], what: str) -> _Composite:
        composite = lookup(self.module.types, index, "type").composite
        if not isinstance(composite, kind):
            raise InvalidError(f"type {index} is not {what} type")
        return composite

    def func_type(self, index: int) -> FuncType:
        return self._composite(index, FuncType, "a function")

    def struct_fields(self, index: int) -> tuple[Field, ...]:
        return self._composite(index, StructType, "a struct").fields

    def struct_field(self, index: int, field: int) -> Field:
        return lookup(self.struct_fields(index), field, "field")

    def array_element(self, index: int) -> Field:
        return self._composite(index, ArrayType, "an array").element

    def function_type_index(self, index: int) -> int:
        return lookup(self.module.functions, index, "function").type

    def tag_type(self, index: int) -> FuncType:
        return self.func_type(lookup(self.module.tags, index, "tag").type)

    def table(self, index: int) -> Table:
        return lookup(self.module.tables, index, "table")

    def memory(self, index: int) -> Memory:
        return lookup(self.module.memories, index, "memory")

    def global_(self, index: int) -> Global:
        return lookup(self.module.globals, index, "global")

    def element(self, index: int) -> Element:
        return lookup(self.module.elements, index, "element segment")

    def data(self, index: int) -> Data:
        return lookup(self.module.datas, index, "data segment")

    @cached_property
    def declared_functions(self) -> frozenset[int]:
        """Those that `ref.func` may name in a function's code."""
        nodes = (node for code in self.module.constant_expressions() for node in code)
        named = (node.args[0] for node in nodes if node.op.name == "ref.func")
        return frozenset({*named, *self.module.exported(ExternKind.FUNC).values()})
