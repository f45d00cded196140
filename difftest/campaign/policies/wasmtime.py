"""Each case meets wasmtime's optimiser, and most meet one of its other compilers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from difftest.campaign.policies.policy import Policy
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.oracles.oracle import Options
from difftest.routes.specs import OracleSpec

_WITHOUT_AVX = ("sse4", "sse2")
# Ways to compile that share little with optimising Cranelift, and how often a case takes each.
_OTHER_COMPILERS = (
    ({"backend": "cranelift", "opt": "none"}, 2),
    ({"backend": "winch", "cpu": "host"}, 6),
    ({"backend": "pulley", "cpu": "host"}, 1),
)
# Ways to bring on collections.
_COLLECTIONS = (
    ({"heap": "small", "bounds": "guard", "gc": "eager"}, 3),
    ({"heap": "small", "bounds": "guard", "gc": "eager", "epoch": "callback"}, 2),
    ({"heap": "small", "bounds": "guard", "gc": "lazy"}, 1),
)
_PLAIN_EMBEDDER = {"fuel": "off", "epoch": "off", "allocator": "on-demand", "gc": "lazy"}
_LONG_CASE = 1000  # instructions
# A short case costs less to make than to compile, so a new one mostly pays better than a third configuration.
_THIRD_FOR_A_SHORT_CASE = 0.3


@dataclass(frozen=True)
class WasmtimePolicy(Policy):
    cost: float = 1
    weights: ClassVar = {
        "backend": {"cranelift": 14, "winch": 3, "pulley": 3},
        "opt": {"speed": 6, "none": 3},
        "cpu": {"host": 4, "sse4": 3, "sse2": 2},
        "verify": {"off": 3},
        "bounds": {"guard": 7, "checked": 2},
        "heap": {"large": 3},
        "regalloc": {"backtracking": 7},
        "nan": {"native": 7},
        "fuel": {"off": 2},
        "epoch": {"off": 5},
        "allocator": {"on-demand": 8},
        "images": {"on": 5},
        "gc": {"lazy": 2},
    }

    def complete(
        self, spec: OracleSpec, choices: Choices, needs: frozenset[str], preset: Options | None = None
    ) -> OracleSpec:
        """A case's first options come before its length is known, so an embedder's settings wait."""
        return super().complete(spec, choices, needs, _PLAIN_EMBEDDER if preset is None else preset)

    def further_options(self, case: Case[Any], first: Options, choices: Choices) -> Sequence[Options]:
        """The optimiser, with AVX if the first run had none and the other way round; and another compiler."""
        needs = language("wasm").features_of(case.program)
        cpu = "host" if first.get("cpu") in _WITHOUT_AVX else choices.pick(_WITHOUT_AVX)
        optimised = {"backend": "cranelift", "opt": "speed", "cpu": cpu}
        if collects := bool(needs & {"gc", "exceptions"}):
            optimised |= choices.weighted(_COLLECTIONS)
        others = [
            (options, weight)
            for options, weight in _OTHER_COMPILERS
            if "backend" in self.oracle.offered(options) and needs <= self.oracle.features(options)
        ]
        other = choices.weighted(others) if others else {}
        if language("wasm").count_operators(case.program).total() > _LONG_CASE:
            # It is mostly arithmetic, and an embedder's settings would only make it run again.
            further = [_PLAIN_EMBEDDER | optimised, _PLAIN_EMBEDDER | other]
        elif choices.chance(_THIRD_FOR_A_SHORT_CASE):
            further = [optimised, other]
        else:
            is_optimised = (first["backend"], first["opt"]) == ("cranelift", "speed")
            further = [other if is_optimised and not collects else optimised]
        return list(map(self.oracle.offered, further))
