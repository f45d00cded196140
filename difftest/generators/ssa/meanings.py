"""What each operation of a sketch computes, mostly by way of the abstract machine.

A vector is a tuple of lanes, and an array is its bytes and an offset into them.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from difftest.generators.ssa.operators import INDEXED, OPERATORS
from difftest.generators.ssa.sketch import Array, Operation, stride_of
from difftest.ir.machine.casts import cast_operation
from difftest.ir.machine.floats import arithmetic, float_comparison, float_operation
from difftest.ir.machine.integers import division, integer_comparison, integer_operation, overflow_test
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import lanewise, lift
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH, FloatFormat, Rounding
from difftest.ir.numerics.integers import fits_signed, signed, wrap
from difftest.ir.target import TARGET
from difftest.model.values import Kind, Shape, witness

Meaning = Callable[..., Any]
Concrete = Any  # an int, a tuple of them, or a Place: the operation knows which
Place = tuple[bytearray, int]

_CAST_FORMS = frozenset(("wider", "narrower", "to float", "to integer"))
_REDUCERS = {"fmin": "minnum", "fmax": "maxnum", "fminimum": "minimum", "fmaximum": "maximum"}
_ROUNDED_DIVISIONS: dict[str, Callable[[int, int, int], int]] = {
    "ceildivui": lambda width, a, b: -(-a // b),
    "ceildivsi": lambda width, a, b: wrap(-(-signed(a, width) // signed(b, width)), width),
    "floordivsi": lambda width, a, b: wrap(signed(a, width) // signed(b, width), width),
}
_UPDATES: dict[str, Callable[[int, int], int]] = {
    "xchg": lambda old, new: new,
    "nand": lambda old, new: ~(old & new),
    "uinc_wrap": lambda old, new: 0 if old >= new else old + 1,
    "udec_wrap": lambda old, new: new if old == 0 or old > new else old - 1,
    "usub_cond": lambda old, new: old - new if old >= new else old,
    "usub_sat": lambda old, new: max(old - new, 0),
}
_LARGEST_SCALE = 1 << 16  # past the range of every format


def from_bits(shape: Shape, bits: int) -> Concrete:
    return bits if shape.lanes is None else tuple(lanes.split(bits, shape.lane_bits, shape.lanes))


def to_bits(shape: Shape, value: Concrete) -> int:
    return int(value) if shape.lanes is None else lanes.join(value, shape.lane_bits)


def meaning_of(operation: Operation, flags: frozenset[str]) -> Meaning:
    """It gives an open value, or raises Undefined before it changes anything, where a guard may help.

    It raises Undetermined where none can.
    """
    name = operation.name
    if name in _WHOLE:
        whole = _WHOLE[name](operation)
        return _with_index_check(whole, operation.numbers[0]) if name in INDEXED else whole
    source = operation.operands[0].shape
    if name.startswith("reduce."):
        return _reduction(name.removeprefix("reduce."), source)
    if name == "partner":
        return _partner(operation)
    scalar = _scalar(operation, source, flags)
    return scalar if source.lanes is None else lanewise(scalar)


def _scalar(operation: Operation, source: Shape, flags: frozenset[str]) -> Meaning:
    name, width, result_width = operation.name, source.lane_bits, operation.result.shape.lane_bits
    form = OPERATORS[name].form
    if form in _CAST_FORMS:
        return cast_operation(name, width, result_width, flags)
    if source.kind is Kind.FLOAT:
        return _float(operation, FORMAT_OF_WIDTH[width], flags)
    if form == "compare":
        return integer_comparison(operation.variant, width, flags)
    if form == "overflow":
        return overflow_test(name[:4], width)
    number = partial(signed, width=width) if name[0] == "s" else int
    if form == "product":
        return lambda a, b: wrap(number(a) * number(b) >> width, width)
    if form == "order":
        return lambda a, b: wrap((number(a) > number(b)) - (number(a) < number(b)), result_width)
    if name in _ROUNDED_DIVISIONS:
        return division(partial(_ROUNDED_DIVISIONS[name], width), width, is_signed=name.endswith("si"))
    return integer_operation(name, width, flags)


def _float(operation: Operation, form: FloatFormat, flags: frozenset[str]) -> Meaning:
    name = operation.name
    if name == "fcmp":
        return float_comparison(operation.variant, form.width, flags)
    if name == "is.fpclass":
        return lambda a: operation.numbers[0] >> _class_of(a, form) & 1
    if name == "ldexp":
        return lambda a, by: arithmetic(partial(_scale, form, by=signed(by, 32)), form, form)(a)
    if name == "frexp":
        return arithmetic(partial(_fraction, form), form, form)
    if name == "canonicalize":
        return arithmetic(partial(_scale, form, by=0), form, form)
    if OPERATORS[name].form == "to long":
        rounding = Rounding.NEAREST_AWAY if name.endswith("round") else Rounding.NEAREST_EVEN
        return lift(lambda a: _as_long(form.truncate(form.round_to_integral(a, rounding))), 64)
    return float_operation("trunc" if name == "ftrunc" else name, form.width, flags)


def _as_long(number: int | None) -> int | None:
    return wrap(number, 64) if number is not None and fits_signed(number, 64) else None


def _class_of(bits: int, form: FloatFormat) -> int:
    """The position in the mask of `is.fpclass`."""
    if form.is_nan(bits):
        return int(not form.is_signalling(bits))
    magnitude = form.absolute(bits)
    rank = (magnitude > 0) + (magnitude > form.fraction_mask) + form.is_infinite(bits)
    return 5 - rank if bits & form.sign_bit else 6 + rank


def _scale(form: FloatFormat, bits: int, by: int) -> int:
    if not form.is_finite(bits):
        return form.nan if form.is_nan(bits) else bits
    significand, exponent = form.decompose(form.absolute(bits))
    exponent += max(-_LARGEST_SCALE, min(by, _LARGEST_SCALE))
    return form.copy_sign(form.compose(significand, exponent), bits)


def _fraction(form: FloatFormat, bits: int) -> int:
    significand, exponent = form.decompose(form.absolute(bits)) if form.is_finite(bits) else (0, 0)
    return _scale(form, bits, -exponent - significand.bit_length())


def _reduction(name: str, source: Shape) -> Meaning:
    build = float_operation if source.kind is Kind.FLOAT else integer_operation
    combine = build(_REDUCERS.get(name, name), source.lane_bits)
    return lambda vector, *start: reduce(combine, vector, *start)


def _partner(operation: Operation) -> Meaning:
    """The other half of the result of its first operand's operation, whose operands follow."""
    shape = operation.operands[1].shape
    build = integer_comparison if operation.variant == "eq" else integer_operation
    scalar: Meaning = build(operation.variant, shape.lane_bits)
    compute = scalar if shape.lanes is None else lanewise(scalar)
    return lambda _, left, right: compute(left, right)


