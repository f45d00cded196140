"""What `difftest` itself exports. docs/python.md is its manual."""

from difftest.api.cases import Case, generate, load, lower
from difftest.api.comparing import Comparison, compare
from difftest.api.equivalence import assert_equivalent
from difftest.api.reducing import reduce
from difftest.api.running import Result, run

__all__ = [
    "Case",
    "Comparison",
    "Result",
    "assert_equivalent",
    "compare",
    "generate",
    "load",
    "lower",
    "reduce",
    "run",
]
