"""The steps that leave a block."""

from collections.abc import Callable
from operator import itemgetter
from typing import NoReturn

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.instructions import Block
from difftest.ir.llvm.interpreter.frames import Handler, Registers, Routine, Segment, Step
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.interpreter.promises.values import enforcer
from difftest.ir.llvm.interpreter.unwinding import LandingSite, resumed
from difftest.ir.llvm.values import Value
from difftest.ir.llvm.visitor import InstructionVisitor
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.steps import raising
from difftest.ir.machine.stops import Undefined


class Exits(InstructionVisitor[Step]):
    """An edge sets the phis of its target, all at once."""

    def __init__(
        self,
        process: Process,
        routine: Routine,
        block: Block,
        slot: Callable[[Value], int],
        segment_of: Callable[[Block], Segment],
    ) -> None:
        self._process, self._memory, self._routine, self._block = process, process.memory, routine, block
        self._slot, self._segment_of = slot, segment_of

    def edge(self, target: Block) -> Callable[[Registers], Segment]:
        segment, phis = self._segment_of(target), target.phis
        if not phis:
            return lambda registers: segment
        first = self._slot(phis[0])
        sources = [self._slot(phi.value_from(self._block)) for phi in phis]
        fetch, span = itemgetter(*sources), slice(first, first + len(phis)) if len(phis) > 1 else first

        def follow(registers: Registers) -> Segment:
            registers[span] = fetch(registers)
            return segment

        return follow

    def handler(self, block: Block) -> Handler:
        """For an invoke that unwinds to this block."""
        pad, routine = block.instructions[len(block.phis)], self._routine
        assert isinstance(pad, ins.LandingPad)
        first_other = 1 + len(routine.function.args)
        clauses = [routine.other_registers[self._slot(each) - first_other] for each in pad.operands]
        return Handler(LandingSite(self._process, block, pad, clauses), self.edge(block), self._slot(pad))

    def visit_resume(self, instruction: ins.Resume) -> Step:
        slot = self._slot(instruction.value)

        def resume(registers: Registers) -> NoReturn:
            raise resumed(self._process, registers[slot])

        return resume

    def visit_br(self, instruction: ins.Br) -> Step:
        return self.edge(instruction.target)

    def visit_cond_br(self, instruction: ins.CondBr) -> Step:
        slot, decide = self._slot(instruction.condition), self._memory.decide
        if_true, if_false = map(self.edge, instruction.successors)

        def branch(registers: Registers) -> Segment:
            condition = registers[slot]
            if type(condition) is not int:
                condition = decide(condition, "branch on")
            return if_true(registers) if condition else if_false(registers)

        return branch

    def visit_switch(self, instruction: ins.Switch) -> Step:
        slot, decide = self._slot(instruction.value), self._memory.decide
        edges = {block: self.edge(block) for block in dict.fromkeys(instruction.successors)}
        cases, default = {key: edges[block] for key, block in instruction.cases}, edges[instruction.default]
        return lambda registers: cases.get(decide(registers[slot], "branch on"), default)(registers)

    def visit_indirectbr(self, instruction: ins.IndirectBr) -> Step:
        slot = self._slot(instruction.address)
        edges: dict[object, Step] = {block: self.edge(block) for block in instruction.successors}

        def branch(registers: Registers) -> Segment | None:
            address = self._memory.resolve(registers[slot], "branch")
            if address.offset or address.allocation.owner not in edges:
                raise Undefined("indirectbr to a block that it does not list")
            return edges[address.allocation.owner](registers)

        return branch

    def visit_ret(self, instruction: ins.Ret) -> Step:
        function, leave = self._routine.function, self._process.leave
        slot = self._slot(instruction.value or instruction)
        enforce = enforcer(function.result_attributes, function.result, self._memory)
        if not enforce:
            return lambda registers: leave(registers[slot])
        said, frames = function.result_attributes, self._process.frames
        must_outlive = said.dereferenceable or said.dereferenceable_or_null

        def leave_checked(registers: Registers) -> None:
            result = enforce(registers[slot])
            if must_outlive and type(result) is Pointer and result.allocation in frames[-1].allocations:
                raise Undefined("dereferenceable is broken")
            leave(result)

        return leave_checked

    def visit_unreachable(self, instruction: ins.Unreachable) -> Step:
        return raising(Undefined("unreachable was reached"))
