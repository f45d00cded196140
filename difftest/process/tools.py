"""The stock tools that are installed here, and their versions."""

import functools
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from difftest.process.commands import run_command

_VERSION_SECONDS = 20.0


@dataclass(frozen=True)
class Tool:
    name: str  # as it is typed here
    version: str  # in its own words
    has_assertions: bool
    path: str

    @property
    def number(self) -> str:
        """Such as "22.1.8"; "" if it names none. The 64 of "qemu-aarch64 version 7.2" is not it."""
        found = re.search(r"\d+(\.\d+)+", self.version) or re.search(r"\d+", self.version)
        return found[0] if found else ""

    @property
    def release(self) -> list[int]:
        return [*map(int, self.number.split("."))] if self.number else []


def chosen(program: str, major: str = "") -> Tool | None:
    """The one that PATH chooses: its plain name if that will do, or else a numbered one, as Debian has."""
    names = (program, f"{program}-{major}") if major else (program,)
    tools = (tool_named(name) for name in names if shutil.which(name))
    fitting = (it for it in tools if not major or it.number.partition(".")[0] == major)
    return next(fitting, None) or (None if major else newest(program))


def newest(program: str) -> Tool | None:
    """Of `opt`, `opt-19` and `opt-22` on PATH. The plain name wins a tie."""
    form = re.compile(rf"{re.escape(program)}(-\d+)?")
    paths = (path for folder in os.get_exec_path() for path in Path(folder).glob(f"{program}*"))
    names = {it.name for it in paths if form.fullmatch(it.name) and os.access(it, os.X_OK) and it.is_file()}
    return max(map(tool_named, sorted(names)), key=lambda it: it.release, default=None)


def tool_named(name: str) -> Tool:
    return _asked(name, tuple(os.get_exec_path()))


@functools.cache
def _asked(name: str, _search_path: tuple[str, ...]) -> Tool:
    said = run_command([name, "--version"], _VERSION_SECONDS).output.decode(errors="replace")
    version = next((line.strip() for line in said.splitlines() if re.search(r"\d", line)), name)
    return Tool(name, version, "with assertions" in said, str(Path(shutil.which(name) or name).absolute()))
