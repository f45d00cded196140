"""Peepholes: a few operators straight on the arguments, of which a case holds dozens."""

from collections.abc import Callable

from difftest.generators.ssa import branches, memory, repeats
from difftest.generators.ssa.decisions import decision
from difftest.generators.ssa.divisions import division_by_literal
from difftest.generators.ssa.expressions import operate
from difftest.generators.ssa.fields import field_moves
from difftest.generators.ssa.idioms import expression, identity, idiom, partly_known, partly_used
from difftest.generators.ssa.lanes import plumbing
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import BOOL, Structure, Value
from difftest.generators.ssa.statements import draw_filler
from difftest.generators.ssa.swarm import Menu
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.integers import ones

_RARE_OR_USUAL = (Menu.USUAL, Menu.RARE)


def _chain(writer: Writer) -> Value:
    choices = writer.choices
    value = operate(writer, menu=Menu.RARE)
    for _ in range(choices.pick((0, 1, 1, 2))):
        value = operate(writer, value, choices.pick(_RARE_OR_USUAL))
    return value


def peephole(writer: Writer) -> None:
    """One pattern. Its input may be partly known, and its result only partly used."""
    choices, swarm = writer.choices, writer.swarm
    writer.eagerness, writer.most_params = 0.7, 4
    del writer.shapes[1 + choices.chance(0.2) :]
    kinds: list[tuple[Callable[[Writer], Value], int]] = [
        (_chain, 16),
        (idiom, 40),
        (identity, 12),
        (decision, 20 * swarm.offers("select")),
        (division_by_literal, 20 if writer.shapes[0].lanes else 4),
        (field_moves, 4),
        (plumbing, 22 * swarm.has_vectors),
    ]
    if choices.chance(0.18):
        partly_known(writer, writer.shapes[0])
    value, use = choices.weighted(kinds)(writer), choices.below(20)
    writer.eagerness = 0.3  # so that a user often has an input of the pattern as its other operand
    if use >= 15:
        partly_used(writer, value)
    elif use == 14:
        operate(writer, value)
    elif use == 13:
        _use_for_effect(writer, value)
    finish(writer)


def _use_for_effect(writer: Writer, value: Value) -> None:
    """Instruction selection fuses a value into the branch or the store that uses it."""
    choices = writer.choices
    if value.shape == BOOL and Structure.CHOICE in writer.swarm.grammar.structures:
        arms = [lambda: [expression(writer)], lambda: [writer.operand_or_literal(writer.shape())]]
        for result in branches.choose(writer, value, arms):
            writer.offer(result)
    elif choices.chance(0.3) and writer.swarm.offers("assume"):
        writer.effect("assume", [writer.operand(BOOL)])
    elif not memory.publish(writer, value):
        operate(writer, value)


def sweep(writer: Writer) -> None:
    """Several single operators on one type. Each pair of the two has its own way through a back end."""
    choices, shape = writer.choices, writer.swarm.unusual_shape()
    writer.shapes, writer.eagerness, writer.most_params = [shape], 0.5, 3
    seed, results = writer.operand(shape), []
    writer.literal_share, writer.extremes = 0.3, {} if choices.chance(0.5) else None
    cast_share = 0.35 if writer.swarm.float_widths and shape.bits > 2 else 0.05
    if shape.bits <= 2:  # here a literal is several special values at once, such as 2 and the least integer
        writer.literal_share = 0.8
        writer.extremes = {shape: [writer.constant(shape, bits % ones(shape.bits) + 1) for bits in range(6)]}
    for _ in range(choices.between(3, 6)):
        with writer.scope():
            value = operate(writer, seed, Menu.CASTS if choices.chance(cast_share) else Menu.RARE)
            if choices.chance(0.5 if value.shape.lane_bits == 1 else 0.1):
                partly_used(writer, value)
            results += writer.leftovers()
    for result in results:
        writer.offer(result)
    finish(writer)


def literal_peephole(writer: Writer) -> None:
    """For the folders: operators on literals, or code that must not be folded since it never runs."""
    choices = writer.choices
    writer.literal_share = choices.pick((1, 1, 1, 0.6))
    kind = choices.below(10)
    if kind < 6:
        writer.extremes = {}
        del writer.shapes[1:]
        for _ in range(choices.between(3, 8)):
            operate(writer, menu=Menu.RARE if choices.chance(0.3) else Menu.USUAL)
    elif kind < 7:
        _chain(writer)
    elif kind < 8 or Structure.CHOICE not in writer.swarm.grammar.structures:
        idiom(writer)
    else:
        branches.dead_branch(writer, 0, draw_filler(choices, writer.swarm))
    finish(writer)


def repetition(writer: Writer) -> None:
    choices = writer.choices
    writer.eagerness = 0.4
    if choices.chance(0.5):
        repeats.regrouping(writer)
    else:
        operate(writer, menu=choices.pick(_RARE_OR_USUAL))
        for _ in range(choices.between(1, 3)):
            repeats.twin(writer)
    finish(writer)
