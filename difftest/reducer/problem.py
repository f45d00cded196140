"""The one place that accepts a candidate. It owns the best so far, the order, the cache and the budget."""

import hashlib
import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from difftest.process.commands import kill_running_commands

T = TypeVar("T")
Tag = TypeVar("Tag")
_KILL_AGAIN_SECONDS = 0.05
_FORESEEN = 6


class OutOfBudgetError(Exception):
    pass


@dataclass(frozen=True)
class Budget:
    tests: float = math.inf
    deadline: float = math.inf  # as `time.time` counts


@dataclass(frozen=True)
class Ranking(Generic[T]):
    """Which candidate is smaller: less weight, then shorter content, then smaller bytes."""

    render: Callable[[T], bytes]
    weight: Callable[[T], int]
    is_valid: Callable[[T], bool] = lambda _: True  # an invalid candidate is never tested


class _Rank(NamedTuple):
    weight: int
    length: int
    content: bytes


class Problem(Generic[T]):
    """`is_interesting` gets a candidate and its content. With several `jobs`, it runs in threads.

    `foresee` is told of the next few candidates, not all of which need be tested.
    """

    def __init__(
        self,
        initial: T,
        ranking: Ranking[T],
        is_interesting: Callable[[T, bytes], bool],
        budget: Budget = Budget(),
        jobs: int = 1,
        on_progress: "Callable[[Problem[T]], None]" = lambda _: None,
        foresee: Callable[[list[T]], None] | None = None,
    ) -> None:
        self.best = initial
        self.tests = 0
        self._ranking = ranking
        self._is_interesting = is_interesting
        self._budget = budget
        self._jobs = jobs
        self._on_progress = on_progress
        self._foresee = foresee
        self._best_rank = self._rank(initial)
        self._boring: set[bytes] = set()

    @property
    def content(self) -> bytes:
        return self._best_rank.content

    def accept_first(self, proposals: Iterable[tuple[Tag, T]]) -> Tag | None:
        """Takes the first proposal that is smaller and interesting, and gives its tag.

        The answer is the same for any number of jobs: later ones are only tested ahead of time.
        """
        worth_testing = self._foreseen(self._worth_testing(proposals))
        while batch := list(islice(worth_testing, self._jobs)):
            verdicts = self._test([(candidate, rank.content) for _, candidate, rank in batch])
            winner = next((entry for entry, verdict in zip(batch, verdicts, strict=True) if verdict), None)
            if winner:
                _, self.best, self._best_rank = winner
            self._on_progress(self)
            if winner:
                return winner[0]
        return None

    def _worth_testing(self, proposals: Iterable[tuple[Tag, T]]) -> Iterator[tuple[Tag, T, _Rank]]:
        for tag, candidate in proposals:
            if self.tests >= self._budget.tests or time.time() >= self._budget.deadline:
                raise OutOfBudgetError
            is_heavier = self._ranking.weight(candidate) > self._best_rank.weight
            if is_heavier or not self._ranking.is_valid(candidate):
                continue
            rank = self._rank(candidate)
            if rank < self._best_rank and _digest(rank.content) not in self._boring:
                yield tag, candidate, rank

    def _foreseen(self, entries: Iterator[tuple[Tag, T, _Rank]]) -> Iterator[tuple[Tag, T, _Rank]]:
        while self._foresee and (ahead := list(islice(entries, _FORESEEN))):
            self._foresee([candidate for _, candidate, _ in ahead])
            yield from ahead
        yield from entries

    def _test(self, batch: list[tuple[T, bytes]]) -> list[bool]:
        self.tests += len(batch)
        if len(batch) == 1:
            verdicts = [self._is_interesting(*batch[0])]
        else:
            with ThreadPoolExecutor(len(batch)) as threads:
                tests: list[Future[bool]] = []
                try:
                    tests += (threads.submit(self._is_interesting, *entry) for entry in batch)
                    verdicts = [test.result() for test in tests]
                except KeyboardInterrupt:
                    # Leaving the pool would wait for the commands, and some may only now be starting.
                    while wait(tests, _KILL_AGAIN_SECONDS).not_done:
                        kill_running_commands()
                    raise
        self._boring.update(
            _digest(content) for (_, content), kept in zip(batch, verdicts, strict=True) if not kept
        )
        return verdicts

    def _rank(self, candidate: T) -> _Rank:
        content = self._ranking.render(candidate)
        return _Rank(self._ranking.weight(candidate), len(content), content)


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=16).digest()
