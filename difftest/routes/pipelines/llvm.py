"""LLVM's pipelines, in llvmlite and in `opt`. Both are cut short with -opt-bisect-limit."""

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.oracles.llvmlite import passes
from difftest.process.endings import NO_FIXPOINT
from difftest.routes.pipelines.pipeline import CommandPipeline, Pipeline
from difftest.routes.route import Route
from difftest.routes.specs import OracleSpec
from difftest.routes.steps import Step
from difftest.routes.transforms.commands import CommandTransform
from difftest.routes.transforms.engines import EnginePasses

_LEVEL = re.compile(r"--?(O[0-3sz])")
_PASSES_FLAG = re.compile(r"--?(?:passes|p)(?:=(.*))?", re.DOTALL)
_OWN_PASS = re.compile(r"(?!verify$)([\w-]+)(?:<(?!O[0-3sz]>)[^<>]*>)?")  # such as a plugin's, but no level
_NO_LIMIT = 1 << 30


def _only_pass(value: str) -> str:
    names = [*map(passes.name_of, passes.split(value))]
    return names[0] if len(names) == 1 and names != [passes.NO_PASSES] else ""


def _forms(run: str, value: str) -> Iterable[str]:
    """A legacy pass manager gives only titles, and then any pass may be meant."""
    if run not in passes.SCOPES:
        return passes.likeliest_for(run) if " " in run else []
    named = (it for it in passes.split(value) if passes.name_of(it) == run)
    return dict.fromkeys([*passes.forms_of(run), *named])


@dataclass(frozen=True)
class EnginePipeline(Pipeline):
    spec: OracleSpec  # it only rewrites

    @property
    def only_pass(self) -> str:
        return _only_pass(self.spec.options["passes"])

    def runs_on(self, case: Case[Any], limits: Limits) -> list[str]:
        return [*map(passes.pass_named, self.spec.oracle.passes_run(case, self.spec.options, limits))]

    def cut_to(self, runs: Sequence[str]) -> Step:
        return EnginePasses.of(self.spec, len(runs))

    def alone(self, run: str) -> Iterable[Route]:
        settings = {key: value for key, value in self.spec.settings if key != "opt"}
        forms = _forms(run, self.spec.options["passes"])
        specs = (self.spec.with_settings(settings | {"passes": it}) for it in forms)
        return (Route((), it) for it in specs if not it.oracle.conflict(it.options))


class Opt(CommandPipeline):
    """`chosen` is its one pipeline."""

    @classmethod
    def of(cls, transform: CommandTransform) -> Self | None:
        words, kept, pipelines = iter(shlex.split(transform.text)), [], []
        for word in words:
            if level := _LEVEL.fullmatch(word):
                pipelines.append(f"default<{level[1]}>")
            elif flag := _PASSES_FLAG.fullmatch(word):
                pipelines.append(next(words, "") if flag[1] is None else flag[1])
            else:
                kept.append(word)
        is_plain = len(pipelines) == 1 and not any("opt-bisect" in word for word in kept)
        return cls(transform, kept, pipelines) if is_plain else None

    @property
    def only_pass(self) -> str:
        own = _OWN_PASS.fullmatch(self.chosen[0])
        return _only_pass(passes.passes_in(self.chosen[0])) or (own[1] if own else "")

    def _limited(self, count: int) -> list[str]:
        return [f"-passes={self.chosen[0]}", f"-opt-bisect-limit={count}"]

    def runs_on(self, case: Case[Any], limits: Limits) -> list[str]:
        flags = self._limited(_NO_LIMIT)
        if NO_FIXPOINT in (log := self.log_with(flags, case, limits)):
            log = self.log_with([*map(passes.without_fixpoint_check, flags)], case, limits)
        return [*map(passes.pass_named, passes.passes_logged(log).values())]

    def cut_to(self, runs: Sequence[str]) -> Step:
        return self.with_flags(*self._limited(len(runs)))

    def alone(self, run: str) -> Iterable[Route]:
        forms = _forms(run, passes.passes_in(self.chosen[0]))
        return (self.route_with(f"-passes={passes.pipeline_of([it])}") for it in forms)
