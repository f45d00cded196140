"""What a campaign counts. Tallies add up, across batches, resumed runs and shards."""

import contextlib
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from difftest.findings.records import as_document
from difftest.ir.language import IR_NAMES, language
from difftest.model.verdicts import Agreement
from difftest.routes.sufficiency import Comparisons

_FAULTS_KEPT = 5
_FEWEST_TO_JUDGE = 10  # a route that was only sampled may have missed a few cases by chance


@dataclass
class Tally:
    cases: int = 0
    cpu_seconds: float = 0.0
    verdicts: Counter[str] = field(default_factory=Counter)  # one per case and route
    inconclusive: Counter[str] = field(default_factory=Counter)  # by reason
    # The next are by route, or by IR, and then by name.
    routes: dict[str, Counter[str]] = field(default_factory=dict)  # verdicts
    comparisons: dict[str, Comparisons] = field(default_factory=dict)
    instructions: dict[str, Counter[str]] = field(default_factory=dict)  # "generated" and "executed"
    operators_generated: dict[str, Counter[str]] = field(default_factory=dict)  # in how many cases
    operators_executed: dict[str, Counter[str]] = field(default_factory=dict)
    # "calls" that only builds ran, those of them that the reference "judged", and the cases that "diverged"
    screened: Counter[str] = field(default_factory=Counter)
    milliseconds: Counter[str] = field(default_factory=Counter)  # of workers' wall time, by activity
    fault_count: int = 0  # cases on which difftest itself failed
    faults: list[str] = field(default_factory=list)  # the first few, as tracebacks

    def __post_init__(self) -> None:
        for route, verdicts in self.routes.items():  # a summary may have only these
            tried, missed = verdicts.total(), verdicts[Agreement.INCONCLUSIVE]
            self.comparisons.setdefault(
                route, Comparisons(tried, tried - missed, verdicts[Agreement.DIVERGE])
            )

    def add(self, other: "Tally") -> None:
        for name in (it.name for it in fields(self)):
            ours, theirs = getattr(self, name), getattr(other, name)
            if isinstance(ours, Counter):
                ours.update(theirs)
            elif isinstance(ours, dict):
                for key, counts in theirs.items():
                    ours[key] = ours[key] if key in ours else type(counts)()
                    ours[key].update(counts)
            else:
                setattr(self, name, ours + theirs)
        del self.faults[_FAULTS_KEPT:]

    def count_fault(self, description: str) -> None:
        self.add(Tally(fault_count=1, faults=[description]))

    @contextlib.contextmanager
    def timing(self, activity: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.milliseconds[activity] += round(1000 * (time.perf_counter() - started))

    def gaps(self, named: Mapping[str, Collection[str]]) -> list[str]:
        """Where too little was tested. `named` has the routes of each tool that the user asked for."""
        counts = self.comparisons
        if not any(it.compared for it in counts.values()):
            reasons = (f"; the commonest obstacle is {it}" for it, _ in self.inconclusive.most_common(1))
            return [f"Nothing could be compared{''.join(reasons)}."]

        def gaps_in(groups: Mapping[str, Collection[str]]) -> dict[str, str]:
            totals = {
                name: Comparisons.total(counts[it] for it in routes if it in counts)
                for name, routes in groups.items()
            }
            gaps = {name: it.gap(name, "cases", needs_agreement=True) for name, it in totals.items()}
            return {name: gap for name, gap in gaps.items() if gap}

        of_routes = gaps_in({route: [route] for route, it in counts.items() if it.tried >= _FEWEST_TO_JUDGE})
        of_tools = gaps_in(
            {name: routes for name, routes in named.items() if of_routes.keys().isdisjoint(routes)}
        )
        return [*(of_routes | of_tools or gaps_in({"All routes": counts})).values()]

    def idle_passes(self, routes: Collection[str]) -> list[str]:
        """A gap for each of these routes whose passes left every case alone."""
        counts = {route: it for route, it in self.comparisons.items() if route in routes}
        return [
            f"{route}: the passes changed none of {it.tried:,} cases, so they were not tested."
            for route, it in counts.items()
            if it.changed == 0 and not it.diverged and it.tried >= _FEWEST_TO_JUDGE
        ]

    def record(self) -> dict[str, Any]:
        return as_document(self) | {
            "cpu_seconds": round(self.cpu_seconds, 2),
            "verdicts": {agreement.value: self.verdicts[agreement] for agreement in Agreement},
            "inconclusive": dict(self.inconclusive.most_common()),
            "operator_coverage": self.coverage_by_ir(),
        }

    def coverage_by_ir(self) -> dict[str, dict[str, int]]:
        return {ir: self._operator_coverage(ir) for ir in IR_NAMES if ir in self.operators_generated}

    def _operator_coverage(self, ir: str) -> dict[str, int]:
        known = language(ir).generated_operators
        return {
            "known": len(known),
            "generated": len(known & self.operators_generated.get(ir, {}).keys()),
            "executed": len(known & self.operators_executed.get(ir, {}).keys()),
        }
