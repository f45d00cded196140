"""Measures a reduced divergence's trigger, by trying small changes to it on the tool at fault."""

import contextlib
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeAlias

from difftest.findings.shapes import are_similar
from difftest.findings.trigger import DEFAULT, Trigger, matches, widened
from difftest.ir.dissection import Alternative, Dissection, Part
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.outcomes import FIRST_CALL_STEP
from difftest.model.verdicts import Agreement
from difftest.reducer.divergences import candidate_limits
from difftest.reducer.passes.catalogue import is_valid
from difftest.routes.blame import Divergence
from difftest.routes.case_files import with_calls
from difftest.routes.route import Route
from difftest.routes.symptoms import symptom_of
from difftest.routes.trial import Subject, Trial

_Change: TypeAlias = Callable[[Dissection[Any]], object]
_Neighbour: TypeAlias = tuple[str, str, bool | None]  # a need, what stood in for it, and whether that fails
_FURTHER_CALLS = 12  # for a neighbour, which may fail on other arguments than the case does
_CONTROL_RUNS = 5
_UNRELATED_OPERATORS = 2  # if the bug shows with so many in an operation's place, it only carries a value


class Experiments:
    """Past the deadline nothing is tried, which leaves the trigger narrower than the bug and never wider.

    `is_late` says that the tool may have changed since the case was reduced. It may have gained a bug,
    so the case is held to all of its operations, and a neighbour must be rewritten as the case is.
    """

    def __init__(self, divergence: Divergence, deadline: float, *, is_late: bool = False) -> None:
        self._divergence = divergence
        self._route = divergence.trial.route
        self._limits = candidate_limits(divergence)
        self._deadline = deadline
        self._is_late = is_late
        self._site = symptom_of(divergence.difference).site
        self._is_while_compiling = divergence.difference.step < FIRST_CALL_STEP
        self._ir = language(divergence.subject.case.ir)
        case = divergence.subject.case
        # It loses what it does not need. Literals become parameters, so that neighbours can vary them.
        self._case = replace(case, calls=tuple(replace(call, expected=None) for call in case.calls))

    @cached_property
    def needs(self) -> list[str]:
        """Plumbing counts only in a case that has nothing else."""
        parts = {part.trait: part for part in self._ir.dissect(self._case).parts}
        operations = [it for it in parts.values() if it.operator and not it.is_plumbing]
        details = [it for it in parts.values() if not it.operator and not it.is_plumbing]
        needed = [it for it in details if not self._does_without(it)]
        essential = [it for it in operations if self._is_late or not self._is_incidental(it)]
        needed += essential or operations or [it for it in parts.values() if it.is_plumbing and not needed]
        return sorted(part.trait for part in needed)

    def trigger(self) -> Trigger:
        patterns, spared = {need: need for need in self.needs}, set[str]()
        spared_options = self._spared_options()
        if not self._is_late or self._divergence.trial.run:
            for need, neighbour, fails in [*self._retypings(), *self._alternatives()]:
                if fails:
                    patterns[need] = widened(patterns[need], neighbour)
                elif fails is False:
                    spared.add(neighbour)
        spared = {it for it in spared if not any(matches(pattern, it) for pattern in patterns.values())}
        return Trigger(
            needs=self.needs,
            patterns=list(patterns.values()),
            spared=sorted(spared) if self._site else [],
            spared_options=spared_options,
            control=self._control(),
            is_complete=time.time() < self._deadline,
        )

    def _does_without(self, part: Part) -> bool:
        def remove(dissection: Dissection[Any]) -> None:
            for each in dissection.parts:
                if each.trait == part.trait and each.remove:
                    each.remove()

        plainer = self._changed(remove) if part.remove else None
        if plainer and self._fails(plainer):
            self._case = plainer
        return self._case is plainer

    def _is_incidental(self, part: Part) -> bool:
        unrelated = [it for it in part.alternatives() if not self._is_similar(part, it)]
        others = list({it.trait: it for it in unrelated}.values())[:_UNRELATED_OPERATORS]
        return len(others) == _UNRELATED_OPERATORS and all(self._fails_with(part, it) for it in others)

    def _retypings(self) -> Iterator[_Neighbour]:
        dissection = self._ir.dissect(self._case)
        for number in range(len(dissection.retypings())):
            variant = self._changed(partial(_retype, number))
            parts = self._ir.dissect(variant).parts if variant else ()
            pairs = [(old.trait, new.trait) for old, new in zip(dissection.parts, parts, strict=False)]
            pairs = [(old, new) for old, new in pairs if old in self.needs and old != new]
            if variant and pairs and len(parts) == len(dissection.parts):
                fails = self._fails(self._probing(variant))
                yield from ((old, new, fails) for old, new in pairs)

    def _alternatives(self) -> Iterator[_Neighbour]:
        parts = {it.trait: it for it in self._ir.dissect(self._case).parts if it.trait in self.needs}
        for need, part in parts.items():
            others = {it.trait: it for it in part.alternatives() if it.trait != need}.values()
            if not part.operator:
                yield from self._numbers(part, list(others))
            elif not self._is_late:
                # The place of a crash vouches for any operator, and a wrong result only for a similar one.
                similar = (it for it in others if self._site or self._is_similar(part, it))
                yield from ((need, it.trait, self._fails_with(part, it)) for it in similar)

    def _is_similar(self, part: Part, alternative: Alternative) -> bool:
        return are_similar(self._ir.name, part.operator, alternative.operator)

    def _numbers(self, part: Part, others: Sequence[Alternative]) -> list[_Neighbour]:
        """A number that fails stands for those of its kind, and most of them for all."""
        answers = {it.trait: self._fails_with(part, it) for it in others}
        counts = Counter(answers.values())
        if counts[True] > counts[False]:
            return [(part.trait, f"{part.trait.split()[0]} *", True)]
        return [
            (part.trait, re.sub(":.*", ":*", it) if fails else it, fails) for it, fails in answers.items()
        ]

    def _spared_options(self) -> dict[str, list[str]]:
        spec, spared = self._route.spec, dict[str, list[str]]()
        for option in spec.oracle.options:
            for value in option.values:
                other = spec.with_settings(dict(spec.settings) | {option.name: value})
                if value == spec.options[option.name] or (
                    not spec.oracle.conflict(other.options)
                    and self._fails(self._probing(self._case), self._route.with_spec(other))
                ):
                    continue
                spared.setdefault(option.name, []).extend([value, *[DEFAULT] * (value == option.default)])
        return spared

    def _control(self) -> str:
        """With these calls, a later night can tell that a bug has spread to other values."""
        case = self._probing(self._case)
        calls = [call for call in case.calls if call not in self._case.calls]
        for _ in range(_CONTROL_RUNS if calls else 0):
            trial = self._trial(replace(case, calls=tuple(calls)), self._route)
            if trial is None or not calls or trial.verdict.steps_compared < FIRST_CALL_STEP:
                break
            if trial.verdict.agreement is Agreement.AGREE:
                return self._ir.format_case(replace(case, calls=tuple(calls)))
            wrong = trial.verdict.steps_compared - FIRST_CALL_STEP
            calls = calls[:wrong] if wrong > 1 else calls[wrong + 1 :]
        return ""

    def _fails_with(self, part: Part, alternative: Alternative) -> bool | None:
        def swap(dissection: Dissection[Any]) -> None:
            for each in dissection.parts:
                if each.trait == part.trait:
                    with contextlib.suppress(StopIteration):
                        next(it for it in each.alternatives() if it.trait == alternative.trait).apply()

        variant = self._changed(swap)
        return self._fails(self._probing(variant)) if variant else None

    def _changed(self, change: _Change) -> Case[Any] | None:
        if time.time() >= self._deadline:
            return None
        dissection = self._ir.dissect(self._case)
        change(dissection)
        variant = dissection.finished()
        return variant if is_valid(variant) else None

    def _probing(self, case: Case[Any]) -> Case[Any]:
        """With further calls, less those that are undefined and so would hide the rest."""
        if self._is_while_compiling or time.time() >= self._deadline:
            return case
        further = with_calls(replace(case, calls=()), _FURTHER_CALLS).calls
        calls = [*case.calls, *(it for it in dict.fromkeys(further) if it not in case.calls)]
        while results := self._ir.interpret(replace(case, calls=tuple(calls)), self._limits).calls:
            if results[-1].status.is_defined:
                break
            del calls[len(results) - 1]
        return replace(case, calls=tuple(calls))

    def _trial(self, case: Case[Any], route: Route) -> Trial | None:
        if time.time() >= self._deadline:
            return None
        return Subject(case, self._limits, is_reproducer=self._is_while_compiling).follow(route)

    def _fails(self, case: Case[Any], route: Route | None = None) -> bool | None:
        """Whether it fails as the divergence does; None if that cannot be told."""
        trial = self._trial(case, route or self._route)
        if trial is None or not trial.is_compared:
            return None
        difference, original = trial.verdict.difference, self._divergence
        if difference is None or symptom_of(difference) != symptom_of(original.difference):
            return False
        return not self._is_late or _gained(case, trial) == _gained(original.subject.case, original.trial)


def _retype(number: int, dissection: Dissection[Any]) -> None:
    dissection.retypings()[number]()


def _gained(case: Case[Any], trial: Trial) -> set[str]:
    """The operators that a transform brought in, at whatever width."""
    count = language(case.ir).count_operators
    gained = count(trial.run.program) - count(case.program) if trial.run and trial.run.program else ()
    return {re.sub(r"\d", "", name) for name in gained}
