"""Cuts blocks into straight runs, and lets each control operation lead from one run to the next.

A run is prepared when it is first reached, so code that never runs costs nothing, and nothing recurses.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

from difftest.ir.dialect.core import Block, Operation, Region, Value
from difftest.ir.dialect.interpreter.instance import Instance, Registers, Step
from difftest.ir.dialect.interpreter.steps import meaning_of, refuse_foreign_types, step_of
from difftest.ir.dialect.traits import CONSTANT, TERMINATOR
from difftest.ir.machine.steps import raising
from difftest.ir.machine.stops import Stop
from difftest.model.errors import UnsupportedError


class Run:
    """The operations of a block from `start` up to one that transfers control."""

    __slots__ = ("block", "cost", "exit", "operations", "start", "steps")

    def __init__(self, block: Block, start: int) -> None:
        self.block = block
        self.start = start
        self.cost = 0  # until it is prepared
        self.operations: list[Operation] = []
        self.steps: dict[Step, Operation | None] = {}
        self.exit: Step  # gives the next Run, a Call, or the list of values to return


class Call(NamedTuple):
    function: Operation
    arguments: list[Any]
    site: Operation
    then: Run


Decide = Callable[[Any, str], int]  # as `Memory.decide`


class Planner:
    """An operation's `control` makes its step from `enter`, `leave`, `choose` and `switch`."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.after: dict[Operation, Run] = {}
        self._entries: dict[Block, Run] = {}
        # What follows a region, given its terminator's operands. By default they are its owner's results.
        self.exits: dict[Region, Callable[[Sequence[Value]], Step]] = {}

    def entry(self, block: Block) -> Run:
        if block not in self._entries:
            self._entries[block] = Run(block, 0)
        return self._entries[block]

    def prepare(self, run: Run) -> None:
        """What cannot be run is refused only when its turn comes."""
        constants: Registers = {}
        steps: dict[Step, Operation | None] = {}
        for index in range(run.start, len(run.block.operations)):
            operation = run.block.operations[index]
            run.operations.append(operation)
            try:
                if control := operation.definition.control:
                    refuse_foreign_types(operation)
                    self.after[operation] = Run(run.block, index + 1)
                    run.exit = control(operation, self)
                    break
                if operation.has(CONSTANT):
                    constants[operation.result] = meaning_of(operation, self.instance)()
                elif operation.has(TERMINATOR):
                    run.exit = self._foreign_terminator(operation)
                    break
                else:
                    steps[step_of(operation, self.instance)] = operation
            except (UnsupportedError, Stop) as error:
                run.exit = raising(error)
                break
        run.steps = {lambda registers: registers.update(constants): None, **steps} if constants else steps
        run.cost = len(run.operations)

    def _foreign_terminator(self, operation: Operation) -> Step:
        """Its meaning may stop the run, but has no way to say where to go on."""
        step, refuse = step_of(operation, self.instance), raising(UnsupportedError(operation.name))
        return lambda registers: (step(registers), refuse(registers))

    def enter(self, block: Block, values: Sequence[Value] = ()) -> Step:
        return jump(self.entry(block), block.arguments, values)

    def leave(self, operation: Operation, values: Sequence[Value] = ()) -> Step:
        """Goes on after the operation, with these as its results."""
        return jump(self.after[operation], operation.results, values)

    def choose(self, condition: Value, if_true: Step, if_false: Step, decide: Decide | None = None) -> Step:
        decided = decide or self.instance.memory.decide

        def choose(registers: Registers) -> Any:
            value = registers[condition]
            is_true = value if type(value) is int else decided(value, "branch on")
            return if_true(registers) if is_true else if_false(registers)

        return choose

    def switch(self, selector: Value, cases: Mapping[int, Step], default: Step) -> Step:
        decide = self.instance.memory.decide
        return lambda registers: cases.get(decide(registers[selector], "branch on"), default)(registers)


def giving_back(terminator: Operation, planner: Planner) -> Step:
    """The control of a region's terminator."""
    region = terminator.parent_region
    assert region
    return planner.exits.get(region, partial(planner.leave, region.parent))(terminator.operands)


def jump(run: Run, targets: Sequence[Value], sources: Sequence[Value]) -> Step:
    """All the values move at once."""
    if not targets:
        return lambda registers: run
    if len(targets) == 1:
        (target,), (source,) = targets, sources

        def move_one(registers: Registers) -> Run:
            registers[target] = registers[source]
            return run

        return move_one
    read = itemgetter(*sources)

    def move_all(registers: Registers) -> Run:
        registers.update(zip(targets, read(registers), strict=False))
        return run

    return move_all
