"""Keeps a campaign's generators away from the bugs that it has found enough of."""

from collections.abc import Iterable

from difftest.campaign.findings import Finding, Standing
from difftest.campaign.plan import Avoidance
from difftest.campaign.shapes import operators_of

_MOST_AVOIDANCE = 0.97  # never all, since another bug may need the same operators


def avoidances_of(findings: Iterable[Finding]) -> list[Avoidance]:
    return [
        Avoidance(finding.ir, tuple(operators_of(finding.ir, it) for it in finding.shape), probability)
        for finding in sorted(findings, key=lambda finding: finding.id)
        if finding.is_reduced and finding.shape and (probability := _probability(finding))
    ]


def _probability(finding: Finding) -> float:
    if finding.status == Standing.KNOWN:
        return _MOST_AVOIDANCE
    return min(_MOST_AVOIDANCE, 1 - 1 / max(finding.count, 1))
