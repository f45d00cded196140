"""Writes a loop trip by trip: what it carries, where it is in its arrays, and how it leaves."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import converted
from difftest.generators.ssa.arrays import new_array
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.counting import Counting
from difftest.generators.ssa.operators import OPPOSITES
from difftest.generators.ssa.sketch import (
    ADDRESS,
    I32,
    I64,
    Array,
    Block,
    Constant,
    Edge,
    Flow,
    Jump,
    Operation,
    Statement,
    Structure,
    Value,
    like,
)
from difftest.generators.ssa.ub_repair import ESSENTIAL
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Kind, Shape

MOST_OFFSET = 9  # how far from its own element a trip may reach
_ROTATED_WEIGHT = 12  # against the grammar's weight of plain counted loops


@dataclass(eq=False, slots=True)
class _Carried:
    initial: Value
    following: Value
    is_shown: bool  # after the loop
    is_stale: bool = False  # it is shown as the last trip found it


class Loop:
    """A rotated loop tests before it starts and at the end of each trip, and any other one at its head."""

    def __init__(self, writer: Writer, counting: Counting, *, is_rotated: bool) -> None:
        self._writer, self.counting, self._is_rotated = writer, counting, is_rotated
        self._head = Block()
        self._blocks = [self._head] if is_rotated else [self._head, Block()]
        self._exit = Block()
        self._carried: dict[Value, _Carried] = {}
        self._early_exits: list[tuple[Edge, dict[Value, Value]]] = []
        self._indices: dict[tuple[int, int], Value] = {}
        self._pointers: dict[tuple[Array, int], Array] = {}
        self._moves_pointers = writer.swarm.can(Ability.POINTERS) and writer.choices.chance(0.15)
        self._extends_first, self._is_signed = writer.choices.chance(0.7), writer.choices.chance(0.5)
        self._flag_share = writer.choices.pick((0, 0.7, 1, 1))  # of counting, where analyses need them most
        self._trip: Value | None = None
        self.counter = self.carry(counting.start, is_shown=False)
        self.results: dict[Value, Value] = {}  # afterwards, what became of each carried value that is shown
        self.origins: list[Value] = []  # invariants up to `MOST_OFFSET`, from which a walk may start
        self._outside = writer.statements

    def carry(self, initial: Value, *, is_shown: bool = True) -> Value:
        """It stays as it is unless it is passed on."""
        self._head.params.append(value := like(initial))
        self._carried[value] = _Carried(initial, value, is_shown)
        return value

    def carry_pointer(self, initial: Array, *, is_shown: bool = False) -> Array:
        pointer = self.carry(initial, is_shown=is_shown)
        assert isinstance(pointer, Array)
        return pointer

    def pass_on(self, value: Value, following: Value) -> None:
        self._writer.use([following])
        self._carried[value].following = following

    def show(self, value: Value, *, is_stale: bool = False) -> None:
        self._carried[value].is_shown, self._carried[value].is_stale = True, is_stale

    def keep_last(self, value: Value) -> None:
        """Has a value of the last trip used after the loop."""
        self.pass_on(self.carry(self._writer.literal(value.shape)), value)

    def absorb(self, value: Value) -> None:
        """Adds a value of every trip into a sum that is used after the loop."""
        writer = self._writer
        is_plain = value.shape.kind is Kind.INT and value.shape.bits >= I32.bits
        total = self.carry(writer.number(value.shape if is_plain else I32, 0))
        name = writer.choices.pick(("add", "add", "xor"))
        self.pass_on(total, writer.compute(name, total, converted(writer, value, total.shape)))

    @contextmanager
    def _into(self, statements: list[Statement]) -> Iterator[None]:
        outer, self._writer.statements = self._writer.statements, statements
        yield
        self._writer.statements = outer

    def _at_top(self) -> AbstractContextManager[None]:
        """What is written inside comes before any branch that is being written."""
        return self._into(self._blocks[-1].statements)

    def before(self) -> AbstractContextManager[None]:
        """What is written inside comes before the loop."""
        return self._into(self._outside)

    @property
    def trip(self) -> Value:
        """An integer that stays from 0 to the most trips."""
        if self.counting.is_index:
            return self.counter
        if self._trip is None:
            self._trip = self.carry(Constant(I64, 0), is_shown=False)
            with self._at_top(), self._writer.flagging(self._flag_share):
                self.pass_on(self._trip, self._writer.compute("add", self._trip, 1))
        return self._trip

    def index(self, offset: int = 0, stride: int = 1) -> Value:
        """With a negative stride it walks down to the offset."""
        writer, trip, key = self._writer, self.trip, (offset, stride)
        if key in self._indices:
            return self._indices[key]
        with self._at_top(), writer.flagging(self._flag_share):
            if key == (0, 1):
                index = writer.resize(trip, I64, signed=self._is_signed)
            else:
                index = self.index() if self._extends_first or trip.shape.bits < I32.bits else trip
                if abs(stride) != 1:
                    index = (
                        self.index(0, abs(stride))
                        if offset and index.shape == I64
                        else self._scaled(index, abs(stride))
                    )
                if stride < 0:
                    index = writer.compute(
                        "sub", writer.number(index.shape, offset - stride * self.counting.most), index
                    )
                elif offset:
                    index = writer.compute("add", index, offset)
                index = writer.resize(index, I64, signed=self._is_signed)
        return self._indices.setdefault(key, index)

    def _scaled(self, index: Value, factor: int) -> Value:
        if factor.bit_count() == 1:
            return self._writer.compute("shl", index, factor.bit_length() - 1)
        return self._writer.compute("mul", index, factor)

    def array(self, element: Shape, stride: int = 1) -> Array:
        """One that is long enough for this stride."""
        return new_array(
            self._writer, element, reach(self.counting.most, stride) + MOST_OFFSET * bool(self.origins)
        )

    def place(self, array: Array, offset: int = 0, stride: int = 1) -> tuple[Array, Value | int]:
        """Where this trip is in an array from outside the loop."""
        if array is self.counting.start and stride == 1 and isinstance(self.counter, Array):
            return self._anywhere(self.counter), offset
        if self.origins and self._writer.choices.chance(0.5):
            index, origin = self.index(offset, stride), self._writer.choices.pick(self.origins)
            return array, self._writer.compute("add", index, origin)
        if not self._moves_pointers or stride < 0:
            return array, self.index(offset, stride)
        if (array, stride) not in self._pointers:
            pointer = self.carry_pointer(array, is_shown=self._writer.choices.chance(0.3))
            self._pointers[array, stride] = self._anywhere(pointer)
            with self._at_top():
                self.pass_on(pointer, memory.stepped(self._writer, pointer, stride))
        return self._pointers[array, stride], offset

    @staticmethod
    def _anywhere(pointer: Array) -> Array:
        pointer.align = min(pointer.alignment, pointer.stride)
        return pointer

    def load(self, array: Array, offset: int = 0, stride: int = 1) -> Value:
        value = memory.load_at(self._writer, *self.place(array, offset, stride))
        self._writer.use([value])
        return value

    def store(self, array: Array, value: Value, offset: int = 0, stride: int = 1) -> None:
        value = converted(self._writer, value, array.element)
        memory.store_at(self._writer, *self.place(array, offset, stride), value)

    def emit(self, value: Value) -> None:
        """Has the value of every trip observed, in an array or in a sum."""
        if self._writer.choices.chance(0.5):
            self.absorb(value)
        else:
            self.store(self.array(value.shape), value)

    def leave_if(self, selector: Value, keys: Sequence[int] = ()) -> None:
        """If it is true, or one of the keys. Not for use inside a branch."""
        writer, onward = self._writer, Block()
        exits = [Edge(self._exit, []) for _ in range(len(keys) or 1)]
        for edge in exits:
            is_late = writer.choices.chance(0.5)
            self._early_exits.append(
                (edge, {it: kept.following for it, kept in self._carried.items() if is_late})
            )
        edges = [Edge(onward, []), *exits] if keys else [*exits, Edge(onward, [])]
        writer.use([selector])
        self._blocks[-1].jump = Jump(edges, selector, tuple(keys))
        self._blocks.append(onward)
        writer.statements = onward.statements

    def _is_plain(self) -> bool:
        """Whether it is what `Structure.FOR` describes."""
        counting, step = self.counting, self.counting.step
        if self._is_rotated or self._early_exits or self._carried[self.counter].is_shown:
            return False
        if counting.limit.shape != self.counter.shape:
            return False
        is_upwards = counting.is_index and isinstance(step, Constant) and step.bits < MOST_OFFSET
        is_unsigned = counting.predicate == "ult" and self._writer.swarm.can(Ability.UNSIGNED_FOR)
        return is_upwards and (counting.predicate == "slt" or is_unsigned)

    def _advance(self) -> Value:
        if not self._is_plain():
            with self._writer.flagging(self._flag_share):
                return self.counting.advance(self._writer, self.counter)
        advanced, flag = like(self.counter), "nuw" if self.counting.predicate == "ult" else "nsw"
        operands = [self.counter, self.counting.step]
        self._writer.append(Operation("add", operands, advanced, ESSENTIAL, flags=frozenset([flag])))
        return advanced

    def _end_trip(self) -> None:
        writer = self._writer
        for value in writer.leftovers():
            if value.shape != ADDRESS:
                self.absorb(value)
        self.pass_on(self.counter, self._advance())

    def _shown(self) -> list[Value]:
        if self._is_plain():
            return self._head.params[1:]
        return [value for value, kept in self._carried.items() if kept.is_shown]

    def _leaving(self, values: dict[Value, Value], way: int = 0) -> list[Value]:
        """With several exits, the last result tells which was taken."""
        return [values.get(it, it) for it in self._shown()] + [Constant(I32, way)] * bool(self._early_exits)

    def _flow(self) -> Flow:
        writer, counting, carried, last = self._writer, self.counting, self._carried, self._blocks[-1]
        self._exit.params = list(map(like, self._leaving({})))
        for way, (edge, values) in enumerate(self._early_exits, 1):
            edge.arguments.extend(self._leaving(values, way))
        back = Edge(self._head, [kept.following for kept in carried.values()])
        is_graph = bool(self._early_exits)
        if self._is_rotated:
            can_invert = counting.predicate in OPPOSITES and writer.swarm.can(Ability.POINTERS)
            inverts = can_invert and not self.counter.shape.is_float and writer.choices.chance(0.5)
            predicate = OPPOSITES[counting.predicate] if inverts else counting.predicate
            is_late = not counting.is_index and writer.choices.chance(0.2)  # it makes one more trip
            test = counting.test(
                writer, self.counter if is_late else carried[self.counter].following, predicate
            )
            out = Edge(
                self._exit,
                self._leaving({it: kept.following for it, kept in carried.items() if not kept.is_stale}),
            )
            is_graph |= inverts
            if not is_graph:
                self._blocks.append(Block(jump=Jump([back])))
                back = Edge(self._blocks[-1], [])
            last.jump = Jump([out, back] if inverts else [back, out], test)
        else:
            last.jump, writer.statements = Jump([back]), self._head.statements
            test = counting.test(writer, self.counter)
            self._head.jump = Jump([Edge(self._blocks[1], []), Edge(self._exit, self._leaving({}))], test)
        structure = Structure.GRAPH if is_graph else Structure.FOR if self._is_plain() else Structure.WHILE
        entry = Edge(self._head, [kept.initial for kept in carried.values()])
        return Flow(structure, Jump([entry]), self._blocks, self._exit)

    def _guarded(self, flow: Flow) -> Flow:
        merge = Block(list(map(like, flow.exit.params)))
        inside = Block([], [flow], Jump([Edge(merge, flow.exit.params)]))
        skipping = Edge(merge, self._leaving({it: kept.initial for it, kept in self._carried.items()}))
        test = self.counting.test(self._writer, self.counting.start)
        return Flow(Structure.CHOICE, Jump([Edge(inside, []), skipping], test), [inside], merge)

    @contextmanager
    def written(self) -> Iterator["Loop"]:
        writer, counting = self._writer, self.counting
        repeats, writer.repeats = writer.repeats, writer.repeats * counting.most
        with writer.scope(self._blocks[-1]):
            yield self
            self._end_trip()
            flow = self._flow()
        writer.repeats, writer.has_loops = repeats, True
        if self._is_rotated and not counting.is_entered:
            flow = self._guarded(flow)
        writer.append(flow)
        shown = self._shown()
        self.results = {
            it: result
            for it, result in zip(shown, flow.exit.params, strict=False)
            if self._carried[it].is_shown
        }
        for result in (*self.results.values(), *flow.exit.params[len(shown) :]):
            if result.shape != ADDRESS:
                writer.offer(result)
        for (array, _), pointer in self._pointers.items():
            if pointer in self.results and "distance" in writer.swarm.grammar.operators:
                writer.apply("distance", [self.results[pointer], array], I64)


def reach(most: int, stride: int = 1) -> int:
    """The length of an array in which so many trips can stride."""
    return (most + 1) * abs(stride) + MOST_OFFSET


def looping(writer: Writer, counting: Counting) -> AbstractContextManager[Loop]:
    """The statements of a trip are written inside. Afterwards, what the loop carried is offered."""
    weights = [
        (True, _ROTATED_WEIGHT * (not writer.sketch.is_unoptimised)),
        (False, writer.swarm.grammar.for_weight),
    ]
    return Loop(writer, counting, is_rotated=writer.choices.weighted(weights)).written()


def until(
    writer: Writer, initial: Sequence[Value], trip: Callable[[list[Value]], tuple[Value, list[Value]]]
) -> list[Value]:
    """`trip` gives whether to go on, and the next values. Each comes out new or a trip old."""
    head, latch, exit_ = Block(list(map(like, initial))), Block(), Block(list(map(like, initial)))
    with writer.scope(head):
        goes_on, following = trip(head.params)
    left = [writer.choices.pick((new, new, old)) for new, old in zip(following, head.params, strict=True)]
    head.jump, latch.jump = Jump([Edge(latch, []), Edge(exit_, left)], goes_on), Jump([Edge(head, following)])
    writer.append(Flow(Structure.WHILE, Jump([Edge(head, list(initial))]), [head, latch], exit_))
    writer.has_loops = True
    return exit_.params
