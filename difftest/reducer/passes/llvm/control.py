"""Passes that straighten control flow."""

from functools import partial

from difftest.ir import llvm
from difftest.ir.llvm import Block, Function, cfg
from difftest.reducer.driver import Stride
from difftest.reducer.passes.llvm.draft import Draft, Proposals, View


def _jump(block: Block, target: Block, draft: Draft) -> None:
    if draft.block(target) in draft.block(block).successors:
        draft.set_terminator(draft.block(block), llvm.Br(draft.block(target)))


def _forks(view: View) -> list[Block]:
    return [
        block
        for function in view.functions
        for block in function.blocks
        if block.successors and block.terminator.operands
    ]


def drop_unexecuted(view: View) -> Proposals:
    """A branch of which only one target ever ran goes there always."""
    taken = (
        (
            block,
            {
                it
                for it in block.successors
                if it.terminator in view.trace or it.instructions[0] in view.trace
            },
        )
        for block in _forks(view)
    )
    return view.proposing(
        (partial(_jump, block, targets.pop()) for block, targets in taken if len(targets) == 1), Stride.BOLD
    )


def straighten_branches(view: View) -> Proposals:
    """Tries the later target first: it is more often a loop's exit, and the other may make it endless."""
    order = {
        block: at
        for function in view.functions
        for at, block in enumerate(cfg.reverse_postorder(function)[::-1])
    }
    return view.proposing(
        partial(_jump, block, target)
        for block in _forks(view)
        for target in sorted(dict.fromkeys(block.successors), key=lambda it: order.get(it, 0))
    )


def merge_blocks(view: View) -> Proposals:
    """Joins each block to its only predecessor, where that has no other successor."""

    def merge(function: Function, draft: Draft) -> None:
        function = draft.twin(function)
        predecessors = cfg.predecessors(function)
        for block in cfg.reverse_postorder(function):
            while (
                isinstance(last := block.terminator, llvm.Br)
                and len(predecessors[last.target]) == 1
                and last.target is not block
            ):
                _absorb(block, last.target, draft)

    mergeable = (
        it for it in view.functions if any(isinstance(block.terminator, llvm.Br) for block in it.blocks)
    )
    return view.proposing((partial(merge, function) for function in mergeable), Stride.BOLD)


def _absorb(block: Block, follower: Block, draft: Draft) -> None:
    phis = follower.phis
    for phi in phis:
        draft.replace(phi, phi.operands[0])
    block.instructions[-1:] = follower.instructions[len(phis) :]
    follower.instructions = [llvm.Unreachable()]
    rename_predecessor(follower, block)


def rename_predecessor(old: Block, new: Block) -> None:
    """After `new` has taken over the terminator of `old`."""
    for successor in new.successors:
        for phi in successor.phis:
            phi.blocks[:] = [new if block is old else block for block in phi.blocks]


def bypass_blocks(view: View) -> Proposals:
    """Sends one edge past its target, to a block that the target leads to."""

    def bypass(source: Block, position: int, beyond: Block, draft: Draft) -> None:
        source, beyond = draft.block(source), draft.block(beyond)
        skipped, terminator = source.successors[position], source.terminator.copy()
        if beyond not in source.successors:
            for phi in beyond.phis:
                phi.add_incoming(phi.value_from(skipped), source)
        terminator.successors[position] = beyond
        draft.set_terminator(source, terminator)

    edits = (
        partial(bypass, source, position, beyond)
        for function in view.functions
        for source in function.blocks
        for position, target in enumerate(source.successors)
        for beyond in dict.fromkeys(target.successors)
        if beyond is not target
    )
    return view.proposing(edits, Stride.SINGLE)
