"""Metadata. Nodes are never edited once they are linked up, so copies of a module share them."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from difftest.ir.llvm.types import METADATA, Type
from difftest.ir.llvm.values import Constant

Metadata: TypeAlias = "Node | str | Constant | None"


class Node:
    """Compares by identity, and may be part of a cycle. The reader makes equal nodes one, unless distinct."""

    __slots__ = ("distinct", "operands")

    def __init__(self, operands: Iterable[Metadata] = (), *, distinct: bool = False) -> None:
        self.operands = tuple(operands)
        self.distinct = distinct

    def __repr__(self) -> str:
        shown = ("!{...}" if isinstance(each, Node) else repr(each) for each in self.operands)
        return f"{'distinct ' * self.distinct}!{{{', '.join(shown)}}}"


@dataclass(frozen=True, slots=True)
class MetadataValue(Constant):
    """An intrinsic's argument."""

    content: Metadata
    type: Type = METADATA


class Attachments(tuple[tuple[str, Node], ...]):
    """An instruction's or a symbol's nodes, each after its kind. Only a symbol may have a kind twice."""

    __slots__ = ()

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(kind for kind, _ in self))

    def get(self, kind: str) -> Node | None:
        for own, node in self:
            if own == kind:
                return node
        return None

    def without(self, kinds: Container[str]) -> "Attachments":
        return Attachments(pair for pair in self if pair[0] not in kinds)

    def attach(self, kind: str, node: Node) -> "Attachments":
        """With this node in place of any other of its kind."""
        return Attachments((*self.without([kind]), (kind, node)))


NO_METADATA = Attachments()


def nodes_in(roots: Iterable[Metadata]) -> Iterator[Node]:
    """Each node that these are or lead to, once, before its operands."""
    seen, pending = set(), list(roots)[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, Node) and node not in seen:
            seen.add(node)
            yield node
            pending += reversed(node.operands)
