"""The operators on globals and tables."""

from difftest.ir.numerics.integers import ones
from difftest.ir.wasm.interpreter.actions import Action, Binders, span
from difftest.ir.wasm.interpreter.heap_actions import same_reference
from difftest.ir.wasm.interpreter.steps import Slot
from difftest.ir.wasm.interpreter.store import SLOT_BYTES, FunctionInstance, Instance
from difftest.ir.wasm.meanings import integer
from difftest.ir.wasm.meanings.openness import choose, decide, fixed, lane_of
from difftest.ir.wasm.meanings.signals import Trapped
from difftest.ir.wasm.operators import Operator
from difftest.ir.wasm.types import I32, RefType
from difftest.model.outcomes import Trap
from difftest.model.values import Value

BINDERS = Binders()

_OUT_OF_BOUNDS = Trap.TABLE_OUT_OF_BOUNDS


@BINDERS.of("global.get", "global.atomic.get")
def _global_get(instance: Instance, op: Operator, *immediates: int) -> Action:
    global_ = instance.globals[immediates[-1]]
    return lambda: global_.value


@BINDERS.of("global.set", "global.atomic.set", "global.atomic.rmw.xchg")
def _global_set(instance: Instance, op: Operator, *immediates: int) -> Action:
    global_ = instance.globals[immediates[-1]]

    def exchange(value: Slot) -> Slot:
        old, global_.value = global_.value, value
        return old

    return exchange


@BINDERS.of(*(f"global.atomic.rmw.{name}" for name in ("add", "sub", "and", "or", "xor")))
def _global_modify(instance: Instance, op: Operator, ordering: int, index: int) -> Action:
    global_, combine = instance.globals[index], op.meaning
    exchange, width = _global_set(instance, op, index), 32 if global_.type.type is I32 else 64
    assert combine
    return lambda operand: exchange(lane_of(combine(global_.value, operand), width))


@BINDERS.of("global.atomic.rmw.cmpxchg")
def _global_compare_exchange(instance: Instance, op: Operator, ordering: int, index: int) -> Action:
    global_ = instance.globals[index]

    def exchange(expected: Slot, new: Slot) -> Slot:
        old = global_.value
        if isinstance(global_.type.type, RefType):
            global_.value = new if decide(same_reference(old, expected)) else old
        else:
            global_.value = choose(new, old, integer.EQ(old, expected))
        return old

    return exchange


def _checked(items: list[Slot], index: Value) -> int:
    position = fixed(index, "address")
    if position >= len(items):
        raise Trapped(_OUT_OF_BOUNDS)
    return position


def indirect_callee(instance: Instance, type_index: int, table: int) -> Action:
    items, wanted = instance.tables[table].items, instance.context.type_ids[type_index]

    def callee(index: Value) -> FunctionInstance:
        function: FunctionInstance | None = items[_checked(items, index)]
        if function is None:
            raise Trapped(Trap.NULL_TABLE_ENTRY)
        if function.type_id != wanted and not instance.store.registry.is_below(function.type_id, wanted):
            raise Trapped(Trap.SIGNATURE_MISMATCH)
        return function

    return callee


@BINDERS.of("table.get")
def _table_get(instance: Instance, op: Operator, table: int) -> Action:
    items = instance.tables[table].items
    return lambda index: items[_checked(items, index)]


@BINDERS.of("table.set")
def _table_set(instance: Instance, op: Operator, table: int) -> Action:
    items = instance.tables[table].items
    return lambda index, value: items.__setitem__(_checked(items, index), value)


@BINDERS.of("table.size")
def _table_size(instance: Instance, op: Operator, table: int) -> Action:
    return instance.tables[table].items.__len__


@BINDERS.of("table.grow")
def _table_grow(instance: Instance, op: Operator, index: int) -> Action:
    table = instance.tables[index]
    failure = ones(table.type.address.bits)
    most = failure if table.type.maximum is None else table.type.maximum

    def grow(value: Slot, delta: Value) -> int:
        old, count = len(table.items), fixed(delta, "length")
        if old + count > most:
            return failure
        if count:
            instance.store.allocate(count * SLOT_BYTES)
            instance.store.charge(count)
            instance.store.grown.add(table)
            table.items += [value] * count
        return old

    return grow


@BINDERS.of("table.fill")
def _table_fill(instance: Instance, op: Operator, table: int) -> Action:
    items = instance.tables[table].items

    def fill(start: Value, value: Slot, count: Value) -> None:
        target = span(start, count, len(items), _OUT_OF_BOUNDS)
        instance.store.charge(target.stop - target.start)
        items[target] = [value] * (target.stop - target.start)

    return fill


@BINDERS.of("table.copy", "table.init")
def _table_copy(instance: Instance, op: Operator, first: int, second: int) -> Action:
    from_segment = op.name == "table.init"
    items = instance.tables[second if from_segment else first].items

    def copy(to: Value, start: Value, count: Value) -> None:
        source = instance.elements[first] if from_segment else instance.tables[second].items
        target = span(to, count, len(items), _OUT_OF_BOUNDS)
        content = source[span(start, count, len(source), _OUT_OF_BOUNDS)]
        instance.store.charge(len(content))
        items[target] = content

    return copy


@BINDERS.of("elem.drop")
def _element_drop(instance: Instance, op: Operator, segment: int) -> Action:
    return lambda: instance.elements.__setitem__(segment, ())
