"""The assertion that one program refines another."""

import textwrap
from dataclasses import dataclass, replace
from typing import Any

from difftest.api.cases import Program, case_of, unwrapped
from difftest.api.sources import Encoded, source_of
from difftest.api.under_hypothesis import discard_example, untraced
from difftest.ir.language import language
from difftest.model.cases import Call, Case
from difftest.model.errors import InconclusiveError, UsageError
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS, Limits
from difftest.model.outcomes import FIRST_CALL_STEP, START_STEP, Status
from difftest.model.verdicts import Difference, Failure
from difftest.routes.case_files import with_calls
from difftest.routes.describe import Narrator
from difftest.routes.route import interpreter_of, plan_route
from difftest.routes.steps import ToolRun
from difftest.routes.transforms import Transform, function_transform
from difftest.routes.trial import Subject, Trial

_LINES_SHOWN = 80  # of each program


@dataclass(frozen=True)
class _Written(Transform):
    """Stands for the tool that wrote a program, so that its output is judged as a transform's is."""

    output: Encoded

    def run(self, program: object, limits: Limits) -> ToolRun:
        return ToolRun(output=self.output.data, suffix=self.output.suffix)


def assert_equivalent(before: Program, after: Program, /) -> None:
    """Raises AssertionError unless `after` is valid, and on each call does something that `before` allows.

    Raises InconclusiveError if it cannot tell; a hypothesis test discards that example instead.
    """
    __tracebackhide__ = True
    with untraced():
        case = case_of(before)
        source = source_of(unwrapped(after), case.ir)
        if (
            before is after
            and isinstance(after, language(case.ir).program_class)
            and case.program is not after
        ):
            raise UsageError(
                "`before` and `after` are one Module, so an edit in place changed both;"
                " take `before = difftest.load(module)` first"
            )
        subject = Subject(case if case.calls else _with_defined_calls(case), RUN_LIMITS)
        # `after` gets fuel in proportion to what `before` used, so that an endless loop is soon over.
        subject.limits = replace(RUN_LIMITS, fuel=FUZZ_LIMITS.fuel)
        trial = subject.follow(plan_route(case.ir, interpreter_of(case.ir), transform=_giving(source)))
        difference = trial.verdict.difference
        complaint = difference and _complaint(subject.case, source, difference)
    if complaint:
        raise AssertionError(complaint)
    if doubt := _doubt(trial):
        discard_example(doubt)
        raise InconclusiveError(f"the programs could not be compared: {doubt}")


def _giving(source: Case[Any] | Encoded) -> Transform:
    if isinstance(source, Encoded):
        return _Written("after", source.ir, source.ir, source)
    return function_transform(lambda _: source.program)


def _with_defined_calls(case: Case[Any]) -> Case[Any]:
    """Boundary arguments often divide by zero or loop for ever, which would hide all the calls after them."""
    waiting, kept = with_calls(case).calls, list[Call]()
    while waiting:
        outcome = language(case.ir).interpret(replace(case, calls=waiting), FUZZ_LIMITS)
        if not outcome.calls:
            break
        ended = len(outcome.calls)
        kept += waiting[: ended if outcome.calls[-1].status.is_defined else ended - 1]
        waiting = waiting[ended:]
    return replace(case, calls=tuple(kept)) if kept else with_calls(case)


def _doubt(trial: Trial) -> str:
    """Empty if there was something to compare, and `after` got as far as `before` did."""
    finished = [result for result in trial.expected.results if result.status.is_defined]
    start_failed = len(finished) > START_STEP and finished[START_STEP].status is not Status.RETURNED
    if trial.verdict.steps_compared < len(finished):
        return f"`after`: {trial.verdict.reason}"
    if len(finished) > FIRST_CALL_STEP or start_failed:
        return ""
    return (
        trial.verdict.reason.replace("reference ", "`before`: ", 1) or "`before` exports no function to call"
    )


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
    try:
        program = (source.load() if isinstance(source, Encoded) else source).program
        text = language(source.ir).format_program(program)
    except Exception:  # an invalid program may be too broken to read or to print
        is_text = isinstance(source, Encoded) and b"\0" not in source.data
        text = (
            source.data.decode(errors="replace")
            if is_text and isinstance(source, Encoded)
            else "(unprintable)"
        )
    lines = text.strip().splitlines()
    if len(lines) > _LINES_SHOWN:
        lines[_LINES_SHOWN:] = [f"... and {len(lines) - _LINES_SHOWN} more lines"]
    return textwrap.indent("\n".join(lines), "  ")
