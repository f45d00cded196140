"""Edits of the operations of either SSA IR."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import combinations
from typing import Generic

from difftest.generators.mutation.mutator import Draws, Mutator
from difftest.ir.ssa.editor import Editor
from difftest.ir.ssa.view import Operation, Value, View
from difftest.model.cases import Program
from difftest.model.values import Literal

OFTEN_UNDEFINED = ("div", "rem", "shl", "shr")  # parts of operators' names


class SsaMutator(Mutator[Program, Operation]):
    has_undefined_behaviour = True

    def __init__(self, view: View[Program], mutation_class: "type[SsaMutation[Program]]") -> None:
        self._view, self._mutation_class = view, mutation_class
        self.case, symbols = view.case, set(view.symbols)
        self.sites = [it for it in view.places if it not in symbols]
        self.sites_run = [it for it in self.sites if it in view.trace.ran]
        self.literals = [
            Literal(shape, bits)
            for it in view.values
            if (shape := view.shape(it.type))
            for bits in view.seen(it)
        ]
        self.literals += [Literal(it.shape, it.bits) for site in self.sites for it in view.literals(site)]

    def edited(self, sites: Iterable[Operation], count: int, draws: Draws) -> Program:
        editor = self._view.editor(self._view)
        for site in sites:
            place = editor.twin(self._view.places[site].block)
            if editor.twin(site) not in self._view.operations(place):  # an earlier edit has taken it out
                continue
            if not (count := count - self._mutation_class(editor, site, draws).make()):
                break
        return editor.module


class SsaMutation(ABC, Generic[Program]):
    """Of one operation. Each kind of edit changes the editor's copy, and says whether it could."""

    def __init__(self, editor: Editor[Program], original: Operation, draws: Draws) -> None:
        view = self.view = editor.view
        self.editor, self.draws, self.choices = editor, draws, draws.choices
        self.it, self.block = editor.twin(original), editor.twin(view.places[original].block)
        self.arguments = list(map(editor.twin, view.arguments(view.places[original].block)))
        self.fixed = self.fixed_operands()
        operands = [] if original in view.incoming else self.it.operands  # a phi's belong to other blocks
        self.numbers = [at for at, it in enumerate(operands) if view.shape(it.type) and at not in self.fixed]

    def make(self) -> bool:
        edits = [(self.operator, 6), (self.detail, 6), (self.literal, 6), (self.flag, 2)]
        edits += [(self.swap, 2), (self.reuse, 2), (self.wrap, 3)] if self.numbers else []
        return bool(self.draws.first_that_applies([*edits, *self.further_edits()]))

    def further_edits(self) -> list[tuple[Callable[[], bool], int]]:
        """The IR's own, with their weights."""
        return []

    def operator(self) -> bool:
        names = self.view.interchangeable(self.it) if self.view.results(self.it) else ()
        name = self.draws.other(filter(self.is_allowed, names), self.view.operator(self.it))
        if name:
            self.editor.set_operator(self.it, name)
        return bool(name)

    def detail(self) -> bool:
        """Changes a predicate, a lane of a mask, or the order of a branch's targets."""
        it, variant = self.it, self.view.variant(self.it)
        if word := self.draws.other(variant.choices, variant.word):
            self.editor.set_variant(it, word)
        elif mask := list(self.view.mask(it)):
            count = sum(shape.lanes or 1 for each in it.operands if (shape := self.view.shape(each.type)))
            mask[self.choices.below(len(mask))] = self.choices.below(count or 1)
            self.editor.set_mask(it, mask)
        elif it is self.block.terminator and len(self.block.successors) == 2:
            it.successors.reverse()
        else:
            return False
        return True

    def literal(self) -> bool:
        old = self.draws.other(it for it in self.view.literals(self.it) if it.position not in self.fixed)
        if old:
            self.editor.set_literal(
                self.it, old.position, old.type, self.draws.other_bits(old.shape, old.bits)
            )
        return bool(old)

    def flag(self) -> bool:
        flag = self.draws.other(self.possible_flags())
        self.it.flags ^= {flag} if flag else set()
        return bool(flag)

    def swap(self) -> bool:
        operands = self.it.operands
        pair = self.draws.other(
            (a, b) for a, b in combinations(self.numbers, 2) if operands[a].type is operands[b].type
        )
        if pair:
            a, b = pair
            operands[a], operands[b] = operands[b], operands[a]
        return bool(pair)

    def reuse(self) -> bool:
        at = self.choices.pick(self.numbers)
        self.it.operands[at] = self.value_like(self.it.operands[at])
        return True

    def wrap(self) -> bool:
        """Puts an operand through a further operation."""
        at = self.choices.pick(self.numbers)
        wrapped = self.operation_on(self.it.operands[at])
        self.it.operands[at] = wrapped or self.it.operands[at]
        return bool(wrapped)

    def value_like(self, old: Value) -> Value:
        """Another of its type that can be used here."""
        earlier = self.view.operations(self.block)[: self.position()]
        known = [
            *self.arguments,
            *(value for it in earlier for value in self.view.results(it)),
            *self.it.operands,
        ]
        found = self.draws.other((it for it in known if it.type is old.type), old)
        if found and self.choices.chance(0.6):
            return found
        shape = self.view.shape(old.type)
        assert shape
        return self.editor.constant(old.type, self.draws.pool.draw(shape), near=self.it)

    def position(self) -> int:
        return self.view.operations(self.block).index(self.it)

    def fixed_operands(self) -> Collection[int]:
        """The positions of those that cannot be just any value."""
        return ()

    @abstractmethod
    def is_allowed(self, operator: str) -> bool:
        """By the profile."""

    @abstractmethod
    def possible_flags(self) -> Sequence[str]: ...

    @abstractmethod
    def operation_on(self, value: Value) -> Value | None:
        """Inserts one that is seldom undefined, and gives its result, which has the value's type."""
