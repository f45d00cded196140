"""A tool that is slow to start takes several cases in one process, if it is told of them ahead of time."""

from collections.abc import Sequence
from typing import Any

from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.routes.route import Route


def cases_at_once(route: Route) -> int:
    return (route.steps[0] if route.steps else route.spec.oracle).cases_at_once


def foresee(runs: Sequence[tuple[Case[Any], Route]], limits: Limits) -> None:
    """The routes have one label."""
    _, route = runs[0]
    if not route.steps:
        route.spec.oracle.foresee([(case, it.spec.options) for case, it in runs], limits)
    elif len(runs) > 1:
        route.steps[0].foresee([case.program for case, _ in runs], limits)
