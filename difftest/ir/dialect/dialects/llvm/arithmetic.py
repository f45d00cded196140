"""LLVM's instructions on numbers and vectors."""

from collections.abc import Callable
from dataclasses import replace

from difftest.ir.dialect.constraints import BOOLEANS, FLOATS, INTEGER, INTEGERS, VECTOR, booleans_like
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Computed, Constraint, Like, OpDefinition, Symbols, require
from difftest.ir.dialect.dialects.arith import NARROWER, WIDER, Verifier, cast, uniform, verify_select
from difftest.ir.dialect.dialects.common import (
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
    Function,
    converting,
    elementwise,
    on_floats,
    on_integers,
    operand_width,
    reinterpreting,
    result_width,
    selecting,
)
from difftest.ir.dialect.dialects.lanes import extract_lane, insert_lane, shuffled_type, shuffling
from difftest.ir.dialect.dialects.llvm.shared import FAST_MATH, FIRST_CLASS, POINTERS
from difftest.ir.dialect.interpreter.data import frozen
from difftest.ir.dialect.properties import Choice, Flag, FlagSet, IntegersProperty, Property
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.traits import PURE
from difftest.ir.dialect.types import I32, POINTER, ArrayType, StructType, element_count, element_of, width_of
from difftest.ir.machine.floats import float_comparison
from difftest.ir.machine.integers import integer_comparison
from difftest.ir.machine.scalars import pointer_comparison

_OVERFLOW = FlagSet("overflowFlags", "overflow", ("nsw", "nuw"))
_EXACT = Flag("isExact", "exact")
_NON_NEGATIVE = Flag("nonNeg", "nneg")
_COMPARABLE = Constraint(
    "integers or pointers", lambda type_: INTEGERS.accepts(type_) or POINTERS.accepts(type_)
)
_NOT_AGGREGATE = Constraint(
    "a scalar or a vector",
    lambda type_: FIRST_CLASS.accepts(type_) and not isinstance(type_, ArrayType | StructType),
)
# MLIR spells the two constant predicates with an underscore here.
_FLOAT_PREDICATES = tuple("_" * (word in ("false", "true")) + word for word in FLOAT_PREDICATES)


def _integer(name: str, *flags: Property) -> OpDefinition:
    return _flag_first(
        uniform(f"llvm.{name}", 2, INTEGERS, on_integers(name), *flags), "$lhs , $rhs attr-dict : type($lhs)"
    )


def _flag_first(definition: OpDefinition, rest: str) -> OpDefinition:
    """A single flag stands before the operands, where a set of them stands after."""
    flags = [each.name for each in definition.properties if isinstance(each, Flag)]
    return replace(definition, syntax=Format(f"${flags[0]} {rest}")) if flags else definition


def _float(name: str, arity: int = 2) -> OpDefinition:
    return replace(uniform(f"llvm.{name}", arity, FLOATS, on_floats(name)), properties=[FAST_MATH])


def _cast(
    name: str, source: Constraint, target: Constraint, verify: Verifier | None = None, *flags: Property
) -> OpDefinition:
    definition = cast(f"llvm.{name}", source, target, converting(name), verify, *flags)
    return _flag_first(definition, "$operand attr-dict : type($operand) to type($result)")


def _comparison(
    name: str, types: Constraint, scalar: Callable[[Operation], Function], *properties: Property
) -> OpDefinition:
    return OpDefinition(
        f"llvm.{name}",
        operands={"lhs": types, "rhs": Like("lhs")},
        results={"result": booleans_like("lhs")},
        properties=properties,
        traits=[PURE],
        syntax=Format("$predicate $lhs , $rhs attr-dict : type($lhs)"),
        meaning=elementwise(scalar),
    )


def _comparing_integers(operation: Operation) -> Function:
    if element_of(operation.operands[0].type) is POINTER:
        return pointer_comparison(operation["predicate"])
    return integer_comparison(operation["predicate"], operand_width(operation))


