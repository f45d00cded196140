"""What commands and functions share: each takes a program, and gives one that must mean the same."""

import math
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from difftest.ir.language import BINARY_SUFFIXES, IR_OF_SUFFIX, language
from difftest.lowerings.lowering import Lowered
from difftest.model.arrays import has_arrays, keeps_arrays
from difftest.model.cases import Case
from difftest.model.errors import InputError, TooLargeError, UnsupportedError, UsageError
from difftest.model.limits import MEBIBYTE, Limits
from difftest.model.outcomes import Result, Status
from difftest.oracles.capabilities import Reception, Survey
from difftest.oracles.mlir.opt import MlirOpt, best_reader
from difftest.process.endings import WALL_SECONDS_PER_CPU_SECOND, is_orderly, stated_lack
from difftest.routes.case_files import load_case
from difftest.routes.second_opinion import NOBODY_TO_ASK, is_beyond_us
from difftest.routes.steps import OTHER_CONVENTION, Step, StepError, ToolRun, invalid_output, same_meaning
from difftest.routes.transforms.formats import TEXT_SUFFIX

_OUTPUT_KEPT = MEBIBYTE
_SAMPLE_SECONDS = 5.0  # of CPU time


@dataclass(frozen=True)
class Transform(Step):
    text: str  # its whole identity: `parse_transform` makes it again from this
    source: str  # "" for a function that is yet to be told its IR
    target: str
    # Features that are in neither set are looked into when it refuses a program that has them.
    taken: frozenset[str] = field(default=frozenset(), kw_only=True)
    refused: frozenset[str] = field(default=frozenset(), kw_only=True)
    # If set, the survey waits only this many seconds for a sample, and gives up after a hang.
    patience: float | None = field(default=None, kw_only=True, compare=False)

    @abstractmethod
    def run(self, program: object, limits: Limits) -> ToolRun:
        """Raises StepError or UnsupportedError unless it ends well and leaves some output."""

    @property
    def name(self) -> str:
        return self.text

    @property
    def offered(self) -> frozenset[str]:
        """The features that can be written in the form that it reads."""
        return language(self.source).features

    @property
    def features(self) -> frozenset[str]:
        return self.offered - self.refused

    @property
    def own_mlir_opt(self) -> MlirOpt | None:
        """If it is an mlir-opt, then it alone knows which text is valid in its release."""
        return None

    def on(self, ir: str) -> "Transform":
        """For cases of an IR, unless it has one of its own."""
        return self

    def named(self, name: str) -> Self | None:
        """The form of it that a stored file means by this name, if it has one."""
        return self if name == self.name else None

    def surveyed(self) -> Self:
        """With what it refuses found out now, so that no worker has to. Raises TimeoutError if it hangs."""
        refused = self._lacking(self.features)
        return replace(self, taken=self.features - refused, refused=self.refused | refused, patience=None)

    @property
    def takes_plain_programs(self) -> bool:
        return self._survey.takes_plain_programs

    def check_usage(self) -> None:
        """To refuse even a trivial program, in an orderly way, is what a tool does with a mistyped option."""
        try:
            self.run(self._survey.plain_case.program, Limits(engine_seconds=_SAMPLE_SECONDS))
        except UnsupportedError:
            return
        except StepError as error:
            if _is_refusal(error):
                said = error.result.detail.strip() or error.result.reason
                raise UsageError(
                    f"{self.name} refuses even a trivial program. Is it mistyped?\n{said}"
                ) from None

    def taking(self, features: frozenset[str]) -> Self:
        """Held to these features: to refuse one of them is a finding."""
        return replace(self, taken=self.taken | features, refused=self.refused - features)

    def apply(self, case: Case[Any], limits: Limits) -> Lowered[Any]:
        try:
            run = self.run(case.program, limits)
        except StepError as error:
            if lack := _stated_lack(error):
                raise UnsupportedError(f"{lack}, says {self.name}", error.result.detail) from error
            if _is_refusal(error) and (lacking := self._lacking(language(case.ir).features_of(case.program))):
                raise UnsupportedError(f"{min(lacking)} on {self.name}", error.result.detail) from error
            raise
        return _checked(
            case, run if run.program is not None else replace(run, program=_read(run, self.own_mlir_opt))
        )

    def _lacking(self, features: frozenset[str]) -> frozenset[str]:
        unsettled = (features & self.offered) - self.taken
        return features & self.refused or (unsettled and self._survey.refused(unsettled))

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self.source, self._receive)

    def _receive(self, sample: Case[Any]) -> Reception:
        seconds = min(_SAMPLE_SECONDS, (self.patience or math.inf) / WALL_SECONDS_PER_CPU_SECOND)
        try:
            self.run(sample.program, Limits(engine_seconds=seconds))
        except UnsupportedError:
            return Reception.REFUSED
        except StepError as error:
            if self.patience and error.result.status is Status.HUNG:
                raise TimeoutError from error
            return Reception.REFUSED if _is_refusal(error) or _stated_lack(error) else Reception.BROKE
        return Reception.TAKEN


def _is_refusal(error: StepError) -> bool:
    exit_status = error.run.exit_status if error.run else None
    return error.result.status is Status.CRASHED and is_orderly(exit_status, error.result.detail)


def _stated_lack(error: StepError) -> str:
    is_own_doing = error.result.status is Status.CRASHED and not error.result.reason.startswith("SIG")
    return stated_lack(error.result.detail) if is_own_doing else ""


def _read(run: ToolRun, mlir_opt: MlirOpt | None) -> object:
    try:
        return load_case(run.output, run.suffix, mlir_opt).program
    except UnsupportedError as error:
        if run.suffix == ".mlir" and not (mlir_opt or best_reader()):
            raise UnsupportedError(NOBODY_TO_ASK, str(error)) from error
        raise
    except TooLargeError as error:
        raise UnsupportedError("output past the size limits", str(error)) from error
    except InputError as error:
        is_valid = bool(run.output) and is_beyond_us(run.output, run.suffix, error)
        if is_valid is not False:
            cause = "output that difftest cannot read" if is_valid else NOBODY_TO_ASK
            raise UnsupportedError(cause, str(error)) from error
        raise StepError(invalid_output(error), run) from error


def _checked(case: Case[Any], run: ToolRun) -> Lowered[Any]:
    before, after = (language(case.ir).exports(side) for side in (case.program, run.program))
    # How arrays are passed is a transform's to change.
    lowered = {
        name for name, it in before.items() if has_arrays(it) and not keeps_arrays(it, after.get(name))
    }
    if any(call.function in lowered for call in case.calls):
        raise UnsupportedError(OTHER_CONVENTION)
    if lost := [name for name, it in before.items() if after.get(name) != it and name not in lowered]:
        detail = f"the export {lost[0]!r} is gone, or has another type"
        raise StepError(Result(Status.INVALID_OUTPUT, reason="an export changed", detail=detail), run)
    return same_meaning(case, language(case.ir).linked(run.program, case.program), run)


def output_file(run: ToolRun) -> dict[str, str]:
    """What a transform wrote, as one text file by its name; or none if it wrote nothing."""
    if run.output and run.suffix not in BINARY_SUFFIXES:
        return {f"output{run.suffix}": run.output[:_OUTPUT_KEPT].decode(errors="replace")}
    if run.program is not None:
        ir = IR_OF_SUFFIX[run.suffix]
        return {f"output{TEXT_SUFFIX[ir]}": language(ir).format_program(run.program)[:_OUTPUT_KEPT]}
    return {"output.hex": run.output[: _OUTPUT_KEPT // 2].hex("\n", -32) + "\n"} if run.output else {}
