"""The results that a case's own file states."""

from dataclasses import replace
from typing import Any

from difftest.model.cases import Case
from difftest.model.outcomes import Outcome
from difftest.routes.compare import is_compatible


def with_expectations(case: Case[Any], reference: Outcome) -> Case[Any]:
    """The case with the reference's result on each call that it finished, ready to be stored."""
    finished = {index: result for index, result in enumerate(reference.calls) if result.status.is_defined}
    calls = (replace(call, expected=finished.get(index)) for index, call in enumerate(case.calls))
    return replace(case, calls=tuple(calls))


def unmet_expectations(case: Case[Any], outcome: Outcome) -> list[int]:
    """The indices of the calls whose stated result the outcome rules out."""
    return [
        index
        for index, (call, result) in enumerate(zip(case.calls, outcome.calls, strict=False))
        if call.expected and result.status.is_defined and not is_compatible(call.expected, result)
    ]
