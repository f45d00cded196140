"""Checks a specification script's assertions on any route, and not only on the Wasm interpreter."""

from collections import Counter
from collections.abc import Sequence

from difftest.ir.wasm.script import ScriptCase, ScriptProblem, ScriptReport, cut_script
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import FIRST_CALL_STEP, Status
from difftest.routes.compare import is_compatible
from difftest.routes.describe import Narrator
from difftest.routes.route import Route
from difftest.routes.sufficiency import Comparisons
from difftest.routes.trial import ReferenceRun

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


def gap_in(reports: Sequence[ScriptReport], route_name: str) -> str:
    """Why the scripts did not test their route; "" if they did."""
    compared = sum(it.passed + it.failed for it in reports)
    skips = Counter(skip.message for it in reports for skip in it.skips)
    return Comparisons(compared + skips.total(), compared, obstacles=skips).gap(route_name, "assertions")


def _check(piece: ScriptCase, route: Route, report: ScriptReport) -> None:
    trial = ReferenceRun(piece.case, RUN_LIMITS).follow(route)
    results, narrator = trial.observed.results, Narrator(piece.case)
    for step, (call, line) in enumerate(
        zip(piece.case.calls, piece.call_lines, strict=True), FIRST_CALL_STEP
    ):
        if call.expected is None:
            continue
        reached = min(step, len(results) - 1)
        observed = narrator.result(reached, results[reached])
        reference = trial.expected.results[step] if step < len(trial.expected.results) else None
        if reached == step and is_compatible(call.expected, results[step], reference):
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
