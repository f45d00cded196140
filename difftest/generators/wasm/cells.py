"""A few places that all of a module's code reads and writes, by itself or through small functions."""

from collections.abc import Callable

from difftest.generators.wasm.catalog import WHOLE_LOADS, WHOLE_STORES
from difftest.generators.wasm.draft import Cell, Draft
from difftest.generators.wasm.expressions import Code, Expr, node, read, result_of
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.objects import constant_expression, non_null, reader
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import Instr, MemArg, NumType, RefType, Table, ValType, instr, shape_of

_FIRST_WORD = 448  # between the bytes that bulk operators reach and the slots in which values are shown
_INDIRECTION = (0, 0, 0.3, 1, 1)


def some_cell(scope: Scope, type_: ValType | None = None) -> Cell | None:
    """One that holds this type or a subtype, if a type is given."""
    draft = scope.draft
    fitting = [it for it in draft.cells if type_ is None or scope.types.is_subtype(it.type, type_)]
    if len(draft.cells) >= scope.swarm.most_cells or (fitting and scope.choices.chance(0.6)):
        return scope.choices.pick(fitting) if fitting else None
    return new_cell(scope, type_ or scope.types.value_type())


def new_cell(scope: Scope, type_: ValType) -> Cell:
    choices, draft = scope.choices, scope.draft
    makers = [_in_global] * (8 if Topic.GLOBALS in scope.swarm.topics else 2) + [_in_object] * 2
    cell = choices.pick([*makers, _in_table if isinstance(type_, RefType) else _in_memory])(scope, type_)
    cell = cell or _in_global(scope, type_)
    cell.indirect_reads, cell.indirect_writes = (
        choices.pick(_INDIRECTION),
        choices.pick((0, *_INDIRECTION[:4])),
    )
    if isinstance(type_, NumType) and choices.chance(0.2):
        cell.only = cell.first if choices.chance(0.3) else draft.pool.literal(shape_of(type_))
    draft.cells.append(cell)
    return cell


def _in_global(scope: Scope, type_: ValType) -> Cell:
    draft, first = scope.draft, None
    if isinstance(type_, NumType):
        first = scope.choices.pick((0, draft.pool.literal(shape_of(type_))))
        init = draft.number(type_, first)
    else:
        init = constant_expression(draft, type_)
    is_exported = first is not None and scope.swarm.shares_globals and scope.choices.chance(0.15)
    index = draft.add_global(type_, init, exported=is_exported)
    return Cell(type_, (), instr("global.get", index), instr("global.set", index), first)


def _in_memory(scope: Scope, type_: ValType) -> Cell:
    assert isinstance(type_, NumType)
    memory, address = scope.draft.memory(), _FIRST_WORD + 16 * (len(scope.draft.cells) % 4)
    offset = scope.choices.pick((0, address))
    memarg = MemArg(offset, WHOLE_LOADS[type_].natural_align, memory.index)
    place = (instr(f"{memory.address}.const", address - offset),)
    return Cell(type_, place, Instr(WHOLE_LOADS[type_], (memarg,)), Instr(WHOLE_STORES[type_], (memarg,)), 0)


def _in_table(scope: Scope, type_: ValType) -> Cell | None:
    assert isinstance(type_, RefType)
    draft, swarm = scope.draft, scope.swarm
    if not (swarm.has("table.get") and swarm.has("table.set") and swarm.has_table_of(type_)):
        return None
    address, init = draft.address_type(), None if type_.nullable else constant_expression(draft, type_)
    index = draft.add_table(Table(type_, 2, None, address, init))
    place = (instr(f"{address}.const", scope.choices.below(2)),)
    return Cell(type_, place, instr("table.get", index), instr("table.set", index))


def _in_object(scope: Scope, type_: ValType) -> Cell | None:
    types = scope.types
    members = [
        (index, at, it) for index, struct in types.structs.items() for at, it in enumerate(struct.fields)
    ]
    members += [(index, -1, array.element) for index, array in types.arrays.items()]
    fitting = [it for it in members if it[2].mutable and it[2].unpacked == type_]
    if not fitting or not (scope.swarm.has("struct.set") and scope.swarm.has("array.set")):
        return None
    index, position, field = scope.choices.pick(fitting)
    holder = instr("global.get", _holder(scope.draft, index))
    if position < 0:
        place = holder, instr("i32.const", scope.choices.below(2))
        return Cell(type_, place, instr(reader(scope, "array", field), index), instr("array.set", index))
    getter = instr(reader(scope, "struct", field), index, position)
    return Cell(type_, (holder,), getter, instr("struct.set", index, position))


def _holder(draft: Draft, index: int) -> int:
    return draft.add_global(non_null(index), constant_expression(draft, non_null(index)), mutable=False)


def load(scope: Scope, cell: Cell) -> Expr:
    scope.spend(1)
    if not (scope.swarm.has("call") and scope.choices.chance(cell.indirect_reads)):
        return _loaded(scope, cell)
    if cell.getter is None:
        cell.getter = _accessor(scope, (), (cell.type,), lambda inner: inner.flatten(_loaded(inner, cell)))
    return node(cell.type, instr("call", cell.getter))


def store(scope: Scope, cell: Cell, value: Expr) -> Code:
    """The value is one that may be passed."""
    scope.spend(1)
    if not (scope.swarm.has("call") and scope.choices.chance(cell.indirect_writes)):
        return _stored(scope, cell, value)
    if cell.setter is None:
        cell.setter = _accessor(scope, (cell.type,), (), lambda it: _stored(it, cell, read(it.params[0])))
    return scope.perform(instr("call", cell.setter), value)


def _loaded(scope: Scope, cell: Cell) -> Expr:
    return result_of(cell.type, scope.copy([*cell.place, cell.load]))


def _stored(scope: Scope, cell: Cell, value: Expr) -> Code:
    return scope.copy(cell.place) + scope.flatten(value) + scope.copy([cell.store])


def _accessor(
    scope: Scope, params: tuple[ValType, ...], results: tuple[ValType, ...], write: Callable[[Scope], Code]
) -> int:
    """A function with this body, perhaps behind others that only pass the call on."""
    index = None
    for _ in range(scope.choices.pick((1, 1, 1, 2, 3))):
        inner = Scope(scope.draft, scope.grammar, results, 0)
        args = [read(inner.add_param(type_)) for type_ in params]
        name = "return_call" if scope.swarm.has("return_call") and scope.choices.chance(0.5) else "call"
        body = write(inner) if index is None else inner.perform(instr(name, index), *args)
        index = scope.draft.reserve_function()
        inner.finish(index, body)
    assert index is not None
    return index
