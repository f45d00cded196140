"""Loads, stores, atomics and the operators on whole memories."""

import struct

from difftest.ir.numerics.integers import ones, signed
from difftest.ir.wasm.instructions import MemArg
from difftest.ir.wasm.interpreter.actions import Action, Binders, span
from difftest.ir.wasm.interpreter.memory import LinearMemory
from difftest.ir.wasm.interpreter.store import Instance
from difftest.ir.wasm.meanings import integer
from difftest.ir.wasm.meanings.openness import choose, decide, fixed, lane_of, mask_of
from difftest.ir.wasm.meanings.signals import Exhausted, Trapped
from difftest.ir.wasm.module import PAGE_BYTES
from difftest.ir.wasm.operators import Family, Operator
from difftest.model.outcomes import Trap
from difftest.model.state import CHUNK_BYTES
from difftest.model.values import Value, witness

BINDERS = Binders()

_OUT_OF_BOUNDS = Trap.MEMORY_OUT_OF_BOUNDS
_OPEN_BYTE_COST = 128  # the memory that it takes to note one byte's mask
_PACKERS = {struct.calcsize(form): struct.Struct(form).pack_into for form in ("<B", "<H", "<I", "<Q")}
_WAITS = "memory.atomic.wait32", "memory.atomic.wait64"
_NOT_EQUAL, _TIMED_OUT = 1, 2
_WAIT_NANOSECONDS_PER_ITEM = 8  # an engine really sleeps, so waiting uses up fuel


def _locate(memory: LinearMemory, op: Operator, offset: int, address: Value) -> int:
    """Turns an address operand into a checked address."""
    start = fixed(address, "address") + offset
    misaligned, outside = op.is_atomic and start % op.access != 0, start + op.access > len(memory.data)
    unshared = op.name in _WAITS and not memory.type.shared
    if misaligned or outside or unshared:
        faults = {Trap.UNALIGNED_ATOMIC: misaligned, _OUT_OF_BOUNDS: outside, Trap.UNSHARED_WAIT: unshared}
        raise Trapped(*[trap for trap, holds in faults.items() if holds])
    return start


def loader(memory: LinearMemory, op: Operator, *lane: int) -> Action:
    """Its action takes the static offset after the operands, as does a storer's."""
    data, open_at, size, meaning = memory.data, memory.open_bits.keys(), op.access, op.meaning

    def load(address: Value, offset: int) -> Value:
        return memory.load(_locate(memory, op, offset, address), size)

    def load_quickly(address: Value, offset: int) -> Value:
        if type(address) is int:
            start = address + offset
            stop = start + size
            if stop <= len(data) and (not open_at or open_at.isdisjoint(range(start, stop))):
                return int.from_bytes(data[start:stop], "little")
        return load(address, offset)

    read = load if op.is_atomic else load_quickly
    if meaning is None:
        return read
    if lane:
        return lambda address, vector, offset: meaning(vector, read(address, offset), *lane)
    closed, general = meaning.closed, meaning.general
    return lambda at, offset: closed(bits) if type(bits := read(at, offset)) is int else general(bits)


