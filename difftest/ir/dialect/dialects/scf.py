"""Structured control flow: branches and loops whose bodies are regions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from difftest.ir.dialect.constraints import ANY, INTEGER_OR_INDEX
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import Dialect, Like, OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects import scf_forall, scf_parallel
from difftest.ir.dialect.dialects.common import (
    handing_back,
    needing,
    operand_width,
    require_types,
)
from difftest.ir.dialect.dialects.regions import (
    check_branches,
    check_region,
    ending,
    parse_assignments,
    parse_branches,
    parse_results,
    print_branches,
    speculatable,
    spell_assignments,
    spell_results,
)
from difftest.ir.dialect.interpreter.control import Planner, giving_back, jump
from difftest.ir.dialect.interpreter.instance import Registers, Step
from difftest.ir.dialect.properties import Flag, IntegersProperty
from difftest.ir.dialect.syntax.formats import Format, Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.traits import (
    CARRIES_RESULTS,
    SINGLE_BLOCK,
    STRUCTURED,
    TERMINATOR,
    YIELDS_RESULTS,
    has_parent,
)
from difftest.ir.dialect.types import I1, INDEX, spell_types
from difftest.ir.machine.stops import Undefined
from difftest.ir.numerics.integers import ones, sign_bit, wrap

_YIELD = "scf.yield"
_UNSIGNED = Flag("unsignedCmp", "unsigned")
_NO_INLINE = Flag("no_inline", "no_inline")


class _IfSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        operation.operands = [parser.value(parser.operand(), I1)]
        return parse_branches(parser, operation, _YIELD)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        yield f" {printer.values(operation.operands)}"
        yield print_branches(printer, operation, _YIELD)


class _ForSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        _UNSIGNED.parse_into(parser, operation)
        counter, bounds = parser.operand(), []
        for keyword in ("=", "to", "step"):
            parser.expect(keyword)
            bounds.append(parser.operand())
        carried, initial = parse_assignments(parser) if parser.accept("iter_args") else ([], [])
        parse_results(parser, operation)
        type_, types = parser.type() if parser.accept(":") else INDEX, types_of(operation.results)
        operation.operands = parser.resolve(bounds + initial, (type_, type_, type_, *types))
        arguments = [(counter, type_), *zip(carried, types, strict=True)]
        yield parser.region(operation.add_region(), arguments, _YIELD)
        parser.attributes(operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        counter, *carried = operation.regions[0].entry.arguments
        name, lower, upper, step = map(printer.value, (counter, *operation.operands[:3]))
        yield f"{' unsigned' * bool(operation.flags)} {name} = {lower} to {upper} step {step}"
        if carried:
            yield f" iter_args{spell_assignments(printer, carried, operation.operands[3:])}"
        yield spell_results(operation) + (" " if counter.type is INDEX else f" : {counter.type} ")
        yield printer.region(operation.regions[0], entry_is_named=True, terminator=_YIELD)
        yield printer.attributes(operation, (_UNSIGNED.name,))


class _WhileSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        carried, initial = parse_assignments(parser) if parser.sees("(") else ([], [])
        parser.expect(":")
        signature = parser.function_type()
        operation.operands = parser.resolve(initial, signature.params)
        operation.set_results(signature.results)
        yield parser.region(operation.add_region(), list(zip(carried, signature.params, strict=True)))
        parser.expect("do")
        yield parser.region(operation.add_region())
        parser.attributes(operation, "attributes")

    def print(self, printer: Printer, operation: Operation) -> Printing:
        before, after = operation.regions
        if operation.operands:
            yield " " + spell_assignments(printer, before.entry.arguments, operation.operands)
        yield f" : {printer.signature(operation.operands, operation.results)} "
        yield printer.region(before, entry_is_named=True)
        yield " do "
        yield printer.region(after)
        yield printer.attributes(operation, keyword="attributes")


class _SwitchSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        operation.operands = [parser.value(parser.operand(), INDEX)]
        parser.attributes(operation)
        if parser.accept("->"):
            operation.set_results(parser.types())
        default, cases = operation.add_region(), []
        while parser.accept("case"):
            cases.append(parser.integer())
            yield parser.region(operation.add_region(), terminator=_YIELD)
        operation.properties["cases"] = tuple(cases)
        parser.expect("default")
        yield parser.region(default, terminator=_YIELD)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        default, *regions = operation.regions
        yield f" {printer.values(operation.operands)}{printer.attributes(operation, ('cases',))}"
        if operation.results:
            yield f" -> {spell_types(types_of(operation.results))}"
        for case, region in zip(operation["cases"], regions, strict=True):
            yield f"{printer.new_line()}case {case} "
            yield printer.region(region)
        yield f"{printer.new_line()}default "
        yield printer.region(default)


class _ExecuteSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        parse_results(parser, operation)
        _NO_INLINE.parse_into(parser, operation)
        yield parser.region(operation.add_region())
        parser.attributes(operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        yield f"{spell_results(operation)}{' no_inline' * bool(operation.flags)} "
        yield printer.region(operation.regions[0])
        yield printer.attributes(operation, (_NO_INLINE.name,))


def _verify_for(operation: Operation, symbols: Symbols) -> None:
    carried = types_of(operation.results)
    require_types(operation.operands[3:], carried, "the initial values")
    check_region(operation.regions[0], (operation.operands[0].type, *carried), carried)


def _verify_while(operation: Operation, symbols: Symbols) -> None:
    before, after = operation.regions
    require(before.blocks, "a region is empty")
    require_types(before.entry.arguments, types_of(operation.operands), "a region's arguments")
    passed = ending(before.entry, "scf.condition").operands[1:]
    require_types(passed, types_of(operation.results), "the values that the condition passes")
    check_region(after, types_of(operation.results), types_of(operation.operands))


def _verify_switch(operation: Operation, symbols: Symbols) -> None:
    cases = operation["cases"]
    require(len(operation.regions) == len(cases) + 1, "needs a default region, and one for each case")
    require(len(set(cases)) == len(cases), "a case is given twice")
    for region in operation.regions:
        check_region(region, (), types_of(operation.results))


def _verify_execute(operation: Operation, symbols: Symbols) -> None:
    region = operation.regions[0]
    require(region.blocks and not region.entry.arguments, "needs an entry block with no arguments")
    for block in region.blocks:
        if block.operations and block.terminator.name == _YIELD:
            require_types(block.terminator.operands, types_of(operation.results), "the yielded values")


def _if(operation: Operation, planner: Planner) -> Step:
    then, otherwise = (
        planner.enter(region.entry) if region.blocks else planner.leave(operation)
        for region in operation.regions
    )
    return planner.choose(operation.operands[0], then, otherwise, speculatable(planner.instance))


def _index_switch(operation: Operation, planner: Planner) -> Step:
    default, *regions = (planner.enter(region.entry) for region in operation.regions)
    cases = {
        wrap(case, operand_width(operation)): step
        for case, step in zip(operation["cases"], regions, strict=True)
    }
    return planner.switch(operation.operands[0], cases, default)


def _for(loop: Operation, planner: Planner) -> Step:
    """Flipping the sign bit gives the signed order."""
    (lower, upper, step, *initial), (region,) = loop.operands, loop.regions
    (counter, *carried), decide = region.entry.arguments, speculatable(planner.instance)
    width = operand_width(loop)
    flip, greatest = 0 if "unsigned" in loop.flags else sign_bit(width), ones(width)

    def test(values: Sequence[Value], *, is_first: bool = False) -> Step:
        repeat, leave = jump(planner.entry(region.entry), carried, values), planner.leave(loop, values)

        def advance(registers: Registers) -> Any:
            stride = decide(registers[step], "loop bound that is")
            if not is_first:
                position = (registers[counter] ^ flip) + stride
                if position > greatest:
                    raise Undefined("loop counter overflow")
            elif not stride or stride & flip:
                raise Undefined("loop step that is not positive")
            else:
                position = decide(registers[lower], "loop bound that is") ^ flip
            if position >= decide(registers[upper], "loop bound that is") ^ flip:
                return leave(registers)
            # The carried values may include the counter, so they move first.
            run = repeat(registers)
            registers[counter] = position ^ flip
            return run

        return advance

    planner.exits[region] = test
    return test(initial, is_first=True)


def _while(loop: Operation, planner: Planner) -> Step:
    before, after = loop.regions

    def test(values: Sequence[Value]) -> Step:
        condition, *passed = values
        return planner.choose(condition, planner.enter(after.entry, passed), planner.leave(loop, passed))

    planner.exits |= {before: test, after: partial(planner.enter, before.entry)}
    return planner.enter(before.entry, loop.operands)


_RESULTS = {"results": Variadic(ANY)}

DIALECT = Dialect(
    "scf",
    [
        OpDefinition(
            "scf.if",
            operands={"condition": I1},
            results=_RESULTS,
            traits=[SINGLE_BLOCK, STRUCTURED, YIELDS_RESULTS],
            regions=2,
            syntax=_IfSyntax(),
            verify=lambda op, _: check_branches(op, _YIELD),
            control=_if,
        ),
        OpDefinition(
            "scf.for",
            operands={
                "lower": INTEGER_OR_INDEX,
                "upper": Like("lower"),
                "step": Like("lower"),
                "initial": Variadic(ANY),
            },
            results=_RESULTS,
            properties=[_UNSIGNED],
            traits=[SINGLE_BLOCK, STRUCTURED, CARRIES_RESULTS],
            regions=1,
            syntax=_ForSyntax(),
            verify=_verify_for,
            control=_for,
        ),
        OpDefinition(
            "scf.while",
            operands={"initial": Variadic(ANY)},
            results=_RESULTS,
            traits=[SINGLE_BLOCK, STRUCTURED],
            regions=2,
            syntax=_WhileSyntax(),
            verify=_verify_while,
            control=_while,
        ),
        OpDefinition(
            "scf.index_switch",
            operands={"selector": INDEX},
            results=_RESULTS,
            properties=[IntegersProperty("cases")],
            traits=[SINGLE_BLOCK, STRUCTURED, YIELDS_RESULTS],
            regions=None,  # the default, then one for each case
            syntax=_SwitchSyntax(),
            verify=_verify_switch,
            control=_index_switch,
        ),
        OpDefinition(
            "scf.execute_region",
            results=_RESULTS,
            properties=[_NO_INLINE],
            traits=[STRUCTURED, YIELDS_RESULTS],
            regions=1,
            syntax=_ExecuteSyntax(),
            verify=_verify_execute,
            control=lambda op, planner: planner.enter(op.regions[0].entry),
        ),
        handing_back(
            _YIELD, giving_back, "scf.if", "scf.for", "scf.while", "scf.index_switch", "scf.execute_region"
        ),
        OpDefinition(
            "scf.condition",
            operands={"condition": I1, "values": Variadic(ANY)},
            traits=[TERMINATOR, has_parent("scf.while")],
            syntax=Format("( $condition ) attr-dict (? $values : type($values) ?)"),
            control=giving_back,
        ),
        *needing("parallel", *scf_parallel.OPERATIONS, *scf_forall.OPERATIONS),
    ],
)
