"""Passes that straighten control flow."""

from collections.abc import Iterator, Sequence

from difftest.ir import wasm
from difftest.ir.wasm import Block, Instr, InstrSeq
from difftest.ir.wasm.editing import Splice, in_place_of_node, without_last_operand
from difftest.ir.wasm.view import Site, View, inner_sequences
from difftest.reducer.driver import Stride
from difftest.reducer.passes.wasm.proposals import at_each_site

_TARGETS_TRIED = 4


@at_each_site(Stride.BOLD)
def drop_unexecuted(view: View, site: Site) -> Iterator[Splice]:
    """Cuts each sequence where it stops running: at a branch, or where the trace ends."""
    before = site.seq[site.position - 1] if site.position else None
    if before and before.op.ends_flow:
        yield Splice(site.function, site.seq, site.position, len(site.seq))
    elif view.trace and site.node not in view.trace and (before is None or before in view.trace):
        yield Splice(site.function, site.seq, site.position, len(site.seq), [wasm.instr("unreachable")])


@at_each_site()
def unwrap_blocks(view: View, site: Site) -> Iterator[Splice]:
    """Replaces a block, loop, `if` or `try` by one of its bodies."""
    node = site.node
    if not isinstance(node, Block):
        return
    is_if = node.op.name == "if"
    for body in inner_sequences(node) if is_if else [node.body]:
        new: Sequence[Instr] = body
        if _is_target(node.label, body):
            new = [wasm.block("block", node.label, node.type, body)]
        yield without_last_operand(site, new) if is_if else in_place_of_node(site, new)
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


@at_each_site()
def straighten_branches(view: View, site: Site) -> Iterator[Splice]:
    """Makes a conditional branch never or always taken."""
    node = site.node
    if node.op.name == "br_if":
        yield without_last_operand(site, [])
        yield without_last_operand(site, [wasm.instr("br", node.args[0])])
    elif node.op.name == "br_table":
        labels, default = node.args
        for label in list(dict.fromkeys([default, *labels]))[:_TARGETS_TRIED]:
            yield without_last_operand(site, [wasm.instr("br", label)])
        if labels:
            yield in_place_of_node(site, [wasm.instr("br_table", labels[:-1], default)])
