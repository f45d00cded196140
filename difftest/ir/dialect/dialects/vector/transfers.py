"""Transfers between a vector and a part of a memref or a tensor, which may be transposed or overhang."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from difftest.ir.dialect.affine_maps import ZERO, AffineMap
from difftest.ir.dialect.constraints import ANY, TENSOR, TENSOR_OR_MEMREF, VECTOR
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.common import as_vector, needing, require_modelled, require_types
from difftest.ir.dialect.dialects.regions import parse_indices
from difftest.ir.dialect.dialects.slices import ranked
from difftest.ir.dialect.dialects.vector.accesses import set_lanes
from difftest.ir.dialect.dialects.vector.shared import IN_ANY_RANK, Maskable, Masking, coordinates, shape_of
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.views import View, indices_of, positions_of, spend, viewing
from difftest.ir.dialect.properties import IntegerProperty, ListProperty, MapProperty
from difftest.ir.dialect.shaped import RankedType, row_major_strides
from difftest.ir.dialect.syntax.formats import Syntax
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.types import I1, INDEX, Type, VectorType, element_of
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undetermined
from difftest.model.errors import UnsupportedError

_READ = "vector.transfer_read"


class Transfer(NamedTuple):
    vector: Value  # that is read or written
    base: Value
    indices: list[Value]
    padding: list[Value]  # one for a read
    mask: list[Value]  # one or none

    @classmethod
    def of(cls, operation: Operation) -> "Transfer":
        is_read = operation.name == _READ
        vector, base, *rest = [*operation.results[:is_read], *operation.operands]
        rank = len(getattr(base.type, "shape", ()))
        return cls(vector, base, rest[:rank], rest[rank : rank + is_read], rest[rank + is_read :])


def _default_map(base: Type, vector: Type) -> AffineMap:
    """The vector lies along the last dimensions."""
    if not isinstance(base, RankedType):
        require_modelled(base)
    rank, element = len(getattr(base, "shape", ())), element_of(base)
    moved = len(as_vector(vector).shape) - len(element.shape if isinstance(element, VectorType) else ())
    if not rank and as_vector(vector).shape == (1,):
        return AffineMap(0, 0, (ZERO,))
    return AffineMap.projection(rank, range(max(rank - moved, 0), rank))


def _mask_dimensions(map_: AffineMap) -> list[int]:
    """The vector's dimensions that are not broadcast, in the order of the base's."""
    return [at for _, at in sorted((it, at) for at, it in enumerate(map_.positions) if it is not None)]


def mask_shape(map_: AffineMap, shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(shape[at : at + 1]) for at in _mask_dimensions(map_)) or (1,)


def _mask_shape(operation: Operation) -> tuple[int, ...]:
    return mask_shape(operation["permutation_map"], shape_of(Transfer.of(operation).vector))


class _TransferSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> None:
        is_read, properties = operation.name == _READ, operation.properties
        names, indices = parser.separated(parser.operand), parse_indices(parser, "[")
        later = parser.separated(parser.operand) if parser.accept(",") else []
        parser.attributes(operation)
        parser.expect(":")
        types = parser.types()
        require(len(types) == 2, "needs the types of the base and of the vector")
        base, vector = types if is_read else types[::-1]
        map_ = properties.setdefault("permutation_map", _default_map(base, vector))
        properties.setdefault("in_bounds", (0,) * len(map_.results))
        later_types = [
            *[element_of(base)] * is_read,
            VectorType(mask_shape(map_, as_vector(vector).shape), I1),
        ]
        operation.operands = parser.resolve(names, [base] if is_read else types)
        operation.operands += indices + parser.resolve(later, later_types[: len(later)])
        operation.set_results([vector] if is_read else [base] * TENSOR.accepts(base))

    def print(self, printer: Printer, operation: Operation) -> Printing:
        vector, base, indices, padding, mask = Transfer.of(operation)
        yield f" {printer.values([base] if padding else [vector, base])}[{printer.values(indices)}]"
        yield "".join(f", {printer.value(value)}" for value in padding + mask)
        is_default = {
            "permutation_map": operation["permutation_map"] == _default_map(base.type, vector.type),
            "in_bounds": not any(operation["in_bounds"]),
        }
        yield printer.attributes(operation, [name for name, is_so in is_default.items() if is_so])
        yield f" : {base.type}, {vector.type}" if padding else f" : {vector.type}, {base.type}"


def _verify(operation: Operation, symbols: Symbols) -> None:
    (vector, base, indices, padding, mask), map_ = Transfer.of(operation), operation["permutation_map"]
    rank, element, is_read = len(ranked(base).shape), element_of(base.type), operation.name == _READ
    require_types(indices + padding, [*[INDEX] * rank, *[element] * is_read], "the indices and the padding")
    require(map_.dims == rank and not map_.symbols, "the map needs a dimension for each of the base's")
    used = [position for position in map_.positions if position is not None]
    broadcast = map_.results.count(ZERO)
    require(len(set(used)) + broadcast == len(map_.results), "the map must pick different dimensions, or 0")
    require(is_read or not broadcast, "a write cannot broadcast")
    require(len(operation["in_bounds"]) == len(map_.results), "needs `in_bounds` for each result of the map")
    inner = element.shape if isinstance(element, VectorType) else ()
    require(
        len(map_.results) + len(inner) == len(shape_of(vector)), "the map needs a result for each dimension"
    )
    if element_of(element) is not element_of(vector.type) or shape_of(vector)[len(map_.results) :] != inner:
        raise UnsupportedError(f"{operation.name} that changes the elements' type", operation.place)
    require(types_of(mask) in ((), (VectorType(_mask_shape(operation), I1),)), "the mask has the wrong type")
    if not is_read:
        require_types(operation.results, [base.type] * TENSOR.accepts(base.type), "the results")


def _enabling(operation: Operation, instance: Instance) -> Callable[[Sequence[Any]], list[bool]]:
    """From a mask to whether each element of the vector is on."""
    map_, strides = operation["permutation_map"], row_major_strides(_mask_shape(operation))
    stride_of = dict(zip(_mask_dimensions(map_), strides, strict=False))
    shape = shape_of(Transfer.of(operation).vector)[: len(map_.results)]
    bits = positions_of(0, shape, [stride_of.get(at, 0) for at in range(len(shape))])
    return lambda mask: list(map(set(set_lanes(mask, instance)).__contains__, bits))


def _placing(operation: Operation, instance: Instance) -> Callable[..., list[int | None]]:
    """Where each element of the vector lies in the view. None if it is masked off, or overhangs the end."""
    dimensions, enabled = operation["permutation_map"].positions, _enabling(operation, instance)
    elements = coordinates(shape_of(Transfer.of(operation).vector)[: len(dimensions)])
    pairs = zip(dimensions, operation["in_bounds"], strict=True)
    may_overhang = [dimension for dimension, is_within in pairs if dimension is not None and not is_within]

    def place(view: View, indices: Sequence[Any], masks: Sequence[Sequence[Any]]) -> list[int | None]:
        spend(instance, len(elements))
        start, places = indices_of(instance, indices), list[int | None]()
        for steps, *are_on in zip(elements, *map(enabled, masks), strict=True):
            subscripts = list(start)
            for dimension, step in zip(dimensions, steps, strict=True):
                if dimension is not None:
                    subscripts[dimension] += step
            is_moved = all(are_on) and all(subscripts[at] < view.sizes[at] for at in may_overhang)
            places.append(view.position(subscripts) if is_moved else None)
            if not is_moved and not masks and _breaks_promise(view, subscripts, may_overhang):
                raise Undetermined("a transfer that starts out of bounds and moves nothing there")
        return places

    return place


def _breaks_promise(view: View, subscripts: Sequence[int], may_overhang: Sequence[int]) -> bool:
    pairs = enumerate(zip(subscripts, view.sizes, strict=True))
    return any(index < 0 or (index >= size and at not in may_overhang) for at, (index, size) in pairs)


def _reading(operation: Operation, instance: Instance) -> Function:
    _, base, indices, _, _ = Transfer.of(operation)
    open_, place, enabled = (
        viewing(base.type, instance),
        _placing(operation, instance),
        _enabling(operation, instance),
    )
    rank, holds_vectors = len(indices), isinstance(element_of(base.type), VectorType)

    def read(masking: Masking | None, value: Any, *operands: Any) -> tuple[Any, ...]:
        view, (padding, *masks) = open_(value), operands[rank:]
        places = place(view, operands[:rank], [*masks, masking.lanes] if masking else masks)
        elements = [padding if position is None else view.read(position) for position in places]
        if holds_vectors:
            return tuple(lane for element in elements for lane in element)
        if masking and masking.passthru:
            triples = zip(enabled(masking.lanes), elements, masking.passthru, strict=True)
            return tuple(element if is_on else other for is_on, element, other in triples)
        return tuple(elements)

    return read


def _writing(operation: Operation, instance: Instance) -> Function:
    _, base, indices, _, _ = Transfer.of(operation)
    open_, place = viewing(base.type, instance, to_write=True), _placing(operation, instance)
    rank, element = len(indices), element_of(base.type)
    length = element.count if isinstance(element, VectorType) else None

    def write(masking: Masking | None, lanes: tuple[Any, ...], value: Any, *operands: Any) -> Any:
        view, masks = open_(value), operands[rank:]
        for at, position in enumerate(
            place(view, operands[:rank], [*masks, masking.lanes] if masking else masks)
        ):
            if position is not None:
                view.write(position, lanes[at * length : (at + 1) * length] if length else lanes[at])
        return view.tensor() if operation.results else None

    return write


def _segments(operation: Operation) -> dict[str, Sequence[int]]:
    _, _, indices, _, mask = Transfer.of(operation)
    sizes = (1, len(indices), 1, len(mask)) if operation.name == _READ else (1, 1, len(indices), len(mask))
    return {"operandSegmentSizes": sizes}


_SHARED: dict[str, Any] = {
    "properties": [
        MapProperty("permutation_map"),
        ListProperty("in_bounds", IntegerProperty("in_bounds", I1)),
    ],
    "syntax": _TransferSyntax(),
    "verify": _verify,
    "segments": _segments,
}
OPERATIONS = needing(
    IN_ANY_RANK,
    OpDefinition(
        _READ,
        operands={"base": TENSOR_OR_MEMREF, "others": Variadic(ANY)},
        results={"vector": VECTOR},
        meaning=Maskable(_reading, _mask_shape, takes_passthru=True),
        **_SHARED,
    ),
    OpDefinition(
        "vector.transfer_write",
        operands={"vector": VECTOR, "base": TENSOR_OR_MEMREF, "others": Variadic(ANY)},
        results={"result": Variadic(TENSOR, most=1)},
        meaning=Maskable(_writing, _mask_shape),
        **_SHARED,
    ),
)
