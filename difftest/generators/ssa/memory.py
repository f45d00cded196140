"""Arrays, and the statements that read and write them."""

from difftest.generators.ssa.expressions import operate
from difftest.generators.ssa.sketch import (
    ADDRESS,
    BOOL,
    I8,
    I32,
    I64,
    Array,
    Block,
    Constant,
    Edge,
    Flow,
    Global,
    Jump,
    Operation,
    Structure,
    Value,
    integer,
    like,
    stride_of,
    with_lanes,
)
from difftest.generators.ssa.storage import APART
from difftest.generators.ssa.swarm import MACHINE_WIDTHS
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.integers import wrap
from difftest.model.values import Kind, Shape

_LENGTHS = (1, 4, 8, 16, 2, 3, 7, 32)
_MOST_GLOBALS = 8
_MOST_STRIDED_TRIPS = 70
_UPDATES = ("xchg", "add", "sub", "and", "nand", "or", "xor", "smax", "smin", "umax", "umin")
NEWER_UPDATES = ("uinc_wrap", "udec_wrap", "usub_cond", "usub_sat")


def is_storable(shape: Shape) -> bool:
    """Whether every IR lays it out alike, and without padding."""
    return shape.lane_bits in MACHINE_WIDTHS


def element_shape(writer: Writer) -> Shape:
    shape = with_lanes(writer.shape(), None)
    return shape if is_storable(shape) else integer(writer.choices.pick(MACHINE_WIDTHS))


def new_global(writer: Writer, element: Shape, length: int, *, writable: bool = True) -> Global:
    choices = writer.choices
    edges = [
        writer.swarm.tamed(element, writer.pool.draw(element), in_table=True) for _ in range(min(length, 12))
    ]
    wild = 0.5 if element.kind is Kind.INT and choices.chance(0.7) else 0
    contents = tuple(
        choices.bits(element.bits) if choices.chance(wild) else choices.pick(edges) for _ in range(length)
    )
    observed = writable and not choices.chance(0.15)
    array = Global(ADDRESS, element, length, writable, contents, observed)
    writer.sketch.globals.append(array)
    return array


def array_of(writer: Writer, element: Shape, length: int, *, writable: bool) -> Array:
    """An old or a new one, with at least this many elements."""
    choices = writer.choices
    known = [
        array
        for array in (*writer.arrays, *writer.arrays, *writer.sketch.globals)
        if array.element == element and array.length >= length and (array.writable or not writable)
    ]
    if known and (len(writer.sketch.globals) >= _MOST_GLOBALS or not choices.chance(0.5 / len(known))):
        return choices.pick(known)
    if writer.takes_pointers and writer.has_room and choices.chance(0.7):
        param = Array(ADDRESS, element, length)
        writer.function.params.append(param)
        writer.arrays.append(param)
        return param
    return new_global(writer, element, length, writable=writable or not choices.chance(0.25))


def some_array(writer: Writer, *, writable: bool) -> Array:
    local = [array for array in writer.arrays if array.writable or not writable]
    if local and writer.choices.chance(0.6):
        return writer.choices.pick(local)
    if writer.counters and writer.choices.chance(0.9):
        stride = writer.choices.pick((1, 1, 2, 3)) if writer.repeats < _MOST_STRIDED_TRIPS else 1
        return array_of(writer, element_shape(writer), writer.repeats * stride + 6, writable=writable)
    return array_of(writer, element_shape(writer), writer.choices.pick(_LENGTHS), writable=writable)


def allocate(writer: Writer) -> None:
    shape = with_lanes(writer.shape(), None)
    element = shape if shape.bits <= I64.bits else I64
    writer.arrays.append(new_local(writer, element, writer.choices.pick((1, 2, 4, 3, 8))))


def new_local(
    writer: Writer, element: Shape, length: int, *, align: int = 0, set_share: float = 0.8, variant: str = ""
) -> Array:
    """It lasts until the function returns. If it is not set here, the repairer clears it where need be."""
    array = Array(ADDRESS, element, length, align=align)
    writer.append(Operation("allocate", [], array, variant))
    can_fill = array.is_dense and "fill" in writer.swarm.grammar.operators
    if can_fill and not writer.choices.chance(set_share):
        return array
    if can_fill and length > 2:
        writer.effect(
            "fill", [array, writer.operand_or_literal(I8, 0.7), writer.number(I64, length * array.stride)]
        )
    else:
        for position in range(length):
            store_at(writer, array, position, writer.operand_or_literal(element))
    return array


def new_slot(writer: Writer) -> Global:
    """A place for one pointer."""
    writer.sketch.globals.append(slot := Global(ADDRESS, ADDRESS, 1, contents=(0,)))
    return slot


