"""Entering a defined function."""

from collections.abc import Callable, Sequence
from functools import partial

from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes
from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.interpreter.data import Datum, storer
from difftest.ir.llvm.interpreter.process import Process, Routine
from difftest.ir.llvm.module import Function
from difftest.ir.llvm.types import Type
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Undefined
from difftest.ir.machine.varargs import Passing, Slot, VariadicArguments, slot_of


def require_match(call: Call, callee: Function) -> None:
    """Old C calls a function without a prototype as if it were variadic, so only the arguments count."""
    given = [arg.type for arg in call.args][: len(callee.args) if callee.variadic else None]
    if given != [arg.type for arg in callee.args] or call.type is not callee.result:
        raise Undefined("call with the wrong type")
    if call.convention != callee.convention:
        raise Undefined("call with the wrong calling convention")
    for index, arg in enumerate(callee.args):
        passed, wanted = call.arg_attributes.get(index, NO_ATTRIBUTES).byval, arg.attributes.byval
        # A direct call may leave the attribute to the callee.
        if bool(passed) != bool(wanted) and (passed or call.callee is not callee):
            raise Undefined("call that disagrees with its callee on byval")


def copy_by_value(process: Process, said: Attributes, type: Type, original: Scalar) -> Pointer:
    copy = process.allocate_on_stack(type.stride, said.align or type.align)
    process.memory.copy(copy, original, type.stride)
    return copy


def _slot(type: Type, said: Attributes) -> Slot:
    if said.byval:
        return Slot(Passing.STACK, said.byval.stride, max(said.align or said.byval.align, 8))
    return slot_of(type.shape, type.align)


def enter_variadic(
    process: Process, callee: Function, routine: Routine, call: Call | None, args: Sequence[Datum]
) -> None:
    """There is no `call` when the outside makes it, with no extra arguments."""
    memory, count = process.memory, len(callee.args)

    def place(type: Type, said: Attributes, datum: Datum, at: Pointer) -> None:
        if said.byval:
            memory.copy(at, datum, said.byval.stride)
        else:
            storer(memory, type)(at, datum)

    extra: list[tuple[Slot, Callable[[Pointer], object]]] = []
    for index, arg in enumerate(call.args[count:] if call else (), count):
        said = call.arg_attributes.get(index, NO_ATTRIBUTES) if call else NO_ATTRIBUTES
        extra.append((_slot(arg.type, said), partial(place, arg.type, said, args[index])))
    variadic = VariadicArguments(memory, [_slot(arg.type, arg.attributes) for arg in callee.args], extra)
    frame = process.enter(routine, args[:count])
    frame.variadic = variadic
    frame.allocations += [variadic.registers.allocation, variadic.stack.allocation]
