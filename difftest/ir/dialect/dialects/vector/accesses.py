"""Loads and stores: whole, masked, compressed and indexed. A lane that is masked off touches nothing."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from difftest.ir.dialect.constraints import INTEGERS_OR_INDICES, MEMREF, TENSOR, TENSOR_OR_MEMREF, VECTOR
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Like, Meaning, OpDefinition, Symbols, TypeRule, Variadic, require
from difftest.ir.dialect.dialects.arith import cast
from difftest.ir.dialect.dialects.common import ALIGNMENT, as_vector, check_alignment, needing, require_types
from difftest.ir.dialect.dialects.memref.accesses import load_and_store
from difftest.ir.dialect.dialects.slices import check_same_elements, ranked
from difftest.ir.dialect.dialects.vector.shared import (
    IN_ANY_RANK,
    MASK,
    RANKED,
    Maskable,
    Masking,
    coordinates,
    shape_of,
)
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.views import View, buffer_of, check_running_on, indices_of, viewing
from difftest.ir.dialect.shaped import Buffer, MemRefType, row_major_strides
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.types import INDEX, Type, VectorType, element_of, width_of
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undefined
from difftest.ir.machine.values import maybe_poison
from difftest.ir.numerics.integers import signed
from difftest.model.errors import UnsupportedError

Places = Iterable[tuple[int, int]]  # each lane that is moved, and its position in the view
Placing = Callable[[View, Sequence[int], Sequence[int]], Places]  # from the start and the lanes that are on


def block_at(view: View, indices: Sequence[int], vector: VectorType) -> View:
    """The elements that a vector covers, in the last dimensions."""
    rank, sizes = len(indices), (1,) * len(indices) + vector.shape
    if math.prod(sizes[len(sizes) - rank :]) != vector.count:
        raise Undefined("index out of bounds")
    return view.slice(indices, sizes[len(sizes) - rank :], [1] * rank)


def _in_any_rank(in_one: Meaning, access: Operation, instance: Instance) -> Function:
    memref, moved = (
        access.operands[not access.results],
        as_vector((access.results or access.operands)[0].type),
    )
    if len(moved.shape) <= 1 or element_of(memref.type) is moved:
        return in_one(access, instance)
    open_ = viewing(memref.type, instance)
    if access.results:
        return lambda base, *at: tuple(block_at(open_(base), indices_of(instance, at), moved).elements())
    return lambda lanes, base, *at: block_at(open_(base), indices_of(instance, at), moved).assign(lanes)


def set_lanes(mask: Sequence[Any], instance: Instance) -> list[int]:
    decide = instance.memory.decide
    return [at for at, bit in enumerate(mask) if (bit if type(bit) is int else decide(bit, "masking by"))]


def _moved_along(start: Sequence[int], steps: Sequence[int]) -> list[int]:
    """The steps are in the last dimensions."""
    padded = [0] * (len(start) - len(steps)) + list(steps)
    if any(padded[: len(padded) - len(start)]):
        raise Undefined("index out of bounds")
    return [index + step for index, step in zip(start, padded[len(padded) - len(start) :], strict=True)]


def _position(view: View, start: Sequence[int], steps: Sequence[int], instance: Instance) -> int:
    subscripts = _moved_along(start, steps)
    if len(steps) > 1 or not subscripts or subscripts[-1] < view.sizes[-1]:
        return view.position(subscripts)
    first = view.position(start)
    check_running_on(view, start, steps[0] + 1, instance)
    return first + steps[0]


def _in_place(access: Operation, instance: Instance) -> Placing:
    steps = coordinates(shape_of(access.operands[-1]))
    return lambda view, start, lanes: ((at, _position(view, start, steps[at], instance)) for at in lanes)


def _packed(access: Operation, instance: Instance) -> Placing:
    if len(shape_of(access.operands[-1])) > 1:
        raise UnsupportedError(f"{access.name} in several dimensions")
    return lambda view, start, lanes: (
        (at, _position(view, start, [rank], instance)) for rank, at in enumerate(lanes)
    )


def _loaded(view: View, places: Places, others: Sequence[Any]) -> tuple[Any, ...]:
    lanes = list(others)
    for at, position in places:
        lanes[at] = view.read(position)
    return tuple(lanes)


def _masked(
    placing: Callable[[Operation, Instance], Placing], access: Operation, instance: Instance
) -> Function:
    open_, place = viewing(access.operands[0].type, instance), placing(access, instance)

    def move(base: Any, *operands: Any) -> Any:
        view, (*start, mask, vector) = open_(base), operands
        lanes = set_lanes(mask, instance)
        places = place(view, indices_of(instance, start), lanes) if lanes else ()
        if access.results:
            return _loaded(view, places, vector)
        for at, position in places:
            view.write(position, vector[at])
        return None

    return move


def _indexed(
    access: Operation, instance: Instance, view: View, operands: Sequence[Any], lanes: Sequence[int]
) -> Iterator[tuple[int, int]]:
    """In a contiguous buffer an index may run on into the next rows, as MLIR's vectorizer has it do."""
    *start, indices = operands
    width, is_flat = width_of(access.operands[-3].type), view.strides == row_major_strides(view.sizes)
    for at in lanes:
        subscripts = _moved_along(
            indices_of(instance, start), [signed(instance.memory.decide(indices[at], "indexing by"), width)]
        )
        position = sum(map(int.__mul__, subscripts, view.strides))
        yield (
            at,
            view.offset + position
            if is_flat and 0 <= position < math.prod(view.sizes)
            else view.position(subscripts),
        )


