"""Tells a pass's real work from the folding that MLIR's pattern driver does on behalf of any pass.

To fold is to drop unused operations, to put a constant or another value for a pure one, or to change one in
place. It makes no new operation, moves none, and leaves the loops and the accesses that matter.
"""

from collections import Counter
from collections.abc import Hashable

from difftest.ir.dialect.core import Module, Operation, types_of
from difftest.ir.dialect.text import format_module
from difftest.ir.dialect.traits import CONSTANT, PURE, TERMINATOR
from difftest.ir.dialect.visitor import walk
from difftest.ir.language import Change

_MEASURES = ("tensor.dim", "memref.dim")  # these need only the shape of their operand
_SCAFFOLDING = (*_MEASURES, "tensor.empty", "tensor.cast", "memref.cast")  # which the driver adds freely
_CALLS = ("call", "call_indirect")


def change_between(before: Module, after: Module) -> Change:
    (old_frame, old_pure), (new_frame, new_pure) = _substance(before), _substance(after)
    if old_frame != new_frame or new_pure - old_pure:
        return Change.SUBSTANCE
    is_same = old_pure == new_pure and format_module(before) == format_module(after)
    return Change.NONE if is_same else Change.FORM


def _substance(module: Module) -> tuple[list[Hashable], Counter[Hashable]]:
    """The operations that no folding removes, in order; and how many there are of the others."""
    frame, pure = list[Hashable](), Counter[Hashable]()
    operations, depths = list(walk(module)), dict[Operation | None, int]()
    needed = _needed(operations)
    for it in operations:
        depths[it] = depths.get(it.parent_operation, 0) + 1
        if it in needed and not it.has(CONSTANT) and it.name not in _SCAFFOLDING:
            key = it.name, depths[it], types_of(it.results), it.flags
            if it.has(PURE) and not it.regions:
                pure[key] += 1
            elif not it.has(TERMINATOR):
                frame.append(key)
    return frame, pure


def _needed(operations: list[Operation]) -> set[Operation]:
    pending, needed = [it for it in operations if _has_effect(it)], set[Operation]()
    while pending:
        if (it := pending.pop()) in needed:
            continue
        needed.add(it)
        owners = [it.parent_operation, *(value.owner for value in it.uses if it.name not in _MEASURES)]
        pending += (owner for owner in owners if isinstance(owner, Operation))
        pending += (
            last for region in it.regions for block in region.blocks for last in block.operations[-1:]
        )
    return needed


def _has_effect(operation: Operation) -> bool:
    """One with no results can be there for nothing else."""
    return operation.name.endswith(_CALLS) or not (operation.results or operation.has(TERMINATOR))
