"""The types of the operators that depend on their immediates, and the checks on those immediates."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from difftest.ir.wasm.instructions import Instr, MemArg
from difftest.ir.wasm.module import Memory, Table
from difftest.ir.wasm.operators import OPERATORS, Operator
from difftest.ir.wasm.types import (
    FUNCREF,
    I32,
    I64,
    Field,
    Heap,
    HeapType,
    NumType,
    PackedType,
    RefType,
    StorageType,
    ValType,
    is_defaultable,
)
from difftest.model.errors import InvalidError, TooLargeError

if TYPE_CHECKING:
    from difftest.ir.wasm.validation.context import Context

MAX_FIXED_ARRAY = 10_000  # as in the engines

StackEffect: TypeAlias = tuple[tuple[ValType, ...], tuple[ValType, ...]]
_Rule: TypeAlias = Callable[..., StackEffect]  # takes the context, the operator and the immediates
_RULES: dict[Operator, _Rule] = {}


def signature(context: "Context", node: Instr) -> StackEffect:
    op = node.op
    if not op.regular:
        return _RULES[op](context, op, *node.args)
    if op.lanes:
        lane = node.args[-1]
        require(max(lane) < op.lanes if isinstance(lane, tuple) else lane < op.lanes, "invalid lane index")
    if op.access:
        return (_address_type(context, op, node.args[0]), *op.params[1:]), op.results
    return op.params, op.results


def require(condition: object, cause: str) -> None:
    if not condition:
        raise InvalidError(cause)


def require_subtype(context: "Context", type_: StorageType, other: StorageType) -> None:
    if not context.is_subtype(type_, other):
        raise InvalidError(f"type mismatch: expected {other}, found {type_}")


def _address_type(context: "Context", op: Operator, memarg: MemArg) -> NumType:
    address = context.memory(memarg.memory).address
    require(1 << memarg.align <= op.access, "alignment must not be larger than natural")
    require(1 << memarg.align == op.access or not op.is_atomic, "atomic alignment must be natural")
    require(memarg.offset < 1 << (32 if address is I32 else 64), "offset out of range")
    return address


def _rule(*names: str) -> Callable[[_Rule], _Rule]:
    def register(rule: _Rule) -> _Rule:
        _RULES.update((OPERATORS[name], rule) for name in names)
        return rule

    return register


_FIXED: dict[str, StackEffect] = {
    "ref.eq": ((RefType(Heap.EQ), RefType(Heap.EQ)), (I32,)),
    "ref.i31": ((I32,), (RefType(Heap.I31, nullable=False),)),
    "i31.get_s": ((RefType(Heap.I31),), (I32,)),
    "i31.get_u": ((RefType(Heap.I31),), (I32,)),
    "array.len": ((RefType(Heap.ARRAY),), (I32,)),
}


@_rule(*_FIXED)
def _fixed(context: "Context", op: Operator) -> StackEffect:
    return _FIXED[op.name]


@_rule("call", "return_call")
def _call(context: "Context", op: Operator, function: int) -> StackEffect:
    type_ = context.func_type(context.function_type_index(function))
    return type_.params, type_.results


@_rule("call_indirect", "return_call_indirect")
def _call_indirect(context: "Context", op: Operator, type_index: int, table_index: int) -> StackEffect:
    type_, table = context.func_type(type_index), context.table(table_index)
    require_subtype(context, table.element, FUNCREF)
    return (*type_.params, table.address), type_.results


@_rule("call_ref", "return_call_ref")
def _call_ref(context: "Context", op: Operator, type_index: int) -> StackEffect:
    type_ = context.func_type(type_index)
    return (*type_.params, RefType(type_index)), type_.results


@_rule("typed_select")
def _select(context: "Context", op: Operator, types: tuple[ValType, ...]) -> StackEffect:
    require(len(types) == 1, "select takes exactly one type")
    context.close(types[0])
    return (*types, *types, I32), types


@_rule("global.get")
def _global_get(context: "Context", op: Operator, index: int) -> StackEffect:
    return (), (context.global_(index).type,)


@_rule("global.set")
def _global_set(context: "Context", op: Operator, index: int) -> StackEffect:
    require(context.global_(index).mutable, "the global is immutable")
    return (context.global_(index).type,), ()


@_rule(*(name for name in OPERATORS if name.startswith("global.atomic.")))
def _global_atomic(context: "Context", op: Operator, ordering: int, index: int) -> StackEffect:
    global_, action = context.global_(index), op.name.rpartition(".")[2]
    type_ = global_.type
    references = RefType(Heap.EQ if action == "cmpxchg" else Heap.ANY)
    allowed = type_ in (I32, I64) or (not op.meaning and context.is_subtype(type_, references))
    require(allowed, f"type mismatch: it does not take a global of type {type_}")
    require(global_.mutable or action == "get", "the global is immutable")
    return (type_,) * {"get": 0, "cmpxchg": 2}.get(action, 1), () if action == "set" else (type_,)


def _narrower(first: Memory | Table, second: Memory | Table) -> NumType:
    return I64 if first.address is second.address is I64 else I32


@_rule("memory.size", "memory.grow", "memory.fill", "memory.discard")
def _whole_memory(context: "Context", op: Operator, index: int) -> StackEffect:
    address = context.memory(index).address
    effects: dict[str, StackEffect] = {
        "memory.size": ((), (address,)),
        "memory.grow": ((address,), (address,)),
        "memory.fill": ((address, I32, address), ()),
        "memory.discard": ((address, address), ()),
    }
    return effects[op.name]


@_rule("memory.copy")
def _memory_copy(context: "Context", op: Operator, to_index: int, from_index: int) -> StackEffect:
    target, source = context.memory(to_index), context.memory(from_index)
    return (target.address, source.address, _narrower(target, source)), ()


@_rule("memory.init")
def _memory_init(context: "Context", op: Operator, data: int, memory: int) -> StackEffect:
    context.data(data)
    return (context.memory(memory).address, I32, I32), ()


@_rule("data.drop", "elem.drop")
def _drop_segment(context: "Context", op: Operator, index: int) -> StackEffect:
    (context.data if op.name == "data.drop" else context.element)(index)
    return (), ()


@_rule("table.get", "table.set", "table.size", "table.grow", "table.fill")
def _whole_table(context: "Context", op: Operator, index: int) -> StackEffect:
    address, element = context.table(index).address, context.table(index).element
    effects: dict[str, StackEffect] = {
        "table.get": ((address,), (element,)),
        "table.set": ((address, element), ()),
        "table.size": ((), (address,)),
        "table.grow": ((element, address), (address,)),
        "table.fill": ((address, element, address), ()),
    }
    return effects[op.name]


@_rule("table.copy")
def _table_copy(context: "Context", op: Operator, to_index: int, from_index: int) -> StackEffect:
    target, source = context.table(to_index), context.table(from_index)
    require_subtype(context, source.element, target.element)
    return (target.address, source.address, _narrower(target, source)), ()


@_rule("table.init")
def _table_init(context: "Context", op: Operator, element: int, table: int) -> StackEffect:
    require_subtype(context, context.element(element).type, context.table(table).element)
    return (context.table(table).address, I32, I32), ()


@_rule("ref.null")
def _ref_null(context: "Context", op: Operator, heap: HeapType) -> StackEffect:
    context.close_heap(heap)
    return (), (RefType(heap),)


@_rule("ref.func")
def _ref_func(context: "Context", op: Operator, function: int) -> StackEffect:
    return (), _new(context.function_type_index(function))


@_rule("ref.test_non_null", "ref.test_nullable")
def _ref_test(context: "Context", op: Operator, heap: HeapType) -> StackEffect:
    return (RefType(context.top(heap)),), (I32,)


@_rule("ref.cast_non_null", "ref.cast_nullable")
def _ref_cast(context: "Context", op: Operator, heap: HeapType) -> StackEffect:
    return (RefType(context.top(heap)),), (RefType(heap, op.name == "ref.cast_nullable"),)


def _new(type_index: int) -> tuple[ValType, ...]:
    return (RefType(type_index, nullable=False),)


def _read(op: Operator, field: Field) -> tuple[ValType, ...]:
    extends = not op.name.endswith(".get")
    require(isinstance(field.type, PackedType) == extends, "_s and _u are for packed fields, which need them")
    return (field.unpacked,)


def _mutable(field: Field) -> Field:
    require(field.mutable, "the field is immutable")
    return field


def _check_defaults(*fields: Field) -> None:
    require(all(is_defaultable(field.type) for field in fields), "a field has no default value")


def _check_segment(context: "Context", op: Operator, element: Field, segment: int) -> None:
    if op.name.endswith("_data"):
        context.data(segment)
        require(not isinstance(element.type, RefType), "an array of references cannot be filled from data")
    else:
        require_subtype(context, context.element(segment).type, element.type)


@_rule("struct.new")
def _struct_new(context: "Context", op: Operator, index: int) -> StackEffect:
    return tuple(field.unpacked for field in context.struct_fields(index)), _new(index)


@_rule("struct.new_default")
def _struct_new_default(context: "Context", op: Operator, index: int) -> StackEffect:
    _check_defaults(*context.struct_fields(index))
    return (), _new(index)


@_rule("struct.get", "struct.get_s", "struct.get_u")
def _struct_get(context: "Context", op: Operator, index: int, field: int) -> StackEffect:
    return (RefType(index),), _read(op, context.struct_field(index, field))


@_rule("struct.set")
def _struct_set(context: "Context", op: Operator, index: int, field: int) -> StackEffect:
    return (RefType(index), _mutable(context.struct_field(index, field)).unpacked), ()


@_rule("array.new")
def _array_new(context: "Context", op: Operator, index: int) -> StackEffect:
    return (context.array_element(index).unpacked, I32), _new(index)


@_rule("array.new_default")
def _array_new_default(context: "Context", op: Operator, index: int) -> StackEffect:
    _check_defaults(context.array_element(index))
    return (I32,), _new(index)


@_rule("array.new_fixed")
def _array_new_fixed(context: "Context", op: Operator, index: int, count: int) -> StackEffect:
    if count > MAX_FIXED_ARRAY:
        raise TooLargeError(f"more than {MAX_FIXED_ARRAY:,} operands")
    return (context.array_element(index).unpacked,) * count, _new(index)


@_rule("array.new_data", "array.new_elem")
def _array_new_segment(context: "Context", op: Operator, index: int, segment: int) -> StackEffect:
    _check_segment(context, op, context.array_element(index), segment)
    return (I32, I32), _new(index)


@_rule("array.get", "array.get_s", "array.get_u")
def _array_get(context: "Context", op: Operator, index: int) -> StackEffect:
    return (RefType(index), I32), _read(op, context.array_element(index))


@_rule("array.set")
def _array_set(context: "Context", op: Operator, index: int) -> StackEffect:
    return (RefType(index), I32, _mutable(context.array_element(index)).unpacked), ()


@_rule("array.fill")
def _array_fill(context: "Context", op: Operator, index: int) -> StackEffect:
    return (RefType(index), I32, _mutable(context.array_element(index)).unpacked, I32), ()


@_rule("array.copy")
def _array_copy(context: "Context", op: Operator, to_index: int, from_index: int) -> StackEffect:
    target = _mutable(context.array_element(to_index))
    require_subtype(context, context.array_element(from_index).type, target.type)
    return (RefType(to_index), I32, RefType(from_index), I32, I32), ()


@_rule("array.init_data", "array.init_elem")
def _array_init(context: "Context", op: Operator, index: int, segment: int) -> StackEffect:
    _check_segment(context, op, _mutable(context.array_element(index)), segment)
    return (RefType(index), I32, I32, I32), ()
