"""What `run` and `reduce` work on: a program with the routes to try, or a finding with its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from difftest.campaign.findings import RECORD_FILE, read_finding
from difftest.campaign.folder import campaigns_in
from difftest.campaign.replay import case_of, route_of
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.routes.case_files import read_case, reading, with_calls
from difftest.routes.route import Route, default_routes, routes_for
from difftest.routes.specs import OracleSpec
from difftest.routes.transforms import Transform


@dataclass(frozen=True)
class RouteChoice:
    oracles: Sequence[OracleSpec] = ()
    via: Sequence[str] = ()
    transforms: Sequence[Transform] = ()

    def routes(self, ir: str) -> list[Route]:
        return routes_for(ir, self.oracles, self.via, self.transforms) or default_routes(ir, everywhere=False)


@dataclass(frozen=True)
class Target:
    path: Path
    case: Case[Any]
    routes: Sequence[Route]


def expand(path: Path) -> list[Path]:
    """A campaign's folder, or a folder of them, stands for the findings."""
    if campaigns := campaigns_in(path):
        return [finding for folder in campaigns for finding in sorted((folder / "findings").glob("[!.]*/"))]
    return [path.parent if path.name == RECORD_FILE else path]


def open_target(path: Path, choice: RouteChoice) -> Target:
    if path.is_dir():
        return _open_finding(path, choice)
    case = with_calls(read_case(path))
    needs = language(case.ir).features_of(case.program)
    routes = [
        route.with_spec(spec)
        for route in choice.routes(case.ir)
        for spec in route.spec.matrix(frozenset() if route.ir != route.spec.oracle.ir else needs)
    ]
    return Target(path, case, routes)


def _open_finding(folder: Path, choice: RouteChoice) -> Target:
    if not (folder / RECORD_FILE).is_file():
        raise UsageError(f"{folder}: this folder is not a finding: it has no {RECORD_FILE}")
    finding = read_finding(folder)
    with reading(folder / finding.reduced_name):
        case = case_of(finding)
    if choice.via:
        return Target(folder, case, choice.routes(case.ir))
    routes = [route_of(finding, choice.transforms, spec) for spec in choice.oracles]
    return Target(folder, case, routes or [route_of(finding, choice.transforms)])
