"""Learns which kinds of program a transform changes, so that the campaign makes more of those."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from difftest.ir.language import Change
from difftest.model.choices import Choices

_REWARDS = {Change.NONE: 0.0, Change.FORM: 0.3, Change.SUBSTANCE: 1.0}
_EXPLORING = 0.08  # the share of cases of any kind, so that one that had bad luck gets another chance
_SHARPNESS = 4  # a kind that is changed half as often is made a sixteenth as often
_SCALE = 1 << 20


@dataclass
class Aim:
    """By IR and kind."""

    tried: Counter[tuple[str, str]] = field(default_factory=Counter)
    rewards: dict[tuple[str, str], float] = field(default_factory=dict)

    def note(self, ir: str, kind: str, change: Change) -> None:
        self.add(Aim(Counter({(ir, kind): 1}), {(ir, kind): _REWARDS[change]}))

    def add(self, other: "Aim") -> None:
        self.tried.update(other.tried)
        for key, reward in other.rewards.items():
            self.rewards[key] = self.rewards.get(key, 0.0) + reward

    def draw(self, ir: str, kinds: Mapping[str, int], choices: Choices) -> str:
        """`kinds` has the usual weights, which stand as far as the tool changes all kinds alike."""
        if choices.chance(_EXPLORING):
            return choices.pick(list(kinds))
        scores = {kind: usual * self._rate(ir, kind) ** _SHARPNESS for kind, usual in kinds.items()}
        top = max(scores.values())
        return choices.weighted([(kind, 1 + int(_SCALE * score / top)) for kind, score in scores.items()])

    def _rate(self, ir: str, kind: str) -> float:
        """A kind that is yet to be tried gets the benefit of the doubt."""
        return (self.rewards.get((ir, kind), 0.0) + 0.7) / (self.tried[ir, kind] + 1)
