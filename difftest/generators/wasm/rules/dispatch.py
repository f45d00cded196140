"""Indirect calls whose target an optimiser can work out from a table's segments, unless code changes it."""

from dataclasses import replace

from difftest.generators.wasm.draft import Callee, Dispatch, Draft
from difftest.generators.wasm.expressions import Code, Expr, constant, node, select
from difftest.generators.wasm.functions import affordable, arguments
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.objects import function_below, function_reference
from difftest.generators.wasm.observe import observe, observe_stack
from difftest.generators.wasm.operands import beyond, condition, known, rarely
from difftest.generators.wasm.rules.control import when
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.rules.tables import usual_type
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import (
    FUNCREF,
    FUNCTION_LIST,
    I32,
    Element,
    Heap,
    Instr,
    InstrSeq,
    RefType,
    Table,
    ValType,
    instr,
)

_WRITERS = ("", "", "table.set", "table.fill", "table.copy", "table.init", "table.grow")
_MOST_TABLES = 2


def _item(element: RefType, callee: Callee | None) -> InstrSeq:
    return (instr("ref.func", callee.index) if callee else instr("ref.null", element.heap),)


def _content(draft: Draft, element: RefType) -> Callee | None:
    """Mostly a function that may be called; else a null, or one of any type."""
    kind = draft.choices.below(8)
    return None if kind == 7 else function_below(draft, element.heap if kind == 6 else usual_type(draft))


def _segment(draft: Draft, element: RefType, contents: list[Callee | None]) -> Element:
    is_list = element == FUNCREF and all(contents) and draft.choices.chance(0.7)
    return Element(FUNCTION_LIST if is_list else element, tuple(_item(element, it) for it in contents))


def _new_table(scope: Scope) -> Dispatch:
    """It may have an initial value, and segments that overwrite it and one another."""
    choices, draft = scope.choices, scope.draft
    is_typed = "function_references" in scope.swarm.features
    element = RefType(usual_type(draft)) if is_typed and choices.chance(0.3) else FUNCREF
    writer, size, address = choices.pick(_WRITERS), choices.pick((3, 4, 2, 5, 1, 0)), draft.address_type()
    first = (
        function_below(draft, usual_type(draft))
        if scope.swarm.initialises_tables and choices.chance(0.7)
        else None
    )
    maximum = size + choices.between(1, 8) if choices.chance(0.5) else None
    index = draft.add_table(Table(element, size, maximum, address, _item(element, first) if first else None))
    table = Dispatch(index, address, element, [first] * size, writer if scope.swarm.has(writer) else "")
    for _ in range(choices.pick((1, 1, 2, 2, 3, 0))):
        start = choices.between(0, size) if choices.chance(0.6) else 0
        contents = [_content(draft, element) for _ in range(choices.between(start < size, size - start))]
        table.slots[start : start + len(contents)] = contents
        if choices.chance(0.004):  # the module cannot start
            start = choices.pick((size - len(contents) + 1, -1))
        segment = _segment(draft, element, contents)
        draft.add_element(replace(segment, offset=draft.number(address, start), table=index))
    draft.dispatches.append(table)
    return table


def _table(scope: Scope) -> Dispatch | None:
    """None if this code may make no indirect call."""
    draft = scope.draft
    cost = max(it.cost for it in draft.referable)
    if scope.is_leaf or not affordable(scope, cost):
        return None
    scope.cost += cost * scope.repeats
    is_full = len(draft.dispatches) >= _MOST_TABLES
    if is_full or (draft.dispatches and scope.choices.chance(0.7)):
        return scope.choices.pick(draft.dispatches)
    return _new_table(scope)


def _callable_slots(scope: Scope, table: Dispatch) -> list[int]:
    usual = usual_type(scope.draft)
    return [at for at, it in enumerate(table.slots) if it and scope.types.is_below(it.type, usual)]


def _call(scope: Scope, table: Dispatch, slots: list[int], prefix: str = "") -> tuple[Instr, list[Expr]]:
    """Of one of these slots, or of either of two. A daring one may name any."""
    choices, type_ = scope.choices, usual_type(scope.draft)
    if scope.dare():
        size = len(table.slots)
        failing = [at for at in range(size) if at not in _callable_slots(scope, table)]
        slots = failing if failing and choices.chance(0.7) else [beyond(scope, table.address, size)]
        type_ = choices.pick(list(scope.types.signatures)) if choices.chance(0.2) else type_
    index = constant(table.address, choices.pick(slots))
    if choices.chance(0.2) and scope.swarm.has("select"):
        index = select(index, constant(table.address, choices.pick(slots)), condition(scope))
    elif choices.chance(0.15):
        index = known(scope, table.address, choices.pick(slots))
    args = arguments(scope, scope.types.signatures[type_].params, 1)
    scope.spend(3)
    return instr(f"{prefix}call_indirect", type_, table.index), [*args, index]


