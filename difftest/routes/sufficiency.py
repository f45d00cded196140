"""The one rule for whether enough was compared to call it a pass. docs/commands.md states it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from difftest.ir.language import Change
from difftest.model.verdicts import Agreement
from difftest.routes.second_opinion import NOBODY_TO_ASK
from difftest.routes.trial import Trial

_DIVERGED = "a bug that fails them"


@dataclass
class Comparisons:
    """What came of the cases, or the settings, that one route was tried on."""

    tried: int = 0
    compared: int = 0
    diverged: int = 0
    changed: int | None = None  # by the route's transform; None without one
    obstacles: Counter[str] = field(default_factory=Counter)  # why the others were not compared

    @classmethod
    def of(cls, trial: Trial, change: Change | None = None) -> Self:
        obstacles = Counter([] if trial.is_compared else [trial.verdict.reason])
        is_divergent = trial.verdict.agreement is Agreement.DIVERGE
        changed = None if change is None else int(change is not Change.NONE)
        return cls(1, int(trial.is_compared), int(is_divergent), changed, obstacles)

    @classmethod
    def total(cls, parts: Iterable["Comparisons"]) -> Self:
        total = cls()
        for part in parts:
            total.update(part)
        return total

    def update(self, other: "Comparisons") -> None:
        self.tried += other.tried
        self.compared += other.compared
        self.diverged += other.diverged
        self.changed = self.changed if other.changed is None else (self.changed or 0) + other.changed
        self.obstacles.update(other.obstacles)

    def gap(self, name: str, unit: str, *, needs_agreement: bool = False) -> str:
        """Why it does not count as tested; "" if it does.

        A campaign `needs_agreement`: a case that one bug fails shows nothing about any other.
        """
        if unjudged := sum(count for reason, count in self.obstacles.items() if NOBODY_TO_ASK in reason):
            return f"{name}: {unjudged:,} of {self.tried:,} {unit} gave {NOBODY_TO_ASK}."
        lost = self.obstacles + Counter({_DIVERGED: self.diverged * needs_agreement})
        tested = self.compared - lost[_DIVERGED]
        if tested and 2 * tested >= self.tried:
            return ""
        cause = "".join(f"; the commonest obstacle is {reason}" for reason, _ in lost.most_common(1))
        return f"{name}: too little was tested, {tested:,} of {self.tried:,} {unit}{cause}."


def gaps_of(trials: Iterable[Trial]) -> list[str]:
    """For one case, which each route tried under some settings."""
    routes: dict[str, Comparisons] = {}
    for trial in trials:
        routes.setdefault(trial.route.label, Comparisons()).update(Comparisons.of(trial))
    return [gap for label, counts in routes.items() if (gap := counts.gap(label, "settings"))]
