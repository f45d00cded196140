"""Passes that make a small case easier to read, and that make duplicates look alike."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from difftest.ir.language import language
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import wrap
from difftest.ir.ssa.view import Type
from difftest.model.values import Kind
from difftest.reducer.driver import Stride
from difftest.reducer.passes.arguments import simpler_values
from difftest.reducer.passes.ssa.proposals import Edit, Editor, View, edit, proposes, together

_LANES_TRIED = 8
_NARROW_WIDTHS = (8, 32)


@proposes(Stride.BOLD)
def drop_flags(view: View) -> Iterator[Edit]:
    return (edit(Editor.drop_flag, it, flag) for it in view.places for flag in sorted(it.flags))


@proposes(Stride.SINGLE)
def simplify_constants(view: View) -> Iterator[Edit]:
    for operation in view.places:
        for position, type_, shape, bits in view.literals(operation):
            for simpler in simpler_values(bits, shape):
                yield edit(view.editor.set_literal, operation, position, type_, simpler)


@proposes(Stride.SINGLE)
def use_similar_operator(view: View) -> Iterator[Edit]:
    for operation in view.statements:
        for name in language(view.case.ir).similar_operators(view.operator(operation)):
            yield edit(view.editor.set_operator, operation, name)


@proposes(Stride.SINGLE)
def narrow_types(view: View) -> Iterator[Edit]:
    """Everywhere at once: vectors to one of their lanes, or one integer width to a smaller one."""

    def to_lane(count: int, lane: int, editor: Editor) -> None:
        def scalar(old: Type) -> Type:
            return view.element_type(old) if (shape := view.shape(old)) and shape.lanes == count else old

        editor.retype(scalar, lambda old, bits: lanes.extract(bits, view.number_types[old].lane_bits, lane))

    def to_width(wide: Type, width: int, editor: Editor) -> None:
        narrow = view.scalar_type(Kind.INT, width)
        editor.retype(lambda old: narrow if old is wide else old, lambda _, bits: wrap(bits, width))

    def drop_idle_conversions(editor: Editor) -> None:
        for it in view.statements:
            if len(it.operands) == len(view.results(it)) == 1:
                old, source = view.results(it)[0], editor.twin(it).operands[0]
                converts = old.type is not it.operands[0].type and old not in view.incoming
                if converts and editor.twin(old).type is source.type:
                    editor.replace(editor.twin(old), source)

    for type_, shape in view.number_types.items():
        edits = [
            partial(to_lane, shape.lanes or 0, lane) for lane in range(min(shape.lanes or 0, _LANES_TRIED))
        ]
        if shape.kind is Kind.INT and not shape.lanes:
            edits += [partial(to_width, type_, width) for width in _NARROW_WIDTHS if width < shape.bits]
        yield from (together(narrowing, drop_idle_conversions) for narrowing in edits)


@proposes()
def rename_symbols(view: View) -> Iterator[Edit]:
    functions = [it for it in view.functions if view.name(it) != "main"]
    names = {
        view.name(symbol): f"{letter}{number or ''}"
        for letter, symbols in (("f", functions), ("g", filter(view.is_variable, view.symbols)))
        for number, symbol in enumerate(symbols)
    }

    def rename(editor: Editor) -> None:
        editor.rename_symbols(names)
        editor.calls = [
            replace(
                it, function=names.get(it.function, it.function), world=it.world and it.world.renamed(names)
            )
            for it in editor.calls
        ]

    yield rename
