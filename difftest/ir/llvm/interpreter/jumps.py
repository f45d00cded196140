"""Where `setjmp` was called, for `longjmp` to return to."""

from difftest.ir.llvm.interpreter.data import Datum
from difftest.ir.llvm.interpreter.frames import Frame, Mark
from difftest.ir.llvm.interpreter.volatile import VOLATILE
from difftest.ir.machine.allocations import UNINITIALISED, Allocation


class JumpTarget:
    def __init__(self, frames: list[Frame]) -> None:
        """While setjmp's own frame is on top."""
        caller = frames[-2]
        self.mark = Mark(caller, len(frames) - 2)
        self._resume, self._slot = caller.resume, caller.result_slot
        self._contents: dict[Allocation, bytes] = {}

    def remember_variables(self) -> None:
        self._contents = {each: bytes(each.data) for each in self.mark.frame.allocations}

    def land(self, value: Datum) -> None:
        """A variable that has changed since is indeterminate unless it is volatile, as mem2reg assumes."""
        frame = self.mark.frame
        frame.resume, frame.registers[self._slot] = self._resume, value
        for allocation, old in self._contents.items():
            if allocation.is_live and allocation.owner != VOLATILE and bytes(allocation.data) != old:
                allocation.set_tag(0, allocation.size, UNINITIALISED)


class LongJump(Exception):
    def __init__(self, target: JumpTarget, value: Datum) -> None:
        super().__init__()
        self.target, self.value = target, value
