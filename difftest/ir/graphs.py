"""Algorithms on control-flow graphs, whatever their IR. A graph is an entry and a successor function."""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

Node = TypeVar("Node", bound=Hashable)


def reverse_postorder(entry: Node, successors: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The reachable nodes, each before its successors except along an edge that closes a cycle."""
    order: list[Node] = []
    seen = {entry}
    stack = [(entry, iter(successors(entry)))]
    while stack:
        node, unvisited = stack[-1]
        for successor in unvisited:
            if successor not in seen:
                seen.add(successor)
                stack.append((successor, iter(successors(successor))))
                break
        else:
            order.append(node)
            stack.pop()
    order.reverse()
    return order


def reachable(roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> set[Node]:
    pending = list(roots)
    found = set(pending)
    for node in pending:  # it grows as it is read
        for successor in successors(node):
            if successor not in found:
                found.add(successor)
                pending.append(successor)
    return found


def predecessors(
    nodes: Iterable[Node], successors: Callable[[Node], Iterable[Node]]
) -> dict[Node, list[Node]]:
    """One entry per edge, so a node with two edges to another is listed twice."""
    sources: dict[Node, list[Node]] = {node: [] for node in nodes}
    for node in sources:
        for successor in successors(node):
            sources[successor].append(node)
    return sources


class Dominators(Generic[Node]):
    """The dominator tree of the reachable nodes, by Cooper, Harvey and Kennedy's iteration."""

    def __init__(self, entry: Node, successors: Callable[[Node], Iterable[Node]]) -> None:
        self.order = reverse_postorder(entry, successors)
        self.position = {node: index for index, node in enumerate(self.order)}
        sources = predecessors(self.order, successors)
        parents = _immediate_dominators([[self.position[p] for p in sources[node]] for node in self.order])
        self.parent = {node: self.order[parents[i]] for i, node in enumerate(self.order) if i}
        self.children: dict[Node, list[Node]] = {node: [] for node in self.order}  # in reverse postorder
        for node, parent in self.parent.items():
            self.children[parent].append(node)
        self._subtree = dict(zip(self.order, _preorder_ranges(parents), strict=True))

    def is_reachable(self, node: Node) -> bool:
        return node in self.position

    def dominates(self, above: Node, below: Node) -> bool:
        """A node dominates itself, and every node dominates an unreachable one."""
        if below not in self._subtree:
            return True
        return above in self._subtree and self._subtree[below].start in self._subtree[above]


def _immediate_dominators(sources: list[list[int]]) -> list[int]:
    """Nodes are their positions in reverse postorder."""
    parents = [0] + [-1] * (len(sources) - 1)
    changed = True
    while changed:
        changed = False
        for node in range(1, len(sources)):
            # Latest first, so that a long chain of predecessors is climbed once.
            common, *others = sorted(
                (source for source in sources[node] if parents[source] >= 0), reverse=True
            )
            for other in others:
                while common != other:
                    if common > other:
                        common = parents[common]
                    else:
                        other = parents[other]
            changed |= parents[node] != common
            parents[node] = common
    return parents


def _preorder_ranges(parents: list[int]) -> list[range]:
    """The preorder numbers of each node's subtree, given that a parent comes before its children."""
    sizes = [1] * len(parents)
    for node in range(len(parents) - 1, 0, -1):
        sizes[parents[node]] += sizes[node]
    ranges = [range(sizes[0])]
    next_free = [1]
    for node in range(1, len(parents)):
        start = next_free[parents[node]]
        next_free[parents[node]] += sizes[node]
        next_free.append(start + 1)
        ranges.append(range(start, start + sizes[node]))
    return ranges


def strongly_connected_components(
    nodes: Iterable[Node], successors: Callable[[Node], Iterable[Node]]
) -> list[list[Node]]:
    """The components of the subgraph on `nodes`, each before those that it has edges to."""
    inside = dict.fromkeys(nodes)

    def within(node: Node | None) -> Iterable[Node | None]:
        return inside if node is None else (other for other in successors(node) if other in inside)

    root: Node | None = None
    sources = predecessors([root, *inside], within)
    placed: set[Node] = set()
    components = []
    for first in reverse_postorder(root, within):
        if first is None or first in placed:
            continue
        placed.add(first)
        component = [first]
        for member in component:
            for source in sources[member]:
                if source is not None and source not in placed:
                    placed.add(source)
                    component.append(source)
        components.append(component)
    return components
