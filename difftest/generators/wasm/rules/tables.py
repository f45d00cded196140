"""Tables and element segments. What is written to a table is read back at once."""

from difftest.generators.wasm.draft import Draft, TablePlan, function_list
from difftest.generators.wasm.expressions import Code, Expr, Variable, constant, node, op, read
from difftest.generators.wasm.functions import affordable, arguments
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.objects import constant_expression, function_below, function_reference, non_null
from difftest.generators.wasm.observe import observe, observe_stack
from difftest.generators.wasm.operands import index_below, known, spans
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import (
    FUNCREF,
    FUNCTION_LIST,
    I32,
    I64,
    Element,
    FuncType,
    InstrSeq,
    Label,
    RefType,
    Table,
    ValType,
    block,
    instr,
)

_CALLABLE_SLOTS = 4
_MOST_TABLES = 3


def usual_type(draft: Draft) -> int:
    return next(iter(draft.types.signatures))


def _add(draft: Draft, element: RefType, size: int, callable_slots: int = 0) -> TablePlan:
    choices = draft.choices
    plan = TablePlan(len(draft.tables), draft.address_type(), element, size, callable_slots)
    has_init = not element.nullable or (draft.swarm.initialises_tables and choices.chance(0.6))
    init = constant_expression(draft, element) if has_init else None
    maximum = size + choices.below(6) if choices.chance(0.6) else None
    draft.add_table(Table(element, size, maximum, plan.address, init))
    draft.table_plans.append(plan)
    return plan


def callable_table(scope: Scope) -> TablePlan:
    """After its callable entries may come a function of another type, and a null."""
    choices, draft = scope.choices, scope.draft
    found = [plan for plan in draft.table_plans if plan.callable_slots]
    if found and not (len(found) < 2 and "reference_types" in scope.swarm.features and choices.chance(0.2)):
        return choices.pick(found)
    is_typed = "function_references" in scope.swarm.features and choices.chance(0.4)
    element = (
        RefType(usual_type(draft), not scope.swarm.initialises_tables or choices.chance(0.4))
        if is_typed
        else FUNCREF
    )
    plan = _add(draft, element, _CALLABLE_SLOTS + choices.pick((2, 2, 0)), _CALLABLE_SLOTS)
    items = _items(draft, plan, _CALLABLE_SLOTS)
    if plan.size > _CALLABLE_SLOTS:
        items += function_list(
            [(function_below(draft, element.heap) if is_typed else draft.referable[-1]).index]
        )
    draft.add_element(
        Element(element if is_typed else FUNCTION_LIST, items, draft.number(plan.address, 0), plan.index)
    )
    return plan


def _plain_table(scope: Scope, element: RefType) -> TablePlan | None:
    choices, draft = scope.choices, scope.draft
    found = [plan for plan in draft.table_plans if plan.element == element and not plan.callable_slots]
    if found or len(draft.tables) >= _MOST_TABLES or not scope.swarm.has_table_of(element):
        return found[0] if found else None
    plan = _add(draft, element, choices.between(2, 6))
    for _ in range(choices.pick((0, 1, 1, 2))):
        start = choices.below(plan.size)
        items = _items(draft, plan, choices.pick((plan.size - start, 1)))
        draft.add_element(Element(element, items, draft.number(plan.address, start), plan.index))
    return plan


def _table(scope: Scope) -> TablePlan:
    choices, plans = scope.choices, scope.draft.table_plans
    if plans and choices.chance(0.6):
        return choices.pick(plans)
    is_plain = scope.types.references and choices.chance(0.7)
    return (is_plain and _plain_table(scope, choices.pick(scope.types.references))) or callable_table(scope)


def _items(draft: Draft, plan: TablePlan, count: int) -> tuple[InstrSeq, ...]:
    if plan.callable_slots:
        return function_list([function_below(draft, usual_type(draft)).index for _ in range(count)])
    return tuple(constant_expression(draft, plan.element) for _ in range(count))


def _entry(scope: Scope, plan: TablePlan) -> Expr:
    """What may be written to a table."""
    draft = scope.draft
    if not plan.callable_slots:
        return scope.passed(plan.element)
    if "function_references" in scope.swarm.features:
        return scope.passed(non_null(usual_type(draft)))
    return function_reference(draft, function_below(draft, usual_type(draft)))


def _extent(plan: TablePlan) -> int:
    return plan.callable_slots or plan.size


def _read_back(scope: Scope, plan: TablePlan) -> Code:
    """Calls each callable entry, or observes each entry of another table."""
    cost = max(each.cost for each in scope.draft.referable) if plan.callable_slots else 60
    if (plan.callable_slots and scope.is_leaf) or not affordable(scope, cost * _extent(plan)):
        return []
    index, again, type_ = Variable(plan.address), Label(), plan.address
    with scope.inside(repeats=_extent(plan)):
        scope.spend(10)
        body = scope.assign(index, op(f"{type_}.sub", read(index), constant(type_, 1)))
        if plan.callable_slots:
            scope.cost += cost * scope.repeats
            signature = scope.types.signatures[usual_type(scope.draft)]
            call = instr("call_indirect", usual_type(scope.draft), plan.index)
            body += scope.perform(call, *arguments(scope, signature.params, 1), read(index))
            body += observe_stack(scope, signature.results)
        else:
            body += observe(scope, node(plan.element, instr("table.get", plan.index), read(index)))
        body += scope.perform(instr("br_if", again), op(f"{type_}.ne", read(index), constant(type_, 0)))
    return [*scope.assign(index, constant(type_, _extent(plan))), block("loop", again, FuncType(), body)]


