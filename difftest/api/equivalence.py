"""The assertion that one program refines another."""

import textwrap
from dataclasses import dataclass, replace
from typing import Any

from difftest.api.arguments import with_thorough_calls
from difftest.api.cases import Program, case_of, unwrapped
from difftest.api.sources import Encoded, source_of
from difftest.api.under_hypothesis import discard_example, untraced
from difftest.ir.language import BINARY_SUFFIXES, language
from difftest.model.cases import Case
from difftest.model.errors import InconclusiveError, UsageError
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS, Limits
from difftest.model.outcomes import FIRST_CALL_STEP, START_STEP, Status
from difftest.model.verdicts import Difference, Failure
from difftest.routes.describe import Narrator
from difftest.routes.route import Route, interpreter_of
from difftest.routes.steps import ToolRun
from difftest.routes.transforms import Transform
from difftest.routes.transforms.calling import verified
from difftest.routes.transforms.formats import TEXT_SUFFIX, ProgramFormat
from difftest.routes.trial import ReferenceRun, Trial

_LINES_SHOWN = 80  # of each program


@dataclass(frozen=True, eq=False)
class _Given(Transform):
    """Stands for the tool that made `after`, so that it is judged as any transform's output is."""

    output: Case[Any] | Encoded

    def run(self, program: object, limits: Limits) -> ToolRun:
        if isinstance(self.output, Encoded):
            return ToolRun(output=self.output.data, suffix=self.output.suffix)
        return ToolRun(program=verified(self.output.program, ProgramFormat(TEXT_SUFFIX[self.source])))


def assert_equivalent(before: Program, after: Program, /) -> None:
    """Raises AssertionError unless `after` is valid, and on each call does something that `before` allows.

    Raises InconclusiveError if it cannot tell; a hypothesis test discards that example instead.
    """
    __tracebackhide__ = True
    with untraced():
        case = case_of(before)
        source = source_of(unwrapped(after), case.ir)
        if before is after and case.ir != "wasm" and isinstance(after, language(case.ir).program_class):
            raise UsageError(
                "`before` and `after` are one Module, so an edit in place changed both;"
                " take `before = difftest.load(module)` first"
            )
        reference = ReferenceRun(case if case.calls else with_thorough_calls(case), RUN_LIMITS)
        # `after` gets fuel in proportion to what `before` used, so that an endless loop is soon over.
        reference.limits = replace(RUN_LIMITS, fuel=FUZZ_LIMITS.fuel)
        trial = reference.follow(Route((_Given("after", case.ir, case.ir, source),), interpreter_of(case.ir)))
        if trial.verdict.difference:
            language(case.ir).verify(case.program)  # or the fault is a generator's, and not the caller's
            raise AssertionError(_complaint(reference.case, source, trial.verdict.difference))
    if doubt := _doubt(trial):
        discard_example(doubt)
        raise InconclusiveError(f"the programs could not be compared: {doubt}")


def _doubt(trial: Trial) -> str:
    """Empty if there was something to compare, and `after` got as far as `before` did."""
    finished = [result for result in trial.expected.results if result.status.is_defined]
    start_failed = len(finished) > START_STEP and finished[START_STEP].status is not Status.RETURNED
    if trial.verdict.steps_compared < len(finished):
        return f"`after`: {trial.verdict.reason}"
    if len(finished) > FIRST_CALL_STEP or start_failed:
        return ""
    if len(finished) == len(trial.expected.results):
        return "`before` exports no function to call"
    return trial.verdict.reason.replace("reference ", "`before`: ", 1)


def _complaint(before: Case[Any], after: Case[Any] | Encoded, difference: Difference) -> str:
    if difference.failure is Failure.INVALID_OUTPUT:
        lines = [f"`after` is not valid: {difference.observed.detail}"]
    else:
        narrator = Narrator(before)
        expected, observed = narrator.sides(difference)
        lines = [
            f"the programs differ at {narrator.place(difference)}",
            f"  expected: {expected}",
            f"  observed: {observed}",
            textwrap.indent(difference.observed.detail, "  "),
        ]
    return "\n".join(filter(None, [*lines, "before:", _listing(before), "after:", _listing(after)]))


def _listing(source: Case[Any] | Encoded) -> str:
    lines = _text_of(source).strip().splitlines()
    if len(lines) > _LINES_SHOWN:
        lines[_LINES_SHOWN:] = [f"... and {len(lines) - _LINES_SHOWN} more lines"]
    return textwrap.indent("\n".join(lines), "  ")


def _text_of(source: Case[Any] | Encoded) -> str:
    """Text is shown as it was written, since an error's place refers to that."""
    if isinstance(source, Encoded) and source.suffix not in BINARY_SUFFIXES:
        return source.data.decode(errors="replace")
    ir = language(source.ir)
    try:
        return ir.format_program(ir.decode(source.data) if isinstance(source, Encoded) else source.program)
    except Exception:  # an invalid program can be broken in any way
        return "(too broken to print)"
