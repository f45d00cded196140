"""Engines and users' functions stay in their workers, which note the branches that each request reaches.

So a crash, a hang and a pinned release are just what they are in a blind campaign.
"""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from difftest.campaign.guided.branches import Branches, add_branches
from difftest.process.worker import Answer, Worker, set_worker_factory

_DRIVER = Path(__file__).with_name("traced_driver.py")
_SLOWDOWN = 4  # allowed for, so that tracing does not make a slow case a hang


def trace_workers(names: Sequence[str], reached: Branches) -> None:
    """The workers that this thread starts from now on add to `reached`."""
    set_worker_factory(partial(_TracedWorker, names=names, reached=reached))


class _TracedWorker(Worker):
    def __init__(self, driver: Path, packages: Path | None, names: Sequence[str], reached: Branches) -> None:
        environment = {"DIFFTEST_TRACED": json.dumps([str(driver), *names])}
        super().__init__(_DRIVER, packages, environment=environment)
        self._reached = reached

    def ask(self, request: object, cpu_seconds: float) -> Answer:
        answer = super().ask(request, cpu_seconds * _SLOWDOWN)
        if answer.death:
            return answer
        *replies, branches = answer.replies
        add_branches(self._reached, branches)
        return Answer(replies)
