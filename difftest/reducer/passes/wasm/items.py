"""Passes that drop whole items of a module."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from difftest.ir import wasm
from difftest.ir.wasm import ExternKind, Module, TypeDef
from difftest.ir.wasm.editing import stand_in, with_functions
from difftest.ir.wasm.view import View
from difftest.model.cases import Case
from difftest.reducer.driver import Edits, Stride

ItemId = tuple[str, int]  # a field of Module, and an index into it
_SPACES = ("functions", "globals", "tables", "memories", "tags", "types", "elements", "datas")
_NOWHERE = (1 << 32) - 1


class _IdMapper(wasm.Rewriter):
    """Renumbers the ids that it has a table for, and notes every id that it sees."""

    def __init__(self, new_indices: dict[str, Sequence[int]] | None = None) -> None:
        self.seen: set[ItemId] = set()
        self._new_indices = new_indices or {}

    def _map(self, space: str, index: int) -> int:
        self.seen.add((space, index))
        return self._new_indices[space][index] if space in self._new_indices else index

    def visit_function_id(self, index: int) -> int:
        return self._map("functions", index)

    def visit_global_id(self, index: int) -> int:
        return self._map("globals", index)

    def visit_table_id(self, index: int) -> int:
        return self._map("tables", index)

    def visit_memory_id(self, index: int) -> int:
        return self._map("memories", index)

    def visit_tag_id(self, index: int) -> int:
        return self._map("tags", index)

    def visit_type_id(self, index: int) -> int:
        return self._map("types", index)

    def visit_element_id(self, index: int) -> int:
        return self._map("elements", index)

    def visit_data_id(self, index: int) -> int:
        return self._map("datas", index)


def _mentioned_by(**parts: Any) -> set[ItemId]:
    mapper = _IdMapper()
    wasm.rewrite_module(mapper, Module(**parts))
    return mapper.seen


def _unused(module: Module) -> list[ItemId]:
    """What the exports, the start function and the segments that do something cannot reach."""
    reached = _mentioned_by(exports=module.exports, start=module.start) | set(_acting_segments(module))
    pending = list(reached)
    for space, index in pending:  # it grows as it is read
        new = _mentioned_by(**{space: (getattr(module, space)[index],)}) - reached
        reached |= new
        pending += new
    every = ((space, index) for space in _SPACES for index in range(len(getattr(module, space))))
    return [item for item in every if item not in reached]


def _acting_segments(module: Module) -> Iterator[ItemId]:
    yield from (
        ("elements", at) for at, it in enumerate(module.elements) if it.offset is not None or it.declarative
    )
    yield from (("datas", at) for at, it in enumerate(module.datas) if it.offset is not None)


def _without(module: Module, dropped: Collection[ItemId]) -> Module:
    """A mention of a dropped item is left dangling, and makes the module invalid."""
    kept: dict[str, Any] = {}
    new_indices: dict[str, Sequence[int]] = {}
    for space in {space for space, _ in dropped}:
        old, counter = getattr(module, space), itertools.count()
        stays = [(space, index) not in dropped for index in range(len(old))]
        kept[space] = _kept_types(old, stays) if space == "types" else tuple(itertools.compress(old, stays))
        new_indices[space] = [next(counter) if it else _NOWHERE for it in stays]
    return wasm.rewrite_module(_IdMapper(new_indices), replace(module, **kept))


def _kept_types(types: Sequence[TypeDef], stays: Sequence[bool]) -> tuple[TypeDef, ...]:
    groups = itertools.accumulate(not type_.joins_previous for type_ in types)
    kept = list(itertools.compress(zip(types, groups, strict=True), stays))
    return tuple(
        replace(type_, joins_previous=at > 0 and kept[at - 1][1] == group)
        for at, (type_, group) in enumerate(kept)
    )


def without_unused(module: Module) -> Module:
    return _without(module, set(_unused(module)))


def drop_unused(view: View) -> Edits[Case[Module], ItemId]:
    return Edits(
        _unused(view.module), lambda chosen: view.with_module(_without(view.module, set(chosen))), Stride.BOLD
    )


def drop_segments(view: View) -> Edits[Case[Module], ItemId]:
    """And custom sections, and the start function's role."""
    module = view.module

    def apply(chosen: Sequence[ItemId]) -> Case[Module]:
        start = None if ("start", 0) in chosen else module.start
        return view.with_module(_without(replace(module, start=start), set(chosen) - {("start", 0)}))

    customs = [("customs", index) for index in range(len(module.customs))]
    return Edits(
        [*customs, *_acting_segments(module), *[("start", 0)] * (module.start is not None)],
        apply,
        Stride.BOLD,
    )


def drop_exports(view: View) -> Edits[Case[Module], wasm.Export]:
    """With the calls to them."""

    def apply(chosen: Sequence[wasm.Export]) -> Case[Module]:
        names = {export.name for export in chosen}
        module = replace(view.module, exports=tuple(it for it in view.module.exports if it.name not in names))
        return Case(
            view.case.ir, module, tuple(call for call in view.case.calls if call.function not in names)
        )

    called = {call.function for call in view.case.calls}
    exports = sorted(view.module.exports, key=lambda it: (it.name in called, it.kind is not ExternKind.FUNC))
    return Edits(exports, apply, Stride.BOLD)


def empty_functions(view: View) -> Edits[Case[Module], int]:
    module = view.module

    def emptied(index: int) -> wasm.Function:
        body = stand_in([], module.type_of_function(index).results)
        return replace(module.functions[index], locals=(), body=tuple(body))

    def has_code(index: int) -> bool:
        return any(node.op.family is not wasm.Family.CONST for node in module.functions[index].body)

    return Edits(
        list(filter(has_code, view.defined)),
        lambda chosen: view.with_module(with_functions(module, {index: emptied(index) for index in chosen})),
        Stride.BOLD,
    )
