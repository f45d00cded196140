"""A reduction as the user sees it: the best case so far in OUT, and its progress on the screen."""

import contextlib
import signal
import time
from collections.abc import Iterator
from pathlib import Path

import typer
from rich.progress import Progress, SpinnerColumn, TextColumn

from difftest.cli.output import console, print_json
from difftest.findings.reports.wording import counted
from difftest.process.files import write_atomically

_PLAIN_LINE_SECONDS = 5.0
_INTERRUPTED = 128 + signal.SIGINT


class Minutes:
    def __init__(self, out: Path, progress: Progress) -> None:
        self.out = out
        self.first_size = 0
        self.content: bytes | None = None
        self.tests = 0
        self.ways: list[str] = []
        self._progress = progress
        self._bar = progress.add_task("testing the input")
        self._started = self._last_line_at = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def note(self, content: bytes, tests: int, way: str) -> None:
        if self.content is None:
            self.first_size = len(content)
        if content != self.content:
            write_atomically(self.out, content)
        self.content, self.tests = content, tests
        if way not in self.ways:
            self.ways.append(way)
            self.say(way)
        self._progress.update(self._bar, description=self.status())
        if self._progress.disable and time.monotonic() - self._last_line_at >= _PLAIN_LINE_SECONDS:
            self._last_line_at = time.monotonic()
            self.say(self.status())

    def say(self, line: str) -> None:
        self._progress.console.print(line, soft_wrap=True)

    def status(self) -> str:
        size = counted(len(self.content or b""), "byte")
        return f"{self.first_size:,} to {size}, in {counted(self.tests, 'test')} and {self.seconds:.0f}s"


@contextlib.contextmanager
def reduction_minutes(out: Path, as_json: bool) -> Iterator[Minutes]:
    screen = console(stderr=True)
    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False))
    progress = Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal)
    minutes, is_complete = Minutes(out, progress), False
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), progress:
        yield minutes
        is_complete = True
    if as_json:
        sizes = {"bytes_before": minutes.first_size, "bytes_after": len(minutes.content or b"")}
        effort = {"tests": minutes.tests, "seconds": round(minutes.seconds, 1)}
        print_json({"out": str(out), "complete": is_complete, "ways": minutes.ways} | sizes | effort)
    elif minutes.content is not None:
        print(f"{out}: {minutes.status()}{'' if is_complete else '; stopped early'}")
    if not is_complete:
        raise typer.Exit(_INTERRUPTED)
