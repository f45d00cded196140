"""What a running program has, whatever its IR: memory, and a stack of calls."""

from abc import ABC, abstractmethod
from typing import Generic, Protocol, TypeVar

from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Undefined
from difftest.ir.machine.varargs import VariadicArguments

_STACK_MARK = "stacksave"


class StackFrame(Protocol):
    allocations: list[Allocation]  # released when the call returns


Frame = TypeVar("Frame", bound=StackFrame)


class Process(ABC, Generic[Frame]):
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.frames: list[Frame] = []
        # The entries of relative lookup tables, whose distances do not fit 32 bits in this address space.
        self.relative_entries: dict[tuple[Allocation, int], Scalar] = {}

    @abstractmethod
    def variadic_arguments(self) -> VariadicArguments | None:
        """Those of the running function; None if it is not variadic."""

    def charge_for(self, size: int) -> int:
        """Is told the bytes of each bulk operation on memory, and gives them back."""
        return size

    def allocate_on_stack(self, size: int, align: int, space: int = 0) -> Pointer:
        pointer = self.memory.allocate(size, align, Storage.STACK, space=space)
        self.frames[-1].allocations.append(pointer.allocation)
        self.charge_for(size)
        return pointer

    def save_stack(self) -> Pointer:
        allocations = self.frames[-1].allocations
        if not allocations or allocations[-1].owner != _STACK_MARK:
            self.allocate_on_stack(0, 1, self.memory.target.alloca_space).allocation.owner = _STACK_MARK
        return Pointer(allocations[-1])

    def restore_stack(self, saved: Scalar) -> None:
        allocations, mark = self.frames[-1].allocations, self.memory.resolve(saved, "stackrestore").allocation
        if mark.owner != _STACK_MARK or mark not in allocations:
            raise Undefined("stackrestore to a state that this call did not save")
        while allocations[-1] is not mark:
            self.memory.release(allocations.pop())
