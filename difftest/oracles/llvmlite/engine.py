"""What every oracle with LLVM inside has: the IR that its release reads, and the search for a guilty pass."""

import bisect
import functools
from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from difftest.ir.llvm.features import SYNTAX_RELEASES, features_of_release
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.outcomes import Outcome
from difftest.model.quirks import LLVM_ON_X86
from difftest.oracles.engine import Engine
from difftest.oracles.llvmlite import passes
from difftest.oracles.oracle import Options
from difftest.process.worker import Answer, shared_worker

REQUIRED_PASSES = "a required pass of the code generator"
_BISECT_DRIVER = Path(__file__).with_name("bisect_driver.py")


class LlvmEngine(Engine):
    ir = "llvm"
    quirks = LLVM_ON_X86
    takes_worlds = True

    @property
    @abstractmethod
    def major(self) -> int:
        """That of its LLVM."""

    @abstractmethod
    def outcome_of(self, answer: Answer) -> Outcome:
        """With each failure that is a known limit as unsupported."""

    @functools.cached_property
    def readable_features(self) -> frozenset[str]:
        """An attribute that the release cannot read is left out of what it gets."""
        return features_of_release(self.major) | {f"llvm_{major}_syntax" for major in SYNTAX_RELEASES}

    def run(self, case: Case[Any], options: Options, limits: Limits, *, compile_only: bool) -> Outcome:
        request = self.request(case, options, readable=False)
        request["compile_only"] = compile_only or self.only_compiles(options)
        return self.outcome_of(self.ask(request, limits))

    def ask_bisecting(self, request: dict[str, Any], limits: Limits) -> Answer:
        worker = shared_worker(_BISECT_DRIVER, self.packages)
        return worker.ask({"compile_only": False} | request, limits.engine_seconds)

    def passes_run(self, case: Case[Any], options: Options, limits: Limits) -> list[str]:
        replies = self.ask_bisecting(self.request(case, options, readable=False), limits).replies
        return list(passes.passes_logged(replies[0]["log"]).values()) if replies else []

    def blame(
        self, case: Case[Any], options: Options, limits: Limits, is_wrong: Callable[[Outcome], bool]
    ) -> str:
        request = self.request(case, options, readable=False) | {"compile_only": self.only_compiles(options)}

        def is_wrong_after(count: int) -> bool:
            return is_wrong(self.outcome_of(self.ask_bisecting(request | {"pass_limit": count}, limits)))

        run = self.passes_run(case, options, limits)
        if not is_wrong_after(len(run)):
            return ""
        if is_wrong_after(0):
            return REQUIRED_PASSES
        return passes.pass_named(run[bisect.bisect_left(range(1, len(run)), True, key=is_wrong_after)])
