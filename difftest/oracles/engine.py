"""Oracles that are outside packages, driven in a worker process.

A driver is one file that needs only the standard library and its engine, because it also runs beside old
releases and is copied into `repro.py`. It may import names from a module of `difftest.oracles` that keeps to
the same rule, which is then copied too.

Its `run(request)` yields one plain dict per step, with the keys
of `Result` that apply: "status", "values", "trap", "reason", "detail", and for the state "globals",
"memories" (by name, a size and the chunks of `Region`), "host_calls" and "output". An engine that
cannot tell some kinds of trap apart gives them as a list, "traps".
"""

import importlib.metadata
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.model.limits import Limits
from difftest.model.outcomes import Outcome, Result, Status, Trap
from difftest.model.screens import Screen
from difftest.model.state import HostCall, Region, State
from difftest.model.verdicts import Difference
from difftest.oracles.oracle import Build, Options, Oracle
from difftest.oracles.repro import standalone_script
from difftest.process.releases import install_release
from difftest.process.worker import Answer, shared_worker

_STATE_KEYS = frozenset({"globals", "memories", "host_calls", "output"})


class Engine(Oracle):
    is_engine = True
    package: str  # its name for pip
    oldest_release: str
    driver: Path
    screen_driver: Path | None = None  # which serves in its place, and also runs screens
    library: str = ""  # the path of its native code within the package, if a guided campaign can watch that
    extra: str = ""  # difftest's extra that installs the package, unless it is a plain dependency
    needs_dependencies = True  # whether the driver uses what the package depends on

    def __init__(self, release: str | None = None) -> None:
        try:
            self.release = release and str(Version(release))
        except InvalidVersion:
            raise UsageError(f"{release!r} is not a release number, such as {self.oldest_release}") from None
        if self.release and not self.is_at_least(self.oldest_release):
            raise UsageError(f"{self.name} is supported from release {self.oldest_release}")

    @cached_property
    def _installed_version(self) -> str | None:
        try:
            return importlib.metadata.version(self.package)
        except importlib.metadata.PackageNotFoundError:
            return None

    @property
    def version(self) -> str:
        version = self.release or self._installed_version
        if version is None:
            raise UsageError(
                f"{self.package} is not installed: install difftest's [{self.extra}] extra,"
                f" or name a release, as in {self.name}@{self.oldest_release}"
            )
        return version

    def is_at_least(self, release: str) -> bool:
        return _is_at_least(self.version, release)

    @cached_property
    def packages(self) -> Path | None:
        """The folder of a release other than the one that is installed."""
        if self.release in (None, self._installed_version):
            return None
        return install_release(self.package, Version(self.version), alone=not self.needs_dependencies)

    def prepare(self) -> None:
        _ = self.version, self.packages

    @abstractmethod
    def request(self, case: Case[Any], options: Options, *, readable: bool) -> dict[str, Any]:
        """Plain data for the driver, with the program under "program": as text if `readable`.

        "compile_only" is added to it. "unobserved" lists any state that the driver cannot read.
        """

    def ask(self, request: Mapping[str, Any], limits: Limits) -> Answer:
        return shared_worker(self.worker_driver, self.packages).ask(request, limits.engine_seconds)

    @property
    def worker_driver(self) -> Path:
        return self.screen_driver or self.driver

    def part_of(self, symbol: str, source_file: str) -> str:
        """The pass or the rule that a function of its `library` belongs to; "" for one not worth watching."""
        return ""

    def can_screen(self, options: Options) -> bool:
        return bool(self.screen_driver) and not self.only_rewrites(options)

    def screen(self, builds: Sequence[Build], screens: Sequence[Screen], limits: Limits) -> list[list[bytes]]:
        requests = [self.request(case, options, readable=False) for case, options in builds]
        replies = self.ask({"builds": requests, "screens": screens}, limits).replies
        return list(replies[0]) if replies else []

    def run(self, case: Case[Any], options: Options, limits: Limits, *, compile_only: bool) -> Outcome:
        request = self.request(case, options, readable=False)
        request["compile_only"] = compile_only
        return outcome_of(self.ask(request, limits), frozenset(request.get("unobserved", ())))

    def repro_script(self, case: Case[Any], options: Options, difference: Difference) -> str | None:
        request = self.request(case, options, readable=True)
        return standalone_script(f"{self.package}=={self.version}", self.driver, request, difference)


@cache
def _is_at_least(version: str, release: str) -> bool:
    return Version(version) >= Version(release)


def outcome_of(answer: Answer, unobserved: frozenset[str] = frozenset()) -> Outcome:
    results = [_result_of(reply, unobserved) for reply in answer.replies]
    return Outcome((*results, answer.death) if answer.death else tuple(results))


def _result_of(reply: Mapping[str, Any], unobserved: frozenset[str]) -> Result:
    state = None
    if not _STATE_KEYS.isdisjoint(reply):
        state = State(
            reply.get("globals", {}),
            {name: Region(size, chunks) for name, (size, chunks) in reply.get("memories", {}).items()},
            tuple(HostCall(name, tuple(args)) for name, args in reply.get("host_calls", ())),
            reply.get("output", b""),
            unobserved=unobserved,
        )
    return Result(
        Status(reply["status"]),
        tuple(reply.get("values", ())),
        (Trap(reply["trap"]),) if "trap" in reply else tuple(map(Trap, reply.get("traps", ()))),
        reply.get("reason", ""),
        reply.get("detail", ""),
        state,
    )
