"""Reads and writes of a few cells, in an order that an optimiser may change only where nothing can tell."""

from difftest.generators.wasm import cells
from difftest.generators.wasm.catalog import COMPARISONS
from difftest.generators.wasm.draft import Cell
from difftest.generators.wasm.expressions import Code, Expr, constant, i32, node, op, passed_nan_width, read
from difftest.generators.wasm.functions import affordable, fill
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import compute, convert, literal
from difftest.generators.wasm.observe import observe, observe_stack, sequence, show_checksum
from difftest.generators.wasm.operands import condition, opaque, rarely
from difftest.generators.wasm.rules.control import leave, when
from difftest.generators.wasm.rules.rule import StatementRule, ValueRule
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import I32, V128, FuncType, Label, RefType, ValType, arm, block, instr

_STEPS_OF_A_FIRST_CALL = 40


def _next_value(scope: Scope, cell: Cell) -> Expr:
    """What it started with, a literal, something made from what it holds, or anything."""
    kind, type_ = scope.choices.below(8), cell.type
    if isinstance(type_, RefType) or (kind > 5 and cell.only is None):
        return scope.passed(type_)
    if cell.only is not None:
        return constant(type_, cell.only)
    if kind == 0 and cell.first is not None:
        return constant(type_, cell.first)
    opcodes = [it for it in scope.swarm.opcodes_of[type_] if it.row.params[0] is type_]
    if kind < 4 or not opcodes:
        return literal(scope, type_)
    changed = compute(scope, scope.choices.pick(opcodes), 1, cells.load(scope, cell))
    return scope.fit(changed, passed_nan_width(type_))


def _write(scope: Scope, cell: Cell | None = None) -> Code:
    cell = cell or _any_cell(scope)
    return cells.store(scope, cell, _next_value(scope, cell))


def _any_cell(scope: Scope) -> Cell:
    cell = cells.some_cell(scope)
    assert cell
    return cell


