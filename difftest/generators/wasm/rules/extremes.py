"""Counts far beyond the usual: of operators in a chain, parameters, results, locals, operands and blocks."""

from difftest.generators.wasm.expressions import (
    Code,
    Expr,
    Variable,
    constant,
    i32,
    op,
    passed_nan_width,
    read,
    select,
)
from difftest.generators.wasm.functions import DEEPEST_HELPER
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import apply, compute, convert, literal
from difftest.generators.wasm.observe import observe, observe_stack, sequence
from difftest.generators.wasm.operands import changing, condition
from difftest.generators.wasm.rules.exceptions import can_catch, catching_all
from difftest.generators.wasm.rules.rule import StatementRule
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import I32, I64, FuncType, Label, NumType, ValType, block, instr

# Around the sizes of register files, of small encodings and of a host's pages; and wasmparser's limits.
_COUNTS = (12, 17, 24, 33, 33, 48, 65, 65, 130, 260)
_RARE_COUNTS = (520, 1000)
_PADDINGS = (130, 520, 1100, 4200, 9000)


def _count(scope: Scope) -> int | None:
    """None if the function has had enough."""
    if scope.repeats > 1 or scope.budget <= 0 or scope.nesting > 1:
        return None
    count = scope.choices.pick(_RARE_COUNTS if scope.choices.chance(0.04) else _COUNTS)
    scope.spend(count)
    return count


def _link(scope: Scope, variable: Variable) -> Code:
    """The variable's next value, from one operator. It may be both operands, so that paths double."""
    choices, type_ = scope.choices, variable.type
    assert isinstance(type_, NumType)
    opcodes = [
        it for it in scope.swarm.opcodes_of[type_] if it.row.params[0] is type_ and not it.row.can_trap
    ]
    if not opcodes or choices.chance(0.15):
        there = convert(scope, read(variable), choices.pick(scope.swarm.types))
        if there.type is type_ and scope.swarm.has("select"):
            return scope.assign(variable, select(there, literal(scope, type_), condition(scope, 1)))
        return scope.assign(variable, convert(scope, there, type_))
    opcode = choices.pick(opcodes)
    if set(opcode.row.params) == {type_} and choices.chance(0.3):
        return scope.assign(variable, apply(scope, opcode, [read(variable)] * len(opcode.row.params)))
    return scope.assign(variable, compute(scope, opcode, 1, read(variable)))


def _chain(scope: Scope) -> Code | None:
    if not (count := _count(scope)):
        return None
    type_ = scope.choices.pick(scope.swarm.types)
    variable = Variable(type_, passed_nan_width(type_))
    code = scope.assign(variable, scope.grammar.changing(scope, type_, None))
    links = [part for _ in range(scope.choices.pick((1, 1, 2, 3))) for part in _link(scope, variable)]
    code += [part for _ in range(min(count, 4000 // len(links))) for part in scope.copy(links)]
    return code + observe(scope, read(variable))


def _types(scope: Scope, count: int) -> list[ValType]:
    few = [scope.types.value_type() for _ in range(scope.choices.pick((1, 2, 4)))]
    return [scope.choices.pick(few) for _ in range(count)]


def _values(scope: Scope, types: list[ValType]) -> list[Expr]:
    return [scope.passed(type_, 1) for type_ in types]


def _observed(scope: Scope, types: list[ValType]) -> Code:
    """Takes them from the stack. Of very many, only some are looked at."""
    chance = min(1.0, 30 / max(len(types), 1))
    parts = (
        observe_stack(scope, [it]) if scope.choices.chance(chance) else [instr("drop")]
        for it in reversed(types)
    )
    return [node for part in parts for node in part]


def _forwarder(scope: Scope, params: list[ValType], results: list[ValType], onwards: int) -> int:
    """A function that gives some of its parameters, itself or through so many more with other parameters."""
    choices, inner = scope.choices, Scope(scope.draft, scope.grammar, tuple(results), 0)
    inner.is_leaf, inner.call_depth = True, DEEPEST_HELPER
    by_type: dict[ValType, list[Variable]] = {}
    for type_ in params:
        by_type.setdefault(type_, []).append(inner.add_param(type_, private=True))

    def passing(types: list[ValType]) -> Code:
        return inner.flatten(*(read(choices.pick(by_type[it])) for it in types))

    if onwards:
        others = [
            *by_type,
            *(choices.pick(params) for _ in range(choices.pick((0, 9, len(params), 2 * len(params))))),
        ][:1000]
        name = "return_call" if scope.swarm.has("return_call") and choices.chance(0.8) else "call"
        body = [*passing(others), instr(name, _forwarder(scope, others, results, onwards - 1))]
    else:
        body = passing(results)
    index = scope.draft.reserve_function()
    inner.finish(index, body)
    return index


def _wide_call(scope: Scope) -> Code | None:
    if not (count := _count(scope)):
        return None
    choices, params = scope.choices, _types(scope, count if scope.choices.chance(0.8) else 2)
    results = [
        choices.pick(params)
        for _ in range(choices.pick((1, 3, count)) if "multi_value" in scope.swarm.features else 1)
    ]
    callee = _forwarder(scope, params, results, choices.below(3))

    def call() -> Code:
        return scope.perform(instr("call", callee), *_values(scope, params)) + _observed(scope, results)

    return catching_all(scope, call) if can_catch(scope) and choices.chance(0.4) else call()


def _many_live(scope: Scope) -> Code | None:
    """On the operand stack or in locals, across a statement. Unused locals may push them far out."""
    if not (count := _count(scope)):
        return None
    choices, types = scope.choices, _types(scope, count)
    if choices.chance(0.4):
        scope.padding = (choices.pick(scope.swarm.types),) * choices.pick(_PADDINGS)
    code = scope.flatten(*_values(scope, types))
    kept = [Variable(it, passed_nan_width(it)) for it in types] if choices.chance(0.5) else []
    code += [scope.access("local.set", it) for it in reversed(kept)]
    with scope.inside():
        code += sequence(scope, 1)
    return code + scope.flatten(*map(read, kept)) + _observed(scope, types)


def _deep_blocks(scope: Scope) -> Code | None:
    """One `br_table` leaves any number of them, and each that it stays in adds to a number."""
    if not (count := _count(scope)):
        return None
    choices, total, labels = scope.choices, Variable(I64), [Label() for _ in range(count)]
    entries = tuple(
        labels if choices.chance(0.5) else (choices.pick(labels) for _ in range(choices.pick(_COUNTS)))
    )
    index = op("i32.rem_u", changing(scope, I32), i32(len(entries) + 2))
    code = scope.perform(instr("br_table", entries, choices.pick(labels)), index)
    wrapper = choices.pick(
        ("", "", "loop", "try_table" if scope.swarm.has("try_table") and not scope.swarm.has("try") else "")
    )
    for position, label in enumerate(labels):
        code = [block(wrapper, Label(), FuncType(), code)] if wrapper and position < 100 else code
        code = [block("block", label, FuncType(), code)]
        code += scope.assign(total, op("i64.add", read(total), constant(I64, position + 1)))
    return code + observe(scope, read(total))


STATEMENTS = (
    StatementRule(Topic.EXTREMES, _chain, 4),
    StatementRule(Topic.EXTREMES, _wide_call, 4, "call"),
    StatementRule(Topic.EXTREMES, _many_live, 2),
    StatementRule(Topic.EXTREMES, _deep_blocks, 1, "br_table i32.rem_u"),
)
