"""`!tbaa`. Each byte remembers the tag of its last store, and those of the loads since."""

from array import array
from dataclasses import dataclass, field
from typing import NamedTuple

from difftest.ir.llvm.interpreter.promises.watchers import Breach
from difftest.ir.llvm.metadata import Metadata, Node
from difftest.ir.llvm.values import ScalarConstant
from difftest.ir.machine.allocations import Allocation, zeroed
from difftest.ir.machine.pointers import Pointer

STATE_BYTES = 2  # in an allocation's shadow, for each of its bytes
_MOST_STATES = 1 << 8 * STATE_BYTES
_LONGEST_KEPT = 64  # of the spans of states whose change is remembered
_DEEPEST = 256  # of nested types; only a cycle goes deeper


@dataclass(eq=False, slots=True)
class Tag:
    """An access to a scalar of type `access`, at `offset` in an object of type `base`."""

    base: Node
    access: Node
    offset: int
    is_immutable: bool
    # For loads and for stores: the spans of states that it leaves alone, and what it makes of others.
    steady: tuple[set[bytes], set[bytes]] = field(default_factory=lambda: (set(), set()))
    changes: tuple[dict[bytes, bytes], dict[bytes, bytes]] = field(default_factory=lambda: ({}, {}))


class _State(NamedTuple):
    writer: Tag | None
    readers: frozenset[Tag]


def is_new_format(tag: Node) -> bool:
    """That of `clang -new-struct-path-tbaa`, whose types start with their parent."""
    base = tag.operands[0] if tag.operands else None
    return isinstance(base, Node) and len(base.operands) >= 3 and isinstance(base.operands[0], Node)


def read_tag(node: Node) -> Tag | None:
    """None unless it is in a format that is checked."""
    base, access, offset, flag = (*node.operands, None, None, None, None)[:4]
    if isinstance(base, str):  # a scalar type by itself, from before there were struct paths
        return Tag(node, node, 0, bool(_number(offset)))
    if isinstance(base, Node) and isinstance(access, Node) and not is_new_format(node):
        return Tag(base, access, _number(offset), bool(_number(flag) & 1))
    return None


def _number(operand: Metadata) -> int:
    return operand.bits if isinstance(operand, ScalarConstant) else 0


def _path(type: Node, offset: int) -> dict[Node, int]:
    """The type, its member at this offset, that one's, and so on up to the root; each with what is left."""
    found = {type: offset}
    while len(found) < _DEEPEST:
        parts = (*type.operands[1:], None)
        members = [(_number(at), part) for part, at in zip(parts[::2], parts[1::2], strict=False)]
        start, member = ([each for each in members if each[0] <= offset] or members or [(0, None)])[-1]
        if not isinstance(member, Node) or member in found:
            break
        type, offset = member, offset - start
        found[type] = offset
    return found


def may_alias(one: Tag, other: Tag) -> bool:
    """As LLVM's TypeBasedAA answers."""
    ancestors = _path(other.access, 0)
    common = next((type for type in _path(one.access, 0) if type in ancestors), None)
    if common is None:
        return True
    for outer, inner in ((one, other), (other, one)):
        if outer.base is outer.access is common:
            return True
        offset = _path(outer.base, outer.offset).get(inner.base)
        if offset is not None:
            return offset == inner.offset or inner.base in (outer.access, inner.access)
    return False


class TypeTags:
    """A load of what a store with an unrelated tag wrote is a sure breach. A store that changes the type is
    not, as it is how C and C++ reuse storage."""

    def __init__(self) -> None:
        self._tags: dict[Node, Tag | None] = {}
        self._states = [_State(None, frozenset())]
        self._numbers = {self._states[0]: 0}

    def tag(self, node: Node | None) -> Tag | None:
        if node is not None and node not in self._tags:
            self._tags[node] = read_tag(node)
        return self._tags[node] if node else None

    def see(self, allocation: Allocation, offset: int, size: int, write: bool, tag: Tag) -> Breach | None:
        if allocation.shadow is None:
            allocation.shadow = zeroed(STATE_BYTES * allocation.size)
        span = slice(STATE_BYTES * offset, STATE_BYTES * (offset + size))
        old = bytes(allocation.shadow[span])
        if new := tag.changes[write].get(old):
            allocation.shadow[span] = new
            return None
        numbers = array("H", old)
        steps = {number: self._step(self._states[number], write, tag) for number in set(numbers)}
        new = allocation.shadow[span] = array("H", [steps[number][0] for number in numbers]).tobytes()
        breach = max((breach for _, breach in steps.values() if breach), default=None)
        if not breach and size <= _LONGEST_KEPT:
            tag.changes[write][old] = new
            if new == old:
                tag.steady[write].add(old)
        return breach

    def _step(self, state: _State, write: bool, tag: Tag) -> tuple[int, Breach | None]:
        earlier = {state.writer, *(state.readers if write else ())}
        is_broken = any(each and not may_alias(each, tag) for each in earlier)
        if write:
            state = _State(tag, frozenset())
        elif tag is not state.writer and not is_broken:
            state = _State(state.writer, state.readers | {tag})
        if state not in self._numbers and len(self._states) < _MOST_STATES:
            self._numbers[state] = len(self._states)
            self._states.append(state)
        is_forgotten = state not in self._numbers
        breach = Breach("!tbaa", is_sure=is_broken and not write) if is_broken or is_forgotten else None
        return self._numbers.get(state, 0), breach


def forget_types(allocation: Allocation, offset: int, size: int) -> None:
    """After a store with no tag."""
    if allocation.shadow is not None:
        allocation.shadow[STATE_BYTES * offset : STATE_BYTES * (offset + size)] = bytes(STATE_BYTES * size)


def copy_types(copy: Allocation, source: object) -> None:
    """For a `byval` argument, whose loads a pass may move to the caller's object with their tags."""
    if isinstance(source, Pointer) and source.allocation.shadow is not None and copy.size:
        start = STATE_BYTES * source.offset
        copy.shadow = zeroed(STATE_BYTES * copy.size)
        copy.shadow[:] = source.allocation.shadow[start : start + len(copy.shadow)]


def fields_of(node: Node) -> list[tuple[int, int, Node]]:
    """Of `!tbaa.struct`: the offset, size and tag of each."""
    triples = zip(*[iter(node.operands)] * 3, strict=False)
    return [(_number(at), _number(size), tag) for at, size, tag in triples if isinstance(tag, Node)]
