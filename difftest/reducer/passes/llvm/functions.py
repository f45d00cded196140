"""Passes that drop functions or move their boundaries: where they are entered, and what they return."""

from collections.abc import Iterator
from functools import partial

from difftest.ir import llvm
from difftest.ir.llvm import Argument, Call, Function, Instruction, Ret, Substitution, Symbol, Value
from difftest.ir.llvm.values import NO_ATTRIBUTES
from difftest.model import cases
from difftest.reducer.driver import Stride
from difftest.reducer.passes.llvm.control import rename_predecessor
from difftest.reducer.passes.llvm.draft import Draft, Edit, Proposals, View, nothing

_VALUES_TRIED = 3


def _calls_to(view: View, function: Function) -> list[Call]:
    return [it for it in view.places if isinstance(it, Call) and it.callee is function]


def drop_functions(view: View) -> Proposals:
    """A call to one gives what it first gave at run time, or else zero."""

    def drop(function: Function, draft: Draft) -> None:
        for call in _calls_to(view, function):
            seen = view.trace.get(call)
            draft.replace(
                draft.twin(call), llvm.from_bits(call.type, seen[0]) if seen else nothing(call.type)
            )
        draft.replace(draft.twin(function), llvm.NULL)
        draft.drop_symbols([function])

    return view.proposing((partial(drop, function) for function in view.functions), Stride.BOLD)


def drop_unused_symbols(view: View) -> Proposals:
    def drop(symbol: Symbol, draft: Draft) -> None:
        draft.drop_symbols([symbol])

    symbols = [
        *view.module.globals.values(),
        *(it for it in view.module.functions.values() if it.is_declaration),
    ]
    return view.proposing(
        (partial(drop, symbol) for symbol in symbols if symbol not in view.used), Stride.BOLD
    )


def _is_plain(value: Value) -> bool:
    return bool(value.type.bits) and not value.type.scalar.is_pointer


def return_early(view: View) -> Proposals:
    """Makes one value the function's result. The first value that is wrong needs nothing after it."""

    def return_at(place: Instruction, value: Value, draft: Draft) -> None:
        function, block = view.places[place]
        function, block = draft.twin(function), draft.block(block)
        for other in function.blocks:
            if isinstance(other.terminator, Ret):
                draft.set_terminator(other, llvm.Unreachable())
        draft.set_terminator(block, Ret(draft.twin(value)))
        kept = max(len(block.phis), view.places[place][1].instructions.index(place) + (place is value))
        del block.instructions[kept:-1]
        function.result, function.result_attributes = value.type, NO_ATTRIBUTES

    def places() -> Iterator[tuple[Instruction, Value]]:
        for function in view.entries:
            ran = [it for it in function.instructions() if it in view.trace or not view.trace]
            yield from ((it, it) for it in ran if _is_plain(it))
            # A loop's own value is only final after the loop.
            yield from (
                (it, operand)
                for it in ran
                for operand in it.operands
                if isinstance(operand, llvm.Phi)
                and _is_plain(operand)
                and view.places[operand][1] is not view.places[it][1]
                and not isinstance(it, llvm.Phi)
            )

    return view.proposing((partial(return_at, *place) for place in places()), Stride.SINGLE)


def drop_result(view: View) -> Proposals:
    def return_nothing(function: Function, draft: Draft) -> None:
        function = draft.twin(function)
        function.result, function.result_attributes = llvm.VOID, NO_ATTRIBUTES
        for block in function.blocks:
            if isinstance(block.terminator, Ret):
                draft.set_terminator(block, Ret())

    return view.proposing(partial(return_nothing, it) for it in view.entries if it.result is not llvm.VOID)


def drop_result_fields(view: View) -> Proposals:
    """A bug may need two results, and then `return_early` leaves the whole struct that holds them."""

    def return_only(ret: Ret, members: list[Value], draft: Draft) -> None:
        function, block = view.places[ret]
        struct = draft.twin(function).result = llvm.StructType(member.type for member in members)
        whole: Value = llvm.Poison(struct)
        for index, member in enumerate(members):
            whole = llvm.InsertValue(whole, draft.twin(member), [index])
            draft.block(block).instructions.insert(-1, whole)
        draft.set_terminator(draft.block(block), Ret(whole))

    def edits() -> Iterator[Edit]:
        for function in view.entries:
            returns = [block.terminator for block in function.blocks if isinstance(block.terminator, Ret)]
            if len(returns) == 1 and isinstance(function.result, llvm.StructType):
                members = _inserted(returns[0].value)
                fewer = [members[:at] + members[at + 1 :] for at in range(len(members))]
                yield from (partial(return_only, returns[0], kept) for kept in (*fewer, members) if kept)

    return view.proposing(edits(), Stride.SINGLE)


