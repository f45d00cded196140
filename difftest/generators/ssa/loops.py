"""Loops: how they count and leave, and the values that they carry from one trip to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from difftest.generators.ssa import memory
from difftest.generators.ssa.branches import Filler, choose, division_by
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.idioms import expression
from difftest.generators.ssa.operators import OPPOSITES
from difftest.generators.ssa.sketch import (
    BOOL,
    I32,
    I64,
    Block,
    Constant,
    Edge,
    Flow,
    Jump,
    Operation,
    Structure,
    Value,
    integer,
    with_lanes,
)
from difftest.generators.ssa.ub_repair import ESSENTIAL
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.integers import sign_bit
from difftest.model.values import Kind, Shape

_COUNTER_SHAPES = (I32, I64, I32, I64, integer(8), integer(16))
_INTEGER_REDUCERS = ("add", "add", "add", "xor", "sub", "mul", "and", "or", "smin", "smax", "umin", "umax")
_FLOAT_REDUCERS = ("fadd", "fsub", "fmul", "minnum", "maxnum", "minimum", "maximum")


@dataclass(frozen=True, slots=True)
class _Counting:
    """The loop goes on while `counter predicate limit`, and `counter = counter operator step`."""

    start: Value
    predicate: str
    limit: Value
    operator: str
    step: Value

    def test(self, writer: Writer, counter: Value, *, leaves: bool = False) -> Value:
        predicate = OPPOSITES[self.predicate] if leaves else self.predicate
        return writer.hidden("icmp", [counter, self.limit], BOOL, predicate)

    def advance(self, writer: Writer, counter: Value) -> Value:
        if self.operator == "clear":  # the lowest bit that is set
            return writer.hidden("and", [counter, writer.hidden("add", [counter, self.step])])
        return writer.hidden(self.operator, [counter, self.step])


def _trip_count(writer: Writer, shape: Shape, most: int) -> Value:
    choices = writer.choices
    outer = [counter for counter in writer.counters if counter.shape == shape]
    if outer and choices.chance(0.25):  # a triangular nest
        return writer.hidden("and", [choices.pick(outer), writer.number(shape, 7)])
    if choices.chance(0.2 + writer.literal_share):
        return writer.number(shape, choices.pick((most, most // 2, choices.between(0, most), 1)))
    if writer.picks_arguments and not choices.chance(0.25):
        count = writer.param(shape)
        writer.trip_counts[count] = min(most, sign_bit(shape.bits) - 1)
        return count
    mask = (1 << min(most.bit_length(), shape.bits) - 1) - 1
    return writer.hidden("and", [writer.operand(shape), writer.number(shape, mask | 1)])


def _counting_up(writer: Writer, shape: Shape, count: Value, predicates: Sequence[str]) -> _Counting:
    choices = writer.choices
    start, limit, predicate = Constant(shape, 0), count, choices.pick(predicates)
    step: Value = writer.number(shape, 1)
    if predicate != "ne" and choices.chance(0.3):
        step = writer.number(shape, choices.pick((2, 3, 4, 7)))
        if choices.chance(0.25):
            step = writer.hidden(
                "or", [writer.hidden("and", [writer.operand(shape), step]), writer.number(shape, 1)]
            )
    if not choices.chance(0.35):
        return _Counting(start, predicate, limit, "add", step)
    if predicate != "ne" and choices.chance(0.4):
        return _Counting(writer.number(shape, choices.between(1, 3)), predicate, limit, "add", step)
    # From anywhere, so that it may cross zero or the sign bit.
    edge = choices.pick((0, 0, sign_bit(shape.bits))) - choices.between(1, 12)
    first = writer.operand(shape) if choices.chance(0.4) else writer.number(shape, edge)
    if isinstance(first, Constant) and isinstance(count, Constant):
        return _Counting(first, predicate, writer.number(shape, first.bits + count.bits), "add", step)
    return _Counting(first, predicate, writer.hidden("add", [count, first]), "add", step)


def _any_counting(writer: Writer, shape: Shape, count: Value, most: int) -> _Counting:
    choices, zero = writer.choices, Constant(shape, 0)
    kind = choices.below(10)
    if kind < 7:
        return _counting_up(writer, shape, count, ("slt", "ult", "ne", "slt", "ult", "sle", "ule"))
    if kind < 9 or most < shape.bits:
        predicate = choices.pick(("sgt", "ne", "ugt", "sge"))
        step = -choices.between(1, 3) if predicate[0] == "s" else -1
        return _Counting(count, predicate, zero, "add", writer.number(shape, step))
    operator, step = choices.pick((("lshr", 1), ("clear", -1), ("shl", 1), ("udiv", 10), ("lshr", 3)))
    return _Counting(writer.operand(shape), "ne", zero, operator, writer.number(shape, step))


class _Loop:
    def __init__(self, writer: Writer, size: int, fill: Filler, *, plain: bool) -> None:
        """A plain loop holds nothing that would keep it from being vectorised."""
        choices = writer.choices
        self._writer, self._size, self._fill, self._plain = writer, size, fill, plain
        if writer.repeats > 4:
            self._most = 3 if writer.repeats > 16 else 5
        else:
            is_long = plain and writer.swarm.has_long_loops
            self._most = choices.pick((66, 66, 34, 130) if is_long else (4, 9, 4, 18)) // writer.repeats + 1
        self._shape = choices.pick(_COUNTER_SHAPES)
        if choices.chance(0.4) and 8 <= (usual := writer.integer_shape()).bits <= I64.bits:
            self._shape = usual
        self._count = _trip_count(writer, self._shape, self._most)
        shapes = [
            self._carried_shape()
            for _ in range(choices.pick((1, 1, 0, 2)) if plain else choices.between(1, 3))
        ]
        shapes += [I32] * plain  # the sum of whatever has no other use
        self._initial = [writer.operand_or_literal(shape, 0.6) for shape in shapes]

    def _carried_shape(self) -> Shape:
        writer = self._writer
        if not self._plain:
            return writer.shape()
        if writer.choices.chance(0.06):
            return with_lanes(writer.shape(), None)
        return integer(writer.choices.pick((32, 32, 64, 16, 8)))  # sums of floats must keep their order

    def _head(self, *extra: Shape) -> Block:
        return Block([Value(shape) for shape in (self._shape, *(v.shape for v in self._initial), *extra)])

    def _counting(self, predicates: Sequence[str] = ()) -> _Counting:
        """It counts up if it is given predicates."""
        writer, shape = self._writer, self._shape
        if self._plain and not writer.choices.chance(0.3):
            predicate = writer.choices.pick(predicates or ("slt", "ult", "ne"))
            return _Counting(Constant(shape, 0), predicate, self._count, "add", Constant(shape, 1))
        if predicates:
            return _counting_up(writer, shape, self._count, predicates)
        return _any_counting(writer, shape, self._count, self._most)

    def _work(self, counter: Value, carried: Sequence[Value]) -> list[Value]:
        """Writes one trip, and gives what is carried into the next."""
        writer, choices = self._writer, self._writer.choices
        writer.counters.append(counter)
        writer.repeats *= self._most
        movable = writer.swarm.grammar.movable_share
        if not isinstance(self._count, Constant) and choices.chance(movable):
            division_by(writer, self._count)  # defined only because no trip is made when it is 0
        if choices.chance(movable):
            # Its one use is a step of affine arithmetic, which can move into the bounds.
            name = choices.pick(("mul", "add", "mul", "sub", "shl"))
            scaled = [counter, writer.literal(counter.shape) if choices.chance(0.5) else self._invariant()]
            name = name if writer.swarm.offers(name) else "add"
            writer.counters[-1] = writer.apply(name, scaled[:: choices.pick((1, 1, -1))])
        else:
            writer.offer(counter, needs_use=choices.chance(0.5))
        following = (self._plain_trip if self._plain else self._any_trip)(counter, carried)
        writer.repeats //= self._most
        writer.counters.pop()
        return following

    def _any_trip(self, counter: Value, carried: Sequence[Value]) -> list[Value]:
        writer, choices = self._writer, self._writer.choices
        mixes = choices.chance(0.6)
        for value in carried if mixes else ():
            writer.offer(value)
        self._fill(writer, self._size)
        following = [
            writer.operand(v.shape) if mixes and choices.chance(0.5) else self._update(v, counter)
            for v in carried
        ]
        writer.use(following)
        return [writer.mix(following[0], writer.leftovers()), *following[1:]]

    def _plain_trip(self, counter: Value, carried: Sequence[Value]) -> list[Value]:
        writer, (*others, total) = self._writer, carried
        self._stream()
        following = [self._update(value, counter) for value in others]
        writer.use(following)
        rest = [
            writer.convert(value, I32) for value in writer.leftovers() if writer.can_convert(value.shape, I32)
        ]
        for value in rest:
            total = writer.hidden("add", [total, value])
        return [*following, total]

    def _invariant(self) -> Value:
        writer = self._writer
        known = [
            param
            for param in writer.function.params
            if param.shape == self._shape and param is not self._count
        ]
        if known:
            return writer.choices.pick(known)
        return writer.param(self._shape) if writer.has_room else writer.literal(self._shape)

    def _stream(self) -> None:
        writer, choices = self._writer, self._writer.choices
        has_memory = writer.swarm.offers("load") and choices.chance(0.7)
        for _ in range(choices.between(1, 2) * has_memory):
            memory.load(writer)
        for _ in range(choices.below(min(self._size, 4))):
            expression(writer, writer.newest_unused())
        if has_memory and choices.chance(0.5):
            if Structure.CHOICE in writer.swarm.grammar.structures and choices.chance(0.3):
                for result in choose(writer, writer.operand(BOOL), [lambda: memory.store(writer), list]):
                    writer.offer(result)
            else:
                memory.store(writer)

    def _update(self, old: Value, counter: Value) -> Value:
        writer, choices, shape = self._writer, self._writer.choices, old.shape
        kind = choices.below(12) if choices.chance(0.7) else 0
        if kind == 11:  # the value of the trip before
            new = writer.operand(shape)
            writer.apply(self._reducer(shape), [new, old])
            return new
        if kind == 10 and writer.can_convert(counter.shape, shape):  # the last index at which something held
            if choices.chance(0.4) and writer.swarm.offers(name := choices.pick(("add", "mul", "sub"))):
                counter = writer.hidden(name, [counter, writer.number(counter.shape, choices.between(1, 9))])
            return self._sometimes(old, lambda: writer.convert(counter, shape))
        if kind == 9:  # whether it ever held
            return self._sometimes(old, lambda: writer.literal(shape))
        if kind == 8:  # a second counter
            writer.offer(old, needs_use=choices.chance(0.5))
            return writer.hidden("fadd" if shape.kind is Kind.FLOAT else "add", [old, writer.literal(shape)])
        term = self._term(shape)
        if kind >= 5:
            name = (
                "add"
                if self._plain and shape.kind is Kind.INT and choices.chance(0.7)
                else self._reducer(shape)
            )
            return self._sometimes(old, lambda: writer.hidden(name, [old, term]))
        return writer.hidden(self._reducer(shape), [old, term])

    def _term(self, shape: Shape) -> Value:
        writer = self._writer
        newest = writer.newest_unused()
        if newest and writer.can_convert(newest.shape, shape):
            return writer.convert(newest, shape)
        return writer.operand_or_literal(shape, 0.25)

    def _reducer(self, shape: Shape) -> str:
        names = _FLOAT_REDUCERS if shape.kind is Kind.FLOAT else _INTEGER_REDUCERS
        swarm = self._writer.swarm
        offered = [name for name in names if swarm.offers(name) and swarm.supports(name, shape, shape)]
        return self._writer.choices.pick(offered or names[:1])

    def _sometimes(self, old: Value, new: Callable[[], Value]) -> Value:
        writer = self._writer
        condition = writer.operand(BOOL)
        if not writer.swarm.offers("select") or writer.choices.chance(0.4):
            return choose(writer, condition, [lambda: [new()], lambda: [old]])[0]
        return writer.hidden("select", [condition, new(), old])

    def _finish(self, structure: Structure, entry: Edge, blocks: list[Block], exit_: Block) -> None:
        self._writer.append(Flow(structure, Jump([entry]), blocks, exit_))
        for result in exit_.params:
            self._writer.offer(result)

    def counted(self) -> None:
        writer = self._writer
        unsigned = writer.swarm.can(Ability.UNSIGNED_FOR) and writer.choices.chance(0.3)
        counting = self._counting(["ult" if unsigned else "slt"])
        bounds = counting.start, counting.limit, counting.step
        for result in for_loop(writer, bounds, self._initial, self._work, unsigned=unsigned):
            writer.offer(result)

    def tested_first(self) -> None:
        """It may also leave from the middle of a trip, if the IR has the means."""
        writer, counting = self._writer, self._counting()
        head, body = self._head(), Block()
        counter, *carried = head.params
        exit_ = _block_for(head.params)
        breaks = Structure.GRAPH in writer.swarm.grammar.structures and writer.choices.chance(
            0.1 if self._plain else 0.5
        )
        with writer.scope(head):
            head.jump = Jump([Edge(body, []), Edge(exit_, head.params)], counting.test(writer, counter))
        with writer.scope(body):
            following = self._work(counter, carried)
            body.jump = Jump([Edge(head, [counting.advance(writer, counter), *following])])
            if breaks:
                body.jump.selector = writer.compare(
                    writer.choices.pick([counter, *(v for v in following if not v.shape.lanes)])
                )
                early = Edge(exit_, [counter, *writer.choices.pick((following, carried))])
                body.jump.edges.insert(writer.choices.below(2), early)
        entry = Edge(head, [counting.start, *self._initial])
        self._finish(Structure.GRAPH if breaks else Structure.WHILE, entry, [head, body], exit_)

    def tested_last(self) -> None:
        writer, choices, counting = self._writer, self._writer.choices, self._counting()
        head, latch = self._head(), Block()
        counter, *carried = head.params
        exit_ = _block_for(head.params)
        with writer.scope(head):
            following = self._work(counter, carried)
            state = [counting.advance(writer, counter), *following]
            stale_share = 0.05 if self._plain else 0.2  # of values that leave as they were a trip before
            left = [
                old if choices.chance(stale_share) else new
                for old, new in zip(head.params, state, strict=True)
            ]
            left[0] = choices.pick((state[0], counter))
            tested = counter if counting.predicate == "ne" or choices.chance(0.2) else state[0]
            head.jump = Jump([Edge(latch, []), Edge(exit_, left)], counting.test(writer, tested))
        latch.jump = Jump([Edge(head, state)])
        self._finish(Structure.WHILE, Edge(head, [counting.start, *self._initial]), [head, latch], exit_)

    def flagged(self) -> None:
        """A trip sets a flag, which the head tests. Its work is done either way, or only if it stays."""
        writer, counting = self._writer, self._counting()
        head, body = self._head(BOOL), Block()
        *state, flag = head.params
        exit_ = _block_for(state)
        means_done = Structure.GRAPH in writer.swarm.grammar.structures and writer.choices.chance(0.5)
        stay, leave = Constant(BOOL, int(not means_done)), Constant(BOOL, int(means_done))
        edges = [Edge(body, []), Edge(exit_, state)]
        head.jump = Jump(edges[::-1] if means_done else edges, flag)

        def trip() -> list[Value]:
            following = self._work(state[0], state[1:])
            return [counting.advance(writer, state[0]), *following]

        with writer.scope(body):
            if writer.choices.chance(0.3):
                following = [*trip(), counting.test(writer, state[0], leaves=means_done)]
            else:
                arms = [lambda: [*trip(), stay], lambda: [*state, leave]]
                following = choose(writer, counting.test(writer, state[0]), arms)
            body.jump = Jump([Edge(head, following)])
        entry = Edge(head, [counting.start, *self._initial, stay])
        self._finish(Structure.GRAPH if means_done else Structure.WHILE, entry, [head, body], exit_)


def _block_for(values: Sequence[Value]) -> Block:
    return Block([Value(value.shape) for value in values])


def for_loop(
    writer: Writer,
    bounds: tuple[Value, Value, Value],
    initial: Sequence[Value],
    trip: Callable[[Value, list[Value]], Sequence[Value]],
    *,
    unsigned: bool = False,
) -> list[Value]:
    """From a start up to a limit by a step. `trip` turns the counter and the carried values into the next."""
    start, limit, step = bounds
    head, body, exit_ = _block_for([start, *initial]), Block(), _block_for(initial)
    counter, *carried = head.params
    with writer.scope(head):
        goes_on = writer.hidden("icmp", [counter, limit], BOOL, "ult" if unsigned else "slt")
        head.jump = Jump([Edge(body, []), Edge(exit_, carried)], goes_on)
    with writer.scope(body):
        following, advanced = trip(counter, carried), Value(counter.shape)
        flags = frozenset(["nuw" if unsigned else "nsw"])
        writer.append(Operation("add", [counter, step], advanced, ESSENTIAL, flags=flags))
        body.jump = Jump([Edge(head, [advanced, *following])])
    writer.append(Flow(Structure.FOR, Jump([Edge(head, [start, *initial])]), [head, body], exit_))
    return exit_.params


def loop(writer: Writer, size: int, fill: Filler, *, plain: bool = False) -> None:
    made = _Loop(writer, size, fill, plain=plain)
    styles = [
        (made.counted, writer.swarm.grammar.for_weight),
        (made.tested_first, 3),
        (made.tested_last, 3),
        (made.flagged, 4),
    ]
    writer.choices.weighted(styles if Structure.WHILE in writer.swarm.grammar.structures else styles[:1])()


def flagged_loop(writer: Writer, size: int, fill: Filler) -> None:
    """A plain one. Once it is rotated, its values leave a trip early or late."""
    _Loop(writer, size, fill, plain=True).flagged()
