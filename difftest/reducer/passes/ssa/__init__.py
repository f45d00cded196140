"""Reduction passes for both SSA IRs, in the order of their payoff."""

from collections.abc import Sequence
from typing import Any

from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.reducer.driver import Tiers
from difftest.reducer.passes.catalogue import viewing
from difftest.reducer.passes.ssa import control, details, functions, values
from difftest.reducer.passes.ssa.proposals import SomeView, SsaPass, unswept


def ssa_tiers(
    view_class: type[SomeView],
    limits: Limits,
    *,
    early: Sequence[SsaPass[SomeView]],
    middle: Sequence[SsaPass[SomeView]],
    late: Sequence[SsaPass[SomeView]],
) -> Tiers[Case[Any]]:
    """An IR adds its own passes to three tiers. Among the `early` ones it may name a later shared pass."""
    shared_middle = [
        functions.return_early,
        functions.enter_callee,
        values.use_constant,
        values.use_operand,
        functions.inline,
        values.forward_stores,
        functions.use_parameter,
        functions.drop_unused_parameters,
        functions.drop_parameters,
        functions.drop_results,
        values.use_earlier_value,
        control.bypass_blocks,
    ]
    return viewing(
        lambda case: view_class(case, limits),
        [functions.drop_functions, functions.drop_unused_symbols],
        [control.drop_unexecuted, *early],
        [*(it for it in shared_middle if it not in early), *middle],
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
    )