def _read(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    cell = cells.some_cell(scope, type_)
    return cells.load(scope, cell) if cell else None


def _show(scope: Scope) -> Code:
    return observe(scope, cells.load(scope, _any_cell(scope)))


def _writing_operand(scope: Scope, type_: ValType, depth: int) -> Expr:
    """It must stay in order with the other operands, and be computed even where its value is known."""
    value = scope.operand(type_, depth)
    if scope.choices.chance(0.5):
        return Expr(value.type, (value,), _write(scope), value.nan_width)
    body = _write(scope) + scope.flatten(scope.fit(value, passed_nan_width(type_)))
    return node(type_, block("block", Label(), FuncType((), (type_,)), body))


def _test_of(scope: Scope, cell: Cell) -> Expr:
    choices, value = scope.choices, cells.load(scope, cell)
    if isinstance(cell.type, RefType):
        return node(I32, instr("ref.is_null"), value)
    opcode = choices.pick(COMPARISONS[cell.type])
    if cell.type is not V128 and scope.swarm.has(opcode.row.name) and choices.chance(0.6):
        test = compute(scope, opcode, 1, value)
    else:
        test = convert(scope, value, I32)
    if choices.chance(0.2):
        return op(f"i32.{choices.pick(('and', 'or'))}", *choices.sample((test, condition(scope)), 2))
    return op("i32.eqz", test) if choices.chance(0.4) else test


def _guarded_write(scope: Scope) -> Code | None:
    """What a cell holds decides whether it, or another, is written."""
    if not scope.has_room:
        return None
    choices, cell = scope.choices, _any_cell(scope)
    test = _test_of(scope, cell)
    with scope.inside():
        then = _write(scope, cell if choices.chance(0.8) else None)
        then += sequence(scope, 1) if choices.chance(0.15) else []
        others = [arm("else", _write(scope))] if choices.chance(0.15) else []
    return scope.perform(block("if", Label(), FuncType(), then, *others), test)


def _around(scope: Scope) -> Code | None:
    """Two accesses of one cell, with something between them that may read it, write it, leave or trap."""
    if not scope.has_room:
        return None
    choices, cell = scope.choices, _any_cell(scope)
    reads_first, between = (
        choices.chance(0.4),
        choices.pick((leave, _dead_end, scope.grammar.take_risk, None, None)),
    )
    code = scope.flatten(cells.load(scope, cell)) if reads_first else _write(scope, cell)
    with scope.inside():
        code += (between and between(scope)) or sequence(scope, 1)
    code += _write(scope, cell) if choices.chance(0.5) else observe(scope, cells.load(scope, cell))
    if reads_first and choices.chance(0.3):  # it gets its old value back
        with scope.inside():
            kept = scope.define(cell.type)
            return [*code, scope.access("local.set", kept), *cells.store(scope, cell, read(kept))]
    return code + observe_stack(scope, [cell.type] * reads_first)


def _dead_end(scope: Scope) -> Code | None:
    """A path that traps, though all that a compiler can see of it is that it never comes back."""
    if not scope.is_export or not scope.risks or not scope.swarm.has("i32.div_u"):
        return None
    scope.risks -= 1
    again, trap = Label(), observe(scope, op("i32.div_u", i32(1), opaque(scope, I32, 0)))
    end = (
        block("loop", again, FuncType(), [instr("br", again)])
        if scope.choices.chance(0.6)
        else instr("unreachable")
    )
    others = [arm("else", _write(scope))] if scope.choices.chance(0.6) else []
    return scope.perform(block("if", Label(), FuncType(), [*trap, end], *others), rarely(scope))


def _add_once_functions(scope: Scope) -> None:
    """Each returns at once if its flag is set, and else sets it. So they may call one another in circles."""
    choices, draft = scope.choices, scope.draft
    for _ in range(choices.between(1, 4)):
        flag = draft.add_global(I32, (instr("i32.const", int(choices.chance(0.05))),))
        draft.once.append((draft.reserve_function(), flag))
    for index, flag in draft.once:
        inner = Scope(draft, scope.grammar, (), choices.pick((0, 0, 5, 12)))
        inner.is_leaf, inner.call_depth = True, 2
        guard = when(inner, node(I32, instr("global.get", flag)), [instr("return")])
        parts = [
            fill(inner),
            *([instr("call", it)] for it, _ in choices.sample(draft.once, choices.below(3))),
        ]
        parts += [_write(inner)] if choices.chance(0.5) else []
        body = [part for each in choices.sample(parts, len(parts)) for part in each]
        setting = instr("i32.const", choices.pick((1, 1, 1, 2, (1 << 32) - 1))), instr("global.set", flag)
        inner.finish(index, [*guard, *setting, *body, *show_checksum(inner)])


def _call_once(scope: Scope) -> Code | None:
    """Only an export clears a flag, or the calls might not end."""
    choices, draft = scope.choices, scope.draft
    if not draft.once and not scope.is_leaf:
        _add_once_functions(scope)
    if not draft.once or not affordable(scope, _STEPS_OF_A_FIRST_CALL):
        return None
    index, flag = choices.pick(draft.once)
    scope.spend(4)
    if scope.is_export and choices.chance(0.06):
        return scope.perform(instr("global.set", flag), choices.pick((i32(0), condition(scope))))
    if scope.is_export and choices.chance(0.06):
        return observe(scope, node(I32, instr("global.get", flag)))
    return (
        when(scope, condition(scope), [instr("call", index)])
        if choices.chance(0.3)
        else [instr("call", index)]
    )


VALUES = (
    ValueRule(Topic.EFFECTS, _read, 2, references=True),
    ValueRule(Topic.EFFECTS, _writing_operand, 1, references=True),
)
STATEMENTS = (
    StatementRule(Topic.EFFECTS, _write, 2),
    StatementRule(Topic.EFFECTS, _show, 1),
    StatementRule(Topic.EFFECTS, _guarded_write, 2),
    StatementRule(Topic.EFFECTS, _around, 2),
    StatementRule(Topic.ONCE, _call_once, 2, "call"),
)
