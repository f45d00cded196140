"""The kinds of case. Each is named after its theme, and most are what one or two passes work on."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from difftest.generators.ssa import chains, facts, functions, peepholes, switches, tricks
from difftest.generators.ssa.arguments import ROWS
from difftest.generators.ssa.arithmetic import BASICS
from difftest.generators.ssa.callers import globals as variables
from difftest.generators.ssa.callers import helpers, library, mathematics, pointers
from difftest.generators.ssa.drivers import on_pointers
from difftest.generators.ssa.grammar import Ability, Grammar, Need
from difftest.generators.ssa.kernels import counters, grids, idioms, invariants, reductions, streams
from difftest.generators.ssa.kernels.reductions import reducing
from difftest.generators.ssa.kernels.streams import stream
from difftest.generators.ssa.scenes import plots, vectors
from difftest.generators.ssa.scenes.plots import scene_of
from difftest.generators.ssa.sketch import Structure
from difftest.generators.ssa.writer import Writer

_FEW, _SOME = ROWS // 3, ROWS // 2  # calls, where memory and not the arguments holds most of the input
_STEPS = 100  # into which a theme's weight is cut


class Recipe(NamedTuple):
    write: Callable[[Writer], None]  # one export, with the helpers that it needs
    weight: int  # within its theme
    share: float  # of the case's size that its functions take; with 0 there is one. Loops get unrolled
    needs: tuple[Need, ...] = ()
    is_bundled: bool = False  # its functions are joined side by side
    unoptimised_share: float = 0  # of the cases, those whose variables live in memory
    slip_share: float = 0  # of the functions, those that are edited afterwards
    calls: int = ROWS  # the most for each function


_MEMORY = ("load", "store")
_BRANCHES = (*BASICS, Structure.CHOICE)
_LOOPS = (*_BRANCHES, Structure.FOR, Structure.WHILE)
_ARRAY_LOOPS = (*_LOOPS, *_MEMORY)
_SCENES = (*_BRANCHES, *_MEMORY)
_BULK = (*_SCENES, "copy", "fill")
_CALLS = (*_BRANCHES, Ability.CALLS)
_VECTORS = (*BASICS, Ability.VECTORS, "extractelement", "insertelement", "shufflevector")
_PLOTS = (plots.overwrite, plots.reload, plots.forward, plots.interleave)


def _loop(write: Callable[[Writer], None], weight: int, *needs: Need, pointer_share: float = 0.4) -> Recipe:
    return _counter(on_pointers(write, pointer_share), weight, *_MEMORY, *needs)


def _counter(write: Callable[[Writer], None], weight: int, *needs: Need) -> Recipe:
    return Recipe(write, weight, 0.25, (*_LOOPS, *needs), unoptimised_share=0.08, slip_share=0.25, calls=_FEW)


def _scene(write: Callable[[Writer], None], weight: int, *needs: Need, pointer_share: float = 0.4) -> Recipe:
    return Recipe(
        on_pointers(write, pointer_share), weight, 0.45, (*_SCENES, *needs), slip_share=0.25, calls=_FEW
    )


def _calls(write: Callable[[Writer], None], weight: int, *needs: Need) -> Recipe:
    return Recipe(
        write, weight, 0.35, (*_CALLS, *needs), unoptimised_share=0.05, slip_share=0.25, calls=_SOME
    )


def _lanes(ending: str, weight: int, *needs: Need) -> Recipe:
    write = on_pointers(partial(functions.lanes, ending=ending), 0.25)
    return Recipe(write, weight, 0.7, (*BASICS, *_MEMORY, *needs), slip_share=0.55, calls=_FEW)


KINDS = {
    "peepholes": Recipe(peepholes.peephole, 1, 0.9, is_bundled=True),
    "sweeps": Recipe(peepholes.sweep, 1, 0.7, is_bundled=True),
    "chains": Recipe(chains.chain, 1, 0.7, BASICS, is_bundled=True),
    "tricks": Recipe(tricks.trick, 1, 0.5, _SCENES, slip_share=0.6),
    "literals": Recipe(peepholes.literal_peephole, 1, 0.75, is_bundled=True),
    "repeats": Recipe(peepholes.repetition, 1, 0.75, is_bundled=True),
    "vectors.registers": Recipe(vectors.in_registers, 3, 0.4, _VECTORS, is_bundled=True, slip_share=0.3),
    "vectors.memory": Recipe(
        on_pointers(vectors.in_memory, 0.3),
        2,
        0.15,
        (*_VECTORS, *_MEMORY, Ability.VIEWS, "splat"),
        calls=_FEW,
    ),
    "branches.any": Recipe(functions.branching, 5, 0.5, (Structure.CHOICE,)),
    "branches.orders": Recipe(facts.orders, 3, 0.5, _LOOPS, slip_share=0.2),
    "branches.quotients": Recipe(facts.quotients, 1, 0.2, (*_BRANCHES, "sdiv", "udiv", "srem", "urem")),
    "branches.twins": Recipe(on_pointers(facts.twins, 0.3), 2, 0.4, _SCENES, slip_share=0.3, calls=_SOME),
    "branches.threads": Recipe(facts.threads, 1, 0.4, _BRANCHES, unoptimised_share=0.1, slip_share=0.3),
    "branches.tables": Recipe(switches.table, 3, 0.15, (*_BRANCHES, Ability.SWITCHES)),
    "loops.flags": _counter(functions.flagged_kernel, 5),
    "loops.any": Recipe(functions.kernel, 10, 0.25, (Structure.FOR,)),
    "loops.maps": _loop(stream(streams.mapped), 4),
    "loops.conditions": _loop(stream(streams.conditional), 4),
    "loops.records": _loop(stream(streams.interleaved), 3),
    "loops.gathers": _loop(stream(streams.indirect), 2),
    "loops.forks": _loop(stream(streams.forked, 0.6), 2, Ability.POINTERS),
    "loops.recurrences": _loop(stream(streams.recurrent), 3),
    "loops.dependences": _loop(stream(streams.dependent, 0.4), 5),
    "loops.overlays": _loop(stream(streams.overlaid, 0.6), 3, Ability.VIEWS),
    "loops.forwarding": _loop(stream(streams.forwarded, 0.8), 3)._replace(share=0.35),
    "loops.sums": _loop(reducing(reductions.FOLDS), 5, pointer_share=0.2),
    "loops.extremes": _loop(reducing((reductions.extreme,)), 1, pointer_share=0.2),
    "loops.float_reductions": _loop(
        reducing(reductions.ON_FLOATS, on_floats=True), 3, Ability.C_FLOATS, pointer_share=0.2
    ),
    "loops.finds": _loop(reducing(reductions.SEARCHES), 5, pointer_share=0.2),
    "loops.searches": _loop(idioms.searches, 2, Structure.GRAPH, pointer_share=0),
    "loops.fills": _loop(idioms.fills, 2),
    "loops.copies": _loop(idioms.copies, 2),
    "loops.scans": _loop(idioms.scans, 2, Ability.POINTERS, "distance", pointer_share=0),
    "loops.bit_counts": _counter(idioms.bit_counts, 2),
    "loops.checksums": _counter(idioms.checksums, 1),
    "loops.indices": _counter(counters.indices, 3),
    "loops.wrapping": _counter(counters.wrapping, 6),
    "loops.exits": _counter(counters.exits, 5, Structure.GRAPH),
    "loops.towers": _counter(counters.towers, 4),
    "loops.short": _counter(counters.short, 1),
    "loops.float_counters": _counter(counters.float_counters, 2, Ability.C_FLOATS),
    "loops.machines": _counter(counters.machines, 1, Ability.SWITCHES),
    "loops.invariants": _loop(invariants.values, 2),
    "loops.promotions": _loop(invariants.accesses, 3),
    "loops.unswitching": _loop(invariants.branches, 2),
    "loops.nests": _loop(grids.nest, 3),
    "loops.sequences": _loop(grids.sequence, 2),
    "memory.any": Recipe(functions.accesses, 1, 0.4, _MEMORY, calls=_SOME),
    "memory.overwrites": _scene(scene_of(plots.overwrite), 4),
    "memory.reloads": _scene(scene_of(plots.reload), 4),
    "memory.copies": _scene(scene_of(plots.forward), 4, *_BULK),
    "memory.fills": _scene(scene_of(plots.merge), 3, *_BULK),
    "memory.pointers": _scene(scene_of(plots.interleave, pointers=(1, 2, 3)), 5, Ability.POINTERS),
    "memory.offsets": _scene(scene_of(plots.collide), 4, Ability.POINTERS),
    "memory.walks": _scene(scene_of(plots.walk), 5, *_LOOPS, Ability.POINTERS),
    "memory.temporaries": _scene(scene_of(plots.relay), 4, *_BULK, "allocate", Ability.POINTERS),
    "memory.masks": _scene(scene_of(plots.mask), 2, *_VECTORS, "masked.load", "masked.store", Ability.VIEWS),
    "memory.pieces": _scene(scene_of(plots.assemble, plots.compare), 3, Ability.VIEWS),
    "memory.locals": _scene(scene_of(*_PLOTS, place="stack"), 4, "allocate", pointer_share=0.2),
    "memory.heap": _scene(scene_of(*_PLOTS, place="heap"), 1, *_BULK, Ability.LIBRARY, pointer_share=0.2),
    "lanes.stores": _lanes("stores", 5),
    "lanes.sums": _lanes("sums", 3),
    "lanes.loops": _lanes("loops", 1, *_LOOPS),
    "lanes.vectors": _lanes("vectors", 1, *_VECTORS),
    "calls.inlining": _calls(helpers.inlining, 3, *_LOOPS),
    "calls.constants": _calls(helpers.constants, 3),
    "calls.indirect": _calls(helpers.indirect, 1, Ability.POINTERS),
    "calls.duplicates": _calls(helpers.duplicates, 1),
    "calls.recursion": _calls(pointers.recursion, 5),
    "calls.references": _calls(pointers.by_reference, 4, *_ARRAY_LOOPS, Ability.POINTERS),
    "calls.lists": _calls(pointers.chasing, 1, *_ARRAY_LOOPS, "allocate", Ability.POINTERS),
    "calls.globals": _calls(variables.variables, 3, *_MEMORY),
    "calls.tables": _calls(variables.tables, 1, *_MEMORY),
    "calls.constructors": _calls(variables.constructors, 2, *_ARRAY_LOOPS, Ability.CONSTRUCTORS),
    "calls.mathematics": Recipe(
        mathematics.calls, 1, 0.2, (*BASICS, Ability.C_FLOATS, Ability.LIBRARY), calls=_SOME
    ),
    "calls.library": Recipe(library.calls, 3, 0.3, (*_BULK, "distance", Ability.LIBRARY), calls=_FEW),
    "programs.small": Recipe(functions.small, 2, 0.5),
    "programs.large": Recipe(functions.program, 3, 0),
    "programs.unoptimised": Recipe(
        functions.small, 1, 0.4, ("allocate", Ability.POINTERS), unoptimised_share=1
    ),
}


def theme_of(kind: str, grammar: Grammar) -> str:
    return kind if kind in grammar.themes else kind.partition(".")[0]


def possible_kinds(grammar: Grammar) -> dict[str, int]:
    """A kind has the weight that the grammar gives it by name, or else its part of its theme's."""
    themes: dict[str, dict[str, int]] = defaultdict(dict)
    for kind, recipe in KINDS.items():
        theme = theme_of(kind, grammar)
        if theme in grammar.themes and all(map(grammar.meets, recipe.needs)):
            themes[theme][kind] = recipe.weight
    return {
        kind: _STEPS * grammar.themes[theme] * weight // sum(weights.values())
        for theme, weights in themes.items()
        for kind, weight in weights.items()
    }
