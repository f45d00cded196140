"""libFuzzer, turned inside out. `atheris.Fuzz` never returns, so it gets a thread, and waits there for us."""

import atexit
import os
import signal
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue
from typing import TypeAlias

import atheris

_Counter: TypeAlias = Callable[[], None]
_COUNTERS_AT_ONCE = 1024  # libFuzzer has room for only so many additions
_FLAGS = (
    "-mutate_depth=1",  # so that a parent is always an input that was kept
    "-reduce_inputs=0",
    "-len_control=0",
    "-verbosity=0",
    # Workers have their own limits, and nothing that can crash runs in libFuzzer's thread.
    *(f"-{limit}=0" for limit in ("timeout", "rss_limit_mb", "detect_leaks")),
    *(f"-handle_{name}=0" for name in ("segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz")),
    f"-exact_artifact_path={os.devnull}",  # where it would write an input that it thinks slow
)


class LibFuzzer:
    """It holds the kept inputs, and proposes which to vary next. A process can have only one."""

    def __init__(self, seed: int, most_bytes: int) -> None:
        self._parents: SimpleQueue[bytes] = SimpleQueue()
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        self._counters: defaultdict[int | None, _Counter] = defaultdict(_new_counters().__next__)
        self._reached = [self._counters[None]]  # it gives up if its first input reaches nothing
        signal.signal(signal.SIGALRM, lambda *_: None)  # or atheris sets its own, which a thread cannot
        atexit.register(os._exit, 0)  # an orderly exit can wait for ever on libFuzzer's thread
        atheris.Setup(
            ["difftest", f"-seed={seed + 1}", f"-max_len={most_bytes}", *_FLAGS],
            self._test_one_input,
            custom_mutator=self._mutate,
        )
        threading.Thread(target=atheris.Fuzz, daemon=True).start()
        self._parent = self._parents.get()

    def answer(self, data: bytes, branches: Iterable[int]) -> None:
        """Tells it of an input that was tried. It keeps the input if a branch is new."""
        self._reached = [self._counters[branch] for branch in branches]
        self._answers.put(data)
        self._parent = self._parents.get()

    def propose(self) -> bytes:
        """Passes on to another parent, with nothing tried."""
        self.answer(self._parent, ())
        return self._parent

    def _mutate(self, parent: bytes, _most_bytes: int, _seed: int) -> bytes:
        self._parents.put(parent)
        return self._answers.get()

    def _test_one_input(self, _: bytes) -> None:
        for counter in self._reached:
            counter()


def _new_counters() -> Iterator[_Counter]:
    """Each is an empty function, instrumented: to call it is to tell libFuzzer of a branch."""
    while True:
        yield from [atheris.instrument_func(lambda: None) for _ in range(_COUNTERS_AT_ONCE)]
