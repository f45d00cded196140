"""Finds the features that a tool refuses as a whole, from how it receives small programs."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any

_SAMPLES = 4


class Reception(Enum):
    TAKEN = auto()
    REFUSED = auto()  # in an orderly way
    BROKE = auto()


class Survey:
    def __init__(self, ir: str, features: frozenset[str], receive: Callable[[Any], Reception]) -> None:
        pass

    def refused(self, features: frozenset[str]) -> frozenset[str]:
        return frozenset()