def _shown_call(scope: Scope, table: Dispatch, slots: list[int]) -> Code:
    call, operands = _call(scope, table, slots)
    return scope.perform(call, *operands) + observe_stack(scope, scope.types.signatures[call.args[0]].results)


def _call_statement(scope: Scope) -> Code | None:
    table = _table(scope)
    slots = _callable_slots(scope, table) if table else []
    if not table or not (slots or scope.reckless):
        return None
    results = scope.types.signatures[usual_type(scope.draft)].results
    is_tail = results == scope.results and scope.swarm.has("return_call_indirect") and not scope.reckless
    if is_tail and scope.choices.chance(0.4):
        call, operands = _call(scope, table, slots, "return_")
        return when(scope, rarely(scope), scope.perform(call, *operands))
    return _shown_call(scope, table, slots or [0])


def _call_value(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    fits = scope.types.signatures[usual_type(scope.draft)].results == (type_,) and not scope.reckless
    if not fits or not (table := _table(scope)) or not (slots := _callable_slots(scope, table)):
        return None
    call, operands = _call(scope, table, slots)
    return node(type_, call, *operands)


def _change(scope: Scope) -> Code | None:
    """By the table's one operator. Then a slot that it wrote is called."""
    choices, draft, table = scope.choices, scope.draft, _table(scope)
    if not table or not table.writer or not (table.slots or table.writer == "table.grow"):
        return None
    size, type_, callee = len(table.slots), table.address, function_below(draft, usual_type(draft))
    at = size if table.writer == "table.grow" else choices.below(size)
    place, one = known(scope, type_, at), known(scope, type_, 1)
    if table.writer == "table.grow":
        grown = node(type_, instr("table.grow", table.index), function_reference(draft, callee), one)
        code = scope.perform(instr("drop"), grown) if choices.chance(0.5) else observe(scope, grown)
    elif table.writer == "table.init":
        segment = draft.add_element(_segment(draft, table.element, [callee]))
        code = scope.perform(
            instr("table.init", segment, table.index), place, constant(I32, 0), constant(I32, 1)
        )
    elif table.writer == "table.copy":
        if not (sources := _callable_slots(scope, table)):
            return None
        source = known(scope, type_, choices.pick(sources))
        code = scope.perform(instr("table.copy", table.index, table.index), place, source, one)
    else:
        count = [one] if table.writer == "table.fill" else []
        code = scope.perform(
            instr(table.writer, table.index), place, function_reference(draft, callee), *count
        )
    return code + _shown_call(scope, table, [at])


def _call_by_reference(scope: Scope) -> Code | None:
    """Of a slot that is read first, or of a function that is named on the spot."""
    choices, draft, table = scope.choices, scope.draft, _table(scope)
    if not table or not (slots := _callable_slots(scope, table)):
        return None
    type_ = usual_type(draft)
    target = function_reference(draft, function_below(draft, type_))
    if choices.chance(0.3):
        others = target, function_reference(draft, function_below(draft, type_)), condition(scope)
        target = node(RefType(type_), instr("typed_select", (RefType(type_),)), *others)
    elif choices.chance(0.6) and (
        table.element.heap is not Heap.FUNC or scope.swarm.has("ref.cast_nullable")
    ):
        target = node(
            table.element, instr("table.get", table.index), constant(table.address, choices.pick(slots))
        )
        if table.element.heap is Heap.FUNC:
            target = node(RefType(type_), instr("ref.cast_nullable", type_), target)
    signature = scope.types.signatures[type_]
    code = scope.perform(instr("call_ref", type_), *arguments(scope, signature.params, 1), target)
    return code + observe_stack(scope, signature.results)


_NEEDS = "call_indirect table.get"
VALUES = (ValueRule(Topic.DISPATCH, _call_value, 1, _NEEDS, references=True),)
STATEMENTS = (
    StatementRule(Topic.DISPATCH, _call_statement, 4, _NEEDS, use=Use.EITHER),
    StatementRule(Topic.DISPATCH, _change, 2, _NEEDS),
    StatementRule(Topic.DISPATCH, _call_by_reference, 1, f"{_NEEDS} call_ref typed_select"),
)
