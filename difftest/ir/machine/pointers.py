"""Pointers with provenance, and the integers made from them.

A value of pointer type is a Pointer; an `int`, such as null, that points to nothing; or an Open.
"""

from dataclasses import dataclass
from typing import TypeAlias

from difftest.ir.machine.allocations import DEFAULT_SPACE, Allocation, Storage
from difftest.ir.machine.values import derived, is_poison, may_be_poison, maybe_poison, poison
from difftest.ir.numerics.integers import fits_signed, fits_unsigned, ones, signed
from difftest.ir.target import AddressSpace
from difftest.model.values import Open, Value, witness

POINTER_BITS = DEFAULT_SPACE.bits  # x86-64's, for code that serves no other target
POINTER_BYTES = POINTER_BITS // 8
READ, WRITE = 1, 2


class Basis:
    """What a pointer is based on, in the words of LLVM's aliasing rules, beyond its allocation."""

    __slots__ = ("suspect",)

    def __init__(self) -> None:
        self.suspect = 0  # the kinds of access through it that a promise may forbid


ANY_BASIS = Basis()  # of a pointer made from an integer, to which any other pointer may have contributed


class Pointer:
    """Never changed once made."""

    __slots__ = ("allocation", "basis", "offset")

    def __init__(self, allocation: Allocation, offset: int = 0, basis: Basis | None = None) -> None:
        self.allocation = allocation
        self.offset = offset
        self.basis = basis

    @property
    def bits(self) -> int:
        allocation = self.allocation
        return (allocation.address + self.offset) % (1 << allocation.space.bits)

    def moved(self, distance: int) -> "Pointer":
        return Pointer(self.allocation, self.offset + distance, self.basis)

    @property
    def is_in_bounds(self) -> bool:
        """The end of an allocation counts."""
        return 0 <= self.offset <= self.allocation.size


@dataclass(frozen=True, slots=True)
class Address(Open):
    """A pointer as an integer. Its distance from others in the same allocation is known."""

    pointer: Pointer | None = None


Scalar: TypeAlias = Value | Pointer


def pointer_to_integer(pointer: Scalar) -> Value:
    """A number stays as it is."""
    if isinstance(pointer, Pointer):
        mask = pointer.allocation.address_mask
        pointer = Address(pointer.bits, mask, pointer=pointer) if mask else pointer.bits
    return pointer


def provenance(value: Value) -> Pointer | None:
    return value.pointer if isinstance(value, Address) else None


def advance(
    pointer: Scalar,
    index: Value,
    index_width: int,
    stride: int,
    flags: frozenset[str],
    space: AddressSpace = DEFAULT_SPACE,
) -> Scalar:
    """One index of a getelementptr. The flags are inbounds, nusw and nuw."""
    if type(index) is not int or isinstance(pointer, Open):
        return _advance_open(pointer, index, index_width, stride, flags, space)
    count = index - (index >> (index_width - 1) << index_width)
    if type(pointer) is not Pointer:
        assert isinstance(pointer, int)
        address = _stepped(pointer, count, stride, flags, space, None)
        return poison(space.bits) if address is None else address
    allocation, offset = pointer.allocation, pointer.offset + count * stride
    if 0 <= offset <= allocation.size >= pointer.offset >= 0 and (count >= 0 or "nuw" not in flags):
        return Pointer(allocation, offset, pointer.basis)
    space = allocation.space
    if allocation.storage is Storage.FUNCTION and allocation.neighbours:
        # A computed goto adds the distance between two labels to the first.
        label = allocation.neighbours.find(allocation.address + offset)
        if label and label.storage is Storage.FUNCTION and label.address == allocation.address + offset:
            return Pointer(label)
    address = _stepped(pointer.bits, count, stride, flags, space, pointer)
    if address is None:
        return poison(space.bits)
    offset = signed(address - allocation.address & ones(space.bits), space.bits)
    return Pointer(allocation, offset, pointer.basis)


def _stepped(
    address: int, count: int, stride: int, flags: frozenset[str], space: AddressSpace, pointer: Pointer | None
) -> int | None:
    """None if it is poison. Only the bits of the index's width take part."""
    width = space.index_bits
    low, unsigned = address & ones(width), count & ones(width)
    distance = signed(unsigned, width) * stride
    if "inbounds" in flags or "nusw" in flags:
        if not (fits_signed(count, width) and fits_signed(distance, width)):
            return None
        if not fits_unsigned(low + distance, width):
            return None
    if "nuw" in flags and not (
        fits_signed(count, width + 1) and fits_unsigned(low + unsigned * stride, width)
    ):
        return None
    is_inside = pointer and pointer.is_in_bounds and pointer.moved(distance).is_in_bounds
    if "inbounds" in flags and distance and not is_inside:
        return None
    return address - low | low + distance & ones(width)


def _advance_open(
    pointer: Scalar, index: Value, width: int, stride: int, flags: frozenset[str], space: AddressSpace
) -> Scalar:
    if isinstance(pointer, Pointer):
        space = pointer.allocation.space
    if is_poison(pointer) or is_poison(index):
        return poison(space.bits)
    if index == 0 or not (stride or may_be_poison(index)):
        return pointer
    all_bits, indexed = ones(space.bits), provenance(index)
    if indexed and isinstance(pointer, int) and pointer and stride == 1 and not flags:
        # A constant other than null may be the address of anything, so the index says what is meant.
        offset = signed(indexed.offset + pointer & all_bits, space.bits)
        return Pointer(indexed.allocation, offset, ANY_BASIS)
    base = pointer_to_integer(pointer)
    bits = witness(base) + signed(witness(index), width) * stride & all_bits
    if (
        may_be_poison(base)
        or may_be_poison(index)
        or (flags and not _stays_inside(pointer, index, width, stride))
    ):
        return maybe_poison(bits, space.bits)
    return derived(bits, all_bits, (base, index))


def _stays_inside(pointer: Scalar, index: Value, width: int, stride: int) -> bool:
    """Whichever the index is."""
    most = index if isinstance(index, int) else index.bits | index.mask
    if not isinstance(pointer, Pointer) or most >> width - 1:
        return False
    return pointer.is_in_bounds and pointer.moved(most * stride).is_in_bounds
