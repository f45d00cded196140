"""Run-time values, and moving them to and from memory and the outside.

A scalar is what the machine makes it. A vector is a tuple of lanes. An aggregate is a flat tuple of
its leaves, however deeply it nests.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from difftest.ir.llvm.types import ArrayType, StructType, Type, leaf_types, leaves
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.scalars import from_bits, to_bits
from difftest.ir.numerics.integers import wrap
from difftest.model.values import Value

Datum: TypeAlias = Any  # its form follows from an IR type, which Python's types cannot see
Operation: TypeAlias = Callable[..., Datum]


def per_lane(operation: Operation, type: Type) -> Operation:
    return operation if type.lanes is None else lambda *vectors: tuple(map(operation, *vectors))


def per_scalar(make: Callable[[Type], Operation], type: Type) -> Operation:
    """Applies `make(scalar type)` to each scalar of its operands, which all have this type."""
    if not type.is_aggregate:
        return per_lane(make(type.scalar), type)
    operations = [per_lane(make(leaf.scalar), leaf) for leaf in leaf_types(type)]
    return lambda *wholes: tuple(each(*parts) for each, *parts in zip(operations, *wholes, strict=True))


def filled(type: Type, scalar: Callable[[int], Value]) -> Datum:
    """A value with `scalar(width)` everywhere."""
    if type.is_aggregate:
        return tuple(filled(leaf, scalar) for leaf in leaf_types(type))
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
        return [to_bits(leaf.shape, part) for part, leaf in zip(datum, leaf_types(type), strict=True)]
    return [to_bits(type.shape, datum)] if type.bits else []


def imported(type: Type, given: Iterator[int | Pointer]) -> Datum:
    """Takes the bits of each leaf."""
    if type.is_aggregate:
        return tuple(imported(leaf, given) for leaf in leaf_types(type))
    if not type.bits:
        return None
    bits = next(given)
    return bits if isinstance(bits, Pointer) else from_bits(type.shape, wrap(bits, type.bits))


def loader(memory: Memory, type: Type, align: int = 1) -> Callable[[Scalar], Datum]:
    if not type.is_aggregate:
        return memory.loader(type.shape, align)
    parts = [(offset, memory.loader(leaf.shape)) for offset, leaf in leaves(type, memory.target)]
    size = type.layout(memory.target).size

    def load_aggregate(pointer: Scalar) -> Datum:
        with memory.unwatched():  # it does not read the padding
            start = memory.checked(pointer, size, align, write=False) if parts else None
        return tuple(load(start.moved(offset)) for offset, load in parts) if start else ()

    return load_aggregate


def storer(memory: Memory, type: Type, align: int = 1) -> Callable[[Scalar, Datum], None]:
    if not type.is_aggregate:
        return memory.storer(type.shape, align)
    parts = [(offset, memory.storer(leaf.shape)) for offset, leaf in leaves(type, memory.target)]
    size = type.layout(memory.target).size

    def store_aggregate(pointer: Scalar, whole: Datum) -> None:
        if parts:
            start = memory.checked(pointer, size, align, write=True)
            memory.forget(start, size)  # the padding
            for (offset, store), part in zip(parts, whole, strict=True):
                store(start.moved(offset), part)

    return store_aggregate
