"""Affine expressions, and the two attributes that hold them: maps and integer sets.

Expressions stay as they were written. MLIR simplifies them as it reads, which is one of the things to test.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from difftest.ir.dialect.attributes import Attribute
from difftest.ir.machine.stops import Undefined, Undetermined

Evaluator = Callable[[Sequence[int]], int]  # of the dimensions and then the symbols, as signed numbers

DIVISIONS = ("floordiv", "ceildiv", "mod")


class AffineExpr:
    """`+`, `-`, `*`, `//` and `%` build expressions, and leave out a term of 0 or a factor of 1."""

    __slots__ = ()

    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        other = as_expr(other)
        if isinstance(self, Constant) and isinstance(other, Constant):
            return Constant(self.value + other.value)
        return self if other == ZERO else other if self == ZERO else Binary("+", self, other)

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        other = as_expr(other)
        if isinstance(self, Constant) and isinstance(other, Constant):
            return Constant(self.value * other.value)
        return self if other == ONE else other if self == ONE else Binary("*", self, other)

    def __neg__(self) -> AffineExpr:
        return self * -1

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return self + -as_expr(other)

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        return Binary("floordiv", self, as_expr(other))

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        return Binary("mod", self, as_expr(other))

    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        return Binary("ceildiv", self, as_expr(other))

    def walk(self) -> Iterator[AffineExpr]:
        """Itself and all its parts, from left to right."""
        stack = [self]
        while stack:
            yield (part := stack.pop())
            if isinstance(part, Binary):
                stack += (part.rhs, part.lhs)

    @property
    def is_symbolic(self) -> bool:
        return not any(isinstance(part, Dim) for part in self.walk())

    def substituted(self, replace: Callable[[Dim | Symbol], AffineExpr]) -> AffineExpr:
        if isinstance(self, Binary):
            return Binary(self.operator, self.lhs.substituted(replace), self.rhs.substituted(replace))
        return replace(self) if isinstance(self, Dim | Symbol) else self

    def __str__(self) -> str:
        return spell_expr(self, _plain_name)


@dataclass(frozen=True, slots=True)
class Dim(AffineExpr):
    position: int


@dataclass(frozen=True, slots=True)
class Symbol(AffineExpr):
    position: int


@dataclass(frozen=True, slots=True)
class Constant(AffineExpr):
    value: int


@dataclass(frozen=True, slots=True)
class Binary(AffineExpr):
    operator: str  # "+", "*" or one of DIVISIONS. As in MLIR, `a - b` is `a + b * -1`.
    lhs: AffineExpr
    rhs: AffineExpr


ZERO, ONE, _MINUS_ONE = Constant(0), Constant(1), Constant(-1)


def as_expr(value: AffineExpr | int) -> AffineExpr:
    return Constant(value) if isinstance(value, int) else value


def _plain_name(variable: Dim | Symbol) -> str:
    return f"{'d' if isinstance(variable, Dim) else 's'}{variable.position}"


def _negated(expr: AffineExpr) -> AffineExpr | None:
    """The `x` of `x * -1`."""
    if isinstance(expr, Binary) and expr.operator == "*" and expr.rhs == _MINUS_ONE:
        return None if isinstance(expr.lhs, Constant) else expr.lhs
    return None


def spell_expr(expr: AffineExpr, name: Callable[[Dim | Symbol], str]) -> str:
    def factor(part: AffineExpr) -> str:
        return f"({spell_expr(part, name)})" if isinstance(part, Binary) else spell_expr(part, name)

    def term(part: AffineExpr) -> str:
        return factor(part) if isinstance(part, Binary) and part.operator == "+" else spell_expr(part, name)

    if isinstance(expr, Dim | Symbol):
        return name(expr)
    if isinstance(expr, Constant):
        return str(expr.value)
    assert isinstance(expr, Binary)
    if negated := _negated(expr):
        return f"-{factor(negated)}"
    if expr.operator != "+":
        return f"{factor(expr.lhs)} {expr.operator} {factor(expr.rhs)}"
    left, right = spell_expr(expr.lhs, name), expr.rhs
    if isinstance(right, Constant) and right.value < 0:
        return f"{left} - {-right.value}"
    return f"{left} - {term(negated)}" if (negated := _negated(right)) else f"{left} + {term(right)}"


_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": lambda dividend, divisor: -(-dividend // divisor),
    "mod": operator.mod,
}


def evaluator(expr: AffineExpr, dims: int, index_bits: int = 64) -> Evaluator:
    """MLIR rewrites these expressions as if over all integers, and then computes them in `index`. So nothing
    is known of one that leaves that range, nor of one that divides by a negative number, which a pass may
    speculate. Division by zero is undefined."""
    if isinstance(expr, Dim | Symbol):
        return operator.itemgetter(expr.position + dims * isinstance(expr, Symbol))
    if isinstance(expr, Constant):
        return lambda _: expr.value
    assert isinstance(expr, Binary)
    left, right = evaluator(expr.lhs, dims, index_bits), evaluator(expr.rhs, dims, index_bits)
    compute, limit = _ARITHMETIC[expr.operator], 1 << index_bits - 1

    def combine(values: Sequence[int]) -> int:
        result = compute(left(values), right(values))
        if not -limit < result < limit:
            raise Undetermined("overflow in an affine expression")
        return result

    def divide(values: Sequence[int]) -> int:
        dividend, divisor = left(values), right(values)
        if not divisor:
            raise Undefined("division by zero")
        if divisor < 0:
            raise Undetermined("affine division by a negative number")
        if dividend == -limit:
            raise Undetermined("overflow in an affine expression")
        return compute(dividend, divisor)

    return divide if expr.operator in DIVISIONS else combine


def _spell_variables(dims: int, symbols: int) -> str:
    symbol_names = ", ".join(f"s{position}" for position in range(symbols))
    return f"({', '.join(f'd{position}' for position in range(dims))})" + f"[{symbol_names}]" * bool(symbols)


@dataclass(frozen=True, slots=True)
class AffineMap(Attribute):
    dims: int
    symbols: int
    results: tuple[AffineExpr, ...]

    @classmethod
    def projection(cls, dims: int, positions: Iterable[int]) -> AffineMap:
        return cls(dims, 0, tuple(map(Dim, positions)))

    @classmethod
    def identity(cls, dims: int) -> AffineMap:
        return cls.projection(dims, range(dims))

    @property
    def inputs(self) -> int:
        return self.dims + self.symbols

    @property
    def positions(self) -> tuple[int | None, ...]:
        """For each result, which dimension it is; None if it is anything else."""
        return tuple(result.position if isinstance(result, Dim) else None for result in self.results)

    @property
    def is_projected_permutation(self) -> bool:
        positions = self.positions
        return not self.symbols and None not in positions and len(set(positions)) == len(positions)

    def evaluator(self, index_bits: int = 64) -> Callable[[Sequence[int]], list[int]]:
        """Takes the dimensions and then the symbols, and gives the results, all as signed numbers."""
        results = [evaluator(result, self.dims, index_bits) for result in self.results]
        return lambda values: [result(values) for result in results]

    def __str__(self) -> str:
        results = ", ".join(map(str, self.results))
        return f"affine_map<{_spell_variables(self.dims, self.symbols)} -> ({results})>"


@dataclass(frozen=True, slots=True)
class IntegerSet(Attribute):
    """The points at which each of the map's results is at least zero, or is zero if it is an equality."""

    constraints: AffineMap
    equalities: tuple[bool, ...]

    def evaluator(self, index_bits: int = 64) -> Callable[[Sequence[int]], bool]:
        evaluate = self.constraints.evaluator(index_bits)
        return lambda values: all(
            value == 0 if is_equality else value >= 0
            for value, is_equality in zip(evaluate(values), self.equalities, strict=True)
        )

    def __str__(self) -> str:
        map_ = self.constraints
        pairs = zip(map_.results, self.equalities, strict=True)
        constraints = ", ".join(
            f"{result} {'==' if is_equality else '>='} 0" for result, is_equality in pairs
        )
        return f"affine_set<{_spell_variables(map_.dims, map_.symbols)} : ({constraints})>"
