"""Vectors of one fixed dimension."""

from functools import partial, reduce
from itertools import chain
from typing import Any

from difftest.ir.dialect.constraints import ANY, FLOATS, VECTOR, is_float
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import (
    Computed,
    Constraint,
    Dialect,
    Like,
    OpDefinition,
    Symbols,
    Variadic,
    require,
)
from difftest.ir.dialect.dialects.arith import FAST_MATH, cast, uniform
from difftest.ir.dialect.dialects.common import (
    SHUFFLING,
    SameAs,
    as_vector,
    for_modelled_types,
    mixed_indices,
    require_types,
    result_width,
    shuffled_type,
)
from difftest.ir.dialect.dialects.memref.accesses import load_and_store
from difftest.ir.dialect.dialects.vector_print import PRINT
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.properties import Choice, IntegersProperty
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.traits import CONSTANT, PURE
from difftest.ir.dialect.types import INDEX, Type, VectorType, element_of, width_of
from difftest.ir.machine.instructions import POISON_LANE
from difftest.ir.machine.sites import Function, scalar_operation
from difftest.ir.machine.values import either
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.model.errors import UnsupportedError

DYNAMIC_LANE = -(1 << 63)  # in `static_position`, where an operand gives the lane

_POSITION = IntegersProperty("static_position")
_LANE = mixed_indices(_POSITION, "position", DYNAMIC_LANE)
_FLOAT_VECTOR = Constraint(
    "a vector of floats", lambda type_: VECTOR.accepts(type_) and FLOATS.accepts(type_)
)

# fmt: off
_INTEGER_REDUCTIONS = {
    "add": "add", "mul": "mul", "minui": "umin", "minsi": "smin", "maxui": "umax", "maxsi": "smax",
    "and": "and", "or": "or", "xor": "xor",
}
_FLOAT_REDUCTIONS = {
    "add": "fadd", "mul": "fmul", "minnumf": "minnum", "maxnumf": "maxnum",
    "minimumf": "minimum", "maximumf": "maximum",
}
# fmt: on


def _verify_position(operation: Operation, vector: Type, lane: Type, dynamic: int) -> None:
    position, count = operation["static_position"], as_vector(vector).count
    if not position or isinstance(lane, VectorType):
        raise UnsupportedError(f"{operation.name} of a whole vector")
    require(len(position) == 1 and dynamic == position.count(DYNAMIC_LANE), "needs one position")
    require(dynamic or POISON_LANE <= position[0] < count, "the position is out of range")
    require(lane is element_of(vector), f"the lane must have type {element_of(vector)}")


def _extracting(operation: Operation, instance: Instance) -> Function:
    (position,), extract = operation["static_position"], SameAs("extractelement")(operation, instance)
    return lambda vector, index=position: extract(vector, index)


def _inserting(operation: Operation, instance: Instance) -> Function:
    (position,), insert = operation["static_position"], SameAs("insertelement")(operation, instance)
    return lambda lane, vector, index=position: insert(vector, lane, index)


def _verify_broadcast(operation: Operation, symbols: Symbols) -> None:
    target = as_vector(operation.result.type)
    sources = (target, target.element, VectorType(1, target.element))
    require(operation.operands[0].type in sources, f"cannot be broadcast to {target}")


