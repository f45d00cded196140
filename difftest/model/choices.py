"""The one source of randomness."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
_CHANCE_STEPS = 1 << 16


class Choices(ABC):
    """Generators put their simplest option first, and must finish when every draw is 0."""

    @abstractmethod
    def below(self, bound: int) -> int:
        """An integer from 0 to bound - 1."""

    def bits(self, count: int) -> int:
        return self.below(1 << count)

    def between(self, low: int, high: int) -> int:
        """An integer from low to high, both included."""
        return low + self.below(high - low + 1)

    def chance(self, probability: float) -> bool:
        return self.below(_CHANCE_STEPS) >= _CHANCE_STEPS * (1 - probability)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def weighted(self, options: Sequence[tuple[T, int]]) -> T:
        point = self.below(sum(weight for _, weight in options))
        for option, weight in options:
            point -= weight
            if point < 0:
                return option
        raise AssertionError("weights must not be negative")

    def sample(self, options: Iterable[T], count: int) -> list[T]:
        """Up to `count` different options, in random order. Sort a set first: its order is not stable."""
        left = list(options)
        return [left.pop(self.below(len(left))) for _ in range(min(count, len(left)))]


class SeededChoices(Choices):
    def __init__(self, *seed: int | str) -> None:
        generator = random.Random(repr(seed))
        self._fraction = generator.random
        self._bits = generator.getrandbits

    def below(self, bound: int) -> int:
        if bound <= 1 << 32:
            return int(self._fraction() * bound)
        return self._bits(bound.bit_length() + 16) % bound

    def chance(self, probability: float) -> bool:
        return self._fraction() < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._fraction() * len(options))]
