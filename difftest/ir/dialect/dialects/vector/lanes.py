"""Taking vectors apart and putting them together."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

from difftest.ir.dialect.constraints import ANY, FLOATS, INTEGER_OR_INDEX, VECTOR
from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.declaration import (
    Computed,
    Constraint,
    Like,
    OpDefinition,
    Symbols,
    Variadic,
    require,
)
from difftest.ir.dialect.dialects.arith import cast, uniform
from difftest.ir.dialect.dialects.common import (
    SameAs,
    as_vector,
    mixed_indices,
    needing,
    require_types,
    result_width,
)
from difftest.ir.dialect.dialects.regions import speculatable, with_operands
from difftest.ir.dialect.dialects.slices import DYNAMIC
from difftest.ir.dialect.dialects.vector.shared import (
    IN_ANY_RANK,
    RANKED,
    Dimensions,
    result_vector,
    shape_of,
)
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.properties import IntegersProperty
from difftest.ir.dialect.shaped import row_major_strides
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.traits import CONSTANT, PURE
from difftest.ir.dialect.types import INDEX, Fill, Type, VectorType, element_of, width_of
from difftest.ir.machine.instructions import POISON_LANE
from difftest.ir.machine.sites import Function
from difftest.ir.machine.values import is_poison, poison

DYNAMIC_LANE = DYNAMIC  # in `static_position`, where an operand gives the lane

_POSITION = IntegersProperty("static_position")
_LANE = mixed_indices(_POSITION, "position", DYNAMIC_LANE)
_FLOAT_VECTOR = Constraint(
    "a vector of floats", lambda type_: VECTOR.accepts(type_) and FLOATS.accepts(type_)
)


def _verify_position(operation: Operation, vector: Value, part: Value, dynamic: int) -> None:
    position, shape = operation["static_position"], shape_of(vector)
    require(len(position) <= len(shape), "has more positions than the vector has dimensions")
    require(dynamic == position.count(DYNAMIC_LANE), "needs one operand for each dynamic position")
    pairs = zip(position, shape, strict=False)
    require(
        all(at == DYNAMIC_LANE or POISON_LANE <= at < size for at, size in pairs),
        "the position is out of range",
    )
    rest, element = shape[len(position) :], element_of(vector.type)
    allowed = (
        [VectorType(rest, element)] if rest else [element, VectorType((), element), VectorType(1, element)]
    )
    require(part.type in allowed, f"the part must have type {allowed[0]}")


def _extracted_type(operation: Operation) -> Type:
    """A lane may also be taken as a vector of one, so a type that is given stands until it is verified."""
    if operation.results:
        return operation.result.type
    source = as_vector(operation.operands[0].type)
    rest = source.shape[len(operation["static_position"]) :]
    return VectorType(rest, source.element) if rest else source.element


def _locating(operation: Operation, vector: Value, instance: Instance) -> Function:
    """From the dynamic positions to the lanes that are meant. None if one is poison, or out of range."""
    position, shape, decide = operation["static_position"], shape_of(vector), speculatable(instance)
    strides, count = row_major_strides(shape), math.prod(shape[len(position) :])

    def locate(dynamic: Sequence[Any]) -> slice | None:
        if any(map(is_poison, dynamic)):
            return None
        numbers = with_operands(position, (decide(each, "choice of lanes by") for each in dynamic))
        if not all(0 <= number < size for number, size in zip(numbers, shape, strict=False)):
            return None
        start = sum(number * stride for number, stride in zip(numbers, strides, strict=False))
        return slice(start, start + count)

    return locate


def _is_one_lane(operation: Operation, vector: Value, part: Value) -> bool:
    """The machine knows what an open position gives."""
    return len(shape_of(vector)) == len(operation["static_position"]) == 1 and not VECTOR.accepts(part.type)


def _extracting(operation: Operation, instance: Instance) -> Function:
    source, part = operation.operands[0], operation.result
    if _is_one_lane(operation, source, part):
        (position,), extract = operation["static_position"], SameAs("extractelement")(operation, instance)
        return lambda vector, index=position: extract(vector, index)
    locate, is_vector, nothing = (
        _locating(operation, source, instance),
        VECTOR.accepts(part.type),
        part.type.filled(Fill.POISON),
    )

    def extract_part(vector: tuple[Any, ...], *dynamic: Any) -> Any:
        lanes = locate(dynamic)
        return nothing if lanes is None else vector[lanes if is_vector else lanes.start]

    return extract_part


def _inserting(operation: Operation, instance: Instance) -> Function:
    part, whole = operation.operands[:2]
    if _is_one_lane(operation, whole, part):
        (position,), insert = operation["static_position"], SameAs("insertelement")(operation, instance)
        return lambda lane, vector, index=position: insert(vector, lane, index)
    locate, is_vector, nothing = (
        _locating(operation, whole, instance),
        VECTOR.accepts(part.type),
        whole.type.filled(Fill.POISON),
    )

    def insert_part(new: Any, vector: tuple[Any, ...], *dynamic: Any) -> Any:
        lanes = locate(dynamic)
        return (
            nothing
            if lanes is None
            else (*vector[: lanes.start], *(new if is_vector else [new]), *vector[lanes.stop :])
        )

    return insert_part


def _shuffled_type(operation: Operation) -> Type:
    """It chooses along the first dimension."""
    first, second = (as_vector(value.type) for value in operation.operands)
    mask, rows = operation["mask"], sum(math.prod(each.shape[:1]) for each in (first, second))
    require(first.element is second.element, "the two vectors must have one element type")
    require(
        len(first.shape) == len(second.shape) and first.shape[1:] == second.shape[1:],
        "the rows must be alike",
    )
    require(mask and all(POISON_LANE <= at < rows for at in mask), "the mask is out of range")
    return VectorType((len(mask), *first.shape[1:]), first.element)


def _shuffling(operation: Operation, _: object) -> Function:
    length, last = math.prod(shape_of(operation.result)[1:]), (poison(result_width(operation)),)
    picked = [-1 if row < 0 else row * length + at for row in operation["mask"] for at in range(length)]
    return lambda first, second: tuple(map((first + second + last).__getitem__, picked))


def _doubled(type_: Type) -> Type:
    *leading, last = as_vector(type_).shape or (1,)
    return VectorType((*leading, 2 * last), element_of(type_))


def _halved(type_: Type) -> Type:
    *leading, last = as_vector(type_).shape or (1,)
    require(last % 2 == 0, "the last dimension must be even")
    return VectorType((*leading, last // 2), element_of(type_))


def _verify_bitcast(operation: Operation, symbols: Symbols) -> None:
    source, target = (as_vector(value.type) for value in operation.operands + operation.results)
    require(
        len(source.shape) == len(target.shape) and source.shape[:-1] == target.shape[:-1],
        "only the last dimension may differ",
    )
    require(source.count * width_of(source) == target.count * width_of(target), "the sizes must be equal")


def _lane_types(vector: Type) -> list[Type]:
    return [element_of(vector)] * as_vector(vector).count


def _parse_split_type(parser: Parser, draft: Draft) -> bool:
    vector = parser.type()
    draft.types |= {"vector": [vector], "lanes": _lane_types(vector)}
    return True


def _splitting(operation: Operation, _: object) -> Function:
    return (lambda vector: vector) if len(operation.results) > 1 else lambda vector: vector[0]


def _verify_step(operation: Operation, symbols: Symbols) -> None:
    vector = result_vector(operation)
    require(vector is VectorType(vector.count, INDEX), "needs indices in one dimension")


def _verify_old_position(operation: Operation, symbols: Symbols) -> None:
    groups = operation.definition.groups(operation)
    require(
        len(groups["position"]) == len(shape_of(groups["vector"][0])), "needs one position for each dimension"
    )


def _inserting_element(operation: Operation, instance: Instance) -> Function:
    insert = SameAs("insertelement")(operation, instance)
    return lambda lane, vector, index=0: insert(vector, lane, index)


def _extracting_element(operation: Operation, instance: Instance) -> Function:
    extract = SameAs("extractelement")(operation, instance)
    return lambda vector, index=0: extract(vector, index)


# Older releases make these, and MLIR 22 no longer reads them.
_OLD_POSITION = "[ (? $position : type($position) ?) ] attr-dict : type($vector)"
_RETIRED = [
    OpDefinition(
        "vector.splat",
        operands={"lane": Like("vector", element_of)},
        results={"vector": VECTOR},
        traits=[PURE],
        syntax=Format("$lane attr-dict : type($vector)"),
        meaning=lambda op, _: lambda lane: (lane,) * result_vector(op).count,
    ),
    OpDefinition(
        "vector.extractelement",
        operands={"vector": VECTOR, "position": Variadic(INTEGER_OR_INDEX, most=1)},
        results={"lane": Like("vector", element_of)},
        traits=[PURE],
        syntax=Format(f"$vector {_OLD_POSITION}"),
        verify=_verify_old_position,
        meaning=_extracting_element,
    ),
    OpDefinition(
        "vector.insertelement",
        operands={
            "lane": Like("vector", element_of),
            "vector": VECTOR,
            "position": Variadic(INTEGER_OR_INDEX, most=1),
        },
        results={"result": Like("vector")},
        traits=[PURE],
        syntax=Format(f"$lane , $vector {_OLD_POSITION}"),
        verify=_verify_old_position,
        meaning=_inserting_element,
    ),
]

OPERATIONS = [
    OpDefinition(
        "vector.extract",
        operands={"vector": VECTOR, "position": Variadic(INDEX)},
        results={"lane": Computed(_extracted_type)},
        properties=[_POSITION],
        traits=[PURE],
        syntax=Format("$vector lane attr-dict : type($lane) from type($vector)", lane=_LANE),
        verify=lambda op, _: _verify_position(op, op.operands[0], op.result, len(op.operands) - 1),
        meaning=_extracting,
    ),
    OpDefinition(
        "vector.insert",
        operands={"lane": ANY, "vector": VECTOR, "position": Variadic(INDEX)},
        results={"result": Like("vector")},
        properties=[_POSITION],
        traits=[PURE],
        syntax=Format("$lane , $vector lane attr-dict : type($lane) into type($vector)", lane=_LANE),
        verify=lambda op, _: _verify_position(op, op.result, op.operands[0], len(op.operands) - 2),
        meaning=_inserting,
    ),
    OpDefinition(
        "vector.shuffle",
        operands={"first": VECTOR, "second": VECTOR},
        results={"result": Computed(_shuffled_type)},
        properties=[Dimensions("mask")],
        traits=[PURE],
        syntax=Format("$first , $second $mask attr-dict : type($first) , type($second)"),
        meaning=_shuffling,
    ),
    OpDefinition(
        "vector.interleave",
        operands={"first": VECTOR, "second": Like("first")},
        results={"result": Like("first", _doubled)},
        traits=[PURE],
        syntax=Format("$first , $second attr-dict : type($first) -> type($result)"),
        meaning=lambda op, _: lambda *vectors: tuple(chain.from_iterable(zip(*vectors, strict=True))),
    ),
    OpDefinition(
        "vector.deinterleave",
        operands={"vector": RANKED},
        results={"even": Like("vector", _halved), "odd": Like("vector", _halved)},
        traits=[PURE],
        syntax=Format("$vector attr-dict : type($vector) -> type($even)"),
        meaning=lambda op, _: lambda vector: (vector[::2], vector[1::2]),
        feature=IN_ANY_RANK,
    ),
    cast("vector.bitcast", VECTOR, VECTOR, SameAs("bitcast"), _verify_bitcast, keeps_shape=False),
    OpDefinition(
        "vector.from_elements",
        operands={"lanes": Variadic(Like("vector", element_of))},
        results={"vector": VECTOR},
        traits=[PURE],
        syntax=Format("$lanes attr-dict : type($vector)"),
        verify=lambda op, _: require_types(op.operands, _lane_types(op.result.type), "the lanes"),
        meaning=lambda op, _: lambda *lanes: lanes,
    ),
    OpDefinition(
        "vector.to_elements",
        operands={"vector": VECTOR},
        results={"lanes": Variadic(ANY)},
        traits=[PURE],
        syntax=Format(
            "$vector attr-dict : split",
            split=Directive(_parse_split_type, lambda _, op, groups: op.operands[0].type.text),
        ),
        verify=lambda op, _: require_types(op.results, _lane_types(op.operands[0].type), "the lanes"),
        meaning=_splitting,
        feature="to-elements",
    ),
    OpDefinition(
        "vector.step",
        results={"vector": VECTOR},
        traits=[PURE, CONSTANT],
        syntax=Format("attr-dict : type($vector)"),
        verify=_verify_step,
        meaning=lambda op, _: lambda: tuple(range(result_vector(op).count)),
    ),
    uniform("vector.fma", 3, _FLOAT_VECTOR, SameAs("llvm.fmuladd")),
    *needing("retired-vectors", *_RETIRED),
]
