"""Putting pointers and open values into an allocation's bytes, and taking them out again."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from difftest.ir.machine.allocations import (
    CLOSED,
    MAY_POISON,
    OPEN_FIRST,
    OPEN_REST,
    PLACE,
    POISON,
    UNDEF,
    UNINITIALISED,
    UNSTEADY,
    Allocation,
)
from difftest.ir.machine.pointers import Address, Pointer, Scalar
from difftest.ir.machine.values import Undef, Unsteady, derived, field, is_poison, maybe_poison, poison
from difftest.ir.numerics.integers import ones
from difftest.model.values import Open, Value

ByteOrder = Literal["little", "big"]
_KINDS: dict[type, int] = {Undef: UNDEF, Unsteady: UNSTEADY}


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
    if value.poison:
        return value
    return derived(value.bits, value.mask | padding, (value,), is_free=True)


def without_padding(value: Value, width: int, size: int) -> Value:
    """Only a store of the same type gives such a load a meaning, and back ends count on its zeros above."""
    bits = value if isinstance(value, int) else value.bits
    if isinstance(value, Undef) and value.mask == ones(8 * size):
        return Undef(bits & ones(width), ones(width), may_poison=ones(width))
    if bits >> width and not is_poison(value):
        return maybe_poison(bits & ones(width), width)
    return field(value, 0, width)


def _kind(value: Open) -> int:
    return MAY_POISON if value.may_poison else _KINDS.get(type(value), 0)


def tag_of_byte(byte: Open) -> int:
    if byte.poison:
        return POISON
    return UNINITIALISED if type(byte) is Undef and byte.mask == 0xFF else OPEN_REST | _kind(byte)


def write_open(
    allocation: Allocation, offset: int, size: int, value: Open | Pointer, order: ByteOrder
) -> None:
    span = slice(offset, offset + size)
    allocation.data[span] = value.bits.to_bytes(size, order)
    if isinstance(value, Pointer):
        mask, kind = value.allocation.address_mask, 0
    elif value.poison:
        allocation.set_tag(offset, size, POISON)
        allocation.wholes[offset] = (value, size)
        return
    else:
        mask, kind = value.mask, _kind(value)
    masks = mask.to_bytes(size, order)
    if kind == UNDEF and set(masks) <= {0, 0xFF}:
        allocation.needed_tags()[span] = bytes(UNINITIALISED if byte else CLOSED for byte in masks)
        return
    allocation.needed_masks()[span] = masks
    if type(value) is Excerpt and len(value.tags) == size:
        allocation.needed_tags()[span] = value.tags
        allocation.wholes.update({offset + at: whole for at, whole in value.wholes})
    else:
        allocation.needed_tags()[span] = _whole_tags(kind, size)
        allocation.wholes[offset] = (value, size)


@cache
def _whole_tags(kind: int, size: int) -> bytes:
    return bytes([OPEN_FIRST | kind, *[OPEN_REST | kind] * (size - 1)])


def read_open(allocation: Allocation, offset: int, size: int, order: ByteOrder) -> Scalar:
    bits = int.from_bytes(allocation.data[offset : offset + size], order)
    if allocation.tags is None:
        return bits
    tags = bytes(allocation.tags[offset : offset + size])
    if tags and tags[0] & PLACE == OPEN_FIRST and tags == _whole_tags(tags[0] & ~PLACE, size):
        whole, stored_size = allocation.wholes[offset]
        if stored_size == size and isinstance(whole, Pointer | Open) and whole.bits == bits:
            return whole
    if POISON in tags:
        return poison(8 * size)
    masks = bytes(map(allocation.open_bits, range(offset, offset + size)))
    mask = int.from_bytes(masks, order)
    kinds = {
        UNDEF if tag == UNINITIALISED else tag & ~PLACE for tag, byte in zip(tags, masks, strict=True) if byte
    }
    if not kinds:
        return bits
    if MAY_POISON in kinds:
        return maybe_poison(bits, 8 * size)
    if kinds != {0}:
        return Undef(bits, mask) if kinds == {UNDEF} else Unsteady(bits, mask)
    if not any(isinstance(whole, Pointer | Address) for whole, _ in _wholes_near(allocation, offset, size)):
        return Open(bits, mask)
    starts = [
        (at, allocation.wholes[offset + at]) for at, tag in enumerate(tags) if tag & PLACE == OPEN_FIRST
    ]
    return Excerpt(bits, mask, tags=tags, wholes=tuple(starts))


def read_poisoned_lanes(pointer: Pointer, width: int, order: ByteOrder) -> Open | None:
    """A vector that was stored here with only some lanes poison, though these share bytes with others."""
    allocation, size = pointer.allocation, (width + 7) >> 3
    whole, stored_size = allocation.wholes.get(pointer.offset, (None, 0))
    span = slice(pointer.offset, pointer.offset + size)
    if not isinstance(whole, Open) or not whole.poison or stored_size != size or not allocation.is_live:
        return None
    is_intact = allocation.needed_tags()[span] == bytes((POISON,)) * size
    return whole if is_intact and allocation.data[span] == whole.bits.to_bytes(size, order) else None


def _wholes_near(allocation: Allocation, offset: int, size: int) -> list[tuple[object, int]]:
    """Those that may have a byte in this span."""
    starts = range(offset + 1 - allocation.space.bits // 8, offset + size)
    return [allocation.wholes[start] for start in starts if start in allocation.wholes]
