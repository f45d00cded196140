"""Reading and writing the elements of a tensor or of a memref, in one way for both."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.shaped import MOST_ELEMENTS, AnyTensorType, Buffer, Tensor, row_major_strides
from difftest.ir.dialect.types import Type, element_of, width_of
from difftest.ir.machine.stops import Exhausted, Undefined, Undetermined
from difftest.ir.machine.values import Undef, maybe_poison, poison
from difftest.ir.numerics.integers import signed

_COPIED_PER_STEP = 64


def spend(instance: Instance, count: int) -> None:
    """Charges for work on so many elements, before it is done."""
    instance.fuel -= count
    if instance.fuel < 0:
        raise Exhausted("fuel")


def count_elements(instance: Instance, sizes: Sequence[int]) -> int:
    """Of a tensor that is about to be made."""
    if any(size < 0 for size in sizes):
        raise Undefined("tensor of a negative size")
    count = math.prod(sizes)
    if count > MOST_ELEMENTS:
        raise Exhausted("memory")
    spend(instance, count // _COPIED_PER_STEP)
    return count


def indices_of(instance: Instance, values: Iterable[Any], use: str = "indexing by") -> tuple[int, ...]:
    """Values of type index, as signed numbers."""
    decide, width = instance.memory.decide, instance.memory.target.index_bits
    return tuple([signed(value if type(value) is int else decide(value, use), width) for value in values])


def buffer_of(memref: object) -> Buffer:
    if type(memref) is not Buffer:
        raise Undefined("use of a poison memref")
    return memref


def tensor_of(tensor: object) -> Tensor:
    if type(tensor) is not Tensor:
        raise Undefined("use of a poison tensor")
    return tensor


def positions_of(offset: int, sizes: Sequence[int], strides: Sequence[int]) -> list[int]:
    """Of every element, in row-major order."""
    positions = [offset] * (0 not in sizes)
    for size, stride in zip(sizes, strides, strict=True):
        positions = [start + index * stride for start in positions for index in range(size)]
    return positions


@dataclass(slots=True)
class View:
    """`read` and `write` take a position: the offset plus each index times its stride."""

    offset: int
    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    read: Callable[[int], Any]
    write: Callable[[int, Any], None]
    cells: Sequence[Any] = ()  # all of a tensor's elements

    def position(self, indices: Sequence[int]) -> int:
        position = self.offset
        for index, size, stride in zip(indices, self.sizes, self.strides, strict=True):
            if not 0 <= index < size:
                raise Undefined("index out of bounds")
            position += index * stride
        return position

    def get(self, indices: Sequence[int]) -> Any:
        return self.read(self.position(indices))

    def set(self, indices: Sequence[int], element: Any) -> None:
        self.write(self.position(indices), element)

    def slice(self, offsets: Sequence[int], sizes: Sequence[int], steps: Sequence[int]) -> "View":
        """It has the same rank, and shares its elements with this one."""
        offset, strides = sliced_layout(self, offsets, sizes, steps)
        return replace(self, offset=offset, sizes=tuple(sizes), strides=strides)

    def positions(self) -> list[int]:
        return positions_of(self.offset, self.sizes, self.strides)

    def elements(self) -> list[Any]:
        return list(map(self.read, self.positions()))

    def assign(self, elements: Iterable[Any]) -> None:
        for position, element in zip(self.positions(), elements, strict=True):
            self.write(position, element)

    def tensor(self) -> Tensor:
        """What a view of a whole tensor holds now. Nothing may be written after this."""
        return Tensor(self.sizes, self.cells)


def check_running_on(whole: View | Buffer, start: Sequence[int], count: int, instance: Instance) -> None:
    """For a vector that starts in bounds and passes the end of its row.

    MLIR leaves that to the target, and makes such accesses itself as it folds a `collapse_shape`.
    """
    room = dense_stride = 1
    for index, size, stride in reversed([*zip(start, whole.sizes, whole.strides, strict=True)]):
        if size > 1 and stride != dense_stride:
            break
        room, dense_stride = room + (size - 1 - index) * dense_stride, dense_stride * size
    if count > room:
        raise Undefined("index out of bounds")
    if not instance.memory.concrete:
        raise Undetermined("a vector that runs on into the next row")


def sliced_layout(
    whole: View | Buffer, offsets: Sequence[int], sizes: Sequence[int], steps: Sequence[int]
) -> tuple[int, tuple[int, ...]]:
    """The offset and the strides of a slice. An empty one may start just past the end."""
    for start, size, step, bound in zip(offsets, sizes, steps, whole.sizes, strict=True):
        last = start + (size - 1) * step
        if not (0 <= start < bound and 0 <= last < bound if size > 0 else size == 0 <= start <= bound):
            raise Undefined("slice out of bounds")
    offset = whole.offset + sum(start * stride for start, stride in zip(offsets, whole.strides, strict=True))
    return offset, tuple(step * stride for step, stride in zip(steps, whole.strides, strict=True))


def poison_if_unset(value: Any, width: int) -> Any:
    """MLIR's mem2reg makes it so."""
    if type(value) is tuple:
        return tuple(poison_if_unset(lane, width) for lane in value)
    return poison(width) if type(value) is Undef else value


def unspecified(element: Type) -> Any:
    """An element of which nothing is known, not even whether it is poison."""
    shape = element.machine_shape
    lane = maybe_poison(0, shape.lane_bits)
    return (lane,) * shape.lanes if shape.lanes else lane


def viewing(type_: Type, instance: Instance, *, to_write: bool = False) -> Callable[[Any], View]:
    """Opens values of a tensor or memref type. A tensor that is opened `to_write` is copied first."""
    if isinstance(type_, AnyTensorType):
        return lambda value: _tensor_view(tensor_of(value), instance, to_write)
    element, memory = element_of(type_), instance.memory
    load, store, size = element.loader(memory), element.storer(memory), element.layout.stride
    width = width_of(element)

    def open_buffer(value: Any) -> View:
        base, offset, sizes, strides = buffer_of(value)

        def read(position: int) -> Any:
            loaded = load(base.moved(position * size))
            return loaded if type(loaded) is int else poison_if_unset(loaded, width)

        return View(offset, sizes, strides, read, lambda at, stored: store(base.moved(at * size), stored))

    return open_buffer


def _tensor_view(tensor: Tensor, instance: Instance, to_write: bool) -> View:
    sizes, cells = tensor
    write: Callable[[int, Any], None] = _never_written
    if to_write:
        spend(instance, len(cells) // _COPIED_PER_STEP)
        cells = list(cells)
        write = cells.__setitem__
    return View(0, sizes, row_major_strides(sizes), cells.__getitem__, write, cells)


def _never_written(position: int, element: Any) -> None:
    raise AssertionError("the tensor was not opened to write")
