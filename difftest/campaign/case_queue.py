"""The indices of the cases that a run is yet to try. None is lost, however the run ends."""

import sys
from collections.abc import Sequence
from itertools import islice

from difftest.campaign.settings import Shard
from difftest.findings.folder import Progress


class CaseQueue:
    def __init__(self, progress: Progress, seed: int, shard: Shard, count: int | None) -> None:
        self._progress, self._key = progress, f"{seed} {shard}"
        self._frontier = first = progress.next_index.get(self._key, 0)  # past every case that was handed out
        self._tried_ahead = set(progress.tried_ahead.get(self._key, ()))
        self._stop = sys.maxsize if count is None else first + count
        self.planned = None if count is None else len(shard.indices(first, self._stop))
        untried = (index for index in shard.indices(first, sys.maxsize) if index not in self._tried_ahead)
        self._fresh = islice(untried, self.planned)
        self._returned: list[int] = []
        self._unfinished: set[int] = set()
        self._record()

    def take(self, count: int) -> list[int]:
        again, self._returned = self._returned[:count], self._returned[count:]
        fresh = list(islice(self._fresh, count - len(again)))
        self._unfinished.update(fresh)
        self._frontier = max([self._frontier, *(index + 1 for index in fresh)])
        if len(again) + len(fresh) < count:
            self._frontier = max(self._frontier, self._stop)
        self._record()
        return again + fresh

    def give_back(self, indices: Sequence[int], tried: int) -> None:
        """What `take` gave, of which only the first few may have been tried."""
        self._unfinished.difference_update(indices[:tried])
        self._tried_ahead.update(indices[:tried])
        self._returned = sorted([*self._returned, *indices[tried:]])
        self._record()

    def _record(self) -> None:
        first = self._progress.next_index[self._key] = min(self._unfinished, default=self._frontier)
        self._tried_ahead = {index for index in self._tried_ahead if index >= first}
        self._progress.tried_ahead[self._key] = sorted(self._tried_ahead)
