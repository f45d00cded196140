"""Entering a function, defined or declared."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from difftest.ir.libc import is_library_name
from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes
from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.interpreter.data import Datum, Operation, storer
from difftest.ir.llvm.interpreter.frames import Frame, Mark, Routine
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.interpreter.promises.contracts import Contract, Pledge
from difftest.ir.llvm.interpreter.promises.type_tags import copy_types
from difftest.ir.llvm.interpreter.promises.values import enforcer
from difftest.ir.llvm.module import Function
from difftest.ir.llvm.types import PointerType, Type
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.stops import Exhausted, Undefined, Undetermined
from difftest.ir.machine.varargs import Passing, Slot, VariadicArguments, slot_of
from difftest.model.errors import UnsupportedError

_UNMODELLED_PARAMETERS = ("inalloca", "preallocated", "swifterror")
# Any other bundle only keeps the optimiser from assuming things of its call.
_UNMODELLED_BUNDLES = ("clang.arc.attachedcall", "funclet", "preallocated", "ptrauth")


class UntypedFunction(Function):
    """What the outside world has at an address, which may be called as any type."""


def require_plain_bundles(call: Call) -> None:
    for tag, _ in call.bundle_sizes:
        if tag in _UNMODELLED_BUNDLES:
            raise UnsupportedError("an operand bundle", tag)


def _require_types(call: Call, callee: Function) -> None:
    """Old C calls a function without a prototype as if it were variadic, so only the arguments count."""
    given = [arg.type for arg in call.args][: len(callee.args) if callee.variadic else None]
    if given != [arg.type for arg in callee.args] or call.type is not callee.result:
        raise Undefined("call with the wrong type")


def require_match(call: Call, callee: Function, memory: Memory) -> None:
    _require_types(call, callee)
    if call.convention != callee.convention:
        raise Undefined("call with the wrong calling convention")
    for index, arg in enumerate(callee.args):
        sides = call.arg_attributes.get(index, NO_ATTRIBUTES), arg.attributes
        passed, wanted = (_stack_slot(said, memory) for said in sides)
        if bool(passed) != bool(wanted) and (passed or call.callee is not callee):
            raise Undefined("call that disagrees with its callee on byval")
        # LLVM often takes the callee's word for it, but the LangRef promises nothing.
        if passed != wanted and not memory.concrete:
            raise Undetermined("call that does not repeat its callee's byval and alignment")


def _stack_slot(said: Attributes, memory: Memory) -> tuple[int, int] | None:
    layout = said.byval.layout(memory.target) if said.byval else None
    return (layout.stride, said.align or layout.align) if layout else None


def argument_checks(process: Process, callee: Function, call: Call | None) -> list[tuple[int, Operation]]:
    """What each argument must pass through, by its position."""
    args = call.args if call else callee.args
    at_site = call.arg_attributes if call else {}
    declared = {
        at: arg.attributes for at, arg in enumerate(callee.args[: len(args)]) if arg.type is args[at].type
    }
    checks = []
    for index, said in (*at_site.items(), *declared.items()):
        if said is not NO_ATTRIBUTES and (refused := set(said.names).intersection(_UNMODELLED_PARAMETERS)):
            raise UnsupportedError(min(refused))
        is_repeated = said is declared.get(index) and said is not at_site.get(index) == said
        if not is_repeated and (enforce := enforcer(said, args[index].type, process.memory)):
            checks.append((index, enforce))
    return checks


def _pledge(process: Process, contract: Contract, frame: Frame, args: list[Datum]) -> None:
    """With the new frame on top."""
    caller = process.frames[-2]
    barred = caller.serial if contract.is_tail and caller.allocations else None
    if contract.needs_pledge or barred is not None:
        if contract.claims:
            process.monitor.scoped = caller.scoped_accesses()
        frame.pledge = Pledge(contract, process.monitor, args, frame.serial, barred)


def entering(
    process: Process, routine: Routine, contract: Contract, call: Call | None
) -> Callable[[list[Datum]], None]:
    """Takes the arguments, and pushes a frame. There is no `call` when the outside makes it."""
    callee, frames, memory = routine.function, process.frames, process.memory
    if "naked" in callee.attributes:
        raise UnsupportedError("a naked function")
    checks, count = argument_checks(process, callee, call), len(callee.args)
    copied = {index: how for index, how in contract.copied.items() if index < count}
    has_extras = callee.variadic and memory.target.is_x86_64_abi
    is_unusual = bool(copied) or callee.variadic
    may_pledge, is_norecurse = contract.needs_pledge or contract.is_tail, "norecurse" in callee.attributes
    entry, others, most = routine.entry, routine.other_registers, process.most_frames

    def enter(args: list[Datum]) -> None:
        for index, enforce in checks:
            args[index] = enforce(args[index])
        if len(frames) >= most:
            raise Exhausted("stack")
        frame = Frame([], entry, contract, memory.allocated)
        if is_norecurse:
            if routine.latest and routine.latest.is_on(frames):
                raise Undefined("recursion that norecurse forbids")
            routine.latest = Mark(frame, len(frames))
        frames.append(frame)
        if is_unusual:
            if has_extras:
                with memory.unwatched():
                    _lay_out_extras(process, callee, call, args)
            _copy_by_value(process, copied, args)
        if may_pledge:
            _pledge(process, contract, frame, args)
        frame.registers = [None, *(args[:count] if is_unusual else args), *others]

    return enter


def calling_declared(process: Process, operation: Operation, contract: Contract, call: Call) -> Operation:
    """Takes a list of the arguments. The result goes to the caller's `result_slot`."""
    callee, frames, memory = contract.callee, process.frames, process.memory
    checks, loops = argument_checks(process, callee, call), process.loops
    enforce_result = (
        enforcer(callee.result_attributes, call.type, memory) if call.type is callee.result else None
    )
    is_library_call = not callee.intrinsic
    is_unknown = is_library_call and not is_library_name(callee.name) and callee.name not in process.externals
    if is_unknown and not isinstance(callee, UntypedFunction):
        _require_types(call, callee)
    restrained = {index for index, terms in contract.terms if terms.denied_later}
    keepable = [
        index
        for index, arg in enumerate(call.args if is_unknown and not callee.is_host else ())
        if isinstance(arg.type, PointerType) and index not in restrained.union(contract.copied)
    ]

    def run(args: list[Datum]) -> None:
        for index, enforce in checks:
            args[index] = enforce(args[index])
        loops.library_calls += is_library_call
        frames.append(frame := Frame([None], None, contract, memory.allocated))
        _copy_by_value(process, contract.copied, args)
        _pledge(process, contract, frame, args)
        # Nothing says that it does not keep these, so some function of this declaration does.
        if not all(process.may_keep(args[index]) for index in keepable) and process.may_touch_hidden(
            write=True
        ):
            raise Undefined("a call that captures forbids")
        result = operation(*args)
        process.leave(enforce_result(result) if enforce_result else result)

    return run


