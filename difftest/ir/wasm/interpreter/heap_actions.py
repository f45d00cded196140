"""The operators on references, structs and arrays."""

from collections.abc import Callable, Sequence

from difftest.ir.wasm.interpreter.actions import Action, Binders, non_null, span
from difftest.ir.wasm.interpreter.steps import Slot
from difftest.ir.wasm.interpreter.store import (
    SLOT_BYTES,
    Aggregate,
    FunctionInstance,
    Instance,
    default_value,
)
from difftest.ir.wasm.meanings import integer
from difftest.ir.wasm.meanings.openness import fixed, lane_of
from difftest.ir.wasm.meanings.signals import Trapped
from difftest.ir.wasm.operators import Operator
from difftest.ir.wasm.types import Field, Heap, HeapType, PackedType, RefType
from difftest.model.outcomes import Trap
from difftest.model.values import Open, Value

BINDERS = Binders()

_OUT_OF_BOUNDS = Trap.ARRAY_OUT_OF_BOUNDS
_HEADER_SLOTS = 4


def same_reference(first: Slot, second: Slot) -> Value:
    if isinstance(first, int | Open) and isinstance(second, int | Open):
        return integer.EQ(first, second)
    return int(first is second)


def type_test(instance: Instance, type_: RefType) -> Callable[[Slot], int]:
    heap, is_below = instance.context.close_heap(type_.heap), instance.store.registry.is_below
    is_top = heap is instance.context.top(type_.heap)

    def test(reference: Slot) -> int:
        if reference is None:
            return int(type_.nullable)
        if isinstance(reference, Aggregate | FunctionInstance):
            return int(is_top or is_below(reference.type_id, heap))
        return int(is_top or (isinstance(reference, int | Open) and is_below(Heap.I31, heap)))

    return test


_UNBOUND: dict[str, Action] = {
    "ref.is_null": lambda reference: int(reference is None),
    "ref.as_non_null": non_null,
    "ref.eq": same_reference,
    "ref.i31": integer.low_bits(31),
    "i31.get_u": non_null,
    "any.convert_extern": lambda reference: reference,
    "extern.convert_any": lambda reference: reference,
    "array.len": lambda array: len(non_null(array).items),
}


@BINDERS.of(*_UNBOUND)
def _unbound(instance: Instance, op: Operator) -> Action:
    return _UNBOUND[op.name]


@BINDERS.of("i31.get_s")
def _i31_get_s(instance: Instance, op: Operator) -> Action:
    extend = integer.extend_s(31, 32)
    return lambda reference: extend(non_null(reference))


@BINDERS.of("ref.test_non_null", "ref.test_nullable")
def _test(instance: Instance, op: Operator, heap: HeapType) -> Action:
    return type_test(instance, RefType(heap, op.name.endswith("nullable")))


@BINDERS.of("ref.cast_non_null", "ref.cast_nullable")
def _cast(instance: Instance, op: Operator, heap: HeapType) -> Action:
    test = _test(instance, op, heap)

    def cast(reference: Slot) -> Slot:
        if not test(reference):
            raise Trapped(Trap.CAST_FAILURE)
        return reference

    return cast


def _unchanged(value: Slot) -> Slot:
    return value


def _packer(field: Field) -> Action:
    if isinstance(field.type, PackedType):
        width = field.type.bits
        return lambda value: lane_of(value, width)
    return _unchanged


def _unpacker(op: Operator, field: Field) -> Action:
    if isinstance(field.type, PackedType) and op.name.endswith("_s"):
        return integer.extend_s(field.type.bits, 32)
    return _unchanged


def _allocator(instance: Instance, type_index: int) -> Callable[[list[Slot], int], Aggregate]:
    """Makes an object of some items, repeated."""
    store, type_id = instance.store, instance.context.type_ids[type_index]

    def allocate(items: list[Slot], repeats: int) -> Aggregate:
        store.allocate((len(items) * repeats + _HEADER_SLOTS) * SLOT_BYTES)
        store.charge(len(items) * repeats)
        return Aggregate(type_id, items * repeats)

    return allocate


@BINDERS.of("struct.new")
def _struct_new(instance: Instance, op: Operator, index: int) -> Action:
    allocate, packers = _allocator(instance, index), list(map(_packer, instance.context.struct_fields(index)))
    return lambda *values: allocate([pack(value) for pack, value in zip(packers, values, strict=True)], 1)


@BINDERS.of("struct.new_default")
def _struct_new_default(instance: Instance, op: Operator, index: int) -> Action:
    allocate = _allocator(instance, index)
    defaults = [default_value(field.type) for field in instance.context.struct_fields(index)]
    return lambda: allocate(defaults, 1)


