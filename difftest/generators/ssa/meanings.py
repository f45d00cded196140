"""What each operation of a sketch computes, mostly by way of the abstract machine.

A vector is a tuple of lanes, and an array is its bytes and an offset into them.
"""

from collections.abc import Callable
from typing import Any

from difftest.generators.ssa.operators import INDEXED, MACHINE_MNEMONICS, OPERATORS
from difftest.generators.ssa.sketch import Array, Operation, stride_of
from difftest.ir.machine.instructions import atomic_update
from difftest.ir.machine.meanings import prepare
from difftest.ir.machine.scalars import from_bits
from difftest.ir.machine.sites import Site
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.numerics import lanes
from difftest.ir.target import TARGET
from difftest.model.values import Shape

Meaning = Callable[..., Any]
Concrete = Any  # an int, a tuple of them, or a Place: the operation knows which
Place = tuple[bytearray, int]


def packed(shape: Shape, value: Concrete) -> int:
    return int(value) if shape.lanes is None else lanes.join(value, shape.lane_bits)


def meaning_of(operation: Operation, flags: frozenset[str]) -> Meaning:
    """It gives an open value, or raises Undefined before it changes anything, where a guard may help.

    It raises Undetermined where none can.
    """
    name = operation.name
    meaning = _OWN[name](operation) if name in _OWN else _from_machine(operation, flags)
    return _with_index_check(meaning, operation.numbers[0]) if name in INDEXED else meaning


def _from_machine(operation: Operation, flags: frozenset[str]) -> Meaning:
    name, signature = operation.name, OPERATORS[operation.name].signature
    literals = [operation.variant] if signature == "compare" else operation.numbers or ["poison" in flags]
    shapes = [operand.shape for operand in operation.operands]
    compute = prepare(Site(MACHINE_MNEMONICS[name], shapes, operation.result.shape, flags, literals))
    if signature in ("overflow", "product") or name == "frexp":  # it is one half of a pair
        half = int(name != "frexp")
        return lambda *operands: compute(*operands)[half]
    return (lambda vector, *start: compute(*start, vector)) if signature == "reduce" else compute


def _partner(operation: Operation) -> Meaning:
    """The other half of the result of its first operand's operation, whose operands follow."""
    name, shape = operation.variant, operation.operands[1].shape
    compute = prepare(Site("icmp" if name == "eq" else name, [shape], shape, literals=[name]))
    return lambda _, left, right: compute(left, right)


def _assume(condition: int) -> int:
    if not condition:
        raise Undefined("a false assumption")
    return 0


def _with_index_check(meaning: Meaning, bound: int) -> Meaning:
    def checked(whole: Concrete, index: Concrete, *rest: Concrete) -> Concrete:
        if (index if type(index) is int else max(index)) >= bound:
            raise Undefined("an index out of range")
        return meaning(whole, index, *rest)

    return checked


def _span(place: Place, offset: int, size: int) -> slice:
    data, start = place
    if start + offset + size > len(data):
        raise Undetermined("an access past the end")
    return slice(start + offset, start + offset + size)


def _stride(operation: Operation) -> int:
    array = operation.operands[0]
    assert isinstance(array, Array)
    return stride_of(array.element)


def _load(operation: Operation, shape: Shape) -> Meaning:
    stride, size = _stride(operation), (shape.bits + 7) // 8
    return lambda at, index: from_bits(
        shape, int.from_bytes(at[0][_span(at, index * stride, size)], TARGET.byte_order)
    )


def _store(operation: Operation, shape: Shape) -> Meaning:
    stride, size = _stride(operation), (shape.bits + 7) // 8

    def store(at: Place, index: int, value: Concrete) -> int:
        at[0][_span(at, index * stride, size)] = packed(shape, value).to_bytes(size, TARGET.byte_order)
        return 0

    return store


def _slice(operation: Operation) -> Meaning:
    stride = _stride(operation)
    return lambda at, index: (at[0], _span(at, index * stride, 0).start)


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
    vector = operation.operands[3].shape
    lane = Shape(vector.kind, vector.lane_bits)
    load, store = _load(operation, lane), _store(operation, lane)
    writes = operation.name in ("masked.store", "masked.scatter")

    def access(at: Place, index: Concrete, mask: tuple[int, ...], values: tuple[int, ...]) -> Concrete:
        indices = range(index, index + len(mask)) if isinstance(index, int) else index
        return tuple(
            value if not active else store(at, position, value) if writes else load(at, position)
            for position, active, value in zip(indices, mask, values, strict=True)
        )

    return access


def _copy(destination: Place, source: Place, size: int) -> int:
    destination[0][_span(destination, 0, size)] = source[0][_span(source, 0, size)]
    return 0


def _fill(destination: Place, byte: int, size: int) -> int:
    destination[0][_span(destination, 0, size)] = bytes([byte]) * size
    return 0


def _allocate(operation: Operation) -> Meaning:
    array = operation.result
    assert isinstance(array, Array)
    return lambda: (bytearray(array.length * stride_of(array.element)), 0)


# The operations that are the sketch's own.
_OWN: dict[str, Callable[[Operation], Meaning]] = {
    "partner": _partner,
    "splat": lambda operation: lambda lane: (lane,) * (operation.result.shape.lanes or 1),
    "insertelement": lambda _: lambda vector, index, lane: (*vector[:index], lane, *vector[index + 1 :]),
    "assume": lambda _: _assume,
    "allocate": _allocate,
    "load": lambda operation: _load(operation, operation.result.shape),
    "store": lambda operation: _store(operation, operation.operands[2].shape),
    "slice": _slice,
    "atomicrmw": _atomic,
    "cmpxchg": _atomic,
    "copy": lambda _: _copy,
    "fill": lambda _: _fill,
    **dict.fromkeys(("masked.load", "masked.store", "masked.gather", "masked.scatter"), _masked),
}
