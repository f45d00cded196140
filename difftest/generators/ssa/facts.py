"""Branches that tell an optimiser something: how values are ordered, or that both arms do the same."""

from functools import partial

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import any_extreme, begin, condition, small_constant, worked
from difftest.generators.ssa.arrays import new_array
from difftest.generators.ssa.branches import Arm, choose
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.counting import few_trips, over_indices
from difftest.generators.ssa.kernels.loop import looping
from difftest.generators.ssa.lanes import Template
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import BOOL, I32, I64, Array, Value
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.integers import sign_bit

_CELLS = 3
_ORDERED = ("sub", "sdiv", "srem", "udiv", "urem", "usub.sat", "ssub.sat", "smin", "umax")
_OVERFLOWING = ["add", *(f"{sign}{name}" for sign in "su" for name in ("add.sat", "sub.sat"))]
_OVERFLOWING += [f"{sign}{name}.with.overflow" for sign in "su" for name in ("add", "sub", "mul")]


class _Orders:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._choices, self.shape = writer, writer.choices, begin(writer, 0)
        writer.flag_share, self.sign = writer.choices.pick((0.8, 0.8, 0.3)), writer.choices.pick("su")
        edge, wild = writer.choices.pick((0, sign_bit(self.shape.bits))), writer.choices.bits(self.shape.bits)
        self._numbers = [*range(5), *range(5), -1, -2, edge - 1, edge, edge + 1, wild]
        self.values = [
            writer.param_among(self.shape, self._numbers) for _ in range(writer.choices.between(2, 3))
        ]

    def _number(self) -> Value:
        return self._writer.number(self.shape, self._choices.pick(self._numbers))

    def _term(self, value: Value) -> Value:
        writer, choices, kind = self._writer, self._choices, self._choices.below(12)
        if kind < 7:
            return value
        if kind < 9:
            return writer.compute(choices.pick(("add", "add", "sub")), value, choices.pick((1, 1, 2, -1)))
        if kind == 9:
            name = choices.pick(("shl", "mul", "lshr", "and", "or"))
            return writer.compute(name, value, choices.between(1, 3))
        if kind == 10:
            return any_extreme(writer, value, choices.pick(self.values))
        return writer.compute(choices.pick(("add", "sub")), value, choices.pick(self.values))

    def _test(self) -> Value:
        writer, choices = self._writer, self._choices
        left, right = map(self._term, choices.sample(self.values, 2))
        right = self._number() if choices.chance(0.35) else right
        if choices.chance(0.12):
            left, right = (writer.resize(it, I64, signed=choices.chance(0.5)) for it in (left, right))
        usual = self.sign + choices.pick(("lt", "le", "gt", "ge"))
        return writer.test(usual if choices.chance(0.75) else writer.predicate(self.shape), left, right)

    def _conclusion(self) -> Value:
        """Another test, or an operation that is simpler if its operands are in order or in a range."""
        writer, choices = self._writer, self._choices
        if choices.chance(0.55):
            return writer.resize(self._test(), self.shape)
        if choices.chance(0.6):
            return writer.hidden(writer.one_of(_ORDERED, self.shape), choices.sample(self.values, 2))
        name, operands = writer.one_of(_OVERFLOWING, self.shape), [choices.pick(self.values), self._number()]
        return writer.resize(writer.hidden(name, operands, BOOL if "overflow" in name else None), self.shape)

    def nest(self, depth: int) -> list[Value]:
        writer, choices = self._writer, self._choices
        if not depth:
            return [writer.compute("add", writer.compute("shl", self._conclusion(), 1), self._conclusion())]
        tested = self._test()
        if choices.chance(0.2):
            tested = writer.compute(choices.pick(("and", "or")), tested, self._test())
        if choices.chance(0.1) and writer.swarm.offers("assume"):
            writer.effect("assume", [tested])
            return self.nest(depth - 1)
        return choose(writer, tested, [partial(self.nest, it) for it in choices.sample((depth - 1, 0), 2)])


def orders(writer: Writer) -> None:
    """Nested tests on a few values and on sums of them, of which the later may follow from the earlier."""
    choices, made = writer.choices, _Orders(writer)
    if choices.chance(0.3):  # a counter is one of the values, and the loop's own test one of the facts
        with looping(writer, over_indices(writer, few_trips(writer), plain_share=0.4)) as loop:
            ends = (loop.counter, loop.counting.limit)
            made.values[:1] = [writer.resize(it, made.shape, signed=made.sign == "s") for it in ends]
            loop.absorb(made.nest(choices.between(0, 2))[0])
    else:
        writer.offer(made.nest(choices.between(1, 3))[0])
    finish(writer)


