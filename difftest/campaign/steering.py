"""Keeps the triggers of costly bugs out of a campaign's cases. Their neighbours stay in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from difftest.findings.finding import Finding
from difftest.findings.trigger import matches, taken_out
from difftest.generators.choices import Choices
from difftest.ir.language import language
from difftest.model.cases import Case


@dataclass(frozen=True)
class Avoidance:
    ir: str
    patterns: tuple[str, ...]  # the bug needs something that matches each
    share: float  # of the cases


def avoidances_of(findings: Iterable[Finding], share: float) -> list[Avoidance]:
    triggers = [(it.ir, it.trigger) for it in sorted(findings, key=lambda it: it.id) if it.trigger]
    avoidances = (
        Avoidance(ir, tuple(it for it in trigger.patterns if not it.endswith(" *")), share)  # any number
        for ir, trigger in triggers
    )
    return [it for it in avoidances if it.patterns]


def patterns_to_avoid(ir: str, avoidances: Sequence[Avoidance], choices: Choices) -> list[str]:
    """One of each bug's, drawn anew for each case, since other bugs need the rest."""
    return [choices.pick(it.patterns) for it in avoidances if it.ir == ir and choices.chance(it.share)]


def operators_matching(ir: str, patterns: Sequence[str]) -> frozenset[str]:
    """Those whose name is a whole trait, as in Wasm. A generator can leave them out by itself."""
    operators = language(ir).operators
    return frozenset(name for it in patterns for name in operators if matches(it, name.replace(".", " ", 1)))


def steered(case: Case[Any], patterns: Sequence[str]) -> Case[Any]:
    """Without whatever is left that matches, as far as the case can do without it."""
    if patterns and (edited := taken_out(case, patterns)):
        return edited
    for pattern in patterns if len(patterns) > 1 else ():
        case = taken_out(case, [pattern]) or case
    return case
