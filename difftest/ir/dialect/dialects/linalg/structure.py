"""What every structured operation comes to: a nest of loops, a map to each operand, and a body."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from difftest.ir.dialect.affine_maps import AffineMap
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import OpDefinition, Symbols, require
from difftest.ir.dialect.dialects.common import require_types
from difftest.ir.dialect.shaped import RankedType, Size, TensorType
from difftest.ir.dialect.types import Type
from difftest.ir.dialect.visitor import children

YIELD = "linalg.yield"
PARALLEL, REDUCTION = "parallel", "reduction"


class Structure(NamedTuple):
    inputs: int  # how many of the operands; the others are outputs
    maps: Sequence[AffineMap]
    iterators: Sequence[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class StructuredDefinition(OpDefinition):
    structure: Callable[[Operation], Structure]  # raises Violation
    body: Callable[[Operation], None] | None = None  # adds the one that its name implies, if it implies one


def structure_of(operation: Operation) -> Structure:
    assert isinstance(operation.definition, StructuredDefinition)
    return operation.definition.structure(operation)


def shape_of(value: Value) -> tuple[Size, ...]:
    """A scalar has no dimensions."""
    return value.type.shape if isinstance(value.type, RankedType) else ()


def scalar_of(value: Value) -> Type:
    return value.type.element if isinstance(value.type, RankedType) else value.type


def with_implied_iterators(inputs: int, maps: Sequence[AffineMap]) -> Structure:
    """A loop reduces if the last output does not follow it."""
    require(maps, "needs indexing maps")
    kept = maps[-1].positions
    return Structure(inputs, maps, [PARALLEL if loop in kept else REDUCTION for loop in range(maps[-1].dims)])


def loop_sources(structure: Structure) -> list[list[tuple[int, int]]]:
    """For each loop, the operands and their dimensions that have its size."""
    sources: list[list[tuple[int, int]]] = [[] for _ in structure.iterators]
    for operand, map_ in enumerate(structure.maps):
        for dimension, loop in enumerate(map_.positions):
            if loop is not None:
                sources[loop].append((operand, dimension))
    return sources


def owner_of(index: Operation) -> Operation | None:
    """The structured operation that a `linalg.index` asks about."""
    owner = index.parent_operation
    return owner if owner and isinstance(owner.definition, StructuredDefinition) else None


def index_operations(operation: Operation) -> list[Operation]:
    return [each for each in children(operation) if each.name == "linalg.index"]


def verify_structure(operation: Operation, symbols: Symbols) -> None:
    structure, operands = structure_of(operation), operation.operands
    inputs, maps, iterators = structure
    require(len(maps) == len(operands), f"needs {len(operands)} indexing maps, but has {len(maps)}")
    for map_, operand in zip(maps, operands, strict=True):
        require(
            map_.dims == len(iterators) and not map_.symbols, "a map must take one dimension for each loop"
        )
        require(len(map_.results) == len(shape_of(operand)), "a map must give one index for each dimension")
    for sources in loop_sources(structure):
        require(sources, "each loop must have the size of an operand's dimension")
        sizes = {shape_of(operands[operand])[dimension] for operand, dimension in sources} - {None}
        require(len(sizes) <= 1, "the operands' shapes do not fit the indexing maps")
    outputs = operands[inputs:]
    require(
        all(isinstance(each.type, RankedType) for each in outputs), "an output must be a tensor or a memref"
    )
    require_types(
        operation.results, [it for it in types_of(outputs) if isinstance(it, TensorType)], "the results"
    )
    blocks = operation.regions[0].blocks
    require(
        blocks and blocks[0].operations and blocks[0].terminator.name == YIELD,
        f"its body must end in {YIELD}",
    )
    # Until MLIR 22, the body of a map was not given the output.
    is_short = operation.name == "linalg.map" and len(blocks[0].arguments) == inputs
    require_types(
        blocks[0].arguments,
        list(map(scalar_of, operands[: inputs if is_short else None])),
        "the body's arguments",
    )
    require_types(blocks[0].terminator.operands, list(map(scalar_of, outputs)), "the yielded values")
