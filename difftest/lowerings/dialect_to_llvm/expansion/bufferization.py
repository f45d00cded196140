"""The bufferization dialect. Every conversion copies."""

from difftest.ir.dialect import I1, INDEX, MemRefType, Operation, Value
from difftest.lowerings.dialect_to_llvm.expansion.buffers import BufferExpansion
from difftest.lowerings.dialect_to_llvm.expansion.expander import Expansion


class BufferizationExpansion(BufferExpansion):
    def visit_bufferization_to_tensor(self, operation: Operation) -> Value:
        return self.tensor(self.copy_of(operation.operands[0]), operation.result.type)

    def visit_bufferization_to_buffer(self, operation: Operation) -> Value:
        (source,), type_ = operation.operands, operation.result.type
        if not isinstance(type_, MemRefType) or not type_.given_layout:
            return self.cast(self.copy_of(source), type_)
        sizes = zip(self.sizes(source), type_.shape, strict=True)
        copy = self.builder.value("memref.alloc", *(size for size, fixed in sizes if fixed is None), to=type_)
        self.builder.op("memref.copy", self.buffer(source), copy)
        return copy

    visit_bufferization_to_memref = visit_bufferization_clone = visit_bufferization_to_buffer

    def visit_bufferization_materialize_in_destination(self, operation: Operation) -> Expansion:
        source, dest = operation.operands
        if operation.results:
            return self.tensor(self.buffer(source), dest.type)
        self.builder.op("memref.copy", self.buffer(source), dest)
        return None

    def visit_bufferization_alloc_tensor(self, operation: Operation) -> Value:
        groups = operation.definition.groups(operation)
        if groups["copy"]:
            return groups["copy"][0]
        return self.builder.value("tensor.empty", *groups["sizes"], to=operation.result.type)

    def visit_bufferization_dealloc_tensor(self, operation: Operation) -> None:
        return None

    def visit_bufferization_dealloc(self, operation: Operation) -> Expansion:
        groups, value = operation.definition.groups(operation), self.builder.value
        addresses = {
            memref: value("memref.extract_aligned_pointer_as_index", memref, to=INDEX)
            for memref in (*groups["memrefs"], *groups["retained"])
        }

        def is_among(memref: Value, others: list[tuple[Value, Value]]) -> Value:
            found = self.builder.constant(I1, 0)
            for other, counts in others:
                is_same = value("arith.cmpi", addresses[memref], addresses[other], predicate="eq")
                found = value("arith.ori", found, value("arith.andi", is_same, counts))
            return found

        true = self.builder.constant(I1, 1)
        owned = list(zip(groups["memrefs"], groups["conditions"], strict=True))
        for position, (memref, is_owned) in enumerate(owned):
            is_spared = is_among(memref, [*owned[:position], *((kept, true) for kept in groups["retained"])])
            is_freed = value("arith.andi", is_owned, value("arith.xori", is_spared, true))
            freeing = self.builder.at(self.builder.if_(is_freed, has_else=False).regions[0].entry)
            freeing.op("memref.dealloc", memref)
            freeing.op("scf.yield")
        return [is_among(kept, owned) for kept in groups["retained"]]
