"""Runs `driver.py` with only the first "pass_limit" of LLVM's optional passes, or lists those passes.

LLVM's count of passes never resets, so each request gets a fork.
"""

import os
import re
import runpy
import signal
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

_DRIVER = runpy.run_path(str(Path(__file__).with_name("driver.py")))
_NO_LIMIT = 1 << 30
_PASS_LINE = re.compile(r"^BISECT: running pass \(\d+\) (.*?) on ", re.MULTILINE)


def _limit_passes(limit: int, log: int) -> None:
    os.dup2(log, 2)
    _DRIVER["llvm"].set_option("difftest", f"-opt-bisect-limit={limit}")


def _passes(request: dict[str, Any]) -> list[str]:
    """Up to the one that crashes, if one does."""
    seconds = signal.getitimer(signal.ITIMER_PROF)[0]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        child = os.fork()
        if not child:
            try:
                signal.setitimer(signal.ITIMER_PROF, seconds)
                _limit_passes(_NO_LIMIT, log.fileno())
                _DRIVER["compile_program"](request)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        log.seek(0)
        return _PASS_LINE.findall(log.read())


def run(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    def attempt(send: Callable[[dict[str, Any]], None]) -> None:
        _limit_passes(request["pass_limit"], os.open(os.devnull, os.O_WRONLY))
        for reply in _DRIVER["run"](request):
            send(reply)

    _DRIVER["compile_harness"](request["harness"], request["cpu"])  # now, so that its passes are not counted
    if "pass_limit" in request:
        yield from _DRIVER["in_fork"](attempt)
    else:
        yield {"passes": _passes(request)}
