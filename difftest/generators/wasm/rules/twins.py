"""Code that is there twice, the same or nearly. An optimiser may share it only if nothing can tell."""

from difftest.generators.wasm.expressions import Code, Expr, node, select
from difftest.generators.wasm.functions import variation
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import apply
from difftest.generators.wasm.observe import observe, sequence
from difftest.generators.wasm.operands import condition, rarely
from difftest.generators.wasm.rules.control import when
from difftest.generators.wasm.rules.exceptions import can_catch, catching_all
from difftest.generators.wasm.rules.rule import StatementRule, ValueRule
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import I32, FuncType, Heap, Label, NumType, RefType, ValType, arm, block, instr


def _twin(scope: Scope, code: Code) -> Code:
    scope.spend(len(code))
    return scope.copy(code, variation(scope, code))


def _twin_values(scope: Scope, value: Expr) -> tuple[Expr, Expr]:
    code = scope.flatten(value)
    first, second = (Expr(value.type, (), each, value.nan_width) for each in (code, _twin(scope, code)))
    return first, second


def _same_operands(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    choices = scope.choices
    if not scope.has_room:
        return None
    opcodes = scope.swarm.opcodes_of[type_] if isinstance(type_, NumType) else []
    binary = [it for it in opcodes if len(it.row.params) == 2 and len(set(it.row.params)) == 1]
    if binary and choices.chance(0.4):
        opcode = choices.pick(binary)
        return apply(
            scope, opcode, _twin_values(scope, scope.value(opcode.row.params[0], depth - choices.below(2)))
        )
    with scope.inside():
        first, second = _twin_values(scope, scope.passed(type_, depth + choices.below(2)))
    if isinstance(type_, RefType) or not scope.swarm.has("select") or choices.chance(0.3):
        arms = scope.flatten(first), arm("else", scope.flatten(second))
        return node(type_, block("if", Label(), FuncType((), (type_,)), *arms), condition(scope))
    if type_ is I32 and choices.chance(0.5):  # one arm is the condition too
        one, other = choices.sample((first, scope.passed(I32, 1)), 2)
        return select(one, other, second)
    return select(first, second, condition(scope))


def _same_object(scope: Scope) -> Code | None:
    """Two allocations look alike and are not."""
    comparable = [it for it in scope.types.references if scope.types.is_below(it.heap, Heap.EQ)]
    if not comparable or not scope.has_room:
        return None
    with scope.inside():
        values = _twin_values(scope, scope.value(scope.choices.pick(comparable), 1))
    return observe(scope, node(I32, instr("ref.eq"), *values))


def _again(scope: Scope) -> Code | None:
    """A value or a statement comes again, after code that may change what it does."""
    if not scope.has_room:
        return None
    with scope.inside():
        if scope.choices.chance(0.7):
            values = _twin_values(scope, scope.value(scope.types.value_type(), 2))
            first, second = (observe(scope, value) for value in values)
        else:
            first = sequence(scope, 1)
            second = _twin(scope, first)
        between = sequence(scope, 1) if scope.choices.chance(0.8) else []
    return first + between + second


def _statements(scope: Scope, chance: float) -> Code:
    with scope.inside():
        return sequence(scope, 1) if scope.choices.chance(chance) else []


def _common_tails(scope: Scope) -> Code | None:
    """Paths that end alike before they meet: at the end of an `if` or a block, or on leaving the function."""
    if not scope.has_room:
        return None
    choices, kind = scope.choices, scope.choices.below(4)
    tail = _statements(scope, 1)
    if kind == 3:
        with scope.inside():
            leaving = instr("unreachable") if scope.risks and choices.chance(0.3) else instr("return")
            tail += scope.perform(leaving, *(scope.passed(type_, 1) for type_ in scope.results))
    first, second = _statements(scope, 0.6) + tail, _statements(scope, 0.6) + _twin(scope, tail)
    if kind < 2:
        return scope.perform(block("if", Label(), FuncType(), first, arm("else", second)), condition(scope))
    done = Label()
    early = (
        when(scope, rarely(scope), first)
        if kind == 3
        else when(scope, condition(scope), [*first, instr("br", done)])
    )
    if can_catch(scope) and choices.chance(0.5):  # only one of them is under a handler
        early = catching_all(scope, early.copy)
    return [
        block(
            "block", done, FuncType(), early + (when(scope, rarely(scope), second) if kind == 3 else second)
        )
    ]


VALUES = (ValueRule(Topic.TWINS, _same_operands, 1, references=True),)
STATEMENTS = (
    StatementRule(Topic.TWINS, _again, 3),
    StatementRule(Topic.TWINS, _common_tails, 3),
    StatementRule(Topic.TWINS, _same_object, 1, "ref.eq"),
)
