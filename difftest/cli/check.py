"""`difftest check`"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from difftest.cli import options
from difftest.cli.output import ExitStatus, console, print_json
from difftest.cli.run_view import missed_blocks
from difftest.findings.reports.wording import counted
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.model.limits import RUN_LIMITS
from difftest.model.verdicts import Agreement
from difftest.reducer.divergences import reduce_inputs
from difftest.routes.blame import Divergence
from difftest.routes.calls import with_inputs
from difftest.routes.case_files import read_case, reading
from difftest.routes.describe import Narrator
from difftest.routes.episodes import by_function, joint_verdict
from difftest.routes.given import Given, twins_in
from difftest.routes.steps import ToolRun
from difftest.routes.trial import ReferenceRun

_STYLES = {Agreement.AGREE: "green", Agreement.DIVERGE: "red", Agreement.INCONCLUSIVE: "yellow"}


@dataclass(frozen=True)
class _Finding:
    """Of one function, or of calls that must run together."""

    functions: list[str]
    verdict: Agreement
    headline: str
    details: list[str]
    inputs: int = 0  # on which the two agreed


def check(
    before: Annotated[Path, typer.Argument(help="The program; or, alone, one with `src` and `tgt`.")],
    after: Annotated[Path | None, typer.Argument(help="What must refine it.")] = None,
    inputs: Annotated[
        int, typer.Option(min=1, help="About how many calls to try, over all functions.")
    ] = 1000,
    as_json: options.JsonOption = False,
) -> None:
    """Look for an input on which AFTER does what BEFORE does not allow. It tests, and proves nothing."""
    case = read_case(before)
    result = read_case(after) if after else case
    if result.ir != case.ir:
        raise UsageError(f"{before} is in the {case.ir} IR, and {after} in the {result.ir} IR")
    with reading(before):
        twins = {} if after else twins_in(case)
    given = Given("after", case.ir, case.ir, ToolRun(program=result.program), twins)
    case = replace(case, calls=tuple(call for call in case.calls if after or call.function in twins))
    names = twins or {name: name for name in language(case.ir).exports(case.program)}
    findings = []
    for part in by_function(with_inputs(case, inputs, names, result.program)):
        findings.append(_examine(part, given))
        if not as_json:
            _show(findings[-1])
    if as_json:
        print_json({"checks": [vars(finding) for finding in findings]})
    verdicts = {finding.verdict for finding in findings}
    raise typer.Exit(
        ExitStatus.of(has_failures=Agreement.DIVERGE in verdicts, has_gaps=Agreement.INCONCLUSIVE in verdicts)
    )


def _examine(case: Case[Any], given: Given) -> _Finding:
    functions = list(dict.fromkeys([*(call.function for call in case.calls), *dict(case.uncalled)]))
    reference = ReferenceRun(case, RUN_LIMITS, coverage=True)
    trial = reference.follow(given.route)
    if trial.verdict.difference:
        divergence = reduce_inputs(Divergence(reference, trial))
        narrator, difference = Narrator(divergence.reference.case), divergence.difference
        expected, observed = narrator.sides(difference)
        details = [
            *narrator.history(difference.step),
            f"at:     {narrator.place(difference)}",
            f"before: {expected}",
            f"after:  {observed}",
            *difference.observed.detail.splitlines(),
        ]
        return _Finding(functions, Agreement.DIVERGE, "they differ", details)
    verdict = (
        trial.verdict
        if trial.verdict.judged or trial.verdict.unjudged
        else joint_verdict(case, [trial.verdict])
    )
    agreed, missed = sum(verdict.judged.values()), missed_blocks(reference)
    if verdict.agreement is not Agreement.AGREE or not functions:
        return _Finding(
            functions, Agreement.INCONCLUSIVE, f"could not tell: {trial.verdict.reason}", missed, agreed
        )
    return _Finding(
        functions, Agreement.AGREE, f"no difference on {counted(agreed, 'input')}", missed, agreed
    )


def _show(finding: _Finding) -> None:
    screen, names = console(), ", ".join(f"@{name}" for name in finding.functions) or "the program"
    screen.print(f"{names}: {finding.headline}", style=_STYLES[finding.verdict], soft_wrap=True)
    for line in finding.details:
        screen.print(f"  {line}", soft_wrap=True)
