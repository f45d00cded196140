"""Passes on locals and parameters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from difftest.ir import wasm
from difftest.ir.wasm import Family, FuncType, Module, ValType
from difftest.ir.wasm.editing import (
    Splice,
    in_place_of,
    in_place_of_node,
    renumber_locals,
    spliced,
    with_functions,
    with_signature,
)
from difftest.ir.wasm.view import Site, View
from difftest.model.cases import Case
from difftest.reducer.driver import Edits, Stride, one_of

_VALUES_TRIED = 3
_LOCALS_TRIED = 4


def _uses(view: View) -> dict[tuple[int, int], list[Site]]:
    """By function and local."""
    uses = defaultdict(list)
    for site in view.sites:
        if site.node.op.name.startswith("local."):
            uses[site.function, site.node.args[0]].append(site)
    return uses


def _types_of_locals(module: Module, function: int) -> tuple[ValType, ...]:
    return (*module.type_of_function(function).params, *module.functions[function].locals)


def forward_locals(view: View) -> Edits[Case[Module], Sequence[Splice]]:
    """Computes a value where it is read, in place of keeping it in a local."""
    groups = [group for sites in _uses(view).values() for group in _forwardings(sites)]
    return Edits(groups, lambda chosen: view.with_module(spliced(view.module, chosen[0])), Stride.SINGLE)


def _forwardings(sites: Sequence[Site]) -> Iterator[list[Splice]]:
    reads = [site for site in sites if site.node.op.name == "local.get"]
    for write in sites:
        if write in reads or not write.operands:
            continue
        code = write.seq[write.start : write.position]
        if len(code) == 1 and not isinstance(code[0], wasm.Block):
            copies = [in_place_of(read, [wasm.Instr(code[0].op, code[0].args)]) for read in reads]
            yield [in_place_of(write, code if write.typing.pushes else ()), *copies]
        elif not write.typing.pushes:
            yield from ([in_place_of(write, ()), in_place_of(read, code)] for read in reads[:_LOCALS_TRIED])


def use_parameter(view: View) -> Edits[Case[Module], Any]:
    """Passes a value in as an argument. Unlike a constant, it stays hidden from the compiler."""
    sites = [
        site
        for site in view.sites
        if site.function in view.entries and site.node.op.family is not Family.CONST
    ]
    whole_locals = [
        partial(_local_as_parameter, view, site, bits)
        for site in sites
        if site.node.op.name in ("local.set", "local.tee") and site.operands
        for bits in _values_to_try(view, site.operands[0])
    ]
    values = [
        partial(_value_as_parameter, view, site, bits)
        for site in sites
        if site.node.op.name != "local.get"
        for bits in _values_to_try(view, site)
    ]
    return one_of([*whole_locals, *values])


def _values_to_try(view: View, site: Site) -> list[int]:
    return view.values_at(site)[:_VALUES_TRIED] or [0] * (site.value_type is not None)


def _local_as_parameter(view: View, site: Site, bits: int) -> Case[Module]:
    local = site.node.args[0]
    module = spliced(
        view.module, [in_place_of(site, [wasm.instr("local.get", local)] * len(site.typing.pushes))]
    )
    return _promoted(view, module, site.function, local, bits)


def _value_as_parameter(view: View, site: Site, bits: int) -> Case[Module]:
    assert site.value_type is not None
    function, local = view.module.functions[site.function], len(_types_of_locals(view.module, site.function))
    module = with_functions(
        view.module, {site.function: replace(function, locals=(*function.locals, site.value_type))}
    )
    module = spliced(module, [in_place_of(site, [wasm.instr("local.get", local)])])
    return _promoted(view, module, site.function, local, bits)


def _promoted(view: View, module: Module, function: int, local: int, bits: int) -> Case[Module]:
    count = len(module.type_of_function(function).params)
    params = [*(index for index in range(count) if index != local), local]
    others = [index for index in range(count, len(_types_of_locals(module, function))) if index != local]
    return _rearranged(view, view.with_module(module), function, params, others, {local: bits})


def _rearranged(
    view: View,
    case: Case[Module],
    index: int,
    params: Sequence[int],
    others: Sequence[int],
    args: dict[int, int],
) -> Case[Module]:
    """Keeps the listed locals of a function, in that order. `args` overrides those of its calls."""
    module, names = case.program, view.names_of(index)
    types, old = _types_of_locals(module, index), module.functions[index]
    body = renumber_locals(old.body, {local: new for new, local in enumerate([*params, *others])})
    function = replace(old, body=body, locals=tuple(types[local] for local in others))
    type_ = FuncType(tuple(types[local] for local in params), module.type_of_function(index).results)
    if type_ == module.type_of_function(index):
        module = with_functions(module, {index: function})
    else:
        module = with_signature(module, index, function, type_)
    calls = (
        replace(call, args=tuple((dict(enumerate(call.args)) | args)[local] for local in params))
        if call.function in names
        else call
        for call in case.calls
    )
    return Case(case.ir, module, tuple(calls))


def drop_unused_locals(view: View) -> Edits[Case[Module], tuple[int, bool]]:
    """Parameters too, where nothing in the module calls the function."""
    used = _uses(view).keys()

    def apply(chosen: Sequence[tuple[int, bool]]) -> Case[Module]:
        case = view.case
        for index, with_params in dict(chosen).items():
            count = len(view.module.type_of_function(index).params)
            params = [local for local in range(count) if (index, local) in used or not with_params]
            others = [
                local
                for local in range(count, len(_types_of_locals(view.module, index)))
                if (index, local) in used
            ]
            case = _rearranged(view, case, index, params, others, {})
        return case

    edits = [(index, False) for index in view.defined] + [(index, True) for index in sorted(view.entries)]
    return Edits(edits, apply, Stride.BOLD)


def merge_locals(view: View) -> Edits[Case[Module], Any]:
    """Reads an earlier local of the same type, so that this one can go."""

    def merging(sites: Sequence[Site], into: int) -> Case[Module]:
        return view.with_module(
            spliced(view.module, (in_place_of_node(it, [wasm.Instr(it.node.op, (into,))]) for it in sites))
        )

    return one_of(
        [
            partial(merging, sites, into)
            for (function, local), sites in _uses(view).items()
            for types in [_types_of_locals(view.module, function)]
            for into in [earlier for earlier in range(local) if types[earlier] == types[local]][
                :_LOCALS_TRIED
            ]
        ]
    )
