"""Making masks, and `vector.mask`, which applies one to the operation that it holds."""

from functools import reduce
from typing import Any

from difftest.ir.dialect.constraints import ANY
from difftest.ir.dialect.core import Operation, types_of
from difftest.ir.dialect.declaration import OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.common import handing_back, needing, operand_width, require_types
from difftest.ir.dialect.dialects.regions import check_region, parse_results, spell_results
from difftest.ir.dialect.dialects.vector.shared import (
    IN_ANY_RANK,
    MASK,
    Dimensions,
    Maskable,
    Masking,
    coordinates,
    shape_of,
)
from difftest.ir.dialect.interpreter.control import Planner, giving_back
from difftest.ir.dialect.interpreter.instance import Registers, Step
from difftest.ir.dialect.interpreter.steps import refuse_foreign_types
from difftest.ir.dialect.syntax.formats import Format, Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.traits import CONSTANT, PURE, SINGLE_BLOCK, STRUCTURED
from difftest.ir.dialect.types import INDEX, width_of
from difftest.ir.machine.integers import integer_comparison, integer_operation
from difftest.ir.machine.scalars import select
from difftest.ir.machine.sites import Function
from difftest.model.errors import UnsupportedError

_YIELD = "vector.yield"


def _mask_shape(operation: Operation) -> tuple[int, ...]:
    return shape_of(operation.result) or (1,)


def _verify_constant(operation: Operation, symbols: Symbols) -> None:
    sizes, shape = operation["mask_dim_sizes"], _mask_shape(operation)
    require(len(sizes) == len(shape), "needs one size for each dimension")
    require(
        all(0 <= size <= bound for size, bound in zip(sizes, shape, strict=True)), "a size is out of range"
    )
    require(all(sizes) or not any(sizes), "if one size is zero, all must be")


def _constant(operation: Operation, _: object) -> Function:
    sizes = operation["mask_dim_sizes"]
    return lambda: tuple(int(all(map(int.__lt__, at, sizes))) for at in coordinates(_mask_shape(operation)))


def _creating(operation: Operation, _: object) -> Function:
    is_below, both = integer_comparison("slt", operand_width(operation)), integer_operation("and", 1)
    lanes = coordinates(_mask_shape(operation))
    return lambda *sizes: tuple(reduce(both, map(is_below, at, sizes)) for at in lanes)


class _MaskSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        mask, *passthru = parser.separated(parser.operand)
        yield parser.region(region := operation.add_region(), terminator=_YIELD)
        *held, end = region.entry.operations
        if held and end.name == _YIELD and not end.operands:
            end.operands = list(held[0].results)
        parser.attributes(operation)
        parser.expect(":")
        operation.operands = [parser.value(mask, parser.type())]
        parse_results(parser, operation)
        operation.operands += parser.resolve(passthru, types_of(operation.results[: len(passthru)]))

    def print(self, printer: Printer, operation: Operation) -> Printing:
        yield f" {printer.values(operation.operands)} "
        yield printer.region(operation.regions[0], terminator=_YIELD)
        yield f"{printer.attributes(operation)} : {operation.operands[0].type}{spell_results(operation)}"


def held_by(mask: Operation) -> Operation | None:
    first = mask.regions[0].entry.operations[0]
    return None if first.name == _YIELD else first


def _verify_mask(operation: Operation, symbols: Symbols) -> None:
    (region,), passthru = operation.regions, operation.operands[1:]
    check_region(region, (), types_of(operation.results), _YIELD)
    require(len(region.entry.operations) <= 2, "can hold only one operation")
    require_types(passthru, types_of(operation.results[: len(passthru)]), "the passthru")
    if (held := held_by(operation)) and held.definition.is_known:
        meaning = held.definition.meaning
        require(isinstance(meaning, Maskable), f"{held.name} cannot be masked")
        require(region.entry.terminator.operands == held.results, "must yield the results of what it holds")
        require(not passthru or getattr(meaning, "takes_passthru", False), f"{held.name} takes no passthru")


def _verify_end(end: Operation, symbols: Symbols) -> None:
    """By now the operation that is held has been verified."""
    mask = end.parent_operation
    if (
        mask
        and mask.name == "vector.mask"
        and (held := held_by(mask))
        and isinstance(held.definition.meaning, Maskable)
    ):
        shape = held.definition.meaning.mask_shape(held)
        require(shape_of(mask.operands[0]) == shape, f"the mask must have the sizes {list(shape)}")


def _masking(operation: Operation, planner: Planner) -> Step:
    held, end = held_by(operation), operation.regions[0].entry.terminator
    leave = planner.leave(operation, end.operands)
    if held is None:
        return _passing_through(operation, planner) if operation.operands[1:] else leave
    if not isinstance(held.definition.meaning, Maskable):
        raise UnsupportedError(held.name)
    refuse_foreign_types(held)
    compute = held.definition.meaning.masked(held, planner.instance)

    def run(registers: Registers) -> Any:
        masking = Masking(*(registers[value] for value in operation.operands))
        registers.update(
            dict.fromkeys(held.results, compute(masking, *(registers[it] for it in held.operands)))
        )
        return leave(registers)

    return run


def _passing_through(operation: Operation, planner: Planner) -> Step:
    (mask, passthru), (yielded,) = operation.operands, operation.regions[0].entry.terminator.operands
    width = width_of(yielded.type)

    def run(registers: Registers) -> Any:
        triples = zip(registers[mask], registers[yielded], registers[passthru], strict=True)
        registers[operation.result] = tuple(select(*triple, width) for triple in triples)
        return planner.after[operation]

    return run


OPERATIONS = needing(
    IN_ANY_RANK,
    OpDefinition(
        "vector.constant_mask",
        results={"mask": MASK},
        properties=[Dimensions("mask_dim_sizes")],
        traits=[PURE, CONSTANT],
        syntax=Format("$mask_dim_sizes attr-dict : type($mask)"),
        verify=_verify_constant,
        meaning=_constant,
    ),
    OpDefinition(
        "vector.create_mask",
        operands={"sizes": Variadic(INDEX)},
        results={"mask": MASK},
        traits=[PURE],
        syntax=Format("$sizes attr-dict : type($mask)"),
        verify=lambda op, _: require(
            len(op.operands) == len(_mask_shape(op)), "needs one size for each dimension"
        ),
        meaning=_creating,
    ),
    OpDefinition(
        "vector.mask",
        operands={"mask": MASK, "passthru": Variadic(ANY, most=1)},
        results={"results": Variadic(ANY)},
        traits=[SINGLE_BLOCK, STRUCTURED],
        regions=1,
        syntax=_MaskSyntax(),
        verify=_verify_mask,
        control=_masking,
    ),
    handing_back(_YIELD, giving_back, verify=_verify_end),
)
