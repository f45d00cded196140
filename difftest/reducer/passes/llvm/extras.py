"""Passes that drop what a compiler adds to a program: attributes, metadata, unwinding and its target."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from difftest.ir import llvm
from difftest.ir.llvm import Module
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.ir.llvm.stripping import Decoration, decorations
from difftest.ir.target import TARGET
from difftest.model.cases import Case
from difftest.model.errors import DifftestError
from difftest.reducer.driver import Edits, Stride
from difftest.reducer.passes.ssa.proposals import Edit, Editor, edit, proposes, together


def set_field(_: Editor, owner: object, field: str, value: object) -> None:
    setattr(owner, field, value)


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
            yield together(edit(set_field, access, "ordering", ""), edit(set_field, access, "scope", ""))


def simplify_target(view: LlvmView) -> Edits[Case[Module], tuple[str, str]]:
    """To the default one, or else to only its layout. Reading it again gives pointers their width."""
    module = view.case.program

    def retargeted(chosen: Sequence[tuple[str, str]]) -> Case[Module] | None:
        clone = llvm.clone_module(module)
        clone.triple, clone.data_layout = chosen[0]
        try:
            return replace(view.case, program=llvm.parse_module(llvm.format_module(clone)))
        except DifftestError:
            return None

    plainer = [("", ""), ("", module.target.data_layout)] if module.triple else [("", "")]
    return Edits(plainer if module.triple or module.target is not TARGET else [], retargeted, Stride.SINGLE)


@proposes(Stride.BOLD)
def drop_unwinding(view: LlvmView) -> Iterator[Edit]:
    """An invoke becomes a call."""
    return (edit(view.editor.jump, it, 0) for it in view.blocks if isinstance(it.terminator, llvm.Invoke))
