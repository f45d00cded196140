"""A memref's value taken apart, and put together again. types.py says how it is held."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from difftest.ir import dialect, llvm
from difftest.ir.dialect import MemRefType
from difftest.ir.llvm import PTR, Value
from difftest.lowerings.dialect_to_llvm.control import ControlLowering
from difftest.lowerings.dialect_to_llvm.types import INDEX, MOST_DIMENSIONS, fixed_numbers, lower_type
from difftest.model.errors import UnsupportedError


class Descriptor(NamedTuple):
    base: Value
    offset: Value
    sizes: Sequence[Value]
    strides: Sequence[Value]


def index(number: int) -> Value:
    return llvm.const(INDEX, number)


def _number(value: Value) -> int | None:
    return value.bits if isinstance(value, llvm.ScalarConstant) else None


class DescriptorLowering(ControlLowering):
    def plus(self, one: Value, other: Value) -> Value:
        first, second = _number(one), _number(other)
        if first is not None and second is not None:
            return index(first + second)
        return other if first == 0 else one if second == 0 else self.builder.add(one, other)

    def times(self, *factors: Value) -> Value:
        total = index(1)
        for factor in factors:
            first, second = _number(total), _number(factor)
            if first is not None and second is not None:
                total = index(first * second)
            elif second != 1:
                total = factor if first == 1 else self.builder.mul(total, factor)
        return total

    def dense(self, base: Value, sizes: Sequence[Value]) -> Descriptor:
        return Descriptor(base, index(0), sizes, [self.times(*sizes[at + 1 :]) for at in range(len(sizes))])

    def base(self, memref: dialect.Value) -> Value:
        value = self.values[memref]
        return value if value.type is PTR else self.builder.extractvalue(value, 0)

    def descriptor(self, memref: dialect.Value, rank: int = MOST_DIMENSIONS) -> Descriptor:
        """`rank` counts only if the type has none."""
        type, members = memref.type, count(1)
        offset, *numbers = (
            self.builder.extractvalue(self.values[memref], next(members)) if number is None else index(number)
            for number in fixed_numbers(type)
        )
        if not isinstance(type, MemRefType):
            return Descriptor(self.base(memref), offset, numbers[:rank], numbers[MOST_DIMENSIONS:][:rank])
        if not type.given_layout:
            return self.dense(self.base(memref), numbers)
        return Descriptor(self.base(memref), offset, numbers[: len(type.shape)], numbers[len(type.shape) :])

    def rank(self, memref: dialect.Value) -> Value:
        if isinstance(memref.type, MemRefType):
            return index(len(memref.type.shape))
        return self.builder.extractvalue(self.values[memref], len(fixed_numbers(memref.type)))

    def memref(self, type: dialect.Type, descriptor: Descriptor) -> Value:
        base, offset, sizes, strides = descriptor
        numbers = [offset, *sizes, *strides]
        if not isinstance(type, MemRefType):
            if len(sizes) > MOST_DIMENSIONS:
                raise UnsupportedError(f"an unranked memref of more than {MOST_DIMENSIONS} dimensions")
            unused = [index(0)] * (MOST_DIMENSIONS - len(sizes))
            numbers = [offset, *sizes, *unused, *strides, *unused, index(len(sizes))]
        held = [number for number, fixed in zip(numbers, fixed_numbers(type), strict=False) if fixed is None]
        return self.builder.aggregate(lower_type(type), [base, *held]) if held else base

    def position(self, descriptor: Descriptor, indices: Sequence[Value]) -> Value:
        position = descriptor.offset
        for at, stride in zip(indices, descriptor.strides, strict=True):
            position = self.plus(position, self.times(at, stride))
        return position
