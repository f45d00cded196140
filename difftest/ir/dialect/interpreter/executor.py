"""The loop that runs functions, with its own stack of calls."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from difftest.ir.dialect.attributes import ArrayAttr, DictionaryAttr
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.interpreter.control import Call, Planner, Run
from difftest.ir.dialect.interpreter.instance import Frame, Instance, Registers, Step
from difftest.ir.dialect.interpreter.runner_utils import memref_printer
from difftest.ir.dialect.interpreter.tracing import Trace
from difftest.ir.dialect.types import Type
from difftest.ir.machine.stops import Exhausted, Stop
from difftest.model.errors import UnsupportedError
from difftest.model.limits import Limits


class Executor:
    def __init__(self, instance: Instance, limits: Limits, trace: Trace | None) -> None:
        self.instance = instance
        self._external = cache(self._find_external)
        instance.fuel, instance.call = limits.fuel, self.call
        self.ran: set[Operation] = trace.ran if trace else set()
        self.stopped_at: Operation | None = None
        self._call_depth = limits.call_depth
        self._planner = Planner(instance)
        self._trace = trace

    def call(self, function: Operation, args: Sequence[Any]) -> list[Any]:
        """Raises a Stop or UnsupportedError, and then sets `stopped_at`."""
        params = function["function_type"].params
        if not function.regions[0].blocks:
            return self._external(function, params)(*args)
        instance, depth, self.stopped_at = self.instance, len(self.instance.frames), None
        run, registers = self._push(function, args, params), instance.frames[-1].registers
        callers: list[Call] = []
        step: Step | None = None
        is_first_time = False
        try:
            while True:
                if is_first_time := not run.cost:
                    self._prepare(run)
                instance.fuel -= run.cost
                for step in run.steps:
                    step(registers)
                step = None
                after = run.exit(registers)
                if instance.fuel < 0:
                    raise Exhausted("fuel")
                if type(after) is Run:
                    run = after
                elif type(after) is Call:
                    run, registers = self._enter(after, callers), self.instance.frames[-1].registers
                else:
                    self._pop()
                    if not callers:
                        return list(after)
                    caller, registers = callers.pop(), self.instance.frames[-1].registers
                    registers.update(zip(caller.site.results, after, strict=True))
                    run = caller.then
        except (Stop, UnsupportedError):
            last = (step and run.steps[step]) or run.operations[-1]
            self.stopped_at = self.stopped_at or last
            if is_first_time:
                self.ran.difference_update(run.operations[run.operations.index(last) + 1 :])
            raise
        finally:
            del instance.frames[depth:]

    def _find_external(self, function: Operation, types: Sequence[Type]) -> Callable[..., list[Any]]:
        printer = memref_printer(self.instance, function["sym_name"], types)
        return printer or self.instance.external(function, types)

    def _enter(self, call: Call, callers: list[Call]) -> Run:
        function, args, site, then = call
        types = types_of(site.operands[len(site.operands) - len(args) :])
        if function.regions[0].blocks:
            callers.append(call)
            return self._push(function, args, types)
        results = self._external(function, types)(*args)
        self.instance.frames[-1].registers.update(zip(site.results, results, strict=True))
        return then

    def _push(self, function: Operation, args: Sequence[Any], types: Sequence[Type]) -> Run:
        frames, entry = self.instance.frames, function.regions[0].blocks[0]
        if len(frames) >= self._call_depth:
            raise Exhausted("stack")
        if "arg_attrs" in function.properties:
            _refuse_copied_arguments(function["arg_attrs"])
        fixed = len(entry.arguments)
        extras = list(zip(types[fixed:], args[fixed:], strict=True)) if len(args) > fixed else ()
        frames.append(Frame(function, dict(zip(entry.arguments, args, strict=False)), extras))
        return self._planner.entry(entry)

    def _pop(self) -> None:
        for allocation in self.instance.frames.pop().allocations:
            self.instance.memory.release(allocation)

    def _prepare(self, run: Run) -> None:
        self._planner.prepare(run)
        self.ran.update(run.operations)
        if self._trace:
            _add_recording(run, self._trace)


def _refuse_copied_arguments(attributes: ArrayAttr | None) -> None:
    for each in attributes.items if attributes else ():
        if isinstance(each, DictionaryAttr) and "llvm.byval" in dict(each.entries):
            raise UnsupportedError("llvm.byval")


def _add_recording(run: Run, trace: Trace) -> None:
    def recording(values: list[Value]) -> Callable[[Registers], None]:
        return lambda registers: trace.record(values, registers)

    # A run starts with the block's arguments, or with the results of the operation that came before it.
    incoming = run.block.operations[run.start - 1].results if run.start else run.block.arguments
    stepped = set(run.steps.values())
    constants = [result for each in run.operations[:-1] if each not in stepped for result in each.results]
    steps: dict[Step, Operation | None] = {recording(incoming): None}
    for step, operation in run.steps.items():
        steps |= {step: operation, recording(operation.results if operation else constants): None}
    run.steps = steps