def _gathering(access: Operation, instance: Instance) -> Function:
    open_, unset = viewing(access.operands[0].type, instance), maybe_poison(0, width_of(access.result.type))

    def gather(masking: Masking | None, base: Any, *operands: Any) -> tuple[Any, ...]:
        view, (*place, mask, others) = open_(base), operands
        if masking:
            kept, fallback = set(set_lanes(masking.lanes, instance)), masking.passthru or [unset] * len(mask)
            mask = [bit if at in kept else 0 for at, bit in enumerate(mask)]
            others = [lane if at in kept else fallback[at] for at, lane in enumerate(others)]
        return _loaded(view, _indexed(access, instance, view, place, set_lanes(mask, instance)), others)

    return gather


def _scattering(access: Operation, instance: Instance) -> Function:
    open_ = viewing(access.operands[0].type, instance, to_write=True)

    def scatter(base: Any, *operands: Any) -> Any:
        view, (*place, mask, vector) = open_(base), operands
        places = list(_indexed(access, instance, view, place, set_lanes(mask, instance)))
        if len({position for _, position in places}) < len(places):
            raise Undefined("scatter of two lanes to one place")
        for at, position in places:
            view.write(position, vector[at])
        return view.tensor() if access.results else None

    return scatter


def _verify_masked(access: Operation, symbols: Symbols) -> None:
    groups = access.definition.groups(access)
    base, vector = access.operands[0], access.operands[-1]
    require(len(groups["indices"]) == len(ranked(base).shape), f"needs {len(ranked(base).shape)} indices")
    check_same_elements(access, base, vector)
    by_lane = [*groups["mask"], *groups.get("lanes", ())]
    require(all(shape_of(value) == shape_of(vector) for value in by_lane), "the vectors must have one shape")
    check_alignment(access)
    if access.name == "vector.scatter":
        require_types(access.results, [base.type] * TENSOR.accepts(base.type), "the results")


def _masked_access(name: str, meaning: Meaning, *, is_indexed: bool = False) -> OpDefinition:
    is_load = name.endswith(("load", "gather"))
    operands: dict[str, TypeRule | Variadic] = {
        "base": TENSOR_OR_MEMREF if is_indexed else MEMREF,
        "indices": Variadic(INDEX),
    }
    operands |= {"lanes": INTEGERS_OR_INDICES} if is_indexed else {}
    results: dict[str, TypeRule | Variadic] = {"result": Like("vector")} if is_load else {}
    ending = "into type($result)" * is_load
    if name == "vector.scatter":
        results, ending = {"result": Variadic(TENSOR, most=1)}, "(? -> type($result) ?)"
    return OpDefinition(
        name,
        operands | {"mask": MASK, "vector": RANKED},
        results,
        [ALIGNMENT],
        syntax=Format(
            f"$base [ $indices ] {'[ $lanes ]' * is_indexed} , $mask , $vector attr-dict : type($base) ,"
            f" {'type($lanes) ,' * is_indexed} type($mask) , type($vector) {ending}"
        ),
        verify=_verify_masked,
        meaning=meaning,
    )


def _sizes_and_scalar(type_: Type) -> tuple[tuple[object, ...], Type]:
    element = element_of(type_)
    return (*getattr(type_, "shape", ()), *getattr(element, "shape", ())), element_of(element)


def _verify_type_cast(operation: Operation, symbols: Symbols) -> None:
    source, target = map(_sizes_and_scalar, (operation.operands[0].type, operation.result.type))
    require(
        source == target and None not in source[0], "both must hold the same scalars, in the same fixed sizes"
    )


def _casting_type(operation: Operation, _: object) -> Function:
    source, target = operation.operands[0].type, operation.result.type
    assert isinstance(source, MemRefType) and isinstance(target, MemRefType)
    sizes, unit = tuple(size or 0 for size in target.shape), source.element.layout.stride

    def cast_type(memref: Any) -> Buffer:
        base, offset, old_sizes, _ = buffer_of(memref)
        if math.prod(old_sizes) * unit != math.prod(sizes) * target.element.layout.stride:
            raise UnsupportedError("vector.type_cast to rows that are padded in memory")
        return Buffer.dense(base.moved(offset * unit), sizes)

    return cast_type


OPERATIONS = [
    *(
        replace(each, meaning=each.meaning and partial(_in_any_rank, each.meaning))
        for each in load_and_store("vector", VECTOR, "type($memref) , type($value)")
    ),
    *needing(
        IN_ANY_RANK,
        _masked_access("vector.maskedload", partial(_masked, _in_place)),
        _masked_access("vector.maskedstore", partial(_masked, _in_place)),
        _masked_access("vector.expandload", partial(_masked, _packed)),
        _masked_access("vector.compressstore", partial(_masked, _packed)),
        _masked_access(
            "vector.gather",
            Maskable(_gathering, lambda op: shape_of(op.result), takes_passthru=True),
            is_indexed=True,
        ),
        _masked_access("vector.scatter", _scattering, is_indexed=True),
        cast("vector.type_cast", MEMREF, MEMREF, _casting_type, _verify_type_cast, keeps_shape=False),
    ),
]
