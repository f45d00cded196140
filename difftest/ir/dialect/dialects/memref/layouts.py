"""Layouts: reading them, what each view makes of them, and holding a buffer to its type's."""

from collections.abc import Sequence

from difftest.ir.dialect.affine_maps import AffineExpr, AffineMap, Binary, Constant, Dim
from difftest.ir.dialect.attributes import Attribute, NumberAttr
from difftest.ir.dialect.core import Value
from difftest.ir.dialect.dialects.slices import Grouping, check_sizes, collapsed_shape
from difftest.ir.dialect.shaped import (
    Buffer,
    MemRefType,
    Size,
    Strided,
    UnrankedMemRefType,
    row_major_strides,
)
from difftest.ir.dialect.syntax.attribute_parser import AttributeParser
from difftest.ir.dialect.syntax.type_parser import TypeParser
from difftest.ir.dialect.types import I64, ContainerType, Type
from difftest.ir.machine.stops import Undefined


def memref_of(value: Value) -> MemRefType:
    assert isinstance(value.type, MemRefType)
    return value.type


def read_type(parser: TypeParser, keyword: str) -> Type:
    assert isinstance(parser, AttributeParser)
    start, (shape, element) = parser.position, parser.shape_and_element()
    attributes = parser.separated(parser.attribute) if parser.accept(",") else []
    parser.expect(">")
    layout = attributes[0] if attributes and isinstance(attributes[0], Strided | AffineMap) else None
    del attributes[: layout is not None]
    space = "".join(map(_spell_space, attributes))
    if shape == ("*",) and not layout and len(attributes) <= 1:
        return UnrankedMemRefType(element, space)
    sizes = tuple(size for size in shape if not isinstance(size, str))
    rank = len(layout.strides) if isinstance(layout, Strided) else layout.dims if layout else len(shape)
    if len(attributes) > 1 or sizes != shape or rank != len(shape):
        raise parser.error(
            "a memref has sizes, an element type, a layout of its rank and a memory space", start
        )
    if not isinstance(layout, AffineMap):
        return MemRefType(sizes, element, layout, space)
    if layout == AffineMap.identity(rank):
        return MemRefType(sizes, element, None, space)
    if strided := _as_strided(layout):
        return MemRefType(sizes, element, strided, space)
    return ContainerType(keyword, shape, element, f", {layout}{', ' * bool(space)}{space}")


def _spell_space(space: Attribute) -> str:
    if isinstance(space, NumberAttr) and (space.type is I64 or not space.bits):
        return str(space.bits or "")
    return str(space)


def _as_strided(layout: AffineMap) -> Strided | None:
    terms: list[Size] = [0] * (layout.dims + 1)  # the strides, and last the offset
    pending: list[tuple[AffineExpr, Size]] = [(result, 1) for result in layout.results]
    if len(pending) != 1:
        return None
    while pending:
        term, factor = pending.pop()
        if isinstance(term, Dim):
            terms[term.position] = plus(terms[term.position], factor)
        elif term.is_symbolic:
            terms[-1] = plus(terms[-1], times(factor, _number(term)))
        elif isinstance(term, Binary) and term.operator == "+":
            pending += (term.lhs, factor), (term.rhs, factor)
        elif isinstance(term, Binary) and term.operator == "*":
            scale, scaled = (term.lhs, term.rhs) if term.lhs.is_symbolic else (term.rhs, term.lhs)
            pending.append((scaled, times(factor, _number(scale))))
        else:
            return None
    return Strided(tuple(terms[:-1]), terms[-1], str(layout))


def _number(term: AffineExpr) -> Size:
    return term.value if isinstance(term, Constant) else None


def plus(one: Size, other: Size) -> Size:
    return None if one is None or other is None else one + other


def times(one: Size, other: Size) -> Size:
    return 0 if 0 in (one, other) else None if one is None or other is None else one * other


def subview_type(
    whole: MemRefType,
    offsets: Sequence[Size],
    sizes: Sequence[Size],
    steps: Sequence[Size],
    kept: Sequence[int],
) -> MemRefType:
    strides, offset = whole.strided.strides, whole.strided.offset
    for start, stride in zip(offsets, strides, strict=True):
        offset = plus(offset, times(start, stride))
    layout = Strided(tuple(times(strides[at], steps[at]) for at in kept), offset)
    return MemRefType(tuple(sizes[at] for at in kept), whole.element, layout, whole.space)


def transposed_type(source: MemRefType, order: Sequence[int]) -> MemRefType:
    layout = Strided(tuple(source.strided.strides[at] for at in order), source.strided.offset)
    return MemRefType(tuple(source.shape[at] for at in order), source.element, layout, source.space)


def _is_identity(type_: MemRefType) -> bool:
    return type_.given_layout in (None, Strided((1,)))


def expanded_type(source: MemRefType, shape: tuple[Size, ...], grouping: Grouping) -> MemRefType:
    strides: list[Size] = [1] * len(shape)
    for group, stride in zip(grouping, source.strided.strides, strict=True):
        for dimension in reversed(group):
            strides[dimension], stride = stride, times(stride, shape[dimension])
    layout = None if _is_identity(source) else Strided(tuple(strides), source.strided.offset)
    return MemRefType(shape, source.element, layout, source.space)


def collapsed_type(source: MemRefType, grouping: Grouping) -> MemRefType:
    """A group has the stride of its last dimension that is not of size 1, if the type tells which that is."""
    strides = []
    for group in grouping:
        last = next((at for at in reversed(group) if source.shape[at] != 1), group[0])
        strides.append(
            None if source.shape[last] is None and last != group[0] else source.strided.strides[last]
        )
    layout = None if _is_identity(source) else Strided(tuple(strides), source.strided.offset)
    return MemRefType(collapsed_shape(source.shape, grouping), source.element, layout, source.space)


def conformed(buffer: Buffer, type_: Type) -> Buffer:
    """The buffer as a value of this type. A stride that locates no element need not be the type's."""
    check_sizes(buffer.sizes, type_)
    if not isinstance(type_, MemRefType):
        return buffer
    base, offset, sizes, strides = buffer
    layout = type_.given_layout or Strided(row_major_strides(sizes))
    wanted = tuple(mine if its is None else its for mine, its in zip(strides, layout.strides, strict=True))
    start = offset if layout.offset is None else layout.offset
    differs = any(size > 1 and one != other for size, one, other in zip(sizes, strides, wanted, strict=True))
    if (differs or start != offset) and all(sizes):
        raise Undefined("a layout that differs from its type's")
    return Buffer(base, start, sizes, wanted)


def laid_out(type_: Type, sizes: tuple[int, ...]) -> tuple[int, tuple[int, ...], int]:
    """An offset and strides for a new buffer, as compact as its type allows; and the elements it spans."""
    layout = type_.given_layout if isinstance(type_, MemRefType) else None
    given = layout.strides if layout else (None,) * len(sizes)
    steps = [(stride, max(size - 1, 0)) for stride, size in zip(given, sizes, strict=True) if stride]
    below = -sum(stride * count for stride, count in steps if stride < 0)
    span, strides = 1 + sum(abs(stride) * count for stride, count in steps), list[int]()
    for stride, size in zip(given[::-1], sizes[::-1], strict=True):
        strides.insert(0, span if stride is None else stride)
        span *= size if stride is None else 1
    offset = below if not layout or layout.offset is None else layout.offset
    return offset, tuple(strides), max(offset - below + span, 0) * all(sizes)
