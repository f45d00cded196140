"""Operations that make another view of the same memory, or ask about one."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from difftest.ir.dialect.constraints import ANY, ANY_MEMREF, MEMREF
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Like, Meaning, OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.arith import cast
from difftest.ir.dialect.dialects.common import check_alignment, require_types
from difftest.ir.dialect.dialects.memref.layouts import conformed, memref_of, subview_type, transposed_type
from difftest.ir.dialect.dialects.slices import (
    SLICE_OPERANDS,
    SLICE_PROPERTIES,
    Slice,
    check_dynamic_sizes,
    check_mixed,
    check_same_elements,
    check_slice,
    collapsed_sizes,
    completed,
    dim_and_rank,
    expand_and_collapse,
    expanded_sizes,
    kept_by,
    known,
    mixed,
    reshape,
    reshaped_sizes,
    slice_format,
    slice_reader,
    verify_compatible,
)
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.views import buffer_of, indices_of, sliced_layout, viewing
from difftest.ir.dialect.properties import IntegerProperty, MapProperty
from difftest.ir.dialect.shaped import Buffer, MemRefType, Strided, may_equal
from difftest.ir.dialect.syntax.affine_parser import read_bare_map
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.traits import PURE
from difftest.ir.dialect.types import I8, I32, INDEX, element_of
from difftest.ir.machine.pointers import pointer_to_integer
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.numerics.integers import wrap

_FROM_TO = "attr-dict : type($source) to type($result)"


def _view(make: Callable[[Operation, Instance], Callable[..., Buffer]]) -> Meaning:
    """What `make` gives takes the source's Buffer and the other operands. A view of poison is poison."""

    def meaning(operation: Operation, instance: Instance) -> Function:
        view, type_ = make(operation, instance), operation.result.type
        return lambda source, *rest: (
            conformed(view(source, *rest), type_) if type(source) is Buffer else source
        )

    return meaning


CASTING = _view(lambda operation, instance: lambda buffer: buffer)


@_view
def _slicing(operation: Operation, instance: Instance) -> Callable[..., Buffer]:
    read, kept = slice_reader(operation, instance), kept_by(operation, operation.result)

    def subview(whole: Buffer, *dynamic: Any) -> Buffer:
        part = read(dynamic)
        offset, strides = sliced_layout(whole, *part)
        return Buffer(
            whole.base, offset, tuple(part.sizes[at] for at in kept), tuple(strides[at] for at in kept)
        )

    return subview


@_view
def _reinterpreting(operation: Operation, instance: Instance) -> Callable[..., Buffer]:
    read = slice_reader(operation, instance)

    def reinterpret(source: Buffer, *dynamic: Any) -> Buffer:
        (offset,), sizes, strides = read(dynamic)
        if any(size < 0 for size in sizes):
            raise Undefined("view of a negative size")
        return Buffer(source.base, offset, sizes, strides)

    return reinterpret


@_view
def _viewing_bytes(operation: Operation, instance: Instance) -> Callable[..., Buffer]:
    type_ = memref_of(operation.result)
    element = type_.element.layout

    def view(source: Buffer, *dynamic: Any) -> Buffer:
        shift, *given = indices_of(instance, dynamic)
        sizes = completed(type_.shape, iter(given))
        if min((shift, *sizes)) < 0 or shift + math.prod(sizes) * element.stride > source.sizes[0]:
            raise Undefined("view out of bounds")
        base = source.base.moved(shift)
        if base.offset % min(element.align, base.allocation.align):
            raise Undetermined("view that is not aligned for its elements")
        return Buffer.dense(base, sizes)

    return view


@_view
def _transposing(operation: Operation, instance: Instance) -> Callable[..., Buffer]:
    order = operation["permutation"].positions
    return lambda source: source._replace(
        sizes=tuple(source.sizes[at] for at in order), strides=tuple(source.strides[at] for at in order)
    )


@_view
def _expanding(operation: Operation, instance: Instance) -> Callable[..., Buffer]:
    def expand(source: Buffer, *dynamic: Any) -> Buffer:
        sizes = expanded_sizes(operation, source.sizes, indices_of(instance, dynamic, "reshape by"))
        strides = tuple(
            stride * math.prod(sizes[dimension + 1 : group[-1] + 1])
            for group, stride in zip(operation["reassociation"], source.strides, strict=True)
            for dimension in group
        )
        return source._replace(sizes=sizes, strides=strides or (1,) * len(sizes))

    return expand


