"""The kinds of function: tiny probes of a few operators, loop kernels, and whole programs with helpers."""

from difftest.generators.ssa import branches, loops, memory, nests, repeats
from difftest.generators.ssa.decisions import branching_decision, decision
from difftest.generators.ssa.expressions import expression, idiom, operate
from difftest.generators.ssa.sketch import BOOL, I32, I64, Constant, Form, Role, Value, integer, with_lanes
from difftest.generators.ssa.statements import call_helper, draw_filler, invoke
from difftest.generators.ssa.target import Ability
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Kind

_MOST_RESULTS = 6
# Once two vector registers are taken, LLVM returns a float on the x87 stack, which quiets a signalling NaN.
# Every release does so, and it would drown other findings.
MOST_FLOAT_RESULTS = 2


def is_lone_float(value: Value) -> bool:
    return value.shape.kind is Kind.FLOAT and (value.shape.lanes or 1) == 1


def floats_first(results: list[Value]) -> list[Value]:
    return sorted(results, key=lambda result: not is_lone_float(result))


def finish(writer: Writer) -> None:
    """Returns or stores every value that still lacks a use."""
    choices, swarm = writer.choices, writer.swarm
    values = writer.leftovers() or [writer.operand(writer.shape())]
    most = _MOST_RESULTS if swarm.can(Ability.SEVERAL_RESULTS) and not choices.chance(0.25) else 1
    returned = values[-most:]
    floats = [value for value in returned if is_lone_float(value)]
    returned = floats_first([value for value in returned if value not in floats[MOST_FLOAT_RESULTS:]])
    rest = [value for value in values if value not in returned]
    rest = [value for value in rest if not memory.publish(writer, value)]
    if swarm.can(Ability.SEVERAL_RESULTS):
        returned += [value for value in rest if not is_lone_float(value)]
        rest = list(filter(is_lone_float, rest))
    if rest:
        first = returned[0]
        if first.shape.lane_bits < I32.bits and writer.can_convert(
            first.shape, wide := with_lanes(I64, first.shape.lanes)
        ):
            first = writer.convert(first, wide)
        returned[0] = writer.mix(first, rest)
    writer.function.results = returned


def probe(writer: Writer) -> None:
    """An idiom, a decision, or one to three operators in a chain, straight on the arguments."""
    choices = writer.choices
    writer.eagerness, writer.most_params = 0.7, 4
    del writer.shapes[2:]
    kind = choices.below(20)
    if kind < 7:
        value, more = operate(writer, evenly=True), choices.pick((0, 1, 1, 2, 2, 3))
    elif kind < 10 and writer.swarm.offers("select"):
        value, more = decision(writer), choices.pick((0, 0, 0, 1))
    else:
        if choices.chance(0.15):
            operate(writer)
        value, more = idiom(writer), choices.pick((0, 0, 0, 1, 1))
    for _ in range(more):
        value = operate(writer, value, evenly=choices.chance(0.4))
    if choices.chance(0.15):
        _vary_use(writer, value)
    finish(writer)


def literal_probe(writer: Writer) -> None:
    """For the folders: operators on literals, or code that must not be folded since it never runs."""
    choices = writer.choices
    writer.literal_share = choices.pick((1, 1, 1, 0.6))
    kind = choices.below(10)
    if kind < 6:
        writer.extremes = {}
        del writer.shapes[1:]
        for _ in range(choices.between(3, 8)):
            operate(writer, evenly=choices.chance(0.3))
    elif kind < 7:
        operate(writer, operate(writer, evenly=choices.chance(0.5)))
    elif kind < 8 or Form.CHOICE not in writer.swarm.target.forms:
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
        operate(writer, evenly=choices.chance(0.5))
        for _ in range(choices.between(1, 3)):
            repeats.twin(writer)
    finish(writer)


