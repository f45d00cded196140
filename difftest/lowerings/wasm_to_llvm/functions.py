"""Lowers the functions: those with a body, and those that the host provides."""

from collections.abc import Mapping

from difftest.ir import llvm
from difftest.ir.llvm import I32, const
from difftest.lowerings.wasm_to_llvm.body import Body, Frame, Join
from difftest.lowerings.wasm_to_llvm.code import Exhaustion, internal_global
from difftest.lowerings.wasm_to_llvm.hosts import lower_import
from difftest.lowerings.wasm_to_llvm.instance import Instance
from difftest.lowerings.wasm_to_llvm.rules.control import close
from difftest.lowerings.wasm_to_llvm.tail_calls import Trampoline
from difftest.lowerings.wasm_to_llvm.visitor import lower_code
from difftest.model.limits import MEBIBYTE

# Recursive functions count the native stack that they may use, against half of the usual 8 MiB.
STACK_BYTES = 4 * MEBIBYTE
_LEAST_FRAME_BYTES = 1024
_LEAST_SLOT_BYTES = 8


def lower_functions(instance: Instance) -> None:
    """Callees come first, so that a caller knows whether it must look at the status."""
    trampolines = {}
    for cycle in instance.survey.tail_cycles:
        trampolines.update(dict.fromkeys(cycle, Trampoline(instance, cycle)))
    for index in instance.survey.callees_first:
        if instance.source.functions[index].imported:
            lower_import(instance, index)
        elif trampoline := trampolines.get(index):
            _lower_function(instance, index, trampoline.bodies[index], trampoline.keys)
        else:
            _lower_function(instance, index, instance.functions[index], {})


def _lower_function(
    instance: Instance, index: int, function: llvm.Function, bounces: Mapping[int, int]
) -> None:
    source = instance.source.functions[index]
    body = Body(instance, function, source)
    body.bounces = bounces
    charge = _charge_stack(body) if index in instance.survey.recursive else None
    end = Join("return", len(instance.source.type_of_function(index).results), ())
    body.open(source.label, Frame(end, end, 0, None))
    lower_code(body, source.body)
    close(body)
    if body.is_reachable:
        body.leave(body.peek(end.arity))
    body.finish()
    if charge:
        charge.right = const(I32, _frame_bytes(function))
    if body.can_fail:
        instance.fallible.add(index)


def _charge_stack(body: Body) -> llvm.Binary:
    """Gives the addition whose right operand must become the frame's size."""
    counter = internal_global(body.module, "stack.used", const(I32, 0))
    before = body.load(I32, counter)
    after = body.add(before, 0)
    body.fail_if(body.icmp("ugt", after, STACK_BYTES), Exhaustion.STACK)
    body.store(after, counter)
    body.before_return = lambda: body.store(before, counter)
    return after


def _frame_bytes(function: llvm.Function) -> int:
    """Without optimisation, each value may get a slot of its own."""
    sizes = (value.type.default_layout.size for value in (*function.args, *function.instructions()))
    return max(_LEAST_FRAME_BYTES, sum(max(size, _LEAST_SLOT_BYTES) for size in sizes if size))
