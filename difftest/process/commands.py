"""Runs a user's command: with no shell, and with bounds on its time and its output."""

import contextlib
import math
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from difftest.model.errors import UsageError
from difftest.model.limits import MAX_FILE_BYTES
from difftest.process.endings import MESSAGE_BYTES

_CHECK_SECONDS = 0.25


@dataclass(frozen=True)
class Finished:
    exit_status: int | None  # negative for a signal; None if it was stopped for its time or its output
    output: bytes
    message: str  # the start of its standard error
    seconds: float

    def without(self, scratch_path: str) -> "Finished":
        """The same failure must read the same, in whichever temporary folder it happened."""
        return replace(self, message=self.message.replace(scratch_path, ""))


def split_command(command: str) -> list[str]:
    """The command's words, with its program found, so that it runs from any folder."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"cannot split the command {command!r}: {str(error).lower()}") from None
    if not words:
        raise UsageError("the command is empty")
    program = shutil.which(words[0])
    if program is None:
        cause = "is not executable" if Path(words[0]).is_file() else "was not found"
        hint = f"; write ./{words[0]} for a file in this folder" if Path(words[0]).name == words[0] else ""
        raise UsageError(f"the program {words[0]!r} {cause}{hint if Path(words[0]).is_file() else ''}")
    return [str(Path(program).absolute()), *words[1:]]


def run_command(
    words: Sequence[str], seconds: float, folder: Path | None = None, cpu_seconds: float | None = None
) -> Finished:
    started = time.monotonic()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        try:
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=messages,
                cwd=folder,
                start_new_session=True,
            )
        except OSError as error:
            raise UsageError(f"cannot run {words[0]}: {error.strerror}") from None
        try:
            _limit(process.pid, cpu_seconds or seconds * (os.cpu_count() or 1))
            exit_status = _wait(process, started + seconds, (output, messages))
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)  # whatever it started goes too
            process.wait()
        output.seek(0)
        messages.seek(0)
        message = messages.read(MESSAGE_BYTES).decode(errors="replace")
        return Finished(exit_status, output.read(MAX_FILE_BYTES), message, time.monotonic() - started)


def _limit(pid: int, cpu_seconds: float) -> None:
    """These hold even if difftest itself is killed."""
    if sys.platform == "linux":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
            resource.prlimit(pid, resource.RLIMIT_CPU, (math.ceil(cpu_seconds), math.ceil(cpu_seconds) + 1))


def _wait(process: "subprocess.Popen[bytes]", deadline: float, files: Sequence[IO[bytes]]) -> int | None:
    while (left := deadline - time.monotonic()) > 0:
        if any(os.fstat(file.fileno()).st_size > MAX_FILE_BYTES for file in files):
            break
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(min(left, _CHECK_SECONDS))
    return None
