"""Runs a transform's output on the interpreter of the IR that the case is in.

The interpreter is then the other side, so any one legal execution may stand for the program.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from difftest.ir.language import language
from difftest.ir.machine.values import VARIANTS
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.outcomes import ENDLESS, Outcome, Result, Status
from difftest.model.verdicts import Agreement, Verdict
from difftest.model.world import EMPTY_WORLD
from difftest.routes.compare import CAME_OUT_OPEN

# A call that takes this many times the reference's steps hangs. A bulk operation that becomes a loop over
# bytes takes at most half as many.
_HANG_FACTOR = 3_000
_LEAST_FUEL, _MOST_PATIENCE = 300_000, 4_000_000
_LEAST_FACTOR = 200
_DEPTH_FACTOR = 4  # nested calls for each of the reference's steps, which no rewriting of a loop needs


def run_rewritten(
    case: Case[Any], reference_fuel: int, limits: Limits, judge: Callable[[Outcome], Verdict]
) -> Outcome:
    ir = language(case.ir)
    if case.world is None and ir.has_worlds:  # it may call what the original did not declare
        case = case.in_world(EMPTY_WORLD)
    patience = max(_LEAST_FUEL, _HANG_FACTOR * reference_fuel)
    fuel = max(min(patience, _MOST_PATIENCE), _LEAST_FACTOR * reference_fuel)
    limits = replace(limits, fuel=fuel, call_depth=2 * limits.call_depth)

    def with_hang(outcome: Outcome) -> Outcome:
        *earlier, last = outcome.results
        if last.status is not Status.EXHAUSTED:
            return outcome
        reasons = {
            ENDLESS: ENDLESS,
            "fuel": "thousands of times the reference's steps" * (fuel >= patience),
            "stack": "endless recursion" * (limits.call_depth >= _DEPTH_FACTOR * reference_fuel),
        }
        if not (reason := reasons.get(last.reason)):
            return outcome
        return replace(outcome, results=(*earlier, Result(Status.HUNG, reason=reason, detail=last.detail)))

    outcome = with_hang(ir.interpret(case, limits))
    if outcome.results[-1].status is not Status.UNDETERMINED and judge(outcome).reason != CAME_OUT_OPEN:
        return outcome
    for variant in range(VARIANTS):
        if (execution := ir.interpret_concretely(case, limits, variant)) is None:
            break
        outcome = with_hang(execution)
        if judge(outcome).agreement is not Agreement.AGREE:
            break
    return outcome
