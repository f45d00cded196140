"""Runs `mlir-opt`, on many programs at once where it can, and tells a pass's refusal from its fault."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from difftest.ir.language import MLIR_SOURCE_NAME
from difftest.model.limits import RUN_LIMITS, Limits
from difftest.model.outcomes import Result, Status
from difftest.oracles.mlir.installation import SYNTAX_RELEASE, installation, on_path
from difftest.oracles.mlir.pipelines import flag_of, is_well_formed
from difftest.process.commands import Finished, run_on_cpu_time
from difftest.process.endings import abnormal_end, is_orderly
from difftest.process.janitor import scratch_folder

DECLINED = "a program that the pass declines"
UNREADABLE = "a program that this mlir-opt cannot read"
UNVERIFIED = "--verify-each=false"
CASES_AT_ONCE = 16
SEPARATOR = "// -----"
# With these, each part of a split file brings its own pipeline.
_BATCH_FLAGS = ("--split-input-file", "--run-reproducer")
_REPRODUCER = '{{-# external_resources: {{ mlir_reproducer: {{ pipeline: "builtin.module({})" }} }} #-}}\n'
_ERROR = re.compile(r"error: (.*)")


class Job(NamedTuple):
    text: str
    passes: tuple[str, ...]


@dataclass(frozen=True)
class MlirOpt:
    program: Path
    # By pass, how a pipeline holds it: alone or within `func.func(...)`. "" if this build lacks it.
    _nested: dict[str, str] = field(default_factory=dict, compare=False)

    def run(self, text: str, flags: Sequence[str], limits: Limits) -> Finished:
        with scratch_folder() as scratch:
            (scratch / MLIR_SOURCE_NAME).write_text(text, encoding="utf-8")
            words = [str(self.program), MLIR_SOURCE_NAME, "--mlir-disable-threading", *flags]
            return run_on_cpu_time(words, limits.engine_seconds, scratch)

    def accepts(self, text: str) -> bool:
        return self.run(text, ["--allow-unregistered-dialect"], RUN_LIMITS).exit_status == 0

    def generic_form(self, text: str) -> str | None:
        """With each operation's place in `text` as its location. None if it refuses the text."""
        flags = ["--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"]
        finished = self.run(text, ["--allow-unregistered-dialect", *flags], RUN_LIMITS)
        return finished.output.decode(errors="replace") if finished.exit_status == 0 else None

    def lacking(self, passes: Sequence[str]) -> list[str]:
        """Those that this build does not have, or not with these options."""
        self._nested.update((it, "") for it in passes if not is_well_formed(it))
        if new := [it for it in dict.fromkeys(passes) if it not in self._nested]:
            forms = [(it, f"func.func({it})") for it in new]
            texts = [f"module {{}}\n{_REPRODUCER.format(form)}" for pair in forms for form in pair]
            outputs = iter(self._outputs(texts, RUN_LIMITS))
            for written, pair in zip(new, forms, strict=True):
                working = [form for form in pair if next(outputs)]
                self._nested[written] = working[0] if working else ""
        return [it for it in passes if not self._nested[it]]

    def apply(self, job: Job, limits: Limits) -> str | Result:
        """The text that the passes make, or why there is none."""
        if lacking := self.lacking(job.passes):
            return Result(Status.UNSUPPORTED, reason="a pass that this mlir-opt lacks", detail=lacking[0])
        finished = self.run(job.text, [self._pipeline_flag(job.passes)], limits)
        if finished.exit_status == 0:
            return finished.output.decode(errors="replace")
        if not is_orderly(finished.exit_status, finished.message):
            return abnormal_end(finished.exit_status, finished.message)
        unverified = self.run(job.text, [UNVERIFIED, self._pipeline_flag(job.passes)], limits)
        is_read = unverified.exit_status == 0 or self.accepts(job.text)
        return refusal(finished.message, is_read=is_read, unverified=unverified)

    def apply_all(self, jobs: Sequence[Job], limits: Limits) -> list[str | None]:
        """In one process, as to start one costs more than a job. None for those that `apply` must explain."""
        self.lacking([written for job in jobs for written in job.passes])
        return self._outputs(
            [job.text + _REPRODUCER.format(self._pipeline(job.passes)) for job in jobs], limits
        )

    def plainest_flags(self, passes: Sequence[str]) -> list[str]:
        """One for each pass, unless one of them runs on any kind of function and so must be told which."""
        flags = [*map(flag_of, passes)]
        return flags if self.run("", flags, RUN_LIMITS).exit_status == 0 else [self._pipeline_flag(passes)]

    def _pipeline(self, passes: Sequence[str]) -> str:
        self.lacking(passes)
        return ",".join(self._nested[it] or "lacking" for it in passes)

    def _pipeline_flag(self, passes: Sequence[str]) -> str:
        return f"--pass-pipeline=builtin.module({self._pipeline(passes)})"

    def _outputs(self, texts: Sequence[str], limits: Limits) -> list[str | None]:
        if not texts:
            return []
        finished = self.run(f"{SEPARATOR}\n".join(texts), _BATCH_FLAGS, limits)
        outputs = finished.output.decode(errors="replace").split(f"{SEPARATOR}\n")
        if finished.exit_status in (0, 1) and len(outputs) == len(texts):
            return [output or None for output in outputs]
        if len(texts) == 1 or abnormal_end(finished.exit_status, "").status is Status.HUNG:
            return [None] * len(texts)
        half = len(texts) // 2  # one of them crashed it, and took the others' output along
        return self._outputs(texts[:half], limits) + self._outputs(texts[half:], limits)


def best_reader() -> MlirOpt | None:
    """The one whose syntax is nearest to difftest's."""
    found = on_path(f"mlir-opt-{SYNTAX_RELEASE}") or installation()
    return MlirOpt(found.opt) if found else None


def refusal(message: str, *, is_read: bool, unverified: Finished) -> Result:
    """Why mlir-opt gave an error. `unverified` ran the same passes with no verifier after them.

    A pass may decline any program. It may not leave one that the verifier refuses.
    """
    if not is_read:
        return Result(Status.UNSUPPORTED, reason=UNREADABLE, detail=message)
    said, again = (_ERROR.search(it) for it in (message, unverified.message))
    if is_orderly(unverified.exit_status, unverified.message) and (said and said[1]) == (again and again[1]):
        return Result(Status.UNSUPPORTED, reason=DECLINED, detail=message)
    return Result(Status.INVALID_OUTPUT, reason=_without_instances(said[1]) if said else "", detail=message)


def _without_instances(complaint: str) -> str:
    """One fault must read alike, whatever the program's types and numbers."""
    return re.sub(r"\d+", "N", re.sub(r"(?<=[\s(])'[^']*'(?! op)", "T", complaint))
