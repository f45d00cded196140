"""The code that keeps an operation defined, and what that code does to concrete operands.

A guard changes only operands on which the operation would be undefined, poison or open. So the repairer can
go on as if the guard were there, and nothing that it has already computed goes stale.
"""

from collections.abc import Callable
from functools import cache

from difftest.generators.ssa.grammar import Grammar
from difftest.generators.ssa.operators import DIVISIONS, INDEXED, SHIFTS, SIGNED_DIVISIONS
from difftest.generators.ssa.sketch import (
    BOOL,
    I8,
    I64,
    Array,
    Constant,
    Flow,
    Operation,
    Statement,
    Value,
    integer,
)
from difftest.generators.ssa.storage import CLEAR, Concrete
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import division_overflows, sign_bit
from difftest.model.values import Shape

ZERO = "zero"  # a divisor of 0 becomes 1
OVERFLOW = "overflow"  # a divisor of -1 becomes 1 under the least integer
WRAP = "wrap"  # a shift count or an index is taken modulo its bound
CLAMP = "clamp"  # where there is no remainder to take, it becomes the largest valid one instead
RANGE = "range"  # a float that no integer of the type holds becomes 0
NAN = "nan"  # a NaN result becomes the canonical one
REMOVE = "remove"  # a false assumption goes


def guard_operands(operation: Operation, operands: list[Concrete], grammar: Grammar) -> list[str]:
    """Changes the operands as the guards would, and names those that made a difference."""
    name, needed = operation.name, []

    def change(guard: str, position: int, lane: Callable[..., int], *others: Concrete) -> None:
        old = operands[position]
        operands[position] = lane(old, *others) if isinstance(old, int) else tuple(map(lane, old, *others))
        if operands[position] != old:
            needed.append(guard)

    if name in DIVISIONS:
        width = operation.result.shape.lane_bits
        change(ZERO, 1, lambda divisor: divisor or 1)
        if name in SIGNED_DIVISIONS:
            change(OVERFLOW, 1, lambda b, a: 1 if division_overflows(a, b, width) else b, operands[0])
    elif name in SHIFTS or name in INDEXED:
        bound, shape = _bound(operation), operation.operands[1].shape
        if bound.bit_count() == 1 or grammar.supports("urem", shape, shape):
            change(WRAP, 1, lambda number: number % bound)
        else:
            change(CLAMP, 1, lambda number: min(number, bound - 1))
    elif name in ("fptosi", "fptoui"):
        form = FORMAT_OF_WIDTH[operation.operands[0].shape.lane_bits]
        low, high = _float_bounds(name, form.width, operation.result.shape.lane_bits)
        change(RANGE, 0, lambda a: a if form.compare(low, a) == -1 == form.compare(a, high) else 0)
    return needed


def _bound(operation: Operation) -> int:
    return operation.numbers[0] if operation.name in INDEXED else operation.result.shape.lane_bits


@cache
def _float_bounds(name: str, float_width: int, width: int) -> tuple[int, int]:
    """The floats just outside those that can be converted."""
    form = FORMAT_OF_WIDTH[float_width]
    least, end = (-sign_bit(width), sign_bit(width)) if name == "fptosi" else (0, 1 << width)
    low = form.from_integer(least - 1)
    return low + (form.truncate(low) == least), form.from_integer(end)


def with_guards(statements: list[Statement], grammar: Grammar) -> list[Statement]:
    """The statements, and around each operation the guards that the repairer asked for."""
    guarded = _Guarded(can_fill="fill" in grammar.operators)
    for statement in statements:
        if isinstance(statement, Flow):
            for block in statement.blocks:
                block.statements = with_guards(block.statements, grammar)
        if isinstance(statement, Operation) and statement.guards:
            guarded.add(statement)
        else:
            guarded.statements.append(statement)
    return guarded.statements


def _splat(shape: Shape, number: int) -> Constant:
    return Constant(shape, lanes.splat(number, shape.lane_bits, shape.lanes or 1))


class _Guarded:
    def __init__(self, *, can_fill: bool) -> None:
        self.statements: list[Statement] = []
        self._can_fill = can_fill

    def add(self, operation: Operation) -> None:
        guards, operands = operation.guards, operation.operands
        if ZERO in guards:
            operands[1] = self._one_if(self._compare("icmp", "eq", operands[1], 0), operands[1])
        if OVERFLOW in guards:
            least = self._compare("icmp", "eq", operands[0], sign_bit(operands[0].shape.lane_bits))
            both = self._apply("and", least, self._compare("icmp", "eq", operands[1], -1))
            operands[1] = self._one_if(both, operands[1])
        if WRAP in guards:
            bound, shape = _bound(operation), operands[1].shape
            name, by = ("urem", bound) if bound.bit_count() > 1 else ("and", bound - 1)
            operands[1] = self._apply(name, operands[1], _splat(shape, by))
        if CLAMP in guards:
            last = _splat(operands[1].shape, _bound(operation) - 1)
            operands[1] = self._apply(
                "select", self._compare("icmp", "ult", operands[1], last), operands[1], last
            )
        if RANGE in guards:
            operands[0] = self._within_range(operation)
        if REMOVE not in guards:
            self.statements.append(operation)
        if NAN in guards:
            self._canonicalise(operation)
        if CLEAR in guards and isinstance(array := operation.result, Array):
            self._clear(array)

    def _clear(self, array: Array) -> None:
        if self._can_fill and array.is_dense:
            zeros = [array, Constant(I8, 0), Constant(I64, array.length * array.stride)]
            self.statements.append(Operation("fill", zeros, Value(BOOL)))
            return
        for position in range(array.length):
            zeros = [array, Constant(I64, position), Constant(array.element, 0)]
            self.statements.append(Operation("store", zeros, Value(BOOL), numbers=(array.length,)))

    def _apply(self, name: str, *operands: Value) -> Value:
        result = Value(operands[-1].shape)
        self.statements.append(Operation(name, list(operands), result))
        return result

    def _compare(self, name: str, predicate: str, left: Value, right: Value | int) -> Value:
        result = Value(integer(1, left.shape.lanes))
        right = _splat(left.shape, right) if isinstance(right, int) else right
        self.statements.append(Operation(name, [left, right], result, predicate))
        return result

    def _one_if(self, condition: Value, divisor: Value) -> Value:
        return self._apply("select", condition, _splat(divisor.shape, 1), divisor)

    def _within_range(self, operation: Operation) -> Value:
        value = operation.operands[0]
        low, high = _float_bounds(operation.name, value.shape.lane_bits, operation.result.shape.lane_bits)
        above, below = self._compare("fcmp", "ogt", value, low), self._compare("fcmp", "olt", value, high)
        return self._apply("select", self._apply("and", above, below), value, _splat(value.shape, 0))

    def _canonicalise(self, operation: Operation) -> None:
        result = operation.result
        raw = operation.result = Value(result.shape)
        nan = _splat(raw.shape, FORMAT_OF_WIDTH[raw.shape.lane_bits].nan)
        self.statements.append(
            Operation("select", [self._compare("fcmp", "oeq", raw, raw), raw, nan], result)
        )
