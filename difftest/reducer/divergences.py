"""Shrinks a divergence with no script: the case, its calls and the engine's options."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.outcomes import COMPILE_STEP, FIRST_CALL_STEP, Outcome
from difftest.model.verdicts import Failure
from difftest.process.worker import renew_shared_workers
from difftest.reducer.driver import reduce
from difftest.reducer.passes.arguments import simplify_arguments
from difftest.reducer.passes.catalogue import case_ranking, drop_calls, is_valid, passes_for
from difftest.reducer.passes.worlds import simplify_world, trim_world
from difftest.reducer.problem import Budget, Problem
from difftest.routes.blame import Divergence, divergence_on, narrowed
from difftest.routes.foresight import cases_at_once, foresee
from difftest.routes.symptoms import symptom_of
from difftest.routes.trial import ReferenceRun

# An edit can make a loop endless, so a candidate gets little more fuel than the original needed.
_FUEL_FACTOR, _SPARE_FUEL = 3, 5_000
_TESTS_OF_INPUTS = 150
_HANG_SECONDS = 2.0  # for a small program, or a call that the interpreter finishes
_HASTY_SECONDS = 1.0  # for compiling, where the result is then confirmed

# Whether a reduction may go from one divergence to a plainer one, which might be another bug.
StepCheck: TypeAlias = Callable[[Divergence, Divergence], bool]


@dataclass(frozen=True)
class Reduction:
    divergence: Divergence
    tests: int
    is_complete: bool  # False if the budget ran out first


def fails_alike(one: Divergence, other: Divergence) -> bool:
    return symptom_of(one.difference) == symptom_of(other.difference)


def reduce_divergence(
    divergence: Divergence,
    budget: Budget,
    on_progress: Callable[[Divergence, int], None] = lambda *_: None,
    may_step: StepCheck = fails_alike,
) -> Reduction:
    """The reference stays defined up to the point of failure."""
    limits, difference = divergence.reference.limits, divergence.difference
    if difference.failure is not Failure.HANG or difference.step != COMPILE_STEP:
        reduction = _reduced(divergence, budget, on_progress, may_step, candidate_limits)
        if difference.failure is Failure.HANG or _shows_afresh(reduction.divergence):
            return reduction

        # It came to rest on what other candidates had left in the engine's process, such as on its stack.
        def may_step_afresh(before: Divergence, after: Divergence) -> bool:
            return may_step(before, after) and _shows_afresh(after)

        return _reduced(divergence, budget, on_progress, may_step_afresh, candidate_limits)
    # Each candidate that hangs takes all its time. But with less, one that is only slow would pass too.
    if hasty := _within(divergence, replace(limits, engine_seconds=_HASTY_SECONDS)):
        reduction = _reduced(hasty, budget, lambda *_: None, may_step, _with_less_fuel)
        if confirmed := _within(reduction.divergence, limits):
            return replace(reduction, divergence=confirmed)
    return _reduced(divergence, budget, on_progress, may_step, _with_less_fuel)


def _within(divergence: Divergence, limits: Limits) -> Divergence | None:
    found = divergence_on(ReferenceRun(divergence.reference.case, limits), divergence.trial.route)
    return found if found and fails_alike(found, divergence) else None


def _shows_afresh(divergence: Divergence) -> bool:
    renew_shared_workers()
    return _within(divergence, divergence.reference.limits) is not None


def _reduced(
    divergence: Divergence,
    budget: Budget,
    on_progress: Callable[[Divergence, int], None],
    may_step: StepCheck,
    limits_for: Callable[[Divergence], Limits],
) -> Reduction:
    best = _fewest_options(_fewest_calls(divergence), may_step)
    case, limits = best.reference.case, limits_for(best)

    def is_interesting(candidate: Case[Any], _: bytes) -> bool:
        nonlocal best
        found = divergence_on(ReferenceRun(candidate, limits), best.trial.route)
        # A program that had to be given its target again is no simpler.
        if not (found and found.reference.case.program is candidate.program and may_step(best, found)):
            return False
        best = found
        return True

    def look_ahead(candidates: list[Case[Any]]) -> None:
        foresee([(it, best.trial.route) for it in candidates], limits)

    # A tool that fails takes the rest of a batch with it.
    looks_ahead = cases_at_once(best.trial.route) > 1 and best.difference.step != COMPILE_STEP
    problem = Problem(
        case,
        case_ranking(case.ir),
        is_interesting,
        budget,
        on_progress=lambda so_far: on_progress(best, so_far.tests),
        foresee=look_ahead if looks_ahead else None,
    )
    tiers = passes_for(case.ir).tiers(limits)
    is_complete = reduce(problem, tiers)
    return Reduction(_portable(_fewest_options(best, may_step)), problem.tests, is_complete)


def reduce_inputs(divergence: Divergence) -> Divergence:
    """The program stays as it is."""
    best = _fewest_calls(divergence)
    limits = candidate_limits(best)

    def is_interesting(candidate: Case[Any], _: bytes) -> bool:
        nonlocal best
        found = divergence_on(ReferenceRun(candidate, limits), best.trial.route)
        best = found if found and fails_alike(found, best) else best
        return best is found

    case = best.reference.case
    problem = Problem(case, case_ranking(case.ir), is_interesting, Budget(_TESTS_OF_INPUTS))
    reduce(problem, [[drop_calls, trim_world], [simplify_world, simplify_arguments]])
    return best


def limits_for_candidates(reference: Outcome, limits: Limits) -> Limits:
    return replace(limits, fuel=_FUEL_FACTOR * reference.fuel_used + _SPARE_FUEL)


def _with_less_fuel(divergence: Divergence) -> Limits:
    return limits_for_candidates(divergence.reference.outcome, divergence.reference.limits)


def candidate_limits(divergence: Divergence) -> Limits:
    limits = _with_less_fuel(divergence)
    if divergence.difference.failure is Failure.HANG:
        return replace(limits, engine_seconds=min(_HANG_SECONDS, limits.engine_seconds))
    return limits


def _fewest_calls(divergence: Divergence) -> Divergence:
    """Only the call that first differs, if that is enough; else the calls up to it."""
    divergence = narrowed(divergence)
    case, limits = divergence.reference.case.without_expectations(), divergence.reference.limits
    needed = case.calls[: max(0, divergence.difference.step - FIRST_CALL_STEP + 1)]
    for calls in dict.fromkeys([needed[-1:], needed]):
        found = divergence_on(ReferenceRun(case.with_episode(calls), limits), divergence.trial.route)
        if found and fails_alike(found, divergence):
            return found
    return divergence


def _fewest_options(divergence: Divergence, may_step: StepCheck) -> Divergence:
    while simpler := _with_a_simpler_option(divergence, may_step):
        divergence = simpler
    return divergence


def _with_a_simpler_option(divergence: Divergence, may_step: StepCheck) -> Divergence | None:
    route = divergence.trial.route
    oracle, settings = route.spec.oracle, dict(route.spec.settings)
    defaults = oracle.with_defaults({})
    simpler = {
        it.name: oracle.simpler_values(it, settings[it.name]) for it in oracle.options if it.name in settings
    }
    proposals = [{key: value for key, value in settings.items() if defaults[key] not in simpler[key]}]
    proposals += [settings | {key: value} for key, values in simpler.items() for value in values]
    for proposal in proposals:
        spec = route.spec.with_settings(
            {key: value for key, value in proposal.items() if value != defaults[key]}
        )
        if spec != route.spec and not spec.oracle.conflict(spec.options):
            found = divergence_on(divergence.reference, route.with_spec(spec))
            if found and may_step(divergence, found):
                return found
    return None


def _portable(divergence: Divergence, *, names_the_plainest: bool = False) -> Divergence:
    """Names what the bug needs of this machine, if it needs anything, so that it shows on others too."""
    for option in divergence.trial.route.spec.oracle.options:
        route = divergence.trial.route
        values = route.spec.oracle.portable_values(option, route.spec.options[option.name])
        for value in values:
            spec = route.spec.with_settings(dict(route.spec.settings) | {option.name: value})
            found = divergence_on(divergence.reference, route.with_spec(spec))
            if found and fails_alike(found, divergence):
                divergence = found if names_the_plainest or value != values[0] else divergence
                break
    return divergence


def without_needless_ub(divergence: Divergence) -> Divergence:
    """For a failure to compile LLVM IR, whose reduction had no run to keep defined."""
    if divergence.reference.case.ir != "llvm" or divergence.difference.step != COMPILE_STEP:
        return divergence
    from difftest.reducer.passes.llvm.defined import with_pointer_parameters, with_returns

    for mend in (with_pointer_parameters, with_returns):
        case, limits = mend(divergence.reference.case), divergence.reference.limits
        found = divergence_on(ReferenceRun(case, limits), divergence.trial.route) if is_valid(case) else None
        divergence = found if found and fails_alike(found, divergence) else divergence
    return divergence


def self_contained(divergence: Divergence) -> Divergence:
    """With the target and the CPU written in the program, since another tool would not assume them."""
    if divergence.trial.route.steps:
        return divergence
    pinned = _portable(divergence, names_the_plainest=True)
    reference, route = pinned.reference, pinned.trial.route
    program = route.spec.oracle.as_compiled(reference.case.program, route.spec.options)
    if program is reference.case.program:
        return pinned
    found = divergence_on(ReferenceRun(replace(reference.case, program=program), reference.limits), route)
    return found if found and fails_alike(found, pinned) else pinned
