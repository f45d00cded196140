"""Runs another driver, and ends each answer with what it reached: of Python packages, and of its library."""

import contextlib
import json
import os
import runpy
from collections.abc import Iterator
from pathlib import Path

from difftest.campaign.guided.blocks import read_map
from difftest.campaign.guided.branches import Branches, Tracer

_driver, _packages, _libraries = json.loads(os.environ["DIFFTEST_TRACED"])
_run = runpy.run_path(_driver)["run"]
_tracer = Tracer(_packages) if _packages else None
_breakpoints = {}
for _name, _library, _map in _libraries:
    from difftest.campaign.guided.breakpoints import Breakpoints  # it loads LLVM

    _breakpoints[_name] = Breakpoints(Path(_library), read_map(Path(_map)))


def run(request: object) -> Iterator[object]:
    reached: Branches = {}
    with _tracer.tracing(reached) if _tracer else contextlib.nullcontext():
        yield from _run(request)
    yield reached | {name: it.take_reached() for name, it in _breakpoints.items()}
