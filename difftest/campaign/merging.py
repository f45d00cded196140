"""Merges campaigns into one folder, which has each bug once and is a campaign's folder itself."""

from collections.abc import Sequence
from pathlib import Path

from difftest.campaign.folder import CampaignFolder, campaigns_in
from difftest.campaign.guided.store import Guidance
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
    if not merged.merged_from and (merged.findings or merged.suspects or merged.tally.cases):
        raise UsageError(f"{merged.path}: this folder holds a campaign; choose another with --out")
    merged.clear()
    merged.merged_from = [str(source.path) for source in sources]
    merged.seconds = max(source.seconds for source in sources)
    merged.guidance = Guidance.merged([source.guidance for source in sources])
    merged.write_summary()
    findings = [finding for source in sources for finding in source.findings.values()]
    for finding in sorted(findings, key=lambda finding: (len(finding.shape), finding.id)):
        merged.add_finding(finding)
    for source in sources:
        merged.tally.add(source.tally)
        for suspect in source.suspects.values():
            merged.add_suspect(suspect)
    merged.write_summary()
