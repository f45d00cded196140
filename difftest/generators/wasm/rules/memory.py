"""Loads, stores, atomics and the operators on whole memories."""

from collections.abc import Sequence

from difftest.generators.wasm.addresses import address, computed, immediates, last_bytes
from difftest.generators.wasm.catalog import ATOMICS, LOADS_OF, STORES_OF, WAITS, WHOLE_LOADS
from difftest.generators.wasm.draft import AREA_BYTES, MemoryPlan
from difftest.generators.wasm.expressions import Code, Expr, Variable, constant, op, select
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import apply, compute
from difftest.generators.wasm.observe import observe
from difftest.generators.wasm.operands import known, masked, rarely, spans
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.scope import Pointer, Scope
from difftest.ir.wasm import (
    I32,
    I64,
    PAGE_BYTES,
    Family,
    FuncType,
    Instr,
    Label,
    MemArg,
    NumType,
    Operator,
    ValType,
    block,
    instr,
)

_ATOMICS_OF = {type_: [row for row in ATOMICS if row.results == (type_,)] for type_ in NumType}
_LONG_SPAN = 400  # it ends before the slots in which values are shown


def _pick(scope: Scope, rows: Sequence[Operator]) -> Operator | None:
    row = scope.choices.pick(rows)
    return row if scope.swarm.has(row.name) else None


def _access(scope: Scope, row: Operator, depth: int) -> tuple[Instr, list[Expr]]:
    scope.spend(2)
    base, memarg = address(scope, row)
    operands = [base, *(scope.closed(type_, depth) for type_ in row.params[1:])]
    if row.family is Family.COMPARE_EXCHANGE and scope.choices.chance(0.6):
        # What is there, so that the exchange happens; perhaps with more bits above it, which do not count.
        width = "" if row.access * 8 == row.results[0].bits else f"{row.access * 8}_u"
        operands[1] = op(f"{row.results[0]}.load{width}", base, args=(memarg,))
        if width and scope.choices.chance(0.5):
            operands[1] = op(
                f"{row.results[0]}.or", operands[1], constant(row.results[0], -1 << row.access * 8)
            )
    return Instr(row, immediates(scope, row, memarg)), operands


def _result(scope: Scope, row: Operator, depth: int) -> Expr:
    access, operands = _access(scope, row, depth)
    return Expr(row.results[0], operands, (access,))


def plain_load(scope: Scope, type_: NumType) -> Expr | None:
    """Mostly of the whole type, which is the kind that engines merge into its user."""
    row = _pick(scope, LOADS_OF[type_] if scope.choices.chance(0.35) else [WHOLE_LOADS[type_]])
    return _result(scope, row, 1) if row else None


