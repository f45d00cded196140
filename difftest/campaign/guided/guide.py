"""The campaign's side of guidance: it knows what every job has reached, and the inputs of earlier nights."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from difftest.campaign.aim import Aim
from difftest.campaign.guided.batches import GuidedReport, Tried, try_inputs
from difftest.campaign.guided.blocks import read_map
from difftest.campaign.guided.branches import Branches
from difftest.campaign.guided.inputs import Variation
from difftest.campaign.guided.search import Search
from difftest.campaign.guided.sensors import Sensors
from difftest.campaign.settings import Settings
from difftest.campaign.steering import Avoidance
from difftest.campaign.tasks import Report
from difftest.findings.folder import CampaignFolder, campaigns_in
from difftest.findings.guidance import MOST_INPUTS, Guidance, in_turns, read_inputs
from difftest.findings.reach import Reach, read_reach

# A few other draws can pass a narrow condition in Python. In an engine they reach a fifth of what a fresh
# case does for its time, and mutants of the program reach less.
_FOR_PYTHON, _FOR_ENGINES = [Variation.NEARLY_ALL], [Variation.NOTHING, Variation.KIND, Variation.START]
_NEW_CASE_EVERY = 4  # while earlier inputs are replayed, so that even a short run tries something new
_DRAWS_OF_AN_EARLIER_INPUT = 1000  # a guess, which only decides where it is varied


class Guide:
    """An earlier input stays until it is replayed and reaches nothing new, so stale ones go by themselves.

    It is not replayed on the very build that it ran on: the run goes on from what was reached there.
    """

    def __init__(self, sensors: Sensors, folder: CampaignFolder, known: Sequence[Path], seed: object) -> None:
        variations = _FOR_PYTHON if sensors.packages else _FOR_ENGINES
        self._sensors, self._folder, self._search = sensors, folder, Search(seed, variations)
        self._reach = {it.name: Reach.of_nothing(read_map(it.map_path).runs) for it in sensors.libraries}
        self._branches: Branches = {name: set() for name in sensors.packages}
        campaigns = [folder.path, *(campaign for path in known for campaign in campaigns_in(path))]
        inputs = {campaign: read_inputs(campaign) for campaign in campaigns}
        self._kept = dict.fromkeys(reversed(in_turns(inputs.values())))  # the latest last
        covered = {data for campaign, own in inputs.items() if self._took_over(campaign) for data in own}
        self._to_replay = deque(data for data in reversed(self._kept) if data not in covered)
        self._replaying, self._steps, self._replayed = set[bytes](), 0, 0
        for data in filter(covered.__contains__, self._kept):
            self._search.keep(data, _DRAWS_OF_AN_EARLIER_INPUT, 1, 0)
        self._update_folder()

    def _took_over(self, campaign: Path) -> bool:
        theirs = read_reach(campaign)
        same = [name for name, it in self._reach.items() if name in theirs and theirs[name].runs == it.runs]
        for name in same:
            self._reach[name].add(theirs[name], is_resumed=campaign == self._folder.path)
        return bool(same) and len(same) == len(self._reach)

    def task(
        self,
        settings: Settings,
        indices: Sequence[int],
        avoidances: Sequence[Avoidance],
        deadline: float,
        aim: Aim | None,
    ) -> Callable[[], Report]:
        inputs = {index: self._next_input() for index in indices}
        return partial(try_inputs, settings, inputs, avoidances, deadline, aim, self._sensors)

    def _next_input(self) -> bytes:
        self._steps += 1
        if not self._to_replay or self._steps % _NEW_CASE_EVERY == 0:
            return self._search.next_input()
        self._replaying.add(data := self._to_replay.popleft())
        return data

    def collect(self, report: Report, seconds: float) -> None:
        """`seconds` is the time that the campaign has run, with that before it was resumed."""
        if not isinstance(report, GuidedReport):
            return
        for tried in report.tried:
            self._learn(tried, seconds)
        for data in report.untried:
            self._search.forget(data)
            if data in self._replaying:
                self._to_replay.appendleft(data)
        self._update_folder()

    def _learn(self, tried: Tried, seconds: float) -> None:
        new = 0
        for name, numbers in tried.reached.items():
            if name in self._reach:
                new += self._reach[name].mark(numbers, seconds)
            else:
                new += len(numbers - self._branches[name])
                self._branches[name] |= numbers
        self._search.learn(tried.data, new, tried.cpu_seconds)
        if tried.data in self._replaying:
            self._replaying.remove(tried.data)
            self._replayed += 1
            self._kept.pop(tried.data, None)
        if new and not tried.has_diverged:  # the variations of a case that diverges would mostly show its bug
            self._kept[tried.data] = None
            self._search.keep(tried.data, tried.draws, new, tried.cpu_seconds)
        if len(self._kept) > MOST_INPUTS:
            del self._kept[next(iter(self._kept))]

    def _update_folder(self) -> None:
        """The latest inputs go first: they were the hardest to find, and they make early ones needless."""
        counts = {name: len(numbers) for name, numbers in self._branches.items()}
        counts |= {name: it.count for name, it in self._reach.items() if it.count}
        self._folder.guidance = Guidance(list(reversed(self._kept)), self._replayed, counts, self._reach)
