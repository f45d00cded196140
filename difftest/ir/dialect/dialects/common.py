"""What several dialects' declarations share."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import Meaning, Symbols, Violation, require
from difftest.ir.dialect.properties import IntegerProperty, IntegersProperty
from difftest.ir.dialect.syntax.formats import Directive, Draft, Groups
from difftest.ir.dialect.syntax.parser import Name, Parser
from difftest.ir.dialect.syntax.printer import Printer
from difftest.ir.dialect.types import MemRefType, Type, VectorType, spell_types, width_of
from difftest.ir.machine.casts import cast_operation
from difftest.ir.machine.floats import float_comparison, float_operation
from difftest.ir.machine.integers import integer_operation
from difftest.ir.machine.scalars import select
from difftest.ir.machine.stops import Undetermined
from difftest.ir.machine.values import lanewise, lift, pack, unpack
from difftest.ir.numerics.integers import wrap
from difftest.model.errors import UnsupportedError

INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
FLOAT_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)
ALIGNMENT = IntegerProperty("alignment", optional=True)

Function = Callable[..., Any]


def require_types(found: Sequence[Value], expected: Sequence[Type], what: str) -> None:
    if types_of(found) != tuple(expected):
        raise Violation(f"{what} must be ({spell_types(expected)}), but are ({spell_types(types_of(found))})")


def check_alignment(operation: Operation, symbols: Symbols | None = None) -> None:
    alignment = operation["alignment"]
    require(
        alignment is None or (alignment > 0 and alignment.bit_count() == 1),
        "the alignment must be a power of two",
    )


def operand_width(operation: Operation) -> int:
    return width_of(operation.operands[0].type)


def result_width(operation: Operation) -> int:
    return width_of(operation.results[0].type)


def _refuse_memrefs(operation: Operation) -> None:
    if isinstance(operation.results[0].type, MemRefType):
        raise UnsupportedError(f"{operation.name} on a memref")


def elementwise(scalar: Callable[[Operation], Function]) -> Meaning:
    """The meaning of an operation that does the same to a scalar and to each lane of a vector."""

    def meaning(operation: Operation, _: object) -> Function:
        _refuse_memrefs(operation)
        function = scalar(operation)
        return lanewise(function) if isinstance(operation.results[0].type, VectorType) else function

    return meaning


def on_bits(compute: Callable[..., int | None]) -> Meaning:
    """The meaning of an operation with one result, lane by lane. `compute` takes the operation and the
    operands' bits, and gives the result, or None for poison. Poison and open operands are dealt with."""

    def scalar(operation: Operation) -> Function:
        width = result_width(operation)

        def closed(*operands: int) -> int | None:
            result = compute(operation, *operands)
            return None if result is None else wrap(result, width)

        return lift(closed, width)

    return elementwise(scalar)


def on_integers(name: str) -> Meaning:
    """The machine's operation of that name."""
    return elementwise(lambda op: integer_operation(name, result_width(op), op.flags))


def on_floats(name: str) -> Meaning:
    return elementwise(lambda op: float_operation(name, result_width(op), op.flags))


def converting(name: str) -> Meaning:
    return elementwise(lambda op: cast_operation(name, operand_width(op), result_width(op), op.flags))


def pair(first: Meaning, second: Meaning) -> Meaning:
    def meaning(operation: Operation, instance: Any) -> Function:
        one, other = first(operation, instance), second(operation, instance)
        return lambda *operands: (one(*operands), other(*operands))

    return meaning


def comparing_floats(operation: Operation) -> Function:
    return float_comparison(operation["predicate"], operand_width(operation), operation.flags)


def selecting(operation: Operation, _: object) -> Function:
    """One condition may choose between whole vectors or aggregates."""
    type_ = operation.result.type
    width = width_of(type_)
    if isinstance(operation.operands[0].type, VectorType):
        return lambda conditions, a, b: tuple(map(select, conditions, a, b, repeat(width)))

    def function(condition: Any, if_true: Any, if_false: Any) -> Any:
        if type(condition) is int:
            return if_true if condition else if_false
        if isinstance(type_, VectorType):
            return tuple(select(condition, a, b, width) for a, b in zip(if_true, if_false, strict=True))
        if type_.parts:
            raise Undetermined("choice of an aggregate by an open value")
        return select(condition, if_true, if_false, width)

    return function


def reinterpreting(operation: Operation, _: object) -> Function:
    _refuse_memrefs(operation)
    source, target = operation.operands[0].type, operation.result.type
    from_width, to_width = width_of(source), width_of(target)
    count = target.count if isinstance(target, VectorType) else 1

    def function(value: Any) -> Any:
        lanes = value if isinstance(source, VectorType) else (value,)
        if from_width != to_width:
            lanes = unpack(pack(lanes, from_width), to_width, count)
        return lanes if isinstance(target, VectorType) else lanes[0]

    return function


def mixed_indices(positions: IntegersProperty, operands: str, marker: int) -> Directive:
    """`[1, %i]`: the property has the marker where an operand stands."""

    def parse(parser: Parser, draft: Draft) -> bool:
        items: list[Name | int] = parser.enclosed(
            "[", lambda: parser.operand() if parser.sees("%") else parser.integer()
        )
        draft.operands[operands] = [item for item in items if isinstance(item, Name)]
        positions.write(draft.operation, tuple(item if isinstance(item, int) else marker for item in items))
        return True

    def print_(printer: Printer, operation: Operation, groups: Groups) -> str:
        values = iter(groups[operands])
        items = (printer.value(next(values)) if at == marker else str(at) for at in operation[positions.name])
        return f"[{', '.join(items)}]"

    return Directive(parse, print_, shows=(positions.name,))
