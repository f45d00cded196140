"""Runs another driver with some packages instrumented, and ends each answer with the branches reached."""

import json
import os
import runpy
from collections.abc import Iterator

from difftest.campaign.guided import probes

_driver, *_packages = json.loads(os.environ["DIFFTEST_PROBED"])
for package in _packages:
    probes.instrument(package)
_run = runpy.run_path(_driver)["run"]


def run(request: object) -> Iterator[object]:
    yield from _run(request)
    yield probes.Reached(probes.take_branches())
