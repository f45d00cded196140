"""The assertion that one program refines another."""

import contextlib
import textwrap
from typing import Any

from difftest.api.cases import Program, case_of, unwrapped
from difftest.api.sources import Encoded, source_of
from difftest.api.under_hypothesis import discard_example, untraced
from difftest.ir.language import BINARY_SUFFIXES, language
from difftest.model.cases import Case
from difftest.model.errors import DifftestError, InconclusiveError, UsageError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import FIRST_CALL_STEP, START_STEP, Status
from difftest.model.verdicts import Difference, Failure
from difftest.reducer.divergences import reduce_inputs
from difftest.routes.blame import Divergence, narrowed
from difftest.routes.calls import with_inputs
from difftest.routes.describe import Narrator
from difftest.routes.given import Given
from difftest.routes.steps import ToolRun
from difftest.routes.trial import ReferenceRun, Trial

_CALLS = 256  # over all functions, for a program that comes with none
_LINES_SHOWN = 80  # of each program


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
        called = with_inputs(case, _CALLS, after=None if case.calls else _readable(source))
        reference = ReferenceRun(called, RUN_LIMITS)
        trial = reference.follow(Given("after", case.ir, case.ir, _output(source)).route)
        if trial.verdict.difference:
            language(case.ir).verify(case.program)  # or the fault is a generator's, and not the caller's
            divergence = (narrowed if case.calls else reduce_inputs)(Divergence(reference, trial))
            raise AssertionError(_complaint(divergence.reference.case, source, divergence.difference))
    if doubt := _doubt(trial):
        discard_example(doubt)
        raise InconclusiveError(f"the programs could not be compared: {doubt}")


def _output(after: Case[Any] | Encoded) -> ToolRun:
    if isinstance(after, Encoded):
        return ToolRun(output=after.data, suffix=after.suffix)
    return ToolRun(program=after.program)


def _readable(after: Case[Any] | Encoded) -> object:
    """The program, or None: the comparison says what is wrong with it."""
    with contextlib.suppress(DifftestError):
        return after.load().program if isinstance(after, Encoded) else None
    return None


def _doubt(trial: Trial) -> str:
    """Empty if there was something to compare, and `after` got as far as `before` did."""
    if trial.verdict.judged or trial.verdict.unjudged:
        reasons = (f"@{name}: {why}" for name, why in trial.verdict.unjudged.items())
        return "; ".join(reasons).replace(": reference ", ": `before`: ")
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
            *(f"  {line}" for line in narrator.givens(difference.step)),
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
