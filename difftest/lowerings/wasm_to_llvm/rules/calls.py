"""Calls. After one that may fail, the caller looks at the status."""

from collections.abc import Sequence

from difftest.ir import llvm, wasm
from difftest.ir.llvm import I32, I64, PTR, Block, Value, const
from difftest.lowerings.wasm_to_llvm.body import Body
from difftest.lowerings.wasm_to_llvm.representation import REFERENCE, signature_of, types_of
from difftest.lowerings.wasm_to_llvm.rules.registry import lowers
from difftest.lowerings.wasm_to_llvm.tail_calls import bounce
from difftest.model.outcomes import Trap


@lowers("call", "return_call")
def _call(body: Body, node: wasm.Instr) -> None:
    index = node.args[0]
    callee = body.instance.functions[index]
    args = body.take(len(callee.args))
    if node.op.ends_flow and index in body.bounces:
        bounce(body, const(I32, body.bounces[index]), args)
    else:
        _after_call(body, node, body.call(callee, args), index in body.instance.fallible)


@lowers("call_indirect", "return_call_indirect")
def _call_indirect(body: Body, node: wasm.Instr) -> None:
    type_index, table = node.args
    handle = body.load(REFERENCE, body.instance.tables[table].span.locate(body, body.pop(), 1))
    body.fail_if(body.icmp("eq", handle, 0), Trap.NULL_TABLE_ENTRY)
    fitting = body.instance.survey.handles_of_type(type_index)
    if len(fitting) < len(body.instance.survey.handles):
        body.fail_if(body.icmp("uge", body.sub(handle, fitting.start), len(fitting)), Trap.SIGNATURE_MISMATCH)
    _call_handle(body, node, handle)


@lowers("call_ref", "return_call_ref")
def _call_ref(body: Body, node: wasm.Instr) -> None:
    _call_handle(body, node, body.non_null(body.pop()))


def _call_handle(body: Body, node: wasm.Instr, handle: Value) -> None:
    instance = body.instance
    signature = signature_of(instance.source.func_type(node.args[0]))
    args = body.take(len(signature.params))
    if node.op.ends_flow:
        fitting = instance.survey.handles_of_type(node.args[0])
        _bounce_if_among(body, handle, [key for key in body.bounces.values() if key in fitting], args)
    slot = body.gep(PTR, instance.function_addresses, [body.fitted(handle, I64)], "inbounds")
    _after_call(body, node, body.call_indirect(signature, body.load(PTR, slot), args), can_fail=True)


def _bounce_if_among(body: Body, handle: Value, keys: Sequence[int], args: Sequence[Value]) -> None:
    if keys:
        inside, outside = Block("bounce"), Block()
        body.switch(handle, outside, [(key, inside) for key in keys])
        body.place(inside)
        bounce(body, handle, args)
        body.place(outside)


def _after_call(body: Body, node: wasm.Instr, call: llvm.Call, can_fail: bool) -> None:
    if node.op.ends_flow:
        body.can_fail |= can_fail
        body.leave([] if call.type is llvm.VOID else [call])
        return
    if can_fail:
        body.branch_if(body.icmp("ne", body.load(I32, body.status), 0), body.edge_to_handler(body.handler))
    source, (named, *_) = body.instance.source, node.args
    type_ = source.type_of_function(named) if node.op.name == "call" else source.func_type(named)
    body.stack += body.results_of(call, types_of(type_.results))
