"""The memory of a sketch while the repairer runs it, and what each operation on memory computes.

Three promises are kept true here, as soon as a run would break them, since nothing computed rests on them:
that a new array needs no clearing, that a copy does not overlap, and that a step stays in its array.
"""

from collections.abc import Callable
from typing import Any

from difftest.generators.ssa.sketch import ADDRESS, Array, Operation
from difftest.ir.machine.instructions import atomic_update
from difftest.ir.machine.scalars import from_bits
from difftest.ir.machine.stops import Undetermined
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import signed, wrap
from difftest.ir.target import TARGET
from difftest.model.values import Shape

CLEAR = "clear"  # the guard that fills a new array with zeros
APART = "apart"  # the variant of a copy whose source and destination never overlap
OUTSIDE = "outside"  # that of a step which starts or ends outside its array

Meaning = Callable[..., Any]
Concrete = Any  # an int, a tuple of them, or a Place: the operation knows which


class Storage(bytearray):
    """Pointers are kept beside the bytes. A sketch accesses a place that holds one only as a pointer."""

    def __init__(self, contents: bytes, *, is_lasting: bool = False) -> None:
        super().__init__(contents)
        self.is_lasting = is_lasting  # it outlives the call, and may be compared afterwards
        self.pointers: dict[int, Concrete] = {}
        self.blanks: dict[int, Operation] = {}  # the bytes that were never set, with their allocation

    def read(self, span: slice) -> bytearray:
        for offset in range(span.start, span.stop) if self.blanks else ():
            if offset in self.blanks:
                self.blanks[offset].guards |= {CLEAR}
        return self[span]

    def write(self, span: slice, contents: bytes | bytearray) -> None:
        self[span] = contents
        for offset in range(span.start, span.stop) if self.blanks else ():
            self.blanks.pop(offset, None)


Place = tuple[Storage, int]


def packed(shape: Shape, value: Concrete) -> int:
    return int(value) if shape.lanes is None else lanes.join(value, shape.lane_bits)


def _span(place: Place, offset: int, size: int) -> slice:
    data, start = place
    if not 0 <= start + offset <= len(data) - size:
        raise Undetermined("an access out of bounds")
    return slice(start + offset, start + offset + size)


def _stride(operation: Operation) -> int:
    array = operation.operands[0]
    assert isinstance(array, Array)
    return array.stride


def _load(operation: Operation, shape: Shape) -> Meaning:
    stride, size = _stride(operation), (shape.bits + 7) // 8
    if shape == ADDRESS:
        return lambda at, index: at[0].pointers.get(_span(at, index * stride, size).start, 0)
    return lambda at, index: from_bits(
        shape, int.from_bytes(at[0].read(_span(at, index * stride, size)), TARGET.byte_order)
    )


def _store(operation: Operation, shape: Shape) -> Meaning:
    stride, size = _stride(operation), (shape.bits + 7) // 8

    def store(at: Place, index: int, value: Concrete) -> int:
        at[0].write(_span(at, index * stride, size), packed(shape, value).to_bytes(size, TARGET.byte_order))
        return 0

    def store_pointer(at: Place, index: int, pointer: Concrete) -> int:
        at[0].pointers[_span(at, index * stride, size).start] = pointer
        return 0

    return store_pointer if shape == ADDRESS else store


def _aligned(operation: Operation, data: Storage, offset: int) -> Place:
    assert isinstance(operation.result, Array)
    if offset % operation.result.alignment:
        raise Undetermined("a pointer that is less aligned than it is said to be")
    return data, offset


def _slice(operation: Operation) -> Meaning:
    stride = _stride(operation)
    return lambda at, index: _aligned(operation, at[0], _span(at, index * stride, 0).start)


def _step(operation: Operation) -> Meaning:
    """By a signed number of elements, with no bound."""
    stride, width = _stride(operation), operation.operands[1].shape.bits

    def step(at: Place, count: int) -> Place:
        data, start = at
        end = start + signed(count, width) * stride
        if not (0 <= start <= len(data) >= end >= 0):
            operation.variant, end = OUTSIDE, signed(wrap(end, ADDRESS.bits), ADDRESS.bits)
        return _aligned(operation, data, end)

    return step


