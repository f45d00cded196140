"""Branches between blocks. The llvm dialect's differ from these only in spelling."""

from collections.abc import Mapping, Sequence

from difftest.ir.dialect.attributes import Attribute, DenseAttr
from difftest.ir.dialect.constraints import INTEGER
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Dialect, OpDefinition, Symbols, require
from difftest.ir.dialect.dialects.common import (
    operand_width,
)
from difftest.ir.dialect.interpreter.control import (
    Planner,
)
from difftest.ir.dialect.interpreter.instance import Instance, Step
from difftest.ir.dialect.properties import IntegersProperty, Property, StringProperty
from difftest.ir.dialect.syntax.formats import Format, Syntax
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.traits import TERMINATOR
from difftest.ir.dialect.types import I1, I32, VectorType
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Abort, Undefined
from difftest.ir.numerics.integers import fits_signed, fits_unsigned, signed, wrap
from difftest.model.values import Value


class _CaseValues(Property):
    """The bits of each case. The successors are the default, then one for each of these."""

    def accepts(self, value: object) -> bool:
        return isinstance(value, tuple)

    def decode(self, attribute: Attribute) -> tuple[int, ...]:
        dense = self.narrow(attribute, DenseAttr)
        require(isinstance(dense.type, VectorType), "the case values must be a vector")
        return dense.expanded()

    def encode(self, value: tuple[int, ...], operation: Operation) -> Attribute:
        return DenseAttr(
            value, VectorType(len(value), operation.operands[0].type if operation.operands else I32)
        )


class _SwitchSyntax(Syntax):
    def __init__(self, *, default_is_listed: bool) -> None:
        self._default_is_listed = default_is_listed

    def parse(self, parser: Parser, operation: Operation) -> None:
        name, type_ = parser.argument()
        operation.operands = [parser.value(name, type_)]
        width = operand_width(operation)

        def case() -> int:
            start, number = parser.position, parser.integer()
            if not fits_unsigned(number, width) and not (width and fits_signed(number, width)):
                raise parser.error(f"the case is not a value of type {type_}", start)
            parser.expect(":")
            operation.successors.append(parser.successor())
            return wrap(number, width)

        parser.expect(",", *(("[", "default", ":") if self._default_is_listed else ()))
        operation.successors.append(parser.successor())
        if self._default_is_listed:
            cases = parser.separated(case) if parser.accept(",") else []
            parser.expect("]")
        else:
            cases = parser.enclosed("[", case)
        operation.properties["case_values"] = tuple(cases)
        parser.attributes(operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        default, *targets = map(printer.successor, operation.successors)
        lines = [f"{case}: {target}" for case, target in zip(_numbers(operation), targets, strict=True)]
        yield f" {printer.typed_values(operation.operands)}, "
        if self._default_is_listed:
            lines.insert(0, f"default: {default}")
        else:
            yield default + " "
        yield f"[{','.join(printer.new_line(1) + line for line in lines)}{printer.new_line()}]"
        yield printer.attributes(operation, ("case_values",))

    def can_print(self, operation: Operation) -> bool:
        return all(fits_signed(case, 64) for case in _numbers(operation))


def _numbers(switch: Operation) -> list[int]:
    width = operand_width(switch)
    return [signed(bits, width) if width > 1 else bits for bits in switch["case_values"]]


def _verify_switch(operation: Operation, symbols: Symbols) -> None:
    cases = operation["case_values"]
    require(len(operation.successors) == len(cases) + 1, "needs a default, and one successor for each case")
    require(
        all(fits_unsigned(bits, operand_width(operation)) for bits in cases), "a case does not fit its type"
    )


def _passed(operation: Operation) -> list[int]:
    return [len(successor.arguments) for successor in operation.successors]


def _switch_segments(operation: Operation) -> Mapping[str, Sequence[int]]:
    default, *cases = _passed(operation) or [0]
    return {"operandSegmentSizes": (1, default, sum(cases)), "case_operand_segments": cases}


def _edges(operation: Operation, planner: Planner) -> list[Step]:
    return [planner.enter(successor.block, successor.arguments) for successor in operation.successors]


def _branching(operation: Operation, planner: Planner) -> Step:
    first, *others = _edges(operation, planner)
    return planner.choose(operation.operands[0], first, others[0]) if others else first


def _switching(operation: Operation, planner: Planner) -> Step:
    default, *edges = _edges(operation, planner)
    cases = dict(zip(operation["case_values"], edges, strict=True))
    if len(cases) < len(edges):
        raise Undefined("a switch that has a case twice")
    return planner.switch(operation.operands[0], cases, default)


def branches(dialect: str) -> list[OpDefinition]:
    return [
        OpDefinition(
            f"{dialect}.br",
            traits=[TERMINATOR],
            successors=1,
            syntax=Format("^0 attr-dict"),
            control=_branching,
        ),
        OpDefinition(
            f"{dialect}.cond_br",
            operands={"condition": I1},
            properties=[IntegersProperty("branch_weights", I32, optional=True)],
            traits=[TERMINATOR],
            successors=2,
            syntax=Format("$condition (? weights ( $branch_weights ) ?) , ^0 , ^1 attr-dict"),
            control=_branching,
            segments=lambda op: {"operandSegmentSizes": (1, *_passed(op))},
        ),
        OpDefinition(
            f"{dialect}.switch",
            operands={"flag": INTEGER},
            properties=[_CaseValues("case_values", default=())],
            traits=[TERMINATOR],
            successors=None,
            syntax=_SwitchSyntax(default_is_listed=dialect == "cf"),
            verify=_verify_switch,
            control=_switching,
            segments=_switch_segments,
        ),
    ]


def _asserting(operation: Operation, instance: Instance) -> Function:
    def check(condition: Value) -> None:
        if not instance.memory.decide(condition, "assertion of"):
            raise Abort

    return check


DIALECT = Dialect(
    "cf",
    [
        *branches("cf"),
        OpDefinition(
            "cf.assert",
            operands={"condition": I1},
            properties=[StringProperty("msg")],
            syntax=Format("$condition , $msg attr-dict"),
            meaning=_asserting,
        ),
    ],
)
