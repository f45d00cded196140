"""The campaign's side of guidance: it knows every job's inputs and branches, and those of earlier nights."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from difftest.campaign.guided.batches import Batch, GuidedReport, Kept, Step, try_batch
from difftest.campaign.guided.branches import Branches, add_branches
from difftest.campaign.settings import Settings
from difftest.campaign.steering import Avoidance
from difftest.campaign.tasks import Report
from difftest.findings.folder import CampaignFolder, campaigns_in
from difftest.findings.guidance import MOST_INPUTS, Guidance, in_turns, read_inputs

_NEW_CASE_EVERY = 4  # while earlier inputs are replayed, so that even a short run tries something new


class Guide:
    """An earlier input stays until it is replayed and reaches nothing new, so stale ones go by themselves."""

    def __init__(self, packages: Sequence[str], folder: CampaignFolder, known: Sequence[Path]) -> None:
        self._packages = tuple(packages)
        self._folder = folder
        others = [read_inputs(campaign) for path in known for campaign in campaigns_in(path)]
        self._earlier = dict.fromkeys(in_turns([folder.guidance.inputs, *others]))
        self._to_replay = deque(self._earlier)
        self._steps = self._replayed = 0
        self._kept: dict[bytes, Kept] = {}
        self._claimed: set[int] = set()
        self._branches: Branches = {}
        self._update_folder()

    def task(
        self, settings: Settings, indices: Sequence[int], avoidances: Sequence[Avoidance], deadline: float
    ) -> Callable[[], Report]:
        steps = [Step(index, self._next_replay()) for index in indices]
        kept = list(self._kept.values())
        return partial(try_batch, Batch(settings, self._packages, steps, avoidances, deadline, kept))

    def _next_replay(self) -> bytes | None:
        self._steps += 1
        return self._to_replay.popleft() if self._to_replay and self._steps % _NEW_CASE_EVERY else None

    def collect(self, report: Report) -> None:
        if not isinstance(report, GuidedReport):
            return
        for kept in report.kept:
            if not kept.branches <= self._claimed:  # another job may have been quicker
                self._kept[kept.data] = kept
                self._claimed |= kept.branches
        for data in report.replayed:
            if data not in self._kept:
                del self._earlier[data]
        self._replayed += len(report.replayed)
        add_branches(self._branches, report.branches)
        self._update_folder()

    def _update_folder(self) -> None:
        """The latest inputs go first: they were the hardest to find, and they make early ones needless."""
        found = [data for data in reversed(self._kept) if data not in self._earlier]
        counts = {name: len(numbers) for name, numbers in self._branches.items()}
        self._folder.guidance = Guidance([*found, *self._earlier][:MOST_INPUTS], self._replayed, counts)
