"""What a guided campaign watches. Engines and users' functions stay in workers, which note what they reach.

So a crash, a hang and a pinned release are just what they are in a blind campaign.
"""

import importlib.util
import json
import platform
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import NamedTuple

from difftest.campaign.guided.blocks import map_file, read_map
from difftest.campaign.guided.branches import Branches, add_branches, find_package
from difftest.model.errors import UsageError
from difftest.oracles.engine import Engine
from difftest.oracles.oracle import Oracle
from difftest.process.worker import Answer, Worker

_DRIVER = Path(__file__).with_name("traced_driver.py")
_SLOWDOWN = 4  # allowed for, so that tracing Python does not make a slow case a hang


class Library(NamedTuple):
    """An engine's native code, and the worker that loads it."""

    name: str
    path: Path
    map_path: Path
    driver: Path
    release_folder: Path | None


@dataclass(frozen=True)
class Sensors:
    packages: tuple[str, ...]
    libraries: tuple[Library, ...]

    def worker(self, reached: Branches, driver: Path, folder: Path | None) -> Worker:
        """One that adds to `reached`."""
        own = [it for it in self.libraries if (it.driver, it.release_folder) == (driver, folder)]
        if own or self.packages:
            return _TracedWorker(driver, folder, self.packages, own, reached)
        return Worker(driver, folder)


def sensors_for(packages: Sequence[str], oracles: Iterable[Oracle]) -> Sensors:
    """The packages, or with none the engines' own code. Raises UsageError."""
    engines = [it for it in dict.fromkeys(oracles) if isinstance(it, Engine)]
    if packages:
        _check_packages(packages, [folder for it in engines if (folder := it.packages)])
        return Sensors(tuple(packages), ())
    can_patch = (sys.platform, platform.machine()) == ("linux", "x86_64")
    return Sensors((), tuple(filter(None, map(_library_of, engines if can_patch else ()))))


def _library_of(engine: Engine) -> Library | None:
    spec = find_package(engine.package, list(filter(None, [engine.packages]))) if engine.library else None
    if not (spec and spec.origin and (path := Path(spec.origin).parent / engine.library).is_file()):
        return None
    blocks = map_file(path, engine.part_of)
    name = f"{engine.name} {engine.version}"
    return (
        Library(name, path, blocks, engine.worker_driver, engine.packages) if read_map(blocks).runs else None
    )


def _check_packages(packages: Sequence[str], releases: Sequence[Path]) -> None:
    if not importlib.util.find_spec("coverage"):
        raise UsageError("--instrument needs coverage.py: install difftest's [guided] extra")
    for name in packages:
        spec = find_package(name, [*releases, Path.cwd()])
        if spec is None:
            raise UsageError(f"--instrument {name}: Python finds no such package; name it as `import` does")
        if spec.submodule_search_locations is None and not isinstance(spec.loader, SourceFileLoader):
            raise UsageError(f"--instrument {name}: it has no Python source, so it cannot be instrumented")


class _TracedWorker(Worker):
    def __init__(
        self,
        driver: Path,
        folder: Path | None,
        packages: Sequence[str],
        libraries: Sequence[Library],
        reached: Branches,
    ) -> None:
        traced = json.dumps([driver, packages, [it[:3] for it in libraries]], default=str)
        super().__init__(_DRIVER, folder, environment={"DIFFTEST_TRACED": traced})
        self._slowdown, self._reached = _SLOWDOWN if packages else 1, reached

    def ask(self, request: object, cpu_seconds: float) -> Answer:
        answer = super().ask(request, cpu_seconds * self._slowdown)
        if answer.death:
            return answer
        *replies, branches = answer.replies
        add_branches(self._reached, branches)
        return Answer(replies)
