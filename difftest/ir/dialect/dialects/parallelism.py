"""What the parallel loops of `scf` and `affine` share. The turns run in order, and a race is undefined."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.dialects.unordered import Fold, folding
from difftest.ir.dialect.interpreter.control import Planner
from difftest.ir.dialect.interpreter.instance import Instance, Registers, Step
from difftest.ir.dialect.interpreter.views import spend
from difftest.ir.dialect.types import Type, VectorType
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.numerics.integers import fits_signed, wrap

Range = tuple[int, int, int]  # the lower bound, the upper bound and the step
_WATCHED_PER_STEP = 16


class Accesses:
    """The turn that first read each place, and the one that wrote it."""

    def __init__(self) -> None:
        self._readers: dict[object, int] = {}
        self._writers: dict[object, int] = {}

    def is_race(self, turn: int, places: Iterable[object], *, write: bool) -> bool:
        readers, writers = self._readers, self._writers
        if write:
            return any(writers.setdefault(it, turn) != turn or readers.get(it, turn) != turn for it in places)
        for place in places:
            readers.setdefault(place, turn)
            if writers.get(place, turn) != turn:
                return True
        return False


class Turns:
    """One run of a parallel loop. It watches the memory from when it is made until it has no turn left."""

    def __init__(self, instance: Instance, ranges: Sequence[Range]) -> None:
        self._width = instance.memory.target.index_bits
        if any(step <= 0 for _, _, step in ranges):
            raise Undefined("loop step that is not positive")
        self._ranges = [(lower, max(-((lower - upper) // step), 0), step) for lower, upper, step in ranges]
        if not all(fits_signed(lower + count * step, self._width) for lower, count, step in self._ranges):
            raise Undetermined("loop counter overflow")
        self.count = math.prod(count for _, count, _ in self._ranges)
        self.turn = -1
        self._instance, self._accesses = instance, Accesses()
        self._outer_watch, self._output_events = instance.memory.watch, instance.output_events
        self._has_output = False
        if self.count > 1:
            instance.memory.watch = self._watch

    def _watch(self, pointer: Pointer, size: int, write: bool) -> None:
        spend(self._instance, size // _WATCHED_PER_STEP)
        allocation, start = pointer.allocation, pointer.offset
        if self._accesses.is_race(
            self.turn, [(allocation, at) for at in range(start, start + size)], write=write
        ):
            raise Undefined("race in a parallel loop")
        if self._outer_watch:
            self._outer_watch(pointer, size, write)

    def advance(self) -> list[int] | None:
        """The counters of the next turn, if there is one."""
        instance = self._instance
        if instance.output_events != self._output_events and not instance.memory.concrete:
            if self._has_output:
                raise Undetermined("output from several turns of a parallel loop")
            self._has_output, self._output_events = True, instance.output_events
        self.turn = rest = self.turn + 1
        if self.turn == self.count:
            instance.memory.watch = self._outer_watch
            return None
        counters = []
        for lower, count, step in reversed(self._ranges):
            rest, place = divmod(rest, count)
            counters.append(wrap(lower + place * step, self._width))
        return counters[::-1]


def next_turn(loop: Operation, planner: Planner, finish: Step) -> Step:
    """Runs the body again, or else `finish`. The loop's own register holds its Turns."""
    body = loop.regions[0].entry
    run = planner.entry(body)

    def advance(registers: Registers) -> Any:
        counters = registers[loop].advance()
        if counters is None:
            return finish(registers)
        registers.update(zip(body.arguments, counters, strict=False))
        return run

    return advance


def folding_values(name: str, type_: Type, instance: Instance) -> Callable[[Sequence[Any]], Any]:
    """As `folding`, for scalars or for vectors."""
    fold: Fold = folding(name, type_, instance)
    if isinstance(type_, VectorType):
        return lambda vectors: tuple(map(fold, zip(*vectors, strict=True)))
    return fold
