"""Running a case on one oracle."""

from dataclasses import dataclass, field
from typing import Any

from difftest.api.cases import Program, case_of
from difftest.api.routing import OracleName, route_choice
from difftest.api.under_hypothesis import untraced
from difftest.model import outcomes
from difftest.model.cases import Case
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import FIRST_CALL_STEP, Outcome, Status, Trap, with_reported_trap
from difftest.oracles.contract import Call, calls_of
from difftest.routes.calls import with_calls
from difftest.routes.describe import Narrator
from difftest.routes.trial import ReferenceRun


@dataclass(frozen=True, kw_only=True)
class Result:
    """How one call ended. It prints as `@f(1, 2): 3`."""

    call: Call
    status: str  # "returned", "trapped", or another of those in docs/python.md
    values: tuple[int | None, ...] = ()  # bits; None where the specification leaves the value open
    trap: Trap | None = None
    output: bytes = b""  # what it wrote to standard output
    reason: str = ""  # why it neither returned nor trapped
    _text: str = field(default="", repr=False, compare=False)

    def __str__(self) -> str:
        return self._text


@untraced()
def run(program: Program, /, *, oracle: OracleName | None = None) -> list[Result]:
    """The result of each call, on the IR's own interpreter unless an oracle is named."""
    reference = ReferenceRun(with_calls(case_of(program)), RUN_LIMITS)
    if oracle is None:
        return _results(reference.case, reference.outcome)
    (route,) = route_choice(reference.case.ir, oracle).routes(reference.case.ir)
    return _results(reference.case, reference.follow(route).observed)


def _results(case: Case[Any], outcome: Outcome) -> list[Result]:
    narrator, last = Narrator(case), len(outcome.results) - 1
    results = []
    for step, call in enumerate(calls_of(case), FIRST_CALL_STEP):
        if step <= last:
            result = with_reported_trap(outcome.results[step])
            results.append(_ended(call, result, f"{narrator.step(step)}: {narrator.result(step, result)}"))
        else:
            reason = _why_it_stopped(outcome, narrator)
            text = f"{narrator.step(step)}: skipped ({reason})"
            results.append(Result(call=call, status="skipped", reason=reason, _text=text))
    return results


def _ended(call: Call, result: outcomes.Result, text: str) -> Result:
    return Result(
        call=call,
        status=result.status.value,
        values=tuple(value if isinstance(value, int) else None for value in result.values),
        trap=result.traps[0] if result.traps else None,
        output=result.state.output if result.state else b"",
        reason=result.reason,
        _text=text,
    )


def _why_it_stopped(outcome: Outcome, narrator: Narrator) -> str:
    step, result = len(outcome.results) - 1, outcome.results[-1]
    if result.ends_run or (step < FIRST_CALL_STEP and result.status is not Status.RETURNED):
        return f"{narrator.step(step)}: {narrator.result(step, result)}"
    return "an engine gets only the calls that the reference finishes"
