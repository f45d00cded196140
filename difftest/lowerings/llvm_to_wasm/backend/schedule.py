"""Turns each node's words into stack code. A word that is used once stays on the stack where it can."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from difftest.ir.wasm import OPERATORS, Instr, NumType
from difftest.lowerings.llvm_to_wasm.backend.graph import Edge, Kind, Node, Word, Words

_GET, _SET, _TEE, _DROP = (OPERATORS[name] for name in ("local.get", "local.set", "local.tee", "drop"))


class Straight(NamedTuple):
    """A node's code."""

    body: list[Instr]  # it leaves the exit's operands on the stack
    moves: list[list[Instr]]  # of each edge


class Scheduler:
    """`nodes` are in an order in which every word comes before its uses."""

    def __init__(self, params: Words, nodes: Sequence[Node], encode: Callable[[Word], Instr]) -> None:
        self.locals: list[NumType] = [param.type for param in params]
        self._encode = encode
        self._index = {param: index for index, param in enumerate(params)}
        self._free: dict[NumType, list[int]] = defaultdict(list)
        self._uses: dict[Word, int] = {}
        self._used_at: dict[Word, int] = {}  # the epoch at which a use is computed
        self._lasting: set[Word] = set()  # those that keep their local outside one node
        self._inlined: set[Word] = set()
        for node in reversed(nodes):
            self._find_uses(node)

    def schedule(self, node: Node) -> Straight:
        body: list[Instr] = []
        for word in node.words:
            if word.kind is Kind.EFFECT:
                self._compute([word], body)
                body += [self._assign(result) for result in reversed(word.results)]
            elif word in self._uses and word not in self._inlined:
                self._compute(word.operands, body)
                body += [self._encode(word), self._assign(word)]
        self._compute(node.operands, body)
        return Straight(body, [self._move(edge) for edge in node.edges])

    def _find_uses(self, node: Node) -> None:
        self._note(node.operands, node, node.effects)
        for edge in node.edges:
            self._note((value for _, value in edge.moves), node, node.effects)
            self._lasting.update(variable for variable, _ in edge.moves)
        for word in reversed(node.words):
            if word.kind is not Kind.EFFECT and word not in self._uses:
                continue
            epoch = word.epoch
            is_local = self._uses.get(word) == 1 and word not in self._lasting
            if is_local and (word.kind is Kind.PURE or self._used_at[word] == epoch):
                self._inlined.add(word)
                epoch = self._used_at[word]
            self._note(word.operands, node, epoch)

    def _note(self, words: Iterable[Word], node: Node, epoch: int) -> None:
        for word in words:
            if word.kind is not Kind.CONSTANT:
                self._uses[word] = self._uses.get(word, 0) + 1
                self._used_at[word] = epoch
                if word.node is not node:
                    self._lasting.add(word)

    def _move(self, edge: Edge) -> list[Instr]:
        code: list[Instr] = []
        moves = [(variable, value) for variable, value in edge.moves if variable is not value]
        self._compute([value for _, value in moves], code)
        return code + [self._assign(variable) for variable, _ in reversed(moves)]

    def _compute(self, words: Sequence[Word], code: list[Instr]) -> None:
        pending: list[Word | Instr] = [*reversed(words)]
        while pending:
            word = pending.pop()
            if isinstance(word, Instr):
                code.append(word)
            elif word in self._inlined or word.kind is Kind.CONSTANT or word.kind is Kind.EFFECT:
                pending.append(self._encode(word))
                pending += reversed(word.operands)
            else:
                self._fetch(word, code)

    def _fetch(self, word: Word, code: list[Instr]) -> None:
        index = self._local(word)
        self._uses[word] -= 1
        is_done = not self._uses[word] and word not in self._lasting
        if is_done:
            self._free[word.type].append(index)
        if code and code[-1].op is _SET and code[-1].args == (index,):
            code[-1:] = [] if is_done else [Instr(_TEE, (index,))]
        else:
            code.append(Instr(_GET, (index,)))

    def _assign(self, word: Word) -> Instr:
        return Instr(_SET, (self._local(word),)) if word in self._uses else Instr(_DROP)

    def _local(self, word: Word) -> int:
        if word not in self._index:
            if self._free[word.type] and word not in self._lasting:
                self._index[word] = self._free[word.type].pop()
            else:
                self._index[word] = len(self.locals)
                self.locals.append(word.type)
        return self._index[word]
