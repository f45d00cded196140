"""Turns a function into closures over register numbers. A segment is prepared when it first runs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from difftest.ir.libc import RETURNS_TWICE
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.attributes import Attributes, promised_by
from difftest.ir.llvm.instructions import Block, Instruction
from difftest.ir.llvm.interpreter import hints, steps
from difftest.ir.llvm.interpreter.accesses import access_step, bulk_operation
from difftest.ir.llvm.interpreter.calls import (
    argument_checks,
    calling_declared,
    entering,
    require_match,
    require_plain_bundles,
)
from difftest.ir.llvm.interpreter.data import Datum, Operation
from difftest.ir.llvm.interpreter.exits import Exits
from difftest.ir.llvm.interpreter.externals import external
from difftest.ir.llvm.interpreter.frames import Registers, Routine, Segment, Step
from difftest.ir.llvm.interpreter.operations import Operations, fast_math_check
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.interpreter.promises.contracts import Contract
from difftest.ir.llvm.interpreter.promises.notes import Note
from difftest.ir.llvm.interpreter.promises.scopes import Claims, Scopes
from difftest.ir.llvm.interpreter.promises.values import enforcer
from difftest.ir.llvm.interpreter.symbols import Symbols
from difftest.ir.llvm.metadata import MetadataValue
from difftest.ir.llvm.module import Argument, Function, Module, called_intrinsic
from difftest.ir.llvm.types import VOID, PointerType, leaf_types
from difftest.ir.llvm.usage import flushes_subnormals
from difftest.ir.llvm.values import Constant, InlineAsm, Value
from difftest.ir.llvm.visitor import InstructionVisitor
from difftest.ir.machine.fast_math import FLUSHING
from difftest.ir.machine.steps import applying, raising
from difftest.ir.machine.stops import Stop, Undefined
from difftest.model.errors import UnsupportedError

# Gives a function that is told each value of an argument or an instruction; None if it has no value.
Observer = Callable[[Argument | Instruction], Operation]
Enter = Callable[[list[Datum]], None]  # takes the arguments

_RUN_BY_THE_LOADER = (".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors")


class Program:
    """The prepared code of one run."""

    def __init__(self, process: Process, module: Module, observer: Observer | None = None) -> None:
        self.process = process
        self.observer = observer
        self.operations = Operations(process)
        self.symbols = Symbols(process, self.operations)
        self.reached: list[Instruction] = []  # those of the segments that have started
        self.segments: list[Segment] = []
        self._module = module
        self._routines: dict[Function, Routine] = {}
        self._entries: dict[Function, Enter] = {}
        process.enter_function = self.enter

    def routine(self, function: Function) -> Routine:
        if function not in self._routines:
            self._routines[function] = _Preparer(self, function).routine
        return self._routines[function]

    def enter(self, function: Function, args: Sequence[Datum]) -> None:
        """From the outside, or from the C library."""
        if not self._entries:
            self._start()
        if function not in self._entries:
            contract = Contract(function, None)
            self._entries[function] = entering(self.process, self.routine(function), contract, None)
        self._entries[function](list(args))

    def _start(self) -> None:
        module = self._module
        if module.assembly:
            raise UnsupportedError("module asm")
        if any(variable.section.startswith(_RUN_BY_THE_LOADER) for variable in module.globals.values()):
            raise UnsupportedError("a section that the loader runs")
        is_started = any(name.startswith(hints.INVARIANT_START) for name in module.functions)
        if is_started or any(each.metadata and self.is_invariant(each) for each in module.instructions()):
            self.process.monitor.track_changes()

    def is_invariant(self, load: Instruction) -> bool:
        tag = self.process.monitor.types.tag(load.metadata.get("tbaa"))
        return load.opcode == "load" and bool(
            load.metadata.get("invariant.load") or (tag and tag.is_immutable)
        )


class _Preparer(InstructionVisitor[Step]):
    def __init__(self, program: Program, function: Function) -> None:
        self._program, self._process, self._function = program, program.process, function
        self._memory = program.process.memory
        self._segments: dict[Block, Segment] = {}
        self._block = function.entry
        self.routine = Routine(function)
        # A block's phis get neighbouring slots, so that an edge sets them all at once.
        variables = [*function.args, *(each for each in function.instructions() if each.type is not VOID)]
        self._slots = self.routine.slots = {id(variable): slot for slot, variable in enumerate(variables, 1)}
        self._registers: Registers = [None] * (1 + len(variables))
        self._refusals: dict[int, UnsupportedError] = {}
        self._simple, self._private = steps.simple_variables(function)
        if program.observer:
            self._private = set()
        self._starts_dead: set[Value] = set()
        self._scopes = Scopes(function)
        self._flushing = flushes_subnormals(function)
        for instruction in function.instructions():
            self._note_operands(instruction)
        self.routine.private = self._private
        self.routine.entry = self._segment_of(function.entry)
        self.routine.other_registers = self._registers[1 + len(function.args) :]

    def _note_operands(self, instruction: Instruction) -> None:
        operands = instruction.operands
        if isinstance(instruction, ins.Call) and isinstance(callee := operands[0], Function):
            operands = operands[1:]
            if callee.name in RETURNS_TWICE:
                self._private = set()
            elif (intrinsic := callee.intrinsic) and intrinsic.name == "lifetime.start":
                self._starts_dead.add(instruction.args[-1])
        for operand in operands:
            if id(operand) not in self._slots and isinstance(operand, Constant):
                try:
                    self._registers.append(self._constant(operand))
                    self._slots[id(operand)] = len(self._registers) - 1
                except UnsupportedError as refusal:  # it matters only if its user runs
                    self._refusals[id(operand)] = refusal

    def _constant(self, constant: Constant) -> Datum:
        is_opaque = isinstance(constant, MetadataValue | InlineAsm)
        return None if is_opaque else self._program.symbols.value(constant)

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
        segment = Segment(self.routine, block)
        self._program.segments.append(segment)
        segment.steps = [lambda _: self._prepare(segment, start)]
        segment.sources = [block.instructions[min(start, len(block.instructions) - 1)]]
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
            add(block.instructions[start - 1], self._after_call(block.instructions[start - 1]))
        elif block is self._function.entry:
            add(block.instructions[0], (step for arg in self._function.args for step in self._observe(arg)))
        for index in range(start, len(block.instructions)):
            instruction = block.instructions[index]
            self._program.reached.append(instruction)
            segment.cost += 1
            if isinstance(instruction, ins.Call) and self._needs_frame(instruction):
                add(instruction, self._call(instruction, self._unprepared(block, index + 1)))
                break
            add(instruction, self._steps(instruction))
        return segment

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
        if isinstance(instruction, ins.Call):
            yield from self._frameless_call(instruction)
            yield from self._after_call(instruction)
            return
        if not isinstance(instruction, ins.Phi | ins.LandingPad):  # whose values come with the edge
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
        if instruction.metadata and isinstance(instruction, ins.Load | ins.Call | ins.Cast):
            yield from self._enforce(promised_by(instruction.metadata), instruction)
        if isinstance(instruction, ins.Call):
            yield from self._enforce(instruction.attributes, instruction)
        elif isinstance(instruction, ins.Alloca) and instruction in self._starts_dead:
            yield applying(self._memory.end_lifetime, 0, [slot])
        if slot:
            yield from self._observe(instruction)

    def _after_call(self, call: Instruction) -> Iterator[Step]:
        if getattr(call.operands[0], "name", "") in RETURNS_TWICE and not self._memory.concrete:
            yield applying(self._process.finish_mark, 0, [])
        yield from self._afterwards(call)
        if isinstance(call, ins.Invoke):
            yield self._exits().edge(call.normal)

    def _in_context(self, instruction: Instruction) -> Instruction:
        """With a flag of ours, if subnormals that it meets may be flushed to zero."""
        if not self._flushing or isinstance(instruction, ins.Select):
            return instruction
        types = (leaf for each in (instruction, *instruction.operands) for leaf in leaf_types(each.type))
        if not any(type.is_float for type in types):
            return instruction
        twin = instruction.copy()
        twin.flags |= {FLUSHING}
        return twin

    def visit_instruction(self, instruction: Instruction) -> Step:
        operation = self._program.operations.visit(self._in_context(instruction))
        return applying(operation, self._slot(instruction), list(map(self._slot, instruction.operands)))

    def visit_getelementptr(self, instruction: ins.GetElementPtr) -> Step:
        if instruction.type.lanes or instruction.inrange:
            return self.visit_instruction(instruction)
        operations, operands = self._program.operations, list(map(self._slot, instruction.operands))
        terms = operations.address_terms(instruction)
        return steps.indexing(
            operations.addressing(instruction, terms), terms, self._slot(instruction), operands
        )

    def visit_alloca(self, instruction: ins.Alloca) -> Step:
        if instruction not in self._private:
            return self.visit_instruction(instruction)
        fresh = partial(self._memory.witnesses.undef, instruction.allocated.bits)
        return applying(fresh, self._slot(instruction), [])

    def visit_load(self, instruction: ins.Load) -> Step:
        if instruction.pointer not in self._private:
            return self._access(instruction)
        return steps.moving(self._slot(instruction), self._slot(instruction.pointer))

    def visit_store(self, instruction: ins.Store) -> Step:
        if instruction.pointer not in self._private:
            return self._access(instruction)
        return steps.moving(self._slot(instruction.pointer), self._slot(instruction.value))

    def _access(self, access: ins.MemoryAccess) -> Step:
        note, type = Note(access, self._block), access.pointer.type
        if access.metadata:
            note.is_invariant, note.claims = self._program.is_invariant(access), self._claims(access)
            if access.pointer not in self._simple and self._process.checks_types:
                note.tag = self._process.monitor.types.tag(access.metadata.get("tbaa"))
        is_special = isinstance(type, PointerType) and type.space != 0
        return access_step(
            self._process,
            note,
            self._program.operations.visit(access),
            self._slot(access),
            list(map(self._slot, access.operands)),
            has_null=is_special or "null_pointer_is_valid" in self._function.attributes,
        )

    visit_atomicrmw = visit_cmpxchg = _access

    def _claims(self, instruction: Instruction) -> Claims:
        return self._scopes.claims(instruction) if instruction.metadata else ()

    def _needs_frame(self, call: ins.Call) -> bool:
        """All but an intrinsic do, and one of those if its place limits what memory it may touch."""
        if isinstance(call.callee, InlineAsm):
            return False
        name = call.callee.name if isinstance(call.callee, Function) else ""
        if not name.startswith("llvm."):
            return True
        return name.startswith(("llvm.mem", "llvm.masked.")) and (
            call.tail == "tail" or bool(self._claims(call))
        )

    def _operation(self, callee: Function, call: ins.Call) -> Operation:
        """Of a declared function."""
        process = self._process
        if hint := hints.hint(process, callee.name, call):
            return hint
        in_context = self._in_context(call) if callee.intrinsic else call
        assert isinstance(in_context, ins.Call)
        operation = external(process, callee, in_context)
        return (
            bulk_operation(process, call, callee.intrinsic.name, operation) if callee.intrinsic else operation
        )

    def _frameless_call(self, call: ins.Call) -> Iterator[Step]:
        callee, process = call.callee, self._process
        if isinstance(callee, InlineAsm):
            yield applying(hints.barrier(call, callee), self._slot(call), list(map(self._slot, call.args)))
            return
        assert isinstance(callee, Function)
        operation, slots = self._operation(callee, call), list(map(self._slot, call.args))
        require_plain_bundles(call)
        for tag, values in call.bundles if callee.name == "llvm.assume" else ():
            if check := hints.assumption(process, tag, values):
                yield applying(check, 0, list(map(self._slot, values)))
        if process.monitor.invariants and callee.name.startswith("llvm.lifetime.start"):
            yield applying(process.monitor.invariants.forget, 0, slots[-1:])
        is_checked = call.arg_attributes and not steps.is_lifetime_marker(call)
        checks = argument_checks(process, callee, call) if is_checked else []

        def checked(*given: Datum) -> Datum:
            args = list(given)
            for index, enforce in checks:
                args[index] = enforce(args[index])
            return operation(*args)

        yield applying(checked if checks else operation, self._slot(call), slots)

    def _entry(self, callee: object, call: ins.Call) -> Enter:
        process = self._process
        if isinstance(callee, str):  # one of the C library's own, from a table of its
            callee = Function(callee, call.signature)
        if not isinstance(callee, Function):
            raise Undefined("call of something that is not a function")
        listed = call.metadata.get("callees")
        if listed and all(each is not callee and isinstance(each, Function) for each in listed.operands):
            raise Undefined("a call that !callees forbids")
        contract = Contract(callee, call, self._claims(call))
        if callee.is_declaration:
            return calling_declared(process, self._operation(callee, call), contract, call)
        require_match(call, callee, process.memory)
        enter = entering(process, self._program.routine(callee), contract, call)
        if call.tail != "musttail" or any(arg.attributes.byval for arg in callee.args):
            return enter

        def replace_frame(args: list[Datum]) -> None:
            process.drop_frame()
            enter(args)

        return replace_frame

    def _call(self, call: ins.Call, resume: Segment) -> Iterator[Step]:
        yield from self._reach(call)
        require_plain_bundles(call)
        frames, function_at = self._process.frames, self._memory.function_at
        slots, result = list(map(self._slot, call.args)), self._slot(call)
        direct = call.callee if isinstance(call.callee, Function) else None
        pointer = 0 if direct else self._slot(call.callee)
        handler = self._exits().handler(call.unwind) if isinstance(call, ins.Invoke) else None
        entries: dict[object, Enter] = {}

        def step(registers: Registers) -> None:
            callee = direct or function_at(registers[pointer])
            enter = entries.get(callee) or entries.setdefault(callee, self._entry(callee, call))
            frame = frames[-1]
            frame.resume, frame.result_slot, frame.handler = resume, result, handler
            enter([registers[slot] for slot in slots])

        yield step

    def _exits(self) -> Exits:
        return Exits(self._process, self.routine, self._block, self._slot, self._segment_of)

    def visit_terminator(self, instruction: ins.Terminator) -> Step:
        return self._exits().visit(instruction)
