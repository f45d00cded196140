"""A case: a program in one IR, and the calls to make on it."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from difftest.model.outcomes import Result

Program = TypeVar("Program")


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    args: tuple[int, ...] = ()
    expected: Result | None = None  # what the case's file says the call gives, if it says


@dataclass(frozen=True, slots=True)
class Case(Generic[Program]):
    """The calls run in order on one instance, and share its state."""

    ir: str
    program: Program
    calls: tuple[Call, ...] = ()
