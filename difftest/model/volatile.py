"""Volatile accesses, which the outside sees in order, and what a transform may do to them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from difftest.model.values import Open, Value, witness

MOST_LOGGED = 1 << 17


class VolatileAccess(NamedTuple):
    is_store: bool
    place: str  # a variable's name; empty for memory that a transform may move, split or merge
    offset: int
    size: int
    value: Value | None  # the bytes stored, the first lowest, whatever their type
    is_bulk: bool = False  # of a memcpy or a memset, which may be done in any pieces

    def __str__(self) -> str:
        kind = f"{'store' if self.is_store else 'load'} of {self.size} bytes"
        place = f" at {self.place}+{self.offset}" if self.place else ""
        return kind + place + (f" ({self.value:#x})" if isinstance(self.value, int) else "")


def first_difference(expected: Sequence[VolatileAccess], actual: Sequence[VolatileAccess]) -> str | None:
    """In words. None if a legal transform could have made the second log of the first."""
    if any(each.is_bulk for each in (*expected, *actual)):
        if MOST_LOGGED in (len(expected), len(actual)):
            return None
        expected, actual = (sorted(_by_byte(log), key=lambda it: it[:3]) for log in (expected, actual))
    for ours, theirs in zip(expected, actual, strict=False):
        if ours[:4] != theirs[:4] or not _refines(theirs.value, ours.value):
            return f"a volatile {theirs} instead of a {ours}"
    if len(expected) > len(actual):
        return f"no volatile {expected[len(actual)]}"
    return f"an extra volatile {actual[len(expected)]}" if len(actual) > len(expected) else None


def _by_byte(log: Sequence[VolatileAccess]) -> Iterator[VolatileAccess]:
    """What is left to compare once SROA may have cut a copy up: what happens to each byte that has a name."""
    for access in log:
        value = access.value
        for at in range(min(access.size, MOST_LOGGED) if access.place else 0):
            is_known = value is not None and not (isinstance(value, Open) and value.mask >> 8 * at & 0xFF)
            byte = witness(value) >> 8 * at & 0xFF if value is not None and is_known else None
            yield VolatileAccess(access.is_store, access.place, access.offset + at, 1, byte)


def _refines(actual: Value | None, expected: Value | None) -> bool:
    if actual is None or expected is None:
        return True
    ours, theirs = (each if isinstance(each, Open) else Open(each, 0) for each in (expected, actual))
    return not ((ours.bits ^ theirs.bits) & ~theirs.mask | theirs.poison) & ~ours.mask
