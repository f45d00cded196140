"""libFuzzer, turned inside out. `atheris.Fuzz` never returns, so it gets a thread, and waits there for us."""

import atexit
import os
import signal
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from queue import SimpleQueue

import atheris

_COUNTERS = 1 << 17  # branches beyond so many share them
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


@dataclass(frozen=True)
class Turn:
    """What libFuzzer wants tried next: a mutation of one of its inputs, or a cross of two."""

    parent: bytes
    mate: bytes | None
    seed: int


class LibFuzzer:
    """A process can have only one."""

    def __init__(self, seed: int, most_bytes: int) -> None:
        self._turns: SimpleQueue[Turn] = SimpleQueue()
        self._answers: SimpleQueue[tuple[bytes, list[int]]] = SimpleQueue()
        self._reached: list[int] = []
        self._counters = [atheris._reserve_counter() for _ in range(_COUNTERS)]
        self._counter_of: dict[int, int] = {}
        signal.signal(signal.SIGALRM, lambda *_: None)  # or atheris sets its own, which a thread cannot
        atexit.register(os._exit, 0)  # an orderly exit can wait for ever on libFuzzer's thread
        atheris.Setup(
            ["difftest", f"-seed={seed % (1 << 31) + 1}", f"-max_len={most_bytes}", *_FLAGS],
            self._test_one_input,
            custom_mutator=lambda parent, _, seed: self._ask(Turn(parent, None, seed)),
            custom_crossover=lambda parent, mate, _, seed: self._ask(Turn(parent, mate, seed)),
        )
        threading.Thread(target=atheris.Fuzz, daemon=True).start()
        self.turn = self._turns.get()

    def answer(self, data: bytes, branches: Iterable[int] = ()) -> None:
        """Ends the turn with the input that was tried. libFuzzer keeps it if it has a new branch."""
        numbers = self._counter_of
        counters = [numbers.setdefault(branch, 1 + len(numbers) % (_COUNTERS - 1)) for branch in branches]
        self._answers.put((data, counters))
        self.turn = self._turns.get()

    def skip(self) -> Turn:
        self.answer(self.turn.parent)
        return self.turn

    def _ask(self, turn: Turn) -> bytes:
        self._turns.put(turn)
        data, self._reached = self._answers.get()
        return data

    def _test_one_input(self, _: bytes) -> None:
        for index in (0, *self._reached):  # it gives up if its first input reaches nothing
            atheris._trace_branch(self._counters[index])