def _compare_addresses(operation: Operation) -> Meaning:
    """The first may be null. Those of two arrays differ, unless one is past its end."""
    orders = {"eq": (0,), "ne": (-1, 1), "ult": (-1,), "ule": (-1, 0), "ugt": (1,), "uge": (0, 1)}
    holding = orders[operation.variant]

    def compare(left: Concrete, right: Concrete) -> int:
        places = [place for place in (left, right) if place]
        is_one_array = len(places) == 2 and left[0] is right[0]
        if not all(0 <= offset < len(data) + is_one_array for data, offset in places):
            raise Undetermined("a comparison of an address outside its array")
        if is_one_array:
            return int((left[1] > right[1]) - (left[1] < right[1]) in holding)
        if operation.variant not in ("eq", "ne"):
            raise Undetermined("the order of two arrays")
        return int(bool(places) == (operation.variant == "ne"))

    return compare


def _distance(end: Place, start: Place) -> int:
    if end[0] is not start[0]:
        raise Undetermined("the distance between two arrays")
    return wrap(end[1] - start[1], ADDRESS.bits)


def _if_expected(old: int, expected: int, new: int) -> int:
    return new if old == expected else old


def _atomic(operation: Operation) -> Meaning:
    shape, variant = operation.result.shape, operation.variant
    load, store = _load(operation, shape), _store(operation, shape)
    update: Meaning = _if_expected if operation.name == "cmpxchg" else atomic_update(variant, shape)

    def exchange(at: Place, index: int, *operands: int) -> Concrete:
        old = load(at, index)
        store(at, index, update(old, *operands))
        return old

    return exchange


def _masked(operation: Operation) -> Meaning:
    """The operands are an array, one index or one for each lane, a mask, and a vector."""
    lane = operation.operands[3].shape.lane
    load, store = _load(operation, lane), _store(operation, lane)
    writes = operation.name in ("masked.store", "masked.scatter")

    def access(at: Place, index: Concrete, mask: tuple[int, ...], values: tuple[int, ...]) -> Concrete:
        indices = range(index, index + len(mask)) if isinstance(index, int) else index
        return tuple(
            value if not active else store(at, position, value) if writes else load(at, position)
            for position, active, value in zip(indices, mask, values, strict=True)
        )

    return access


def _copy(operation: Operation) -> Meaning:
    def copy(destination: Place, source: Place, size: int) -> int:
        (to, start), (data, origin) = destination, source
        if to is data and abs(start - origin) < size:
            operation.variant = ""
        span = _span(source, 0, size)
        blanks = (
            {} if to.is_lasting else {at: by for at, by in data.blanks.items() if origin <= at < span.stop}
        )
        to.write(_span(destination, 0, size), data.read(span) if to.is_lasting else data[span])
        to.pointers.update(
            {at - origin + start: it for at, it in data.pointers.items() if origin <= at < span.stop}
        )
        to.blanks.update((at - origin + start, by) for at, by in blanks.items())
        return 0

    return copy


def copy_of(place: Place, size: int) -> Place:
    return Storage(bytes(place[0].read(_span(place, 0, size)))), 0


def _fill(destination: Place, byte: int, size: int) -> int:
    destination[0].write(_span(destination, 0, size), bytes([byte]) * size)
    return 0


def _allocate(operation: Operation) -> Meaning:
    array = operation.result
    assert isinstance(array, Array)

    def allocate() -> Place:
        data = Storage(bytes(array.length * array.stride))
        if CLEAR not in operation.guards:
            data.blanks = dict.fromkeys(range(len(data)), operation)
        return data, 0

    return allocate


def _library(operation: Operation) -> Meaning:
    """A stand-in: such a call is defined by construction, and what it gives or writes is only observed."""

    def call(first: Concrete, *others: Concrete) -> Concrete:
        for operand, place in zip(operation.operands[1:], others, strict=True):
            if isinstance(operand, Array) and operand.element == ADDRESS:
                place[0].pointers[place[1]] = first
        return first if operation.result.shape == ADDRESS else 0

    return call


ON_MEMORY: dict[str, Callable[[Operation], Meaning]] = {
    "allocate": _allocate,
    "load": lambda operation: _load(operation, operation.result.shape),
    "store": lambda operation: _store(operation, operation.operands[2].shape),
    "slice": _slice,
    "step": _step,
    "align": lambda operation: lambda at: (at[0], at[1] & -operation.numbers[0]),
    "compare addresses": _compare_addresses,
    "distance": lambda _: _distance,
    "atomicrmw": _atomic,
    "cmpxchg": _atomic,
    "copy": _copy,
    "fill": lambda _: _fill,
    "library": _library,
    **dict.fromkeys(("masked.load", "masked.store", "masked.gather", "masked.scatter"), _masked),
}
