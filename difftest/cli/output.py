"""Where commands write, and how they end."""

import json
from collections.abc import Iterable
from enum import IntEnum

from rich.console import Console


class ExitStatus(IntEnum):
    OK = 0
    FAILED = 1  # a divergence, or a failed check
    BAD_INPUT = 2
    NO_ANSWER = 3  # too little was tested, or difftest itself failed

    @classmethod
    def of(cls, *, has_failures: bool, has_gaps: bool) -> "ExitStatus":
        return cls.FAILED if has_failures else cls.NO_ANSWER if has_gaps else cls.OK


def console(*, stderr: bool = False) -> Console:
    """Names and engines' messages are never read as markup. Away from a terminal, nothing is wrapped."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = 10_000
    return made


def show_gaps(gaps: Iterable[str], *, stderr: bool = False) -> None:
    for gap in gaps:
        console(stderr=stderr).print(gap, style="red", soft_wrap=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))
