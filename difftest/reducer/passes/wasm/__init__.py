"""Reduction passes for Wasm, in the order of their payoff."""

from weakref import WeakKeyDictionary

from difftest.ir.wasm import Function, Module, walk
from difftest.ir.wasm.view import View
from difftest.model.cases import Case
from difftest.reducer.driver import sampled
from difftest.reducer.passes.catalogue import Passes, ViewPass
from difftest.reducer.passes.wasm import (
    allocations,
    control,
    details,
    expressions,
    functions,
    items,
    memory,
    structs,
    variables,
)

# Uneven, so that trading an instruction for a plainer one counts as progress.
_WEIGHTS = {"end": 0, "else": 1, "local.get": 3, "drop": 3, "br": 3, "ref.null": 2, "global.get": 5}
_WEIGHTS |= {f"{type_}.const": 2 for type_ in ("i32", "i64", "f32", "f64", "v128")}
_WEIGHTS |= dict.fromkeys(
    ["loop", "if", "try", "try_table", "br_table", "call_indirect", "call_ref", "return_call"], 6
)
_WEIGHTS |= dict.fromkeys(functions.PLAIN_LOADS, 3)
_WEIGHTS |= allocations.WEIGHTS
_USUAL_WEIGHT = 4
_FUNCTION_WEIGHT = 40  # more than inlining it adds
_function_weights: WeakKeyDictionary[Function, int] = WeakKeyDictionary()  # candidates share most functions


def _function_weight(function: Function) -> int:
    if function not in _function_weights:
        code = sum(_WEIGHTS.get(node.op.name, _USUAL_WEIGHT) for node in walk(function.body))
        _function_weights[function] = _FUNCTION_WEIGHT + code
    return _function_weights[function]


def _weight(case: Case[Module]) -> int:
    return sum(map(_function_weight, case.program.functions))


_TIERS: list[list[ViewPass[View]]] = [
    [items.empty_functions, items.drop_exports, items.drop_segments, items.drop_unused],
    [
        control.drop_unexecuted,
        sampled(functions.return_early),
        expressions.drop_statements,
        control.unwrap_blocks,
        control.straighten_branches,
        expressions.use_operand,
        expressions.use_constant,
        items.drop_unused,
    ],
    [
        functions.return_early,
        functions.enter_callee,
        functions.call_directly,
        functions.inline,
        variables.forward_locals,
        variables.use_parameter,
        variables.drop_unused_locals,
        structs.drop_fields,
        memory.stores_as_data,
        memory.end_at_store,
        expressions.drop_spread_statements,
        expressions.drop_short_runs,
    ],
    [
        variables.merge_locals,
        functions.return_plain_load,
        allocations.allocate_plainly,
        allocations.unpack_members,
        details.use_similar_operator,
        details.simplify_immediates,
        details.simplify_items,
        details.shorten_segments,
        details.rename_exports,
    ],
]
PASSES = Passes(View, _TIERS, _weight)
