"""Makes an instance of a valid module, from its imports."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from difftest.ir.wasm.instructions import InstrSeq
from difftest.ir.wasm.interpreter.actions import span
from difftest.ir.wasm.interpreter.machine import run
from difftest.ir.wasm.interpreter.memory import LinearMemory
from difftest.ir.wasm.interpreter.prepare import prepare
from difftest.ir.wasm.interpreter.steps import Slot
from difftest.ir.wasm.interpreter.store import (
    SLOT_BYTES,
    Extern,
    FunctionInstance,
    GlobalInstance,
    Instance,
    Store,
    TableInstance,
    TagInstance,
    default_value,
)
from difftest.ir.wasm.module import (
    PAGE_BYTES,
    ExternKind,
    Function,
    Global,
    Import,
    Item,
    Memory,
    Module,
    Table,
    Tag,
)
from difftest.ir.wasm.operators import Family
from difftest.ir.wasm.types import FuncType, ValType
from difftest.ir.wasm.validation import Context
from difftest.model.errors import DifftestError
from difftest.model.outcomes import Trap

# Takes the instance that is being made, and an import's name and declaration.
Resolver: TypeAlias = Callable[[Instance, Import, Item], Extern | None]

# An initial value may name functions and globals.
_ALLOCATION_ORDER = ExternKind.FUNC, ExternKind.GLOBAL, ExternKind.TABLE, ExternKind.MEMORY, ExternKind.TAG


class LinkError(DifftestError):
    pass


def instantiate(store: Store, module: Module, resolve: Resolver) -> Instance:
    """Raises LinkError, or a Stop from a segment or the start function."""
    instance = Instance(store, Context(module, store.registry))
    for name, _, item in module.imports():
        extern = resolve(instance, name, item)
        if extern is None:
            raise LinkError(f"unknown import {name}")
        if not _matches(instance.context, extern, item):
            raise LinkError(f"incompatible import type for {name}")
        _add(instance, extern)
    for kind in _ALLOCATION_ORDER:
        for item in module.items(kind):
            if not item.imported:
                _add(instance, allocate(instance, item))
    spaces: tuple[Sequence[Extern], ...] = (
        instance.functions,
        instance.tables,
        instance.memories,
        instance.globals,
        instance.tags,
    )
    by_kind = dict(zip(ExternKind, spaces, strict=True))
    instance.exports = {name: by_kind[kind][index] for name, kind, index in module.exports}
    _apply_segments(instance, module)
    if module.start is not None:
        invoke(store, instance.functions[module.start], ())
    return instance


def invoke(store: Store, function: FunctionInstance, arguments: Sequence[Slot]) -> Sequence[Slot]:
    return run(store, function.prepared or function.ready(), arguments)


def allocate(instance: Instance, item: Item) -> Extern:
    """A global or a table that has no initial value is zero or null."""
    context = instance.context
    if isinstance(item, Function):
        type_ = context.func_type(item.type)
        return FunctionInstance(context.type_ids[item.type], type_, partial(prepare, instance, item, type_))
    if isinstance(item, Tag):
        return TagInstance(context.type_ids[item.type])
    if isinstance(item, Global):
        return GlobalInstance(item, context.close(item.type), _evaluate(instance, item.init, item.type))
    if isinstance(item, Table):
        instance.store.allocate(item.minimum * SLOT_BYTES)
        items = [_evaluate(instance, item.init or (), item.element)] * item.minimum
        return TableInstance(item, context.close(item.element), items)
    instance.store.allocate(item.minimum * PAGE_BYTES)
    return LinearMemory(item)


def _add(instance: Instance, extern: Extern) -> None:
    if isinstance(extern, FunctionInstance):
        instance.functions.append(extern)
    elif isinstance(extern, TableInstance):
        instance.tables.append(extern)
    elif isinstance(extern, LinearMemory):
        instance.memories.append(extern)
    elif isinstance(extern, GlobalInstance):
        instance.globals.append(extern)
    else:
        instance.tags.append(extern)


def _evaluate(instance: Instance, code: InstrSeq, type_: ValType) -> Slot:
    if not code:
        return default_value(type_)
    if len(code) == 1 and code[0].op.family is Family.CONST:
        return code[0].args[0]
    if len(code) == 1 and code[0].op.name == "ref.func":
        return instance.functions[code[0].args[0]]
    prepared = prepare(instance, Function(0, body=code), FuncType((), (type_,)), observed=False)
    return run(instance.store, prepared, ())[0]


def _apply_segments(instance: Instance, module: Module) -> None:
    instance.datas += [data.content for data in module.datas]
    for element in module.elements:
        instance.elements.append([_evaluate(instance, item, element.type) for item in element.items])
    for index, element in enumerate(module.elements):
        if element.offset is not None:
            table, items = instance.tables[element.table], instance.elements[index]
            start = _evaluate(instance, element.offset, table.type.address)
            table.items[span(start, len(items), len(table.items), Trap.TABLE_OUT_OF_BOUNDS)] = items
        if element.offset is not None or element.declarative:
            instance.elements[index] = ()
    for index, data in enumerate(module.datas):
        if data.offset is not None:
            memory = instance.memories[data.memory]
            memory.write(_evaluate(instance, data.offset, memory.type.address), data.content)
            instance.datas[index] = b""


def _matches(context: Context, extern: Extern, item: Item) -> bool:
    if isinstance(extern, FunctionInstance) and isinstance(item, Function):
        return context.registry.is_below(extern.type_id, context.type_ids[item.type])
    if isinstance(extern, TagInstance) and isinstance(item, Tag):
        return extern.type_id == context.type_ids[item.type]
    if isinstance(extern, GlobalInstance) and isinstance(item, Global):
        given, wanted = extern.closed_type, context.close(item.type)
        fits = given == wanted if item.mutable else context.registry.is_subtype(given, wanted)
        return fits and (extern.type.mutable, extern.type.shared) == (item.mutable, item.shared)
    if isinstance(extern, TableInstance) and isinstance(item, Table):
        same_element = extern.closed_element == context.close(item.element)
        return same_element and _limits_match(extern.type, len(extern.items), item)
    if isinstance(extern, LinearMemory) and isinstance(item, Memory):
        return extern.type.shared == item.shared and _limits_match(extern.type, extern.pages, item)
    return False


def _limits_match(given: Table | Memory, size: int, wanted: Table | Memory) -> bool:
    bounded = wanted.maximum is None or (given.maximum is not None and given.maximum <= wanted.maximum)
    return given.address is wanted.address and size >= wanted.minimum and bounded
