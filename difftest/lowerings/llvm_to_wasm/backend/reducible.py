"""Gives every cycle one entry, as Wasm's loops need.

An edge that does not lead back to a dominator leads to a child of one. So a cycle has several entries just
where it passes through the subtrees of several siblings in the dominator tree.
"""

from collections import defaultdict

from difftest.ir.graphs import Dominators, strongly_connected_components
from difftest.ir.wasm import I32
from difftest.lowerings.llvm_to_wasm.backend.graph import Edge, Exit, Node, constant, variables, without_moves


def is_reducible(tree: Dominators[Node]) -> bool:
    return all(
        tree.position[target] > tree.position[node] or tree.dominates(target, node)
        for node in tree.order
        for target in node.targets()
    )


def make_reducible(tree: Dominators[Node]) -> None:
    """Sends the edges into each such group of siblings through a node that dispatches among them."""
    detours: dict[Node, Edge] = {}
    for group in strongly_connected_components(tree.order, _sibling_edges(tree).__getitem__):
        if len(group) > 1:
            dispatcher, (wanted,) = Node(), variables([I32])
            dispatcher.exit, dispatcher.operands = Exit.TABLE, (wanted,)
            for number, entry in enumerate(group):
                dispatcher.edges.append(Edge(entry))
                detours[entry] = Edge(dispatcher, ((wanted, constant(I32, number)),))
    for node in tree.order:
        replacements = {}
        for edge in dict.fromkeys(node.edges):
            if (detour := detours.get(edge.target)) and not tree.dominates(edge.target, node):
                detour = Edge(detour.target, edge.moves + detour.moves)
                replacements[edge] = without_moves(detour) if node.exit is Exit.TABLE else detour
        node.edges = [replacements.get(edge, edge) for edge in node.edges]


def _sibling_edges(tree: Dominators[Node]) -> dict[Node, list[Node]]:
    """For each node, its siblings that an edge from its subtree leads to."""
    depths = {tree.order[0]: 0}
    for node in tree.order[1:]:
        depths[node] = depths[tree.parent[node]] + 1
    reached: dict[Node, list[Node]] = defaultdict(list)
    ancestors: list[Node] = []
    pending = [tree.order[0]]
    while pending:
        node = pending.pop()
        ancestors[depths[node] :] = [node]
        for target in node.targets():
            if depths[target] <= depths[node]:
                reached[ancestors[depths[target]]].append(target)
        pending += tree.children[node]
    return reached
