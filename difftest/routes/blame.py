"""Names the guilty step of a route that diverges."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass

from difftest.model.outcomes import COMPILE_STEP
from difftest.model.verdicts import Agreement, Difference, Failure
from difftest.oracles.oracle import ROUND_TRIP
from difftest.routes.compare import compare
from difftest.routes.pipelines import pipeline_on
from difftest.routes.pipelines.pipeline import Pipeline
from difftest.routes.route import Route, interpreter_of
from difftest.routes.symptoms import is_invalid_output, symptom_of
from difftest.routes.trial import ReferenceRun, Trial


@dataclass(frozen=True)
class Divergence:
    reference: ReferenceRun
    trial: Trial

    @property
    def difference(self) -> Difference:
        assert self.trial.verdict.difference is not None
        return self.trial.verdict.difference

    @property
    def guilty(self) -> str:
        """The engine, the lowering or the transform; the whole route if no one of them could be named."""
        route = self.trial.route
        if not route.steps:
            return route.spec.name
        if len(route.steps) == 1 and route.spec == interpreter_of(route.steps[0].target):
            return route.steps[0].name
        return " > ".join([*(step.name for step in route.steps), route.spec.name])


def divergence_on(reference: ReferenceRun, route: Route) -> Divergence | None:
    trial = reference.follow(route)
    return narrowed(Divergence(reference, trial)) if trial.verdict.agreement is Agreement.DIVERGE else None


def narrowed(divergence: Divergence) -> Divergence:
    """In the one episode that shows it, as the route took it."""
    divergence = Divergence(divergence.reference.as_taken_by(divergence.trial.route), divergence.trial)
    episode = divergence.reference.episode_at(divergence.difference.step)
    trial = divergence.trial if episode is divergence.reference else episode.follow(divergence.trial.route)
    return Divergence(episode, trial) if trial.verdict.difference else divergence


def first_divergence(reference: ReferenceRun, routes: Iterable[Route]) -> Divergence | None:
    return next(filter(None, (divergence_on(reference, route) for route in routes)), None)


def isolate(divergence: Divergence) -> Divergence:
    """The same fault on the shortest route: one step checked by an interpreter, or the engine alone.

    Its case is the input of that step, so an engine's bug comes out in the engine's own IR.
    """
    divergence = narrowed(divergence)
    reference, route = divergence.reference, divergence.trial.route
    if not route.steps:
        return divergence
    for step in route.steps:
        if found := divergence_on(reference, Route((step,), interpreter_of(step.target))):
            return found
        reference = ReferenceRun(reference.stage((step,)).case, reference.later_limits)
    if route.spec == interpreter_of(reference.case.ir):
        return divergence
    return divergence_on(reference, Route((), route.spec)) or divergence


def may_be_cause(suspected: Difference, of: Difference) -> bool:
    """An invalid program can end in anything, and a wrong value in any failure of a call."""
    if is_invalid_output(suspected):
        return True
    if COMPILE_STEP not in (suspected.step, of.step):
        return True
    # A run that is cut short keeps no message, and so has no site.
    is_alike = symptom_of(suspected).site in ("", symptom_of(of).site) or of.failure is not Failure.CRASH
    return suspected.step == of.step and is_alike


def runs_until_wrong(divergence: Divergence, pipeline: Pipeline) -> list[str]:
    """The last is the first run of a pass whose output the interpreter finds wrong. Empty if none is."""
    reference = divergence.reference
    runs = pipeline.runs_on(reference.case, reference.limits)

    def is_wrong_after(count: int) -> bool:
        route = Route((pipeline.cut_to(runs[:count]),), interpreter_of(reference.case.ir))
        difference = reference.follow(route).verdict.difference
        return difference is not None and may_be_cause(difference, divergence.difference)

    count = bisect.bisect_left(range(len(runs) + 1), True, key=is_wrong_after)
    return runs[:count] if count <= len(runs) else []


def on_round_trip(divergence: Divergence, pipeline: Pipeline) -> Divergence | None:
    """The fault with no pass at all, if it shows so."""
    route = pipeline.round_trip()
    found = route and divergence_on(divergence.reference, route)
    return found if found and may_be_cause(found.difference, divergence.difference) else None


def guilty_part(divergence: Divergence) -> str:
    """The part of the engine or the transform that is at fault, such as one pass, where that can be told."""
    reference, trial = divergence.reference, divergence.trial
    if pipeline := pipeline_on(trial.route):
        if on_round_trip(divergence, pipeline):
            return ROUND_TRIP
        return pipeline.only_pass or "".join(
            map(pipeline.name_of, runs_until_wrong(divergence, pipeline)[-1:])
        )
    if trial.route.steps:
        return ""
    spec = trial.route.spec
    return spec.oracle.blame(
        reference.stage(()).case,
        spec.options,
        reference.limits,
        lambda outcome: compare(trial.expected, outcome).agreement is Agreement.DIVERGE,
    )


def blame_of(divergence: Divergence) -> str:
    """The guilty step, and the guilty part of it."""
    isolated = isolate(divergence)
    return ", ".join(filter(None, [isolated.guilty, guilty_part(isolated)]))
