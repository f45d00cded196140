"""What the self-checking forms of a case have in common.

Their checks restate the rules in `routes/compare.py`. tests/oracles/test_cmd_scripts.py holds them to those.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple

from difftest.model.cases import Case
from difftest.model.outcomes import Result
from difftest.model.values import Open, Value

PRINTING = "printing"  # the ability to pass on what the program prints; its sample prints this word


class Aspect(StrEnum):
    RESULT = "the result"
    HOST_CALLS = "the host calls"
    GLOBAL = "a global"
    MEMORY_SIZE = "a memory's size"
    MEMORY = "a memory"
    OUTPUT = "the output"


class Check(NamedTuple):
    step: int
    aspect: Aspect
    code: str  # its first line says what it checks


class Script(ABC):
    """A case that fails unless each step gives the expected result. Any first part of its checks can run."""

    # Not every command has all that checks can use. By ability, a script that passes if the command has it.
    samples: ClassVar[Mapping[str, str]]
    trivial_case: ClassVar[str]  # one call, which returns one integer
    never: ClassVar[frozenset[str]]  # the features that it cannot give a program
    failure_status: ClassVar[int | None] = None  # if the script, and not the command, chooses it

    def __init__(
        self, case: Case[Any], expected: Sequence[Result], abilities: frozenset[str], triple: str = ""
    ) -> None:
        """`expected` starts at the compile step. It is cut before a call that the command could not read.

        `triple` is the machine that runs it, if that is not this one.
        """
        self.case = case
        self.triple = triple
        self.expected = expected
        self.abilities = abilities
        self.checks = self._checks()

    @abstractmethod
    def _checks(self) -> list[Check]: ...

    @abstractmethod
    def text(self, checks: Sequence[Check]) -> str:
        """The file, with only these checks. With none, it loads the program and makes no call."""

    def growth_checks(self, failed: Check) -> Sequence[Check] | None:
        """Checks that pass if every `grow` up to a failed check succeeded. None if none can tell."""
        return ()


def fixed_bits(value: Value, width: int) -> tuple[int, int]:
    """The bits that the reference fixes, and a mask of them."""
    mask = (1 << width) - 1
    return (value.bits & ~value.mask, mask & ~value.mask) if isinstance(value, Open) else (value, mask)