def quotients(writer: Writer) -> None:
    """A quotient and a remainder of the same numbers, one perhaps spelled out, on one path or on two."""
    choices, shape = writer.choices, begin(writer, 0)
    dividend, divisor, sign = writer.invariant(shape, 0), writer.invariant(shape, 0.2), choices.pick("su")

    def part() -> list[Value]:
        kind = choices.below(5)
        value = writer.compute(sign + ("rem" if kind < 2 else "div"), dividend, divisor)
        return [
            writer.compute("sub", dividend, writer.compute("mul", value, divisor)) if kind == 4 else value
        ]

    for _ in range(2):
        arms: list[Arm] = [part, choices.pick((part, lambda: [dividend]))]
        tested = choices.pick((divisor, writer.invariant(shape, 0)))
        writer.offer(
            (choose(writer, writer.test("ne", tested, 0), arms) if choices.chance(0.6) else part())[0]
        )
    finish(writer)


class _Twins:
    """Arms that all repeat the first, with a literal, an operator or a place that may differ."""

    def __init__(self, writer: Writer, arrays: list[Array]) -> None:
        self._writer, self._choices, self._arrays = writer, writer.choices, arrays
        self.input = writer.invariant(arrays[0].element, 0)
        self._source = self._any_place() if writer.choices.chance(0.5) else None
        self.target = self._any_place() if writer.choices.chance(0.6) else None
        self._template: Template | None = None

    def _any_place(self) -> tuple[Array, int]:
        return self._choices.pick(self._arrays), self._choices.below(_CELLS)

    def _near(self, place: tuple[Array, int]) -> tuple[Array, int]:
        return self._any_place() if self._choices.chance(0.15) else place

    def arm(self) -> list[Value]:
        writer = self._writer
        if self._template and self._choices.chance(0.25):
            return [self.input]
        value = memory.load_at(writer, *self._near(self._source)) if self._source else self.input
        if self._template is None:
            self._template = Template(writer, [value], lambda inputs: worked(writer, inputs[0]))
            value = self._template.result
        else:
            value = self._template.repeat([value], self._choices.below(2))
        if self.target:
            memory.store_at(writer, *self._near(self.target), value)
        return [value]


def twins(writer: Writer) -> None:
    """Arms that load, compute and store nearly alike: work to hoist, to sink or to make a select."""
    choices, shape = writer.choices, begin(writer, 0.3)
    arrays = [new_array(writer, shape, _CELLS) for _ in range(choices.between(1, 2))]
    for _ in range(choices.between(1, 2)):
        made = _Twins(writer, arrays)
        if made.target and choices.chance(0.3):
            memory.store_at(writer, *made.target, writer.invariant(shape))
        if choices.chance(0.25) and writer.swarm.can(Ability.SWITCHES):
            keys = tuple(choices.sample(range(4), choices.between(2, 3)))
            results = choose(writer, writer.param_among(I32, range(5)), [made.arm] * (len(keys) + 1), keys)
        else:
            results = choose(writer, condition(writer, writer.invariant(shape, 0)), [made.arm] * 2)
        writer.offer(results[0])
    finish(writer)


def threads(writer: Writer) -> None:
    """A branch on what an earlier branch chose, often a literal, with a little work between the two."""
    choices, shape = writer.choices, begin(writer, 0.1)
    value = writer.invariant(shape, 0)
    tests = [condition(writer, value)]
    for _ in range(choices.between(2, 3)):

        def arm(value: Value = value) -> list[Value]:
            flag = writer.number(BOOL, choices.below(2)) if choices.chance(0.6) else condition(writer, value)
            result = small_constant(writer, shape) if choices.chance(0.5) else worked(writer, value, (), 1)
            return [writer.mix(result, writer.leftovers()), flag]

        value, flag = choose(writer, choices.pick(tests[-2:]), [arm, arm])
        tests.append(condition(writer, value) if choices.chance(0.5) else flag)
        if choices.chance(0.3):
            tests.append(writer.compute(choices.pick(("xor", "and", "or")), flag, choices.pick(tests)))
        if choices.chance(0.4):
            writer.offer(worked(writer, value, (), 1))
    writer.offer(value)
    finish(writer)