@BINDERS.of("struct.get", "struct.get_s", "struct.get_u")
def _struct_get(instance: Instance, op: Operator, index: int, field: int) -> Action:
    unpack = _unpacker(op, instance.context.struct_field(index, field))
    return lambda struct: unpack(non_null(struct).items[field])


@BINDERS.of("struct.set")
def _struct_set(instance: Instance, op: Operator, index: int, field: int) -> Action:
    pack = _packer(instance.context.struct_field(index, field))
    return lambda struct, value: non_null(struct).items.__setitem__(field, pack(value))


@BINDERS.of("array.new")
def _array_new(instance: Instance, op: Operator, index: int) -> Action:
    allocate, pack = _allocator(instance, index), _packer(instance.context.array_element(index))
    return lambda value, count: allocate([pack(value)], fixed(count, "length"))


@BINDERS.of("array.new_default")
def _array_new_default(instance: Instance, op: Operator, index: int) -> Action:
    allocate, default = _allocator(instance, index), default_value(instance.context.array_element(index).type)
    return lambda count: allocate([default], fixed(count, "length"))


@BINDERS.of("array.new_fixed")
def _array_new_fixed(instance: Instance, op: Operator, index: int, count: int) -> Action:
    allocate, pack = _allocator(instance, index), _packer(instance.context.array_element(index))
    return lambda *values: allocate(list(map(pack, values)), 1)


_Part = Callable[[Value, Value], Sequence[Slot]]  # takes a start and a count


def _segment_reader(instance: Instance, index: int, segment: int) -> _Part:
    type_ = instance.context.array_element(index).type

    def read(start: Value, count: Value) -> Sequence[Slot]:
        if isinstance(type_, RefType):
            items = instance.elements[segment]
            return items[span(start, count, len(items), Trap.TABLE_OUT_OF_BOUNDS)]
        data, size = instance.datas[segment], type_.bits // 8
        part = span(start, fixed(count, "length") * size, len(data), Trap.MEMORY_OUT_OF_BOUNDS)
        return [int.from_bytes(data[at : at + size], "little") for at in range(part.start, part.stop, size)]

    return read


@BINDERS.of("array.new_data", "array.new_elem")
def _array_new_segment(instance: Instance, op: Operator, index: int, segment: int) -> Action:
    allocate, read = _allocator(instance, index), _segment_reader(instance, index, segment)
    return lambda start, count: allocate(list(read(start, count)), 1)


def _range(array: Slot, start: Value, count: Value) -> slice:
    return span(start, count, len(non_null(array).items), _OUT_OF_BOUNDS)


@BINDERS.of("array.get", "array.get_s", "array.get_u")
def _array_get(instance: Instance, op: Operator, index: int) -> Action:
    unpack = _unpacker(op, instance.context.array_element(index))
    return lambda array, at: unpack(non_null(array).items[_range(array, at, 1).start])


@BINDERS.of("array.set", "array.fill")
def _array_fill(instance: Instance, op: Operator, index: int) -> Action:
    pack = _packer(instance.context.array_element(index))

    def fill(array: Slot, start: Value, value: Slot, count: Value = 1) -> None:
        target = _range(array, start, count)
        instance.store.charge(target.stop - target.start)
        array.items[target] = [pack(value)] * (target.stop - target.start)

    return fill


def _copy_into(
    instance: Instance, array: Slot, to: Value, count: Value, read: Callable[[], Sequence[Slot]]
) -> None:
    """The specification has one trap for all faults, so if both sides have one, either kind is right."""
    kinds: list[Trap] = []
    try:
        target = _range(array, to, count)
    except Trapped as trap:
        kinds += trap.kinds
    try:
        content = read()
    except Trapped as trap:
        kinds += trap.kinds
    if kinds:
        raise Trapped(*sorted(dict.fromkeys(kinds), key=lambda kind: kind is not Trap.NULL_REFERENCE))
    instance.store.charge(len(content))
    array.items[target] = content


@BINDERS.of("array.copy")
def _array_copy(instance: Instance, op: Operator, to_index: int, from_index: int) -> Action:
    def copy(array: Slot, to: Value, source: Slot, start: Value, count: Value) -> None:
        _copy_into(instance, array, to, count, lambda: non_null(source).items[_range(source, start, count)])

    return copy


@BINDERS.of("array.init_data", "array.init_elem")
def _array_init(instance: Instance, op: Operator, index: int, segment: int) -> Action:
    read = _segment_reader(instance, index, segment)
    return lambda array, to, start, count: _copy_into(instance, array, to, count, lambda: read(start, count))
