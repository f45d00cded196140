"""The steps that access memory: a short way for the commonest cases, and what promises add to any."""

import struct
from collections.abc import Sequence

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.interpreter.data import Datum, Operation
from difftest.ir.llvm.interpreter.frames import Registers, Step
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.interpreter.promises.notes import Note
from difftest.ir.llvm.interpreter.promises.type_tags import STATE_BYTES, fields_of
from difftest.ir.llvm.types import PointerType
from difftest.ir.llvm.values import bits_of
from difftest.ir.machine.allocations import CLOSED, OPEN_FIRST, OPEN_REST
from difftest.ir.machine.pointers import READ, WRITE, Pointer, Scalar
from difftest.ir.machine.steps import applying
from difftest.ir.machine.values import poison
from difftest.model.errors import UnsupportedError
from difftest.model.state import CHUNK_BYTES

_LAYOUTS = {
    (order, 8 * struct.calcsize(code)): struct.Struct(sign + code)
    for order, sign in (("little", "<"), ("big", ">"))
    for code in "BHIQ"
}
_BULK = ("memcpy", "memmove", "memset")


def access_step(
    process: Process,
    note: Note,
    operation: Operation,
    result: int,
    operands: Sequence[int],
    *,
    has_null: bool,
) -> Step:
    """`has_null` says that there may be memory at addresses that the program did not get from us."""
    access = note.instruction
    assert isinstance(access, ins.MemoryAccess)
    type, is_volatile = access.accessed, "volatile" in access.flags
    general = _noted(process, note, operation)
    if has_null or is_volatile:
        general = _only_in_allocations(process, general)
    if is_volatile or access.ordering or access.metadata.get("invariant.group"):
        return applying(_followed_up(process, access, general), result, operands)
    layout = _LAYOUTS.get((process.memory.byte_order, type.bits))
    if layout is None or type.lanes or note.claims:
        return applying(general, result, operands)
    if isinstance(access, ins.Store):
        return _storing(process, note, general, layout, access.align, *operands)
    return _loading(process, note, general, layout, access.align, result, *operands)


def _noted(process: Process, note: Note, operation: Operation) -> Operation:
    monitor, bits = process.monitor, note.instruction.type.bits

    def access(*operands: Datum) -> Datum:
        if note.claims:
            monitor.scoped = process.frames[-1].scoped_accesses()
        monitor.note, monitor.is_spoiled = note, False
        try:
            value = operation(*operands)
        finally:
            monitor.note = None
        return poison(bits) if monitor.is_spoiled else value

    return access


def _only_in_allocations(process: Process, operation: Operation) -> Operation:
    def access(pointer: Scalar, *operands: Datum) -> Datum:
        if isinstance(pointer, int) and isinstance(process.memory.integer_to_pointer(pointer), int):
            raise UnsupportedError("an access at a fixed address")
        return operation(pointer, *operands)

    return access


def _followed_up(process: Process, access: ins.MemoryAccess, operation: Operation) -> Operation:
    size, is_grouped = (
        access.accessed.layout(process.memory.target).size,
        access.metadata.get("invariant.group"),
    )
    kinds = [False] * (access.opcode != "store") + [True] * (access.opcode != "load")

    def follow_up(pointer: Scalar, *operands: Datum) -> Datum:
        value = operation(pointer, *operands)
        process.loops.synchronisations += bool(access.ordering)
        for is_store in kinds if "volatile" in access.flags else ():
            process.log_volatile(pointer, size, is_store=is_store)
        if is_grouped:
            process.monitor.groups.see(pointer, size)
        return value

    return follow_up


