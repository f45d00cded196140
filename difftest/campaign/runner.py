"""Runs a campaign: hands cases and suspects to workers, and files what they report."""

import math
import sys
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from difftest.campaign.findings import Finding
from difftest.campaign.folder import CampaignFolder
from difftest.campaign.plan import Avoidance
from difftest.campaign.settings import Bounds, Settings, Shard
from difftest.campaign.shapes import operators_of
from difftest.campaign.tasks import Report, documented, triage, try_cases

_POLL_SECONDS = 0.2
_SUMMARY_SECONDS = 3.0
_BATCH_SECONDS, _LARGEST_BATCH = 0.7, 50
_ATTEMPTS = 2  # of a task whose worker is lost
# Under a time limit:
_FINAL_SHARE, _FINAL_SECONDS = 0.08, 60.0  # no new cases this close to the end, so that suspects get reduced
_WRAP_UP_SECONDS = 1.5  # for a reduction to write what it has
_ONE_REDUCTION_SHARE, _ONE_REDUCTION_SECONDS = 0.25, 15.0
_REDUCING_SHARE = 0.25  # past this, a suspect that holds a frequent bug's operators is counted as that bug
_FREQUENT = 3
_MOST_AVOIDANCE = 0.97


@dataclass(frozen=True)
class _Task:
    indices: range = range(0)
    suspect: str = ""  # its name in the folder
    attempt: int = 1


class Campaign:
    def __init__(self, settings: Settings, bounds: Bounds, shard: Shard, folder: CampaignFolder) -> None:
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
        self._retries: list[_Task] = []
        self._running: dict[Future[Report], _Task] = {}

    @property
    def elapsed(self) -> float:
        return time.time() - self._started

    def run(self, executor: Executor, jobs: int, on_progress: Callable[["Campaign"], None]) -> None:
        summarised = -math.inf
        try:
            while not self._is_over():
                while len(self._running) < jobs and (task := self._next_task(jobs)):
                    self._running[self._submit(executor, task)] = task
                if not self._running:
                    break
                for future in wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    self._collect(future, self._running.pop(future))
                if self.elapsed - summarised >= _SUMMARY_SECONDS:
                    summarised = self.elapsed
                    self._write_summary()
                on_progress(self)
        finally:
            executor.shutdown(cancel_futures=True)
        self._keep_untriaged()
        self._write_summary()

    def _is_over(self) -> bool:
        return self.is_stopping or time.time() >= self._end or self._has_enough_findings()

    def _has_enough_findings(self) -> bool:
        return self.bounds.findings is not None and len(self.new_findings) >= self.bounds.findings

    def _next_task(self, jobs: int) -> _Task | None:
        if self._retries:
            return self._retries.pop()
        if suspect := self._next_suspect():
            return _Task(suspect=suspect)
        # Making cases faster than their suspects are reduced would only pile those up.
        if not self._untried or time.time() >= self._last_case_at or len(self.folder.suspects) > 20 * jobs:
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
            if name in busy:
                continue
            if self._count_if_known(suspect):
                self.folder.remove_suspect(name)
            elif suspect.group not in busy_groups or (self.bounds.seconds is None and not suspect.site):
                return name if time.time() < self._end - _WRAP_UP_SECONDS else None
        return None

    def _submit(self, executor: Executor, task: _Task) -> Future[Report]:
        if task.suspect:
            allowed = max(_ONE_REDUCTION_SECONDS, _ONE_REDUCTION_SHARE * (self.bounds.seconds or math.inf))
            deadline = min(time.time() + allowed, self._end - _WRAP_UP_SECONDS)
            return executor.submit(
                triage, self.folder.suspects[task.suspect], self.settings.transforms, deadline
            )
        return executor.submit(try_cases, self.settings, task.indices, self._avoidances(), self._last_case_at)

    def _collect(self, future: Future[Report], task: _Task) -> None:
        if error := future.exception():
            self._recover(task, error)
            return
        report = future.result()
        for finding in report.findings:
            if task.suspect:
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
            self._retries.append(replace(task, attempt=task.attempt + 1))
        elif len(task.indices) > 1:
            self._retries += [
                _Task(task.indices[at : at + 1], attempt=task.attempt) for at in range(len(task.indices))
            ]
        else:
            what = (
                f"suspect {task.suspect}"
                if task.suspect
                else f"seed {self.settings.seed}, case {task.indices[0]}"
            )
            self.folder.tally.count_fault(f"{what}\n{error}")
            if task.suspect:
                self._file(documented(self.folder.suspects[task.suspect]))
                self.folder.remove_suspect(task.suspect)

    def _file(self, finding: Finding) -> None:
        if self.folder.add_finding(finding) and not finding.is_flaky:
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
        if suspect.site or (is_short_of_time and self.folder.findings[name].count >= _FREQUENT):
            self.folder.count_again(name)
            return True
        return False

    def _avoidances(self) -> list[Avoidance]:
        """Only a campaign under a time limit adapts. Under a count of cases, the seed decides them all."""
        if self.bounds.cases is not None:
            return []
        return [
            Avoidance(
                finding.ir,
                tuple(operators_of(finding.ir, family) for family in finding.shape),
                min(_MOST_AVOIDANCE, 1 - 1 / finding.count),
            )
            for finding in self.folder.confirmed
            if finding.is_reduced and finding.shape and finding.count > 1
        ]

    def _keep_untriaged(self) -> None:
        """A suspect that is no known bug stays in the folder, and the next run there begins with it."""
        for name, suspect in list(self.folder.suspects.items()):
            if known := self.folder.explanation_of(suspect):
                self.folder.count_again(known)
                self.folder.remove_suspect(name)

    def _write_summary(self) -> None:
        self.folder.seconds = self._seconds_before + self.elapsed
        self.folder.write_summary()
