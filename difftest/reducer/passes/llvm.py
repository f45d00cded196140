"""Reduction of the LLVM IR: what a case weighs, and the passes that the dialect IR has no use for."""

from collections.abc import Iterator

from difftest.ir import llvm
from difftest.ir.llvm import Block, Function, Module, Value
from difftest.ir.llvm.attributes import NO_ATTRIBUTES
from difftest.ir.llvm.metadata import NO_METADATA
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.model.cases import Case
from difftest.reducer.driver import Stride
from difftest.reducer.passes.ssa import ssa_passes
from difftest.reducer.passes.ssa.proposals import Edit, Editor, edit, proposes

_INSTRUCTION_WEIGHT = 4
_FUNCTION_WEIGHT = 12  # more than inlining it adds
_PLAIN_FIELDS: dict[str, object] = {
    "result_attributes": NO_ATTRIBUTES,
    "arg_attributes": {},
    "metadata": NO_METADATA,
    "tail": "",
    "unnamed_addr": False,
    "ordering": "",
}


def _weight(case: Case[Module]) -> int:
    """A parameter is lighter than an instruction, and a constant is lighter still."""
    functions = [function for function in case.program.functions.values() if function.blocks]
    blocks = (block for function in functions for block in function.blocks)
    code = sum(_INSTRUCTION_WEIGHT * len(block.instructions) + len(block.successors) for block in blocks)
    return code + sum(_FUNCTION_WEIGHT + len(function.args) for function in functions)


def _set(_: Editor, owner: Value, field: str, value: object) -> None:
    setattr(owner, field, value)


@proposes(Stride.SINGLE)
def drop_result_fields(view: LlvmView) -> Iterator[Edit]:
    """A bug may need two results, and then `return_early` leaves the whole struct that holds them."""

    def return_only(_: Editor, block: Block, *members: Value) -> None:
        whole: Value = llvm.Poison(llvm.StructType(member.type for member in members))
        for index, member in enumerate(members):
            whole = llvm.InsertValue(whole, member, [index])
            block.instructions.insert(-1, whole)
        block.terminator.operands[0] = whole

    for function in view.entries:
        returns = view.returns(function)
        if len(returns) == 1 and isinstance(function.result, llvm.StructType):
            members = _inserted(returns[0].value)
            fewer = [members[:at] + members[at + 1 :] for at in range(len(members))]
            for kept in filter(None, (*fewer, members)):
                yield edit(return_only, view.places[returns[0]].block, *kept)


def _inserted(aggregate: Value | None) -> list[Value]:
    members = []
    while isinstance(aggregate, llvm.InsertValue):
        members.append(aggregate.value)
        aggregate = aggregate.aggregate
    return members[::-1]


@proposes(Stride.BOLD)
def drop_attributes(view: LlvmView) -> Iterator[Edit]:
    """And orderings, the target, and the names of values and blocks."""

    def drop_names(editor: Editor) -> None:
        for node in (*view.values, *view.blocks):
            editor.twin(node).name = ""

    yield drop_names
    yield lambda editor: setattr(editor.module, "triple", "")
    parameters = (arg for function in view.case.program.functions.values() for arg in function.args)
    for owner in (*view.symbols, *parameters, *view.places):
        plain = _PLAIN_FIELDS | {"attributes": frozenset() if isinstance(owner, Function) else NO_ATTRIBUTES}
        for field, value in plain.items():
            if getattr(owner, field, value) != value and not (
                field == "attributes" and isinstance(owner, llvm.Load | llvm.GlobalVariable)
            ):
                yield edit(_set, owner, field, value)


@proposes(Stride.BOLD)
def zero_globals(view: LlvmView) -> Iterator[Edit]:
    for variable in view.case.program.globals.values():
        if variable.initializer:
            yield edit(_set, variable, "initializer", llvm.zero(variable.content))


PASSES = ssa_passes(LlvmView, _weight, middle=[drop_result_fields], late=[drop_attributes, zero_globals])
