"""The operators on whole memories, tables and segments."""

from difftest.ir import llvm, wasm
from difftest.ir.llvm import I8, I64, const
from difftest.lowerings.wasm_to_llvm.body import Body
from difftest.lowerings.wasm_to_llvm.representation import REFERENCE
from difftest.lowerings.wasm_to_llvm.rules.registry import lowers
from difftest.lowerings.wasm_to_llvm.spans import Span, Store


def _store(body: Body, node: wasm.Instr, position: int = 0) -> Store:
    is_memory = node.op.immediates[position] is wasm.Imm.MEMORY
    store: Store = (body.instance.memories if is_memory else body.instance.tables)[node.args[position]]
    return store


def segment(body: Body, node: wasm.Instr, position: int = 0) -> Span:
    is_data = node.op.immediates[position] is wasm.Imm.DATA
    span: Span = (body.instance.datas if is_data else body.instance.elements)[node.args[position]]
    return span


@lowers("memory.size", "table.size")
def _size(body: Body, node: wasm.Instr) -> None:
    body.push(_store(body, node).size(body))


@lowers("memory.grow")
def _memory_grow(body: Body, node: wasm.Instr) -> None:
    body.push(_store(body, node).grow(body, body.pop()))


@lowers("table.grow")
def _table_grow(body: Body, node: wasm.Instr) -> None:
    value, delta = body.take(2)
    body.push(_store(body, node).grow(body, delta, value))


@lowers("table.get")
def _table_get(body: Body, node: wasm.Instr) -> None:
    body.push(body.load(REFERENCE, _store(body, node).span.locate(body, body.pop(), 1)))


@lowers("table.set")
def _table_set(body: Body, node: wasm.Instr) -> None:
    index, value = body.take(2)
    body.store(value, _store(body, node).span.locate(body, index, 1))


@lowers("memory.fill", "table.fill")
def _fill(body: Body, node: wasm.Instr) -> None:
    start, value, count = body.take(3)
    span = _store(body, node).span
    span.fill(body, span.locate(body, start, count), body.fitted(value, span.element), count)


@lowers("memory.copy", "table.copy")
def _copy(body: Body, node: wasm.Instr) -> None:
    to, origin, count = body.take(3)
    _store(body, node).span.copy_from(body, to, _store(body, node, 1).span, origin, count)


@lowers("memory.init", "table.init")
def _init(body: Body, node: wasm.Instr) -> None:
    to, origin, count = body.take(3)
    _store(body, node, 1).span.copy_from(body, to, segment(body, node), origin, count)


@lowers("data.drop", "elem.drop")
def _drop(body: Body, node: wasm.Instr) -> None:
    length = segment(body, node).length
    if isinstance(length, llvm.GlobalVariable):  # otherwise the segment is always empty
        body.store(const(I64, 0), length)


@lowers("memory.discard")
def _discard(body: Body, node: wasm.Instr) -> None:
    """Clears every page that the range touches."""
    start, count = (body.fitted(operand, I64) for operand in body.take(2))
    span = _store(body, node).span
    span.check(body, start, count)
    first = body.and_(start, -wasm.PAGE_BYTES)
    end = body.and_(body.add(body.add(start, count), wasm.PAGE_BYTES - 1), -wasm.PAGE_BYTES)
    size = body.select(body.icmp("ne", count, 0), body.sub(end, first), 0)
    span.fill(body, span.address(body, first), const(I8, 0), size)
