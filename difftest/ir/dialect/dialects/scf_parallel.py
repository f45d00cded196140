"""`scf.parallel`, and the reductions that end its body."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from difftest.ir.dialect.constraints import ANY
from difftest.ir.dialect.core import Operation, Region, Value, types_of
from difftest.ir.dialect.declaration import OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.common import handing_back, require_types
from difftest.ir.dialect.dialects.parallelism import Turns, folding_values, next_turn
from difftest.ir.dialect.dialects.regions import (
    check_region,
    ending,
    parse_indices,
    parse_results,
    signed_bounds,
    spell_results,
)
from difftest.ir.dialect.interpreter.control import Planner, giving_back
from difftest.ir.dialect.interpreter.instance import Instance, Registers, Step
from difftest.ir.dialect.syntax.formats import Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.traits import SINGLE_BLOCK, STRUCTURED, TERMINATOR, has_parent
from difftest.ir.dialect.types import INDEX, Type, VectorType, width_of
from difftest.ir.machine.stops import Undetermined
from difftest.ir.machine.values import is_poison, maybe_poison
from difftest.model.errors import UnsupportedError
from difftest.model.values import witness

_REDUCE, _RETURN = "scf.reduce", "scf.reduce.return"
# The operations of arith that may be applied in any order, as the machine calls them.
# fmt: off
_IN_ANY_ORDER = {f"arith.{name}": meaning for name, meaning in {
    "addi": "add", "muli": "mul", "andi": "and", "ori": "or", "xori": "xor",
    "minsi": "smin", "maxsi": "smax", "minui": "umin", "maxui": "umax", "addf": "fadd", "mulf": "fmul",
    "minnumf": "minnum", "maxnumf": "maxnum", "minimumf": "minimum", "maximumf": "maximum",
}.items()}
# fmt: on


def loop_operands(loop: Operation) -> list[list[Value]]:
    """The lower bounds, the upper bounds, the steps and the initial values."""
    rank = (len(loop.operands) - len(loop.results)) // 3
    return [*(loop.operands[at * rank : (at + 1) * rank] for at in range(3)), loop.operands[3 * rank :]]


class _ParallelSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        counters = parser.enclosed("(", parser.operand)
        for keyword in ("=", "to", "step"):
            parser.expect(keyword)
            bounds = parse_indices(parser, "(")
            require(len(bounds) == len(counters), "needs two bounds and a step for each counter")
            operation.operands += bounds
        initial = parser.enclosed("(", parser.operand) if parser.accept("init") else []
        parse_results(parser, operation)
        operation.operands += parser.resolve(initial, types_of(operation.results))
        yield parser.region(operation.add_region(), [(name, INDEX) for name in counters], _REDUCE)
        parser.attributes(operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        (region,), (lower, upper, steps, initial) = (
            operation.regions,
            map(printer.values, loop_operands(operation)),
        )
        yield f" ({printer.values(region.entry.arguments)}) = ({lower}) to ({upper}) step ({steps})"
        yield f" init ({initial})" * bool(initial) + f"{spell_results(operation)} "
        yield printer.region(region, entry_is_named=True, terminator=_REDUCE)
        yield printer.attributes(operation)


class _ReduceSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        if parser.accept("("):
            operation.operands = parser.typed_operands()
            parser.expect(")")
        for position in range(len(operation.operands)):
            parser.expect(*[","] * bool(position))
            yield parser.region(operation.add_region())
        parser.attributes(operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        yield f"({printer.typed_values(operation.operands)})" * bool(operation.operands)
        for position, region in enumerate(operation.regions):
            yield ", " if position else " "
            yield printer.region(region)
        yield printer.attributes(operation)


def _verify_parallel(loop: Operation, symbols: Symbols) -> None:
    results, (region,) = types_of(loop.results), loop.regions
    require(region.blocks and region.entry.arguments, "needs at least one counter")
    counters = [INDEX] * len(region.entry.arguments)
    if len(loop.operands) != 3 * len(counters) + len(results):  # MLIR lets some of these through
        raise UnsupportedError("scf.parallel with another number of bounds than of counters", loop.place)
    require_types(loop.operands, [*counters * 3, *results], "the operands")
    check_region(region, counters, results, _REDUCE)


def _verify_reduce(operation: Operation, symbols: Symbols) -> None:
    require(len(operation.regions) == len(operation.operands), "needs one region for each operand")
    for region, operand in zip(operation.regions, operation.operands, strict=True):
        check_region(region, [operand.type] * 2, [operand.type], _RETURN)


def _combiner(region: Region) -> str | None:
    """The machine's operation that the region applies, if it is one that may be applied in any order."""
    pair, *code, end = set(region.entry.arguments), *region.entry.operations
    if not code or end.operands != code[-1].results or any(each.flags for each in code):
        return None
    first, last = code[0], code[-1]
    if len(code) == 1:
        return _IN_ANY_ORDER.get(first.name) if set(first.operands) == pair else None
    if [each.name for each in code] != ["arith.cmpi", "arith.select"] or first["predicate"] in ("eq", "ne"):
        return None
    if last.operands[0] is not first.result or not set(first.operands) == set(last.operands[1:]) == pair:
        return None
    signedness, direction, _ = first["predicate"]
    return str(signedness + ("min" if (direction == "l") == (first.operands == last.operands[1:]) else "max"))


