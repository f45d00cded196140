"""Nests of selects, branches and logic that all test one value, against constants that lie close together.

Optimisers turn these into minima, clamps, range tests and saturating operations, under side conditions on
the predicates and the constants. No table could list the ways to get those wrong, so this is a grammar.
"""

from functools import partial

from difftest.generators.ssa.branches import choose, division_by
from difftest.generators.ssa.expressions import operate
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.sketch import BOOL, Constant, Value, with_lanes
from difftest.generators.ssa.writer import Writer
from difftest.generators.values import related_value
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import sign_bit, wrap
from difftest.model.values import Kind, Shape

_CANONICAL_PREDICATES = (*("slt", "sgt", "ult", "ugt") * 2, "eq")  # as optimisers write them


def decision(writer: Writer) -> Value:
    made = _Decision(writer, writer.shape())
    kind = writer.choices.below(20)
    if kind < 14:
        return made.choice(writer.choices.pick((2, 1, 2, 2, 1, 3)))
    return made.logic() if kind < 16 else made.converted_choice() if kind < 18 else made.clamp()


def branching_decision(writer: Writer) -> Value:
    """What a branch has found out about a value may settle a later branch, or an operation in its arm."""
    made = _BranchingDecision(writer, with_lanes(writer.shape(), None))
    result = made.nest(writer.choices.pick((2, 1, 2, 3)))
    return writer.offer(made.then(result) if writer.choices.chance(0.35) else result)


class _Decision:
    def __init__(self, writer: Writer, shape: Shape) -> None:
        self._writer = writer
        self._choices = writer.choices
        self._shape = shape
        self._is_float = self._shape.kind is Kind.FLOAT
        self._subject = writer.operand(self._shape)
        self._rival = (
            writer.other_operand(self._shape, [self._subject]) if writer.choices.chance(0.3) else None
        )
        self._seen = [self._subject]
        self._bounds: list[Constant] = []

    def choice(self, tests: int) -> Value:
        """Decided by so many compares."""
        choices = self._choices
        own = 2 if tests > 1 and choices.chance(0.25) else 1
        condition = self._test() if own == 1 else self.logic()
        inner = self.choice(tests - own) if tests > own else self._leaf()
        outer = self._leaf()
        for _ in range(2):
            outer = self._leaf() if outer is inner else outer
        arms = [inner, outer] if choices.chance(0.5) else [outer, inner]
        return self._writer.apply("select", [condition, *arms])

    def converted_choice(self) -> Value:
        """The test is made in one type, and the choice in another."""
        writer = self._writer
        other = with_lanes(writer.swarm.scalar(), self._shape.lanes)
        if other.kind is not self._shape.kind or not writer.can_convert(self._shape, other):
            return self.choice(1)
        condition = self._test()
        arms = [
            writer.convert(arm, other)
            for arm in (self._subject, self._near_a_bound() if self._bounds else self._leaf())
        ]
        return writer.apply("select", [condition, *arms[:: self._choices.pick((1, -1))]])

    def clamp(self) -> Value:
        """One test of a range, as a single unsigned compare, and one of the side on which the value lies."""
        writer, choices, shape = self._writer, self._choices, self._shape
        if self._is_float:
            return self.choice(2)
        low = choices.pick((0, -1, 1)) * choices.bits(choices.below(shape.lane_bits))
        span = 1 + choices.bits(choices.below(shape.lane_bits))
        for number in (low, low + span, low + choices.below(span)):
            self._bounds.append(writer.constant(shape, writer.number(shape, number).bits))
        offset = writer.apply("add", [self._subject, writer.number(shape, -low)]) if low else self._subject
        inside = writer.compare(
            offset, writer.number(shape, span), choices.pick(("ult", "ugt", "ule", "uge"))
        )
        side = writer.compare(self._subject, self._near_a_bound(), choices.pick(("slt", "sgt", "sle", "sge")))
        arms = [self._subject, writer.apply("select", [side, self._leaf(), self._leaf()])]
        return writer.apply("select", [inside, *arms[:: choices.pick((1, -1))]])

    def logic(self) -> Value:
        left, right = self._test(), self._test()
        name = self._choices.pick(("and", "or", "and", "or", "xor"))
        return self._writer.apply(name if self._writer.swarm.offers(name) else "and", [left, right])

    def _test(self) -> Value:
        writer, choices, tested = self._writer, self._choices, self._subject
        if not self._is_float and choices.chance(0.2):
            tested = self._derived(choices.pick(("add", "add", "and", "xor", "sub")))
        elif self._is_float and choices.chance(0.1) and writer.swarm.offers("fabs"):
            tested = writer.apply("fabs", [tested])
        against = self._rival if self._rival and choices.chance(0.7) else self._bound()
        is_canonical = not self._is_float and choices.chance(0.65)
        return writer.compare(tested, against, choices.pick(_CANONICAL_PREDICATES) if is_canonical else "")

    def _derived(self, name: str) -> Value:
        if not self._writer.swarm.offers(name):
            return self._subject
        self._seen.append(self._writer.apply(name, [self._subject, self._rival or self._bound()]))
        return self._seen[-1]

    def _bound(self) -> Constant:
        choices, shape = self._choices, self._shape
        if self._bounds and choices.chance(0.3):
            return self._near_a_bound()
        width = shape.lane_bits
        usual = (0, sign_bit(width), FORMAT_OF_WIDTH[width].one) if self._is_float else (0, -1, 0, 1)
        kind = choices.below(10)
        if kind < 4:
            bits = lanes.splat(choices.pick(usual), width, shape.lanes or 1)
        elif kind < 7 and not self._is_float:
            bits = lanes.splat(choices.bits(choices.between(1, width)), width, shape.lanes or 1)
        else:
            bits = self._writer.pool.draw(shape)
        self._bounds.append(self._writer.constant(shape, bits))
        return self._bounds[-1]

    def _near_a_bound(self) -> Constant:
        choices, shape = self._choices, self._shape
        bits = choices.pick(self._bounds).bits
        if self._is_float and choices.chance(0.3):
            return self._writer.constant(
                shape, bits ^ self._writer.number(shape, sign_bit(shape.lane_bits)).bits
            )
        return self._writer.constant(shape, related_value(choices, shape, bits))

    def _any_work(self) -> Value | None:
        writer = self._writer
        value = operate(writer, self._subject)
        return writer.convert(value, self._shape) if writer.can_convert(value.shape, self._shape) else None

    def _leaf(self) -> Value:
        writer, choices = self._writer, self._choices
        kind = choices.below(22)
        if kind >= 20:  # the test may be used to simplify this
            return self._any_work() or self._subject
        if kind < 7:
            return choices.pick(self._seen)
        if kind < 11:
            return self._near_a_bound() if self._bounds else self._rival or self._bound()
        if kind < 16:
            return writer.other_operand(self._shape, self._seen)
        if kind < 17:
            return self._rival or self._bound()
        if self._is_float:
            return writer.apply("fneg", [self._subject]) if writer.swarm.offers("fneg") else self._bound()
        if kind < 18 and writer.swarm.offers("sub"):
            return writer.apply("sub", [writer.number(self._shape, 0), self._subject])
        return self._derived(choices.pick(("add", "sub", "or", "xor", "and")))


