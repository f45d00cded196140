"""Structs and arrays."""

from difftest.ir import wasm
from difftest.ir.llvm import I8, I32, I64, Type, Value, const
from difftest.lowerings.wasm_to_llvm import heap
from difftest.lowerings.wasm_to_llvm.body import Body
from difftest.lowerings.wasm_to_llvm.representation import type_of
from difftest.lowerings.wasm_to_llvm.rules.registry import lowers
from difftest.lowerings.wasm_to_llvm.rules.stores import segment
from difftest.lowerings.wasm_to_llvm.spans import Span


def _record(body: Body, node: wasm.Instr) -> heap.Record:
    struct = body.instance.source.types[node.args[0]].composite
    assert isinstance(struct, wasm.StructType)
    return heap.Record.of([field.type for field in struct.fields])


def _element(body: Body, node: wasm.Instr) -> Type:
    array = body.instance.source.types[node.args[0]].composite
    assert isinstance(array, wasm.ArrayType)
    return type_of(array.element.type)


def _header(body: Body, node: wasm.Instr) -> int:
    numbers: range = body.instance.survey.type_numbers[node.args[0]]
    return numbers.start


def _object(body: Body, reference: Value) -> Value:
    return heap.address_of(body, body.non_null(reference))


def _array(body: Body, node: wasm.Instr, reference: Value) -> Span:
    return heap.array_at(body, _object(body, reference), _element(body, node))


def _push_field(body: Body, node: wasm.Instr, value: Value) -> None:
    is_packed = value.type.bits < I32.bits
    body.push(body.resize(value, I32, signed=node.op.name.endswith("_s")) if is_packed else value)


def _push_new_array(body: Body, node: wasm.Instr, length: Value) -> Span:
    reference, span = heap.new_array(body, _header(body, node), _element(body, node), length)
    body.push(reference)
    return span


@lowers("struct.new", "struct.new_default")
def _struct_new(body: Body, node: wasm.Instr) -> None:
    record = _record(body, node)
    values = body.take(len(record.fields)) if node.op.name == "struct.new" else []
    body.push(record.new(body, _header(body, node), values))


@lowers("struct.get", "struct.get_s", "struct.get_u")
def _struct_get(body: Body, node: wasm.Instr) -> None:
    _push_field(body, node, _record(body, node).load(body, _object(body, body.pop()), node.args[1]))


@lowers("struct.set")
def _struct_set(body: Body, node: wasm.Instr) -> None:
    reference, value = body.take(2)
    _record(body, node).store(body, _object(body, reference), node.args[1], value)


@lowers("array.new")
def _array_new(body: Body, node: wasm.Instr) -> None:
    value, length = body.take(2)
    span = _push_new_array(body, node, length)
    span.fill(body, span.base, body.fitted(value, span.element), length)


@lowers("array.new_default")
def _array_new_default(body: Body, node: wasm.Instr) -> None:
    _push_new_array(body, node, body.pop())


@lowers("array.new_fixed")
def _array_new_fixed(body: Body, node: wasm.Instr) -> None:
    values = body.take(node.args[1])
    span = _push_new_array(body, node, const(I32, len(values)))
    for index, value in enumerate(values):
        body.store(body.fitted(value, span.element), span.address(body, const(I64, index)))


@lowers("array.new_data", "array.new_elem")
def _array_new_from_segment(body: Body, node: wasm.Instr) -> None:
    start, length = body.take(2)
    source = segment(body, node, 1)
    size = body.folded("mul", body.fitted(length, I64), _element(body, node).default_layout.stride)
    origin = source.locate(body, start, size if source.element is I8 else length)
    body.intrinsic("memcpy", _push_new_array(body, node, length).base, origin, size, 0)


@lowers("array.get", "array.get_s", "array.get_u")
def _array_get(body: Body, node: wasm.Instr) -> None:
    reference, index = body.take(2)
    span = _array(body, node, reference)
    _push_field(body, node, body.load(span.element, span.locate(body, index, 1)))


@lowers("array.set")
def _array_set(body: Body, node: wasm.Instr) -> None:
    reference, index, value = body.take(3)
    span = _array(body, node, reference)
    body.store(body.fitted(value, span.element), span.locate(body, index, 1))


@lowers("array.len")
def _array_len(body: Body, node: wasm.Instr) -> None:
    body.push(heap.array_length(body, _object(body, body.pop())))


@lowers("array.fill")
def _array_fill(body: Body, node: wasm.Instr) -> None:
    reference, start, value, count = body.take(4)
    span = _array(body, node, reference)
    span.fill(body, span.locate(body, start, count), body.fitted(value, span.element), count)


@lowers("array.copy")
def _array_copy(body: Body, node: wasm.Instr) -> None:
    to, start, origin, origin_start, count = body.take(5)
    _array(body, node, to).copy_from(body, start, _array(body, node, origin), origin_start, count)


@lowers("array.init_data", "array.init_elem")
def _array_init(body: Body, node: wasm.Instr) -> None:
    reference, start, origin_start, count = body.take(4)
    _array(body, node, reference).copy_from(body, start, segment(body, node, 1), origin_start, count)
