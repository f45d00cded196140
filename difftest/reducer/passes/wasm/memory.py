"""Passes for the code that only fills a memory for a faulty load, or only reads what a faulty store wrote."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from difftest.ir import wasm
from difftest.ir.wasm import Data, Export, ExternKind, Family, Module
from difftest.ir.wasm.editing import in_place_of, spliced, stand_in
from difftest.ir.wasm.view import Site, View
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS
from difftest.reducer.driver import Edits, one_of
from difftest.reducer.passes.wasm.functions import returning_after_prefix

_WRITING = (Family.STORE, Family.READ_MODIFY_WRITE, Family.COMPARE_EXCHANGE, Family.MEMORY)
_MOST_SEGMENTS = 8


def stores_as_data(view: View) -> Edits[Case[Module], Any]:
    """The memories start with what they ended with, and nothing writes to them."""
    writes = [site for site in view.sites if site.node.op.family in _WRITING and site.operands is not None]

    def without_writes() -> Case[Module] | None:
        datas = tuple(_final_contents(view.case))
        module = spliced(view.module, (in_place_of(it, stand_in([], it.typing.pushes)) for it in writes))
        return view.with_module(replace(module, datas=datas)) if 0 < len(datas) <= _MOST_SEGMENTS else None

    return one_of([without_writes] if writes and view.case.calls else [])


def end_at_store(view: View) -> Edits[Case[Module], Any]:
    """The memories are exported, so nothing needs to read them."""
    stores = [it for it in view.sites if it.function in view.entries and it.node.op.family in _WRITING]

    def ending_at(site: Site) -> Case[Module]:
        return _exporting(returning_after_prefix(view, site))

    return one_of([partial(ending_at, site) for site in stores])


def _exporting(case: Case[Module]) -> Case[Module]:
    module = case.program
    others = [it for it in module.exports if it.kind is not ExternKind.MEMORY]
    memories = [Export(f"memory {index}", ExternKind.MEMORY, index) for index in range(len(module.memories))]
    return replace(case, program=replace(module, exports=(*others, *memories)))


def _final_contents(case: Case[Module]) -> Iterator[Data]:
    module = _exporting(case).program
    state = wasm.interpret(replace(case, program=module), FUZZ_LIMITS).results[-1].state
    for name, index in module.exported(ExternKind.MEMORY).items():
        for offset, chunk in state.memories[name].chunks.items() if state else ():
            start = offset + len(chunk) - len(chunk.lstrip(b"\0"))
            yield Data(
                chunk.strip(b"\0"), (wasm.instr(f"{module.memories[index].address}.const", start),), index
            )
