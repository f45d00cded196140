"""The state of one run, and the loop that drives prepared code."""

from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn

from difftest.ir.libc.runtime import HostedProcess, Write
from difftest.ir.llvm.instructions import Block, Call, Instruction
from difftest.ir.llvm.interpreter.data import Datum, Operation
from difftest.ir.llvm.interpreter.endless import LoopWatch
from difftest.ir.llvm.interpreter.frames import Frame, Segment
from difftest.ir.llvm.interpreter.jumps import JumpTarget, LongJump
from difftest.ir.llvm.interpreter.promises.contracts import require_no_captives
from difftest.ir.llvm.interpreter.promises.loans import loans_of
from difftest.ir.llvm.interpreter.promises.monitor import Monitor
from difftest.ir.llvm.interpreter.unwinding import search
from difftest.ir.llvm.interpreter.volatile import logged
from difftest.ir.llvm.module import Function
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import READ, WRITE, Pointer, Scalar
from difftest.ir.machine.stops import Abort, Exhausted, Exit, Thrown, Undefined
from difftest.ir.machine.varargs import VariadicArguments
from difftest.model.errors import UnsupportedError
from difftest.model.limits import Limits
from difftest.model.values import Shape
from difftest.model.volatile import MOST_LOGGED, VolatileAccess

BYTES_PER_STEP = 256  # what one unit of fuel buys of a bulk operation on memory


