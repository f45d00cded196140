"""What the operations that run regions share: parts of their syntax, their checks and their meaning."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from difftest.ir.dialect.core import Block, Operation, Region, Value, types_of
from difftest.ir.dialect.declaration import require
from difftest.ir.dialect.dialects.common import require_types
from difftest.ir.dialect.dialects.slices import DYNAMIC
from difftest.ir.dialect.interpreter.control import Decide
from difftest.ir.dialect.interpreter.instance import Instance, Registers
from difftest.ir.dialect.syntax.parser import Name, Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.types import INDEX, Type, spell_types
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.numerics.integers import signed

Item = TypeVar("Item")


def parse_results(parser: Parser, operation: Operation) -> None:
    if parser.accept("->"):
        operation.set_results(parser.result_types())


def spell_results(operation: Operation) -> str:
    return f" -> ({spell_types(types_of(operation.results))})" if operation.results else ""


def parse_indices(parser: Parser, opener: str) -> list[Value]:
    return [parser.value(name, INDEX) for name in parser.enclosed(opener, parser.operand)]


def parse_mixed(parser: Parser, operation: Operation) -> tuple[int, ...]:
    """`(1, %n)`, whose values become the operation's next operands."""

    def item() -> int:
        if not parser.sees("%"):
            return parser.integer()
        operation.operands.append(parser.value(parser.operand(), INDEX))
        return DYNAMIC

    return tuple(parser.enclosed("(", item))


def spell_mixed(printer: Printer, numbers: Sequence[int], operands: Sequence[Value]) -> str:
    return f"({', '.join(map(str, with_operands(numbers, map(printer.value, operands))))})"


def with_operands(numbers: Iterable[int], operands: Iterable[Item]) -> list[int | Item]:
    """Puts each in the place of a DYNAMIC."""
    rest = iter(operands)
    return [next(rest) if number == DYNAMIC else number for number in numbers]


def parse_assignments(parser: Parser) -> tuple[list[Name], list[Name]]:
    """`(%argument = %initial, ...)`."""

    def assignment() -> tuple[Name, Name]:
        argument = parser.operand()
        parser.expect("=")
        return argument, parser.operand()

    pairs = parser.enclosed("(", assignment)
    return [argument for argument, _ in pairs], [initial for _, initial in pairs]


def spell_assignments(printer: Printer, arguments: Sequence[Value], initial: Sequence[Value]) -> str:
    pairs = zip(map(printer.value, arguments), map(printer.value, initial), strict=True)
    return f"({', '.join(f'{argument} = {value}' for argument, value in pairs)})"


def parse_branches(parser: Parser, operation: Operation, end: str) -> Parsing:
    """What follows the condition of an `if`."""
    parse_results(parser, operation)
    then, otherwise = operation.add_region(), operation.add_region()
    yield parser.region(then, terminator=end)
    if parser.accept("else"):
        yield parser.region(otherwise, terminator=end)
    parser.attributes(operation)


def print_branches(printer: Printer, operation: Operation, end: str) -> Printing:
    then, otherwise = operation.regions
    yield spell_results(operation) + " "
    yield printer.region(then, terminator=end)
    if otherwise.blocks:
        yield " else "
        yield printer.region(otherwise, terminator=end)
    yield printer.attributes(operation, ("condition",))


def ending(block: Block, name: str) -> Operation:
    require(block.operations and block.terminator.name == name, f"a region must end in {name}")
    return block.terminator


def check_region(
    region: Region, takes: Sequence[Type], yields: Sequence[Type], end: str = "scf.yield"
) -> None:
    require(region.blocks, "a region is empty")
    require_types(region.entry.arguments, takes, "a region's arguments")
    require_types(ending(region.entry, end).operands, yields, "the yielded values")


def check_branches(operation: Operation, end: str) -> None:
    """Of an operation with a `then` region and an `else` region, which may be empty."""
    has_else = bool(operation.regions[1].blocks)
    require(has_else or not operation.results, "needs an else region, since it has results")
    for region in operation.regions[: 1 + has_else]:
        check_region(region, (), types_of(operation.results), end)


def speculatable(instance: Instance) -> Decide:
    """MLIR lets a pass speculate a choice or a counted loop, so it is no fault if poison then steers one."""

    def decide(value: Any, use: str) -> int:
        try:
            return value if type(value) is int else instance.memory.decide(value, use)
        except Undefined as error:
            raise Undetermined(error.reason) from None

    return decide


def signed_bounds(
    instance: Instance, values: Sequence[Value], use: str = "loop bound that is"
) -> Callable[[Registers], list[int]]:
    """Reads the indices that steer such an operation."""
    decide, width = speculatable(instance), instance.memory.target.index_bits
    return lambda registers: [signed(decide(registers[value], use), width) for value in values]
