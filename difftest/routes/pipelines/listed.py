"""The pipelines of mlir-opt, xdsl-opt and wasm-opt, which are cut short by naming fewer passes."""

import re
import shlex
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, ClassVar, Self

from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.routes.pipelines.pipeline import CommandPipeline
from difftest.routes.route import Route
from difftest.routes.steps import Step
from difftest.routes.transforms.commands import CommandTransform

# The flags of mlir-opt and wasm-opt that name no pass.
_SETTING = re.compile(
    r"--?(o|S|g|q|all|mvp|output|quiet|emit-\S+|(en|dis)able-\S+|(all|mvp|detect)-features|debuginfo"
    r"|closed-world|fast-math|ffm|traps-never-happen|tnh|ignore-implicit-traps|iit|converge|c|no-\S+|pa"
    r"|pass-arg|ol|optimize-level|s|shrink-level|low-memory-unused|zero-filled-memory|\S*-function-size"
    r"|mlir-\S+|allow-\S+|verify-\S+|split-input-file|load-\S+)(=.*)?"
)
_PIPELINE_PART = re.compile(r"([\w.-]+)\s*\(|(\))|([\w-]+(?:\s*\{[^}]*\})?)")
# For speed and for size.
_WASM_LEVELS = {"-O": "21", "-Os": "21", "-Oz": "22"} | {f"-O{level}": f"{level}0" for level in range(5)}


class _Listed(CommandPipeline):
    """`chosen` are its runs. They come from one pipeline, or else from one flag each."""

    pipeline_flags: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def of(cls, transform: CommandTransform) -> Self | None:
        words = shlex.split(transform.text)
        for at, word in enumerate(words):
            flag, has_value, value = word.partition("=")
            if flag in cls.pipeline_flags:
                rest = words[at + 1 :] if has_value else words[at + 2 :]
                runs = _runs_in(value if has_value else "".join(words[at + 1 : at + 2]))
                return cls(transform, words[:at] + rest, runs) if runs else None
        return cls._of_flags(transform, words)

    @classmethod
    def _of_flags(cls, transform: CommandTransform, words: list[str]) -> Self | None:
        chosen = [it for it in words[1:] if it.startswith("-") and it != "-" and not _SETTING.fullmatch(it)]
        kept = [it for it in words if it not in chosen]
        # A word that stands apart may be a flag's value.
        has_values = any(a in chosen and not b.startswith(("-", "{")) for a, b in pairwise(words))
        return cls(transform, kept, chosen) if not has_values and (chosen or cls is MlirOpt) else None

    @abstractmethod
    def flags_for(self, runs: Sequence[str]) -> Sequence[str]: ...

    @property
    def only_pass(self) -> str:
        is_single = len(self.chosen) == 1 and self.chosen[0] not in _WASM_LEVELS
        return self.name_of(self.chosen[0]) if is_single else ""

    def name_of(self, run: str) -> str:
        """That of `--cse`, of `--canonicalize=top-down` and of `func.func(canonicalize{top-down})`."""
        return re.split(r"[={]", run)[0].rpartition("(")[2].strip("-) ")

    def runs_on(self, case: Case[Any], limits: Limits) -> list[str]:
        return list(self.chosen)

    def cut_to(self, runs: Sequence[str]) -> Step:
        return self.with_flags(*self.flags_for(runs) if runs else ())

    def alone(self, run: str) -> Iterable[Route]:
        return [self.route_with(*self.flags_for([run]))]

    def round_trip(self) -> Route:
        return self.route_with()


def _runs_in(pipeline: str) -> list[str]:
    """`a(b(c),d)` has `a(b(c))` and `a(d)`."""
    runs, anchors = [], list[str]()
    for anchor, end, name in _PIPELINE_PART.findall(pipeline):
        anchors = [*anchors, anchor] if anchor else anchors[:-1] if end else anchors
        runs += ["(".join([*anchors, name]) + ")" * len(anchors)] if name else []
    return runs


class MlirOpt(_Listed):
    pipeline_flags = ("--pass-pipeline", "-pass-pipeline", "-p")

    def flags_for(self, runs: Sequence[str]) -> Sequence[str]:
        if runs[0].startswith("-"):
            return runs
        within = ",".join(run.partition("(")[2].removesuffix(")") for run in runs)
        return [f"--pass-pipeline={runs[0].partition('(')[0]}({within})"]


class XdslOpt(_Listed):
    pipeline_flags = ("-p", "--passes")

    @classmethod
    def _of_flags(cls, transform: CommandTransform, words: list[str]) -> None:
        return None

    def flags_for(self, runs: Sequence[str]) -> Sequence[str]:
        return ["-p", ",".join(runs)]


class WasmOpt(_Listed):
    @property
    def _levels(self) -> list[str]:
        """Passes read these, so they stay when the flag of a level goes."""
        levels = [_WASM_LEVELS[it] for it in self.chosen if it in _WASM_LEVELS]
        return [f"-ol={levels[-1][0]}", f"-s={levels[-1][1]}"] if levels else []

    def runs_on(self, case: Case[Any], limits: Limits) -> list[str]:
        if not self._levels:
            return list(self.chosen)
        log = self.log_with([*self.chosen, "--debug"], case, limits)
        return [f"--{name}" for name in re.findall(r"running pass: ([\w-]+)", log)]

    def flags_for(self, runs: Sequence[str]) -> Sequence[str]:
        return [*self._levels, *runs]

    def alone(self, run: str) -> Iterable[Route]:
        return dict.fromkeys([self.route_with(run), *super().alone(run)])
