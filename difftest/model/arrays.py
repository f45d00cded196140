"""Tensors and buffers at a call's boundary.

An argument is one number, as every argument is: an Array, packed. A result is several values, so that each
element can be open by itself: the rank, the sizes, and the elements in row-major order.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, Self

from difftest.model.values import Kind, Shape, Signature, Value, witness

MOST_ELEMENTS = 1 << 20  # of an argument, and of the memory that it spans
_WORD_BYTES = 8


@dataclass(frozen=True)
class ArrayForm:
    """What a parameter or a result takes. Two compare equal if bufferization may turn one into the other."""

    element: Shape
    sizes: tuple[int | None, ...] | None = field(compare=False)  # None for any rank, or for any size
    is_buffer: bool = field(default=False, compare=False)
    # As a layout gives them. Without one, the elements lie in row-major order.
    strides: tuple[int | None, ...] | None = field(default=None, compare=False)
    may_alias: bool = field(default=False, compare=False)  # whether made-up inputs may share its memory

    def takes(self, sizes: Sequence[int]) -> bool:
        if self.sizes is None:
            return True
        pairs = zip(sizes, self.sizes, strict=False)
        return len(sizes) == len(self.sizes) and all(fixed in (None, size) for size, fixed in pairs)

    def is_kept_by(self, other: "ArrayForm") -> bool:
        """Whether the other, which may say more, takes the same arrays in the same way."""

        def refines(ours: Sequence[int | None], theirs: Sequence[int | None]) -> bool:
            pairs = zip(ours, theirs, strict=False)
            return len(ours) == len(theirs) and all(mine in (None, its) for mine, its in pairs)

        if self.sizes is not None and (other.sizes is None or not refines(self.sizes, other.sizes)):
            return False
        return not self.strides or refines(self.strides, other.strides or [None] * len(self.strides))


class ArrayShape(Shape):
    form: ArrayForm

    def __new__(cls, form: ArrayForm) -> Self:
        shape = super().__new__(cls, Kind.ARRAY, form.element.bits)
        shape.form = form
        return shape

    def __getnewargs__(self) -> tuple[ArrayForm]:
        return (self.form,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ArrayShape) and self.form == other.form

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.form)


class Placement(NamedTuple):
    """Where a buffer lies in a block of memory that other arguments may name too. It counts elements."""

    block: int
    start: int
    strides: tuple[int, ...]


class Array(NamedTuple):
    sizes: tuple[int, ...]
    elements: Sequence[int]
    is_buffer: bool = False  # then what it holds after the call is a result too
    placement: Placement | None = None

    def packed(self, element: Shape) -> int:
        place = self.placement
        header = [self.is_buffer + 2 * bool(place), len(self.sizes), *self.sizes]
        header += [place.block, place.start, *place.strides] if place else []
        words = (word.to_bytes(_WORD_BYTES, "little", signed=True) for word in header)
        unit = (element.bits + 7) // 8
        return int.from_bytes(
            b"".join([*words, *(it.to_bytes(unit, "little") for it in self.elements)]), "little"
        )

    @classmethod
    def unpacked(cls, number: int, element: Shape) -> "Array":
        data, position = number.to_bytes((number.bit_length() + 7) // 8, "little"), 0

        def take(count: int, size: int = _WORD_BYTES, *, signed: bool = True) -> tuple[int, ...]:
            nonlocal position
            starts = range(position, position := position + count * size, size)
            parts = (data[at : at + size].ljust(size, b"\0") for at in starts)
            return tuple(int.from_bytes(part, "little", signed=signed) for part in parts)

        flags, rank = take(2)
        sizes, place = take(rank), take(2 + rank) if flags & 2 else ()
        elements = take(math.prod(sizes), (element.bits + 7) // 8, signed=False)
        return cls(
            sizes, elements, bool(flags & 1), Placement(place[0], place[1], place[2:]) if place else None
        )


def takes_arrays(signature: Signature) -> bool:
    return any(shape.kind is Kind.ARRAY for shape in signature.params)


def has_arrays(signature: Signature) -> bool:
    return any(shape.kind is Kind.ARRAY for shape in (*signature.params, *signature.results))


def keeps_arrays(before: Signature, after: Signature | None) -> bool:
    """Whether a transform has left a function's arrays to be passed as they were."""
    if after is None or before != after:
        return False
    pairs = zip((*before.params, *before.results), (*after.params, *after.results), strict=True)
    return all(
        old.form.is_kept_by(new.form)
        for old, new in pairs
        if isinstance(old, ArrayShape) and isinstance(new, ArrayShape)
    )


def arrays_fit(args: Sequence[int], signature: Signature) -> bool:
    pairs = zip(args, signature.params, strict=False)
    forms = ((number, shape.form) for number, shape in pairs if isinstance(shape, ArrayShape))
    return all(form.takes(Array.unpacked(number, form.element).sizes) for number, form in forms)


def buffers_among(args: Sequence[int], signature: Signature) -> list[int]:
    """The positions of the arguments that follow a call's results. The call decides, so that a function is
    still compared once its tensors have become buffers, which it is free to overwrite."""
    pairs = enumerate(zip(args, signature.params, strict=False))
    return [at for at, (number, shape) in pairs if shape.kind is Kind.ARRAY and number & 1]


def result_shapes(args: Sequence[int], signature: Signature) -> tuple[Shape, ...]:
    return (*signature.results, *(signature.params[at] for at in buffers_among(args, signature)))


def take_array(values: Iterator[Value]) -> tuple[tuple[int, ...], list[Value]]:
    """The sizes and the elements of the result that comes next. They are too few if the values are."""
    sizes = tuple(map(witness, islice(values, min(witness(next(values, 0)), MOST_ELEMENTS))))
    return sizes, list(islice(values, min(math.prod(sizes), 1 << 62)))
