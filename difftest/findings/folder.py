"""A campaign's folder: its summary, each bug once, and the suspects that are yet to be examined."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from difftest.findings.finding import Finding, Standing
from difftest.findings.guidance import Guidance, read_inputs
from difftest.findings.reach import read_reach
from difftest.findings.records import FORMAT, as_document, read_record, write_document
from difftest.findings.store import read_findings, remove_finding, write_finding, write_record
from difftest.findings.tally import Tally
from difftest.model.errors import UsageError

SUMMARY_FILE = "summary.json"
_NEVER_RAN = (
    "No Python code of {} ran in a case, so it guided nothing. Coverage comes from oracles and from"
    " --transform package.module:function, and never from a command."
)


def campaigns_in(path: Path) -> list[Path]:
    """The folder itself if it is a campaign's, and else those of its children that are."""
    if (path / SUMMARY_FILE).is_file() or (path / "findings").is_dir():
        return [path]
    return sorted(summary.parent for summary in path.glob(f"*/{SUMMARY_FILE}"))


@dataclass
class Progress:
    """What summary.json holds besides the tally."""

    seconds: float = 0.0
    next_index: dict[str, int] = field(default_factory=dict)  # by "SEED SHARD", the first untried case
    tried_ahead: dict[str, list[int]] = field(default_factory=dict)  # and the later ones that were tried
    gaps: list[str] | None = None  # where the latest run tested too little; None if that was not stored
    rules: dict[str, str] = field(default_factory=dict)  # the user's, by name, with their reasons
    merged_from: list[str] = field(default_factory=list)  # if `difftest report` made the folder


@dataclass
class _Guided:
    replayed: int = 0
    branches: dict[str, int] = field(default_factory=dict)


@dataclass
class _GuidedSummary:
    guided: _Guided = field(default_factory=_Guided)


class CampaignFolder:
    """One process at a time has it open. It goes on from whatever the folder holds."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / ".lock", timeout=0)
        self.tally = Tally()
        self.progress = Progress()
        self.guidance = Guidance()
        self.findings: dict[str, Finding] = {}
        self.suspects: dict[str, Finding] = {}

    def __enter__(self) -> "CampaignFolder":
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise UsageError(f"{self.path}: another campaign is using this folder") from None
        except OSError as error:
            raise UsageError(f"{self.path}: cannot write here: {error.strerror}") from None
        try:
            self.load()
            (self.path / "findings").mkdir(exist_ok=True)
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def load(self) -> None:
        guided = _Guided()
        if (summary := self.path / SUMMARY_FILE).exists():
            self.tally, self.progress = read_record(summary, Tally), read_record(summary, Progress)
            guided = read_record(summary, _GuidedSummary).guided
        self.guidance = Guidance(
            read_inputs(self.path), guided.replayed, guided.branches, read_reach(self.path)
        )
        self.findings = read_findings(self.path / "findings")
        self.suspects = read_findings(self.path / "suspects")

    @property
    def has_failures(self) -> bool:
        """A divergence is new until it is shown to be known, so a suspect fails the job too."""
        return bool(self.suspects) or any(finding.fails_the_job for finding in self.findings.values())

    @property
    def run_gaps(self) -> list[str]:
        stored = self.progress.gaps
        return self.tally.gaps({}) if stored is None else stored

    @property
    def gaps(self) -> list[str]:
        """Every reason why the campaign is no pass, though it may have found nothing."""
        faults = self.tally.fault_count
        return [
            *self.run_gaps,
            *[f"Cases on which difftest itself failed: {faults:,}. See {SUMMARY_FILE}."] * bool(faults),
            *(_NEVER_RAN.format(name) for name, count in self.guidance.branches.items() if not count),
        ]

    def finding_path(self, name: str) -> Path:
        return self.path / "findings" / name

    def add_finding(self, finding: Finding, replacing: Iterable[str] = ()) -> str:
        """Gives its name. It takes over the history of the findings that it replaces."""
        replaced = {name: self.findings[name] for name in replacing}
        finding = _standing_for(finding, replaced.values())
        while finding.id in self.findings.keys() - replaced.keys():
            finding = finding.named(finding.id, finding.observed)
        if finding.id in replaced:
            self.remove_finding(finding.id)
        self.findings[finding.id] = write_finding(finding, self.finding_path(finding.id))
        for name in replaced.keys() - {finding.id}:
            self.remove_finding(name)
        return finding.id

    def update_finding(self, name: str, finding: Finding) -> None:
        """Only its record."""
        self.findings[name] = finding
        write_record(finding, self.finding_path(name))

    def count_again(self, name: str, again: Finding) -> None:
        self.update_finding(name, _standing_for(self.findings[name], [again]))

    def remove_finding(self, name: str) -> None:
        remove_finding(self.findings.pop(name), self.finding_path(name), self.path / "kept")

    def add_suspect(self, suspect: Finding) -> None:
        """It is stored at once, so that a kill loses nothing."""
        name = f"{suspect.seed}-{suspect.index}-{suspect.id}"
        if name not in self.suspects:
            self.suspects[name] = write_finding(suspect, self.path / "suspects" / name)

    def remove_suspect(self, name: str) -> None:
        remove_finding(self.suspects.pop(name), self.path / "suspects" / name, self.path / "kept")

    def summary(self) -> dict[str, Any]:
        findings = sorted(self.findings.items())
        by_status = {
            status.value: [name for name, it in findings if it.status is status and not it.is_flaky]
            for status in Standing
        }
        return {
            "format": FORMAT,
            "findings": sorted(self.findings),
            **by_status,
            "flaky": [name for name, finding in findings if finding.is_flaky],
            "suspects": sorted(self.suspects),
            **as_document(self.progress),
            **({"guided": self.guidance.record()} if self.guidance else {}),
            **self.tally.record(),
        }

    def write_summary(self) -> None:
        self.guidance.write_inputs(self.path)
        write_document(self.path / SUMMARY_FILE, self.summary())


def _standing_for(finding: Finding, others: Iterable[Finding]) -> Finding:
    """The finding with the history of other examples of its bug."""
    examples = [finding, *others]
    seen = [example for example in examples if example.count] or examples
    return replace(
        finding,
        count=sum(example.count for example in examples),
        decision=next(filter(None, (example.decision for example in examples)), None),
        found_at=min(filter(None, (example.found_at for example in examples)), default=""),
        campaign_seconds=min(example.campaign_seconds for example in seen),
    )
