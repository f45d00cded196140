"""Shrinking a case while it diverges, or while a user's test holds."""

import math
from collections.abc import Callable, Iterable

from difftest.api.cases import Case, Program, snapshot_of
from difftest.api.routing import OracleName, TransformName, route_choice
from difftest.model.errors import UsageError
from difftest.model.limits import RUN_LIMITS
from difftest.reducer.cases import reduce_case
from difftest.reducer.divergences import reduce_divergence
from difftest.reducer.problem import Budget
from difftest.routes.blame import first_divergence
from difftest.routes.calls import with_inputs
from difftest.routes.trial import ReferenceRun


def reduce(
    program: Program,
    /,
    *,
    test: Callable[[Case], object] | None = None,
    oracle: OracleName | None = None,
    via: Iterable[str] = (),
    transform: TransformName | None = None,
    max_tests: int | None = None,
) -> Case:
    """A small case for which `test` is still true, or else one that diverges as `compare` finds it to."""
    case, budget = with_inputs(snapshot_of(program)), Budget(math.inf if max_tests is None else max_tests)
    if test is None:
        routes = route_choice(case.ir, oracle, via, transform).routes_of(case)
        divergence = first_divergence(ReferenceRun(case, RUN_LIMITS), routes)
        if divergence is None:
            raise UsageError(f"nothing diverges on {routes[0]}, so there is nothing to keep")
        return Case(reduce_divergence(divergence, budget).divergence.reference.case)
    if oracle or via or transform:
        raise UsageError("give either `test`, or `oracle`, `via` and `transform`")
    if not test(Case(case)):
        raise UsageError("`test` is false for the program as it is, so there is nothing to keep")
    return Case(reduce_case(case, lambda candidate: bool(test(Case(candidate))), budget))
