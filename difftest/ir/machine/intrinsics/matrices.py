"""The intrinsics on matrices, which are vectors that hold one column after another."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from difftest.ir.machine.integers import NO_FLAGS
from difftest.ir.machine.intrinsics.rows import rows
from difftest.ir.machine.pointers import Scalar, advance
from difftest.ir.machine.process import Process
from difftest.ir.machine.sites import Effect, Function, Site, reading_operands, scalar_operation
from difftest.ir.machine.stops import Undefined
from difftest.model.errors import UnsupportedError
from difftest.model.values import Shape, Value


def _require_lanes(shape: Shape, count: int) -> None:
    if shape.lanes != count:
        raise UnsupportedError("a matrix whose dimensions do not fit its vector")


def _transpose(site: Site) -> Function:
    height, width = site.literals
    _require_lanes(site.result, height * width)
    return lambda matrix: tuple(lane for row in range(height) for lane in matrix[row::height])


def _multiply(site: Site) -> Function:
    """The order of each sum is not specified."""
    (height, inner, width), lane = site.literals, site.result.lane
    for shape, count in zip(
        (*site.operands, site.result), (height * inner, inner * width, height * width), strict=True
    ):
        _require_lanes(shape, count)
    flags = site.flags | {"reassoc"} if lane.is_float and not site.concrete else site.flags
    add, multiply = (scalar_operation("f" * lane.is_float + name, lane, flags) for name in ("add", "mul"))
    multiply = reading_operands(multiply, (lane, lane))
    return lambda left, right: tuple(
        reduce(add, map(multiply, left[row::height], right[column * inner : (column + 1) * inner]))
        for column in range(width)
        for row in range(height)
    )


def _places(process: Process[Any], site: Site, matrix: Shape, start: Scalar, stride: Value) -> list[Scalar]:
    is_volatile, height, width = site.literals
    _require_lanes(matrix, height * width)
    if is_volatile or matrix.lane_bits < 8 or matrix.lane_bits.bit_count() > 1:
        raise UnsupportedError("a volatile matrix, or one with padding")
    step = process.memory.decide(stride, "matrix with a stride of")
    if step < height:
        raise Undefined("matrix whose columns overlap")
    indices = (column * step + row for column in range(width) for row in range(height))
    return [advance(start, index, 128, matrix.lane_bits // 8, NO_FLAGS) for index in indices]


@Effect
def _load(process: Process[Any], site: Site, start: Scalar, stride: Value) -> tuple[Scalar, ...]:
    return tuple(
        map(process.memory.loader(site.result.lane), _places(process, site, site.result, start, stride))
    )


@Effect
def _store(process: Process[Any], site: Site, matrix: Sequence[Scalar], start: Scalar, stride: Value) -> None:
    for place, lane in zip(_places(process, site, site.operands[0], start, stride), matrix, strict=True):
        process.memory.store(place, lane, site.width)


# fmt: off
ROWS = [
    *rows("matrix.transpose", "unlowered_intrinsics", "T i32!rows i32!columns -> T", "vector", _transpose),
    *rows("matrix.multiply", "unlowered_intrinsics", "U V i32!rows i32!inner i32!columns -> T",
          "vector, vector, vector", _multiply, related=lambda t, u, v: t.lane == u.lane == v.lane),
    *rows("matrix.column.major.load", "unlowered_intrinsics",
          "ptr U i1!is_volatile i32!rows i32!columns -> T", "vector, scalar int", _load),
    *rows("matrix.column.major.store", "unlowered_intrinsics",
          "T ptr U i1!is_volatile i32!rows i32!columns -> void", "vector, scalar int", _store),
]
# fmt: on
