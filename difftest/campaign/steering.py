"""Keeps the triggers of costly bugs out of a campaign's cases, and makes costly features rarer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

from difftest.findings.finding import Finding
from difftest.findings.trigger import Trigger, matches, taken_out
from difftest.generators.mutation.mutants import with_defined_calls
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.model.limits import FUZZ_LIMITS
from difftest.routes.route import Route


@dataclass(frozen=True)
class Avoidance:
    ir: str
    trigger: Trigger
    share: float  # of the cases
    feature: str = ""  # to do without, in place of a trigger

    @classmethod
    def of_feature(cls, ir: str, feature: str, share: float) -> Self:
        return cls(ir, Trigger([], []), share, feature)

    @property
    def patterns(self) -> list[str]:
        """Those that a case can do without, which "any number" is not."""
        return [it for it in self.trigger.patterns if not it.endswith(" *")]

    def matched(self, pattern: str, traits: Iterable[str]) -> list[str]:
        return [it for it in filter(partial(matches, pattern), traits) if it not in self.trigger.spared]

    @cached_property
    def operators(self) -> list[list[str]]:
        """For each pattern, the operators whose name is a whole trait that it matches, as in Wasm."""
        names = {name.replace(".", " ", 1): name for name in language(self.ir).operators}
        return [[names[it] for it in self.matched(pattern, names)] for pattern in self.patterns]


def avoidances_of(findings: Iterable[Finding], share: float) -> list[Avoidance]:
    found = (
        Avoidance(it.ir, it.trigger, share) for it in sorted(findings, key=lambda it: it.id) if it.trigger
    )
    return [it for it in found if it.patterns]


def drawn(avoidances: Sequence[Avoidance], routes: Sequence[Route], choices: Choices) -> list[Avoidance]:
    """Those that hold for one case. `routes` have the user's options, under which a bug may not show."""

    def may_show(it: Avoidance, route: Route) -> bool:
        spared = it.trigger.spared_options
        return route.ir == it.ir and not any(
            value in spared.get(key, ()) for key, value in route.spec.settings
        )

    return [
        it for it in avoidances if any(may_show(it, route) for route in routes) and choices.chance(it.share)
    ]


def operators_to_avoid(avoidances: Sequence[Avoidance], choices: Choices) -> frozenset[str]:
    """Each bug loses one need, drawn anew for each case, since other bugs need the rest.

    A generator can leave out an operator. Any other need takes an edit, which costs more than the case did.
    So in half of the cases all bugs that can lose an operator do.
    """
    options = [it.operators for it in avoidances if any(it.operators)]
    may_edit = bool(options) and choices.chance(0.5)
    return frozenset(
        name for each in options if all(each) or not may_edit for name in choices.pick([*filter(None, each)])
    )


def steered(case: Case[Any], avoidances: Sequence[Avoidance], choices: Choices) -> Case[Any]:
    """Edits can make calls undefined. Those are dropped, and if they are most of the calls, the edits are."""
    used = language(case.ir).count_operators(case.program).keys() if avoidances else set()
    possible = [
        it for it in avoidances if it.patterns and not any(map(used.isdisjoint, filter(None, it.operators)))
    ]
    if (edited := _edited(case, possible, choices)) is case:
        return case
    edited = with_defined_calls(edited, FUZZ_LIMITS.fuel)
    return edited if 2 * len(edited.calls) >= len(case.calls) else case


def _edited(case: Case[Any], avoidances: Sequence[Avoidance], choices: Choices) -> Case[Any]:
    """Without one need of each bug that it still has. A rare one is likelier to go, as that harms least."""
    traits = Counter(part.trait for part in (language(case.ir).dissect(case).parts if avoidances else ()))
    for it in avoidances:
        counts = {each: sum(map(traits.__getitem__, it.matched(each, traits))) for each in it.patterns}
        if all(counts.values()):
            pattern = choices.weighted(
                [(each, max(counts.values()) // count) for each, count in counts.items()]
            )
            case = taken_out(case, pattern, it.trigger.spared) or case
    return case
