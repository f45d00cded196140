"""The driver of a fuzzing process: make an input, try its case, and tell libFuzzer what it reached."""

import contextlib
import signal
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from random import Random

from difftest.campaign.guided.batches import Batch, GuidedReport, Kept, Step
from difftest.campaign.guided.branches import Branches, Tracer
from difftest.campaign.guided.inputs import MOST_BYTES, InputChoices, fresh_input, varied_input
from difftest.campaign.guided.libfuzzer import LibFuzzer
from difftest.campaign.guided.workers import trace_workers
from difftest.campaign.plan import plan_of
from difftest.campaign.tasks import try_case
from difftest.generators.profile import DEFAULT_SIZE
from difftest.process.worker import cpu_seconds_used

_OUR_PACKAGES = (
    "difftest.lowerings",
    "difftest.ir.numerics",
    "difftest.ir.machine",
    "difftest.ir.wasm.interpreter",
    "difftest.ir.wasm.meanings",
    "difftest.ir.llvm.interpreter",
    "difftest.ir.dialect.interpreter",
    "difftest.ir.dialect.dialects",
)
# Small ones too: a variation changes one part of a case, and pays for running all the others again.
_MOST_SIZES = (12, 32, 80, DEFAULT_SIZE)
_FRESH_SHARE = 0.4
_PROPOSALS = 6


class Search:
    def __init__(self, first: Batch) -> None:
        self._random = Random(f"{first.settings.seed} {first.steps[0].index}")
        self._fuzzer = LibFuzzer(self._random.getrandbits(30), MOST_BYTES)
        packages = {name: name for name in first.packages} or dict.fromkeys(_OUR_PACKAGES, "difftest")
        self._tracer = Tracer(packages)
        self._reached: Branches = {name: set() for name in packages.values()}  # by the latest case
        self._kept: dict[bytes, Kept] = {}
        self._claimed: set[int] = set()  # the branches of the kept inputs
        self._hits: Counter[int] = Counter()  # by branch, how many cases reached it
        self._variations: Counter[bytes] = Counter()
        self._cpu_seconds = 0.0
        if first.packages:
            trace_workers(first.packages, self._reached)

    def run(self, batch: Batch) -> Iterator[Step | GuidedReport]:
        """Each step with its input, in case this process dies of it, and then its report."""
        for kept in batch.kept:
            if kept.data not in self._kept:
                self._keep(kept)
                self._fuzzer.answer(kept.data, kept.branches)
        for planned in batch.steps_in_time():
            data = self._next_input() if planned.data is None else planned.data
            yield (step := Step(planned.index, data))
            report = GuidedReport()
            report.tally.cases = 1
            try:
                self._try(batch, step.index, data, report)
            except Exception:  # as in a blind campaign
                report.tally.count_fault(f"{step}\n{traceback.format_exc()}")
            before, self._cpu_seconds = self._cpu_seconds, cpu_seconds_used()
            report.tally.cpu_seconds = self._cpu_seconds - before
            yield report

    def _next_input(self) -> bytes:
        """libFuzzer's schedule takes thousands of runs to tell inputs apart, so it only proposes."""
        proposed = filter(None, (self._kept.get(self._fuzzer.propose()) for _ in range(_PROPOSALS)))
        parent = min(proposed, key=self._effort, default=None)
        if parent is None or self._random.random() < _FRESH_SHARE:
            return fresh_input(self._random)
        self._variations[parent.data] += 1
        return varied_input(parent.data, parent.draws, self._random)

    def _effort(self, kept: Kept) -> int:
        """About how many cases have gone into its rarest branch."""
        return self._variations[kept.data] + min(self._hits[branch] for branch in kept.branches)

    def _try(self, batch: Batch, index: int, data: bytes, report: GuidedReport) -> None:
        choices = InputChoices(data)
        with report.tally.timing("generating"):
            most_size = choices.pick(_MOST_SIZES)
            planned = plan_of(batch.settings).case_from(choices, choices, batch.avoidances, most_size)
        for numbers in self._reached.values():
            numbers.clear()
        # Tracing slows all code, and a named package mostly runs only in workers.
        runs_here = any(name.partition(".")[0] in sys.modules for name in self._reached)
        with self._tracer.tracing(self._reached) if runs_here else contextlib.nullcontext():
            try_case(planned, batch.settings.seed, index, report)
        report.branches = {name: numbers - self._claimed for name, numbers in self._reached.items()}
        new = frozenset().union(*report.branches.values())
        if new and not report.findings:  # the variations of a case that diverges would mostly show its bug
            report.kept.append(Kept(data, new, choices.draws))
            self._keep(report.kept[0])
        reached = frozenset().union(*self._reached.values())
        self._hits.update(reached)
        # libFuzzer sees only the branches of the kept inputs, so it keeps no others.
        self._fuzzer.answer(data, reached & self._claimed)

    def _keep(self, kept: Kept) -> None:
        self._kept[kept.data] = kept
        self._claimed |= kept.branches


_search: Search | None = None


def run(batch: Batch) -> Iterator[object]:
    global _search
    # Unwinding, unlike the default action, stops the commands that a case has started.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    _search = _search or Search(batch)
    yield from _search.run(batch)
