"""Passes that drop instructions, or put something plainer in the place of a value."""

from collections.abc import Iterator, Sequence

from difftest.ir.wasm import Family, Module
from difftest.ir.wasm.editing import (
    Splice,
    constant,
    in_place_of,
    in_place_of_node,
    spliced,
    stand_in,
)
from difftest.ir.wasm.view import Site, View
from difftest.model.cases import Case
from difftest.reducer.driver import Edits, Stride
from difftest.reducer.passes.wasm.proposals import at_each_site

_VALUES_TRIED = 2
_LONGEST_SHORT_RUN = 4


@at_each_site(Stride.BOLD)
def drop_statements(view: View, site: Site) -> Iterator[Splice]:
    """Code that leaves nothing on the stack. Neighbours are listed together, so runs go at once."""
    if site.operands is not None and not site.typing.pushes:
        yield in_place_of(site, ())


def drop_spread_statements(view: View) -> Edits[Case[Module], Site]:
    """A statement whose operands wait on the stack while other code runs goes, and that code stays."""

    def is_spread(site: Site) -> bool:
        return sum(len(operand.code) for operand in site.operands or ()) + 1 < len(site.code)

    def apply(chosen: Sequence[Site]) -> Case[Module]:
        operands = [in_place_of(operand, ()) for site in chosen for operand in site.operands or ()]
        return view.with_module(
            spliced(view.module, [*operands, *(in_place_of_node(it, ()) for it in chosen)])
        )

    return Edits([site for site in view.sites if not site.typing.pushes and is_spread(site)], apply)


@at_each_site()
def use_operand(view: View, site: Site) -> Iterator[Splice]:
    """Replaces a value by one that it is computed from, and any instruction by its effect on the stack."""
    typing = site.typing
    if site.operands is None:
        yield in_place_of(site, stand_in(typing.pops, typing.pushes))
        return
    nearby = [*site.operands, *(inner for operand in site.operands for inner in operand.operands or ())]
    yield from (in_place_of(site, inner.code) for inner in nearby if (inner.value_type,) == typing.pushes)
    if not typing.pushes:  # keep one operand's side effects
        yield from (
            in_place_of(site, [*it.code, *stand_in([it.value_type], [])])
            for it in site.operands
            if it.operands
        )


@at_each_site()
def use_constant(view: View, site: Site) -> Iterator[Splice]:
    """Replaces a value by the one that it had at run time, or else by zero."""
    if site.operands is None or not site.typing.pushes or site.node.op.family is Family.CONST:
        return
    values = view.values_at(site)[:_VALUES_TRIED]
    yield from (in_place_of(site, [node]) for bits in values if (node := constant(site.value_type, bits)))
    if 0 not in values:
        yield in_place_of(site, stand_in([], site.typing.pushes))


@at_each_site(Stride.SINGLE)
def drop_short_runs(view: View, site: Site) -> Iterator[Splice]:
    """What the typed passes miss. Most of these are not valid, and so cost no test."""
    for length in range(1, min(_LONGEST_SHORT_RUN, site.position + 1) + 1):
        yield Splice(site.function, site.seq, site.position - length + 1, site.position + 1)
