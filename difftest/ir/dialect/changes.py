"""Tells a pass's real work from the folding that MLIR's pattern driver does on behalf of any pass.

To fold is to drop an unused operation, to put a constant or another value for a result, or to change an
operation in place. It makes no new operation, moves none, and keeps the accesses that matter.
"""

from collections import Counter
from typing import NamedTuple

from difftest.ir.dialect.core import Module, Operation, types_of
from difftest.ir.dialect.text import format_module
from difftest.ir.dialect.traits import PURE, STRUCTURED, TERMINATOR
from difftest.ir.dialect.types import Type
from difftest.ir.dialect.visitor import walk
from difftest.ir.language import Change

_MEASURES = ("tensor.dim", "memref.dim")  # these need only the shape of their operand
_SCAFFOLDING = (*_MEASURES, "tensor.empty", "tensor.cast", "memref.cast")  # which the driver adds freely
_CALLS = ("call", "call_indirect")
_MOST_FOLDED = 0.25  # of the operations. A pass that removes more scalar ones than that is there to fold


class _Work(NamedTuple):
    name: str
    depth: int
    types: tuple[Type, ...]
    flags: frozenset[str]


class _Substance:
    """How many there are of each sort of operation that a result or an effect needs."""

    def __init__(self, module: Module) -> None:
        self.effects, self.foldable = Counter[_Work](), Counter[_Work]()
        self.bodies = Counter[tuple[str, int]]()  # how many of each name have at least so many operations
        operations = list(walk(module))
        needed, constant = _needed(operations), set[object]()
        depths, sizes = dict[Operation | None, int](), Counter[Operation]()
        for it in operations:
            depths[it] = depths.get(parent := it.parent_operation, 0) + 1
            is_pure = it.has(PURE) and not it.regions
            if is_pure and all(value.owner in constant for value in it.operands):
                constant.add(it)
            elif it in needed and it.name not in _SCAFFOLDING and not it.has(TERMINATOR):
                work = _Work(it.name, depths[it], types_of(it.results), it.flags)
                (self.foldable if is_pure or (it.regions and it.results) else self.effects)[work] += 1
                if parent and parent.results:
                    sizes[parent] += 1
                    self.bodies[parent.name, sizes[parent]] += 1

    def folds_to(self, other: "_Substance") -> bool:
        if self.effects != other.effects or other.foldable - self.foldable or other.bodies - self.bodies:
            return False
        gone = (self.foldable - other.foldable).elements()
        scalar = sum(not any(type_.parts for type_ in it.types) for it in gone)
        return scalar <= max(_MOST_FOLDED * self.foldable.total(), 2)


def change_between(before: Module, after: Module) -> Change:
    old, new = _Substance(before), _Substance(after)
    if not old.folds_to(new):
        return Change.SUBSTANCE
    is_same = old.foldable == new.foldable and format_module(before) == format_module(after)
    return Change.NONE if is_same else Change.FORM


def _needed(operations: list[Operation]) -> set[Operation]:
    pending, needed = [it for it in operations if _has_effect(it)], set[Operation]()
    while pending:
        if (it := pending.pop()) in needed:
            continue
        needed.add(it)
        owners = [it.parent_operation, *(value.owner for value in it.uses if it.name not in _MEASURES)]
        pending += (owner for owner in owners if isinstance(owner, Operation))
        pending += (last for each in it.regions for block in each.blocks for last in block.operations[-1:])
    return needed


def _has_effect(operation: Operation) -> bool:
    """One with no results can be there for nothing else."""
    is_flow = operation.has(TERMINATOR) or (
        operation.has(STRUCTURED) and operation.definition.dialect != "linalg"
    )
    return operation.name.endswith(_CALLS) or not (operation.results or is_flow)
