"""Gives every cycle one entry, as Wasm's loops need."""

from difftest.ir.graphs import Dominators, strongly_connected_components
from difftest.ir.wasm import I32
from difftest.lowerings.llvm_to_wasm.backend.graph import Edge, Exit, Node, constant, variables, without_moves


def is_reducible(dominators: Dominators[Node]) -> bool:
    position = dominators.position
    return all(
        position[target] > position[node] or dominators.dominates(target, node)
        for node in dominators.order
        for target in node.targets()
    )


def make_reducible(nodes: list[Node]) -> None:
    """Puts a dispatching node before each cycle that has several entries. No edge leads to `nodes[0]`."""
    sources: dict[Node, list[Node]] = {node: [] for node in nodes}
    for node in nodes:
        for target in dict.fromkeys(node.targets()):
            sources[target].append(node)
    regions = [nodes]
    while regions:
        for cycle in strongly_connected_components(regions.pop(), Node.targets):
            if len(cycle) == 1:
                continue
            inside = set(cycle)
            entries = [node for node in cycle if not inside.issuperset(sources[node])]
            if len(entries) > 1:
                _dispatch(entries, sources)
            # Without its entries, all that is left of a cycle is the cycles nested in it.
            inside.difference_update(entries)
            regions.append([node for node in cycle if node in inside])


def _dispatch(entries: list[Node], sources: dict[Node, list[Node]]) -> None:
    """Every edge to an entry goes to the dispatcher instead, with the entry's number."""
    dispatcher, (wanted,) = Node(), variables([I32])
    dispatcher.exit, dispatcher.operands = Exit.TABLE, (wanted,)
    dispatcher.edges = [Edge(entry) for entry in entries]
    numbers = {entry: constant(I32, number) for number, entry in enumerate(entries)}
    for source in {source for entry in entries for source in sources[entry]}:
        detours = {}
        for edge in dict.fromkeys(source.edges):
            if edge.target in numbers:
                detour = Edge(dispatcher, (*edge.moves, (wanted, numbers[edge.target])))
                detours[edge] = without_moves(detour) if source.exit is Exit.TABLE else detour
        source.edges = [detours.get(edge, edge) for edge in source.edges]
