"""A linear memory that knows which of its bits are open."""

from difftest.ir.numerics.integers import ones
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
        if self.open_bits.keys().isdisjoint(range(start, start + size)):
            return bits
        return masked(bits, sum(mask << 8 * offset for offset, mask in self.masks(start, size).items()))

    def store(self, start: int, size: int, value: Value) -> None:
        """Writes the low `size` bytes of the value."""
        keep = ones(8 * size)
        if isinstance(value, int):
            self.write(start, (value & keep).to_bytes(size, "little"))
            return
        masks = enumerate((value.mask & keep).to_bytes(size, "little"))
        content = (value.bits & keep).to_bytes(size, "little")
        self.write(start, content, {offset: mask for offset, mask in masks if mask})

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
