"""Describes a volatile access for the log."""

from difftest.ir.machine.allocations import POISON, Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.model.values import Open, Value
from difftest.model.volatile import VolatileAccess

VOLATILE = "volatile"  # as the owner of a stack object that was accessed so
_LONGEST_VALUE = 64


def logged(memory: Memory, pointer: Scalar, size: int, *, is_store: bool, is_bulk: bool) -> VolatileAccess:
    """Of an access that has just been made."""
    target = memory.resolve(pointer, "access")
    allocation = target.allocation
    if allocation.storage is Storage.STACK:
        allocation.owner = VOLATILE
    place = "" if allocation.is_constant else getattr(allocation.owner, "name", "")
    value = _bytes_at(target, size) if is_store and size <= _LONGEST_VALUE else None
    return VolatileAccess(is_store, place, target.offset if place else 0, size, value, is_bulk)


def _bytes_at(pointer: Pointer, size: int) -> Value:
    allocation, span = pointer.allocation, range(pointer.offset, pointer.offset + size)
    bits, tags = int.from_bytes(allocation.data[span.start : span.stop], "little"), allocation.tags
    if tags is None or not any(tags[span.start : span.stop]):
        return bits
    mask = int.from_bytes(bytes(map(allocation.open_bits, span)), "little")
    poison = int.from_bytes(bytes(0xFF * (tags[at] == POISON) for at in span), "little")
    return Open(bits, mask, poison) if mask else bits
