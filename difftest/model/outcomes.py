"""What an oracle reports about a case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from difftest.model.state import State
from difftest.model.values import Value, witness


class Status(StrEnum):
    RETURNED = "returned"
    TRAPPED = "trapped"
    THREW = "threw"  # an exception that nothing caught
    EXITED = "exited"  # C's `exit`; the one value is the status
    UNDEFINED = "undefined"  # undefined behaviour
    UNDETERMINED = "undetermined"  # a branch, an address or a trap depends on an open value
    EXHAUSTED = "exhausted"  # fuel, stack or memory
    UNSUPPORTED = "unsupported"
    REJECTED = "rejected"
    INVALID_OUTPUT = "invalid-output"  # a transform or a lowering made a program that is not valid
    MISMATCHED = "mismatched"  # a self-checking case failed a check, and what it gave is not known
    CRASHED = "crashed"
    HUNG = "hung"

    @property
    def is_defined(self) -> bool:
        """Whether the step ended in a way that the program's meaning dictates."""
        return self in _DEFINED


_DEFINED = (Status.RETURNED, Status.TRAPPED, Status.THREW, Status.EXITED)


class Trap(StrEnum):
    """Lowered programs store these by position, so new kinds go at the end."""

    UNREACHABLE = "unreachable"
    DIVIDE_BY_ZERO = "divide-by-zero"
    INTEGER_OVERFLOW = "integer-overflow"
    INVALID_CONVERSION = "invalid-conversion"
    MEMORY_OUT_OF_BOUNDS = "memory-out-of-bounds"
    TABLE_OUT_OF_BOUNDS = "table-out-of-bounds"
    NULL_TABLE_ENTRY = "null-table-entry"
    SIGNATURE_MISMATCH = "signature-mismatch"
    NULL_REFERENCE = "null-reference"
    CAST_FAILURE = "cast-failure"
    ARRAY_OUT_OF_BOUNDS = "array-out-of-bounds"
    UNALIGNED_ATOMIC = "unaligned-atomic"
    UNSHARED_WAIT = "unshared-wait"
    ABORT = "abort"  # C's `abort`, `llvm.trap` or a failed `cf.assert`; it ends the run
    HOST_ERROR = "host-error"  # a host function failed

    @property
    def code(self) -> int:
        return list(Trap).index(self) + 1


@dataclass(frozen=True, slots=True)
class Result:
    """How one step ended."""

    status: Status = Status.RETURNED
    values: tuple[Value, ...] = ()
    traps: tuple[Trap, ...] = ()  # the kind, then any others that the specification allows here
    reason: str = ""  # short and free of names and numbers, so it can be counted: "fuel", "SIGSEGV"
    detail: str = ""  # the place, or the engine's own message
    state: State | None = None  # None if it was not observed
    ways: "tuple[Result, ...]" = ()  # of an undetermined step: each ending that it may have, if known

    @property
    def ends_run(self) -> bool:
        return not self.status.is_defined or self.status is Status.EXITED or Trap.ABORT in self.traps


COMPILE_STEP = 0
START_STEP = 1  # instantiation: segments, the start function, static constructors
FIRST_CALL_STEP = 2


@dataclass(frozen=True, slots=True)
class Coverage:
    operators: frozenset[str]  # as `Language.count_operators` names them
    instructions: int  # how many of the program's instructions ran at least once
    # By function, for those that were entered: the blocks that were not.
    missed_blocks: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Outcome:
    """One result per step: compiling, starting, then each call.

    It stops early after a result that ends the run, and after a start that does not return. Where a later
    episode follows, the calls that are left out are NOT_RUN.
    """

    results: tuple[Result, ...]
    fuel_used: int = 0
    coverage: Coverage | None = None
    doubted: frozenset[str] = (
        frozenset()
    )  # promises that the run broke, but only as compilers' own output does

    @property
    def calls(self) -> tuple[Result, ...]:
        return self.results[FIRST_CALL_STEP:]


NOT_RUN = Result(Status.UNSUPPORTED, reason="not run")
ENDLESS = "endless loop"  # the reason of an exhausted run that is sure never to end


def joined(episodes: Sequence[tuple[int, Outcome]]) -> Outcome:
    """Of a whole case, from each episode's number of calls and outcome. The start is that of the first."""
    if len(episodes) == 1:
        return episodes[0][1]
    results = [*episodes[0][1].results, NOT_RUN][:FIRST_CALL_STEP]
    for count, outcome in episodes:
        # An episode that did not get to its calls says why on the first.
        reached = outcome.calls or [it for it in outcome.results if it.status is not Status.RETURNED]
        results += [*reached, *[NOT_RUN] * count][:count]
    covered = [outcome.coverage for _, outcome in episodes if outcome.coverage]
    doubted = frozenset(name for _, outcome in episodes for name in outcome.doubted)
    return Outcome(tuple(results), sum(it.fuel_used for _, it in episodes), _united(covered), doubted)


def _united(parts: Sequence[Coverage]) -> Coverage | None:
    missed: dict[str, Sequence[str]] = {}
    for function, blocks in (item for part in parts for item in part.missed_blocks.items()):
        missed[function] = [*filter(set(blocks).__contains__, missed.get(function, blocks))]
    operators = frozenset(name for part in parts for name in part.operators)
    return Coverage(operators, max(part.instructions for part in parts), missed) if parts else None


# The LLVM and dialect IRs have no traps. A program in them reports one by returning with this public
# i32 global set to the trap's code, or to THREW_CODE. Each of its entry points clears it first.
STATUS_GLOBAL = "difftest_status"
THREW_CODE = 255


def with_reported_trap(result: Result) -> Result:
    """Reads a trap that was reported through STATUS_GLOBAL as the trap that it stands for."""
    status = result.state.memories.get(STATUS_GLOBAL) if result.state else None
    if status is None or result.status is not Status.RETURNED:
        return result
    code = witness(status.load(0, 4))
    if code == THREW_CODE:
        return replace(result, status=Status.THREW, values=())
    traps = tuple(trap for trap in Trap if trap.code == code) if code else ()
    return replace(result, status=Status.TRAPPED, values=(), traps=traps) if code else result
