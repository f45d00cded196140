"""Files findings so that each bug is there once, with its plainest example, in whatever order they come."""

from collections.abc import Collection
from dataclasses import replace

from difftest.findings.finding import Finding, Standing
from difftest.findings.folder import CampaignFolder


def file_finding(folder: CampaignFolder, finding: Finding, among: Collection[str]) -> tuple[str, bool]:
    """Gives the name of its bug, and whether that was not there before. Only findings in `among` count."""
    candidates = sorted(((name, folder.findings[name]) for name in among), key=lambda it: it[1].fails_the_job)
    for name, other in candidates:
        if _is_repeat(finding, other):
            folder.count_again(name, finding)
            return name, False
    lesser = [name for name, other in candidates if other.fails_the_job and _stands_for(finding, other)]
    status = min(
        [finding.status, *(folder.findings[name].status for name in lesser)], key=list(Standing).index
    )
    return folder.add_finding(replace(finding, status=status), replacing=lesser), not lesser


def _is_repeat(finding: Finding, other: Finding) -> bool:
    if not (finding.fails_the_job and finding.count):  # it may be all that records some of its neighbours
        return finding.status is other.status and _is_same_bug(finding, other)
    if other.fails_the_job and _stands_for(finding, other):
        return other.plainness <= finding.plainness and _stands_for(other, finding)
    return other.explains(finding)


def _stands_for(finding: Finding, other: Finding) -> bool:
    return finding.fails_the_job and (finding.explains(other) or _is_same_bug(finding, other))


def _is_same_bug(one: Finding, other: Finding) -> bool:
    """Those without a trigger, such as flaky ones, can only be told apart by their ids."""
    if one.trigger and other.trigger:
        return one.explains(other) and other.explains(one)
    return one.id == other.id
