"""Generates valid, terminating and deterministic Wasm cases."""

from itertools import zip_longest

from difftest.generators.profile import Profile
from difftest.generators.wasm.arguments import argument_lists
from difftest.generators.wasm.dense import dense_calls
from difftest.generators.wasm.digest import finish_digest
from difftest.generators.wasm.draft import Draft
from difftest.generators.wasm.functions import add_referable, conclude, fill
from difftest.generators.wasm.kinds import Topic, kinds, with_prerequisites
from difftest.generators.wasm.rules import grammar_of
from difftest.generators.wasm.rules.hosts import add_callback
from difftest.generators.wasm.scope import Grammar, Scope
from difftest.generators.wasm.swarm import Swarm
from difftest.ir.wasm import ExternKind, Module, NumType, ValType, shape_of
from difftest.model.cases import Call, Case
from difftest.model.choices import Choices

__all__ = ["generate", "kinds", "with_prerequisites"]

_MOST_PARAMS = 9
_WITH_START = {Topic.CALLS, Topic.EFFECTS, Topic.DISPATCH, Topic.HOSTS}


def generate(choices: Choices, profile: Profile) -> Case[Module]:
    swarm = Swarm(choices, profile)
    draft, grammar = Draft(choices, swarm), grammar_of(choices, swarm)
    calls = dense_calls(draft, grammar) if swarm.is_dense else _program_calls(draft, grammar)
    return Case("wasm", draft.finish(), tuple(call for turn in zip_longest(*calls) for call in turn if call))


def _program_calls(draft: Draft, grammar: Grammar) -> list[list[Call]]:
    """Writes a structured program, and gives the calls on each export."""
    choices, swarm = draft.choices, draft.swarm
    if draft.types.signatures:
        add_referable(draft, grammar)
    if draft.acts:
        add_callback(draft, grammar)
    if swarm.topics.keys() & _WITH_START and choices.chance(0.15 if swarm.is_theme else 0.08):
        _add_start(draft, grammar)
    count = choices.pick((1, 2, 3, 4) if swarm.is_theme else (1, 1, 2))
    exports = [_add_export(draft, grammar, swarm.size // count) for _ in range(count)]
    finish_digest(draft, grammar)
    calls = [[Call(name, args) for args in argument_lists(scope, 1 / count)] for name, scope in exports]
    return calls + _calls_of_a_host(draft)


def _calls_of_a_host(draft: Draft) -> list[list[Call]]:
    """An import may be exported again."""
    if not draft.acts or not draft.choices.chance(0.2):
        return []
    host = draft.choices.pick(list(draft.acts.values()))
    args = tuple(draft.pool.draw(shape_of(type_)) for type_ in host.signature.params)
    return [[Call(draft.export(ExternKind.FUNC, host.index), args)]]


def _add_start(draft: Draft, grammar: Grammar) -> None:
    scope = Scope(draft, grammar, (), 15)
    draft.start = draft.reserve_function()
    scope.finish(draft.start, fill(scope) + conclude(scope))


def _add_export(draft: Draft, grammar: Grammar, budget: int) -> tuple[str, Scope]:
    scope = Scope(draft, grammar, _export_results(draft), budget)
    scope.is_export, scope.spare_params, scope.risks = True, _MOST_PARAMS, draft.swarm.risks
    index = draft.reserve_function()
    scope.finish(index, fill(scope) + conclude(scope))
    return draft.export(ExternKind.FUNC, index), scope


def _export_results(draft: Draft) -> tuple[ValType, ...]:
    """Often those of a function that is already there, so that a tail call can reach it."""
    choices, swarm = draft.choices, draft.swarm
    callees = list(draft.acts.values()) or draft.callees
    if "tail_call" in swarm.features and callees and choices.chance(0.6):
        results = choices.pick(callees).signature.results
        if all(isinstance(type_, NumType) for type_ in results):
            return results
    count = choices.pick((1, 1, 0, 2, 4) if "multi_value" in swarm.features else (1, 1, 1, 0))
    return tuple(choices.pick(swarm.types) for _ in range(count))
