"""Passes that straighten the control flow between blocks."""

from collections import Counter
from collections.abc import Iterator

from difftest.ir.graphs import reverse_postorder
from difftest.ir.ssa.view import Block
from difftest.reducer.driver import Stride
from difftest.reducer.passes.ssa.proposals import Edit, View, edit, proposes


def _forks(view: View) -> list[Block]:
    return [it for it in view.blocks if len(it.successors) > 1 or (it.successors and it.terminator.operands)]


def _postorder(view: View) -> list[Block]:
    entered = {target for block in view.blocks for target in block.successors}
    entries = [block for block in view.blocks if block not in entered]
    return reverse_postorder(None, lambda block: block.successors if block else entries)[:0:-1]


@proposes(Stride.BOLD)
def drop_unexecuted(view: View) -> Iterator[Edit]:
    """A branch of which only one target ever ran goes there always."""
    for block in _forks(view):
        taken = set(filter(view.has_run, block.successors))
        if len(taken) == 1:
            yield edit(view.editor.jump, block, block.successors.index(taken.pop()))


@proposes()
def straighten_branches(view: View) -> Iterator[Edit]:
    """Tries the later target first: it is more often a loop's exit, and the other may make it endless."""
    order = {block: at for at, block in enumerate(_postorder(view))}
    for block in _forks(view):
        for position, _ in sorted(enumerate(block.successors), key=lambda edge: order.get(edge[1], 0)):
            yield edit(view.editor.jump, block, position)


@proposes(Stride.BOLD)
def merge_blocks(view: View) -> Iterator[Edit]:
    """Joins each block to its only predecessor, where that has no other successor. A chain goes backwards."""
    edges_to = Counter(target for block in view.blocks for target in block.successors)
    for block in _postorder(view):
        if len(block.successors) == 1 and edges_to[block.successors[0]] == 1:
            yield edit(view.editor.absorb_successor, block)


@proposes(Stride.SINGLE)
def bypass_blocks(view: View) -> Iterator[Edit]:
    """Sends one edge past its target, to a block that the target leads to."""
    for block in view.blocks:
        for position, target in enumerate(block.successors):
            for onward, beyond in enumerate(target.successors):
                if beyond is not target:
                    yield edit(view.editor.bypass, block, position, onward)
