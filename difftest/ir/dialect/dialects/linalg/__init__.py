"""Structured operations on tensors and buffers. Each runs as the `linalg.generic` that defines it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from difftest.ir.dialect.affine_maps import AffineMap
from difftest.ir.dialect.attributes import Attribute, StringAttr
from difftest.ir.dialect.constraints import ANY, TENSOR, TENSOR_OR_MEMREF
from difftest.ir.dialect.core import Block, Operation
from difftest.ir.dialect.declaration import Dialect, OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.common import for_modelled_types, needing
from difftest.ir.dialect.dialects.linalg import named
from difftest.ir.dialect.dialects.linalg.bodies import BINARY, UNARY, YIELDING, Formula, built, expression_of
from difftest.ir.dialect.dialects.linalg.running import running
from difftest.ir.dialect.dialects.linalg.structure import (
    PARALLEL,
    REDUCTION,
    Structure,
    StructuredDefinition,
    owner_of,
    shape_of,
    structure_of,
    verify_structure,
    with_implied_iterators,
)
from difftest.ir.dialect.dialects.linalg.syntax import DestinationSyntax, GenericSyntax, NamedSyntax
from difftest.ir.dialect.dialects.packing import pack_and_unpack
from difftest.ir.dialect.dialects.slices import RECENT
from difftest.ir.dialect.properties import (
    SEGMENTS,
    Choice,
    IntegerProperty,
    IntegersProperty,
    ListProperty,
    MapProperty,
    Property,
    StringProperty,
)
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.traits import PURE, SINGLE_BLOCK, STRUCTURED
from difftest.ir.dialect.types import INDEX
from difftest.model.errors import UnsupportedError


class _Iterator(Choice):
    """Is a string in the custom form."""

    def decode(self, attribute: Attribute) -> str:
        return attribute.text if isinstance(attribute, StringAttr) else super().decode(attribute)


class _Dropped(Property):
    """Is only MLIR's cache, which an edit would outdate."""

    def write(self, operation: Operation, value: Any) -> None:
        pass


class _UnlessIdentities(ListProperty):
    """Only the generic form needs those."""

    def read(self, operation: Operation) -> Sequence[AffineMap]:
        rank = len(shape_of(operation.operands[-1])) if operation.operands else 0
        return operation[self.name] or [AffineMap.identity(rank)] * len(operation.operands)

    def write(self, operation: Operation, value: Sequence[AffineMap]) -> None:
        if any(each != AffineMap.identity(each.dims) for each in value):
            super().write(operation, value)


_MAPS = ListProperty("indexing_maps", MapProperty("map"))
_OPTIONAL_MAPS = _UnlessIdentities("indexing_maps", MapProperty("map"), optional=True)
_CAST = Choice("cast", ("cast_signed", "cast_unsigned"), "linalg.type_fn", default="cast_signed")
_WINDOW = Property("strides", optional=True), Property("dilations", optional=True)
_KIND = Choice("kind", named.FUNCTIONS, "linalg.elementwise_kind")
_DIMENSIONS, _PERMUTATION = IntegersProperty("dimensions"), IntegersProperty("permutation")
_CACHE = _Dropped("linalg.memoized_indexing_maps", optional=True)

_structured = partial(
    StructuredDefinition,
    results={"results": Variadic(TENSOR)},
    traits=[SINGLE_BLOCK, STRUCTURED],
    regions=1,
    verify=verify_structure,
    control=running,
)
_GROUPS = {"inputs": Variadic(ANY), "outputs": Variadic(ANY)}


def _implying(formula: Formula, *, is_unsigned: bool = False) -> dict[str, Any]:
    """The `body` and the `verify` of an operation whose name says what it computes."""

    def implied(operation: Operation) -> Block:
        inputs = structure_of(operation).inputs
        sizes = operation.properties.get(SEGMENTS.name, (len(operation.operands) - 1, 1))
        require(sizes == (inputs, 1), f"needs {inputs} inputs and one output")
        return built(formula, operation, is_unsigned=is_unsigned)

    def verify(operation: Operation, symbols: Symbols) -> None:
        expected = implied(operation)
        verify_structure(operation, symbols)
        if expression_of(operation.regions[0].entry) != expression_of(expected):
            raise UnsupportedError("a named linalg operation with a body of its own", operation.place)

    return {"body": lambda op: op.regions[0].set_blocks([implied(op)]), "verify": verify}


def _named(
    row: named.Indexed | named.Pointwise, *properties: Property, leading: Sequence[Property] = ()
) -> OpDefinition:
    return _structured(
        f"linalg.{row.name}",
        _GROUPS,
        properties=[SEGMENTS, _CACHE, *leading, *properties],
        syntax=NamedSyntax(*leading),
        structure=row.structure,
        **_implying(row.formula, is_unsigned=row.name.endswith("_unsigned")),
    )


