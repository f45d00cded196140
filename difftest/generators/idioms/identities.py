"""Finds every small expression that a smaller one equals, such as (x | y) - (x & y) or (x < y) & (x == y).

Those are what optimisers have rules for. An expression is known by what it gives on all 4-bit x and y.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from difftest.generators.idioms.rows import MEMBERS, MOST_WEIGHT, Application, Idiom, Pattern, formula
from difftest.model.choices import Choices

# Operands, operators, and how many operators an expression may have. Each is searched when first used.
# fmt: off
_ALGEBRAS = (
    ("x y", "and or xor not", 4),
    ("x y z", "and or xor not", 3),
    ("x y", "and or xor add sub not neg", 3),
    ("x y", "and or xor add sub not", 4),
    ("x y z", "add sub neg not", 3),
    ("x y 1 -1", "add sub mul neg not abs", 2),
    ("x y", "add sub mul neg abs", 3),
    ("x y", "$cmp and-of or-of xor-of", 3),
    ("x y", "$cmp and-of or-of", 3),
    ("x 0 -1", "$cmp and-of or-of", 3),
    ("x y", "$cmp $minmax select", 3),
    ("x y", "$minmax add sub xor not neg", 3),
    ("x y 0", "$cmp sub xor and or not neg", 2),
    ("x y z", "$eq add sub xor not neg", 3),
    ("x y z", "shl lshr and or xor", 3),
    ("x y w-1", "$move and sub neg not", 2),
)
# fmt: on
_WIDTH, _VALUES = 4, range(16)
_SAMPLES = 256


def _signed(value: int) -> int:
    return (value ^ 8) - 8


def _on_signed(function: Callable[[int, int], int]) -> Callable[[int, int], int]:
    return lambda x, y: function(_signed(x), _signed(y))


_ORDERS = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge")}
_UNARY: dict[str, Callable[[int], int]] = {
    "not": operator.invert,
    "neg": operator.neg,
    "abs": lambda x: abs(_signed(x)),
}
_BINARY: dict[str, Callable[[int, int], int]] = {
    **{
        name: getattr(operator, f"__{name}__")
        for name in ("add", "sub", "mul", "and", "or", "xor", "eq", "ne")
    },
    **{f"u{name}": function for name, function in (_ORDERS | {"min": min, "max": max}).items()},
    **{f"s{name}": _on_signed(function) for name, function in (_ORDERS | {"min": min, "max": max}).items()},
    "shl": lambda x, y: x << y % _WIDTH,
    "lshr": lambda x, y: x >> y % _WIDTH,
    "ashr": lambda x, y: _signed(x) >> y % _WIDTH,
    "rotl": lambda x, y: 0x11 * x >> -y % _WIDTH,
    "rotr": lambda x, y: 0x11 * x >> y % _WIDTH,
}
_COMMUTATIVE = frozenset(("add", "mul", "and", "or", "xor", "eq", "ne", *MEMBERS["minmax"]))
_LEAVES: dict[str, Callable[[int], int]] = {  # at each sample
    "x": lambda sample: sample >> 4,
    "y": lambda sample: sample,
    "z": lambda sample: pow(3, sample, 257),  # which has no pattern that an operator could match
    "0": lambda _: 0,
    "1": lambda _: 1,
    "-1": lambda _: -1,
    "w-1": lambda _: _WIDTH - 1,
}


class _Known(NamedTuple):
    """An expression that no smaller one equals."""

    pattern: Pattern
    results: int  # a byte for each sample


class _Candidate(NamedTuple):
    name: str
    operands: tuple[_Known, ...]
    results: bytes


@cache
def _table(name: str) -> bytes:
    """What an operator gives for each byte, whose halves are its operands."""
    if name in _UNARY:
        return bytes(_UNARY[name](y) & 15 for _, y in product(_VALUES, _VALUES))
    return bytes(_BINARY[name](x, y) & 15 for x, y in product(_VALUES, _VALUES))


class _Search:
    def __init__(self, leaves: str, operators: str) -> None:
        words = [name for word in operators.split() for name in MEMBERS.get(word[1:], (word,))]
        self._comparisons = [name for name in words if name in MEMBERS["cmp"]]
        self._connectives = [word.removesuffix("-of") for word in words if word.endswith("-of")]
        self._unary = [name for name in words if name in _UNARY]
        self._binary = [name for name in words if name in _BINARY and name not in self._comparisons]
        self._selects = "select" in words
        # By whether they are booleans, and by size.
        self._known: dict[tuple[bool, int], list[_Known]] = defaultdict(list)
        self._least_sizes = {(False, bytes([15]) * _SAMPLES): 0}
        self._least_sizes |= dict.fromkeys(product((False, True), (bytes(_SAMPLES), b"\x01" * _SAMPLES)), 0)
        for word in leaves.split():
            results = bytes(_LEAVES[word](sample) & 15 for sample in range(_SAMPLES))
            self._least_sizes[False, results] = 0
            self._known[False, 0].append(
                _Known(word if word in "xyz" else formula(word), int.from_bytes(results))
            )

    def reducible(self, size: int, *, is_last: bool) -> Iterator[Idiom]:
        """Those with so many operators, whose parts are irreducible. Call it for each size in turn."""
        for is_boolean, candidates in ((False, self._values(size)), (True, self._booleans(size))):
            for name, operands, results in candidates:
                least = self._least_sizes.setdefault((is_boolean, results), size)
                if least == size and (is_last or operands[:1] == operands[1:]):  # x + x only makes noise
                    continue
                pattern = Application(name, "", tuple(each.pattern for each in operands))
                if least == size:
                    self._known[is_boolean, size].append(_Known(pattern, int.from_bytes(results)))
                else:  # the more that a rule saves, the likelier it is
                    yield Idiom("identities", "", pattern, 2 * size, MOST_WEIGHT >> least, False, False)

    def _values(self, size: int) -> Iterator[_Candidate]:
        for name, value in product(self._unary, self._known[False, size - 1]):
            yield _Candidate(name, (value,), value.results.to_bytes(_SAMPLES).translate(_table(name)))
        yield from self._pairs(self._binary, size, of_booleans=False)
        for first_size in range(size - 1 if self._selects else 0):
            arms = self._known[False, first_size], self._known[False, size - 2 - first_size]
            for test, first, second in product(self._known[True, 1], *arms):
                results = second.results ^ (first.results ^ second.results) & 15 * test.results
                yield _Candidate("select", (test, first, second), results.to_bytes(_SAMPLES))

    def _booleans(self, size: int) -> Iterator[_Candidate]:
        yield from self._pairs(self._comparisons, size, of_booleans=False)
        yield from self._pairs(self._connectives, size, of_booleans=True)

    def _pairs(self, names: Sequence[str], size: int, *, of_booleans: bool) -> Iterator[_Candidate]:
        """A commutative operator takes each pair in one order, since instances are commuted at random."""
        tables = [(name, _table(name)) for name in names]
        ordered = [(name, table) for name, table in tables if name not in _COMMUTATIVE]
        for left in range(size if names else 0):
            firsts, seconds = self._known[of_booleans, left], self._known[of_booleans, size - 1 - left]
            for (at, first), (other_at, second) in product(enumerate(firsts), enumerate(seconds)):
                both = (first.results << _WIDTH | second.results).to_bytes(_SAMPLES)
                for name, table in tables if (left, other_at) >= (size - 1 - left, at) else ordered:
                    yield _Candidate(name, (first, second), both.translate(table))


@cache
def identities_of(leaves: str, operators: str, most_operators: int) -> Sequence[Idiom]:
    search = _Search(leaves, operators)
    sizes = range(1, most_operators + 1)
    return [row for size in sizes for row in search.reducible(size, is_last=size == most_operators)]


def draw_identities(choices: Choices) -> Sequence[Idiom]:
    """The rows of one algebra, for `draw_idiom`."""
    return identities_of(*choices.pick(_ALGEBRAS))