def _bound(array: Array, shape: Shape) -> int:
    """How many indices there are at which a value of this shape fits."""
    stride = stride_of(array.element)
    return max(array.length + 1 - -(-shape.bits // (8 * stride)), 1)


def index_below(writer: Writer, bound: int) -> Value:
    """The repairer wraps it if it turns out too large."""
    choices = writer.choices
    if writer.counters and bound > 1 and not choices.chance(0.15):
        return _affine_index(writer, bound)
    if bound > 1 and choices.chance(0.35):
        return writer.operand(choices.pick((I64, I32)))
    return writer.number(I64, choices.pick((0, bound - 1, choices.below(bound))))


def _affine_index(writer: Writer, bound: int) -> Value:
    choices = writer.choices
    counter = writer.counters[-1] if not choices.chance(0.2) else choices.pick(writer.counters)
    if not writer.can_convert(counter.shape, I64):
        return writer.number(I64, 0)
    with writer.scope():
        index = counter if counter.shape == I32 and choices.chance(0.3) else writer.convert(counter, I64)
        kind = choices.below(10)
        if kind == 9:
            return writer.hidden("sub", [writer.number(index.shape, bound - 1), index])
        stride = min(bound // (writer.repeats + 1), 4)
        if stride > 1 and choices.chance(0.7):
            index = writer.hidden("mul", [index, writer.number(index.shape, stride)])
        if kind >= 6:
            index = writer.hidden("add", [index, writer.number(index.shape, choices.between(1, 4))])
        return index


def _index(index: Value | int) -> Value:
    return Constant(I64, wrap(index, I64.bits)) if isinstance(index, int) else index


def load_at(writer: Writer, array: Array, index: Value | int, shape: Shape | None = None) -> Value:
    shape = shape or array.element
    return writer.apply("load", [array, _index(index)], shape, numbers=(_bound(array, shape),))


def store_at(writer: Writer, array: Array, index: Value | int, value: Value) -> None:
    writer.effect("store", [array, _index(index), value], numbers=(_bound(array, value.shape),))


def load_pointer(writer: Writer, array: Array, index: Value | int, pointee: Array) -> Array:
    """It is taken to be like the pointee."""
    pointer = like(pointee)
    assert isinstance(pointer, Array)
    writer.append(Operation("load", [array, _index(index)], pointer, numbers=(_bound(array, ADDRESS),)))
    return pointer


def part_at(
    writer: Writer, array: Array, index: Value | int, length: int, element: Shape | None = None
) -> Array:
    """So many elements, of the array's own type or of another."""
    index, element = _index(index), element or array.element
    part = Array(ADDRESS, element, length, array.writable, align=array.alignment_at(index))
    bound = max(array.length + 1 - -(-length * part.stride // array.stride), 1)
    writer.append(Operation("slice", [array, index], part, numbers=(bound,)))
    return part


def stepped(writer: Writer, array: Array, count: Value | int, length: int | None = None) -> Array:
    """Forwards or back, with no guard: a call on which it leads to an access out of bounds is dropped."""
    count = _index(count)
    moved = Array(
        ADDRESS, array.element, length or array.length, array.writable, align=array.alignment_at(count)
    )
    writer.append(Operation("step", [array, count], moved))
    return moved


def either(writer: Writer, condition: Value, first: Array, second: Array, *, branches: bool = False) -> Array:
    length, writable = min(first.length, second.length), first.writable and second.writable
    chosen = Array(ADDRESS, first.element, length, writable, align=min(first.alignment, second.alignment))
    if branches:
        merge = Block([chosen])
        arms = [Block(jump=Jump([Edge(merge, [array])])) for array in (first, second)]
        writer.use([condition])
        writer.append(Flow(Structure.CHOICE, Jump([Edge(arm, []) for arm in arms], condition), arms, merge))
    else:
        writer.append(Operation("select", [condition, first, second], chosen))
    return chosen


def _view(writer: Writer, array: Array) -> Shape:
    """The element's shape, or another one as which the array's bytes can be accessed."""
    shape = writer.shape() if writer.choices.chance(0.5) else integer(writer.choices.pick(MACHINE_WIDTHS))
    fits = array.is_dense and is_storable(shape) and _bound(array, shape) > 0
    wanted = shape.lanes is not None or writer.choices.chance(0.25)
    return shape if fits and wanted and writer.swarm.supports("load", array.element, shape) else array.element


def load(writer: Writer) -> Value:
    array = some_array(writer, writable=False)
    shape = _view(writer, array)
    return load_at(writer, array, index_below(writer, _bound(array, shape)), shape)


def store(writer: Writer) -> None:
    array = some_array(writer, writable=True)
    shape = _view(writer, array)
    value = writer.operand_or_literal(shape, 0.15)
    store_at(writer, array, index_below(writer, _bound(array, shape)), value)


def update(writer: Writer) -> None:
    """Reads, changes and writes back one place."""
    array = some_array(writer, writable=True)
    index = index_below(writer, array.length)
    value = operate(writer, load_at(writer, array, index, array.element))
    if writer.can_convert(value.shape, array.element):
        store_at(writer, array, index, writer.convert(value, array.element))


def publish(writer: Writer, value: Value) -> bool:
    """Stores the value where it is compared after the call and nothing overwrites it, if that can be done."""
    element = with_lanes(value.shape, None)
    if not (is_storable(element) and writer.swarm.supports("store", element, value.shape)):
        return False
    length = value.shape.lanes or 1
    array = Global(ADDRESS, element, length, True, (0,) * length, observed=True)
    writer.sketch.globals.append(array)
    store_at(writer, array, writer.number(I64, 0), value)
    return True


def derive(writer: Writer) -> None:
    """An array that may overlap others: a part of one, or one of two."""
    array, choices = some_array(writer, writable=False), writer.choices
    if choices.chance(0.4):
        other = array_of(writer, array.element, 1, writable=False) if is_storable(array.element) else array
        derived = either(writer, writer.operand(BOOL), array, other, branches=choices.chance(0.3))
    else:
        derived = _part(writer, array, choices.between(1, array.length))
    writer.arrays.append(derived)


def _part(writer: Writer, array: Array, length: int) -> Array:
    return part_at(writer, array, index_below(writer, array.length - length + 1), length)


def bulk(writer: Writer) -> None:
    choices, element = writer.choices, element_shape(writer)
    length = choices.pick(_LENGTHS)
    whole = array_of(writer, element, length, writable=True)
    most = length * stride_of(element)
    size: Value = writer.number(I64, choices.pick((most, most, choices.between(0, most))))
    if choices.chance(0.25):
        size = writer.hidden("urem", [writer.operand(I64), writer.number(I64, most + 1)])
    if choices.chance(0.4):
        writer.effect("fill", [_part(writer, whole, length), writer.operand_or_literal(I8, 0.6), size])
        return
    source = array_of(writer, element, length, writable=False)
    operands = [_part(writer, whole, length), _part(writer, source, length), size]
    writer.effect("copy", operands, APART if choices.chance(0.7) else "")


def atomic(writer: Writer) -> None:
    choices, element = writer.choices, integer(writer.choices.pick(MACHINE_WIDTHS))
    array = array_of(writer, element, choices.pick(_LENGTHS[:3]), writable=True)
    atomic_at(writer, array, index_below(writer, array.length))


def atomic_at(writer: Writer, array: Array, index: Value) -> None:
    choices, element, place, numbers = writer.choices, array.element, [array, index], (array.length,)
    value = writer.operand_or_literal(element)
    if writer.swarm.offers("cmpxchg") and choices.chance(0.25):
        expected = (
            load_at(writer, array, place[1], element) if choices.chance(0.5) else writer.operand(element)
        )
        old = writer.apply("cmpxchg", [*place, expected, value], numbers=numbers)
        writer.apply("partner", [old, old, expected], BOOL, "eq")
        return
    variant = choices.pick(_UPDATES + tuple(filter(writer.swarm.offers, NEWER_UPDATES)))
    old = writer.apply("atomicrmw", [*place, value], variant=variant, numbers=numbers)
    if choices.chance(0.3):
        writer.use([old])


def masked(writer: Writer) -> None:
    choices, element = writer.choices, element_shape(writer)
    name = "masked." + choices.pick(("load", "store", "gather", "scatter"))
    if not writer.swarm.offers(name):
        return
    count = writer.shape().lanes or 4
    writes = name in ("masked.store", "masked.scatter")
    array = array_of(writer, element, count + choices.below(4), writable=writes)
    if name in ("masked.gather", "masked.scatter"):
        bound, index = array.length, writer.operand_or_literal(integer(32, count))
    else:
        bound = array.length - count + 1
        index = index_below(writer, bound)
    mask, vector = (
        writer.operand_or_literal(s, 0.3) for s in (integer(1, count), with_lanes(element, count))
    )
    if writes:
        writer.effect(name, [array, index, mask, vector], numbers=(bound,))
    else:
        writer.apply(name, [array, index, mask, vector], numbers=(bound,))
