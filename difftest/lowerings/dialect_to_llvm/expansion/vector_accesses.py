"""The vector dialect's transfers and its masked accesses, as one guarded access for each element."""

from collections.abc import Callable, Sequence

from difftest.ir import dialect
from difftest.ir.dialect import INDEX, Operation, Value, VectorType
from difftest.ir.dialect.dialects.vector.shared import shape_of
from difftest.ir.dialect.dialects.vector.transfers import Transfer
from difftest.ir.dialect.shaped import TensorType
from difftest.lowerings.dialect_to_llvm.expansion.expander import KEEP, Expansion
from difftest.lowerings.dialect_to_llvm.expansion.vectors import Lanes, Point, VectorExpansion, points
from difftest.model.errors import UnsupportedError

Subscripts = Callable[[], Sequence[Value]]  # builds them where they are needed


class VectorAccessExpansion(VectorExpansion):
    def _read_if(self, condition: Value, base: Value, subscripts: Subscripts, otherwise: Value) -> Value:
        choice = self.builder.if_(condition, [otherwise.type])
        then, other = (region.entry for region in choice.regions)
        with self.inside(then):
            name = "tensor.extract" if isinstance(base.type, TensorType) else "memref.load"
            self.builder.op("scf.yield", self.builder.value(name, base, *subscripts()))
        self.builder.at(other).op("scf.yield", otherwise)
        return choice.result

    def _write_if(self, condition: Value, base: Value, subscripts: Subscripts, element: Value) -> Value:
        """Gives the new tensor, or the same memref."""
        is_tensor = isinstance(base.type, TensorType)
        choice = self.builder.if_(condition, [base.type] * is_tensor)
        then, other = (region.entry for region in choice.regions)
        with self.inside(then):
            write = self.builder.op(
                "tensor.insert" if is_tensor else "memref.store", element, base, *subscripts()
            )
            self.builder.op("scf.yield", *write.results)
        self.builder.at(other).op("scf.yield", *[base] * is_tensor)
        return choice.result if is_tensor else base

    def _beyond(self, start: Sequence[Value], steps: Sequence[int | Value]) -> list[Value]:
        """The steps are along the last dimensions."""
        moved = [
            self.compute("addi", index, step) for index, step in zip(start[::-1], steps[::-1], strict=False)
        ]
        return [*start[: len(start) - len(moved)], *moved[::-1]]

    def visit_vector_load(self, operation: Operation) -> Expansion:
        (base, *start), type_ = operation.operands, operation.result.type
        if len(shape_of(operation.result)) <= 1 or dialect.element_of(base.type) is type_:
            return KEEP
        return self.gathered(
            type_, lambda at: self.builder.value("memref.load", base, *self._beyond(start, at))
        )

    def visit_vector_store(self, operation: Operation) -> Expansion:
        vector, base, *start = operation.operands
        if len(shape_of(vector)) <= 1 or dialect.element_of(base.type) is vector.type:
            return KEEP
        for at, lane in self.lanes(vector).items():
            self.builder.op("memref.store", lane, base, *self._beyond(start, at))
        return None

    def _moved(
        self, operation: Operation, mask: Lanes, subscripts_at: Callable[[Point], Subscripts]
    ) -> Expansion:
        """The last operand has the lanes to store, or those that stand in for the ones not loaded."""
        base, lanes = operation.operands[0], self.lanes(operation.operands[-1])
        if operation.name.endswith(("load", "gather")):
            return self.gathered(
                operation.result.type, lambda at: self._read_if(mask[at], base, subscripts_at(at), lanes[at])
            )
        for at, lane in lanes.items():
            base = self._write_if(mask[at], base, subscripts_at(at), lane)
        return [base] * len(operation.results)

    def visit_vector_maskedload(self, operation: Operation) -> Expansion:
        _, *start, mask, _ = operation.operands
        return self._moved(operation, self.lanes(mask), lambda at: lambda: self._beyond(start, at))

    visit_vector_maskedstore = visit_vector_maskedload

    def visit_vector_expandload(self, operation: Operation) -> Expansion:
        _, *start, mask, _ = operation.operands
        if len(shape_of(mask)) > 1:
            raise UnsupportedError(f"{operation.name} in several dimensions")
        bits, before, count = self.lanes(mask), Lanes(), self.index(0)
        for at, bit in bits.items():
            before[at], count = (
                count,
                self.compute("addi", count, self.builder.value("arith.index_castui", bit, to=INDEX)),
            )
        return self._moved(operation, bits, lambda at: lambda: self._beyond(start, [before[at]]))

    visit_vector_compressstore = visit_vector_expandload

    def _carried(self, base: Value, subscripts: list[Value]) -> list[Value]:
        """What overflows a dimension goes on in the one before it."""
        for at, size in reversed(list(enumerate(self.sizes(base)))[1:]):
            rows = self.compute("floordivsi", subscripts[at], size)
            subscripts[at] = self.compute("subi", subscripts[at], self.compute("muli", rows, size))
            subscripts[at - 1] = self.compute("addi", subscripts[at - 1], rows)
        return subscripts

    def visit_vector_gather(self, operation: Operation) -> Expansion:
        base, *start, indices, mask, _ = operation.operands
        if dialect.element_of(indices.type) is not INDEX:
            indices = self.builder.value(
                "arith.index_cast", indices, to=dialect.with_element(indices.type, INDEX)
            )
        steps, bits, outer, passthru = self.lanes(indices), self.lanes(mask), self.mask, self.passthru
        bits = {at: self.all_of([bit, outer[at]]) for at, bit in bits.items()} if outer else bits
        moved = self._moved(
            operation, bits, lambda at: lambda: self._carried(base, self._beyond(start, [steps[at]]))
        )
        if not (outer and passthru and isinstance(moved, Value)):
            return moved
        lanes = self.lanes(moved)
        return self.gathered(moved.type, lambda at: self.select(outer[at], lanes[at], passthru[at]))

    visit_vector_scatter = visit_vector_gather

    def _mask_point(self, operation: Operation, at: Point) -> Point:
        """A transfer's mask has the base's dimensions, in their order."""
        pairs = zip(operation["permutation_map"].positions, at, strict=False)
        return tuple(index for _, index in sorted(pair for pair in pairs if pair[0] is not None)) or (0,)

    def _transfer_places(self, operation: Operation) -> dict[Point, tuple[Value, Subscripts]]:
        """For each element, whether it is moved and where it lies."""
        (vector, base, start, _, given), dimensions = (
            Transfer.of(operation),
            operation["permutation_map"].positions,
        )
        masks, sizes = [*map(self.lanes, given), *filter(None, [self.mask])], self.sizes(base)
        places: dict[Point, tuple[Value, Subscripts]] = {}
        for at in points(shape_of(vector)[: len(dimensions)]):
            subscripts, conditions = list(start), [mask[self._mask_point(operation, at)] for mask in masks]
            for dimension, step, is_within in zip(dimensions, at, operation["in_bounds"], strict=True):
                if dimension is not None:
                    subscripts[dimension] = self.compute("addi", start[dimension], step)
                    conditions += (
                        [] if is_within else [self.compare("slt", subscripts[dimension], sizes[dimension])]
                    )
            places[at] = self.all_of(conditions), subscripts.copy
        return places

    def visit_vector_transfer_read(self, operation: Operation) -> Value:
        (vector, base, _, (padding,), _), mask, passthru = Transfer.of(operation), self.mask, self.passthru
        lanes = Lanes()
        for at, (is_moved, subscripts) in self._transfer_places(operation).items():
            element = self._read_if(is_moved, base, subscripts, padding)
            if mask and passthru and at in passthru:
                element = self.select(mask[self._mask_point(operation, at)], element, passthru[at])
            lanes |= {at + inner: lane for inner, lane in self.lanes(element).items()}
        return self.gathered(vector.type, lanes.__getitem__)

    def visit_vector_transfer_write(self, operation: Operation) -> list[Value]:
        vector, base, *_ = Transfer.of(operation)
        lanes, type_ = self.lanes(vector), dialect.element_of(base.type)
        for at, (is_moved, subscripts) in self._transfer_places(operation).items():
            inner: Lanes = (
                {rest[len(at) :]: lane for rest, lane in lanes.items() if rest[: len(at)] == at}
                if isinstance(type_, VectorType)
                else {(): lanes[at]}
            )
            base = self._write_if(is_moved, base, subscripts, self.gathered(type_, inner.__getitem__))
        return [base] * len(operation.results)
