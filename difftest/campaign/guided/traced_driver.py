"""Runs another driver, and ends each answer with the branches that it reached in some packages."""

import json
import os
import runpy
from collections.abc import Iterator

from difftest.campaign.guided.branches import Branches, Tracer

_driver, *_packages = json.loads(os.environ["DIFFTEST_TRACED"])
_run = runpy.run_path(_driver)["run"]
_tracer = Tracer({name: name for name in _packages})


def run(request: object) -> Iterator[object]:
    reached: Branches = {}
    with _tracer.tracing(reached):
        yield from _run(request)
    yield reached
