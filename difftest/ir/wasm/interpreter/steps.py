"""A prepared function: flat steps on a list of registers.

The registers are the locals, then one for each height of the operand stack, and then constants and scratch
registers, which are numbered backwards from the end.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

Slot: TypeAlias = Any  # a number (int or Open) or a reference; validation has settled which
Gather: TypeAlias = Callable[[list[Slot]], Sequence[Slot]]
Step: TypeAlias = tuple[int, Any, Any, Any, Any, Any]  # kind, to, action, first, second, extra

# fmt: off
BINARY = 0       # to = action(first, second), or extra(first, second) if either is open
MOVE = 1         # to = first
JUMP_IF = 2      # goes to the JumpTarget `to` if the truth of `first` is `second`
UNARY = 3        # to = action(first), or extra(first) if that is open
APPLY_1 = 4      # to = action(first)
APPLY_2 = 5      # to = action(first, second)
APPLY_3 = 6      # to = action(first, second, extra)
APPLY = 7        # to = action(*first(registers))
JUMP = 8         # goes to the JumpTarget that is `to`, or else that action(first) gives
CALL = 9         # calls `action`, or else what SCRATCH holds, on first(registers); results start at `to`
TAIL_CALL = 10   # likewise
RETURN = 11      # gives first(registers)
THROW = 12       # throws action(*first(registers)); here and in a call, `extra` is the Handler
PROBE = 13       # calls action(first) once, and then puts the step `extra` in its own place
# fmt: on

SCRATCH = -1


class JumpTarget:
    __slots__ = ("position",)
    position: int


class Clause(NamedTuple):
    tag: object | None  # None catches everything
    target: JumpTarget
    payload_register: int  # where the tag's values start
    exception_register: int


@dataclass(slots=True, eq=False, repr=False)
class Handler:
    outer: "Handler | None"
    clauses: list[Clause] = field(default_factory=list)


class Prepared(NamedTuple):
    steps: list[Step]
    registers: list[Slot]  # as a call finds them, but for its arguments
    deepest: int  # how many frames may be below one of these


def gather(registers: Sequence[int]) -> Gather:
    if len(registers) > 1:
        return itemgetter(*registers)
    return itemgetter(slice(registers[0], registers[0] + 1 or None) if registers else slice(0))
