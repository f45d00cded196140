"""The task that a campaign's workers get: to pass a batch of cases through their own fuzzing process."""

import functools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from difftest.campaign.guided.branches import Branches, add_branches
from difftest.campaign.settings import Settings
from difftest.campaign.steering import Avoidance
from difftest.campaign.tasks import Report
from difftest.process.pool import TASK_CPU_SECONDS
from difftest.process.worker import Worker

_DRIVER = Path(__file__).with_name("search_driver.py")


@dataclass(frozen=True)
class Kept:
    """An input that is worth varying."""

    data: bytes
    branches: frozenset[int]  # those that it was the first to reach
    draws: int  # that its case takes


@dataclass(frozen=True)
class Step:
    index: int
    data: bytes | None = None  # an input to replay; without one, the search chooses

    def __str__(self) -> str:
        return f"guided case {self.index}" + (f", input {self.data.hex()}" if self.data else "")


@dataclass(frozen=True)
class Batch:
    settings: Settings
    packages: tuple[str, ...]
    steps: Sequence[Step]
    avoidances: Sequence[Avoidance]
    deadline: float
    kept: Sequence[Kept]  # all so far, so that a process learns of others' inputs without running them

    def steps_in_time(self) -> Iterator[Step]:
        return (step for step in self.steps if time.time() < self.deadline)


@dataclass
class GuidedReport(Report):
    kept: list[Kept] = field(default_factory=list)
    branches: Branches = field(default_factory=dict)  # those that no kept input had reached
    replayed: list[bytes] = field(default_factory=list)

    def add(self, other: "GuidedReport") -> None:
        self.tally.add(other.tally)
        self.findings += other.findings
        self.kept += other.kept
        add_branches(self.branches, other.branches)


@functools.cache
def _fuzzing_process() -> Worker:
    """It is not a shared worker, so it outlasts the triage between two batches."""
    return Worker(_DRIVER, memory_bytes=0)


def try_batch(batch: Batch) -> GuidedReport:
    """If the process dies, a new one goes on with the same input. A second death there is a fault."""
    report, steps, retried = GuidedReport(), list(batch.steps), None
    while steps:
        answer = _fuzzing_process().ask(
            replace(batch, steps=steps, kept=[*batch.kept, *report.kept]), TASK_CPU_SECONDS
        )
        for reply in answer.replies:
            if isinstance(reply, GuidedReport):
                report.add(reply)
                del steps[0]
            else:
                steps[0] = reply
        if not answer.death or not steps:
            break
        if steps[0].index == retried:
            report.tally.cases += 1
            cause = f"{answer.death.reason}\n{answer.death.detail}".strip()
            report.tally.count_fault(f"{steps.pop(0)}\n{cause}")
        else:
            retried = steps[0].index
    report.replayed = [step.data for step in batch.steps[: report.tally.cases] if step.data is not None]
    return report
