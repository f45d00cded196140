"""Reads affine expressions, maps and sets."""

import re
from collections.abc import Callable

from difftest.ir.dialect.affine_maps import (
    DIVISIONS,
    AffineExpr,
    AffineMap,
    Binary,
    Constant,
    Dim,
    IntegerSet,
    Symbol,
)
from difftest.ir.dialect.syntax.type_parser import TypeParser
from difftest.ir.numerics.integers import fits_signed
from difftest.model.errors import TooLargeError

MAX_OPERATORS = 200  # in one expression, which bounds its depth

_DIGITS = re.compile(r"0x[0-9A-Fa-f]+|[0-9]+")
_RELATION = re.compile(r"([<>=])\s*=")


class ExpressionReader:
    """`variable` reads a dimension or a symbol, in whatever way the place names them."""

    def __init__(self, parser: TypeParser, variable: Callable[[], AffineExpr]) -> None:
        self._parser = parser
        self._variable = variable
        self._operators = 0

    def expression(self) -> AffineExpr:
        self._operators = 0
        return self._sum()

    def constraint(self) -> tuple[AffineExpr, bool]:
        """What must be at least zero, and whether it must be zero."""
        left, relation = self.expression(), self._parser.match(_RELATION)
        if not relation:
            raise self._parser.expected("'>=', '<=' or '=='")
        right = self.expression()
        return right - left if relation[1] == "<" else left - right, relation[1] == "="

    def _sum(self) -> AffineExpr:
        parser, total = self._parser, self._product()
        while (is_added := parser.accept("+")) or parser.accept("-"):
            term = self._product()
            total = self._binary("+", total, term if is_added else self._negated(term))
        return total

    def _product(self) -> AffineExpr:
        parser, product = self._parser, self._factor()
        while operator := "*" if parser.accept("*") else parser.accept_word(DIVISIONS):
            start, factor = parser.position, self._factor()
            if not factor.is_symbolic and (operator != "*" or not product.is_symbolic):
                raise parser.error(f"'{operator}' with a dimension here is not affine", start)
            product = self._binary(operator, product, factor)
        return product

    def _factor(self) -> AffineExpr:
        parser = self._parser
        if parser.accept("("):
            inner = parser.nested(self._sum)
            parser.expect(")")
            return inner
        if parser.accept("-"):
            return self._negated(parser.nested(self._factor))
        if not (digits := parser.match(_DIGITS)):
            return self._variable()
        value = parser.to_integer(digits[0])
        # MLIR prints the least index as the negation of a number that does not fit.
        if not fits_signed(-value, 64):
            raise parser.error("this constant does not fit index", digits.start())
        return Constant(value)

    def _negated(self, expr: AffineExpr) -> AffineExpr:
        return -expr if isinstance(expr, Constant) else self._binary("*", expr, Constant(-1))

    def _binary(self, operator: str, left: AffineExpr, right: AffineExpr) -> AffineExpr:
        self._operators += 1
        if self._operators > MAX_OPERATORS:
            raise TooLargeError(
                f"an affine expression has more than {MAX_OPERATORS} operators", self._parser.place()
            )
        return Binary(operator, left, right)


def _declarations(parser: TypeParser) -> tuple[int, int, ExpressionReader]:
    """`(i, j)[n]`: how many dimensions and symbols, and a reader that knows their names."""
    start, dims = parser.position, parser.enclosed("(", parser.word)
    symbols = parser.enclosed("[", parser.word) if parser.sees("[") else []
    named: dict[str, AffineExpr] = {name: Dim(position) for position, name in enumerate(dims)}
    named |= {name: Symbol(position) for position, name in enumerate(symbols)}
    if len(named) != len(dims) + len(symbols):
        raise parser.error("a dimension or a symbol is named twice", start)

    def variable() -> AffineExpr:
        if not (name := parser.accept_word(named)):
            raise parser.expected("a dimension, a symbol or a number")
        return named[name]

    return len(dims), len(symbols), ExpressionReader(parser, variable)


def read_map(parser: TypeParser) -> AffineMap:
    """What follows `affine_map`."""
    parser.expect("<")
    map_ = read_bare_map(parser)
    parser.expect(">")
    return map_


def read_bare_map(parser: TypeParser) -> AffineMap:
    dims, symbols, reader = _declarations(parser)
    parser.expect("->")
    return AffineMap(dims, symbols, tuple(parser.enclosed("(", reader.expression)))


def read_set(parser: TypeParser) -> IntegerSet:
    """What follows `affine_set`."""
    parser.expect("<")
    dims, symbols, reader = _declarations(parser)
    parser.expect(":")
    results, equalities = zip(*parser.enclosed("(", reader.constraint) or [(Constant(0), True)], strict=True)
    parser.expect(">")
    return IntegerSet(AffineMap(dims, symbols, results), equalities)
