"""The steps that leave a block."""

from collections.abc import Callable
from operator import itemgetter

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.instructions import Block
from difftest.ir.llvm.interpreter.process import Process, Registers, Segment, Step
from difftest.ir.llvm.interpreter.promises import enforcer, require_returned
from difftest.ir.llvm.module import Function, Promise
from difftest.ir.llvm.values import Value
from difftest.ir.llvm.visitor import InstructionVisitor
from difftest.ir.machine.steps import raising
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
        function, leave = self._function, self._process.leave
        if Promise.NO_RETURN in function.promises:
            return raising(Undefined("return from a noreturn function"))
        slot = self._slot(instruction.value or instruction)
        enforce = enforcer(function.result_attributes, function.result, self._memory)
        returned = self._slot(function.returned) if function.returned else 0
        if not enforce and not returned:
            return lambda registers: leave(registers[slot])

        def leave_checked(registers: Registers) -> None:
            if returned:
                require_returned(registers[slot], registers[returned])
            leave(enforce(registers[slot]) if enforce else registers[slot])

        return leave_checked

    def visit_unreachable(self, instruction: ins.Unreachable) -> Step:
        return raising(Undefined("unreachable was reached"))
