"""The linalg dialect: a loop for each iterator, around loads, the body and stores."""

from difftest.ir import dialect
from difftest.ir.dialect import Operation, Value
from difftest.ir.dialect.affine_maps import AffineMap
from difftest.ir.dialect.dialects.linalg.structure import index_operations, structure_of
from difftest.lowerings.dialect_to_llvm.expansion.buffers import BufferExpansion
from difftest.lowerings.dialect_to_llvm.expansion.expander import Expansion


class LinalgExpansion(BufferExpansion):
    def _indices(self, map_: AffineMap, point: list[Value]) -> list[Value]:
        return [
            self.builder.value("affine.apply", *point, map=AffineMap(map_.dims, 0, (result,)))
            if loop is None
            else point[loop]
            for loop, result in zip(map_.positions, map_.results, strict=True)
        ]

    def visit_linalg(self, operation: Operation) -> Expansion:
        (inputs, maps, iterators), body = structure_of(operation), operation.regions[0].entry
        is_fresh = [
            at >= inputs and isinstance(it.type, dialect.TensorType)
            for at, it in enumerate(operation.operands)
        ]
        buffers = [
            self.copy_of(it) if fresh else self.buffer(it)
            for it, fresh in zip(operation.operands, is_fresh, strict=True)
        ]
        sizes: dict[int | None, Value] = {}
        for buffer, map_ in zip(buffers, maps, strict=True):
            if map_.results:
                sizes |= zip(map_.positions, self.sizes(buffer), strict=True)
        with self.loops([sizes[loop] for loop in range(len(iterators))]) as point:
            places = [self._indices(map_, point) for map_ in maps]
            elements = [
                self.load(buffer, place) if isinstance(buffer.type, dialect.MemRefType) else buffer
                for buffer, place in zip(buffers, places, strict=True)
            ]
            for counter in index_operations(operation):
                self.replace(counter.result, point[counter["dim"]])
                counter.detach()
            yielded = self.inline(body, elements[: len(body.arguments)])
            for element, buffer, place in zip(yielded, buffers[inputs:], places[inputs:], strict=True):
                self.store(element, buffer, place)
        results = (buffer for buffer, fresh in zip(buffers, is_fresh, strict=True) if fresh)
        return list(map(self.tensor, results, dialect.types_of(operation.results)))
