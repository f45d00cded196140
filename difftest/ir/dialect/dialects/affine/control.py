"""`affine.for` and `affine.if`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from difftest.ir.dialect.affine_maps import AffineMap, Constant, IntegerSet, Symbol
from difftest.ir.dialect.attributes import Attribute, NumberAttr
from difftest.ir.dialect.constraints import ANY
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.affine.operands import check_inputs, parse_inputs, spell_inputs
from difftest.ir.dialect.dialects.common import handing_back, require_types
from difftest.ir.dialect.dialects.regions import (
    check_branches,
    check_region,
    parse_assignments,
    parse_branches,
    parse_results,
    print_branches,
    signed_bounds,
    spell_assignments,
    spell_results,
)
from difftest.ir.dialect.interpreter.control import Planner, giving_back, jump
from difftest.ir.dialect.interpreter.instance import Instance, Registers, Step
from difftest.ir.dialect.properties import IntegerProperty, MapProperty, Property
from difftest.ir.dialect.syntax.formats import Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.traits import CARRIES_RESULTS, SINGLE_BLOCK, STRUCTURED, YIELDS_RESULTS
from difftest.ir.dialect.types import INDEX
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.numerics.integers import ones, signed

YIELD = "affine.yield"
_LOWER, _UPPER = MapProperty("lowerBoundMap"), MapProperty("upperBoundMap")
_SYMBOL_ALONE = AffineMap(0, 1, (Symbol(0),))


@dataclass(frozen=True)
class _Step(IntegerProperty):
    def decode(self, attribute: Attribute) -> int:
        return signed(self.narrow(attribute, NumberAttr).bits, INDEX.width)

    def encode(self, value: int, operation: Operation) -> Attribute:
        return NumberAttr(value & ones(INDEX.width), INDEX)


class _Condition(Property):
    def accepts(self, value: object) -> bool:
        return isinstance(value, IntegerSet)

    def decode(self, attribute: Attribute) -> IntegerSet:
        return self.narrow(attribute, IntegerSet)


_CONDITION = _Condition("condition")


def loop_operands(loop: Operation) -> tuple[list[Value], list[Value], list[Value]]:
    """Those of the lower bound, those of the upper bound, and the initial values."""
    lower, upper = (getattr(loop.properties.get(it.name), "inputs", 0) for it in (_LOWER, _UPPER))
    return loop.operands[:lower], loop.operands[lower : lower + upper], loop.operands[lower + upper :]


def _parse_bound(parser: Parser, loop: Operation, keyword: str) -> AffineMap:
    has_keyword = parser.accept(keyword)
    if parser.sees("%"):
        loop.operands.append(parser.value(parser.operand(), INDEX))
        return _SYMBOL_ALONE
    if not parser.sees(("#", "affine_map")):
        return AffineMap(0, 0, (Constant(signed(parser.bits(parser.literal(), INDEX), INDEX.width)),))
    map_ = _LOWER.decode(parser.attribute())
    require(has_keyword or len(map_.results) < 2, f"a bound with several results needs '{keyword}'")
    loop.operands += parse_inputs(parser, map_)
    return map_


def _spell_bound(printer: Printer, map_: AffineMap, operands: Sequence[Value], keyword: str) -> str:
    if map_ == _SYMBOL_ALONE:
        return printer.values(operands)
    if len(map_.results) == 1 and isinstance(map_.results[0], Constant) and not operands:
        return str(map_.results[0])
    return f"{keyword} " * (len(map_.results) > 1) + f"{map_}{spell_inputs(printer, map_, operands)}"


class _ForSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        counter, properties = parser.operand(), operation.properties
        parser.expect("=")
        properties[_LOWER.name] = _parse_bound(parser, operation, "max")
        parser.expect("to")
        properties[_UPPER.name] = _parse_bound(parser, operation, "min")
        properties["step"] = parser.integer() if parser.accept("step") else 1
        carried, initial = parse_assignments(parser) if parser.accept("iter_args") else ([], [])
        parse_results(parser, operation)
        types = types_of(operation.results)
        operation.operands += parser.resolve(initial, types)
        yield parser.region(
            operation.add_region(), [(counter, INDEX), *zip(carried, types, strict=True)], YIELD
        )
        parser.attributes(operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        (region,), (lower, upper, initial) = operation.regions, loop_operands(operation)
        counter, *carried = region.entry.arguments
        yield f" {printer.value(counter)} = {_spell_bound(printer, operation[_LOWER.name], lower, 'max')}"
        yield f" to {_spell_bound(printer, operation[_UPPER.name], upper, 'min')}"
        yield f" step {operation['step']}" * (operation["step"] != 1)
        yield f" iter_args{spell_assignments(printer, carried, initial)}" * bool(carried)
        yield spell_results(operation) + " "
        yield printer.region(region, entry_is_named=True, terminator=YIELD)
        yield printer.attributes(operation, (_LOWER.name, _UPPER.name, "step"))


class _IfSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        _CONDITION.parse_into(parser, operation)
        operation.operands = parse_inputs(parser, operation["condition"].constraints)
        return parse_branches(parser, operation, YIELD)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        condition = operation["condition"]
        yield f" {condition}{spell_inputs(printer, condition.constraints, operation.operands)}"
        yield print_branches(printer, operation, YIELD)


def _verify_for(loop: Operation, symbols: Symbols) -> None:
    (*bounds, initial), carried = loop_operands(loop), types_of(loop.results)
    require(loop["step"] >= 0, "the step cannot be negative")
    for map_, operands in zip((loop[_LOWER.name], loop[_UPPER.name]), bounds, strict=True):
        require(map_.results, "a bound's map has no result")
        check_inputs(loop, map_, operands, symbols)
    require_types(initial, carried, "the initial values")
    check_region(loop.regions[0], (INDEX, *carried), carried, YIELD)


def _verify_if(operation: Operation, symbols: Symbols) -> None:
    check_inputs(operation, operation["condition"].constraints, operation.operands, symbols)
    check_branches(operation, YIELD)


def bounding(
    instance: Instance, map_: AffineMap, operands: Sequence[Value]
) -> Callable[[Registers], list[int]]:
    evaluate, read = map_.evaluator(instance.memory.target.index_bits), signed_bounds(instance, operands)
    return lambda registers: evaluate(read(registers))


def _for(loop: Operation, planner: Planner) -> Step:
    """The loop's own register holds the counters that are still to come."""
    instance, (region,), (lower, upper, initial) = planner.instance, loop.regions, loop_operands(loop)
    lows, highs = bounding(instance, loop[_LOWER.name], lower), bounding(instance, loop[_UPPER.name], upper)
    (counter, *carried), step, mask = (
        region.entry.arguments,
        loop["step"],
        ones(instance.memory.target.index_bits),
    )

    def test(values: Sequence[Value]) -> Step:
        repeat, leave = jump(planner.entry(region.entry), carried, values), planner.leave(loop, values)

        def advance(registers: Registers) -> Any:
            position = next(registers[loop], None)
            if position is None:
                return leave(registers)
            # The carried values may include the counter, so they move first.
            run = repeat(registers)
            registers[counter] = position & mask
            return run

        return advance

    def start(registers: Registers) -> Any:
        if not step:
            raise Undefined("loop step that is not positive")
        low, high = max(lows(registers)), min(highs(registers))
        if max(high + step - 1, abs(high - low)) > mask >> 1:
            raise Undetermined("overflow in an affine loop's bounds")
        registers[loop] = iter(range(low, high, step))
        return first(registers)

    planner.exits[region], first = test, test(initial)
    return start


