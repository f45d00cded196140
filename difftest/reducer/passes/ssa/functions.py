"""Passes that drop functions or move their boundaries: where they are entered, and what they return."""

from collections.abc import Iterator
from itertools import pairwise

from difftest.ir.ssa.view import Block, Operation, Symbol, Value
from difftest.model.cases import Call
from difftest.reducer.driver import Stride
from difftest.reducer.passes.ssa.proposals import Edit, Editor, View, edit, proposes, together
from difftest.reducer.passes.ssa.values import VALUES_TRIED, last_first


def _as_first_seen(view: View, value: Value) -> Edit:
    return edit(Editor.make_constant, value, view.first_seen(value))


def _can_cross_boundary(view: View, value: Value) -> bool:
    """Where nothing runs, no call needs to pass or read it."""
    return view.is_passed(value.type) or not view.trace.ran


@proposes(Stride.BOLD)
def drop_functions(view: View) -> Iterator[Edit]:
    """A call to one gives what it first gave at run time, or else zero."""
    for function, calls in view.calls.items():
        fixes = [_as_first_seen(view, result) for call in calls for result in view.results(call)]
        erasures = [edit(Editor.erase, call) for call in calls]
        yield together(*fixes, *erasures, edit(view.editor.drop_symbol, function))


@proposes(Stride.BOLD)
def drop_unused_symbols(view: View) -> Iterator[Edit]:
    for symbol in view.symbols:
        if view.name(symbol) not in view.used_symbols and symbol not in view.calls:
            yield edit(view.editor.drop_symbol, symbol)


@proposes(Stride.SINGLE)
def return_early(view: View) -> Iterator[Edit]:
    """Makes one value the function's result. The first value that is wrong needs nothing after it."""

    def exits(blocks: list[Block]) -> Iterator[tuple[Block, Operation, Value]]:
        for block in blocks:
            for operation, following in pairwise(view.operations(block)):
                yield from ((block, following, result) for result in view.results(operation))
        # A loop's own value is only final after the loop.
        for block in blocks:
            own = set(view.values_in(block))
            for user in (it for it in view.operations(block) if it not in view.incoming):
                yield from (
                    (block, user, it) for it in user.operands if it in view.incoming and it not in own
                )

    for function in view.entries:
        body = view.body(function)
        for block, operation, value in exits([*filter(view.has_run, body)] or [*body]):
            if _can_cross_boundary(view, value):
                yield edit(view.editor.return_before, function, block, operation, value)


@proposes()
def drop_results(view: View) -> Iterator[Edit]:
    """Last first, so that the others keep their positions."""

    def drop(editor: Editor, function: Symbol, at: int, *calls: Operation) -> None:
        for end in view.returns(function):
            del end.operands[at : at + 1]
        for call in calls:
            editor.drop_call_result(call, at)

    for function, calls in view.calls.items():
        for at in reversed(range(max((len(end.operands) for end in view.returns(function)), default=0))):
            fixes = [
                _as_first_seen(view, result) for call in calls for result in view.results(call)[at : at + 1]
            ]
            yield together(*fixes, edit(drop, function, at, *calls))


@proposes()
def use_parameter(view: View) -> Iterator[Edit]:
    """Passes a value in as an argument. Unlike a constant, it stays hidden from the compiler."""
    entries = set(view.entries)
    for value, function in last_first(view):
        if function in entries and _can_cross_boundary(view, value):
            for bits in view.seen(value)[:VALUES_TRIED] or [0]:
                yield edit(Editor.make_parameter, value, function, bits)


def _dropping(view: View, function: Symbol, parameter: Value, stand_in: Edit) -> Edit:
    def drop(editor: Editor, function: Symbol, parameter: Value, *calls: Operation) -> None:
        if parameter in view.parameters(function):
            stand_in(editor)
            editor.drop_parameter(function, parameter, calls)

    return edit(drop, function, parameter, *view.calls[function])


@proposes(Stride.BOLD)
def drop_unused_parameters(view: View) -> Iterator[Edit]:
    for function in view.functions:
        for parameter in view.parameters(function):
            if parameter not in view.used:
                yield _dropping(view, function, parameter, together())


@proposes()
def drop_parameters(view: View) -> Iterator[Edit]:
    """Each becomes the constant that was passed, or an earlier parameter."""
    for function in view.functions:
        first_of_type: dict[object, Value] = {}
        for parameter in view.parameters(function):
            yield _dropping(view, function, parameter, _as_first_seen(view, parameter))
            if (first := first_of_type.setdefault(parameter.type, parameter)) is not parameter:
                yield _dropping(view, function, parameter, edit(Editor.replace, parameter, first))


def _entering(view: View, function: Symbol, args: tuple[int, ...]) -> Edit:
    """One call to it takes the place of the case's calls, and of the other entries."""

    def enter(editor: Editor, twin: Symbol) -> None:
        editor.export(twin)
        editor.calls = [Call(view.name(twin), args, world=view.case.world)]
        for entry in view.entries:
            if entry is not function:
                editor.drop_symbol(editor.twin(entry))

    return edit(enter, function)


@proposes(Stride.SINGLE)
def enter_callee(view: View) -> Iterator[Edit]:
    """Calls an inner function from outside, with the arguments that it had at run time."""
    for function in view.functions:
        parameters = view.parameters(function)
        is_inner = view.name(function) in view.used_symbols
        if is_inner and view.has_run(view.body(function)[0]) and all(map(view.seen, parameters)):
            yield _entering(view, function, tuple(map(view.first_seen, parameters)))


@proposes(Stride.SINGLE)
def enter_uncalled(view: View) -> Iterator[Edit]:
    """Calls another entry, with zeros, so that a function need not stay only to be the one that is called."""
    called = {call.function for call in view.case.calls}
    for function in view.entries if called else ():
        if view.name(function) not in called:
            count = sum(view.leaf_count(it.type) for it in view.parameters(function))
            yield _entering(view, function, (0,) * count)


@proposes(Stride.SINGLE)
def inline(view: View) -> Iterator[Edit]:
    """A function that is called from one place moves there."""
    for function, calls in view.calls.items():
        if len(calls) == 1 and (place := view.places[calls[0]]).function is not function:
            yield edit(view.editor.inline, function, calls[0], *place)