def _load(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    assert isinstance(type_, NumType)
    row = _pick(scope, LOADS_OF[type_])
    return _result(scope, row, depth) if row else None


def _atomic_value(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    assert isinstance(type_, NumType)
    row = _pick(scope, _ATOMICS_OF[type_])
    return _result(scope, row, depth) if row else None


def _statement(scope: Scope, rows: Sequence[Operator]) -> Code | None:
    row = _pick(scope, rows)
    if row is None:
        return None
    access, operands = _access(scope, row, scope.swarm.depth + (not row.results))
    if not row.results:
        return scope.perform(access, *operands)
    result = Expr(row.results[0], operands, (access,))
    return scope.perform(instr("drop"), result) if scope.choices.chance(0.1) else observe(scope, result)


def _show_load(scope: Scope) -> Code | None:
    return _statement(scope, LOADS_OF[scope.choices.pick(scope.swarm.types)])


def _store(scope: Scope) -> Code | None:
    return _statement(scope, STORES_OF[scope.choices.pick(scope.swarm.types)])


def _atomic(scope: Scope) -> Code | None:
    return [instr("atomic.fence")] if scope.choices.chance(0.04) else _statement(scope, ATOMICS)


def _modify_in_place(scope: Scope) -> Code | None:
    type_ = scope.choices.pick(scope.swarm.types)
    opcodes = [opcode for opcode in scope.swarm.opcodes_of[type_] if opcode.row.params[0] is type_]
    store = _pick(scope, STORES_OF[type_])
    if not opcodes or not store:
        return None
    load = scope.choices.pick(
        [row for row in LOADS_OF[type_] if row.access == store.access and not row.lanes]
    )
    base, memarg = address(scope, store)
    scope.spend(5)
    changed = compute(scope, scope.choices.pick(opcodes), 1, op(load.name, base, args=(memarg,)))
    return scope.perform(Instr(store, immediates(scope, store, memarg)), base, scope.fit(changed, 0))


def _merged_load(scope: Scope) -> Code | None:
    """A load of the last bytes with one user. An engine that merges the two must read no more than that."""
    choices, swarm = scope.choices, scope.swarm
    opcode = choices.pick(swarm.opcodes) if swarm.opcodes and not choices.chance(0.2) else None
    types = opcode.row.params if opcode else (choices.pick(swarm.types),) * 2 + (I32,)
    position = choices.below(len(types))
    whole = [WHOLE_LOADS[types[position]]]
    row = _pick(scope, LOADS_OF[types[position]] if choices.chance(0.3) else whole)
    if row is None or row.lanes or not (opcode or swarm.has("select")):
        return None
    scope.spend(4)
    base, memarg = last_bytes(scope, row)
    load = op(row.name, base, args=(memarg,))
    operands = [load if index == position else scope.passed(type_, 1) for index, type_ in enumerate(types)]
    return observe(scope, apply(scope, opcode, operands) if opcode else select(*operands))


def point_at(scope: Scope, memory: MemoryPlan, index: Expr) -> Code:
    """Makes later accesses share an address. `index` is 0, 16 or 32."""
    area = scope.draft.area(memory)
    offset = scope.choices.pick((0, area))
    variable = Variable(memory.address)
    scope.pointer = Pointer(memory, variable, offset)
    if offset != area:
        index = op(f"{memory.address}.add", index, known(scope, memory.address, area))
    return scope.assign(variable, index)


def _overlapping_accesses(scope: Scope) -> Code | None:
    """Loads and stores of one place, for an engine to forward, merge and reorder."""
    if not scope.has_room:
        return None
    memory, outer = scope.draft.memory(), scope.pointer
    code = point_at(scope, memory, masked(scope, memory.address, scope.choices.pick((16, 32))))
    with scope.inside():
        for _ in range(scope.choices.between(2, 5)):
            code += scope.choices.pick((_store, _show_load, _store, _show_load, Scope.statement))(scope) or []
    scope.pointer = outer
    return code


def _wait(scope: Scope) -> Code | None:
    """A wait that finds another value, or that times out at once."""
    row, memory = _pick(scope, WAITS), scope.draft.memory()
    if row is None or not (memory.shared or len(row.params) == 2 or scope.dare()):
        return None
    base, memarg = address(scope, row, memory)
    operands = [base, scope.closed(row.params[1], 1)]
    if len(row.params) == 3:
        if scope.choices.chance(0.4):
            operands[1] = op(f"{row.params[1]}.load", base, args=(memarg,))
        operands.append(constant(I64, 0))
    return observe(scope, op(row.name, *operands, args=(memarg,)))


def _region(scope: Scope, memory: MemoryPlan) -> tuple[int, int]:
    start = scope.draft.area(memory, memory.last_area if scope.reckless else None)
    return start, _LONG_SPAN if start == 0 and scope.choices.chance(0.3) else AREA_BYTES


def _count(scope: Scope, type_: NumType, count: int) -> Expr:
    scope.cost += scope.repeats * 4
    return (
        masked(scope, type_, count)
        if count > 0 and scope.choices.chance(0.25)
        else known(scope, type_, count)
    )


def _fill(scope: Scope) -> Code:
    memory = scope.draft.memory()
    area, size = _region(scope, memory)
    (start,), count = spans(scope, size)
    operands = (
        computed(scope, memory.address, area + start),
        scope.closed(I32),
        _count(scope, memory.address, count),
    )
    return scope.perform(instr("memory.fill", memory.index), *operands)


def _copy(scope: Scope) -> Code:
    target, source = scope.draft.memory(), scope.draft.memory()
    to_area, to_size = _region(scope, target)
    from_area, from_size = (
        (to_area, to_size) if source is target and scope.choices.chance(0.5) else _region(scope, source)
    )
    (to, from_), count = spans(scope, to_size, from_size)
    return scope.perform(
        instr("memory.copy", target.index, source.index),
        computed(scope, target.address, to_area + to),
        computed(scope, source.address, from_area + from_),
        _count(scope, I64 if target.address is source.address is I64 else I32, count),
    )


def _init(scope: Scope) -> Code:
    """From a live segment; or nothing at all from one that is dropped, or that was active."""
    choices, draft, memory = scope.choices, scope.draft, scope.draft.memory()
    area, size = _region(scope, memory)
    code, length = [], choices.between(1, 60 if Topic.SEGMENTS in scope.swarm.topics else 24)
    kind = choices.below(6)
    if kind == 5:
        segment, length = next(index for index, data in enumerate(draft.datas) if data.offset), 0
    else:
        segment = draft.passive_data(length)
    if kind == 4:
        code, length = [instr("data.drop", segment)], 0
    (to, from_), count = spans(scope, size, length)
    operands = computed(scope, memory.address, area + to), known(scope, I32, from_), _count(scope, I32, count)
    return code + scope.perform(instr("memory.init", segment, memory.index), *operands)


def _size(scope: Scope) -> Code:
    memory = scope.draft.memory()
    return observe(scope, Expr(memory.address, code=(instr("memory.size", memory.index),)))


def _grow(scope: Scope) -> Code | None:
    """Only a memory with a maximum really grows, so that none gets large."""
    choices, memory = scope.choices, scope.draft.memory()
    is_bounded = scope.draft.memories[memory.index].maximum is not None
    too_many = (-1, 1 << 48) if memory.address is I64 else (-1, 1 << 16)
    pages = choices.pick((0, 1, 1, 2, *too_many) if is_bounded else (0, *too_many))
    grown = Expr(
        memory.address, (known(scope, memory.address, pages),), (instr("memory.grow", memory.index),)
    )
    if not is_bounded:
        return observe(scope, grown)
    # An engine must not keep the memory's old base or size.
    type_, memarg = memory.address, MemArg(0, 3, memory.index)
    size = Expr(type_, code=(instr("memory.size", memory.index),))
    last_word = op(f"{type_}.sub", op(f"{type_}.mul", size, constant(type_, PAGE_BYTES)), constant(type_, 8))
    changed = op("i64.add", op("i64.load", last_word, args=(memarg,)), scope.closed(I64, 1))
    scope.spend(10)
    return observe(scope, grown) + scope.perform(instr("i64.store", memarg), last_word, changed)


def _discard(scope: Scope) -> Code:
    memory = scope.draft.memory()
    (start,), count = spans(scope, memory.size // PAGE_BYTES)
    operands = (known(scope, memory.address, pages * PAGE_BYTES) for pages in (start, count))
    discard = scope.perform(instr("memory.discard", memory.index), *operands)
    return scope.perform(block("if", Label(), FuncType(), discard), rarely(scope))


VALUES = (
    ValueRule(Topic.MEMORY, _load, 3),
    ValueRule(Topic.ATOMICS, _atomic_value, 3, "i32.atomic.load", numbers=(I32, I64)),
)
STATEMENTS = (
    StatementRule(Topic.MEMORY, _store, 2, use=Use.EITHER),
    StatementRule(Topic.MEMORY, _show_load, 2, use=Use.EITHER),
    StatementRule(Topic.MEMORY, _modify_in_place, 1, use=Use.EITHER),
    StatementRule(Topic.LAST_BYTES, _merged_load, 3),
    StatementRule(Topic.MEMORY, _overlapping_accesses, 1),
    StatementRule(Topic.ATOMICS, _atomic, 8, "atomic.fence", use=Use.EITHER),
    StatementRule(Topic.ATOMICS, _wait, 1, "memory.atomic.notify", use=Use.EITHER),
    StatementRule(Topic.BULK, _fill, 2, "memory.fill", use=Use.EITHER),
    StatementRule(Topic.BULK, _copy, 3, "memory.copy", use=Use.EITHER),
    StatementRule(Topic.BULK, _init, 2, "memory.init data.drop", use=Use.EITHER),
    StatementRule(Topic.BULK, _size, 1, "memory.size"),
    StatementRule(Topic.BULK, _grow, 1, "memory.grow"),
    StatementRule(Topic.ALWAYS, _discard, 2, "memory.discard", use=Use.EITHER),
)
