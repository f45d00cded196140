"""`scf.forall`, whose turns each put a slice into shared tensors."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from difftest.ir.dialect.constraints import ANY, TENSOR
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.common import require_types
from difftest.ir.dialect.dialects.parallelism import Accesses, Turns, next_turn
from difftest.ir.dialect.dialects.regions import (
    ending,
    parse_assignments,
    parse_mixed,
    parse_results,
    signed_bounds,
    spell_assignments,
    spell_mixed,
    spell_results,
    with_operands,
)
from difftest.ir.dialect.dialects.slices import DYNAMIC, slice_reader
from difftest.ir.dialect.dialects.tensor import parallel_insert
from difftest.ir.dialect.interpreter.bodies import left_open
from difftest.ir.dialect.interpreter.control import Planner, giving_back
from difftest.ir.dialect.interpreter.instance import Instance, Registers, Step
from difftest.ir.dialect.interpreter.views import View, spend, viewing
from difftest.ir.dialect.properties import IntegersProperty, Property
from difftest.ir.dialect.syntax.formats import Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.traits import (
    GRAPH_REGIONS,
    NO_TERMINATOR,
    SINGLE_BLOCK,
    STRUCTURED,
    TERMINATOR,
    has_parent,
)
from difftest.ir.dialect.types import INDEX
from difftest.ir.dialect.visitor import walk
from difftest.model.errors import UnsupportedError

_END, _INSERT = "scf.forall.in_parallel", "tensor.parallel_insert_slice"
BOUNDS = ("staticLowerBound", "staticUpperBound", "staticStep")


def loop_operands(loop: Operation) -> list[list[Value]]:
    """The lower bounds, upper bounds and steps that are not constants, and then the shared tensors."""
    groups, rest = [], loop.operands
    for count in (loop.properties.get(name, ()).count(DYNAMIC) for name in BOUNDS):
        groups.append(rest[:count])
        rest = rest[count:]
    return [*groups, rest]


class _ForallSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        counters = parser.enclosed("(", parser.operand)
        if parser.accept("in"):
            bounds = [(0,) * len(counters), parse_mixed(parser, operation), (1,) * len(counters)]
        else:
            bounds = []
            for keyword in ("=", "to", "step"):
                parser.expect(keyword)
                bounds.append(parse_mixed(parser, operation))
        operation.properties.update(zip(BOUNDS, bounds, strict=True))
        shared, initial = parse_assignments(parser) if parser.accept("shared_outs") else ([], [])
        parse_results(parser, operation)
        types = types_of(operation.results)
        operation.operands += parser.resolve(initial, types)
        arguments = [*((name, INDEX) for name in counters), *zip(shared, types, strict=True)]
        yield parser.region(region := operation.add_region(), arguments, _END)
        if not region.blocks[-1].terminator.regions and region.blocks[-1].terminator.name == _END:
            region.blocks[-1].terminator.add_region().add_block()
        parser.attributes(operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        (region,), (*dynamic, initial) = operation.regions, loop_operands(operation)
        lower, upper, steps = map(lambda name, it: spell_mixed(printer, operation[name], it), BOUNDS, dynamic)
        arguments, rank = region.entry.arguments, len(operation[BOUNDS[0]])
        is_normal = set(operation[BOUNDS[0]]) <= {0} and set(operation[BOUNDS[2]]) <= {1}
        yield f" ({printer.values(arguments[:rank])}) "
        yield f"in {upper}" if is_normal else f"= {lower} to {upper} step {steps}"
        yield f" shared_outs{spell_assignments(printer, arguments[rank:], initial)}" * bool(initial)
        yield spell_results(operation) + " "
        is_implied = not region.entry.terminator.regions[0].entry.operations
        yield printer.region(region, entry_is_named=True, terminator=_END * is_implied)
        yield printer.attributes(operation, BOUNDS)


class _EndSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        yield parser.region(region := operation.add_region())
        if not region.blocks:
            region.add_block()
        parser.attributes(operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        yield " "
        yield printer.region(operation.regions[0])
        yield printer.attributes(operation)


def _verify_forall(loop: Operation, symbols: Symbols) -> None:
    (region,), rank, shared = loop.regions, len(loop[BOUNDS[0]]), types_of(loop.results)
    require(all(len(loop[name]) == rank for name in BOUNDS), "needs two bounds and a step for each counter")
    dynamic = sum(loop[name].count(DYNAMIC) for name in BOUNDS)
    require_types(loop.operands, [*[INDEX] * dynamic, *shared], "the operands")
    require(region.blocks, "a region is empty")
    require_types(region.entry.arguments, [*[INDEX] * rank, *shared], "a region's arguments")
    ending(region.entry, _END)


def _verify_end(end: Operation, symbols: Symbols) -> None:
    blocks, shared = end.regions[0].blocks, end.parent.arguments if end.parent else []
    require(blocks and not blocks[0].arguments, "needs one block, with no arguments")
    for operation in blocks[0].operations:
        is_shared = operation.name == _INSERT and any(it in shared for it in operation.operands[1:2])
        require(is_shared or not operation.definition.is_known, "may only insert into the shared tensors")


def _reads(
    loop: Operation, shared: Value, instance: Instance
) -> Iterator[Callable[[Registers, View], Iterable[int]]]:
    """For each use of a shared tensor, the positions that it may have read in the turn that is ending."""

    def of_slice(user: Operation) -> Callable[[Registers, View], Iterable[int]]:
        read = slice_reader(user, instance)
        return lambda registers, whole: whole.slice(
            *read([registers[it] for it in user.operands[1:]])
        ).positions()

    for user in walk(loop):
        reading = user.operands[:1] if user.name == _INSERT else user.uses
        if shared in reading and user.name != "tensor.dim":
            is_slice = user.name == "tensor.extract_slice" and user.parent_operation is loop
            yield of_slice(user) if is_slice else lambda _, whole: whole.positions()


def _forall(loop: Operation, planner: Planner) -> Step:
    """While it runs, each result's register holds a view of the tensor so far, and who has touched it."""
    instance, (*dynamic, initial), body = planner.instance, loop_operands(loop), loop.regions[0].entry
    bounds = [signed_bounds(instance, operands) for operands in dynamic]
    result_of = dict(zip(body.arguments[len(loop[BOUNDS[0]]) :], loop.results, strict=True))
    openers = [viewing(result.type, instance, to_write=True) for result in loop.results]
    reads = [
        (result, read) for shared, result in result_of.items() for read in _reads(loop, shared, instance)
    ]
    inserts = body.terminator.regions[0].entry.operations
    if foreign := [each.name for each in inserts if each.name != _INSERT]:
        raise UnsupportedError(foreign[0])
    writes = [(each.operands, parallel_insert(each, instance)) for each in inserts]

    def touch(registers: Registers, result: Value, positions: list[int], *, write: bool) -> None:
        spend(instance, len(positions) // 8)
        if registers[result][1].is_race(registers[loop].turn, positions, write=write):
            left_open(instance, "a tensor's element that several turns of a parallel loop share")

    def combine(registers: Registers) -> Any:
        for result, read in reads:
            touch(registers, result, list(read(registers, registers[result][0])), write=False)
        for (source, shared, *rest), insert in writes:
            result = result_of[shared]
            part = insert(registers[source], registers[result][0], *(registers[it] for it in rest))
            touch(registers, result, part.positions(), write=True)
        return advance(registers)

    def finish(registers: Registers) -> Any:
        registers.update({result: registers[result][0].tensor() for result in loop.results})
        return planner.after[loop]

    def start(registers: Registers) -> Any:
        lower, upper, steps = (
            with_operands(loop[name], read(registers)) for name, read in zip(BOUNDS, bounds, strict=True)
        )
        registers[loop] = Turns(instance, list(zip(lower, upper, steps, strict=True)))
        for (shared, result), value, open_ in zip(result_of.items(), initial, openers, strict=True):
            registers[shared], registers[result] = registers[value], (open_(registers[value]), Accesses())
        return advance(registers)

    advance, planner.exits[loop.regions[0]] = next_turn(loop, planner, finish), lambda _: combine
    return start


OPERATIONS = [
    OpDefinition(
        "scf.forall",
        operands={"operands": Variadic(ANY)},
        results={"results": Variadic(TENSOR)},
        properties=[*map(IntegersProperty, BOUNDS), Property("mapping", optional=True)],
        traits=[SINGLE_BLOCK, STRUCTURED],
        regions=1,
        syntax=_ForallSyntax(),
        verify=_verify_forall,
        control=_forall,
        segments=lambda op: {"operandSegmentSizes": list(map(len, loop_operands(op)))},
        covers_all_types=False,
    ),
    OpDefinition(
        _END,
        traits=[TERMINATOR, GRAPH_REGIONS, NO_TERMINATOR, STRUCTURED, has_parent("scf.forall")],
        regions=1,
        syntax=_EndSyntax(),
        verify=_verify_end,
        control=giving_back,
    ),
]
