"""A command that a user gives for testing: programs joined by `&&`, with placeholders for scratch files."""

import itertools
import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from difftest.model.errors import UsageError
from difftest.process.commands import Finished, run_on_cpu_time, split_command

# Stands for a scratch file, as in {in.ll}, {out.json} or {in.ll:mini}.
PLACEHOLDER = re.compile(r"\{(?P<role>in|out)(?P<suffix>\.\w+)(?::(?P<flavor>[\w-]+))?\}")
_MISSPELT_PLACEHOLDER = re.compile(r"(?<![^\s=])\{(in|out|(in|out)put(\.\w+)?)\}(?!\S)")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""")
_SHELL_WORDS = frozenset({"|", "||", ";", "&", "<", ">", ">>", "2>", "2>&1"})
_THEN = "&&"


@dataclass(frozen=True)
class CommandLine:
    commands: tuple[tuple[str, ...], ...]

    @classmethod
    def parse(cls, text: str) -> "CommandLine":
        """Refuses what would reach a program as a stray argument, and so pass for that program's fault."""
        words, unquoted = split_command(text), _QUOTED.sub("_", text)
        if found := _SHELL_WORDS.intersection(unquoted.split()):
            raise UsageError(
                f"no shell reads the command {text!r}, so it cannot have {min(found)!r}; join programs with"
                f" {_THEN}, and name a file between them with a placeholder"
            )
        if misspelt := _MISSPELT_PLACEHOLDER.search(unquoted):
            raise UsageError(f"{misspelt[0]} is no placeholder; write one as in {{in.ll}} or {{out.wasm}}")
        parts = [list(part) for is_then, part in itertools.groupby(words, _THEN.__eq__) if not is_then]
        return cls(
            tuple(tuple(it if PLACEHOLDER.search(it[0]) else split_command(shlex.join(it))) for it in parts)
        )

    def commands_in(self, folder: Path | str) -> list[list[str]]:
        return [
            [PLACEHOLDER.sub(lambda found: f"{folder}/{found['role']}{found['suffix']}", it) for it in words]
            for words in self.commands
        ]

    def run_in(
        self, folder: Path | str, seconds: float, working_folder: Path | None = None
    ) -> tuple[Finished, bool]:
        """How the first program to fail ended, or else the last; and whether that one is the last.

        The scratch files are in `folder`, and each program has `seconds` of CPU time.
        """
        endings = []
        for words in self.commands_in(folder):
            endings.append(run_on_cpu_time(words, seconds, working_folder))
            if endings[-1].exit_status != 0:
                break
        finished = replace(endings[-1], seconds=sum(it.seconds for it in endings))
        return finished.without(f"{folder}/"), len(endings) == len(self.commands)


def program_of(command: str) -> str:
    """`opt` for `/usr/bin/opt-22 -O2 {in.ll}`."""
    return re.sub(r"^.*/|[-.\d]*$", "", "".join(command.split()[:1]))
