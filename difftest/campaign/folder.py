"""A campaign's folder: its summary, its findings without duplicates, and the suspects that await triage."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from difftest.campaign.findings import (
    FORMAT,
    Finding,
    Standing,
    read_document,
    read_finding,
    write_finding,
    write_record,
)
from difftest.campaign.guided.store import Guidance, read_inputs
from difftest.campaign.tally import Tally
from difftest.model.errors import MalformedError, UsageError
from difftest.model.verdicts import Agreement
from difftest.process.files import write_atomically

SUMMARY_FILE = "summary.json"


def read_findings(folder: Path) -> dict[str, Finding]:
    """Those in a folder of finding folders, by folder name."""
    return {path.name: read_finding(path) for path in sorted(folder.glob("[!.]*/"))}


def campaigns_in(path: Path) -> list[Path]:
    """The folder itself if it is a campaign's, and else those of its children that are."""
    if (path / SUMMARY_FILE).is_file() or (path / "findings").is_dir():
        return [path]
    return sorted(summary.parent for summary in path.glob(f"*/{SUMMARY_FILE}"))


class CampaignFolder:
    """One process at a time has it open. It goes on from whatever the folder holds."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / ".lock", timeout=0)
        self.tally = Tally()
        self.guidance = Guidance()
        self.seconds = 0.0
        self.next_index: dict[str, int] = {}  # by "SEED SHARD", the first case that has not been tried
        self.merged_from: list[str] = []  # if `difftest report` made it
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
            self.load()
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def load(self) -> None:
        if (self.path / SUMMARY_FILE).exists():
            self._load_summary(self.path / SUMMARY_FILE)
        self.guidance = replace(self.guidance, inputs=read_inputs(self.path))
        self.findings = read_findings(self.path / "findings")
        self.suspects = read_findings(self.path / "suspects")

    def _load_summary(self, path: Path) -> None:
        summary = read_document(path)
        try:
            self.tally = Tally.from_record(summary)
            self.guidance = Guidance.from_record(dict(summary.get("guided", {})))
            self.seconds = float(summary.get("seconds", 0))
            self.next_index = {key: int(index) for key, index in dict(summary.get("next_index", {})).items()}
            self.merged_from = list(summary.get("merged_from", []))
        except (TypeError, ValueError) as error:
            raise MalformedError(f"this is not a campaign's summary ({error})", file=str(path)) from None

    def clear(self) -> None:
        for name in self.findings:
            _remove(self.finding_path(name))
        for name in list(self.suspects):
            self.remove_suspect(name)
        self.tally, self.findings, self.next_index = Tally(), {}, {}

    @property
    def confirmed(self) -> list[Finding]:
        return [finding for finding in self.findings.values() if not finding.is_flaky]

    @property
    def open_suspects(self) -> list[Finding]:
        """Those that cannot be any of the findings."""
        return [suspect for suspect in self.suspects.values() if self.explanation_of(suspect) is None]

    @property
    def compared_nothing(self) -> bool:
        return not self.tally.verdicts[Agreement.AGREE] and not self.tally.verdicts[Agreement.DIVERGE]

    def finding_path(self, name: str) -> Path:
        return self.path / "findings" / name

    def explanation_of(self, finding: Finding) -> str | None:
        """The stored finding that is the same bug, if there is one."""
        return next((name for name, known in self.findings.items() if known.explains(finding)), None)

    def count_again(self, name: str, again: Finding) -> None:
        self.findings[name] = _standing_for(self.findings[name], [again])
        write_record(self.findings[name], self.finding_path(name))

    def add_finding(self, finding: Finding) -> bool:
        """Keeps the plainest example of each bug, whatever order they come in. True if the bug is new."""
        known = self.explanation_of(finding)
        if known and (known != finding.id or _plainness(self.findings[known]) <= _plainness(finding)):
            self.count_again(known, finding)
            return False
        absorbed = {name: other for name, other in self.findings.items() if finding.explains(other)}
        merged = _standing_for(finding, absorbed.values())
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
        by_status = {
            status.value: sorted(it.id for it in self.confirmed if it.status is status) for status in Standing
        }
        return {
            "format": FORMAT,
            "findings": sorted(self.findings),
            **by_status,
            "flaky": sorted(name for name, finding in self.findings.items() if finding.is_flaky),
            "suspects": sorted(self.suspects),
            "seconds": round(self.seconds, 2),
            "next_index": self.next_index,
            "merged_from": self.merged_from,
            **({"guided": self.guidance.record()} if self.guidance else {}),
            **self.tally.record(),
        }

    def write_summary(self) -> None:
        self.guidance.write_inputs(self.path)
        write_atomically(self.path / SUMMARY_FILE, json.dumps(self.summary(), indent=1) + "\n")


def _standing_for(finding: Finding, others: Iterable[Finding]) -> Finding:
    """The finding with the history of other examples of its bug."""
    examples = [finding, *others]
    seen = [example for example in examples if example.count] or examples
    return replace(
        finding,
        count=sum(example.count for example in examples),
        status=max((example.status for example in examples), key=list(Standing).index),
        found_at=min(filter(None, (example.found_at for example in examples)), default=""),
        campaign_seconds=min(example.campaign_seconds for example in seen),
    )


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
