"""The suspects that wait to be reduced: which goes next, and which need not be reduced at all."""

import functools
from collections import Counter
from collections.abc import Collection

from difftest.campaign.findings import Finding
from difftest.campaign.folder import CampaignFolder
from difftest.campaign.replay import can_replay
from difftest.campaign.settings import Settings
from difftest.campaign.steering import Expenses
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.verdicts import Failure
from difftest.routes.specs import OracleSpec

_MOST_SUSPECTS_PER_JOB = 20
_REDUCING_SHARE = 1 / 3  # of the time; past it, suspects that resemble a finding wait
# What a repeat is charged that is not reduced: if its site names it, and if it is only taken for one.
_LOST_CASE_SECONDS, _REDUCTION_SECONDS = 0.2, 2.0


class Backlog:
    """Under a time limit it puts the suspects that may be old bugs last. Otherwise it reduces every one."""

    def __init__(self, folder: CampaignFolder, settings: Settings, *, is_timed: bool) -> None:
        self.expenses = Expenses()
        self._folder = folder
        self._is_timed = is_timed
        # An earlier run's, whose command this one was not given.
        self._out_of_reach = {name for name, it in folder.suspects.items() if not can_replay(it, settings)}

    def is_full(self, jobs: int) -> bool:
        return len(self._folder.suspects) - len(self._out_of_reach) > _MOST_SUSPECTS_PER_JOB * jobs

    def add(self, suspect: Finding) -> None:
        if name := self._same_site(suspect):
            self._count(name, suspect)
        else:
            self._folder.add_suspect(suspect)

    def settle(self, jobs: int, busy: Collection[str] = ()) -> None:
        """Counts those that a crash site names, and if time and room are short, the likeliest repeats."""
        for name, suspect in reversed(self._in_order(busy)):
            bug = self._same_site(suspect)
            if bug is None and self._is_timed and self.is_full(jobs):
                bug = self._lookalike(suspect)
            if bug:
                self._count(bug, suspect)
                self._folder.remove_suspect(name)

    def next(self, jobs: int, busy: Collection[str], *, shares_time: bool) -> str | None:
        """`shares_time` says that a worker could try new cases instead."""
        spent = self._folder.tally.milliseconds
        is_sparing = self._is_timed and shares_time
        is_over_share = is_sparing and spent["reducing"] > _REDUCING_SHARE * spent.total()
        # Suspects of one group may all be one bug, which the first to be reduced will explain.
        started = Counter(self._folder.suspects[name].group for name in busy)
        most_of_a_group = max(1, jobs // 2) if is_sparing else jobs
        for name, suspect in self._in_order(busy):
            is_crowded = started[suspect.group] >= (1 if suspect.site else most_of_a_group)
            if not is_crowded and not (is_over_share and self._lookalike(suspect)):
                return name
        return None

    def _in_order(self, busy: Collection[str]) -> list[tuple[str, Finding]]:
        """The unfamiliar, smallest first. Then the rest as they came, so that each bug pays for its own."""

        def rank(suspect: Finding) -> tuple[bool, int]:
            return (True, suspect.index) if self._lookalike(suspect) else (False, suspect.instructions)

        waiting = (
            (name, suspect)
            for name, suspect in self._folder.suspects.items()
            if name not in busy and name not in self._out_of_reach
        )
        return sorted(waiting, key=lambda item: rank(item[1]))

    def _same_site(self, suspect: Finding) -> str | None:
        return self._lookalike(suspect) if suspect.site else None

    def _lookalike(self, suspect: Finding) -> str | None:
        """The commonest finding whose site it has, or else whose operators, options and trap."""
        findings = self._folder.findings
        alike = (
            name
            for name, finding in findings.items()
            if finding.is_reduced
            and finding.explains(suspect)
            and (suspect.site or _fails_as(suspect, finding))
        )
        return max(alike, key=lambda name: findings[name].count, default=None)

    def _count(self, name: str, suspect: Finding) -> None:
        self._folder.count_again(name, suspect)
        seconds = _LOST_CASE_SECONDS if suspect.site else _REDUCTION_SECONDS
        self.expenses.charge(name, FUZZ_LIMITS.engine_seconds if suspect.kind == Failure.HANG else seconds)


def _fails_as(suspect: Finding, finding: Finding) -> bool:
    traps = {it.observed if it.observed.startswith("trap(") else "" for it in (suspect, finding)}
    return len(traps) == 1 and _options_in(finding.route.oracle) <= _options_in(suspect.route.oracle)


@functools.lru_cache(maxsize=1024)
def _options_in(spec: str) -> frozenset[str]:
    """Names only, since the reducer may have made a value simpler."""
    return frozenset(key for key, _ in OracleSpec.parse(spec, check=False).settings)
