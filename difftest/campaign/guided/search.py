"""The loop of a fuzzing process: make an input on libFuzzer's turn, try its case, and say what it reached."""

import contextlib
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from difftest.campaign.guided import probes
from difftest.campaign.guided.batches import Batch, GuidedReport, Kept
from difftest.campaign.guided.draws import MOST_BYTES, Recipe, TreeChoices, new_seed
from difftest.campaign.guided.libfuzzer import LibFuzzer
from difftest.campaign.guided.mutation import Anatomy, mutate
from difftest.campaign.plan import Job, plan_of
from difftest.campaign.steering import Avoidance
from difftest.campaign.tasks import try_job
from difftest.generators.profile import DEFAULT_SIZE
from difftest.ir.language import language
from difftest.process.worker import cpu_seconds_used

# Small ones too: a mutation changes one part of a case, and pays for running all the others again.
_MOST_SIZES = (12, 32, 80, DEFAULT_SIZE)
_MOST_CHANGES = 6  # to get a case that differs from its parent's
_PARENTS_REMEMBERED = 256
_SLOW = 4  # times the mean: a parent that takes longer loses turns in proportion
_NAMED_PER_OWN = 3  # inputs kept for the named packages' branches, for each one kept only for ours
_LEAST_SHARE, _MEMORY = 0.15, 0.99


@dataclass(frozen=True)
class _Planned:
    job: Job
    anatomy: Anatomy
    digest: int  # of its case and routes


class _Payoff:
    """Inputs kept per second, lately, by one way of making them."""

    def __init__(self) -> None:
        self._kept, self._seconds = 0.0, 0.0

    def add(self, is_kept: bool, seconds: float) -> None:
        self._kept = _MEMORY * self._kept + is_kept
        self._seconds = _MEMORY * self._seconds + seconds

    @property
    def rate(self) -> float:
        return (self._kept + 1) / (self._seconds + 1)


class Search:
    def __init__(self, first: Batch) -> None:
        self._settings, self._packages = first.settings, first.packages
        self._random = Random(f"{first.settings.seed} {first.steps[0].index}")
        self._fuzzer = LibFuzzer(new_seed(self._random), MOST_BYTES)
        self._avoidances: Sequence[Avoidance] = ()
        self._kept: dict[bytes, Kept] = {}
        self._kept_for_named: Counter[bool] = Counter()
        self._claimed: set[int] = set()  # the branches of the kept inputs
        self._reported: probes.Branches = {}
        self._fresh, self._mutated = _Payoff(), _Payoff()
        self._cases, self._cpu_seconds = 0, 0.0
        self._parent = lru_cache(_PARENTS_REMEMBERED)(self._study)

    def run(self, batch: Batch) -> Iterator[bytes | GuidedReport]:
        """For each step its input, in case this process dies of it, and then its report."""
        self._avoidances = batch.avoidances
        for kept in batch.kept:
            if kept.data not in self._kept:
                self._keep(kept, kept.branches)
        for step in batch.steps_in_time():
            report = GuidedReport()
            report.tally.cases = 1
            try:
                with report.tally.timing("generating"):
                    planned, payoff = self._choose(step.data)
                yield bytes(planned.anatomy.recipe)
                self._try(planned, payoff, step.index, report)
            except Exception:  # as in a blind campaign
                report.tally.count_fault(f"guided case {step.index}\n{traceback.format_exc()}")
            before, self._cpu_seconds = self._cpu_seconds, cpu_seconds_used()
            report.tally.cpu_seconds = self._cpu_seconds - before
            self._cases += 1
            yield report

    def _choose(self, stored: bytes | None) -> tuple[_Planned, _Payoff | None]:
        if stored is not None:
            return self._plan(Recipe.from_bytes(stored)), None
        share = self._fresh.rate / (self._fresh.rate + self._mutated.rate)
        if self._random.random() > min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE) and (it := self._mutant()):
            return it, self._mutated
        return self._plan(Recipe(new_seed(self._random))), self._fresh

    def _mutant(self) -> _Planned | None:
        turn = self._fuzzer.turn
        random, kept = Random(turn.seed), self._kept.get(turn.parent)
        if kept is None or random.random() * kept.seconds * self._cases > _SLOW * self._cpu_seconds:
            return None
        anatomy, digest = self._parent(turn.parent)
        mate = self._parent(turn.mate)[0] if turn.mate in self._kept else None
        for _ in range(_MOST_CHANGES):
            # Through its bytes, which have room for only so many changes.
            planned = self._plan(Recipe.from_bytes(bytes(mutate(anatomy, mate, random))))
            if planned.digest != digest:
                return planned
        return None

    def _study(self, data: bytes) -> tuple[Anatomy, int]:
        planned = self._plan(Recipe.from_bytes(data))
        return planned.anatomy, planned.digest

    def _plan(self, recipe: Recipe) -> _Planned:
        with contextlib.closing(TreeChoices(recipe)) as choices:
            most_size = choices.pick(_MOST_SIZES)
            job = plan_of(self._settings).job_from(choices, choices, self._avoidances, most_size)
        digest = hash((language(job.case.ir).format_case(job.case), job.routes))
        return _Planned(job, Anatomy.of(recipe, choices.seeds), digest)

    def _try(self, planned: _Planned, payoff: _Payoff | None, index: int, report: GuidedReport) -> None:
        probes.take_branches()  # generators use parts of the interpreters
        try_job(planned.job, self._settings.seed, index, report)
        seconds, branches = cpu_seconds_used() - self._cpu_seconds, probes.take_branches()
        for name, numbers in branches.items():
            report.branches[name] = numbers - self._reported.setdefault(name, set())
            self._reported[name] |= numbers
        reached = frozenset().union(*branches.values())
        new = reached - self._claimed
        is_for_named = any(not new.isdisjoint(branches[name]) for name in self._packages)
        data = bytes(planned.anatomy.recipe)
        # The mutants of a case that diverges would mostly show its bug again.
        if new and not report.findings and (is_for_named or self._has_room_for_ours()):
            report.kept.append(Kept(data, new, is_for_named, seconds))
            self._keep(report.kept[0], reached)
        else:
            self._fuzzer.answer(data, reached - new)
        if payoff:
            payoff.add(bool(report.kept), seconds)

    def _has_room_for_ours(self) -> bool:
        """Our interpreters have thousands of branches, which must not drown those of a named package."""
        counts = self._kept_for_named
        return not counts[True] or counts[False] * _NAMED_PER_OWN < counts[True]

    def _keep(self, kept: Kept, reached: frozenset[int]) -> None:
        self._kept[kept.data] = kept
        self._kept_for_named[kept.is_for_named] += 1
        self._claimed |= reached
        self._fuzzer.answer(kept.data, reached)