def _unknown(value: Any, type_: Type) -> Any:
    """It is right for the order that we follow, and another may give anything."""
    if isinstance(type_, VectorType):
        return tuple(_unknown(lane, type_.element) for lane in value)
    if not type_.machine_shape.bits:
        raise Undetermined("a reduction whose result may depend on its order")
    return value if is_poison(value) else maybe_poison(witness(value), width_of(type_))


def _concluding(region: Region, instance: Instance) -> Callable[[Any, Sequence[Any]], Any]:
    """Gives the result, from what the region made of the terms in order, and the terms."""
    name, type_ = _combiner(region), region.entry.arguments[0].type
    if name is None:
        is_fixed = instance.memory.concrete
        return lambda folded, terms: folded if is_fixed or len(terms) <= 2 else _unknown(folded, type_)
    fold = folding_values(name, type_, instance)
    return lambda folded, terms: fold(terms) if len(terms) > 2 else folded


def _parallel(loop: Operation, planner: Planner) -> Step:
    """While it runs, each result's register holds what is reduced so far, and the terminator's the terms."""
    instance, (lower, upper, steps, initial) = planner.instance, loop_operands(loop)
    end, bounds = ending(loop.regions[0].entry, _REDUCE), signed_bounds(instance, lower + upper + steps)
    conclusions = [_concluding(region, instance) for region in end.regions]

    def finish(registers: Registers) -> Any:
        for result, conclude, terms in zip(loop.results, conclusions, registers[end], strict=True):
            registers[result] = conclude(registers[result], terms)
        return planner.after[loop]

    def reducing(at: int) -> Step:
        if at == len(end.regions):
            return advance
        block = end.regions[at].entry
        enter = planner.enter(block, (loop.results[at], end.operands[at]))

        def reduce(registers: Registers) -> Any:
            registers[end][at].append(registers[end.operands[at]])
            return enter(registers)

        return reduce

    def keeping(at: int, values: Sequence[Value]) -> Step:
        go_on = reducing(at + 1)

        def keep(registers: Registers) -> Any:
            registers[loop.results[at]] = registers[values[0]]
            return go_on(registers)

        return keep

    def start(registers: Registers) -> Any:
        numbers, rank = bounds(registers), len(lower)
        registers[loop] = Turns(
            instance,
            [(it, numbers[rank + at], numbers[2 * rank + at]) for at, it in enumerate(numbers[:rank])],
        )
        registers[end] = [[registers[value]] for value in initial]
        registers.update(zip(loop.results, (terms[0] for terms in registers[end]), strict=True))
        return advance(registers)

    advance = next_turn(loop, planner, finish)
    planner.exits[loop.regions[0]] = lambda _: reducing(0)
    planner.exits |= {region: partial(keeping, at) for at, region in enumerate(end.regions)}
    return start


OPERATIONS = [
    OpDefinition(
        "scf.parallel",
        operands={"operands": Variadic(ANY)},
        results={"results": Variadic(ANY)},
        traits=[SINGLE_BLOCK, STRUCTURED],
        regions=1,
        syntax=_ParallelSyntax(),
        verify=_verify_parallel,
        control=_parallel,
        segments=lambda op: {"operandSegmentSizes": list(map(len, loop_operands(op)))},
    ),
    OpDefinition(
        _REDUCE,
        operands={"values": Variadic(ANY)},
        traits=[TERMINATOR, SINGLE_BLOCK, STRUCTURED, has_parent("scf.parallel")],
        regions=None,
        syntax=_ReduceSyntax(),
        verify=_verify_reduce,
        control=giving_back,
    ),
    handing_back(_RETURN, giving_back, _REDUCE, most=1),
]
