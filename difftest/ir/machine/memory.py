"""Memory with provenance. Every access checks bounds, liveness and alignment."""

from collections.abc import Callable, Sequence
from typing import Any

from difftest.ir.machine.allocations import (
    CLOSED,
    LOCKED,
    OPEN_FIRST,
    OPEN_REST,
    POISON,
    UNINITIALISED,
    Allocation,
    Storage,
)
from difftest.ir.machine.pointers import (
    POINTER_BYTES,
    Pointer,
    Scalar,
    pointer_to_integer,
    provenance,
)
from difftest.ir.machine.stops import Exhausted, Undefined
from difftest.ir.machine.values import Undef, assume, decide, derived, field, pack, poison, undef, unpack
from difftest.ir.numerics.integers import ones
from difftest.ir.target import TARGET
from difftest.model.limits import RUN_LIMITS
from difftest.model.state import CHUNK_BYTES
from difftest.model.values import Kind, Open, Shape, Value

# Each allocation has a slot of the address space to itself, so an address names its allocation.
_SLOT_BITS = 33
_SLOT_START = 1 << 32
_BOOKKEEPING_BYTES = 64  # charged for each allocation, so that tiny ones cannot pile up without bound
_BULK_BYTES_PER_STEP = 1024
_BYTE_ORDER = TARGET.byte_order
_FIRST, _REST = bytes((OPEN_FIRST,)), bytes((OPEN_REST,))


