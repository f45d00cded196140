"""Passes that drop instructions, or put something plainer in the place of a value."""

from collections.abc import Iterator
from functools import partial

from difftest.ir import llvm
from difftest.ir.llvm import Instruction, Terminator, Value
from difftest.reducer.driver import Stride
from difftest.reducer.passes.llvm.draft import Draft, Edit, Proposals, View, has_effect, nothing

_VALUES_TRIED = 2
_EARLIER_VALUES_TRIED = 2


def replacing(old: Value, new: Value) -> Edit:
    return lambda draft: draft.replace(draft.twin(old), draft.twin(new))


def _last_first(view: View) -> list[Instruction]:
    """A late value takes the most with it."""
    return [instruction for instruction in reversed(view.places) if not isinstance(instruction, Terminator)]


def drop_effects(view: View) -> Proposals:
    """Stores, calls, and whatever else is there although nothing uses its value."""
    used = {
        operand
        for instruction in view.places
        for operand in instruction.operands
        if isinstance(operand, Instruction)
    }
    idle = (it for it in _last_first(view) if it not in used or (it not in view.live and not has_effect(it)))
    return view.proposing(
        (replacing(instruction, nothing(instruction.type)) for instruction in idle), Stride.BOLD
    )


def use_constant(view: View) -> Proposals:
    """Replaces a value by one that it had at run time, or else by zero."""

    def constants(instruction: Instruction) -> list[Value]:
        seen = view.trace.get(instruction, [])[:_VALUES_TRIED]
        return [llvm.from_bits(instruction.type, bits) for bits in seen] or [nothing(instruction.type)]

    candidates = (it for it in _last_first(view) if it.type is not llvm.VOID)
    return view.proposing(replacing(it, constant) for it in candidates for constant in constants(it))


def use_operand(view: View) -> Proposals:
    """Replaces a value by one that it is computed from."""
    return view.proposing(replacing(it, source) for it in _last_first(view) for source in _sources(it))


def _sources(instruction: Instruction) -> Iterator[Value]:
    inner = (
        it for operand in instruction.operands if isinstance(operand, Instruction) for it in operand.operands
    )
    # Only where an operand is passed on as it is can a literal one be the value.
    passes_on = isinstance(instruction, llvm.Phi | llvm.Select)
    unfit = llvm.Function if passes_on else llvm.Function | llvm.ScalarConstant | llvm.AggregateConstant
    for source in dict.fromkeys([*instruction.operands, *inner]):
        if source.type is instruction.type and not isinstance(source, unfit):
            yield source


def use_earlier_value(view: View) -> Proposals:
    """Replaces a value by a parameter, or by a value before it in its block."""

    def earlier(instruction: Instruction) -> list[Value]:
        function, block = view.places[instruction]
        before: list[Value] = [*function.args, *block.instructions[: block.instructions.index(instruction)]]
        return [value for value in before if value.type is instruction.type][-_EARLIER_VALUES_TRIED:]

    candidates = (it for it in _last_first(view) if it.type is not llvm.VOID)
    return view.proposing((replacing(it, value) for it in candidates for value in earlier(it)), Stride.SINGLE)


def forward_stores(view: View) -> Proposals:
    """Replaces a load by a value that its function stores."""
    return view.proposing(
        replacing(load, store.value)
        for function in view.functions
        for stores in [[it for it in function.instructions() if isinstance(it, llvm.Store)]]
        for load in function.instructions()
        if isinstance(load, llvm.Load)
        for store in stores
        if store.value.type is load.type
        and (
            store.pointer is load.pointer
            or (load in view.trace and view.trace[load] == _values_of(view, store.value))
        )
    )


def _values_of(view: View, value: Value) -> list[int] | None:
    return view.trace.get(value) if isinstance(value, Instruction | llvm.Argument) else None


def detach_operands(view: View) -> Proposals:
    """Replaces one value by zero and sweeps nothing, for a bug that needs an instruction but not its use."""

    def detach(instruction: Instruction, draft: Draft) -> None:
        draft.sweeps = False
        draft.replace(draft.twin(instruction), nothing(instruction.type))

    return view.proposing(partial(detach, instruction) for instruction in _last_first(view))
