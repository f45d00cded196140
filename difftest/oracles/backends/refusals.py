"""What a back end says when it declines a program on purpose. That is a limit of it, and no bug."""

import re

from difftest.model.outcomes import COMPILE_STEP, Outcome, Result, Status
from difftest.process.endings import FAILED_ASSERTION

# A diagnostic for the user, or a fatal error in such words, as GlobalISel's where it has no fallback.
# SelectionDAG's "Cannot select" is no refusal, and nor is a failed assertion.
_REFUSAL = re.compile(
    r"(?im)^(?:\S+: )?(?:error: |LLVM ERROR: )(?:<unknown>:\d+:\d+: )?(?:in function \S+ .*?\): )?"
    r"(?P<words>.*(?:unsupported|not (?:yet )?(?:supported|implemented)|(?:does|do)(?: not|n't) support"
    r"|no libcall available|too many|too large(?! for field)|\blimit\b|unable to (?:legalize|translate|meet)"
    r"|(?-i:cannot select)).*)"
)
# Limits in other words, or that some back ends state by way of `llvm_unreachable`.
_KNOWN_LIMIT = re.compile(
    r"(?m)^(?:LLVM ERROR: )?"
    r"(Unsupported calling convention|NVPTX aliasee must .*|Circular dependency found .*"
    r"|failed to perform tail call elimination on a call site marked musttail)"
)
_ALWAYS_BUGS = ("UNREACHABLE", "Bad machine code", "Cannot select")
_NAMES_AND_NUMBERS = re.compile(r"'[^']*'|[%@][\w.]+|\d+")


def stated_limit(ending: Result) -> str:
    """Its words, without names and numbers; "" if it ended for anything else."""
    message, is_own_doing = ending.detail, ending.reason == "SIGABRT" or not ending.reason.startswith("SIG")
    if is_own_doing and (known := _KNOWN_LIMIT.search(message)):
        return known[1]
    if not is_own_doing or FAILED_ASSERTION.search(message) or any(it in message for it in _ALWAYS_BUGS):
        return ""
    found = _REFUSAL.search(message)
    return _NAMES_AND_NUMBERS.sub("_", found["words"].split(": %")[0])[:80] if found else ""


def with_limits_excused(outcome: Outcome) -> Outcome:
    result = outcome.results[COMPILE_STEP]
    if result.status is Status.CRASHED and (limit := stated_limit(result)):
        return Outcome(
            (Result(Status.UNSUPPORTED, reason=f"the back end says: {limit}", detail=result.detail),)
        )
    return outcome
