"""Peepholes: a few operators whose result is shown at once, and on which no other code depends."""

from collections.abc import Callable
from functools import partial

from difftest.generators.values import special_value
from difftest.generators.wasm.catalog import STRICT_OPCODES, VECTOR_VIEWS, WHOLE_STORES, Opcode, holder
from difftest.generators.wasm.expressions import (
    Code,
    Expr,
    constant,
    numeric_type,
    op,
    passed_nan_width,
    select,
)
from difftest.generators.wasm.idioms import identity, idiom, invented_idiom
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import apply, literal_count, vector_literal
from difftest.generators.wasm.observe import observe
from difftest.generators.wasm.rules.rule import StatementRule
from difftest.generators.wasm.rules.users import show_through_user
from difftest.generators.wasm.scope import Scope
from difftest.generators.wasm.variants import variants
from difftest.ir.numerics import lanes
from difftest.ir.wasm import I32, NumType, shape_of
from difftest.model.values import Kind, Shape

_FEWEST_FOR_VARIANTS = 600  # instructions; a smaller case has no room for peepholes that are alike
_MAKERS = {
    type_: [opcode for opcode in STRICT_OPCODES if opcode.row.results[0] is type_] for type_ in NumType
}


class _Graph:
    """Operators that feed one another, on operands that recur."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._choices = scope.choices
        self._used: list[Expr] = []  # by the operators that are finished
        self._earlier_count: int | None = None

    def grow(self, opcode: Opcode, below: int) -> Expr:
        """The operator, with so many more below it."""
        choices, params = self._choices, opcode.row.params
        if below > 1 and len(params) > 1 and params[0] is params[1] and choices.chance(0.7):
            operands = self._twins(opcode, below)
            operands += [self._leaf(*place) for place in zip(params[2:], opcode.views[2:], strict=True)]
        else:
            operands = self._operands(opcode, below)
        self._used += operands
        return apply(self._scope, opcode, operands)

    def _operands(self, opcode: Opcode, below: int) -> list[Expr]:
        choices, params = self._choices, opcode.row.params
        deep = choices.below(len(params)) if below else -1
        inner = self._inner(params[deep], opcode.views[deep], below - 1) if below else None
        operands: list[Expr] = []
        for position, type_ in enumerate(params):
            if inner and position == deep:
                operands.append(inner)
            elif position and opcode.is_shift and choices.chance(0.6):
                operands.append(self._count(opcode))
            elif position and type_ is params[0] and choices.chance(0.06):
                operands.append(operands[0])
            else:
                operands.append(self._leaf(type_, opcode.views[position]))
        return operands

    def _count(self, shift: Opcode) -> Expr:
        """A second shift mostly undoes the first, or completes it to a rotation."""
        choices, earlier = self._choices, self._earlier_count
        count = literal_count(choices, shift)
        if earlier is not None and choices.chance(0.6):
            count = constant(shift.row.params[1], choices.pick((earlier, shift.views[0].lane_bits - earlier)))
        self._earlier_count = count.bits
        return count

    def _twins(self, opcode: Opcode, below: int) -> list[Expr]:
        """Two operands that are made alike, as in (x < y) & (x > y), or in a product of two extensions."""
        type_, view = opcode.row.params[0], opcode.views[0]
        first = self._maker(type_, view)
        second = first if self._choices.chance(0.4) else self._maker(type_, view)
        if first is None or second is None:
            return [self._leaf(type_, view), self._leaf(type_, view)]
        return [self.grow(first, below - 2), self.grow(second, 0)]

    def _inner(self, type_: NumType, view: Shape, below: int) -> Expr:
        if self._choices.chance(0.08) and self._scope.swarm.has("select"):
            return self.choice(type_, view, below)
        opcode = self._maker(type_, view)
        return self.grow(opcode, below) if opcode else self._leaf(type_, view)

    def choice(self, type_: NumType, view: Shape, below: int) -> Expr:
        scope = self._scope
        test = self._inner(I32, shape_of(I32), below - 1) if below else self._leaf(I32, shape_of(I32))
        first, second = (scope.fit(self._leaf(type_, view), passed_nan_width(type_)) for _ in range(2))
        self._used += first, second
        return select(first, second, test)

    def _maker(self, type_: NumType, view: Shape) -> Opcode | None:
        """Mostly one of the case's own operators, that gives the lanes which its user reads."""
        choices, swarm = self._choices, self._scope.swarm
        own = swarm.opcodes_of[type_]
        opcodes = own if own and not choices.chance(0.1) else _MAKERS[type_]
        for _ in range(3):
            opcode = choices.pick(opcodes)
            if not view.lanes or opcode.result_lanes in (view.lanes, None):
                break
        return opcode if swarm.has(opcode.row.name) else None

    def _leaf(self, type_: NumType, view: Shape) -> Expr:
        if self._used and self._choices.chance(0.5):
            value = self._choices.pick(self._used)
            if value.type is type_:
                return value
        return self._scope.grammar.leaf(self._scope, type_, view)


