"""Writes one exported function, with the globals and helpers that it needs."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from difftest.generators.profile import Profile
from difftest.ir import dialect
from difftest.ir.dialect import (
    F32,
    F64,
    I1,
    I8,
    I16,
    I32,
    I64,
    INDEX,
    Block,
    Builder,
    Type,
    Value,
    VectorType,
)
from difftest.ir.dialect.constraints import is_float
from difftest.ir.dialect.dialects.common import INTEGER_PREDICATES
from difftest.ir.dialect.language import LANGUAGE
from difftest.ir.dialect.shaped import MemRefType, TensorType
from difftest.ir.dialect.traits import CONSTANT
from difftest.ir.dialect.types import element_count, element_of, float_format, width_of
from difftest.ir.numerics.integers import wrap
from difftest.ir.numerics.lanes import join
from difftest.model.cases import Call, Case
from difftest.model.choices import Choices
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.values import witness

Span = tuple[int, int]  # the least and the greatest that an index can be

CALLS = 3
_MOST_RESULTS = 6
_ELEMENTS = ((I32, 10), (I64, 3), (F32, 4), (F64, 1), (I16, 1), (I8, 1))
# Subtraction tells its operands apart, and so shows more.
_ON_INTEGERS = (("addi", 5), ("subi", 5), ("muli", 3), ("xori", 2), ("maxsi", 1))
_ON_FLOATS = (("addf", 4), ("subf", 5), ("mulf", 1), ("maximumf", 1))


class Writer:
    """`builder` stands at the end of the block that is being written."""

    def __init__(self, choices: Choices, profile: Profile, name: str) -> None:
        self.choices, self.profile, self.name = choices, profile, name
        self.module = dialect.new_module()
        self.function = Builder(self.module.body).function(name, (), ())
        self.entry = self.function.regions[0].entry
        self.builder = Builder(self.entry)
        # What most of the function computes in.
        self.element = choices.weighted(
            [it for it in _ELEMENTS if profile.features.issuperset(it[0].features[:1])]
        )
        # How often it departs from the plainest way of writing a thing, which is what most passes ask for.
        self.oddness = choices.pick((0.05, 0.15, 0.3, 0.55))
        self.values: list[Value] = []  # those that were kept and are in sight, the latest last
        self.spans: dict[Value, Span] = {}
        self.results: list[Value] = []
        self._arguments: list[Sequence[int]] = []
        self._constants: dict[tuple[Type, tuple[int, ...]], Value] = {}

    def allows(self, *operators: str, feature: str = "") -> bool:
        return self.profile.avoid.isdisjoint(operators) and (not feature or feature in self.profile.features)

    def is_odd(self) -> bool:
        return self.choices.chance(self.oddness)

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer, count, self.builder = self.builder, len(self.values), self.builder.at(block)
        yield
        self.builder = outer
        del self.values[count:]

    def keep(self, value: Value) -> Value:
        self.values.append(value)
        return value

    def recent(self, accepts: Callable[[Value], bool], eagerness: float = 0.55) -> Value | None:
        """One of the kept values, most likely the latest, so that operations form chains."""
        fit = [value for value in self.values if accepts(value)]
        while len(fit) > 1 and self.choices.chance(1 - eagerness):
            fit.pop()
        return fit[-1] if fit else None

    def bits(self, type_: Type, number: int) -> int:
        """Of a whole number, as an element of the type."""
        if is_float(element_of(type_)):
            return float_format(type_).from_integer(number)
        return wrap(number, width_of(type_))

    def distinct_numbers(self, type_: Type) -> list[int]:
        """One for each element. They are small, so that sums of floats are exact, and mostly differ."""
        count = element_count(type_) or 1
        if element_of(type_) is I1:
            return [self.choices.below(2) for _ in range(count)]
        start, step = self.choices.between(-9, 20), self.choices.pick((1, 3, 7, 11))
        return [(start + 20 + at * step) % 101 - 20 for at in range(count)]

    def constant(self, type_: Type, numbers: int | Sequence[int]) -> Value:
        """It stands at the top of the function, once. One number may stand for every element."""
        lanes = tuple(self.bits(type_, it) for it in ([numbers] if isinstance(numbers, int) else numbers))
        if (type_, lanes) not in self._constants:
            top = self.builder.at(self.entry, len(self._constants))
            if isinstance(type_, TensorType):
                made = top.value("arith.constant", value=dialect.DenseAttr(lanes, type_))
            else:
                made = top.constant(type_, lanes)
            self._constants[type_, lanes] = made
        return self._constants[type_, lanes]

    def index(self, number: int) -> Value:
        self.spans[value := self.constant(INDEX, number)] = number, number
        return value

    def parameter(self, type_: Type, arguments: Sequence[int] = ()) -> Value:
        """`arguments` has its bits in each call. By default a scalar or a vector gets small numbers."""
        drawn = (
            join([self.bits(type_, it) for it in self.distinct_numbers(type_)], width_of(type_))
            for _ in range(CALLS)
        )
        self._arguments.append(arguments or list(drawn))
        return self.entry.add_argument(type_)

    def index_parameter(self, low: int, high: int) -> Value:
        """The calls try both ends."""
        numbers = self.choices.sample([high, low, self.choices.between(low, high)], CALLS)
        self.spans[value := self.parameter(INDEX, [self.bits(INDEX, it) for it in numbers])] = low, high
        return value

    def index_within(self, low: int, high: int, dynamic: float = 0.3) -> Value:
        if self.choices.chance(dynamic):
            return self.index_parameter(low, high)
        return self.index(self.choices.between(low, high))

    def fresh(self, type_: Type) -> Value:
        """A parameter or a constant, of a scalar or a vector type."""
        if len(self._arguments) < _MOST_RESULTS and self.choices.chance(0.6):
            return self.parameter(type_)
        numbers = self.distinct_numbers(type_)
        return self.constant(type_, numbers[0] if self.choices.chance(0.25) else numbers)

    def operand(self, type_: Type, freshness: float = 0.2) -> Value:
        found = None if self.choices.chance(freshness) else self.recent(lambda value: value.type is type_)
        return found or self.fresh(type_)

    def combine(self, one: Value, other: Value) -> Value:
        """Some arithmetic that is defined on any operands."""
        names = _ON_FLOATS if is_float(element_of(one.type)) else _ON_INTEGERS
        name = self.choices.weighted([it for it in names if self.allows(f"arith.{it[0]}")] or names)
        return self.builder.value(f"arith.{name}", one, other)

    def mix(self, first: Value, *others: Value) -> Value:
        """A value that depends on each of these, and on their order."""
        suffix = "f" if is_float(element_of(first.type)) else "i"
        for other in others:
            if suffix == "i" and self.choices.chance(0.5):
                first = self.builder.value(
                    "arith.muli", first, self.constant(first.type, self.choices.pick((3, 5, 7)))
                )
            first = self.builder.value(f"arith.{self.choices.pick(('sub', 'add'))}{suffix}", other, first)
        return first

    def compare(self, one: Value, other: Value) -> Value:
        if is_float(element_of(one.type)):
            return self.builder.value(
                "arith.cmpf", one, other, predicate=self.choices.pick(("olt", "oge", "une"))
            )
        return self.builder.value("arith.cmpi", one, other, predicate=self.choices.pick(INTEGER_PREDICATES))

    def from_index(self, index: Value, type_: Type) -> Value:
        if type_ is INDEX:
            return index
        number = self.builder.value("arith.index_cast", index, to=I32 if is_float(type_) else type_)
        return self.builder.value("arith.sitofp", number, to=type_) if is_float(type_) else number

    def global_buffer(self, shape: Sequence[int], element: Type | None = None) -> Value:
        """One whose contents are compared after each call. It is in sight in the whole function."""
        type_, name = (
            MemRefType(tuple(shape), element or self.element),
            f"{self.name}_{len(self.module.body.operations)}",
        )
        tensor = TensorType(type_.shape, type_.element)
        numbers = self.distinct_numbers(tensor)[: math.prod(shape)]
        contents = dialect.DenseAttr(tuple(self.bits(tensor, it) for it in numbers), tensor)
        self.builder.at(self.module.body, 0).op(
            "memref.global", sym_name=name, type=type_, initial_value=contents
        )
        return self.builder.at(self.entry, len(self._constants)).value(
            "memref.get_global", to=type_, name=name
        )

    def return_unused(self) -> None:
        """The latest kept numbers and vectors that nothing uses become results."""
        uses = dialect.count_uses(self.function)
        unused = [
            value
            for value in dict.fromkeys(self.values)
            if not uses[value]
            and value.owner is not self.entry
            and value not in self.results
            and _is_data(value)
        ]
        self.results += unused[-_MOST_RESULTS:]

    def seen(self, values: Sequence[Value]) -> list[tuple[int, ...]]:
        """The bits that each of these has in the calls, if the function were to end here."""
        ending = self._return(values)
        outcome = LANGUAGE.interpret(Case("dialect", self.module, tuple(self._calls())), FUZZ_LIMITS)
        ending.detach()
        return [*zip(*(map(witness, result.values) for result in outcome.calls), strict=True)]

    def _return(self, values: Sequence[Value]) -> dialect.Operation:
        signature = dialect.types_of(self.entry.arguments), dialect.types_of(values)
        self.function.properties["function_type"] = dialect.FunctionType(*signature)
        return self.builder.op("func.return", *values)

    def finish(self) -> list[Call]:
        self._return(self.results)
        uses = dialect.count_uses(self.function)
        self.entry.set_operations(
            it for it in self.entry.operations if not it.has(CONSTANT) or uses[it.result]
        )
        return self._calls()

    def _calls(self) -> list[Call]:
        rows = zip(*self._arguments, strict=True) if self._arguments else [()]
        return [Call(self.name, row) for row in dict.fromkeys(rows)]


def _is_data(value: Value) -> bool:
    return isinstance(value.type, VectorType) or not value.type.parts
