"""Lowers a case for its own sake, and not on the way to an oracle."""

from collections.abc import Sequence
from typing import Any

from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.limits import RUN_LIMITS
from difftest.routes.expectations import with_expectations
from difftest.routes.route import lowerings_through


def translate(case: Case[Any], stops: Sequence[str]) -> Case[Any]:
    """Through each of some IRs. If the case states its results, so does the translation."""
    has_results = any(call.expected for call in case.calls)
    steps = list(lowerings_through([case.ir, *stops]))
    for step in steps:
        case = step.apply(case, RUN_LIMITS).case
    if has_results and steps:
        case = with_expectations(case, language(case.ir).interpret(case, RUN_LIMITS))
    return case