def _generic(operation: Operation) -> Structure:
    return Structure(operation[SEGMENTS.name][0], operation["indexing_maps"], operation["iterator_types"])


def _map(operation: Operation) -> Structure:
    count, rank = len(operation.operands), len(shape_of(operation.operands[-1]))
    return with_implied_iterators(count - 1, [AffineMap.identity(rank)] * count)


def _without(rank: int, dimensions: Sequence[int]) -> AffineMap:
    require(len(set(dimensions) & set(range(rank))) == len(dimensions), "the dimensions are out of range")
    return AffineMap.projection(rank, (loop for loop in range(rank) if loop not in dimensions))


def _reduce(operation: Operation) -> Structure:
    inputs, odd = divmod(len(operation.operands), 2)
    require(inputs and not odd, "needs one output for each input")
    rank = len(shape_of(operation.operands[0]))
    maps = [AffineMap.identity(rank)] * inputs + [_without(rank, operation["dimensions"])] * inputs
    return with_implied_iterators(inputs, maps)


def _broadcast(operation: Operation) -> Structure:
    rank = len(shape_of(operation.operands[-1]))
    return with_implied_iterators(1, [_without(rank, operation["dimensions"]), AffineMap.identity(rank)])


def _transpose(operation: Operation) -> Structure:
    order = operation["permutation"]
    require(sorted(order) == list(range(len(order))), "needs a permutation")
    inverse = AffineMap.projection(len(order), map(order.index, range(len(order))))
    return with_implied_iterators(1, [inverse, AffineMap.identity(len(order))])


def _moving(name: str, structure: Callable[[Operation], Structure], declared: Property) -> OpDefinition:
    return _structured(
        name,
        {"inputs": TENSOR_OR_MEMREF, "outputs": TENSOR_OR_MEMREF},
        properties=[declared],
        syntax=DestinationSyntax(declared),
        structure=structure,
        **_implying(lambda body, _: body.inputs[0]),
    )


def _verify_index(operation: Operation, symbols: Symbols) -> None:
    owner = owner_of(operation)
    require(owner, "must be directly inside a structured operation")
    require(owner and 0 <= operation["dim"] < len(structure_of(owner).iterators), "there is no such loop")


_OPERATIONS = [
    YIELDING,
    *needing(RECENT, *pack_and_unpack("linalg")),
    OpDefinition(
        "linalg.index",
        results={"result": INDEX},
        properties=[IntegerProperty("dim")],
        traits=[PURE],
        syntax=Format("$dim attr-dict : type($result)"),
        verify=_verify_index,
        meaning=lambda op, instance: lambda: instance.frames[-1].registers[op],
    ),
    _structured(
        "linalg.generic",
        _GROUPS,
        properties=[
            SEGMENTS,
            _MAPS,
            ListProperty(
                "iterator_types", _Iterator("iterator", (PARALLEL, REDUCTION), "linalg.iterator_type")
            ),
            StringProperty("doc", optional=True),
            StringProperty("library_call", optional=True),
        ],
        syntax=GenericSyntax(),
        structure=_generic,
    ),
    _structured(
        "linalg.map",
        {"inputs": Variadic(TENSOR_OR_MEMREF), "outputs": TENSOR_OR_MEMREF},
        syntax=DestinationSyntax(has_body=True),
        structure=_map,
        feature=RECENT,
    ),
    _structured(
        "linalg.reduce",
        {"operands": Variadic(TENSOR_OR_MEMREF)},
        properties=[_DIMENSIONS],
        syntax=DestinationSyntax(_DIMENSIONS, has_body=True),
        structure=_reduce,
    ),
    _moving("linalg.broadcast", _broadcast, _DIMENSIONS),
    _moving("linalg.transpose", _transpose, _PERMUTATION),
    *map(_named, (named.FILL, *named.POINTWISE)),
    *map(_named, named.CONTRACTIONS),
    _named(named.COPY, _CAST),
    *(_named(row, _CAST) for row in named.REMOVED_AFTER_MLIR_21),
    *(_named(row, _CAST, leading=[replace(_MAPS, default=tuple(row.maps()))]) for row in named.MATMULS),
    *(_named(row, *_WINDOW) for row in named.CONVOLUTIONS),
    *needing(
        RECENT,
        _named(named.CONTRACT, _CAST, leading=[_MAPS]),
        _named(named.ELEMENTWISE, leading=[_KIND, _OPTIONAL_MAPS]),
    ),
    _named(named.ELEMWISE_UNARY, _CAST, Choice("fun", tuple(UNARY), "linalg.unary_fn", default="exp")),
    _named(named.ELEMWISE_BINARY, _CAST, Choice("fun", tuple(BINARY), "linalg.binary_fn", default="add")),
]
DIALECT = Dialect("linalg", for_modelled_types(_OPERATIONS))
