"""A pipeline is a list of *runs*: a pass is in it once for each time that it runs."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from difftest.model.cases import Case
from difftest.model.limits import MAX_FILE_BYTES, Limits
from difftest.process.command_lines import PLACEHOLDER, CommandLine
from difftest.process.commands import run_on_cpu_time
from difftest.process.janitor import scratch_folder
from difftest.routes.route import Route, interpreter_of
from difftest.routes.steps import Step
from difftest.routes.transforms.commands import CommandTransform


class Pipeline(ABC):
    @property
    @abstractmethod
    def only_pass(self) -> str:
        """Its name, if there is just one."""

    @abstractmethod
    def runs_on(self, case: Case[Any], limits: Limits) -> list[str]:
        """Up to a crash, if there is one."""

    @abstractmethod
    def cut_to(self, runs: Sequence[str]) -> Step:
        """`runs` are its first ones."""

    @abstractmethod
    def alone(self, run: str) -> Iterable[Route]:
        """The ways to run that pass with no other, the plainest first."""

    def name_of(self, run: str) -> str:
        return run

    def round_trip(self) -> Route | None:
        """On which the tool only reads and prints, if it can be made to."""
        return None


@dataclass(frozen=True)
class CommandPipeline(Pipeline):
    transform: CommandTransform
    words: Sequence[str]  # of its command, without those that choose the passes
    chosen: Sequence[str]

    def with_flags(self, *flags: str) -> CommandTransform:
        words = [self.words[0], *flags, *self.words[1:]]
        quoted = (word if PLACEHOLDER.fullmatch(word) else shlex.quote(word) for word in words)
        return replace(self.transform, text=" ".join(quoted))

    def route_with(self, *flags: str) -> Route:
        return Route((self.with_flags(*flags),), interpreter_of(self.transform.target))

    def log_with(self, flags: Sequence[str], case: Case[Any], limits: Limits) -> str:
        """All of its standard error, of which a transform keeps only the ends."""
        form = self.transform.form
        with scratch_folder() as scratch:
            (scratch / f"in{form.suffix}").write_bytes(form.dump(case.program))
            (words,) = CommandLine.parse(self.with_flags(*flags).text).commands_in(scratch)
            return run_on_cpu_time(words, limits.engine_seconds, message_bytes=MAX_FILE_BYTES).message
