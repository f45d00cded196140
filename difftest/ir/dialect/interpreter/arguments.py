"""The tensors and buffers of a case's call: where the arguments lie, and how results are read."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from difftest.ir.dialect.dialects.memref.layouts import conformed, laid_out
from difftest.ir.dialect.dialects.slices import check_sizes
from difftest.ir.dialect.interpreter.boundary import is_array
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.views import spend, viewing
from difftest.ir.dialect.shaped import AnyMemRefType, Buffer, MemRefType, Tensor
from difftest.ir.dialect.types import Type, element_of
from difftest.ir.machine.allocations import Storage
from difftest.model.arrays import Array
from difftest.model.values import Value

BLOCK_ALIGNMENT = 64


class Argument(NamedTuple):
    """An array. The other fields are those of a memref."""

    array: Array
    block: int = 0
    base: int = 0  # in bytes, from the start of the block
    offset: int = 0
    strides: tuple[int, ...] = ()


class Arguments(NamedTuple):
    values: list[Any]  # for each parameter an Argument, or the value of any other type
    blocks: dict[int, int]  # the size of each, in bytes


def arranged(numbers: Sequence[int], types: Sequence[Type]) -> Arguments:
    """A buffer with no place gets a block of its own. A block grows to hold all that lies in it."""
    given, values, spans = iter(numbers), list[Any](), dict[int, list[int]]()
    for position, type_ in enumerate(types):
        if not is_array(type_):
            values.append(type_.from_outside(given))
            continue
        argument = Argument(Array.unpacked(next(given), element_of(type_).machine_shape))
        if isinstance(type_, AnyMemRefType):
            argument = _placed(argument.array, type_, -1 - position)
            spans.setdefault(argument.block, [0]).extend(_span(argument, type_))
        values.append(argument)
    # What lies before a block's start moves the whole by some multiple of its alignment.
    below = {block: -min(ends) + min(ends) % BLOCK_ALIGNMENT for block, ends in spans.items()}
    moved = [
        it._replace(base=it.base + below.get(it.block, 0)) if type(it) is Argument else it for it in values
    ]
    return Arguments(moved, {block: below[block] + max(ends) for block, ends in spans.items()})


def _placed(array: Array, type_: Type, own_block: int) -> Argument:
    if not array.placement:
        offset, strides, _ = laid_out(type_, array.sizes)
        return Argument(array, own_block, 0, offset, strides)
    block, start, strides = array.placement
    fixed = type_.strided.offset if isinstance(type_, MemRefType) else None
    offset = start if fixed is None else fixed
    return Argument(array, block, (start - offset) * element_of(type_).layout.stride, offset, strides)


def _span(argument: Argument, type_: Type) -> Iterator[int]:
    """The bytes at which its base and its two ends lie."""
    unit, sizes = element_of(type_).layout.stride, argument.array.sizes
    reaches = [stride * (size - 1) for stride, size in zip(argument.strides, sizes, strict=True) if size]
    yield argument.base
    yield argument.base + unit * (argument.offset + sum(reach for reach in reaches if reach < 0))
    yield argument.base + unit * (argument.offset + sum(reach for reach in reaches if reach > 0) + 1)


def passed(instance: Instance, numbers: Sequence[int], types: Sequence[Type]) -> list[Any]:
    """The values of a call's arguments. Where buffers overlap, the later one's elements stand."""
    values, sizes = arranged(numbers, types)
    # The function owns none of this memory, so it cannot free it.
    blocks = {
        it: instance.memory.allocate(size, BLOCK_ALIGNMENT, Storage.GLOBAL) for it, size in sizes.items()
    }
    for position, (value, type_) in enumerate(zip(values, types, strict=True)):
        if type(value) is not Argument:
            continue
        array, block, base, offset, strides = value
        element, each = element_of(type_), iter(array.elements)
        elements = tuple(element.from_outside(each) for _ in array.elements)
        if isinstance(type_, AnyMemRefType):
            values[position] = conformed(
                Buffer(blocks[block].moved(base), offset, array.sizes, strides), type_
            )
            viewing(type_, instance)(values[position]).assign(elements)
        else:
            check_sizes(array.sizes, type_)
            values[position] = Tensor(array.sizes, elements)
    return values


def kept_buffers(numbers: Sequence[int], types: Sequence[Type]) -> list[int]:
    """The parameters whose contents follow the results."""
    values = arranged(numbers, types).values if any(map(is_array, types)) else ()
    return [at for at, value in enumerate(values) if type(value) is Argument and value.array.is_buffer]


def observed(instance: Instance, value: Any, type_: Type) -> list[Value]:
    if not is_array(type_):
        return type_.to_outside(value)
    view, element = viewing(type_, instance)(value), element_of(type_)
    spend(instance, math.prod(view.sizes))
    return [
        len(view.sizes),
        *view.sizes,
        *(bits for it in view.elements() for bits in element.to_outside(it)),
    ]