def _comparing_floats(operation: Operation) -> Function:
    return float_comparison(operation["predicate"].lstrip("_"), operand_width(operation), operation.flags)


def _verify_bitcast(operation: Operation, symbols: Symbols) -> None:
    source, target = (
        (width_of(value.type) * (element_count(value.type) or 0), element_of(value.type) is POINTER)
        for value in operation.operands + operation.results
    )
    require(source == target, "casts only between equal sizes, and pointers only to pointers")


def _extracting(operation: Operation, _: object) -> Function:
    width = result_width(operation)
    return lambda vector, index: extract_lane(vector, index, width)


def _inserting(operation: Operation, _: object) -> Function:
    width = result_width(operation)
    return lambda vector, lane, index: insert_lane(vector, lane, index, width)


OPERATIONS = [
    *(_integer(name, _OVERFLOW) for name in ("add", "sub", "mul", "shl")),
    *(_integer(name, _EXACT) for name in ("udiv", "sdiv", "lshr", "ashr")),
    *(_integer(name) for name in ("urem", "srem", "and", "xor")),
    _integer("or", Flag("isDisjoint", "disjoint")),
    *(_float(name) for name in ("fadd", "fsub", "fmul", "fdiv", "frem")),
    _float("fneg", arity=1),
    _cast("trunc", INTEGERS, INTEGERS, NARROWER, _OVERFLOW),
    _cast("zext", INTEGERS, INTEGERS, WIDER, _NON_NEGATIVE),
    _cast("sext", INTEGERS, INTEGERS, WIDER),
    _cast("fptrunc", FLOATS, FLOATS, NARROWER),
    _cast("fpext", FLOATS, FLOATS, WIDER),
    _cast("sitofp", INTEGERS, FLOATS),
    _cast("uitofp", INTEGERS, FLOATS, None, _NON_NEGATIVE),
    _cast("fptosi", FLOATS, INTEGERS),
    _cast("fptoui", FLOATS, INTEGERS),
    replace(
        cast("llvm.bitcast", _NOT_AGGREGATE, _NOT_AGGREGATE, reinterpreting, _verify_bitcast), traits=[PURE]
    ),
    _comparison(
        "icmp", _COMPARABLE, _comparing_integers, Choice("predicate", INTEGER_PREDICATES, quoted=True)
    ),
    _comparison(
        "fcmp", FLOATS, _comparing_floats, Choice("predicate", _FLOAT_PREDICATES, quoted=True), FAST_MATH
    ),
    uniform("llvm.freeze", 1, FIRST_CLASS, lambda op, _: lambda value: frozen(value, op.result.type)),
    OpDefinition(
        "llvm.select",
        operands={"condition": BOOLEANS, "true_value": FIRST_CLASS, "false_value": Like("true_value")},
        results={"result": Like("true_value")},
        properties=[FAST_MATH],
        traits=[PURE],
        syntax=Format(
            "$condition , $true_value , $false_value attr-dict : type($condition) , type($true_value)"
        ),
        verify=verify_select,
        meaning=selecting,
    ),
    OpDefinition(
        "llvm.extractelement",
        operands={"vector": VECTOR, "position": INTEGER},
        results={"result": Like("vector", element_of)},
        traits=[PURE],
        syntax=Format("$vector [ $position : type($position) ] attr-dict : type($vector)"),
        meaning=_extracting,
    ),
    OpDefinition(
        "llvm.insertelement",
        operands={"vector": VECTOR, "value": Like("vector", element_of), "position": INTEGER},
        results={"result": Like("vector")},
        traits=[PURE],
        syntax=Format("$value , $vector [ $position : type($position) ] attr-dict : type($vector)"),
        meaning=_inserting,
    ),
    OpDefinition(
        "llvm.shufflevector",
        operands={"first": VECTOR, "second": Like("first")},
        results={"result": Computed(shuffled_type)},
        properties=[IntegersProperty("mask", I32)],
        traits=[PURE],
        syntax=Format("$first , $second $mask attr-dict : type($first)"),
        meaning=shuffling,
    ),
]
