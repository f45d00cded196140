"""What is true of loads, stores and allocas."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from difftest.generators.promises.promise import Copy, Promise, Proposer, metadata, setting
from difftest.generators.promises.recording import Footprint, Recording
from difftest.generators.promises.roots import derived_from, users_in
from difftest.generators.promises.values import alignment_of
from difftest.ir import llvm
from difftest.ir.graphs import reachable
from difftest.ir.llvm import Function, Instruction, Value, const
from difftest.ir.llvm.attributes import Access
from difftest.ir.llvm.metadata import Node
from difftest.ir.llvm.module import mnemonic
from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.pointers import Pointer

LIFETIME = "lifetime"
_MARKERS = ("llvm.lifetime.start", "llvm.lifetime.end")
_MOST_CLASSES = 6
_MOST_ACCESSES = 300  # since they are compared in pairs


def alignments(proposer: Proposer) -> Iterator[Promise]:
    for access in proposer.some(proposer.instructions(llvm.MemoryAccess)):
        pointers = [operands[0] for operands in proposer.run.operands.get(access, ())]
        if pointers and all(type(it) is Pointer for it in pointers):
            yield setting("align", access, "align", partial(max, alignment_of(pointers)))


def type_tags(proposer: Proposer) -> Iterator[Promise]:
    if not _may_tag(proposer, proposer.run.module.instructions(), "tbaa"):
        return
    zero = const(llvm.I64, 0)
    char = Node(["omnipotent char", Node(["Simple C/C++ TBAA"]), zero])
    for number, members in enumerate(_classes(proposer.run, proposer.instructions(llvm.Load, llvm.Store))):
        type = Node([f"type {number}", char, zero])
        tag = Node([type, type, zero])
        yield from (metadata("!tbaa", it, {"tbaa": tag}) for it in proposer.some(members))


def scopes(proposer: Proposer) -> Iterator[Promise]:
    """The classes never meet in the whole run, so no scope needs a declaration."""
    if not _may_tag(proposer, proposer.run.module.instructions(), "alias.scope", "noalias"):
        return
    classes = _classes(proposer.run, proposer.instructions(llvm.Load, llvm.Store))
    domain = _self_named()
    every = [_self_named(domain) for _ in classes]
    for scope, members in zip(every, classes, strict=True) if len(classes) > 1 else ():
        lists = {"alias.scope": Node([scope]), "noalias": Node(it for it in every if it is not scope)}
        yield from (metadata("!noalias", it, lists) for it in proposer.some(members))


def _self_named(*operands: Node) -> Node:
    node = Node(distinct=True)
    node.operands = (node, *operands)
    return node


def _may_tag(proposer: Proposer, instructions: Iterable[Instruction], *kinds: str) -> bool:
    is_tagged = any(it.metadata.get(kind) for it in instructions if it.metadata for kind in kinds)
    return proposer.has("metadata") and proposer.run.knows_memory and not is_tagged


def _classes(run: Recording, accesses: Iterable[Instruction]) -> list[list[Instruction]]:
    """No byte is touched from two of them."""
    chosen = list(accesses)[:_MOST_ACCESSES]
    masks: dict[Allocation, dict[Instruction, int]] = defaultdict(lambda: defaultdict(int))
    for it in chosen:
        for touch in run.touches.get(it, ()):
            masks[touch.allocation][it] |= touch.mask
    meets: dict[Instruction, set[Instruction]] = defaultdict(set)
    for touched in masks.values():
        for it, mask in touched.items():
            meets[it].update(other for other, theirs in touched.items() if mask & theirs)
    numbers: dict[Instruction, int] = {}
    classes: dict[int, list[Instruction]] = defaultdict(list)
    count = 0
    for it in chosen:
        if it not in numbers:
            numbers |= dict.fromkeys(reachable([it], meets.__getitem__), count % _MOST_CLASSES)
            count += 1
        classes[numbers[it]].append(it)
    return list(classes.values())


def invariant_loads(proposer: Proposer) -> Iterator[Promise]:
    run = proposer.run
    if not proposer.has("metadata") or not run.knows_memory:
        return
    footprints: dict[Allocation, Footprint] = defaultdict(Footprint)
    for touch in (it for touches in run.touches.values() for it in touches if Access.WRITE in it.access):
        footprints[touch.allocation].add(touch)
    empty = Node()
    for load in proposer.some(proposer.instructions(llvm.Load)):
        is_steady = all(
            it.allocation.storage in (Storage.GLOBAL, Storage.OUTSIDE)
            and not it.mask & footprints[it.allocation].written
            for it in run.touches.get(load, ())
        )
        if is_steady and not load.flags and not load.ordering:
            yield metadata("!invariant.load", load, {"invariant.load": empty})


def lifetimes(proposer: Proposer) -> Iterator[Promise]:
    if not proposer.has("lifetime_intrinsics") or not proposer.profile.avoid.isdisjoint(_MARKERS):
        return
    target = proposer.run.module.target
    for function in proposer.run.entered:
        variables = [it for it in function.entry.instructions if isinstance(it, llvm.Alloca) and not it.count]
        users = users_in(function) if variables else {}
        for variable in proposer.some(it for it in variables if not it.flags):
            uses = {user for value in derived_from(variable, users) for user in users.get(value, ())}
            size = const(llvm.I64, variable.allocated.layout(target).stride)
            is_unmarked = uses and all(mnemonic(it) not in _MARKERS for it in uses)
            if is_unmarked and (span := _span(function, variable, uses)):
                yield Promise(LIFETIME, partial(_mark, variable, size, *span))


def _span(
    function: Function, variable: llvm.Alloca, uses: set[Instruction]
) -> tuple[Instruction, list[Instruction]] | None:
    """Before what its life starts, and ends: just around its uses, if one block has them all."""
    if any(isinstance(it, llvm.Call) and it.tail == "musttail" for it in function.instructions()):
        return None
    escapes = any(isinstance(it, llvm.Phi | llvm.Terminator | llvm.Cast) for it in uses) or any(
        isinstance(it, llvm.Store) and it.value.type.is_pointer for it in uses
    )
    for block in () if escapes else function.blocks:
        places = [at for at, it in enumerate(block.instructions) if it in uses]
        if len(places) == len(uses):
            return block.instructions[places[0]], [block.instructions[places[-1] + 1]]
    entry = function.entry.instructions
    start = next(it for it in entry[entry.index(variable) :] if not isinstance(it, llvm.Alloca))
    return start, [it for it in function.instructions() if isinstance(it, llvm.Ret)]


def _mark(
    variable: llvm.Alloca, size: Value, start: Instruction, ends: list[Instruction], copy: Copy
) -> None:
    copy.insert_before(start, copy.call("lifetime.start", size, copy.of(variable)))
    for end in ends:
        copy.insert_before(end, copy.call("lifetime.end", size, copy.of(variable)))
