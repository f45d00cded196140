"""The calls of a whole module."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from difftest.generators.inputs.draws import Decisions
from difftest.generators.inputs.search import LIMITS, QUICK, Search
from difftest.ir.llvm.interpreter.cases import interpret
from difftest.ir.llvm.module import Module
from difftest.ir.llvm.types import leaf_types
from difftest.ir.llvm.world.scope import is_outside
from difftest.model.cases import Call, Case
from difftest.model.choices import Choices
from difftest.model.world import EMPTY_WORLD

_FUEL_OF_MAIN = 50_000


def searched(
    case: Case[Module], count: int, functions: Mapping[str, str], after: Module | None
) -> Case[Module]:
    """With about `count` defined calls of each function. Its twin in `after` has further constants to try."""
    calls: list[Call] = []
    uncalled: list[tuple[str, str]] = []
    for name in sorted(functions, key=lambda name: name != "main"):
        twin = after.functions.get(functions[name]) if after else None
        search = Search(case.program, name, count, twin)
        found = _in_episodes(case.program, search.run())
        calls += found
        uncalled += [] if found else [(name, search.obstacle)]
    return _without_needless_world(replace(case, calls=tuple(calls), uncalled=tuple(uncalled)))


class Found(NamedTuple):
    case: Case[Module]
    decisions: Mapping[str, Sequence[Decisions]]  # by function
    obstacle: str  # why some function has no call


def quickly_searched(
    module: Module, count: int, starts: Mapping[str, Sequence[Decisions]], choices: Choices
) -> Found:
    """Calls of the keys of `starts`, whose values are the decisions that were found for a similar program."""
    calls: list[Call] = []
    decisions, obstacle = {}, ""
    for name in sorted(starts, key=lambda name: name != "main"):
        effort = replace(QUICK, explores=bool(starts[name]))
        effort = (
            replace(effort, limits=replace(QUICK.limits, fuel=_FUEL_OF_MAIN)) if name == "main" else effort
        )
        search = Search(module, name, count, effort=effort, starts=starts[name], choices=choices)
        calls += (found := _in_episodes(module, search.run()))
        if found:
            decisions[name] = search.decisions
        else:
            obstacle = search.obstacle
    return Found(_without_needless_world(Case("llvm", module, tuple(calls))), decisions, obstacle)


def _without_needless_world(case: Case[Module]) -> Case[Module]:
    return case.in_world(None) if case.world == EMPTY_WORLD and not _uses_outside(case.program) else case


def with_world(case: Case[Module]) -> Case[Module]:
    """Calls that a file gives with no world get one, if the program needs it."""
    if case.world is not None or not _uses_outside(case.program):
        return case
    search = Search(case.program, case.calls[0].function, 1, fixed=case.episodes()[0].calls)
    return case.in_world(next((call.world for call in search.run()), EMPTY_WORLD))


def _uses_outside(module: Module) -> bool:
    return any(map(is_outside, module.symbols()))


def _in_episodes(module: Module, calls: Sequence[Call]) -> list[Call]:
    """Those that need no world share an instance, as far as they are defined there: any oracle runs that."""
    plain = [call for call in calls if call.world == EMPTY_WORLD and not _has_poison(module, call)]
    shared = Case("llvm", module, tuple(plain)).with_episode(plain)
    count = len(plain)
    if count > 1:
        results = interpret(shared, replace(LIMITS, fuel=LIMITS.fuel * count)).calls
        count = sum(result.status.is_defined for result in results)
    together = set(plain[:count])
    return [*shared.calls[:count], *(call for call in calls if call not in together)]


def _has_poison(module: Module, call: Call) -> bool:
    shapes = (leaf.shape for arg in module.functions[call.function].args for leaf in leaf_types(arg.type))
    return any(given >> shape.bits for given, shape in zip(call.args, shapes, strict=True))
