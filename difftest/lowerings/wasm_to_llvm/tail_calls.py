"""Tail calls in constant stack.

A tail call that lies on no cycle of tail calls is an ordinary call. The functions of a cycle run on a
trampoline: each leaves its callee's key and arguments in globals and returns, and one loop makes the call.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from difftest.ir import llvm
from difftest.ir.llvm import I32, Block, GlobalVariable, Value, const
from difftest.lowerings.wasm_to_llvm.code import Code, internal_global
from difftest.lowerings.wasm_to_llvm.instance import Instance


def bounce(code: Code, key: Value, args: Sequence[Value]) -> None:
    _store_arguments(code, args)
    code.store(key, _pending(code.module))
    code.leave_with_zeros()


class Trampoline:
    """Fills in the functions of a cycle, so that each starts the loop. Their own code goes in `bodies`."""

    def __init__(self, instance: Instance, cycle: Sequence[int]) -> None:
        module, handles = instance.module, instance.survey.handles
        # A function's key is its handle, so that an indirect call has it at hand.
        self.keys = {index: handles.get(index, len(handles) + 1 + index) for index in cycle}
        self.bodies = {
            index: module.add_function(
                f"tail.body.{index}", instance.functions[index].signature, linkage="internal"
            )
            for index in cycle
        }
        signature = llvm.FunctionType(instance.functions[cycle[0]].result, [I32])
        loop = module.add_function(f"tail.loop.{cycle[0]}", signature, linkage="internal")
        _build_loop(Code(module, loop), {self.keys[index]: body for index, body in self.bodies.items()})
        for index, key in self.keys.items():
            code = Code(module, instance.functions[index])
            _store_arguments(code, code.function.args)
            result = code.call(loop, [key])
            code.ret(None if result.type is llvm.VOID else result)


def _build_loop(code: Code, bodies: Mapping[int, llvm.Function]) -> None:
    pending = _pending(code.module)
    entry, head, returned, done = code.block, Block("dispatch"), Block("returned"), Block("done")
    code.br(head)
    code.place(head)
    key = code.phi(I32, [(code.function.args[0], entry)])
    code.store(const(I32, 0), pending)
    cases = [(number, Block(body.name)) for number, body in bodies.items()]
    code.switch(key, cases[0][1], cases[1:])
    results = []
    for (_, block), body in zip(cases, bodies.values(), strict=True):
        code.place(block)
        args = [code.load(slot.content, slot) for slot in _slots(code.module, body.args)]
        results.append((code.call(body, args), block))
        code.br(returned)
    code.place(returned)
    result = None if code.function.result is llvm.VOID else code.phi(code.function.result, results)
    following = code.load(I32, pending)
    key.add_incoming(following, returned)
    code.cond_br(code.icmp("ne", following, 0), head, done)
    code.place(done)
    code.ret(result)


def _pending(module: llvm.Module) -> GlobalVariable:
    return internal_global(module, "tail.next", const(I32, 0))


def _store_arguments(code: Code, args: Sequence[Value]) -> None:
    for value, slot in zip(args, _slots(code.module, args), strict=True):
        code.store(value, slot)


def _slots(module: llvm.Module, args: Sequence[Value]) -> list[GlobalVariable]:
    used: Counter[llvm.Type] = Counter()
    slots = []
    for arg in args:
        name = f"tail.{'v128' if arg.type.lanes else arg.type}.{used[arg.type]}"
        slots.append(internal_global(module, name, llvm.zero(arg.type)))
        used[arg.type] += 1
    return slots
