"""What commands and functions share: each takes a program, and gives one that must mean the same."""

from dataclasses import dataclass, replace
from typing import Any

from difftest.ir.language import BINARY_SUFFIXES, IR_OF_SUFFIX, language
from difftest.lowerings.lowering import Lowered
from difftest.model.cases import Case
from difftest.model.errors import InputError, TooLargeError, UnsupportedError
from difftest.model.limits import MEBIBYTE
from difftest.model.outcomes import Result, Status
from difftest.routes.case_files import load_case
from difftest.routes.second_opinion import is_beyond_us
from difftest.routes.steps import Step, StepError, ToolRun, invalid_output, same_meaning
from difftest.routes.transforms.forms import TEXT_SUFFIX

_OUTPUT_KEPT = MEBIBYTE


@dataclass(frozen=True)
class Transform(Step):
    text: str  # its whole identity: `parse_transform` makes it again from this
    source: str  # "" for a function that is yet to be told its IR
    target: str

    @property
    def name(self) -> str:
        return self.text

    @property
    def refused(self) -> frozenset[str]:
        """The features that a survey found it to lack."""
        return frozenset()

    def on(self, ir: str) -> "Transform":
        """For cases of an IR, unless it has one of its own."""
        return self

    def surveyed(self) -> "Transform":
        """With what it refuses found out now, so that no worker has to."""
        return self

    def taking(self, features: frozenset[str]) -> "Transform":
        """Held to these features: to refuse one of them is a finding."""
        return self


def output_file(run: ToolRun) -> dict[str, str]:
    """What a transform wrote, as one text file by its name; or none if it wrote nothing."""
    if run.output and run.suffix not in BINARY_SUFFIXES:
        return {f"output{run.suffix}": run.output[:_OUTPUT_KEPT].decode(errors="replace")}
    if run.program is not None:
        ir = IR_OF_SUFFIX[run.suffix]
        return {f"output{TEXT_SUFFIX[ir]}": language(ir).format_program(run.program)[:_OUTPUT_KEPT]}
    return {"output.hex": run.output[: _OUTPUT_KEPT // 2].hex("\n", -32) + "\n"} if run.output else {}


def read_output(case: Case[Any], run: ToolRun) -> Lowered[Any]:
    try:
        program = load_case(run.output, run.suffix).program
    except TooLargeError as error:
        raise UnsupportedError("output past the size limits", str(error)) from error
    except InputError as error:
        if run.output and is_beyond_us(run.output, run.suffix, error):
            raise UnsupportedError("output that difftest cannot read", str(error)) from error
        raise StepError(invalid_output(error), run) from error
    return checked_output(case, program, run)


def checked_output(case: Case[Any], program: object, run: ToolRun) -> Lowered[Any]:
    run = replace(run, program=program)
    before, after = (language(case.ir).exports(side) for side in (case.program, program))
    if lost := [name for name, signature in before.items() if after.get(name) != signature]:
        detail = f"the export {lost[0]!r} is gone, or has another type"
        raise StepError(Result(Status.INVALID_OUTPUT, reason="an export changed", detail=detail), run)
    return same_meaning(case, program, run)