def _if(operation: Operation, planner: Planner) -> Step:
    then, otherwise = (
        planner.enter(region.entry) if region.blocks else planner.leave(operation)
        for region in operation.regions
    )
    holds = operation["condition"].evaluator(planner.instance.memory.target.index_bits)
    read = signed_bounds(planner.instance, operation.operands, "branch on")
    return lambda registers: then(registers) if holds(read(registers)) else otherwise(registers)


OPERATIONS = [
    OpDefinition(
        "affine.for",
        operands={"operands": Variadic(ANY)},
        results={"results": Variadic(ANY)},
        properties=[_LOWER, _UPPER, _Step("step")],
        traits=[SINGLE_BLOCK, STRUCTURED, CARRIES_RESULTS],
        regions=1,
        syntax=_ForSyntax(),
        verify=_verify_for,
        control=_for,
        segments=lambda op: {"operandSegmentSizes": list(map(len, loop_operands(op)))},
    ),
    OpDefinition(
        "affine.if",
        operands={"inputs": Variadic(INDEX)},
        results={"results": Variadic(ANY)},
        properties=[_CONDITION],
        traits=[SINGLE_BLOCK, STRUCTURED, YIELDS_RESULTS],
        regions=2,
        syntax=_IfSyntax(),
        verify=_verify_if,
        control=_if,
    ),
    handing_back(YIELD, giving_back, "affine.for", "affine.if", "affine.parallel"),
]
