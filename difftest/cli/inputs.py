"""What `run` and `reduce` work on: a program with the routes to try, or a finding with its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from difftest.findings.folder import campaigns_in
from difftest.findings.replay import case_of, route_of
from difftest.findings.store import RECORD_FILE, read_finding
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.routes.calls import with_inputs
from difftest.routes.case_files import read_case, reading
from difftest.routes.choice import RouteChoice
from difftest.routes.route import Route


@dataclass(frozen=True)
class Input:
    path: Path
    case: Case[Any]
    routes: Sequence[Route]
    is_reproducer: bool = False  # a finding, whose case may need no call


def expand(path: Path) -> list[Path]:
    """A campaign's folder, or a folder of them, stands for the findings."""
    if campaigns := campaigns_in(path):
        return [finding for folder in campaigns for finding in sorted((folder / "findings").glob("[!.]*/"))]
    return [path.parent if path.name == RECORD_FILE else path]


def open_input(path: Path, choice: RouteChoice) -> Input:
    if path.is_dir():
        return _open_finding(path, choice)
    case = read_case(path)
    triple, *others = {"" if it.only_compiles else it.triple for it in choice.routes(case.ir)}
    with reading(path):  # so that inputs are made for that machine, and its results are the ones shown
        case = language(case.ir).retargeted(case, triple) if triple and not others else case
    case = with_inputs(case)
    return Input(path, case, choice.routes_of(case))


def _open_finding(folder: Path, choice: RouteChoice) -> Input:
    if not (folder / RECORD_FILE).is_file():
        raise UsageError(f"{folder}: this folder is not a finding: it has no {RECORD_FILE}")
    finding = read_finding(folder)
    with reading(folder / finding.reduced_name):
        case = case_of(finding)
    if choice.via:
        return Input(folder, case, choice.routes(case.ir), is_reproducer=True)
    routes = [route_of(finding, choice.transforms, spec) for spec in choice.oracles]
    return Input(folder, case, routes or [route_of(finding, choice.transforms)], is_reproducer=True)
