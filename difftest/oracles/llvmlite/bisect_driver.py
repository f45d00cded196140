"""Runs a driver with only the first "pass_limit" of LLVM's optional passes, or gives the log of them all.

LLVM's count of passes never resets, so each request gets a fork.
"""

import os
import signal
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

from difftest.oracles.backends import driver as for_any_target
from difftest.oracles.llvmlite import driver as in_process

_NO_LIMIT = 1 << 30


def _limited(request: dict[str, Any], limit: int, log: int) -> Iterator[dict[str, Any]]:
    os.dup2(log, 2)
    flag = f"-opt-bisect-limit={limit}"
    if "triple" in request:
        return for_any_target.run(request | {"flags": [*request["flags"], flag]})
    in_process.llvm.set_option("difftest", flag)
    return in_process.run(request)


def _log(request: dict[str, Any]) -> str:
    """Up to the one that crashes, if one does."""
    seconds = signal.getitimer(signal.ITIMER_PROF)[0]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        child = os.fork()
        if not child:
            try:
                signal.setitimer(signal.ITIMER_PROF, seconds)
                list(_limited(request | {"compile_only": True}, _NO_LIMIT, log.fileno()))
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        log.seek(0)
        return log.read()


def run(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    def attempt(send: Callable[[dict[str, Any]], None]) -> None:
        for reply in _limited(request, request["pass_limit"], os.open(os.devnull, os.O_WRONLY)):
            send(reply)

    for text in filter(None, map(request.get, ("harness", "world") * ("triple" not in request))):
        in_process.compile_harness(text, request["cpu"])  # now, so that it is not counted
    if "pass_limit" in request:
        yield from in_process.in_fork(attempt)
    else:
        yield {"log": _log(request)}
