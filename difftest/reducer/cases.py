"""Shrinks a case while a Python function says that it is interesting."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Outcome, Status
from difftest.reducer.divergences import limits_for_candidates
from difftest.reducer.driver import reduce
from difftest.reducer.passes.catalogue import case_ranking, passes_for
from difftest.reducer.problem import Budget, Problem

TRACING_LIMITS = replace(FUZZ_LIMITS, fuel=2_000_000)  # for a case of which nothing is known


def reduce_case(case: Case[Any], is_interesting: Callable[[Case[Any]], bool], budget: Budget) -> Case[Any]:
    """The function may well run what it gets, so it gets only candidates that behave as well as the case.

    They keep a call, need no further feature, and do not loop for ever or become undefined.
    """
    ir = language(case.ir)
    case = case.without_expectations()
    reference, features = ir.interpret(case, TRACING_LIMITS), ir.features_of(case.program)
    limits = limits_for_candidates(reference, TRACING_LIMITS)

    def test(candidate: Case[Any], _: bytes) -> bool:
        return (
            bool(candidate.calls) == bool(case.calls)
            and ir.features_of(candidate.program) <= features
            and _mishaps(ir.interpret(candidate, limits)) <= _mishaps(reference)
            and is_interesting(candidate)
        )

    problem = Problem(case, case_ranking(case.ir), test, budget)
    reduce(problem, passes_for(case.ir).tiers(limits))
    return problem.best


def _mishaps(outcome: Outcome) -> set[Status]:
    return {result.status for result in outcome.results if not result.status.is_defined}