def bulk_operation(process: Process, call: ins.Call, name: str, plain: Operation) -> Operation:
    """Adds what `volatile` and `!tbaa.struct` mean, if the intrinsic is one such as memcpy."""
    if not name.startswith(_BULK) or len(call.args) != 4 or "pattern" in name or "atomic" in name:
        return plain
    memory, monitor = process.memory, process.monitor
    is_copy, is_volatile = not name.startswith("memset"), bits_of(call.args[3])
    described, whole = call.metadata.get("tbaa.struct"), call.metadata.get("tbaa")
    listed = [(0, -1, whole)] if whole else fields_of(described) if described else []
    listed = listed if process.checks_types else []
    fields = [(offset, size, tag) for offset, size, node in listed if (tag := monitor.types.tag(node))]
    if not is_volatile and not fields:
        return plain

    def operation(to: Scalar, source: Scalar, count: Scalar, flag: Datum) -> None:
        total = memory.decide(count, "memory operation of") if not isinstance(count, Pointer) else 0
        spans = [(at, total if size < 0 else size, tag) for at, size, tag in fields if at + size <= total]
        for offset, size, tag in spans:
            if is_copy:
                monitor.see_part_of_copy(source, offset, size, False, tag)
            monitor.see_part_of_copy(to, offset, size, True, tag)
        plain(to, source, count, flag)
        for offset, size, tag in spans:  # the copy itself has left no tags
            monitor.see_part_of_copy(to, offset, size, True, tag)
        if is_volatile and is_copy:
            process.log_volatile(source, total, is_store=False, is_bulk=True)
        if is_volatile:
            process.log_volatile(to, total, is_store=True, is_bulk=True)

    return operation


def _loading(
    process: Process,
    note: Note,
    general: Operation,
    layout: struct.Struct,
    align: int,
    result: int,
    address: int,
) -> Step:
    size, unpack, monitor = layout.size, layout.unpack_from, process.monitor
    steady, states = note.tag.steady[False] if note.tag else None, _states_reader(size)
    is_pointer = isinstance(note.instruction.type, PointerType)
    whole = unpack(bytes([OPEN_FIRST, *[OPEN_REST] * (size - 1)]))[0] if is_pointer else None

    def load(registers: Registers) -> None:
        pointer = registers[address]
        if type(pointer) is Pointer:
            allocation, offset = pointer.allocation, pointer.offset
            if 0 <= offset <= allocation.readable - size and not offset % align and align <= allocation.align:
                tags, value = allocation.tags, unpack(allocation.data, offset)[0]
                if tags is not None and (found := unpack(tags, offset)[0]):
                    stored, length = allocation.wholes[offset] if found == whole else (None, 0)
                    value = (
                        stored
                        if length == size and type(stored) is Pointer and stored.bits == value
                        else None
                    )
                elif is_pointer and value:
                    value = None
                if value is not None:
                    if (
                        (allocation.serial <= monitor.fresh_to_read and allocation not in monitor.readable)
                        or allocation.watchers
                        or (pointer.basis and pointer.basis.suspect & READ)
                        or (
                            steady is not None
                            and (
                                allocation.shadow is None
                                or states(allocation.shadow, STATE_BYTES * offset)[0] not in steady
                            )
                        )
                    ) and not monitor.see(pointer, size, False, note):
                        value = poison(8 * size)
                    registers[result] = value
                    return
        registers[result] = general(pointer)

    return load


def _storing(
    process: Process,
    note: Note,
    general: Operation,
    layout: struct.Struct,
    align: int,
    address: int,
    source: int,
) -> Step:
    size, pack, monitor = layout.size, layout.pack_into, process.monitor
    steady, states = note.tag.steady[True] if note.tag else None, _states_reader(size)

    def store(registers: Registers) -> None:
        pointer, value = registers[address], registers[source]
        if type(pointer) is Pointer and type(value) is int:
            allocation, offset = pointer.allocation, pointer.offset
            # At a multiple of its size, it lies in one chunk.
            is_aligned = not (offset % size or offset % align) and align <= allocation.align
            if is_aligned and 0 <= offset <= allocation.writable - size:
                shadow = allocation.shadow
                if (
                    (allocation.serial <= monitor.fresh_to_write and allocation not in monitor.writable)
                    or allocation.watchers
                    or (pointer.basis and pointer.basis.suspect & WRITE)
                    or (
                        shadow is not None
                        if steady is None
                        else shadow is None or states(shadow, STATE_BYTES * offset)[0] not in steady
                    )
                ):
                    monitor.see(pointer, size, True, note)
                pack(allocation.data, offset, value)
                if allocation.tags is not None:
                    pack(allocation.tags, offset, CLOSED)
                allocation.dirty.add(offset // CHUNK_BYTES)
                return
        general(pointer, value)

    return store


def _states_reader(size: int) -> Operation:
    return struct.Struct(f"{STATE_BYTES * size}s").unpack_from
