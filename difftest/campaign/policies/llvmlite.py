"""Each case meets several of LLVM's optimisers and instruction selectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from difftest.campaign.policies.policy import Policy
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.oracles.oracle import Options

_PHI_SHARE = 0.03  # of the instructions


@dataclass(frozen=True)
class LlvmlitePolicy(Policy):
    cost: float = 10
    weights: ClassVar = {
        "opt": {"2": 8, "none": 4, "1": 2, "3": 5},
        "codegen": {"2": 6, "0": 3, "3": 2},
        "cpu": {"host": 3, "x86-64": 2},
    }

    def further_options(self, case: Case[Any], first: Options, choices: Choices) -> Sequence[Options]:
        """The IR passes, the DAG combiner and FastISel each hide a case's patterns from the other two.

        They get one CPU, so that they share the harness. Loops and branches are mostly for the IR passes.
        """
        counts = language("llvm").count_operators(case.program)
        has_flow = counts["phi"] > _PHI_SHARE * counts.total()
        is_optimised = first["opt"] not in ("none", "0")
        optimised = {"opt": choices.pick("223"), "codegen": choices.pick("02"), "cpu": first["cpu"]}
        further: list[Options] = [] if is_optimised else [optimised]
        if has_flow:
            return further + [{"opt": choices.pick("23"), "codegen": "0"}] * choices.chance(0.5)
        if is_optimised or first["codegen"] == "0":
            further.append({"opt": "none", "codegen": choices.pick("22213"), "cpu": first["cpu"]})
        if (is_optimised or first["codegen"] != "0") and choices.chance(0.5):
            further.append({"opt": "none", "codegen": "0", "cpu": first["cpu"]})
        return further
