"""Most Wasm passes propose splices, which can be tried together."""

from collections.abc import Iterable

from difftest.ir.wasm import Module
from difftest.ir.wasm.editing import Splice, spliced
from difftest.ir.wasm.view import View
from difftest.model.cases import Case
from difftest.reducer.driver import Edits, Stride


def splicing(
    view: View, splices: Iterable[Splice], stride: Stride = Stride.GROWING
) -> Edits[Case[Module], Splice]:
    return Edits(list(splices), lambda chosen: view.with_module(spliced(view.module, chosen)), stride)
