"""Passes that straighten control flow, whether it is in regions or between blocks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from difftest.ir.dialect import Block, Builder, Operation, Region, Successor, Value, types_of
from difftest.ir.graphs import reverse_postorder
from difftest.reducer.driver import Stride
from difftest.reducer.passes.dialect import flow
from difftest.reducer.passes.dialect.draft import Draft, Edit, Proposals, View, constant, speaks_llvm

_ITERATIONS_TRIED = 3


def _fitted(values: Sequence[Value], receivers: Sequence[Value], block: Block) -> list[Value]:
    """The last values go to the last receivers. One that gets none of its type gets zero."""
    offered = dict(zip(reversed(receivers), reversed(values), strict=False))
    return [
        offered[it] if it in offered and offered[it].type is it.type else constant(block, it.type)
        for it in receivers
    ]


def _hand_over(values: Sequence[Value], receivers: Sequence[Value], block: Block, draft: Draft) -> None:
    for receiver, value in zip(receivers, _fitted(values, receivers, block), strict=True):
        draft.replace(receiver, value)


def _add_jump(block: Block, target: Block, values: Sequence[Value]) -> None:
    edge = Successor(target, _fitted(values, target.arguments, block))
    Builder(block).op("llvm.br" if speaks_llvm(block) else "cf.br", successors=[edge])


def splice(site: Operation, region: Region, arguments: Sequence[Value], draft: Draft) -> Sequence[Value]:
    """Moves the region's code to just before the site, and gives what it hands back."""
    block, entry, ends = site.parent, region.entry, flow.exits(region)
    assert block and block.parent
    _hand_over(arguments, entry.arguments, block, draft)
    at = block.operations.index(site)
    before, rest = block.operations[:at], block.operations[at:]
    if len(region.blocks) == 1:
        block.set_operations([*before, *(it for it in entry.operations if not flow.is_terminator(it)), *rest])
        return ends[0].operands if ends else []
    after, blocks = Block(types_of(site.results)), block.parent.blocks
    after.set_operations(rest)
    block.set_operations(before + entry.operations)
    at = blocks.index(block) + 1
    block.parent.set_blocks([*blocks[:at], *region.blocks[1:], after, *blocks[at:]])
    for end in ends:
        home = end.parent
        assert home
        end.detach()
        _add_jump(home, after, end.operands)
    return after.arguments


def replace_by_regions(site: Operation, regions: Sequence[Region], draft: Draft) -> None:
    """Runs each of them once. The first gets the site's operands, and the next what it hands back."""
    if draft.is_erased(site):
        return
    values: Sequence[Value] = site.operands
    if site.name == "scf.for":
        lower, _, _, *initial = values
        values = [lower, *initial]
    for region in regions:
        values = splice(site, region, values, draft)
    assert site.parent
    _hand_over(values, site.results, site.parent, draft)
    draft.erase(site)


def _inline(operation: Operation, regions: Sequence[Region], draft: Draft) -> None:
    site = draft.operation(operation)
    replace_by_regions(site, [site.regions[operation.regions.index(it)] for it in regions], draft)


def _has_run(view: View, block: Block) -> bool:
    return not view.ran.isdisjoint(block.operations)


def _jump(fork: Operation, edge: Successor, draft: Draft) -> None:
    twin = draft.operation(fork)
    if block := twin.parent:
        twin.detach()
        _add_jump(block, draft.block(edge.block), list(map(draft.value, edge.arguments)))


def _forks(view: View) -> list[Operation]:
    return [it for it in view.operations if it.successors and (it.operands or len(it.successors) > 1)]


def drop_unexecuted(view: View) -> Proposals:
    """A choice that always went one way goes that way, and a loop that never went round is unwrapped."""
    edits: list[Edit] = []
    for fork in _forks(view):
        taken = [edge for edge in fork.successors if _has_run(view, edge.block)]
        if len({edge.block for edge in taken}) == 1:
            edits.append(partial(_jump, fork, taken[0]))
    for operation in (it for it in view.code if flow.is_structured(it) and it in view.ran):
        entered = [it for it in operation.regions if it.blocks and _has_run(view, it.entry)]
        if len(entered) < 2 and not (entered and operation.name == "scf.for"):
            edits.append(partial(_inline, operation, entered))
    return view.proposing(edits, Stride.BOLD)


