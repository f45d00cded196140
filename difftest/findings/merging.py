"""Merges campaigns into one folder, which has each bug once and is a campaign's folder itself."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from difftest.findings.filing import file_finding
from difftest.findings.finding import Finding, Standing
from difftest.findings.folder import CampaignFolder, Progress, campaigns_in
from difftest.findings.guidance import Guidance
from difftest.findings.tally import Tally
from difftest.model.errors import UsageError


def read_campaigns(paths: Sequence[Path]) -> list[CampaignFolder]:
    """They are not locked, so they may still be running."""
    folders: dict[Path, CampaignFolder] = {}
    for path in paths:
        if not (found := campaigns_in(path)):
            raise UsageError(f"{path}: there is no campaign here")
        folders |= {each.resolve(): CampaignFolder(each) for each in found}
    for folder in folders.values():
        folder.load()
    return list(folders.values())


def merge(sources: Sequence[CampaignFolder], merged: CampaignFolder) -> None:
    """It replaces an earlier merge, and never a campaign's own results."""
    if any(source.path.resolve() == merged.path.resolve() for source in sources):
        raise UsageError(f"{merged.path}: the report needs a folder other than those that it merges")
    is_only_a_merge = merged.progress.merged_from and not merged.progress.next_index
    if not is_only_a_merge and (merged.findings or merged.suspects or merged.tally.cases):
        raise UsageError(f"{merged.path}: this folder holds a campaign; choose another with --out")
    merged.tally, merged.guidance = Tally(), Guidance.merged([source.guidance for source in sources])
    merged.progress = Progress(
        seconds=max(source.progress.seconds for source in sources),
        gaps=["The merge did not finish."],
        rules={name: reason for source in sources for name, reason in source.progress.rules.items()},
        merged_from=[str(source.path) for source in sources],
    )
    merged.write_summary()
    for name in list(merged.findings):
        merged.remove_finding(name)
    for name in list(merged.suspects):
        merged.remove_suspect(name)
    _merge_findings([finding for source in sources for finding in source.findings.values()], merged)
    for source in sources:
        merged.tally.add(source.tally)
        for suspect in source.suspects.values():
            merged.add_suspect(suspect)
    merged.progress.gaps = [f"{source.path}: {gap}" for source in sources for gap in source.run_gaps]
    merged.write_summary()


def _merge_findings(findings: Sequence[Finding], merged: CampaignFolder) -> None:
    """A finding that failed its campaign fails the merge, unless a later campaign took it over as known.

    Another campaign's known bug does not excuse it, since that one may have run another build of the tool.
    """
    taken_over = {_example(it) for it in findings if not it.fails_the_job}
    settled = [replace(it, status=Standing.KNOWN) if _example(it) in taken_over else it for it in findings]
    for finding in sorted(settled, key=lambda it: (len(it.shape), it.id)):
        peers = [name for name, it in merged.findings.items() if it.fails_the_job == finding.fails_the_job]
        file_finding(merged, finding, peers)


def _example(finding: Finding) -> object:
    return finding.id, finding.seed, finding.index, finding.found_at, finding.observed
