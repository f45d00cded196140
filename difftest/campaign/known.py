"""The bugs that `--known` names. Each is replayed, since a bug that was fixed must not excuse a new one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from difftest.campaign.corpus.entries import Entry, read_corpus
from difftest.campaign.findings import RECORD_FILE, Finding, Standing, read_finding
from difftest.campaign.folder import campaigns_in, read_findings
from difftest.campaign.plan import plan_of
from difftest.campaign.replay import case_of, finding_of, is_engine, route_of
from difftest.campaign.settings import Settings
from difftest.campaign.shapes import shape_of
from difftest.campaign.tasks import Report
from difftest.campaign.triage import documented, triage
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError, UsageError
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS
from difftest.model.verdicts import Agreement
from difftest.process.worker import cpu_seconds_used
from difftest.routes.blame import Divergence, guilty_part, isolate
from difftest.routes.case_files import read_case, reading, with_calls
from difftest.routes.route import Route, interpreter_of, plan_route, routes_for
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import Subject

KnownBug: TypeAlias = Finding | Entry
_LIMITS = replace(RUN_LIMITS, engine_seconds=FUZZ_LIMITS.engine_seconds)


@dataclass(frozen=True)
class FixedBug:
    """What is left of a known bug whose reproducer now passes."""

    blame: str
    site: str
    shape: frozenset[str]
    options: frozenset[tuple[str, str]]  # the same operations may go wrong in another pass or back end

    def is_back_as(self, finding: Finding) -> bool:
        if finding.blame != self.blame:
            return False
        if self.site:
            return finding.site == self.site
        options = OracleSpec.parse(finding.route.oracle, check=False).settings
        return self.shape == set(finding.shape) and self.options == set(options)


@dataclass
class Recollection(Report):
    """Its findings are the known bugs that still show."""

    fixed: list[FixedBug] = field(default_factory=list)


def read_known(paths: Sequence[Path]) -> list[KnownBug]:
    """Each path is a campaign, a folder of campaigns, a finding or a corpus."""
    return [bug for path in paths for bug in _bugs_in(path) if _is_replayable(bug, path)]


def _bugs_in(path: Path) -> Sequence[KnownBug]:
    if (path / RECORD_FILE).is_file():
        return [read_finding(path)]
    if campaigns := campaigns_in(path):
        return [finding for folder in campaigns for finding in read_findings(folder / "findings").values()]
    if not path.exists():
        raise UsageError(f"--known {path}: there is no such folder")
    return read_corpus([path])


def _is_replayable(bug: KnownBug, path: Path) -> bool:
    """A broken file is refused here, and not in a worker."""
    try:
        if isinstance(bug, Entry):
            read_case(bug.path)
            return True
        with reading(path / "findings" / bug.id):
            case_of(bug)
    except UnsupportedError:
        return False
    return not bug.is_flaky


def recall(bug: KnownBug, settings: Settings, deadline: float) -> Recollection:
    """Tries a known bug on the campaign's releases and transforms, under the options that it records."""
    report, started = Recollection(), cpu_seconds_used()
    with report.tally.timing("replaying known bugs"):
        if routes := list(_entry_routes(bug, settings) if isinstance(bug, Entry) else _routes(bug, settings)):
            subject = Subject(_case_of(bug), _LIMITS)
        for route in routes:
            trial = subject.follow(route)
            divergence = Divergence(subject, trial)
            if trial.verdict.agreement is Agreement.DIVERGE:
                report.findings.append(_as_it_shows(bug, divergence, settings, deadline))
            elif trial.verdict.agreement is Agreement.AGREE:
                site = bug.site if isinstance(bug, Finding) else ""
                shape, options = shape_of(subject.case), frozenset(route.spec.settings)
                report.fixed.append(FixedBug(divergence.guilty, site, shape, options))
    report.tally.cpu_seconds = cpu_seconds_used() - started
    return report


def _case_of(bug: KnownBug) -> Case[Any]:
    return with_calls(read_case(bug.path)) if isinstance(bug, Entry) else case_of(bug)


def _routes(finding: Finding, settings: Settings) -> Iterator[Route]:
    stored = OracleSpec.parse(finding.route.oracle, check=False)
    if finding.transform:
        same = [transform for transform in settings.transforms if transform.name == finding.transform]
        yield from routes_for(finding.ir, (), (), same or settings.transforms)
    elif finding.route.steps and stored == interpreter_of(stored.name.removeprefix("interp-")):
        yield route_of(finding)
    else:
        via = [step["lower"] for step in finding.route.steps if "lower" in step]
        yield from (plan_route(finding.ir, spec, via) for spec in _specs_like(stored, settings))


def _entry_routes(entry: Entry, settings: Settings) -> Iterator[Route]:
    header = entry.header
    if header.transform:
        yield from routes_for(entry.ir, (), (), settings.transforms)
    elif header.via:
        yield plan_route(entry.ir, interpreter_of(header.via[-1]), header.via)
    specs = (spec for stored in header.fails for spec in _specs_like(stored, settings))
    yield from (plan_route(entry.ir, spec) for spec in dict.fromkeys(specs))


def _specs_like(stored: OracleSpec, settings: Settings) -> Iterator[OracleSpec]:
    """The campaign's oracles of that name, where they have the stored options."""
    ours = (route.spec for routes in plan_of(settings).routes.values() for route in routes)
    for spec in dict.fromkeys(spec for spec in ours if spec.name == stored.name):
        recorded = replace(spec, settings=stored.settings) if is_engine(spec.name) else spec
        try:
            recorded.check()
        except UsageError:
            continue
        yield recorded


def _as_it_shows(bug: KnownBug, divergence: Divergence, settings: Settings, deadline: float) -> Finding:
    """Its identity must be the one that this campaign would give it, so it is reduced unless it has been."""
    route = divergence.trial.route
    seed, index = (bug.seed, bug.index) if isinstance(bug, Finding) else (0, 0)
    isolated = isolate(divergence)
    finding = finding_of(isolated, seed, index, str(route))
    if isinstance(bug, Finding) and bug.is_reduced and bug.route == finding.route and bug.explains(finding):
        finding = bug
    elif divergence.subject.reference.fuel_used > FUZZ_LIMITS.fuel:  # each try at reducing it takes seconds
        finding = documented(replace(finding, blamed_part=guilty_part(isolated)))
    else:
        (reduced,) = triage(finding, settings, deadline).findings
        finding = documented(finding) if reduced.is_flaky else reduced
    is_back = isinstance(bug, Entry) and bug.header.is_fixed_in(route.spec)
    status = Standing.REGRESSED if is_back else Standing.KNOWN
    return replace(finding, status=status, count=0, campaign_seconds=0.0, is_reduced=True)
