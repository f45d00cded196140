"""The loop of a fuzzing process: make an input on libFuzzer's turn, try its case, and say what it reached."""

import contextlib
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from difftest.campaign.guided import probes
from difftest.campaign.guided.batches import Batch, GuidedReport, Kept, Step
from difftest.campaign.guided.draws import Recipe, TreeChoices, new_seed
from difftest.campaign.guided.mutation import Anatomy, mutate
from difftest.campaign.guided.parents import Parents
from difftest.campaign.plan import Job, plan_of
from difftest.campaign.steering import Avoidance
from difftest.campaign.tasks import try_job
from difftest.generators.profile import DEFAULT_SIZE
from difftest.ir.language import language
from difftest.process.worker import cpu_seconds_used

# Small ones too: a mutation changes one part of a case, and pays for running all the others again.
_MOST_SIZES = (12, 32, 80, DEFAULT_SIZE)
_ATTEMPTS = 3  # to get a case that differs from its parent's
_PARENTS_REMEMBERED = 256
_LEAST_SHARE = 0.15  # of the cases, for fresh ones and for mutants alike
_MEMORY = 0.99  # the weight in a payoff of each earlier case, against the next


@dataclass(frozen=True)
class _Planned:
    job: Job
    anatomy: Anatomy
    digest: int  # of its case and routes


class _Payoff:
    """Inputs kept per second, lately, by one way of making them."""

    def __init__(self, hope: float) -> None:
        self._hope = hope  # what counts once nothing is kept any more
        self._kept, self._seconds = 0.0, 0.0

    def add(self, is_kept: bool, seconds: float) -> None:
        self._kept = _MEMORY * self._kept + is_kept
        self._seconds = _MEMORY * self._seconds + seconds

    @property
    def rate(self) -> float:
        return (self._kept + self._hope) / (self._seconds + 1)


class Search:
    def __init__(self, first: Batch) -> None:
        self._settings, self._packages = first.settings, first.packages
        self._random = Random(f"{first.settings.seed} {first.steps[0].index}")
        self._parents = Parents(new_seed(self._random))
        self._avoidances: Sequence[Avoidance] = ()
        self._reported: probes.Branches = {}
        self._fresh, self._mutated = _Payoff(hope=1), _Payoff(hope=2)
        self._cases, self._cpu_seconds = 0, 0.0
        self._studied = lru_cache(_PARENTS_REMEMBERED)(self._study)

    def run(self, batch: Batch) -> Iterator[Step | GuidedReport]:
        """Each step with its input, in case this process dies of it, and then its report."""
        self._avoidances = batch.avoidances
        for kept in batch.kept:
            if kept.data not in self._parents:
                self._parents.keep(kept, kept.branches)
        for step in batch.steps_in_time():
            report = GuidedReport()
            report.tally.cases = 1
            try:
                with report.tally.timing("generating"):
                    planned, payoff = self._choose(step.data)
                step = Step(step.index, bytes(planned.anatomy.recipe))
                yield step
                self._try(planned, payoff, step.index, report)
            except Exception:  # as in a blind campaign
                report.tally.count_fault(f"{step}\n{traceback.format_exc()}")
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
        turn = self._parents.next_turn(self._cpu_seconds / max(self._cases, 1))
        if turn is None:
            return None
        random = Random(turn.seed)
        anatomy, digest = self._studied(turn.parent)
        mate = self._studied(turn.mate)[0] if turn.mate in self._parents else None
        for _ in range(_ATTEMPTS):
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
        new = reached - self._parents.claimed
        is_for_named = any(not new.isdisjoint(branches[name]) for name in self._packages)
        data = bytes(planned.anatomy.recipe)
        # The mutants of a case that diverges would mostly show its bug again.
        if new and not report.findings and (is_for_named or self._parents.has_room_for_ours()):
            report.kept.append(Kept(data, new, is_for_named, seconds))
            self._parents.keep(report.kept[0], reached)
        else:
            self._parents.note(data, reached)
        if payoff:
            payoff.add(bool(report.kept), seconds)
