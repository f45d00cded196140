"""Facts drawn from the operator table: the lanes that each operator sees, and its way with NaNs."""

import re
from dataclasses import dataclass

from difftest.ir.wasm import F32, F64, I32, I64, OPERATORS, V128, Family, NumType, Operator, shape_of
from difftest.model.values import Kind, Shape

_TYPE_IN_NAME = re.compile(r"([if])(\d+)(?:x(\d+))?")
_RELATIONS = ("eq", "ne", "lt", "gt", "le", "ge")
_SHIFTS = ("shl", "shr", "rotl", "rotr")


@dataclass(frozen=True, slots=True, eq=False)
class Opcode:
    """A numeric operator, with what the generator must know to feed it."""

    row: Operator
    stem: str  # "shr" for i32.shr_u
    views: tuple[Shape, ...]  # how it reads each operand
    nan_tolerances: tuple[int, ...]  # the width of open NaNs that each operand may hold
    nan_width: int  # the width of its float results; 0 if it makes none
    result_lanes: int | None  # None for a scalar, and for a vector of plain bits
    is_comparison: bool
    is_shift: bool


def _shape_in(text: str) -> Shape | None:
    found = _TYPE_IN_NAME.search(text)
    if not found:
        return None
    return Shape(
        Kind.INT if found[1] == "i" else Kind.FLOAT, int(found[2]), int(found[3]) if found[3] else None
    )


def _opcode(row: Operator) -> Opcode:
    prefix, _, rest = row.name.partition(".")
    stem = rest.split("_")[0]
    own = _shape_in(prefix)
    source = _shape_in(rest) or own
    views = tuple(source if source and param is V128 else shape_of(param) for param in row.params)
    tolerances = [view.lane_bits if view.kind is Kind.FLOAT else 0 for view in views]
    if stem in ("reinterpret", "copysign"):
        tolerances[-1] = 0
    makes_floats = own and own.kind is Kind.FLOAT and stem not in _RELATIONS
    nan_width = own.lane_bits if own and makes_floats else 0
    lanes = own.lanes if own and row.results[0] is V128 else None
    return Opcode(row, stem, views, tuple(tolerances), nan_width, lanes, stem in _RELATIONS, stem in _SHIFTS)


def _family(*families: Family, atomic: bool = False) -> tuple[Operator, ...]:
    return tuple(row for row in OPERATORS.values() if row.family in families and row.is_atomic == atomic)


OPCODES = {row.name: _opcode(row) for row in _family(Family.NUMERIC)}
STRICT_OPCODES = tuple(opcode for opcode in OPCODES.values() if opcode.row.proposal != "relaxed_simd")
RELAXED_OPCODES = tuple(opcode for opcode in OPCODES.values() if opcode.row.proposal == "relaxed_simd")
COMPARISONS: dict[NumType, tuple[Opcode, ...]] = {
    type_: tuple(
        opcode for opcode in STRICT_OPCODES if opcode.is_comparison and opcode.row.params[0] is type_
    )
    for type_ in NumType
}
VECTOR_TESTS = tuple(
    opcode
    for opcode in STRICT_OPCODES
    if opcode.stem in ("any", "all", "bitmask") and opcode.row.results == (I32,)
)
VECTOR_VIEWS = tuple(dict.fromkeys(opcode.views[0] for opcode in COMPARISONS[V128]))
LOADS = _family(Family.LOAD)
STORES = _family(Family.STORE)
LOADS_OF = {type_: [row for row in LOADS if row.results == (type_,)] for type_ in NumType}
STORES_OF = {type_: [row for row in STORES if row.params[1] is type_] for type_ in NumType}
WHOLE_LOADS = {type_: OPERATORS[f"{type_}.load"] for type_ in NumType}
WHOLE_STORES = {type_: OPERATORS[f"{type_}.store"] for type_ in NumType}
CONSTANTS = {type_: OPERATORS[f"{type_}.const"] for type_ in NumType}
ATOMICS = _family(Family.LOAD, Family.STORE, Family.READ_MODIFY_WRITE, Family.COMPARE_EXCHANGE, atomic=True)
WAITS = _family(Family.WAIT, atomic=True)
ATOMIC_GLOBALS = tuple(row for row in OPERATORS.values() if row.proposal == "shared_everything_threads")


def lane_prefix(view: Shape) -> str:
    """Such as f32x4, whatever the lane count of the view."""
    return f"{'f' if view.kind is Kind.FLOAT else 'i'}{view.lane_bits}x{128 // view.lane_bits}"


def holder(shape: Shape) -> NumType:
    """The type that holds such a value. Narrow integers live in an i32."""
    if shape.lanes or shape.kind is Kind.UNTYPED_VECTOR:
        return V128
    if shape.kind is Kind.FLOAT:
        return F32 if shape.lane_bits == 32 else F64
    return I64 if shape.lane_bits == 64 else I32
