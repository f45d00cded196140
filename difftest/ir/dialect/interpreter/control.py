"""Cuts blocks into straight runs, and says how each control operation leads from one run to the next.

A run is prepared when it is first reached, so code that never runs costs nothing, and nothing recurses.
"""

from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, NoReturn

from difftest.ir.dialect.core import Block, Operation, Successor, Value, types_of
from difftest.ir.dialect.interpreter.instance import Instance, Registers
from difftest.ir.dialect.interpreter.steps import Step, meaning_of, refuse_foreign_types, step_of
from difftest.ir.dialect.traits import CONSTANT, TERMINATOR
from difftest.ir.dialect.types import width_of
from difftest.ir.machine.stops import Stop, Undefined, Undetermined
from difftest.ir.numerics.integers import ones, sign_bit, wrap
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


class Planner:
    def __init__(self, instance: Instance, symbols: Mapping[str, Operation]) -> None:
        self._instance = instance
        self._symbols = symbols
        self._decide = instance.memory.decide
        self._entries: dict[Block, Run] = {}
        self._after: dict[Operation, Run] = {}
        self._exits: dict[str, Callable[[Operation], Step]] = {
            **dict.fromkeys(("cf.br", "llvm.br"), lambda operation: self._edge(operation.successors[0])),
            **dict.fromkeys(("cf.cond_br", "llvm.cond_br"), self._conditional_branch),
            **dict.fromkeys(("cf.switch", "llvm.switch"), self._switch),
            **dict.fromkeys(("func.return", "llvm.return"), self._return),
            **dict.fromkeys(("func.call", "func.call_indirect", "llvm.call"), self._call),
            "scf.if": self._if,
            "scf.for": self._for,
            "scf.while": lambda operation: self._enter(operation.regions[0].entry, operation.operands),
            "scf.condition": self._condition,
            "scf.index_switch": self._index_switch,
            "scf.execute_region": lambda operation: self._enter(operation.regions[0].entry),
            "scf.yield": self._yield,
        }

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
                if (make_exit := self._exits.get(operation.name)) is not None:
                    refuse_foreign_types(operation)
                    self._after[operation] = Run(run.block, index + 1)
                    run.exit = make_exit(operation)
                    break
                if operation.has(CONSTANT):
                    constants[operation.result] = meaning_of(operation, self._instance)()
                elif operation.has(TERMINATOR):
                    run.exit = self._foreign_terminator(operation)
                    break
                else:
                    steps[step_of(operation, self._instance)] = operation
            except (UnsupportedError, Stop) as error:
                run.exit = _raising(error)
                break
        run.steps = {lambda registers: registers.update(constants): None, **steps} if constants else steps
        run.cost = len(run.operations)

    def _foreign_terminator(self, operation: Operation) -> Step:
        """Its meaning may stop the run, but has no way to say where to go on."""
        step, refuse = step_of(operation, self._instance), _raising(UnsupportedError(operation.name))
        return lambda registers: (step(registers), refuse(registers))

    def _enter(self, block: Block, values: Sequence[Value] = ()) -> Step:
        return _jump(self.entry(block), block.arguments, values)

    def _edge(self, successor: Successor) -> Step:
        return self._enter(successor.block, successor.arguments)

    def _leave(self, operation: Operation, values: Sequence[Value] = ()) -> Step:
        return _jump(self._after[operation], operation.results, values)

    def _decide_speculatable(self, value: Any, use: str) -> int:
        """MLIR lets a pass speculate `scf.if` and `scf.for`, so it is no fault if poison then steers them."""
        try:
            return self._decide(value, use)
        except Undefined as error:
            raise Undetermined(error.reason) from None

    def _choice(self, condition: Value, if_true: Step, if_false: Step, *, speculatable: bool = False) -> Step:
        decide = self._decide_speculatable if speculatable else self._decide

        def choose(registers: Registers) -> Any:
            value = registers[condition]
            is_true = value if type(value) is int else decide(value, "branch on")
            return if_true(registers) if is_true else if_false(registers)

        return choose

    def _table(self, selector: Value, cases: Mapping[int, Step], default: Step) -> Step:
        decide = self._decide
        return lambda registers: cases.get(decide(registers[selector], "branch on"), default)(registers)

    def _conditional_branch(self, operation: Operation) -> Step:
        if_true, if_false = map(self._edge, operation.successors)
        return self._choice(operation.operands[0], if_true, if_false)

    def _switch(self, operation: Operation) -> Step:
        default, *edges = map(self._edge, operation.successors)
        cases = dict(zip(operation["case_values"], edges, strict=True))
        if len(cases) < len(edges):
            raise Undefined("a switch that has a case twice")
        return self._table(operation.operands[0], cases, default)

    def _return(self, operation: Operation) -> Step:
        owner, operands = operation.parent_operation, operation.operands
        if not owner or owner.name != f"{operation.definition.dialect}.func":
            raise UnsupportedError(f"{operation.name} outside its function's own body")
        return lambda registers: [registers[operand] for operand in operands]

    def _call(self, operation: Operation) -> Step:
        name, then, operands = operation.properties.get("callee"), self._after[operation], operation.operands
        if name is not None:
            callee = self._symbols[name]
            return lambda registers: Call(callee, [registers[each] for each in operands], operation, then)
        pointer, *arguments = operands
        given, wanted = types_of(arguments), types_of(operation.results)

        def call_indirectly(registers: Registers) -> Call:
            function = self._instance.memory.function_at(registers[pointer])
            assert isinstance(function, Operation)
            signature = function["function_type"]
            # Old C calls a function without a prototype as if it were variadic, so only the arguments count.
            fixed = given[: len(signature.params)] if getattr(signature, "variadic", False) else given
            if fixed != signature.params or wanted != signature.results:
                raise Undefined("call of a function of another type")
            return Call(function, [registers[each] for each in arguments], operation, then)

        return call_indirectly

    def _if(self, operation: Operation) -> Step:
        then, otherwise = (
            self._enter(region.entry) if region.blocks else self._leave(operation)
            for region in operation.regions
        )
        return self._choice(operation.operands[0], then, otherwise, speculatable=True)

    def _index_switch(self, operation: Operation) -> Step:
        default, *regions = (self._enter(region.entry) for region in operation.regions)
        cases = {wrap(case, 64): step for case, step in zip(operation["cases"], regions, strict=True)}
        return self._table(operation.operands[0], cases, default)

    def _condition(self, operation: Operation) -> Step:
        loop, (condition, *values) = operation.parent_operation, operation.operands
        assert loop
        return self._choice(condition, self._enter(loop.regions[1].entry, values), self._leave(loop, values))

    def _yield(self, operation: Operation) -> Step:
        owner = operation.parent_operation
        assert owner
        if owner.name == "scf.while":
            return self._enter(owner.regions[0].entry, operation.operands)
        if owner.name == "scf.for":
            return self._for(owner, operation)
        return self._leave(owner, operation.operands)

    def _for(self, loop: Operation, ending: Operation | None = None) -> Step:
        """Starts the loop, or goes on from its `ending`. Flipping the sign bit gives the signed order."""
        (lower, upper, step, *initial), body = loop.operands, loop.regions[0].entry
        (counter, *carried), decide = body.arguments, self._decide_speculatable
        width, values = width_of(counter.type), ending.operands if ending else initial
        flip, greatest = 0 if "unsigned" in loop.flags else sign_bit(width), ones(width)
        repeat, leave = _jump(self.entry(body), carried, values), self._leave(loop, values)

        def advance(registers: Registers) -> Any:
            stride = decide(registers[step], "loop bound that is")
            if ending:
                position = (registers[counter] ^ flip) + stride
                if position > greatest:
                    raise Undefined("loop counter overflow")
            elif not stride or stride & flip:
                raise Undefined("loop step that is not positive")
            else:
                position = decide(registers[lower], "loop bound that is") ^ flip
            if position >= decide(registers[upper], "loop bound that is") ^ flip:
                return leave(registers)
            # The carried values may include the counter, so they move first.
            run = repeat(registers)
            registers[counter] = position ^ flip
            return run

        return advance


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


def _raising(error: Exception) -> Step:
    def stop(registers: Registers) -> NoReturn:
        raise error

    return stop
