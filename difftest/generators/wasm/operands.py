"""Operands with a purpose: numbers that a compiler cannot see, conditions, and ranges at an edge."""

from difftest.generators.wasm.catalog import COMPARISONS, VECTOR_TESTS
from difftest.generators.wasm.expressions import Expr, Variable, constant, i32, op, read
from difftest.generators.wasm.numeric import apply, compute
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import I32, I64, V128, NumType, instr

RARE_TURNS = 8  # each rare path of an export is taken by one call in so many


def opaque(scope: Scope, type_: NumType, number: int) -> Expr:
    """A number that we know, and that an engine learns only at run time."""
    return Expr(type_, code=(instr("global.get", scope.draft.hidden(type_, number)),))


def known(scope: Scope, type_: NumType, number: int) -> Expr:
    scope.spend(1)
    return (
        opaque(scope, type_, number)
        if scope.choices.chance(scope.swarm.opaque_chance)
        else constant(type_, number)
    )


def masked(scope: Scope, type_: NumType, mask: int) -> Expr:
    """A number that changes from call to call."""
    scope.spend(2)
    source = changing(scope, type_) if scope.choices.chance(0.7) else scope.closed(type_)
    return op(f"{type_}.and", source, constant(type_, mask))


def changing(scope: Scope, type_: NumType) -> Expr:
    """An integer that is not a literal."""
    if scope.is_export and scope.choices.chance(0.3):
        return read(turn(scope)) if type_ is I32 else op("i64.extend_i32_u", read(turn(scope)))
    return scope.grammar.changing(scope, type_, None)


def index_below(scope: Scope, type_: NumType, limit: int) -> Expr:
    """An index in bounds, unless the scope dares to pass them."""
    choices = scope.choices
    if scope.dare():
        return known(scope, type_, beyond(scope, type_, limit))
    if limit > 1 and choices.chance(0.5):
        if limit & limit - 1:
            return op(f"{type_}.rem_u", changing(scope, type_), constant(type_, limit))
        return masked(scope, type_, limit - 1)
    return known(scope, type_, choices.pick((0, limit - 1, choices.below(limit))))


def beyond(scope: Scope, type_: NumType, limit: int) -> int:
    """The limit itself, or a number that is below it only if it is read as signed or cut short."""
    wrapping = (1 << 32, (1 << 32) + 1, 1 << 61) if type_ is I64 else (1 << 30, 1 << 29)
    return scope.choices.pick((limit, limit, limit, limit + 1, -1, 1 << type_.bits - 1, *wrapping))


def spans(scope: Scope, *limits: int) -> tuple[list[int], int]:
    """A start within each limit, and a count that fits them all: often only just."""
    choices, most = scope.choices, min(limits)
    count = choices.pick((most, 0, min(1, most), *(choices.between(0, most) for _ in range(5))))
    starts = [choices.pick((limit - count, 0, choices.between(0, limit - count))) for limit in limits]
    if scope.dare():
        which = choices.below(len(limits))
        if choices.chance(0.3):
            count = choices.pick((-1, -starts[which], 1 << 31, 1 << 30, 1 << 29))
        else:
            starts[which] = choices.pick((limits[which] - count + 1,) * 3 + (-1, -count, 1 << 31))
    return starts, count


def turn(scope: Scope) -> Variable:
    if scope.turn is None:
        scope.turn = scope.add_param(I32, private=True)
    return scope.turn


def rarely(scope: Scope) -> Expr:
    """A condition that holds in few calls."""
    scope.spend(3)
    if not scope.is_export:
        return op("i32.eq", masked(scope, I32, 3), i32(scope.choices.below(4)))
    scope.rare_turns += 1
    place = op("i32.and", read(turn(scope)), i32(RARE_TURNS - 1))
    return op("i32.eq", place, i32(scope.rare_turns % RARE_TURNS))


def condition(scope: Scope, depth: int = 2) -> Expr:
    """A condition that is likely to go both ways."""
    choices = scope.choices
    kind, type_ = choices.below(10), choices.pick(scope.swarm.types)
    if scope.swarm.is_terse and choices.chance(0.08):
        return i32(choices.below(2))
    if kind < 3:
        return masked(scope, I32, choices.pick((1, 2, 4)))
    if kind == 3:
        return scope.operand(I32, depth)
    opcode = choices.pick(COMPARISONS[type_])
    if not scope.swarm.has(opcode.row.name):
        return changing(scope, I32)
    test = compute(scope, opcode, max(depth - 1, 1))
    if type_ is V128:
        test = apply(scope, choices.pick(VECTOR_TESTS), [test])
    return op("i32.eqz", test) if choices.chance(0.1) else test
