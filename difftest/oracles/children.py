"""For a driver whose engine is a program: makes that child's crash or hang the driver's own.

Like a driver, it needs only the standard library.
"""

import math
import os
import resource
import signal
import subprocess
import sys
import time
from typing import Any, NoReturn


def start_child(command: list[str], **streams: Any) -> "subprocess.Popen[str]":
    """Without the worker's limit on memory, which counts the gigabytes that an engine only reserves."""
    limits = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (limits[1], limits[1]))
    try:
        return subprocess.Popen(command, encoding="utf-8", errors="replace", **streams)
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, limits)


def share_time_limit(child: "subprocess.Popen[str]") -> None:
    """Gives a child the CPU time that the request has left. Except on Linux, only the clock ends a hang."""
    left, _ = signal.getitimer(signal.ITIMER_PROF)
    if left and sys.platform == "linux":
        used = time.clock_gettime(~child.pid << 3 | 2)  # as clock_getcpuclockid(3) numbers a process's clock
        _, most = resource.prlimit(child.pid, resource.RLIMIT_CPU)
        resource.prlimit(child.pid, resource.RLIMIT_CPU, (math.ceil(used + left), most))


def end_like(exit_status: int) -> NoReturn:
    """A child that exits by itself has not crashed: the driver has misused it."""
    if exit_status >= 0:
        raise RuntimeError(f"the engine exited with status {exit_status}")
    sys.stderr.flush()
    if -exit_status != signal.SIGKILL:
        signal.signal(-exit_status, signal.SIG_DFL)
    os.kill(os.getpid(), -exit_status)
    raise SystemExit(1)