def storer(memory: LinearMemory, op: Operator, *lane: int) -> Action:
    data, open_at, size, meaning = memory.data, memory.open_bits.keys(), op.access, op.meaning
    keep, note_written, last_in_chunk = ones(8 * size), memory.written.add, CHUNK_BYTES - size
    pack = _PACKERS.get(size, _pack_vector)

    def store(address: Value, value: Value, offset: int) -> None:
        memory.store(_locate(memory, op, offset, address), size, value)

    def store_quickly(address: Value, value: Value, offset: int) -> None:
        if type(address) is int and type(value) is int:
            start = address + offset
            is_in_one_chunk = start < len(data) and start % CHUNK_BYTES <= last_in_chunk
            if is_in_one_chunk and (not open_at or open_at.isdisjoint(range(start, start + size))):
                pack(data, start, value & keep)
                note_written(start // CHUNK_BYTES)
                return
        store(address, value, offset)

    write = store if op.is_atomic else store_quickly
    if meaning is None:
        return write
    return lambda address, vector, offset: write(address, meaning(vector, *lane), offset)


def _pack_vector(data: bytearray, start: int, bits: int) -> None:
    data[start : start + 16] = bits.to_bytes(16, "little")


@BINDERS.of(Family.READ_MODIFY_WRITE, Family.COMPARE_EXCHANGE)
def _exchange(instance: Instance, op: Operator, memarg: MemArg) -> Action:
    memory = instance.memories[memarg.memory]

    def exchange(address: Value, *operands: Value) -> Value:
        start = _locate(memory, op, memarg.offset, address)
        old = memory.load(start, op.access)
        first, *others = (lane_of(operand, 8 * op.access) for operand in operands)
        if others:
            new = choose(others[0], old, integer.EQ(old, first))
        else:
            new = op.meaning(old, first) if op.meaning else first
        memory.store(start, op.access, new)
        return old

    return exchange


@BINDERS.of(*_WAITS)
def _wait(instance: Instance, op: Operator, memarg: MemArg) -> Action:
    memory = instance.memories[memarg.memory]

    def wait(address: Value, expected: Value, timeout: Value) -> int:
        if not decide(
            integer.EQ(memory.load(_locate(memory, op, memarg.offset, address), op.access), expected)
        ):
            return _NOT_EQUAL
        nanoseconds = signed(fixed(timeout, "timeout"), 64)
        if nanoseconds < 0:
            raise Exhausted("endless wait")
        instance.store.charge(nanoseconds // _WAIT_NANOSECONDS_PER_ITEM)
        return _TIMED_OUT

    return wait


@BINDERS.of("memory.atomic.notify")
def _notify(instance: Instance, op: Operator, memarg: MemArg) -> Action:
    def notify(address: Value, count: Value) -> int:
        _locate(instance.memories[memarg.memory], op, memarg.offset, address)
        return 0  # no other thread can be waiting

    return notify


@BINDERS.of("memory.size")
def _size(instance: Instance, op: Operator, index: int) -> Action:
    return lambda: instance.memories[index].pages


@BINDERS.of("memory.grow")
def _grow(instance: Instance, op: Operator, index: int) -> Action:
    memory = instance.memories[index]
    width, maximum = memory.type.address.bits, memory.type.maximum
    most = (1 << width) // PAGE_BYTES if maximum is None else maximum

    def grow(delta: Value) -> int:
        old, pages = memory.pages, fixed(delta, "length")
        if old + pages > most:
            return ones(width)
        if pages:
            instance.store.allocate(pages * PAGE_BYTES)
            instance.store.grown.add(memory)
            memory.grow(pages)
        return old

    return grow


@BINDERS.of("memory.fill")
def _fill(instance: Instance, op: Operator, index: int) -> Action:
    memory = instance.memories[index]

    def fill(start: Value, value: Value, count: Value) -> None:
        target = span(start, count, len(memory.data), _OUT_OF_BOUNDS)
        size, mask = target.stop - target.start, mask_of(value) & 0xFF
        instance.store.charge(size)
        instance.store.allocate(size * _OPEN_BYTE_COST if mask else 0)
        masks = dict.fromkeys(range(size), mask) if mask else None
        memory.write(target.start, bytes([witness(value) & 0xFF]) * size, masks)

    return fill


@BINDERS.of("memory.copy")
def _copy(instance: Instance, op: Operator, to_index: int, from_index: int) -> Action:
    target, source = instance.memories[to_index], instance.memories[from_index]

    def copy(to: Value, start: Value, count: Value) -> None:
        to_range = span(to, count, len(target.data), _OUT_OF_BOUNDS)
        from_range = span(start, count, len(source.data), _OUT_OF_BOUNDS)
        content = source.data[from_range]
        masks = source.masks(from_range.start, len(content))
        instance.store.charge(len(content))
        instance.store.allocate(len(masks) * _OPEN_BYTE_COST)
        target.write(to_range.start, content, masks)

    return copy


@BINDERS.of("memory.init")
def _init(instance: Instance, op: Operator, segment: int, index: int) -> Action:
    def init(to: Value, start: Value, count: Value) -> None:
        data = instance.datas[segment]
        content = data[span(start, count, len(data), _OUT_OF_BOUNDS)]
        instance.store.charge(len(content))
        instance.memories[index].write(fixed(to, "address"), content)

    return init


@BINDERS.of("data.drop")
def _drop(instance: Instance, op: Operator, segment: int) -> Action:
    return lambda: instance.datas.__setitem__(segment, b"")


@BINDERS.of("memory.discard")
def _discard(instance: Instance, op: Operator, index: int) -> Action:
    memory = instance.memories[index]

    def discard(start: Value, count: Value) -> None:
        asked = span(start, count, len(memory.data), _OUT_OF_BOUNDS)
        first, stop = asked.start - asked.start % PAGE_BYTES, asked.stop + -asked.stop % PAGE_BYTES
        if asked.start < asked.stop:
            instance.store.charge(stop - first)
            memory.write(first, bytes(stop - first))

    return discard
