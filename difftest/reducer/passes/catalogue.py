"""What an IR gives the reducer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, Generic, TypeAlias, TypeVar

from difftest.ir.language import ir_name, language
from difftest.model.arrays import arrays_fit
from difftest.model.cases import Call, Case, Program
from difftest.model.errors import InputError, UnsupportedError
from difftest.model.limits import Limits
from difftest.reducer.driver import Edits, Tiers, deletions
from difftest.reducer.passes.arguments import simplify_arguments
from difftest.reducer.passes.worlds import simplify_world, trim_world
from difftest.reducer.problem import Ranking

View = TypeVar("View")
ViewPass: TypeAlias = Callable[[View], Edits[Case[Any], Any]]


@dataclass(frozen=True)
class Passes(Generic[Program]):
    """Each pass gets a view of the case: an analysis, which may interpret the case under the limits."""

    make_view: Callable[[Case[Program], Limits], Any]
    on_views: Sequence[Sequence[ViewPass[Any]]]  # in tiers
    # Mostly the number of instructions. A pass's edit counts only if it lowers this, or shortens the text.
    # It must cope with a candidate that is not valid.
    weight: Callable[[Case[Program]], int]

    def tiers(self, limits: Limits) -> Tiers[Case[Program]]:
        """As passes on the case, which share the latest view."""
        view: Any = None

        def propose_for(propose: ViewPass[Any], case: Case[Program]) -> Edits[Case[Program], Any]:
            nonlocal view
            if view is None or view.case is not case:
                view = self.make_view(case, limits)
            return propose(view)

        first, *middle, last = ([partial(propose_for, it) for it in tier] for tier in self.on_views)
        return [[drop_calls, trim_world, *first], *middle, [*last, simplify_world, simplify_arguments]]


def passes_for(ir: str) -> Passes[Any]:
    match ir_name(ir):
        case "wasm":
            from difftest.reducer.passes import wasm

            return wasm.PASSES
        case "llvm":
            from difftest.reducer.passes import llvm

            return llvm.PASSES
        case "dialect":
            from difftest.reducer.passes import dialect

            return dialect.PASSES


def case_ranking(ir: str, render: Callable[[Case[Any]], bytes] | None = None) -> Ranking[Case[Any]]:
    """By default a case's content is its text."""
    render = render or (lambda case: language(ir).format_case(case).encode())
    return Ranking(render, passes_for(ir).weight, is_valid)


def is_valid(case: Case[Any]) -> bool:
    ir = language(case.ir)
    try:
        ir.verify(case.program)
    except (InputError, UnsupportedError):
        return False
    exports = ir.exports(case.program)
    return all(
        call.function in exports
        and len(call.args) == len(exports[call.function].params)
        and arrays_fit(call.args, exports[call.function])
        for call in case.calls
    )


def drop_calls(case: Case[Program]) -> Edits[Case[Program], int]:
    """A world stays as long as any call of its episode does."""
    calls = [(number, call) for number, episode in enumerate(case.episodes()) for call in episode.calls]

    def with_only(kept: Sequence[tuple[int, Call]]) -> Case[Program]:
        episodes, groups = case.episodes(), groupby(kept, key=lambda pair: pair[0])
        parts = (episodes[number].with_episode(call for _, call in group) for number, group in groups)
        return replace(case, calls=tuple(call for part in parts for call in part.calls))

    return deletions(calls, with_only)
