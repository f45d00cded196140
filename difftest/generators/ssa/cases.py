"""Draws the functions of a case, then calls on which they are defined."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain

from difftest.generators.ssa.arguments import Arguments
from difftest.generators.ssa.calls import draw_calls
from difftest.generators.ssa.grammar import Ability, Grammar
from difftest.generators.ssa.guards import with_guards
from difftest.generators.ssa.kinds import KINDS
from difftest.generators.ssa.results import can_return, floats_first
from difftest.generators.ssa.sketch import (
    ADDRESS,
    Block,
    Constant,
    Edge,
    Flow,
    Function,
    Invocation,
    Jump,
    Role,
    Sketch,
    Structure,
    like,
)
from difftest.generators.ssa.slips import slip
from difftest.generators.ssa.swarm import Swarm
from difftest.generators.ssa.writer import Writer
from difftest.model.cases import Call
from difftest.model.choices import Choices
from difftest.model.world import World

_FEWEST_INSTRUCTIONS = 18  # whatever the share
_STATEMENTS_PER_SLIP = 8
_LITERAL_CALL_SHARE = 0.12  # of the cases
_BUNDLE_SIZES = (1, 3, 8, 12, 16, 16)  # in results


def draw_kind(choices: Choices, kinds: Mapping[str, int], wanted: str) -> str:
    if wanted and wanted not in kinds:
        raise ValueError(f"no case of the kind {wanted!r} can be made here; there are: {', '.join(kinds)}")
    return wanted or choices.weighted(list(kinds.items()))


def draw_case(choices: Choices, grammar: Grammar, kind: str, size: int) -> tuple[Sketch, tuple[Call, ...]]:
    """The sketch has its guards, and is defined on the calls."""
    recipe, swarm, sketch = KINDS[kind], Swarm(choices, grammar, size), Sketch()
    sketch.is_unoptimised = "allocate" in grammar.operators and choices.chance(recipe.unoptimised_share)
    exports: list[Writer] = []
    left = max(int(size * recipe.share), min(size * 3 // 4, _FEWEST_INSTRUCTIONS), 1) if recipe.share else 1
    while left > 0:
        writer = Writer(choices, swarm, sketch, Function(f"f{len(exports)}", Role.EXPORT))
        known = len(sketch.functions)
        recipe.write(writer)
        sketch.functions.append(writer.function)
        if choices.chance(recipe.slip_share):
            for _ in range(choices.between(1, 2 + writer.written // _STATEMENTS_PER_SLIP)):
                slip(writer, choices.pick(sketch.functions[known:]))
        exports.append(writer)
        left -= writer.written + 1
    arguments = draw_calls(exports, recipe.calls)
    if recipe.is_bundled and swarm.can(Ability.SEVERAL_RESULTS):
        arguments = _bundled(choices, grammar, arguments, in_blocks=choices.chance(grammar.block_share))
        sketch.functions = list(arguments)
    for function in sketch.functions:
        function.statements = with_guards(function.statements, grammar)
    calls = [Call(function.name, each) for function, drawn in arguments.items() for each in drawn]
    if (
        recipe.slip_share
        and not recipe.is_bundled
        and swarm.can(Ability.CALLS)
        and choices.chance(_LITERAL_CALL_SHARE)
    ):
        for at in choices.sample(range(len(calls)), len(exports)):
            calls[at] = _with_literal_arguments(choices, sketch, calls[at])
    if sketch.blocks and calls:
        calls[0] = replace(calls[0], world=World(sizes=tuple(enumerate(sketch.blocks))))
    return sketch, tuple(calls)


def _with_literal_arguments(choices: Choices, sketch: Sketch, call: Call) -> Call:
    """Has a new export make the call, so that an optimiser can inline it and run it ahead of time."""
    (callee,) = (it for it in sketch.functions if it.name == call.function)
    caller, share = Function(f"{callee.name}_{len(sketch.functions)}", Role.EXPORT), choices.pick((1, 1, 0.6))
    operands = [
        Constant(param.shape, bits) if param.shape != ADDRESS and choices.chance(share) else like(param)
        for param, bits in zip(callee.params, call.args, strict=True)
    ]
    caller.params = [it for it in operands if not isinstance(it, Constant)]
    caller.results = list(map(like, callee.results))
    caller.statements.append(Invocation(callee, operands, caller.results))
    sketch.functions.append(caller)
    passed = zip(operands, call.args, strict=True)
    return Call(caller.name, tuple(bits for it, bits in passed if it in caller.params))


def _bundled(
    choices: Choices, grammar: Grammar, calls: dict[Function, list[Arguments]], *, in_blocks: bool
) -> dict[Function, list[Arguments]]:
    """Joins independent functions side by side, since a compiler and a caller both pay by the function."""
    waiting = [function for function, drawn in calls.items() if drawn] or list(calls)[:1]
    waiting.sort(key=lambda function: len(calls[function]))  # a bundle needs the most calls of any member
    bundles: dict[Function, list[Arguments]] = {}
    while waiting:
        members = _next_members(grammar, waiting, choices.pick(_BUNDLE_SIZES))
        del waiting[: len(members)]
        bundle = Function(f"f{len(bundles)}", Role.EXPORT)
        for member in members:
            bundle.params += member.params
            bundle.statements += member.statements
            bundle.results = floats_first(bundle.results + member.results)
            if in_blocks and len(members) > 1:
                bundle.statements.append(_new_block())
        columns = [calls[member] for member in members]
        bundles[bundle] = [
            tuple(chain.from_iterable(column[turn % len(column)] for column in columns))
            for turn in range(len(columns[-1]))
        ]
    return bundles


def _next_members(grammar: Grammar, waiting: list[Function], most_results: int) -> list[Function]:
    results, count = list(waiting[0].results), 1
    for taken, function in enumerate(waiting[1:], 2):
        results += function.results
        if len(results) > most_results:
            break
        if can_return(grammar, results):
            count = taken
    return waiting[:count]


def _new_block() -> Flow:
    onward = Block()
    return Flow(Structure.GRAPH, Jump([Edge(onward, [])]), [], onward)
