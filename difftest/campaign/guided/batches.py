"""The task of a guided campaign's workers: to try the cases of some inputs, and say what each reached."""

import contextlib
import functools
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from difftest.campaign.aim import Aim
from difftest.campaign.guided.branches import Branches, Tracer, add_branches
from difftest.campaign.guided.inputs import InputChoices
from difftest.campaign.guided.sensors import Sensors
from difftest.campaign.plan import plan_of
from difftest.campaign.settings import Settings
from difftest.campaign.steering import Avoidance
from difftest.campaign.tasks import Report, counting_case, try_case
from difftest.generators.profile import DEFAULT_SIZE
from difftest.process.worker import cpu_seconds_used, workers_made_by

# Python code is traced slowly, and a variation pays for running the unchanged parts of its case again.
_SIZES_FOR_PYTHON = (12, 32, 80, DEFAULT_SIZE)


class Tried(NamedTuple):
    data: bytes
    reached: Branches  # what no case of this process had reached before
    draws: int
    cpu_seconds: float
    has_diverged: bool


@dataclass
class GuidedReport(Report):
    tried: list[Tried] = field(default_factory=list)
    untried: list[bytes] = field(default_factory=list)


class _Watch:
    """One for each process. Examining has other workers, so no finding owes anything to a sensor."""

    def __init__(self, sensors: Sensors) -> None:
        self._packages, self._latest, self._earlier = sensors.packages, Branches(), Branches()
        self._make_worker = functools.partial(sensors.worker, self._latest)

    @functools.cached_property
    def _tracer(self) -> Tracer:
        return Tracer(self._packages)

    @contextlib.contextmanager
    def watching(self, new: Branches) -> Iterator[None]:
        # Tracing slows all code, and a named package mostly runs only in workers.
        runs_here = any(name.partition(".")[0] in sys.modules for name in self._packages)
        with (
            workers_made_by(self._make_worker),
            self._tracer.tracing(self._latest) if runs_here else contextlib.nullcontext(),
        ):
            yield
        new |= {name: it - self._earlier.get(name, set()) for name, it in self._latest.items()}
        add_branches(self._earlier, {name: new[name] for name in self._packages if name in new})
        self._latest.clear()


_watch_of = functools.cache(_Watch)


def try_inputs(
    settings: Settings,
    inputs: Mapping[int, bytes],
    avoidances: Sequence[Avoidance],
    deadline: float,
    aim: Aim | None,
    sensors: Sensors,
) -> GuidedReport:
    """As `try_cases` does. The inputs are by the index that each takes the place of."""
    report, plan = GuidedReport(), plan_of(settings)
    with report.measuring():
        for index, data in inputs.items():
            if time.time() >= deadline or report.findings:
                report.untried.append(data)
                continue
            choices, reached, started = InputChoices(data), Branches(), cpu_seconds_used()
            with counting_case(report, f"guided case {index}, input {data.hex()}"):
                with report.tally.timing("generating"):
                    size = choices.pick(_SIZES_FOR_PYTHON) if sensors.packages else None
                    planned = plan.case_from(choices.routes, choices, avoidances, size, aim)
                with _watch_of(sensors).watching(reached):
                    try_case(planned, settings.seed, index, report)
            seconds = cpu_seconds_used() - started
            report.tried.append(Tried(data, reached, choices.draws(), seconds, bool(report.findings)))
    return report
