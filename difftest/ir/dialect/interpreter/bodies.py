"""Operations that run their one block for each element, such as `tensor.generate` and `linalg.generic`."""

from collections.abc import Callable, Generator, Sequence
from typing import Any

from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.interpreter.control import Planner
from difftest.ir.dialect.interpreter.instance import Instance, Registers, Step
from difftest.ir.dialect.traits import PURE, TERMINATOR
from difftest.ir.dialect.visitor import walk
from difftest.ir.machine.stops import Undetermined

# Yields the block's arguments for each run, is sent what that run yielded, and returns the results.
Runs = Generator[Sequence[Any], list[Any], Sequence[Any]]

_ONLY_READ = frozenset({"memref.load", "affine.load", "vector.load", "vector.transfer_read", "cf.assert"})


def running_body(operation: Operation, planner: Planner, runs: Callable[[Registers], Runs]) -> Step:
    (region,), after = operation.regions, planner.after[operation]
    body, arguments = planner.entry(region.entry), region.entry.arguments

    def resume(registers: Registers, yielded: Any) -> Any:
        try:
            registers.update(zip(arguments, registers[operation].send(yielded), strict=False))
        except StopIteration as end:
            registers.update(zip(operation.results, end.value, strict=True))
            return after
        return body

    def start(registers: Registers) -> Any:
        registers[operation] = runs(registers)
        return resume(registers, None)

    def leaving(values: Sequence[Value]) -> Step:
        return lambda registers: resume(registers, [registers[value] for value in values])

    planner.exits[region] = leaving
    return start


def may_write(operation: Operation) -> bool:
    """By itself: what its regions hold does not count."""
    is_idle = operation.has(PURE) or operation.has(TERMINATOR) or operation.name in _ONLY_READ
    if operation.definition.dialect == "linalg" and operation.regions:
        return not operation.results
    return not is_idle and not (operation.regions and operation.definition.is_known)


def body_may_write(operation: Operation) -> bool:
    return any(may_write(inner) for inner in walk(operation) if inner is not operation)


def left_open(instance: Instance, what: str) -> None:
    """For what MLIR may do in more than one way. It returns only if we are to follow one of them."""
    if not instance.memory.concrete:
        raise Undetermined(what)
