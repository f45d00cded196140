"""The calls of a whole module."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from difftest.generators.inputs.search import LIMITS, Search
from difftest.ir.llvm.interpreter.cases import interpret
from difftest.ir.llvm.module import Module
from difftest.ir.llvm.types import leaf_types
from difftest.ir.llvm.world.scope import is_outside
from difftest.model.cases import Call, Case
from difftest.model.world import EMPTY_WORLD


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
    case = replace(case, calls=tuple(calls), uncalled=tuple(uncalled))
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
