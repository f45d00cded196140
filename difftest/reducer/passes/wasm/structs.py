"""The pass that takes fields out of struct types."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from difftest.ir.wasm import Imm, Instr, Module, StructType, TypeDef
from difftest.ir.wasm.editing import Splice, in_place_of, in_place_of_node, spliced
from difftest.ir.wasm.view import View
from difftest.model.cases import Case
from difftest.reducer.driver import Edits, one_of


def drop_fields(view: View) -> Edits[Case[Module], Any]:
    """A field goes from the type that brings it in and from its subtypes, with the code that fills it."""
    types = view.module.types
    return one_of(
        [
            partial(_without_field, view, index, field)
            for index, definition in enumerate(types)
            for field in reversed(range(_field_count(definition)))
            if definition.supertype is None or field >= _field_count(types[definition.supertype])
        ]
    )


def _field_count(definition: TypeDef) -> int:
    return len(definition.composite.fields) if isinstance(definition.composite, StructType) else 0


def _without_field(view: View, root: int, field: int) -> Case[Module] | None:
    family = _with_subtypes(view.module.types, root)
    accessed = (site.node.args for site in view.sites if Imm.FIELD in site.node.op.immediates)
    if any(type_ in family and used == field for type_, used in accessed):
        return None
    types = list(view.module.types)
    for index in family:
        struct = types[index].composite
        assert isinstance(struct, StructType)
        fields = struct.fields[:field] + struct.fields[field + 1 :]
        types[index] = replace(types[index], composite=StructType(fields))
    return view.with_module(replace(spliced(view.module, _splices(view, family, field)), types=tuple(types)))


def _with_subtypes(types: Sequence[TypeDef], root: int) -> set[int]:
    family = {root}
    for index, definition in enumerate(types):  # a supertype always comes first
        if definition.supertype in family:
            family.add(index)
    return family


def _splices(view: View, family: set[int], field: int) -> Iterator[Splice]:
    for site in view.sites:
        op, args = site.node.op, site.node.args
        if op.name == "struct.new" and args[0] in family and site.operands:
            yield in_place_of(site.operands[field], ())
        elif Imm.FIELD in op.immediates and args[0] in family and args[1] > field:
            yield in_place_of_node(site, [Instr(op, (args[0], args[1] - 1))])
