"""The driver of a pool's worker: its requests are functions to call."""

import signal
import sys
from collections.abc import Callable, Iterator


def run(task: Callable[[], object]) -> Iterator[object]:
    # Unwinding, unlike the default action, stops the commands that the task has started.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    yield task()
