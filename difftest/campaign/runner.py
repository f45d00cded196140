"""Runs a campaign: hands the schedule's tasks to workers, and files what they report."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from difftest.campaign.case_queue import CaseQueue
from difftest.campaign.examination import Examination, examine
from difftest.campaign.guided.guide import Guide
from difftest.campaign.known import KnownBug, KnownBugReplay, replay_known_bug
from difftest.campaign.ledger import Ledger
from difftest.campaign.plan import plan_of
from difftest.campaign.schedule import OVERTIME_SECONDS, Examine, Replay, Schedule, Task, TryCases
from difftest.campaign.settings import Bounds, Settings, Shard
from difftest.campaign.tasks import Halt, Report, halting, try_cases
from difftest.findings.bug_report import documented
from difftest.findings.finding import Finding
from difftest.findings.folder import CampaignFolder
from difftest.findings.replay import can_replay
from difftest.findings.rules import Rule
from difftest.findings.tally import Tally
from difftest.model.verdicts import Agreement

_POLL_SECONDS = 0.2
_SUMMARY_SECONDS = 3.0
_ATTEMPTS = 2  # of a task whose worker is lost
_UNFINISHED = "The run has not finished: it is still going, or it was killed. The same --out resumes it."


class Campaign:
    def __init__(
        self,
        settings: Settings,
        bounds: Bounds,
        shard: Shard,
        folder: CampaignFolder,
        jobs: int,
        known: Sequence[KnownBug] = (),
        rules: Sequence[Rule] = (),
        guide: Guide | None = None,
    ) -> None:
        self.settings, self.bounds, self.folder, self.jobs = settings, bounds, folder, jobs
        self.stopped_by = ""  # a signal handler may set it
        self.tally = Tally()  # of this run alone
        self.ledger = Ledger(folder, rules)
        self.cases = CaseQueue(folder.progress, settings.seed, shard, bounds.cases)
        replays = [
            *(Replay(folder.findings[name], name) for name in self.ledger.unproven),
            *map(Replay, known),
        ]
        self.schedule = Schedule(bounds, self.cases, replays, jobs, aims=settings.names_passes)
        self._guide = guide
        self._seconds_before = folder.progress.seconds
        self._running: dict[Future[Report], Task] = {}
        self._failures: Counter[str] = Counter()  # of workers, by task

    def run(self, executor: Executor, on_progress: Callable[["Campaign"], None]) -> None:
        self.folder.progress.gaps = [_UNFINISHED]
        self.folder.progress.merged_from = []
        summarised, diverged_before = -math.inf, 0
        try:
            while not self._is_over():
                # After a divergence at once, or a resumed run would meet it again and count it twice.
                diverged = self.tally.verdicts[Agreement.DIVERGE]
                if self.schedule.elapsed - summarised >= _SUMMARY_SECONDS or diverged != diverged_before:
                    summarised, diverged_before = self.schedule.elapsed, diverged
                    self._write_summary()
                while len(self._running) < self.jobs and (task := self._next_task()):
                    self._running[self._submit(executor, task)] = task
                if not self._running:
                    break
                for future in wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    self._collect(future, self._running.pop(future))
                on_progress(self)
        finally:
            executor.shutdown(cancel_futures=True)
        self.folder.progress.gaps = self._gaps()
        self._write_summary()

    def _is_over(self) -> bool:
        has_enough = self.bounds.findings is not None and len(self.ledger.news) >= self.bounds.findings
        return (
            bool(self.stopped_by)
            or has_enough
            or time.time() >= self.schedule.end(self.ledger.is_sure_to_fail)
        )

    def _next_task(self) -> Task | None:
        oracles, transforms = self.settings.oracles, self.settings.transforms
        # An earlier run's suspect may name a command that this one was not given.
        suspects = {
            name: it for name, it in self.folder.suspects.items() if can_replay(it, oracles, transforms)
        }
        return self.schedule.next(
            self._running.values(), suspects, self.tally.cases, self.ledger.is_sure_to_fail
        )

    def _submit(self, executor: Executor, task: Task) -> Future[Report]:
        settings, deadline = self.settings, self.schedule.deadline(task, self.ledger.is_sure_to_fail)
        if isinstance(task, Replay):
            return executor.submit(halting, replay_known_bug, task.bug, settings, deadline)
        if isinstance(task, Examine):
            suspect = self.folder.suspects[task.name]
            costly = self.schedule.costly(bugs := self.ledger.bugs, self.ledger.replayed)
            return executor.submit(halting, examine, suspect, settings, bugs, deadline, costly)
        avoidances = self.schedule.avoidances(self.ledger.bugs, self.ledger.replayed)
        batch = settings, task.indices, avoidances, deadline, self.schedule.aim
        return executor.submit(
            halting, self._guide.task(*batch) if self._guide else partial(try_cases, *batch)
        )

    def _collect(self, future: Future[Report], task: Task) -> None:
        if error := CancelledError("the task was cancelled") if future.cancelled() else future.exception():
            self._recover(task, error)
            return
        report = future.result()
        if isinstance(report, Halt):
            self.stopped_by = f"An error ({report.reason})"
        elif isinstance(task, Replay) and isinstance(report, KnownBugReplay):
            self.ledger.note_replay(report, task)
            self._add_suspects(report.suspects)
        elif isinstance(task, Examine) and isinstance(report, Examination):
            ir, bug = self.folder.suspects[task.name].ir, self.ledger.note_examination(report, task.name)
            self.schedule.note_examination(report.tally.milliseconds["reducing"], bug, ir, report.features)
        elif isinstance(task, TryCases):
            if self._guide:
                self._guide.collect(report, self._seconds_before + self.schedule.elapsed)
            self.schedule.learn(report.aim)
            self._add_suspects(report.findings)
            self.cases.give_back(task.indices, report.tally.cases)
        self._count(report.tally)

    def _count(self, tally: Tally) -> None:
        self.tally.add(tally)
        self.folder.tally.add(tally)

    def _add_suspects(self, suspects: Sequence[Finding]) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        seconds = round(self._seconds_before + self.schedule.elapsed, 1)
        for suspect in suspects:
            self.folder.add_suspect(replace(suspect, found_at=now, campaign_seconds=seconds))

    def _recover(self, task: Task, error: BaseException) -> None:
        name = self._describe(task)
        self._failures[name] += 1
        if self._failures[name] < _ATTEMPTS:
            self.schedule.waiting.append(task)
        elif isinstance(task, TryCases) and len(task.indices) > 1:
            self.schedule.waiting += [TryCases([index]) for index in task.indices]
        else:
            self._count(Tally(fault_count=1, faults=[f"{name}\n{error}"]))
            if isinstance(task, Examine):
                unreduced = Examination(findings=[documented(self.folder.suspects[task.name])])
                self.ledger.note_examination(unreduced, task.name)
            elif isinstance(task, TryCases):
                self.cases.give_back(task.indices, 1)

    def _describe(self, task: Task) -> str:
        if isinstance(task, Replay):
            return f"known bug {task.bug.id if isinstance(task.bug, Finding) else task.bug.name}"
        if isinstance(task, Examine):
            return f"suspect {task.name}"
        first, *others = task.indices
        return f"seed {self.settings.seed}, case {first}" + "".join(f" to {last}" for last in others[-1:])

    def _gaps(self) -> list[str]:
        """Why this run is no pass, whatever it found."""
        gaps, tasks = [], [*self._running.values(), *self.schedule.waiting]
        replays = sum(isinstance(task, Replay) for task in tasks)
        if self.stopped_by:
            seconds = f"{self.schedule.elapsed:.0f}s"
            gaps.append(f"{self.stopped_by} stopped the run after {seconds}. The same --out resumes it.")
        elif replays and self.schedule.waiting and not self.folder.has_failures:
            gaps.append(
                f"The time ran out with {replays:,} known bugs still to replay, so no case was tried."
                " Allow more --time."
            )
        elif tasks and not self.folder.has_failures:
            gaps.append(
                f"A tool may be hanging: {self._describe(tasks[0])} was still running"
                f" {OVERTIME_SECONDS:.0f}s after the time ran out. The same --out runs it again."
            )
        plan = plan_of(self.settings)
        return (
            gaps
            + self.tally.gaps(plan.named_routes())
            + self.tally.idle_passes(plan.routes_with_named_passes())
        )

    def _write_summary(self) -> None:
        self.folder.progress.seconds = round(self._seconds_before + self.schedule.elapsed, 2)
        self.folder.write_summary()
