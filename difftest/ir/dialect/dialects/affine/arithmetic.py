"""The operations that compute indices."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from difftest.ir.dialect.affine_maps import AffineMap
from difftest.ir.dialect.attributes import Attribute, NumberAttr
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.affine.operands import (
    Role,
    check_count,
    is_within_unknown,
    parse_inputs,
    role_of,
    spell_inputs,
)
from difftest.ir.dialect.dialects.common import result_width
from difftest.ir.dialect.dialects.regions import parse_indices, parse_mixed, spell_mixed, with_operands
from difftest.ir.dialect.dialects.slices import DYNAMIC
from difftest.ir.dialect.interpreter.bodies import left_open
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.properties import Flag, IntegersProperty, MapProperty
from difftest.ir.dialect.syntax.formats import Syntax
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.traits import PURE
from difftest.ir.dialect.types import INDEX
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import lift
from difftest.ir.numerics.integers import fits_signed, signed, wrap


class _Disjoint(Flag):
    """The generic form says `disjoint = false` where it is absent."""

    def decode(self, attribute: Attribute) -> Sequence[str]:
        return (
            self.flags[: attribute.bits] if isinstance(attribute, NumberAttr) else super().decode(attribute)
        )


MAP = MapProperty("map")
_BASIS = IntegersProperty("static_basis")
_DISJOINT = _Disjoint("disjoint", "disjoint")


def _on_numbers(operation: Operation, compute: Callable[[list[int]], int]) -> Function:
    """`compute` takes and gives signed numbers."""
    width = result_width(operation)

    def closed(*operands: int) -> int:
        result = compute([signed(bits, width) for bits in operands])
        if not fits_signed(result, width):
            raise Undetermined("overflow in an affine expression")
        return wrap(result, width)

    return lift(closed, width, is_total=False)


class _MapSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> None:
        MAP.parse_into(parser, operation)
        operation.operands = parse_inputs(parser, operation["map"])
        parser.attributes(operation)
        operation.set_results([INDEX])

    def print(self, printer: Printer, operation: Operation) -> Printing:
        inputs = spell_inputs(printer, operation["map"], operation.operands)
        yield f" {operation['map']}{inputs}{printer.attributes(operation, ('map',))}"


def _verify_extreme(operation: Operation, symbols: Symbols) -> None:
    check_count(operation["map"], operation.operands)
    require(operation["map"].results, "the map has no result")


def _verify_apply(operation: Operation, symbols: Symbols) -> None:
    map_: AffineMap = operation["map"]
    check_count(map_, operation.operands)
    require(len(map_.results) == 1, "the map must have one result")
    roles = {role_of(value, symbols) for value in operation.operands[map_.dims :]}
    require(
        Role.DIMENSION not in roles or is_within_unknown(operation), "a dimension cannot be used as a symbol"
    )


def _mapping(name: str, pick: Callable[[list[int]], int]) -> OpDefinition:
    def meaning(operation: Operation, _: object) -> Function:
        evaluate = operation["map"].evaluator(result_width(operation))
        return _on_numbers(operation, lambda numbers: pick(evaluate(numbers)))

    return OpDefinition(
        name,
        operands={"inputs": Variadic(INDEX)},
        results={"result": INDEX},
        properties=[MAP],
        traits=[PURE],
        syntax=_MapSyntax(),
        verify=_verify_apply if name == "affine.apply" else _verify_extreme,
        meaning=meaning,
    )


class _BasisSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> None:
        if operation.name == "affine.linearize_index":
            _DISJOINT.parse_into(parser, operation)
            operation.operands = parse_indices(parser, "[")
            parser.expect("by")
        else:
            operation.operands = [parser.value(parser.operand(), INDEX)]
            parser.expect("into")
        operation.properties[_BASIS.name] = parse_mixed(parser, operation)
        parser.attributes(operation)
        parser.expect(":")
        operation.set_results(parser.types())

    def print(self, printer: Printer, operation: Operation) -> Printing:
        count = index_count(operation)
        indices = printer.values(operation.operands[:count])
        if operation.name == "affine.linearize_index":
            yield f"{' disjoint' * bool(operation.flags)} [{indices}] by "
        else:
            yield f" {indices} into "
        yield spell_mixed(printer, operation[_BASIS.name], operation.operands[count:])
        yield printer.attributes(operation, (_BASIS.name, _DISJOINT.name))
        yield f" : {', '.join(['index'] * len(operation.results))}"


def index_count(operation: Operation) -> int:
    """How many operands come before those of the basis."""
    return len(operation.operands) - int(operation.properties.get(_BASIS.name, ()).count(DYNAMIC))


def _verify_basis(operation: Operation, symbols: Symbols) -> None:
    basis, count = operation[_BASIS.name], index_count(operation)
    if operation.name == "affine.delinearize_index":
        require(count == 1, "needs one operand for each dynamic size")
        require(all(size > 0 or size == DYNAMIC for size in basis), "each size must be positive")
        count = len(operation.results)
    require(
        count > 0 and count - len(basis) in (0, 1), "needs a size for each index, or for all but the first"
    )


def _digit(operation: Operation, instance: Instance, position: int, numbers: Sequence[int]) -> int:
    """An outer size is a promise, which passes use and the lowering does not."""
    linear, basis = numbers[0], with_operands(operation[_BASIS.name], numbers[1:])
    inner = basis[len(basis) - len(operation.results) + 1 :]
    if 0 in inner:
        raise Undefined("division by zero")
    if any(size <= 0 for size in basis) or not fits_signed(math.prod(basis), result_width(operation)):
        raise Undetermined("a basis that is not positive")
    if len(basis) > len(inner) and not 0 <= linear < math.prod(basis):
        left_open(instance, "an index outside its basis")
    quotient = linear // math.prod(inner[position:])
    return quotient % inner[position - 1] if position else quotient


def _delinearizing(operation: Operation, instance: Instance) -> Function:
    digits = [
        _on_numbers(operation, partial(_digit, operation, instance, at))
        for at in range(len(operation.results))
    ]
    return digits[0] if len(digits) == 1 else lambda *operands: tuple(digit(*operands) for digit in digits)


def _linearizing(operation: Operation, instance: Instance) -> Function:
    count, width = index_count(operation), result_width(operation)

    def linear(numbers: Sequence[int]) -> int:
        indices, basis = numbers[:count], with_operands(operation[_BASIS.name], numbers[count:])
        pairs = zip(indices[::-1], basis[::-1], strict=False)
        has_outer_size, is_outside = len(basis) == count, [not 0 <= index < size for index, size in pairs]
        # Without `disjoint`, only the outer size is a bound.
        if any(is_outside) if operation.flags else has_outer_size and is_outside[-1]:
            left_open(instance, "an index outside its basis")
        terms = [index * math.prod(basis[at + has_outer_size :]) for at, index in enumerate(indices)]
        if not fits_signed(sum(map(abs, terms)), width):
            raise Undetermined("overflow in an affine expression")
        return sum(terms)

    return _on_numbers(operation, linear)


OPERATIONS = [
    _mapping("affine.apply", min),
    _mapping("affine.min", min),
    _mapping("affine.max", max),
    OpDefinition(
        "affine.delinearize_index",
        operands={"linear": INDEX, "basis": Variadic(INDEX)},
        results={"indices": Variadic(INDEX)},
        properties=[_BASIS],
        traits=[PURE],
        syntax=_BasisSyntax(),
        verify=_verify_basis,
        meaning=_delinearizing,
        feature="linearize",
    ),
    OpDefinition(
        "affine.linearize_index",
        operands={"operands": Variadic(INDEX)},
        results={"linear": INDEX},
        properties=[_BASIS, _DISJOINT],
        traits=[PURE],
        syntax=_BasisSyntax(),
        verify=_verify_basis,
        meaning=_linearizing,
        segments=lambda op: {"operandSegmentSizes": (index_count(op), len(op.operands) - index_count(op))},
        feature="linearize",
    ),
]
