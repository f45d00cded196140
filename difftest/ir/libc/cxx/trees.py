"""The red-black tree of std::map and std::set.

A node starts with its colour, its parent and its two children. The header's parent is the root, whose parent
is the header, and its children are the first and the last node.
"""

from functools import partial

from difftest.ir.libc.context import Context, is_same
from difftest.ir.libc.cxx.exceptions import runtime
from difftest.ir.machine.pointers import Scalar

_PARENT, _LEFT, _RIGHT = 1, 2, 3
_RED, _BLACK = 0, 1
_NODE = "St18_Rb_tree_node_base"


def _other(side: int) -> int:
    return _LEFT + _RIGHT - side


class _Tree:
    def __init__(self, libc: Context, header: Scalar = 0) -> None:
        self._libc, self._header = libc, header

    def get(self, node: Scalar, link: int) -> Scalar:
        self._libc.take_step()
        return self._libc.load_pointer(node, link)

    def attach(self, parent: Scalar, link: int, child: Scalar) -> None:
        self._libc.store_pointer(parent, child, link)
        if child != 0:
            self._libc.store_pointer(child, parent, _PARENT)

    def colour(self, node: Scalar) -> int:
        return _BLACK if node == 0 else self._libc.load(node, 32)

    def paint(self, node: Scalar, colour: int) -> None:
        self._libc.store(node, colour, 32)

    def side_of(self, node: Scalar, parent: Scalar) -> int:
        if is_same(parent, self._header):
            return _PARENT
        return _LEFT if is_same(self.get(parent, _LEFT), node) else _RIGHT

    def replace(self, old: Scalar, new: Scalar) -> None:
        parent = self.get(old, _PARENT)
        self.attach(parent, self.side_of(old, parent), new)

    def rotate(self, node: Scalar, side: int) -> None:
        """Moves it down on that side."""
        risen = self.get(node, _other(side))
        self.attach(node, _other(side), self.get(risen, side))
        self.replace(node, risen)
        self.attach(risen, side, node)

    def outermost(self, node: Scalar, side: int) -> Scalar:
        while (child := self.get(node, side)) != 0:
            node = child
        return node

    def is_header(self, node: Scalar) -> bool:
        return self.colour(node) == _RED and is_same(self.get(self.get(node, _PARENT), _PARENT), node)

    def neighbour(self, node: Scalar, side: int) -> Scalar:
        if self.is_header(node):
            return self.get(node, _other(side))
        if (child := self.get(node, side)) != 0:
            return self.outermost(child, _other(side))
        while not self.is_header(parent := self.get(node, _PARENT)) and is_same(self.get(parent, side), node):
            node = parent
        return parent

    def insert(self, node: Scalar, parent: Scalar, side: int) -> None:
        header, is_first = self._header, is_same(parent, self._header)
        for link in (_LEFT, _RIGHT):
            self.attach(node, link, 0)
            if is_first or (link == side and is_same(self.get(header, link), parent)):
                self._libc.store_pointer(header, node, link)
        self.attach(parent, _PARENT if is_first else side, node)
        self.paint(node, _RED)
        while not is_same(parent := self.get(node, _PARENT), header) and self.colour(parent) == _RED:
            grandparent = self.get(parent, _PARENT)
            side = self.side_of(parent, grandparent)
            self.paint(grandparent, _RED)
            if self.colour(uncle := self.get(grandparent, _other(side))) == _RED:
                self.paint(parent, _BLACK)
                self.paint(uncle, _BLACK)
                node = grandparent
                continue
            if self.side_of(node, parent) != side:
                self.rotate(parent, side)
                node, parent = parent, node
            self.paint(parent, _BLACK)
            self.rotate(grandparent, _other(side))
        self.paint(self.get(header, _PARENT), _BLACK)

    def erase(self, node: Scalar) -> None:
        for side in (_LEFT, _RIGHT):
            if is_same(self.get(self._header, side), node):
                self._libc.store_pointer(self._header, self.neighbour(node, _other(side)), side)
        left, right = self.get(node, _LEFT), self.get(node, _RIGHT)
        # A node with at most one child leaves its place: this one, or the next, to take this one's.
        moved = node if left == 0 or right == 0 else self.outermost(right, _LEFT)
        child, parent = self.get(moved, _LEFT) or self.get(moved, _RIGHT), self.get(moved, _PARENT)
        lost_colour = self.colour(moved)
        self.replace(moved, child)
        if not is_same(moved, node):
            for side in (_LEFT, _RIGHT):
                self.attach(moved, side, self.get(node, side))
            self.replace(node, moved)
            self.paint(moved, self.colour(node))
            parent = moved if is_same(parent, node) else parent
        if lost_colour == _BLACK:
            self._add_black(child, parent)

    def _add_black(self, node: Scalar, parent: Scalar) -> None:
        """The paths through `node`, which may be null, lack one."""
        while not is_same(parent, self._header) and self.colour(node) == _BLACK:
            near = self.side_of(node, parent)
            far = _other(near)
            if self.colour(sibling := self.get(parent, far)) == _RED:
                self.paint(sibling, _BLACK)
                self.paint(parent, _RED)
                self.rotate(parent, near)
                sibling = self.get(parent, far)
            if self.colour(self.get(sibling, far)) == _BLACK:
                self.paint(sibling, _RED)
                if self.colour(self.get(sibling, near)) == _BLACK:
                    node, parent = parent, self.get(parent, _PARENT)
                    continue
                self.rotate(sibling, far)
                sibling = self.get(parent, far)
            self.paint(sibling, self.colour(parent))
            self.paint(parent, _BLACK)
            self.paint(self.get(sibling, far), _BLACK)
            self.rotate(parent, near)
            return
        if node != 0:
            self.paint(node, _BLACK)


def _neighbour(libc: Context, node: Scalar, side: int) -> Scalar:
    return _Tree(libc).neighbour(node, side)


for _name, _side in (("increment", _RIGHT), ("decrement", _LEFT)):
    _names = [f"_ZSt18_Rb_tree_{_name}{pointer}{_NODE}" for pointer in ("P", "PK")]
    runtime(_names, "p p")(partial(_neighbour, side=_side))


@runtime(f"_ZSt29_Rb_tree_insert_and_rebalancebP{_NODE}S0_RS_", "v ippp")
def _insert(libc: Context, is_left: int, node: Scalar, parent: Scalar, header: Scalar) -> None:
    _Tree(libc, header).insert(node, parent, _LEFT if is_left else _RIGHT)


@runtime(f"_ZSt28_Rb_tree_rebalance_for_eraseP{_NODE}RS_", "p pp")
def _erase(libc: Context, node: Scalar, header: Scalar) -> Scalar:
    _Tree(libc, header).erase(node)
    return node
