"""An executor whose processes are replaced when they die. The standard pools break for good, or hang."""

import os
import queue
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from difftest.process.worker import Worker

T = TypeVar("T")
_DRIVER = Path(__file__).with_name("pool_driver.py")
TASK_CPU_SECONDS = 24 * 3600.0  # tasks bound themselves


class WorkerLostError(RuntimeError):
    """The process that ran a task died. The task may be given again."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WorkerPool(Executor):
    """Tasks and results must be picklable. A task's exception arrives as a DriverError."""

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size)
        # Users' commands would inherit a memory limit, and one built with a sanitizer cannot start under it.
        self._workers = [Worker(_DRIVER, memory_bytes=0) for _ in range(size)]
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        self._running: set[Future[Any]] = set()
        for worker in self._workers:
            self._idle.put(worker)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future = self._threads.submit(self._run, partial(fn, *args, **kwargs))
        self._running.add(future)
        future.add_done_callback(self._running.discard)
        return future

    def _run(self, task: Callable[[], T]) -> T:
        worker = self._idle.get()
        try:
            answer = worker.ask(task, TASK_CPU_SECONDS)
        finally:
            self._idle.put(worker)
        if answer.death:
            raise WorkerLostError(f"{answer.death.reason}\n{answer.death.detail}".strip())
        result: T = answer.replies[0]
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, tasks that are running are stopped too."""
        self._threads.shutdown(wait=not cancel_futures, cancel_futures=cancel_futures)
        self._interrupt_running()
        for worker in self._workers:
            worker.close()

    def _interrupt_running(self) -> None:
        while running := [future for future in self._running.copy() if not future.done()]:
            for worker in self._workers:
                worker.interrupt()
            wait(running, timeout=1.0)  # a child that was only starting gets its signal next time
