"""Memory with provenance. Every access checks bounds, liveness and alignment."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from difftest.ir.machine.addresses import AddressMap
from difftest.ir.machine.allocations import (
    CLOSED,
    OPEN_FIRST,
    PLACE,
    POISON,
    UNINITIALISED,
    Allocation,
    Storage,
)
from difftest.ir.machine.open_bytes import (
    read_open,
    read_poisoned_lanes,
    tag_of_byte,
    with_open_padding,
    without_padding,
    write_open,
)
from difftest.ir.machine.pointers import (
    ANY_BASIS,
    Pointer,
    Scalar,
    pointer_to_integer,
    provenance,
)
from difftest.ir.machine.stops import Exhausted, Undefined
from difftest.ir.machine.values import Witnesses, assume, decide, is_poison, maybe_poison, pack, unpack
from difftest.ir.numerics.integers import wrap
from difftest.ir.target import TARGET, Target
from difftest.model.errors import UnsupportedError
from difftest.model.limits import RUN_LIMITS
from difftest.model.state import CHUNK_BYTES
from difftest.model.values import Kind, Shape, Value, witness

_MOST_BYTES = 1 << 32
_BOOKKEEPING_BYTES = 64  # charged for each allocation, so that tiny ones cannot pile up without bound
_BULK_BYTES_PER_STEP = 1024

Watch = Callable[[Pointer, int, bool], None]  # is told an access's place and size, and whether it writes


class Memory:
    """A `concrete` memory follows one legal execution: addresses are closed, and `decide` takes a side.

    `fuel` bounds the bytes that fills and copies move in all, since one step can move very many.
    """

    def __init__(
        self,
        limit_bytes: int,
        *,
        concrete: bool = False,
        fuel: int = RUN_LIMITS.fuel,
        target: Target = TARGET,
        variant: int = 0,
    ) -> None:
        self.concrete = concrete
        self.target = target
        self.byte_order = target.byte_order
        self.pointer_bits, self.pointer_bytes = target.pointer_bits, target.pointer_layout().size
        self._lane_order = 1 if target.byte_order == "little" else -1  # lane 0 has the lowest address
        self.variant, self.witnesses = variant, Witnesses(variant)
        self.watch: Watch | None = None  # may raise a Stop, before the access happens
        self.watch_free: Callable[[Pointer], None] | None = None
        self.allocated = 0  # the serial of the latest allocation
        self.decide = assume if concrete else decide
        self._available = min(limit_bytes, _MOST_BYTES)
        self._map = AddressMap()
        self._bulk_bytes = fuel * _BULK_BYTES_PER_STEP + limit_bytes

    def _charge(self, size: int) -> None:
        self._bulk_bytes -= size
        if self._bulk_bytes < 0:
            raise Exhausted("fuel")

    def allocate(
        self,
        size: int,
        align: int,
        storage: Storage,
        *,
        zeroed: bool = False,
        address: int | None = None,
        space: int = 0,
    ) -> Pointer:
        """An `address` that is given is closed. See AddressMap for those that are free."""
        if size + _BOOKKEEPING_BYTES > self._available:
            raise Exhausted("memory")
        pointers, is_open = self.target.pointer(space), address is None and not self.concrete
        if address is None:
            # In some executions, a stack object is aligned no better than it asks to be.
            skew = align if storage is Storage.STACK and self.variant % 2 else 0
            address = self._map.vacancy(size + skew, align, pointers.index_bits) + skew
        allocation = Allocation(address, size, align, storage, is_open=is_open, space=pointers)
        self._map.add(allocation)
        self._available -= size + _BOOKKEEPING_BYTES
        allocation.serial = self.allocated = self.allocated + 1
        if not zeroed:
            self._charge(size)
            allocation.tags = bytearray((UNINITIALISED,)) * size
            if self.variant:
                allocation.data[:] = self.witnesses.fill(size)
            if storage is Storage.GLOBAL or storage is Storage.OUTSIDE:
                allocation.touch(0, size)
        return Pointer(allocation)

    def allocate_function(self, function: object) -> Pointer:
        pointer = self.allocate(1, 1, Storage.FUNCTION, zeroed=True, space=self.target.program_space)
        pointer.allocation.owner = function
        return pointer

    def function_at(self, pointer: Scalar) -> object:
        target = self.resolve(pointer, "call")
        storage, owner = target.allocation.storage, target.allocation.owner
        if storage not in (Storage.FUNCTION, Storage.OUTSIDE) or owner is None or target.offset:
            raise Undefined("call of something that is not a function")
        return owner

    def release(self, allocation: Allocation) -> None:
        """Ends a live allocation, as a return does for a frame's."""
        allocation.is_live = False
        allocation.readable = allocation.writable = -1
        allocation.data, allocation.tags, allocation.masks = bytearray(), None, None
        allocation.shadow = None
        allocation.wholes.clear()
        self._available += allocation.size + _BOOKKEEPING_BYTES
        self._map.remove(allocation)

    def live_allocations(self) -> list[Allocation]:
        return list(self._map.live.values())

    def start_lifetime(self, pointer: Scalar) -> int:
        """Gives the number of bytes that it touched, as `end_lifetime` does."""
        allocation = self._marked(pointer)
        if allocation:
            allocation.is_live, allocation.writable = True, allocation.size
            self._charge(allocation.size)
            allocation.set_tag(0, allocation.size, UNINITIALISED)
        return allocation.size if allocation else 0

    def end_lifetime(self, pointer: Scalar) -> int:
        """Outside its lifetime, a load from a stack object gives poison and a store is undefined."""
        allocation = self._marked(pointer)
        if allocation:
            self._charge(allocation.size)
            allocation.set_tag(0, allocation.size, POISON)
            allocation.is_live, allocation.writable = False, -1
        return allocation.size if allocation else 0

    def _marked(self, pointer: Scalar) -> Allocation | None:
        if not isinstance(pointer, Pointer):
            return None
        allocation = pointer.allocation
        if allocation.storage is not Storage.STACK or pointer.offset:
            raise UnsupportedError("a lifetime marker on something other than an alloca")
        if allocation.readable < 0:
            raise Undefined("lifetime marker on a dangling pointer")
        allocation.shadow, allocation.watchers = None, ()
        return allocation

    @contextmanager
    def unwatched(self) -> Iterator[None]:
        """For looking at memory in a way that is no access by the program."""
        watch, self.watch = self.watch, None
        try:
            yield
        finally:
            self.watch = watch

    def free(self, pointer: Scalar) -> None:
        """C's `free`."""
        if pointer == 0:
            return
        target = self.resolve(pointer, "free")
        if target.allocation.storage not in (Storage.HEAP, Storage.OUTSIDE) or target.offset:
            raise Undefined("free of something that was not allocated")
        if not target.allocation.is_live:
            raise Undefined("double free")
        if self.watch_free:
            self.watch_free(target)
        self.release(target.allocation)

    def integer_to_pointer(self, address: Value) -> Scalar:
        """Takes an integer as wide as a pointer."""
        if not isinstance(address, int):
            known = provenance(address)
            return Pointer(known.allocation, known.offset, ANY_BASIS) if known else address
        allocation = self._map.find(address)
        return Pointer(allocation, address - allocation.address, ANY_BASIS) if allocation else address

    def without_provenance(self, address: Scalar) -> Scalar:
        """A pointer that was made from null has no right to an allocation whose address it happens to be."""
        found = self._map.find(address) if isinstance(address, int) else None
        if not isinstance(address, int) or found is None:
            return address
        return Pointer(
            Allocation(found.address, 0, found.align, Storage.GLOBAL, is_open=False, space=found.space),
            address - found.address,
        )

    def resolve(self, pointer: Scalar, use: str) -> Pointer:
        if isinstance(pointer, Pointer):
            return pointer
        address = pointer if provenance(pointer) else self.decide(pointer, f"{use} through")
        found = self.integer_to_pointer(address)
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
            raise Undefined("store to a constant")
        if (allocation.address + offset) % align or (align > allocation.align and not self.concrete):
            raise Undefined(f"misaligned {use}")
        if self.watch:
            self.watch(target, size, write)
        return target

    def load(self, pointer: Scalar, width: int, align: int = 1) -> Value:
        """An integer or a float."""
        size = (width + 7) >> 3
        target = self.checked(pointer, size, align, write=False)
        allocation, offset = target.allocation, target.offset
        tags = allocation.tags
        value: Scalar
        if tags is None or not any(tags[offset : offset + size]):
            value = int.from_bytes(allocation.data[offset : offset + size], self.byte_order)
        elif isinstance(value := read_open(allocation, offset, size, self.byte_order), Pointer):
            value = pointer_to_integer(value)
        elif (
            width & 7
            and tags[offset] == OPEN_FIRST
            and isinstance(allocation.wholes.get(offset, (0,))[0], Pointer)
        ):
            return maybe_poison(wrap(witness(value), width), width)  # an address's open bits are no padding
        return without_padding(value, width, size) if width & 7 else value

    def load_pointer(self, pointer: Scalar, align: int = 1, width: int | None = None) -> Scalar:
        """`width` is that of another address space's pointers."""
        size = self.pointer_bytes if width is None else (width + 7) >> 3
        target = self.checked(pointer, size, align, write=False)
        value = read_open(target.allocation, target.offset, size, self.byte_order)
        return value if isinstance(value, Pointer) else self.integer_to_pointer(value)

    def store(self, pointer: Scalar, value: Scalar, width: int, align: int = 1) -> None:
        """An integer, a float or a pointer."""
        size = (width + 7) >> 3
        target = self.checked(pointer, size, align, write=True)
        allocation, offset = target.allocation, target.offset
        end = offset + size
        if width & 7 and not isinstance(value, Pointer):
            value = with_open_padding(value, width, size)
        if isinstance(value, int):
            allocation.data[offset:end] = value.to_bytes(size, self.byte_order)
            if allocation.tags is not None:
                allocation.tags[offset:end] = bytes(size)
        else:
            write_open(allocation, offset, size, value, self.byte_order)
        if offset // CHUNK_BYTES == (end - 1) // CHUNK_BYTES:
            allocation.dirty.add(offset // CHUNK_BYTES)
        else:
            allocation.touch(offset, size)

    def load_vector(self, pointer: Scalar, width: int, count: int, align: int = 1) -> tuple[Value, ...]:
        packed = self.load(pointer, width * count, align)
        if width & 7 and is_poison(packed):
            packed = (
                read_poisoned_lanes(self.resolve(pointer, "load"), width * count, self.byte_order) or packed
            )
        if isinstance(packed, int) or width & 7:
            return unpack(packed, width, count)[:: self._lane_order]
        lanes = self._lanes(pointer, width, count)
        return tuple(self.load(lane, width) for lane in lanes)

    def store_vector(self, pointer: Scalar, vector: Sequence[Scalar], width: int, align: int = 1) -> None:
        if width & 7 or all(type(lane) is int for lane in vector):
            numbers = [lane for lane in vector if not isinstance(lane, Pointer)]
            self.store(pointer, pack(numbers[:: self._lane_order], width), width * len(vector), align)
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
            return lambda pointer: self.load_pointer(pointer, align, width)

        def load_pointers(pointer: Scalar) -> tuple[Scalar, ...]:
            first = self.checked(pointer, count * width // 8, align, write=False)
            return tuple(self.load_pointer(lane, 1, width) for lane in self._lanes(first, width, count))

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
                self.decide(self.load(source.moved(offset - span.start), 8), "use of")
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
        allocation.set_tag(target.offset, size, tag_of_byte(byte))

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
            starts = (origin.offset + at for at, tag in enumerate(tags) if tag & PLACE == OPEN_FIRST)
            new.wholes.update({start + shift: old.wholes[start] for start in starts})
