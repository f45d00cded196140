"""Writes the statements of one function, and knows which values are in scope and which still lack a use."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import TypeVar

from difftest.generators.ssa.extremes import extreme_value
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.operators import (
    DIVISIONS,
    INTEGER_PREDICATES,
    ORDERED_PREDICATES,
    SHIFTS,
    UNORDERED_PREDICATES,
)
from difftest.generators.ssa.sketch import (
    BOOL,
    I32,
    I64,
    Array,
    Block,
    Constant,
    Exposure,
    Flow,
    Function,
    Invocation,
    Operation,
    Role,
    Sketch,
    Structure,
    Value,
    integer,
    with_lanes,
)
from difftest.generators.ssa.swarm import MACHINE_WIDTHS, Swarm
from difftest.generators.values import ValuePool
from difftest.ir.machine.fast_math import FAST_MATH_FLAGS
from difftest.ir.numerics import lanes
from difftest.model.choices import Choices
from difftest.model.values import Kind, Shape

V = TypeVar("V", bound=Value)
_FEW_LITERALS = 5
_NO_FLAGS: frozenset[str] = frozenset()


class Writer:
    """Parameters are added as they are wanted, up to `most_params`."""

    def __init__(self, choices: Choices, swarm: Swarm, sketch: Sketch, function: Function) -> None:
        self.choices = choices
        self.swarm = swarm
        self.sketch = sketch
        self.function = function
        self.statements = function.statements
        self.pool = ValuePool(choices)
        self.shapes = [swarm.shape() for _ in range(choices.pick((1, 1, 2, 3)))]
        self.most_params = 6
        self.eagerness = 0.15  # how often an operand is a new parameter, though another value would do
        self.literal_share = 0.0  # how often it is a literal, though it need not be
        self.extremes: dict[Shape, list[Constant]] | None = None  # if set, the only literals to use
        self.trip_counts: dict[Value, int] = {}  # the parameters that bound loops, and the most for each
        self.cut_params: dict[Value, Shape] = {}  # those of which only the low bits are used
        self.candidates: dict[Value, list[int]] = {}  # those whose arguments are drawn from a list
        self.picks_arguments = function.role is Role.EXPORT  # if not, they may be anything
        self.takes_pointers = False  # whether new arrays are mostly parameters
        self.callees: list[Function] = []  # that any statement may call
        self.flag_share = swarm.flag_share
        self.arrays: list[Array] = []
        self.operations: list[Operation] = []  # those that are in scope
        self.counters: list[Value] = []  # of the loops around here
        self.repeats = 1  # about how often the code here runs in one call
        self.depth = 0
        self.has_loops = False
        self.is_dead = False  # the code here is not meant to run, so its literals may be harmful
        self.written = 0
        self._visible: dict[Shape, list[Value]] = defaultdict(list)
        self._local: list[Value] = []
        self._unused: dict[Value, None] = {}

    def helper(self, exposure: Exposure = Exposure.ANY, role: Role = Role.HELPER) -> "Writer":
        """The writer of a new function, on the same types."""
        function = Function(f"helper{len(self.sketch.functions)}", role, exposure=exposure)
        self.sketch.functions.append(function)
        other = Writer(self.choices, self.swarm, self.sketch, function)
        other.shapes, other.pool, other.flag_share = list(self.shapes), self.pool, self.flag_share
        return other

    def offer(self, value: V, *, needs_use: bool = True) -> V:
        """Brings a value into scope."""
        self._visible[value.shape].append(value)
        self._local.append(value)
        if needs_use:
            self._unused[value] = None
        return value

    def use(self, values: Iterable[Value]) -> None:
        for value in values:
            self._unused.pop(value, None)

    def leftovers(self) -> list[Value]:
        """The values of this block that have no use yet. The caller must give them one."""
        values = [value for value in self._local if value in self._unused]
        self.use(values)
        return values

    def newest_unused(self) -> Value | None:
        return next(reversed(self._unused), None)

    @contextmanager
    def scope(self, block: Block | None = None) -> Iterator[None]:
        """What is made inside is out of scope afterwards. Statements go to the block, if one is given."""
        outer = self.statements, self._local, len(self.arrays), len(self.operations), self.depth, self.is_dead
        self._local = []
        if block is not None:
            self.statements = block.statements
            self.depth += 1
        yield
        for value in self._local:
            self._visible[value.shape].remove(value)
        self.use(self._local)
        self.statements, self._local, array_count, operation_count, self.depth, self.is_dead = outer
        del self.arrays[array_count:], self.operations[operation_count:]

    @contextmanager
    def flagging(self, share: float) -> Iterator[None]:
        """Operations inside get at least this share of their flags."""
        outer, self.flag_share = self.flag_share, max(self.flag_share, share)
        yield
        self.flag_share = outer

    def append(self, statement: Operation | Invocation | Flow) -> None:
        self.statements.append(statement)
        self.written += 1
        if isinstance(statement, Flow):
            self.has_loops |= statement.structure is not Structure.CHOICE
        else:
            self.use(statement.operands)

    def effect(
        self, name: str, operands: Sequence[Value], variant: str = "", numbers: tuple[int, ...] = ()
    ) -> None:
        self.append(Operation(name, list(operands), Value(BOOL), variant, numbers))

    def hidden(
        self,
        name: str,
        operands: Sequence[Value],
        shape: Shape | None = None,
        variant: str = "",
        numbers: tuple[int, ...] = (),
    ) -> Value:
        """The result of a new operation, which nothing else will use. By default it has the last shape."""
        result = Value(shape or operands[-1].shape)
        operands = list(operands)
        if (name in SHIFTS or name in DIVISIONS) and isinstance(operands[1], Constant) and not self.is_dead:
            operands[1] = self._harmless(name, operands[1])
        self.operations.append(Operation(name, operands, result, variant, numbers, self._draw_flags(name)))
        self.append(self.operations[-1])
        return result

    def apply(
        self,
        name: str,
        operands: Sequence[Value],
        shape: Shape | None = None,
        variant: str = "",
        numbers: tuple[int, ...] = (),
    ) -> Value:
        return self.offer(self.hidden(name, operands, shape, variant, numbers))

    def compute(self, name: str, left: Value, right: Value | int) -> Value:
        return self.hidden(name, [left, self.number(left.shape, right) if isinstance(right, int) else right])

    def test(self, predicate: str, left: Value, right: Value | int) -> Value:
        right = self.number(left.shape, right) if isinstance(right, int) else right
        name = {Kind.FLOAT: "fcmp", Kind.ADDRESS: "compare addresses"}.get(left.shape.kind, "icmp")
        return self.hidden(name, [left, right], integer(1, left.shape.lanes), predicate)

    def resize(self, value: Value, shape: Shape, *, signed: bool = False) -> Value:
        if value.shape == shape:
            return value
        name = "trunc" if shape.bits < value.shape.bits else "sext" if signed else "zext"
        return self.hidden(name, [value], shape)

    def one_of(self, names: Sequence[str], shape: Shape) -> str:
        """The first is used if the grammar has none of them."""
        supported = [name for name in names if self.swarm.grammar.supports(name, shape, shape)]
        return self.choices.pick(supported or names[:1])

    def _harmless(self, name: str, literal: Constant) -> Constant:
        width = literal.shape.lane_bits
        parts = lanes.split(literal.bits, width, literal.shape.lanes or 1)
        parts = [part % width if name in SHIFTS else part or 1 for part in parts]
        return Constant(literal.shape, lanes.join(parts, width))

    def _draw_flags(self, name: str) -> frozenset[str]:
        swarm = self.swarm
        if not self.flag_share or name not in swarm.grammar.flags:
            return _NO_FLAGS
        flags = frozenset(flag for flag in swarm.grammar.flags[name] if self.choices.chance(self.flag_share))
        return flags if swarm.has_fast_math else flags - FAST_MATH_FLAGS

    def constant(self, shape: Shape, bits: int) -> Constant:
        bits = self.swarm.tamed(shape, bits)
        self.pool.remember(shape, bits)
        return Constant(shape, bits)

    def number(self, shape: Shape, number: int) -> Constant:
        return Constant(shape, lanes.splat(number, shape.lane_bits, shape.lanes or 1))

    def literal(self, shape: Shape) -> Constant:
        if self.extremes is None:
            return self.constant(shape, self.pool.draw(shape))
        few = self.extremes.setdefault(shape, [])
        position = self.choices.below(max(len(few), _FEW_LITERALS))
        if position >= len(few):
            few.append(self.constant(shape, extreme_value(self.choices, shape)))
        return few[min(position, len(few) - 1)]

    def shape(self) -> Shape:
        return self.choices.pick(self.shapes)

    def integer_shape(self) -> Shape:
        shape = self.shape()
        return integer(shape.lane_bits if shape.kind is Kind.INT else self.swarm.integer_width())

    def integer_or_lanes(self) -> Shape:
        shape = self.shape()
        return shape if shape.kind is Kind.INT else self.integer_shape()

    @property
    def has_room(self) -> bool:
        return len(self.function.params) < self.most_params

    def param(self, shape: Shape) -> Value:
        value = Value(shape)
        self.function.params.append(value)
        self._visible[shape].append(value)
        return value

    def param_among(self, shape: Shape, numbers: Sequence[int]) -> Value:
        """A parameter that is always one of these, which no optimiser can know; or else one as a literal."""
        if not self.picks_arguments:
            return self.number(shape, self.choices.pick(numbers))
        value = Value(shape)
        self.function.params.append(value)
        self.candidates[value] = [self.number(shape, number).bits for number in numbers]
        return value

    def invariant(self, shape: Shape, literal_share: float = 0.3) -> Value:
        """A value that is in scope everywhere in the function."""
        known = [param for param in self.function.params if param.shape == shape]
        if self.choices.chance(literal_share) or not (known or self.has_room):
            return self.literal(shape)
        is_new = self.has_room and not (known and self.choices.chance(0.5))
        return self.param(shape) if is_new else self.choices.pick(known)

    def operand(self, shape: Shape) -> Value:
        """Mostly a value that is known only at run time."""
        value = self._draw_operand(shape)
        self._unused.pop(value, None)
        return value

    def other_operand(self, shape: Shape, taken: Sequence[Value]) -> Value:
        value = self.operand(shape)
        if value not in taken:
            return value
        return self._input(shape) if self.has_room else self.operand(shape)

    def _input(self, shape: Shape) -> Value:
        """A narrow parameter arrives with its register's other bits clean. One cut from a wider does not."""
        wide = integer(self.choices.pick((32, 64)))
        is_narrow = shape.kind is Kind.INT and shape.lanes is None and shape.bits < wide.bits
        share = 0.15 if shape.bits in MACHINE_WIDTHS else 0.6
        if not (is_narrow and self.swarm.offers("trunc") and self.choices.chance(share)):
            return self.param(shape)
        param, narrow = Value(wide), Value(shape)
        self.function.params.append(param)
        self.function.statements.insert(0, Operation("trunc", [param], narrow))
        self.cut_params[param] = shape
        self._visible[shape].append(narrow)
        return narrow

    def operand_or_literal(self, shape: Shape, literal_share: float = 0.4) -> Value:
        return self.literal(shape) if self.choices.chance(literal_share) else self.operand(shape)

    def _draw_operand(self, shape: Shape) -> Value:
        choices = self.choices
        if self.literal_share and choices.chance(self.literal_share):
            return self.literal(shape)
        visible = self._visible[shape]
        unused = [value for value in visible[-6:] if value in self._unused]
        if unused and not choices.chance(0.3):
            return unused[-1]
        if shape.lane_bits == 1 and not choices.chance(0.25) and (compared := self._comparable(shape.lanes)):
            return self.compare(self.operand(compared))
        if choices.chance(0.12 if visible or self.has_room else 1) and (converted := self._converted(shape)):
            return converted
        if self.has_room and (not visible or choices.chance(self.eagerness)):
            return self._input(shape)
        if visible:
            return choices.pick(visible if choices.chance(0.5) else visible[-3:])
        return self.literal(shape)

    def _comparable(self, lane_count: int | None) -> Shape | None:
        shape = with_lanes(self.shape(), lane_count)
        name = "fcmp" if shape.kind is Kind.FLOAT else "icmp"
        return shape if shape.lane_bits > 1 and self.swarm.offers(name) else None

    def _converted(self, shape: Shape) -> Value | None:
        source = self.newest_unused()
        if source is None or self.choices.chance(0.3):
            other = with_lanes(self.swarm.scalar(), shape.lanes)
            if self.has_room and self.choices.chance(self.eagerness):
                return self.convert(self._input(other), shape) if self.can_convert(other, shape) else None
            known = [values[-1] for values in self._visible.values() if values]
            source = self.choices.pick(known) if known else None
        return self.convert(source, shape) if source and self.can_convert(source.shape, shape) else None

    def predicate(self, shape: Shape) -> str:
        if shape.kind is Kind.INT:
            return self.choices.pick(INTEGER_PREDICATES)
        unordered = self.swarm.can(Ability.UNORDERED_COMPARES) and self.choices.chance(0.5)
        return self.choices.pick(UNORDERED_PREDICATES if unordered else ORDERED_PREDICATES)

    def compare(self, left: Value, right: Value | None = None, predicate: str = "") -> Value:
        shape, choices = left.shape, self.choices
        if right is None and left not in self.function.params and choices.chance(0.35):
            nudge = choices.pick((0, 0, 1, -1)) if shape.kind is Kind.INT else 0
            right = Constant(shape, self.swarm.tamed(shape, self.pool.draw(shape)), left, nudge)
        self.use([left])
        operands = [left, right or self.operand_or_literal(shape)]
        name = "fcmp" if shape.kind is Kind.FLOAT else "icmp"
        return self.apply(name, operands, integer(1, shape.lanes), predicate or self.predicate(shape))

    def can_convert(self, source: Shape, result: Shape) -> bool:
        return all(self._casts(a, b) for a, b in self._route(source, result) if a.lanes == b.lanes)

    def convert(self, value: Value, shape: Shape) -> Value:
        for source, result in self._route(value.shape, shape):
            if source.lanes == result.lanes:
                value = self.apply(self.choices.pick(self._casts(source, result)), [value], result)
            else:
                value = self._relane(value, result)
        return value

    def _route(self, source: Shape, result: Shape) -> list[tuple[Shape, Shape]]:
        """Steps that each change either the lane's type or the number of lanes."""
        stops = [source, with_lanes(source, result.lanes), result]
        integer_side = source if source.kind is Kind.INT else result
        if source.kind is not result.kind and integer_side.lane_bits > I64.bits:
            stops.insert(2, with_lanes(I64, result.lanes))
        return [(a, b) for a, b in pairwise(stops) if a != b]

    def _casts(self, source: Shape, result: Shape) -> list[str]:
        widens = result.lane_bits > source.lane_bits
        if source.kind is result.kind:
            integer_casts = ["zext", "sext"] if widens else ["trunc"]
            names = integer_casts if source.kind is Kind.INT else ["fpext" if widens else "fptrunc"]
        else:
            names = ["sitofp", "uitofp"] if source.kind is Kind.INT else ["fptosi"]
            names += ["bitcast"] * 2 * (source.bits == result.bits)
        return [name for name in names if self.swarm.grammar.supports(name, source, result)]

    def _relane(self, value: Value, shape: Shape) -> Value:
        count = value.shape.lanes
        if count is None:
            return self.apply("splat", [value], shape)
        if shape.lanes is not None:
            mask = tuple(lane % count for lane in range(shape.lanes))
            return self.apply("shufflevector", [value, value], shape, numbers=mask)
        if shape.kind is Kind.INT and self.swarm.offers("reduce.add") and self.choices.chance(0.7):
            return self.apply("reduce.add", [value], shape)
        lane = self.number(I32, self.choices.below(count))
        return self.apply("extractelement", [value, lane], shape, numbers=(count,))

    def mix(self, into: Value, others: Iterable[Value]) -> Value:
        """A value of the first one's shape that depends on the others too."""
        names = ("fadd", "fsub") if into.shape.kind is Kind.FLOAT else ("xor", "add", "sub")
        for other in others:
            if self.can_convert(other.shape, into.shape):
                into = self.hidden(self.choices.pick(names), [into, self.convert(other, into.shape)])
        return into
