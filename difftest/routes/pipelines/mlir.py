"""The pipelines of the `mlir` oracle."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.oracles.mlir.pipelines import NO_PASSES, name_of, split
from difftest.routes.pipelines.pipeline import Pipeline
from difftest.routes.route import Route
from difftest.routes.specs import OracleSpec
from difftest.routes.steps import Step
from difftest.routes.transforms.engines import EnginePasses


@dataclass(frozen=True)
class MlirPipeline(Pipeline):
    spec: OracleSpec  # it only rewrites

    @property
    def only_pass(self) -> str:
        passes = split(self.spec.options["passes"])
        return name_of(passes[0]) if len(passes) == 1 else ""

    def runs_on(self, case: Case[Any], limits: Limits) -> list[str]:
        return split(self.spec.options["passes"])

    def cut_to(self, runs: Sequence[str]) -> Step:
        return EnginePasses.of(self.spec, len(runs))

    def alone(self, run: str) -> Iterable[Route]:
        return map(self._with_only, dict.fromkeys([name_of(run), run]))

    def name_of(self, run: str) -> str:
        return name_of(run)

    def round_trip(self) -> Route:
        return self._with_only(NO_PASSES)

    def _with_only(self, passes: str) -> Route:
        return Route((), self.spec.with_settings({"passes": passes}))
