"""Shows values to the outside, in varied places, and strings statements together."""

from collections.abc import Iterable, Sequence

from difftest.generators.wasm.catalog import WHOLE_STORES
from difftest.generators.wasm.digest import digest
from difftest.generators.wasm.expressions import (
    Code,
    Expr,
    Variable,
    constant,
    numeric_type,
    op,
    read,
    result_of,
)
from difftest.generators.wasm.numeric import as_integer, mix
from difftest.generators.wasm.scope import Scope
from difftest.generators.wasm.swarm import Sink
from difftest.ir.wasm import I64, ExternKind, RefType, ValType, instr

_MOST_EXPORTED_GLOBALS = 6  # an oracle reads each of them after every call


def observe(scope: Scope, value: Expr, *, is_whole: bool = False) -> Code:
    """`is_whole` is for an array that may be empty, or any of whose elements may matter."""
    if isinstance(value.type, RefType):
        value = digest(scope, value, is_whole=is_whole)
    sink = scope.choices.pick(scope.swarm.sinks)
    if sink is Sink.LOCAL:
        return _add_to_local_checksum(scope, value)
    printer = scope.draft.printers.get(numeric_type(value))
    if sink is Sink.HOST and printer is not None and scope.repeats <= 4 and scope.choices.chance(0.5):
        scope.spend(1)
        return scope.perform(instr("call", printer), value)
    if scope.swarm.shares_globals and (
        sink is Sink.CHECKSUM or (scope.repeats > 1 and scope.choices.chance(0.8))
    ):
        return _add_to_checksum(scope, value)
    return show(scope, value, prefer_global=sink is Sink.GLOBAL)


def show(scope: Scope, value: Expr, *, prefer_global: bool) -> Code:
    """Writes a number to a place of its own. Nothing reads that place, so any of its bits may be open."""
    draft, type_ = scope.draft, numeric_type(value)
    scope.spend(2)
    if (
        prefer_global
        and scope.swarm.shares_globals
        and sum(each.kind is ExternKind.GLOBAL for each in draft.exports) < _MOST_EXPORTED_GLOBALS
    ):
        index = draft.add_global(type_, (instr(f"{type_}.const", 0),), exported=True)
        return scope.perform(instr("global.set", index), value)
    address, store = draft.slot(WHOLE_STORES[type_])
    return [address, *scope.flatten(value), store]


def _add_to_checksum(scope: Scope, value: Expr) -> Code:
    draft = scope.draft
    if draft.checksum is None:
        draft.checksum = draft.add_global(I64, (instr("i64.const", 0),), exported=True)
    scope.spend(6)
    # The value comes first, since computing it may add to the checksum too.
    number = as_integer(scope, value)
    kept = Variable(number.type)
    total = mix(scope, Expr(I64, code=(instr("global.get", draft.checksum),)), read(kept))
    return scope.assign(kept, number) + scope.perform(instr("global.set", draft.checksum), total)


def _add_to_local_checksum(scope: Scope, value: Expr) -> Code:
    scope.checksum = scope.checksum or Variable(I64)
    scope.spend(5)
    number = as_integer(scope, value)
    wide = number if number.type is I64 else op("i64.extend_i32_u", number)
    stir, join = scope.swarm.mixers
    return scope.assign(scope.checksum, op(join, wide, op(stir, read(scope.checksum), constant(I64, 7))))


def show_checksum(scope: Scope) -> Code:
    """The last thing that a function observes."""
    return show(scope, read(scope.checksum), prefer_global=True) if scope.checksum else []


def observe_variables(scope: Scope, variables: Iterable[Variable]) -> Code:
    """Those whose last value nothing has read, and some of the others that were written."""
    wanted = [each for each in variables if each.unobserved or (each.writable and scope.choices.chance(0.4))]
    return [part for each in wanted for part in observe(scope, read(each))]


def sequence(scope: Scope, count: int | None = None) -> Code:
    """A few statements, at the start of a block."""
    known = len(scope.variables)
    code = scope.statement()
    for _ in range((count or scope.choices.pick((1, 1, 2, 3))) - 1):
        if scope.budget > 0:
            code += scope.statement()
    return code + observe_variables(
        scope, (each for each in scope.variables[known:] if isinstance(each.type, RefType))
    )


def receive(scope: Scope, types: Iterable[ValType]) -> tuple[Code, list[Variable]]:
    """Takes values from the stack into new variables."""
    variables = [scope.define(type_) for type_ in types]
    scope.spend(len(variables))
    return [scope.access("local.set", each) for each in reversed(variables)], variables


def consume(scope: Scope, types: Iterable[ValType]) -> Code:
    """Takes values from the stack. Numbers stay for later code to use, and references are observed now."""
    code, variables = receive(scope, types)
    for each in variables:
        if isinstance(each.type, RefType):
            scope.variables.remove(each)
            code += observe(scope, read(each))
    return code


def observe_stack(scope: Scope, types: Sequence[ValType]) -> Code:
    """Takes values from the stack, and observes them all now.

    A reference goes straight to its digest: a local would tell the engine's collector of it once more.
    """
    code: Code = []
    for type_ in reversed(types):
        top = result_of(type_, [])
        number = digest(scope, top) if isinstance(type_, RefType) else top
        kept = Variable(number.type, number.nan_width)
        code += scope.assign(kept, number) + observe(scope, read(kept))
    return code
