"""Replays a corpus's cases, and holds what happens against what their files say."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from enum import StrEnum

from difftest.corpus.entries import Entry, Header, stored_spec
from difftest.findings.replay import finding_of, is_engine
from difftest.model.errors import DifftestError, UnsupportedError, UsageError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import FIRST_CALL_STEP
from difftest.model.verdicts import Agreement
from difftest.routes.blame import Divergence, isolate
from difftest.routes.calls import with_inputs
from difftest.routes.case_files import read_case
from difftest.routes.describe import Narrator
from difftest.routes.expectations import unmet_expectations
from difftest.routes.route import Route, default_routes, interpreter_of, plan_route
from difftest.routes.specs import OracleSpec
from difftest.routes.sufficiency import Comparisons
from difftest.routes.transforms import Transform
from difftest.routes.trial import ReferenceRun


class Grade(StrEnum):
    """Worst first."""

    FAIL = "fail"
    KNOWN = "known failure"
    FIXED = "now fixed"
    PASS = "pass"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Mark:
    grade: Grade
    detail: str = ""


@dataclass(frozen=True)
class Column:
    """One thing under test."""

    spec: OracleSpec
    via: tuple[str, ...] = ()
    transform: Transform | None = None

    def __str__(self) -> str:
        return " > ".join([*self.via, *([self.transform.name] if self.transform else []), str(self.spec)])

    def routes(self, reference: ReferenceRun, header: Header) -> list[Route]:
        """With the options that the file records, or else with the oracle's standard variations."""
        route = plan_route(reference.case.ir, self.spec, self.via, self.transform)
        if failures := header.failures_of(self.spec.name) if is_engine(self.spec.name) else []:
            specs = [self.spec.with_settings(dict(it.settings) | dict(self.spec.settings)) for it in failures]
        else:
            specs = [self.spec] if route.steps else self.spec.matrix(reference.features)
        return [route.with_spec(spec) for spec in dict.fromkeys(specs)]


@dataclass(frozen=True)
class Check:
    """What the user asked to replay on. With nothing, each case goes where its file says that it failed."""

    oracles: tuple[OracleSpec, ...] = ()
    via: tuple[str, ...] = ()
    transforms: tuple[Transform, ...] = ()

    def columns(self, entry: Entry) -> list[Column]:
        if self.transforms:
            return [
                Column(spec, self.via, transform)
                for transform in (each.on([entry.ir, *self.via][-1]) for each in self.transforms)
                for spec in self.oracles or [interpreter_of(transform.target)]
            ]
        if self.oracles:
            return [Column(spec, self.via) for spec in self.oracles]
        if via := self.via or entry.header.via:
            return [Column(interpreter_of(via[-1]), via)]
        names = dict.fromkeys(spec.name for spec in entry.header.fails if is_engine(spec.name))
        nearest = [route.spec for route in default_routes(entry.ir, everywhere=False)]
        return [Column(spec) for spec in [*map(OracleSpec, names)] or nearest]


def reference_run_of(entry: Entry) -> ReferenceRun:
    header = entry.header
    is_reproducer = bool(header.fails or header.transform or header.via or header.evidence)
    return ReferenceRun(with_inputs(read_case(entry.path)), RUN_LIMITS, is_reproducer=is_reproducer)


def check_corpus(entries: Sequence[Entry], check: Check, executor: Executor) -> Iterator[dict[str, Mark]]:
    for future in [executor.submit(_check_or_complain, entry, check) for entry in entries]:
        result = future.result()
        if isinstance(result, DifftestError):
            raise result
        yield result


def _check_or_complain(entry: Entry, check: Check) -> dict[str, Mark] | DifftestError:
    """An exception that leaves a worker counts as a fault of difftest, and a bad file is none."""
    try:
        return check_entry(entry, check)
    except DifftestError as error:
        return UsageError(str(error))


