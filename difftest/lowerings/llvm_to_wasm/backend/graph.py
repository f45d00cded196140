"""A function on its way to Wasm: operators in SSA form, in a graph of basic blocks."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from difftest.ir.wasm import FuncType, Import, NumType


class Kind(Enum):
    CONSTANT = auto()
    PURE = auto()  # may be computed later than it was made, or never
    READ = auto()  # likewise, but not past an effect
    EFFECT = auto()
    VARIABLE = auto()  # a parameter, a result of an effect, or what edges assign


class Word:
    """One operator, and the Wasm value that it gives."""

    __slots__ = ("bits", "epoch", "immediates", "kind", "node", "operands", "operator", "results", "type")

    def __init__(
        self,
        kind: Kind,
        type: NumType,
        operator: str = "",
        operands: tuple["Word", ...] = (),
        immediates: tuple[object, ...] = (),
    ) -> None:
        self.kind = kind
        self.type = type
        self.operator = operator
        self.operands = operands
        self.immediates = immediates
        self.bits: int | None = None  # of a constant
        self.node: Node | None = None
        self.epoch = 0  # how many effects come before it in its node
        self.results: tuple[Word, ...] = ()  # of an effect, which has no value of its own


Words = tuple[Word, ...]


def constant(type: NumType, number: int) -> Word:
    bits = number & ((1 << type.bits) - 1)
    word = Word(Kind.CONSTANT, type, f"{type}.const", (), (bits,))
    word.bits = bits
    return word


def variables(types: Iterable[NumType]) -> Words:
    return tuple(Word(Kind.VARIABLE, type) for type in types)


class Edge(NamedTuple):
    target: "Node"
    moves: tuple[tuple[Word, Word], ...] = ()  # each variable and its new value, assigned all at once


class Exit(Enum):
    JUMP = auto()
    BRANCH = auto()  # by the first edge if the operand is not zero
    TABLE = auto()  # by the edge that the operand numbers, or else the last; none has moves
    RETURN = auto()
    TRAP = auto()


class Node:
    __slots__ = ("edges", "effects", "exit", "operands", "words")

    def __init__(self) -> None:
        self.words: list[Word] = []
        self.effects = 0
        self.exit: Exit | None = None
        self.operands: Words = ()
        self.edges: list[Edge] = []

    def targets(self) -> list["Node"]:
        return [edge.target for edge in self.edges]


def without_moves(edge: Edge) -> Edge:
    """An edge that a table can take to the same effect."""
    if not edge.moves:
        return edge
    detour = Node()
    detour.exit, detour.edges = Exit.JUMP, [edge]
    return Edge(detour)


@dataclass(eq=False)
class Routine:
    """A function of the Wasm module. It gets its index last of all, so calls hold the routine itself."""

    params: Words
    results: tuple[NumType, ...] = ()
    imported: Import | None = None
    entry: Node = field(default_factory=Node)

    @property
    def type(self) -> FuncType:
        return FuncType(tuple(param.type for param in self.params), self.results)
