"""Nests a reducible graph into blocks and loops along its dominator tree, after Ramsey's "Beyond Relooper".

Nodes are taken last first, so each one's code is built from finished parts and nothing recurses. A part is
held in reverse, which lets code be put in front of it without copying it.
"""

from collections import Counter
from collections.abc import Mapping

from difftest.ir.graphs import Dominators
from difftest.ir.wasm import Block, FuncType, Instr, InstrSeq, Label, block, instr
from difftest.lowerings.llvm_to_wasm.backend.graph import Exit, Node
from difftest.lowerings.llvm_to_wasm.backend.schedule import Straight

_NO_VALUES = FuncType()


def structure(dominators: Dominators[Node], code: Mapping[Node, Straight]) -> InstrSeq:
    body = _Nesting(dominators, code).build()
    if isinstance(body[0], Block):
        body.insert(0, instr("unreachable"))  # validation does not see that a loop never falls through
    elif body[0].op.name == "return":
        del body[0]
    return tuple(reversed(body))


class _Nesting:
    def __init__(self, dominators: Dominators[Node], code: Mapping[Node, Straight]) -> None:
        self._tree = dominators
        self._code = code
        self._loops: dict[Node, Label] = {}  # for the edges that lead back to a node
        self._parts: dict[Node, list[Instr]] = {}
        self._sizes: dict[Node, int] = {}  # of each node's subtree
        arrivals: Counter[Node] = Counter()
        for node in dominators.order:
            for target in node.targets():
                if self._leads_back(node, target):
                    self._loops.setdefault(target, Label())
                else:
                    arrivals[target] += 2 if node.exit is Exit.TABLE else 1
        # A node with one way in stands right there. Any other follows a block that its ways in leave.
        self._merges = {node: Label() for node, count in arrivals.items() if count > 1}

    def build(self) -> list[Instr]:
        for node in reversed(self._tree.order):
            children = self._tree.children[node]
            self._sizes[node] = 1 + sum(self._sizes[child] for child in children)
            part = self._leave(node)
            part += reversed(self._code[node].body)
            for child in children:
                if label := self._merges.get(child):
                    falls_out = part[0].op.name == "br" and part[0].args[0] is label
                    enclosed = block("block", label, _NO_VALUES, reversed(part[falls_out:]))
                    part = self._parts.pop(child)
                    part.append(enclosed)
            if node in self._loops:
                part = [block("loop", self._loops[node], _NO_VALUES, reversed(part))]
            self._parts[node] = part
        return self._parts[self._tree.order[0]]

    def _leave(self, node: Node) -> list[Instr]:
        if node.exit is Exit.JUMP:
            return self._follow(node, 0)
        if node.exit is Exit.BRANCH:
            return self._branch(node)
        if node.exit is Exit.TABLE:
            *labels, default = (self._label(node, target) for target in node.targets())
            return [instr("br_table", tuple(labels), default)]
        return [instr("return" if node.exit is Exit.RETURN else "unreachable")]

    def _branch(self, node: Node) -> list[Instr]:
        """The shorter side is nested, and the longer one follows it."""
        labels = [self._label(node, target) for target in node.targets()]
        lengths = [
            bool(moves) if label else 1 + self._sizes[target]
            for label, target, moves in zip(labels, node.targets(), self._code[node].moves, strict=True)
        ]
        nested = int(lengths[1] < lengths[0])
        part = self._follow(node, 1 - nested)
        if lengths[nested]:
            part.append(block("if", Label(), _NO_VALUES, reversed(self._follow(node, nested))))
        else:
            part.append(instr("br_if", labels[nested]))
        if nested:
            part.append(instr("i32.eqz"))
        return part

    def _follow(self, node: Node, position: int) -> list[Instr]:
        target = node.edges[position].target
        label = self._label(node, target)
        part = [instr("br", label)] if label else self._parts.pop(target)
        part += reversed(self._code[node].moves[position])
        return part

    def _label(self, node: Node, target: Node) -> Label | None:
        return self._loops[target] if self._leads_back(node, target) else self._merges.get(target)

    def _leads_back(self, node: Node, target: Node) -> bool:
        return self._tree.position[target] <= self._tree.position[node]
