"""The child's side of a worker. It needs only the standard library, so any release can sit beside it.

A driver is a file with `run(request)`, which yields replies. Each goes into a journal file as soon as it is
made, so that a crash loses none of those before it, and the parent is woken only once. An object that several
replies share is written once, so a driver must not change what it has yielded.

The driver is loaded once, by a server that then only forks: one fork serves requests until it dies or is let
go, and the next costs milliseconds. So a driver starts threads in `run`, if at all, and not as it loads.
"""

import contextlib
import gc
import os
import pickle
import resource
import runpy
import signal
import socket
import struct
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from typing import IO

DONE, FAULT = "done", "fault"
ENDING = struct.Struct("id")  # a fork's exit status, and the CPU time of the server and all its forks
GRACE_SECONDS = 1.0  # for a driver that handles SIGTERM to clean up

Run = Callable[[object], Iterable[object]]


def _exit_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)  # the parent never writes, so this returns when it lets go
    os.killpg(0, signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _load(driver: str) -> Run:
    """If it cannot be loaded, every request fails with the cause."""
    try:
        run: Run = runpy.run_path(driver)["run"]
    except Exception as error:
        cause = error

        def run(request: object) -> Iterable[object]:
            raise cause

    return run


def _serve(run: Run, connection: Connection, journal: IO[bytes], earlier_seconds: float) -> None:
    while True:
        request, cpu_seconds = connection.recv()
        # SIGPROF's default action ends the process, which works in the middle of native code too.
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        pickler = pickle.Pickler(journal)
        for reply in run(request):
            pickler.dump(reply)
            journal.flush()
        signal.setitimer(signal.ITIMER_PROF, 0)
        connection.send((DONE, earlier_seconds + _cpu_seconds()))


def _fork_on_demand(control: socket.socket) -> tuple[Connection, float]:
    """Returns only in a fork, with its connection and the CPU time that was used before it."""
    on_sigterm = signal.signal(signal.SIGTERM, signal.SIG_IGN)  # the server stays, to wait for its fork
    gc.freeze()  # or each fork's collector would copy every page
    with control, contextlib.suppress(ConnectionError):
        while descriptors := socket.recv_fds(control, 1, 1)[1]:
            earlier_seconds = _cpu_seconds()
            with warnings.catch_warnings(action="ignore"):  # of our thread, which holds no lock
                fork = os.fork()
            if not fork:
                signal.signal(signal.SIGTERM, on_sigterm)
                os.set_inheritable(descriptors[0], False)
                return Connection(descriptors[0]), earlier_seconds
            os.close(descriptors[0])
            status = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
            control.sendall(ENDING.pack(status, _cpu_seconds()))
    os._exit(0)


def main(control: str, journal: str, memory_bytes: str, driver: str, *packages: str) -> None:
    threading.Thread(target=_exit_with_parent, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # or users' code that reads its input would wait for ever
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Not RLIMIT_AS: engines reserve terabytes of address space that they never touch.
    _, most = resource.getrlimit(resource.RLIMIT_DATA)
    if int(memory_bytes) and sys.platform == "linux" and most == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (int(memory_bytes), most))
    sys.path[:0] = packages
    run = _load(driver)
    connection, earlier_seconds = _fork_on_demand(socket.socket(fileno=int(control)))
    try:
        _serve(run, connection, os.fdopen(int(journal), "wb"), earlier_seconds)
    except (EOFError, ConnectionError):
        pass
    except Exception:
        connection.send((FAULT, traceback.format_exc()))


if __name__ == "__main__":
    main(*sys.argv[1:])