def check_entry(entry: Entry, check: Check) -> dict[str, Mark]:
    """By the name of each column."""
    columns = check.columns(entry)
    try:
        reference = reference_run_of(entry)
    except UnsupportedError as error:
        return {str(column): Mark(Grade.SKIPPED, str(error)) for column in columns}
    if complaint := unmet_expectation(reference):
        return {str(column): Mark(Grade.FAIL, complaint) for column in columns}
    return {str(column): mark_of(reference, entry.header, column) for column in columns}


def gaps_in(rows: Sequence[Mapping[str, Mark]], *, is_asked: bool) -> list[str]:
    """Where too little was tested. Columns that the user did not ask for are only judged together."""
    columns: dict[str, Comparisons] = {}
    for name, mark in (item for marks in rows for item in marks.items()):
        obstacles = Counter([mark.detail] * (mark.grade is Grade.SKIPPED))
        counts = Comparisons(1, 1 - obstacles.total(), obstacles=obstacles)
        columns.setdefault(name if is_asked else "The corpus", Comparisons()).update(counts)
    gaps = [counts.gap(name, "cases") for name, counts in columns.items()]
    return list(filter(None, gaps)) if rows else ["There is no case here."]


def unmet_expectation(reference: ReferenceRun) -> str:
    narrator = Narrator(reference.case)
    for index in unmet_expectations(reference.case, reference.outcome):
        step, stated = FIRST_CALL_STEP + index, reference.case.calls[index].expected
        assert stated is not None
        wanted, given = (narrator.result(step, it) for it in (stated, reference.outcome.results[step]))
        return f"{narrator.step(step)}: the file expects {wanted}, but the reference gives {given}"
    return ""


def mark_of(reference: ReferenceRun, header: Header, column: Column) -> Mark:
    marks = [_mark_on(reference, header, route) for route in column.routes(reference, header)]
    return min(marks, key=lambda mark: list(Grade).index(mark.grade))


def _mark_on(reference: ReferenceRun, header: Header, route: Route) -> Mark:
    try:
        route.spec.check()
    except UsageError as error:  # the engine is not installed, or this release lacks a recorded option
        return Mark(Grade.SKIPPED, str(error))
    trial = reference.follow(route)
    if trial.verdict.agreement is Agreement.DIVERGE:
        divergence = Divergence(reference, trial)
        return Mark(Grade.KNOWN if _is_known(divergence, header) else Grade.FAIL, _account(divergence))
    if trial.verdict.agreement is Agreement.INCONCLUSIVE:
        return Mark(Grade.SKIPPED, trial.verdict.reason)
    is_as_recorded = not route.steps and any(
        it.settings == route.spec.settings for it in header.failures_of(route.spec.name)
    )
    return Mark(Grade.FIXED if is_as_recorded and header.awaits_fix_on(route.spec) else Grade.PASS)


def _is_known(divergence: Divergence, header: Header) -> bool:
    """Where the file says how it fails, it must fail in that way. A transform's needs the user's decision."""
    route, evidence = divergence.trial.route, header.evidence
    shown = finding_of(isolate(divergence), 0, 0, "")
    is_as_recorded = evidence is not None and evidence.is_like(shown)
    if header.decision and evidence and is_as_recorded and not header.is_fixed_in(route.spec):
        culprit = shown.transform if evidence.route.transform else stored_spec(evidence.route.oracle).name
        if shown.blame == culprit and (shown.site or shown.observed == evidence.observed):
            return True
    is_recorded_here = evidence is not None and stored_spec(evidence.route.oracle).name == route.spec.name
    is_excused = header.may_fail_on(route.spec) and shown.blame == route.spec.name
    return is_excused and (is_as_recorded or not is_recorded_here)


def _account(divergence: Divergence) -> str:
    narrator, difference = Narrator(divergence.reference.case), divergence.difference
    expected, observed = narrator.sides(difference)
    return f"{divergence.trial.route}: {narrator.place(difference)}: expected {expected}, observed {observed}"
