"""The plain policy, which suits any oracle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from difftest.generators.profile import DEFAULT_SIZE
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.oracles.oracle import Option, Options, Oracle
from difftest.routes.specs import OracleSpec

_DRAWS = 20  # to find options that suit a case
_SLOW = 3.0  # a cost


@dataclass(frozen=True)
class Policy:
    oracle: Oracle
    cost: float = 1.5  # of a typical case, in interpreter runs; cheap oracles are tried more often
    case_size: int = DEFAULT_SIZE  # in instructions: that at which it shows the most bugs for its time
    # By option, the values that weigh more than 1 in a draw. Without a row, the default weighs 2.
    weights: ClassVar[Mapping[str, Mapping[str, int]]] = {}

    def complete(
        self, spec: OracleSpec, choices: Choices, needs: frozenset[str], preset: Options | None = None
    ) -> OracleSpec:
        """With preset or random values for the open options, under which it has what a case needs."""
        for _ in range(_DRAWS):
            values = {
                option.name: self.draw(option, choices) for option in self.oracle.options if option.is_varied
            }
            if (filled := spec.filled(values | dict(preset or {}))).suits(needs):
                return filled
        return spec

    def draw(self, option: Option, choices: Choices) -> str:
        weights = self.weights.get(option.name, {option.default: 2})
        return choices.weighted([(value, weights.get(value, 1)) for value in option.values])

    def favoured_operators(self, options: Options) -> frozenset[str]:
        """Those that the oracle works on most under these options. The generator makes more of them."""
        return frozenset()

    def options_for(self, pipeline: str) -> Options | None:
        """A preset that runs the pipeline which a user's program came with, if the oracle can."""
        return None

    def further_options(self, case: Case[Any], first: Options, choices: Choices) -> Sequence[Options]:
        """What else to try a case under, since making one costs as much as running it.

        An option that is left out here is drawn anew.
        """
        return [{}] * (2 if self.cost < _SLOW else 1)


@dataclass(frozen=True)
class DialectPassPolicy(Policy):
    """For what judges passes on the dialect IR, most of which work above `arith`."""

    def favoured_operators(self, options: Options) -> frozenset[str]:
        return frozenset({"affine.for", "linalg.generic", "vector.transfer_read"})
