"""References that stay alive across places where a collector may run, and are looked at afterwards.

Each such place is cheap, so that they can stand anywhere: in loops, handlers and helpers. An engine that
collects whenever the host is entered does so at each.
"""

from difftest.generators.wasm import cells
from difftest.generators.wasm.expressions import Code, Expr, Variable, i32, node, read
from difftest.generators.wasm.functions import DEEPEST_HELPER, affordable
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.objects import field_value, fresh, non_null, null, reader
from difftest.generators.wasm.observe import observe, observe_stack, sequence
from difftest.generators.wasm.operands import condition, known
from difftest.generators.wasm.rules.collection import garbage, may_collect, newborn
from difftest.generators.wasm.rules.exceptions import can_catch, catching_all, throw_now
from difftest.generators.wasm.rules.loops import countdown
from difftest.generators.wasm.rules.rule import StatementRule
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import EXNREF, I32, FuncType, Label, RefType, arm, block, instr

_STEPS_PER_OBJECT = 10
_CHURN_STEPS = 8000


def _has_objects(scope: Scope) -> bool:
    return bool(scope.types.structs) or scope.types.holds_exceptions


def _pausing_function(scope: Scope, *, throws: bool) -> int:
    """It calls the host, and then allocates as many objects as it is told, over what was wrongly freed."""
    draft, name = scope.draft, "pause, then throw" if throws else "pause"
    if name not in draft.helpers:
        index = draft.helpers[name] = draft.reserve_function()
        inner = Scope(draft, scope.grammar, (), 0)
        inner.is_leaf, inner.call_depth = True, DEEPEST_HELPER
        count = read(inner.add_param(I32, private=True))
        if scope.types.structs:
            junk = garbage(inner, i32(scope.choices.below(3))) + garbage(
                inner, i32(scope.choices.between(2, 9))
            )
        else:
            junk = inner.perform(instr("drop"), fresh(inner, EXNREF, 0))
        body = [] if draft.pause is None else [instr("call", draft.pause)]
        inner.finish(index, body + countdown(inner, count, junk) + (throw_now(inner) if throws else []))
    return draft.helpers[name]


def _pause(scope: Scope) -> Code:
    choices, draft = scope.choices, scope.draft
    scope.spend(2)
    if not _has_objects(scope) or not scope.swarm.has("call"):
        return []
    if draft.pause is not None and (choices.chance(0.25) or not affordable(scope, 100)):
        return [instr("call", draft.pause)]
    count, is_caught = choices.pick((2, 4, 8)), can_catch(scope) and choices.chance(0.4)
    scope.cost += _STEPS_PER_OBJECT * count * scope.repeats
    function = _pausing_function(scope, throws=is_caught and choices.chance(0.5))
    code = scope.perform(instr("call", function), i32(count))
    return catching_all(scope, code.copy) if is_caught else code


def _references(scope: Scope) -> list[Variable]:
    return [it for it in scope.variables if isinstance(it.type, RefType)]


def _define(scope: Scope) -> Code | None:
    """Whether it lives to the end is left to chance, so that its place may be used again."""
    if not _has_objects(scope) or (scope.nesting and scope.choices.chance(0.6)):
        return None
    (value,) = newborn(scope, 1)
    assert isinstance(value.type, RefType)
    variable = scope.define(RefType(value.type.heap))
    variable.never_null, variable.unobserved = not value.type.nullable, scope.choices.chance(0.5)
    return scope.assign(variable, value)


def _renew(scope: Scope) -> Code | None:
    """A variable gets a new object, or that of another variable."""
    writable = [it for it in _references(scope) if it.writable]
    if not writable:
        return None
    variable = scope.choices.pick(writable)
    assert isinstance(variable.type, RefType)
    type_ = RefType(variable.type.heap, variable.type.nullable and not variable.never_null)
    value = (
        fresh(scope, type_, 0) if scope.choices.chance(0.7) else scope.value(type_, scope.choices.below(2))
    )
    variable.unobserved = True
    return scope.assign(variable, value)


def _use(scope: Scope) -> Code | None:
    variables = _references(scope)
    if not variables:
        return None
    pause = _pause(scope) if scope.choices.chance(0.4) else []
    return pause + observe(scope, read(scope.choices.pick(variables)))


def _across(scope: Scope) -> Code | None:
    """New objects wait on the operand stack while other code runs."""
    if not _has_objects(scope) or not scope.has_room:
        return None
    values = newborn(scope, scope.choices.pick((1, 1, 2, 3, 8 if scope.budget > 30 else 1)))
    code = scope.flatten(*values)
    with scope.inside():
        code += sequence(scope, 1) if scope.choices.chance(0.5) else []
    return code + _pause(scope) + observe_stack(scope, [value.type for value in values])


def _handed_over(scope: Scope) -> Code | None:
    """An object that only a cell keeps is read from it, and outlives what is written there next."""
    if not _has_objects(scope):
        return None
    (value,) = newborn(scope, 1)
    assert isinstance(value.type, RefType)
    type_ = RefType(value.type.heap)
    cell = next((it for it in scope.draft.cells if it.type == type_), None) or cells.new_cell(scope, type_)
    code = cells.store(scope, cell, value) + (_pause(scope) if scope.choices.chance(0.5) else [])
    code += scope.flatten(cells.load(scope, cell))
    if scope.choices.chance(0.3):  # it is first written over itself
        code += cells.store(scope, cell, cells.load(scope, cell))
    code += cells.store(
        scope, cell, null(scope.draft, type_.heap) if scope.choices.chance(0.6) else fresh(scope, type_, 0)
    )
    return code + _pause(scope) + observe_stack(scope, (type_,))


