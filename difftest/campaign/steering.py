"""Keeps the triggers of costly bugs out of a campaign's cases. Their neighbours stay in."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from difftest.findings.finding import Finding
from difftest.findings.trigger import matches, taken_out
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.choices import Choices


@dataclass(frozen=True)
class Avoidance:
    ir: str
    patterns: tuple[str, ...]  # the bug needs something that matches each
    spared: frozenset[str]  # traits that match, and do not fail
    share: float  # of the cases


def avoidances_of(findings: Iterable[Finding], share: float) -> list[Avoidance]:
    triggers = [(it.ir, it.trigger) for it in sorted(findings, key=lambda it: it.id) if it.trigger]
    avoidances = (
        Avoidance(
            ir,
            tuple(it for it in trigger.patterns if not it.endswith(" *")),
            frozenset(trigger.spared),
            share,
        )  # any number
        for ir, trigger in triggers
    )
    return [it for it in avoidances if it.patterns]


def drawn(ir: str, avoidances: Sequence[Avoidance], choices: Choices) -> list[Avoidance]:
    """Those that hold for one case."""
    return [it for it in avoidances if it.ir == ir and choices.chance(it.share)]


def operators_to_avoid(ir: str, avoidances: Sequence[Avoidance], choices: Choices) -> frozenset[str]:
    """A generator can leave out an operator whose name is a whole trait, as in Wasm.

    Each bug loses one need, drawn anew for each case, since other bugs need the rest.
    """
    picks = [(choices.pick(it.patterns), it.spared) for it in avoidances]
    traits = {name: name.replace(".", " ", 1) for name in language(ir).operators} if picks else {}
    return frozenset(
        name
        for pattern, spared in picks
        for name, it in traits.items()
        if it not in spared and matches(pattern, it)
    )


def steered(case: Case[Any], avoidances: Sequence[Avoidance], choices: Choices) -> Case[Any]:
    """Without one need of each bug that it still has. A rare one is likelier to go, as that harms least."""
    traits = (
        Counter(part.trait for part in language(case.ir).dissect(case).parts) if avoidances else Counter()
    )
    for avoidance in avoidances:
        failing = {trait: count for trait, count in traits.items() if trait not in avoidance.spared}
        counts = {
            it: sum(n for trait, n in failing.items() if matches(it, trait)) for it in avoidance.patterns
        }
        if all(counts.values()):
            pattern = choices.weighted([(it, max(counts.values()) // count) for it, count in counts.items()])
            case = taken_out(case, pattern, avoidance.spared) or case
    return case
