"""The child's side of a worker. It needs only the standard library, so any release can sit beside it.

A driver is a file with `run(request)`, which yields replies. Each goes into a journal file as soon as it is
made, so that a crash loses none of those before it, and the parent is woken only once. An object that several
replies share is written once, so a driver must not change what it has yielded.
"""

import os
import pickle
import resource
import runpy
import signal
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection
from typing import IO

DONE, FAULT = "done", "fault"
GRACE_SECONDS = 1.0  # for a driver that handles SIGTERM to clean up


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # the parent never writes, so this returns when it lets go
    os.killpg(0, signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _serve(connection: Connection, journal: IO[bytes], driver: str) -> None:
    run = runpy.run_path(driver)["run"]
    while True:
        request, cpu_seconds = connection.recv()
        # SIGPROF's default action ends the process, which works in the middle of native code too.
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        pickler = pickle.Pickler(journal)
        for reply in run(request):
            pickler.dump(reply)
            journal.flush()
        signal.setitimer(signal.ITIMER_PROF, 0)
        connection.send((DONE, sum(os.times()[:4])))


def main(descriptor: str, journal: str, memory_bytes: str, driver: str, *packages: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Not RLIMIT_AS: engines reserve terabytes of address space that they never touch.
    _, most = resource.getrlimit(resource.RLIMIT_DATA)
    if int(memory_bytes) and sys.platform == "linux" and most == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (int(memory_bytes), most))
    sys.path[:0] = packages
    connection = Connection(int(descriptor))
    try:
        _serve(connection, os.fdopen(int(journal), "wb"), driver)
    except (EOFError, ConnectionError):
        pass
    except Exception:
        connection.send((FAULT, traceback.format_exc()))


if __name__ == "__main__":
    main(*sys.argv[1:])
