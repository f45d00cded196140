"""Which input to try next. Each way to vary one gets time by how much new code it has lately reached."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from difftest.campaign.guided.inputs import Variation, varied
from difftest.findings.guidance import MOST_INPUTS

FRESH_SHARE = 0.25  # at least: the generators know more of bugs than coverage does
_LEAST_SHARE = 0.04  # of any other variation, so that it can recover
_SHARPNESS = 3
_HOPE = 1.0  # a yield that each variation is given, as if in a second
_MEMORY = 0.998  # of each yield and each second, per case
_FIRST_CASES = 50  # are all fresh, since what they reach says nothing of them
_LEAST_SECONDS = 0.05  # added to those of a case, which the clock counts in hundredths
_RIVALS = 8  # inputs of which the most promising is varied


@dataclass
class _Parent:
    data: bytes
    draws: int
    promise: float
    variations: int = 0


class Search:
    def __init__(self, seed: object, variations: Sequence[Variation]) -> None:
        self._variations = variations
        self._random = Random(repr(seed))
        self._parents: list[_Parent] = []
        self._waiting: dict[bytes, Variation] = {}
        self._cases = 0
        self._yields, self._seconds = dict.fromkeys(Variation, 0.0), dict.fromkeys(Variation, 0.0)

    def next_input(self) -> bytes:
        random, how = self._random, self._next_variation()
        rivals = random.choices(self._parents or [_Parent(b"", 0, 0)], k=_RIVALS)
        parent = max(rivals, key=lambda it: it.promise / (1 + it.variations))
        parent.variations += how is not Variation.NOTHING
        data = varied(parent.data, parent.draws, how, random)
        self._waiting[data] = how
        return data

    def _next_variation(self) -> Variation:
        if self._cases < _FIRST_CASES or not self._parents or self._random.random() < FRESH_SHARE:
            return Variation.NOTHING
        rates = [(self._yields[it] + _HOPE) / (self._seconds[it] + 1) for it in self._variations]
        weights = [_LEAST_SHARE + (rate / max(rates)) ** _SHARPNESS for rate in rates]
        return self._random.choices(self._variations, weights)[0]

    def learn(self, data: bytes, new: int, cpu_seconds: float) -> None:
        """Of a case that reached so many new places. The root keeps one lucky case from deciding."""
        self._cases += 1
        for each in Variation:
            self._yields[each] *= _MEMORY
            self._seconds[each] *= _MEMORY
        if (how := self._waiting.pop(data, None)) and self._cases > _FIRST_CASES:
            self._yields[how] += math.sqrt(new)
            self._seconds[how] += cpu_seconds

    def forget(self, data: bytes) -> None:
        self._waiting.pop(data, None)

    def keep(self, data: bytes, draws: int, new: int, cpu_seconds: float) -> None:
        """What is first reached late is rare, so a late input promises more."""
        self._parents.append(
            _Parent(data, draws, math.sqrt(new) * (1 + self._cases) / (cpu_seconds + _LEAST_SECONDS))
        )
        del self._parents[:-MOST_INPUTS]
