"""Passes that make a small case easier to read, and that make duplicates look alike."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from difftest.ir import wasm
from difftest.ir.wasm import Data, Element, ExternKind, Family, Global, Imm, Instr, Memory, Module, Table
from difftest.ir.wasm.editing import Splice, constant, in_place_of_node
from difftest.ir.wasm.language import LANGUAGE
from difftest.ir.wasm.view import Site, View
from difftest.model.cases import Case
from difftest.reducer.driver import Edits, Stride, one_of
from difftest.reducer.passes.arguments import simpler_values
from difftest.reducer.passes.wasm.proposals import at_each_site

_EXPORT_PREFIXES = {ExternKind.FUNC: "f", ExternKind.GLOBAL: "g", ExternKind.MEMORY: "m"}
_LONGEST_SHORT_SEGMENT = 8


@at_each_site(Stride.SINGLE)
def simplify_immediates(view: View, site: Site) -> Iterator[Splice]:
    return (in_place_of_node(site, [node]) for node in _simpler_nodes(site.node))


def _simpler_nodes(node: Instr) -> Iterator[Instr]:
    if node.op.family is Family.CONST:
        yield from (
            Instr(node.op, (bits,))
            for bits in simpler_values(node.args[0], wasm.shape_of(node.op.results[0]))
        )
    elif node.op.name == "typed_select":
        yield wasm.instr("select")
    elif not isinstance(node, wasm.Block):
        for at, (kind, arg) in enumerate(zip(node.op.immediates, node.args, strict=True)):
            for simpler in _simpler_immediates(node.op, kind, arg):
                yield Instr(node.op, (*node.args[:at], simpler, *node.args[at + 1 :]))


def _simpler_immediates(op: wasm.Operator, kind: Imm, arg: Any) -> Iterator[object]:
    if kind is Imm.MEMARG:
        yield from (arg._replace(offset=0), arg._replace(align=op.natural_align), arg._replace(memory=0))
    elif kind is Imm.LANES:
        yield from ((*arg[:at], 0, *arg[at + 1 :]) for at, lane in enumerate(arg) if lane)
    elif kind in (Imm.LANE, Imm.FIELD, Imm.GLOBAL, Imm.MEMORY, Imm.TABLE, Imm.TAG, Imm.TYPE) and arg:
        yield 0


@at_each_site(Stride.SINGLE)
def use_similar_operator(view: View, site: Site) -> Iterator[Splice]:
    for name in LANGUAGE.similar_operators(site.node.op.name):
        if (other := wasm.OPERATORS[name]).params == site.node.op.params:
            yield in_place_of_node(site, [Instr(other, site.node.args)])


def _with_item(view: View, space: str, index: int, item: object) -> Case[Module]:
    old = getattr(view.module, space)
    changed: dict[str, Any] = {space: (*old[:index], item, *old[index + 1 :])}
    return view.with_module(replace(view.module, **changed))


def simplify_items(view: View) -> Edits[Case[Module], Any]:
    return one_of(
        [
            partial(_with_item, view, space, index, simpler)
            for space in ("memories", "tables", "globals", "types")
            for index, item in enumerate(getattr(view.module, space))
            for simpler in _simpler_items(item)
            if simpler != item
        ]
    )


def _simpler_items(item: Memory | Table | Global | wasm.TypeDef) -> Iterator[object]:
    if isinstance(item, wasm.TypeDef):
        yield from (
            replace(item, supertype=None),
            replace(item, final=True),
            replace(item, joins_previous=False),
        )
    elif isinstance(item, Global):
        zero = constant(item.type)
        yield from [replace(item, init=(zero,), imported=None)] if zero else []
        yield replace(item, mutable=False)
    else:
        yield replace(item, imported=None)
        yield (
            replace(item, maximum=None, shared=False)
            if isinstance(item, Memory)
            else replace(item, maximum=None, init=None)
        )
        yield replace(item, minimum=min(item.minimum, 1))


def shorten_segments(view: View) -> Edits[Case[Module], Any]:
    return one_of(
        [
            partial(_with_item, view, space, index, shorter)
            for space in ("datas", "elements")
            for index, segment in enumerate(getattr(view.module, space))
            for shorter in _shorter_segments(segment)
        ]
    )


def _shorter_segments(segment: Data | Element) -> Iterator[Data | Element]:
    length = len(segment.content if isinstance(segment, Data) else segment.items)
    cuts = {length // 2, length // 8, 1} if length > _LONGEST_SHORT_SEGMENT else range(1, length + 1)
    for cut in sorted(cuts, reverse=True):
        yield _part_of(segment, 0, length - cut)
        yield _part_of(segment, cut, length)


def _part_of(segment: Data | Element, start: int, stop: int) -> Data | Element:
    """What stays is at the same address as before."""
    offset = segment.offset
    if offset and len(offset) == 1 and offset[0].op.family is Family.CONST:
        offset = (Instr(offset[0].op, ((offset[0].args[0] + start) % (1 << offset[0].op.results[0].bits),)),)
    if isinstance(segment, Data):
        return replace(segment, content=segment.content[start:stop], offset=offset)
    return replace(segment, items=segment.items[start:stop], offset=offset)


def rename_exports(view: View) -> Edits[Case[Module], Any]:
    def renamed() -> Case[Module]:
        names = {
            export.name: f"{_EXPORT_PREFIXES.get(kind, kind)}{number or ''}"
            for kind in ExternKind
            for number, export in enumerate(it for it in view.module.exports if it.kind is kind)
        }
        module = replace(
            view.module, exports=tuple(it._replace(name=names[it.name]) for it in view.module.exports)
        )
        return Case(
            view.case.ir, module, tuple(replace(it, function=names[it.function]) for it in view.case.calls)
        )

    return one_of([renamed])
