"""Putting pointers and open values into an allocation's bytes, and taking them out again."""

from dataclasses import dataclass
from typing import Literal

from difftest.ir.machine.allocations import CLOSED, OPEN_FIRST, OPEN_REST, POISON, UNINITIALISED, Allocation
from difftest.ir.machine.pointers import Address, Pointer, Scalar
from difftest.ir.machine.values import Undef, derived, poison
from difftest.ir.numerics.integers import ones
from difftest.model.values import Open, Value

ByteOrder = Literal["little", "big"]
_FIRST, _REST = bytes((OPEN_FIRST,)), bytes((OPEN_REST,))


@dataclass(frozen=True, slots=True)
class Excerpt(Open):
    """Bytes that are not one whole value. Stored as they are, they still add up to the pointers that they
    were parts of."""

    tags: bytes = b""
    wholes: tuple[tuple[int, tuple[object, int]], ...] = ()  # as an allocation's, from the first byte on


def with_open_padding(value: Value, width: int, size: int) -> Value:
    padding = ones(8 * size) ^ ones(width)
    if isinstance(value, int):
        return Open(value, padding)
    return value if value.poison else derived(value.bits, value.mask | padding, (value,))


def write_open(
    allocation: Allocation, offset: int, size: int, value: Open | Pointer, order: ByteOrder
) -> None:
    span = slice(offset, offset + size)
    allocation.data[span] = value.bits.to_bytes(size, order)
    if isinstance(value, Pointer):
        mask = value.allocation.address_mask
    elif value.poison:
        allocation.set_tag(offset, size, POISON)
        return
    else:
        mask = value.mask
    masks = mask.to_bytes(size, order)
    if type(value) is Undef and set(masks) <= {0, 0xFF}:
        allocation.needed_tags()[span] = bytes(UNINITIALISED if byte else CLOSED for byte in masks)
        return
    allocation.needed_masks()[span] = masks
    if type(value) is Excerpt and len(value.tags) == size:
        allocation.needed_tags()[span] = value.tags
        allocation.wholes.update({offset + at: whole for at, whole in value.wholes})
    else:
        allocation.needed_tags()[span] = _FIRST + _REST * (size - 1)
        allocation.wholes[offset] = (value, size)


def read_open(allocation: Allocation, offset: int, size: int, order: ByteOrder) -> Scalar:
    bits = int.from_bytes(allocation.data[offset : offset + size], order)
    if allocation.tags is None:
        return bits
    tags = bytes(allocation.tags[offset : offset + size])
    if tags == _FIRST + _REST * (size - 1):
        whole, stored_size = allocation.wholes[offset]
        if stored_size == size and isinstance(whole, Pointer | Open) and whole.bits == bits:
            return whole
    if POISON in tags:
        return poison(8 * size)
    mask = int.from_bytes(bytes(map(allocation.open_bits, range(offset, offset + size))), order)
    if not mask:
        return bits
    if UNINITIALISED in tags:
        return Undef(bits, mask)
    starts = [(at, allocation.wholes[offset + at]) for at, tag in enumerate(tags) if tag == OPEN_FIRST]
    if not any(isinstance(whole, Pointer | Address) for whole, _ in _wholes_near(allocation, offset, size)):
        return Open(bits, mask)
    return Excerpt(bits, mask, tags=tags, wholes=tuple(starts))


def _wholes_near(allocation: Allocation, offset: int, size: int) -> list[tuple[object, int]]:
    """Those that may have a byte in this span."""
    starts = range(offset + 1 - allocation.space.bits // 8, offset + size)
    return [allocation.wholes[start] for start in starts if start in allocation.wholes]
