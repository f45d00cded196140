"""One allocation's bytes, and what is known of each: closed, open, poison or uninitialised."""

import mmap
import re
from enum import Enum
from typing import Any

from difftest.ir.machine.addresses import AddressMap
from difftest.ir.numerics.integers import ones
from difftest.ir.target import TARGET, AddressSpace
from difftest.model.state import CHUNK_BYTES, Region

CLOSED, UNINITIALISED, POISON, OPEN_FIRST, OPEN_REST = range(5)
PLACE = 7  # masks those; the last two may have one of these added, which says how the value is open
UNDEF, UNSTEADY, MAY_POISON = 8, 16, 32
DEFAULT_SPACE = TARGET.pointer()
_NOT_CLOSED = re.compile(rb"[^\0]")
_LAZY_BYTES = 1 << 17

Buffer = bytearray | mmap.mmap


class Storage(Enum):
    GLOBAL = "global"
    STACK = "stack"
    HEAP = "heap"
    FUNCTION = "function"
    OUTSIDE = "outside"  # the caller's, which may be any of the first three
    LIBRARY = "library"  # the C library's own, which no promise of the program covers


def zeroed(size: int) -> Buffer:
    """The system hands out a mapping's pages only when they are written."""
    return bytearray(size) if size < _LAZY_BYTES else mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)


class Allocation:
    __slots__ = (
        "_region",
        "address",
        "address_mask",
        "align",
        "data",
        "dirty",
        "is_live",
        "masks",
        "may_merge",
        "neighbours",
        "owner",
        "readable",
        "serial",
        "shadow",
        "size",
        "space",
        "storage",
        "tags",
        "watchers",
        "wholes",
        "writable",
    )

    def __init__(
        self,
        address: int,
        size: int,
        align: int,
        storage: Storage,
        *,
        is_open: bool,
        space: AddressSpace = DEFAULT_SPACE,
    ) -> None:
        self.address = address
        self.address_mask = (
            ones(space.bits) & -align if is_open else 0
        )  # the bits that another run may change
        self.space = space
        self.neighbours: AddressMap | None = None
        self.may_merge = False  # with a constant that has the same bytes
        self.serial = 0  # later allocations have higher ones
        # An interpreter's records of how it is accessed, for the promises that are about that.
        self.watchers: tuple[Any, ...] = ()
        self.shadow: Buffer | None = None
        self.size = size
        self.align = align
        self.storage = storage
        self.owner: object = None  # the interpreter's own: the function that this stands for, say
        self.is_live = True
        # How many bytes may be accessed, so that one comparison also checks liveness and constness.
        self.readable = self.writable = -1 if storage is Storage.FUNCTION else size
        self.data = zeroed(size)
        self.tags: Buffer | None = None  # one for each byte; None while all are CLOSED
        self.masks: Buffer | None = None  # the open bits of the bytes tagged OPEN_FIRST or OPEN_REST
        self.wholes: dict[int, tuple[object, int]] = {}  # by offset, an open value as stored, and its size
        self.dirty: set[int] = set()  # the chunks written since the last snapshot
        self._region: Region | None = None

    def make_constant(self) -> None:
        self.writable = -1

    @property
    def is_constant(self) -> bool:
        return self.is_live and self.writable == -1

    def needed_tags(self) -> Buffer:
        if self.tags is None:
            self.tags = zeroed(self.size)
        return self.tags

    def needed_masks(self) -> Buffer:
        if self.masks is None:
            self.masks = zeroed(self.size)
        return self.masks

    def touch(self, offset: int, size: int) -> None:
        self.dirty.update(range(offset // CHUNK_BYTES, (offset + size - 1) // CHUNK_BYTES + 1))

    def set_tag(self, offset: int, size: int, tag: int) -> None:
        if tag != CLOSED or self.tags is not None:
            self.needed_tags()[offset : offset + size] = bytes((tag,)) * size
        self.touch(offset, size)

    def open_bits(self, offset: int) -> int:
        tag = self.tags[offset] if self.tags is not None else CLOSED
        return self.needed_masks()[offset] if tag >= OPEN_FIRST else 0 if tag == CLOSED else 0xFF

    def stored_values(self) -> list[Any]:
        """The pointers and open values that were stored whole, and whose first byte is still there."""
        tags = self.tags
        return [value for at, (value, _) in self.wholes.items() if tags and tags[at] == OPEN_FIRST]

    def snapshot(self, size: int | None = None) -> Region:
        """Of the first `size` bytes, or of all. It costs only what was written since the last one."""
        last = self._region or Region(self.size, {})
        if self.dirty:
            last = self._updated(last)
            self.dirty.clear()
        self._region = last
        return last if size is None or size == self.size else last.cut(0, size)

    def _updated(self, last: Region) -> Region:
        dirty, chunks = self.dirty, dict(last.chunks)
        open_bits = {at: mask for at, mask in last.open_bits.items() if at // CHUNK_BYTES not in dirty}
        poison, may_poison = (
            {at for at in old if at // CHUNK_BYTES not in dirty} for old in (last.poison, last.may_poison)
        )
        for start in sorted(index * CHUNK_BYTES for index in dirty):
            chunk = bytes(self.data[start : start + CHUNK_BYTES])
            if chunk.count(0) == len(chunk):
                chunks.pop(start, None)
            else:
                chunks[start] = chunk
            for found in _NOT_CLOSED.finditer(self.tags or b"", start, start + CHUNK_BYTES):
                if mask := self.open_bits(found.start()):
                    open_bits[found.start()] = mask
                if found[0][0] == POISON:
                    poison.add(found.start())
                elif found[0][0] & MAY_POISON:
                    may_poison.add(found.start())
        return Region(self.size, chunks, open_bits, frozenset(poison), frozenset(may_poison))
