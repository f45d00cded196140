"""What is known of an instruction's accesses before it runs."""

from dataclasses import dataclass
from functools import cached_property

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.interpreter.promises.footprints import Use
from difftest.ir.llvm.interpreter.promises.scopes import Claims
from difftest.ir.llvm.interpreter.promises.type_tags import Tag
from difftest.ir.llvm.values import Value


@dataclass(eq=False)
class Note:
    instruction: ins.Instruction
    block: ins.Block
    tag: Tag | None = None
    claims: Claims = ()
    is_invariant: bool = False

    @cached_property
    def reading(self) -> Use:
        """A load that LLVM has speculated, or widened, gives a value that is not always used."""
        load = self.instruction
        if not isinstance(load, ins.Load) or "volatile" in load.flags:
            return Use.READ
        return Use.READ if not load.type.lanes and _is_surely_used(load, self.block) else Use.GUESS


def _is_surely_used(load: ins.Load, block: ins.Block) -> bool:
    """Whether poison in its place would get out of its block, other than through a phi."""
    tainted: set[ins.Instruction] = {load}
    for instruction in block.instructions[block.instructions.index(load) + 1 :]:
        if any(isinstance(each, ins.Instruction) and each in tainted for each in _needed_by(instruction)):
            if isinstance(instruction, ins.Store | ins.AtomicRMW | ins.CmpXchg | ins.Terminator):
                return True
            if isinstance(instruction, ins.Call) and not getattr(instruction.callee, "intrinsic", None):
                return True
            tainted.add(instruction)
    return False


def _needed_by(instruction: ins.Instruction) -> list[Value]:
    if isinstance(instruction, ins.Select):
        return [instruction.condition]
    is_partial = instruction.type.lanes or instruction.type.is_aggregate or instruction.opcode == "freeze"
    return [] if is_partial else instruction.operands
