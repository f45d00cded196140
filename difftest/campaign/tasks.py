"""The two things that a campaign's workers do: try cases, and turn a suspect into a finding."""

import time
import traceback
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from difftest.campaign.bug_report import bug_report, replay_script
from difftest.campaign.findings import Finding
from difftest.campaign.plan import Avoidance, plan_of
from difftest.campaign.replay import case_of, finding_of, route_of
from difftest.campaign.settings import Settings
from difftest.campaign.tally import Tally
from difftest.ir.language import language
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS
from difftest.model.verdicts import Agreement, Failure
from difftest.process.worker import close_shared_workers, cpu_seconds_used
from difftest.reduce.divergences import reduce_divergence
from difftest.reduce.problem import Budget
from difftest.routes.blame import Divergence, divergence_on, guilty_part, isolate
from difftest.routes.route import Route
from difftest.routes.trial import Subject

_REDUCTION_TESTS = 3000
_HANG_REDUCTION_TESTS = 100  # each one that succeeds takes the whole time limit
# A lowered case is the input here, and needs more fuel than its source did.
_TRIAGE_LIMITS = replace(FUZZ_LIMITS, fuel=RUN_LIMITS.fuel)


@dataclass
class Report:
    tally: Tally = field(default_factory=Tally)
    findings: list[Finding] = field(default_factory=list)


def try_cases(
    settings: Settings, indices: Sequence[int], avoidances: Sequence[Avoidance], deadline: float
) -> Report:
    """Its findings are suspects: blamed, but neither confirmed nor reduced."""
    report, started = Report(), cpu_seconds_used()
    for index in indices:
        if time.time() >= deadline:
            break
        report.tally.cases += 1
        try:
            _try_case(settings, index, avoidances, report)
        except Exception:  # a fault of ours must not end the night's run, nor pass for an engine's bug
            report.tally.count_fault(f"seed {settings.seed}, case {index}\n{traceback.format_exc()}")
    report.tally.cpu_seconds = cpu_seconds_used() - started
    return report


def _try_case(settings: Settings, index: int, avoidances: Sequence[Avoidance], report: Report) -> None:
    tally = report.tally
    with tally.timing("generating"):
        job = plan_of(settings).job(index, avoidances)
    with tally.timing("the reference"):
        subject = Subject(job.case, FUZZ_LIMITS, coverage=True)
    _count_coverage(subject, tally)
    suspects: dict[str, Finding] = {}  # one bug counts once per case, however many routes show it
    for route in job.routes:
        label = _label(route)
        with tally.timing(label):
            trial = subject.follow(route)
        agreement = trial.verdict.agreement
        if agreement is Agreement.DIVERGE:
            language(job.case.ir).verify(job.case.program)  # or the fault is the generator's
            with tally.timing("blaming"):
                suspect = finding_of(isolate(Divergence(subject, trial)), settings.seed, index, str(route))
            if suspects.setdefault(suspect.id, suspect) is suspect:
                report.findings.append(suspect)
        elif agreement is Agreement.INCONCLUSIVE:
            tally.inconclusive[trial.verdict.reason] += 1
        tally.verdicts[agreement.value] += 1
        tally.routes.setdefault(label, Counter())[agreement.value] += 1


def _label(route: Route) -> str:
    return str(route.with_spec(route.spec.with_settings({})))


def _count_coverage(subject: Subject, tally: Tally) -> None:
    ir, coverage = subject.case.ir, subject.reference.coverage
    generated = language(ir).count_operators(subject.case.program)
    tally.operators_generated.setdefault(ir, Counter()).update(generated.keys())
    tally.operators_executed.setdefault(ir, Counter()).update(coverage.operators if coverage else ())
    counts = {"generated": generated.total(), "executed": coverage.instructions if coverage else 0}
    tally.instructions.setdefault(ir, Counter()).update(counts)


def triage(suspect: Finding, transforms: Sequence[str], deadline: float) -> Report:
    """Confirms a suspect from its stored text in a fresh worker, and reduces it until the deadline."""
    report, started = Report(), cpu_seconds_used()
    with report.tally.timing("reducing"):
        close_shared_workers()
        divergence = divergence_on(Subject(case_of(suspect), _TRIAGE_LIMITS), route_of(suspect, transforms))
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
        found_at=suspect.found_at,
        campaign_seconds=suspect.campaign_seconds,
        files=suspect.files | {finding.reduced_name: finding.files[finding.reduced_name]},
    )
    return documented(finding, script)


def documented(finding: Finding, script: str | None = None) -> Finding:
    texts = {"README.md": bug_report(finding), "repro.py": script or replay_script(finding)}
    return replace(finding, files=finding.files | texts)
