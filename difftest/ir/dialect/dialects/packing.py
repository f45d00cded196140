"""`pack` and `unpack`, which cut some dimensions of a tensor into tiles and put those last."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

from difftest.ir.dialect.constraints import ANY, TENSOR
from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.declaration import Like, OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.slices import (
    check_mixed,
    check_same_elements,
    completed,
    mixed_list,
    ranked,
    static,
)
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.views import View, count_elements, indices_of, spend, tensor_of, viewing
from difftest.ir.dialect.properties import SEGMENTS, IntegersProperty
from difftest.ir.dialect.shaped import Size, Tensor, may_equal
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.traits import PURE
from difftest.ir.dialect.types import INDEX
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undefined


def packed_shape(
    shape: Sequence[Size], tiled: Sequence[int], tiles: Sequence[Size], order: Sequence[int]
) -> tuple[Size, ...]:
    outer = list(shape)
    for dimension, tile in zip(tiled, tiles, strict=True):
        size = shape[dimension]
        outer[dimension] = None if size is None or tile is None else -(-size // tile)
    return (*(outer[at] for at in order or range(len(shape))), *tiles)


def _packed_positions(
    operation: Operation, instance: Instance, sizes: tuple[int, ...], packed: View, dynamic: Sequence[Any]
) -> list[int]:
    """Where each element of the plain tensor lies in the packed one."""
    tiled, order = operation["inner_dims_pos"], operation["outer_dims_perm"] or range(len(sizes))
    tiles = completed(operation["static_inner_tiles"], iter(indices_of(instance, dynamic, "tiling by")))
    if any(tile <= 0 for tile in tiles) or packed.sizes != packed_shape(sizes, tiled, tiles, order):
        raise Undefined("a packed shape that does not fit the tiles")
    count, positions = count_elements(instance, sizes), []
    spend(instance, count)
    for point in product(*map(range, sizes)) if count else ():
        outer, inner = list(point), []
        for dimension, tile in zip(tiled, tiles, strict=True):
            outer[dimension], within = divmod(point[dimension], tile)
            inner.append(within)
        positions.append(packed.position([*(outer[at] for at in order), *inner]))
    return positions


def _packing(operation: Operation, instance: Instance) -> Function:
    open_ = viewing(operation.result.type, instance)
    padded = len(operation.definition.groups(operation)["padding_value"])

    def pack(source: Any, dest: Any, *rest: Any) -> Tensor:
        (sizes, elements), packed = tensor_of(source), open_(dest)
        positions = _packed_positions(operation, instance, sizes, packed, rest[padded:])
        if not padded and len(positions) != len(packed.cells):
            raise Undefined("tiles that need a padding value")
        placed, padding = dict(zip(positions, elements, strict=True)), rest[0] if padded else None
        return Tensor(packed.sizes, [placed.get(at, padding) for at in range(len(packed.cells))])

    return pack


def _unpacking(operation: Operation, instance: Instance) -> Function:
    open_ = viewing(operation.operands[0].type, instance)

    def unpack(source: Any, dest: Any, *dynamic: Any) -> Tensor:
        packed, sizes = open_(source), tensor_of(dest).sizes
        return Tensor(
            sizes, list(map(packed.read, _packed_positions(operation, instance, sizes, packed, dynamic)))
        )

    return unpack


def _check_tiling(operation: Operation, plain: Value, packed: Value) -> None:
    shape, tiled, order = ranked(plain).shape, operation["inner_dims_pos"], operation["outer_dims_perm"]
    tiles, dimensions = check_mixed(operation, "inner_tiles", len(tiled)), range(len(shape))
    check_same_elements(operation)
    require(len(set(tiled) & set(dimensions)) == len(tiled), "must tile different dimensions of the tensor")
    require(not order or sorted(order) == list(dimensions), "the outer dimensions must be permuted")
    require(all(tile is None or tile > 0 for tile in tiles), "a tile's size must be positive")
    # MLIR 19 takes a larger shape.
    least, found = packed_shape(shape, tiled, tiles, order), ranked(packed).shape
    fits = len(found) == len(least) and may_equal(found[len(shape) :], tiles)
    require(fits, "the packed type does not fit the tiles")


def _verify_pack(operation: Operation, symbols: Symbols) -> None:
    _check_tiling(operation, *operation.operands[:2])
    check_same_elements(operation, operation.result, *operation.definition.groups(operation)["padding_value"])


def pack_and_unpack(dialect: str) -> list[OpDefinition]:
    layout = [
        IntegersProperty("outer_dims_perm", default=()),
        IntegersProperty("inner_dims_pos"),
        static("inner_tiles"),
    ]
    words = """(? outer_dims_perm = $outer_dims_perm ?) inner_dims_pos = $inner_dims_pos inner_tiles = tiles
        into $dest attr-dict : type($source) -> type($dest)"""
    define = partial(OpDefinition, results={"result": Like("dest")}, traits=[PURE])
    tensors, tiles = {"source": TENSOR, "dest": TENSOR}, mixed_list("inner_tiles")
    return [
        define(
            f"{dialect}.pack",
            {**tensors, "padding_value": Variadic(ANY, most=1), "inner_tiles": Variadic(INDEX)},
            properties=[SEGMENTS, *layout],
            syntax=Format(
                f"$source (? padding_value ( $padding_value : type($padding_value) ) ?) {words}", tiles=tiles
            ),
            verify=_verify_pack,
            meaning=_packing,
        ),
        define(
            f"{dialect}.unpack",
            {**tensors, "inner_tiles": Variadic(INDEX)},
            properties=layout,
            syntax=Format(f"$source {words}", tiles=tiles),
            verify=lambda op, _: _check_tiling(op, op.operands[1], op.operands[0]),
            meaning=_unpacking,
        ),
    ]
