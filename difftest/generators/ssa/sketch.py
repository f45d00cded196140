"""A program in no particular SSA IR. Its operators have LLVM's names, and its blocks take parameters.

Generating code nests only a few levels deep, so code that walks a sketch may recurse.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from difftest.ir.target import TARGET
from difftest.model.values import Kind, Shape


@cache
def integer(width: int, lanes: int | None = None) -> Shape:
    return Shape(Kind.INT, width, lanes)


def with_lanes(shape: Shape, lanes: int | None) -> Shape:
    return Shape(shape.kind, shape.lane_bits, lanes)


def stride_of(shape: Shape) -> int:
    """The bytes that a value takes in an array."""
    return 1 << ((shape.bits + 7) // 8 - 1).bit_length()


BOOL, I8, I32, I64 = integer(1), integer(8), integer(32), integer(64)
ADDRESS = Shape(Kind.ADDRESS, TARGET.pointer_bits)


@dataclass(eq=False, slots=True)
class Value:
    shape: Shape


@dataclass(eq=False, slots=True)
class Constant(Value):
    """With an `echo`, the repairer replaces `bits` by what that value first holds, plus `nudge`."""

    bits: int
    echo: Value | None = None
    nudge: int = 0


@dataclass(eq=False, slots=True)
class Array(Value):
    """The address of at least `length` elements."""

    element: Shape
    length: int
    writable: bool = True
    align: int = field(default=0, kw_only=True)  # by default an element's
    is_copy: bool = field(default=False, kw_only=True)  # a parameter whose elements are passed by value

    @property
    def stride(self) -> int:
        return stride_of(self.element)

    @property
    def alignment(self) -> int:
        return self.align or self.stride

    def alignment_at(self, index: Value) -> int:
        """The most that is sure."""
        position = index.bits if isinstance(index, Constant) and index.shape.lanes is None else 1
        offset = position * self.stride | self.alignment
        return offset & -offset

    @property
    def is_dense(self) -> bool:
        """Without padding, its bytes can be read as any other type."""
        return self.element.bits == 8 * stride_of(self.element)


@dataclass(eq=False, slots=True)
class Global(Array):
    contents: tuple[int, ...] = ()
    observed: bool = False
    links: "dict[int, tuple[Global, int]]" = field(default_factory=dict)  # elements that point to others


NULL = Constant(ADDRESS, 0)


def like(value: Value) -> Value:
    """A new value of which as much is known."""
    if isinstance(value, Array):
        return Array(ADDRESS, value.element, value.length, value.writable, align=value.align)
    return Value(value.shape)


@dataclass(eq=False, slots=True)
class Operation:
    name: str
    operands: list[Value]
    result: Value  # nothing uses that of a store and the like
    variant: str = ""  # a predicate, or which atomic update
    numbers: tuple[int, ...] = ()  # a shuffle's mask, or the bound below which operand 1 must stay
    flags: frozenset[str] = frozenset()
    guards: frozenset[str] = frozenset()  # those that the repairer found it to need
    meaning: Callable[..., Any] | None = None  # the repairer's cache


@dataclass(eq=False, slots=True)
class Invocation:
    callee: "Function"
    operands: list[Value]
    results: list[Value]
    rival: "tuple[Value, Function] | None" = None  # a boolean, and what is called instead if it is true


class Edge(NamedTuple):
    target: "Block"
    arguments: list[Value]


@dataclass(eq=False, slots=True)
class Jump:
    """One edge; or a boolean and the edges for true and false; or keys, and a default edge before theirs."""

    edges: list[Edge] = field(default_factory=list)
    selector: Value | None = None
    keys: tuple[int, ...] = ()


@dataclass(eq=False, slots=True)
class Block:
    params: list[Value] = field(default_factory=list)
    statements: "list[Statement]" = field(default_factory=list)
    jump: Jump = field(default_factory=Jump)
    reached: bool = False  # in the repairer


class Structure(Enum):
    """What a flow is known to look like, so that an IR can use a structured operation for it."""

    CHOICE = auto()  # each edge of the entry goes to the exit, or to a block of its own that goes there
    WHILE = auto()  # a head that goes to the body if its selector is true, and a body that goes back
    FOR = auto()  # likewise; the head only compares its first parameter, and the body ends by advancing it
    GRAPH = auto()


@dataclass(eq=False, slots=True)
class Flow:
    """Blocks with one way in and one way out. A block comes after those that dominate it."""

    structure: Structure
    entry: Jump
    blocks: list[Block]
    exit: Block  # has only parameters: the flow's results


Statement: TypeAlias = Operation | Invocation | Flow


class Role(Enum):
    EXPORT = auto()
    HELPER = auto()
    HOST = auto()
    CONSTRUCTOR = auto()


class Exposure(Enum):
    """How much an optimiser may make of a helper's callers."""

    ANY = auto()
    INLINABLE = auto()
    INTERNAL = auto()  # it knows them all, but must not inline
    PUBLIC = auto()  # it must allow for others, and must not inline


@dataclass(eq=False, slots=True)
class Function:
    name: str
    role: Role
    params: list[Value] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    exposure: Exposure = Exposure.ANY


@dataclass(eq=False, slots=True)
class Sketch:
    functions: list[Function] = field(default_factory=list)
    globals: list[Global] = field(default_factory=list)
    blocks: list[int] = field(default_factory=list)  # the sizes of the memory that the calls bring
    is_unoptimised: bool = False  # its variables are to live in memory, as a front end leaves them


def walk(statements: list[Statement]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        if isinstance(statement, Flow):
            for block in statement.blocks:
                yield from walk(block.statements)
