"""A campaign's folder: its summary, its findings without duplicates, and the suspects that await triage."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from difftest.campaign.findings import (
    FORMAT,
    Finding,
    read_document,
    read_finding,
    write_finding,
    write_record,
)
from difftest.campaign.tally import Tally
from difftest.model.errors import UsageError
from difftest.process.files import write_atomically

SUMMARY_FILE = "summary.json"


def read_findings(folder: Path) -> dict[str, Finding]:
    """Those in a folder of finding folders, by folder name."""
    return {path.name: read_finding(path) for path in sorted(folder.glob("[!.]*/"))}


class CampaignFolder:
    """One process at a time has it open. It goes on from whatever the folder holds."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / ".lock", timeout=0)
        self.tally = Tally()
        self.seconds = 0.0
        self.next_index: dict[str, int] = {}  # by "SEED SHARD", the first case that has not been tried
        self.findings: dict[str, Finding] = {}
        self.suspects: dict[str, Finding] = {}

    def __enter__(self) -> "CampaignFolder":
        try:
            (self.path / "findings").mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise UsageError(f"{self.path}: another campaign is using this folder") from None
        except OSError as error:
            raise UsageError(f"{self.path}: cannot write here: {error.strerror}") from None
        try:
            self._load()
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def _load(self) -> None:
        if (self.path / SUMMARY_FILE).exists():
            summary = read_document(self.path / SUMMARY_FILE)
            self.tally = Tally.from_record(summary)
            self.seconds = summary.get("seconds", 0.0)
            self.next_index = summary.get("next_index", {})
        self.findings = read_findings(self.path / "findings")
        self.suspects = read_findings(self.path / "suspects")

    @property
    def confirmed(self) -> list[Finding]:
        return [finding for finding in self.findings.values() if not finding.is_flaky]

    def finding_path(self, name: str) -> Path:
        return self.path / "findings" / name

    def explanation_of(self, finding: Finding) -> str | None:
        """The stored finding that is the same bug, if there is one."""
        return next((name for name, known in self.findings.items() if known.explains(finding)), None)

    def count_again(self, name: str, times: int = 1) -> None:
        self.findings[name] = replace(self.findings[name], count=self.findings[name].count + times)
        write_record(self.findings[name], self.finding_path(name))

    def add_finding(self, finding: Finding) -> bool:
        """Keeps the plainest example of each bug, whatever order they come in. True if the bug is new."""
        known = self.explanation_of(finding)
        if known and (known != finding.id or _plainness(self.findings[known]) <= _plainness(finding)):
            self.count_again(known, finding.count)
            return False
        absorbed = {name: other for name, other in self.findings.items() if finding.explains(other)}
        first = min([finding, *absorbed.values()], key=lambda other: other.found_at)
        count = finding.count + sum(other.count for other in absorbed.values())
        merged = replace(
            finding, count=count, found_at=first.found_at, campaign_seconds=first.campaign_seconds
        )
        write_finding(merged, self.finding_path(merged.id))
        self.findings[merged.id] = merged
        for name in absorbed.keys() - {merged.id}:
            _remove(self.finding_path(name))
            del self.findings[name]
        return not absorbed

    def add_suspect(self, suspect: Finding) -> str:
        """It is stored at once, so that a kill loses nothing."""
        name = f"{suspect.seed}-{suspect.index}-{suspect.id}"
        write_finding(suspect, self.path / "suspects" / name)
        self.suspects[name] = suspect
        return name

    def remove_suspect(self, name: str) -> None:
        _remove(self.path / "suspects" / name)
        del self.suspects[name]

    def summary(self) -> dict[str, Any]:
        head = {"format": FORMAT, "findings": sorted(self.findings), "seconds": round(self.seconds, 2)}
        return head | {"next_index": self.next_index} | self.tally.record()

    def write_summary(self) -> None:
        write_atomically(self.path / SUMMARY_FILE, json.dumps(self.summary(), indent=1) + "\n")


def _plainness(finding: Finding) -> tuple[bool, int, int, int, int]:
    return (
        not finding.is_reduced,
        finding.instructions,
        len(finding.route.oracle),
        finding.seed,
        finding.index,
    )


def _remove(folder: Path) -> None:
    """Hides it first, so that a kill leaves no half of it."""
    hidden = folder.with_name(f".{folder.name}.removed")
    shutil.rmtree(hidden, ignore_errors=True)
    shutil.rmtree(folder.rename(hidden))
