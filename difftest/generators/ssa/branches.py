"""Control flow without a loop of its own shape: choices, and arbitrary graphs."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from difftest.generators.ssa import memory
from difftest.generators.ssa.expressions import operate
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.operators import DIVISIONS, SHIFTS
from difftest.generators.ssa.sketch import (
    BOOL,
    I32,
    Block,
    Constant,
    Edge,
    Flow,
    Jump,
    Structure,
    Value,
    integer,
    like,
)
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.integers import wrap
from difftest.model.values import Shape

Filler: TypeAlias = Callable[[Writer, int], None]  # writes about so many statements
Arm: TypeAlias = Callable[[], Sequence[Value] | None]  # writes an arm; by default it yields its leftovers
_MOST_RESULTS = 4


def choose(writer: Writer, selector: Value, arms: Sequence[Arm], keys: tuple[int, ...] = ()) -> list[Value]:
    """Runs one of the arms. One that yields less than the others is made up with values from outside."""
    writer.use([selector])
    blocks, yields = [Block() for _ in arms], []
    for block, arm in zip(blocks, arms, strict=True):
        with writer.scope(block):
            yielded = arm()
            yields.append(list(_few(writer, writer.leftovers()) if yielded is None else yielded))
            writer.use(yields[-1])
    params: list[Value] = []
    for values in yields:
        for value in values:
            shapes = [param.shape for param in params]
            if shapes.count(value.shape) < sum(other.shape == value.shape for other in values):
                params.append(like(value))
    exit_, entry = Block(params), Jump([], selector, keys)
    for block, values in zip(blocks, yields, strict=True):
        block.jump.edges.append(Edge(exit_, [_take(writer, values, param.shape) for param in params]))
        skips = not block.statements and not writer.choices.chance(0.3)
        entry.edges.append(block.jump.edges[0] if skips else Edge(block, []))
    writer.append(
        Flow(
            Structure.CHOICE, entry, [edge.target for edge in entry.edges if edge.target is not exit_], exit_
        )
    )
    return exit_.params


def _few(writer: Writer, values: list[Value]) -> list[Value]:
    if len(values) <= _MOST_RESULTS:
        return values
    return [writer.mix(values[0], values[_MOST_RESULTS:]), *values[1:_MOST_RESULTS]]


def _take(writer: Writer, values: list[Value], shape: Shape) -> Value:
    found = next((value for value in values if value.shape == shape), None)
    if found is None:
        return writer.operand_or_literal(shape)
    values.remove(found)
    return found


def _offer_choice(writer: Writer, selector: Value, arms: Sequence[Arm], keys: tuple[int, ...] = ()) -> None:
    for result in choose(writer, selector, arms, keys):
        writer.offer(result)


def _nothing() -> None:
    pass


def branch(writer: Writer, size: int, fill: Filler) -> None:
    arms: list[Arm] = [lambda: fill(writer, size // 2 + 1)] * 2
    if writer.choices.chance(0.4):
        arms[writer.choices.below(2)] = _nothing
    _offer_choice(writer, writer.operand(BOOL), arms)


def _keyed_selector(writer: Writer, count: int) -> tuple[Value, tuple[int, ...]]:
    """A value, and up to `count` keys that it is likely to equal."""
    choices, shape = writer.choices, writer.integer_shape()
    shape = shape if 1 < shape.bits <= 64 else I32
    if writer.has_room and choices.chance(0.4):
        selector, first = writer.param(shape), writer.pool.draw(shape)
        step = choices.pick((1, 1, 2, 8, 0))
        keys = [
            wrap(first + at * step, shape.bits) if step else writer.pool.draw(shape) for at in range(count)
        ]
        for key in keys * 3:
            writer.pool.remember(shape, key)
    else:
        span = min(1 << count.bit_length(), 1 << shape.bits)
        selector = writer.hidden("and", [writer.operand(shape), writer.number(shape, span - 1)])
        keys = choices.sample(range(span), count)
    return selector, tuple(dict.fromkeys(keys))


def switch(writer: Writer, size: int, fill: Filler) -> None:
    choices = writer.choices
    selector, keys = _keyed_selector(writer, choices.between(1, 4))
    arms = [lambda: fill(writer, choices.below(size // len(keys) + 2))] * (len(keys) + 1)
    _offer_choice(writer, selector, arms, keys)


def division_by(writer: Writer, divisor: Value) -> Value | None:
    names = [name for name in sorted(DIVISIONS) if writer.swarm.supports(name, divisor.shape, divisor.shape)]
    if not names:
        return None
    names += [name for name in names if name in writer.swarm.grammar.favoured]
    return writer.apply(writer.choices.pick(names), [writer.operand_or_literal(divisor.shape), divisor])


def near_miss(writer: Writer, size: int, fill: Filler) -> None:
    """An operation that only the branch around it keeps defined, so it must not be moved out."""
    choices, swarm = writer.choices, writer.swarm
    value = writer.operand(writer.integer_shape())
    shape, kind = value.shape, choices.below(4)
    shifts = [name for name in sorted(SHIFTS) if swarm.offers(name)]
    risk: Callable[[], object]
    if kind == 3 and swarm.offers("load") and shape.bits in (32, 64):
        array = memory.some_array(writer, writable=False)
        safe = writer.compare(value, writer.constant(shape, array.length), "ult")
        risk = lambda: memory.load_at(writer, array, value, array.element)  # noqa: E731
    elif kind == 2 and shifts and shape.bits > 2:
        safe = writer.compare(value, writer.constant(shape, shape.bits), "ult")
        risk = lambda: writer.apply(choices.pick(shifts), [writer.operand_or_literal(shape), value])  # noqa: E731
    else:
        safe = writer.compare(value, writer.constant(shape, 0), choices.pick(("ne", "sgt", "ugt")))
        risk = lambda: division_by(writer, value)  # noqa: E731

    def arm() -> None:
        risk()
        fill(writer, choices.below(size // 3 + 1))

    _offer_choice(writer, safe, [arm, _nothing])


def dead_branch(writer: Writer, size: int, fill: Filler) -> None:
    """Code that would be undefined if it ran, which a compiler must survive."""
    choices, shape = writer.choices, writer.integer_shape()
    literal_share, writer.literal_share = writer.literal_share, 0
    never: Value = Constant(BOOL, 0)
    if not choices.chance(0.2):
        never = writer.compare(writer.operand(shape), Constant(shape, choices.bits(shape.bits)), "eq")

    def arm() -> None:
        writer.is_dead, writer.literal_share = True, 0.6
        kind, shifts = choices.below(4), [name for name in sorted(SHIFTS) if writer.swarm.offers(name)]
        if kind < 2:
            division_by(writer, writer.number(shape, choices.pick((0, 0, -1))))
        elif kind == 2 and shifts:
            count = writer.number(shape, choices.pick((shape.bits, -1, 2 * shape.bits)))
            writer.apply(choices.pick(shifts), [writer.operand_or_literal(shape), count])
        else:
            operate(writer, writer.literal(writer.shape()))

    _offer_choice(writer, never, [arm, _nothing])
    writer.literal_share = literal_share


def graph(writer: Writer, size: int, fill: Filler) -> None:
    """Blocks that jump to one another at random, so often irreducibly. Each jump back burns some fuel."""
    choices = writer.choices
    most_fuel = 7 if writer.repeats <= 4 else 1
    fuel = writer.hidden("and", [writer.operand(I32), writer.number(I32, most_fuel)])
    state = [fuel, *(writer.operand_or_literal(writer.shape(), 0.2) for _ in range(choices.between(1, 3)))]
    blocks = [Block([Value(value.shape) for value in state]) for _ in range(choices.between(3, 7))]
    entry = _forward_jump(writer, blocks[:-1], state)
    writer.repeats *= 3
    for position, block in enumerate(blocks[:-1]):
        with writer.scope(block):
            fuel, *state = block.params
            for value in state:
                writer.offer(value)
            fill(writer, choices.below(2 * size // len(blocks) + 2))
            state = [writer.operand(value.shape) for value in state]
            state[0] = writer.mix(state[0], writer.leftovers())
            if choices.chance(0.5):
                block.jump = _backward_jump(
                    writer, choices.pick(blocks[: position + 1]), blocks[position + 1], fuel, state
                )
            else:
                block.jump = _forward_jump(writer, blocks[position + 1 :], [fuel, *state])
    writer.repeats //= 3
    writer.append(Flow(Structure.GRAPH, entry, blocks[:-1], blocks[-1]))
    for result in blocks[-1].params[1:]:
        writer.offer(result)


def _forward_jump(writer: Writer, later: Sequence[Block], state: list[Value]) -> Jump:
    """Always has an edge to the first of the later blocks."""
    choices, edges = writer.choices, [Edge(later[0], state)]
    if len(later) == 1 or not choices.chance(0.8):
        return Jump(edges)
    if writer.swarm.can(Ability.SWITCHES) and choices.chance(0.25):
        selector, keys = _keyed_selector(writer, choices.between(2, 4))
        return Jump(edges + [Edge(choices.pick(later), state) for _ in keys], selector, keys)
    edges.insert(choices.below(2), Edge(choices.pick(later[1:]), state))
    return Jump(edges, writer.operand(BOOL))


def _backward_jump(writer: Writer, back: Block, onward: Block, fuel: Value, state: list[Value]) -> Jump:
    again = writer.hidden("icmp", [fuel, writer.number(I32, 0)], integer(1), "sgt")
    if writer.choices.chance(0.4):
        again = writer.hidden("and", [again, writer.operand(BOOL)])
    less = writer.hidden("add", [fuel, writer.number(I32, -1)])
    return Jump([Edge(back, [less, *state]), Edge(onward, [fuel, *state])], again)
