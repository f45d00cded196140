"""Affine expressions of the counters and symbols that are in sight, and the range of each."""

import operator
from collections.abc import Callable, Sequence
from itertools import product

from difftest.generators.dialect.structured.writer import Span, Writer
from difftest.ir.dialect import Value
from difftest.ir.dialect.affine_maps import AffineExpr, AffineMap, Binary, Constant, Dim, IntegerSet, Symbol

_MONOTONIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": lambda a, b: -(-a // b),
}
_ARITH = {"+": "addi", "*": "muli", "floordiv": "floordivsi", "ceildiv": "ceildivsi", "mod": "remsi"}


class Subscripts:
    """Its expressions number their dimensions and symbols by one list, until `mapped` gives them a map."""

    def __init__(self, writer: Writer) -> None:
        self.writer, self.choices = writer, writer.choices
        self.counters: list[AffineExpr] = []  # of the loops around, the innermost last
        self._values: list[Value] = []
        self._symbols: list[AffineExpr] = []

    def named(self, value: Value, span: Span | None = None, *, is_symbol: bool = False) -> AffineExpr:
        if span:
            self.writer.spans[value] = span
        if value not in self._values:
            self._values.append(value)
        return (Symbol if is_symbol else Dim)(self._values.index(value))

    def symbol(self, low: int, high: int) -> AffineExpr:
        """A parameter in this range, or now and then a constant that a pass can fold in."""
        known = [it for it in self._symbols if low <= self.span(it)[0] and self.span(it)[1] <= high]
        if known and self.choices.chance(0.7):
            return self.choices.pick(known)
        self._symbols.append(self.named(self.writer.index_within(low, high, dynamic=0.8), is_symbol=True))
        return self._symbols[-1]

    def span(self, expr: AffineExpr) -> Span:
        if isinstance(expr, Constant):
            return expr.value, expr.value
        if isinstance(expr, Dim | Symbol):
            return self.writer.spans[self._values[expr.position]]
        assert isinstance(expr, Binary)
        left, right = self.span(expr.lhs), self.span(expr.rhs)
        if expr.operator == "mod":
            return left if 0 <= left[0] <= left[1] < right[0] else (0, right[1] - 1)
        corners = [_MONOTONIC[expr.operator](*pair) for pair in product(left, right)]
        return min(corners), max(corners)

    def mapped(self, results: Sequence[AffineExpr]) -> tuple[AffineMap, list[Value]]:
        used = dict.fromkeys(part for result in results for part in result.walk())
        dims, symbols = ([it for it in used if isinstance(it, kind)] for kind in (Dim, Symbol))

        def renumbered(variable: Dim | Symbol) -> AffineExpr:
            return Dim(dims.index(variable)) if isinstance(variable, Dim) else Symbol(symbols.index(variable))

        map_ = AffineMap(len(dims), len(symbols), tuple(result.substituted(renumbered) for result in results))
        return map_, [self._values[it.position] for it in dims + symbols]

    def applied(self, name: str, *results: AffineExpr) -> Value:
        """By `affine.apply`, `affine.min` or `affine.max`."""
        map_, operands = self.mapped(results)
        value, pick = (
            self.writer.builder.value(f"affine.{name}", *operands, map=map_),
            max if name == "max" else min,
        )
        lows, highs = zip(*map(self.span, results), strict=True)
        self.writer.spans[value] = pick(lows), pick(highs)
        return value

    def value(self, expr: AffineExpr, *, in_arith: bool = False) -> Value:
        if isinstance(expr, Constant):
            return self.writer.index(expr.value)
        if isinstance(expr, Dim | Symbol):
            return self._values[expr.position]
        assert isinstance(expr, Binary)
        if not in_arith or (expr.operator == "mod" and self.span(expr.lhs)[0] < 0):
            return self.applied("apply", expr)
        parts = (self.value(part, in_arith=True) for part in (expr.lhs, expr.rhs))
        self.writer.spans[value := self.writer.builder.value(f"arith.{_ARITH[expr.operator]}", *parts)] = (
            self.span(expr)
        )
        return value

    def variable(self, size: int) -> AffineExpr:
        """A counter if there is one."""
        return self.choices.pick(self.counters) if self.counters else self.symbol(0, max(size - 1, 0))

    def bent(self, plain: AffineExpr, size: int) -> AffineExpr:
        """Another way to run through a dimension of this size, in any range."""
        choices, small = self.choices, self.choices.pick((2, 3, 4))
        match choices.weighted(
            [
                ("shift", 8),
                ("reverse", 3),
                ("scale", 2),
                ("sum", 3),
                ("divide", 3),
                ("fixed", 3),
                ("symbol", 2),
            ]
        ):
            case "shift":
                return plain + choices.pick((1, -1, 2, -2))
            case "reverse":
                return -plain
            case "scale":
                return plain * small
            case "sum":
                return plain * choices.pick((1, 1, small)) + self.variable(size) * choices.pick((1, -1))
            case "divide":
                shifted = plain + choices.pick((0, 0, 1, -1, -2))
                return choices.pick((shifted // small, shifted % small, shifted.ceildiv(small)))
            case "fixed":
                return Constant(choices.below(size))
        return plain * choices.below(2) + self.symbol(0, choices.between(1, 2))

    def fitted(self, expr: AffineExpr, size: int) -> AffineExpr:
        """Moved, or else folded, so that it stays below the size."""
        low, high = self.span(expr)
        if low >= 0 and high < size:
            return expr
        if high - low < size:
            return expr + self.choices.between(-low, size - 1 - high)
        if size == 1 and self.choices.chance(0.8):
            return Constant(0)
        return (expr - low) // ((high - low) // size + 1) if self.choices.chance(0.4) else expr % size

    def condition(self, size: int) -> tuple[IntegerSet, list[Value]]:
        """It holds on some of the points, as far as ranges can tell."""
        results, equalities = [], []
        for _ in range(1 + self.choices.chance(0.3)):
            expr = self.variable(size)
            expr = self.bent(expr, size) if self.choices.chance(0.5) else expr
            low, high = self.span(expr)
            edge = self.choices.between(low - self.writer.is_odd(), high + self.writer.is_odd())
            results.append(self.choices.pick((expr - edge, -expr + edge)))
            equalities.append(self.choices.chance(0.25))
        map_, operands = self.mapped(results)
        return IntegerSet(map_, tuple(equalities)), operands
