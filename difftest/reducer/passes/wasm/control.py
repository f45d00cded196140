"""Passes that straighten control flow."""

from collections.abc import Iterator, Sequence

from difftest.ir import wasm
from difftest.ir.wasm import Block, Instr, InstrSeq, Module
from difftest.ir.wasm.editing import Splice, in_place_of_node
from difftest.ir.wasm.view import Site, View, inner_sequences
from difftest.model.cases import Case
from difftest.reducer.driver import Edits, Stride
from difftest.reducer.passes.wasm.proposals import splicing

_TARGETS_TRIED = 4


def drop_unexecuted(view: View) -> Edits[Case[Module], Splice]:
    """Cuts each sequence where it stops running: at a branch, or where the trace ends."""
    return splicing(view, (splice for site in view.sites if (splice := _cut_at(view, site))), Stride.BOLD)


def _cut_at(view: View, site: Site) -> Splice | None:
    before = site.seq[site.position - 1] if site.position else None
    if before and before.op.ends_flow:
        return Splice(site.function, site.seq, site.position, len(site.seq))
    if view.trace and site.node not in view.trace and (before is None or before in view.trace):
        return Splice(site.function, site.seq, site.position, len(site.seq), [wasm.instr("unreachable")])
    return None


def unwrap_blocks(view: View) -> Edits[Case[Module], Splice]:
    """Replaces a block, loop, `if` or `try` by one of its bodies."""
    return splicing(view, (splice for site in view.sites for splice in _unwrappings(site)))


def _unwrappings(site: Site) -> Iterator[Splice]:
    node = site.node
    if not isinstance(node, Block):
        return
    is_if = node.op.name == "if"
    for body in inner_sequences(node) if is_if else [node.body]:
        new: Sequence[Instr] = body
        if _is_target(node.label, body):
            new = [wasm.block("block", node.label, node.type, body)]
        yield _without_condition(site, new) if is_if else in_place_of_node(site, new)
    for dropped in node.arms:
        yield in_place_of_node(
            site, [node.with_body(node.body, [arm for arm in node.arms if arm is not dropped])]
        )
    if node.op.name == "try_table":
        for catch in node.args[1]:
            others = [other for other in node.args[1] if other is not catch]
            yield in_place_of_node(
                site, [wasm.block("try_table", node.label, node.type, node.body, catches=others)]
            )


class _LabelFinder(wasm.Visitor):
    def __init__(self) -> None:
        self.labels: set[wasm.Label] = set()

    def visit_label(self, label: wasm.Label) -> None:
        self.labels.add(label)


def _is_target(label: wasm.Label, body: InstrSeq) -> bool:
    finder = _LabelFinder()
    wasm.dfs_in_order(finder, body)
    return label in finder.labels


def straighten_branches(view: View) -> Edits[Case[Module], Splice]:
    """Makes a conditional branch never or always taken."""
    return splicing(view, (splice for site in view.sites for splice in _straightenings(site)))


def _straightenings(site: Site) -> Iterator[Splice]:
    node = site.node
    if node.op.name == "br_if":
        yield _without_condition(site, [])
        yield _without_condition(site, [wasm.instr("br", node.args[0])])
    elif node.op.name == "br_table":
        labels, default = node.args
        for label in list(dict.fromkeys([default, *labels]))[:_TARGETS_TRIED]:
            yield _without_condition(site, [wasm.instr("br", label)])
        if labels:
            yield in_place_of_node(site, [wasm.instr("br_table", labels[:-1], default)])


def _without_condition(site: Site, new: Sequence[Instr]) -> Splice:
    """Replaces an instruction and the code for its last operand."""
    if site.operands:
        return Splice(site.function, site.seq, site.operands[-1].start, site.position + 1, new)
    return in_place_of_node(site, [wasm.instr("drop"), *new])
