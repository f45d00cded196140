"""Runs a driver in a child process, where a crash, a panic or a hang does no harm."""

import contextlib
import io
import multiprocessing
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import IO, Any

from difftest.model.limits import MEBIBYTE
from difftest.model.outcomes import Result, Status
from difftest.process import serve
from difftest.process.commands import both_ends, signal_group
from difftest.process.endings import MESSAGE_BYTES, WALL_SECONDS_PER_CPU_SECOND, abnormal_end

MEMORY_BYTES = 4096 * MEBIBYTE
REQUESTS_PER_PROCESS = 2000  # engines leak


class DriverError(RuntimeError):
    """A driver raised an exception: a fault of difftest, and not of the engine."""


@dataclass(frozen=True)
class Answer:
    replies: list[Any]
    death: Result | None = None  # if the child ended before it was done: CRASHED, HUNG or EXHAUSTED


class _Server:
    """The process that has loaded a driver, and the one fork of it that serves."""

    def __init__(
        self,
        driver: Path,
        packages: Path | None,
        memory_bytes: int,
        environment: Mapping[str, str],
        python: Sequence[str],
    ) -> None:
        self.control, theirs = socket.socketpair()
        self.messages = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - lives as long as the server
        self.journal = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - likewise
        self.fork: Connection | None = None
        self.requests = 0  # that the fork has had
        self.cpu_seconds = 0.0
        descriptors = [theirs.fileno(), self.journal.fileno()]
        arguments = [*descriptors, memory_bytes, driver, *([packages] if packages else [])]
        with theirs:
            self.process = subprocess.Popen(
                [*python, "-P", serve.__file__, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=self.messages,
                pass_fds=descriptors,
                env={**os.environ, "RUST_BACKTRACE": "0", **environment},
                start_new_session=True,  # or Ctrl-C would look like the engine's crash
            )
        self.stop = weakref.finalize(self, _stop, self.process, self.control, self.messages, self.journal)

    def connection(self) -> Connection:
        """To the fork. Each has its own, so nothing that one left unread reaches the next."""
        if self.fork is None:
            self.fork, theirs = multiprocessing.Pipe()
            self.requests = 0
            with theirs:
                socket.send_fds(self.control, [b"f"], [theirs.fileno()])
        return self.fork

    def exit_status(self) -> int:
        """Waits for the fork to end. If the server ends instead, the status is its own."""
        if self.fork:
            self.fork.close()
        self.fork, ending = None, b""
        with contextlib.suppress(ConnectionError):
            ending = self.control.recv(serve.ENDING.size, socket.MSG_WAITALL)
        if not ending:
            return self.process.wait()
        status, self.cpu_seconds = serve.ENDING.unpack(ending)
        return int(status)

    def is_spent(self, most_requests: int) -> bool:
        """Between requests, there is something to read only if a process has ended."""
        return self.requests >= most_requests or bool(wait([self.control], 0))

    def end_fork(self) -> bool:
        """Ends it and whatever it has started. Whether the server is then ready for another."""
        signal_group(self.process, signal.SIGTERM)
        if self.fork:
            self.fork.close()
            self.fork = None
            if not wait([self.control], serve.GRACE_SECONDS):
                return False
            self.exit_status()
        return self.process.poll() is None

    def take_replies(self) -> list[Any]:
        """The journal's position is shared with the child: it is where the last reply ends."""
        size = self.journal.tell()
        self.journal.seek(0)
        written = io.BytesIO(self.journal.read(size))
        self.journal.seek(0)
        unpickler, replies = pickle.Unpickler(written), []
        with contextlib.suppress(EOFError, pickle.UnpicklingError):  # the child may have died within one
            while written.tell() < size:
                replies.append(unpickler.load())
        return replies

    def last_words(self) -> str:
        return both_ends(self.messages, MESSAGE_BYTES)


def _stop(process: "subprocess.Popen[bytes]", control: socket.socket, *files: IO[bytes]) -> None:
    control.close()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.communicate(timeout=serve.GRACE_SECONDS)  # closes its standard input, which ends it
    signal_group(process, signal.SIGKILL)
    process.wait()
    for file in files:
        file.close()


class Worker:
    """Starts its child on first use, and again after it has died.

    `driver` is a file as `serve` describes it. `packages` is a folder that goes first on the child's path.
    A `memory_bytes` of 0 sets no limit. `environment` holds further variables for the child, and
    `python` is the command that starts it.
    """

    def __init__(
        self,
        driver: Path,
        packages: Path | None = None,
        memory_bytes: int = MEMORY_BYTES,
        environment: Mapping[str, str] | None = None,
        python: Sequence[str] = (sys.executable,),
    ) -> None:
        self.most_requests = REQUESTS_PER_PROCESS
        self._python = python
        self._environment = environment or {}
        self._memory_bytes = memory_bytes
        self._driver = driver
        self._packages = packages
        self._server: _Server | None = None

    @property
    def cpu_seconds(self) -> float:
        """Of the living server and its forks. The operating system counts those of one that has ended."""
        return self._server.cpu_seconds if self._server else 0.0

    def ask(self, request: object, cpu_seconds: float) -> Answer:
        if self._server and self._server.is_spent(self.most_requests):
            self.renew()
        server = self._server = self._server or _Server(
            self._driver, self._packages, self._memory_bytes, self._environment, self._python
        )
        try:
            answer = self._exchange(server, request, cpu_seconds)
        except BaseException:
            self.close()  # or the next request would get this one's replies
            raise
        if answer.death:
            self.renew()
        return answer

    def _exchange(self, server: _Server, request: object, cpu_seconds: float) -> Answer:
        server.messages.seek(0)  # which moves the child's position too
        server.messages.truncate()
        try:
            connection = server.connection()
            server.requests += 1
            connection.send((request, cpu_seconds))
            if not connection.poll(cpu_seconds * WALL_SECONDS_PER_CPU_SECOND):
                replies = server.take_replies()
                self.close()  # it may still be loading, or go on writing
                return Answer(replies, Result(Status.HUNG, reason="no answer"))
            kind, content = connection.recv()
        except (EOFError, ConnectionError):
            death = abnormal_end(server.exit_status(), server.last_words())
            return Answer(server.take_replies(), death)
        if kind == serve.FAULT:
            raise DriverError(content)
        server.cpu_seconds = content
        return Answer(server.take_replies())

    def interrupt(self) -> None:
        """Ends the child from another thread, so that a waiting `ask` returns."""
        if server := self._server:
            signal_group(server.process, signal.SIGTERM)

    def renew(self) -> None:
        """Makes the next request go to a process that has served none."""
        if self._server and not self._server.end_fork():
            self.close()

    def close(self) -> None:
        if self._server:
            self._server.stop()
            self._server = None


class _ThreadWorkers(threading.local):
    def __init__(self) -> None:
        self.by_driver: dict[tuple[Path, Path | None, str, object], Worker] = {}
        self.make: Callable[[Path, Path | None], Worker] = Worker


_workers = _ThreadWorkers()


def shared_worker(
    driver: Path, packages: Path | None = None, *, purpose: str = "", python: Sequence[str] = ()
) -> Worker:
    """This thread's reusable worker for a driver: one for each `purpose`. `python` starts a foreign one."""
    key = driver, packages, purpose, _workers.make
    if key not in _workers.by_driver:
        worker = Worker(driver, packages, python=python) if python else _workers.make(driver, packages)
        _workers.by_driver[key] = worker
    return _workers.by_driver[key]


@contextlib.contextmanager
def workers_made_by(make: Callable[[Path, Path | None], Worker]) -> Iterator[None]:
    """Meanwhile this thread shares another set of workers, which it keeps for the next time."""
    usual, _workers.make = _workers.make, make
    try:
        yield
    finally:
        _workers.make = usual


def renew_shared_workers() -> None:
    for (*_, make), worker in _workers.by_driver.items():
        if make is _workers.make:
            worker.renew()


def cpu_seconds_used() -> float:
    """By this process, its children that have ended, and this thread's workers."""
    return sum(os.times()[:4]) + sum(worker.cpu_seconds for worker in _workers.by_driver.values())
