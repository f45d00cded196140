"""Draws the functions of a case, then calls on which they are defined."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain

from difftest.generators.ssa import functions, peepholes
from difftest.generators.ssa.arguments import Arguments
from difftest.generators.ssa.calls import draw_calls
from difftest.generators.ssa.grammar import Ability, Grammar, Theme
from difftest.generators.ssa.guards import with_guards
from difftest.generators.ssa.results import can_return, floats_first
from difftest.generators.ssa.sketch import Block, Edge, Flow, Function, Jump, Role, Sketch, Structure
from difftest.generators.ssa.swarm import Swarm
from difftest.generators.ssa.writer import Writer
from difftest.model.cases import Call
from difftest.model.choices import Choices

# What writes a theme's functions, and how much of the case's size they take. Unrolling multiplies a loop.
_PIECES: dict[Theme, tuple[Callable[[Writer], None], float]] = {
    Theme.PEEPHOLES: (peepholes.peephole, 0.9),
    Theme.SWEEPS: (peepholes.sweep, 0.7),
    Theme.LITERALS: (peepholes.literal_peephole, 0.75),
    Theme.REPEATS: (peepholes.repetition, 0.75),
    Theme.BRANCHES: (functions.branching, 0.5),
    Theme.LOOPS: (functions.kernel, 0.25),
    Theme.MEMORY: (functions.accesses, 0.4),
    Theme.LANES: (functions.lanes, 0.7),
    Theme.SMALL_FUNCTIONS: (functions.small, 0.5),
}
_NEEDED_STRUCTURES = {Theme.BRANCHES: Structure.CHOICE, Theme.LOOPS: Structure.FOR}
_BUNDLED = frozenset((Theme.PEEPHOLES, Theme.SWEEPS, Theme.LITERALS, Theme.REPEATS))
_FEWEST_INSTRUCTIONS = 18  # whatever the share
_BUNDLE_SIZES = (1, 3, 8, 12, 16, 16)  # in results


class _Draft:
    def __init__(self, choices: Choices, grammar: Grammar, size: int) -> None:
        self.choices = choices
        self.swarm = Swarm(choices, grammar, size)
        self.sketch = Sketch()
        self.exports: list[Writer] = []

    def add(self, role: Role, write: Callable[[Writer], None]) -> int:
        """Gives about how many instructions the function has."""
        name = f"f{len(self.exports)}" if role is Role.EXPORT else f"helper{len(self.sketch.functions)}"
        writer = Writer(self.choices, self.swarm, self.sketch, Function(name, role))
        write(writer)
        self.sketch.functions.append(writer.function)
        if role is Role.EXPORT:
            self.exports.append(writer)
        return writer.written + 1

    def pieces(self, size: int, write: Callable[[Writer], None]) -> None:
        while size > 0:
            size -= self.add(Role.EXPORT, write)

    def program(self, size: int) -> None:
        choices = self.choices
        size = size * choices.pick((2, 3, 4, 6)) // 6
        for _ in range(choices.below(4) if self.swarm.can(Ability.CALLS) else 0):
            if Structure.CHOICE in self.swarm.grammar.structures and choices.chance(0.15):
                size -= self.add(Role.HELPER, functions.recursion)
            else:
                size -= self.add(
                    Role.HELPER, partial(functions.body, size=choices.between(1, max(size // 6, 1)))
                )
        self.add(Role.EXPORT, partial(functions.body, size=max(size, 2)))


def possible_kinds(grammar: Grammar) -> dict[str, int]:
    return {
        theme.name.lower(): weight for theme, weight in grammar.themes.items() if _is_possible(theme, grammar)
    }


def draw_kind(choices: Choices, kinds: Mapping[str, int], wanted: str) -> str:
    if wanted and wanted not in kinds:
        raise ValueError(f"no case of the kind {wanted!r} can be made here; there are: {', '.join(kinds)}")
    return wanted or choices.weighted(list(kinds.items()))


def draw_case(choices: Choices, grammar: Grammar, kind: str, size: int) -> tuple[Sketch, tuple[Call, ...]]:
    """The sketch has its guards, and is defined on the calls."""
    draft = _Draft(choices, grammar, size)
    theme = Theme[kind.upper()]
    if theme is Theme.PROGRAM:
        draft.program(max(size, 4))
    else:
        write, share = _PIECES[theme]
        draft.pieces(max(int(size * share), min(size * 3 // 4, _FEWEST_INSTRUCTIONS), 1), write)
    arguments = draw_calls(draft.exports)
    if theme in _BUNDLED and draft.swarm.can(Ability.SEVERAL_RESULTS):
        arguments = _bundled(choices, grammar, arguments, in_blocks=choices.chance(grammar.block_share))
        draft.sketch.functions = list(arguments)
    for function in draft.sketch.functions:
        function.statements = with_guards(function.statements)
    return draft.sketch, tuple(Call(f.name, each) for f, drawn in arguments.items() for each in drawn)


def _is_possible(theme: Theme, grammar: Grammar) -> bool:
    if theme in (Theme.MEMORY, Theme.LANES):
        return grammar.operators >= {"load", "store"}
    return theme not in _NEEDED_STRUCTURES or _NEEDED_STRUCTURES[theme] in grammar.structures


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