def _operators(scope: Scope) -> Expr | None:
    choices, swarm = scope.choices, scope.swarm
    if choices.chance(0.06) and swarm.has("select"):
        position = choices.below(len(swarm.views))
        return _Graph(scope).choice(swarm.types[position], swarm.views[position], choices.below(3))
    if not swarm.opcodes:
        return None
    return _Graph(scope).grow(choices.pick(swarm.opcodes), choices.pick((0, 0, 1, 1, 1, 2, 2, 3)))


def _with_constant(scope: Scope) -> Expr | None:
    """An operator on a value and a special literal; sometimes twice, or under a negation."""
    choices, opcodes = scope.choices, scope.swarm.opcodes
    if not opcodes:
        return None
    opcode = choices.pick(opcodes)
    type_, other = opcode.row.params
    value = scope.grammar.changing(scope, type_, opcode.views[0])
    for _ in range(2 if opcode.row.results[0] is type_ and choices.chance(0.25) else 1):
        if type_ is other and choices.chance(0.15):
            value = apply(scope, opcode, [_special_literal(scope, opcode.views[0]), value])
        elif opcode.is_shift:
            value = apply(scope, opcode, [value, literal_count(choices, opcode)])
        else:
            value = apply(scope, opcode, [value, _special_literal(scope, opcode.views[1])])
    is_boolean = opcode.is_comparison and value.type is I32
    return (
        op("i32.eqz", value) if is_boolean and choices.chance(0.3) and scope.swarm.has("i32.eqz") else value
    )


def _special_literal(scope: Scope, view: Shape) -> Expr:
    if view.kind is Kind.UNTYPED_VECTOR:
        view = scope.choices.pick(VECTOR_VIEWS)
    bits = special_value(scope.choices, Shape(view.kind, view.lane_bits))
    if view.lanes:
        return vector_literal(scope, view, lanes.splat(bits, view.lane_bits, view.lanes))
    return constant(holder(view), bits)


def _idiom(scope: Scope) -> Expr | None:
    return idiom(scope, scope.choices.pick(scope.swarm.views), scope.swarm.depth)


def _identity(scope: Scope) -> Expr | None:
    return identity(scope, scope.choices.pick(scope.swarm.views))


def _algebra(scope: Scope) -> Expr | None:
    return invented_idiom(scope, scope.choices.pick(scope.swarm.views))


# What makes a peephole, and how many variants follow it. Those of an identity are mostly no identities.
_PEEPHOLES = {
    Topic.OPERATORS: (_operators, 2),
    Topic.CONSTANTS: (_with_constant, 0),
    Topic.IDIOMS: (_idiom, 3),
    Topic.IDENTITIES: (_identity, 1),
    Topic.ALGEBRA: (_algebra, 3),
}


def _show(make: Callable[[Scope], Expr | None], most_variants: int, scope: Scope) -> Code | None:
    value = make(scope)
    if value is None:
        return None
    if scope.choices.chance(scope.swarm.use_chance):
        return show_through_user(scope, value)
    if not scope.swarm.is_dense:
        return observe(scope, value)
    peephole, row = scope.flatten(value), WHOLE_STORES[numeric_type(value)]
    code: Code = []
    count = most_variants if scope.swarm.size > _FEWEST_FOR_VARIANTS else 0
    for each in (peephole, *variants(scope, peephole, count)):
        address, store = scope.draft.slot(row)
        code += address, *each, store
    return code


def _pile(scope: Scope) -> Code | None:
    """Results wait on the operand stack, until few registers are left for the statements that follow."""
    if scope.nesting:
        return None
    make = next((make for topic, (make, _) in _PEEPHOLES.items() if topic in scope.swarm.topics), _operators)
    code: Code = []
    stores: Code = []
    for _ in range(min(scope.choices.between(2, 18), scope.budget // 8)):
        if value := make(scope):
            address, store = scope.draft.slot(WHOLE_STORES[numeric_type(value)])
            code += address, *scope.flatten(value)
            stores.append(store)
    with scope.inside():
        return code + scope.statement() + stores[::-1]


STATEMENTS = (
    *(StatementRule(topic, partial(_show, *peephole), 6) for topic, peephole in _PEEPHOLES.items()),
    StatementRule(Topic.PILES, _pile, 6),
)
