"""A value that has only a few low bits, and uses that widen, mask, compare or narrow it at that width."""

from difftest.generators.wasm.addresses import address
from difftest.generators.wasm.catalog import ATOMICS, COMPARISONS, LOADS_OF, OPCODES, STORES_OF, WHOLE_LOADS
from difftest.generators.wasm.expressions import Code, Expr, Variable, constant, numeric_type, op, read
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import apply, compute, convert
from difftest.generators.wasm.observe import observe
from difftest.generators.wasm.operands import changing, condition, known
from difftest.generators.wasm.rules.control import when
from difftest.generators.wasm.rules.rule import StatementRule
from difftest.generators.wasm.scope import Scope
from difftest.ir.numerics.integers import ones
from difftest.ir.wasm import I32, I64, Family, Instr, NumType, Operator

_STEPS = ("add", "sub", "mul", "and", "or", "xor", "shl", "shr_u", "shr_s", "rotl", "div_u", "rem_u", "rem_s")
_LOADS = [*LOADS_OF[I32], *LOADS_OF[I64], *(row for row in ATOMICS if row.family is Family.LOAD)]


def _width(scope: Scope, type_: NumType) -> int:
    return scope.choices.pick((8, 16, 32) if type_ is I64 else (8, 16))


def _allowed(scope: Scope, rows: list[Operator], type_: NumType, width: int) -> Operator | None:
    fitting = [
        it for it in rows if it.name.startswith(type_) and it.access * 8 == width and scope.swarm.has(it.name)
    ]
    return scope.choices.pick(fitting) if fitting else None


def _narrow(scope: Scope, type_: NumType, width: int) -> Expr:
    kind = scope.choices.below(8)
    if kind < 5 and (row := _allowed(scope, _LOADS, type_, width)):
        base, memarg = address(scope, row)
        return op(row.name, base, args=(memarg,))
    if kind == 5 and type_ is I32:
        return condition(scope)
    if kind == 6 and type_ is I64:
        return _applied(
            scope, scope.choices.pick(("i64.extend_i32_u", "i64.extend_i32_s")), _narrow(scope, I32, 16)
        )
    return _resized(scope, changing(scope, type_), width)


def _applied(scope: Scope, name: str, value: Expr, *others: Expr) -> Expr:
    scope.spend(2)
    if scope.swarm.has(name):
        return apply(scope, OPCODES[name], [value, *others])
    return convert(scope, value, OPCODES[name].row.results[0])


def _resized(scope: Scope, value: Expr, width: int) -> Expr:
    """By an extension, a mask or two shifts."""
    choices, type_ = scope.choices, numeric_type(value)
    kind, spare = choices.below(6), type_.bits - width
    if kind < 2:
        return _applied(scope, f"{type_}.extend{width}_s", value)
    if kind < 4:
        return _applied(
            scope, f"{type_}.and", value, constant(type_, ones(width + choices.pick((0, 0, 0, -1, 1))))
        )
    raised = _applied(scope, f"{type_}.shl", value, constant(type_, spare))
    back = constant(type_, spare + choices.pick((0, 0, 0, 0, 1, -1, type_.bits)))
    return _applied(scope, f"{type_}.shr_{'s' if choices.chance(0.75) else 'u'}", raised, back)


def _edge(scope: Scope, type_: NumType, width: int) -> Expr:
    edge = scope.choices.pick((1 << width, 1 << width - 1, -1 << width - 1, 0))
    return constant(type_, edge + scope.choices.pick((0, 0, -1, 1)))


def _stepped(scope: Scope, value: Expr, width: int) -> Expr:
    """One operator further, which may take it out of its width, or bring its upper bits down."""
    choices, type_ = scope.choices, numeric_type(value)
    opcode = OPCODES[f"{type_}.{choices.pick(_STEPS)}"]
    if not scope.swarm.has(opcode.row.name):
        return value
    if choices.chance(0.3):
        return compute(scope, opcode, 1, value)
    if opcode.is_shift:
        other = known(scope, type_, choices.between(1, width))
    else:
        other = _narrow(scope, type_, width) if choices.chance(0.3) else _edge(scope, type_, width)
    return _applied(scope, opcode.row.name, *((other, value) if choices.chance(0.15) else (value, other)))


def _used(scope: Scope, value: Expr, width: int) -> Expr:
    choices, type_ = scope.choices, numeric_type(value)
    for _ in range(choices.pick((0, 0, 1, 1, 1, 2))):
        value = _stepped(scope, value, width)
    kind, width = choices.below(10), width if choices.chance(0.8) else _width(scope, type_)
    if kind < 6:
        value = _resized(scope, value, width)
    if kind in (5, 6, 7):
        other = _edge(scope, type_, width) if choices.chance(0.7) else _narrow(scope, type_, width)
        return _applied(scope, choices.pick(COMPARISONS[type_]).row.name, value, other)
    if kind in (4, 8):
        names = ("i32.wrap_i64",) if type_ is I64 else ("i64.extend_i32_s", "i64.extend_i32_u")
        return _applied(scope, choices.pick(names), value)
    return value


def _shown(scope: Scope, value: Expr) -> Code:
    type_ = numeric_type(value)
    if scope.choices.chance(0.15) and (row := _allowed(scope, STORES_OF[type_], type_, _width(scope, type_))):
        before, store = scope.draft.slot(row)
        return [before, *scope.flatten(value), store]
    return observe(scope, value)


def _statement(scope: Scope) -> Code:
    """An optimiser also follows such a value through a local, and looks at all of that local's uses."""
    choices, type_ = scope.choices, scope.choices.pick((I32, I32, I64))
    width = _width(scope, type_)
    if choices.chance(0.3):
        return _shown(scope, _used(scope, _narrow(scope, type_, width), width))
    kept = Variable(type_)
    code = scope.assign(kept, _narrow(scope, type_, width))
    if choices.chance(0.25):
        code += when(scope, condition(scope), scope.assign(kept, _narrow(scope, type_, _width(scope, type_))))
    for _ in range(choices.pick((1, 1, 1, 1, 2, 3))):
        code += _shown(scope, _used(scope, read(kept), width))
    return code


def _reinterpreted(scope: Scope) -> Code | None:
    """A load that is read as another type, after a store that may have changed its place."""
    choices, type_ = scope.choices, scope.choices.pick((I32, I64))
    row, kept = (
        choices.pick(LOADS_OF[type_] if choices.chance(0.4) else [WHOLE_LOADS[type_]]),
        Variable(type_),
    )
    if not scope.swarm.has(row.name):
        return None
    base, memarg = address(scope, row)
    pointer = Variable(base.type)
    code = scope.assign(pointer, base) + scope.assign(kept, op(row.name, read(pointer), args=(memarg,)))
    if choices.chance(0.5) and (store := _allowed(scope, STORES_OF[type_], type_, row.access * 8)):
        code += scope.perform(Instr(store, (memarg,)), read(pointer), scope.closed(type_, 1))
    return code + observe(scope, _applied(scope, f"f{type_.bits}.reinterpret_{type_}", read(kept)))


STATEMENTS = (StatementRule(Topic.WIDTHS, _statement, 8), StatementRule(Topic.WIDTHS, _reinterpreted, 1))
