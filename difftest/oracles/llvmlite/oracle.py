"""The `llvmlite` oracle: its options, its features by release, and the search for a guilty pass."""

import bisect
import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from difftest.ir.llvm.features import SYNTAX_RELEASES, features_of_release
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.outcomes import COMPILE_STEP, Outcome, Result, Status
from difftest.model.quirks import LLVM_ON_X86
from difftest.oracles.engine import Engine, outcome_of
from difftest.oracles.llvmlite.linking import NOT_NATIVE
from difftest.oracles.llvmlite.requests import case_request
from difftest.oracles.oracle import Option, Options
from difftest.process.worker import Worker

REQUIRED_PASSES = "a required pass of the code generator"

_LLVM_FROM_RELEASE = {"0.48.0": 22, "0.45.0": 20, "0.44.0": 15, "0.43.0": 14}
_UNLINKABLE = NOT_NATIVE | {"thread_locals"}
# LLVM 14 reads `ptr` only in an unfinished mode, which the driver turns on. These assertions are its gaps.
_OPAQUE_POINTER_GAPS = (
    "element type of opaque pointer",
    "replaceAllUses of value with new value of different type",
)
# What each level adds to the one before, as Linux names it.
_CPU_LEVELS = {
    "x86-64-v2": {"cx16", "lahf_lm", "popcnt", "sse4_1", "sse4_2", "ssse3"},
    "x86-64-v3": {"abm", "avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "movbe", "xsave"},
    "x86-64-v4": {"avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vl"},
}


@functools.cache
def _runnable_levels() -> list[str]:
    listing = Path("/proc/cpuinfo")
    flags = set(listing.read_text(encoding="utf-8").split()) if listing.exists() else set()
    levels = ["x86-64"]
    for level, needed in _CPU_LEVELS.items():
        if not needed <= flags:
            break
        levels.append(level)
    return levels


class Llvmlite(Engine):
    name = package = "llvmlite"
    ir = "llvm"
    summary = "LLVM's optimiser and x86-64 back end"
    quirks = LLVM_ON_X86
    takes_worlds = True
    oldest_release = "0.43.0"
    driver = Path(__file__).with_name("driver.py")
    _last_request: tuple[Case[Any], dict[str, Any]] | None = None

    @functools.cached_property
    def options(self) -> Sequence[Option]:
        return (
            Option("opt", "the level of the IR passes", ("2", "none", "0", "1", "3")),
            Option("codegen", "the level of the code generator", ("2", "0", "1", "3")),
            Option("cpu", "the CPU to compile for", ("host", *_runnable_levels())),
        )

    @functools.cached_property
    def _major(self) -> int:
        return next(major for release, major in _LLVM_FROM_RELEASE.items() if self.is_at_least(release))

    @functools.cached_property
    def _features(self) -> frozenset[str]:
        """An attribute that the release cannot read is left out of what it gets."""
        syntax = {f"llvm_{major}_syntax" for major in SYNTAX_RELEASES}
        return (features_of_release(self._major) | syntax) - _UNLINKABLE

    def features(self, options: Options) -> frozenset[str]:
        return self._features

    def variations(self) -> Sequence[Options]:
        return (
            {"opt": "none"},
            {"opt": "0", "codegen": "0"},
            {"codegen": "0"},
            {"opt": "1", "codegen": "1"},
            {"opt": "3", "codegen": "3"},
            {"opt": "none", "cpu": "x86-64"},
            *({"cpu": level} for level in _runnable_levels()),
        )

    def portable_values(self, option: Option, value: str) -> Sequence[str]:
        return _runnable_levels() if (option.name, value) == ("cpu", "host") else ()

    def request(self, case: Case[Any], options: Options, *, readable: bool) -> dict[str, Any]:
        level = None if options["opt"] == "none" else int(options["opt"])
        settings = {"opt": level, "codegen": int(options["codegen"]), "cpu": options["cpu"]}
        if readable:
            return settings | case_request(case, self._major, readable=True)
        last = self._last_request  # a case runs under several options in a row
        if last is None or last[0] is not case:
            last = self._last_request = case, case_request(case, self._major, readable=False)
        return settings | last[1]

    def run(self, case: Case[Any], options: Options, limits: Limits, *, compile_only: bool) -> Outcome:
        outcome = super().run(case, options, limits, compile_only=compile_only)
        message = outcome.results[COMPILE_STEP].detail
        if any(gap in message for gap in _OPAQUE_POINTER_GAPS) and not self.is_at_least("0.44.0"):
            return Outcome((Result(Status.UNSUPPORTED, reason="opaque pointers in LLVM 14", detail=message),))
        return outcome

    def blame(
        self, case: Case[Any], options: Options, limits: Limits, is_wrong: Callable[[Outcome], bool]
    ) -> str:
        request = self.request(case, options, readable=False) | {"compile_only": False}
        worker = Worker(self.driver.with_name("bisect_driver.py"), self._packages)

        def is_wrong_after(count: int) -> bool:
            return is_wrong(outcome_of(worker.ask(request | {"pass_limit": count}, limits.engine_seconds)))

        try:
            listing = worker.ask(request, limits.engine_seconds)
            passes: list[str] = listing.replies[0]["passes"] if listing.replies else []
            if not is_wrong_after(len(passes)):
                return ""
            if is_wrong_after(0):
                return REQUIRED_PASSES
            return passes[bisect.bisect_left(range(1, len(passes)), True, key=is_wrong_after)]
        finally:
            worker.close()
