"""Proposes promises from one run of the reference, and keeps those with which it runs just as before."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from difftest.generators.profile import Profile
from difftest.generators.promises import calls, flags, memory, values
from difftest.generators.promises.promise import Promise, Proposer, with_promises
from difftest.generators.promises.recording import Recording
from difftest.ir.llvm import Module
from difftest.ir.llvm.interpreter.cases import interpret
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Outcome

_KINDS: Sequence[tuple[Callable[[Proposer], Iterable[Promise]], float]] = (  # with the share of cases
    (flags.true_flags, 0.6),
    (flags.unused_poison, 0.25),
    (values.of_parameters, 0.45),
    (values.of_results, 0.4),
    (values.of_arguments, 0.25),
    (values.assumptions, 0.25),
    (calls.of_pointer_parameters, 0.6),
    (calls.of_functions, 0.5),
    (calls.tail_calls, 0.3),
    (memory.alignments, 0.25),
    (memory.type_tags, 0.3),
    (memory.scopes, 0.2),
    (memory.invariant_loads, 0.2),
    (memory.lifetimes, 0.25),
)
_MOST_CHECKS = 4


def add_promises(case: Case[Module], choices: Choices, profile: Profile) -> Case[Module]:
    """A case with the same calls. Each of them that was defined still is, and gives what it gave."""
    kinds = [kind for kind, share in _KINDS if choices.chance(share)]
    if not kinds or not case.calls:
        return case
    run = Recording(case)
    proposer = Proposer(run, choices, profile, density=choices.pick((0.15, 0.4, 0.7, 1.0)))
    promises = [promise for kind in kinds for promise in kind(proposer)]
    for _ in range(_MOST_CHECKS):
        if not promises:
            break
        promising = replace(case, program=with_promises(case.program, promises))
        complaint = _complaint(run.outcome, interpret(promising, FUZZ_LIMITS))
        if complaint is None:
            return promising
        promises = _without_suspects(promises, complaint, choices)
    return case


def _complaint(before: Outcome, after: Outcome) -> str | None:
    """What the reference says of the first step that changed, if one did. It may have nothing to say."""
    for old, new in zip(before.results, after.results, strict=False):
        if old.status.is_defined and new != old:
            return new.reason
    return " ".join(sorted(after.doubted - before.doubted)) or None


def _without_suspects(promises: list[Promise], complaint: str, choices: Choices) -> list[Promise]:
    words = re.findall(r"[!\w.]+", complaint)
    for suspects in (words, [flags.UNUSED_POISON, memory.LIFETIME]):
        rest = [promise for promise in promises if promise.name not in suspects]
        if len(rest) < len(promises):
            return rest
    names = sorted({promise.name for promise in promises})
    kept = choices.sample(names, len(names) // 2)
    return [promise for promise in promises if promise.name in kept]
