"""What may use a value before it is shown. An engine often makes one instruction of the two."""

from collections.abc import Callable

from difftest.generators.wasm.catalog import OPCODES, STORES_OF, VECTOR_TESTS
from difftest.generators.wasm.expressions import (
    Code,
    Expr,
    node,
    numeric_type,
    passed_nan_width,
    result_of,
    select,
)
from difftest.generators.wasm.numeric import apply, compute
from difftest.generators.wasm.observe import observe
from difftest.generators.wasm.operands import condition
from difftest.generators.wasm.rules.vectors import to_scalar
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import F32, F64, I32, I64, V128, FuncType, Label, NumType, arm, block, instr


def show_through_user(scope: Scope, value: Expr) -> Code:
    choices, type_ = scope.choices, numeric_type(value)
    if (
        scope.repeats == 1
        and choices.chance(0.15)
        and scope.swarm.has((row := choices.pick(STORES_OF[type_])).name)
    ):
        address, store = scope.draft.slot(row, *([choices.below(row.lanes)] if row.lanes else []))
        return [address, *scope.flatten(value), store]
    return observe(scope, choices.pick(_USERS[type_])(scope, value))


def _select_arm(scope: Scope, value: Expr) -> Expr:
    if not scope.swarm.has("select"):
        return value
    arms = scope.fit(value, passed_nan_width(value.type)), scope.passed(value.type, 1)
    first, second = scope.choices.sample(arms, 2)
    return select(first, second, condition(scope, 1))


def _operand(scope: Scope, value: Expr) -> Expr:
    users = [opcode for opcode in scope.swarm.opcodes if opcode.row.params[0] is value.type]
    return compute(scope, scope.choices.pick(users), 1, value) if users else value


def _applying(*names: str) -> Callable[[Scope, Expr], Expr]:
    def user(scope: Scope, value: Expr) -> Expr:
        name = scope.choices.pick(names)
        return apply(scope, OPCODES[name], [value]) if scope.swarm.has(name) else value

    return user


def _truth(scope: Scope, value: Expr) -> Expr:
    """An i32 that a back end can often leave in the flags."""
    if value.type is V128:
        value = apply(scope, scope.choices.pick(VECTOR_TESTS), [value])
    elif value.type is I64:
        value = apply(scope, OPCODES["i64.eqz"], [value])
    return apply(scope, OPCODES["i32.eqz"], [value]) if scope.choices.chance(0.25) else value


def _decision(scope: Scope, value: Expr) -> Expr:
    """The value picks one of two others: by a select, an `if`, a branch or a table."""
    choices, type_ = scope.choices, scope.choices.pick(scope.swarm.types)
    test, first, second = _truth(scope, value), scope.passed(type_, 1), scope.passed(type_, 1)
    kind, done, result = choices.below(6), Label(), FuncType((), (type_,))
    if kind < 3 and scope.swarm.has("select"):
        return select(first, second, test)
    if kind == 3:
        body = [*scope.perform(instr("br_if", done), first, test), instr("drop"), *scope.flatten(second)]
        return result_of(type_, [block("block", done, result, body)])
    if kind == 4 and scope.swarm.has("br_table"):
        other = Label()
        table = instr("br_table", (done, other, done)[: choices.between(1, 3)], other)
        body = [block("block", other, result, scope.perform(table, first, test)), instr("drop")]
        return result_of(type_, [block("block", done, result, body + scope.flatten(second))])
    return node(
        type_, block("if", done, result, scope.flatten(first), arm("else", scope.flatten(second))), test
    )


_widened = _applying("i64.extend_i32_u", "i64.extend_i32_u", "i64.extend_i32_s", "f64.convert_i32_u")
_USERS: dict[NumType, tuple[Callable[[Scope, Expr], Expr], ...]] = {
    I32: (_decision, _decision, _widened, _widened, _select_arm, _operand),
    I64: (_decision, _applying("i32.wrap_i64"), _select_arm, _operand),
    F32: (_select_arm, _select_arm, _operand, _applying("f32x4.splat", "i32.reinterpret_f32")),
    F64: (_select_arm, _select_arm, _operand, _applying("f64x2.splat", "i64.reinterpret_f64")),
    V128: (to_scalar, to_scalar, _decision, _select_arm, _operand),
}
