"""Dense cases: many peepholes in few functions, so that the fixed costs of a module and a call are shared."""

from dataclasses import replace

from difftest.generators.wasm.draft import Draft
from difftest.generators.wasm.inputs import Inputs
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.scope import Grammar, Scope
from difftest.ir.wasm import ExternKind
from difftest.model.cases import Call

_LONGEST_FUNCTION = 2000  # register allocators slow down on longer ones


def dense_calls(draft: Draft, grammar: Grammar) -> list[list[Call]]:
    """Writes the exports, and gives the calls on each."""
    count = 1 + draft.swarm.size // _LONGEST_FUNCTION
    return [_add_export(draft, grammar, draft.swarm.size // count) for _ in range(count)]


def _add_export(draft: Draft, grammar: Grammar, size: int) -> list[Call]:
    swarm, inputs = draft.swarm, Inputs(draft)
    grammar = replace(grammar, leaf=inputs.leaf, changing=inputs.changing, inputs=inputs.palette)
    scope = Scope(draft, grammar, (draft.choices.pick(swarm.types),), size)
    scope.is_export = True
    code = inputs.prologue(scope)
    while len(code) < size:
        scope.budget = size - len(code)
        code += scope.statement()

    # Whatever may trap comes last, where it hides nothing.
    scope.risks = min(swarm.risks * (3 if Topic.MEMORY in swarm.topics else 1), inputs.calls - 1)
    for _ in range(scope.risks):
        code += grammar.take_risk(scope) or []
    code += scope.flatten(scope.value(scope.results[0]))
    index = draft.reserve_function()
    scope.finish(index, code)
    name = draft.export(ExternKind.FUNC, index)
    return [Call(name, args) for args in inputs.argument_lists(scope)]
