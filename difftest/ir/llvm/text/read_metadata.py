"""Reads metadata, and leaves out debug information as `opt -strip-debug` does."""

import re

from difftest.ir.llvm.metadata import Attachments, Metadata, MetadataValue, Node
from difftest.ir.llvm.spelling import read_name
from difftest.ir.llvm.text.read_constants import ConstantReader
from difftest.ir.llvm.types import I64
from difftest.ir.llvm.values import const
from difftest.model.errors import UnsupportedError

_KIND = re.compile(r"![-A-Za-z$._][-\w$.]*")
_DEBUG = Node()  # stands for any node of debug information


def _is_reference(token: str) -> bool:
    return token[0] == "!" and token[1:].isdigit()


class MetadataReader(ConstantReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.numbered: dict[str, int] = {}  # where the body of each `#3` and `!3` is
        self._nodes = dict.fromkeys(self.debug_nodes, _DEBUG)
        self._uniqued: dict[tuple[Metadata, ...], Node] = {}
        self._unfinished: dict[str, bool] = {}  # the nodes being read, and whether a cycle leads back to each

    def node(self) -> Node | None:
        """None for debug information."""
        start = self.position
        found = self._metadata()
        if not isinstance(found, Node):
            raise self.error("expected a metadata node", start)
        return None if found is _DEBUG else found

    def attachment(self, attached: Attachments) -> Attachments:
        """Reads one `!kind !node`, and gives it after these."""
        if not _KIND.fullmatch(self.peek()):
            raise self.expected("a kind of metadata")
        kind, node = self.take()[1:], self.node()
        if node and kind == "tbaa":
            node = self._access_tag(node)
        return Attachments((*attached, (kind, node))) if node else attached

    def _access_tag(self, node: Node) -> Node:
        """The oldest form of !tbaa names only a scalar type. LLVM upgrades it so."""
        parts = node.operands
        if not parts or (isinstance(parts[0], Node) and len(parts) >= 3):
            return node
        scalar, constancy = (self._unique(parts[:2]), parts[2:]) if len(parts) == 3 else (node, ())
        return self._unique((scalar, scalar, const(I64, 0), *constancy))

    def _unique(self, operands: tuple[Metadata, ...]) -> Node:
        return self._uniqued.setdefault(operands, Node(operands))

    def metadata_argument(self) -> MetadataValue:
        start = self.position
        if self.peek(1)[0] == "%" and self.peek(1)[1:] not in self.type_definitions:
            raise UnsupportedError("a local value as metadata")
        content = self._metadata()
        if content is _DEBUG:
            raise UnsupportedError("debug information as an argument", self.tokens[start])
        return MetadataValue(content)

    def _metadata(self) -> Metadata:
        token = self.peek()
        if _is_reference(token):
            return self._referred()
        if token.startswith('!"'):
            return read_name(self.take()[1:])
        if token[0] == "!" or token == "distinct":
            with self.nested():
                return self._literal_node(None)
        return None if self.accept("null") else self.typed_constant()

    def _referred(self) -> Node:
        name = self.peek()
        if name not in self._nodes:
            if name not in self.numbered:
                raise self.error(f"{name} is not defined")
            self._read_graph(name)
        if name in self._unfinished:
            self._unfinished[name] = True
        self.position += 1
        return self._nodes[name]

    def _read_graph(self, root: str) -> None:
        """Each node after those that it refers to, so that a long chain needs no recursion."""
        pending = [root]
        while pending:
            name = pending[-1]
            if name not in self._nodes:
                self._nodes[name], self._unfinished[name] = Node(), False
                with self.nested(self.numbered[name]):
                    self.skip_metadata()
                    body = self.tokens[self.numbered[name] : self.position]
                pending += (it for it in body if it in self.numbered and it not in self._nodes)
            elif pending.pop() in self._unfinished:
                with self.nested(self.numbered[name]):
                    self._nodes[name] = self._literal_node(name)
                del self._unfinished[name]

    def _literal_node(self, name: str | None) -> Node:
        start, distinct = self.position, self.accept("distinct")
        if self.peek()[0] == "!" and self.peek(1) == "(":
            self.position = start
            self.skip_metadata()
            return _DEBUG
        self.expect("!")
        self.expect("{")
        written = self.items_until("}", self._metadata)
        operands = tuple(it for it in written if it is not _DEBUG)
        if name and len(written) > 1 and operands == (self._nodes[name],):  # a loop with only its location
            return _DEBUG
        if name is None or not (distinct or self._unfinished[name]):
            return Node(operands, distinct=True) if distinct else self._unique(operands)
        node = self._nodes[name]
        node.operands, node.distinct = operands, distinct or node in operands
        return node
