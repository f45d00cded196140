"""Which bytes of an allocation were accessed, and how."""

from collections.abc import Iterator
from enum import IntEnum

_PAGE_BITS = 10
_PAGE_BYTES = 1 << _PAGE_BITS


class ByteSet:
    """Offsets, as a mask for each page that has any."""

    __slots__ = ("_pages",)

    def __init__(self) -> None:
        self._pages: dict[int, int] = {}

    def __bool__(self) -> bool:
        return any(self._pages.values())

    def add(self, offset: int, size: int) -> None:
        pages = self._pages
        for page, mask in _masks(offset, size):
            pages[page] = pages.get(page, 0) | mask

    def discard(self, offset: int, size: int) -> None:
        for page, mask in _masks(offset, size):
            if page in self._pages:
                self._pages[page] &= ~mask

    def overlaps(self, offset: int, size: int) -> bool:
        if pages := self._pages:
            for page, mask in _masks(offset, size):
                if pages.get(page, 0) & mask:
                    return True
        return False

    def runs(self) -> Iterator[tuple[int, int]]:
        """The offset and size of each."""
        for page, mask in self._pages.items():
            while mask:
                lowest = mask & -mask
                run = mask & ~(mask + lowest)
                yield (page << _PAGE_BITS) + lowest.bit_length() - 1, run.bit_count()
                mask ^= run


def _masks(offset: int, size: int) -> list[tuple[int, int]]:
    page, start = offset >> _PAGE_BITS, offset & _PAGE_BYTES - 1
    found = []
    while start + size > _PAGE_BYTES:
        found.append((page, (1 << _PAGE_BYTES) - (1 << start)))
        page, start, size = page + 1, 0, start + size - _PAGE_BYTES
    found.append((page, (1 << size) - 1 << start))
    return found


class Use(IntEnum):
    GUESS = 0  # a load whose value may go unused, as that of one which LLVM has speculated does
    READ = 1
    WRITE = 2


class Footprint:
    __slots__ = ("_bytes",)

    def __init__(self) -> None:
        self._bytes: dict[Use, ByteSet] = {}

    def add(self, offset: int, size: int, use: Use) -> None:
        if use not in self._bytes:
            self._bytes[use] = ByteSet()
        self._bytes[use].add(offset, size)

    def dependence(self, offset: int, size: int, write: bool) -> Use | None:
        """The strongest earlier use with which this access could not change places."""
        found = None
        for use, touched in self._bytes.items():
            if (write or use is Use.WRITE) and touched.overlaps(offset, size):
                found = max(use, found or use)
        return found
