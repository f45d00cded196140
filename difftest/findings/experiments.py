"""Measures a reduced divergence's trigger, by trying small changes to it on the tool at fault."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial, reduce
from itertools import islice, zip_longest
from typing import Any, NamedTuple, TypeAlias

from difftest.findings.trigger import DEFAULT, Trigger, matches, widened
from difftest.ir.dissection import Alternative, Dissection, Part
from difftest.ir.language import language
from difftest.model.cases import Call, Case
from difftest.model.outcomes import FIRST_CALL_STEP
from difftest.model.values import Kind
from difftest.model.verdicts import Agreement
from difftest.reducer.divergences import candidate_limits
from difftest.reducer.passes.catalogue import is_valid
from difftest.routes.blame import Divergence
from difftest.routes.calls import with_calls
from difftest.routes.route import Route
from difftest.routes.symptoms import symptom_of
from difftest.routes.trial import ReferenceRun, Trial

_Change: TypeAlias = Callable[[Dissection[Any]], object]
_MIXES_TRIED = 24  # of two changes that each still fail
_FURTHER_CALLS = 12  # for a neighbour, which may fail on other arguments than the case does
_CONTROL_RUNS = 5
_UNRELATED_OPERATORS = 2  # if the bug shows with so many in an operation's place, it only carries a value


class _Variant(NamedTuple):
    case: Case[Any]
    traits: tuple[str, ...]  # what stands in it for each of the needs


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
        self._ir = language(divergence.reference.case.ir)
        case = divergence.reference.case
        # It loses what it does not need. Literals become parameters, so that neighbours can vary them.
        self._case = case.without_expectations()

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
        spared_options, patterns, spared = self._spared_options(), self.needs, set[str]()
        if not self._is_late or self._divergence.trial.run:
            patterns, spared = self._neighbourhood()
        return Trigger(
            needs=self.needs,
            patterns=patterns,
            spared=sorted(spared),
            spared_options=spared_options,
            control=self._control(),
            is_complete=time.time() < self._deadline,
        )

    def _does_without(self, part: Part) -> bool:
        plainer = self._changed(self._case, partial(_remove, part)) if part.remove else None
        if plainer and self._fails(plainer):
            self._case = plainer
        return self._case is plainer

    def _is_incidental(self, part: Part) -> bool:
        unrelated = [it for it in part.alternatives() if not self._is_similar(part, it)]
        others = list({it.trait: it for it in unrelated}.values())[:_UNRELATED_OPERATORS]
        return len(others) == _UNRELATED_OPERATORS and all(self._fails_with(part, it) for it in others)

    def _neighbourhood(self) -> tuple[list[str], set[str]]:
        """A pattern for each need, and the traits that were seen not to fail."""
        base = _Variant(self._case, tuple(self.needs))
        answers = [(it, self._fails(self._probing(it.case))) for it in self._variants_of(base)]
        failing = [base, *(it for it, fails in answers if fails)]
        patterns = [reduce(widened, column) for column in zip(*(it.traits for it in failing), strict=True)]
        # A pattern claims every mix of its words, so some of those are tried too.
        tried = {it.traits for it in failing}
        mixes = (it for row in zip_longest(*map(self._variants_of, failing[1:])) for it in row if it)
        claimed = (it for it in mixes if it.traits not in tried and all(map(matches, patterns, it.traits)))
        refuted = set[str]()
        for mix in islice(claimed, _MIXES_TRIED):
            tried.add(mix.traits)
            refuted.update(mix.traits if self._fails(self._probing(mix.case)) is False else ())
        passing = {trait for it, fails in answers if fails is False for trait in it.traits}
        for part in {it.trait: it for it in self._ir.dissect(self._case).parts if not it.operator}.values():
            if part.trait in self.needs:
                at, (wider, others) = self.needs.index(part.trait), self._numbers_like(part)
                patterns[at], passing = reduce(widened, wider, patterns[at]), passing | others
        # Only the place of a crash lets a bug explain what its patterns do not match.
        unmatched = {it for it in passing if self._site and not any(matches(each, it) for each in patterns)}
        return patterns, unmatched | refuted - {trait for it in failing for trait in it.traits}

    def _variants_of(self, variant: _Variant) -> Iterator[_Variant]:
        """With one type or one operator changed."""
        dissection = self._ir.dissect(variant.case)
        for number in range(len(dissection.retypings())):
            case = self._changed(variant.case, partial(_retype, number))
            if case and len(parts := self._ir.dissect(case).parts) == len(dissection.parts):
                changes = {old.trait: new.trait for old, new in zip(dissection.parts, parts, strict=True)}
                if (traits := tuple(changes.get(it, it) for it in variant.traits)) != variant.traits:
                    yield _Variant(case, traits)
        parts = [
            *{it.trait: it for it in dissection.parts if it.operator and it.trait in variant.traits}.values()
        ]
        for part in () if self._is_late else parts:
            for other in {it.trait: it for it in part.alternatives() if it.trait != part.trait}.values():
                # The place of a crash vouches for any operator, and a wrong result only for a similar one.
                is_worth_trying = self._site or self._is_similar(part, other)
                if is_worth_trying and (case := self._changed(variant.case, partial(_swap, part, other))):
                    yield _Variant(
                        case, tuple(other.trait if it == part.trait else it for it in variant.traits)
                    )

    def _is_similar(self, part: Part, alternative: Alternative) -> bool:
        ir, old, new = self._ir, part.operator, alternative.operator
        return ir.kind_of(old) == ir.kind_of(new) or new in ir.similar_operators(old)

    def _numbers_like(self, part: Part) -> tuple[list[str], set[str]]:
        """Those that fail, each standing for its kind and most of them for all; and those that do not."""
        others = {it.trait: it for it in part.alternatives() if it.trait != part.trait}
        answers = {trait: self._fails_with(part, it) for trait, it in others.items()}
        failing = [re.sub(":.*", ":*", trait) for trait, fails in answers.items() if fails]
        passing = {trait for trait, fails in answers.items() if fails is False}
        return [f"{part.trait.split()[0]} *"] if len(failing) > len(passing) else failing, passing

    def _spared_options(self) -> dict[str, list[str]]:
        spec, spared = self._route.spec, dict[str, list[str]]()
        # A finding on passes alone came from any level, and holds its CPU in its program.
        for option in () if spec.oracle.only_rewrites(spec.options) else spec.oracle.options:
            for value in option.values if option.is_varied else ():
                other = spec.with_settings(dict(spec.settings) | {option.name: value})
                if value == spec.options[option.name] or (
                    not other.oracle.conflict(other.options)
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
            trial = self._trial(case.with_episode(calls), self._route)
            if trial is None or not calls or trial.verdict.steps_compared < FIRST_CALL_STEP:
                break
            if trial.verdict.agreement is Agreement.AGREE:
                return self._ir.format_case(case.with_episode(calls))
            wrong = trial.verdict.steps_compared - FIRST_CALL_STEP
            calls = calls[:wrong] if wrong > 1 else calls[wrong + 1 :]
        return ""

    def _fails_with(self, part: Part, alternative: Alternative) -> bool | None:
        variant = self._changed(self._case, partial(_swap, part, alternative))
        return self._fails(self._probing(variant)) if variant else None

    def _changed(self, case: Case[Any], change: _Change) -> Case[Any] | None:
        if time.time() >= self._deadline:
            return None
        dissection = self._ir.dissect(case)
        change(dissection)
        variant = dissection.finished()
        return variant if is_valid(variant) else None

    def _probing(self, case: Case[Any]) -> Case[Any]:
        """With further calls, less those that are undefined and so would hide the rest."""
        if self._is_while_compiling or time.time() >= self._deadline:
            return case
        further = with_calls(replace(case, calls=()), _FURTHER_CALLS).calls
        if case.world is not None:  # they go on in it, with the memory of its last call
            further = tuple(_with_pointers_of(case, it) for it in further)
        calls = [*case.calls, *(it for it in dict.fromkeys(further) if it not in case.calls)]
        while results := self._ir.interpret(replace(case, calls=tuple(calls)), self._limits).calls:
            if results[-1].status.is_defined:
                break
            del calls[len(results) - 1]
        return replace(case, calls=tuple(calls))

    def _trial(self, case: Case[Any], route: Route) -> Trial | None:
        if time.time() >= self._deadline:
            return None
        return ReferenceRun(case, self._limits, is_reproducer=self._is_while_compiling).follow(route)

    def _fails(self, case: Case[Any], route: Route | None = None) -> bool | None:
        """Whether it fails as the divergence does; None if that cannot be told."""
        trial = self._trial(case, route or self._route)
        if trial is None or not trial.is_compared:
            return None
        difference, original = trial.verdict.difference, self._divergence
        if difference is None or symptom_of(difference) != symptom_of(original.difference):
            return False
        return not self._is_late or _gained(case, trial) == _gained(original.reference.case, original.trial)


def _with_pointers_of(case: Case[Any], call: Call) -> Call:
    model = next((it for it in reversed(case.calls) if it.function == call.function), call)
    shapes = language(case.ir).exports(case.program)[call.function].params
    triples = zip(shapes, model.args, call.args, strict=True)
    return replace(
        call,
        args=tuple(old if shape.kind in (Kind.ADDRESS, Kind.ARRAY) else new for shape, old, new in triples),
    )


def _remove(part: Part, dissection: Dissection[Any]) -> None:
    for each in dissection.parts:
        if each.trait == part.trait and each.remove:
            each.remove()


def _swap(part: Part, alternative: Alternative, dissection: Dissection[Any]) -> None:
    for each in (it for it in dissection.parts if it.trait == part.trait):
        for same in islice((it for it in each.alternatives() if it.trait == alternative.trait), 1):
            same.apply()


def _retype(number: int, dissection: Dissection[Any]) -> None:
    dissection.retypings()[number]()


def _gained(case: Case[Any], trial: Trial) -> set[str]:
    """The operators that a transform brought in, at whatever width."""
    count = language(case.ir).count_operators
    gained = count(trial.run.program) - count(case.program) if trial.run and trial.run.program else ()
    return {re.sub(r"\d", "", name) for name in gained}