class Memory:
    """A `concrete` memory follows one legal execution: addresses are closed, and `decide` takes a side.

    `fuel` bounds the bytes that fills and copies move in all, since one step can move very many.
    """

    def __init__(self, limit_bytes: int, *, concrete: bool = False, fuel: int = RUN_LIMITS.fuel) -> None:
        self.concrete = concrete
        self.decide = assume if concrete else decide
        self._available = min(limit_bytes, _SLOT_START)
        self._live: dict[int, Allocation] = {}
        self._slots_used = 0
        self._bulk_bytes = fuel * _BULK_BYTES_PER_STEP + limit_bytes

    def _charge(self, size: int) -> None:
        self._bulk_bytes -= size
        if self._bulk_bytes < 0:
            raise Exhausted("fuel")

    def allocate(self, size: int, align: int, storage: Storage, *, zeroed: bool = False) -> Pointer:
        if size + _BOOKKEEPING_BYTES > self._available:
            raise Exhausted("memory")
        self._available -= size + _BOOKKEEPING_BYTES
        self._slots_used += 1
        address = self._slots_used << _SLOT_BITS | _SLOT_START
        allocation = Allocation(address, size, align, storage, is_open=not self.concrete)
        self._live[self._slots_used] = allocation
        if not zeroed:
            self._charge(size)
            allocation.tags = bytearray((UNINITIALISED,)) * size
            if storage is Storage.GLOBAL:
                allocation.touch(0, size)
        return Pointer(allocation)

    def allocate_function(self, function: object) -> Pointer:
        pointer = self.allocate(1, 1, Storage.FUNCTION, zeroed=True)
        pointer.allocation.owner = function
        return pointer

    def function_at(self, pointer: Scalar) -> object:
        target = self.resolve(pointer, "call")
        if target.allocation.storage is not Storage.FUNCTION or target.offset:
            raise Undefined("call of something that is not a function")
        return target.allocation.owner

    def release(self, allocation: Allocation) -> None:
        """Ends a live allocation, as a return does for a frame's."""
        allocation.is_live = False
        allocation.readable = allocation.writable = -1
        allocation.data, allocation.tags, allocation.masks = bytearray(), None, None
        allocation.wholes.clear()
        self._available += allocation.size + _BOOKKEEPING_BYTES
        del self._live[allocation.address >> _SLOT_BITS]

    def free(self, pointer: Scalar) -> None:
        """C's `free`."""
        if pointer == 0:
            return
        target = self.resolve(pointer, "free")
        if target.allocation.storage is not Storage.HEAP or target.offset:
            raise Undefined("free of something that was not allocated")
        if not target.allocation.is_live:
            raise Undefined("double free")
        self.release(target.allocation)

    def integer_to_pointer(self, address: Value) -> Scalar:
        """Takes an integer as wide as a pointer."""
        if not isinstance(address, int):
            return provenance(address) or address
        allocation = self._live.get(address >> _SLOT_BITS) if self.concrete else None
        return Pointer(allocation, address - allocation.address) if allocation else address

    def resolve(self, pointer: Scalar, use: str) -> Pointer:
        if isinstance(pointer, Pointer):
            return pointer
        found = provenance(pointer) or self.integer_to_pointer(self.decide(pointer, f"{use} through"))
        if not isinstance(found, Pointer):
            raise Undefined(f"{use} through {'a pointer to nothing' if found else 'null'}")
        return found

    def checked(self, pointer: Scalar, size: int, align: int, *, write: bool) -> Pointer:
        """The pointer, if this access through it is defined."""
        use = "store" if write else "load"
        target = pointer if type(pointer) is Pointer else self.resolve(pointer, use)
        allocation, offset = target.allocation, target.offset
        if not 0 <= offset <= (allocation.writable if write else allocation.readable) - size:
            if not allocation.is_live:
                raise Undefined(f"{use} through a dangling pointer")
            is_inside = 0 <= offset <= allocation.readable - size
            if not is_inside:
                raise Undefined(f"out-of-bounds {use}")
            is_locked = allocation.writable == LOCKED
            raise Undefined("store that a memory attribute forbids" if is_locked else "store to a constant")
        if offset % align or (align > allocation.align and not self.concrete):
            raise Undefined(f"misaligned {use}")
        return target

    def load(self, pointer: Scalar, width: int, align: int = 1) -> Value:
        """An integer or a float."""
        size = (width + 7) >> 3
        target = self.checked(pointer, size, align, write=False)
        allocation, offset = target.allocation, target.offset
        tags = allocation.tags
        value: Scalar
        if tags is None or not any(tags[offset : offset + size]):
            value = int.from_bytes(allocation.data[offset : offset + size], _BYTE_ORDER)
        elif isinstance(value := _read_open(allocation, offset, size), Pointer):
            value = pointer_to_integer(value)
        if width & 7:
            # Only a store of the same type gives such a load a meaning, and it leaves no ones above.
            return undef(width) if isinstance(value, int) and value >> width else field(value, 0, width)
        return value

    def load_pointer(self, pointer: Scalar, align: int = 1) -> Scalar:
        target = self.checked(pointer, POINTER_BYTES, align, write=False)
        value = _read_open(target.allocation, target.offset, POINTER_BYTES)
        return value if isinstance(value, Pointer) else self.integer_to_pointer(value)

    def store(self, pointer: Scalar, value: Scalar, width: int, align: int = 1) -> None:
        """An integer, a float or a pointer."""
        size = (width + 7) >> 3
        target = self.checked(pointer, size, align, write=True)
        allocation, offset = target.allocation, target.offset
        end = offset + size
        if width & 7 and not isinstance(value, Pointer):
            value = _with_open_padding(value, width, size)
        if isinstance(value, int):
            allocation.data[offset:end] = value.to_bytes(size, _BYTE_ORDER)
            if allocation.tags is not None:
                allocation.tags[offset:end] = bytes(size)
        else:
            _write_open(allocation, offset, size, value)
        if offset // CHUNK_BYTES == (end - 1) // CHUNK_BYTES:
            allocation.dirty.add(offset // CHUNK_BYTES)
        else:
            allocation.touch(offset, size)

    def load_vector(self, pointer: Scalar, width: int, count: int, align: int = 1) -> tuple[Value, ...]:
        packed = self.load(pointer, width * count, align)
        if isinstance(packed, int) or width & 7:
            return unpack(packed, width, count)
        lanes = self._lanes(pointer, width, count)
        return tuple(self.load(lane, width) for lane in lanes)

    def store_vector(self, pointer: Scalar, vector: Sequence[Scalar], width: int, align: int = 1) -> None:
        if width & 7 or all(type(lane) is int for lane in vector):
            numbers = [lane for lane in vector if not isinstance(lane, Pointer)]
            self.store(pointer, pack(numbers, width), width * len(vector), align)
            return
        self.checked(pointer, width // 8 * len(vector), align, write=True)
        for place, lane in zip(self._lanes(pointer, width, len(vector)), vector, strict=True):
            self.store(place, lane, width)

    def loader(self, shape: Shape, align: int = 1) -> Callable[[Scalar], Any]:
        kind, width, count = shape
        if kind is not Kind.ADDRESS and count:
            return lambda pointer: self.load_vector(pointer, width, count, align)
        if kind is not Kind.ADDRESS:
            return lambda pointer: self.load(pointer, width, align)
        if count is None:
            return lambda pointer: self.load_pointer(pointer, align)

        def load_pointers(pointer: Scalar) -> tuple[Scalar, ...]:
            first = self.checked(pointer, count * POINTER_BYTES, align, write=False)
            return tuple(map(self.load_pointer, self._lanes(first, width, count)))

        return load_pointers

    def storer(self, shape: Shape, align: int = 1) -> Callable[[Scalar, Any], None]:
        store, width = self.store_vector if shape.lanes else self.store, shape.lane_bits
        return lambda pointer, value: store(pointer, value, width, align)

    def _lanes(self, pointer: Scalar, width: int, count: int) -> list[Pointer]:
        first = self.resolve(pointer, "access")
        return [first.moved(index * width // 8) for index in range(count)]

    def read_bytes(self, pointer: Scalar, size: int) -> bytes:
        """Bytes that steer the run or leave it, so that each must be decided."""
        if not size:
            return b""
        source = self.checked(pointer, size, 1, write=False)
        allocation, span = source.allocation, slice(source.offset, source.offset + size)
        if allocation.tags is not None and any(allocation.tags[span]):
            for offset in range(span.start, span.stop):
                self.decide(self.load(Pointer(allocation, offset), 8), "use of")
        return bytes(allocation.data[span])

    def read_string(self, pointer: Scalar, limit: int | None = None) -> bytes:
        """Up to the first zero byte, or `limit` bytes."""
        if limit == 0:
            return b""
        source = self.checked(pointer, 1, 1, write=False)
        stop = source.allocation.size + 1 if limit is None else source.offset + limit
        zero = source.allocation.data.find(b"\0", source.offset, stop)
        return self.read_bytes(source, (stop if zero < 0 else zero + 1) - source.offset).removesuffix(b"\0")

    def write_bytes(self, pointer: Scalar, data: bytes) -> None:
        if data:
            target = self.checked(pointer, len(data), 1, write=True)
            target.allocation.data[target.offset : target.offset + len(data)] = data
            target.allocation.set_tag(target.offset, len(data), CLOSED)

    def forget(self, pointer: Scalar, size: int) -> None:
        """Makes bytes uninitialised, as padding is after a store."""
        if size:
            target = self.checked(pointer, size, 1, write=True)
            target.allocation.set_tag(target.offset, size, UNINITIALISED)

    def fill(self, pointer: Scalar, byte: Value, size: int) -> None:
        if not size:
            return
        target = self.checked(pointer, size, 1, write=True)
        allocation, span = target.allocation, slice(target.offset, target.offset + size)
        self._charge(size)
        if isinstance(byte, int):
            self.write_bytes(target, bytes((byte,)) * size)
            return
        allocation.data[span] = bytes((byte.bits,)) * size
        allocation.needed_masks()[span] = bytes((byte.mask,)) * size
        tag = POISON if byte.poison else UNINITIALISED if type(byte) is Undef else OPEN_REST
        allocation.set_tag(target.offset, size, tag)

    def copy(self, destination: Scalar, source: Scalar, size: int, *, may_overlap: bool = True) -> None:
        """Without `may_overlap`, the two ranges must be the same or apart."""
        if not size:
            return
        origin, target = (
            self.checked(source, size, 1, write=False),
            self.checked(destination, size, 1, write=True),
        )
        old, new, shift = origin.allocation, target.allocation, target.offset - origin.offset
        self._charge(size)
        if not may_overlap and old is new and 0 < abs(shift) < size:
            raise Undefined("copy between overlapping ranges")
        read, written = slice(origin.offset, origin.offset + size), slice(target.offset, target.offset + size)
        new.data[written] = old.data[read]
        tags = b"" if old.tags is None else bytes(old.tags[read])
        if tags.count(CLOSED) == len(tags):
            new.set_tag(target.offset, size, CLOSED)
            return
        new.needed_tags()[written] = tags
        new.touch(target.offset, size)
        if old.masks is not None:
            new.needed_masks()[written] = old.masks[read]
            starts = (origin.offset + at for at, tag in enumerate(tags) if tag == OPEN_FIRST)
            new.wholes.update({start + shift: old.wholes[start] for start in starts})


def _with_open_padding(value: Value, width: int, size: int) -> Value:
    padding = ones(8 * size) ^ ones(width)
    if isinstance(value, int):
        return Open(value, padding)
    return value if value.poison else derived(value.bits, value.mask | padding, (value,))


def _write_open(allocation: Allocation, offset: int, size: int, value: Open | Pointer) -> None:
    span = slice(offset, offset + size)
    allocation.data[span] = value.bits.to_bytes(size, _BYTE_ORDER)
    if isinstance(value, Pointer):
        mask = value.allocation.address_mask
    elif value.poison:
        allocation.set_tag(offset, size, POISON)
        return
    else:
        mask = value.mask
    masks = mask.to_bytes(size, _BYTE_ORDER)
    if type(value) is Undef and set(masks) <= {0, 0xFF}:
        allocation.needed_tags()[span] = bytes(UNINITIALISED if byte else CLOSED for byte in masks)
        return
    allocation.needed_tags()[span] = _FIRST + _REST * (size - 1)
    allocation.needed_masks()[span] = masks
    allocation.wholes[offset] = (value, size)


def _read_open(allocation: Allocation, offset: int, size: int) -> Scalar:
    bits = int.from_bytes(allocation.data[offset : offset + size], _BYTE_ORDER)
    if allocation.tags is None:
        return bits
    tags = allocation.tags[offset : offset + size]
    if tags == _FIRST + _REST * (size - 1):
        whole, stored_size = allocation.wholes[offset]
        if stored_size == size and isinstance(whole, Pointer | Open) and whole.bits == bits:
            return whole
    if POISON in tags:
        return poison(8 * size)
    mask = int.from_bytes(bytes(map(allocation.open_bits, range(offset, offset + size))), _BYTE_ORDER)
    return bits if not mask else Undef(bits, mask) if UNINITIALISED in tags else Open(bits, mask)
