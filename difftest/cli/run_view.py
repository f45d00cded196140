"""One case's outcomes side by side, as a table or as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from difftest.cli.output import console
from difftest.findings.reports.wording import counted
from difftest.model.outcomes import FIRST_CALL_STEP, Outcome, Status
from difftest.model.verdicts import Agreement
from difftest.routes.blame import Divergence, blame_of
from difftest.routes.describe import Narrator
from difftest.routes.trial import ReferenceRun, Trial

_ROWS = 12
_MESSAGE_LINES = 8
_STYLES = {Agreement.AGREE: "green", Agreement.DIVERGE: "red", Agreement.INCONCLUSIVE: "yellow"}


@dataclass(frozen=True)
class Comparison:
    path: Path
    reference: ReferenceRun
    trials: Sequence[Trial]
    unmet: Sequence[int]  # the calls whose result, as the file states it, the reference rules out


def show_comparison(comparison: Comparison) -> None:
    screen, reference = console(), comparison.reference
    narrator = Narrator(reference.case)
    groups: dict[tuple[object, ...], list[Trial]] = {}
    for trial in comparison.trials:
        groups.setdefault(_likeness(trial, narrator), []).append(trial)
    screen.print(f"{comparison.path}: {counted(len(reference.case.calls), 'call')}", style="bold")
    screen.print(_table(reference, list(groups.values()), narrator))
    for index in comparison.unmet:
        step, stated = FIRST_CALL_STEP + index, reference.case.calls[index].expected
        assert stated is not None
        given = narrator.result(step, reference.outcome.results[step])
        wanted = f"the file expects {narrator.result(step, stated)}"
        screen.print(f"{narrator.step(step)}: {wanted}, but the reference gives {given}", style="red")
    for trials in groups.values():
        _show_verdict(screen, reference, trials, narrator)
    for line in missed_blocks(reference):
        screen.print(line, style="dim", soft_wrap=True)
    screen.print()


def missed_blocks(reference: ReferenceRun) -> list[str]:
    missed = reference.outcome.coverage.missed_blocks if reference.outcome.coverage else {}
    lines = [
        f"no call reached, in @{function}: {', '.join(_cut([f'%{name}' for name in blocks], 'block'))}"
        for function, blocks in missed.items()
        if blocks
    ]
    return _cut(lines, "function")


def _cut(items: Sequence[str], noun: str) -> list[str]:
    rest = len(items) - _ROWS
    return [*items[:_ROWS], f"and {counted(rest, f'other {noun}')}"] if rest > 0 else list(items)


def _likeness(trial: Trial, narrator: Narrator) -> tuple[object, ...]:
    """Routes that ended alike share a column."""
    difference = trial.verdict.difference
    where = difference and (narrator.place(difference), narrator.sides(difference))
    route = trial.route
    return route.steps, route.spec.name, route.spec.release, route.only_compiles, trial.verdict.reason, where


def _table(reference: ReferenceRun, groups: Sequence[Sequence[Trial]], narrator: Narrator) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    headers = [f"{trials[0].route}{f' (+{len(trials) - 1})' * (len(trials) > 1)}" for trials in groups]
    for header in ("", "step", "reference", *headers):
        table.add_column(Text(header), overflow="fold")
    ends = {
        trials[0].verdict.steps_compared
        for trials in groups
        if trials[0].verdict.agreement is not Agreement.AGREE
    }
    wrong = [trials[0].verdict.difference and trials[0].verdict.difference.step for trials in groups]
    results = reference.outcome.results
    steps = [
        step
        for step, result in enumerate(results)
        if step in ends
        or result.status is not Status.RETURNED
        or step >= FIRST_CALL_STEP
        or len(results) == step + 1
    ]
    shown = sorted({*steps[:_ROWS], *ends.intersection(steps)})
    for step in shown:
        cells = [
            Text(_cell(trials[0].observed, step, narrator), "bold red" if step == wrong_step else "")
            for trials, wrong_step in zip(groups, wrong, strict=True)
        ]
        marker = Text(">" * (step in wrong), "bold red")
        table.add_row(
            marker, Text(narrator.step(step)), Text(_cell(reference.outcome, step, narrator)), *cells
        )
    if len(shown) < len(steps):
        table.add_row("", Text(f"and {counted(len(steps) - len(shown), 'other call')}", "dim"))
    return table


def _cell(outcome: Outcome, step: int, narrator: Narrator) -> str:
    return narrator.result(step, outcome.results[step]) if step < len(outcome.results) else ""


def _show_verdict(
    screen: Console, reference: ReferenceRun, trials: Sequence[Trial], narrator: Narrator
) -> None:
    first, verdict = trials[0], trials[0].verdict
    others = f", and with {counted(len(trials) - 1, 'other setting')}" * (len(trials) > 1)
    screen.print(
        f"{verdict.agreement}{' (compiled only)' * first.route.only_compiles}: {first.route}{others}",
        style=_STYLES[verdict.agreement],
        soft_wrap=True,
    )
    if verdict.difference:
        expected, observed = narrator.sides(verdict.difference)
        lines = [
            f"{narrator.place(verdict.difference)}: expected {expected}, observed {observed}",
            *narrator.givens(verdict.difference.step),
            f"at fault: {blame_of(Divergence(reference, first))}",
            *verdict.difference.observed.detail.splitlines()[:_MESSAGE_LINES],
        ]
    elif verdict.unjudged:
        lines = _cut([f"@{name}: {reason}" for name, reason in verdict.unjudged.items()], "function")
        lines += [f"{counted(len(verdict.judged), 'other function')} agreed"] * bool(verdict.judged)
    else:
        stopped = [
            it.detail for side in (first.expected, first.observed) for it in side.results[-1:] if it.detail
        ]
        lines = (
            [verdict.reason, *"".join(stopped[:1]).splitlines()[:_MESSAGE_LINES]] if verdict.reason else []
        )
    for line in filter(str.strip, lines):
        screen.print(f"  {line}", soft_wrap=True)


def comparison_record(comparison: Comparison) -> dict[str, Any]:
    reference, coverage = comparison.reference, comparison.reference.outcome.coverage
    narrator = Narrator(reference.case)

    def results(outcome: Outcome) -> list[str]:
        return [narrator.result(step, result) for step, result in enumerate(outcome.results)]

    def route_record(trial: Trial) -> dict[str, Any]:
        verdict = trial.verdict
        record = {"route": str(trial.route), "verdict": verdict.agreement, "results": results(trial.observed)}
        if verdict.difference is None:
            return record | {"reason": verdict.reason, "unjudged": dict(verdict.unjudged)}
        expected, observed = narrator.sides(verdict.difference)
        return record | {
            "kind": verdict.difference.failure,
            "place": narrator.place(verdict.difference),
            "given": narrator.givens(verdict.difference.step),
            "expected": expected,
            "observed": observed,
            "message": verdict.difference.observed.detail,
            "blame": blame_of(Divergence(reference, trial)),
        }

    return {
        "path": str(comparison.path),
        "steps": [narrator.step(step) for step in range(FIRST_CALL_STEP + len(reference.case.calls))],
        "reference": results(reference.outcome),
        "unmet_expectations": [narrator.step(FIRST_CALL_STEP + index) for index in comparison.unmet],
        "missed_blocks": {name: list(it) for name, it in coverage.missed_blocks.items() if it}
        if coverage
        else {},
        "routes": [route_record(trial) for trial in comparison.trials],
    }
