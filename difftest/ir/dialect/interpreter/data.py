"""The run-time values of each type, and how they lie in memory.

Scalars and vectors are the machine's. A memref is a Buffer, and an aggregate is a tuple or a Fill.
"""

from collections.abc import Callable, Iterator
from enum import Enum
from itertools import count, islice, repeat
from typing import Any, NamedTuple

from difftest.ir.dialect.attributes import ArrayAttr, Attribute, DenseAttr, NumberAttr, OpaqueAttr, StringAttr
from difftest.ir.dialect.layout import layout_of
from difftest.ir.dialect.strings import to_bytes
from difftest.ir.dialect.types import (
    I8,
    POINTER,
    ArrayType,
    FunctionType,
    MemRefType,
    StructType,
    Type,
    VectorType,
    width_of,
)
from difftest.ir.machine.allocations import Allocation
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.scalars import freeze
from difftest.ir.machine.stops import Exhausted, Undefined
from difftest.ir.machine.values import poison, undef
from difftest.ir.numerics.integers import sign_extend
from difftest.model.errors import UnsupportedError

MAX_MEMBERS = 1 << 20  # of an aggregate that is held in a value

Load = Callable[[Any, int], Any]  # from a pointer, with an alignment
Store = Callable[[Any, Any, int], None]


class Buffer(NamedTuple):
    allocation: Allocation
    sizes: tuple[int, ...]


def buffer_of(memref: object) -> Buffer:
    if not isinstance(memref, Buffer):
        raise Undefined("use of a poison memref")
    return memref


class Fill(Enum):
    """An aggregate whose scalars are all alike. It costs nothing, however large it is."""

    ZERO = "zero"
    UNDEF = "undef"
    POISON = "poison"


def filled(type_: Type, fill: Fill) -> Any:
    if isinstance(type_, ArrayType | StructType):
        return fill
    scalar = 0 if fill is Fill.ZERO else (undef if fill is Fill.UNDEF else poison)(width_of(type_))
    return (scalar,) * type_.count if isinstance(type_, VectorType) else scalar


def member_types(type_: Type) -> tuple[Type, ...]:
    if not isinstance(type_, ArrayType):
        return type_.parts
    if max(type_.count, layout_of(type_).stride) > MAX_MEMBERS:
        raise Exhausted("memory")
    return (type_.element,) * type_.count


def member(aggregate: Any, index: int, type_: Type) -> Any:
    return filled(type_, aggregate) if isinstance(aggregate, Fill) else aggregate[index]


def members(aggregate: Any, type_: Type) -> tuple[Any, ...]:
    if isinstance(aggregate, Fill):
        return tuple(map(filled, member_types(type_), repeat(aggregate)))
    return tuple(aggregate)


def leaves(value: Any, type_: Type) -> Iterator[tuple[Any, Type]]:
    """The scalars and vectors in a value, in order."""
    if not isinstance(type_, ArrayType | StructType):
        yield value, type_
        return
    for part, part_type in zip(members(value, type_), member_types(type_), strict=True):
        yield from leaves(part, part_type)


def frozen(value: Any, type_: Type) -> Any:
    if isinstance(type_, ArrayType | StructType):
        return tuple(map(frozen, members(value, type_), member_types(type_)))
    return tuple(map(freeze, value)) if isinstance(type_, VectorType) else freeze(value)


def constant_of(attribute: Attribute, type_: Type) -> Any:
    if isinstance(attribute, NumberAttr):
        width = width_of(attribute.type)
        return attribute.bits if width <= 1 else sign_extend(attribute.bits, width, width_of(type_))
    if isinstance(attribute, StringAttr):
        return to_bytes(attribute.text)
    if isinstance(attribute, DenseAttr):
        if isinstance(type_, ArrayType) and not any(attribute.elements):
            return Fill.ZERO
        bits = repeat(attribute.elements[0]) if len(attribute.elements) == 1 else iter(attribute.elements)
        return _from_elements(bits, type_)
    is_aggregate = isinstance(type_, ArrayType | StructType)
    if isinstance(attribute, ArrayAttr) and is_aggregate and len(attribute.items) == len(member_types(type_)):
        return tuple(map(constant_of, attribute.items, member_types(type_)))
    for fill in Fill:
        if attribute == OpaqueAttr(f"#llvm.{fill.value}"):
            return filled(type_, fill)
    raise UnsupportedError("a constant of this kind", str(attribute)[:40])


def _from_elements(bits: Iterator[int], type_: Type) -> Any:
    if isinstance(type_, ArrayType):
        return tuple(_from_elements(bits, element) for element in member_types(type_))
    return tuple(islice(bits, type_.count)) if isinstance(type_, VectorType) else next(bits)


def _offsets(type_: Type) -> Iterator[int]:
    if isinstance(type_, StructType):
        return iter(layout_of(type_).offsets)
    return count(0, layout_of(type_.parts[0]).stride)


def _refuse_handles(type_: Type) -> None:
    if isinstance(type_, MemRefType | FunctionType):
        raise UnsupportedError("a memref or a function held in memory")


def loader(type_: Type, memory: Memory) -> Load:
    _refuse_handles(type_)
    width = width_of(type_)
    if type_ is POINTER:
        return memory.load_pointer
    if isinstance(type_, VectorType):
        if type_.element is POINTER:
            convert = memory.integer_to_pointer
            return lambda pointer, align: tuple(
                map(convert, memory.load_vector(pointer, width, type_.count, align))
            )
        return lambda pointer, align: memory.load_vector(pointer, width, type_.count, align)
    if not isinstance(type_, ArrayType | StructType):
        return lambda pointer, align: memory.load(pointer, width, align)
    loaders = {part: loader(part, memory) for part in set(type_.parts)}

    def load(pointer: Any, align: int) -> Any:
        base = memory.checked(pointer, layout_of(type_).stride, align, write=False)
        places = zip(member_types(type_), _offsets(type_), strict=False)
        return tuple(loaders[part](Pointer(base.allocation, base.offset + at), 1) for part, at in places)

    return load


def storer(type_: Type, memory: Memory, *, into_zeros: bool = False) -> Store:
    """`into_zeros` initialises fresh memory, whose padding stays zero."""
    _refuse_handles(type_)
    width = width_of(type_)
    if isinstance(type_, VectorType):
        return lambda pointer, value, align: memory.store_vector(pointer, value, width, align)
    if not isinstance(type_, ArrayType | StructType):
        return lambda pointer, value, align: memory.store(pointer, value, width, align)
    storers = {part: storer(part, memory, into_zeros=into_zeros) for part in set(type_.parts)}
    size = layout_of(type_).stride

    def store(pointer: Any, value: Any, align: int) -> None:
        base = memory.checked(pointer, size, align, write=True)
        if isinstance(value, bytes):
            memory.write_bytes(base, value)
            return
        if isinstance(value, Fill):
            if not (into_zeros and value is Fill.ZERO):
                memory.fill(base, filled(I8, value), size)
            return
        if not into_zeros:
            memory.forget(base, size)
        for item, part, at in zip(value, member_types(type_), _offsets(type_), strict=False):
            storers[part](Pointer(base.allocation, base.offset + at), item, 1)

    return store
