"""What a program shows to the outside, apart from its results."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from difftest.model.values import Open, Value
from difftest.model.volatile import VolatileAccess

CHUNK_BYTES = 1024
_ZERO_CHUNK = bytes(CHUNK_BYTES)
_NONZERO_BYTE = re.compile(rb"[^\0]")


def refreshed_chunks(
    chunks: Mapping[int, bytes], data: bytes | bytearray, written: Iterable[int]
) -> dict[int, bytes]:
    """A region's chunks, after those with the given numbers were written."""
    fresh = dict(chunks)
    for number in written:
        offset = number * CHUNK_BYTES
        chunk = data[offset : offset + CHUNK_BYTES]
        if _ZERO_CHUNK.startswith(chunk):
            fresh.pop(offset, None)
        else:
            fresh[offset] = bytes(chunk)
    return fresh


@dataclass(frozen=True, slots=True)
class Region:
    """A snapshot of a Wasm memory or of a global variable's bytes. All-zero chunks are left out."""

    size: int
    chunks: Mapping[int, bytes]  # by offset, a multiple of CHUNK_BYTES; only the last can be short
    open_bits: Mapping[int, int] = field(default_factory=dict)  # by address, that byte's open bits
    poison: frozenset[int] = frozenset()  # the addresses of `open_bits` that hold poison
    may_poison: frozenset[int] = frozenset()  # those that hold it in some other legal execution

    @classmethod
    def of(
        cls,
        data: bytes | bytearray,
        open_bits: Mapping[int, int] | None = None,
        poison: frozenset[int] = frozenset(),
    ) -> "Region":
        everything = range(-(-len(data) // CHUNK_BYTES))
        return cls(len(data), refreshed_chunks({}, data, everything), dict(open_bits or {}), poison)

    def read(self, address: int, size: int) -> bytes:
        first = address - address % CHUNK_BYTES
        covering = b"".join(
            self.chunks.get(offset, _ZERO_CHUNK) for offset in range(first, address + size, CHUNK_BYTES)
        )
        return covering[address - first : address - first + size]

    def load(self, address: int, size: int) -> Value:
        """The little-endian value at an address, open if any of its bytes is."""
        bits = int.from_bytes(self.read(address, size), "little")
        mask = sum(self.open_bits.get(address + i, 0) << 8 * i for i in range(size))
        poison = sum(0xFF << 8 * i for i in range(size) if address + i in self.poison)
        doubtful = sum(0xFF << 8 * i for i in range(size) if address + i in self.may_poison)
        return Open(bits, mask, poison & mask, may_poison=doubtful & mask) if mask else bits

    def unlike_bytes(self, other: "Region") -> Iterator[tuple[int, int]]:
        """The address of each byte that differs, in order, and the bits that do, open or not."""
        for offset in sorted(self.chunks.keys() | other.chunks.keys()):
            ours, theirs = self.chunks.get(offset, b""), other.chunks.get(offset, b"")
            if ours != theirs:
                bits = int.from_bytes(ours, "little") ^ int.from_bytes(theirs, "little")
                for found in _NONZERO_BYTE.finditer(bits.to_bytes(CHUNK_BYTES, "little")):
                    yield offset + found.start(), found[0][0]

    def words_unlike(self, other: "Region", size: int) -> list[int]:
        """The addresses of the aligned words whose bits differ."""
        return list(dict.fromkeys(address - address % size for address, _ in self.unlike_bytes(other)))

    def cut(self, address: int, size: int) -> "Region":
        """A part of this region, with addresses counted from its start."""
        inside = range(address, address + size)
        poison, may_poison = (
            frozenset(at - address for at in marked if at in inside)
            for marked in (self.poison, self.may_poison)
        )
        open_bits = {at - address: mask for at, mask in self.open_bits.items() if at in inside}
        return replace(Region.of(self.read(address, size), open_bits, poison), may_poison=may_poison)


class HostCall(NamedTuple):
    name: str  # "module.field" in Wasm, the symbol elsewhere
    args: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Insight:
    """What only an interpreter sees of a step. It is compared when both sides have it."""

    volatile: tuple[VolatileAccess, ...] = ()
    # What pointers point to, as their addresses are open. A key is a part, a name and an index, as a
    # `Difference` has them.
    pointees: Mapping[tuple[str, str, int], str] | None = None
    returned: Mapping[str, Region] = field(default_factory=dict)  # the heap behind the returned pointers


@dataclass(frozen=True, slots=True)
class State:
    """The exported state after one step. What is not exported is an optimiser's to change."""

    globals: Mapping[str, Value] = field(default_factory=dict)  # Wasm globals
    memories: Mapping[str, Region] = field(default_factory=dict)  # Wasm memories; other IRs' globals
    host_calls: tuple[HostCall, ...] = ()  # made during this step
    output: bytes = b""  # written to standard output during this step
    # A `grow` has succeeded so far that the specification allows to fail, and what it grew, by
    # export name ("" if that is not an exported memory).
    grown: frozenset[str] = frozenset()
    unobserved: frozenset[str] = frozenset()  # the globals and memories that this oracle cannot read
    insight: Insight | None = None
