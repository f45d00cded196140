"""The functions that are more than a peephole: branches, accesses, loop kernels and whole programs."""

from collections.abc import Callable

from difftest.generators.ssa import branches, loops, memory, nests, repeats
from difftest.generators.ssa.arithmetic import begin
from difftest.generators.ssa.decisions import branching_decision
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.idioms import expression
from difftest.generators.ssa.lanes import side_by_side
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import Role, Structure, with_lanes
from difftest.generators.ssa.statements import call_helper, draw_filler
from difftest.generators.ssa.writer import Writer


def branching(writer: Writer) -> None:
    choices = writer.choices
    writer.eagerness, writer.literal_share = 0.5, choices.pick((0, 0, 0, 0.5))
    if choices.chance(0.5):
        branching_decision(writer)
    else:
        kinds: list[Callable[[Writer, int, branches.Filler], None]]
        kinds = [branches.near_miss, branches.dead_branch, branches.branch]
        kinds += [branches.switch] * writer.swarm.can(Ability.SWITCHES)
        kinds += [branches.graph] * (Structure.GRAPH in writer.swarm.grammar.structures)
        choices.pick(kinds)(writer, choices.between(1, 4), draw_filler(choices, writer.swarm))
    finish(writer)


def accesses(writer: Writer) -> None:
    """Loads and stores that may or may not touch the same place."""
    choices = writer.choices
    del writer.shapes[1:]
    if choices.chance(0.3) and writer.swarm.offers("allocate"):
        memory.allocate(writer)
    kinds = ((memory.load, 4), (memory.store, 4), (memory.update, 2), (repeats.twin, 3))
    for _ in range(choices.between(2, 5)):
        choices.weighted(kinds)(writer)
    finish(writer)


def lanes(writer: Writer, ending: str) -> None:
    begin(writer, 0.3)
    side_by_side(writer, ending)
    finish(writer)


def kernel(writer: Writer) -> None:
    """One loop or one small nest, with little around it."""
    choices = writer.choices
    writer.eagerness, writer.literal_share = 0.4, choices.pick((0, 0, 0, 0, 0.5))
    writer.shapes = [with_lanes(shape, None) for shape in writer.shapes]
    fill = draw_filler(choices, writer.swarm)

    def inner(writer: Writer, size: int) -> None:
        loops.loop(writer, size, fill, plain=choices.chance(0.5))

    kind, is_long = choices.below(10), writer.swarm.has_long_loops
    if choices.chance(writer.swarm.grammar.movable_share / 2):
        nests.perfect_nest(writer)
    else:
        loops.loop(
            writer,
            choices.between(1, 5 if is_long else 3),
            inner if kind == 9 else fill,
            plain=kind < (7 if is_long else 4),
        )
    if choices.chance(0.3):
        expression(writer, writer.newest_unused())
    finish(writer)


def flagged_kernel(writer: Writer) -> None:
    begin(writer, 0)
    loops.flagged_loop(writer, writer.choices.between(1, 3), draw_filler(writer.choices, writer.swarm))
    finish(writer)


def small(writer: Writer) -> None:
    body(writer, writer.choices.between(4, 20))


def body(writer: Writer, size: int) -> None:
    choices = writer.choices
    writer.most_params = choices.pick((4, 6, 10))
    if writer.swarm.offers("allocate") and choices.chance(0.35):
        for _ in range(choices.between(1, 2)):
            memory.allocate(writer)
    fill = draw_filler(choices, writer.swarm)
    fill(writer, size // 2)
    if writer.function.role is Role.EXPORT:
        for helper in writer.callees:
            call_helper(writer, helper)
    fill(writer, size - size // 2)
    finish(writer)


def program(writer: Writer) -> None:
    """One large function, and the helpers that it calls."""
    choices, swarm = writer.choices, writer.swarm
    size = max(swarm.size, 4) * choices.pick((2, 3, 4, 6)) // 6
    for _ in range(choices.below(4) if swarm.can(Ability.CALLS) else 0):
        helper = writer.helper()
        helper.callees, helper.takes_pointers = list(writer.callees), swarm.can(Ability.POINTERS)
        body(helper, choices.between(1, max(size // 6, 1)))
        writer.callees.append(helper.function)
        size -= helper.written + 1
    body(writer, max(size, 2))
