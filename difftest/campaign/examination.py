"""Turns a suspect into a finding, or shows that it is a known one. docs/identity.md gives the rule."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from difftest.campaign.settings import Settings
from difftest.campaign.tasks import Report
from difftest.findings.bug_report import documented
from difftest.findings.demonstration import demonstrated
from difftest.findings.experiments import Experiments
from difftest.findings.finding import Finding
from difftest.findings.replay import case_of, finding_of, given_oracle, route_of
from difftest.findings.trigger import Trigger, taken_out, traits_of
from difftest.ir.language import language
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS
from difftest.model.outcomes import COMPILE_STEP
from difftest.model.verdicts import Failure
from difftest.process.worker import renew_shared_workers
from difftest.reducer.divergences import StepCheck, fails_alike, limits_for_candidates, reduce_divergence
from difftest.reducer.problem import Budget
from difftest.routes.blame import Divergence, divergence_on, guilty_part
from difftest.routes.narrowing import with_one_pass
from difftest.routes.symptoms import symptom_of
from difftest.routes.trial import ReferenceRun

Bugs: TypeAlias = Mapping[str, Finding]  # by name in the campaign's folder

_CONFIRMATIONS = 3  # tries in a fresh worker, before a divergence is called flaky
_REDUCTION_TESTS = 3000
_HANG_REDUCTION_TESTS = 100  # each one that succeeds takes the whole time limit
# A lowered case is the input here, and needs more fuel than its source did.
_LIMITS = replace(FUZZ_LIMITS, fuel=RUN_LIMITS.fuel)


@dataclass
class Examination(Report):
    """It has one finding, or else names the bug that the suspect was shown to be."""

    repeat_of: str = ""
    features: frozenset[str] = frozenset()  # of its case, if that was reduced


def examine(
    suspect: Finding, settings: Settings, bugs: Bugs, deadline: float, costly: Collection[str] = ()
) -> Examination:
    """`bugs` are those that it may turn out to be. The `costly` among them need less proof."""
    report = Examination()
    with report.measuring(), report.tally.timing("reducing"):
        if divergence := _confirmed(suspect, settings):
            _identify(suspect, narrowest(divergence), bugs, costly, deadline, report)
        else:
            report.findings.append(documented(replace(suspect, is_flaky=True).named()))
    return report


def _confirmed(suspect: Finding, settings: Settings) -> Divergence | None:
    """From its stored text, in a fresh worker."""
    route = route_of(suspect, settings.transforms, given_oracle(suspect, settings.oracles))
    for _ in range(_CONFIRMATIONS):
        renew_shared_workers()
        if divergence := divergence_on(ReferenceRun(case_of(suspect), _LIMITS), route):
            return divergence
    return None


def narrowest(divergence: Divergence) -> Divergence:
    """An engine's finding moves to its guilty pass. A transform's keeps the command that the user gave."""
    return divergence if divergence.trial.route.steps else with_one_pass(divergence)


def _identify(
    suspect: Finding,
    divergence: Divergence,
    bugs: Bugs,
    costly: Collection[str],
    deadline: float,
    report: Examination,
) -> None:
    groups = _groups(divergence)
    alike = ((name, it) for name, it in bugs.items() if it.ir == suspect.ir and it.group in groups)
    peers = {name: it for name, it in alike if it.reaches_target_of(suspect) or "passes" in it.settings}
    has_costly_crash = any(it.site and name in costly for name, it in peers.items())
    traits = traits_of(divergence.reference.case) if has_costly_crash else set()
    for name, peer in peers.items():
        # What a suspect reduces to must not depend on which of this campaign's own bugs came first.
        if peer.trigger is None or (peer.fails_the_job and not peer.site and name not in costly):
            continue
        # Where the job fails of a costly bug anyway, less proof will do: its place, or else a cure.
        is_tiresome = name in costly and peer.fails_the_job
        if is_tiresome and peer.site and _may_cause(peer.trigger, divergence, traits):
            report.repeat_of = name
            return
        divergence, is_cured = _without_trigger(peer.trigger, divergence, deadline)
        if is_cured and (peer.site or is_tiresome):  # a wrong result may only have been masked
            report.repeat_of = name
            return
    known = [it.trigger for it in peers.values() if it.trigger and not it.fails_the_job]
    small, finding = reduced(suspect, divergence, deadline, _keeping_clear_of(known))
    if not finding.is_reduced:
        report.findings.append(described(finding, small, deadline))
        return
    report.features, experiments = small.reference.features, Experiments(small, deadline)
    finding = replace(finding, trigger=Trigger(experiments.needs, experiments.needs))
    for name, peer in peers.items():
        if peer.explains(finding) and (not peer.fails_the_job or peer.plainness <= finding.plainness):
            report.repeat_of = name
            return
    report.findings.append(described(replace(finding, trigger=experiments.trigger()), small, deadline))


def _groups(divergence: Divergence) -> set[tuple[str, str, str, bool]]:
    """Those of the bugs that it may be: a wrong value can end in undefined behaviour, a crash or a hang."""
    symptom = symptom_of(divergence.difference)
    may_be_a_consequence = divergence.difference.step != COMPILE_STEP and not symptom.site
    failures = symptom.failure, *[Failure.WRONG_RESULT] * may_be_a_consequence
    return {(divergence.guilty, failure, symptom.site, False) for failure in failures}


def _is_same_or_cause(before: Divergence, after: Divergence) -> bool:
    is_wrong_value = symptom_of(after.difference).failure is Failure.WRONG_RESULT
    return fails_alike(before, after) or (is_wrong_value and _groups(after) <= _groups(before))


def _may_cause(
    trigger: Trigger, divergence: Divergence, traits: set[str], *, with_numbers: bool = True
) -> bool:
    """`traits` are those of the divergence's case."""
    is_allowed = trigger.allows(dict(divergence.trial.route.spec.settings))
    return is_allowed and trigger.is_in(traits, with_numbers=with_numbers)