def _select(operation: Operation) -> Meaning:
    def choose(condition: int, if_true: Concrete, if_false: Concrete) -> Concrete:
        return if_true if condition else if_false

    return choose if operation.operands[0].shape.lanes is None else lanewise(choose)


def _bitcast(operation: Operation) -> Meaning:
    source, result = operation.operands[0].shape, operation.result.shape
    return lambda value: from_bits(result, to_bits(source, value))


def _shuffle(operation: Operation) -> Meaning:
    return lambda left, right: tuple(map((left + right).__getitem__, operation.numbers))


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
        at[0][_span(at, index * stride, size)] = to_bits(shape, value).to_bytes(size, TARGET.byte_order)
        return 0

    return store


def _slice(operation: Operation) -> Meaning:
    stride = _stride(operation)
    return lambda at, index: (at[0], _span(at, index * stride, 0).start)


def _atomic(operation: Operation) -> Meaning:
    shape, variant = operation.result.shape, operation.variant
    load, store = _load(operation, shape), _store(operation, shape)
    update: Meaning
    if operation.name == "cmpxchg":
        update = lambda old, expected, new: new if old == expected else old  # noqa: E731
    else:
        update = _UPDATES.get(variant) or integer_operation(variant, shape.bits)

    def exchange(at: Place, index: int, *operands: int) -> Concrete:
        old = load(at, index)
        store(at, index, wrap(witness(update(old, *operands)), shape.bits))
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


# The operations that do not work lane by lane.
_WHOLE: dict[str, Callable[[Operation], Meaning]] = {
    "select": _select,
    "bitcast": _bitcast,
    "shufflevector": _shuffle,
    "freeze": lambda _: lambda value: value,
    "splat": lambda operation: lambda lane: (lane,) * (operation.result.shape.lanes or 1),
    "extractelement": lambda _: lambda vector, index: vector[index],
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