def branching(writer: Writer) -> None:
    choices = writer.choices
    writer.eagerness, writer.literal_share = 0.5, choices.pick((0, 0, 0, 0.5))
    if choices.chance(0.5):
        branching_decision(writer)
    else:
        kinds = [branches.near_miss, branches.dead_branch, branches.branch]
        kinds += [branches.switch] * writer.swarm.can(Ability.SWITCHES)
        kinds += [branches.graph] * (Form.GRAPH in writer.swarm.target.forms)
        choices.pick(kinds)(writer, choices.between(1, 4), draw_filler(choices, writer.swarm))
    finish(writer)


def accesses(writer: Writer) -> None:
    """Loads and stores that may or may not touch the same place."""
    choices = writer.choices
    del writer.shapes[1:]
    if choices.chance(0.3) and writer.swarm.offers("allocate"):
        memory.allocate(writer)
    if choices.chance(0.5) and Form.FOR in writer.swarm.target.forms:
        nests.accumulation(writer)
    else:
        kinds = (memory.load, memory.store, memory.update, repeats.twin, memory.neighbours, memory.bytewise)
        for _ in range(choices.between(2, 5)):
            choices.weighted(list(zip(kinds, (4, 4, 2, 3, 1, 1), strict=True)))(writer)
    finish(writer)


def _vary_use(writer: Writer, value: Value) -> None:
    """Instruction selection fuses a value into the branch, the store or the extension that uses it."""
    choices, shape = writer.choices, value.shape
    if shape == BOOL and Form.CHOICE in writer.swarm.target.forms:
        arms = [lambda: [expression(writer)], lambda: [writer.operand_or_literal(writer.shape())]]
        for result in branches.choose(writer, value, arms):
            writer.offer(result)
    elif choices.chance(0.3) and writer.swarm.offers("assume"):
        writer.effect("assume", [writer.operand(BOOL)])
    elif choices.chance(0.5) and writer.can_convert(
        shape, other := integer(choices.pick((32, 64)), shape.lanes)
    ):
        writer.convert(value, other)
    elif not memory.publish(writer, value):
        operate(writer, value)


def kernel(writer: Writer) -> None:
    """One loop or one small nest, with little around it."""
    choices = writer.choices
    writer.eagerness, writer.literal_share = 0.4, choices.pick((0, 0, 0, 0, 0.5))
    writer.shapes = [with_lanes(shape, None) for shape in writer.shapes]
    fill = draw_filler(choices, writer.swarm)

    def inner(writer: Writer, size: int) -> None:
        loops.loop(writer, size, fill, plain=choices.chance(0.5))

    kind, most = choices.below(10), 6 if writer.swarm.has_long_loops else 3
    if choices.chance(writer.swarm.target.movable_share / 2):
        nests.perfect_nest(writer)
    else:
        loops.loop(writer, choices.between(1, most), inner if kind == 9 else fill, plain=kind < 5)
    if choices.chance(0.3):
        expression(writer, writer.newest_unused())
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
        for helper in [function for function in writer.sketch.functions if function.role is Role.HELPER]:
            call_helper(writer, helper)
    fill(writer, size - size // 2)
    finish(writer)


def recursion(writer: Writer) -> None:
    """A helper that calls itself a few times, in tail position or under one more operation."""
    choices, function, shape = writer.choices, writer.function, writer.shape()
    depth, value = writer.param(I32), writer.param(shape)
    writer.most_params = 0
    function.results = [Value(shape)]
    left = writer.hidden("and", [depth, writer.number(I32, 7)])

    def again() -> list[Value]:
        changed = writer.mix(value, [expression(writer, value)])
        (result,) = invoke(writer, function, [writer.hidden("add", [left, writer.number(I32, -1)]), changed])
        return [writer.mix(result, [value]) if choices.chance(0.5) else result]

    deeper = writer.compare(left, Constant(I32, 0), "ne")
    function.results = branches.choose(writer, deeper, [again, lambda: [value]])
