"""Draws single passes and short pipelines that have something to work on in a case."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from difftest.ir.language import language
from difftest.ir.llvm import Module
from difftest.model.choices import Choices
from difftest.oracles.llvmlite.passes import forms_of

_LENGTHS = (1, 1, 1, 1, 2, 2, 3, 4)
_PREPARED_SHARE = 0.5
_FOR_LOOPS = "loop-rotate"  # most loop passes want the test at the bottom
_FOR_MEMORY = "sroa"


class _Group(NamedTuple):
    suits: Callable[[Counter[str]], object]  # by the counts of a program's operators
    weights: dict[str, int]
    preparation: str = ""  # a pass that often goes first, since it makes the form that these expect


def _weights(often: str, sometimes: str, seldom: str = "") -> dict[str, int]:
    """Those outside the default pipelines are drawn seldom, since their bugs reach few users."""
    rows = ((often, 8), (sometimes, 3), (seldom, 1))
    return {name: weight for names, weight in rows for name in names.split()}


_GROUPS = (
    _Group(
        lambda counts: True,
        _weights(
            "instcombine correlated-propagation",
            "instsimplify aggressive-instcombine reassociate sccp bdce early-cse gvn function-attrs",
            "newgvn nary-reassociate slsr float2int div-rem-pairs",
        ),
    ),
    _Group(
        lambda counts: counts["phi"] or counts["switch"],
        _weights(
            "simplifycfg",
            "jump-threading constraint-elimination",
            "adce sink gvn-hoist gvn-sink dfa-jump-threading",
        ),
    ),
    _Group(
        lambda counts: counts["loop"],
        _weights(
            "loop-vectorize indvars licm",
            "loop-idiom loop-unroll loop-reduce loop-deletion loop-load-elim simple-loop-unswitch",
            "loop-rotate loop-distribute loop-flatten loop-interchange loop-versioning irce",
        ),
        _FOR_LOOPS,
    ),
    _Group(
        lambda counts: counts["store"] > 1,
        _weights("dse gvn slp-vectorizer", "memcpyopt", "mldst-motion load-store-vectorizer infer-alignment"),
    ),
    _Group(lambda counts: counts["alloca"], _weights("sroa", "", "mem2reg")),
    _Group(
        lambda counts: counts["llvm.memcpy"] or counts["llvm.memmove"] or counts["llvm.memset"],
        _weights("memcpyopt", "dse sroa"),
    ),
    _Group(
        lambda counts: counts["insertelement"] or counts["extractelement"] or counts["shufflevector"],
        _weights("vector-combine", "slp-vectorizer", "scalarizer"),
    ),
    _Group(
        lambda counts: counts["internal"],
        _weights(
            "",
            "inline ipsccp function-attrs globalopt argpromotion deadargelim tailcallelim",
            "attributor-light mergefunc",
        ),
        _FOR_MEMORY,
    ),
)


class Pipelines:
    def __init__(self, program: Module, is_offered: Callable[[str], bool]) -> None:
        counts = language("llvm").count_operators(program)
        counts["loop"] = _count_loops(program)
        counts["internal"] = sum(it.linkage in ("internal", "private") for it in program.symbols())
        self._is_offered = is_offered
        self._weighted = [
            ((name, group.preparation), weight)
            for group in _GROUPS
            if group.suits(counts)
            for name, weight in group.weights.items()
            if is_offered(name)
        ]

    def draw(self, choices: Choices) -> str:
        """A value of `passes`."""
        drawn = [choices.weighted(self._weighted) for _ in range(choices.pick(_LENGTHS))]
        preparation = drawn[0][1] if choices.chance(_PREPARED_SHARE) else ""
        names = dict.fromkeys(filter(None, [preparation, *(name for name, _ in drawn)]))
        return "+".join(choices.pick([*filter(self._is_offered, forms_of(name))]) for name in names)


def _count_loops(program: Module) -> int:
    """The branches that go back, as the blocks are written."""
    count = 0
    for function in program.functions.values():
        seen = set()
        for block in function.blocks:
            seen.add(block)
            count += not seen.isdisjoint(block.successors)
    return count
