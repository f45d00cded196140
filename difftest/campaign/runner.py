"""Runs a campaign: hands cases and suspects to workers, and files what they report."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from difftest.campaign.backlog import Backlog
from difftest.campaign.findings import Finding, Standing
from difftest.campaign.folder import CampaignFolder
from difftest.campaign.guided.guide import Guide
from difftest.campaign.known import FixedBug, KnownBug, Recollection, recall
from difftest.campaign.settings import Bounds, Settings, Shard
from difftest.campaign.steering import Avoidance, avoidances_of
from difftest.campaign.tasks import Report, try_cases
from difftest.campaign.triage import documented, triage
from difftest.model.verdicts import Agreement

_POLL_SECONDS = 0.2
_SUMMARY_SECONDS = 3.0
_BATCH_SECONDS, _LARGEST_BATCH = 0.7, 50
_ATTEMPTS = 2  # of a task whose worker is lost
# Under a time limit:
_FINAL_SHARE, _FINAL_SECONDS = 0.08, 60.0  # no new cases this close to the end, so that suspects get reduced
_WRAP_UP_SECONDS = 1.5  # for a reduction to write what it has
_ONE_REDUCTION_SHARE, _ONE_REDUCTION_SECONDS = 0.25, 15.0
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
        guide: Guide | None = None,
    ) -> None:
        self._guide = guide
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
        self._backlog = Backlog(folder, settings, is_timed=bounds.seconds is not None)
        self._running: dict[Future[Report], _Task] = {}

    @property
    def elapsed(self) -> float:
        return time.time() - self._started

    def run(self, executor: Executor, jobs: int, on_progress: Callable[["Campaign"], None]) -> None:
        summarised, diverged_before = -math.inf, 0
        try:
            while not self._is_over():
                while len(self._running) < jobs and (task := self._next_task(jobs)):
                    self._running[self._submit(executor, task, jobs)] = task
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
        self._backlog.settle(jobs)  # the others stay in the folder, and the next run there begins with them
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
        busy = {task.suspect for task in self._running.values()} & self.folder.suspects.keys()
        self._backlog.settle(jobs, busy)
        # Making cases faster than their suspects are reduced would only pile those up.
        wants_cases = self._has_cases_left() and not self._backlog.is_full(jobs)
        suspect = self._backlog.next(jobs, busy, shares_time=wants_cases)
        if suspect and time.time() < self._end - _WRAP_UP_SECONDS:
            return _Task(suspect=suspect)
        return self._next_batch(jobs) if wants_cases else None

    def _has_cases_left(self) -> bool:
        return bool(self._untried) and time.time() < self._last_case_at

    def _next_batch(self, jobs: int) -> _Task:
        rate = self.cases_done / max(self.elapsed * jobs, 1.0)
        size = max(1, min(_LARGEST_BATCH, int(rate * _BATCH_SECONDS)))
        batch, self._untried = self._untried[:size], self._untried[size:]
        self.folder.next_index[self._progress_key] = batch[-1] + 1 if self._untried else self._stop_index
        return _Task(batch)

    def _submit(self, executor: Executor, task: _Task, jobs: int) -> Future[Report]:
        if task.known:
            share_ends = self._started + _RECALL_SHARE * (self.bounds.seconds or math.inf)
            deadline = min(time.time() + _ONE_RECALL_SECONDS, share_ends)
            return executor.submit(recall, task.known, self.settings, deadline)
        if task.suspect:
            allowed = max(_ONE_REDUCTION_SECONDS, _ONE_REDUCTION_SHARE * (self.bounds.seconds or math.inf))
            deadline = min(time.time() + allowed, self._end - _WRAP_UP_SECONDS)
            return executor.submit(triage, self.folder.suspects[task.suspect], self.settings, deadline)
        batch = self.settings, task.indices, self._avoidances(jobs), self._last_case_at
        return (
            executor.submit(self._guide.task(*batch)) if self._guide else executor.submit(try_cases, *batch)
        )

    def _collect(self, future: Future[Report], task: _Task) -> None:
        if error := CancelledError("the task was cancelled") if future.cancelled() else future.exception():
            self._recover(task, error)
            return
        report = future.result()
        if self._guide:
            self._guide.collect(report)
        if isinstance(report, Recollection):
            self._still_showing += report.findings
            self._fixed += report.fixed
        for finding in report.findings:
            if task.suspect or task.known:
                self._file(finding, report.tally.milliseconds["reducing"] / 1000)
            else:
                now = datetime.now(UTC).isoformat(timespec="seconds")
                seconds = round(self._seconds_before + self.elapsed, 1)
                self._backlog.add(replace(finding, found_at=now, campaign_seconds=seconds))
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

    def _file(self, finding: Finding, seconds_reducing: float = 0.0) -> None:
        if finding.status is Standing.NEW and any(bug.is_back_as(finding) for bug in self._fixed):
            finding = replace(finding, status=Standing.REGRESSED)
        if not self.folder.add_finding(finding):
            self._backlog.expenses.charge(self.folder.explanation_of(finding) or finding.id, seconds_reducing)
        elif finding.fails_the_job:
            self.new_findings.append(finding)

    def _avoidances(self, jobs: int) -> list[Avoidance]:
        """Only a campaign under a time limit adapts. Under a count of cases, the seed and flags decide."""
        if self.bounds.cases is not None:
            return avoidances_of(self._still_showing)
        return avoidances_of(self._backlog.expenses.too_dear(self.folder.confirmed, self.elapsed * jobs))

    def _write_summary(self) -> None:
        self.folder.seconds = self._seconds_before + self.elapsed
        self.folder.write_summary()
