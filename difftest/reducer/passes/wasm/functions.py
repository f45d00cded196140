"""Passes that move the boundary of a function: where it is entered, where it returns, and what it calls."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from difftest.ir import wasm
from difftest.ir.wasm import Export, ExternKind, FuncType, Imm, Instr, Module, NumType
from difftest.ir.wasm.editing import (
    Splice,
    in_place_of_node,
    renumber_locals,
    spliced,
    with_functions,
    with_signature,
    without_last_operand,
)
from difftest.ir.wasm.view import Site, View
from difftest.model.cases import Call, Case
from difftest.reducer.driver import Edits, Stride, one_of
from difftest.reducer.passes.wasm.items import without_unused
from difftest.reducer.passes.wasm.proposals import at_each_site

PLAIN_LOADS = ("i32.load", "i64.load", "i32.atomic.load", "i64.atomic.load")
_CALLEES_TRIED = 4


def return_early(view: View) -> Edits[Case[Module], Any]:
    """Makes one value the function's result. The first value that is wrong needs nothing after it."""
    sites = [
        site
        for site in reversed(view.sites)
        if site.function in view.entries
        and isinstance(site.value_type, NumType)
        and (site.operands or isinstance(site.node, wasm.Block) or site.node.op.family == "call")
        and (site.node in view.trace or not view.trace)
    ]
    alone = [partial(_returning, view, site, site.code) for site in sites]
    return one_of([*alone, *(partial(returning_after_prefix, view, site) for site in sites)])


def return_plain_load(view: View) -> Edits[Case[Module], Any]:
    """A fault in checking an address shows on any access, so the plainest one stands for them all."""
    return one_of(
        [
            partial(_returning, view, site, [*site.operands[0].code, Instr(load, (memarg,))], *load.results)
            for site in view.sites
            if site.function in view.entries and site.operands and Imm.MEMARG in site.node.op.immediates
            for load in map(wasm.OPERATORS.__getitem__, PLAIN_LOADS)
            for memarg in [site.node.args[0]._replace(align=load.natural_align)]
        ]
    )


def returning_after_prefix(view: View, site: Site) -> Case[Module]:
    """Runs straight to the site through the blocks around it."""
    parts = [site.seq[: site.position + 1]]
    leaves_more = site.typing.height > len(site.typing.pops)
    outer = site.parent
    while outer:
        parts.append((*outer.seq[: outer.position], *[wasm.instr("drop")] * (outer.node.op.name == "if")))
        leaves_more |= outer.typing.height > len(outer.typing.pops)
        outer = outer.parent
    code = [node for part in reversed(parts) for node in part]
    return _returning(view, site, [*code, *[wasm.instr("return")] * leaves_more])


def _returning(view: View, site: Site, body: Sequence[Instr], *results: wasm.ValType) -> Case[Module]:
    """By default the function returns what the site does."""
    function = replace(view.module.functions[site.function], body=tuple(body))
    type_ = FuncType(
        view.module.type_of_function(site.function).params, results or tuple(filter(None, [site.value_type]))
    )
    return view.with_module(with_signature(view.module, site.function, function, type_))


def enter_callee(view: View) -> Edits[Case[Module], Any]:
    """Calls an inner function from outside, with the arguments that it had at run time."""
    return one_of(
        [
            partial(_entering, view, site.node.args[0], args)
            for site in view.sites
            if site.node.op.name in ("call", "return_call")
            and site.node in view.trace
            and site.operands is not None
            for args in [tuple(next(iter(view.values_at(operand)), 0) for operand in site.operands)]
        ]
    )


def _entering(view: View, callee: int, args: tuple[int, ...]) -> Case[Module]:
    name = view.case.calls[-1].function
    state = [export for export in view.module.exports if export.kind is not ExternKind.FUNC]
    module = replace(view.module, exports=(*state, Export(name, ExternKind.FUNC, callee)))
    return Case(view.case.ir, without_unused(module), (Call(name, args),))


@at_each_site(Stride.SINGLE)
def call_directly(view: View, site: Site) -> Iterator[Splice]:
    node, module = site.node, view.module
    if node.op.name == "return_call":
        yield in_place_of_node(site, [wasm.instr("call", *node.args)])
    elif node.op.name.endswith(("call_indirect", "call_ref")) and site.operands:
        wanted = module.func_type(node.args[0])
        callees = [index for index in sorted(view.mentions) if module.type_of_function(index) == wanted]
        name = "return_call" if node.op.ends_flow else "call"
        for callee in callees[:_CALLEES_TRIED]:
            yield without_last_operand(site, [wasm.instr(name, callee)])


def inline(view: View) -> Edits[Case[Module], Any]:
    """A function that is called from one place moves there."""
    return one_of(
        [
            partial(_inlining, view, site)
            for site in view.sites
            if site.node.op.name == "call"
            and view.mentions[callee := site.node.args[0]] == 1
            and callee != site.function
            and callee in view.defined
        ]
    )


class _ReturnsToBranches(wasm.Rewriter):
    def __init__(self, label: wasm.Label) -> None:
        self._label = label

    def visit_return(self, _: Instr) -> list[Instr]:
        return [wasm.instr("br", self._label)]


def _inlining(view: View, site: Site) -> Case[Module]:
    module, index = view.module, site.node.args[0]
    caller, callee, type_ = (
        module.functions[site.function],
        module.functions[index],
        module.type_of_function(index),
    )
    first = len(module.type_of_function(site.function).params) + len(caller.locals)
    added = (*type_.params, *callee.locals)
    body = renumber_locals(callee.body, {local: first + local for local in range(len(added))})
    code = [
        *(wasm.instr("local.set", first + param) for param in reversed(range(len(type_.params)))),
        wasm.block(
            "block",
            callee.label,
            FuncType((), type_.results),
            wasm.rewrite(_ReturnsToBranches(callee.label), body),
        ),
    ]
    module = with_functions(module, {site.function: replace(caller, locals=(*caller.locals, *added))})
    return view.with_module(without_unused(spliced(module, [in_place_of_node(site, code)])))