class _BranchingDecision(_Decision):
    def __init__(self, writer: Writer, shape: Shape) -> None:
        super().__init__(writer, shape)
        self._conditions: list[Value] = []
        self._keys: list[int] = []
        has_keys = not self._is_float and 1 < shape.bits <= 64 and writer.swarm.can(Ability.SWITCHES)
        self._switch_share = self._choices.pick((0, 0.3, 0.9)) if has_keys else 0

    def nest(self, depth: int) -> Value:
        choices = self._choices
        if choices.chance(self._switch_share):
            selector, keys = self._subject, self._draw_keys()
        else:
            selector, keys = self._condition(), ()
        count = len(keys) + 1 if keys else 2
        deep = choices.below(count)
        depths = [depth - 1 if at == deep else 0 for at in range(count)]
        return choose(self._writer, selector, [partial(self._arm, each) for each in depths], keys)[0]

    def then(self, result: Value) -> Value:
        """Another branch, on what the first one gave or on what it tested."""
        self._seen.append(result)
        if self._choices.chance(0.6):
            self._subject = result
        last = self.nest(1)
        return last if self._subject is result else self._writer.mix(last, [result])

    def _condition(self) -> Value:
        choices = self._choices
        if self._conditions and choices.chance(0.25):
            return choices.pick(self._conditions)
        if choices.chance(0.05):
            return Constant(BOOL, choices.below(2))
        self._conditions.append(self.logic() if choices.chance(0.15) else self._test())
        return self._conditions[-1]

    def _draw_keys(self) -> tuple[int, ...]:
        choices, width = self._choices, self._shape.bits
        if not self._keys:
            first, step = self._bound().bits, choices.pick((1, 1, 2, 16, 0))
            self._keys = [wrap(first + at * step, width) if step else self._bound().bits for at in range(5)]
            for key in self._keys:
                self._writer.pool.remember(self._shape, key)
        return tuple(dict.fromkeys(choices.sample(self._keys, choices.between(1, 4))))

    def _arm(self, depth: int) -> list[Value]:
        seen, conditions = len(self._seen), len(self._conditions)
        value = self.nest(depth) if depth else self._work()
        del self._seen[seen:], self._conditions[conditions:]
        return [self._writer.mix(value, [each for each in self._writer.leftovers() if each is not value])]

    def _work(self) -> Value:
        writer, kind = self._writer, self._choices.below(10)
        if kind == 9 and self._conditions and writer.swarm.offers("select"):
            return writer.apply("select", [self._choices.pick(self._conditions), self._leaf(), self._leaf()])
        if kind == 8 and not self._is_float:
            return division_by(writer, self._subject) or self._leaf()
        return (self._any_work() if kind >= 6 else None) or self._leaf()
