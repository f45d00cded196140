"""A Dask cluster as a campaign's executor."""

import importlib.metadata
import logging
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from typing import Any, TypeVar

from difftest.model.errors import UsageError

T = TypeVar("T")
_WAIT_SECONDS = 30


class Cluster(Executor):
    """Dask runs a lost worker's task again and delivers one result, so no case is counted twice."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UsageError("--cluster needs Dask: install difftest's [cluster] extra") from None
        logging.getLogger("distributed.client").disabled = True  # it logs a traceback for a lost scheduler
        try:
            self._client = Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._check_workers(address)
        except BaseException:
            self._client.close()
            raise
        self.threads: int = sum(self._client.nthreads().values())
        self._executor = self._client.get_executor(pure=False)

    def _check_workers(self, address: str) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError:
            raise UsageError(f"the Dask scheduler at {address} has no workers") from None
        ours = importlib.metadata.version("difftest")
        theirs = self._client.run(importlib.metadata.version, "difftest", on_error="return")
        for worker, version in theirs.items():
            if version != ours:
                raise UsageError(f"the Dask worker {worker} needs difftest {ours}, as this machine has")

    def run_everywhere(self, action: Callable[[], None]) -> None:
        """Once on each worker, also on those that join later."""
        self._client.register_worker_callbacks(lambda: action())

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if self._client.status != "running":
            raise ConnectionError("the Dask scheduler is gone; the same --out resumes the campaign")
        # Inside a partial, Dask does not take the arguments apart in search of its own objects.
        future: Future[T] = self._executor.submit(partial(fn, *args, **kwargs))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._executor.shutdown(wait=wait and not cancel_futures)
        self._client.close()
