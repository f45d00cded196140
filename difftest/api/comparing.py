"""Comparing an oracle or a transform with the reference."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from difftest.api.cases import Program, case_of
from difftest.api.routing import OracleName, TransformName, route_choice
from difftest.api.under_hypothesis import untraced
from difftest.model.limits import RUN_LIMITS
from difftest.model.verdicts import Agreement
from difftest.routes.blame import Divergence, blame_of
from difftest.routes.calls import with_inputs
from difftest.routes.describe import Narrator
from difftest.routes.sufficiency import gaps_of
from difftest.routes.trial import ReferenceRun, Trial


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """True only if the verdict is "agree". What does not apply is empty."""

    verdict: Literal["agree", "diverge", "inconclusive"]
    route: str
    kind: str = ""  # of a divergence, such as "wrong-result" or "crash"
    place: str = ""  # the call, or the part of the state after it
    expected: str = ""
    observed: str = ""
    message: str = ""  # the engine's or the transform's own
    blame: str = ""  # the guilty step of the route
    reason: str = ""  # why it is inconclusive

    def __bool__(self) -> bool:
        return self.verdict == "agree"

    def __str__(self) -> str:
        difference = self.kind and f"{self.place}: expected {self.expected}, observed {self.observed}"
        blame = self.blame and f"at fault: {self.blame}"
        lines = [f"{self.verdict}: {self.route}", self.reason, difference, blame, *self.message.splitlines()]
        return "\n  ".join(filter(None, lines))


@untraced()
def compare(
    program: Program,
    /,
    *,
    oracle: OracleName | None = None,
    via: Iterable[str] = (),
    transform: TransformName | None = None,
) -> Comparison:
    """As `difftest run` does. Of an engine's standard settings, it tells of the first that diverges."""
    reference = ReferenceRun(with_inputs(case_of(program)), RUN_LIMITS)
    trials = []
    for route in route_choice(reference.case.ir, oracle, via, transform).routes_of(reference.case):
        trials.append(reference.follow(route))
        if trials[-1].verdict.agreement is Agreement.DIVERGE:
            return _divergent(Divergence(reference, trials[-1]))
    telling = Agreement.INCONCLUSIVE if gaps_of(trials) else Agreement.AGREE
    return _not_divergent(next((trial for trial in trials if trial.verdict.agreement is telling), trials[0]))


def _divergent(divergence: Divergence) -> Comparison:
    narrator, difference = Narrator(divergence.reference.case), divergence.difference
    expected, observed = narrator.sides(difference)
    return Comparison(
        verdict="diverge",
        route=str(divergence.trial.route),
        kind=difference.failure.value,
        place=narrator.place(difference),
        expected=expected,
        observed=observed,
        message=difference.observed.detail,
        blame=blame_of(divergence),
    )


def _not_divergent(trial: Trial) -> Comparison:
    if trial.verdict.agreement is Agreement.AGREE:
        return Comparison(verdict="agree", route=str(trial.route))
    return Comparison(verdict="inconclusive", route=str(trial.route), reason=trial.verdict.reason)
