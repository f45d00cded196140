"""The user's command: one program, or several with `&&` between them. No shell reads it."""

import itertools
import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from difftest.ir.language import IR_OF_SUFFIX, Flavor, flavor_named
from difftest.model.errors import UsageError
from difftest.process.commands import PLACEHOLDER, run_command, split_command
from difftest.process.endings import WALL_SECONDS_PER_CPU_SECOND, is_orderly

SUFFIXES = (".wast", ".ll")
_THEN = "&&"
_SHELL_WORDS = frozenset({"|", "||", ";", "&", "<", ">", ">>", "2>", "2>&1"})
_OUTPUT_LINES, _OUTPUT_LENGTH = 4, 2000  # of the end of standard output, where a runner says what failed


@dataclass(frozen=True)
class Ending:
    """How the first program to fail ended, or else the last."""

    exit_status: int | None  # as `Finished` has it
    errors: str
    output: bytes
    is_last: bool

    @property
    def passed(self) -> bool:
        return self.exit_status == 0

    @property
    def is_orderly(self) -> bool:
        return is_orderly(self.exit_status, self.errors)

    @property
    def message(self) -> str:
        lines = self.output[-_OUTPUT_LENGTH:].decode(errors="replace").splitlines()[-_OUTPUT_LINES:]
        return "\n".join([self.errors.strip(), *lines]).strip()


@dataclass(frozen=True)
class Pipeline:
    commands: Sequence[Sequence[str]]
    suffix: str
    flavor_name: str

    @classmethod
    def parse(cls, text: str) -> "Pipeline":
        inputs = {
            (it["suffix"], it["flavor"] or "") for it in PLACEHOLDER.finditer(text) if it["role"] == "in"
        }
        if len(inputs) != 1 or min(inputs)[0] not in SUFFIXES:
            raise UsageError(
                f"the command {text!r} needs {{in.wast}} or {{in.ll}}, for the case that it runs"
            )
        words = split_command(text)
        if found := _SHELL_WORDS.intersection(words):
            raise UsageError(
                f"no shell reads the command {text!r}, so it cannot have {min(found)!r}; join programs with"
                f" {_THEN}, and name a file between them as in {{out.json}}"
            )
        parts = [list(part) for is_then, part in itertools.groupby(words, _THEN.__eq__) if not is_then]
        commands = [it if PLACEHOLDER.search(it[0]) else split_command(shlex.join(it)) for it in parts]
        pipeline = cls(commands, *min(inputs))
        _ = pipeline.flavor  # an unknown one is the user's to know at once
        return pipeline

    @property
    def ir(self) -> str:
        return IR_OF_SUFFIX[self.suffix]

    @property
    def flavor(self) -> Flavor | None:
        return flavor_named(self.flavor_name, self.ir) if self.flavor_name else None

    def commands_in(self, folder: str) -> list[list[str]]:
        return [
            [PLACEHOLDER.sub(lambda found: f"{folder}/{found['role']}{found['suffix']}", it) for it in words]
            for words in self.commands
        ]

    def run(self, script: str, seconds: float) -> Ending:
        """Each program has `seconds` of CPU time."""
        with tempfile.TemporaryDirectory(prefix="difftest-") as scratch:
            Path(scratch, f"in{self.suffix}").write_text(script, encoding="utf-8")
            for count, words in enumerate(self.commands_in(scratch), 1):  # noqa: B007
                finished = run_command(words, seconds * WALL_SECONDS_PER_CPU_SECOND, cpu_seconds=seconds)
                if finished.exit_status != 0:
                    break
        errors = finished.without(f"{scratch}/").message
        output = finished.output.replace(f"{scratch}/".encode(), b"")
        return Ending(finished.exit_status, errors, output, count == len(self.commands))
