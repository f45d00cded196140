"""One run of a function on inputs that are made up as it goes, and what that run teaches."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from difftest.generators.inputs.draws import Aim, Decisions, Draws
from difftest.generators.inputs.improvising import Improviser, LazyMemory
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.interpreter.data import Datum, Operation
from difftest.ir.llvm.interpreter.engine import ExecutionEngine
from difftest.ir.llvm.module import Argument, Function, GlobalVariable, Module
from difftest.ir.llvm.types import leaves
from difftest.ir.llvm.values import Constant, Value
from difftest.ir.machine.pointers import Pointer
from difftest.model.cases import Call
from difftest.model.errors import UnsupportedError
from difftest.model.limits import Limits
from difftest.model.outcomes import Result, Status

_MOST_COMPARISONS = 3  # that are noted of one instruction


class Comparison(NamedTuple):
    """Two numbers that a condition compared, or a switch's number and one of its keys."""

    site: Hashable
    width: int
    left: int
    right: int


class Meeting(NamedTuple):
    """Two pointers that a condition compared, as a loop does with its end."""

    site: Hashable
    left: Aim
    right: Aim


@dataclass
class Attempt:
    call: Call
    result: Result
    steps: int
    decisions: Decisions
    # The instructions that ran, and the ways in which conditions came out.
    features: set[Hashable] = field(default_factory=set)
    comparisons: list[Comparison | Meeting] = field(default_factory=list)


def attempt(
    module: Module,
    function: Function,
    draws: Draws,
    limits: Limits,
    stateless: set[str],
    variables: Sequence[GlobalVariable],
    fixed: Sequence[Call] = (),
) -> Attempt:
    """`variables` are the globals that the function may use, and that code outside can reach.

    With `fixed` calls, it makes those, and only the world is made up.
    """
    watch = _Watch()
    engine = ExecutionEngine(
        module,
        limits=limits,
        concrete=False,
        observer=watch.observer,
        outside=partial(Improviser, draws, stateless),
        memory=LazyMemory,
    )
    world = engine.outside
    assert isinstance(world, Improviser)
    watch.world, watch.engine = world, engine
    args: list[int] = []
    if (result := engine.run_constructors()).status is Status.RETURNED:
        for variable in variables:
            if variable.initializer is None:
                world.variable(variable)
            elif not variable.constant and function.name != "main" and not fixed:
                world.unsettle(variable)
        for position, arg in enumerate(() if fixed else function.args):
            args += (it.bits for it in world.inputs(position, arg.type, arg.attributes))
        for call in fixed or [Call(function.name, tuple(args))]:
            if (result := engine.run_function(call.function, *call.args)).ends_run:
                break
    call = Call(function.name, tuple(args), world=world.noted)
    watch.features.update(engine.reached)
    return Attempt(call, result, engine.fuel_used, draws.made, watch.features, watch.comparisons)


class _Watch:
    """Tells the world of each access before it is made, and notes conditions."""

    world: Improviser
    engine: ExecutionEngine

    def __init__(self) -> None:
        self.features: set[Hashable] = set()
        self.comparisons: list[Comparison | Meeting] = []
        self._latest: dict[int, Datum] = {}  # by the id of each argument and instruction
        self._counts: dict[ins.Instruction, int] = {}

    def observer(self, source: Argument | ins.Instruction) -> Operation:
        latest, key = self._latest, id(source)
        before: Operation | None = None
        after: Operation | None = None
        if isinstance(source, ins.MemoryAccess):
            before = partial(self._access, source)
        elif isinstance(source, ins.Switch):
            before = partial(self._switch, source)
        elif isinstance(source, ins.Compare):
            after = partial(self._compare, source)
        elif isinstance(source, ins.GetElementPtr) and source.flags:
            after = self._address

        def note(datum: Datum = None) -> None:
            if datum is None:
                if before:
                    before()
                return
            latest[key] = datum
            if after:
                after(datum)

        return note

    def _value(self, value: Value) -> Datum:
        if id(value) not in self._latest and isinstance(value, Constant):
            try:
                self._latest[id(value)] = self.engine.constant(value)
            except UnsupportedError:  # the instruction will say so
                return None
        return self._latest.get(id(value))

    def _access(self, access: ins.MemoryAccess) -> None:
        pointer, is_store = self._value(access.pointer), isinstance(access, ins.Store)
        if type(pointer) is not Pointer:
            return
        for offset, leaf in leaves(access.accessed, self.world.module.target):
            place = pointer.moved(offset) if offset else pointer
            if isinstance(access, ins.Load):
                self.world.choose(place, leaf.shape, access.attributes)
            elif not is_store or self.world.has_initializer(place):  # which a dropped store might match
                self.world.choose(place, leaf.shape)
            self.world.note_access(place, leaf.shape, is_store=not isinstance(access, ins.Load))

    def _address(self, datum: Datum) -> None:
        for pointer in datum if type(datum) is tuple else (datum,):
            self.world.reach(pointer, 0)

    def _compare(self, compare: ins.Compare, outcome: Datum) -> None:
        left, right = map(self._value, compare.operands)
        if type(outcome) is tuple:
            left, right, outcome = (it[0] if it else None for it in (left, right, outcome))
        if type(outcome) is int:
            if compare.left.type.is_pointer:
                left, right = self.world.aim_of(left), self.world.aim_of(right)
            self.features.add((compare, outcome, left == right))
            self._note(compare, left, right)

    def _switch(self, switch: ins.Switch) -> None:
        value = self._value(switch.value)
        if type(value) is int:
            self.features.add((switch, value if value in switch.keys else None))
        if switch not in self._counts and type(value) is int:
            self._counts[switch] = 1
            width = switch.value.type.bits
            self.comparisons += [Comparison((switch, key), width, value, key) for key in switch.keys]

    def _note(self, compare: ins.Compare, left: Datum, right: Datum) -> None:
        count = self._counts[compare] = self._counts.get(compare, 0) + 1
        if count <= _MOST_COMPARISONS and type(left) is type(right) is int:
            self.comparisons.append(Comparison(compare, compare.left.type.scalar.bits, left, right))
        elif count == _MOST_COMPARISONS or (count == 1 and compare.left.type.is_pointer):
            self.comparisons += [Meeting(compare, left, right)] * (type(left) is type(right) is Aim)
