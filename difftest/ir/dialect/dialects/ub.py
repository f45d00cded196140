"""Poison, and code that must not be reached."""

from typing import NoReturn

from difftest.ir.dialect.attributes import OpaqueAttr
from difftest.ir.dialect.constraints import ANY
from difftest.ir.dialect.declaration import Dialect, OpDefinition
from difftest.ir.dialect.properties import Property
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.traits import CONSTANT, PURE, TERMINATOR
from difftest.ir.dialect.types import Fill
from difftest.ir.machine.stops import Undefined


def _reach() -> NoReturn:
    raise Undefined("unreachable was reached")


def unreachable(name: str) -> OpDefinition:
    return OpDefinition(name, traits=[TERMINATOR], syntax=Format("attr-dict"), meaning=lambda op, _: _reach)


def filling(name: str, fill: Fill, *properties: Property) -> OpDefinition:
    return OpDefinition(
        name,
        results={"result": ANY},
        properties=properties,
        traits=[PURE, CONSTANT],
        syntax=Format("attr-dict : type($result)"),
        meaning=lambda op, _: lambda: op.result.type.filled(fill),
    )


DIALECT = Dialect(
    "ub",
    [
        filling("ub.poison", Fill.POISON, Property("value", default=OpaqueAttr("#ub.poison"))),
        unreachable("ub.unreachable"),
    ],
)
