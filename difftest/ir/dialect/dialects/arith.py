"""Integer and float arithmetic. Each operation means what its lowering to LLVM does."""

import operator
from collections.abc import Callable, Sequence

from difftest.ir.dialect.attributes import DenseAttr, NumberAttr, OpaqueAttr
from difftest.ir.dialect.constraints import (
    ANY,
    BOOLEANS,
    FLOATS,
    INTEGERS,
    INTEGERS_OR_INDICES,
    booleans_like,
    is_float,
    is_integer,
)
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import (
    Computed,
    Constraint,
    Dialect,
    Like,
    Meaning,
    OpDefinition,
    Symbols,
    Violation,
    require,
)
from difftest.ir.dialect.dialects.common import (
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
    Function,
    comparing_floats,
    converting,
    elementwise,
    on_floats,
    on_integers,
    operand_width,
    pair,
    reinterpreting,
    result_width,
    selecting,
)
from difftest.ir.dialect.properties import Choice, Flag, FlagSet, Property
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.traits import CONSTANT, PURE, SAME_SHAPE
from difftest.ir.dialect.types import I1, I32, INDEX, IntegerType, Type, element_of, with_element
from difftest.ir.machine.casts import cast_operation
from difftest.ir.machine.integers import division, integer_comparison, overflow_test
from difftest.ir.machine.values import lift
from difftest.ir.numerics.integers import signed, wrap
from difftest.model.errors import UnsupportedError

FAST_MATH_WORDS = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
FAST_MATH = FlagSet("fastmath", "fastmath", FAST_MATH_WORDS, "arith.fastmath", all_word="fast")
_OVERFLOW = FlagSet("overflowFlags", "overflow", ("nsw", "nuw"), "arith.overflow")
_EXACT = Flag("isExact", "exact")
_ROUNDING = Choice(
    "roundingmode",
    ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"),
    type=I32,
    optional=True,
)


def _spelled(properties: Sequence[Property]) -> str:
    return " ".join(f"${each.name}" for each in properties)


def uniform(
    name: str, arity: int, types: Constraint, meaning: Meaning | None, *properties: Property
) -> OpDefinition:
    """An operation whose operands and result all have one type."""
    first, *others = names = (("operand",), ("lhs", "rhs"), ("a", "b", "c"))[arity - 1]
    operands = " , ".join(f"${each}" for each in names)
    return OpDefinition(
        name,
        operands={first: types} | {other: Like(first) for other in others},
        results={"result": Like(first)},
        properties=properties,
        traits=[PURE],
        syntax=Format(f"{operands} {_spelled(properties)} attr-dict : type(${first})"),
        meaning=meaning,
    )


def _integer(name: str, meaning: Meaning, *properties: Property) -> OpDefinition:
    return uniform(f"arith.{name}", 2, INTEGERS_OR_INDICES, meaning, *properties)


def _float(name: str, machine_name: str, arity: int = 2) -> OpDefinition:
    return uniform(f"arith.{name}", arity, FLOATS, on_floats(machine_name), FAST_MATH)


