"""Passes that make a small case easier to read, and that make duplicates look alike."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from difftest.ir.language import language
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import wrap
from difftest.ir.ssa.view import Operation, Type
from difftest.model.values import Kind
from difftest.reducer.driver import Stride
from difftest.reducer.passes.arguments import simpler_values
from difftest.reducer.passes.ssa.proposals import Edit, Editor, View, edit, proposes

_LANES_TRIED = 8
_NARROW_WIDTHS = (8, 32)


@proposes(Stride.BOLD)
def drop_flags(view: View) -> Iterator[Edit]:
    def drop(_: Editor, operation: Operation, flag: str) -> None:
        operation.flags -= {flag}

    return (edit(drop, operation, flag) for operation in view.places for flag in sorted(operation.flags))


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
    types = [it.type for it in view.values] + [it.type for each in view.places for it in view.literals(each)]
    shapes = {type_: shape for type_ in dict.fromkeys(types) if (shape := view.shape(type_))}

    def to_lane(count: int, lane: int, editor: Editor) -> None:
        scalars = {old: view.element_type(old) for old, it in shapes.items() if it.lanes == count}
        editor.retype(scalars, lambda old, bits: lanes.extract(bits, shapes[old].lane_bits, lane))

    def to_width(old: Type, width: int, editor: Editor) -> None:
        editor.retype({old: view.scalar_type(Kind.INT, width)}, lambda _, bits: wrap(bits, width))

    for type_, shape in shapes.items():
        if shape.lanes:
            yield from (partial(to_lane, shape.lanes, lane) for lane in range(min(shape.lanes, _LANES_TRIED)))
        elif shape.kind is Kind.INT:
            yield from (partial(to_width, type_, width) for width in _NARROW_WIDTHS if width < shape.bits)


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
        editor.calls = [replace(it, function=names.get(it.function, it.function)) for it in editor.calls]

    yield rename
