"""Each case meets one target's selectors, on one or two of its CPUs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from difftest.campaign.policies.policy import Policy
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.oracles.backends.settings import NO, YES
from difftest.oracles.backends.table import BACK_ENDS, BackEnd, Selector
from difftest.oracles.llvmlite.oracle import NONE
from difftest.oracles.oracle import Option, Options
from difftest.routes.specs import OracleSpec

_VERIFIED_SHARE = 0.25  # of the runs. Code that is only compiled is always verified
_GLOBAL_SHARE = 0.5  # of the cases, on a target that has GlobalISel


@dataclass(frozen=True)
class BackEndPolicy(Policy):
    cost: float = 12
    weights: ClassVar = {
        "opt": {NONE: 1, "2": 0, "0": 0, "1": 0, "3": 0},
        "codegen": {"2": 6, "3": 2, "1": 1, "0": 0},
        "isel": {Selector.AUTO: 1, Selector.DAG: 0, Selector.FAST: 0, Selector.GLOBAL: 0},
    }

    def complete(
        self, spec: OracleSpec, choices: Choices, needs: frozenset[str], preset: Options | None = None
    ) -> OracleSpec:
        """First comes SelectionDAG on the case as it was made, which shows it the most patterns."""
        preset = dict(preset or {})
        parts = [it for it in spec.alternatives() if preset.get("target") in (None, it.options["target"])]
        if len(parts) > 1:
            parts = [it for it in parts if it.suits(needs)]
        spec = (
            choices.weighted([(it, BACK_ENDS[it.options["target"]].weight) for it in parts])
            if parts
            else spec
        )
        if "passes" in dict(spec.settings):
            preset["opt"] = spec.oracle.with_defaults({})["opt"]
        always = spec.oracle.only_compiles(spec.options)
        verifies = BACK_ENDS[spec.options["target"]].is_verifier_clean and (
            always or choices.chance(_VERIFIED_SHARE)
        )
        offered = {key: value for key, value in preset.items() if key in spec.options}
        return Policy.complete(
            BackEndPolicy(spec.oracle), spec, choices, needs, {"verify": YES if verifies else NO} | offered
        )

    def draw(self, option: Option, choices: Choices) -> str:
        return choices.pick(option.values) if option.name == "cpu" else super().draw(option, choices)

    def further_options(self, case: Case[Any], first: Options, choices: Choices) -> Sequence[Options]:
        """They share a CPU, and so the code that calls the case."""
        back_end = BACK_ENDS[first["target"]]
        selectors = back_end.selectors
        further: list[Options] = [{"opt": choices.pick("223")}] * ("opt" in first and choices.chance(0.7))
        if choices.chance(0.5):
            further.append(
                {"codegen": "0", "isel": Selector.FAST if Selector.FAST in selectors else selectors[0]}
            )
        if Selector.GLOBAL in selectors and choices.chance(_GLOBAL_SHARE) and _suits_global(back_end, case):
            further.append({"codegen": choices.pick(back_end.global_levels), "isel": Selector.GLOBAL})
        return [
            {"target": first["target"], "cpu": first["cpu"], **{key: str(value) for key, value in it.items()}}
            for it in further
        ]


def _suits_global(back_end: BackEnd, case: Case[Any]) -> bool:
    """A case on which it hangs would take the time of hundreds."""
    if not back_end.global_levels:
        return False
    hangs_on = back_end.global_hangs_on.split()
    return not hangs_on or language(case.ir).features_of(case.program).isdisjoint(hangs_on)
