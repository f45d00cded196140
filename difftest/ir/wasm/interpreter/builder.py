"""Collects a function's steps, and tracks which register holds each operand of Wasm's stack."""

from collections.abc import Sequence

from difftest.ir.wasm.instructions import Instr
from difftest.ir.wasm.interpreter.actions import Action
from difftest.ir.wasm.interpreter.steps import (
    APPLY,
    APPLY_1,
    APPLY_2,
    APPLY_3,
    BINARY,
    MOVE,
    PROBE,
    SCRATCH,
    UNARY,
    JumpTarget,
    Prepared,
    Slot,
    Step,
    gather,
)
from difftest.ir.wasm.interpreter.store import SLOT_BYTES, Store

_APPLY_KINDS = {1: APPLY_1, 2: APPLY_2, 3: APPLY_3}
_MOST_BORROWED = 32  # bounds the search for operands that still stand in a local's register


class Builder:
    """`local.get` and constants take no step: the operand just borrows their register. Before a local changes
    or control flow joins, borrowed operands *settle* into the register that belongs to their height."""

    def __init__(self, store: Store, locals_: list[Slot]) -> None:
        self.store = store
        self.locals = locals_
        self.steps: list[Step] = []
        self.stack: list[int] = []
        self.settled = 0  # the operands below this height are in their own registers
        self.highest = 0
        self.extras: list[Slot] = [None]  # from SCRATCH downwards
        self.constants: dict[object, int] = {}
        self.last_result: int | None = None  # the register that the last step set, if that may be redirected
        # Code is cut into runs whose instructions all execute if the first does.
        self.run: list[Instr] = []
        self.run_start = 0
        self.runs: list[tuple[int, list[Instr]]] = []

    def own(self, height: int) -> int:
        """The register of a height of the stack."""
        return len(self.locals) + height

    def extra(self, value: Slot = None) -> int:
        self.extras.append(value)
        return -len(self.extras)

    def push_constant(self, value: Slot) -> None:
        if value not in self.constants:
            self.constants[value] = self.extra(value)
        self.stack.append(self.constants[value])

    def push(self, count: int = 1) -> int:
        """Makes room for results, and gives the register of the first."""
        first = self.own(len(self.stack))
        self.stack += range(first, first + count)
        self.highest = max(self.highest, len(self.stack))
        return first

    def top(self, count: int) -> list[int]:
        return self.stack[len(self.stack) - count :]

    def pop(self, count: int) -> list[int]:
        height = len(self.stack) - count
        registers = self.stack[height:]
        self.cut(height)
        return registers

    def cut(self, height: int) -> None:
        del self.stack[height:]
        if self.settled > height:
            self.settled = height

    def emit(
        self,
        kind: int,
        to: object,
        action: object = None,
        first: object = None,
        second: object = None,
        extra: object = None,
    ) -> None:
        self.steps.append((kind, to, action, first, second, extra))
        self.last_result = None

    def compute(
        self, kind: int, action: object, first: object, second: object = None, extra: object = None
    ) -> None:
        """Emits a step with one result, which it pushes."""
        height = len(self.stack)
        to = self.last_result = len(self.locals) + height
        self.stack.append(to)
        if height >= self.highest:
            self.highest = height + 1
        self.steps.append((kind, to, action, first, second, extra))

    def operate(self, arity: int, closed: Action, general: Action) -> None:
        """Replaces the top one or two operands by a number that is computed from them."""
        stack = self.stack
        second = stack.pop()
        first = stack.pop() if arity == 2 else second
        if self.settled > len(stack):
            self.settled = len(stack)
        self.compute(BINARY if arity == 2 else UNARY, closed, first, second, general)

    def apply(self, action: Action, operands: Sequence[int], has_result: bool) -> None:
        """Without a result on the stack, what the action returns is left in SCRATCH."""
        kind = _APPLY_KINDS.get(len(operands), APPLY)
        sources = (gather(operands),) if kind == APPLY else operands
        if has_result:
            self.compute(kind, action, *sources)
        else:
            self.emit(kind, SCRATCH, action, *sources)

    def moves(self, sources: Sequence[int], height: int) -> list[tuple[int, int]]:
        """What puts operands at a height no greater than their own. In this order none is overwritten."""
        self.highest = max(self.highest, height + len(sources))
        return [(to, source) for to, source in enumerate(sources, self.own(height)) if to != source]

    def move(self, sources: Sequence[int], height: int) -> None:
        for to, source in self.moves(sources, height):
            self.emit(MOVE, to, None, source)

    def settle(self) -> None:
        height, borrowed = self.settled, self.stack[self.settled :]
        if not borrowed:
            return
        self.move(borrowed, height)
        self.cut(height)
        self.push(len(borrowed))
        self.settled = len(self.stack)

    def set_local(self, local: int) -> None:
        stack, steps = self.stack, self.steps
        source = stack.pop()
        if self.settled >= len(stack):
            self.settled = len(stack)
        elif len(stack) - self.settled > _MOST_BORROWED or local in stack[self.settled :]:
            self.settle()
        if source == self.last_result:
            kind, _, action, first, second, extra = steps[-1]
            steps[-1] = kind, local, action, first, second, extra
        else:
            steps.append((MOVE, local, None, source, None, None))
        self.last_result = None

    def end_run(self) -> None:
        """Call it after a step that may not go on to the next."""
        if self.run:
            if self.run_start == len(self.steps):
                self.emit(MOVE, SCRATCH, None, SCRATCH)  # with or without coverage, so that fuel is the same
            self.runs.append((self.run_start, self.run))
        self.run, self.run_start = [], len(self.steps)

    def bind(self, target: JumpTarget) -> None:
        self.end_run()
        self.last_result = None
        target.position = len(self.steps)

    def finish(self, ran: list[Instr] | None) -> Prepared:
        self.end_run()
        if ran is not None:
            for start, nodes in self.runs:
                self.steps[start] = PROBE, None, ran.extend, nodes, None, self.steps[start]
        registers = self.locals + [None] * self.highest + self.extras[::-1]
        limits = self.store.limits
        deepest = min(limits.call_depth, limits.memory_bytes // (SLOT_BYTES * len(registers)))
        return Prepared(self.steps, registers, deepest)