@_view
def _collapsing(operation: Operation, instance: Instance) -> Callable[..., Buffer]:
    def stride_of(source: Buffer, group: tuple[int, ...]) -> int:
        spanning = [at for at in group if source.sizes[at] != 1] or [group[-1]]
        for outer, inner in pairwise(spanning):
            if source.strides[outer] != source.strides[inner] * source.sizes[inner] and all(source.sizes):
                raise Undefined("collapse of dimensions that are not contiguous")
        return source.strides[spanning[-1]]

    grouping = operation["reassociation"]
    return lambda source: source._replace(
        sizes=collapsed_sizes(source.sizes, grouping),
        strides=tuple(stride_of(source, group) for group in grouping),
    )


@_view
def _reshaping(operation: Operation, instance: Instance) -> Callable[..., Buffer]:
    open_shape = viewing(operation.operands[1].type, instance)

    def reshape_(source: Buffer, shape: Any) -> Buffer:
        conformed(source, MemRefType(source.sizes, I8))
        return Buffer.dense(source.base, reshaped_sizes(instance, source.sizes, open_shape(shape).elements()))

    return reshape_


@_view
def _assuming_alignment(operation: Operation, instance: Instance) -> Callable[..., Buffer]:
    alignment, stride = operation["alignment"], element_of(operation.result.type).layout.stride

    def assume(buffer: Buffer) -> Buffer:
        start = buffer.base.moved(buffer.offset * stride)
        if start.bits % alignment or (alignment > start.allocation.align and not instance.memory.concrete):
            raise Undefined("assumption of an alignment that need not hold")
        return buffer

    return assume


def _describing(operation: Operation, instance: Instance) -> Function:
    width = instance.memory.target.index_bits

    def describe(memref: object) -> tuple[Any, ...]:
        base, offset, sizes, strides = buffer_of(memref)
        return Buffer(base, 0, (), ()), *(wrap(number, width) for number in (offset, *sizes, *strides))

    return describe


def _verify_cast(operation: Operation, symbols: Symbols) -> None:
    verify_compatible(operation, symbols)
    source, result = operation.operands[0].type, operation.result.type
    if isinstance(source, MemRefType) and isinstance(result, MemRefType):
        _check_layouts(source, result)


def _check_layouts(one: MemRefType, other: MemRefType) -> None:
    spanning = [at for at, sizes in enumerate(zip(one.shape, other.shape, strict=True)) if 1 not in sizes]
    numbers = ([it.strided.offset, *(it.strided.strides[at] for at in spanning)] for it in (one, other))
    require(may_equal(*numbers), f"the layout must be compatible with {one.strided}")


def _verify_subview(operation: Operation, symbols: Symbols) -> None:
    whole, part = operation.operands[0], operation.result
    check_slice(operation, whole, part)
    offsets, sizes, steps = (known(mixed(operation, name)) for name in Slice._fields)
    expected = subview_type(memref_of(whole), offsets, sizes, steps, kept_by(operation, part))
    _check_layouts(expected, memref_of(part))


def _verify_reinterpretation(operation: Operation, symbols: Symbols) -> None:
    type_ = memref_of(operation.result)
    check_same_elements(operation)
    offsets = check_mixed(operation, "offsets", 1)
    sizes, strides = (check_mixed(operation, name, len(type_.shape)) for name in ("sizes", "strides"))
    said = type_.strided.offset, *type_.shape, *type_.strided.strides
    require(may_equal((*offsets, *sizes, *strides), said), "the numbers do not fit the result's type")


def _verify_view(operation: Operation, symbols: Symbols) -> None:
    source, result = memref_of(operation.operands[0]), memref_of(operation.result)
    require(source.element is I8 and len(source.shape) == 1, "the source must be a row of i8")
    require(source.strided == Strided((1,)) and not result.given_layout, "neither type can have a layout")
    check_dynamic_sizes(operation.operands[2:], operation.result)


