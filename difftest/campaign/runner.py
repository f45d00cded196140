"""Runs a campaign: hands cases and suspects to workers, and files what they report."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from difftest.campaign.findings import Finding, Standing
from difftest.campaign.folder import CampaignFolder
from difftest.campaign.known import FixedBug, KnownBug, Recollection, recall
from difftest.campaign.plan import Avoidance
from difftest.campaign.replay import can_replay
from difftest.campaign.settings import Bounds, Settings, Shard
from difftest.campaign.steering import avoidances_of
from difftest.campaign.tasks import Report, documented, triage, try_cases
from difftest.model.verdicts import Agreement

_POLL_SECONDS = 0.2
_SUMMARY_SECONDS = 3.0
_BATCH_SECONDS, _LARGEST_BATCH = 0.7, 50
_MOST_SUSPECTS_PER_JOB = 20
_ATTEMPTS = 2  # of a task whose worker is lost
# Under a time limit:
_FINAL_SHARE, _FINAL_SECONDS = 0.08, 60.0  # no new cases this close to the end, so that suspects get reduced
_WRAP_UP_SECONDS = 1.5  # for a reduction to write what it has
_ONE_REDUCTION_SHARE, _ONE_REDUCTION_SECONDS = 0.25, 15.0
_REDUCING_SHARE = 0.25  # past this, a suspect that holds a frequent bug's operators is counted as that bug
_FREQUENT = 3
_RECALL_SHARE, _ONE_RECALL_SECONDS = 0.15, 10.0  # for reducing known bugs that are stored unreduced


@dataclass(frozen=True)
class _Task:
    indices: range = range(0)
    suspect: str = ""  # its name in the folder
    known: KnownBug | None = None
    attempt: int = 1

    def describe(self, seed: int) -> str:
        if self.known:
            return f"known bug {self.known.id if isinstance(self.known, Finding) else self.known.name}"
        return f"suspect {self.suspect}" if self.suspect else f"seed {seed}, case {self.indices[0]}"


class Campaign:
    def __init__(
        self,
        settings: Settings,
        bounds: Bounds,
        shard: Shard,
        folder: CampaignFolder,
        known: Sequence[KnownBug] = (),
    ) -> None:
        self.settings = settings
        self.bounds = bounds
        self.folder = folder
        self.is_stopping = False  # a signal handler may set it
        self.cases_done = 0  # in this run, as is the next
        self.new_findings: list[Finding] = []
        self._started = time.time()
        self._seconds_before = folder.seconds
        self._end = self._started + (bounds.seconds or math.inf)
        self._last_case_at = self._end - min(_FINAL_SECONDS, _FINAL_SHARE * (bounds.seconds or 0))
        self._progress_key = f"{settings.seed} {shard}"
        first = folder.next_index.get(self._progress_key, 0)
        self._stop_index = sys.maxsize if bounds.cases is None else first + bounds.cases
        self._untried = shard.indices(first, self._stop_index)
        self.cases_planned = None if bounds.cases is None else len(self._untried)
        self._waiting = [_Task(known=bug) for bug in reversed(known)]  # and later, tasks to try again
        self._still_showing: list[Finding] = []  # of the known bugs, as is the next
        self._fixed: list[FixedBug] = []
        # An earlier run's, whose command this one was not given.
        self._out_of_reach = {name for name, it in folder.suspects.items() if not can_replay(it, settings)}
        self._running: dict[Future[Report], _Task] = {}

    @property
    def elapsed(self) -> float:
        return time.time() - self._started

    def run(self, executor: Executor, jobs: int, on_progress: Callable[["Campaign"], None]) -> None:
        summarised, diverged_before = -math.inf, 0
        try:
            while not self._is_over():
                while len(self._running) < jobs and (task := self._next_task(jobs)):
                    self._running[self._submit(executor, task)] = task
                if not self._running:
                    break
                for future in wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    self._collect(future, self._running.pop(future))
                # After a divergence at once, or a resumed run would meet it again and count it twice.
                diverged = self.folder.tally.verdicts[Agreement.DIVERGE]
                if self.elapsed - summarised >= _SUMMARY_SECONDS or diverged != diverged_before:
                    summarised, diverged_before = self.elapsed, diverged
                    self._write_summary()
                on_progress(self)
        finally:
            executor.shutdown(cancel_futures=True)
        self._count_last_suspects()
        self._write_summary()

    def _is_over(self) -> bool:
        return self.is_stopping or time.time() >= self._end or self._has_enough_findings()

    def _has_enough_findings(self) -> bool:
        return self.bounds.findings is not None and len(self.new_findings) >= self.bounds.findings

    def _next_task(self, jobs: int) -> _Task | None:
        if self._waiting:
            return self._waiting.pop()
        if any(task.known for task in self._running.values()):
            return None  # the known bugs decide which cases are made
        if suspect := self._next_suspect():
            return _Task(suspect=suspect)
        # Making cases faster than their suspects are reduced would only pile those up.
        backlog = len(self.folder.suspects) - len(self._out_of_reach)
        if not self._untried or time.time() >= self._last_case_at or backlog > _MOST_SUSPECTS_PER_JOB * jobs:
            return None
        rate = self.cases_done / max(self.elapsed * jobs, 1.0)
        size = max(1, min(_LARGEST_BATCH, int(rate * _BATCH_SECONDS)))
        batch, self._untried = self._untried[:size], self._untried[size:]
        self.folder.next_index[self._progress_key] = batch[-1] + 1 if self._untried else self._stop_index
        return _Task(batch)

    def _next_suspect(self) -> str | None:
        """The smallest that is no known bug. One group is reduced at a time: it may all be one bug."""
        busy = {task.suspect for task in self._running.values()} & self.folder.suspects.keys()
        busy_groups = {self.folder.suspects[name].group for name in busy}
        for name, suspect in sorted(self.folder.suspects.items(), key=lambda item: item[1].instructions):
            if name in busy or name in self._out_of_reach:
                continue
            if self._count_if_known(suspect):
                self.folder.remove_suspect(name)
            elif suspect.group not in busy_groups or (self.bounds.seconds is None and not suspect.site):
                return name if time.time() < self._end - _WRAP_UP_SECONDS else None
        return None

    def _submit(self, executor: Executor, task: _Task) -> Future[Report]:
        if task.known:
            share_ends = self._started + _RECALL_SHARE * (self.bounds.seconds or math.inf)
            deadline = min(time.time() + _ONE_RECALL_SECONDS, share_ends)
            return executor.submit(recall, task.known, self.settings, deadline)
        if task.suspect:
            allowed = max(_ONE_REDUCTION_SECONDS, _ONE_REDUCTION_SHARE * (self.bounds.seconds or math.inf))
            deadline = min(time.time() + allowed, self._end - _WRAP_UP_SECONDS)
            return executor.submit(
                triage, self.folder.suspects[task.suspect], self.settings.transforms, deadline
            )
        return executor.submit(try_cases, self.settings, task.indices, self._avoidances(), self._last_case_at)

    def _collect(self, future: Future[Report], task: _Task) -> None:
        if error := CancelledError("the task was cancelled") if future.cancelled() else future.exception():
            self._recover(task, error)
            return
        report = future.result()
        if isinstance(report, Recollection):
            self._still_showing += report.findings
            self._fixed += report.fixed
        for finding in report.findings:
            if task.suspect or task.known:
                self._file(finding)
            elif not self._count_if_known(finding):
                now = datetime.now(UTC).isoformat(timespec="seconds")
                seconds = round(self._seconds_before + self.elapsed, 1)
                self.folder.add_suspect(replace(finding, found_at=now, campaign_seconds=seconds))
        if task.suspect:
            self.folder.remove_suspect(task.suspect)
        self.folder.tally.add(report.tally)
        self.cases_done += report.tally.cases

    def _recover(self, task: _Task, error: BaseException) -> None:
        if task.attempt < _ATTEMPTS:
            self._waiting.append(replace(task, attempt=task.attempt + 1))
        elif len(task.indices) > 1:
            self._waiting += [_Task(range(index, index + 1), attempt=task.attempt) for index in task.indices]
        else:
            self.folder.tally.count_fault(f"{task.describe(self.settings.seed)}\n{error}")
            if task.suspect:
                self._file(documented(self.folder.suspects[task.suspect]))
                self.folder.remove_suspect(task.suspect)

    def _file(self, finding: Finding) -> None:
        if finding.status is Standing.NEW and any(bug.is_back_as(finding) for bug in self._fixed):
            finding = replace(finding, status=Standing.REGRESSED)
        if self.folder.add_finding(finding) and finding.fails_the_job:
            self.new_findings.append(finding)

    def _count_if_known(self, suspect: Finding) -> bool:
        """A crash site names its bug. Without one only reduction can, so guess only to save a time budget."""
        name = self.folder.explanation_of(suspect)
        if name is None or not self.folder.findings[name].is_reduced:
            return False
        spent = self.folder.tally.milliseconds
        is_short_of_time = (
            self.bounds.seconds is not None and spent["reducing"] > _REDUCING_SHARE * spent.total()
        )
        finding = self.folder.findings[name]
        is_frequent = finding.count >= _FREQUENT or finding.status is Standing.KNOWN
        if suspect.site or (is_short_of_time and is_frequent):
            self.folder.count_again(name, suspect)
            return True
        return False

    def _avoidances(self) -> list[Avoidance]:
        """Only a campaign under a time limit adapts. Under a count of cases, the seed and flags decide."""
        return avoidances_of(self.folder.confirmed if self.bounds.cases is None else self._still_showing)

    def _count_last_suspects(self) -> None:
        """The others stay in the folder, and the next run there begins with them."""
        for name, suspect in list(self.folder.suspects.items()):
            if self._count_if_known(suspect):
                self.folder.remove_suspect(name)

    def _write_summary(self) -> None:
        self.folder.seconds = self._seconds_before + self.elapsed
        self.folder.write_summary()
