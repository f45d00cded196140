"""The traits of a program in either SSA IR."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from difftest.ir.dissection import (
    INTEGER_WIDTHS,
    MIRRORED,
    OPPOSITE,
    Alternative,
    Dissection,
    Edit,
    Part,
    Retyping,
    integer_word,
    lanes_word,
    number_part,
    resized,
    retypings_of,
)
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import signed
from difftest.ir.ssa.editor import Editor
from difftest.ir.ssa.view import Operation, Symbol, Type, View
from difftest.model.cases import Case, Program
from difftest.model.values import Kind, Shape

_PLUMBING = (  # the last words of operators' names
    *("ret", "return", "yield", "br", "unreachable", "call", "extractvalue", "insertvalue"),
    *("alloca", "alloc", "get_global", "addressof"),
)
_MASK_LANE_BITS = 8


class SsaDissection(Dissection[Program]):
    """Parts are read from the original, so the copy is made only once something changes."""

    address_type: Type  # what an integer may become, beside other integers

    def __init__(self, view: View[Program]) -> None:
        self._view = view
        symbols = set(view.symbols)
        self.parts = [part for function in view.functions for part in self._attributes(function)]
        for operation, (function, _) in view.places.items():
            if function and operation not in symbols:
                self.parts += self._parts_of(function, operation)

    @cached_property
    def _editor(self) -> Editor[Program]:
        return self._view.editor(self._view)

    def _edit(self, change: Callable[..., None], *nodes: object) -> Callable[..., None]:
        """`change` will get the editor, the twins of these nodes, and any further arguments."""
        return lambda *further: change(self._editor, *map(self._editor.twin, nodes), *further)

    def finished(self) -> Case[Program]:
        return self._editor.finished()

    def _parts_of(self, function: Symbol, it: Operation) -> Iterator[Part]:
        view, edit = self._view, self._edit
        if not view.is_constant(it):
            operator = view.operator(it)
            trait = self._trait(it, operator, view.variant(it).word)
            is_plumbing = operator.rpartition(".")[2] in _PLUMBING
            remove = (
                None if it is view.places[it].block.terminator else edit(_remove, it, it in view.incoming)
            )
            yield Part(trait, operator, is_plumbing, partial(self._alternatives, it), remove)
        yield from (
            Part(f"flag {flag}", remove=edit(Editor.drop_flag, it, flag)) for flag in sorted(it.flags)
        )
        yield from self._attributes(it)
        for position, type_, shape, bits in view.literals(it):
            hide = edit(_hide, function, it, position, type_, bits)
            yield number_part(
                "literal", shape, bits, edit(view.editor.set_literal, it, position, type_), hide
            )
        if mask := view.mask(it):
            shape = Shape(Kind.INT, _MASK_LANE_BITS, len(mask))
            yield number_part("mask", shape, lanes.join(mask, _MASK_LANE_BITS), edit(_set_mask, it))

    def _alternatives(self, it: Operation) -> Iterator[Alternative]:
        view, edit = self._view, self._edit
        operator, (word, choices) = view.operator(it), view.variant(it)
        for new in sorted(choices, key=lambda each: each != MIRRORED.get(word)):
            yield Alternative(self._trait(it, operator, new), operator, edit(_set_variant, it, new))
        for new in view.interchangeable(it):
            yield Alternative(self._trait(it, new, word), new, edit(view.editor.set_operator, it, new))

    def _trait(self, it: Operation, operator: str, variant: str) -> str:
        types = (
            f"{lanes_word(self._lanes(each))} {self._element_word(each)}" for each in self._telling_types(it)
        )
        return " ".join(filter(None, [operator, variant, *types]))

    def _element_word(self, type_: Type) -> str:
        element = self._view.element_type(type_)
        shape = None if element is self.address_type else self._view.shape(element)
        return integer_word(shape.bits) if shape and shape.kind is Kind.INT else str(element)

    def retypings(self) -> Sequence[Edit]:
        return [partial(self._retype, it) for it in retypings_of(self._elements(), self._other_elements)]

    def _elements(self) -> list[tuple[Type, int | None]]:
        """Each with a number of lanes in which the program has it."""
        view = self._view
        return [(view.element_type(type_), shape.lanes) for type_, shape in view.number_types.items()]

    def _retype(self, retyping: Retyping[Type]) -> None:
        def convert(old: Type, bits: int) -> int:
            new = self._view.shape(self._retyped(retyping, old))
            return resized(bits, self._view.number_types[old], new) if new else 0

        self._editor.retype(partial(self._retyped, retyping), convert)

    def _retyped(self, retyping: Retyping[Type], old: Type) -> Type:
        shape = self._view.shape(old)
        return self._with_lanes(*retyping(self._view.element_type(old), shape.lanes)) if shape else old

    def _other_elements(self, element: Type) -> list[Type]:
        if (shape := self._view.shape(element)) and shape.is_float:
            return [self._view.scalar_type(Kind.FLOAT, width) for width in FORMAT_OF_WIDTH]
        return [*(self._view.scalar_type(Kind.INT, width) for width in INTEGER_WIDTHS), self.address_type]

    def _attributes(self, node: Symbol | Operation) -> Iterable[Part]:
        return ()

    @abstractmethod
    def _telling_types(self, it: Operation) -> Iterable[Type]:
        """The type that it works on, and that of its result where that is free to differ."""

    @abstractmethod
    def _lanes(self, type_: Type) -> int | None: ...

    @abstractmethod
    def _with_lanes(self, element: Type, count: int | None) -> Type: ...


def _remove(editor: Editor[Any], it: Operation, is_phi: bool) -> None:
    """An operand of the same type stands in for a result, or else zero."""
    for result in editor.view.results(it):
        for operand in () if is_phi else (each for each in it.operands if each.type is result.type):
            editor.replace(result, operand)
    editor.erase(it)


def _hide(
    editor: Editor[Any], function: Symbol, it: Operation, position: int, type_: Type, bits: int
) -> None:
    editor.replace_literal(it, position, editor.add_parameter(function, type_, bits))


def _set_mask(editor: Editor[Any], it: Operation, bits: int) -> None:
    mask = lanes.split(bits, _MASK_LANE_BITS, len(editor.view.mask(it)))
    editor.set_mask(it, [signed(lane, _MASK_LANE_BITS) for lane in mask])


def _set_variant(editor: Editor[Any], it: Operation, word: str) -> None:
    """Where it can, the program goes on meaning the same."""
    old = editor.view.variant(it).word
    opposite = old[:-2] + OPPOSITE.get(old[-2:], "")
    if word in (opposite, MIRRORED.get(opposite)) and editor.swap_arms(it):
        old = opposite
    if word == MIRRORED.get(old):
        it.operands.reverse()
    editor.set_variant(it, word)
