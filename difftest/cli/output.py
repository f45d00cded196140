"""Where commands write, and how they end."""

import json
from enum import IntEnum

from rich.console import Console


class ExitStatus(IntEnum):
    OK = 0
    FAILED = 1  # a divergence, or a failed check
    BAD_INPUT = 2
    NO_ANSWER = 3  # nothing could be compared, or difftest itself failed


def console(*, stderr: bool = False) -> Console:
    """Names and engines' messages are never read as markup. Away from a terminal, nothing is wrapped."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = 10_000
    return made


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
