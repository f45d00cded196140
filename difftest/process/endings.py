"""What it means when a child process ends badly."""

import re
import signal

from difftest.model.outcomes import Result, Status

MESSAGE_BYTES = 16_384
# A hang is judged by CPU time, so that a busy machine raises no alarm. The clock only catches a sleeper.
WALL_SECONDS_PER_CPU_SECOND = 6

_OUT_OF_MEMORY = re.compile(
    r"memory allocation of \d+ bytes failed|out of memory(?![ -](bound|range))|std::bad_alloc|\bMemoryError"
)
FAILED_ASSERTION = re.compile(r"(?i:\bassert(ion)?\b.*\bfail)|AssertionError")
# What a program's runtime says, in C, Rust, Go, Python, Java or OCaml, when the program loses control.
_LOST_CONTROL = re.compile(
    rf"(?i){FAILED_ASSERTION.pattern}|panicked at|^panic:|Traceback \(most recent|Stack dump:"
    r"|UNREACHABLE executed|Sanitizer|Segmentation fault|core dumped|terminate called|Exception in thread"
    r"|Fatal error: exception|internal (compiler )?error",
    re.MULTILINE,
)
# xDSL's tools have no other way to complain of their input than a traceback that ends in one of these.
_DIAGNOSTIC = re.compile(r"^xdsl\.utils\.exceptions\.(ParseError|VerifyException)\b", re.MULTILINE)
NO_FIXPOINT = "did not reach a fixpoint"  # a check of instcombine that is meant for LLVM's own tests
# How tools that know only a part of MLIR name what they lack, and how instcombine declines.
_LACKING = re.compile(
    rf"{NO_FIXPOINT}|Operation [\w.]+ (?:is not registered|does not have a custom format)"
    r"|custom op '[\w.]+' is unknown"
    r"|(?:File \"[^\"\n]*/xdsl/.*\n(?: {4}.*\n)*)(NotImplementedError)"
)
_LAST_OWN_STATUS = 125  # above it, a shell reports a signal or a missing program
_SHELL_SIGNAL_BASE = 128  # a wrapper script exits with this, plus the signal that ended its program
_SIGNAL_NAMES = {-member.value: member.name for member in signal.Signals}


def is_orderly(exit_status: int | None, message: str) -> bool:
    """Whether a tool that failed chose to, as it does when it refuses its input. A function has no status."""
    if _DIAGNOSTIC.search(message):
        return exit_status in (None, 1)
    is_own = exit_status is not None and (0 < exit_status <= _LAST_OWN_STATUS or exit_status == 255)
    return is_own and not _LOST_CONTROL.search(message)


def is_assertion(message: str) -> bool:
    """Whether a tool stopped at a check that only some builds of it have."""
    return bool(FAILED_ASSERTION.search(message)) or "UNREACHABLE executed" in message


def stated_lack(message: str) -> str:
    """The words in which a tool says that it does not know an operation; "" if it does not say so."""
    found = _LACKING.search(message)
    return found[found.lastindex or 0] if found else ""


def abnormal_end(exit_status: int | None, message: str) -> Result:
    """`exit_status` is negative for a signal, and None for a command that had to be stopped."""
    if exit_status is None:
        return Result(Status.HUNG, reason="past the limit on time or output", detail=message)
    ended_by = exit_status - _SHELL_SIGNAL_BASE if exit_status > 0 else -exit_status
    if ended_by in (signal.SIGPROF, signal.SIGXCPU):
        return Result(Status.HUNG, reason="time limit")
    if ended_by in (signal.SIGKILL, signal.SIGTERM):  # sent from outside, as by the OOM killer
        return Result(Status.EXHAUSTED, reason="killed")
    if _OUT_OF_MEMORY.search(message):
        return Result(Status.EXHAUSTED, reason="memory", detail=message.strip())
    reason = _SIGNAL_NAMES.get(exit_status, f"exit status {exit_status}")
    return Result(Status.CRASHED, reason=reason, detail=message.strip())