def _copy_by_value(
    process: Process, copied: Mapping[int, tuple[Attributes, Type]], args: list[Datum]
) -> None:
    """LLVM does not count this as a read when it infers a caller's attributes."""
    memory = process.memory
    for index, (said, pointer) in copied.items():
        assert said.byval
        layout = said.byval.layout(memory.target)
        align, source = said.align or layout.align, args[index]
        # The code generator copies as if the source were aligned like the copy.
        if (
            isinstance(source, Pointer)
            and (source.offset | source.allocation.align) % align
            and not memory.concrete
        ):
            raise Undetermined("byval argument that is less aligned than its copy")
        copy = process.allocate_on_stack(layout.stride, align, getattr(pointer, "space", 0))
        with memory.unwatched():
            memory.copy(copy, args[index], layout.stride)
        copy_types(copy.allocation, args[index])
        args[index] = copy


def _slot(process: Process, type: Type, said: Attributes) -> Slot:
    layout = (said.byval or type).layout(process.memory.target)
    if said.byval:
        return Slot(Passing.STACK, layout.stride, max(said.align or layout.align, 8))
    return slot_of(type.shape, layout.align)


def _lay_out_extras(process: Process, callee: Function, call: Call | None, args: Sequence[Datum]) -> None:
    memory, count, frame = process.memory, len(callee.args), process.frames[-1]

    def place(type: Type, said: Attributes, datum: Datum, at: Pointer) -> None:
        if said.byval:
            memory.copy(at, datum, said.byval.layout(memory.target).stride)
        else:
            storer(memory, type)(at, datum)

    extra: list[tuple[Slot, Callable[[Pointer], object]]] = []
    for index, arg in enumerate(call.args[count:] if call else (), count):
        said = call.arg_attributes.get(index, NO_ATTRIBUTES) if call else NO_ATTRIBUTES
        extra.append((_slot(process, arg.type, said), partial(place, arg.type, said, args[index])))
    named = [_slot(process, arg.type, arg.attributes) for arg in callee.args]
    frame.variadic = VariadicArguments(memory, named, extra)
    frame.allocations += [frame.variadic.registers.allocation, frame.variadic.stack.allocation]
