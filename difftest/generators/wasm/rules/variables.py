"""Locals and globals, and many values that are live at once."""

from dataclasses import replace

from difftest.generators.wasm.catalog import ATOMIC_GLOBALS
from difftest.generators.wasm.draft import GlobalPlan
from difftest.generators.wasm.expressions import Code, Expr, Variable, node, read
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import compute
from difftest.generators.wasm.objects import constant_expression
from difftest.generators.wasm.observe import consume, observe, observe_stack, sequence
from difftest.generators.wasm.rules.rule import StatementRule, ValueRule
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import I32, I64, Instr, NumType, RefType, ValType, instr
from difftest.ir.wasm.types import is_defaultable

_MOST_GLOBALS = 4


def define(scope: Scope, type_: ValType, depth: int | None = None) -> Code:
    """Sets a new variable, which becomes the scope's last."""
    value = scope.value(type_, depth)
    if isinstance(type_, NumType):
        return scope.assign(scope.define(type_, value.nan_width or None), value)
    variable = scope.define(RefType(type_.heap) if scope.choices.chance(0.5) else type_)
    variable.never_null = not type_.nullable
    return scope.assign(variable, value)


def _define(scope: Scope) -> Code:
    type_ = scope.types.value_type()
    if not scope.swarm.is_terse or not scope.choices.chance(0.4):
        return define(scope, type_)
    if is_defaultable(type_) and scope.choices.chance(0.4):  # it keeps the value that every local starts with
        scope.define(type_)
        return []
    return define(scope, type_, 0)


def updated(scope: Scope, variable: Variable) -> Expr:
    """A next value for a variable, often made from the present one."""
    if isinstance(variable.type, RefType):
        return scope.value(RefType(variable.type.heap, not variable.never_null and variable.type.nullable))
    opcodes = [
        opcode for opcode in scope.swarm.opcodes_of[variable.type] if opcode.row.params[0] is variable.type
    ]
    if opcodes and scope.choices.chance(0.7):
        return compute(scope, scope.choices.pick(opcodes), 2, read(variable))
    return scope.value(variable.type)


def _update(scope: Scope) -> Code | None:
    writable = [each for each in scope.variables if each.writable]
    if not writable:
        return None
    variable = scope.choices.pick(writable)
    is_copy = scope.swarm.is_terse and isinstance(variable.type, NumType) and scope.choices.chance(0.35)
    code = scope.assign(variable, scope.value(variable.type, 0) if is_copy else updated(scope, variable))
    variable.unobserved = True
    return code


def _exchange(scope: Scope) -> Code | None:
    """Moves values around among locals, which in a loop makes a parallel move of block arguments."""
    type_ = scope.choices.pick(scope.swarm.types)
    alike = [each for each in scope.variables if each.writable and each.type is type_]
    ring = scope.choices.sample([each for each in alike if each.nan_width == alike[0].nan_width], 3)
    if len(ring) < 2:
        return None
    scope.spend(2 * len(ring))
    code = scope.flatten(*map(read, ring))
    for each in ring:
        each.unobserved = True
    return code + [scope.access("local.set", each) for each in reversed(ring[1:] + ring[:1])]


