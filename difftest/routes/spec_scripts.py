"""Checks a specification script's assertions on any route, and not only on the Wasm interpreter."""

from dataclasses import replace

from difftest.ir.wasm.script import ScriptCase, ScriptProblem, ScriptReport, cut_script
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import FIRST_CALL_STEP, Outcome, Result, Status
from difftest.routes.describe import Narrator
from difftest.routes.expectations import is_compatible
from difftest.routes.route import Route
from difftest.routes.trial import Subject

_NO_ANSWER = (Status.UNSUPPORTED, Status.EXHAUSTED, Status.UNDETERMINED)


def run_script_on(text: str, route: Route) -> ScriptReport:
    """Counts the assertions about calls. Those about reading, validating and linking test no route."""
    script, report = cut_script(text), ScriptReport()
    for piece in script.cases:
        _check(piece, route, report)
    report.skips += [
        ScriptProblem(0, "it needs several instances, a global or a full stack")
    ] * script.left_out
    return report


def _check(piece: ScriptCase, route: Route, report: ScriptReport) -> None:
    trial = Subject(piece.case, RUN_LIMITS).follow(route)
    results, narrator = trial.observed.results, Narrator(piece.case)
    for step, (call, line) in enumerate(
        zip(piece.case.calls, piece.call_lines, strict=True), FIRST_CALL_STEP
    ):
        if call.expected is None:
            continue
        reached = min(step, len(results) - 1)
        observed = narrator.result(reached, results[reached])
        if reached == step and is_compatible(_widened(call.expected, trial.expected, step), results[step]):
            report.passed += 1
        elif results[reached].status in _NO_ANSWER:
            report.skips.append(ScriptProblem(line, observed))
        elif reached < step and not trial.verdict.difference:
            report.skips.append(ScriptProblem(line, trial.verdict.reason))
        else:
            expected = narrator.result(step, call.expected)
            report.failures.append(
                ScriptProblem(line, f"{narrator.step(reached)}: expected {expected}, observed {observed}")
            )


def _widened(stated: Result, reference: Outcome, step: int) -> Result:
    """A script names one trap even where two faults hold at once, and an engine may report either."""
    allowed = reference.results[step].traps if step < len(reference.results) else ()
    return replace(stated, traps=allowed) if set(stated.traps) < set(allowed) and stated.traps else stated
