"""Fills a block with statements of the kinds that its function has drawn."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from difftest.generators.ssa import branches, loops, memory, repeats
from difftest.generators.ssa.branches import Filler
from difftest.generators.ssa.decisions import decision
from difftest.generators.ssa.expressions import operate
from difftest.generators.ssa.grammar import Ability, Need
from difftest.generators.ssa.idioms import idiom
from difftest.generators.ssa.lanes import side_by_side
from difftest.generators.ssa.sketch import (
    ADDRESS,
    BOOL,
    I32,
    I64,
    Array,
    Function,
    Invocation,
    Role,
    Structure,
    Value,
    like,
)
from difftest.generators.ssa.swarm import Swarm
from difftest.generators.ssa.writer import Writer
from difftest.model.choices import Choices
from difftest.model.hosts import HOST_PREFIX
from difftest.model.values import Kind, Shape

_MOST_DEPTH = 3
_MOST_REPEATS_FOR_CALLS = 20


def invoke(
    writer: Writer, callee: Function, operands: Sequence[Value], rival: tuple[Value, Function] | None = None
) -> list[Value]:
    """Numbers among the results are offered."""
    results = list(map(like, callee.results))
    writer.append(Invocation(callee, list(operands), results, rival))
    return [result if result.shape == ADDRESS else writer.offer(result) for result in results]


def call_helper(writer: Writer, callee: Function) -> None:
    operands = [
        memory.array_of(writer, param.element, param.length, writable=True)
        if isinstance(param, Array)
        else writer.operand_or_literal(param.shape, 0.25)
        for param in callee.params
    ]
    invoke(writer, callee, operands)


def _call(writer: Writer) -> None:
    if writer.callees and writer.repeats <= _MOST_REPEATS_FOR_CALLS:
        call_helper(writer, writer.choices.pick(writer.callees))


def call_host(writer: Writer) -> None:
    if writer.repeats > _MOST_REPEATS_FOR_CALLS:
        return
    choices = writer.choices
    hosts = [function for function in writer.sketch.functions if function.role is Role.HOST]
    if not hosts or choices.chance(0.3):
        shapes = [
            I32,
            I64,
            *(Shape(Kind.FLOAT, width) for width in writer.swarm.float_widths if width in (32, 64)),
        ]
        params = [Value(choices.pick(shapes)) for _ in range(choices.below(4))]
        results = [Value(choices.pick(shapes)) for _ in range(choices.below(2) if params else 1)]
        hosts = [Function(f"{HOST_PREFIX}{len(hosts)}", Role.HOST, params, results=results)]
        writer.sketch.functions += hosts
    host = choices.pick(hosts)
    invoke(writer, host, [writer.operand(param.shape) for param in host.params])


def _chain(writer: Writer) -> None:
    operate(writer, writer.newest_unused() if writer.choices.chance(0.6) else None)


def _unused(writer: Writer) -> None:
    """A value that nothing uses keeps its flags, true or not, and they must not spread to its twin."""
    shape = writer.integer_shape()
    name = writer.choices.pick(("add", "sub", "mul", "shl"))
    operands = [writer.operand(shape), writer.operand_or_literal(shape)]
    writer.hidden(name, operands)
    writer.apply(name, operands)


def _assume(writer: Writer) -> None:
    writer.effect("assume", [writer.operand(BOOL)])


class _Kind(NamedTuple):
    write: Callable[..., object]
    weight: int
    share: float  # of the functions that use it
    needs: tuple[Need, ...] = ()
    nests: bool = False


_KINDS = (
    _Kind(_chain, 30, 1),
    _Kind(idiom, 12, 0.85),
    _Kind(decision, 3, 0.5, ("select",)),
    _Kind(repeats.twin, 4, 0.4),
    _Kind(repeats.regrouping, 2, 0.3),
    _Kind(_unused, 2, 0.3, ("add", "sub", "mul", "shl")),
    _Kind(_assume, 2, 0.15, ("assume",)),
    _Kind(memory.load, 6, 0.6, ("load",)),
    _Kind(memory.store, 6, 0.6, ("store",)),
    _Kind(memory.update, 3, 0.4, ("load", "store")),
    _Kind(side_by_side, 2, 0.2, ("load", "store")),
    _Kind(memory.derive, 3, 0.35, ("load", Ability.POINTERS)),
    _Kind(memory.bulk, 3, 0.2, ("copy", "fill")),
    _Kind(memory.atomic, 4, 0.12, ("atomicrmw",)),
    _Kind(memory.masked, 4, 0.08, ("masked.load",)),
    _Kind(_call, 4, 1, (Ability.CALLS,)),
    _Kind(call_host, 2, 0.25, (Ability.HOST_CALLS,)),
    _Kind(branches.branch, 6, 0.7, (Structure.CHOICE,), nests=True),
    _Kind(branches.switch, 2, 0.4, (Structure.CHOICE, Ability.SWITCHES), nests=True),
    _Kind(branches.near_miss, 2, 0.4, (Structure.CHOICE,), nests=True),
    _Kind(branches.dead_branch, 1, 0.3, (Structure.CHOICE,), nests=True),
    _Kind(branches.graph, 2, 0.3, (Structure.GRAPH,), nests=True),
    _Kind(loops.loop, 5, 0.6, (Structure.FOR,), nests=True),
)


def _is_met(swarm: Swarm, need: Need) -> bool:
    return swarm.offers(need) if isinstance(need, str) else swarm.grammar.meets(need)


def draw_filler(choices: Choices, swarm: Swarm) -> Filler:
    kinds = [
        (kind, kind.weight * choices.pick((1, 1, 3)))
        for kind in _KINDS
        if all(_is_met(swarm, need) for need in kind.needs)
        and (kind.share == 1 or choices.chance(kind.share))
    ]
    flat = [(kind, weight) for kind, weight in kinds if not kind.nests]

    def fill(writer: Writer, size: int) -> None:
        end = writer.written + size
        while (left := end - writer.written) > 0:
            kind = choices.weighted(kinds if left > 2 and writer.depth < _MOST_DEPTH else flat)
            if kind.nests:
                kind.write(writer, choices.between(1, min(left, 24)), fill)
            else:
                kind.write(writer)

    return fill
