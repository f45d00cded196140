"""Reduction passes for the LLVM IR, in the order of their payoff."""

from difftest.ir.llvm import Module
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.reducer.driver import Tiers, sampled
from difftest.reducer.passes.catalogue import Passes, viewing
from difftest.reducer.passes.llvm import control, details, functions, values
from difftest.reducer.passes.llvm.draft import View

_INSTRUCTION_WEIGHT = 4
_FUNCTION_WEIGHT = 12  # more than inlining it adds


def _weight(case: Case[Module]) -> int:
    """A parameter is lighter than an instruction, and a constant is lighter still."""
    return sum(
        _FUNCTION_WEIGHT
        + len(function.args)
        + sum(
            _INSTRUCTION_WEIGHT * len(block.instructions) + len(block.successors) for block in function.blocks
        )
        for function in case.program.functions.values()
        if function.blocks
    )


def _tiers(limits: Limits) -> Tiers[Case[Module]]:
    return viewing(
        lambda case: View(case, limits),
        [functions.drop_functions, functions.drop_unused_symbols],
        [
            control.drop_unexecuted,
            sampled(functions.return_early),
            values.drop_effects,
            control.straighten_branches,
            control.merge_blocks,
            values.use_constant,
            values.use_operand,
            control.merge_blocks,
        ],
        [
            functions.return_early,
            functions.enter_callee,
            functions.inline,
            values.forward_stores,
            functions.use_parameter,
            functions.drop_parameters,
            functions.drop_result,
            functions.drop_result_fields,
            values.use_earlier_value,
            control.bypass_blocks,
        ],
        [
            values.detach_operands,
            details.drop_annotations,
            details.narrow_types,
            details.use_kin,
            details.simplify_constants,
            details.simplify_globals,
            details.rename,
        ],
    )


PASSES = Passes(_tiers, _weight)