def _rounded_division(*, is_signed: bool, upwards: bool) -> Meaning:
    def scalar(operation: Operation) -> Function:
        width = result_width(operation)

        def closed(left: int, right: int) -> int:
            a, b = (signed(left, width), signed(right, width)) if is_signed else (left, right)
            return wrap(-(-a // b) if upwards else a // b, width)

        return division(closed, width, is_signed=is_signed)

    return elementwise(scalar)


def _high_product(*, is_signed: bool) -> Meaning:
    def scalar(operation: Operation) -> Function:
        width = result_width(operation)
        if is_signed:
            return lift(lambda a, b: wrap(signed(a, width) * signed(b, width) >> width, width), width)
        return lift(lambda a, b: a * b >> width, width)

    return elementwise(scalar)


def _extended_product(name: str, *, is_signed: bool) -> OpDefinition:
    return OpDefinition(
        f"arith.{name}",
        operands={"lhs": INTEGERS_OR_INDICES, "rhs": Like("lhs")},
        results={"low": Like("lhs"), "high": Like("lhs")},
        traits=[PURE],
        syntax=Format("$lhs , $rhs attr-dict : type($lhs)"),
        meaning=pair(on_integers("mul"), _high_product(is_signed=is_signed)),
    )


def _comparison(
    name: str, types: Constraint, meaning: Meaning, predicate: Choice, *flags: Property
) -> OpDefinition:
    return OpDefinition(
        f"arith.{name}",
        operands={"lhs": types, "rhs": Like("lhs")},
        results={"result": booleans_like("lhs")},
        properties=[predicate, *flags],
        traits=[PURE],
        syntax=Format(f"$predicate , $lhs , $rhs {_spelled(flags)} attr-dict : type($lhs)"),
        meaning=meaning,
    )


Verifier = Callable[[Operation, Symbols], None]


def _width_rule(holds: Callable[[int, int], bool], relation: str) -> Verifier:
    return lambda op, _: require(
        holds(result_width(op), operand_width(op)), f"the result must be {relation} the operand"
    )


WIDER = _width_rule(operator.gt, "wider than")
NARROWER = _width_rule(operator.lt, "narrower than")


def cast(
    name: str,
    source: Constraint,
    target: Constraint,
    meaning: Meaning,
    verify: Verifier | None = None,
    *properties: Property,
) -> OpDefinition:
    return OpDefinition(
        name,
        operands={"operand": source},
        results={"result": target},
        properties=properties,
        traits=[PURE, SAME_SHAPE],
        syntax=Format(f"$operand {_spelled(properties)} attr-dict : type($operand) to type($result)"),
        verify=verify,
        meaning=meaning,
    )


def _verify_index_cast(operation: Operation, symbols: Symbols) -> None:
    source, target = element_of(operation.operands[0].type), element_of(operation.result.type)
    require((source is INDEX) != (target is INDEX), "casts between an integer and index")


def _index_cast(extension: str) -> Meaning:
    def scalar(operation: Operation) -> Function:
        source, target = operand_width(operation), result_width(operation)
        return cast_operation(extension if source < target else "trunc", source, target)

    return elementwise(scalar)


def _truncating_float(operation: Operation) -> Function:
    if operation["roundingmode"] not in (None, "to_nearest_even"):
        raise UnsupportedError("a rounding mode")
    return cast_operation("fptrunc", operand_width(operation), result_width(operation), operation.flags)


def _constant_type(operation: Operation) -> Type:
    value = operation["value"]
    if not isinstance(value, NumberAttr | DenseAttr | OpaqueAttr) or not value.type:
        raise Violation("its value must be a number or dense elements")
    require(not isinstance(value.type, IntegerType) or not value.type.sign, "an integer must be signless")
    return value.type


def _constant(operation: Operation, _: object) -> Function:
    value = operation["value"]
    if isinstance(value, OpaqueAttr):
        raise UnsupportedError("a constant of this kind", value.spelling[:40])
    return value.expanded if isinstance(value, DenseAttr) else lambda: value.bits


def verify_select(operation: Operation, symbols: Symbols) -> None:
    shapes = (I1, with_element(operation.result.type, I1))
    require(operation.operands[0].type in shapes, "the condition must be i1, or have the result's shape")


def _parse_select_types(parser: Parser, draft: Draft) -> bool:
    first = parser.type()
    condition, result = (first, parser.type()) if parser.accept(",") else (I1, first)
    draft.types |= {"condition": [condition], "true_value": [result]}
    return True


# These casts also apply to memrefs.
_INDEX_LIKE = Constraint("integers or indices", lambda type_: INTEGERS_OR_INDICES.accepts(element_of(type_)))
_BIT_LIKE = Constraint(
    "integers or floats", lambda type_: is_integer(element_of(type_)) or is_float(element_of(type_))
)

# fmt: off
_REGULAR = [
    _integer("addi",       on_integers("add"), _OVERFLOW),
    _integer("subi",       on_integers("sub"), _OVERFLOW),
    _integer("muli",       on_integers("mul"), _OVERFLOW),
    _integer("divsi",      on_integers("sdiv"), _EXACT),
    _integer("divui",      on_integers("udiv"), _EXACT),
    _integer("ceildivsi",  _rounded_division(is_signed=True, upwards=True)),
    _integer("ceildivui",  _rounded_division(is_signed=False, upwards=True)),
    _integer("floordivsi", _rounded_division(is_signed=True, upwards=False)),
    _integer("remsi",      on_integers("srem")),
    _integer("remui",      on_integers("urem")),
    _integer("andi",       on_integers("and")),
    _integer("ori",        on_integers("or")),
    _integer("xori",       on_integers("xor")),
    _integer("shli",       on_integers("shl"), _OVERFLOW),
    _integer("shrsi",      on_integers("ashr"), _EXACT),
    _integer("shrui",      on_integers("lshr"), _EXACT),
    _integer("minsi",      on_integers("smin")),
    _integer("minui",      on_integers("umin")),
    _integer("maxsi",      on_integers("smax")),
    _integer("maxui",      on_integers("umax")),
    _extended_product("mulsi_extended", is_signed=True),
    _extended_product("mului_extended", is_signed=False),
    _float("negf",     "fneg", arity=1),
    _float("addf",     "fadd"),
    _float("subf",     "fsub"),
    _float("mulf",     "fmul"),
    _float("divf",     "fdiv"),
    _float("remf",     "frem"),
    _float("minimumf", "minimum"),
    _float("maximumf", "maximum"),
    _float("minnumf",  "minnum"),
    _float("maxnumf",  "maxnum"),
    cast("arith.extsi",  INTEGERS, INTEGERS, converting("sext"), WIDER),
    cast("arith.extui",  INTEGERS, INTEGERS, converting("zext"), WIDER),
    cast("arith.trunci", INTEGERS, INTEGERS, converting("trunc"), NARROWER, _OVERFLOW),
    cast("arith.extf",   FLOATS,   FLOATS,   converting("fpext"), WIDER, FAST_MATH),
    cast("arith.truncf", FLOATS,   FLOATS,   elementwise(_truncating_float), NARROWER, _ROUNDING, FAST_MATH),
    cast("arith.sitofp", INTEGERS, FLOATS,   converting("sitofp")),
    cast("arith.uitofp", INTEGERS, FLOATS,   converting("uitofp")),
    cast("arith.fptosi", FLOATS,   INTEGERS, converting("fptosi")),
    cast("arith.fptoui", FLOATS,   INTEGERS, converting("fptoui")),
    cast("arith.index_cast",   _INDEX_LIKE, _INDEX_LIKE, _index_cast("sext"), _verify_index_cast),
    cast("arith.index_castui", _INDEX_LIKE, _INDEX_LIKE, _index_cast("zext"), _verify_index_cast),
    cast("arith.bitcast", _BIT_LIKE, _BIT_LIKE, reinterpreting, _width_rule(operator.eq, "as wide as")),
]
# fmt: on

DIALECT = Dialect(
    "arith",
    [
        *_REGULAR,
        OpDefinition(
            "arith.constant",
            results={"result": Computed(_constant_type)},
            properties=[Property("value")],
            traits=[PURE, CONSTANT],
            syntax=Format("attr-dict $value"),
            meaning=_constant,
        ),
        OpDefinition(
            "arith.addui_extended",
            operands={"lhs": INTEGERS_OR_INDICES, "rhs": Like("lhs")},
            results={"sum": Like("lhs"), "overflow": booleans_like("lhs")},
            traits=[PURE],
            syntax=Format("$lhs , $rhs attr-dict : type($lhs) , type($overflow)"),
            meaning=pair(
                on_integers("add"), elementwise(lambda op: overflow_test("uadd", operand_width(op)))
            ),
        ),
        _comparison(
            "cmpi",
            INTEGERS_OR_INDICES,
            elementwise(lambda op: integer_comparison(op["predicate"], operand_width(op))),
            Choice("predicate", INTEGER_PREDICATES),
        ),
        _comparison(
            "cmpf", FLOATS, elementwise(comparing_floats), Choice("predicate", FLOAT_PREDICATES), FAST_MATH
        ),
        OpDefinition(
            "arith.select",
            operands={"condition": BOOLEANS, "true_value": ANY, "false_value": Like("true_value")},
            results={"result": Like("true_value")},
            traits=[PURE],
            syntax=Format(
                "$condition , $true_value , $false_value attr-dict : types",
                # xDSL cannot read the form that has a vector of conditions.
                printed_if=lambda op: op.operands[0].type is I1,
                types=Directive(_parse_select_types, lambda _, op, groups: op.result.type.text),
            ),
            verify=verify_select,
            meaning=selecting,
        ),
    ],
)
