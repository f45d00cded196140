"""Loads and stores whose subscripts are a map's results."""

from collections.abc import Sequence
from typing import Any

from difftest.ir.dialect.constraints import MEMREF, VECTOR
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Like, OpDefinition, Symbols, TypeRule, Variadic, require
from difftest.ir.dialect.dialects.affine.arithmetic import MAP
from difftest.ir.dialect.dialects.affine.operands import InlineMap, can_be_inline, check_inputs, spell_inline
from difftest.ir.dialect.dialects.slices import ranked
from difftest.ir.dialect.dialects.vector.accesses import block_at
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.views import indices_of, viewing
from difftest.ir.dialect.properties import IntegerProperty
from difftest.ir.dialect.syntax.formats import Syntax
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.types import I1, I32, INDEX, VectorType, element_of
from difftest.ir.machine.sites import Function

_PREFETCH = "affine.prefetch"
_HINTS = (
    IntegerProperty("isWrite", I1),
    IntegerProperty("localityHint", I32),
    IntegerProperty("isDataCache", I1),
)


def _is_store(access: Operation) -> bool:
    return access.name.endswith("store")


def _parse_choice(parser: Parser, *words: str) -> int:
    parser.expect(",")
    if not (word := parser.accept_word(words)):
        raise parser.expected(" or ".join(words))
    return words.index(word)


def _parse_hints(parser: Parser, operation: Operation) -> None:
    operation.properties["isWrite"] = _parse_choice(parser, "read", "write")
    parser.expect(",", "locality", "<")
    operation.properties["localityHint"] = parser.integer()
    parser.expect(">")
    operation.properties["isDataCache"] = _parse_choice(parser, "instr", "data")


class _AccessSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> None:
        stored, inline = [], InlineMap(parser)
        if _is_store(operation):
            stored.append(parser.operand())
            parser.expect(",")
        memref = parser.operand()
        operation.properties["map"], inputs = inline.finish(parser.enclosed("[", inline.expression))
        if operation.name == _PREFETCH:
            _parse_hints(parser, operation)
        parser.attributes(operation)
        parser.expect(":")
        moved = element_of(type_ := parser.type())
        if "vector" in operation.name:
            parser.expect(",")
            moved = parser.type()
        operation.operands = [
            *(parser.value(it, moved) for it in stored),
            parser.value(memref, type_),
            *inputs,
        ]
        operation.set_results([moved] * len(operation.definition.results))

    def print(self, printer: Printer, operation: Operation) -> Printing:
        count = 1 + _is_store(operation)
        named, inputs = operation.operands[:count], operation.operands[count:]
        yield f" {printer.values(named)}[{', '.join(spell_inline(printer, operation['map'], inputs))}]"
        if operation.name == _PREFETCH:
            yield f", {'write' if operation['isWrite'] else 'read'}, locality<{operation['localityHint']}>"
            yield f", {'data' if operation['isDataCache'] else 'instr'}"
        yield f"{printer.attributes(operation, operation.definition.property_named)} : {named[-1].type}"
        yield f", {(operation.results or named)[0].type}" * ("vector" in operation.name)

    def can_print(self, operation: Operation) -> bool:
        return can_be_inline(operation["map"], operation.operands[1 + _is_store(operation) :])


def _verify(access: Operation, symbols: Symbols) -> None:
    memref, *inputs = access.operands[_is_store(access) :]
    rank = len(ranked(memref).shape)
    require(len(access["map"].results) == rank, f"needs {rank} subscripts")
    check_inputs(access, access["map"], inputs, symbols)
    if "vector" in access.name:
        moved = (access.results or access.operands)[0].type
        require(element_of(moved) is element_of(memref.type), "the element types must match")


def _accessing(access: Operation, instance: Instance) -> Function:
    memref, moved = access.operands[_is_store(access)], (access.results or access.operands)[0].type
    open_, evaluate = (
        viewing(memref.type, instance),
        access["map"].evaluator(instance.memory.target.index_bits),
    )

    def subscripts(inputs: Sequence[Any]) -> list[int]:
        numbers: list[int] = evaluate(indices_of(instance, inputs))
        return numbers

    if isinstance(moved, VectorType) and "vector" in access.name:
        if access.results:
            return lambda base, *inputs: tuple(block_at(open_(base), subscripts(inputs), moved).elements())
        return lambda lanes, base, *inputs: block_at(open_(base), subscripts(inputs), moved).assign(lanes)
    if access.results:
        return lambda base, *inputs: open_(base).get(subscripts(inputs))
    return lambda value, base, *inputs: open_(base).set(subscripts(inputs), value)


_PLACE: dict[str, TypeRule | Variadic] = {"memref": MEMREF, "inputs": Variadic(INDEX)}


def _load_and_store(prefix: str, moved: TypeRule) -> list[OpDefinition]:
    shared: dict[str, Any] = {
        "properties": [MAP],
        "syntax": _AccessSyntax(),
        "verify": _verify,
        "meaning": _accessing,
    }
    return [
        OpDefinition(f"affine.{prefix}load", _PLACE, {"value": moved}, **shared),
        OpDefinition(f"affine.{prefix}store", {"value": moved, **_PLACE}, **shared),
    ]


OPERATIONS = [
    *_load_and_store("", Like("memref", element_of)),
    *_load_and_store("vector_", VECTOR),
    OpDefinition(
        _PREFETCH,
        _PLACE,
        properties=[MAP, *_HINTS],
        syntax=_AccessSyntax(),
        verify=_verify,
        meaning=lambda op, _: lambda *operands: None,
    ),
]
