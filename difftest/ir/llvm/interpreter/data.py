"""Run-time values, and moving them to and from memory and the outside.

A scalar is what the machine makes it. A vector is a tuple of lanes. An aggregate is a flat tuple of
its leaves, however deeply it nests.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from difftest.ir.llvm.types import PTR, ArrayType, StructType, Type, leaves
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, Scalar, pointer_to_integer
from difftest.ir.machine.scalars import observed
from difftest.ir.machine.values import pack, unpack
from difftest.model.values import Value

Datum: TypeAlias = Any  # its form follows from an IR type, which Python's types cannot see
Operation: TypeAlias = Callable[..., Datum]


def moved(pointer: Pointer, distance: int) -> Pointer:
    return Pointer(pointer.allocation, pointer.offset + distance)


def per_lane(operation: Operation, type: Type) -> Operation:
    return operation if type.lanes is None else lambda *vectors: tuple(map(operation, *vectors))


def per_scalar(make: Callable[[Type], Operation], type: Type) -> Operation:
    """Applies `make(scalar type)` to each scalar of its operands, which all have this type."""
    if not type.is_aggregate:
        return per_lane(make(type.scalar), type)
    operations = [per_lane(make(leaf.scalar), leaf) for _, leaf in leaves(type)]
    return lambda *wholes: tuple(each(*parts) for each, *parts in zip(operations, *wholes, strict=True))


def filled(type: Type, scalar: Callable[[int], Value]) -> Datum:
    """A value with `scalar(width)` everywhere."""
    if type.is_aggregate:
        return tuple(filled(leaf, scalar) for _, leaf in leaves(type))
    return scalar(type.bits) if type.lanes is None else (scalar(type.scalar.bits),) * type.lanes


def leaf_span(aggregate: Type, indices: Iterable[int]) -> slice:
    """Where a member's leaves are among those of the whole."""
    start = 0
    for index in indices:
        if isinstance(aggregate, StructType):
            start += sum(field.leaf_count for field in aggregate.fields[:index])
            aggregate = aggregate.fields[index]
        elif isinstance(aggregate, ArrayType):
            start += index * aggregate.element.leaf_count
            aggregate = aggregate.element
    return slice(start, start + aggregate.leaf_count)


def exported(datum: Datum, type: Type) -> list[Value]:
    """One value for each leaf, as outcomes hold them."""
    if type.is_aggregate:
        return [exported(part, leaf)[0] for part, (_, leaf) in zip(datum, leaves(type), strict=True)]
    if type.lanes:
        lanes = [pointer_to_integer(lane) for lane in datum] if type.is_pointer else datum
        return [observed(pack(lanes, type.scalar.bits))]
    return [observed(datum)] if type.bits else []


def imported(type: Type, next_leaf: Callable[[Type], int | Pointer]) -> Datum:
    """A value made of the bits that `next_leaf` gives for each leaf."""
    if type.is_aggregate:
        return tuple(imported(leaf, next_leaf) for _, leaf in leaves(type))
    if not type.bits:
        return None
    bits = next_leaf(type)
    if isinstance(bits, Pointer):
        return bits
    bits &= (1 << type.bits) - 1
    return bits if type.lanes is None else unpack(bits, type.scalar.bits, type.lanes)


def _lane_addresses(first: Pointer, type: Type) -> Iterator[Pointer]:
    return (moved(first, offset) for offset in range(0, type.size, type.scalar.size))


def loader(memory: Memory, type: Type, align: int = 1) -> Callable[[Scalar], Datum]:
    width, lanes = type.scalar.bits, type.lanes
    if type.is_aggregate:
        parts = [(offset, loader(memory, leaf)) for offset, leaf in leaves(type)]

        def load_aggregate(pointer: Scalar) -> Datum:
            start = memory.checked(pointer, type.size, align, write=False) if parts else None
            return tuple(load(moved(start, offset)) for offset, load in parts) if start else ()

        return load_aggregate
    if type is PTR:
        return lambda pointer: memory.load_pointer(pointer, align)
    if type.is_pointer:
        return lambda pointer: tuple(
            map(
                memory.load_pointer,
                _lane_addresses(memory.checked(pointer, type.size, align, write=False), type),
            )
        )
    if lanes:
        return lambda pointer: memory.load_vector(pointer, width, lanes, align)
    return lambda pointer: memory.load(pointer, width, align)


def storer(memory: Memory, type: Type, align: int = 1) -> Callable[[Scalar, Datum], None]:
    width = type.scalar.bits
    if type.is_aggregate:
        parts = [(offset, storer(memory, leaf)) for offset, leaf in leaves(type)]

        def store_aggregate(pointer: Scalar, whole: Datum) -> None:
            if parts:
                start = memory.checked(pointer, type.size, align, write=True)
                memory.forget(start, type.size)  # the padding
                for (offset, store), part in zip(parts, whole, strict=True):
                    store(moved(start, offset), part)

        return store_aggregate
    if type.lanes:
        return lambda pointer, vector: memory.store_vector(pointer, vector, width, align)
    return lambda pointer, value: memory.store(pointer, value, width, align)
