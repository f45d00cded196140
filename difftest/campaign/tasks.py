"""What a campaign's workers mostly do: try cases, and report the suspects among them."""

import contextlib
import gc
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from difftest.campaign.aim import Aim
from difftest.campaign.plan import Plan, PlannedCase, plan_of
from difftest.campaign.settings import Settings
from difftest.campaign.steering import Avoidance
from difftest.findings.finding import Finding
from difftest.findings.replay import finding_of
from difftest.findings.tally import Tally
from difftest.ir.language import Change, language
from difftest.model.cases import Case
from difftest.model.choices import SeededChoices
from difftest.model.errors import UsageError
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.verdicts import Agreement
from difftest.process.worker import cpu_seconds_used
from difftest.routes.blame import Divergence, isolate
from difftest.routes.foresight import cases_at_once, foresee
from difftest.routes.route import Route
from difftest.routes.screening import Screened, screened
from difftest.routes.sufficiency import Comparisons
from difftest.routes.trial import ReferenceRun, Trial


@dataclass
class Report:
    tally: Tally = field(default_factory=Tally)
    findings: list[Finding] = field(default_factory=list)
    aim: Aim = field(default_factory=Aim)  # what its cases teach

    @contextlib.contextmanager
    def measuring(self) -> Iterator[None]:
        started = cpu_seconds_used()
        yield
        self.tally.cpu_seconds += cpu_seconds_used() - started


@dataclass
class Halt(Report):
    reason: str = ""  # why no task can go on, such as that a tool is gone


def halting(task: Callable[..., Report], *args: object) -> Report:
    try:
        return task(*args)
    except UsageError as error:
        return Halt(reason=str(error))


def try_cases(
    settings: Settings,
    indices: Sequence[int],
    avoidances: Sequence[Avoidance],
    deadline: float,
    aim: Aim | None = None,
) -> Report:
    """Its findings are suspects: blamed, but neither confirmed nor reduced.

    After the first it makes no more cases, since what that turns out to be may steer them.
    """
    report, plan = Report(), plan_of(settings)
    with report.measuring():
        ahead: dict[int, PlannedCase] = {}
        for at, index in enumerate(indices):
            if time.time() >= deadline or (report.findings and index not in ahead):
                break
            with counting_case(report, f"seed {settings.seed}, case {index}"):
                if index not in ahead:
                    with report.tally.timing("generating"):
                        ahead = _planned(plan, indices[at : at + plan.cases_at_once], avoidances, aim)
                    _foresee(ahead.values(), report.tally)
                try_case(ahead.pop(index), settings.seed, index, report)
    return report


def _planned(
    plan: Plan, indices: Sequence[int], avoidances: Sequence[Avoidance], aim: Aim | None
) -> dict[int, PlannedCase]:
    planned = {indices[0]: plan.case_at(indices[0], avoidances, aim)}
    with contextlib.suppress(Exception):  # it is raised again, and counted, when that case is the first
        for index in indices[1:]:
            planned[index] = plan.case_at(index, avoidances, aim)
    return planned


def _foresee(cases: Iterable[PlannedCase], tally: Tally) -> None:
    runs: dict[str, list[tuple[Case[Any], Route]]] = {}
    for planned in cases:
        for route in planned.routes:
            if cases_at_once(route) > 1:
                runs.setdefault(route.label, []).append((planned.case, route))
    for label, pairs in runs.items():
        with tally.timing(label):
            foresee(pairs, FUZZ_LIMITS)


@contextlib.contextmanager
def counting_case(report: Report, name: str) -> Iterator[None]:
    report.tally.cases += 1
    gc.disable()  # what a case builds lives as long as the case, so looking for garbage sooner finds none
    try:
        yield
    except UsageError:
        raise
    except Exception:  # a fault of ours must not end the night's run, nor pass for an engine's bug
        report.tally.count_fault(f"{name}\n{traceback.format_exc()}")
    finally:
        gc.enable()


def try_case(planned: PlannedCase, seed: int, index: int, report: Report) -> None:
    tally = report.tally
    with tally.timing("the reference"):
        reference = ReferenceRun(planned.case, FUZZ_LIMITS, coverage=True)
    _count_coverage(reference, tally)
    suspects: dict[str, Finding] = {}  # one bug counts once per case, however many routes show it
    trials = _followed(reference, planned.routes, tally)
    changes = list(map(reference.change_in, trials))
    choices = SeededChoices(seed, index, "screens")
    if not any(trial.verdict.difference for trial in trials) and (calls := planned.calls_to_screen(choices)):
        tested = [trial for trial, change in zip(trials, changes, strict=True) if change is not Change.NONE]
        with tally.timing("screening"):
            found = screened(reference, tested, calls, choices)
        reference, trials = _after_screening(reference, trials, found, tally)
    for trial, change in zip(trials, changes, strict=True):
        route, label = trial.route, trial.route.label
        counts = Comparisons.of(trial, change)
        if planned.kind and change is not None:  # a change that cannot be judged tests nothing
            report.aim.note(planned.case.ir, planned.kind, change if trial.is_compared else Change.NONE)
        tally.comparisons.setdefault(label, Comparisons()).update(counts)
        agreement = trial.verdict.agreement
        if agreement is Agreement.DIVERGE:
            language(planned.case.ir).verify(planned.case.program)  # or the fault is the generator's
            with tally.timing("blaming"):
                suspect = finding_of(isolate(Divergence(reference, trial)), seed, index, str(route))
            if suspects.setdefault(suspect.id, suspect) is suspect:
                report.findings.append(replace(suspect, mutated_from=planned.mutated_from))
        elif agreement is Agreement.INCONCLUSIVE:
            tally.inconclusive[trial.verdict.reason] += 1
        tally.verdicts[agreement.value] += 1
        tally.routes.setdefault(label, Counter())[agreement.value] += 1


def _followed(reference: ReferenceRun, routes: Iterable[Route], tally: Tally) -> list[Trial]:
    trials = []
    for route in routes:
        with tally.timing(route.label):
            trials.append(reference.follow(route))
    return trials


def _after_screening(
    reference: ReferenceRun, trials: list[Trial], found: Screened, tally: Tally
) -> tuple[ReferenceRun, list[Trial]]:
    """The same, unless the case diverges on the calls that were found."""
    calls, doubted = found
    tally.screened.update(calls=calls, judged=len(doubted.case.calls) if doubted else 0)
    again = _followed(doubted, (trial.route for trial in trials), tally) if doubted else []
    if not doubted or not any(trial.verdict.difference for trial in again):
        return reference, trials
    tally.screened["diverged"] += 1
    return doubted, [new if new.verdict.difference else old for old, new in zip(trials, again, strict=True)]


def _count_coverage(reference: ReferenceRun, tally: Tally) -> None:
    ir, coverage = reference.case.ir, reference.outcome.coverage
    generated = language(ir).count_operators(reference.case.program)
    tally.operators_generated.setdefault(ir, Counter()).update(generated.keys())
    tally.operators_executed.setdefault(ir, Counter()).update(coverage.operators if coverage else ())
    counts = {"generated": generated.total(), "executed": coverage.instructions if coverage else 0}
    tally.instructions.setdefault(ir, Counter()).update(counts)