def _any_entry(scope: Scope, plan: TablePlan) -> Expr:
    return node(plan.element, instr("table.get", plan.index), index_below(scope, plan.address, plan.size))


def _get(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    assert isinstance(type_, RefType)
    fitting = [plan for plan in scope.draft.table_plans if scope.types.is_subtype(plan.element, type_)]
    plan = scope.choices.pick(fitting) if fitting else _plain_table(scope, type_)
    return _any_entry(scope, plan) if plan else None


def _show_entry(scope: Scope) -> Code:
    entry = _any_entry(scope, _table(scope))
    return scope.perform(instr("drop"), entry) if scope.choices.chance(0.15) else observe(scope, entry)


def _set(scope: Scope) -> Code:
    plan = _table(scope)
    operands = index_below(scope, plan.address, plan.size), _entry(scope, plan)
    return scope.perform(instr("table.set", plan.index), *operands) + _read_back(scope, plan)


def _fill(scope: Scope) -> Code:
    plan = _table(scope)
    (start,), count = spans(scope, plan.size)
    operands = known(scope, plan.address, start), _entry(scope, plan), known(scope, plan.address, count)
    return scope.perform(instr("table.fill", plan.index), *operands) + _read_back(scope, plan)


def _copy(scope: Scope) -> Code:
    target = _table(scope)
    source = scope.choices.pick(
        [
            plan
            for plan in scope.draft.table_plans
            if scope.types.is_subtype(plan.element, target.element)
            and plan.callable_slots >= target.callable_slots
        ]
    )
    (to, from_), count = spans(
        scope, target.size, source.size if not target.callable_slots else _extent(source)
    )
    code = scope.perform(
        instr("table.copy", target.index, source.index),
        known(scope, target.address, to),
        known(scope, source.address, from_),
        known(scope, I64 if target.address is source.address is I64 else I32, count),
    )
    return code + _read_back(scope, target)


def _init(scope: Scope) -> Code:
    """From a live segment; or nothing at all from one that is dropped, was active, or only declares."""
    choices, draft, plan = scope.choices, scope.draft, _table(scope)
    length, kind = choices.between(0, 4), choices.below(6)
    type_ = FUNCTION_LIST if plan.callable_slots and plan.element == FUNCREF else plan.element
    active = [at for at, each in enumerate(draft.elements) if each.offset and each.table == plan.index]
    is_declarative = kind == 5 and "reference_types" in scope.swarm.features
    if kind == 3 and active:
        segment, length = active[0], 0
    else:
        segment = draft.add_element(Element(type_, _items(draft, plan, length), declarative=is_declarative))
    code = [instr("elem.drop", segment)] if kind == 4 else []
    (to, from_), count = spans(scope, plan.size, 0 if code or is_declarative else length)
    operands = known(scope, plan.address, to), known(scope, I32, from_), known(scope, I32, count)
    return code + scope.perform(instr("table.init", segment, plan.index), *operands) + _read_back(scope, plan)


def _grow(scope: Scope) -> Code:
    """Then shows the size, and the last entry."""
    plan = _table(scope)
    type_, is_bounded = plan.address, scope.draft.tables[plan.index].maximum is not None
    count = known(
        scope, type_, scope.choices.pick((0, 1, 2, -1, 1 << type_.bits - 1) if is_bounded else (0, 1, -1, -2))
    )
    code = observe(scope, node(type_, instr("table.grow", plan.index), _entry(scope, plan), count))
    code += observe(scope, node(type_, instr("table.size", plan.index)))
    last = op(f"{type_}.sub", node(type_, instr("table.size", plan.index)), constant(type_, 1))
    return code + observe(scope, node(plan.element, instr("table.get", plan.index), last))


VALUES = (ValueRule(Topic.TABLES, _get, 3, "table.get", numbers=(), references=True),)
STATEMENTS = (
    StatementRule(Topic.TABLES, _show_entry, 2, "table.get", use=Use.EITHER),
    StatementRule(Topic.TABLES, _set, 2, "table.set", use=Use.EITHER),
    StatementRule(Topic.TABLES, _fill, 2, "table.fill", use=Use.EITHER),
    StatementRule(Topic.TABLES, _copy, 2, "table.copy", use=Use.EITHER),
    StatementRule(Topic.TABLES, _init, 2, "table.init elem.drop", use=Use.EITHER),
    StatementRule(Topic.TABLES, _grow, 1, "table.grow table.size"),
)