def _verify_transpose(operation: Operation, symbols: Symbols) -> None:
    order, source = operation["permutation"], memref_of(operation.operands[0])
    is_permutation = order.is_projected_permutation and order.dims == len(order.results) == len(source.shape)
    require(is_permutation, "needs a permutation of the memref's dimensions")
    check_same_elements(operation)
    expected = transposed_type(source, order.positions)
    require(memref_of(operation.result).shape == expected.shape, "the result must have the permuted shape")
    _check_layouts(expected, memref_of(operation.result))


def _verify_metadata(operation: Operation, symbols: Symbols) -> None:
    source = memref_of(operation.operands[0])
    base = MemRefType((), source.element, None, source.space)
    require_types(operation.results, (base, *[INDEX] * (1 + 2 * len(source.shape))), "the results")


def _parse_permutation(parser: Parser, draft: Draft) -> bool:
    draft.operation.properties["permutation"] = read_bare_map(parser)
    return True


OPERATIONS = [
    cast("memref.cast", ANY_MEMREF, ANY_MEMREF, CASTING, _verify_cast, keeps_shape=False),
    cast("memref.memory_space_cast", ANY_MEMREF, ANY_MEMREF, CASTING, _verify_cast, keeps_shape=False),
    *dim_and_rank("memref", ANY_MEMREF),
]
VIEWS = [
    *expand_and_collapse("memref", MEMREF, _expanding, _collapsing),
    reshape("memref", ANY_MEMREF, MEMREF, _reshaping),
    OpDefinition(
        "memref.subview",
        operands={"source": MEMREF, **SLICE_OPERANDS},
        results={"result": MEMREF},
        properties=SLICE_PROPERTIES,
        traits=[PURE],
        syntax=slice_format(f"$source OFFSETS SIZES STRIDES {_FROM_TO}"),
        verify=_verify_subview,
        meaning=_slicing,
    ),
    OpDefinition(
        "memref.reinterpret_cast",
        operands={"source": ANY_MEMREF, **SLICE_OPERANDS},
        results={"result": MEMREF},
        properties=SLICE_PROPERTIES,
        traits=[PURE],
        syntax=slice_format(f"$source to offset : OFFSETS , sizes : SIZES , strides : STRIDES {_FROM_TO}"),
        verify=_verify_reinterpretation,
        meaning=_reinterpreting,
    ),
    OpDefinition(
        "memref.view",
        operands={"source": MEMREF, "byte_shift": INDEX, "sizes": Variadic(INDEX)},
        results={"result": MEMREF},
        traits=[PURE],
        syntax=Format(f"$source [ $byte_shift ] [ $sizes ] {_FROM_TO}"),
        verify=_verify_view,
        meaning=_viewing_bytes,
    ),
    OpDefinition(
        "memref.transpose",
        operands={"source": MEMREF},
        results={"result": MEMREF},
        properties=[MapProperty("permutation")],
        traits=[PURE],
        syntax=Format(
            f"$source order {_FROM_TO}",
            order=Directive(
                _parse_permutation,
                lambda _, op, groups: str(op["permutation"]).removeprefix("affine_map<")[:-1],
                shows=("permutation",),
            ),
        ),
        verify=_verify_transpose,
        meaning=_transposing,
    ),
    OpDefinition(
        "memref.assume_alignment",
        operands={"memref": ANY_MEMREF},
        results={"result": Like("memref")},
        properties=[IntegerProperty("alignment", I32)],
        traits=[PURE],
        syntax=Format("$memref , $alignment attr-dict : type($memref)"),
        verify=check_alignment,
        meaning=_assuming_alignment,
    ),
    OpDefinition(
        "memref.extract_strided_metadata",
        operands={"source": MEMREF},
        results={"results": Variadic(ANY)},
        traits=[PURE],
        syntax=Format("$source : type($source) -> type($results) attr-dict"),
        verify=_verify_metadata,
        meaning=_describing,
    ),
    OpDefinition(
        "memref.extract_aligned_pointer_as_index",
        operands={"source": ANY_MEMREF},
        results={"result": INDEX},
        traits=[PURE],
        syntax=Format("$source : type($source) -> type($result) attr-dict"),
        meaning=lambda op, instance: lambda memref: pointer_to_integer(buffer_of(memref).base),
    ),
]
