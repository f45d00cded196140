"""What an IR gives the reducer."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic

from difftest.ir.language import language
from difftest.model.cases import Case, Program
from difftest.model.errors import InputError, UnsupportedError
from difftest.model.limits import Limits
from difftest.reduce.driver import Edits, Tiers, deletions
from difftest.reduce.problem import Form


@dataclass(frozen=True)
class Passes(Generic[Program]):
    # Gets the limits under which passes may interpret a case to see its run-time values.
    tiers: Callable[[Limits], Tiers[Case[Program]]]
    # Mostly the number of instructions. A pass's edit counts only if it lowers this, or shortens the text.
    # It must cope with a candidate that is not valid.
    weight: Callable[[Case[Program]], int]


def passes_for(ir: str) -> Passes[Any]:
    found: Passes[Any] = importlib.import_module(f"difftest.reduce.passes.{ir}").PASSES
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
