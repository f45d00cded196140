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
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from difftest.model.errors import UsageError
from difftest.model.limits import MAX_FILE_BYTES
from difftest.process.endings import MESSAGE_BYTES, WALL_SECONDS_PER_CPU_SECOND
from difftest.process.janitor import watched

_CHECK_SECONDS = 0.25
_LARGEST_FILE_BYTES = 16 * MAX_FILE_BYTES  # that it may write anywhere
_running: "set[subprocess.Popen[bytes]]" = set()


@dataclass(frozen=True)
class Finished:
    exit_status: int | None  # negative for a signal; None if it was stopped for its time or its output
    output: bytes
    message: str  # its standard error, without the middle if it is long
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
    words: Sequence[str],
    seconds: float,
    folder: Path | None = None,
    cpu_seconds: float | None = None,
    message_bytes: int = MESSAGE_BYTES,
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
            _running.add(process)
            _limit(process.pid, cpu_seconds or seconds * (os.cpu_count() or 1))
            with watched(process.pid):
                exit_status = _wait(process, started + seconds, (output, messages))
        finally:
            _running.discard(process)
            signal_group(process, signal.SIGKILL)  # whatever it started goes too
            process.wait()
        output.seek(0)
        return Finished(
            exit_status,
            output.read(MAX_FILE_BYTES),
            both_ends(messages, message_bytes),
            time.monotonic() - started,
        )


def run_on_cpu_time(
    words: Sequence[str], seconds: float, folder: Path | None = None, message_bytes: int = MESSAGE_BYTES
) -> Finished:
    """For a tool under test, whose hang is a finding and so must not depend on how busy the machine is."""
    return run_command(words, seconds * WALL_SECONDS_PER_CPU_SECOND, folder, seconds, message_bytes)


def kill_running_commands() -> None:
    """Those that other threads wait for: an interrupt reaches only the main one."""
    for process in list(_running):
        signal_group(process, signal.SIGKILL)


def signal_group(process: "subprocess.Popen[bytes]", number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


def _limit(pid: int, cpu_seconds: float) -> None:
    """These hold even if difftest itself is killed."""
    if sys.platform == "linux":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
            resource.prlimit(pid, resource.RLIMIT_CPU, (math.ceil(cpu_seconds), math.ceil(cpu_seconds) + 1))
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (_LARGEST_FILE_BYTES, _LARGEST_FILE_BYTES))


def _wait(process: "subprocess.Popen[bytes]", deadline: float, files: Sequence[IO[bytes]]) -> int | None:
    """A thread keeps the watch, since waiting with a timeout polls, and that doubles a quick tool's time."""
    ended, stopped = threading.Event(), threading.Event()

    def watch() -> None:
        while not ended.wait(min(_CHECK_SECONDS, deadline - time.monotonic())):
            is_flooding = any(os.fstat(file.fileno()).st_size > MAX_FILE_BYTES for file in files)
            if is_flooding or time.monotonic() >= deadline:
                stopped.set()
                process.kill()
                return

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()  # which waits, and so may be interrupted too
        exit_status = process.wait()
    finally:
        ended.set()
        if watcher.is_alive():
            watcher.join()
    return None if stopped.is_set() or exit_status == -signal.SIGXFSZ else exit_status


def both_ends(file: IO[bytes], most: int) -> str:
    """An assertion comes first and a traceback last, so it is the middle of a long message that is cut."""
    size, half = file.seek(0, os.SEEK_END), most // 2
    file.seek(0)
    if size <= most:
        return file.read(size).decode(errors="replace")
    start = file.read(half)
    file.seek(size - half)
    return (start + b"\n[...]\n" + file.read(half)).decode(errors="replace")
