"""Cuts blocks into straight runs, and lets each control operation lead from one run to the next.

A run is prepared when it is first reached, so code that never runs costs nothing, and nothing recurses.
"""

from collections.abc import Callable, Generator, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from difftest.ir.dialect.core import Block, Operation, Value
from difftest.ir.dialect.declaration import Control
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
# Yields the entry block of a region with values for its arguments, is sent the operands of that region's
# terminator, and in the end returns the results.
RegionRuns = Generator[tuple[Block, Sequence[Any]], Any, Sequence[Any]]
RegionRunner = Callable[..., RegionRuns]  # takes the operands


class Planner:
    """An operation's `control` makes its step from `enter`, `leave`, `choose` and `switch`."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.after: dict[Operation, Run] = {}
        self._entries: dict[Block, Run] = {}
        self._resumers: dict[Operation, Callable[[Sequence[Value]], Step]] = {}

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
        return _jump(self.entry(block), block.arguments, values)

    def leave(self, operation: Operation, values: Sequence[Value] = ()) -> Step:
        """Goes on after the operation, with these as its results."""
        return _jump(self.after[operation], operation.results, values)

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

    def run_regions(self, operation: Operation, run: RegionRunner) -> Step:
        after, operands, results = self.after[operation], operation.operands, operation.results
        entries = {region.entry: self.entry(region.entry) for region in operation.regions if region.blocks}

        def resumer(given: Sequence[Value] | None) -> Step:
            def resume(registers: Registers) -> Run:
                try:
                    block, values = registers[operation](given and [registers[each] for each in given])
                except StopIteration as finished:
                    registers.update(zip(results, finished.value, strict=True))
                    return after
                registers.update(zip(block.arguments, values, strict=False))
                return entries[block]

            return resume

        self._resumers[operation], begin = resumer, resumer(None)

        def start(registers: Registers) -> Any:
            registers[operation] = run(*[registers[each] for each in operands]).send
            return begin(registers)

        return start

    def give_back(self, terminator: Operation) -> Step:
        """Its operands go to what is running its region, or else are the results of the region's owner."""
        owner, values = terminator.parent_operation, terminator.operands
        assert owner
        return self._resumers[owner](values) if owner in self._resumers else self.leave(owner, values)


def running_regions(meaning: Callable[[Operation, Instance], RegionRunner]) -> Control:
    """The control of an operation that runs its regions as often, and in whatever order, it likes."""
    return lambda operation, planner: planner.run_regions(operation, meaning(operation, planner.instance))


def giving_back(terminator: Operation, planner: Planner) -> Step:
    return planner.give_back(terminator)


def _jump(run: Run, targets: Sequence[Value], sources: Sequence[Value]) -> Step:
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