def _same_object(scope: Scope) -> Code | None:
    """A collector that moves an object must change every reference, or they differ and a write is lost."""
    choices, types = scope.choices, scope.types
    if not types.structs or not scope.has_room:
        return None
    index = choices.pick(list(types.structs))
    type_, kept = RefType(index), Variable(RefType(index))
    cell = next((it for it in scope.draft.cells if it.type == type_), None) or cells.new_cell(scope, type_)
    value = scope.value(non_null(index), choices.below(2))
    code = cells.store(scope, cell, Expr(type_, (value,), (scope.access("local.tee", kept),)))
    pause = _pause(scope)
    code += countdown(scope, known(scope, I32, 2), pause) if choices.chance(0.2) else pause
    mutable = [at for at, field in enumerate(types.structs[index].fields) if field.mutable]
    if not mutable or choices.chance(0.5):
        return code + observe(scope, node(I32, instr("ref.eq"), read(kept), cells.load(scope, cell)))
    position, (first, second) = (
        choices.pick(mutable),
        choices.sample((read(kept), cells.load(scope, cell)), 2),
    )
    field = types.structs[index].fields[position]
    code += scope.perform(instr("struct.set", index, position), first, field_value(scope, index, position, 0))
    return code + observe(
        scope, node(field.unpacked, instr(reader(scope, "struct", field), index, position), second)
    )


class _Lifetimes:
    """A few references around nested loops, branches and handlers. Each lives in its own part of them."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._choices = scope, scope.choices
        values = newborn(scope, self._choices.between(2, 4))
        self._variables = [Variable(RefType(it.type.heap)) for it in values if isinstance(it.type, RefType)]
        self._start = [
            part for pair in zip(self._variables, values, strict=True) for part in scope.assign(*pair)
        ]
        self._changing = self._choices.sample(self._variables, self._choices.between(1, len(values) - 1))

    def code(self) -> Code:
        choices = self._choices
        code = self._start + self._construct(choices.below(2)) + _pause(self._scope)
        seen = (it for it in self._variables if choices.chance(0.85 if it in self._changing else 0.3))
        return code + [part for it in seen for part in observe(self._scope, read(it))]

    def _construct(self, depth: int) -> Code:
        scope, kind = self._scope, self._choices.below(6)
        if kind == 0:
            with scope.inside():
                arms = self._steps(depth), arm("else", self._steps(depth))
            return scope.perform(block("if", Label(), FuncType(), *arms), condition(scope))
        if kind < 3 and can_catch(scope):
            return catching_all(scope, lambda: self._steps(depth) + (scope.grammar.throw(scope) or []))
        with scope.inside(repeats=2):
            return countdown(scope, known(scope, I32, 2), self._steps(depth))

    def _steps(self, depth: int) -> Code:
        scope, choices = self._scope, self._choices
        steps = [self._renewed(it) for it in self._changing if choices.chance(0.8)]
        steps += [
            observe(scope, read(it))
            for it in self._variables
            if choices.chance(0.3 if it in self._changing else 0.9)
        ]
        steps += [_pause(scope) for _ in range(choices.pick((1, 1, 0, 2)))]
        steps += [self._construct(depth - 1)] if depth else []
        return [part for step in choices.sample(steps, len(steps)) for part in step] or [instr("nop")]

    def _renewed(self, variable: Variable) -> Code:
        scope, type_ = self._scope, variable.type
        assert isinstance(type_, RefType)
        others = [
            it for it in self._variables if it is not variable and scope.types.is_subtype(it.type, type_)
        ]
        is_copy = others and self._choices.chance(0.3)
        return scope.assign(variable, read(self._choices.pick(others)) if is_copy else fresh(scope, type_, 0))


def _lifetimes(scope: Scope) -> Code | None:
    fits = _has_objects(scope) and scope.has_room and scope.repeats == 1 and affordable(scope, 600)
    return _Lifetimes(scope).code() if fits else None


def _churn(scope: Scope) -> Code | None:
    """A loop that allocates until the heap is full, so that a collection starts at any of its allocations."""
    choices = scope.choices
    if not scope.types.structs or not may_collect(scope) or not scope.has_room or choices.chance(0.7):
        return None
    scope.draft.heaps_to_fill = 0
    cost, scope.cost = scope.cost, 0
    with scope.inside(repeats=8):
        body = garbage(scope, i32(choices.pick((20, 60, 150, 1000))))
        for value in newborn(scope, choices.between(1, 3)):
            body += observe(scope, value, is_whole=choices.chance(0.3))
        body += (_renew(scope) or []) + (_use_quietly(scope))
    turns = min(400, _CHURN_STEPS * 8 // scope.cost)
    scope.cost = cost
    return countdown(scope, known(scope, I32, max(turns, 2)), body)


def _use_quietly(scope: Scope) -> Code:
    return [part for it in scope.choices.sample(_references(scope), 2) for part in observe(scope, read(it))]


STATEMENTS = (
    StatementRule(Topic.LIVENESS, _define, 2),
    StatementRule(Topic.LIVENESS, _renew, 2),
    StatementRule(Topic.LIVENESS, _use, 2),
    StatementRule(Topic.LIVENESS, _pause, 1),
    StatementRule(Topic.LIVENESS, _across, 2),
    StatementRule(Topic.LIVENESS, _lifetimes, 4),
    StatementRule(Topic.LIVENESS, _handed_over, 1),
    StatementRule(Topic.LIVENESS, _same_object, 1, "ref.eq struct.set"),
    StatementRule(Topic.LIVENESS, _churn, 1),
)