def _inserted(aggregate: Value | None) -> list[Value]:
    members = []
    while isinstance(aggregate, llvm.InsertValue):
        members.append(aggregate.value)
        aggregate = aggregate.aggregate
    return members[::-1]


def use_parameter(view: View) -> Proposals:
    """Passes a value in as an argument. Unlike a constant, it stays hidden from the compiler."""

    def promote(instruction: Instruction, bits: int, draft: Draft) -> None:
        function = draft.twin(view.places[instruction][0])
        function.args.append(Argument(instruction.type))
        draft.replace(draft.twin(instruction), function.args[-1])
        draft.change_arguments(function, lambda args: (*args, bits))

    edits = (
        partial(promote, instruction, bits)
        for function in view.entries
        for instruction in reversed(list(function.instructions()))
        if _is_plain(instruction)
        for bits in view.trace.get(instruction, [])[:_VALUES_TRIED] or [0]
    )
    return view.proposing(edits, Stride.SINGLE)


def drop_parameters(view: View) -> Proposals:
    """Each becomes the constant that was passed, or an earlier parameter."""

    def drop(function: Function, arg: Argument, value: Value, draft: Draft) -> None:
        twin = draft.twin(function)
        if draft.twin(arg) in twin.args:
            at = twin.args.index(draft.twin(arg))
            draft.replace(twin.args.pop(at), draft.twin(value))
            draft.change_arguments(twin, lambda args: args[:at] + args[at + 1 :])
            for call in map(draft.twin, _calls_to(view, function)):
                del call.operands[1 + at : 2 + at]
                call.signature, call.arg_attributes = twin.signature, {}

    def stand_ins(function: Function, arg: Argument) -> list[Value]:
        seen = view.trace.get(arg)
        earlier = [other for other in function.args[: function.args.index(arg)] if other.type is arg.type]
        return [
            llvm.from_bits(arg.type, seen[0]) if seen else nothing(arg.type),
            *(earlier[:1] if arg in view.live else []),
        ]

    functions = (it for it in view.functions if it in view.entries or not it.is_exported)
    return view.proposing(
        partial(drop, it, arg, value) for it in functions for arg in it.args for value in stand_ins(it, arg)
    )


def enter_callee(view: View) -> Proposals:
    """Calls an inner function from outside, with the arguments that it had at run time."""

    def enter(function: Function, draft: Draft) -> None:
        draft.twin(function).linkage, draft.twin(function).convention = "external", ""
        draft.calls = [cases.Call(function.name, tuple(view.trace[arg][0] for arg in function.args))]
        draft.drop_symbols(view.entries)

    ran = (it for it in view.functions if it in view.used and it.entry.instructions[0] in view.trace)
    return view.proposing(
        (partial(enter, it) for it in ran if all(view.trace.get(arg) for arg in it.args)), Stride.SINGLE
    )


def inline(view: View) -> Proposals:
    """A function that is called from one place moves there."""
    only_calls = (calls[0] for function in view.functions if len(calls := _calls_to(view, function)) == 1)
    edits = (partial(_inline, view, call) for call in only_calls if call.callee is not view.places[call][0])
    return view.proposing(edits, Stride.SINGLE)


def _inline(view: View, original: Call, draft: Draft) -> None:
    call, caller, block = (
        draft.twin(original),
        draft.twin(view.places[original][0]),
        draft.block(view.places[original][1]),
    )
    callee = call.callee
    assert isinstance(callee, Function)
    Substitution(dict(zip(callee.args, call.args, strict=False))).apply(callee.instructions())
    after, at, result = caller.add_block(), block.instructions.index(call), llvm.Phi(call.type)
    after.instructions = [*[result] * (call.type is not llvm.VOID), *block.instructions[at + 1 :]]
    rename_predecessor(block, after)
    block.instructions[at:] = [llvm.Br(callee.entry)]
    for inner in callee.blocks:
        if isinstance(last := inner.terminator, Ret):
            result.add_incoming(last.value or nothing(call.type), inner)
            inner.instructions[-1] = llvm.Br(after)
    caller.blocks[-1:-1] = callee.blocks
    draft.replace(call, result)
    draft.drop_symbols([callee])
