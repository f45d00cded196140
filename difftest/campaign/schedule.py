"""What a campaign does next, and until when. Every figure that decides it is here.

Known bugs are replayed first. After that a free worker examines a suspect if one waits, and else tries cases.
"""

import math
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate

from difftest.campaign.aim import Aim
from difftest.campaign.case_queue import CaseQueue
from difftest.campaign.examination import Bugs
from difftest.campaign.known import KnownBug
from difftest.campaign.settings import Bounds
from difftest.campaign.steering import Avoidance, avoidances_of

_BATCH_SECONDS, _LARGEST_BATCH = 0.7, 50
_AVOIDED_SHARE = 0.97  # of the cases that keep clear of a known bug, where the seed must decide every case
# Under a time limit:
_REPLAY_SHARE, _ONE_REPLAY_SECONDS = 0.15, 15.0  # for measuring known bugs that have no recorded trigger
_ONE_REDUCTION_SHARE, _ONE_REDUCTION_SECONDS = 0.25, 15.0  # whichever is more
# While examining takes more than the first share of the time, a bug is costly if its repeats have taken the
# second. So are the next dearest, until the repeats of the rest have taken under the third.
_EXAMINING_SHARE, _ONE_BUG_SHARE, _OTHER_BUGS_SHARE = 0.2, 0.02, 0.04
# One bug may take many forms, each of them new. So a feature whose bugs take more than this share is made
# rarer, by this power of how much more.
_ONE_FEATURE_SHARE, _BRAKING = 0.05, 2
_KNOWN_BUG_MILLISECONDS = 2000  # what a bug of `--known` is taken to have cost before the first case
_FINAL_SHARE, _FINAL_SECONDS = 0.08, 60.0  # no new cases this close to the end, whichever is less
_WRAP_UP_SECONDS = 1.5  # for a reduction to write what it has
OVERTIME_SECONDS = 15.0  # past the end, for as long as the work in hand decides whether the job passes


@dataclass(frozen=True)
class Replay:
    bug: KnownBug
    name: str = ""  # in the campaign's own folder, if it is from there


@dataclass(frozen=True)
class Examine:
    name: str  # of the suspect


@dataclass(frozen=True)
class TryCases:
    indices: Sequence[int]


Task = Replay | Examine | TryCases


class Schedule:
    def __init__(
        self, bounds: Bounds, cases: CaseQueue, replays: Sequence[Replay], jobs: int, *, aims: bool = False
    ) -> None:
        self.waiting: list[Task] = list(reversed(replays))  # and later, tasks to try again
        self.milliseconds: Counter[str] = Counter()  # of examining, by the bug that was met again, or ""
        self._by_feature: Counter[tuple[str, str]] = Counter()  # the same, by IR and feature
        self._cases, self._jobs = cases, jobs
        self._is_adaptive = bounds.cases is None
        self.aim = Aim() if aims and self._is_adaptive else None
        self._seconds = bounds.seconds or math.inf
        self._started = time.time()
        self._end = self._started + self._seconds
        self._last_case_at = self._end - min(_FINAL_SECONDS, _FINAL_SHARE * self._seconds)

    @property
    def elapsed(self) -> float:
        return time.time() - self._started

    def end(self, is_sure_to_fail: bool) -> float:
        """`is_sure_to_fail` says that the job fails, whatever else comes of it."""
        return self._end if is_sure_to_fail else self._end + OVERTIME_SECONDS

    def next(
        self, running: Collection[Task], suspects: Bugs, cases_done: int, is_sure_to_fail: bool
    ) -> Task | None:
        if self.waiting:
            return self.waiting.pop()
        if any(isinstance(task, Replay) for task in running):
            return None  # the known bugs decide which cases are made
        free = [name for name in suspects if Examine(name) not in running]
        if free and time.time() < self.end(is_sure_to_fail) - _WRAP_UP_SECONDS:
            return Examine(min(free, key=lambda name: suspects[name].instructions))
        rate = cases_done / max(self.elapsed * self._jobs, 1.0)
        size = max(1, min(_LARGEST_BATCH, int(rate * _BATCH_SECONDS)))
        indices = self._cases.take(size) if time.time() < self._last_case_at else []
        return TryCases(indices) if indices else None

    def deadline(self, task: Task, is_sure_to_fail: bool) -> float:
        if isinstance(task, Replay):
            return min(time.time() + _ONE_REPLAY_SECONDS, self._started + _REPLAY_SHARE * self._seconds)
        if isinstance(task, Examine):
            allowed = max(_ONE_REDUCTION_SECONDS, _ONE_REDUCTION_SHARE * self._seconds)
            allowed = allowed if is_sure_to_fail else math.inf  # to cut it short would fail the job
            return min(time.time() + allowed, self.end(is_sure_to_fail) - _WRAP_UP_SECONDS)
        return self._last_case_at

    def learn(self, lesson: Aim) -> None:
        if self.aim:
            # A new one, as an executor may still be sending the last to a worker.
            self.aim, known = Aim(), self.aim
            self.aim.add(known)
            self.aim.add(lesson)

    def note_examination(self, milliseconds: int, bug: str, ir: str, features: Collection[str]) -> None:
        """`bug` is the one that was met again, if any. The features of the reduced case share the cost."""
        self.milliseconds[bug] += milliseconds
        self._by_feature.update({(ir, it): milliseconds // len(features) for it in features})

    def avoidances(self, bugs: Bugs, replayed: Collection[str]) -> list[Avoidance]:
        if not self._is_adaptive:
            return avoidances_of((it for name, it in bugs.items() if name in replayed), _AVOIDED_SHARE)
        return (
            avoidances_of(map(bugs.__getitem__, self.costly(bugs, replayed)), 1.0) + self._costly_features()
        )

    def _costly_features(self) -> list[Avoidance]:
        allowed = _ONE_FEATURE_SHARE * self._spent
        return [
            Avoidance.of_feature(*key, 1 - (allowed / cost) ** _BRAKING)
            for key, cost in self._by_feature.items()
            if cost > allowed and self.milliseconds.total() > _EXAMINING_SHARE * self._spent
        ]

    @property
    def _spent(self) -> float:
        """In milliseconds of all workers."""
        return 1000 * self.elapsed * self._jobs

    def costly(self, bugs: Bugs, replayed: Collection[str]) -> list[str]:
        """Cases keep clear of these, and their repeats are not reduced."""
        spent = self._spent
        costs = self.milliseconds + Counter(dict.fromkeys(replayed, _KNOWN_BUG_MILLISECONDS))
        if not self._is_adaptive or costs.total() <= _EXAMINING_SHARE * spent:
            return []
        names = sorted(bugs, key=lambda name: (self.milliseconds[name], name))
        totals = accumulate(self.milliseconds[name] for name in names)
        return [
            name
            for name, total in zip(names, totals, strict=True)
            if costs[name] > _ONE_BUG_SHARE * spent or total > _OTHER_BUGS_SHARE * spent
        ]
