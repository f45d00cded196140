"""What a campaign counts. Tallies add up, across batches, resumed runs and shards."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from difftest.campaign.findings import check_fields
from difftest.ir.language import IR_NAMES, language
from difftest.model.verdicts import Agreement

_FAULTS_KEPT = 5


@dataclass
class Tally:
    cases: int = 0
    cpu_seconds: float = 0.0
    verdicts: Counter[str] = field(default_factory=Counter)  # one per case and route
    inconclusive: Counter[str] = field(default_factory=Counter)  # by reason
    # The next are by route, or by IR, and then by name.
    routes: dict[str, Counter[str]] = field(default_factory=dict)  # verdicts
    instructions: dict[str, Counter[str]] = field(default_factory=dict)  # "generated" and "executed"
    operators_generated: dict[str, Counter[str]] = field(default_factory=dict)  # in how many cases
    operators_executed: dict[str, Counter[str]] = field(default_factory=dict)
    milliseconds: Counter[str] = field(default_factory=Counter)  # of workers' wall time, by activity
    fault_count: int = 0  # cases on which difftest itself failed
    faults: list[str] = field(default_factory=list)  # the first few, as tracebacks

    def add(self, other: "Tally") -> None:
        for name in (it.name for it in fields(self)):
            ours, theirs = getattr(self, name), getattr(other, name)
            if isinstance(ours, Counter):
                ours.update(theirs)
            elif isinstance(ours, dict):
                for key, counts in theirs.items():
                    ours.setdefault(key, Counter()).update(counts)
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

    def record(self) -> dict[str, Any]:
        return vars(self) | {
            "cpu_seconds": round(self.cpu_seconds, 2),
            "verdicts": {agreement.value: self.verdicts[agreement] for agreement in Agreement},
            "inconclusive": dict(self.inconclusive.most_common()),
            "operator_coverage": self.coverage_by_ir(),
        }

    def coverage_by_ir(self) -> dict[str, dict[str, int]]:
        return {ir: self._operator_coverage(ir) for ir in IR_NAMES if ir in self.operators_generated}

    def _operator_coverage(self, ir: str) -> dict[str, int]:
        known = language(ir).operators
        return {
            "known": len(known),
            "generated": len(known & self.operators_generated.get(ir, {}).keys()),
            "executed": len(known & self.operators_executed.get(ir, {}).keys()),
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Tally":
        """Raises TypeError."""
        stored = cls(**{it.name: record[it.name] for it in fields(cls) if it.name in record})
        check_fields(stored)
        tally = cls()
        tally.add(stored)
        return tally
