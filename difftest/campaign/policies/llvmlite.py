"""Each case meets several of LLVM's optimisers and instruction selectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from difftest.campaign.policies.llvm_passes import Pipelines
from difftest.campaign.policies.policy import Policy
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.oracles.llvmlite.oracle import NONE
from difftest.oracles.llvmlite.passes import NO_PASSES, passes_in
from difftest.oracles.oracle import Options
from difftest.routes.specs import OracleSpec

_PHI_SHARE = 0.03  # of the instructions
_PIPELINES = (1, 2)  # for a case. Each costs about as much as a compilation
_INTERPRETED_LEVEL_SHARE = 0.25
_COMPILED_PIPELINE_SHARE = 0.2


@dataclass(frozen=True)
class LlvmlitePolicy(Policy):
    cost: float = 10
    weights: ClassVar = {
        "opt": {"2": 8, NONE: 4, "1": 2, "3": 5},
        "codegen": {"2": 6, "0": 3, "3": 2, NONE: 0},
        "cpu": {"host": 3, "x86-64": 2},
    }

    def complete(
        self, spec: OracleSpec, choices: Choices, needs: frozenset[str], preset: Options | None = None
    ) -> OracleSpec:
        """Passes are judged on the interpreter, which sees more than machine code shows and costs less."""
        fixed, preset = dict(spec.settings), dict(preset or {})
        if "passes" in preset and "opt" in fixed:
            return spec
        if (preset | fixed).get("passes", NO_PASSES) != NO_PASSES:
            preset = {"codegen": NONE} | preset | {"opt": self.oracle.with_defaults({})["opt"]}
        return super().complete(spec, choices, needs, preset)

    def options_for(self, pipeline: str) -> Options | None:
        value = passes_in(pipeline)
        return {"passes": value} if value and self._offers(value) else None

    def _offers(self, value: str) -> bool:
        return not self.oracle.conflict(self.oracle.with_defaults({"passes": value}))

    def further_options(self, case: Case[Any], first: Options, choices: Choices) -> Sequence[Options]:
        if first["passes"] != NO_PASSES:  # the user named them
            return [{"codegen": choices.pick("02")}] * choices.chance(_COMPILED_PIPELINE_SHARE)
        pipelines = Pipelines(case.program, self._offers)
        further = [{"passes": pipelines.draw(choices)} for _ in range(choices.pick(_PIPELINES))]
        if choices.chance(_INTERPRETED_LEVEL_SHARE):
            further.append({"opt": choices.pick("23"), "codegen": NONE})
        return [*self._compiled(case, first, choices), *further]

    def _compiled(self, case: Case[Any], first: Options, choices: Choices) -> Sequence[Options]:
        """The IR passes, the DAG combiner and FastISel each hide a case's patterns from the other two.

        They get one CPU, so that they share the harness. Loops and branches are mostly for the IR passes.
        """
        counts = language("llvm").count_operators(case.program)
        has_flow = counts["phi"] > _PHI_SHARE * counts.total()
        is_optimised = first["opt"] not in (NONE, "0")
        optimised = {"opt": choices.pick("223"), "codegen": choices.pick("02"), "cpu": first["cpu"]}
        further: list[Options] = [] if is_optimised else [optimised]
        if has_flow:
            return further + [{"opt": choices.pick("23"), "codegen": "0"}] * choices.chance(0.5)
        if is_optimised or first["codegen"] == "0":
            further.append({"opt": NONE, "codegen": choices.pick("22213"), "cpu": first["cpu"]})
        if (is_optimised or first["codegen"] != "0") and choices.chance(0.5):
            further.append({"opt": NONE, "codegen": "0", "cpu": first["cpu"]})
        return further
