"""Passes that make symbols, and the types of what is in memory, plainer."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from string import ascii_letters
from typing import TypeVar

from difftest.ir import llvm
from difftest.ir.llvm import Function, Value
from difftest.ir.llvm.attributes import NO_ATTRIBUTES
from difftest.ir.llvm.editing import constants_in, own_constants
from difftest.ir.llvm.module import LINKER_LISTS, callee_name
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.model.world import Answer, Read, Write
from difftest.reducer.driver import Stride
from difftest.reducer.passes.llvm.extras import set_field
from difftest.reducer.passes.ssa.proposals import Edit, Editor, edit, proposes, together

_STRING_LENGTHS = (4, 8, 16, 24, 32, 48, 64, 128, 256)
_Access = TypeVar("_Access", Read, Write)


@proposes(Stride.BOLD)
def simplify_symbols(view: LlvmView) -> Iterator[Edit]:
    """An alias becomes what it stands for, `llvm.used` goes, and a linkage becomes a plain one."""

    def dissolve(editor: Editor, symbol: llvm.Symbol) -> None:
        for named in constants_in(own_constants(symbol)):
            if isinstance(named, llvm.Symbol):
                named.linkage = "external"  # or it would go with its last use
        if isinstance(symbol, llvm.Alias):
            editor.replace(symbol, symbol.aliasee)
        editor.drop_symbol(symbol)

    for symbol in view.symbols:
        if isinstance(symbol, llvm.Alias) or symbol.name in LINKER_LISTS:
            yield edit(dissolve, symbol)
        elif symbol.linkage not in ("external", "internal", "private", "appending"):
            is_external = symbol.is_public or symbol.is_declaration
            yield edit(set_field, symbol, "linkage", "external" if is_external else "internal")


def _edit_answers(editor: Editor, function: Function, change: Callable[[Answer], Answer]) -> None:
    for at, call in enumerate(editor.calls):
        if world := call.world:
            answers = tuple(change(it) if it.function == function.name else it for it in world.answers)
            editor.calls[at] = replace(call, world=replace(world, answers=answers))


def _without_argument(position: int, leaves: range, answer: Answer) -> Answer:
    def moved(accesses: tuple[_Access, ...]) -> tuple[_Access, ...]:
        return tuple(
            it._replace(place=place._replace(base=place.base - (place.is_argument and place.base > position)))
            for it in accesses
            if not (place := it.place).is_argument or place.base != position
        )

    returned = answer.returned_argument
    return replace(
        answer,
        key=answer.key and answer.key[: leaves.start] + answer.key[leaves.stop :],
        reads=moved(answer.reads),
        writes=moved(answer.writes),
        returned_argument=None
        if returned is None or returned == position
        else returned - (returned > position),
    )


@proposes()
def simplify_interfaces(view: LlvmView) -> Iterator[Edit]:
    """A declared function loses parameters and its result, and any function its `...`."""

    def retype(editor: Editor, function: Function, change: Edit, *calls: llvm.Call) -> None:
        change(editor)
        for call in calls:
            call.signature = function.signature

    def drop_parameter(editor: Editor, function: Function, arg: llvm.Argument, *calls: llvm.Call) -> None:
        position = function.args.index(arg)
        first = sum(it.type.leaf_count for it in function.args[:position])
        leaves = range(first, first + arg.type.leaf_count)
        _edit_answers(editor, function, partial(_without_argument, position, leaves))
        editor.drop_parameter(function, arg, calls)

    def drop_result(editor: Editor, function: Function, *calls: llvm.Call) -> None:
        function.result, function.result_attributes = llvm.VOID, NO_ATTRIBUTES
        _edit_answers(editor, function, partial(replace, results=(), returned_argument=None))
        for call in calls:
            editor.drop_call_result(call, 0)

    calls_of = defaultdict(list)
    for call in view.possible_calls():
        calls_of[callee_name(call)].append(call)
    for name, function in view.case.program.functions.items():
        calls, changes = calls_of[name], [edit(set_field, function, "variadic", False)] * function.variadic
        if function.is_declaration and not function.is_host and not intrinsic_name(name):
            changes += [edit(drop_parameter, function, arg, *calls) for arg in function.args]
            if function.result is not llvm.VOID and view.used.isdisjoint(calls):
                changes.append(edit(drop_result, function, *calls))
        yield from (edit(retype, function, change, *calls) for change in changes)


@proposes(Stride.BOLD)
def use_bytes(view: LlvmView) -> Iterator[Edit]:
    """Memory is sized and stepped through in bytes, so that the definitions of structs can go."""
    module = view.case.program

    def as_bytes(type: llvm.Type) -> llvm.Type:
        return llvm.ArrayType(llvm.I8, type.layout(module.target).stride)

    def step_by(_: Editor, gep: llvm.GetElementPtr, index: Value) -> None:
        gep.source, gep.operands[1:] = llvm.I8, [index]

    for it in view.places:
        if isinstance(it, llvm.Alloca) and it.allocated.is_aggregate:
            yield edit(set_field, it, "allocated", as_bytes(it.allocated))
        elif isinstance(it, llvm.GetElementPtr) and it.source.is_aggregate:
            terms = it.terms(module.target)
            if all(isinstance(index, llvm.ScalarConstant) for index in it.indices):
                offset = sum(
                    size * (index.signed if isinstance(index, llvm.ScalarConstant) else 1)
                    for index, size in terms
                )
                yield edit(step_by, it, llvm.const(llvm.I64, offset))
    for variable in filter(view.is_variable, module.globals.values()):
        if variable.content.is_aggregate and not isinstance(
            variable.initializer, llvm.AggregateConstant | llvm.BytesConstant
        ):
            content = as_bytes(variable.content)
            initializer = variable.initializer and llvm.zero(content)
            yield together(
                edit(set_field, variable, "content", content),
                edit(set_field, variable, "initializer", initializer),
            )


@proposes(Stride.BOLD)
def use_null(view: LlvmView) -> Iterator[Edit]:
    """In place of a global whose address is only passed around."""
    variables = (it for it in view.case.program.globals.values() if it.name in view.used_symbols)
    return (edit(view.editor.drop_symbol, variable) for variable in variables)


@proposes(Stride.BOLD)
def zero_globals(view: LlvmView) -> Iterator[Edit]:
    for variable in view.case.program.globals.values():
        if variable.initializer:
            yield edit(set_field, variable, "initializer", llvm.zero(variable.content))


@proposes(Stride.SINGLE)
def shorten_globals(view: LlvmView) -> Iterator[Edit]:
    """One whose contents matter becomes a string of different letters, as short as will do."""
    module = view.case.program
    for variable in module.globals.values():
        if isinstance(variable.initializer, llvm.AggregateConstant | llvm.BytesConstant):
            size = variable.content.layout(module.target).stride
            for length in (it for it in (*_STRING_LENGTHS, size) if it <= min(size, _STRING_LENGTHS[-1])):
                content = llvm.ArrayType(llvm.I8, length)
                letters = llvm.BytesConstant(content, bytes(islice(cycle(ascii_letters.encode()), length)))
                yield together(
                    edit(set_field, variable, "content", content),
                    edit(set_field, variable, "initializer", letters),
                )
