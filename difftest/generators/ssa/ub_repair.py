"""Runs a sketch on a call, to learn which flags must go and which guards must come for it to be defined.

Each value is computed as if every repair were made, and carries the repairs that it rests on. They are
demanded only when the value steers the run or is observed, so poison that changes nothing stays.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from difftest.generators.ssa.guards import NAN, REMOVE, guard_operands
from difftest.generators.ssa.meanings import meaning_of
from difftest.generators.ssa.operators import DIVISIONS, FROM_ROWS, SHIFTS, SIGNED_DIVISIONS
from difftest.generators.ssa.sketch import (
    ADDRESS,
    Array,
    Constant,
    Flow,
    Function,
    Global,
    Invocation,
    Jump,
    Operation,
    Role,
    Sketch,
    Statement,
    Value,
)
from difftest.generators.ssa.storage import ON_MEMORY, Concrete, Storage, copy_of, packed
from difftest.generators.ssa.swarm import Swarm
from difftest.ir.machine.intervals import is_surely_nan
from difftest.ir.machine.scalars import from_bits
from difftest.ir.machine.stops import Exhausted, Stop, Undefined, Undetermined
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import ones
from difftest.ir.target import TARGET
from difftest.model.hosts import host_value
from difftest.model.values import Kind, witness
from difftest.model.world import EMPTY_WORLD, filler

NO_REPAIR = "no repair"
ESSENTIAL = "essential"  # the variant of an operation whose flags must hold, since the IR implies them
_MOST_DEPTH = 24
_DEMANDING = DIVISIONS | {"assume", *ON_MEMORY}
# What an operation does with a NaN whose bits are open. Any other one may turn those bits into a number.
_MOVES_NANS = frozenset(
    ("select", "fneg", "fabs", "freeze", "splat", "shufflevector", "extractelement", "insertelement")
)
# fmt: off
_HIDES_NANS = frozenset((
    "fcmp", "fadd", "fsub", "fmul", "fdiv", "frem", "fma", "fmuladd", "sqrt", "minimum", "maximum",
    "floor", "ceil", "ftrunc", "round", "roundeven", "rint", "nearbyint",
    "fpext", "fptrunc", "fptosi", "fptoui", "fptosi.sat", "fptoui.sat",
))
# fmt: on
_TOTAL_ON_FLOATS = (
    _MOVES_NANS | _HIDES_NANS - {"fmuladd", "fptosi", "fptoui"} | {"bitcast", "copysign", "is.fpclass"}
)


class Repair(NamedTuple):
    operation: Operation
    what: str  # a flag to drop, a guard to add, or NO_REPAIR
    only_nan_bits: bool = False  # without it the value is still sure to be a NaN

    def make(self) -> None:
        operation = self.operation
        if self.what in operation.flags:
            operation.flags -= {self.what}
            operation.meaning = None
        else:
            operation.guards |= {self.what}


class _Frame(dict[Value, Concrete]):
    def __init__(self, memory: dict[Global, Storage]) -> None:
        self._memory = memory
        self.doubts: dict[Value, frozenset[Repair]] = {}

    def assign(self, params: list[Value], arguments: list[Value]) -> None:
        doubts = self.doubts
        if doubts and not doubts.keys().isdisjoint(params + arguments):
            for param, passed in zip(params, list(map(doubts.get, arguments)), strict=True):
                if passed:
                    doubts[param] = passed
                else:
                    doubts.pop(param, None)
        self.update(zip(params, list(map(self.__getitem__, arguments)), strict=True))

    def __missing__(self, value: Value) -> Concrete:
        if isinstance(value, Global):
            return self.setdefault(value, (self._memory[value], 0))
        assert isinstance(value, Constant)
        shape = value.shape
        echo, value.echo = value.echo, None
        if echo is not None and (echo in self or isinstance(echo, Constant)):  # a copied test may run first
            seen = lanes.split(packed(shape, self[echo]), shape.lane_bits, shape.lanes or 1)
            value.bits = lanes.join((lane + value.nudge for lane in seen), shape.lane_bits)
        return self.setdefault(value, from_bits(shape, value.bits))


def _initial_memory(arrays: Iterable[Global]) -> dict[Global, Storage]:
    memory = {
        array: Storage(
            b"".join(bits.to_bytes(array.stride, TARGET.byte_order) for bits in array.contents),
            is_lasting=True,
        )
        for array in arrays
    }
    for array, data in memory.items():
        for position, (target, index) in array.links.items():
            data.pointers[position * array.stride] = memory[target], index * target.stride
    return memory


def is_always_defined(function: Function) -> bool:
    """If so it need not be run: it touches no state, and no arguments can call for a repair."""
    open_nans: set[Value] = set()  # values that may be NaNs with open bits
    for statement in function.statements:
        if not isinstance(statement, Operation) or not _is_total(statement):
            return False
        name, result = statement.name, statement.result
        has_open_nan = not open_nans.isdisjoint(statement.operands)
        if result.shape.kind is Kind.FLOAT and (name in _HIDES_NANS or has_open_nan):
            open_nans.add(result)
        if has_open_nan and name not in _HIDES_NANS and name not in _MOVES_NANS:
            return False
    return True


def _is_total(operation: Operation) -> bool:
    name, operands = operation.name, operation.operands
    if operation.flags or any(isinstance(each, Constant) and each.echo for each in operands):
        return False
    if name in SHIFTS or name in DIVISIONS or name in ("extractelement", "insertelement"):
        literal = operands[1]  # the writer made it harmless, but for a divisor of -1
        return isinstance(literal, Constant) and not (name in SIGNED_DIVISIONS and _has_minus_one(literal))
    if name in _DEMANDING or name in FROM_ROWS:
        return False
    return operands[0].shape.kind is Kind.INT or name in _TOTAL_ON_FLOATS


def _has_minus_one(literal: Constant) -> bool:
    _, width, count = literal.shape
    return ones(width) in lanes.split(literal.bits, width, count or 1)


class UBRepairer:
    """Keeps the state that the accepted calls leave behind."""

    def __init__(self, sketch: Sketch, swarm: Swarm) -> None:
        self._memory = _initial_memory(sketch.globals)
        self._blocks = [
            Storage(filler(EMPTY_WORLD.name(number), size), is_lasting=True)
            for number, size in enumerate(sketch.blocks)
        ]
        self._swarm = swarm
        self._meaning_of = cache(meaning_of)
        self._host_values = 0
        self._demanded: set[Repair] = set()
        self._depth = 0
        self._last_step = 0
        self.steps = 0

    def attempt(self, function: Function, arguments: Sequence[int], fuel: int, *, repairing: bool) -> bool:
        """Whether the call is defined, if need be after repairs. If it is not, it leaves no trace."""
        before = [
            (data, bytes(data), data.pointers.copy()) for data in (*self._memory.values(), *self._blocks)
        ]
        host_values = self._host_values
        self._demanded, self._depth, self._last_step = set(), 0, self.steps + fuel
        params = zip(function.params, arguments, strict=True)
        try:
            self._call(function, [self._argument(param, bits) for param, bits in params])
            accepted = all(repairing and repair.what != NO_REPAIR for repair in self._demanded)
        except Stop:
            accepted = False
        if not accepted:
            for data, contents, pointers in before:
                data[:], data.pointers = contents, pointers
            self._host_values = host_values
            return False
        for repair in self._demanded:
            repair.make()
        return True

    def _argument(self, param: Value, bits: int) -> Concrete:
        place = EMPTY_WORLD.place_at(bits, ADDRESS.bits) if param.shape == ADDRESS else None
        return (self._blocks[place.base], place.offset) if place else from_bits(param.shape, bits)

    def _call(self, function: Function, arguments: list[Concrete]) -> list[Concrete]:
        if function.role is Role.HOST:
            first, self._host_values = self._host_values, self._host_values + len(function.results)
            return [host_value(first + at, result.shape.bits) for at, result in enumerate(function.results)]
        self._depth += 1
        if self._depth > _MOST_DEPTH:
            raise Exhausted("stack")
        frame = _Frame(self._memory)
        for param, argument in zip(function.params, arguments, strict=True):
            if isinstance(param, Array) and param.is_copy:
                argument = copy_of(argument, param.length * param.stride)
            frame[param] = argument
        self._run(function.statements, frame)
        self._demand(frame, function.results, nan_bits=function.role is not Role.EXPORT)
        self._depth -= 1
        return [frame[result] for result in function.results]

    def _demand(self, frame: _Frame, values: Iterable[Value], *, nan_bits: bool = True) -> None:
        for value in values:
            if doubts := frame.doubts.get(value):
                self._demanded.update(repair for repair in doubts if nan_bits or not repair.only_nan_bits)

    def _run(self, statements: list[Statement], frame: _Frame) -> None:
        self.steps += len(statements) + 1
        if self.steps > self._last_step:
            raise Exhausted("fuel")
        doubts, read = frame.doubts, frame.__getitem__
        for statement in statements:
            if isinstance(statement, Operation):
                meaning = statement.meaning
                if meaning is None:
                    meaning = statement.meaning = meaning_of(statement, statement.flags)
                if doubts:
                    doubts.pop(statement.result, None)
                    if not doubts.keys().isdisjoint(statement.operands):
                        self._pass_doubts(statement, frame)
                try:
                    result = meaning(*map(read, statement.operands))
                except Undefined:
                    result = None
                if type(result) is not int and not self._is_closed(statement, result):
                    result = self._repaired(statement, frame)
                frame[statement.result] = result
            elif isinstance(statement, Invocation):
                self._invoke(statement, frame)
            else:
                self._flow(statement, frame)

    def _invoke(self, invocation: Invocation, frame: _Frame) -> None:
        callee = invocation.callee
        if invocation.rival:
            selector, rival = invocation.rival
            self._demand(frame, [selector])
            callee = rival if frame[selector] else callee
        self._demand(frame, invocation.operands)
        results = self._call(callee, [frame[operand] for operand in invocation.operands])
        frame.update(zip(invocation.results, results, strict=True))

    def _is_closed(self, operation: Operation, result: Concrete) -> bool:
        if type(result) is not tuple:
            return False
        self.steps += len(result) // 2
        return operation.result.shape.kind is Kind.ADDRESS or set(map(type, result)) == {int}

    def _flow(self, flow: Flow, frame: _Frame) -> None:
        jump = flow.entry
        while True:
            block, arguments = jump.edges[0 if jump.selector is None else self._decide(jump, frame)]
            if arguments:
                frame.assign(block.params, arguments)
            block.reached = True
            if block is flow.exit:
                return
            self._run(block.statements, frame)
            jump = block.jump

    def _decide(self, jump: Jump, frame: _Frame) -> int:
        assert jump.selector is not None
        if frame.doubts:
            self._demand(frame, [jump.selector])
        selector: int = frame[jump.selector]
        if not jump.keys:
            return 1 - selector
        return jump.keys.index(selector) + 1 if selector in jump.keys else 0

    def _pass_doubts(self, operation: Operation, frame: _Frame) -> None:
        doubts, name, operands = frame.doubts, operation.name, operation.operands
        if name in _DEMANDING:
            self._demand(frame, operands)
            return
        if name == "select" and operands[0].shape.lanes is None:
            operands = [operands[0], operands[1 if frame[operands[0]] else 2]]
        passed = [repair for operand in operands for repair in doubts.get(operand, ())]
        if name in _HIDES_NANS:
            passed = [repair for repair in passed if not repair.only_nan_bits]
        elif name not in _MOVES_NANS:
            passed = [Repair(repair.operation, repair.what) for repair in passed]
        if passed:
            doubts[operation.result] = frozenset(passed)

    def _repaired(self, operation: Operation, frame: _Frame) -> Concrete:
        """The result of an operation that is not plainly defined here."""
        if operation.name == "assume":
            guards, result = [REMOVE], 0
            flags = []
        else:
            operands = [frame[operand] for operand in operation.operands]
            guards = guard_operands(operation, operands, self._swarm.grammar)
            result = self._meaning_of(operation, frozenset())(*operands)
            flags = [
                flag
                for flag in operation.flags
                if self._meaning_of(operation, frozenset([flag]))(*operands) != result
            ]
        if flags and operation.variant == ESSENTIAL:
            raise Undetermined("a flag that cannot be dropped")
        repairs = [Repair(operation, what) for what in (*guards, *flags) if what not in operation.guards]
        if operation.name in _DEMANDING:
            self._demanded.update(repairs)
            return result
        if not self._swarm.stray_poison:
            self._demanded.update(repairs)
        if isinstance(result, tuple):
            result = tuple(_closed_lane(operation, lane, repairs) for lane in result)
        else:
            result = _closed_lane(operation, result, repairs)
        if repairs:
            frame.doubts[operation.result] = frame.doubts.get(operation.result, frozenset()).union(repairs)
        return result


def _closed_lane(operation: Operation, lane: Concrete, repairs: list[Repair]) -> int:
    if isinstance(lane, int):
        return lane
    shape = operation.result.shape
    if shape.kind is Kind.FLOAT and is_surely_nan(lane, form := FORMAT_OF_WIDTH[shape.lane_bits]):
        if NAN not in operation.guards:
            repairs.append(Repair(operation, NAN, only_nan_bits=True))
        return form.nan
    repairs.append(Repair(operation, NO_REPAIR))
    return witness(lane)
