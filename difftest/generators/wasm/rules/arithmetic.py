"""Numeric operators, idioms and selects."""

from difftest.generators.wasm.catalog import RELAXED_OPCODES
from difftest.generators.wasm.expressions import (
    Code,
    Expr,
    Variable,
    node,
    op,
    read,
    select,
)
from difftest.generators.wasm.idioms import idiom
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import compute, convert
from difftest.generators.wasm.observe import observe, show
from difftest.generators.wasm.operands import condition
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.rules.users import show_through_user
from difftest.generators.wasm.scope import Scope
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
    opcodes = scope.swarm.opcodes_of[type_] if isinstance(type_, NumType) else ()
    return compute(scope, scope.choices.pick(opcodes), depth) if opcodes else None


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
    if not swarm.opcodes:
        return None
    show_ = show_through_user if choices.chance(swarm.use_chance) else observe
    return show_(scope, compute(scope, choices.pick(swarm.opcodes), swarm.depth))


def _show_relaxed(scope: Scope) -> Code | None:
    """A relaxed result can only be shown, since no guard makes it certain."""
    opcode = scope.choices.pick(RELAXED_OPCODES)
    if not scope.swarm.has(opcode.row.name):
        return None
    return show(scope, compute(scope, opcode, 2), prefer_global=scope.choices.chance(0.3))


def _unguarded(scope: Scope) -> Code | None:
    opcodes = [opcode for opcode in scope.swarm.opcodes if opcode.row.can_trap]
    if not opcodes:
        return None
    value = compute(scope, scope.choices.pick(opcodes), 1)
    return scope.perform(instr("drop"), value) if scope.choices.chance(0.3) else observe(scope, value)


def _divide_if_not_zero(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    """A division that would trap if an engine moved it out of its branch."""
    assert isinstance(type_, NumType)
    names = [opcode.row.name for opcode in scope.swarm.opcodes if opcode.stem in ("div", "rem")]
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
    StatementRule(Topic.RELAXED, _show_relaxed, 8),
    StatementRule(Topic.ALWAYS, _unguarded, 3, use=Use.RISKY),
)
