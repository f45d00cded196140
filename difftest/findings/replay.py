"""Between a live divergence and the finding that records it."""

import importlib.metadata
import platform
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from difftest.findings.finding import Finding, StoredRoute
from difftest.findings.trigger import shape_of
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.errors import MalformedError, UsageError
from difftest.model.outcomes import COMPILE_STEP
from difftest.model.verdicts import Failure
from difftest.oracles.registry import load_oracle, names_a_command, names_a_function
from difftest.routes.blame import Divergence
from difftest.routes.case_files import load_case
from difftest.routes.describe import Narrator
from difftest.routes.expectations import with_expectations
from difftest.routes.route import Route, lowerings_through
from difftest.routes.specs import OracleSpec
from difftest.routes.steps import Reprint, Step, ToolRun
from difftest.routes.symptoms import symptom_of
from difftest.routes.transforms import Transform, output_file

_MESSAGE_LENGTH = 4000


def finding_of(divergence: Divergence, seed: int, index: int, found_on: str) -> Finding:
    """The divergence as it stands: its case is both the original and the reduced one."""
    case, route, difference = divergence.reference.case, divergence.trial.route, divergence.difference
    ir, narrator = language(case.ir), Narrator(case)
    text = ir.format_case(with_expectations(case, divergence.trial.expected))
    releases = {
        "difftest": importlib.metadata.version("difftest"),
        route.spec.name: route.spec.oracle.version,
    }
    expected, observed = narrator.sides(difference)
    emulation = "" if difference.step == COMPILE_STEP else route.spec.oracle.emulation(route.spec.options)
    run = divergence.trial.run
    return Finding(
        kind=difference.failure.value,
        ir=case.ir,
        route=store_route(route),
        blame=divergence.guilty,
        site=symptom_of(difference).site,
        shape=sorted(shape_of(case)),
        place=narrator.place(difference),
        expected=expected,
        observed=observed,
        message=_shortened(difference.observed.detail or (run.message if run else "")),
        instructions=ir.count_operators(case.program).total(),
        releases=releases
        | {"platform": ", ".join(filter(None, [f"{platform.system()} {platform.machine()}", emulation]))},
        seed=seed,
        index=index,
        found_on=found_on,
        transform_run=_record_of(run) if run else {},
        working_folder=str(Path.cwd()) if run else "",
        files={f"{stem}{ir.case_suffix}": text for stem in ("original", "reduced")}
        | (output_file(run) if run else {}),
    ).named()


def _shortened(message: str) -> str:
    """A traceback says most at its end, and an assertion at its start."""
    half = _MESSAGE_LENGTH // 2
    return message if len(message) <= _MESSAGE_LENGTH else f"{message[:half]}\n[...]\n{message[-half:]}"


def _record_of(run: ToolRun) -> dict[str, float]:
    return {"seconds": round(run.seconds, 3)} | (
        {} if run.exit_status is None else {"exit_status": run.exit_status}
    )


def store_route(route: Route) -> StoredRoute:
    spec = route.spec
    pinned = replace(spec, release=spec.oracle.version) if spec.oracle.is_engine else spec
    return StoredRoute([_store_step(step) for step in route.steps], str(pinned))


def _store_step(step: Step) -> dict[str, str]:
    if isinstance(step, Transform):
        return {"transform": step.name}
    return {"reprint" if isinstance(step, Reprint) else "lower": step.target}


def is_engine(name: str) -> bool:
    """Only an engine may be chosen and set up by a stored file."""
    try:
        return load_oracle(name).is_engine
    except UsageError:
        return False


def needs_naming(stored: OracleSpec) -> bool:
    """Whether a stored oracle is a command or a function, which runs only if the user names it again."""
    return names_a_function(stored.name) or names_a_command(stored.name)


def given_oracle(finding: Finding, oracles: Sequence[OracleSpec]) -> OracleSpec | None:
    """The campaign's own spec for a finding's oracle, where that needs naming."""
    stored = OracleSpec.parse(finding.route.oracle, check=False)
    same = (it for it in oracles if it.name == stored.name)
    return next(same, None) if needs_naming(stored) else None


def options_to_replay(finding: Finding) -> list[str]:
    """What `difftest run` needs besides the finding's folder."""
    oracle = finding.route.oracle
    options = ["--oracle", oracle] if needs_naming(OracleSpec.parse(oracle, check=False)) else []
    return [*options, "--transform", finding.transform] if finding.transform else options


def can_replay(finding: Finding, oracles: Sequence[OracleSpec], transforms: Sequence[Transform]) -> bool:
    """Whether the user gave every command that a stored finding names."""
    stored = OracleSpec.parse(finding.route.oracle, check=False)
    is_safe = not needs_naming(stored) or given_oracle(finding, oracles) is not None
    return is_safe and (not finding.transform or any(it.named(finding.transform) for it in transforms))


def case_of(finding: Finding) -> Case[Any]:
    if finding.reduced_name not in finding.files:
        raise MalformedError(f"the finding has no {finding.reduced_name}")
    return load_case(finding.files[finding.reduced_name].encode(), language(finding.ir).case_suffix)


def route_of(
    finding: Finding, transforms: Sequence[Transform] = (), oracle: OracleSpec | None = None
) -> Route:
    """A stored transform is never run: the user gives it again. `oracle` changes only what it names."""
    steps: list[Step] = []
    ir = finding.ir
    for step in finding.route.steps:
        if "transform" in step:
            transform = _chosen_transform(finding, transforms).on(ir)
            steps += [*lowerings_through([ir, transform.source]), transform]
        else:
            steps += [Reprint(ir, ir)] if "reprint" in step else lowerings_through([ir, step["lower"]])
        ir = steps[-1].target
    spec = _merged(OracleSpec.parse(finding.route.oracle, check=oracle is None), oracle)
    return Route((*steps, *lowerings_through([ir, spec.oracle.ir])), spec)


def _chosen_transform(finding: Finding, given: Sequence[Transform]) -> Transform:
    if not given:
        option = shlex.join(["--transform", finding.transform])
        raise UsageError(f"difftest never runs a stored command; to replay this finding, add {option}")
    same = next(filter(None, (it.named(finding.transform) for it in given)), None)
    if same and finding.kind == Failure.CRASH and same.source == finding.ir:
        # The campaign did not take this for a refusal, perhaps because the user named the features.
        return same.taking(language(finding.ir).features_of(case_of(finding).program))
    return same or given[0]


def _merged(recorded: OracleSpec, given: OracleSpec | None) -> OracleSpec:
    if given is None or given.name != recorded.name:
        return given or recorded
    merged = given.with_settings(dict(recorded.settings) | dict(given.settings))
    if given.settings and not given.release:  # or the installed release would pass for the option's doing
        merged = replace(merged, release=recorded.release)
    merged.check()
    return merged
