"""Reads the rows of the table."""

import ast
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from difftest.generators.idioms.table import EXPANSIONS, FAMILIES, IDIOMS

HOLE_TYPES = dict(zip("xyzabfghpq", "TTTNNFFFBB", strict=True))
MOST_WEIGHT = 12
MEMBERS = {name: tuple(members.split()) for name, members in FAMILIES.items()}
Number: TypeAlias = int | float
Lookup: TypeAlias = Callable[[str], Number]
_NAMED_NUMBERS = {"inf": math.inf, "nan": math.nan}
_ARITHMETIC: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
}


@dataclass(frozen=True, slots=True, eq=False)
class Formula:
    """Arithmetic on literals."""

    evaluate: Callable[[Lookup], Number]


@dataclass(slots=True, eq=False)
class Application:
    """Equal parts of a row are one object, and stand for one value."""

    operator: str  # or "$family"
    result: str  # a conversion's type letter
    operands: tuple["Pattern", ...]


Pattern: TypeAlias = Application | Formula | str  # a string is a hole


@dataclass(frozen=True, slots=True)
class Idiom:
    group: str
    text: str
    pattern: Pattern
    size: int  # how many nodes the pattern has
    weight: int  # larger for a row that stands for more instances
    has_floats: bool
    has_bitcast: bool  # so T and F must be equally wide


def _words(text: str) -> list[str]:
    return re.findall(r"[()]|[^\s()]+", text)


_application = cache(Application)


def _parse(text: str) -> Pattern:
    words = iter(_words(text))

    def pattern(word: str) -> Pattern:
        if word in HOLE_TYPES:
            return word
        if word != "(":
            return formula(word)
        name, _, result = next(words).partition(".")
        return _application(name, result, tuple(map(pattern, iter(words.__next__, ")"))))

    return pattern(next(words))


@cache
def formula(word: str) -> Formula:
    return Formula(_evaluator(ast.parse(word.replace("[", "(").replace("]", ")"), mode="eval").body))


def _evaluator(node: ast.expr) -> Callable[[Lookup], Any]:
    if isinstance(node, ast.BinOp):
        combine, left, right = _ARITHMETIC[type(node.op)], _evaluator(node.left), _evaluator(node.right)
        return lambda lookup: combine(left(lookup), right(lookup))
    if isinstance(node, ast.UnaryOp):
        change, operand = _ARITHMETIC[type(node.op)], _evaluator(node.operand)
        return lambda lookup: change(operand(lookup))
    if isinstance(node, ast.Name) and node.id not in _NAMED_NUMBERS:
        return lambda lookup: lookup(node.id)
    number = _NAMED_NUMBERS[node.id] if isinstance(node, ast.Name) else ast.literal_eval(node)
    return lambda _: number


@cache
def members_of(word: str) -> tuple[str, ...]:
    """The operators that a word such as `$cmp2` stands for."""
    return MEMBERS[word.strip("$23")]


def _weight(words: list[str]) -> int:
    families = {word.partition(".")[0] for word in words if word.startswith("$")}
    literals = {name for word in words for name in re.findall(r"\b[cdekjsuv]\b", word)}
    instances = math.prod(len(members_of(word)) for word in families) * 5 ** len(literals)
    return min(math.isqrt(instances) * (2 if literals else 1), MOST_WEIGHT)  # literals have the most edges


def _read(group: str, text: str) -> Idiom:
    words = _words(text)
    has_floats = any(word in ("f", "g", "u") or word.endswith(".F") for word in words)
    size = len(words) - 2 * words.count("(")
    return Idiom(group, text, _parse(text), size, _weight(words), has_floats, "bitcast" in text)


@cache
def read_rows(group: str, rows: str) -> tuple[Idiom, ...]:
    return tuple(_read(group, row.strip()) for row in rows.strip().splitlines())


@cache
def all_idioms() -> tuple[Idiom, ...]:
    return tuple(idiom for group, rows in IDIOMS.items() for idiom in read_rows(group, rows))


@cache
def expansion(name: str) -> Pattern | None:
    return _parse(EXPANSIONS[name]) if name in EXPANSIONS else None
