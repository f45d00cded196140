"""Loads, stores and copies."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from difftest.ir.dialect.constraints import ANY_MEMREF, MEMREF
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Like, OpDefinition, Symbols, TypeRule, Variadic, require
from difftest.ir.dialect.dialects.common import ALIGNMENT, as_vector
from difftest.ir.dialect.dialects.memref.layouts import memref_of
from difftest.ir.dialect.dialects.slices import verify_compatible
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.views import (
    buffer_of,
    check_running_on,
    indices_of,
    poison_if_unset,
    positions_of,
    spend,
)
from difftest.ir.dialect.properties import IntegerProperty
from difftest.ir.dialect.shaped import Buffer, MemRefType
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.types import I1, INDEX, Type, element_of, width_of
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undefined
from difftest.model.errors import UnsupportedError


def _accessed(access: Operation) -> tuple[MemRefType, Type]:
    """The memref's type, and that of what is loaded or stored."""
    is_store = not access.results
    return memref_of(access.operands[is_store]), (access.operands if is_store else access.results)[0].type


def _verify_access(operation: Operation, symbols: Symbols) -> None:
    (memref, moved), count = _accessed(operation), len(operation.operands) - 1 - (not operation.results)
    require(memref.element in (moved, element_of(moved)), "the element types must match")
    require(count == len(memref.shape), f"needs {len(memref.shape)} indices, but has {count}")


def _accessing(operation: Operation, instance: Instance) -> Function:
    (type_, moved), memory = _accessed(operation), instance.memory
    unit, count = type_.element.layout.stride, 1 if moved is type_.element else as_vector(moved).count
    if moved is not type_.element and unit * 8 != width_of(moved):
        raise UnsupportedError(f"{operation.name} of elements that are padded in memory")

    def locate(memref: object, indices: Sequence[Any]) -> Pointer:
        base, position, sizes, strides = memref if type(memref) is Buffer else buffer_of(memref)
        index = 0
        for given, size, stride in zip(indices, sizes, strides, strict=True):
            index = given if type(given) is int else memory.decide(given, "indexing by")
            if index >= size:
                raise Undefined("index out of bounds")
            position += index * stride
        if count > 1 and (not sizes or index + count > sizes[-1] or strides[-1] != 1):
            check_running_on(buffer_of(memref), indices_of(instance, indices), count, instance)
        return base.moved(position * unit)

    if operation.results:
        load = moved.loader(memory, operation["alignment"] or 1)

        def load_at(memref: object, *indices: Any) -> Any:
            value = load(locate(memref, indices))
            is_plain = type(value) is int or not moved.machine_shape.bits
            return value if is_plain else poison_if_unset(value, width_of(moved))

        return load_at
    store = moved.storer(memory, operation["alignment"] or 1)
    return lambda value, memref, *indices: store(locate(memref, indices), value)


def load_and_store(dialect: str, moved: TypeRule, types: str) -> list[OpDefinition]:
    place: dict[str, TypeRule | Variadic] = {"memref": MEMREF, "indices": Variadic(INDEX)}
    words = f"$memref [ $indices ] attr-dict : {types}"
    access = partial(
        OpDefinition,
        properties=(ALIGNMENT, IntegerProperty("nontemporal", I1, default=0)),
        verify=_verify_access,
        meaning=_accessing,
    )
    return [
        access(f"{dialect}.load", place, {"value": moved}, syntax=Format(words)),
        access(f"{dialect}.store", {"value": moved, **place}, syntax=Format(f"$value , {words}")),
    ]


def byte_offsets(buffer: Buffer, unit: int) -> list[int]:
    """Of each element in its allocation, in row-major order."""
    strides = [stride * unit for stride in buffer.strides]
    return positions_of(buffer.base.offset + buffer.offset * unit, buffer.sizes, strides)


def _is_dense(buffer: Buffer) -> bool:
    sizes = buffer.sizes
    return all(sizes[at] == 1 or step == math.prod(sizes[at + 1 :]) for at, step in enumerate(buffer.strides))


def copier(element: Type, instance: Instance) -> Callable[[object, object], None]:
    """As with `memcpy`, the source and the target must be the same or apart."""
    unit, memory = element.layout.stride, instance.memory

    def copy(source: object, target: object) -> None:
        old, new = buffer_of(source), buffer_of(target)
        if old.sizes != new.sizes:
            raise Undefined("copy between different shapes")
        count = math.prod(old.sizes)
        if _is_dense(old) and _is_dense(new):
            starts = new.base.moved(new.offset * unit), old.base.moved(old.offset * unit)
            memory.copy(*starts, instance.charge_for(count * unit), may_overlap=False)
            return
        spend(instance, count)
        origin, destination = old.base.allocation, new.base.allocation
        read, written = byte_offsets(old, unit), byte_offsets(new, unit)
        if len(set(written)) < count or (origin is destination and read != written and {*read} & {*written}):
            raise Undefined("copy between overlapping ranges")
        for start, end in zip(read, written, strict=True):
            memory.copy(Pointer(destination, end), Pointer(origin, start), unit)

    return copy


OPERATIONS = [
    *load_and_store("memref", Like("memref", element_of), "type($memref)"),
    OpDefinition(
        "memref.copy",
        operands={"source": ANY_MEMREF, "target": ANY_MEMREF},
        # xDSL reads only the generic form.
        syntax=Format(
            "$source , $target attr-dict : type($source) to type($target)", printed_if=lambda _: False
        ),
        verify=verify_compatible,
        meaning=lambda op, instance: copier(element_of(op.operands[0].type), instance),
    ),
]
