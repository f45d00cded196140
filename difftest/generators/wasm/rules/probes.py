"""Probes: a few operators whose result is shown at once, and on which no other code depends."""

from collections.abc import Callable
from functools import partial

from difftest.generators.wasm.catalog import STRICT_FORMS, WHOLE_STORES, Form
from difftest.generators.wasm.expressions import Code, Expr, numeric_type, passed_nan_width, select
from difftest.generators.wasm.idioms import idiom, invented_idiom
from difftest.generators.wasm.numeric import apply, literal_count
from difftest.generators.wasm.observe import observe
from difftest.generators.wasm.rules.rule import StatementRule
from difftest.generators.wasm.rules.users import show_through_user
from difftest.generators.wasm.scope import Scope
from difftest.generators.wasm.swarm import Topic
from difftest.generators.wasm.variants import variants
from difftest.ir.wasm import I32, NumType, shape_of
from difftest.model.values import Shape

_MOST_VARIANTS = 3
_MAKERS = {type_: [form for form in STRICT_FORMS if form.row.results[0] is type_] for type_ in NumType}


class _Graph:
    """Operators that feed one another, on operands that recur."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._choices = scope.choices
        self._used: list[Expr] = []  # by the operators that are finished

    def grow(self, form: Form, below: int) -> Expr:
        """The operator, with so many more below it."""
        choices, params = self._choices, form.row.params
        if below > 1 and len(params) > 1 and params[0] is params[1] and choices.chance(0.7):
            operands = self._twins(form, below)
            operands += [self._leaf(*place) for place in zip(params[2:], form.views[2:], strict=True)]
        else:
            operands = self._operands(form, below)
        self._used += operands
        return apply(self._scope, form, operands)

    def _operands(self, form: Form, below: int) -> list[Expr]:
        choices, params = self._choices, form.row.params
        deep = choices.below(len(params)) if below else -1
        inner = self._inner(params[deep], form.views[deep], below - 1) if below else None
        operands: list[Expr] = []
        for position, type_ in enumerate(params):
            if inner and position == deep:
                operands.append(inner)
            elif position and form.is_shift and choices.chance(0.6):
                operands.append(literal_count(choices, form))
            elif position and type_ is params[0] and choices.chance(0.06):
                operands.append(operands[0])
            else:
                operands.append(self._leaf(type_, form.views[position]))
        return operands

    def _twins(self, form: Form, below: int) -> list[Expr]:
        """Two operands that are made alike, as in (x < y) & (x > y), or in a product of two extensions."""
        type_, view = form.row.params[0], form.views[0]
        first = self._maker(type_, view)
        second = first if self._choices.chance(0.4) else self._maker(type_, view)
        if first is None or second is None:
            return [self._leaf(type_, view), self._leaf(type_, view)]
        return [self.grow(first, below - 2), self.grow(second, 0)]

    def _inner(self, type_: NumType, view: Shape, below: int) -> Expr:
        if self._choices.chance(0.08):
            return self.choice(type_, view, below)
        form = self._maker(type_, view)
        return self.grow(form, below) if form else self._leaf(type_, view)

    def choice(self, type_: NumType, view: Shape, below: int) -> Expr:
        scope = self._scope
        if not scope.swarm.has("select"):
            return self._leaf(type_, view)
        test = self._inner(I32, shape_of(I32), below - 1) if below else self._leaf(I32, shape_of(I32))
        first, second = (scope.fit(self._leaf(type_, view), passed_nan_width(type_)) for _ in range(2))
        self._used += first, second
        return select(first, second, test)

    def _maker(self, type_: NumType, view: Shape) -> Form | None:
        """Mostly one of the case's own operators, that gives the lanes which its user reads."""
        choices, swarm = self._choices, self._scope.swarm
        own = swarm.forms_of[type_]
        forms = own if own and not choices.chance(0.1) else _MAKERS[type_]
        for _ in range(3):
            form = choices.pick(forms)
            if not view.lanes or form.result_lanes in (view.lanes, None):
                break
        return form if swarm.has(form.row.name) else None

    def _leaf(self, type_: NumType, view: Shape) -> Expr:
        if self._used and self._choices.chance(0.5):
            value = self._choices.pick(self._used)
            if value.type is type_:
                return value
        return self._scope.grammar.leaf(self._scope, type_, view)


def _operators(scope: Scope) -> Expr | None:
    choices, swarm = scope.choices, scope.swarm
    if not swarm.forms or choices.chance(0.06):
        position = choices.below(len(swarm.views))
        return _Graph(scope).choice(swarm.types[position], swarm.views[position], choices.below(3))
    return _Graph(scope).grow(choices.pick(swarm.forms), choices.pick((0, 0, 1, 1, 1, 2, 2, 3)))


def _idiom(scope: Scope) -> Expr | None:
    return idiom(scope, scope.choices.pick(scope.swarm.views), scope.swarm.depth)


def _algebra(scope: Scope) -> Expr | None:
    return invented_idiom(scope, scope.choices.pick(scope.swarm.views))


_PROBES = {Topic.OPERATORS: _operators, Topic.IDIOMS: _idiom, Topic.ALGEBRA: _algebra}


def _show(make: Callable[[Scope], Expr | None], scope: Scope) -> Code | None:
    value = make(scope)
    if value is None:
        return None
    if scope.choices.chance(scope.swarm.use_chance):
        return show_through_user(scope, value)
    if not scope.swarm.is_dense:
        return observe(scope, value)
    probe, row = scope.flatten(value), WHOLE_STORES[numeric_type(value)]
    code: Code = []
    for each in (probe, *variants(scope, probe, min(_MOST_VARIANTS, scope.budget // len(probe)))):
        address, store = scope.draft.slot(row)
        code += address, *each, store
    return code


def _pile(scope: Scope) -> Code | None:
    """Results wait on the operand stack, until few registers are left for the statements that follow."""
    if scope.nesting:
        return None
    make = next((make for topic, make in _PROBES.items() if topic in scope.swarm.topics), _operators)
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
    *(StatementRule(topic, partial(_show, make), 6) for topic, make in _PROBES.items()),
    StatementRule(Topic.PILES, _pile, 6),
)