def inline_regions(view: View) -> Proposals:
    """An operation gives way to one of its regions. A loop's body may start from a later iteration."""

    def from_iteration(operation: Operation, regions: Sequence[Region], number: int, draft: Draft) -> None:
        for argument in regions[0].entry.arguments:
            if later := view.seen(argument)[1 : number + 1]:
                draft.make_constant(draft.value(argument), later[-1])
        _inline(operation, regions, draft)

    def edits(operation: Operation) -> Iterator[Edit]:
        regions = [it for it in operation.regions if it.blocks]
        if operation in view.ran:
            regions = [it for it in regions if _has_run(view, it.entry)] or regions
        for chosen in [regions, regions[:1]] if operation.name == "scf.while" else [[it] for it in regions]:
            iterations = max([1, *(len(view.seen(it)) for it in chosen[0].entry.arguments)])
            for number in range(min(iterations, _ITERATIONS_TRIED)):
                yield partial(from_iteration, operation, chosen, number)

    return view.proposing(edit for it in view.code for edit in edits(it))


def drop_regions(view: View) -> Proposals:
    """An `else`, or one case of a switch."""

    def drop_else(operation: Operation, draft: Draft) -> None:
        draft.operation(operation).regions[1].blocks = []

    def drop_case(operation: Operation, name: str, at: int, draft: Draft) -> None:
        twin = draft.operation(operation)
        twin.properties[name] = twin[name][:at] + twin[name][at + 1 :]
        del (twin.regions or twin.successors)[1 + at]

    edits: list[Edit] = []
    for operation in (it for it in view.operations if it.definition.is_known):
        if operation.name == "scf.if" and operation.regions[1].blocks and not operation.results:
            edits.append(partial(drop_else, operation))
        for name in operation.properties.keys() & {"cases", "case_values"}:
            edits += (partial(drop_case, operation, name, at) for at in reversed(range(len(operation[name]))))
    return view.proposing(edits)


def _branching_regions(view: View) -> list[Region]:
    return [region for it in view.operations for region in it.regions if len(region.blocks) > 1]


def _in_order(region: Region) -> list[Block]:
    return reverse_postorder(region.entry, lambda block: block.successors)


def straighten_branches(view: View) -> Proposals:
    """Tries the later target first: it is more often a loop's exit, and the other may make it endless."""
    order = {block: at for it in _branching_regions(view) for at, block in enumerate(_in_order(it))}
    return view.proposing(
        partial(_jump, fork, edge)
        for fork in _forks(view)
        for edge in sorted(fork.successors, key=lambda it: -order.get(it.block, 0))
    )


def merge_blocks(view: View) -> Proposals:
    """Joins each block to its only predecessor, where that has no other successor."""

    def merge(block: Block, follower: Block, draft: Draft) -> None:
        jump, follower = draft.operation(block.terminator), draft.block(follower)
        assert jump.parent
        _hand_over(jump.successors[0].arguments, follower.arguments, jump.parent, draft)
        jump.parent.set_operations(jump.parent.operations[:-1] + follower.operations)

    blocks = [block for region in _branching_regions(view) for block in _in_order(region)]
    entered = Counter(target for block in blocks for target in block.successors)
    jumping = (it for it in blocks if len(it.successors) == 1 and entered[it.successors[0]] == 1)
    return view.proposing((partial(merge, it, it.successors[0]) for it in jumping), Stride.BOLD)


def bypass_blocks(view: View) -> Proposals:
    """Sends one edge past its target, to a block that the target leads to."""

    def bypass(source: Operation, position: int, beyond: Successor, draft: Draft) -> None:
        skipped = source.successors[position]
        passed = dict(zip(skipped.block.arguments, skipped.arguments, strict=False))
        values = (draft.value(passed.get(value, value)) for value in beyond.arguments)
        draft.operation(source).successors[position] = Successor(draft.block(beyond.block), values)

    edits = (
        partial(bypass, source, position, beyond)
        for source in view.operations
        for position, edge in enumerate(source.successors)
        for last in edge.block.operations[-1:]
        for beyond in last.successors
        if beyond.block is not edge.block
    )
    return view.proposing(edits, Stride.SINGLE)
