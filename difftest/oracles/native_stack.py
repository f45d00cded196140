"""Native code has a process's usual stack, which is far less than the reference gives a program."""

from dataclasses import replace
from typing import Any

from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.limits import MEBIBYTE, Limits
from difftest.model.outcomes import COMPILE_STEP, Result, Status

_SAFE_STACK_BYTES = 4 * MEBIBYTE


def unless_out_of_stack(failure: Result, case: Case[Any], step: int, limits: Limits) -> Result:
    """A segmentation fault is no crash where the program may have needed more stack than there is."""
    if failure.reason != "SIGSEGV" or step == COMPILE_STEP:
        return failure
    results = language(case.ir).interpret(case, replace(limits, memory_bytes=_SAFE_STACK_BYTES)).results
    if all(result.status.is_defined for result in results[: step + 1]):
        return failure
    return Result(Status.EXHAUSTED, reason="stack", detail=failure.detail)
