"""Branches on the value of an integer."""

from collections.abc import Sequence

from difftest.lowerings.llvm_to_wasm.backend.graph import Edge, Exit, without_moves
from difftest.lowerings.llvm_to_wasm.scalars.limbs import Int

_FEWEST_TABLE_CASES = 3
_MOST_ENTRIES_PER_CASE = 8
_MOST_ENTRIES = 50_000  # some engines refuse a br_table of more than 65,520


def switch(value: Int, cases: Sequence[tuple[int, Edge]], default: Edge) -> None:
    """Ends the node with a table where the keys are dense, and else with one test for each."""
    code, keys = value.code, [key for key, _ in cases]
    span = max(keys) - min(keys) + 1 if keys else 0
    if len(keys) < _FEWEST_TABLE_CASES or span > min(_MOST_ENTRIES_PER_CASE * len(keys), _MOST_ENTRIES):
        for key, edge in cases:
            code.branch_if(value.eq(key).word, edge)
        code.jump(default)
        return
    least, plain = min(keys), {edge.target: without_moves(edge) for _, edge in [*cases, (0, default)]}
    index = value - least
    if index.width > 32:
        index = index.pick("ult", span)
    edges = [plain[default.target]] * (span + 1)
    for key, edge in cases:
        edges[key - least] = plain[edge.target]
    code.leave(Exit.TABLE, [index.resize(32).word], edges)