def _tee(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    """Overwrites a local whose old value may still be on the stack."""
    fitting = [each for each in scope.variables if each.writable and each.type is type_]
    if not fitting or isinstance(type_, RefType):
        return None
    variable = scope.choices.pick(fitting)
    value = scope.fit(scope.operand(type_, depth), variable.nan_width)
    return Expr(type_, (value,), (scope.access("local.tee", variable),), value.nan_width)


def _global(scope: Scope, type_: ValType, *, mutable: bool) -> GlobalPlan:
    draft = scope.draft
    fitting = [each for each in draft.state if each.type == type_ and each.mutable >= mutable]
    if fitting and (len(draft.state) >= _MOST_GLOBALS or scope.choices.chance(0.8)):
        return scope.choices.pick(fitting)
    mutable = mutable or scope.choices.chance(0.7)
    exported = (
        mutable
        and isinstance(type_, NumType)
        and scope.swarm.shares_globals
        and not scope.swarm.keeps_private
    )
    earlier = [each for each in draft.state if each.type == type_ and not each.mutable]
    if earlier and "gc" in scope.swarm.features:
        init: tuple[Instr, ...] = (instr("global.get", earlier[0].index),)
    else:
        init = constant_expression(draft, type_)
    draft.state.append(
        GlobalPlan(
            draft.add_global(type_, init, mutable=mutable, exported=exported), type_, mutable, exported
        )
    )
    return draft.state[-1]


def global_value(scope: Scope, type_: ValType, depth: int) -> Expr:
    return node(type_, instr("global.get", _global(scope, type_, mutable=False).index))


def _set_global(scope: Scope) -> Code:
    mutable = [each.type for each in scope.draft.state if each.mutable]
    type_ = scope.choices.pick(mutable) if mutable and scope.choices.chance(0.6) else scope.types.value_type()
    return scope.perform(
        instr("global.set", _global(scope, type_, mutable=True).index), scope.passed(type_, 3)
    )


def _atomic_global(scope: Scope) -> Code | None:
    choices, draft = scope.choices, scope.draft
    row, type_ = choices.pick(ATOMIC_GLOBALS), choices.pick((I32, I64))
    if not scope.swarm.has(row.name):
        return None
    index = _global(scope, type_, mutable=True).index
    if (
        len(draft.globals[index].init) == 1
        and draft.globals[index].init[0].op.regular
        and choices.chance(0.2)
    ):
        draft.globals[index] = replace(draft.globals[index], shared=True)
    operands = [] if row.name.endswith("get") else [scope.closed(type_)]
    if row.name.endswith("cmpxchg"):
        operands.insert(
            0, node(type_, instr("global.get", index)) if choices.chance(0.5) else scope.closed(type_)
        )
    access = Instr(row, (choices.below(2), index))
    return (
        scope.perform(access, *operands)
        if row.name.endswith("set")
        else observe(scope, node(type_, access, *operands))
    )


def _kept_on_stack(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    """A value that waits on the operand stack while other code runs."""
    if not scope.has_room:
        return None
    value = scope.operand(type_, depth + 1 if isinstance(type_, RefType) and depth == 1 else depth)
    with scope.inside():
        return Expr(value.type, (value,), sequence(scope, 1), value.nan_width)


def _crowd(scope: Scope) -> Code | None:
    """More live values than a processor has registers, across a statement."""
    if not scope.has_room or scope.repeats > 4 or scope.budget < 30:
        return None
    choices = scope.choices
    kinds = [scope.types.value_type() for _ in range(2)]
    types = [choices.pick(kinds) for _ in range(choices.between(6, 20))]
    code = scope.flatten(*(scope.passed(type_, choices.pick((1, 2, 2))) for type_ in types))
    with scope.inside():
        return code + sequence(scope, 2) + consume(scope, types)


def _beneath(scope: Scope) -> Code | None:
    """A few values wait under a statement. To a one-pass compiler they are literals, locals or registers."""
    if not scope.has_room:
        return None
    types = [scope.types.value_type() for _ in range(scope.choices.pick((1, 1, 2, 3)))]
    code = scope.flatten(*(scope.passed(type_, scope.choices.pick((1, 1, 2))) for type_ in types))
    with scope.inside():
        return code + sequence(scope, 1) + observe_stack(scope, types)


def _drop(scope: Scope) -> Code | None:
    if not scope.choices.chance(0.3):
        return None
    return (
        scope.perform(instr("drop"), scope.value(scope.types.value_type(), 1))
        if scope.choices.chance(0.6)
        else [instr("nop")]
    )


VALUES = (
    ValueRule(Topic.GLOBALS, global_value, 2, references=True),
    ValueRule(Topic.BRANCHES, _tee, 1),
    ValueRule(Topic.BRANCHES, _kept_on_stack, 1, references=True),
    ValueRule(Topic.PRESSURE, _kept_on_stack, 2, references=True),
)
STATEMENTS = (
    StatementRule(Topic.VARIABLES, _define, 3),
    StatementRule(Topic.VARIABLES, _update, 3),
    StatementRule(Topic.VARIABLES, _drop, 1),
    StatementRule(Topic.LOOPS, _exchange, 1),
    StatementRule(Topic.GLOBALS, _set_global, 3),
    StatementRule(Topic.ATOMICS, _atomic_global, 8, "global.atomic.get"),
    StatementRule(Topic.PRESSURE, _crowd, 2),
    StatementRule(Topic.PRESSURE, _beneath, 3),
)
