"""Passes that drop operations, or put something plainer in the place of a value."""

from collections import defaultdict
from collections.abc import Iterator

from difftest.ir.ssa.view import Access, Symbol, Type, Value
from difftest.reducer.driver import Stride
from difftest.reducer.passes.ssa.proposals import Edit, Editor, View, edit, proposes

VALUES_TRIED = 2


def last_first(view: View) -> list[tuple[Value, Symbol]]:
    """The used results and block arguments, with their functions. A late value takes the most with it."""
    values = []
    for operation, (function, block) in view.places.items():
        if view.operations(block)[0] is operation:
            values += [(it, function) for it in view.arguments(block) if it in view.incoming]
        values += [(result, function) for result in view.results(operation)]
    return [(value, function) for value, function in reversed(values) if value in view.used]


def _computed(view: View) -> list[Value]:
    """Last first."""
    constants = {value for it in filter(view.is_constant, view.statements) for value in view.results(it)}
    return [value for value, _ in last_first(view) if value not in constants]


@proposes(Stride.BOLD)
def drop_effects(view: View) -> Iterator[Edit]:
    """Stores, calls, and whatever else is there although nothing needs its values."""
    yield from (edit(Editor.make_constant, value) for value in view.incoming if value not in view.live)
    for operation in reversed(view.statements):
        if not any(result in view.live and result in view.used for result in view.results(operation)):
            yield edit(Editor.erase, operation)


@proposes()
def use_constant(view: View) -> Iterator[Edit]:
    """Replaces a value by one that it had at run time, or else by zero."""
    for value in _computed(view):
        for bits in view.seen(value)[:VALUES_TRIED] or [0]:
            yield edit(Editor.make_constant, value, bits)


@proposes()
def use_zero(view: View) -> Iterator[Edit]:
    return (edit(Editor.make_constant, value) for value in _computed(view))


@proposes()
def use_operand(view: View) -> Iterator[Edit]:
    """Replaces a value by one that it is computed from."""
    for value, _ in last_first(view):
        near = view.inputs(value)
        for source in dict.fromkeys([*near, *(far for it in near for far in view.inputs(it))]):
            if source.type is value.type and source is not value:
                yield edit(Editor.replace, value, source)


@proposes(Stride.SINGLE)
def use_earlier_value(view: View) -> list[Edit]:
    """Replaces a value by an argument, or by a value before it in its block."""
    edits = []
    for block in view.blocks:
        earlier: dict[Type, list[Value]] = defaultdict(list)
        for argument in view.arguments(block):
            earlier[argument.type].append(argument)
        for value in (result for it in view.operations(block) for result in view.results(it)):
            edits += [edit(Editor.replace, value, other) for other in earlier[value.type][-VALUES_TRIED:]]
            earlier[value.type].append(value)
    return edits[::-1]


@proposes()
def forward_stores(view: View) -> Iterator[Edit]:
    """Replaces a load by the last values before it that were stored in its place, or that were the same."""
    stores: dict[tuple[Symbol, Type], list[Access]] = defaultdict(list)
    for operation, place in view.places.items():
        if not (access := view.access(operation)):
            continue
        earlier, seen = stores[place.function, access.value.type], view.seen(access.value)
        if access.is_store:
            earlier.append(access)
        else:
            fitting = [
                it for it in earlier if it.address is access.address or (seen and seen == view.seen(it.value))
            ]
            yield from (edit(Editor.replace, access.value, it.value) for it in fitting[::-1][:VALUES_TRIED])
