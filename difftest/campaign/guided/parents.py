"""The inputs that a fuzzing process varies: which to keep, and whose turn it is."""

from collections import Counter

from difftest.campaign.guided.batches import Kept
from difftest.campaign.guided.draws import MOST_BYTES
from difftest.campaign.guided.libfuzzer import LibFuzzer, Turn

_NAMED_PER_OWN = 3  # inputs kept for the named packages' branches, for each one kept only for ours
_PROPOSALS = 6


class Parents:
    """libFuzzer holds the same inputs, and sees only their branches, so it keeps no others."""

    def __init__(self, seed: int) -> None:
        self.claimed: set[int] = set()  # the branches of the kept inputs
        self._fuzzer = LibFuzzer(seed, MOST_BYTES)
        self._kept: dict[bytes, Kept] = {}
        self._kept_for_named: Counter[bool] = Counter()
        self._hits: Counter[int] = Counter()  # by branch, how many cases reached it
        self._turns: Counter[bytes] = Counter()

    def __contains__(self, data: object) -> bool:
        return data in self._kept

    def has_room_for_ours(self) -> bool:
        """Our interpreters have thousands of branches, which must not drown those of a named package."""
        counts = self._kept_for_named
        return not counts[True] or counts[False] * _NAMED_PER_OWN < counts[True]

    def keep(self, kept: Kept, reached: frozenset[int]) -> None:
        self._kept[kept.data] = kept
        self._kept_for_named[kept.is_for_named] += 1
        self.claimed |= reached
        self.note(kept.data, reached)

    def note(self, data: bytes, reached: frozenset[int]) -> None:
        self._hits.update(reached)
        self._fuzzer.answer(data, reached & self.claimed)

    def next_turn(self, usual_seconds: float) -> Turn | None:
        """The least explored of a few that libFuzzer proposes.

        Its schedule takes thousands of runs to tell inputs apart, and it gets tens in a second.
        """
        turns = [self._fuzzer.turn, *(self._fuzzer.skip() for _ in range(_PROPOSALS - 1))]
        known = (turn for turn in turns if turn.parent in self._kept)
        best = min(known, key=lambda turn: self._effort(self._kept[turn.parent], usual_seconds), default=None)
        if best:
            self._turns[best.parent] += 1
        return best

    def _effort(self, kept: Kept, usual_seconds: float) -> float:
        """About how much time has gone into its rarest branch."""
        cases = self._turns[kept.data] + min(self._hits[branch] for branch in kept.branches)
        return cases * max(kept.seconds, usual_seconds) * (1 if kept.is_for_named else _NAMED_PER_OWN)
