"""What sets one loop, access or generic operation apart from the plainest of its kind.

A pass on these changes nothing else, so their names alone would make all of its bugs one.
"""

from collections.abc import Iterator

from difftest.ir.dialect.affine_maps import AffineMap, Binary, Constant
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.dialects.linalg.structure import REDUCTION, structure_of
from difftest.ir.dialect.dialects.vector.transfers import Transfer
from difftest.ir.dialect.editing import count_uses


def details_of(operation: Operation) -> list[str]:
    match operation.name:
        case "affine.for":
            found = _of_loop(operation)
        case "affine.load" | "affine.store":
            found = _of_subscripts(operation["map"])
        case "linalg.generic":
            found = _of_generic(operation)
        case "vector.transfer_read" | "vector.transfer_write":
            found = _of_transfer(operation)
        case _:
            return []
    return [word for word, holds in found if holds]


def _of_loop(loop: Operation) -> Iterator[tuple[str, object]]:
    lower, upper = loop["lowerBoundMap"], loop["upperBoundMap"]
    is_fixed = not (lower.inputs or upper.inputs)
    yield "variable-bound", not is_fixed
    yield "no-trip", is_fixed and max(_numbers(lower), default=0) >= min(_numbers(upper), default=1)
    yield "step", loop["step"] != 1
    yield "nest", (outer := loop.parent_operation) and outer.name == loop.name


def _numbers(map_: AffineMap) -> list[int]:
    return [it.value for it in map_.results if isinstance(it, Constant)]


def _of_subscripts(map_: AffineMap) -> Iterator[tuple[str, object]]:
    operators = {it.operator for result in map_.results for it in result.walk() if isinstance(it, Binary)}
    yield "shifted-subscript", "+" in operators
    yield "scaled-subscript", "*" in operators
    yield "divided-subscript", operators - {"+", "*"}


def _of_generic(generic: Operation) -> Iterator[tuple[str, object]]:
    (inputs, maps, iterators), uses = structure_of(generic), count_uses(generic)
    yield "reduction", REDUCTION in iterators
    yield "read-output", any(uses[it] for it in generic.regions[0].entry.arguments[inputs:])
    yield "several-outputs", len(maps) > inputs + 1
    yield "in-place", set(generic.operands[:inputs]) & set(generic.operands[inputs:])
    yield "broadcast", any(len(it.results) < it.dims for it in maps[:inputs])
    yield "permuted", any(map(_is_permuted, maps))
    yield "computed-subscript", any(None in it.positions for it in maps)


def _of_transfer(transfer: Operation) -> Iterator[tuple[str, object]]:
    map_ = transfer["permutation_map"]
    yield "mask", Transfer.of(transfer).mask
    yield "permuted", map_ and _is_permuted(map_)
    yield "broadcast", map_ and None in map_.positions


def _is_permuted(map_: AffineMap) -> bool:
    positions = [it for it in map_.positions if it is not None]
    return positions != sorted(positions)
