"""Takes a divergence to one pass alone, on the program that this pass got."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.routes.blame import Divergence, divergence_on, may_be_cause, on_round_trip, runs_until_wrong
from difftest.routes.pipelines import pipeline_on
from difftest.routes.pipelines.pipeline import Pipeline
from difftest.routes.route import Route, interpreter_of
from difftest.routes.steps import Step
from difftest.routes.transforms.engines import EnginePasses
from difftest.routes.trial import ReferenceRun


def with_one_pass(divergence: Divergence) -> Divergence:
    """Or with the back end alone, if the passes are right. Itself if it has no such form, or is one."""
    route = divergence.trial.route
    if pipeline := pipeline_on(route):
        if with_no_pass := on_round_trip(divergence, pipeline):
            return with_no_pass
        return (None if pipeline.only_pass else _with_guilty_pass(divergence, pipeline)) or divergence
    halves = None if route.steps else route.spec.oracle.halves(dict(route.spec.settings))
    if halves is None or halves.passes is None:
        return divergence
    case, passes = divergence.reference.case, route.spec.with_settings(halves.passes)
    case = replace(case, program=route.spec.oracle.as_compiled(case.program, route.spec.options))
    optimised = _after(_reference_like(divergence, case), EnginePasses.of(passes))
    back_end = Route((), route.spec.with_settings(halves.back_end))
    if found := optimised and _cause_among(divergence, optimised, [back_end]):
        return found
    found = _cause_among(divergence, case, [Route((), passes)])
    return with_one_pass(found) if found else divergence


def _with_guilty_pass(divergence: Divergence, pipeline: Pipeline) -> Divergence | None:
    runs = runs_until_wrong(divergence, pipeline)
    before = _after(divergence.reference, pipeline.cut_to(runs[:-1])) if runs else None
    return _cause_among(divergence, before, pipeline.alone(runs[-1])) if before else None


def _cause_among(divergence: Divergence, case: Case[Any], routes: Iterable[Route]) -> Divergence | None:
    reference = _reference_like(divergence, case)
    found = filter(None, (divergence_on(reference, route) for route in routes))
    return next((it for it in found if may_be_cause(it.difference, divergence.difference)), None)


def _after(reference: ReferenceRun, step: Step) -> Case[Any] | None:
    run = reference.follow(Route((step,), interpreter_of(step.target))).run
    if run is None or run.program is None:
        return None
    return replace(reference.case, program=language(step.target).linked(run.program, reference.case.program))


def _reference_like(divergence: Divergence, case: Case[Any]) -> ReferenceRun:
    return ReferenceRun(case.without_expectations(), divergence.reference.later_limits)
