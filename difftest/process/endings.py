"""What it means when a child process ends badly."""

import re
import signal

from difftest.model.outcomes import Result, Status

MESSAGE_BYTES = 16_384
# A hang is judged by CPU time, so that a busy machine raises no alarm. The clock only catches a sleeper.
WALL_SECONDS_PER_CPU_SECOND = 6

_OUT_OF_MEMORY = re.compile(r"memory allocation of \d+ bytes failed|out of memory|std::bad_alloc|MemoryError")
_SIGNAL_NAMES = {-member.value: member.name for member in signal.Signals}


def abnormal_end(exit_status: int, message: str) -> Result:
    """`exit_status` is as `subprocess` gives it: negative for a signal."""
    if exit_status in (-signal.SIGPROF, -signal.SIGXCPU):
        return Result(Status.HUNG, reason="time limit")
    if exit_status in (-signal.SIGKILL, -signal.SIGTERM):  # sent from outside, as by the OOM killer
        return Result(Status.EXHAUSTED, reason="killed")
    if _OUT_OF_MEMORY.search(message):
        return Result(Status.EXHAUSTED, reason="memory", detail=message.strip())
    reason = _SIGNAL_NAMES.get(exit_status, f"exit status {exit_status}")
    return Result(Status.CRASHED, reason=reason, detail=message.strip())
