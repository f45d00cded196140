"""What comparing two outcomes concludes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from difftest.model.outcomes import Result
from difftest.model.values import Value

WORD_BYTES = 8  # a difference in memory is shown as the aligned word that holds it


class Agreement(StrEnum):
    AGREE = "agree"
    DIVERGE = "diverge"
    INCONCLUSIVE = "inconclusive"


class Failure(StrEnum):
    """The kinds of divergence."""

    REJECTED = "rejected"  # a valid program was refused
    CRASH = "crash"
    HANG = "hang"
    INVALID_OUTPUT = "invalid-output"  # of a transform or a lowering
    UNDEFINED = "undefined"  # a defined program was given undefined behaviour, or poison
    WRONG_TRAP = "wrong-trap"  # a trap that is missing, spurious or of another kind
    WRONG_RESULT = "wrong-result"  # in returned values or in state


class Part(StrEnum):
    """Where in a step's result a difference lies."""

    STATUS = "status"
    VALUE = "value"
    GLOBAL = "global"
    MEMORY = "memory"
    MEMORY_SIZE = "memory size"
    HOST_CALLS = "host calls"
    OUTPUT = "output"
    VOLATILE = "volatile accesses"
    RETURNED_MEMORY = "returned memory"


@dataclass(frozen=True, slots=True)
class Difference:
    """The first place where an outcome does not refine the reference."""

    failure: Failure
    step: int
    expected: Result
    observed: Result
    part: Part = Part.STATUS
    name: str = ""  # of the global or the memory
    index: int = 0  # which returned value or host call, or the address in the memory
    # What each side has at that place, where it is a value. None stands for "no such export".
    expected_value: Value | None = None
    observed_value: Value | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    agreement: Agreement
    difference: Difference | None = None  # for DIVERGE
    reason: str = ""  # for INCONCLUSIVE; it can be counted
    steps_compared: int = 0  # how many steps agreed before the comparison ended
    # Where each function is judged on its own: how many calls of each agreed, or why it was not judged.
    judged: Mapping[str, int] = field(default_factory=dict)
    unjudged: Mapping[str, str] = field(default_factory=dict)
