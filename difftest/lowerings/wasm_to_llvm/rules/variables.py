"""Constants, locals, globals, `drop` and `select`."""

from difftest.ir import llvm, wasm
from difftest.lowerings.wasm_to_llvm.body import Body
from difftest.lowerings.wasm_to_llvm.representation import type_of
from difftest.lowerings.wasm_to_llvm.rules.registry import lowers


@lowers(wasm.Family.CONST)
def _const(body: Body, node: wasm.Instr) -> None:
    body.push(llvm.from_bits(type_of(node.op.results[0]), node.args[0]))


@lowers("drop")
def _drop(body: Body, node: wasm.Instr) -> None:
    body.pop()


@lowers("select", "typed_select")
def _select(body: Body, node: wasm.Instr) -> None:
    if_true, if_false, condition = body.take(3)
    body.push(body.select(body.truth(condition), if_true, if_false))


@lowers("local.get")
def _local_get(body: Body, node: wasm.Instr) -> None:
    body.push(body.locals[node.args[0]])


@lowers("local.set")
def _local_set(body: Body, node: wasm.Instr) -> None:
    body.locals[node.args[0]] = body.pop()


@lowers("local.tee")
def _local_tee(body: Body, node: wasm.Instr) -> None:
    body.locals[node.args[0]] = body.stack[-1]


# The atomic forms have an ordering before the index. They get the strongest, which is right for either.
def _ordering(node: wasm.Instr) -> str:
    return "seq_cst" if len(node.args) > 1 else ""


@lowers("global.get", "global.atomic.get")
def _global_get(body: Body, node: wasm.Instr) -> None:
    variable, known = body.instance.globals[node.args[-1]], body.instance.constant_global(node.args[-1])
    body.push(known or body.load(variable.content, variable, ordering=_ordering(node)))


@lowers("global.set", "global.atomic.set")
def _global_set(body: Body, node: wasm.Instr) -> None:
    body.store(body.pop(), body.instance.globals[node.args[-1]], ordering=_ordering(node))


@lowers(*(f"global.atomic.rmw.{update}" for update in ("add", "sub", "and", "or", "xor", "xchg")))
def _global_update(body: Body, node: wasm.Instr) -> None:
    update = node.op.name.rpartition(".")[2]
    body.push(body.atomicrmw(update, body.instance.globals[node.args[-1]], body.pop()))


@lowers("global.atomic.rmw.cmpxchg")
def _global_compare_exchange(body: Body, node: wasm.Instr) -> None:
    body.push(body.extractvalue(body.cmpxchg(body.instance.globals[node.args[-1]], *body.take(2)), 0))
