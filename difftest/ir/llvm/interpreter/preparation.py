"""Turns a function into closures over register numbers. A segment is prepared when it first runs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.attributes import Attributes
from difftest.ir.llvm.instructions import Block, Instruction
from difftest.ir.llvm.interpreter import steps
from difftest.ir.llvm.interpreter.calls import copy_by_value, enter_variadic, require_match
from difftest.ir.llvm.interpreter.data import Datum, Operation
from difftest.ir.llvm.interpreter.exits import Exits
from difftest.ir.llvm.interpreter.externals import external
from difftest.ir.llvm.interpreter.operations import Operations, fast_math_check
from difftest.ir.llvm.interpreter.process import Process, Registers, Routine, Segment, Step
from difftest.ir.llvm.interpreter.promises import enforcer, write_guard
from difftest.ir.llvm.interpreter.symbols import Symbols
from difftest.ir.llvm.module import Argument, Function, called_intrinsic
from difftest.ir.llvm.types import VOID
from difftest.ir.llvm.values import Constant, Value
from difftest.ir.llvm.visitor import InstructionVisitor
from difftest.ir.machine.intrinsics.effects import end_lifetime
from difftest.ir.machine.steps import applying, raising
from difftest.ir.machine.stops import Stop, Undefined
from difftest.ir.machine.values import undef
from difftest.model.errors import UnsupportedError

# Gives a function that is told each value of an argument or an instruction; None if it has no value.
Observer = Callable[[Argument | Instruction], Operation]


class Program:
    """The prepared code of one run."""

    def __init__(self, process: Process, observer: Observer | None = None) -> None:
        self.process = process
        self.observer = observer
        self.operations = Operations(process)
        self.symbols = Symbols(process, self.operations)
        self.reached: list[Instruction] = []  # those of the segments that have started
        self._routines: dict[Function, Routine] = {}

    def routine(self, function: Function) -> Routine:
        if function not in self._routines:
            self._routines[function] = _Preparer(self, function).routine
        return self._routines[function]

    def enter(self, function: Function, args: Sequence[Datum], call: ins.Call | None = None) -> None:
        if function.variadic:
            enter_variadic(self.process, function, self.routine(function), call, args)
        else:
            self.process.enter(self.routine(function), args)


class _Preparer(InstructionVisitor[Step]):
    def __init__(self, program: Program, function: Function) -> None:
        self._program, self._process, self._function = program, program.process, function
        self._memory = program.process.memory
        self._segments: dict[Block, Segment] = {}
        self._block = function.entry
        # A block's phis get neighbouring slots, so that an edge sets them all at once.
        variables = [*function.args, *(each for each in function.instructions() if each.type is not VOID)]
        self._slots = {id(variable): slot for slot, variable in enumerate(variables, 1)}
        self._registers: Registers = [None] * (1 + len(variables))
        self._refusals: dict[int, UnsupportedError] = {}
        self._private = set() if program.observer else steps.private_variables(function)
        self._starts_dead: set[Value] = set()
        for instruction in function.instructions():
            self._note_operands(instruction)
        self.routine = Routine(self._segment_of(function.entry), self._registers[1 + len(function.args) :])

    def _note_operands(self, instruction: Instruction) -> None:
        operands = instruction.operands
        if isinstance(instruction, ins.Call) and isinstance(operands[0], Function):
            operands = operands[1:]
            if (intrinsic := called_intrinsic(instruction)) and intrinsic.name == "lifetime.start":
                self._starts_dead.add(operands[1])
        for operand in operands:
            if id(operand) not in self._slots and isinstance(operand, Constant):
                try:
                    self._registers.append(self._program.symbols.value(operand))
                    self._slots[id(operand)] = len(self._registers) - 1
                except UnsupportedError as refusal:  # it matters only if its user runs
                    self._refusals[id(operand)] = refusal

    def _slot(self, value: Value) -> int:
        """0 for an instruction with no value."""
        if id(value) in self._refusals:
            raise self._refusals[id(value)]
        return self._slots.get(id(value), 0)

    def _segment_of(self, block: Block) -> Segment:
        if block not in self._segments:
            self._segments[block] = self._unprepared(block, 0)
        return self._segments[block]

    def _unprepared(self, block: Block, start: int) -> Segment:
        segment = Segment(self._function, block)
        segment.steps, segment.sources = (
            [lambda _: self._prepare(segment, start)],
            [block.instructions[start]],
        )
        return segment

    def _prepare(self, segment: Segment, start: int) -> Segment:
        block = self._block = segment.block
        segment.steps, segment.sources = [], []

        def add(source: Instruction, new: Iterator[Step]) -> None:
            try:
                for step in new:
                    segment.steps.append(step)
            except (UnsupportedError, Stop) as error:  # it matters only if this instruction runs
                segment.steps.append(raising(error))
            segment.sources += [source] * (len(segment.steps) - len(segment.sources))

        if start:
            add(block.instructions[start - 1], self._afterwards(block.instructions[start - 1]))
        elif block is self._function.entry:
            add(block.instructions[0], self._prologue())
        for index in range(start, len(block.instructions)):
            instruction = block.instructions[index]
            self._program.reached.append(instruction)
            segment.cost += 1
            if isinstance(instruction, ins.Call) and not _is_external(instruction.callee):
                add(instruction, self._call(instruction, self._unprepared(block, index + 1)))
                break
            add(instruction, self._steps(instruction))
        return segment

    def _prologue(self) -> Iterator[Step]:
        for arg in self._function.args:
            said, slot = arg.attributes, self._slot(arg)
            yield from self._enforce(said, arg)
            if said.byval:
                yield applying(partial(copy_by_value, self._process, said, said.byval), slot, [slot])
            yield from self._observe(arg)
        if guard := write_guard(self._process, self._function, self._program.symbols.mutable):
            yield applying(guard, 0, list(map(self._slot, self._function.args)))

    def _enforce(self, said: Attributes, value: Value) -> Iterator[Step]:
        if enforce := enforcer(said, value.type, self._memory):
            yield applying(enforce, self._slot(value), [self._slot(value)])

    def _observe(self, value: Argument | Instruction) -> Iterator[Step]:
        if observer := self._program.observer:
            yield applying(observer(value), 0, [self._slot(value)])

    def _reach(self, instruction: Instruction) -> Iterator[Step]:
        if observer := self._program.observer:
            yield applying(observer(instruction), 0, [])

    def _steps(self, instruction: Instruction) -> Iterator[Step]:
        yield from self._reach(instruction)
        if not isinstance(instruction, ins.Phi):
            yield self.visit(instruction)
        if not isinstance(instruction, ins.Terminator):
            yield from self._afterwards(instruction)

    def _afterwards(self, instruction: Instruction) -> Iterator[Step]:
        """What is left to do once the instruction's value is in its register."""
        slot = self._slot(instruction)
        if (
            instruction.flags
            and isinstance(instruction, ins.Phi | ins.Call)
            and not called_intrinsic(instruction)
        ):
            yield applying(fast_math_check(instruction.type, instruction.flags), slot, [slot])
        if isinstance(instruction, ins.Load | ins.Call):
            yield from self._enforce(instruction.attributes, instruction)
        elif isinstance(instruction, ins.Alloca) and instruction in self._starts_dead:
            yield applying(partial(end_lifetime, self._process), 0, [slot])
        if slot:
            yield from self._observe(instruction)

    def visit_instruction(self, instruction: Instruction) -> Step:
        operation = self._program.operations.visit(instruction)
        result, operands = self._slot(instruction), list(map(self._slot, instruction.operands))
        return steps.specialised(instruction, operation, result, operands)

    def visit_alloca(self, instruction: ins.Alloca) -> Step:
        if instruction not in self._private:
            return self.visit_instruction(instruction)
        return applying(partial(undef, instruction.allocated.bits), self._slot(instruction), [])

    def visit_load(self, instruction: ins.Load) -> Step:
        if instruction.pointer not in self._private:
            return self.visit_instruction(instruction)
        return steps.moving(self._slot(instruction), self._slot(instruction.pointer))

    def visit_store(self, instruction: ins.Store) -> Step:
        if instruction.pointer not in self._private:
            return self.visit_instruction(instruction)
        return steps.moving(self._slot(instruction.pointer), self._slot(instruction.value))

    def visit_call(self, instruction: ins.Call, callee: Function) -> Step:
        operation = external(self._process, callee, instruction)
        result = self._slot(instruction)
        if not instruction.arg_attributes:
            return applying(operation, result, list(map(self._slot, instruction.args)))
        arguments = self._arguments(instruction)

        def step(registers: Registers) -> None:
            registers[result] = operation(*arguments(registers))

        return step

    def visit_intrinsic(self, instruction: ins.Call, intrinsic: object) -> Step:
        assert isinstance(instruction.callee, Function)
        return self.visit_call(instruction, instruction.callee)

    def visit_unknown_intrinsic(self, instruction: ins.Call, name: str) -> Step:
        return self.visit_intrinsic(instruction, None)

    def _arguments(self, call: ins.Call) -> Callable[[Registers], list[Datum]]:
        args, memory = call.args, self._memory
        slots = list(map(self._slot, args))
        promised = [
            (index, enforcer(said, args[index].type, memory)) for index, said in call.arg_attributes.items()
        ]
        checks = [(index, enforce) for index, enforce in promised if enforce]

        def arguments(registers: Registers) -> list[Datum]:
            values = [registers[slot] for slot in slots]
            for index, enforce in checks:
                values[index] = enforce(values[index])
            return values

        return arguments

    def _call(self, call: ins.Call, resume: Segment) -> Iterator[Step]:
        """A call that may enter a frame."""
        program, frames, memory = self._program, self._process.frames, self._memory
        arguments, result = self._arguments(call), self._slot(call)
        direct = call.callee if isinstance(call.callee, Function) else None
        pointer = 0 if direct else self._slot(call.callee)
        matched: set[Function] = set()

        def step(registers: Registers) -> Segment | None:
            callee = direct or memory.function_at(registers[pointer])
            if not isinstance(callee, Function):
                raise Undefined("call of something that is not a function")
            if not callee.blocks:
                registers[result] = external(self._process, callee, call)(*arguments(registers))
                return resume
            if callee not in matched:
                require_match(call, callee)
                matched.add(callee)
            frame = frames[-1]
            frame.resume, frame.result_slot = resume, result
            if call.tail == "musttail" and not any(arg.attributes.byval for arg in callee.args):
                self._process.leave(None)
            program.enter(callee, arguments(registers), call)
            return None

        yield from self._reach(call)
        yield step

    def visit_terminator(self, instruction: ins.Terminator) -> Step:
        return Exits(self._process, self._function, self._block, self._slot, self._segment_of).visit(
            instruction
        )


def _is_external(callee: Value) -> bool:
    return isinstance(callee, Function) and callee.is_declaration
