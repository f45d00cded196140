"""Runs `driver.py` with only the first "pass_limit" of LLVM's optional passes, or gives the log of them all.

LLVM's count of passes never resets, so each request gets a fork.
"""

import os
import runpy
import signal
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

_DRIVER = runpy.run_path(str(Path(__file__).with_name("driver.py")))
_NO_LIMIT = 1 << 30


def _limit_passes(limit: int, log: int) -> None:
    os.dup2(log, 2)
    _DRIVER["llvm"].set_option("difftest", f"-opt-bisect-limit={limit}")


def _log(request: dict[str, Any]) -> str:
    """Up to the one that crashes, if one does."""
    seconds = signal.getitimer(signal.ITIMER_PROF)[0]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        child = os.fork()
        if not child:
            try:
                signal.setitimer(signal.ITIMER_PROF, seconds)
                _limit_passes(_NO_LIMIT, log.fileno())
                list(_DRIVER["run"](request | {"compile_only": True}))
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        log.seek(0)
        return log.read()


def run(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    def attempt(send: Callable[[dict[str, Any]], None]) -> None:
        _limit_passes(request["pass_limit"], os.open(os.devnull, os.O_WRONLY))
        for reply in _DRIVER["run"](request):
            send(reply)

    for text in filter(None, map(request.get, ("harness", "world"))):  # now, so that they are not counted
        _DRIVER["compile_harness"](text, request["cpu"])
    if "pass_limit" in request:
        yield from _DRIVER["in_fork"](attempt)
    else:
        yield {"log": _log(request)}
