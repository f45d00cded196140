"""The routes that a user asks one case to take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from difftest.ir.language import language
from difftest.model.cases import Case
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

    def routes_of(self, case: Case[Any]) -> list[Route]:
        """Each under those of its oracle's standard settings that can run the case."""
        needs = language(case.ir).features_of(case.program)
        return [
            route.with_spec(spec)
            for route in self.routes(case.ir)
            for spec in route.spec.matrix(frozenset() if route.ir != route.spec.oracle.ir else needs)
        ]
