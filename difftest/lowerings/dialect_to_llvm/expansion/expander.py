"""Replacing operations by simpler ones, until none is left to replace."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from typing import TypeAlias

from difftest.ir import dialect
from difftest.ir.dialect import Block, Operation, Value
from difftest.ir.dialect.dialects.slices import Mixed, ranked
from difftest.ir.dialect.shaped import RankedType
from difftest.model.errors import UnsupportedError


class Keep(Enum):
    KEEP = "keep"


KEEP = Keep.KEEP
# What stands for an operation's results: one value, several or none. Or else the operation stays.
Expansion: TypeAlias = Value | Sequence[Value] | Keep | None


class Expander(dialect.Visitor[Expansion]):
    """While an operation is visited, `builder` stands in its place. What that builds is visited next."""

    def __init__(self, module: dialect.Module) -> None:
        self.module = module
        self.builder = dialect.Builder(Block())
        self._replacements: dict[Value, Value] = {}

    def run(self) -> None:
        blocks = [self.module.body]
        while blocks:
            block = blocks.pop()
            pending, block.operations = block.operations[::-1], []
            while pending:
                operation = pending.pop()
                if (simpler := self._expand(operation, block)) is not None:
                    pending += reversed(simpler)
                    continue
                block.append(operation)
                blocks += (inner for region in operation.regions for inner in reversed(region.blocks))
        if self._replacements:  # a use may come before its definition in the text
            dialect.replace_uses(self.module, {old: self._latest(old) for old in self._replacements})

    def _expand(self, operation: Operation, block: Block) -> list[Operation] | None:
        operation.parent, operation.operands = block, list(map(self._latest, operation.operands))
        built = self.builder.block = Block()
        results = self.visit(operation)
        if results is KEEP:
            return None
        listed = [results] if isinstance(results, Value) else results or ()
        self._replacements.update(zip(operation.results, listed, strict=True))
        return built.operations

    def _latest(self, value: Value) -> Value:
        while value in self._replacements:
            value = self._replacements[value]
        return value

    def visit_operation(self, operation: Operation) -> Expansion:
        return KEEP

    def replace(self, old: Value, new: Value) -> None:
        self._replacements[old] = new

    def inline(self, block: Block, arguments: Sequence[Value]) -> list[Value]:
        """Moves the block's operations here, but for its terminator, whose operands it gives."""
        self._replacements.update(zip(block.arguments, arguments, strict=True))
        for operation in block.operations[:-1]:
            self.builder.block.append(operation)
        return block.terminator.operands

    def index(self, number: Mixed) -> Value:
        return number if isinstance(number, Value) else self.builder.index_constant(number)

    def compute(self, name: str, *operands: Mixed) -> Value:
        """An `arith` operation on indices."""
        return self.builder.value(f"arith.{name}", *map(self.index, operands))

    def sizes(self, shaped: Value) -> list[Value]:
        """Of a tensor or a memref."""
        if not isinstance(shaped.type, RankedType):
            raise UnsupportedError("a lowering of this operation without a rank", shaped.type.text)
        ask = f"{shaped.type.keyword}.dim"
        return [
            self.builder.value(ask, shaped, self.index(dimension)) if size is None else self.index(size)
            for dimension, size in enumerate(ranked(shaped).shape)
        ]

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer, self.builder = self.builder, self.builder.at(block)
        yield
        self.builder = outer

    @contextmanager
    def loops(self, sizes: Sequence[Mixed]) -> Iterator[list[Value]]:
        """A nest that carries nothing. It gives the counters."""
        bounds, zero, one = list(map(self.index, sizes)), self.index(0), self.index(1)
        bodies = [self.builder.block]
        for bound in bounds:
            bodies.append(self.builder.at(bodies[-1]).for_(zero, bound, one).regions[0].entry)
        with self.inside(bodies[-1]):
            yield [body.arguments[0] for body in bodies[1:]]
        for body in bodies[1:]:
            self.builder.at(body).op("scf.yield")
