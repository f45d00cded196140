"""The bugs that `--known` names. Each is replayed, and excuses nothing unless it fails as it is known to."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from difftest.campaign.examination import described, narrowest, reduced
from difftest.campaign.plan import plan_of
from difftest.campaign.settings import Settings
from difftest.campaign.tasks import Report
from difftest.corpus.entries import Entry, read_corpus
from difftest.findings.experiments import Experiments
from difftest.findings.finding import Evidence, Finding, Standing, StoredRoute, failure_class
from difftest.findings.folder import campaigns_in
from difftest.findings.replay import case_of, finding_of, is_engine, store_route
from difftest.findings.store import RECORD_FILE, read_finding, read_findings
from difftest.findings.titles import kind_in_title
from difftest.findings.trigger import Trigger, shape_of
from difftest.generators.mutation.dialect.seeds import pipeline_of
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError, UsageError
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS
from difftest.model.verdicts import Agreement
from difftest.oracles.mlir.pipelines import NO_PASSES
from difftest.process.command_lines import program_of
from difftest.process.worker import renew_shared_workers
from difftest.routes.blame import Divergence, divergence_on, guilty_part, isolate
from difftest.routes.calls import with_inputs
from difftest.routes.case_files import load_case, read_case, reading
from difftest.routes.route import Route, interpreter_of, plan_route, routes_for
from difftest.routes.specs import OracleSpec
from difftest.routes.transforms import Transform
from difftest.routes.trial import ReferenceRun

KnownBug: TypeAlias = Finding | Entry
_LIMITS = replace(RUN_LIMITS, engine_seconds=FUZZ_LIMITS.engine_seconds)
_REDUCED_INSTRUCTIONS = 20  # a corpus file of no more is taken to need all of them


@dataclass(frozen=True)
class FixedBug:
    """What is left of a known bug whose reproducer now passes."""

    blame: str
    site: str
    shape: frozenset[str]
    settings: dict[str, str]  # the same operations may go wrong in another pass or back end
    trigger: Trigger | None

    def is_back_as(self, finding: Finding) -> bool:
        if finding.blame != self.blame or (self.site and finding.site != self.site):
            return False
        if self.trigger and finding.trigger:
            return self.trigger.allows(finding.settings) and self.trigger.covers(finding.trigger.needs)
        return self.shape == set(finding.shape) and self.settings == finding.settings


@dataclass
class KnownBugReplay(Report):
    """Its findings are the known bug, where it still shows."""

    suspects: list[Finding] = field(default_factory=list)  # where its case now fails in another way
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
    """A broken file is refused here, and not in a worker. What a rule covered is known only while it does."""
    try:
        if isinstance(bug, Entry):
            read_case(bug.path)
            return True
        with reading(path / "findings" / bug.id):
            case_of(bug)
    except UnsupportedError:
        return False
    return not bug.is_flaky and not bug.rule


def replay_known_bug(bug: KnownBug, settings: Settings, deadline: float) -> KnownBugReplay:
    """Tries it on the campaign's releases and transforms, under the options that it records."""
    report = KnownBugReplay()
    with report.measuring(), report.tally.timing("replaying known bugs"):
        for route in dict.fromkeys(_routes(bug, settings)):
            reference = ReferenceRun(_case_of(bug), _LIMITS, is_reproducer=True)
            trial, evidence = reference.follow(route), _evidence_on(bug, route)
            divergence = Divergence(reference, trial)
            if trial.verdict.agreement is Agreement.AGREE:
                site, trigger = (evidence.site, evidence.trigger) if evidence else ("", None)
                shape, options = shape_of(reference.case), dict(route.spec.settings)
                report.fixed.append(FixedBug(divergence.guilty, site, shape, options, trigger))
            elif trial.verdict.agreement is Agreement.DIVERGE:
                if other := _other_failure(bug, divergence, evidence):
                    report.suspects.append(_finding_of(bug, other))
                else:
                    report.findings.append(_as_it_shows(bug, divergence, evidence, deadline))
    return report


def _case_of(bug: KnownBug) -> Case[Any]:
    return with_inputs(read_case(bug.path)) if isinstance(bug, Entry) else case_of(bug)


def _finding_of(bug: KnownBug, divergence: Divergence) -> Finding:
    seed, index = (bug.seed, bug.index) if isinstance(bug, Finding) else (0, 0)
    return finding_of(isolate(divergence), seed, index, str(divergence.trial.route))


def _routes(bug: KnownBug, settings: Settings) -> Iterator[Route]:
    if isinstance(bug, Finding):
        yield from _routes_like(bug.route, bug.ir, settings)
        return
    header = bug.header
    if header.transform:
        yield from _transform_routes(header.transform, bug.ir, settings, has_evidence=bool(header.evidence))
        yield from (plan_route(bug.ir, spec) for spec in _oracles_running(header.transform, settings))
    elif header.via:
        yield plan_route(bug.ir, interpreter_of(header.via[-1]), header.via)
    elif header.evidence and not (header.fails or header.evidence.route.transform):
        yield from _routes_like(header.evidence.route, bug.ir, settings)
    yield from (plan_route(bug.ir, spec) for stored in header.fails for spec in _specs_like(stored, settings))


def _routes_like(route: StoredRoute, ir: str, settings: Settings) -> Iterator[Route]:
    stored = OracleSpec.parse(route.oracle, check=False)
    via = [step["lower"] for step in route.steps if "lower" in step]
    if route.transform:
        yield from _transform_routes(route.transform, ir, settings, has_evidence=True)
    elif route.steps and stored == interpreter_of(stored.name.removeprefix("interp-")):
        yield plan_route(ir, stored, via)
    else:
        yield from (plan_route(ir, spec, via) for spec in _specs_like(stored, settings))


