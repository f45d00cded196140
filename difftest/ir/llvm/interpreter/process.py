"""The state of one run, and the loop that drives prepared code."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from difftest.ir.libc.runtime import HostedProcess, Write
from difftest.ir.llvm.instructions import Block, Call, Instruction
from difftest.ir.llvm.interpreter.data import Datum, Operation
from difftest.ir.llvm.module import Function
from difftest.ir.machine.allocations import LOCKED, Allocation
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.stops import Exhausted
from difftest.ir.machine.varargs import VariadicArguments
from difftest.model.limits import Limits

BYTES_PER_STEP = 256  # what one unit of fuel buys of a bulk operation on memory
Registers: TypeAlias = list[Datum]  # slot 0 takes the results that nothing needs; the arguments follow
Step: TypeAlias = Callable[[Registers], "Segment | None"]


class Segment:
    """A block, or its part up to or after a call of a defined function.

    Its last step gives the next segment, or None after it has changed the stack of frames.
    """

    __slots__ = ("block", "cost", "function", "sources", "steps")

    def __init__(self, function: Function, block: Block) -> None:
        self.function, self.block = function, block
        self.steps: list[Step] = []
        self.sources: list[Instruction] = []  # of each step
        self.cost = 0


class Routine:
    """A function, prepared."""

    __slots__ = ("entry", "other_registers")

    def __init__(self, entry: Segment, other_registers: Registers) -> None:
        self.entry = entry
        self.other_registers = other_registers  # all after the arguments, with the constants in place


class Frame:
    __slots__ = ("allocations", "locked", "registers", "result_slot", "resume", "variadic")

    def __init__(self, registers: Registers, resume: Segment | None) -> None:
        self.registers = registers
        self.resume = resume  # where it goes on when it is on top again
        self.result_slot = 0  # for the call that it is making
        self.allocations: list[Allocation] = []
        self.locked: Sequence[Allocation] = ()  # those that cannot be written until it ends
        self.variadic: VariadicArguments | None = None

    def lock(self, allocations: Iterable[Allocation]) -> None:
        self.locked = [each for each in allocations if each.writable >= 0]
        for allocation in self.locked:
            allocation.writable = LOCKED

    def unlock(self) -> None:
        for allocation in self.locked:
            allocation.writable = allocation.size


class Process(HostedProcess[Frame]):
    def __init__(
        self, memory: Memory, limits: Limits, write: Write | None, externals: Mapping[str, Operation]
    ) -> None:
        super().__init__(memory, write)
        self.outside: Callable[[Function, Call], Operation] | None = None  # stands for declared functions
        self.fuel = limits.fuel
        self.externals = externals
        self.stopped_at: tuple[Function, Block, Instruction] | None = None
        self._most_frames = limits.call_depth + 1

    def write(self, data: bytes) -> None:
        self.fuel -= len(data)
        super().write(data)

    def charge_for(self, size: int) -> int:
        self.fuel -= size // BYTES_PER_STEP
        return size

    def variadic_arguments(self) -> VariadicArguments | None:
        return self.frames[-1].variadic

    def enter(self, routine: Routine, args: Sequence[Datum]) -> Frame:
        if len(self.frames) >= self._most_frames:
            raise Exhausted("stack")
        frame = Frame([None, *args, *routine.other_registers], routine.entry)
        self.frames.append(frame)
        return frame

    def leave(self, result: Datum) -> None:
        frame = self.frames.pop()
        for allocation in frame.allocations:
            self.memory.release(allocation)
        if frame.locked:
            frame.unlock()
        caller = self.frames[-1]
        caller.registers[caller.result_slot] = result

    def run(self, start: Callable[[], object]) -> Datum:
        """Runs until the frame that `start` enters has returned. Raises a Stop or UnsupportedError."""
        base, depth = Frame([None], None), len(self.frames)
        self.frames.append(base)
        self.stopped_at = None
        try:
            start()
            self._loop()
        finally:
            for frame in self.frames[depth:]:
                frame.unlock()
            del self.frames[depth:]  # after `exit`, handlers may still use what these frames allocated
        return base.registers[0]

    def _loop(self) -> None:
        frames = self.frames
        while segment := frames[-1].resume:
            registers = frames[-1].registers
            step = None
            try:
                while True:
                    self.fuel -= segment.cost
                    if self.fuel < 0:
                        raise Exhausted("fuel")
                    for step in segment.steps:
                        following = step(registers)
                    if following is None:
                        break
                    segment = following
            except Exception:
                index = segment.steps.index(step) if step in segment.steps and self.fuel >= 0 else 0
                self.stopped_at = self.stopped_at or (segment.function, segment.block, segment.sources[index])
                raise
