"""A function's control-flow graph."""

from operator import attrgetter

from difftest.ir import graphs
from difftest.ir.llvm.instructions import Block
from difftest.ir.llvm.module import Function

_successors = attrgetter("successors")


def predecessors(function: Function) -> dict[Block, list[Block]]:
    """Each predecessor once, as in a phi; unreachable ones too."""
    return graphs.predecessors(function.blocks, lambda block: dict.fromkeys(block.successors))


def reverse_postorder(function: Function) -> list[Block]:
    """The reachable blocks. In this order every definition comes before its uses, except those in phis."""
    return graphs.reverse_postorder(function.entry, _successors)


def dominators(function: Function) -> graphs.Dominators[Block]:
    return graphs.Dominators(function.entry, _successors)
