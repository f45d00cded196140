"""Lowers a case to the `llvm` dialect, and runs it with `mlir-runner`."""

import signal

from difftest.ir.dialect import Module
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.outcomes import Outcome, Result, Status, Trap
from difftest.oracles.mlir.harness import entry_point
from difftest.oracles.mlir.installation import Installation
from difftest.oracles.mlir.transcript import finished_steps
from difftest.process.commands import Finished, run_on_cpu_time
from difftest.process.endings import abnormal_end, is_orderly
from difftest.process.janitor import scratch_folder

# Takes whatever a pipeline leaves the rest of the way. A pass with nothing to do costs little.
FINAL_PASSES = (
    "convert-elementwise-to-linalg",
    # With an inferred layout, it changes a function's result and not the calls.
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops"
    " function-boundary-type-conversion=fully-dynamic-layout-map}",
    "convert-bufferization-to-memref",
    "convert-linalg-to-loops",
    "test-vector-scan-lowering",
    "lower-vector-multi-reduction",
    "lower-vector-mask",
    "convert-vector-to-scf",
    "scf-forall-to-parallel",
    "expand-realloc",
    "memref-expand",
    "expand-strided-metadata",
    "affine-expand-index-ops",
    "lower-affine",
    "convert-math-to-funcs",
    "arith-expand",
    "convert-scf-to-cf",
    "convert-vector-to-llvm{force-32bit-vector-indices=false}",  # or it cuts a mask's bound to 32 bits
    "convert-math-to-llvm",
    "convert-math-to-libm",
    "convert-to-llvm",
    "reconcile-unrealized-casts",
)
_NOT_LOWERED = "a program that the passes do not lower all the way"
_ABORTS = (-signal.SIGABRT, -signal.SIGILL)  # of `cf.assert`, and of `llvm.intr.trap`


def runner_flags(installation: Installation, program: Module, level: str) -> list[str]:
    libraries = ",".join(map(str, installation.libraries))
    return [f"-{level}", "-e", entry_point(program), "-entry-point-result=void", f"-shared-libs={libraries}"]


def run_lowered(
    installation: Installation, case: Case[Module], lowered: str, level: str, limits: Limits
) -> Outcome:
    """`lowered` is the case with its harness."""
    with scratch_folder() as scratch:
        (scratch / "lowered.mlir").write_text(lowered, encoding="utf-8")
        words = [str(installation.runner), "lowered.mlir", *runner_flags(installation, case.program, level)]
        finished = run_on_cpu_time(words, limits.engine_seconds, scratch)
    if not (steps := finished_steps(case, finished.output)):
        return Outcome((_failure_to_start(finished),))
    return Outcome((Result(), *steps, *([_end_of_call(finished)] if len(steps) <= len(case.calls) else [])))


def _failure_to_start(finished: Finished) -> Result:
    if not is_orderly(finished.exit_status, finished.message):
        return abnormal_end(finished.exit_status, finished.message)
    lacks_symbol = "Symbols not found" in finished.message
    reason = "a library function that mlir-runner lacks" if lacks_symbol else _NOT_LOWERED
    return Result(Status.UNSUPPORTED, reason=reason, detail=finished.message)


def _end_of_call(finished: Finished) -> Result:
    if finished.exit_status in _ABORTS:
        return Result(Status.TRAPPED, traps=(Trap.ABORT,), detail=finished.message)
    if finished.exit_status is not None and finished.exit_status >= 0:
        return Result(Status.EXITED, (finished.exit_status,))
    return abnormal_end(finished.exit_status, finished.message)
