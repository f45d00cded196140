"""The operators that have a memarg, and the fence. An access is aligned only if it is atomic."""

from difftest.ir import llvm, wasm
from difftest.ir.llvm import I32, IntType, Value, VectorType, const
from difftest.lowerings.wasm_to_llvm.body import Body
from difftest.lowerings.wasm_to_llvm.code import Exhaustion
from difftest.lowerings.wasm_to_llvm.representation import lanes_of, type_of
from difftest.lowerings.wasm_to_llvm.rules.registry import lowers
from difftest.model.outcomes import Trap

_NOT_EQUAL, _TIMED_OUT = 1, 2  # what a wait gives


def _operands(body: Body, node: wasm.Instr) -> list[Value]:
    """The checked address, and then the others."""
    index, *others = body.take(len(node.op.params))
    memarg, size = node.args[0], node.op.access
    if node.op.is_atomic and size > 1:
        excess = body.folded("and", body.folded("add", index, memarg.offset % size), size - 1)
        body.fail_if(body.holds("ne", excess, 0), Trap.UNALIGNED_ATOMIC)
    return [body.instance.memories[memarg.memory].span.locate(body, index, size, memarg.offset), *others]


def _accessed(op: wasm.Operator) -> IntType:
    return IntType(8 * op.access)


def _read(body: Body, op: wasm.Operator, type_: llvm.Type, address: Value) -> Value:
    return (
        body.load(type_, address, ordering="seq_cst") if op.is_atomic else body.load(type_, address, align=1)
    )


@lowers(wasm.Family.LOAD)
def _load(body: Body, node: wasm.Instr) -> None:
    op, result = node.op, type_of(node.op.results[0])
    address, *vector = _operands(body, node)
    variant = op.name.partition("_")[2]
    if op.access == result.default_layout.size:
        body.push(_read(body, op, result, address))
    elif not result.lanes:
        body.push(body.resize(_read(body, op, _accessed(op), address), result, signed=variant == "s"))
    elif variant in ("s", "u"):
        lane_bits = int(op.name.removeprefix("v128.load").partition("x")[0])
        wide = lanes_of(IntType(2 * lane_bits))
        narrow = _read(body, op, VectorType(IntType(lane_bits), wide.count), address)
        body.push(body.resize(narrow, wide, signed=variant == "s"))
    else:
        lane, lanes = _read(body, op, _accessed(op), address), lanes_of(_accessed(op))
        if variant == "splat":
            body.push(body.splat(lane, lanes.count))
        elif variant == "zero":
            body.push(body.insertelement(llvm.zero(lanes), lane, 0))
        else:
            body.push(body.insertelement(body.view(vector[0], lanes), lane, node.args[1]))


@lowers(wasm.Family.STORE)
def _store(body: Body, node: wasm.Instr) -> None:
    op = node.op
    address, value = _operands(body, node)
    if op.lanes:
        value = body.extractelement(body.view(value, lanes_of(_accessed(op))), node.args[1])
    elif op.access < value.type.default_layout.size:
        value = body.trunc(value, _accessed(op))
    if op.is_atomic:
        body.store(value, address, ordering="seq_cst")
    else:
        body.store(value, address, align=1)


@lowers(wasm.Family.READ_MODIFY_WRITE)
def _read_modify_write(body: Body, node: wasm.Instr) -> None:
    address, value = _operands(body, node)
    update = node.op.name.rpartition(".")[2].removesuffix("_u")
    body.push(body.zext(body.atomicrmw(update, address, body.trunc(value, _accessed(node.op))), value.type))


@lowers(wasm.Family.COMPARE_EXCHANGE)
def _compare_exchange(body: Body, node: wasm.Instr) -> None:
    address, *values = _operands(body, node)
    exchanged = body.cmpxchg(address, *(body.trunc(value, _accessed(node.op)) for value in values))
    body.push(body.zext(body.extractvalue(exchanged, 0), values[0].type))


@lowers("memory.atomic.notify")
def _notify(body: Body, node: wasm.Instr) -> None:
    _operands(body, node)
    body.push(const(I32, 0))  # the only thread is not waiting


@lowers("memory.atomic.wait32", "memory.atomic.wait64")
def _wait(body: Body, node: wasm.Instr) -> None:
    address, expected, timeout = _operands(body, node)
    if not body.instance.source.memories[node.args[0].memory].shared:
        body.br(body.exit_for(Trap.UNSHARED_WAIT))
        return
    waits = body.icmp("eq", _read(body, node.op, expected.type, address), expected)
    body.fail_if(body.and_(waits, body.icmp("slt", timeout, 0)), Exhaustion.TIME)
    body.push(body.select(waits, const(I32, _TIMED_OUT), _NOT_EQUAL))


@lowers("atomic.fence")
def _fence(body: Body, node: wasm.Instr) -> None:
    body.fence()
