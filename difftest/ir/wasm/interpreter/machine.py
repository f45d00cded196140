"""The loop that runs steps. Calls use its own stack of frames, never Python's."""

from collections.abc import Sequence
from typing import TypeAlias

from difftest.ir.wasm.interpreter.steps import (
    APPLY,
    APPLY_1,
    APPLY_2,
    APPLY_3,
    BINARY,
    CALL,
    JUMP,
    JUMP_IF,
    MOVE,
    PROBE,
    RETURN,
    SCRATCH,
    THROW,
    UNARY,
    Handler,
    Prepared,
    Slot,
    Step,
)
from difftest.ir.wasm.interpreter.store import Store, Uncaught, WasmException
from difftest.ir.wasm.meanings.openness import decide
from difftest.ir.wasm.meanings.signals import Exhausted

# A caller's steps, position and registers; where the results go; and the handler around the call.
_Frame: TypeAlias = tuple[list[Step], int, list[Slot], int, Handler | None]
_REGISTERS_PER_STEP = 256  # what a call sets up for one unit of fuel


def run(store: Store, function: Prepared, arguments: Sequence[Slot]) -> Sequence[Slot]:  # noqa: C901
    """Raises a Stop. It is one long function because a Python call for each step would halve its speed."""
    steps, registers, position = function.steps, function.registers.copy(), 0
    registers[: len(arguments)] = arguments
    frames: list[_Frame] = []
    jumped = 0  # `jumped + position` steps have run, so only a jump needs to count
    try:
        while True:
            kind, to, action, first, second, extra = steps[position]
            position += 1
            if kind == BINARY:
                left, right = registers[first], registers[second]
                closed = type(left) is int and type(right) is int
                registers[to] = action(left, right) if closed else extra(left, right)
            elif kind == MOVE:
                registers[to] = registers[first]
            elif kind == UNARY:
                left = registers[first]
                registers[to] = action(left) if type(left) is int else extra(left)
            elif kind == APPLY_3:
                registers[to] = action(registers[first], registers[second], registers[extra])
            elif kind == JUMP_IF:
                left = registers[first]
                if (left != 0 if type(left) is int else decide(left)) is second:
                    jumped += position - to.position
                    position = to.position
                    if jumped + position > store.fuel:
                        raise Exhausted("fuel")
            elif kind == APPLY_1:
                registers[to] = action(registers[first])
            elif kind == APPLY_2:
                registers[to] = action(registers[first], registers[second])
            elif kind == APPLY:
                registers[to] = action(*first(registers))
            elif kind == PROBE:
                action(first)
                position -= 1
                steps[position] = extra
            else:
                left_at = position
                if kind == JUMP:
                    position = (to or action(registers[first])).position
                elif kind == RETURN:
                    results: Sequence[Slot] = first(registers)
                    if not frames:
                        return results
                    steps, position, registers, to, _ = frames.pop()
                    registers[to : to + len(results)] = results
                elif kind == THROW:
                    frames.append((steps, position, registers, 0, extra))
                    steps, position, registers = _unwind(frames, action(*first(registers)))
                else:
                    callee = action or registers[SCRATCH]
                    arguments = first(registers)
                    if kind == CALL:
                        frames.append((steps, position, registers, to, extra))
                    steps, registers, deepest = callee.prepared or callee.ready()
                    if len(frames) >= deepest:
                        raise Exhausted("stack")
                    registers, position = registers.copy(), 0
                    registers[: len(arguments)] = arguments
                    jumped += len(registers) // _REGISTERS_PER_STEP
                jumped += left_at - position
                if jumped + position > store.fuel:
                    raise Exhausted("fuel")
    finally:
        store.fuel -= jumped + position


def _unwind(frames: list[_Frame], exception: WasmException) -> tuple[list[Step], int, list[Slot]]:
    while frames:
        steps, _, registers, _, handler = frames.pop()
        while handler:
            for tag, target, payload_register, exception_register in handler.clauses:
                if tag is exception.tag:
                    registers[payload_register : payload_register + len(exception.payload)] = (
                        exception.payload
                    )
                if tag is exception.tag or tag is None:
                    registers[exception_register] = exception
                    return steps, target.position, registers
            handler = handler.outer
    raise Uncaught
