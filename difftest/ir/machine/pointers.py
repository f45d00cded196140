"""Pointers with provenance, and the integers made from them.

A value of pointer type is a Pointer; an `int`, such as null, that points to nothing; or an Open.
"""

import operator
from dataclasses import dataclass
from typing import TypeAlias

from difftest.ir.machine.allocations import Allocation
from difftest.ir.machine.values import derived, is_poison, poison
from difftest.ir.numerics.integers import fits_signed, fits_unsigned, ones, signed
from difftest.ir.target import TARGET
from difftest.model.values import Open, Value, witness

POINTER_BITS = TARGET.pointer_bits
POINTER_BYTES = POINTER_BITS // 8
_ALL = ones(POINTER_BITS)
_ADDRESS_OPERATORS = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}


class Pointer:
    """Never changed once made."""

    __slots__ = ("allocation", "offset")

    def __init__(self, allocation: Allocation, offset: int = 0) -> None:
        self.allocation = allocation
        self.offset = offset

    @property
    def bits(self) -> int:
        return (self.allocation.address + self.offset) & _ALL

    def moved(self, distance: int) -> "Pointer":
        return Pointer(self.allocation, self.offset + distance)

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


def address_arithmetic(name: str, left: Value, right: Value) -> Value | None:
    """The result, where it is an address or a distance wherever the allocation lies."""
    first, second = provenance(left), provenance(right)
    if first and second:
        is_distance = name == "sub" and first.allocation is second.allocation
        return (first.offset - second.offset) & _ALL if is_distance else None
    pointer, number = (first, right) if first or name == "sub" else (second, left)
    if pointer is None or not isinstance(number, int) or name not in _ADDRESS_OPERATORS:
        return None
    allocation = pointer.allocation
    if name not in ("add", "sub") and (~number if name == "and" else number) & allocation.address_mask:
        return None
    offset = _ADDRESS_OPERATORS[name](pointer.offset, number) & _ALL
    return pointer_to_integer(Pointer(allocation, signed(offset, POINTER_BITS)))


def address_comparison(predicate: str, left: Value, right: Value) -> bool:
    """Whether a comparison comes out the same wherever the allocations lie."""
    first, second = provenance(left), provenance(right)
    is_equality, is_signed = predicate in ("eq", "ne"), predicate[0] == "s"
    if first and second:
        if first.allocation is second.allocation:
            return is_equality or (not is_signed and first.is_in_bounds and second.is_in_bounds)
        # One allocation may start where another ends, or where a dead one was.
        return is_equality and all(
            each.allocation.is_live and 0 <= each.offset < each.allocation.size for each in (first, second)
        )
    pointer = first or second
    return pointer is not None and pointer.is_in_bounds and 0 in (left, right) and not is_signed


def advance(pointer: Scalar, index: Value, index_width: int, stride: int, flags: frozenset[str]) -> Scalar:
    """One index of a getelementptr. The flags are inbounds, nusw and nuw."""
    if type(index) is not int or isinstance(pointer, Open):
        return _advance_open(pointer, index, index_width, stride)
    count = index - (index >> (index_width - 1) << index_width)
    distance = count * stride
    if type(pointer) is Pointer:
        allocation, offset = pointer.allocation, pointer.offset + distance
        if 0 <= offset <= allocation.size >= pointer.offset >= 0 and (count >= 0 or "nuw" not in flags):
            return Pointer(allocation, offset)
        if flags and _breaks_flags(pointer.bits, count, stride, flags):
            return poison(POINTER_BITS)
        return Pointer(allocation, signed(offset & _ALL, POINTER_BITS))
    assert isinstance(pointer, int)
    return poison(POINTER_BITS) if _breaks_flags(pointer, count, stride, flags) else pointer + distance & _ALL


def _breaks_flags(address: int, count: int, stride: int, flags: frozenset[str]) -> bool:
    """For a step that is not known to stay in bounds."""
    distance = count * stride
    if "inbounds" in flags and distance:
        return True
    fits = fits_signed(distance, POINTER_BITS) and fits_unsigned(address + distance, POINTER_BITS)
    if "nusw" in flags and not fits:
        return True
    return "nuw" in flags and not fits_unsigned(address + (count & _ALL) * stride, POINTER_BITS)


def _advance_open(pointer: Scalar, index: Value, width: int, stride: int) -> Scalar:
    if is_poison(pointer) or is_poison(index):
        return poison(POINTER_BITS)
    if index == 0 or not stride:
        return pointer
    base = pointer_to_integer(pointer)
    return derived(witness(base) + signed(witness(index), width) * stride & _ALL, _ALL, (base, index))
