"""One run of a case: the values that each instruction met, and the memory that each call touched."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from difftest.generators.promises.roots import roots_of
from difftest.ir import llvm
from difftest.ir.llvm import Argument, Function, Instruction, Module, Value
from difftest.ir.llvm.attributes import Access
from difftest.ir.llvm.interpreter.data import Datum, Operation
from difftest.ir.llvm.module import called_intrinsic
from difftest.ir.llvm.world.outside import Outside
from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.pointers import Pointer
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Outcome, Result, Status, joined

_MOST_WORK = 40_000  # accesses, each times the depth of calls; past that, nothing is said of memory
_LARGEST_MASK = 1 << 16  # in bytes
_EVERY_BYTE = -1
HARMLESS_FEATURES = ("lifetime_intrinsics", "hint_intrinsics")  # of intrinsics that only look at a pointer


class Touch(NamedTuple):
    """Some bytes of one allocation."""

    allocation: Allocation
    mask: int  # a bit for each byte
    access: Access
    is_exact: bool = True  # if not, they only may have been touched


@dataclass
class Footprint:
    read: int = 0
    written: int = 0

    def add(self, touch: Touch) -> None:
        self.read |= touch.mask if Access.READ in touch.access else 0
        self.written |= touch.mask if Access.WRITE in touch.access else 0

    def conflicts_with(self, other: "Footprint") -> bool:
        return bool(self.written & (other.read | other.written) or self.read & other.written)


@dataclass(eq=False)
class Lending:
    """What one call did to the allocation that a parameter points into."""

    pointer: Pointer
    through: Footprint = field(default_factory=Footprint)  # perhaps through the parameter
    beside: Footprint = field(default_factory=Footprint)  # perhaps through another pointer
    initialised: int = 0  # surely written through it, and not read before


Basis = frozenset[Lending] | None  # the parameters that a pointer is based on; None if that is not known


@dataclass(eq=False)
class Activation:
    function: Function
    call: llvm.Call | None
    values: dict[int, Datum] = field(default_factory=dict)  # the latest, by the id of their source
    bases: dict[Value, Basis] = field(default_factory=dict)  # of the parameters
    lendings: dict[Argument, Lending] = field(default_factory=dict)
    own: set[Allocation] = field(default_factory=set)  # its allocas, and those of its callees
    copies: set[Allocation] = field(default_factory=set)  # its byval arguments, which are argument memory
    on_arguments: Access = Access.NONE
    on_other: Access = Access.NONE
    calls_out: bool = False  # to a declared function, or in another way that is not followed here
    has_returned: bool = False
    result: Datum = None
    is_recursive: bool = False


class Recording:
    def __init__(self, case: Case[Module]) -> None:
        self.module = case.program
        self.results: dict[Value, list[Datum]] = defaultdict(list)  # of parameters too
        self.operands: dict[Instruction, list[tuple[Datum, ...]]] = defaultdict(list)  # None where not known
        self.entered: dict[Function, list[Activation]] = {}
        self.touches: dict[Instruction, list[Touch]] = defaultdict(list)
        self._stack: list[Activation] = []
        self._calling: llvm.Call | None = None
        self._work = 0
        self._roots = cache(roots_of)
        self._owners: dict[Value, Function] = {}
        for function in self.module.functions.values():
            self._owners |= dict.fromkeys((*function.args, *function.instructions()), function)
        self._constants: dict[int, Datum] = {}
        self._evaluate: Operation = lambda constant: None
        self.outcome = joined([(len(it.calls), self._run(it)) for it in case.episodes()])

    @property
    def knows_memory(self) -> bool:
        return self._work <= _MOST_WORK

    def _run(self, episode: Case[Module]) -> Outcome:
        outside = None if episode.world is None else partial(Outside, episode.world)
        engine = llvm.ExecutionEngine(
            self.module, limits=FUZZ_LIMITS, concrete=False, observer=self._observer, outside=outside
        )
        self._evaluate, self._constants = engine.constant, {}
        results = [Result(), engine.run_constructors()]
        for call in episode.calls if results[-1].status is Status.RETURNED else ():
            self._stack, self._calling = [], None
            results.append(engine.run_function(call.function, *call.args))
            if results[-1].ends_run:
                break
        engine.discard()
        self._stack = []
        return Outcome(tuple(results), doubted=engine.doubted)

    def _observer(self, source: Argument | Instruction) -> Operation:
        function, key, results = self._owners[source], id(source), self.results[source]
        starts = source is (function.args or function.entry.instructions)[0]
        step = partial(self._reach, source) if isinstance(source, Instruction) else None

        def note(datum: Datum = None) -> None:
            if starts and (datum is None or step is None):
                self._enter(function)
            while len(self._stack) > 1 and self._stack[-1].function is not function:  # after an exception
                self._stack.pop()
            if not self._stack:
                self._enter(function)
            if datum is None:
                return step() if step else None
            self._stack[-1].values[key] = datum
            results.append(datum)
            if type(datum) is Pointer and isinstance(source, Argument | llvm.Alloca):
                self._note_pointer(source, datum)
            return None

        return note

    def _enter(self, function: Function) -> None:
        activation = Activation(function, self._calling)
        activation.is_recursive = any(it.function is function for it in self._stack)
        self._stack.append(activation)
        self.entered.setdefault(function, []).append(activation)
        self._work += len(self._stack) // 8

    def _note_pointer(self, source: Argument | llvm.Alloca, pointer: Pointer) -> None:
        activation = self._stack[-1]
        if isinstance(source, llvm.Alloca) or source.attributes.byval:
            for outer in self._stack:
                outer.own.add(pointer.allocation)
            if isinstance(source, Argument):
                activation.copies.add(pointer.allocation)
            activation.bases[source] = frozenset()
            return
        lending = activation.lendings[source] = Lending(pointer)
        inherited: Basis = frozenset()
        if len(self._stack) > 1:
            call, at = activation.call, activation.function.args.index(source)
            is_direct = call and call.callee is activation.function and at < len(call.args)
            inherited = self._basis(call.args[at], self._stack[-2]) if call and is_direct else None
        activation.bases[source] = None if inherited is None else inherited | {lending}

    def _basis(self, pointer: Value, activation: Activation) -> Basis:
        roots = self._roots(pointer)
        if len(roots) == 1 and isinstance(roots[0], Argument):
            return activation.bases.get(roots[0])
        return frozenset() if all(isinstance(it, llvm.Symbol | llvm.Alloca) for it in roots) else None

    def _reach(self, instruction: Instruction) -> None:
        activation = self._stack[-1]
        if isinstance(instruction, llvm.Phi):
            return
        operands = tuple([self._value(it, activation) for it in instruction.operands])
        self.operands[instruction].append(operands)
        if isinstance(instruction, llvm.Ret):
            activation.has_returned, activation.result = True, next(iter(operands), None)
            self._stack.pop()
        elif isinstance(instruction, llvm.MemoryAccess | llvm.Call | llvm.VaArg | llvm.Fence):
            self._calling = instruction if isinstance(instruction, llvm.Call) else self._calling
            for pointer, touch in self._touched(instruction, operands) if self.knows_memory else ():
                self.touches[instruction].append(touch)
                self._touch(touch, self._basis(pointer, activation))

    def _value(self, value: Value, activation: Activation) -> Datum:
        if not isinstance(value, llvm.Constant):
            return activation.values.get(id(value))
        if id(value) not in self._constants:
            is_plain = isinstance(value, llvm.ScalarConstant | llvm.GlobalVariable)
            is_plain = is_plain or (value.type.is_sized and not isinstance(value, llvm.Symbol))
            self._constants[id(value)] = _evaluated(self._evaluate, value) if is_plain else None
        return self._constants[id(value)]

    def _touched(self, it: Instruction, data: tuple[Datum, ...]) -> Iterator[tuple[Value, Touch]]:
        intrinsic = called_intrinsic(it)
        accesses: list[tuple[int, int | None, Access]] = []  # an operand's position, and a size if known
        is_followed = "volatile" not in it.flags and not getattr(it, "ordering", "")
        if isinstance(it, llvm.MemoryAccess):
            access = {"load": Access.READ, "store": Access.WRITE}.get(it.opcode, Access.READWRITE)
            accesses = [(0, it.accessed.layout(self.module.target).size, access)]
        elif intrinsic and intrinsic.feature == "memory_intrinsics":
            size, is_followed = data[3] if type(data[3]) is int else None, data[4] == 0
            accesses = [(2, size, Access.READ)] * it.operands[2].type.is_pointer + [(1, size, Access.WRITE)]
        elif isinstance(it, llvm.Call) and isinstance(it.callee, Function) and it.callee.blocks:
            copied = (at for at, arg in enumerate(it.callee.args[: len(it.args)], 1) if arg.attributes.byval)
            accesses = [(at, None, Access.READ) for at in copied]
        elif not intrinsic or intrinsic.feature not in HARMLESS_FEATURES:
            pointers = (at for at, operand in enumerate(it.operands) if operand.type.is_pointer)
            accesses = [
                (at, None, Access.READWRITE) for at in pointers if at or not isinstance(it, llvm.Call)
            ]
            is_followed = bool(intrinsic) and it.type is not llvm.VOID and not accesses
        for activation in () if is_followed else self._stack:
            activation.calls_out = True
        for at, size, access in accesses:
            for pointer in data[at] if type(data[at]) is tuple else (data[at],):
                if type(pointer) is Pointer:
                    yield it.operands[at], _touch_at(pointer, size, access)
                elif pointer != 0 and not isinstance(it.operands[at], Function):
                    self._work += _MOST_WORK + 1  # it may point anywhere

    def _touch(self, touch: Touch, basis: Basis) -> None:
        self._work += len(self._stack)
        allocation = touch.allocation
        for activation in self._stack:
            if allocation in activation.copies:
                activation.on_arguments |= touch.access
            if allocation in activation.own:
                continue
            is_through_one = False
            for lending in activation.lendings.values():
                if lending.pointer.allocation is not allocation:
                    continue
                is_through = basis is not None and lending in basis
                is_through_one |= is_through
                if is_through and touch.access is Access.WRITE and touch.is_exact:
                    lending.initialised |= touch.mask & ~(lending.through.read | lending.beside.read)
                if is_through or basis is None:
                    lending.through.add(touch)
                if not is_through:
                    lending.beside.add(touch)
            if is_through_one or basis is None:
                activation.on_arguments |= touch.access
            if not is_through_one and not (allocation.is_constant and allocation.storage is Storage.GLOBAL):
                activation.on_other |= touch.access


def _evaluated(evaluate: Operation, constant: llvm.Constant) -> Datum:
    try:
        return evaluate(constant)
    except UnsupportedError:  # the instruction will say so
        return None


def _touch_at(pointer: Pointer, size: int | None, access: Access) -> Touch:
    if size is None or not 0 <= pointer.offset <= _LARGEST_MASK - size:
        return Touch(pointer.allocation, _EVERY_BYTE, access, is_exact=False)
    return Touch(pointer.allocation, (1 << size) - 1 << pointer.offset, access)
