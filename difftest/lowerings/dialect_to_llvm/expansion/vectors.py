"""The vector dialect's operations in several dimensions, lane by lane."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product

from difftest.ir import dialect
from difftest.ir.dialect import I1, Operation, Type, Value, VectorType
from difftest.ir.dialect.constraints import is_float
from difftest.ir.dialect.dialects.regions import with_operands
from difftest.ir.dialect.dialects.vector.reductions import iteration_shape
from difftest.ir.dialect.dialects.vector.shared import shape_of
from difftest.lowerings.dialect_to_llvm.expansion.expander import KEEP, Expander, Expansion
from difftest.lowerings.dialect_to_llvm.expansion.neutrals import neutral_bits
from difftest.model.errors import UnsupportedError

Point = tuple[int, ...]
Lanes = dict[Point, Value]
_MOST_PRODUCTS = 1 << 16


def points(shape: Sequence[int]) -> list[Point]:
    return list(product(*map(range, shape)))


def _without(point: Point, dimensions: Sequence[int]) -> Point:
    return tuple(index for at, index in enumerate(point) if at not in dimensions)


def _combiner(operation: Operation) -> str:
    kind: str = operation["kind"]
    if kind not in ("add", "mul", "and", "or", "xor"):
        return kind
    return kind + ("f" if is_float(dialect.element_of(operation.results[0].type)) else "i")


class VectorExpansion(Expander):
    """While the operation that a `vector.mask` holds is visited, `mask` and `passthru` have their lanes."""

    mask: Lanes | None = None
    passthru: Lanes | None = None

    def lanes(self, value: Value) -> Lanes:
        """A scalar is one lane, at the point with no coordinates."""
        if not isinstance(type_ := value.type, VectorType):
            return {(): value}
        split = self.builder.op("vector.to_elements", value, results=[type_.element] * type_.count)
        return dict(zip(points(type_.shape), split.results, strict=True))

    def gathered(self, type_: Type, lane_at: Callable[[Point], Value]) -> Value:
        if not isinstance(type_, VectorType):
            return lane_at(())
        return self.builder.value("vector.from_elements", *map(lane_at, points(type_.shape)), to=type_)

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.builder.value("arith.select", condition, if_true, if_false)

    def all_of(self, conditions: Sequence[Value]) -> Value:
        if not conditions:
            return self.builder.constant(I1, 1)
        return reduce(lambda one, other: self.builder.value("arith.andi", one, other), conditions)

    def compare(self, predicate: str, one: Value | int, other: Value | int) -> Value:
        return self.builder.value("arith.cmpi", self.index(one), self.index(other), predicate=predicate)

    def _poison(self, vector: Value) -> Value:
        return self.builder.value("ub.poison", to=dialect.element_of(vector.type))

    def visit_vector_mask(self, operation: Operation) -> Expansion:
        *held, end = operation.regions[0].entry.operations
        mask, *passthru = map(self.lanes, operation.operands)
        if not held:
            if not passthru:
                return end.operands
            yielded = self.lanes(end.operands[0])
            return self.gathered(
                operation.result.type, lambda at: self.select(mask[at], yielded[at], passthru[0][at])
            )
        self.mask, self.passthru = mask, next(iter(passthru), None)
        results = self.visit(held[0])
        self.mask = self.passthru = None
        if results is KEEP:
            raise UnsupportedError(held[0].name, held[0].place)
        return results

    def visit_vector_splat(self, operation: Operation) -> Value:
        return self.builder.value("vector.broadcast", *operation.operands, to=operation.result.type)

    def _old_position(self, given: Sequence[Value]) -> list[Value]:
        return [
            it if it.type is dialect.INDEX else self.builder.value("arith.index_castui", it, to=dialect.INDEX)
            for it in given
        ]

    def visit_vector_extractelement(self, operation: Operation) -> Value:
        return self._extracted(
            operation.operands[0], self._old_position(operation.operands[1:]), operation.result.type
        )

    def visit_vector_insertelement(self, operation: Operation) -> Value:
        lane, vector, *position = operation.operands
        return self._inserted(lane, vector, self._old_position(position))

    def _starts(self, vector: Value, position: Sequence[int | Value]) -> dict[Point, Value]:
        """Each point that the position may stand for, and whether it does."""
        columns = [
            range(size) if isinstance(it, Value) else [it] * (it >= 0)
            for it, size in zip(position, shape_of(vector), strict=False)
        ]
        return {
            start: self.all_of(
                [
                    self.compare("eq", it, at)
                    for it, at in zip(position, start, strict=True)
                    if isinstance(it, Value)
                ]
            )
            for start in product(*columns)
        }

    def _extracted(self, vector: Value, position: Sequence[int | Value], type_: Type) -> Value:
        lanes, starts, rank = self.lanes(vector), self._starts(vector, position), len(shape_of(vector))

        def lane_at(at: Point) -> Value:
            lane = self._poison(vector)
            for start, is_meant in starts.items():
                lane = self.select(is_meant, lanes[(start + at)[:rank]], lane)
            return lane

        return self.gathered(type_, lane_at)

    def _inserted(self, part: Value, vector: Value, position: Sequence[int | Value]) -> Value:
        new, lanes, rank = self.lanes(part), self.lanes(vector), len(shape_of(vector))
        for start, is_meant in self._starts(vector, position).items():
            for at, lane in new.items():
                lanes[(start + at)[:rank]] = self.select(is_meant, lane, lanes[(start + at)[:rank]])
        return self.gathered(vector.type, lanes.__getitem__)

    def visit_vector_extract(self, operation: Operation) -> Expansion:
        (vector, *dynamic), type_ = operation.operands, operation.result.type
        if len(shape_of(vector)) == 1 and not isinstance(type_, VectorType):
            return KEEP
        return self._extracted(vector, with_operands(operation["static_position"], dynamic), type_)

    def visit_vector_insert(self, operation: Operation) -> Expansion:
        part, vector, *dynamic = operation.operands
        if len(shape_of(vector)) == 1 and not isinstance(part.type, VectorType):
            return KEEP
        return self._inserted(part, vector, with_operands(operation["static_position"], dynamic))

    def _rearranged(self, operation: Operation, origin: Callable[[Point], Point]) -> Value:
        """`origin` says where in the first operand each lane of the result comes from."""
        source, type_ = operation.operands[0], operation.results[0].type
        numbers = {point: number for number, point in enumerate(points(shape_of(source)))}
        flat = self.builder.value(
            "vector.shape_cast", source, to=VectorType(len(numbers), dialect.element_of(type_))
        )
        mask = tuple(numbers[origin(at)] for at in points(shape_of(operation.results[0])))
        return self.builder.value(
            "vector.shape_cast", self.builder.value("vector.shuffle", flat, flat, mask=mask), to=type_
        )

    def visit_vector_broadcast(self, operation: Operation) -> Expansion:
        if not isinstance(source := operation.operands[0].type, VectorType):
            return KEEP
        added = len(shape_of(operation.result)) - len(source.shape)
        return self._rearranged(operation, lambda at: tuple(map(int.__mod__, at[added:], source.shape)))

    def visit_vector_transpose(self, operation: Operation) -> Value:
        order = operation["permutation"]
        return self._rearranged(
            operation, lambda at: tuple(index for _, index in sorted(zip(order, at, strict=True)))
        )

    def visit_vector_extract_strided_slice(self, operation: Operation) -> Value:
        offsets = operation["offsets"]
        return self._rearranged(operation, lambda at: (*map(int.__add__, at, offsets), *at[len(offsets) :]))

    def visit_vector_deinterleave(self, operation: Operation) -> list[Value]:
        def half(parity: int) -> Value:
            return self._rearranged(operation, lambda at: (*at[:-1], 2 * at[-1] + parity))

        return [half(0), half(1)]

    def visit_vector_insert_strided_slice(self, operation: Operation) -> Value:
        (part, lanes), offsets = map(self.lanes, operation.operands), operation["offsets"]
        for at, lane in part.items():
            lanes[tuple(map(int.__add__, offsets, (0,) * (len(offsets) - len(at)) + at))] = lane
        return self.gathered(operation.result.type, lanes.__getitem__)

    def visit_vector_shuffle(self, operation: Operation) -> Expansion:
        shape = shape_of(operation.operands[0])
        if len(shape) == 1:
            return KEEP
        (first, second), split = map(self.lanes, operation.operands), math.prod(shape[:1])

        def lane_at(at: Point) -> Value:
            row = operation["mask"][at[0]]
            if row < 0:
                return self._poison(operation.result)
            return (first if row < split else second)[(row - split * (row >= split), *at[1:])[: len(shape)]]

        return self.gathered(operation.result.type, lane_at)

    def _below(self, operation: Operation, sizes: Sequence[int | Value]) -> Value:
        def is_inside(at: Point) -> Value:
            return self.all_of(
                [self.compare("slt", index, size) for index, size in zip(at or (0,), sizes, strict=True)]
            )

        return self.gathered(operation.result.type, is_inside)

    def visit_vector_constant_mask(self, operation: Operation) -> Value:
        return self._below(operation, operation["mask_dim_sizes"])

    def visit_vector_create_mask(self, operation: Operation) -> Value:
        return self._below(operation, operation.operands)

    def _combined(self, operation: Operation, so_far: Value, term: Value, at: Point) -> Value:
        """`at` is the point of the mask that decides whether the term counts."""
        combined = self.builder.value(f"arith.{_combiner(operation)}", so_far, term, flags=operation.flags)
        return self.select(self.mask[at], combined, so_far) if self.mask else combined

    def visit_vector_reduction(self, operation: Operation) -> Expansion:
        if not self.mask:
            return KEEP
        (vector, *start), type_ = operation.operands, operation.result.type
        total = start[0] if start else self.builder.constant(type_, neutral_bits(_combiner(operation), type_))
        for at, lane in self.lanes(vector).items():
            total = self._combined(operation, total, lane, at)
        return total

    def visit_vector_multi_reduction(self, operation: Operation) -> Value:
        lanes, totals = map(self.lanes, operation.operands)
        for at, lane in lanes.items():
            kept = _without(at, operation["reduction_dims"])
            totals[kept] = self._combined(operation, totals[kept], lane, at)
        return self.gathered(operation.result.type, totals.__getitem__)

    def _product(self, left: Value, right: Value) -> Value:
        return self.builder.value("arith.mulf" if is_float(left.type) else "arith.muli", left, right)

    def _widened(self, vector: Value, element: Type) -> Value:
        if dialect.element_of(vector.type) is element:
            return vector
        if is_float(element) != is_float(dialect.element_of(vector.type)) or dialect.width_of(
            vector.type
        ) >= dialect.width_of(element):
            raise UnsupportedError("a contraction whose result is not wider than its operands")
        name = "arith.extf" if is_float(element) else "arith.extsi"
        return self.builder.value(name, vector, to=dialect.with_element(vector.type, element))

    def visit_vector_contract(self, operation: Operation) -> Value:
        shape, element = iteration_shape(operation), dialect.element_of(operation.result.type)
        if math.prod(shape) > _MOST_PRODUCTS:
            raise UnsupportedError("a lowering of so large a contraction", operation.place)
        left, right, totals = (self.lanes(self._widened(it, element)) for it in operation.operands)
        for at in points(shape):
            one, other, kept = (tuple(at[it] for it in map_.positions) for map_ in operation["indexing_maps"])
            totals[kept] = self._combined(operation, totals[kept], self._product(left[one], right[other]), at)
        return self.gathered(operation.result.type, totals.__getitem__)

    def visit_vector_outerproduct(self, operation: Operation) -> Value:
        left, right, *start = map(self.lanes, operation.operands)

        def lane_at(at: Point) -> Value:
            term = self._product(left[at[:1]], right[at[1:]])
            return self._combined(operation, start[0][at], term, at) if start else term

        return self.gathered(operation.result.type, lane_at)

    def visit_vector_scan(self, operation: Operation) -> list[Value]:
        (lanes, initial), along = map(self.lanes, operation.operands), operation["reduction_dim"]
        scanned, last = Lanes(), Lanes()
        for at in lanes:
            kept, before = _without(at, [along]), (*at[:along], at[along] - 1, *at[along + 1 :])
            if at[along]:
                last[kept] = self._combined(
                    operation, last[kept], lanes[at if operation["inclusive"] else before], at
                )
            else:
                last[kept] = lanes[at] if operation["inclusive"] else initial[kept]
            scanned[at] = last[kept]
        return [
            self.gathered(it.type, of.__getitem__)
            for it, of in zip(operation.results, (scanned, last), strict=True)
        ]
