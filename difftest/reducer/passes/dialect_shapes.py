"""Reduction of the sizes of vectors, tensors and memrefs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from difftest.ir.dialect import DenseAttr, Type, VectorType, walk, width_of
from difftest.ir.dialect.affine_maps import AffineMap, Constant
from difftest.ir.dialect.interpreter.views import positions_of
from difftest.ir.dialect.shaped import RankedType, row_major_strides
from difftest.ir.dialect.ssa.editor import DialectEditor
from difftest.ir.dialect.ssa.view import DialectView
from difftest.ir.numerics import lanes
from difftest.model.arrays import Array
from difftest.reducer.driver import Stride
from difftest.reducer.passes.ssa.proposals import Edit, proposes

_SIZES = ("sizes", "static_sizes", "static_output_shape", "mask_dim_sizes")
_UPPER_BOUNDS = ("upperBoundMap", "upperBoundsMap")


def _sizes_of(type_: Type) -> tuple[int | None, ...]:
    return type_.shape if isinstance(type_, VectorType | RankedType) else ()


@dataclass(frozen=True)
class _Shrinking:
    old: int
    new: int

    def size(self, size: int | None) -> int | None:
        return self.new if size == self.old else size

    def type(self, type_: Type) -> Type:
        shape: Any = tuple(map(self.size, _sizes_of(type_)))
        return replace(type_, shape=shape) if isinstance(type_, VectorType | RankedType) else type_

    def elements(self, type_: Type, elements: Sequence[int]) -> tuple[int, ...]:
        """Those that keep their coordinates."""
        old, new = ([size or 0 for size in _sizes_of(it)] for it in (type_, self.type(type_)))
        return tuple(elements[at] for at in positions_of(0, new, row_major_strides(old)))

    def bits(self, type_: Type, bits: int) -> int:
        assert isinstance(type_, VectorType)
        return lanes.join(
            self.elements(type_, lanes.split(bits, width_of(type_), type_.count)), width_of(type_)
        )

    def array(self, array: Array) -> Array:
        sizes = tuple(self.new if size == self.old else size for size in array.sizes)
        kept = positions_of(0, sizes, row_major_strides(array.sizes))
        return array._replace(sizes=sizes, elements=[array.elements[at] for at in kept])

    def property(self, name: str, value: Any) -> Any:
        if (
            isinstance(value, DenseAttr)
            and isinstance(value.type, RankedType)
            and not name.endswith("Groups")
        ):
            elements = (
                value.elements if len(value.elements) == 1 else self.elements(value.type, value.elements)
            )
            return DenseAttr(elements, replace(value.type, shape=tuple(map(self.size, value.type.shape))))
        if name in _UPPER_BOUNDS and isinstance(value, AffineMap):
            return replace(
                value,
                results=tuple(Constant(self.new) if it == Constant(self.old) else it for it in value.results),
            )
        if name in _SIZES and isinstance(value, tuple):
            return tuple(map(self.size, value))
        return self.type(value) if isinstance(value, Type) else value


def _shrink(shrinking: _Shrinking, editor: DialectEditor) -> None:
    editor.change_arrays(shrinking.array)
    editor.retype(shrinking.type, shrinking.bits)
    for operation in walk(editor.module):
        if operation.definition.is_known:
            operation.properties = {
                name: shrinking.property(name, it) for name, it in operation.properties.items()
            }


@proposes(Stride.SINGLE)
def shrink_sizes(view: DialectView) -> Iterator[Edit]:
    """Everywhere at once, one size becomes a smaller one."""
    sizes = {size for value in view.values for size in _sizes_of(value.type) if size}
    for old in sorted(sizes, reverse=True):
        smaller = dict.fromkeys(size for size in (1, 2, old // 2, old - 1) if 0 < size < old)
        yield from (partial(_shrink, _Shrinking(old, new)) for new in smaller)
