"""Which proposals and operators a module uses."""

import functools
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, compress
from operator import attrgetter

from difftest.ir.wasm.embedder import acts_of
from difftest.ir.wasm.instructions import Instr, InstrSeq, walk
from difftest.ir.wasm.module import ExternKind, Function, Module
from difftest.ir.wasm.operators import EMBEDDER, LIBC, OPERATORS, Imm, Operator
from difftest.ir.wasm.types import (
    FUNCREF,
    I64,
    V128,
    FuncType,
    Heap,
    NumType,
    RefType,
    StorageType,
    member_types,
    shape_of,
)
from difftest.ir.wasm.validation.items import EXTENDED_CONSTANTS
from difftest.model.values import Literal

_TYPE_IMMEDIATES = {Imm.BLOCK_TYPE, Imm.VALUE_TYPES, Imm.HEAP_TYPE, Imm.REF_TYPE}
_MENTIONS_TYPES = frozenset(op for op in OPERATORS.values() if _TYPE_IMMEDIATES & set(op.immediates))
_CONSTANT_SHAPES = {OPERATORS[f"{type_}.const"]: shape_of(type_) for type_ in NumType}


def count_operators(module: Module) -> Counter[str]:
    """The lines of flat code in the functions, by operator name. A block's `end` counts, a function's not."""
    return Counter({op.name: count for op, count in _survey(module.functions)[0].items()})


def literals_in(module: Module) -> list[Literal]:
    nodes = _survey(module.functions)[2]
    written = {(node.op, node.args) for node in nodes if node.op in _CONSTANT_SHAPES}
    return [Literal(_CONSTANT_SHAPES[op], bits) for op, (bits,) in written]


@functools.lru_cache(maxsize=2)  # the planner, each route and each oracle ask about one module in turn
def _survey(functions: tuple[Function, ...]) -> tuple[Counter[Operator], list[Instr], list[Instr]]:
    """The operators of the code, the nodes that mention types, and all nodes."""
    nodes = list(chain.from_iterable(walk(function.body) for function in functions))
    operators = list(map(attrgetter("op"), nodes))
    return Counter(operators), list(compress(nodes, map(_MENTIONS_TYPES.__contains__, operators))), nodes


@functools.lru_cache(maxsize=2)
def features_of(module: Module) -> frozenset[str]:
    """Every feature that an engine needs in order to accept this valid module."""
    counts, typed, _ = _survey(module.functions)
    constants = [node for code in _written_constants(module) for node in code]
    operators = {*counts, *(node.op for node in constants)}
    mentions = {(node.op, node.args): node for node in (*typed, *constants) if node.op in _MENTIONS_TYPES}
    mentioned = {each for node in mentions.values() for each in _mentioned_types(node)}
    signatures = {each for each in mentioned if isinstance(each, FuncType)}
    types = {each for each in mentioned if not isinstance(each, FuncType)} | set(_declared_types(module))
    types.update(type_ for signature in signatures for type_ in member_types(signature))
    types.update(type_ for op in operators for type_ in op.params)

    found = {op.proposal for op in operators} - {"mvp"}
    found.update(feature for type_ in types for feature in _type_features(type_))
    found.update(feature for feature, used in _structure_features(module) if used)
    if any(signature.params or len(signature.results) > 1 for signature in signatures):
        found.add("multi_value")
    return frozenset(found)


def _written_constants(module: Module) -> list[InstrSeq]:
    """A list of functions is written as indices, so its `ref.func`s need no feature."""
    elements = tuple(replace(each, items=()) if each.is_function_list else each for each in module.elements)
    return list(replace(module, elements=elements).constant_expressions())


def _mentioned_types(node: Instr) -> Iterator[StorageType | FuncType]:
    for kind, arg in zip(node.op.immediates, node.args, strict=True):
        if kind is Imm.VALUE_TYPES:
            yield from arg
        elif kind in _TYPE_IMMEDIATES:
            yield RefType(arg) if kind is Imm.HEAP_TYPE else arg


def _declared_types(module: Module) -> Iterator[StorageType]:
    for definition in module.types:
        yield from member_types(definition.composite)
    for function in module.functions:
        yield from function.locals
    yield from (global_.type for global_ in module.globals)
    yield from (table.element for table in module.tables if table.element != FUNCREF)
    yield from (element.type for element in module.elements if not element.is_function_list)


def _type_features(type_: StorageType) -> Iterator[str]:
    if type_ is V128:
        yield "simd"
    if not isinstance(type_, RefType):
        return
    yield "reference_types"
    if not type_.nullable or isinstance(type_.heap, int):
        yield "function_references"
    if type_.heap in (Heap.EXN, Heap.NOEXN):
        yield "exceptions"
    elif isinstance(type_.heap, Heap) and type_.heap not in (Heap.FUNC, Heap.EXTERN):
        yield "gc"


def _structure_features(module: Module) -> Iterator[tuple[str, object]]:
    for index, each in enumerate(module.types):
        composite = each.composite
        heaps = [type_.heap for type_ in member_types(composite) if isinstance(type_, RefType)]
        yield "gc", each.joins_previous or not each.final or each.supertype is not None or index in heaps
        yield "gc", not isinstance(composite, FuncType)
        yield "multi_value", isinstance(composite, FuncType) and len(composite.results) > 1
    for code in module.constant_expressions():
        for node in code:
            yield "extended_const", node.op in EXTENDED_CONSTANTS
            yield "gc", node.op.name == "global.get" and not module.globals[node.args[0]].imported
    for table in module.tables:
        yield "memory64", table.address is I64
        yield "function_references", table.init is not None
    for memory in module.memories:
        yield "memory64", memory.address is I64
        yield "threads", memory.shared
    yield LIBC, any(name.module == LIBC for name, _, _ in module.imports())
    yield EMBEDDER, acts_of(module)
    yield "exceptions", module.tags
    yield "reference_types", len(module.tables) > 1
    yield "multi_memory", len(module.memories) > 1
    yield "mutable_globals", any(global_.mutable and global_.imported for global_ in module.globals)
    exported = module.exported(ExternKind.GLOBAL).values()
    yield "mutable_globals", any(module.globals[index].mutable for index in exported)
    yield "shared_everything_threads", any(global_.shared for global_ in module.globals)
    yield "bulk_memory", any(data.offset is None for data in module.datas)
    yield "bulk_memory", any(each.offset is None or not each.is_function_list for each in module.elements)
