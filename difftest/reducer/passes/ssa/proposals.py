"""How an SSA pass is written: as a generator of edits, which name nodes of the case that it looks at."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

from difftest.ir.ssa import editor, view
from difftest.model.cases import Case
from difftest.reducer.driver import Edits, Stride
from difftest.reducer.passes.catalogue import ViewPass

View: TypeAlias = view.View[Any]
Editor: TypeAlias = editor.Editor[Any]
Edit: TypeAlias = Callable[[Any], object]  # changes an editor's copy
SomeView = TypeVar("SomeView", bound=View)
Nodes = ParamSpec("Nodes")


def edit(
    change: Callable[Concatenate[Any, Nodes], object], *nodes: Nodes.args, **options: Nodes.kwargs
) -> Edit:
    """`change` will get an editor, and the twins of these nodes in its copy."""
    return lambda editor: change(editor, *map(editor.twin, nodes), **options)


def together(*edits: Edit) -> Edit:
    return lambda editor: [change(editor) for change in edits]


def proposes(
    stride: Stride = Stride.GROWING,
) -> Callable[[Callable[[SomeView], Iterable[Edit]]], ViewPass[SomeView]]:
    """Makes a pass of a generator. Edits that are tried together change one fresh copy."""

    def apply(view: View, chosen: Iterable[Edit]) -> Case[Any]:
        editor = view.editor(view)
        together(*chosen)(editor)
        return editor.swept()

    return lambda edits: lambda view: Edits(list(edits(view)), functools.partial(apply, view), stride)


def unswept(propose: ViewPass[SomeView]) -> ViewPass[SomeView]:
    """The same edits, but what loses its last use stays: a bug may need an operation and not its use."""

    def keep_unused(editor: Editor) -> None:
        editor.keeps_statements = True

    return proposes()(lambda view: (together(keep_unused, change) for change in propose(view).items))
