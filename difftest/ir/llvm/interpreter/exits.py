"""The steps that leave a block."""

from collections.abc import Callable
from operator import itemgetter

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.instructions import Block
from difftest.ir.llvm.interpreter.process import Process, Registers, Segment, Step
from difftest.ir.llvm.interpreter.promises import enforcer
from difftest.ir.llvm.interpreter.steps import raising
from difftest.ir.llvm.module import Function
from difftest.ir.llvm.values import Value
from difftest.ir.llvm.visitor import InstructionVisitor
from difftest.ir.machine.stops import Undefined


class Exits(InstructionVisitor[Step]):
    """An edge sets the phis of its target, all at once."""

    def __init__(
        self,
        process: Process,
        function: Function,
        block: Block,
        slot: Callable[[Value], int],
        segment_of: Callable[[Block], Segment],
    ) -> None:
        self._process, self._memory, self._function, self._block = process, process.memory, function, block
        self._slot, self._segment_of = slot, segment_of

    def _edge(self, target: Block) -> Callable[[Registers], Segment]:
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

    def visit_br(self, instruction: ins.Br) -> Step:
        return self._edge(instruction.target)

    def visit_cond_br(self, instruction: ins.CondBr) -> Step:
        slot, decide = self._slot(instruction.condition), self._memory.decide
        if_true, if_false = map(self._edge, instruction.successors)

        def branch(registers: Registers) -> Segment:
            condition = registers[slot]
            if type(condition) is not int:
                condition = decide(condition, "branch on")
            return if_true(registers) if condition else if_false(registers)

        return branch

    def visit_switch(self, instruction: ins.Switch) -> Step:
        slot, decide = self._slot(instruction.value), self._memory.decide
        edges = {block: self._edge(block) for block in dict.fromkeys(instruction.successors)}
        cases, default = {key: edges[block] for key, block in instruction.cases}, edges[instruction.default]
        return lambda registers: cases.get(decide(registers[slot], "branch on"), default)(registers)

    def visit_indirectbr(self, instruction: ins.IndirectBr) -> Step:
        slot = self._slot(instruction.address)
        edges: dict[object, Step] = {block: self._edge(block) for block in instruction.successors}

        def branch(registers: Registers) -> Segment | None:
            address = self._memory.resolve(registers[slot], "branch")
            if address.offset or address.allocation.owner not in edges:
                raise Undefined("indirectbr to a block that it does not list")
            return edges[address.allocation.owner](registers)

        return branch

    def visit_ret(self, instruction: ins.Ret) -> Step:
        slot, leave = self._slot(instruction.value or instruction), self._process.leave
        if enforce := enforcer(self._function.result_attributes, self._function.result, self._memory):
            return lambda registers: leave(enforce(registers[slot]))
        return lambda registers: leave(registers[slot])

    def visit_unreachable(self, instruction: ins.Unreachable) -> Step:
        return raising(Undefined("unreachable was reached"))
