"""Numeric operators, idioms and selects."""

from difftest.generators.wasm.catalog import RELAXED_FORMS
from difftest.generators.wasm.expressions import (
    Code,
    Expr,
    Variable,
    node,
    numeric_type,
    op,
    passed_nan_width,
    read,
    select,
)
from difftest.generators.wasm.idioms import idiom
from difftest.generators.wasm.numeric import compute, convert
from difftest.generators.wasm.observe import observe, show
from difftest.generators.wasm.operands import condition
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.rules.vectors import to_scalar
from difftest.generators.wasm.scope import Scope
from difftest.generators.wasm.swarm import Style, Topic
from difftest.ir.wasm import (
    I32,
    I64,
    V128,
    FuncType,
    Label,
    NumType,
    RefType,
    ValType,
    arm,
    block,
    instr,
    shape_of,
)


def _operator(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    forms = scope.swarm.forms_of[type_] if isinstance(type_, NumType) else ()
    return compute(scope, scope.choices.pick(forms), depth) if forms else None


def _idiom(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    assert isinstance(type_, NumType)
    views = [view for view in scope.swarm.views if view.lanes] if type_ is V128 else [shape_of(type_)]
    value = idiom(scope, scope.choices.pick(views), depth - 1) if views and scope.budget > 0 else None
    return convert(scope, value, type_) if value else None


def _select(scope: Scope, type_: ValType, depth: int) -> Expr:
    first, second = scope.passed(type_, depth), scope.passed(type_, depth)
    test = condition(scope, depth)
    if isinstance(type_, RefType) or (scope.swarm.has("typed_select") and scope.choices.chance(0.2)):
        return node(type_, instr("typed_select", (type_,)), first, second, test)
    return select(first, second, test)


def _converted(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    assert isinstance(type_, NumType)
    other = scope.choices.pick(scope.swarm.types)
    return None if other is type_ else convert(scope, scope.value(other, depth - 1), type_)


def _show_operator(scope: Scope) -> Code | None:
    choices, swarm = scope.choices, scope.swarm
    if swarm.style is Style.IDIOMS:
        return _show_idiom(scope)
    if not swarm.forms:
        return None
    return _use(scope, compute(scope, choices.pick(swarm.forms), swarm.depth))


def _show_idiom(scope: Scope) -> Code | None:
    value = idiom(scope, scope.choices.pick(scope.swarm.views), scope.swarm.depth)
    return _use(scope, value) if value else None


def _use(scope: Scope, value: Expr) -> Code:
    """Observes a value: directly, or through a user that an engine may fuse with it."""
    choices, type_ = scope.choices, numeric_type(value)
    kind = choices.below(20) if scope.swarm.has("select") else 0
    if kind == 1 or (kind in (2, 3) and type_ is not I32):
        first, second = choices.sample((scope.fit(value, passed_nan_width(type_)), scope.passed(type_, 1)), 2)
        value = select(first, second, condition(scope, 1))
    elif kind == 2:
        arms = choices.pick(scope.swarm.types)
        value = select(scope.passed(arms, 1), scope.passed(arms, 1), value)
    elif kind == 3:
        arms = choices.pick(scope.swarm.types)
        then, otherwise = (scope.flatten(scope.passed(arms, 1)) for _ in range(2))
        value = node(arms, block("if", Label(), FuncType((), (arms,)), then, arm("else", otherwise)), value)
    elif kind in (5, 6, 7) and type_ is V128:
        value = to_scalar(scope, value)
    elif kind == 4:
        users = [form for form in scope.swarm.forms if form.row.params[0] is type_]
        value = compute(scope, choices.pick(users), 1, value) if users else value
    return observe(scope, value)


def _show_relaxed(scope: Scope) -> Code | None:
    """A relaxed result can only be shown, since no guard makes it certain."""
    form = scope.choices.pick(RELAXED_FORMS)
    if not scope.swarm.has(form.row.name):
        return None
    return show(scope, compute(scope, form, scope.swarm.depth), prefer_global=scope.choices.chance(0.3))


def _unguarded(scope: Scope) -> Code | None:
    forms = [form for form in scope.swarm.forms if form.row.can_trap]
    if not forms:
        return None
    value = compute(scope, scope.choices.pick(forms), 1)
    return scope.perform(instr("drop"), value) if scope.choices.chance(0.3) else observe(scope, value)


def _divide_if_not_zero(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    """A division that would trap if an engine moved it out of its branch."""
    assert isinstance(type_, NumType)
    names = [form.row.name for form in scope.swarm.forms if form.stem in ("div", "rem")]
    names = [name for name in names if name.startswith(str(type_)) and not name.endswith("div_s")]
    if not names:
        return None
    divisor = Variable(type_)
    before = scope.assign(divisor, scope.closed(type_, depth))
    then = scope.flatten(
        op(scope.choices.pick(names), scope.grammar.changing(scope, type_, None), read(divisor))
    )
    choice = block(
        "if", Label(), FuncType((), (type_,)), scope.flatten(scope.closed(type_, 1)), arm("else", then)
    )
    return Expr(type_, code=before + scope.perform(choice, op(f"{type_}.eqz", read(divisor))))


VALUES = (
    ValueRule(Topic.ALWAYS, _operator, 24),
    ValueRule(Topic.ALWAYS, _select, 2, "select"),
    ValueRule(Topic.ALWAYS, _converted, 1),
    ValueRule(Topic.REFERENCES, _select, 3, "typed_select", numbers=(), references=True),
    ValueRule(Topic.IDIOMS, _idiom, 4),
    ValueRule(Topic.BRANCHES, _divide_if_not_zero, 1, numbers=(I32, I64)),
)
STATEMENTS = (
    StatementRule(Topic.ALWAYS, _show_operator, 8),
    StatementRule(Topic.ALWAYS, _show_relaxed, 8, "i8x16.relaxed_swizzle"),
    StatementRule(Topic.ALWAYS, _unguarded, 3, use=Use.RISKY),
    StatementRule(Topic.IDIOMS, _show_idiom, 6),
)
