"""`difftest reduce`"""

from pathlib import Path
from typing import Annotated

import typer

from difftest.cli import options
from difftest.cli.destinations import check_output_file
from difftest.cli.inputs import Input, open_input
from difftest.cli.reduce_view import Minutes, reduction_minutes
from difftest.ir.language import language
from difftest.model.errors import UnsupportedError, UsageError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import COMPILE_STEP, Status
from difftest.process.pool import usable_cores
from difftest.reducer.divergences import reduce_divergence, self_contained
from difftest.reducer.files import FileReduction
from difftest.reducer.problem import Budget
from difftest.reducer.scripts import ExitZero, SameCrash, Script
from difftest.routes.blame import Divergence, first_divergence, isolate
from difftest.routes.case_files import dump_case, ir_of, read_bytes, reading
from difftest.routes.choice import RouteChoice
from difftest.routes.expectations import with_expectations
from difftest.routes.trial import ReferenceRun


def reduce(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A program or a finding. It is never changed.")
    ],
    out: Annotated[Path, typer.Option("-o", "--out", metavar="OUT", help="Always holds the best so far.")],
    oracles: options.OraclesOption = None,
    via: options.ViaOption = "",
    transforms: options.TransformsOption = None,
    flavor: options.FlavorOption = "",
    features: options.TakenFeaturesOption = None,
    test: Annotated[str | None, typer.Option(metavar="CMD", help="Keep `CMD FILE` exiting with 0.")] = None,
    crash: Annotated[str | None, typer.Option(metavar="CMD", help="Keep `CMD FILE` failing alike.")] = None,
    match: Annotated[
        str | None, typer.Option(metavar="REGEX", help="What --crash must go on saying.")
    ] = None,
    timeout: Annotated[
        str | None, typer.Option(metavar="30s", help="For one run of CMD. [default: ten times the input's]")
    ] = None,
    jobs: options.JobsOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Shrink a reproducer. It must go on diverging in the same way, passing a test, or crashing a command."""
    if sum([test is not None, crash is not None, bool(oracles or via or transforms)]) > 1:
        raise UsageError("give only one of --test, --crash, and --oracle, --via or --transform")
    if match is not None and crash is None:
        raise UsageError("--match needs --crash")
    check_output_file(out, path)
    if not out.parent.is_dir() or out.is_dir():
        raise UsageError(f"{out}: OUT must name a file in a folder that exists")
    seconds = None if timeout is None else options.parse_duration(timeout)
    tools = options.parse_transforms(transforms, flavor, features)
    with reduction_minutes(out, as_json) as minutes:
        if test is not None:
            _reduce_file(path, ExitZero(test, path.name, seconds), jobs or usable_cores(), minutes)
        elif crash is not None:
            _reduce_file(path, SameCrash(crash, path.name, seconds, match), jobs or usable_cores(), minutes)
        else:
            choice = RouteChoice(options.parse_oracles(oracles), options.parse_irs(via), tools)
            _reduce_divergence(open_input(path, choice), minutes)


def _reduce_file(path: Path, script: Script, jobs: int, minutes: Minutes) -> None:
    suffix = path.suffix.lower()
    if minutes.out.suffix.lower() != suffix:
        raise UsageError(f"{minutes.out}: the test reads {suffix or 'other'} files, so OUT must be one too")
    with reading(path):
        content = read_bytes(path)
    script.calibrate(content)
    reduction = FileReduction(
        content, suffix, script, jobs, lambda it: minutes.note(it.content, script.runs, it.way)
    )
    with reading(path):
        reduction.run()
    if reduction.content != content and not script.is_interesting(reduction.content):
        raise UsageError(f"the test is flaky: it held on {minutes.out} once, and does not now")
    minutes.note(reduction.content, script.runs, reduction.way)


def _reduce_divergence(given: Input, minutes: Minutes) -> None:
    divergence = _first_divergence(given)
    # Named in the guilty step's IR, OUT gets that step's input.
    if ir_of(minutes.out) != given.case.ir:
        divergence = isolate(divergence)

    def note(best: Divergence, tests: int) -> None:
        case = with_expectations(best.reference.case, best.trial.expected)
        content = dump_case(case, minutes.out.suffix.lower())
        minutes.note(content, tests, f"keeping the {best.difference.failure} on {best.trial.route}")

    note(divergence, 0)
    reduction = reduce_divergence(divergence, Budget(), note)
    note(self_contained(reduction.divergence), reduction.tests)
    if minutes.out.suffix.lower() != language(divergence.reference.case.ir).case_suffix:
        minutes.say(f"{minutes.out.suffix} files hold no calls; a .wast, .ll or .mlir file keeps them")


def _first_divergence(given: Input) -> Divergence:
    reference = ReferenceRun(given.case, RUN_LIMITS)
    if divergence := first_divergence(reference, given.routes):
        return divergence
    compiling = reference.follow(given.routes[0]).observed.results[COMPILE_STEP]
    if compiling.status is Status.UNSUPPORTED:
        raise UnsupportedError(compiling.reason, str(given.path))
    raise UsageError(
        f"{given.path}: nothing diverges on {given.routes[0]}; `difftest run` shows the outcomes"
    )
