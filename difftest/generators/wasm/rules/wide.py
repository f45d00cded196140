"""Wide arithmetic: single operators, and the carry chains of multi-word numbers that it is meant for."""

from difftest.generators.wasm.expressions import Code, Expr, Variable, constant, op, read
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.observe import observe
from difftest.generators.wasm.operands import condition
from difftest.generators.wasm.rules.rule import StatementRule, ValueRule
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import I64, OPERATORS, Family, Instr, ValType, instr

_WIDE = [row for row in OPERATORS.values() if row.family is Family.WIDE]
_PRODUCTS = "i64.mul_wide_u", "i64.mul_wide_s"


def _upper_half(scope: Scope, low: Expr, depth: int) -> Expr:
    """Engines have rules for a number that is only an extended word or a flag."""
    kind = scope.choices.below(6)
    if kind < 2:
        return constant(I64, 0)
    if kind == 2:
        return op("i64.shr_s", low, constant(I64, 63))
    return scope.closed(I64, depth)


def _word(scope: Scope, depth: int) -> Expr:
    if scope.choices.chance(0.1):
        return op("i64.extend_i32_u", condition(scope, 1))
    return scope.closed(I64, depth)


def _operation(scope: Scope, depth: int) -> tuple[Instr, list[Expr]] | None:
    row = scope.choices.pick(_WIDE)
    if not scope.swarm.has(row.name):
        return None
    first = _word(scope, depth)
    words = first, first if scope.choices.chance(0.1) else _word(scope, depth)
    if row.name in _PRODUCTS:
        return Instr(row), [*words]
    return Instr(row), [half for low in words for half in (low, _upper_half(scope, low, depth))]


def _one_half(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    """The other is dead, or both are folded into one."""
    if not (found := _operation(scope, depth)):
        return None
    high = Variable(I64)
    match scope.choices.below(3):
        case 0:
            rest = [instr("drop")]
        case 1:
            rest = [scope.access("local.set", high), instr("drop"), scope.access("local.get", high)]
        case _:
            rest = [instr(scope.swarm.mixers[1])]
    return Expr(I64, found[1], (found[0], *rest))


def _into(scope: Scope, low: Variable, high: Variable, operation: Instr, *operands: Expr) -> Code:
    scope.spend(len(operands) + 3)
    return [*scope.perform(operation, *operands), *(scope.access("local.set", it) for it in (high, low))]


def _both_halves(scope: Scope) -> Code | None:
    if not (found := _operation(scope, 1)):
        return None
    low, high = Variable(I64), Variable(I64)
    code = _into(scope, low, high, found[0], *found[1])
    return code + observe(scope, read(low)) + observe(scope, read(high))


def _carry_chain(scope: Scope) -> Code | None:
    """Word by word: a sum, a difference, or a product that is added on. Each high half goes to the next."""
    choices, zero = scope.choices, constant(I64, 0)
    step = choices.pick(("i64.add128", "i64.add128", "i64.sub128"))
    product = choices.pick((None, None, *_PRODUCTS))
    if not all(scope.swarm.has(name) for name in (step, product) if name):
        return None
    carry, factor, words = Variable(I64), Variable(I64), [Variable(I64) for _ in range(choices.between(2, 4))]
    code = scope.assign(carry, zero if choices.chance(0.5) else _word(scope, 1))
    code += scope.assign(factor, _word(scope, 1)) if product else []
    for word in words:
        high = Variable(I64)
        if product:
            code += _into(scope, word, high, instr(product), _word(scope, 1), read(factor))
        else:
            code += _into(scope, word, high, instr(step), _word(scope, 1), zero, _word(scope, 1), zero)
        carried = op("i64.and", read(carry), constant(I64, 1)) if step == "i64.sub128" else read(carry)
        code += _into(scope, word, carry, instr(step), read(word), read(high), carried, zero)
    return code + [part for each in (*words, carry) for part in observe(scope, read(each))]


VALUES = (ValueRule(Topic.CARRIES, _one_half, 2, numbers=(I64,)),)
STATEMENTS = (StatementRule(Topic.CARRIES, _both_halves, 3), StatementRule(Topic.CARRIES, _carry_chain, 1))
