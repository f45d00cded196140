"""A user's command as the test of a reduction."""

import os
import re
from abc import ABC, abstractmethod
from pathlib import Path

from difftest.model.errors import UsageError
from difftest.process.commands import Finished, run_command, split_command
from difftest.process.endings import abnormal_end
from difftest.process.janitor import scratch_folder
from difftest.routes.symptoms import crash_site

FIRST_RUN_SECONDS = 600.0
# A candidate may take this much longer than the input did, before it counts as not interesting.
_TIME_FACTOR, _LEAST_SECONDS = 10, 5.0


class Script(ABC):
    """The candidate is a file with the input's name, and its path is the command's last argument."""

    def __init__(self, command: str, name: str, seconds: float | None = None) -> None:
        self.runs = 0
        self._name = name
        self._words = split_command(command)
        self._fixed_seconds = seconds
        self._seconds = seconds or FIRST_RUN_SECONDS
        self._runs_beside_file = True

    @abstractmethod
    def _holds(self, finished: Finished) -> bool: ...

    @abstractmethod
    def _learn(self, content: bytes) -> Finished:
        """Runs on the input. Raises UsageError if that is not interesting."""

    def calibrate(self, content: bytes) -> None:
        """Checks that the input is interesting, twice over, and sets the time limit for candidates."""
        first = self._learn(content)
        self._seconds = self._fixed_seconds or max(_LEAST_SECONDS, _TIME_FACTOR * first.seconds)
        again = self._run(content)
        if not self._holds(again):
            raise UsageError(f"the test is flaky: it held on the input once, and then {_ending(again)}")

    def is_interesting(self, content: bytes) -> bool:
        return self._holds(self._run(content))

    def _run(self, content: bytes) -> Finished:
        self.runs += 1
        with scratch_folder() as scratch:
            path = scratch / self._name
            path.write_bytes(content)
            if self._runs_beside_file:
                words = [_findable(word, self._name) for word in self._words]
                finished = run_command([*words, str(path)], self._seconds, path.parent)
            else:
                finished = run_command([*self._words, str(path)], self._seconds)
        return finished.without(f"{scratch}/")

    def _run_on_input(self, content: bytes) -> Finished:
        finished = self._run(content)
        if finished.exit_status is None:
            raise UsageError(f"the test timed out on the input after {self._seconds:g}s; see --timeout")
        return finished


class ExitZero(Script):
    def _holds(self, finished: Finished) -> bool:
        return finished.exit_status == 0

    def _learn(self, content: bytes) -> Finished:
        # C-Reduce's scripts look for the file in their working folder; llvm-reduce's may need the user's.
        finished = self._run_on_input(content)
        if self._holds(finished):
            return finished
        self._runs_beside_file = False
        finished = self._run_on_input(content)
        if not self._holds(finished):
            raise UsageError(f"the test must exit with 0 on the input, but {_ending(finished)}")
        if self.is_interesting(b""):
            raise UsageError(
                "the test works only in this folder, where it holds even on an empty file:"
                " make it read the file that its last argument names"
            )
        return finished


class SameCrash(Script):
    """With no pattern, the same exit status and crash site. With one, the same status and a match."""

    def __init__(
        self, command: str, name: str, seconds: float | None = None, pattern: str | None = None
    ) -> None:
        super().__init__(command, name, seconds)
        self._runs_beside_file = False
        self._exit_status: int | None = None
        self._site = ""
        try:
            self._pattern = None if pattern is None else re.compile(pattern, re.MULTILINE)
        except re.error as error:
            raise UsageError(f"--match {pattern!r} is not a regular expression: {error}") from None

    def _holds(self, finished: Finished) -> bool:
        if finished.exit_status != self._exit_status:
            return False
        if self._pattern:
            return bool(self._pattern.search(_words_of(finished)))
        return crash_site(_words_of(finished)) == self._site

    def _learn(self, content: bytes) -> Finished:
        finished = self._run_on_input(content)
        if finished.exit_status == 0:
            raise UsageError("the command must fail on the input, but it exited with 0")
        self._exit_status, self._site = finished.exit_status, crash_site(_words_of(finished))
        if not self._holds(finished):
            raise UsageError(
                f"--match does not match what the command says on the input: {_ending(finished)}"
            )
        return finished


def _findable(word: str, input_name: str) -> str:
    """A script or a data file that the command names must be found from any working folder."""
    return str(Path(word).absolute()) if word != input_name and os.path.isfile(word) else word  # noqa: PTH113 - never raises


def _words_of(finished: Finished) -> str:
    return finished.message if finished.message.strip() else finished.output[:65536].decode(errors="replace")


def _ending(finished: Finished) -> str:
    if finished.exit_status is None:
        return "it timed out"
    said = _words_of(finished).strip().partition("\n")[0][:200]
    how = abnormal_end(finished.exit_status, "").reason
    return f"it ended with {how}" + (f", saying: {said}" if said else "")
