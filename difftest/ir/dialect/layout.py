"""Sizes, alignments and offsets in memory."""

from functools import lru_cache

from difftest.ir.dialect.types import ArrayType, StructType, Type, VectorType, width_of
from difftest.ir.target import TARGET, Layout


@lru_cache(maxsize=4096)
def layout_of(type_: Type) -> Layout:
    if isinstance(type_, ArrayType):
        element = layout_of(type_.element)
        return Layout(element.stride * type_.count, element.align)
    if isinstance(type_, StructType):
        return TARGET.struct_layout(map(layout_of, type_.fields), packed=type_.packed)
    if isinstance(type_, VectorType):
        return TARGET.vector_layout(width_of(type_) * type_.count)
    return TARGET.scalar_layout(width_of(type_))
