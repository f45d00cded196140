"""Reduction of the LLVM IR: what a case weighs, and the passes that the dialect IR has no use for."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from difftest.ir import llvm
from difftest.ir.llvm import Block, Module, Value
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.ir.llvm.stripping import Decoration, decorations
from difftest.ir.llvm.types import pointer_type
from difftest.ir.llvm.usage import types_in
from difftest.ir.target import target_for
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError
from difftest.reducer.driver import Stride
from difftest.reducer.passes.ssa import ssa_passes
from difftest.reducer.passes.ssa.proposals import Edit, Editor, edit, proposes, together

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


def _set(_: Editor, owner: object, field: str, value: object) -> None:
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


def _removal(decoration: Decoration) -> Edit:
    return lambda editor: decoration.remove(editor.twin(decoration.owner))


@proposes(Stride.BOLD)
def drop_kinds_of_decoration(view: LlvmView) -> Iterator[Edit]:
    """Every `noalias` at once, then every `!tbaa`, and so on."""
    alike: dict[tuple[str, str], list[Edit]] = defaultdict(list)
    for decoration in decorations(view.case.program):
        alike[decoration.kind, decoration.name].append(_removal(decoration))
    return (together(*removals) for removals in alike.values())


@proposes(Stride.BOLD)
def drop_decorations(view: LlvmView) -> Iterator[Edit]:
    """And orderings, and the names of values and blocks."""

    def drop_names(editor: Editor) -> None:
        for node in (*view.values, *view.blocks):
            editor.twin(node).name = ""

    yield drop_names
    yield from map(_removal, decorations(view.case.program))
    for access in view.places:
        if isinstance(access, llvm.Load | llvm.Store) and access.ordering:
            yield together(edit(_set, access, "ordering", ""), edit(_set, access, "scope", ""))


@proposes(Stride.SINGLE)
def simplify_target(view: LlvmView) -> Iterator[Edit]:
    """Types keep their pointers' widths, so a target with others is not tried."""
    module = view.case.program
    pointers = [type for type in types_in(module) if isinstance(type, llvm.PointerType)]
    for triple, layout in dict.fromkeys([("", ""), ("", module.target.data_layout), (module.triple, "")]):
        with suppress(UnsupportedError):
            if all(type is pointer_type(target_for(triple, layout), type.space) for type in pointers):
                yield together(
                    edit(_set, module, "triple", triple), edit(_set, module, "data_layout", layout)
                )


@proposes(Stride.BOLD)
def simplify_symbols(view: LlvmView) -> Iterator[Edit]:
    """An alias becomes what it stands for, and a linkage the plainest of its kind."""
    for symbol in view.symbols:
        if isinstance(symbol, llvm.Alias):
            yield together(
                edit(Editor.replace, symbol, symbol.aliasee), edit(view.editor.drop_symbol, symbol)
            )
        elif symbol.linkage not in ("external", "internal", "private", "appending"):
            is_external = symbol.is_public or symbol.is_declaration
            yield edit(_set, symbol, "linkage", "external" if is_external else "internal")


@proposes(Stride.BOLD)
def drop_unwinding(view: LlvmView) -> Iterator[Edit]:
    """An invoke becomes a call."""
    return (edit(view.editor.jump, it, 0) for it in view.blocks if isinstance(it.terminator, llvm.Invoke))


@proposes(Stride.BOLD)
def zero_globals(view: LlvmView) -> Iterator[Edit]:
    for variable in view.case.program.globals.values():
        if variable.initializer:
            yield edit(_set, variable, "initializer", llvm.zero(variable.content))


PASSES = ssa_passes(
    LlvmView,
    _weight,
    early=[drop_kinds_of_decoration, drop_unwinding, simplify_symbols],
    middle=[drop_result_fields],
    late=[drop_decorations, simplify_target, zero_globals],
)
