"""References that must survive a garbage collection."""

from difftest.generators.wasm.expressions import Code, Expr, Variable, constant, i32, op, read
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.objects import (
    fresh,
)
from difftest.generators.wasm.observe import observe, observe_stack
from difftest.generators.wasm.rules.exceptions import can_catch, catching_all
from difftest.generators.wasm.rules.rule import StatementRule, ValueRule
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import (
    I32,
    I64,
    ArrayType,
    Field,
    FuncType,
    Heap,
    HeapType,
    Label,
    RefType,
    ValType,
    block,
    instr,
)

_HELPER = "litter"
_WORDS = ArrayType(Field(I64, mutable=True))
_LITTER_ELEMENTS = 1 << 12  # of eight bytes each
_ARRAYS_PER_HEAP = 36  # a little over 1 MiB, so that each freed byte is used again
_STEPS_PER_HEAP = 600
_SMALL_OBJECTS = 1200  # a deferred collector runs when code has read 500 or 1,000 references


def _litter(scope: Scope, arrays: int) -> Code:
    """A call that allocates arrays, and keeps none for long."""
    draft = scope.draft
    if _HELPER not in draft.helpers:
        draft.helpers[_HELPER] = draft.reserve_function()
        _write_litter(Scope(draft, scope.grammar, (), 0), draft.helpers[_HELPER])
    return scope.perform(instr("call", draft.helpers[_HELPER]), i32(arrays))


def _collect(scope: Scope) -> Code:
    """Fills a small heap once, or twice for a collector that frees late."""
    if Topic.SMALL_LITTER in scope.swarm.topics:
        scope.draft.heaps_to_fill = 0
        return _litter(scope, _SMALL_OBJECTS)
    heaps = scope.choices.between(1, scope.draft.heaps_to_fill)
    scope.draft.heaps_to_fill -= heaps
    scope.cost += _STEPS_PER_HEAP * heaps
    return _litter(scope, _ARRAYS_PER_HEAP * heaps)


def _write_litter(scope: Scope, index: int) -> None:
    words = scope.types.private(_WORDS)
    left, again = scope.add_param(I32), Label()
    body: Code = []
    if Topic.SMALL_LITTER in scope.swarm.topics:
        latest = scope.draft.add_global(RefType(words), (instr("ref.null", words),))
        body += _array(scope, words, op("i32.and", read(left), i32(7)))
        body += instr("global.set", latest), instr("global.get", latest), instr("drop")
    else:
        for length in (_LITTER_ELEMENTS, 1, scope.choices.between(2, 8)):
            body += garbage(scope, i32(length))
    body += scope.assign(left, op("i32.sub", read(left), i32(1)))
    body += scope.perform(instr("br_if", again), read(left))
    scope.finish(index, [block("loop", again, FuncType(), body)])


def garbage(scope: Scope, words: Expr) -> Code:
    return [*_array(scope, scope.types.private(_WORDS), words), instr("drop")]


def _array(scope: Scope, type_: int, length: Expr) -> Code:
    return scope.perform(instr("array.new", type_), constant(I64, scope.choices.bits(64)), length)


def may_collect(scope: Scope) -> bool:
    return scope.is_export and scope.repeats == 1 and scope.draft.heaps_to_fill > 0


def newborn(scope: Scope, count: int) -> list[Expr]:
    """References that alone keep their objects alive. Each way to get one must tell the collector of it."""
    choices, types, values = scope.choices, scope.types, []
    rules = choices.sample(dict.fromkeys(scope.grammar.references), choices.pick((0, 2, 4, 20)))
    heaps: list[HeapType] = [*types.structs, *types.arrays, Heap.ANY, Heap.EXTERN] if types.structs else []
    heaps += [Heap.EXN] * types.holds_exceptions
    outer, scope.prefers_fresh = scope.prefers_fresh, True
    for _ in range(count):
        heap = choices.pick(heaps)
        type_ = RefType(heap, types.is_always_nullable(heap) or choices.chance(0.5))
        made = choices.pick(rules)(scope, type_, 1) if rules and choices.chance(0.8) else None
        values.append(made or fresh(scope, type_, choices.below(2)))
    scope.prefers_fresh = outer
    return values


def _survivors(scope: Scope) -> Code | None:
    """References that are only on the operand stack, or in locals, during a collection."""
    if not may_collect(scope):
        return None
    choices, collect = scope.choices, _collect(scope)
    values = newborn(scope, choices.pick((2, 6, 10, 14)))
    # With garbage next to it, an object that is wrongly freed leaves a hole that is soon filled.
    code = [part for value in values for part in scope.flatten(value) + _litter(scope, 1)]
    types = [value.type for value in values]
    if can_catch(scope) and choices.chance(0.4):  # a call that may throw is a branch too
        collect = catching_all(scope, collect.copy)
    if not choices.chance(0.25):
        return code + collect + observe_stack(scope, types)
    kept = [Variable(type_) for type_ in reversed(types)]
    code += [scope.access("local.set", each) for each in kept] + collect
    return code + [part for each in kept for part in observe(scope, read(each))]


def _survivor(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    if not may_collect(scope):
        return None
    collect = _collect(scope)
    value = scope.value(type_, depth - scope.choices.below(2))
    return Expr(value.type, (value,), collect, value.nan_width)


VALUES = (ValueRule(Topic.COLLECTION, _survivor, 2, numbers=(), references=True),)
STATEMENTS = (StatementRule(Topic.COLLECTION, _survivors, 48),)