def _transform_routes(name: str, ir: str, settings: Settings, *, has_evidence: bool) -> list[Route]:
    """The campaign's transform of that name. Or else, since a command may change, others of that IR.

    With no record of how the case failed, only the same program is given the benefit of the doubt.
    """
    ours = [it for it in settings.transforms if it.on(ir).source == ir]
    others = [it for it in ours if has_evidence or program_of(it.name) == program_of(name)]
    return routes_for(ir, (), (), [*filter(None, (it.named(name) for it in ours))] or others)


def _oracles_running(command: str, settings: Settings) -> Iterator[OracleSpec]:
    """The `mlir` oracle is mlir-opt, so it has the bugs that were found with that as a transform."""
    if program_of(command) == "mlir-opt":
        passes = pipeline_of(shlex.split(command)) or NO_PASSES
        yield from _specs_like(OracleSpec("mlir", settings=(("passes", passes),)), settings)


def _specs_like(stored: OracleSpec, settings: Settings) -> Iterator[OracleSpec]:
    """The campaign's oracles of that name, where they have the stored options."""
    ours = (route.spec for routes in plan_of(settings).routes.values() for route in routes)
    for spec in dict.fromkeys(spec for spec in ours if spec.name == stored.name):
        recorded = replace(spec, settings=stored.settings) if is_engine(spec.name) else spec
        try:
            recorded.check()
        except UsageError:
            continue
        is_ours = any(recorded.oracle is it.oracle for it in spec.alternatives())  # and not another target
        if is_ours or recorded.oracle.only_rewrites(recorded.options):
            yield recorded


def _evidence_on(bug: KnownBug, route: Route) -> Evidence | None:
    """A corpus file may name further engines, of which its evidence says nothing."""
    evidence = bug.evidence if isinstance(bug, Finding) else bug.header.evidence
    if evidence is None or isinstance(bug, Finding):
        return evidence
    has_transform = any(isinstance(step, Transform) for step in route.steps)
    is_same_oracle = OracleSpec.parse(evidence.route.oracle, check=False).name == route.spec.name
    return evidence if is_same_oracle and has_transform == bool(evidence.route.transform) else None


def _is_same_release(bug: KnownBug, route: Route) -> bool:
    """Whether the tool is certain to be the very one that the bug was found in."""
    specs = bug.header.fails if isinstance(bug, Entry) else [OracleSpec.parse(bug.route.oracle, check=False)]
    ours = route.spec.name, route.spec.oracle.version
    is_fixed = is_engine(route.spec.name) and not route.spec.oracle.is_on_path
    return not route.steps and is_fixed and ours in {(it.name, it.release) for it in specs}


def _other_failure(bug: KnownBug, divergence: Divergence, evidence: Evidence | None) -> Divergence | None:
    """One that the record does not account for: the stored case's own, or that of calls that were right."""
    route, shown = divergence.trial.route, _finding_of(bug, divergence)
    if evidence is None:
        kind = kind_in_title(bug.header.description) if isinstance(bug, Entry) else ""
        return divergence if kind and failure_class(kind) != failure_class(shown.kind) else None
    if _is_same_release(bug, route):
        return None
    if not evidence.is_like(shown):
        return divergence
    if shown.observed != evidence.observed and not shown.site:
        renew_shared_workers()
        again = divergence_on(ReferenceRun(divergence.reference.case, _LIMITS), route)
        is_garbage = again is not None and _finding_of(bug, again).observed != shown.observed
        return None if is_garbage else divergence
    if control := evidence.trigger and evidence.trigger.control:
        return divergence_on(
            ReferenceRun(load_case(control.encode(), language(shown.ir).case_suffix), _LIMITS), route
        )
    return None


def _as_it_shows(
    bug: KnownBug, divergence: Divergence, evidence: Evidence | None, deadline: float
) -> Finding:
    """With the trigger that was recorded, or else with one that is measured now."""
    route, finding = divergence.trial.route, _finding_of(bug, divergence)
    is_same_release, divergence = _is_same_release(bug, route), isolate(divergence)
    if divergence.reference.outcome.fuel_used > FUZZ_LIMITS.fuel:  # each experiment would take seconds
        deadline = 0.0
    trigger = evidence.trigger if evidence and evidence.trigger and evidence.trigger.is_complete else None
    is_small = not is_same_release and finding.instructions <= _REDUCED_INSTRUCTIONS
    is_reduced = bool(trigger) or (bug.is_reduced if isinstance(bug, Finding) else is_small)
    if deadline and (narrower := narrowest(divergence)) is not divergence:  # as its suspects will be
        divergence, trigger, is_reduced = narrower, None, False
    if not is_reduced:
        divergence, finding = reduced(finding, divergence, deadline)
    else:
        part = evidence.blamed_part if evidence and is_same_release else guilty_part(divergence)
        finding = replace(finding, blamed_part=part, is_reduced=True)
    if trigger is None and (finding.is_reduced or finding.instructions <= _REDUCED_INSTRUCTIONS):
        trigger = Experiments(divergence, deadline, is_late=not is_same_release).trigger()
    if isinstance(bug, Finding) and is_reduced and bug.route == store_route(route):
        finding = replace(bug, trigger=trigger, site=finding.site, blamed_part=finding.blamed_part)
    else:
        finding = described(replace(finding, trigger=trigger), divergence, deadline)
    is_back = isinstance(bug, Entry) and bug.header.is_fixed_in(route.spec)
    return replace(
        finding,
        status=Standing.REGRESSED if is_back else Standing.KNOWN,
        decision=bug.header.decision if isinstance(bug, Entry) else bug.decision,
        count=0,
        campaign_seconds=0.0,
    )
