"""Calls: direct, through a table or a reference, and in tail position."""

from collections.abc import Sequence

from difftest.generators.wasm.draft import Callee
from difftest.generators.wasm.expressions import Code, Expr, constant, node
from difftest.generators.wasm.functions import DEEPEST_HELPER, affordable, arguments, new_helper, new_twin
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.objects import an_object
from difftest.generators.wasm.observe import consume
from difftest.generators.wasm.operands import condition, index_below, known, rarely
from difftest.generators.wasm.rules.control import block_types, when
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.rules.tables import callable_table, usual_type
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import FuncType, Instr, NumType, ValType, instr


def callee_for(scope: Scope, results: tuple[ValType, ...], *, throws: bool = False) -> Callee | None:
    """An earlier function or a new one. It may throw only if `throws` says so."""
    fitting = [
        each
        for each in scope.draft.callees
        if each.signature.results == results
        and each.throws == throws
        and (each.is_leaf or not scope.is_leaf)
        and affordable(scope, each.cost)
    ]
    may_add = scope.call_depth < DEEPEST_HELPER and scope.budget > -20 and affordable(scope, 60)
    if fitting and (not may_add or scope.choices.chance(0.5)):
        callee = scope.choices.pick(fitting)
        if Topic.TWINS in scope.swarm.topics and scope.draft.functions[callee.index].body and may_add:
            callee = new_twin(scope, callee) if scope.choices.chance(0.5) else callee
    elif may_add:
        callee = new_helper(scope, results, may_throw=throws)
    else:
        return None
    scope.cost += callee.cost * scope.repeats
    return callee


def call(scope: Scope, callee: Callee, prefix: str = "") -> Code:
    return scope.perform(instr(f"{prefix}call", callee.index), *_arguments(scope, callee))


def _arguments(scope: Scope, callee: Callee, depth: int = 2) -> list[Expr]:
    """In a terse case, a parameter that once got a literal mostly gets that again."""
    values, usual = arguments(scope, callee.signature.params, depth), scope.draft.usual_arguments
    for position, value in enumerate(values if scope.swarm.is_terse else ()):
        if (
            (callee.index, position) in usual
            and isinstance(value.type, NumType)
            and scope.choices.chance(0.9)
        ):
            values[position] = constant(value.type, usual[callee.index, position])
        elif value.bits is not None:
            usual.setdefault((callee.index, position), value.bits)
    return values


def _dynamic_call(scope: Scope, prefix: str = "") -> tuple[Instr, Sequence[Expr]] | None:
    """A call of the usual signature."""
    choices, draft = scope.choices, scope.draft
    if scope.is_leaf or not draft.referable:
        return None
    cost = max(each.cost for each in draft.referable)
    by_reference = scope.swarm.has("call_ref") and choices.chance(0.5)
    if not affordable(scope, cost) or not (by_reference or scope.swarm.has("call_indirect")):
        return None
    scope.cost += cost * scope.repeats
    type_ = usual_type(draft)
    args = arguments(scope, scope.types.signatures[type_].params)
    if by_reference:
        return instr(f"{prefix}call_ref", type_), [*args, an_object(scope, type_, 2)]
    table = callable_table(scope)
    if scope.reckless and choices.chance(0.6) and scope.dare():
        index = known(scope, table.address, choices.between(table.callable_slots, table.size))
    else:
        index = index_below(scope, table.address, table.callable_slots)
    return instr(f"{prefix}call_indirect", type_, table.index), [*args, index]


def _usual_signature(scope: Scope) -> FuncType | None:
    return next(iter(scope.types.signatures.values()), None)


def _call_value(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    callee = callee_for(scope, (type_,), throws=scope.catching and scope.choices.chance(0.4))
    if callee is None:
        return None
    return node(type_, instr("call", callee.index), *_arguments(scope, callee, depth))


def _call_statement(scope: Scope) -> Code | None:
    known_results = [each.signature.results for each in scope.draft.callees]
    results = (
        scope.choices.pick(known_results)
        if known_results and scope.choices.chance(0.4)
        else block_types(scope)
    )
    if (
        "multi_value" in scope.swarm.features
        and Topic.PRESSURE in scope.swarm.topics
        and scope.choices.chance(0.3)
    ):
        results = tuple(scope.types.value_type() for _ in range(scope.choices.between(4, 12)))
    callee = callee_for(scope, results, throws=scope.catching and scope.choices.chance(0.4))
    if callee and scope.swarm.is_terse and scope.choices.chance(0.3):
        return call(scope, callee) + [instr("drop") for _ in results]
    return call(scope, callee) + consume(scope, results) if callee else None


def _dynamic_value(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    usual = _usual_signature(scope)
    made = _dynamic_call(scope) if usual and usual.results == (type_,) else None
    return node(type_, made[0], *made[1]) if made else None


def _dynamic_statement(scope: Scope) -> Code | None:
    usual, made = _usual_signature(scope), _dynamic_call(scope)
    return scope.perform(made[0], *made[1]) + consume(scope, usual.results) if usual and made else None


def tail_call(scope: Scope) -> Code | None:
    usual = _usual_signature(scope)
    made = _dynamic_call(scope, "return_") if usual and usual.results == scope.results else None
    if made:
        return scope.perform(made[0], *made[1])
    callee = callee_for(scope, scope.results, throws=scope.may_throw and scope.choices.chance(0.5))
    return call(scope, callee, "return_") if callee else None


def _early_tail_call(scope: Scope) -> Code | None:
    if not scope.has_room:
        return None
    with scope.inside():
        body = tail_call(scope)
    return body and when(scope, rarely(scope) if scope.is_export else condition(scope), body)


def _call_that_forwards(scope: Scope) -> Code | None:
    """A call of a function that has the usual results, so that it can end in a dynamic tail call."""
    usual = _usual_signature(scope)
    callee = callee_for(scope, usual.results) if usual else None
    return call(scope, callee) + consume(scope, callee.signature.results) if callee else None


VALUES = (
    ValueRule(Topic.CALLS, _call_value, 3, "call", references=True),
    ValueRule(Topic.TABLES, _dynamic_value, 2, references=True),
)
STATEMENTS = (
    StatementRule(Topic.CALLS, _call_statement, 4, "call"),
    StatementRule(Topic.CALLS, _early_tail_call, 3, "return_call"),
    StatementRule(Topic.CALLS, _call_that_forwards, 3, "return_call_indirect"),
    StatementRule(Topic.TABLES, _dynamic_statement, 4, use=Use.EITHER),
    StatementRule(Topic.REFERENCES, _dynamic_statement, 2, use=Use.EITHER),
)
