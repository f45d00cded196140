"""Edits of operations in the dialect IR. Their declarations say what can stand in for what."""

import functools
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

from difftest.generators.values import Literal
from difftest.ir import dialect
from difftest.ir.dialect import Constraint, Like, Module, OpDefinition, Operation, Type, Value, VectorType
from difftest.ir.dialect.interpreter.boundary import shapes_of
from difftest.ir.dialect.properties import Choice
from difftest.ir.dialect.traits import CONSTANT, PURE, SYMBOL, SYMBOL_TABLE
from difftest.ir.numerics import lanes
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.values import Kind, Shape, witness
from difftest.mutation.mutator import Dice, Mutator

_CHOSEN_BY_WORD = ("predicate", "kind")
_OFTEN_UNDEFINED = ("div", "rem", "shl", "shr")


class DialectMutator(Mutator[Module, Operation]):
    def __init__(self, case: Case[Module]) -> None:
        self._module = case.program
        trace = dialect.Trace()
        dialect.interpret(case, FUZZ_LIMITS, trace=trace)
        self.places = [
            it for it in dialect.walk(case.program) if not it.has(SYMBOL) and not it.has(SYMBOL_TABLE)
        ]
        self.places_run = [it for it in self.places if it in trace.ran]
        self.literals = [
            Literal(shape, witness(bits))
            for value, seen in trace.values.items()
            if (shape := _shape_of(value.type))
            for bits in seen
        ]

    def edited(self, places: Iterable[Operation], count: int, dice: Dice) -> Module:
        copies = dialect.Copies()
        module = dialect.clone(self._module, copies)
        for place in places:
            if not (count := count - _Edit(copies.operations[place], dice).make()):
                break
        return module


class _Edit:
    """Each method changes the copy in place, and says whether it could."""

    def __init__(self, it: Operation, dice: Dice) -> None:
        assert it.parent
        self.it, self.block = it, it.parent
        self.dice, self.choices = dice, dice.choices
        self.numbers = [at for at, operand in enumerate(it.operands) if _shape_of(operand.type)]

    def make(self) -> bool:
        edits = [(self.operator, 6), (self.detail, 6), (self.constant, 6)]
        edits += [(self.flag, 2), (self.swap, 2), (self.reuse, 2), (self.wrap, 3)]
        return bool(self.dice.first_that_applies(edits))

    def operator(self) -> bool:
        it = self.it
        new = self.dice.other(each for each in _alike(it.definition) if self.dice.allows(each.name))
        if new:
            it.definition, it.flags = new, it.flags & new.flags
            it.properties = {
                name: value for name, value in it.properties.items() if name in new.property_named
            }
        return bool(new)

    def detail(self) -> bool:
        it = self.it
        for declared in it.definition.properties:
            old = it.properties.get(declared.name)
            if isinstance(declared, Choice) and declared.name in _CHOSEN_BY_WORD:
                it.properties[declared.name] = self.dice.other(declared.words, old)
                return True
            if declared.name == "mask" and old and isinstance(source := it.operands[0].type, VectorType):
                at = self.choices.below(len(old))
                it.properties["mask"] = (*old[:at], self.choices.below(source.count + 1), *old[at + 1 :])
                return True
        if not it.name.endswith(".cond_br"):
            return False
        it.successors.reverse()
        return True

    def flag(self) -> bool:
        flag = self.dice.other(sorted(self.it.definition.flags))
        self.it.flags ^= {flag} if flag else set()
        return bool(flag)

    def constant(self) -> bool:
        it = self.it
        old = dialect.constant_value(it.result) if it.has(CONSTANT) else None
        if old is None or not (shape := _shape_of(it.result.type)):
            return False
        if isinstance(old, int):
            it.properties["value"] = replace(it["value"], bits=self.dice.other_bits(shape, old))
        else:
            bits = self.dice.other_bits(shape, lanes.join(old, shape.lane_bits))
            it.properties["value"] = replace(it["value"], elements=_lanes_of(bits, shape))
        return True

    def swap(self) -> bool:
        operands = self.it.operands
        pairs = [(a, b) for a, b in combinations(self.numbers, 2) if operands[a].type is operands[b].type]
        if not pairs:
            return False
        a, b = self.choices.pick(pairs)
        operands[a], operands[b] = operands[b], operands[a]
        return True

    def reuse(self) -> bool:
        if not self.numbers:
            return False
        at = self.choices.pick(self.numbers)
        self.it.operands[at] = self.value_like(self.it.operands[at])
        return True

    def wrap(self) -> bool:
        """Puts an operand through a further operation."""
        if not self.numbers:
            return False
        at = self.choices.pick(self.numbers)
        value = self.it.operands[at]
        usable = (it for it in _uniform_on(value.type) if self.can_use(it))
        wrapper = self.dice.other(usable)
        if wrapper:
            others = [self.value_like(value) for _ in range(len(wrapper.operands) - 1)]
            self.it.operands[at] = self.builder().value(wrapper.name, value, *others)
        return bool(wrapper)

    def can_use(self, definition: OpDefinition) -> bool:
        return self.dice.allows(
            definition.name, None if definition.dialect == "arith" else definition.dialect
        )

    def value_like(self, old: Value) -> Value:
        """Another of its type that can be used here."""
        earlier = self.block.operations[: self.block.operations.index(self.it)]
        known = [*self.block.arguments, *(value for it in earlier for value in it.results), *self.it.operands]
        found = self.dice.other((it for it in known if it.type is old.type), old)
        if found and self.choices.chance(0.6):
            return found
        shape = _shape_of(old.type)
        assert shape
        return self.builder().constant(old.type, _lanes_of(self.dice.pool.draw(shape), shape))

    def builder(self) -> dialect.Builder:
        return dialect.Builder(self.block, self.block.operations.index(self.it))


def _shape_of(type_: Type) -> Shape | None:
    """Of a number, or of a vector of numbers."""
    shapes = None if isinstance(type_, dialect.ArrayType | dialect.StructType) else shapes_of([type_])
    return shapes[0] if shapes and shapes[0].kind is not Kind.ADDRESS and shapes[0].bits else None


def _lanes_of(bits: int, shape: Shape) -> tuple[int, ...]:
    return tuple(lanes.split(bits, shape.lane_bits, shape.lanes or 1))


def _computations() -> list[OpDefinition]:
    known = dialect.default_context().operations.values()
    return [it for it in known if PURE in it.traits and it.meaning and it.operands and not it.regions]


def _form(definition: OpDefinition) -> object:
    required = [it for it in definition.properties if it.is_required]
    types = [*definition.operands.values()], [*definition.results.values()]
    return definition.dialect, types, required, definition.verify


@functools.cache
def _alike(old: OpDefinition) -> list[OpDefinition]:
    return [it for it in _computations() if it is not old and PURE in old.traits and _form(it) == _form(old)]


@functools.lru_cache(maxsize=256)
def _uniform_on(type_: Type) -> list[OpDefinition]:
    """Those of `arith` and `math` whose operands and one result all have this type."""
    found = []
    for it in _computations():
        (name, first), *others = [*it.operands.items(), *it.results.items()]
        is_uniform = len(it.results) == 1 and all(rule == Like(name) for _, rule in others)
        is_safe = it.dialect in ("arith", "math") and not any(word in it.name for word in _OFTEN_UNDEFINED)
        if is_uniform and is_safe and isinstance(first, Constraint) and first.accepts(type_):
            found.append(it)
    return found


MUTATOR = DialectMutator
