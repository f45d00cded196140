"""Runs passes until none of them helps. One driver serves every IR, and lines and bytes too.

A pass only proposes: it looks at the best candidate so far and lists edits. It never tests or loops, and it
lists the same edits each time that it sees the same candidate.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, Generic, TypeAlias, TypeVar

from difftest.reducer.problem import OutOfBudgetError, Problem

T = TypeVar("T")
Edit = TypeVar("Edit")
Seen = TypeVar("Seen")
_SAMPLE = 16


class Stride(Enum):
    """How many edits are tried at once. The number doubles on success, and halves on failure."""

    SINGLE = auto()  # the edits exclude one another
    GROWING = auto()  # one at first
    BOLD = auto()  # all at first, for edits that mostly succeed


@dataclass(frozen=True)
class Edits(Generic[T, Edit]):
    items: Sequence[Edit]  # most promising first; cheap to list, since most are never applied
    apply: Callable[[Sequence[Edit]], T | None]  # makes a new candidate, skipping edits that clash
    stride: Stride = Stride.GROWING


Pass: TypeAlias = Callable[[T], Edits[T, Any]]
Tiers: TypeAlias = Sequence[Sequence[Pass[T]]]


def one_of(makers: Sequence[Callable[[], T | None]]) -> Edits[T, Any]:
    """Edits that cannot be combined, each a function that builds its candidate."""
    return Edits(makers, lambda chosen: chosen[0](), Stride.SINGLE)


def deletions(items: Sequence[Edit], rebuild: Callable[[list[Edit]], T | None]) -> Edits[T, int]:
    """Edits that each drop one item of a list. `rebuild` gets the items that stay."""

    def apply(dropped: Sequence[int]) -> T | None:
        gone = set(dropped)
        return rebuild([item for index, item in enumerate(items) if index not in gone])

    return Edits(range(len(items)), apply, Stride.BOLD)


def sampled(propose: Callable[[Seen], Edits[T, Any]]) -> Callable[[Seen], Edits[T, Any]]:
    """A few of a pass's edits, evenly spread: for an early try, while each test is still dear."""

    def propose_few(seen: Seen) -> Edits[T, Any]:
        edits = propose(seen)
        return replace(edits, items=edits.items[:: 1 + len(edits.items) // _SAMPLE])

    return propose_few


def reduce(problem: Problem[T], tiers: Tiers[T]) -> bool:
    """Tiers go by payoff: one runs only when those before it are stuck. False if the budget ran out."""
    tier = 0
    try:
        while tier < len(tiers):
            progress = [_sweep(problem, propose) for propose in tiers[tier]]
            tier = 0 if any(progress) else tier + 1
    except OutOfBudgetError:
        return False
    return True


def _sweep(problem: Problem[T], propose: Pass[T]) -> bool:
    edits = propose(problem.best)
    start, count = 0, len(edits.items) if edits.stride is Stride.BOLD else 1
    progress = False
    while taken := problem.accept_first(_attempts(edits, start, count)):
        progress = True
        edits = propose(problem.best)
        start, count = taken.start, 1 if edits.stride is Stride.SINGLE else 2 * len(taken)
    return progress


def _attempts(edits: Edits[T, Any], start: int, count: int) -> Iterator[tuple[range, T]]:
    """The candidates to try for as long as each one fails."""
    while start < len(edits.items):
        count = min(count, len(edits.items) - start)
        candidate = edits.apply(edits.items[start : start + count])
        if candidate is not None:
            yield range(start, start + count), candidate
        if count > 1:
            count //= 2
        else:
            start += 1
