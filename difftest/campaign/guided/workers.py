"""Engines and users' functions stay in their workers, which note the branches that each request reaches.

So a crash, a hang and a pinned release are just what they are in a blind campaign.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from difftest.campaign.guided import probes
from difftest.process.worker import Answer, Worker, set_worker_factory

_DRIVER = Path(__file__).with_name("probed_driver.py")
_SLOWDOWN = 1.5  # allowed for, so that probes do not make a slow case a hang


def instrument_everywhere(packages: Sequence[str]) -> None:
    """In this process, and in the workers that it starts from now on."""
    for package in packages:
        probes.instrument(package)
    if packages:
        set_worker_factory(partial(_ProbedWorker, names=packages))


class _ProbedWorker(Worker):
    def __init__(self, driver: Path, packages: Path | None, names: Sequence[str]) -> None:
        super().__init__(
            _DRIVER, packages, environment={"DIFFTEST_PROBED": json.dumps([str(driver), *names])}
        )

    def ask(self, request: object, cpu_seconds: float) -> Answer:
        answer = super().ask(request, cpu_seconds * _SLOWDOWN)
        if answer.replies and isinstance(answer.replies[-1], probes.Reached):
            probes.note_branches(answer.replies[-1].branches)
            return replace(answer, replies=answer.replies[:-1])
        return answer
