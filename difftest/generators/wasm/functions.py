"""Writes whole functions: exports, helpers that a call asks for, and those that have references."""

from collections.abc import Sequence
from dataclasses import replace

from difftest.generators.wasm import cells
from difftest.generators.wasm.draft import Callee, Draft
from difftest.generators.wasm.expressions import Code, Expr, clone, i32, node, op, passed_nan_width, read
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.observe import consume, observe, observe_variables, show_checksum
from difftest.generators.wasm.scope import Grammar, Scope
from difftest.ir.wasm import I32, FuncType, Instr, Label, ValType, block, instr, walk

_MOST_STEPS = 2500  # in one call of an export, roughly
_RECURSION_MASK = 3
DEEPEST_HELPER = 3


def affordable(scope: Scope, steps: int) -> bool:
    return scope.cost + steps * scope.repeats < _MOST_STEPS


def fill(scope: Scope) -> Code:
    """Statements until the budget is nearly spent, and then the risks that are left."""
    code: Code = []
    while scope.budget > 8 * min(len(scope.results), 4) and affordable(scope, 0):
        code += scope.statement()
    for _ in range(scope.risks):
        code += scope.grammar.take_risk(scope) or []
    return code


def conclude(scope: Scope) -> Code:
    """Observes what would otherwise be lost, and gives the results."""
    if scope.swarm.has("return_call") and scope.choices.chance(0.3):
        observations = observe_variables(scope, list(scope.variables)) + show_checksum(scope)
        return observations + (scope.grammar.tail_call(scope) or _results(scope))
    if not scope.choices.chance(0.3 if Topic.DEAD_CODE in scope.swarm.topics else 0.1):
        return _results(scope)
    return [*_results(scope), instr("return"), *(scope.grammar.dead_code(scope) or [])]


def _results(scope: Scope) -> Code:
    results = [scope.value(type_) for type_ in scope.results]
    if not scope.is_export:
        results = [scope.fit(value, passed_nan_width(value.type)) for value in results]
    code = scope.flatten(*results) + observe_variables(scope, list(scope.variables))
    if scope.is_export:
        for each in list(scope.draft.state):
            if each.mutable and not each.is_exported and scope.choices.chance(0.8):
                code += observe(scope, node(each.type, instr("global.get", each.index)))
        for cell in list(scope.draft.cells):
            code += observe(scope, cells.load(scope, cell)) if scope.choices.chance(0.8) else []
    return code + show_checksum(scope)


def new_helper(caller: Scope, results: tuple[ValType, ...], *, may_throw: bool = False) -> Callee:
    choices, draft = caller.choices, caller.draft
    is_terse = caller.swarm.is_terse
    budget = choices.pick((0, 0, 10, 14, 25) if is_terse else (0, 10, 25, 50))
    scope = Scope(draft, caller.grammar, results, budget)
    scope.is_leaf, scope.call_depth, scope.repeats = caller.is_leaf, caller.call_depth + 1, caller.repeats
    scope.may_throw = scope.catching = may_throw
    index = draft.reserve_function()
    is_recursive = Topic.LOOPS in scope.swarm.topics and caller.repeats == 1 and choices.chance(0.2)
    if is_recursive:
        scope.add_param(I32).writable = False
        scope.repeats = _RECURSION_MASK
    crowded = Topic.PRESSURE in scope.swarm.topics or "tail_call" in scope.swarm.features
    for _ in range(
        choices.between(5, 18) if crowded and choices.chance(0.3) else choices.between(not is_terse, 2)
    ):
        scope.add_param(draft.types.value_type()).unobserved = not is_terse or choices.chance(0.4)
    scope.spare_params = 0 if is_recursive else 3

    body = scope.statement() if may_throw and choices.chance(0.4) else []
    body += scope.grammar.throw(scope) or [] if may_throw else []
    body += fill(scope)
    if is_recursive:
        body += _recursion(scope, index)
    body += conclude(scope)
    caller.budget -= budget - scope.budget
    cost = scope.cost // caller.repeats
    callee = Callee(index, scope.finish(index, body), scope.signature, cost, may_throw, scope.is_leaf)
    draft.callees.append(callee)
    return callee


def new_twin(scope: Scope, callee: Callee) -> Callee:
    """The same function again, but perhaps for a literal, or for the twins of those that it calls."""
    draft, label = scope.draft, Label()
    function, changes = draft.functions[callee.index], variation(scope, draft.functions[callee.index].body)
    body = clone(function.body, lambda it: changes.get(it) or Instr(it.op, it.args), {function.label: label})
    twin = replace(callee, index=draft.reserve_function())
    draft.functions[twin.index] = replace(function, body=tuple(body), label=label)
    draft.twins[callee.index] = twin.index
    draft.callees.append(twin)
    scope.spend(5)
    return twin


def variation(scope: Scope, code: Sequence[Instr]) -> dict[Instr, Instr]:
    """What to change in a copy of the code: mostly nothing, or one instruction."""
    draft, changes = scope.draft, {}
    places = [
        it
        for it in walk(code)
        if it in draft.free_literals or (it.op.name in ("call", "return_call") and it.args[0] in draft.twins)
    ]
    for it in scope.choices.sample(places, scope.choices.pick((0, 0, 1, 1, 2))):
        is_literal = it in draft.free_literals
        bit = 1 << scope.choices.pick((1, 8, it.op.results[0].bits - 1)) if is_literal else 0
        changes[it] = Instr(it.op, (it.args[0] ^ bit if is_literal else draft.twins[it.args[0]],))
    return changes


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
        for type_ in (*[usual] * (3 if Topic.DISPATCH in draft.swarm.topics else 2), *others)
    ]
    draft.referable += planned
    for callee in planned:
        scope = Scope(draft, grammar, callee.signature.results, draft.choices.pick((0, 0, 0, 20)))
        scope.is_leaf, scope.call_depth = True, DEEPEST_HELPER if draft.swarm.is_theme else 1
        for type_ in callee.signature.params:
            scope.add_param(type_).unobserved = draft.choices.chance(0.3)
        scope.finish(callee.index, fill(scope) + conclude(scope), callee.type)
        callee.cost = scope.cost
    draft.callees += draft.referable


def arguments(scope: Scope, types: Sequence[ValType], depth: int = 2) -> list[Expr]:
    return [scope.passed(type_, depth if len(types) < 4 else 1) for type_ in types]
