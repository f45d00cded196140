"""Arithmetic on `index`, whose width the target decides."""

from difftest.ir.dialect.attributes import Attribute, NumberAttr, OpaqueAttr
from difftest.ir.dialect.constraints import INTEGER_OR_INDEX
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Dialect, OpDefinition, require
from difftest.ir.dialect.dialects.arith import cast, index_cast, verify_index_cast
from difftest.ir.dialect.dialects.common import INTEGER_PREDICATES, SameAs, for_modelled_types, result_width
from difftest.ir.dialect.properties import Choice, Property
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.traits import CONSTANT, PURE
from difftest.ir.dialect.types import I1, INDEX, Type

# fmt: off
_BINARY = {
    "add": "add", "sub": "sub", "mul": "mul", "divs": "sdiv", "divu": "udiv", "rems": "srem", "remu": "urem",
    "ceildivs": "ceildivsi", "ceildivu": "ceildivui", "floordivs": "floordivsi",
    "maxs": "llvm.smax", "maxu": "llvm.umax", "mins": "llvm.smin", "minu": "llvm.umin",
    "shl": "shl", "shrs": "ashr", "shru": "lshr", "and": "and", "or": "or", "xor": "xor",
}
# fmt: on
_PAIR = {"lhs": INDEX, "rhs": INDEX}


class _Predicate(Choice):
    def encode(self, value: str, operation: Operation) -> Attribute:
        return OpaqueAttr(f"#index<cmp_predicate {value}>")


def _binary(name: str, mnemonic: str) -> OpDefinition:
    return OpDefinition(
        f"index.{name}",
        operands=_PAIR,
        results={"result": INDEX},
        traits=[PURE],
        syntax=Format("$lhs , $rhs attr-dict"),
        meaning=SameAs(mnemonic),
    )


def _constant(name: str, type_: Type) -> OpDefinition:
    def parse(parser: Parser, draft: Draft) -> bool:
        draft.operation.properties["value"] = NumberAttr(parser.bits(parser.literal(), type_), type_)
        return True

    number = Directive(parse, lambda _, op, groups: str(op["value"]).removesuffix(" : index"), ("value",))
    return OpDefinition(
        name,
        results={"result": type_},
        properties=[Property("value")],
        traits=[PURE, CONSTANT],
        syntax=Format("attr-dict number", number=number),
        verify=lambda op, _: require(
            isinstance(op["value"], NumberAttr) and op["value"].type is type_, f"its value must be an {type_}"
        ),
        meaning=lambda op, _: lambda: op["value"].bits,
    )


_OPERATIONS = [
    *(_binary(name, mnemonic) for name, mnemonic in _BINARY.items()),
    cast("index.casts", INTEGER_OR_INDEX, INTEGER_OR_INDEX, index_cast("sext"), verify_index_cast),
    cast("index.castu", INTEGER_OR_INDEX, INTEGER_OR_INDEX, index_cast("zext"), verify_index_cast),
    _constant("index.constant", INDEX),
    _constant("index.bool.constant", I1),
    OpDefinition(
        "index.cmp",
        operands=_PAIR,
        results={"result": I1},
        properties=[_Predicate("pred", INTEGER_PREDICATES, "index.cmp_predicate")],
        traits=[PURE],
        syntax=Format("$pred ( $lhs , $rhs ) attr-dict"),
        meaning=SameAs("icmp", lambda operation: [operation["pred"]]),
    ),
    OpDefinition(
        "index.sizeof",
        results={"result": INDEX},
        traits=[PURE, CONSTANT],
        syntax=Format("attr-dict"),
        meaning=lambda op, _: lambda: result_width(op),
    ),
]
DIALECT = Dialect("index", for_modelled_types(_OPERATIONS))
