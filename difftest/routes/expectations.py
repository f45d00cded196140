"""The results that a case's own file states."""

from dataclasses import replace
from typing import Any

from difftest.model.cases import Case
from difftest.model.outcomes import Outcome, Result, Status, with_reported_trap
from difftest.model.values import Open, Value, witness


def with_expectations(case: Case[Any], reference: Outcome) -> Case[Any]:
    """The case with the reference's result on each call that it finished, ready to be stored."""
    finished = {index: result for index, result in enumerate(reference.calls) if result.status.is_defined}
    calls = (replace(call, expected=finished.get(index)) for index, call in enumerate(case.calls))
    return replace(case, calls=tuple(calls))


def unmet_expectations(case: Case[Any], outcome: Outcome) -> list[int]:
    """The indices of the calls whose stated result the outcome rules out."""
    return [
        index
        for index, (call, result) in enumerate(zip(case.calls, outcome.calls, strict=False))
        if call.expected and result.status.is_defined and not is_compatible(call.expected, result)
    ]


def is_compatible(stated: Result, result: Result) -> bool:
    if stated.status is not Status.RETURNED:
        result = with_reported_trap(result)
    return (
        stated.status is result.status
        and (not stated.traps or not set(stated.traps).isdisjoint(result.traps))
        and len(stated.values) == len(result.values)
        and all(map(_overlap, stated.values, result.values))
    )


def _overlap(one: Value, other: Value) -> bool:
    if isinstance(one, Open) and isinstance(other, Open):
        return not (one.bits ^ other.bits) & ~(one.mask | other.mask)
    if isinstance(one, Open):
        return one.allows(witness(other))
    return other.allows(one) if isinstance(other, Open) else one == other
