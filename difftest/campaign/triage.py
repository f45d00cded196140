"""Turns a suspect into a finding: confirmed, reduced and documented."""

from dataclasses import replace

from difftest.campaign.bug_report import bug_report, replay_script
from difftest.campaign.findings import Finding
from difftest.campaign.replay import case_of, finding_of, given_oracle, route_of
from difftest.campaign.settings import Settings
from difftest.campaign.tasks import Report
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS
from difftest.model.verdicts import Failure
from difftest.process.worker import cpu_seconds_used, renew_shared_workers
from difftest.reducer.divergences import reduce_divergence
from difftest.reducer.problem import Budget
from difftest.routes.blame import Divergence, divergence_on, guilty_part
from difftest.routes.trial import Subject

_REDUCTION_TESTS = 3000
_HANG_REDUCTION_TESTS = 100  # each one that succeeds takes the whole time limit
# A lowered case is the input here, and needs more fuel than its source did.
_TRIAGE_LIMITS = replace(FUZZ_LIMITS, fuel=RUN_LIMITS.fuel)


def triage(suspect: Finding, settings: Settings, deadline: float) -> Report:
    """Confirms a suspect from its stored text in a fresh worker, and reduces it until the deadline."""
    report, started = Report(), cpu_seconds_used()
    with report.tally.timing("reducing"):
        renew_shared_workers()
        route = route_of(suspect, settings.transforms, given_oracle(suspect, settings))
        divergence = divergence_on(Subject(case_of(suspect), _TRIAGE_LIMITS), route)
        if divergence is None:
            report.findings.append(documented(replace(suspect, is_flaky=True)))
        else:
            report.findings.append(_reduced(suspect, divergence, deadline))
    report.tally.cpu_seconds = cpu_seconds_used() - started
    return report


def _reduced(suspect: Finding, divergence: Divergence, deadline: float) -> Finding:
    tests = _HANG_REDUCTION_TESTS if divergence.difference.failure is Failure.HANG else _REDUCTION_TESTS
    reduction = reduce_divergence(divergence, Budget(tests, deadline))
    small = reduction.divergence
    finding = finding_of(small, suspect.seed, suspect.index, suspect.found_on)
    route = small.trial.route
    script = (
        None
        if route.steps
        else route.spec.oracle.repro_script(small.subject.case, route.spec.options, small.difference)
    )
    finding = replace(
        finding,
        blamed_part=guilty_part(small),
        is_reduced=reduction.is_complete or reduction.tests >= tests,
        mutated_from=suspect.mutated_from,
        found_at=suspect.found_at,
        campaign_seconds=suspect.campaign_seconds,
        files=finding.files
        | {name: text for name, text in suspect.files.items() if name.startswith("original")},
    )
    return documented(finding, script)


def documented(finding: Finding, script: str | None = None) -> Finding:
    texts = {"README.md": bug_report(finding), "repro.py": script or replay_script(finding)}
    return replace(finding, files=finding.files | texts)
