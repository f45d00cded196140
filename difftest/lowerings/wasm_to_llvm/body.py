"""The state of one function's lowering. The operand stack and the locals hold SSA values."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from difftest.ir import llvm, wasm
from difftest.ir.llvm import Block, Value
from difftest.lowerings.wasm_to_llvm.code import Code
from difftest.lowerings.wasm_to_llvm.instance import Instance
from difftest.lowerings.wasm_to_llvm.representation import V128, type_of
from difftest.model.errors import UnsupportedError

# Each branch carries every local that its target block sets, so their product can outgrow the function.
MAX_CARRIED_VALUES = 5_000_000


class Join:
    """A place where control flow meets. Each edge brings some operands, and then the values of `locals`."""

    __slots__ = ("arity", "block", "edges", "locals")

    def __init__(self, name: str, arity: int, locals_: Sequence[int]) -> None:
        self.block = Block(name)
        self.arity = arity
        self.locals = locals_
        self.edges: dict[Block, list[Value]] = {}


@dataclass(slots=True)
class Frame:
    """A block that is open."""

    target: Join  # of a branch to its label
    end: Join
    height: int  # of the stack below it
    handler: Join | None  # where an exception goes from the code that is now being lowered; None: the caller
    next_arm: Join | None = None  # the `else`, or the `catch` that is tried next
    caught: Value | None = None  # the exception, in a `catch`


class Body(Code):
    def __init__(
        self, instance: Instance, function: llvm.Function, source: wasm.Function | None = None
    ) -> None:
        super().__init__(instance.module, function)
        self.instance = instance
        self.stack: list[Value] = []
        self.locals: list[Value] = [*function.args]
        self.frames: list[Frame] = []
        self.frame_of: dict[wasm.Label, Frame] = {}
        self.assigned: dict[wasm.Label, set[int]] = defaultdict(set)  # the locals set inside each block
        self.bounces: Mapping[int, int] = {}  # see `tail_calls`
        self._carried = 0
        if source:
            self.locals += [llvm.zero(type_of(type_)) for type_ in source.locals]
            self._find_assignments(source)

    def _find_assignments(self, source: wasm.Function) -> None:
        around = [source.label]
        for node in wasm.walk(source.body):
            if isinstance(node, wasm.Block):
                around.append(node.label)
            elif node.op.name in ("end", "delegate"):
                inner = self.assigned[around.pop()]
                self._carry(len(inner))
                self.assigned[around[-1]] |= inner
            elif node.op.name in ("local.set", "local.tee"):
                self.assigned[around[-1]].add(node.args[0])

    def _carry(self, count: int) -> None:
        self._carried += count
        if self._carried > MAX_CARRIED_VALUES:
            raise UnsupportedError("a function with too many branches and locals")

    @property
    def is_reachable(self) -> bool:
        return not self.block.is_terminated

    @property
    def handler(self) -> Join | None:
        return self.frames[-1].handler if self.frames else None

    def push(self, value: Value) -> None:
        if value.type.lanes:
            value = self.view(value, V128)
        self.stack.append(self.zext(value, llvm.I32) if value.type is llvm.I1 else value)

    def pop(self) -> Value:
        return self.stack.pop()

    def peek(self, count: int) -> list[Value]:
        return self.stack[len(self.stack) - count :]

    def take(self, count: int) -> list[Value]:
        values = self.peek(count)
        del self.stack[len(self.stack) - count :]
        return values

    def open(self, label: wasm.Label, frame: Frame) -> None:
        self.frames.append(frame)
        self.frame_of[label] = frame

    def edge_to(self, join: Join) -> Block:
        """Notes what the current block brings to a join, for the branch that is about to end it."""
        if self.block not in join.edges:
            self._carry(join.arity + len(join.locals))
            join.edges[self.block] = [*self.peek(join.arity), *(self.locals[index] for index in join.locals)]
        return join.block

    def edge_to_label(self, label: wasm.Label) -> Block:
        return self.edge_to(self.frame_of[label].target)

    def edge_to_handler(self, handler: Join | None) -> Block:
        """For a branch with the status set."""
        return self.edge_to(handler) if handler else self.exit_for(None)

    def fall_into(self, join: Join) -> None:
        if self.is_reachable:
            self.br(self.edge_to(join))

    def resume_at(self, join: Join, height: int) -> None:
        """Goes on at a join whose edges are all known. If it has none, what follows is dead."""
        del self.stack[height:]
        if join.edges:
            self.place(join.block)
            columns = zip(*join.edges.values(), strict=True)
            self._receive(join, [self._merged(values, join.edges) for values in columns])

    def start_loop(self, head: Join) -> None:
        """`close_loop` completes the phis."""
        self.fall_into(head)
        self.take(head.arity)
        self.place(head.block)
        (values,) = head.edges.values()
        self._receive(head, [self.insert(llvm.Phi(value.type)) for value in values])

    def close_loop(self, head: Join) -> None:
        phis = head.block.phis
        for block, values in head.edges.items():
            for phi, value in zip(phis, values, strict=True):
                phi.add_incoming(value, block)

    def _merged(self, values: Sequence[Value], blocks: Iterable[Block]) -> Value:
        if values.count(values[0]) == len(values):
            return values[0]
        phi = self.insert(llvm.Phi(values[0].type))
        phi.operands, phi.blocks = list(values), list(blocks)
        return phi

    def _receive(self, join: Join, values: Sequence[Value]) -> None:
        self.stack += values[: join.arity]
        for index, value in zip(join.locals, values[join.arity :], strict=True):
            self.locals[index] = value
