"""Code: a tree of instruction sequences, in which a branch names its target.

Nodes are never changed once built, so trees may share parts. They compare by identity, and analyses key their
results by node, so one node should stand at only one place in a module.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from difftest.ir.wasm.operators import OPERATORS, Operator
from difftest.ir.wasm.types import FuncType

Immediates: TypeAlias = tuple[Any, ...]  # their types follow from `Operator.immediates`


class Label:
    """The identity of a branch target. It outlives its block: a rebuilt block keeps the old label."""

    __slots__ = ()


class MemArg(NamedTuple):
    offset: int = 0
    align: int = 0  # as a power of two. An atomic access needs exactly `Operator.natural_align`.
    memory: int = 0


class Catch(NamedTuple):
    """A clause of `try_table`. Its label is one of those around the `try_table`."""

    tag: int | None  # None catches everything
    label: Any  # a Label; in flat code, a depth
    with_ref: bool = False


class Instr:
    __slots__ = ("args", "op")

    def __init__(self, op: Operator, args: Immediates = ()) -> None:
        self.op = op
        self.args = args

    def __repr__(self) -> str:
        return f"<{' '.join([self.op.name, *map(str, self.args)])}>"


InstrSeq: TypeAlias = tuple[Instr, ...]


class Arm(Instr):
    """A later part of a block: `else`, `catch TAG`, `catch_all`, or `delegate LABEL`, which has no body."""

    __slots__ = ("body",)

    def __init__(self, op: Operator, args: Immediates = (), body: Iterable[Instr] = ()) -> None:
        self.op = op
        self.args = args
        self.body: InstrSeq = tuple(body)


class Block(Instr):
    """`block`, `loop`, `if`, `try` or `try_table`. `args` is the type, and then `try_table`'s clauses."""

    __slots__ = ("arms", "body", "label")

    def __init__(
        self, op: Operator, args: Immediates, label: Label, body: Iterable[Instr], arms: Iterable[Arm] = ()
    ) -> None:
        self.op = op
        self.args = args
        self.label = label
        self.body: InstrSeq = tuple(body)
        self.arms = tuple(arms)

    @property
    def type(self) -> FuncType:
        found: FuncType = self.args[0]
        return found

    def with_body(self, body: Iterable[Instr], arms: Iterable[Arm] | None = None) -> "Block":
        return Block(self.op, self.args, self.label, body, self.arms if arms is None else arms)


class End(Instr):
    """Closes a block in flat order. It is never part of a tree."""

    __slots__ = ("block",)

    def __init__(self, block: Block) -> None:
        self.op = _END
        self.args = ()
        self.block = block


_END = OPERATORS["end"]
_DELEGATE = OPERATORS["delegate"]


def instr(name: str, *args: object) -> Instr:
    """An instruction without a body: `instr("i32.const", 7)`. Constants are unsigned bits."""
    return Instr(OPERATORS[name], args)


def block(
    name: str,
    label: Label,
    type_: FuncType,
    body: Iterable[Instr],
    *arms: Arm,
    catches: Iterable[Catch] = (),
) -> Block:
    """A structured instruction: `block("if", Label(), FuncType(), then, arm("else", otherwise))`."""
    args = (type_, tuple(catches)) if name == "try_table" else (type_,)
    return Block(OPERATORS[name], args, label, body, arms)


def arm(name: str, body: Iterable[Instr], *args: object) -> Arm:
    """For example `arm("else", body)`, `arm("catch", body, tag)` or `arm("delegate", (), label)`."""
    return Arm(OPERATORS[name], args, body)


def walk(code: Iterable[Instr]) -> Iterator[Instr]:
    """Every node in the order of flat text: a block, its body, each arm and its body, and then an End.

    As in the text, `delegate` closes its `try` and no End follows.
    """
    pending = [iter(code)]
    while pending:
        for node in pending[-1]:
            yield node
            if isinstance(node, Block):
                pending.append(_inside(node))
                break
        else:
            pending.pop()


def _inside(parent: Block) -> Iterator[Instr]:
    nodes = [*parent.body]
    for part in parent.arms:
        nodes += part, *part.body
    if not parent.arms or parent.arms[-1].op is not _DELEGATE:
        nodes.append(End(parent))
    return iter(nodes)
