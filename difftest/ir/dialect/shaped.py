"""Tensors and memrefs: their types, and their values at run time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from difftest.ir.dialect.attributes import Attribute
from difftest.ir.dialect.types import Fill, ShapedType, Type
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.stops import Exhausted

Size = int | None  # None is `?`, which is known only at run time
MOST_ELEMENTS = 1 << 22  # of a tensor


class Tensor(NamedTuple):
    """The value of a tensor. An element that was never set is poison."""

    sizes: tuple[int, ...]
    elements: Sequence[Any]  # in row-major order, and never changed


class Buffer(NamedTuple):
    """The value of a memref. Its offset and strides count elements, and may be negative."""

    base: Pointer
    offset: int
    sizes: tuple[int, ...]
    strides: tuple[int, ...]

    @classmethod
    def dense(cls, base: Pointer, sizes: tuple[int, ...]) -> "Buffer":
        return cls(base, 0, sizes, row_major_strides(sizes))


def row_major_strides(sizes: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(sizes[dimension + 1 :]) for dimension in range(len(sizes)))


def product(sizes: Sequence[Size]) -> Size:
    fixed = [size for size in sizes if size is not None]
    return math.prod(fixed) if len(fixed) == len(sizes) else None


def total(sizes: Sequence[Size]) -> Size:
    fixed = [size for size in sizes if size is not None]
    return sum(fixed) if len(fixed) == len(sizes) else None


def may_equal(one: Sequence[Size], other: Sequence[Size]) -> bool:
    """Whether the two can be the same at run time."""
    return len(one) == len(other) and all(
        mine is None or theirs is None or mine == theirs for mine, theirs in zip(one, other, strict=True)
    )


def spell_size(size: Size) -> str:
    return "?" if size is None else str(size)


@dataclass(frozen=True)
class Strided(Attribute):
    """The element at some indices lies at the offset plus each index times its stride."""

    strides: tuple[Size, ...]
    offset: Size = 0
    spelling: str = ""  # if it was given as an affine map, which to MLIR makes another type

    def __str__(self) -> str:
        offset = "" if self.offset == 0 else f", offset: {spell_size(self.offset)}"
        return self.spelling or f"strided<[{', '.join(map(spell_size, self.strides))}]{offset}>"


class AnyTensorType(ShapedType):
    keyword = "tensor"
    features = ("tensor",)

    @cached_property
    def is_modelled(self) -> bool:
        return self.element.is_modelled and bool(self.element.machine_shape.bits)


@dataclass(frozen=True, eq=False, repr=False)
class TensorType(AnyTensorType):
    """A ranked tensor. One with an encoding is a ContainerType."""

    shape: tuple[Size, ...]
    element: Type

    def filled(self, fill: Fill) -> Any:
        count = product(self.shape)
        if count is None:  # it has no sizes either, so any use is undefined
            return super().filled(fill)
        if count > MOST_ELEMENTS:
            raise Exhausted("memory")
        return Tensor(tuple(size or 0 for size in self.shape), (self.element.filled(fill),) * count)


@dataclass(frozen=True, eq=False, repr=False)
class UnrankedTensorType(AnyTensorType):
    element: Type
    shape = ("*",)


class AnyMemRefType(ShapedType):
    keyword = "memref"
    space: str  # as written. All spaces are one memory


@dataclass(frozen=True, eq=False, repr=False)
class MemRefType(AnyMemRefType):
    """A ranked buffer, by default in row-major order. One that is not strided is a ContainerType."""

    shape: tuple[Size, ...]
    element: Type
    given_layout: Strided | None = None
    space: str = ""

    @property
    def features(self) -> tuple[str, ...]:
        return ("memref", "memref-views") if self.given_layout or self.space else ("memref",)

    @cached_property
    def strided(self) -> Strided:
        """Its layout, or that which row-major order implies."""
        shape = [size or None for size in self.shape]
        return self.given_layout or Strided(tuple(product(shape[at + 1 :]) for at in range(len(shape))))

    def spell(self, suffix: str = "") -> str:
        return super().spell("".join(f", {part}" for part in (self.given_layout, self.space) if part))


@dataclass(frozen=True, eq=False, repr=False)
class UnrankedMemRefType(AnyMemRefType):
    element: Type
    space: str = ""
    shape = ("*",)
    features = ("memref", "memref-views")

    def spell(self, suffix: str = "") -> str:
        return super().spell(f", {self.space}" if self.space else "")


RankedType = TensorType | MemRefType