class Process(HostedProcess[Frame]):
    enter_function: Callable[[Function, Sequence[Datum]], object]  # given by the program that runs here

    def __init__(
        self, memory: Memory, limits: Limits, write: Write | None, externals: Mapping[str, Operation]
    ) -> None:
        super().__init__(memory, write)
        self.outside: Callable[[Function, Call], Operation] | None = None  # stands for declared functions
        self.fuel = limits.fuel
        self.externals = externals
        self.most_frames = limits.call_depth + 1
        self.stopped_at: tuple[Function, Block, Instruction] | None = None
        self.volatile_log: list[VolatileAccess] = []
        # Old C often breaks `!tbaa` harmlessly, which matters only where a run is compared with another.
        self.checks_types = write is None
        self.monitor = Monitor(is_concrete=memory.concrete)
        self.doubted = self.monitor.doubted
        self.loops = LoopWatch(memory, self.frames)
        self._new_mark: JumpTarget | None = None
        self._next_look = 0  # the fuel below which the loop stops to look
        memory.watch, memory.watch_free = self.monitor.watch, self._see_free

    def write(self, data: bytes) -> None:
        if not self._all_limits_allow(lambda hidden, other: (hidden | other) & WRITE):
            raise Undefined("output that memory forbids")
        self.fuel -= len(data)
        super().write(data)

    def charge_for(self, size: int) -> int:
        self.fuel -= size // BYTES_PER_STEP
        return size

    def variadic_arguments(self) -> VariadicArguments | None:
        if not self.memory.target.is_x86_64_abi:
            raise UnsupportedError("variadic arguments on a target other than x86-64")
        return self.frames[-1].variadic

    def log_volatile(self, pointer: Scalar, size: int, *, is_store: bool, is_bulk: bool = False) -> None:
        self.loops.synchronisations += 1
        if size and len(self.volatile_log) < MOST_LOGGED:
            self.volatile_log.append(logged(self.memory, pointer, size, is_store=is_store, is_bulk=is_bulk))

    # What the running call may do, by its own promises and those of its callers. These change nothing.

    def may_access(self, pointer: Scalar, size: int, write: bool) -> bool:
        if not isinstance(pointer, Pointer) or not pointer.allocation.is_live:
            return False
        room = pointer.allocation.writable if write else pointer.allocation.readable
        return 0 <= pointer.offset <= room - size and self.monitor.permits(pointer, size, write)

    def may_touch_hidden(self, write: bool) -> bool:
        return self._all_limits_allow(lambda hidden, other: hidden & (WRITE if write else READ))

    def may_return(self) -> bool:
        return not self.frames[-1].promises("noreturn")

    def may_stay(self) -> bool:
        """Whether it may neither return nor unwind."""
        return not any(frame.promises("willreturn") for frame in self.frames)

    def may_unwind(self) -> bool:
        for frame in reversed(self.frames):
            if frame is not self.frames[-1] and frame.handler:
                break
            if frame.promises("nounwind"):
                return False
        return True

    def may_free(self, pointer: Scalar) -> bool:
        return isinstance(pointer, Pointer) and not self._against_freeing(pointer)

    def may_keep(self, pointer: Scalar) -> bool:
        """Whether it may use the pointer in a later call."""
        return not any(loan.denied_later for loan in loans_of(pointer))

    def _all_limits_allow(self, test: Callable[[int, int], int]) -> bool:
        limit = self.monitor.limit
        while limit and test(limit.reach.hidden, limit.reach.other):
            limit = limit.outer
        return limit is None

    def _against_freeing(self, pointer: Pointer) -> str:
        for frame in reversed(self.frames):
            if frame.serial < pointer.allocation.serial:
                break
            if frame.promises("nofree"):
                return "nofree"
        return self.monitor.against_freeing(pointer)

    def _see_free(self, pointer: Pointer) -> None:
        if promise := self._against_freeing(pointer):
            raise Undefined(f"free that {promise} forbids")

    # What the C library needs.

    def call_back(
        self, pointer: Scalar, args: Sequence[Scalar], params: Sequence[Shape], result: Shape | None
    ) -> Scalar | None:
        callee = self.memory.function_at(pointer)
        if not isinstance(callee, Function) or callee.is_declaration:
            name = callee.name if isinstance(callee, Function) else str(callee)
            returned: Scalar | None = self.library_function(name, params, [result] if result else [])(*args)
            return returned
        if self.frames and self.frames[-1].promises("nocallback"):
            raise Undefined("a call that nocallback forbids")
        takes = [arg.type.shape for arg in callee.args]
        if takes not in ([], list(params)) or result not in (None, callee.result.shape):
            raise Undefined("call with the wrong type")
        value: Scalar | None = self.run(lambda: self.enter_function(callee, args[: len(takes)]))
        return value

    def mark(self) -> object:
        self._new_mark = JumpTarget(self.frames)
        return self._new_mark

    def finish_mark(self) -> None:
        """Once setjmp has returned, and so has filled its buffer."""
        if self._new_mark:
            self._new_mark.remember_variables()
            self._new_mark = None

    def jump(self, mark: object, value: Scalar) -> NoReturn:
        if not isinstance(mark, JumpTarget) or not mark.mark.is_on(self.frames):
            raise Undefined("longjmp to a call that has ended")
        raise LongJump(mark, value)

    # Leaving frames.

    def leave(self, result: Datum) -> None:
        frame = self.frames[-1]
        if frame.pledge:
            result = frame.pledge.returning(result)
        self.frames.pop()
        for allocation in frame.allocations:
            self.memory.release(allocation)
        caller = self.frames[-1]
        caller.registers[caller.result_slot] = result

    def drop_frame(self) -> None:
        """For a call that does not come to its end."""
        frame = self.frames[-1]
        if frame.pledge:
            frame.pledge.abandon()
        frame.pledge = None
        self.leave(None)

    def _unwind(self, thrown: Thrown) -> bool:
        """Whether a frame of the innermost run has taken the exception."""
        frames = self.frames
        search(self, thrown, (frame.handler.site for frame in frames[-2::-1] if frame.handler))
        while (frame := frames[-1]).contract:
            if frame.promises("nounwind"):
                raise Undefined("an exception that nounwind forbids")
            if frame.pledge:
                frame.pledge.end(has_returned=False)
                frame.pledge = None
            self.leave(None)
            caller = frames[-1]
            if caller.handler and (value := caller.handler.site.value_for(thrown)) is not None:
                caller.resume = caller.handler.edge(caller.registers)
                caller.registers[caller.handler.slot] = value
                return True
        return False

    def _follow(self, jump: LongJump) -> bool:
        """Whether its target is in the innermost run."""
        while self.frames[-1] is not jump.target.mark.frame:
            if not self.frames[-1].contract:
                return False
            self.drop_frame()
        jump.target.land(jump.value)
        return True

    def run(self, start: Callable[[], object]) -> Datum:
        """Runs until the frame that `start` enters has returned. Raises a Stop or UnsupportedError."""
        base, depth = Frame([None], None, None, self.memory.allocated), len(self.frames)
        self.frames.append(base)
        if not depth:
            self.stopped_at, self._next_look = None, self.loops.restart(self.fuel)
        try:
            start()
            self._run_to_end()
        except (Exit, Abort) as ending:
            if not self.may_stay() and not isinstance(ending.__context__, Thrown):
                raise Undefined("an end of the program that willreturn forbids") from None
            raise
        finally:
            for frame in reversed(self.frames[depth:]):
                if frame.pledge:
                    frame.pledge.abandon()
            del self.frames[depth:]  # after `exit`, handlers may still use what these frames allocated
        if self.monitor.invariants:
            self.monitor.invariants.settle()
        if not depth and self.monitor.has_lent:
            require_no_captives(self.memory.live_allocations())
        return base.registers[0]

    def _run_to_end(self) -> None:
        while True:
            try:
                return self._loop()
            except Thrown as thrown:
                if not self._unwind(thrown):
                    raise
            except LongJump as jump:
                if not self._follow(jump):
                    raise
            self.stopped_at = None

    def _loop(self) -> None:
        frames = self.frames
        while segment := frames[-1].resume:
            registers = frames[-1].registers
            step = None
            try:
                while True:
                    self.fuel = fuel = self.fuel - segment.cost
                    if fuel < self._next_look:
                        step = None
                        self._look(segment)
                    for step in segment.steps:
                        following = step(registers)
                    if following is None:
                        break
                    segment = following
            except Exception:
                sources = dict(zip(segment.steps, segment.sources, strict=False))
                source = (step and sources.get(step)) or (segment.sources or segment.block.instructions)[0]
                self.stopped_at = self.stopped_at or (segment.routine.function, segment.block, source)
                raise

    def _look(self, segment: Segment) -> None:
        if self.fuel < 0:
            raise Exhausted("fuel")
        self._next_look = self.loops.look(segment, self.fuel)
