"""Cleans up after a process that is killed outright: it ends its commands and removes its scratch folders.

The janitor is a child that needs only the standard library. It is told what is in use, and acts when its
standard input ends.
"""

import contextlib
import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path


@functools.cache
def _pipe_to_janitor() -> int:
    theirs, ours = os.pipe()
    quiet = subprocess.DEVNULL
    janitor = subprocess.Popen(
        [sys.executable, "-I", "-S", __file__],
        stdin=theirs,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,
    )
    janitor.returncode = 0  # it outlives us, so nobody waits for it
    os.close(theirs)
    return ours


@contextlib.contextmanager
def watched(thing: int | str) -> Iterator[None]:
    """A process group or a folder. Each line to the janitor starts or ends its watch."""
    pipe, line = _pipe_to_janitor(), f"{json.dumps(thing)}\n".encode()
    with contextlib.suppress(BrokenPipeError):
        os.write(pipe, line)
    try:
        yield
    finally:
        with contextlib.suppress(BrokenPipeError):
            os.write(pipe, line)


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="difftest-") as folder, watched(folder):
        try:
            yield Path(folder)
        except OSError as error:
            error.filename = error.filename or folder  # a failed write names no file
            raise


def _clean_up() -> None:
    things: set[int | str] = set()
    for line in sys.stdin:
        things ^= {json.loads(line)}
    for group in (it for it in things if isinstance(it, int)):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)
    for folder in (it for it in things if isinstance(it, str)):
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _clean_up()
