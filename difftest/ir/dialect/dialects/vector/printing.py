"""`vector.print`, which writes what MLIR's runtime library does."""

import math
from collections.abc import Sequence
from typing import Any

from difftest.ir.dialect.constraints import ANY, is_float
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import OpDefinition, Variadic
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.properties import Choice, StringProperty
from difftest.ir.dialect.strings import to_bytes
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.types import (
    IndexType,
    IntegerType,
    Type,
    VectorType,
    element_of,
    float_format,
    width_of,
)
from difftest.ir.machine.sites import Function
from difftest.ir.numerics.floats import F64
from difftest.ir.numerics.integers import signed
from difftest.model.errors import UnsupportedError

_PUNCTUATION = {"no_punctuation": b"", "newline": b"\n", "comma": b", ", "open": b"( ", "close": b" )"}


def _has_text_after_name(operation: Operation) -> bool:
    """Without any, MLIR would take the next operation's result for its operand."""
    return (
        bool(operation.operands)
        or operation["stringLiteral"] is not None
        or operation["punctuation"] != "newline"
    )


def _printing(operation: Operation, instance: Instance) -> Function:
    text, ending = operation["stringLiteral"], _PUNCTUATION[operation["punctuation"]]
    if text is not None or not operation.operands:
        return lambda *_: instance.write(ending if text is None else to_bytes(text))
    type_ = operation.operands[0].type
    element = element_of(type_)
    if not (is_float(element) or isinstance(element, IntegerType | IndexType)) or width_of(type_) > 64:
        raise UnsupportedError("vector.print of such a type", type_.text)

    def spell(value: Any) -> bytes:
        return spell_number(instance.memory.decide(value, "printing of"), element).encode()

    if isinstance(type_, VectorType):
        return lambda vector: instance.write(_bracketed(list(map(spell, vector)), type_.shape) + ending)
    return lambda value: instance.write(spell(value) + ending)


def _bracketed(items: list[bytes], shape: Sequence[int]) -> bytes:
    for size in reversed(shape or (1,)):
        items = [b"( " + b", ".join(items[at : at + size]) + b" )" for at in range(0, len(items), size)]
    return items[0]


def spell_number(bits: int, type_: Type) -> str:
    width = width_of(type_)
    if not is_float(type_):
        return str(bits if width == 1 or isinstance(type_, IndexType) else signed(bits, width))
    form = float_format(type_)
    number = F64.to_float(form.convert(bits, F64))
    return "-nan" if math.isnan(number) and bits & form.sign_bit else f"{number:g}"


PRINT = OpDefinition(
    "vector.print",
    operands={"source": Variadic(ANY, most=1)},
    properties=[
        Choice("punctuation", tuple(_PUNCTUATION), "vector.punctuation", default="newline"),
        StringProperty("stringLiteral", optional=True),
    ],
    syntax=Format(
        "(? $source : type($source) ?) (? str $stringLiteral ?) (? punctuation < $punctuation > ?) attr-dict",
        printed_if=_has_text_after_name,
    ),
    meaning=_printing,
)
