"""What an IR gives the reducer."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from difftest.ir.language import language
from difftest.model.cases import Case, Program
from difftest.model.errors import InputError, UnsupportedError
from difftest.model.limits import Limits
from difftest.reducer.driver import Edits, Pass, Tiers, deletions
from difftest.reducer.passes.arguments import simplify_arguments
from difftest.reducer.problem import Form

View = TypeVar("View")


@dataclass(frozen=True)
class Passes(Generic[Program]):
    # Gets the limits under which passes may interpret a case to see its run-time values.
    tiers: Callable[[Limits], Tiers[Case[Program]]]
    # Mostly the number of instructions. A pass's edit counts only if it lowers this, or shortens the text.
    # It must cope with a candidate that is not valid.
    weight: Callable[[Case[Program]], int]


def viewing(
    make_view: Callable[[Case[Program]], View], *tiers: Sequence[Callable[[View], Edits[Case[Program], Any]]]
) -> list[list[Pass[Case[Program]]]]:
    """Turns passes on an analysis of a case into passes on the case. They share the latest analysis."""
    latest: tuple[Case[Program], View] | None = None

    def propose_for(
        propose: Callable[[View], Edits[Case[Program], Any]], case: Case[Program]
    ) -> Edits[Case[Program], Any]:
        nonlocal latest
        if latest is None or latest[0] is not case:
            latest = case, make_view(case)
        return propose(latest[1])

    passes: list[list[Pass[Case[Program]]]] = [[partial(propose_for, it) for it in tier] for tier in tiers]
    passes[0].insert(0, drop_calls)
    passes[-1].append(simplify_arguments)
    return passes


def passes_for(ir: str) -> Passes[Any]:
    found: Passes[Any] = importlib.import_module(f"difftest.reducer.passes.{ir}").PASSES
    return found


def case_form(ir: str, render: Callable[[Case[Any]], bytes]) -> Form[Case[Any]]:
    return Form(render, passes_for(ir).weight, is_valid)


def is_valid(case: Case[Any]) -> bool:
    ir = language(case.ir)
    try:
        ir.verify(case.program)
    except (InputError, UnsupportedError):
        return False
    exports = ir.exports(case.program)
    return all(
        call.function in exports and len(call.args) == len(exports[call.function].params)
        for call in case.calls
    )


def drop_calls(case: Case[Program]) -> Edits[Case[Program], int]:
    return deletions(case.calls, lambda calls: replace(case, calls=tuple(calls)))
