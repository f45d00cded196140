"""Each case meets a few pipelines that fit its dialects, and often one that is lowered and run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from difftest.campaign.policies.mlir_passes import Pipelines, drawn_form_of, every_form
from difftest.campaign.policies.policy import DialectPassPolicy
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.oracles.mlir.oracle import NO_RUNNER
from difftest.oracles.mlir.pipelines import joined, split
from difftest.oracles.oracle import Option, Options, Oracle

_FURTHER_PIPELINES = 2
_RUN_SHARE = 0.4


@dataclass(frozen=True)
class MlirPolicy(DialectPassPolicy):
    cost: float = 15
    case_size: int = 60  # what mlir-opt prints must be read again

    def draw(self, option: Option, choices: Choices) -> str:
        """Before the case is made, only the default is sure to fit it."""
        return option.default

    def options_for(self, pipeline: str) -> Options | None:
        passes = [*filter(self._offers, filter(None, map(drawn_form_of, split(pipeline))))]
        return {"passes": joined(passes)} if passes else None

    def further_options(self, case: Case[Any], first: Options, choices: Choices) -> Sequence[Options]:
        pipelines = Pipelines(language("dialect").count_operators(case.program), self._offers)
        _ask_about_every_pass(self.oracle)
        further = [{"passes": pipelines.draw(choices)} for _ in range(_FURTHER_PIPELINES)]
        if choices.chance(_RUN_SHARE) and (
            runner := self.oracle.offered({"runner": choices.pick(("O0", "O0", "O3"))})
        ):
            further.append({"passes": pipelines.draw(choices, is_lowered=True), **runner})
        return further

    def _offers(self, passes: str) -> bool:
        return not self.oracle.conflict({"passes": passes, "runner": NO_RUNNER})


@cache
def _ask_about_every_pass(oracle: Oracle) -> None:
    """It keeps the answers, and one question costs as much as a hundred."""
    oracle.conflict({"passes": joined(every_form()), "runner": NO_RUNNER})
