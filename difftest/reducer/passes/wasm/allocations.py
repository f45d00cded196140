"""Passes that make objects in the plainest way, so that a bug's forms reduce to one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from difftest.ir.wasm import ArrayType, Field, Instr, Module, NumType, StructType, TypeDef, instr
from difftest.ir.wasm.editing import Splice, constant, in_place_of, in_place_of_node, spliced, stand_in
from difftest.ir.wasm.view import Site, View
from difftest.model.cases import Case
from difftest.reducer.driver import Edits, Stride, one_of
from difftest.reducer.passes.wasm.proposals import at_each_site

_FROM_ELEMENTS = ("array.new_fixed", "array.new_data", "array.new_elem")
_PACKED_READS = {f"{kind}.get_{sign}": f"{kind}.get" for kind in ("array", "struct") for sign in "su"}
WEIGHTS = dict.fromkeys(_FROM_ELEMENTS, 9) | dict.fromkeys(_PACKED_READS, 5)


@at_each_site(Stride.SINGLE)
def allocate_plainly(view: View, site: Site) -> Iterator[Splice]:
    """An array is made of zeros, or else of one value."""
    name, operands = site.node.op.name, site.operands
    if operands is None or name not in (*_FROM_ELEMENTS, "array.new", "struct.new_default"):
        return
    index = site.node.args[0]
    composite = view.module.types[index].composite
    if not isinstance(composite, ArrayType):
        yield in_place_of(site, [instr("struct.new", index)])  # valid only with no fields
        return
    is_fixed, element = name == "array.new_fixed", composite.element.unpacked
    length = (instr("i32.const", len(operands)),) if is_fixed else operands[-1].code
    yield in_place_of(site, [*length, instr("array.new_default", index)])
    one = constant(element, 1) if isinstance(element, NumType) else None
    values = [it.code for it in operands] if is_fixed else [[one] if one else stand_in([], [element])]
    for value in values if name in _FROM_ELEMENTS else ():
        yield in_place_of(site, [*value, *length, instr("array.new", index)])


def unpack_members(view: View) -> Edits[Case[Module], Any]:
    reads = [site for site in view.sites if site.node.op.name in _PACKED_READS]
    return one_of([partial(_unpacked, view, reads)] if reads else [])


def _unpacked(view: View, reads: list[Site]) -> Case[Module]:
    def plain(node: Instr) -> Instr:
        return instr(_PACKED_READS[node.op.name], *node.args)

    module = spliced(view.module, [in_place_of_node(site, [plain(site.node)]) for site in reads])
    return view.with_module(replace(module, types=tuple(map(_with_whole_members, module.types))))


def _with_whole_members(definition: TypeDef) -> TypeDef:
    def whole(member: Field) -> Field:
        return replace(member, type=member.unpacked)

    match definition.composite:
        case ArrayType(element):
            return replace(definition, composite=ArrayType(whole(element)))
        case StructType(fields):
            return replace(definition, composite=StructType(tuple(map(whole, fields))))
    return definition
