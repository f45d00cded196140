"""Reduction of the LLVM IR: what a case weighs, and the passes that the dialect IR has no use for."""

from collections.abc import Iterator

from difftest.ir import llvm
from difftest.ir.llvm import Block, Module, Value
from difftest.ir.llvm.ssa.editor import LlvmEditor
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.model.cases import Case
from difftest.reducer.driver import Stride
from difftest.reducer.passes.llvm import constants, extras, symbols
from difftest.reducer.passes.ssa import ssa_passes
from difftest.reducer.passes.ssa.proposals import Edit, Editor, edit, proposes

_INSTRUCTION_WEIGHT = 4
_FUNCTION_WEIGHT = 12  # more than inlining it adds


def _block_weight(block: Block) -> int:
    """An invoke counts as the call and the branch that it may become."""
    count = len(block.instructions) + isinstance(block.instructions[-1], llvm.Invoke)
    return _INSTRUCTION_WEIGHT * count + len(block.successors)


def _weight(case: Case[Module]) -> int:
    """A parameter is lighter than an instruction, and a constant is lighter still."""
    functions = [function for function in case.program.functions.values() if function.blocks]
    blocks = (block for function in functions for block in function.blocks)
    code = sum(map(_block_weight, blocks))
    return code + sum(_FUNCTION_WEIGHT + len(function.args) for function in functions)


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


@proposes(Stride.SINGLE)
def use_one_field(view: LlvmView) -> Iterator[Edit]:
    """A struct that functions pass to one another cannot lose its fields in one of them alone."""
    for struct in dict.fromkeys(value.type for value in view.values):
        if isinstance(struct, llvm.StructType):
            yield from (edit(LlvmEditor.keep_field, struct, at) for at in range(struct.count))


def _inserted(aggregate: Value | None) -> list[Value]:
    members = []
    while isinstance(aggregate, llvm.InsertValue):
        members.append(aggregate.value)
        aggregate = aggregate.aggregate
    return members[::-1]


PASSES = ssa_passes(
    LlvmView,
    _weight,
    early=[extras.drop_kinds_of_decoration, extras.drop_unwinding, symbols.simplify_symbols],
    middle=[use_one_field, drop_result_fields],
    late=[
        extras.drop_decorations,
        extras.simplify_target,
        symbols.simplify_interfaces,
        constants.simplify_expressions,
        symbols.use_bytes,
        symbols.use_null,
        symbols.zero_globals,
        symbols.shorten_globals,
    ],
)
