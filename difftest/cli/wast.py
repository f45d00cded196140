"""`difftest wast`"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from difftest.cli import options
from difftest.cli.output import ExitStatus, print_json, show_gaps
from difftest.ir.wasm.script import ScriptReport, run_script
from difftest.model.errors import DifftestError
from difftest.process.pool import WorkerPool, usable_cores
from difftest.routes.case_files import read_bytes, reading, text_of
from difftest.routes.route import Route, routes_for
from difftest.routes.spec_scripts import gap_in, run_script_on

_FAILURES_SHOWN = 10  # per script


def wast(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Scripts, or folders of them.")],
    oracles: options.OraclesOption = None,
    via: options.ViaOption = "",
    jobs: options.JobsOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Run the Wasm specification's test scripts. They run on the built-in interpreter, or on any route."""
    routes: Sequence[Route | None] = routes_for(
        "wasm", options.parse_oracles(oracles), options.parse_irs(via), ()
    )
    files = [file for path in paths for file in (sorted(path.rglob("*.wast")) if path.is_dir() else [path])]
    runs = [(file, route) for route in routes or [None] for file in files]
    total, records = Counter[str](), []
    by_route: dict[str, list[ScriptReport]] = {_name(route): [] for route in routes or [None]}
    for (file, route), report in zip(runs, _reports(runs, jobs or usable_cores()), strict=True):
        counts = {"passed": report.passed, "failed": report.failed, "skipped": report.skipped}
        total.update(counts)
        by_route[_name(route)].append(report)
        problems = {
            "failures": [it._asdict() for it in report.failures],
            "skips": [it._asdict() for it in report.skips],
        }
        records.append({"path": str(file), "route": route and str(route)} | counts | problems)
        if not as_json:
            _show(file, f"{route}: " if len(routes) > 1 else "", report)
    gaps = [gap for name, reports in by_route.items() if (gap := gap_in(reports, name))]
    show_gaps(gaps, stderr=as_json)
    if as_json:
        print_json({key: total[key] for key in ("passed", "failed", "skipped")} | {"scripts": records})
    else:
        print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    raise typer.Exit(ExitStatus.of(has_failures=bool(total["failed"]), has_gaps=bool(gaps)))


def _name(route: Route | None) -> str:
    return str(route or "interp-wasm")


def _reports(runs: Sequence[tuple[Path, Route | None]], jobs: int) -> Iterator[ScriptReport]:
    pool = WorkerPool(jobs)
    try:
        answers = pool.map(_run, runs) if jobs > 1 and len(runs) > 1 else map(_run, runs)
        for answer in answers:
            if isinstance(answer, DifftestError):
                raise answer
            yield answer
    finally:
        pool.shutdown(cancel_futures=True)


def _run(run: tuple[Path, Route | None]) -> ScriptReport | DifftestError:
    path, route = run
    try:
        with reading(path):
            text = text_of(read_bytes(path))
            return run_script_on(text, route) if route else run_script(text)
    except DifftestError as error:
        return error


def _show(path: Path, prefix: str, report: ScriptReport) -> None:
    for line, message in report.failures[:_FAILURES_SHOWN]:
        print(f"{path}:{line}: {prefix}{message}")
    if report.failed > _FAILURES_SHOWN:
        print(f"{path}: {prefix}{report.failed - _FAILURES_SHOWN} more failed")
    for message, count in Counter(message for _, message in report.skips).items():
        print(f"{path}: {prefix}{count} skipped: {message}")
