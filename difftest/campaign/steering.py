"""Keeps a campaign's generators away from the bugs that cost it too much time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from difftest.campaign.findings import Finding, Standing
from difftest.campaign.shapes import operators_of
from difftest.generators.choices import Choices

_AVOIDED_SHARE = 0.97  # of cases; never all, since another bug may need the same operators
_TOLERATED_SHARE = 0.02  # of the workers' time, for meeting one bug again
_KNOWN_BUG_SECONDS = 2.0  # what a bug of `--known` is taken to have cost before the first case


@dataclass(frozen=True)
class Avoidance:
    """A bug needs an operator of each of these families."""

    ir: str
    families: tuple[frozenset[str], ...]


def avoidances_of(findings: Iterable[Finding]) -> list[Avoidance]:
    return [
        Avoidance(finding.ir, tuple(operators_of(finding.ir, family) for family in finding.shape))
        for finding in sorted(findings, key=lambda finding: finding.id)
        if finding.is_reduced and finding.shape
    ]


def operators_to_avoid(ir: str, avoidances: Sequence[Avoidance], choices: Choices) -> frozenset[str]:
    """Half of each bug's families: a generator cannot do without some, and other bugs need the rest."""
    return frozenset(
        operator
        for avoidance in avoidances
        if avoidance.ir == ir and choices.chance(_AVOIDED_SHARE)
        for family in choices.sample(avoidance.families, (len(avoidance.families) + 1) // 2)
        for operator in family
    )


class Expenses:
    """What meeting each bug again has cost. A rare or cheap bug is not worth the operators that it takes."""

    def __init__(self) -> None:
        self._seconds: defaultdict[str, float] = defaultdict(float)

    def charge(self, name: str, seconds: float) -> None:
        self._seconds[name] += seconds

    def too_dear(self, findings: Iterable[Finding], worker_seconds: float) -> list[Finding]:
        return [
            finding
            for finding in findings
            if self._seconds[finding.id] + _KNOWN_BUG_SECONDS * (finding.status is Standing.KNOWN)
            > _TOLERATED_SHARE * worker_seconds
        ]