def _broadcasting(operation: Operation, _: object) -> Function:
    source, count = operation.operands[0].type, as_vector(operation.result.type).count
    if isinstance(source, VectorType):
        return lambda vector: vector * (count // source.count)
    return lambda lane: (lane,) * count


def _doubled(vector: Type) -> Type:
    return VectorType(2 * as_vector(vector).count, element_of(vector))


def _verify_bitcast(operation: Operation, symbols: Symbols) -> None:
    source, target = (as_vector(value.type) for value in operation.operands + operation.results)
    require(source.count * width_of(source) == target.count * width_of(target), "the sizes must be equal")


def _verify_reduction(operation: Operation, symbols: Symbols) -> None:
    kinds = _FLOAT_REDUCTIONS if is_float(operation.result.type) else _INTEGER_REDUCTIONS
    require(operation["kind"] in kinds, f"{operation['kind']} does not apply to {operation.result.type}")


def _reducing(operation: Operation, _: object) -> Function:
    kind, type_, width = operation["kind"], operation.result.type, result_width(operation)
    name = (_FLOAT_REDUCTIONS if is_float(type_) else _INTEGER_REDUCTIONS)[kind]
    fold = partial(reduce, scalar_operation(name, type_.machine_shape, operation.flags))
    if len(operation.operands) == 2 or name not in ("fadd", "fmul"):
        return fold
    # The lowering starts from +0 or 1, and the folder from the first lane, which may be -0 or a NaN.
    start = 0 if kind == "add" else FORMAT_OF_WIDTH[width].one

    def either_way(vector: tuple[Any, ...]) -> Any:
        lowered, folded = fold(vector, start), fold(vector)
        return lowered if lowered == folded else either(lowered, folded, width)

    return either_way


def _lane_types(vector: Type) -> list[Type]:
    return [element_of(vector)] * as_vector(vector).count


def _parse_split_type(parser: Parser, draft: Draft) -> bool:
    vector = parser.type()
    draft.types |= {"vector": [vector], "lanes": _lane_types(vector)}
    return True


def _splitting(operation: Operation, _: object) -> Function:
    return (lambda vector: vector) if len(operation.results) > 1 else lambda vector: vector[0]


_OPERATIONS = [
    cast("vector.broadcast", ANY, VECTOR, _broadcasting, _verify_broadcast, keeps_shape=False),
    OpDefinition(
        "vector.extract",
        operands={"vector": VECTOR, "position": Variadic(INDEX)},
        results={"lane": Like("vector", element_of)},
        properties=[_POSITION],
        traits=[PURE],
        syntax=Format("$vector lane attr-dict : type($lane) from type($vector)", lane=_LANE),
        verify=lambda op, _: _verify_position(op, op.operands[0].type, op.result.type, len(op.operands) - 1),
        meaning=_extracting,
    ),
    OpDefinition(
        "vector.insert",
        operands={"lane": ANY, "vector": VECTOR, "position": Variadic(INDEX)},
        results={"result": Like("vector")},
        properties=[_POSITION],
        traits=[PURE],
        syntax=Format("$lane , $vector lane attr-dict : type($lane) into type($vector)", lane=_LANE),
        verify=lambda op, _: _verify_position(op, op.result.type, op.operands[0].type, len(op.operands) - 2),
        meaning=_inserting,
    ),
    OpDefinition(
        "vector.shuffle",
        operands={"first": VECTOR, "second": VECTOR},
        results={"result": Computed(shuffled_type)},
        properties=[IntegersProperty("mask")],
        traits=[PURE],
        syntax=Format("$first , $second $mask attr-dict : type($first) , type($second)"),
        meaning=SHUFFLING,
    ),
    OpDefinition(
        "vector.interleave",
        operands={"first": VECTOR, "second": Like("first")},
        results={"result": Like("first", _doubled)},
        traits=[PURE],
        syntax=Format("$first , $second attr-dict : type($first) -> type($result)"),
        meaning=lambda op, _: lambda *vectors: tuple(chain.from_iterable(zip(*vectors, strict=True))),
    ),
    cast("vector.bitcast", VECTOR, VECTOR, SameAs("bitcast"), _verify_bitcast, keeps_shape=False),
    OpDefinition(
        "vector.reduction",
        operands={"vector": VECTOR, "start": Variadic(Like("vector", element_of), most=1)},
        results={"result": Like("vector", element_of)},
        properties=[
            Choice("kind", tuple(_INTEGER_REDUCTIONS | _FLOAT_REDUCTIONS), "vector.kind"),
            FAST_MATH,
        ],
        traits=[PURE],
        syntax=Format(
            "< $kind > , $vector (? , $start ?) $fastmath attr-dict : type($vector) into type($result)"
        ),
        verify=_verify_reduction,
        meaning=_reducing,
    ),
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
    ),
    OpDefinition(
        "vector.step",
        results={"vector": VECTOR},
        traits=[PURE, CONSTANT],
        syntax=Format("attr-dict : type($vector)"),
        verify=lambda op, _: require(element_of(op.result.type) is INDEX, "the lanes must be indices"),
        meaning=lambda op, _: lambda: tuple(range(as_vector(op.result.type).count)),
    ),
    uniform("vector.fma", 3, _FLOAT_VECTOR, SameAs("llvm.fmuladd")),
    *load_and_store("vector", VECTOR, "type($memref) , type($value)"),
    PRINT,
]
DIALECT = Dialect("vector", for_modelled_types(_OPERATIONS))
