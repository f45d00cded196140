"""Small cases, rich in what the drawn passes of xDSL work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from difftest.campaign.policies.policy import Policy
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.oracles.oracle import Option, Options

_INTERPRETER = "none"  # as a value of `passes`
_INTERPRETER_SHARE = 0.2
_PIPELINE_LENGTHS = (1, 1, 1, 2, 3)
_FURTHER_PASSES = 4  # the driver parses a case only once
# By how a value of `passes` begins, the operations of which a case should have one.
_WORKS_ON = {
    _INTERPRETER: "arith.addf arith.subf arith.mulf",  # the little that it interprets on floats
    "canonicalize": "arith.constant arith.select arith.addf arith.subf arith.mulf arith.divf"
    " cf.cond_br cf.switch scf.for",
    "cse": "arith.addi memref.load",
    "constant-fold-interp": "arith.constant arith.cmpi arith.divsi arith.remsi arith.floordivsi"
    " arith.shli arith.shrsi",
    "control-flow-hoist": "scf.if",
    "licm": "scf.for",
    "loop-hoist-memref": "memref.load",
    "scf-for-loop": "scf.for",
    "convert-scf-to-cf": "scf.if scf.for scf.index_switch",
    "convert-arith-to-varith": "arith.addi",
}
_IN_EVERY_CASE = frozenset({"arith.constant", "arith.addi", "arith.cmpi", "arith.select"})
_WEIGHTS = {"canonicalize": 16, "constant-fold-interp": 6, "licm": 4, "scf-for-loop-range-folding": 3}
_WEIGHTS |= dict.fromkeys(
    ["cse", "control-flow-hoist", "loop-hoist-memref", "scf-for-loop-flatten", "convert-scf-to-cf"], 2
)


@dataclass(frozen=True)
class XdslPolicy(Policy):
    cost: float = 15
    case_size: int = 32  # it is slow to parse, and a small case holds one bug at a time

    def draw(self, option: Option, choices: Choices) -> str:
        if choices.chance(_INTERPRETER_SHARE):
            return _INTERPRETER
        weighted = [(name, _WEIGHTS.get(name, 1)) for name in self._passes()]
        count = choices.pick(_PIPELINE_LENGTHS)
        return "+".join(dict.fromkeys(choices.weighted(weighted) for _ in range(count)))

    def favoured_operators(self, options: Options) -> frozenset[str]:
        return _operations_for(options["passes"])

    def further_options(self, case: Case[Any], first: Options, choices: Choices) -> Sequence[Options]:
        """Other passes that have something to work on."""
        commonplace = _IN_EVERY_CASE - self.favoured_operators(first)
        present = language("dialect").count_operators(case.program).keys() - commonplace
        fitting = [it for it in self._passes() if it != first["passes"] and present & _operations_for(it)]
        return [{"passes": name} for name in choices.sample(fitting, _FURTHER_PASSES)]

    def _passes(self) -> list[str]:
        (option,) = self.oracle.options
        return [it for it in option.values if it != _INTERPRETER and not self.oracle.conflict({"passes": it})]


def _operations_for(passes: str) -> frozenset[str]:
    return frozenset(next((it.split() for start, it in _WORKS_ON.items() if passes.startswith(start)), ()))
