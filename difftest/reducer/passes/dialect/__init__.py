"""Reduction passes for the dialect IR, in the order of their payoff."""

from difftest.ir.dialect import Module, Operation, traits, walk
from difftest.ir.dialect.interpreter.boundary import is_public
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.reducer.driver import Tiers, sampled
from difftest.reducer.passes.catalogue import Passes, viewing
from difftest.reducer.passes.dialect import control, details, functions, values
from difftest.reducer.passes.dialect.draft import View

# Each may be replaced by any that is lighter.
_PARAMETER_WEIGHT, _CONSTANT_WEIGHT, _VALUE_WEIGHT, _OPERATION_WEIGHT = 1, 2, 3, 8
_FUNCTION_WEIGHT = 24  # more than inlining it adds


def _own_weight(operation: Operation) -> int:
    if operation.has(traits.CONSTANT):
        return _CONSTANT_WEIGHT
    arguments = [len(block.arguments) for region in operation.regions for block in region.blocks]
    weight = _OPERATION_WEIGHT + len(operation.successors)
    if operation.has(traits.FUNCTION) and arguments:
        weight = _FUNCTION_WEIGHT + (_PARAMETER_WEIGHT * arguments.pop(0) if is_public(operation) else 0)
    return weight + _VALUE_WEIGHT * (len(operation.results) + sum(arguments))


def _weight(case: Case[Module]) -> int:
    return sum(map(_own_weight, walk(case.program)))


def _tiers(limits: Limits) -> Tiers[Case[Module]]:
    return viewing(
        lambda case: View(case, limits),
        [functions.drop_functions, functions.drop_unused_symbols],
        [
            control.drop_unexecuted,
            values.drop_effects,
            functions.drop_results,
            sampled(functions.return_early),
            control.inline_regions,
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
            functions.call_directly,
            functions.inline,
            functions.drop_parameters,
            values.use_earlier_value,
            control.drop_regions,
            control.bypass_blocks,
        ],
        [
            values.unswept(control.inline_regions),
            values.unswept(control.straighten_branches),
            values.unswept(values.use_zero),
            details.drop_annotations,
            details.narrow_types,
            details.use_kin,
            details.simplify_constants,
            details.simplify_globals,
            details.rename,
        ],
    )


PASSES = Passes(_tiers, _weight)
