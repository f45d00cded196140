"""The state of translating one body: where instructions go, and what each value has become."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from difftest.ir import dialect, llvm
from difftest.ir.dialect import Operation
from difftest.ir.llvm.opcodes import FAST_MATH
from difftest.lowerings.dialect_to_llvm.types import lower_type
from difftest.model.errors import UnsupportedError

# What an operation's results have become: one value, several, or none.
Results: TypeAlias = llvm.Value | Sequence[llvm.Value] | None


def result_type(operation: Operation) -> llvm.Type:
    return lower_type(operation.results[0].type)


class Emitter(dialect.Visitor[Results]):
    def __init__(self, builder: llvm.Builder) -> None:
        self.builder = builder
        self.values: dict[dialect.Value, llvm.Value] = {}

    def translate(self, operation: Operation) -> None:
        results = self.visit(operation)
        listed = [results] if isinstance(results, llvm.Value) else results or ()
        if operation.results:
            self.values.update(zip(operation.results, listed, strict=True))

    def operands(self, operation: Operation) -> list[llvm.Value]:
        return [self.values[operand] for operand in operation.operands]

    def intrinsic(self, name: str, operation: Operation, *args: llvm.Value | int) -> llvm.Value:
        """One that gives the operation's result, with the operation's fast-math flags."""
        type = result_type(operation) if operation.results else llvm.VOID
        flags = operation.flags.intersection(FAST_MATH) if type.is_float else ()
        return self.builder.intrinsic(name, *args, result=type, flags=flags)

    def call_library(
        self, name: str, signature: llvm.FunctionType, args: Sequence[llvm.Value | int]
    ) -> llvm.Value:
        module = self.builder.module
        function = None if name in module.globals else module.declare(name, signature)
        if function is None or function.blocks or function.signature is not signature:
            raise UnsupportedError("a symbol that hides one of the C library", name)
        return self.builder.call(function, args)

    def lane_by_lane(self, compute: Callable[..., llvm.Value], *operands: llvm.Value) -> llvm.Value:
        """The result has the first operand's type."""
        type = operands[0].type
        if type.lanes is None:
            return compute(*operands)
        split = [self.lanes(operand) for operand in operands]
        return self.vector(type, [compute(*lanes) for lanes in zip(*split, strict=True)])

    def lanes(self, vector: llvm.Value) -> list[llvm.Value]:
        return [self.builder.extractelement(vector, lane) for lane in range(vector.type.lanes or 0)]

    def vector(self, type: llvm.Type, lanes: Sequence[llvm.Value]) -> llvm.Value:
        whole: llvm.Value = llvm.Poison(type)
        for index, lane in enumerate(lanes):
            whole = self.builder.insertelement(whole, lane, index)
        return whole
