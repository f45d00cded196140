"""Prepared code, and a call of it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from difftest.ir.llvm.instructions import Block, Instruction
from difftest.ir.llvm.interpreter.data import Datum
from difftest.ir.llvm.interpreter.promises.contracts import Contract, Pledge
from difftest.ir.llvm.interpreter.promises.scopes import ScopedAccesses
from difftest.ir.llvm.module import Function
from difftest.ir.machine.allocations import Allocation
from difftest.ir.machine.varargs import VariadicArguments

if TYPE_CHECKING:
    from difftest.ir.llvm.interpreter.unwinding import LandingSite

Registers: TypeAlias = list[Datum]  # slot 0 takes the results that nothing needs; the arguments follow
Step: TypeAlias = Callable[[Registers], "Segment | None"]


class Segment:
    """A block, or its part up to or after a call of a defined function.

    Its last step gives the next segment, or None after it has changed the stack of frames.
    """

    __slots__ = ("block", "cost", "routine", "sources", "steps")

    def __init__(self, routine: "Routine", block: Block) -> None:
        self.routine, self.block = routine, block
        self.steps: list[Step] = []
        self.sources: list[Instruction] = []  # of each step
        self.cost = 0


class Routine:
    """A function, prepared."""

    __slots__ = ("entry", "function", "latest", "other_registers", "private", "slots")
    entry: Segment

    def __init__(self, function: Function) -> None:
        self.function = function
        self.slots: dict[int, int] = {}  # by the id of a value
        self.private: set[Instruction] = set()  # the allocas whose contents live in their own registers
        self.other_registers: Registers = []  # all after the arguments, with the constants in place
        self.latest: Mark | None = None  # its last call, if it is norecurse


class Handler(NamedTuple):
    """Where an invoke goes when its callee unwinds."""

    site: "LandingSite"
    edge: Callable[[Registers], Segment]
    slot: int  # of the landingpad


class Frame:
    """A call of a declared function has one too, with nothing to resume."""

    __slots__ = (
        "allocations",
        "contract",
        "handler",
        "pledge",
        "registers",
        "result_slot",
        "resume",
        "scoped",
        "serial",
        "variadic",
    )

    def __init__(
        self, registers: Registers, resume: Segment | None, contract: Contract | None, serial: int
    ) -> None:
        self.registers = registers
        self.contract = contract  # None in the frame that stands for whoever started a run
        self.serial = serial  # of the last allocation before it
        self.allocations: list[Allocation] = []
        self.pledge: Pledge | None = None
        self.variadic: VariadicArguments | None = None
        self.scoped: ScopedAccesses | None = None
        # These three are about the call that it is making.
        self.resume = resume
        self.result_slot = 0
        self.handler: Handler | None = None

    def promises(self, attribute: str) -> bool:
        return self.contract is not None and attribute in self.contract.flags

    def scoped_accesses(self) -> ScopedAccesses:
        self.scoped = self.scoped or ScopedAccesses()
        return self.scoped


class Mark(NamedTuple):
    """A frame, and its place on the stack."""

    frame: Frame
    depth: int

    def is_on(self, frames: list[Frame]) -> bool:
        return self.depth < len(frames) and frames[self.depth] is self.frame
