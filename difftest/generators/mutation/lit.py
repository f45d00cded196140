"""Reads the `RUN:` lines of a test for LLVM's `lit`. They are data, and are never run."""

import re
import shlex
from collections.abc import Iterator

_RUN_LINE = re.compile(r"^[ \t;/]*RUN:(.*)$", re.MULTILINE)


def arguments_of(tool: str, text: str) -> Iterator[list[str]]:
    """For each command that starts it."""
    lines = "".join(f"{line.rstrip()}\n" for line in _RUN_LINE.findall(text)).replace("\\\n", " ")
    for command in re.split(r"[|\n]", lines):
        try:
            program, *words = shlex.split(command)
        except ValueError:  # an unclosed quote, or no word
            continue
        if program.removeprefix("%") == tool:
            yield words
