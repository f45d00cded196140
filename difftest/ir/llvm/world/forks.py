"""Follows both sides of a branch on an open condition, such as a frozen poison, one run for each way."""

from collections.abc import Callable, Sequence
from typing import Any

from difftest.ir.machine.memory import Memory
from difftest.ir.machine.values import decide, require_defined
from difftest.model.outcomes import Outcome, Result, Status
from difftest.model.values import Open, Value

FORK = "branch on"
_MOST_WAYS = 16


class ForkingMemory(Memory):
    """Takes the given sides in turn. At a branch beyond those, the run is undetermined."""

    def __init__(self, sides: Sequence[int], limit_bytes: int, **options: Any) -> None:
        super().__init__(limit_bytes, **options)
        self._sides = iter(sides)
        self.decide = self._decide

    def _decide(self, value: Value, use: str) -> int:
        side = next(self._sides, None) if is_fork(value, use) else None
        return decide(value, use) if side is None else side


def is_fork(value: Value, use: str) -> bool:
    """Raises a Stop if some execution branches on poison."""
    if not isinstance(value, Open) or use != FORK or value.mask | value.bits != 1:
        return False
    require_defined(value, use)
    return True


def is_at_fork(result: Result) -> bool:
    return result.status is Status.UNDETERMINED and result.reason == f"{FORK} an open value"


def ways_of(run: Callable[[Sequence[int]], Outcome], step: int) -> tuple[Result, ...]:
    """How a step can end: perhaps in more ways than are real. None, unless all are few and defined."""
    ways: list[Result] = []
    pending: list[tuple[int, ...]] = [(0,), (1,)]
    while pending and len(ways) + len(pending) <= _MOST_WAYS:
        sides = pending.pop()
        result = run(sides).results[step]
        if is_at_fork(result):
            pending += [(*sides, 0), (*sides, 1)]
        elif result.status.is_defined:
            ways.append(result)
        else:
            return ()
    return () if pending else tuple(ways)
