"""LLVM's instructions on numbers and vectors."""

from collections.abc import Sequence
from dataclasses import replace

from difftest.ir.dialect.constraints import BOOLEANS, FLOATS, INTEGER, INTEGERS, VECTOR
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import (
    Computed,
    Constraint,
    Like,
    OpDefinition,
    Symbols,
    Verifier,
    require,
)
from difftest.ir.dialect.dialects.arith import (
    NARROWER,
    WIDER,
    cast,
    comparison,
    uniform,
    verify_select,
)
from difftest.ir.dialect.dialects.common import (
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
    SHUFFLING,
    SameAs,
    selecting,
    shuffled_type,
)
from difftest.ir.dialect.dialects.llvm.shared import FAST_MATH, FIRST_CLASS, POINTERS, is_scalar_or_vector
from difftest.ir.dialect.dialects.llvm.types import (
    AggregateType,
)
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.properties import Choice, Flag, FlagSet, IntegersProperty, Property
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.traits import PURE
from difftest.ir.dialect.types import I32, Type, element_of
from difftest.ir.machine.meanings import prepare
from difftest.ir.machine.sites import Function, Site
from difftest.model.values import Kind

_OVERFLOW = FlagSet("overflowFlags", "overflow", ("nsw", "nuw"))
_EXACT = Flag("isExact", "exact")
_NON_NEGATIVE = Flag("nonNeg", "nneg")
_COMPARABLE = Constraint(
    "integers or pointers", lambda type_: INTEGERS.accepts(type_) or POINTERS.accepts(type_)
)
_NOT_AGGREGATE = Constraint("a scalar or a vector", is_scalar_or_vector)
# MLIR spells the two constant predicates with an underscore here.
_FLOAT_PREDICATES = tuple("_" * (word in ("false", "true")) + word for word in FLOAT_PREDICATES)


def _integer(name: str, *flags: Property) -> OpDefinition:
    return _flag_first(
        uniform(f"llvm.{name}", 2, INTEGERS, SameAs(name), *flags), "$lhs , $rhs attr-dict : type($lhs)"
    )


def _flag_first(definition: OpDefinition, rest: str) -> OpDefinition:
    """A single flag stands before the operands, where a set of them stands after."""
    flags = [each.name for each in definition.properties if isinstance(each, Flag)]
    return replace(definition, syntax=Format(f"${flags[0]} {rest}")) if flags else definition


def _float(name: str, arity: int = 2) -> OpDefinition:
    return replace(uniform(f"llvm.{name}", arity, FLOATS, SameAs(name)), properties=[FAST_MATH])


def _cast(
    name: str, source: Constraint, target: Constraint, verify: Verifier | None = None, *flags: Property
) -> OpDefinition:
    definition = cast(f"llvm.{name}", source, target, SameAs(name), verify, *flags)
    return _flag_first(definition, "$operand attr-dict : type($operand) to type($result)")


def _comparison(name: str, types: Constraint, predicates: Sequence[str], *flags: Property) -> OpDefinition:
    predicate = Choice("predicate", predicates, quoted=True)
    return comparison(f"llvm.{name}", types, name, "$predicate $lhs , $rhs", predicate, *flags)


def _verify_bitcast(operation: Operation, symbols: Symbols) -> None:
    shapes = (value.type.machine_shape for value in operation.operands + operation.results)
    source, target = ((shape.bits, shape.kind is Kind.ADDRESS) for shape in shapes)
    require(source == target, "casts only between equal sizes, and pointers only to pointers")


def _freezing(type_: Type, instance: Instance) -> Function:
    if not isinstance(type_, AggregateType):
        return prepare(Site("freeze", [type_.machine_shape], type_.machine_shape), instance)
    freeze = {part: _freezing(part, instance) for part in set(type_.parts)}
    return lambda value: tuple(
        freeze[member](each) for member, each in zip(type_.members, type_.expanded(value), strict=True)
    )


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
    cast(
        "llvm.bitcast", _NOT_AGGREGATE, _NOT_AGGREGATE, SameAs("bitcast"), _verify_bitcast, keeps_shape=False
    ),
    cast("llvm.ptrtoint", POINTERS, INTEGERS, SameAs("ptrtoint")),
    cast("llvm.inttoptr", INTEGERS, POINTERS, SameAs("inttoptr")),
    _comparison("icmp", _COMPARABLE, INTEGER_PREDICATES),
    _comparison("fcmp", FLOATS, _FLOAT_PREDICATES, FAST_MATH),
    uniform("llvm.freeze", 1, FIRST_CLASS, lambda op, instance: _freezing(op.result.type, instance)),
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
        meaning=SameAs("extractelement"),
    ),
    OpDefinition(
        "llvm.insertelement",
        operands={"vector": VECTOR, "value": Like("vector", element_of), "position": INTEGER},
        results={"result": Like("vector")},
        traits=[PURE],
        syntax=Format("$value , $vector [ $position : type($position) ] attr-dict : type($vector)"),
        meaning=SameAs("insertelement"),
    ),
    OpDefinition(
        "llvm.shufflevector",
        operands={"first": VECTOR, "second": Like("first")},
        results={"result": Computed(shuffled_type)},
        properties=[IntegersProperty("mask", I32)],
        traits=[PURE],
        syntax=Format("$first , $second $mask attr-dict : type($first)"),
        meaning=SHUFFLING,
    ),
]
