"""Most Wasm passes propose splices, which can be tried together."""

from collections.abc import Callable, Iterable

from difftest.ir.wasm.editing import Splice, spliced
from difftest.ir.wasm.view import Site, View
from difftest.reducer.driver import Edits, Stride
from difftest.reducer.passes.catalogue import ViewPass


def at_each_site(
    stride: Stride = Stride.GROWING,
) -> Callable[[Callable[[View, Site], Iterable[Splice]]], ViewPass[View]]:
    """Makes a pass of a generator of the splices for one site."""
    return lambda splices_at: (
        lambda view: Edits(
            [splice for site in view.sites for splice in splices_at(view, site)],
            lambda chosen: view.with_module(spliced(view.module, chosen)),
            stride,
        )
    )
