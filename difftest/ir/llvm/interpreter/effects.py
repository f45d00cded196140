"""The intrinsics that use memory or the stack, or end the run. Each takes the process and the call first."""

from collections.abc import Iterator
from typing import NoReturn

from difftest.ir.libc import Abort
from difftest.ir.libc.varargs import VA_LIST_BYTES
from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.interpreter.data import Datum, Operation, loader, per_lane, storer
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.types import Type
from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.integers import NO_FLAGS, integer_operation
from difftest.ir.machine.pointers import POINTER_BITS, Pointer, Scalar, advance, pointer_to_integer
from difftest.ir.machine.stops import Undefined
from difftest.ir.machine.values import poison
from difftest.model.errors import UnsupportedError
from difftest.model.values import Value

_STACK_MARK = "stacksave"


def _size(process: Process, size: Value) -> int:
    return process.memory.decide(size, "memory operation of")


def _memmove(process: Process, call: Call, to: Scalar, source: Scalar, size: Value, _: Value) -> None:
    process.memory.copy(to, source, count := _size(process, size))
    process.charge_for(count)


def _memcpy(process: Process, call: Call, to: Scalar, source: Scalar, size: Value, _: Value) -> None:
    process.memory.copy(to, source, count := _size(process, size), may_overlap=False)
    process.charge_for(count)


def _memset(process: Process, call: Call, to: Scalar, byte: Value, size: Value, _: Value) -> None:
    process.memory.fill(to, byte, count := _size(process, size))
    process.charge_for(count)


def _ptrmask(process: Process, call: Call, pointers: Datum, masks: Datum) -> Datum:
    if call.args[1].type.scalar.bits != POINTER_BITS:
        raise UnsupportedError("llvm.ptrmask with a mask that is not 64 bits")
    keep, find = integer_operation("and", POINTER_BITS), process.memory.integer_to_pointer
    return per_lane(lambda pointer, mask: find(keep(pointer_to_integer(pointer), mask)), call.type)(
        pointers, masks
    )


def _load_relative(process: Process, call: Call, table: Scalar, offset: Value) -> Scalar:
    entry = process.memory.resolve(advance(table, offset, call.args[1].type.bits, 1, NO_FLAGS), "load")
    distance = process.memory.load(entry, 32)
    known = process.relative_entries.get((entry.allocation, entry.offset))
    return advance(table, distance, 32, 1, NO_FLAGS) if known is None else known


def _enabled(process: Process, mask: tuple[Value, ...]) -> Iterator[int]:
    return (lane for lane, bit in enumerate(mask) if process.memory.decide(bit, "access masked by"))


def _consecutive(process: Process, first: Scalar, align: int, type: Type, mask: Datum) -> list[Scalar]:
    if type.scalar.bits % 8:
        raise UnsupportedError("a masked access to lanes that are not whole bytes")
    if any(True for _ in _enabled(process, mask)):
        start = process.memory.resolve(first, "access")
        if start.offset % align or (align > start.allocation.align and not process.memory.concrete):
            raise Undefined("misaligned access")
    return [advance(first, lane, POINTER_BITS, type.scalar.size, NO_FLAGS) for lane in range(len(mask))]


def _gather(process: Process, call: Call, pointers: Datum, align: int, mask: Datum, others: Datum) -> Datum:
    load, lanes = loader(process.memory, call.type.scalar, align or call.type.scalar.align), list(others)
    for lane in _enabled(process, mask):
        lanes[lane] = load(pointers[lane])
    return tuple(lanes)


def _scatter(process: Process, call: Call, vector: Datum, pointers: Datum, align: int, mask: Datum) -> None:
    type = call.args[0].type.scalar
    store = storer(process.memory, type, align or type.align)
    for lane in _enabled(process, mask):
        store(pointers[lane], vector[lane])


def _masked_load(
    process: Process, call: Call, first: Scalar, align: int, mask: Datum, others: Datum
) -> Datum:
    return _gather(process, call, _consecutive(process, first, align or 1, call.type, mask), 1, mask, others)


def _masked_store(
    process: Process, call: Call, vector: Datum, first: Scalar, align: int, mask: Datum
) -> None:
    _scatter(
        process, call, vector, _consecutive(process, first, align or 1, call.args[0].type, mask), 1, mask
    )


def _revived(pointer: Scalar) -> Allocation | None:
    """The stack object that a lifetime marker names, made accessible."""
    if not isinstance(pointer, Pointer):
        return None
    allocation = pointer.allocation
    if allocation.storage is not Storage.STACK or pointer.offset:
        raise UnsupportedError("a lifetime marker on something other than an alloca")
    if allocation.readable < 0:
        raise Undefined("lifetime marker on a dangling pointer")
    allocation.is_live, allocation.writable = True, allocation.size
    return allocation


def _start_lifetime(process: Process, call: Call, size: Value, pointer: Scalar) -> None:
    if allocation := _revived(pointer):
        process.memory.forget(pointer, process.charge_for(allocation.size))


def end_lifetime(process: Process, pointer: Scalar) -> None:
    """Outside its lifetime, a load from a stack object gives poison and a store is undefined."""
    if allocation := _revived(pointer):
        process.memory.fill(pointer, poison(8), process.charge_for(allocation.size))
        allocation.is_live, allocation.writable = False, -1


def _stacksave(process: Process, call: Call) -> Pointer:
    allocations = process.frames[-1].allocations
    if not allocations or allocations[-1].owner != _STACK_MARK:
        process.allocate_on_stack(0, 1).allocation.owner = _STACK_MARK
    return Pointer(allocations[-1])


def _stackrestore(process: Process, call: Call, saved: Scalar) -> None:
    allocations, mark = (
        process.frames[-1].allocations,
        process.memory.resolve(saved, "stackrestore").allocation,
    )
    if mark.owner != _STACK_MARK or mark not in allocations:
        raise Undefined("stackrestore to a state that this call did not save")
    while allocations[-1] is not mark:
        process.memory.release(allocations.pop())


def _va_start(process: Process, call: Call, va_list: Scalar) -> None:
    variadic = process.frames[-1].variadic
    if variadic is None:
        raise Undefined("va_start in a function that is not variadic")
    variadic.start(va_list)


def _assume(process: Process, call: Call, condition: Value) -> None:
    if not process.memory.decide(condition, "assumption of"):
        raise Undefined("false assumption")


def _trap(process: Process, call: Call, *kind: Value) -> NoReturn:
    raise Abort


EFFECTS: dict[str, Operation] = {
    "memcpy": _memcpy,
    "memcpy.inline": _memcpy,
    "memmove": _memmove,
    "memset": _memset,
    "ptrmask": _ptrmask,
    "load.relative": _load_relative,
    "threadlocal.address": lambda process, call, variable: variable,
    "masked.load": _masked_load,
    "masked.store": _masked_store,
    "masked.gather": _gather,
    "masked.scatter": _scatter,
    "lifetime.start": _start_lifetime,
    "lifetime.end": lambda process, call, size, pointer: end_lifetime(process, pointer),
    "stacksave": _stacksave,
    "stackrestore": _stackrestore,
    "va_start": _va_start,
    "va_copy": lambda process, call, to, source: process.memory.copy(to, source, VA_LIST_BYTES),
    "va_end": lambda process, call, va_list: process.memory.forget(va_list, VA_LIST_BYTES),
    "assume": _assume,
    "donothing": lambda process, call: None,
    "sideeffect": lambda process, call: None,
    "trap": _trap,
    "ubsantrap": _trap,
}
