"""Reduction passes for both SSA IRs, in the order of their payoff."""

from collections.abc import Callable, Sequence
from typing import Any

from difftest.model.cases import Case
from difftest.reducer.driver import sampled
from difftest.reducer.passes.catalogue import Passes, ViewPass
from difftest.reducer.passes.ssa import control, details, functions, values
from difftest.reducer.passes.ssa.proposals import SomeView, unswept


def ssa_passes(
    view_class: type[SomeView],
    weight: Callable[[Case[Any]], int],
    *,
    early: Sequence[ViewPass[SomeView]] = (),
    middle: Sequence[ViewPass[SomeView]] = (),
    late: Sequence[ViewPass[SomeView]] = (),
) -> Passes[Any]:
    """An IR may add passes of its own to each tier after the first."""
    tiers: list[list[ViewPass[SomeView]]] = [
        [functions.drop_functions, functions.drop_unused_symbols],
        [
            control.drop_unexecuted,
            *early,
            values.drop_effects,
            functions.drop_results,
            sampled(functions.return_early),
            control.straighten_branches,
            control.merge_blocks,
            functions.enter_callee,
            functions.use_parameter,
            functions.drop_unused_parameters,
        ],
        [
            functions.return_early,
            values.use_constant,
            values.use_operand,
            values.forward_stores,
            functions.inline,
            functions.enter_uncalled,
            functions.drop_parameters,
            values.use_earlier_value,
            control.bypass_blocks,
            *middle,
        ],
        [
            unswept(control.straighten_branches),
            unswept(values.use_zero),
            unswept(values.drop_effects),
            details.drop_flags,
            *late,
            details.narrow_types,
            details.use_similar_operator,
            details.simplify_constants,
            details.rename_symbols,
        ],
    ]
    return Passes(view_class, tiers, weight)
