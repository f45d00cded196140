"""When two types are the same, and when one is below another, within and across modules."""

from collections.abc import Sequence
from functools import partial

from difftest.ir.wasm.types import (
    BOTTOM_OF_TOP,
    FuncType,
    Heap,
    HeapType,
    RefType,
    StorageType,
    StructType,
    TypeDef,
    rec_groups,
    renumber_definition,
)
from difftest.model.errors import InvalidError, TooLargeError

MAX_SUBTYPE_DEPTH = 63  # as in the engines

_PARENTS = {Heap.EQ: Heap.ANY, Heap.I31: Heap.EQ, Heap.STRUCT: Heap.EQ, Heap.ARRAY: Heap.EQ}
_ABSTRACT_CHAINS: dict[HeapType, tuple[HeapType, ...]] = {top: (top,) for top in BOTTOM_OF_TOP}
for _heap, _parent in _PARENTS.items():
    _ABSTRACT_CHAINS[_heap] = (_heap, *_ABSTRACT_CHAINS[_parent])
_TOP_OF_BOTTOM: dict[HeapType, Heap] = {bottom: top for top, bottom in BOTTOM_OF_TOP.items()}


class TypeRegistry:
    """Gives equivalent types one id. A type is *closed* once its indices are such ids."""

    def __init__(self) -> None:
        self._first_ids: dict[tuple[TypeDef, ...], int] = {}
        self._chains = dict(_ABSTRACT_CHAINS)  # each heap type and then all above it; no bottom types
        self._count = 0

    def register(self, types: Sequence[TypeDef]) -> list[int]:
        """The id of each type of a module."""
        ids: list[int] = []
        for group in rec_groups(types):
            relative = partial(_relative_index, group, ids)
            key = tuple(renumber_definition(types[index], relative) for index in group)
            first = self._first_ids.get(key, self._count)
            ids += range(first, first + len(group))
            if key not in self._first_ids:
                for index in group:
                    self._chains[ids[index]] = (ids[index], *self._above(types[index], index, ids))
                self._first_ids[key] = first
                self._count += len(group)
        return ids

    def _above(self, definition: TypeDef, index: int, ids: list[int]) -> tuple[HeapType, ...]:
        if definition.supertype is None:
            kinds = {FuncType: Heap.FUNC, StructType: Heap.STRUCT}
            return self._chains[kinds.get(type(definition.composite), Heap.ARRAY)]
        if definition.supertype >= index:
            raise InvalidError("a supertype must come before its subtype", f"type {index}")
        chain = self._chains[ids[definition.supertype]]
        if sum(isinstance(heap, int) for heap in chain) > MAX_SUBTYPE_DEPTH:
            raise TooLargeError(f"more than {MAX_SUBTYPE_DEPTH} levels of supertypes", f"type {index}")
        return chain

    def top(self, heap: HeapType) -> Heap:
        return _TOP_OF_BOTTOM.get(heap) or Heap(str(self._chains[heap][-1]))

    def is_below(self, heap: HeapType, other: HeapType) -> bool:
        if heap in _TOP_OF_BOTTOM:
            return _TOP_OF_BOTTOM[heap] is self.top(other)
        return other in self._chains[heap]

    def is_subtype(self, type_: StorageType, other: StorageType) -> bool:
        if isinstance(type_, RefType) and isinstance(other, RefType):
            return type_.nullable <= other.nullable and self.is_below(type_.heap, other.heap)
        return type_ is other


def _relative_index(group: range, ids: list[int], index: int) -> int:
    """An earlier type's id, or a negative number for a place within the group."""
    if not 0 <= index < group.stop:
        raise InvalidError(f"unknown type {index}", f"type {group.start}")
    return group.start - index - 1 if index >= group.start else ids[index]