def _without_trigger(trigger: Trigger, divergence: Divergence, deadline: float) -> tuple[Divergence, bool]:
    """A form of the divergence that lacks a known trigger; or else itself, and whether each lack cures it."""
    if not _may_cause(trigger, divergence, traits_of(divergence.reference.case)):
        return divergence, False
    reference, is_cured = divergence.reference, bool(trigger.structure)
    for pattern in trigger.patterns:
        case = taken_out(reference.case, pattern, trigger.spared) if time.time() < deadline else None
        if case is None:
            is_cured &= pattern not in trigger.structure
            continue
        other = ReferenceRun(case.without_expectations(), limits_for_candidates(reference.outcome, _LIMITS))
        trial = other.follow(divergence.trial.route)
        difference = trial.verdict.difference
        if difference and fails_alike(divergence, Divergence(other, trial)):
            return Divergence(other, trial), False
        is_cured &= bool(difference) or trial.verdict.steps_compared > divergence.difference.step
    return divergence, is_cured


def _keeping_clear_of(known: list[Trigger]) -> StepCheck:
    """A reduction must not make a new bug into a known one by changing a width, an operator or an option.

    It may come upon a known bug's number, but only by folding away the operations that computed it.
    """

    def may_step(before: Divergence, after: Divergence) -> bool:
        if not _is_same_or_cause(before, after):
            return False
        old, new = traits_of(before.reference.case), traits_of(after.reference.case)

        def gains(*, with_numbers: bool) -> bool:
            return any(
                _may_cause(it, after, new, with_numbers=with_numbers)
                and not _may_cause(it, before, old, with_numbers=with_numbers)
                for it in known
            )

        if gains(with_numbers=False):
            return False
        return not gains(with_numbers=True) or _operations(after) < _operations(before)

    return may_step if known else _is_same_or_cause


def _operations(divergence: Divergence) -> int:
    case = divergence.reference.case
    return sum(bool(it.operator) and not it.is_plumbing for it in language(case.ir).dissect(case).parts)


def reduced(
    suspect: Finding, divergence: Divergence, deadline: float, may_step: StepCheck = fails_alike
) -> tuple[Divergence, Finding]:
    tests = _HANG_REDUCTION_TESTS if divergence.difference.failure is Failure.HANG else _REDUCTION_TESTS
    reduction = reduce_divergence(divergence, Budget(tests, deadline), may_step=may_step)
    if (narrower := narrowest(reduction.divergence)) is not reduction.divergence:
        reduction = reduce_divergence(narrower, Budget(tests, deadline), may_step=may_step)
    small = reduction.divergence
    finding = finding_of(small, suspect.seed, suspect.index, suspect.found_on)
    originals = {name: text for name, text in suspect.files.items() if name.startswith("original")}
    return small, replace(
        finding,
        blamed_part=guilty_part(small),
        is_reduced=reduction.is_complete or reduction.tests >= tests,
        count=suspect.count,
        mutated_from=suspect.mutated_from,
        found_at=suspect.found_at,
        campaign_seconds=suspect.campaign_seconds,
        files=finding.files | originals,
    )


def described(finding: Finding, divergence: Divergence, deadline: float) -> Finding:
    """With its name, its bug report and its script."""
    route, case = divergence.trial.route, divergence.reference.case
    script = (
        None
        if route.steps
        else route.spec.oracle.repro_script(case, route.spec.options, divergence.difference)
    )
    return documented(demonstrated(finding.named(), divergence, deadline), script)
