"""Passes that drop functions or move their boundaries: where they are entered, and what they return."""

from collections.abc import Iterator
from functools import partial

from difftest.ir.dialect import Builder, Operation, Value, default_context, walk
from difftest.ir.dialect.interpreter.boundary import is_public
from difftest.model.cases import Call
from difftest.reducer.driver import Stride
from difftest.reducer.passes.dialect import flow
from difftest.reducer.passes.dialect.control import replace_by_regions
from difftest.reducer.passes.dialect.draft import (
    Draft,
    Edit,
    Proposals,
    View,
    constant,
    drop_signature_attributes,
    shape_of,
)
from difftest.reducer.passes.dialect.values import erasing, fixing, last_first, replacing

_VALUES_TRIED = 2
_CALLS = ("func.call", "llvm.call")


def _users(view: View, function: Operation) -> list[Operation]:
    return view.users.get(function["sym_name"], [])


def _parameters(function: Operation) -> list[Value]:
    return function.regions[0].entry.arguments


def _only_called(view: View) -> list[Operation]:
    """The functions whose address is not taken, so that their signatures can change with their calls."""
    return [it for it in view.functions if all(user.name in _CALLS for user in _users(view, it))]


def drop_functions(view: View) -> Proposals:
    """A call to one gives what it first gave at run time, or else zero."""

    def drop(function: Operation, draft: Draft) -> None:
        for user in _users(view, function):
            for result in user.results:
                draft.make_constant(draft.value(result), view.first_seen(result))
            draft.erase(draft.operation(user))
        draft.erase(draft.operation(function))

    return view.proposing((partial(drop, function) for function in view.functions), Stride.BOLD)


def drop_unused_symbols(view: View) -> Proposals:
    defined = set(view.functions)
    unused = (it for it, name in view.symbols.items() if name not in view.users and it not in defined)
    return view.proposing(map(erasing, unused), Stride.BOLD)


def return_early(view: View) -> Proposals:
    """Makes one value the function's result. The first value that is wrong needs nothing after it."""

    def return_after(function: Operation, place: Operation, value: Value, draft: Draft) -> None:
        block, result = draft.operation(place).parent, draft.value(value)
        assert block
        for other in flow.exits(draft.operation(function).regions[0]):
            other.operands = [constant(block, value.type)]
        del block.operations[block.operations.index(draft.operation(place)) + 1 :]
        Builder(block).op(f"{function.definition.dialect}.return", result)

    edits = (
        partial(return_after, function, operation, value)
        for function in view.entries
        for block in function.regions[0].blocks
        for operation in block.operations
        if operation in view.ran or function.regions[0].entry.operations[0] not in view.ran
        for value in operation.results
        if shape_of(value.type) or not view.ran
    )
    return view.proposing(edits, Stride.SINGLE)


def drop_results(view: View) -> Proposals:
    """Last first, so that the others keep their positions."""

    def drop(function: Operation, at: int, draft: Draft) -> None:
        for end in flow.exits(draft.operation(function).regions[0]):
            del end.operands[at : at + 1]
        for call in _users(view, function):
            draft.make_constant(draft.value(call.results[at]), view.first_seen(call.results[at]))
            del draft.operation(call).results[at]
            drop_signature_attributes(draft.operation(call))

    return view.proposing(
        partial(drop, function, at)
        for function in _only_called(view)
        for at in reversed(range(len(function["function_type"].results)))
    )


def use_parameter(view: View) -> Proposals:
    """Passes a value in as an argument. Unlike a constant, it stays hidden from the compiler."""

    def promote(function: Operation, value: Value, bits: int, draft: Draft) -> None:
        if not draft.is_replaced(draft.value(value)):
            draft.make_parameter(draft.value(value), draft.operation(function), bits)

    return view.proposing(
        partial(promote, function, value, bits)
        for function in view.entries
        for value in last_first(view, walk(function))
        if shape_of(value.type) or not view.ran
        for bits in view.seen(value)[:_VALUES_TRIED] or [0]
    )


def _dropping(view: View, function: Operation, parameter: Value, stand_in: Edit) -> Edit:
    def drop(draft: Draft) -> None:
        twin, value = draft.operation(function), draft.value(parameter)
        if value in _parameters(twin):
            stand_in(draft)
            for call in map(draft.operation, _users(view, function)):
                del call.operands[_parameters(twin).index(value)]
                drop_signature_attributes(call)
            draft.drop_parameter(twin, value)

    return drop


def drop_unused_parameters(view: View) -> Proposals:
    edits = (
        _dropping(view, function, parameter, fixing(parameter))
        for function in _only_called(view)
        for parameter in _parameters(function)
        if parameter not in view.used
    )
    return view.proposing(edits, Stride.BOLD)


def drop_parameters(view: View) -> Proposals:
    """Each becomes an earlier parameter, or the constant that was passed."""

    def edits(function: Operation) -> Iterator[Edit]:
        first_of_type: dict[object, Value] = {}
        for parameter in _parameters(function):
            if not is_public(function):
                yield _dropping(view, function, parameter, fixing(parameter, view.first_seen(parameter)))
            if (first := first_of_type.setdefault(parameter.type, parameter)) is not parameter:
                yield _dropping(view, function, parameter, replacing(parameter, first))

    return view.proposing(edit for function in _only_called(view) for edit in edits(function))


def enter_callee(view: View) -> Proposals:
    """Calls an inner function from outside, with the arguments that it had at run time."""

    def enter(function: Operation, draft: Draft) -> None:
        for name in ("sym_visibility", "linkage", "CConv"):
            draft.operation(function).properties.pop(name, None)
        draft.calls = [Call(function["sym_name"], tuple(map(view.first_seen, _parameters(function))))]
        for entry in view.entries:
            draft.erase(draft.operation(entry))

    ran = (it for it in view.functions if _users(view, it) and not view.ran.isdisjoint(walk(it)))
    edits = (partial(enter, it) for it in ran if all(map(view.seen, _parameters(it))))
    return view.proposing(edits, Stride.SINGLE)


def call_directly(view: View) -> Proposals:
    """Where the callee is a value that names one function."""

    def redirect(call: Operation, callee: str, draft: Draft) -> None:
        twin = draft.operation(call)
        twin.definition = default_context().operations[f"{call.definition.dialect}.call"]
        twin.properties["callee"] = callee
        del twin.operands[0]

    return view.proposing(
        partial(redirect, call, source[name])
        for call in view.code
        if call.name == "func.call_indirect" or (call.name == "llvm.call" and not call["callee"])
        if isinstance(source := call.operands[0].owner, Operation)
        for name in flow.symbol_properties(source)
    )


def inline(view: View) -> Proposals:
    """A function that is called from one place moves there."""

    def move(function: Operation, call: Operation, draft: Draft) -> None:
        replace_by_regions(draft.operation(call), draft.operation(function).regions, draft)
        draft.erase(draft.operation(function))

    called = ((it, _users(view, it)) for it in _only_called(view))
    edits = (
        partial(move, it, calls[0]) for it, calls in called if len(calls) == 1 and calls[0] not in walk(it)
    )
    return view.proposing(edits, Stride.SINGLE)
