"""Writes whole functions: exports, helpers that a call asks for, and those that have references."""

from collections.abc import Sequence

from difftest.generators.wasm.draft import Callee, Draft
from difftest.generators.wasm.expressions import Code, Expr, i32, node, op, passed_nan_width, read
from difftest.generators.wasm.observe import consume, observe, observe_variables
from difftest.generators.wasm.scope import Grammar, Scope
from difftest.generators.wasm.swarm import Topic
from difftest.ir.wasm import I32, FuncType, Label, RefType, ValType, block, instr

_MOST_STEPS = 2500  # in one call of an export, roughly
_RECURSION_MASK = 3


def affordable(scope: Scope, steps: int) -> bool:
    return scope.cost + steps * scope.repeats < _MOST_STEPS


def fill(scope: Scope) -> Code:
    """Statements until the budget is nearly spent, and then the risks that are left."""
    code: Code = []
    while scope.budget > 8 * len(scope.results) and affordable(scope, 0):
        code += scope.statement()
    for _ in range(scope.risks):
        code += scope.grammar.take_risk(scope) or []
    return code


def conclude(scope: Scope) -> Code:
    """Observes what would otherwise be lost, and gives the results."""
    if scope.swarm.has("return_call") and scope.choices.chance(0.3):
        observations = observe_variables(scope, list(scope.variables))
        return observations + (scope.grammar.tail_call(scope) or _results(scope))
    return _results(scope) + ([instr("return")] if scope.choices.chance(0.1) else [])


def _results(scope: Scope) -> Code:
    results = [scope.value(type_) for type_ in scope.results]
    if not scope.is_export:
        results = [scope.fit(value, passed_nan_width(value.type)) for value in results]
    code = scope.flatten(*results) + observe_variables(scope, list(scope.variables))
    if scope.is_export:
        for each in list(scope.draft.state):
            if each.mutable and isinstance(each.type, RefType):
                code += observe(scope, node(each.type, instr("global.get", each.index)))
    return code


def new_helper(caller: Scope, results: tuple[ValType, ...], *, may_throw: bool = False) -> Callee:
    choices, draft = caller.choices, caller.draft
    budget = choices.pick((0, 10, 25, 50))
    scope = Scope(draft, caller.grammar, results, budget)
    scope.is_leaf, scope.call_depth, scope.repeats = caller.is_leaf, caller.call_depth + 1, caller.repeats
    scope.may_throw = scope.catching = may_throw
    index = draft.reserve_function()
    is_recursive = Topic.LOOPS in scope.swarm.topics and caller.repeats == 1 and choices.chance(0.2)
    if is_recursive:
        scope.add_param(I32)
        scope.repeats = _RECURSION_MASK
    crowded = Topic.PRESSURE in scope.swarm.topics or "tail_call" in scope.swarm.features
    for _ in range(choices.between(5, 18) if crowded and choices.chance(0.3) else choices.between(1, 2)):
        scope.add_param(draft.types.value_type()).unobserved = True
    scope.spare_params = 0 if is_recursive else 3

    body = scope.grammar.throw(scope) or [] if may_throw else []
    body += fill(scope)
    if is_recursive:
        body += _recursion(scope, index)
    body += conclude(scope)
    caller.budget -= budget - scope.budget
    cost = scope.cost // caller.repeats
    callee = Callee(index, scope.finish(index, body), scope.signature, cost, may_throw, scope.is_leaf)
    draft.callees.append(callee)
    return callee


def _recursion(scope: Scope, index: int) -> Code:
    """The first parameter's low bits count down."""
    counter, *others = scope.params
    with scope.inside():
        args = [op("i32.sub", read(counter), i32(1)), *(scope.passed(param.type) for param in others)]
        if scope.swarm.has("return_call") and scope.choices.chance(0.7):
            call = scope.perform(instr("return_call", index), *args)
        else:
            call = scope.perform(instr("call", index), *args) + consume(scope, scope.results)
    return scope.perform(
        block("if", Label(), FuncType(), call), op("i32.and", read(counter), i32(_RECURSION_MASK))
    )


def add_referable(draft: Draft, grammar: Grammar) -> None:
    """Small functions for tables and references. They can name one another before they are written."""
    usual, *others = draft.types.signatures
    planned = [
        Callee(draft.reserve_function(), type_, draft.types.signatures[type_])
        for type_ in (usual, usual, *others)
    ]
    draft.referable += planned
    for callee in planned:
        scope = Scope(draft, grammar, callee.signature.results, draft.choices.pick((0, 0, 0, 20)))
        scope.is_leaf, scope.call_depth = True, 1
        for type_ in callee.signature.params:
            scope.add_param(type_).unobserved = draft.choices.chance(0.3)
        scope.finish(callee.index, fill(scope) + conclude(scope), callee.type)
        callee.cost = scope.cost
    draft.callees += draft.referable


def arguments(scope: Scope, types: Sequence[ValType], depth: int = 2) -> list[Expr]:
    return [scope.passed(type_, depth if len(types) < 4 else 1) for type_ in types]
