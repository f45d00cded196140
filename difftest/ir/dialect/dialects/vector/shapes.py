"""The operations that give lanes other coordinates. Each picks lanes by an offset and strides."""

from collections.abc import Sequence
from typing import Any

from difftest.ir.dialect.constraints import ANY, VECTOR
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Computed, Like, OpDefinition, Symbols, require
from difftest.ir.dialect.dialects.arith import cast
from difftest.ir.dialect.dialects.common import as_vector, needing
from difftest.ir.dialect.dialects.slices import check_same_elements
from difftest.ir.dialect.dialects.vector.shared import IN_ANY_RANK, RANKED, result_vector, shape_of
from difftest.ir.dialect.interpreter.views import positions_of
from difftest.ir.dialect.properties import IntegerProperty, IntegersProperty, ListProperty
from difftest.ir.dialect.shaped import row_major_strides
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.traits import PURE
from difftest.ir.dialect.types import Type, VectorType, element_of
from difftest.ir.machine.sites import Function

_OFFSETS, _SIZES, _STRIDES = (
    ListProperty(name, IntegerProperty(name)) for name in ("offsets", "sizes", "strides")
)


def _picking(operation: Operation, offset: int, strides: Sequence[int]) -> Function:
    picked = positions_of(offset, shape_of(operation.result), strides)
    return lambda vector: tuple(map(vector.__getitem__, picked))


def _verify_broadcast(operation: Operation, symbols: Symbols) -> None:
    (source,), target = operation.operands, result_vector(operation)
    pairs = zip(shape_of(source)[::-1], target.shape[::-1], strict=False)
    fits = len(shape_of(source)) <= len(target.shape) and all(old in (1, new) for old, new in pairs)
    element = source.type.element if isinstance(source.type, VectorType) else source.type
    require(fits and element is target.element, f"cannot be broadcast to {target}")


def _broadcasting(operation: Operation, _: object) -> Function:
    source, target = operation.operands[0].type, result_vector(operation)
    if not isinstance(source, VectorType):
        return lambda lane: (lane,) * target.count
    strides = [
        stride * (size > 1)
        for size, stride in zip(source.shape, row_major_strides(source.shape), strict=True)
    ]
    return _picking(operation, 0, [0] * (len(target.shape) - len(strides)) + strides)


def _verify_shape_cast(operation: Operation, symbols: Symbols) -> None:
    check_same_elements(operation)
    source = as_vector(operation.operands[0].type)
    require(source.count == result_vector(operation).count, "the number of lanes must stay the same")


def _transposed_type(operation: Operation) -> Type:
    source, order = as_vector(operation.operands[0].type), operation["permutation"]
    require(sorted(order) == list(range(len(source.shape))), "needs a permutation of the dimensions")
    return VectorType([source.shape[at] for at in order], source.element)


def _transposing(operation: Operation, _: object) -> Function:
    strides = row_major_strides(shape_of(operation.operands[0]))
    return _picking(operation, 0, [strides[at] for at in operation["permutation"]])


def _check_within(operation: Operation, sizes: Sequence[int], whole: Sequence[int]) -> None:
    triples = zip(operation["offsets"], sizes, whole, strict=False)
    require(
        all(0 <= start < start + size <= bound for start, size, bound in triples), "the slice is out of range"
    )
    require(set(operation["strides"]) <= {1}, "each stride must be 1")


def _slice_type(operation: Operation) -> Type:
    source, sizes = as_vector(operation.operands[0].type), operation["sizes"]
    is_even = len(operation["offsets"]) == len(sizes) == len(operation["strides"]) <= len(source.shape)
    require(is_even, "needs as many offsets as sizes and strides, and no more than there are dimensions")
    _check_within(operation, sizes, source.shape)
    return VectorType((*sizes, *source.shape[len(sizes) :]), source.element)


def _start(operation: Operation, strides: Sequence[int]) -> int:
    return sum(offset * stride for offset, stride in zip(operation["offsets"], strides, strict=False))


def _extracting_slice(operation: Operation, _: object) -> Function:
    strides = row_major_strides(shape_of(operation.operands[0]))
    return _picking(operation, _start(operation, strides), strides)


def _inserted_sizes(operation: Operation) -> tuple[int, ...]:
    part, whole = map(shape_of, operation.operands)
    return (1,) * (len(whole) - len(part)) + part


def _verify_insertion(operation: Operation, symbols: Symbols) -> None:
    part, whole = map(shape_of, operation.operands)
    require(
        element_of(operation.operands[0].type) is element_of(operation.result.type),
        "the element types must match",
    )
    is_even = len(operation["strides"]) == len(part) <= len(whole) == len(operation["offsets"])
    require(is_even, "needs a stride for each dimension of the slice, and an offset for each of the whole")
    _check_within(operation, _inserted_sizes(operation), whole)


def _inserting_slice(operation: Operation, _: object) -> Function:
    strides = row_major_strides(shape_of(operation.result))
    places = positions_of(_start(operation, strides), _inserted_sizes(operation), strides)

    def insert(part: Sequence[Any], whole: Sequence[Any]) -> tuple[Any, ...]:
        lanes = list(whole)
        for place, lane in zip(places, part, strict=True):
            lanes[place] = lane
        return tuple(lanes)

    return insert


OPERATIONS = [
    cast("vector.broadcast", ANY, VECTOR, _broadcasting, _verify_broadcast, keeps_shape=False),
    *needing(
        IN_ANY_RANK,
        cast(
            "vector.shape_cast",
            VECTOR,
            VECTOR,
            lambda op, _: lambda it: it,
            _verify_shape_cast,
            keeps_shape=False,
        ),
        OpDefinition(
            "vector.transpose",
            operands={"vector": VECTOR},
            results={"result": Computed(_transposed_type)},
            properties=[IntegersProperty("permutation")],
            traits=[PURE],
            syntax=Format("$vector , $permutation attr-dict : type($vector) to type($result)"),
            meaning=_transposing,
        ),
        OpDefinition(
            "vector.extract_strided_slice",
            operands={"vector": RANKED},
            results={"result": Computed(_slice_type)},
            properties=[_OFFSETS, _SIZES, _STRIDES],
            traits=[PURE],
            syntax=Format("$vector attr-dict : type($vector) to type($result)"),
            meaning=_extracting_slice,
        ),
        OpDefinition(
            "vector.insert_strided_slice",
            operands={"part": RANKED, "whole": RANKED},
            results={"result": Like("whole")},
            properties=[_OFFSETS, _STRIDES],
            traits=[PURE],
            syntax=Format("$part , $whole attr-dict : type($part) into type($whole)"),
            verify=_verify_insertion,
            meaning=_inserting_slice,
        ),
    ),
]
