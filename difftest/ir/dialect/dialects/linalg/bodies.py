"""The bodies that named operations imply, built as MLIR builds them."""

from collections.abc import Callable, Sequence
from typing import Any

from difftest.ir.dialect.attributes import NumberAttr
from difftest.ir.dialect.constraints import is_float
from difftest.ir.dialect.core import Block, Operation, Value
from difftest.ir.dialect.declaration import Violation
from difftest.ir.dialect.dialects import arith, math
from difftest.ir.dialect.dialects.common import handing_back
from difftest.ir.dialect.dialects.linalg.structure import YIELD, scalar_of
from difftest.ir.dialect.interpreter.control import giving_back
from difftest.ir.dialect.types import I1, INDEX, IntegerType, Type, float_format, width_of
from difftest.model.errors import UnsupportedError

YIELDING = handing_back(YIELD, giving_back)
_SCALAR_OPERATIONS = {each.name: each for dialect in (arith, math) for each in dialect.DIALECT.operations}

# fmt: off
UNARY = {
    **{name: f"math.{name}" for name in ("exp", "log", "ceil", "floor", "round", "sqrt", "rsqrt", "tanh")},
    "erf": "math.erf",
    "abs": "math.absf", "negf": "arith.negf", "reciprocal": "arith.divf", "square": "arith.mulf",
}
BINARY = {  #        on floats         on integers    on i1
    "add":          ("arith.addf",     "arith.addi",  "arith.ori"),
    "sub":          ("arith.subf",     "arith.subi",  None),
    "mul":          ("arith.mulf",     "arith.muli",  "arith.andi"),
    "div":          ("arith.divf",     "arith.divsi", None),
    "div_unsigned": (None,             "arith.divui", None),
    "max_signed":   ("arith.maximumf", "arith.maxsi", "arith.maxsi"),
    "min_signed":   ("arith.minimumf", "arith.minsi", "arith.minsi"),
    "max_unsigned": ("arith.maximumf", "arith.maxui", "arith.maxui"),
    "min_unsigned": ("arith.minimumf", "arith.minui", "arith.minui"),
    "powf":         ("math.powf",      None,          None),
}
# fmt: on


class Body:
    """Adds scalar operations to a block that takes an element of each of the operation's operands."""

    def __init__(self, operation: Operation, *, is_unsigned: bool) -> None:
        self.block = Block(map(scalar_of, operation.operands))
        *self.inputs, self.output = self.block.arguments
        self._is_unsigned = is_unsigned

    def _add(self, name: str, *operands: Value, to: Type | None = None, **properties: Any) -> Value:
        self.block.append(
            Operation(_SCALAR_OPERATIONS[name], operands, [to or operands[-1].type], properties)
        )
        return self.block.terminator.result

    def cast(self, value: Value) -> Value:
        """To the output's type."""
        old, new, sign = value.type, self.output.type, "u" if self._is_unsigned else "s"
        if old is new:
            return value
        is_resize = is_float(old) == is_float(new) and old is not INDEX
        if not (old.is_modelled and new.is_modelled) or (is_resize and width_of(old) == width_of(new)):
            raise UnsupportedError("a named linalg operation on such types", f"{old} and {new}")
        if is_float(old) != is_float(new):
            name = f"fpto{sign}i" if is_float(old) else f"{sign}itofp"
        elif old is INDEX:
            name = "index_cast"
        elif width_of(new) < width_of(old):
            name = "truncf" if is_float(old) else "trunci"
        else:
            name = "extf" if is_float(old) else f"ext{sign}i"
        return self._add(f"arith.{name}", value, to=new)

    def apply(self, function: str, *operands: Value) -> Value:
        type_ = operands[-1].type
        if not (is_float(type_) or isinstance(type_, IntegerType) or type_ is INDEX) or not type_.is_modelled:
            raise UnsupportedError("a named linalg operation on such types", type_.text)
        if function == "select":
            return self._add("arith.select", *operands)
        name = UNARY.get(function) or BINARY[function][0 if is_float(type_) else 2 if type_ is I1 else 1]
        if not name or (function in UNARY and not is_float(type_)):
            raise Violation(f"'{function}' cannot take {type_}")
        if function == "reciprocal":
            one = self._add("arith.constant", to=type_, value=NumberAttr(float_format(type_).one, type_))
            operands = one, *operands
        return self._add(name, *operands * (2 if function == "square" else 1))


Formula = Callable[[Body, Operation], Value]


def built(formula: Formula, operation: Operation, *, is_unsigned: bool = False) -> Block:
    body = Body(operation, is_unsigned=is_unsigned or operation.properties.get("cast") == "cast_unsigned")
    body.block.append(Operation(YIELDING, [formula(body, operation)]))
    return body.block


def expression_of(block: Block) -> object:
    """What it yields, in a form that is equal for two bodies that differ only in order."""
    forms: dict[Value, object] = {argument: at for at, argument in enumerate(block.arguments)}
    form: object = None
    for each in block.operations:
        operands: Sequence[object] = [forms.get(operand, operand) for operand in each.operands]
        form = hash(
            (each.name, each.flags, *each.properties.items(), *operands, *(it.type for it in each.results))
        )
        forms.update(dict.fromkeys(each.results, form))
    return form, len(block.operations)
