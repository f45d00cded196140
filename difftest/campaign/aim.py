"""Learns which kinds of program a transform changes, so that the campaign makes more of those."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean

from difftest.ir.language import Change
from difftest.model.choices import Choices

_REWARDS = {Change.NONE: 0.0, Change.FORM: 0.1, Change.SUBSTANCE: 1.0}
_HOPE, _HOPE_WEIGHT = 0.7, 0.35  # each kind starts with this rate, as if from so many cases
_EXPLORING = 0.06  # the share of cases of any kind, so that one that had bad luck gets another chance
_GOOD_ENOUGH = 0.8  # of the best rate. Kinds above it keep their usual weights, for the sake of variety
_SHARPNESS = 6  # a kind at half of that is made a sixty-fourth as often
# Between these mean rates the sharpness falls to 1: where most kinds are changed, a miss is mere chance.
_NARROW_TOOL, _BROAD_TOOL = 0.3, 0.6
_SCALE = 1 << 20


@dataclass
class Aim:
    seen: Counter[tuple[str, str, Change]] = field(default_factory=Counter)  # by IR and kind

    def note(self, ir: str, kind: str, change: Change) -> None:
        self.seen[ir, kind, change] += 1

    def add(self, other: "Aim") -> None:
        self.seen.update(other.seen)

    def draw(self, ir: str, kinds: Mapping[str, int], choices: Choices) -> str:
        """`kinds` has the usual weights, which stand as far as the tool changes all kinds alike."""
        if choices.chance(_EXPLORING):
            return choices.pick(list(kinds))
        rates = {kind: self._rate(ir, kind) for kind in kinds}
        enough = _GOOD_ENOUGH * max(rates.values())
        breadth = (fmean(rates.values()) - _NARROW_TOOL) / (_BROAD_TOOL - _NARROW_TOOL)
        sharpness = _SHARPNESS - (_SHARPNESS - 1) * min(max(breadth, 0), 1)
        scores = {kind: usual * min(rates[kind] / enough, 1) ** sharpness for kind, usual in kinds.items()}
        top = max(scores.values())
        return choices.weighted([(kind, 1 + int(_SCALE * score / top)) for kind, score in scores.items()])

    def _rate(self, ir: str, kind: str) -> float:
        counts = {change: self.seen[ir, kind, change] for change in Change}
        rewards = sum(_REWARDS[change] * count for change, count in counts.items())
        return (rewards + _HOPE * _HOPE_WEIGHT) / (sum(counts.values()) + _HOPE_WEIGHT)
