"""Sizes, alignments and offsets in memory, as on x86-64."""

from functools import lru_cache
from typing import NamedTuple

from difftest.ir.dialect.types import ArrayType, StructType, Type, VectorType, width_of

_LARGEST_SCALAR_ALIGNMENT = 16


class Layout(NamedTuple):
    size: int  # with the padding, so also the distance between neighbours in an array or a memref
    align: int
    offsets: tuple[int, ...] = ()  # of a struct's fields


@lru_cache(maxsize=4096)
def layout_of(type_: Type) -> Layout:
    if isinstance(type_, ArrayType):
        element = layout_of(type_.element)
        return Layout(element.size * type_.count, element.align)
    if isinstance(type_, StructType):
        return _struct_layout(type_)
    is_vector, size = isinstance(type_, VectorType), store_size(type_)
    natural = 1 << (size - 1).bit_length()
    align = natural if is_vector else min(natural, _LARGEST_SCALAR_ALIGNMENT)
    return Layout(_round_up(size, align), align)


def store_size(type_: Type) -> int:
    """The bytes that a store writes: 3 for an i24, which takes up 4 in an array."""
    if isinstance(type_, ArrayType | StructType):
        return layout_of(type_).size
    return (width_of(type_) * (type_.count if isinstance(type_, VectorType) else 1) + 7) // 8


def _struct_layout(struct: StructType) -> Layout:
    end, align, offsets = 0, 1, []
    for field in map(layout_of, struct.fields):
        field_align = 1 if struct.packed else field.align
        offsets.append(_round_up(end, field_align))
        end, align = offsets[-1] + field.size, max(align, field_align)
    return Layout(_round_up(end, align), align, tuple(offsets))


def _round_up(size: int, align: int) -> int:
    return -(-size // align) * align
