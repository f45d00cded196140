"""Builds the graph of one routine."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

from difftest.ir.wasm import I32, OPERATORS, NumType
from difftest.lowerings.llvm_to_wasm.backend.assembly import Assembly
from difftest.lowerings.llvm_to_wasm.backend.folding import fold
from difftest.lowerings.llvm_to_wasm.backend.graph import (
    Edge,
    Exit,
    Kind,
    Node,
    Routine,
    Word,
    Words,
    variables,
)


class Code:
    """Appends to `node`; assign to that to move."""

    def __init__(self, assembly: Assembly, routine: Routine) -> None:
        self.assembly = assembly
        self.routine = routine
        self.node = routine.entry
        self._known: dict[Hashable, Word] = {}

    def op(self, name: str, *operands: Word, immediates: tuple[object, ...] = ()) -> Word:
        """A numeric operator."""
        return fold(name, operands, immediates) or self._pure(
            name, OPERATORS[name].results[0], operands, immediates
        )

    def select(self, condition: Word, if_true: Word, if_false: Word) -> Word:
        if condition.bits is not None:
            return if_true if condition.bits else if_false
        if if_true is if_false or (if_true.bits is not None and if_true.bits == if_false.bits):
            return if_true
        return self._pure("select", if_true.type, (if_true, if_false, condition), ())

    def read(self, name: str, type: NumType, *operands: Word, immediates: tuple[object, ...] = ()) -> Word:
        """An operator whose value depends on memory or on a global."""
        return self._append(Word(Kind.READ, type, name, operands, immediates))

    def effect(
        self,
        name: str,
        *operands: Word,
        immediates: tuple[object, ...] = (),
        results: Sequence[NumType] = (),
    ) -> Words:
        word = self._append(Word(Kind.EFFECT, I32, name, operands, immediates))
        word.results = variables(results)
        for result in word.results:
            result.node = self.node
        self.node.effects += 1
        return word.results

    def call(self, callee: Routine, args: Sequence[Word] = ()) -> Words:
        return self.effect("call", *args, immediates=(callee,), results=callee.results)

    def leave(self, exit: Exit, operands: Sequence[Word] = (), edges: Sequence[Edge] = ()) -> None:
        """Ends the node."""
        self.node.exit, self.node.operands, self.node.edges = exit, tuple(operands), list(edges)

    def jump(self, edge: Edge) -> None:
        self.leave(Exit.JUMP, (), [edge])

    def branch_if(self, condition: Word, edge: Edge) -> None:
        """Goes on in a new node when the condition is zero."""
        rest = Node()
        self.leave(Exit.BRANCH, [condition], [edge, Edge(rest)])
        self.node = rest

    def trap(self) -> None:
        """What is built after this is never reached."""
        self.leave(Exit.TRAP)
        self.node = Node()

    @contextmanager
    def when(self, condition: Word) -> Iterator[None]:
        """What is built inside runs only if the condition is not zero, so it is of no use outside."""
        inside = Node()
        self.branch_if(condition, Edge(inside))
        after, self.node = self.node, inside
        yield
        if self.node.exit is None:
            self.jump(Edge(after))
        self.node = after

    def _pure(self, name: str, type: NumType, operands: Words, immediates: tuple[object, ...]) -> Word:
        key = (self.node, name, immediates, *[word if word.bits is None else word.bits for word in operands])
        if name == "select":
            key += (type,)
        if key not in self._known:
            self._known[key] = self._append(Word(Kind.PURE, type, name, operands, immediates))
        return self._known[key]

    def _append(self, word: Word) -> Word:
        word.node, word.epoch = self.node, self.node.effects
        self.node.words.append(word)
        return word
