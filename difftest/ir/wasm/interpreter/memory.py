"""A linear memory that knows which of its bits are open."""

from itertools import repeat

from difftest.ir.wasm.meanings.openness import masked
from difftest.ir.wasm.meanings.signals import Trapped
from difftest.ir.wasm.module import PAGE_BYTES, Memory
from difftest.model.outcomes import Trap
from difftest.model.state import CHUNK_BYTES, Region, refreshed_chunks
from difftest.model.values import Value


class LinearMemory:
    """`data`, `open_bits` and `written` only ever change in place, so prepared code may hold on to them."""

    __slots__ = ("_snapshot", "data", "open_bits", "type", "written")

    def __init__(self, type_: Memory) -> None:
        self.type = type_
        self.data = bytearray(type_.minimum * PAGE_BYTES)
        self.open_bits: dict[int, int] = {}  # by address
        self.written: set[int] = set()  # whoever changes `data` adds the numbers of the chunks
        self._snapshot = Region(len(self.data), {})

    @property
    def pages(self) -> int:
        return len(self.data) // PAGE_BYTES

    def region(self) -> Region:
        if self.written or self._snapshot.size != len(self.data):
            chunks = refreshed_chunks(self._snapshot.chunks, self.data, self.written)
            self._snapshot = Region(len(self.data), chunks, dict(self.open_bits))
            self.written.clear()
        return self._snapshot

    def grow(self, pages: int) -> None:
        self.data += bytes(pages * PAGE_BYTES)

    def check(self, start: int, size: int) -> None:
        if start + size > len(self.data):
            raise Trapped(Trap.MEMORY_OUT_OF_BOUNDS)

    def masks(self, start: int, size: int) -> dict[int, int]:
        """The open bits in a range, by offset from its start."""
        span, masks = range(start, start + size), self.open_bits
        inside = filter(masks.__contains__, span) if size < len(masks) else filter(span.__contains__, masks)
        return {address - start: masks[address] for address in inside}

    def load(self, start: int, size: int) -> Value:
        self.check(start, size)
        bits = int.from_bytes(self.data[start : start + size], "little")
        masks = bytes(map(self.open_bits.get, range(start, start + size), repeat(0)))
        return masked(bits, int.from_bytes(masks, "little"))

    def store(self, start: int, size: int, value: Value) -> None:
        """Writes the low `size` bytes of the value, at an address that has been checked."""
        keep, open_bits, stop = (1 << 8 * size) - 1, self.open_bits, start + size
        bits, mask = (value, 0) if isinstance(value, int) else (value.bits, value.mask)
        self.data[start:stop] = (bits & keep).to_bytes(size, "little")
        self.written.update((start // CHUNK_BYTES, (stop - 1) // CHUNK_BYTES))
        for address, open_here in enumerate((mask & keep).to_bytes(size, "little"), start):
            if open_here:
                open_bits[address] = open_here
            elif address in open_bits:
                del open_bits[address]

    def write(self, start: int, content: bytes | bytearray, masks: dict[int, int] | None = None) -> None:
        stop = start + len(content)
        self.check(start, len(content))
        self.data[start:stop] = content
        self.written.update(range(start // CHUNK_BYTES, -(-stop // CHUNK_BYTES)))
        if self.open_bits:
            for offset in self.masks(start, len(content)):
                del self.open_bits[start + offset]
        if masks:
            self.open_bits.update((start + offset, mask) for offset, mask in masks.items())
