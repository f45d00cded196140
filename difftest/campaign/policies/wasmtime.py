"""Each case meets wasmtime's optimiser, and one of its other compilers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from difftest.campaign.policies.policy import Policy
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.oracles.oracle import Options

_WITHOUT_AVX = ("sse4", "sse2")
# Ways to compile that share little with optimising Cranelift, and how often a case takes each.
_OTHER_COMPILERS = (
    ({"backend": "cranelift", "opt": "none"}, 2),
    ({"backend": "winch", "cpu": "host"}, 3),
    ({"backend": "pulley", "cpu": "host"}, 1),
)


@dataclass(frozen=True)
class WasmtimePolicy(Policy):
    cost: float = 1
    weights: ClassVar = {
        "backend": {"cranelift": 14, "winch": 3, "pulley": 3},
        "opt": {"speed": 6, "none": 3},
        "cpu": {"host": 4, "sse4": 3, "sse2": 2},
        "bounds": {"guard": 7, "checked": 2},
        "heap": {"large": 3},
        "regalloc": {"backtracking": 7},
        "nan": {"native": 7},
    }

    def further_options(self, case: Case[Any], first: Options, choices: Choices) -> Sequence[Options]:
        """The optimiser, with AVX if the first run had none and the other way round; and another compiler."""
        needs = language("wasm").features_of(case.program)
        cpu = "host" if first.get("cpu") in _WITHOUT_AVX else choices.pick(_WITHOUT_AVX)
        optimised = {"backend": "cranelift", "opt": "speed", "cpu": cpu}
        if "gc" in needs and first["heap"] != "small":
            optimised |= {"heap": "small", "bounds": "guard"}
        others = [
            (options, weight)
            for options, weight in _OTHER_COMPILERS
            if "backend" in self.oracle.offered(options) and needs <= self.oracle.features(options)
        ]
        return [self.oracle.offered(each) for each in (optimised, choices.weighted(others) if others else {})]
