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
    Verifier,
    Violation,
    require,
)
from difftest.ir.dialect.dialects.common import (
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
    SameAs,
    also_on_tensors,
    needing,
    operand_width,
    result_width,
    selecting,
)
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.properties import Choice, Flag, FlagSet, Property
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.traits import CONSTANT, PURE, SAME_SHAPE
from difftest.ir.dialect.types import I1, I32, INDEX, IntegerType, Type, element_of, with_element
from difftest.ir.machine.sites import Function
from difftest.model.errors import UnsupportedError

FAST_MATH_WORDS = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
FAST_MATH = FlagSet("fastmath", "fastmath", FAST_MATH_WORDS, "arith.fastmath", all_word="fast")
_OVERFLOW = FlagSet("overflowFlags", "overflow", ("nsw", "nuw"), "arith.overflow")
_EXACT = Flag("isExact", "exact")
_COMPARED = "$predicate , $lhs , $rhs"
_INTEGER_PREDICATE = Choice("predicate", INTEGER_PREDICATES)
_FLOAT_PREDICATE = Choice("predicate", FLOAT_PREDICATES)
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


def _integer(name: str, mnemonic: str, *properties: Property) -> OpDefinition:
    return uniform(f"arith.{name}", 2, INTEGERS_OR_INDICES, SameAs(mnemonic), *properties)


def _float(name: str, mnemonic: str, arity: int = 2) -> OpDefinition:
    return uniform(f"arith.{name}", arity, FLOATS, SameAs(mnemonic), FAST_MATH)


def _extended_product(name: str, mnemonic: str) -> OpDefinition:
    return OpDefinition(
        f"arith.{name}",
        operands={"lhs": INTEGERS_OR_INDICES, "rhs": Like("lhs")},
        results={"low": Like("lhs"), "high": Like("lhs")},
        traits=[PURE],
        syntax=Format("$lhs , $rhs attr-dict : type($lhs)"),
        meaning=SameAs(mnemonic),
    )


def comparison(
    name: str, types: Constraint, mnemonic: str, words: str, *properties: Property
) -> OpDefinition:
    return OpDefinition(
        name,
        operands={"lhs": types, "rhs": Like("lhs")},
        results={"result": booleans_like("lhs")},
        properties=properties,
        traits=[PURE],
        syntax=Format(f"{words} attr-dict : type($lhs)"),
        # The llvm dialect spells the two constant predicates with an underscore.
        meaning=SameAs(mnemonic, lambda operation: [operation["predicate"].lstrip("_")]),
    )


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
    keeps_shape: bool = True,
) -> OpDefinition:
    return OpDefinition(
        name,
        operands={"operand": source},
        results={"result": target},
        properties=properties,
        traits=[PURE, SAME_SHAPE] if keeps_shape else [PURE],
        syntax=Format(f"$operand {_spelled(properties)} attr-dict : type($operand) to type($result)"),
        verify=verify,
        meaning=meaning,
    )


def verify_index_cast(operation: Operation, symbols: Symbols) -> None:
    source, target = element_of(operation.operands[0].type), element_of(operation.result.type)
    require((source is INDEX) != (target is INDEX), "casts between an integer and index")


def index_cast(extension: str) -> Meaning:
    def meaning(operation: Operation, instance: Instance) -> Function:
        is_wider = result_width(operation) > operand_width(operation)
        return SameAs(extension if is_wider else "trunc")(operation, instance)

    return meaning


def _no_rounding_mode(operation: Operation) -> Sequence[object]:
    if operation["roundingmode"] not in (None, "to_nearest_even"):
        raise UnsupportedError("a rounding mode")
    return ()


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


_TRUNCATING_FLOAT = SameAs("fptrunc", _no_rounding_mode)
# These casts apply to any shaped type.
_INDEX_LIKE = Constraint("integers or indices", lambda type_: INTEGERS_OR_INDICES.accepts(element_of(type_)))
_BIT_LIKE = Constraint(
    "integers or floats", lambda type_: is_integer(element_of(type_)) or is_float(element_of(type_))
)

# fmt: off
_REGULAR = [
    _integer("addi",       "add", _OVERFLOW),
    _integer("subi",       "sub", _OVERFLOW),
    _integer("muli",       "mul", _OVERFLOW),
    _integer("divsi",      "sdiv", _EXACT),
    _integer("divui",      "udiv", _EXACT),
    _integer("ceildivsi",  "ceildivsi"),
    _integer("ceildivui",  "ceildivui"),
    _integer("floordivsi", "floordivsi"),
    _integer("remsi",      "srem"),
    _integer("remui",      "urem"),
    _integer("andi",       "and"),
    _integer("ori",        "or"),
    _integer("xori",       "xor"),
    _integer("shli",       "shl", _OVERFLOW),
    _integer("shrsi",      "ashr", _EXACT),
    _integer("shrui",      "lshr", _EXACT),
    _integer("minsi",      "llvm.smin"),
    _integer("minui",      "llvm.umin"),
    _integer("maxsi",      "llvm.smax"),
    _integer("maxui",      "llvm.umax"),
    _extended_product("mulsi_extended", "smul_lohi"),
    _extended_product("mului_extended", "umul_lohi"),
    _float("negf",     "fneg", arity=1),
    _float("addf",     "fadd"),
    _float("subf",     "fsub"),
    _float("mulf",     "fmul"),
    _float("divf",     "fdiv"),
    *needing("remf", _float("remf", "frem")),
    _float("minimumf", "llvm.minimum"),
    _float("maximumf", "llvm.maximum"),
    _float("minnumf",  "llvm.minnum"),
    _float("maxnumf",  "llvm.maxnum"),
    cast("arith.extsi",  INTEGERS, INTEGERS, SameAs("sext"), WIDER),
    cast("arith.extui",  INTEGERS, INTEGERS, SameAs("zext"), WIDER),
    cast("arith.trunci", INTEGERS, INTEGERS, SameAs("trunc"), NARROWER, _OVERFLOW),
    cast("arith.extf",   FLOATS,   FLOATS,   SameAs("fpext"), WIDER, FAST_MATH),
    cast("arith.truncf", FLOATS,   FLOATS,   _TRUNCATING_FLOAT, NARROWER, _ROUNDING, FAST_MATH),
    cast("arith.sitofp", INTEGERS, FLOATS,   SameAs("sitofp")),
    cast("arith.uitofp", INTEGERS, FLOATS,   SameAs("uitofp")),
    cast("arith.fptosi", FLOATS,   INTEGERS, SameAs("fptosi")),
    cast("arith.fptoui", FLOATS,   INTEGERS, SameAs("fptoui")),
    cast("arith.index_cast",   _INDEX_LIKE, _INDEX_LIKE, index_cast("sext"), verify_index_cast),
    *needing("index-castui",
             cast("arith.index_castui", _INDEX_LIKE, _INDEX_LIKE, index_cast("zext"), verify_index_cast)),
    cast("arith.bitcast", _BIT_LIKE, _BIT_LIKE, SameAs("bitcast"), _width_rule(operator.eq, "as wide as")),
]
# fmt: on

DIALECT = Dialect(
    "arith",
    also_on_tensors(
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
                meaning=SameAs("llvm.uadd.with.overflow"),
            ),
            comparison("arith.cmpi", INTEGERS_OR_INDICES, "icmp", _COMPARED, _INTEGER_PREDICATE),
            comparison("arith.cmpf", FLOATS, "fcmp", f"{_COMPARED} $fastmath", _FLOAT_PREDICATE, FAST_MATH),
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
        ]
    ),
)
