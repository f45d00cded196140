"""The memref dialect's views, which change only a descriptor."""

from difftest.ir import dialect, llvm
from difftest.ir.dialect import MemRefType, Operation
from difftest.ir.dialect.dialects.slices import Slice, kept_by, mixed
from difftest.ir.dialect.shaped import AnyTensorType
from difftest.ir.llvm import Value
from difftest.lowerings.dialect_to_llvm.descriptors import Descriptor, DescriptorLowering, index
from difftest.lowerings.dialect_to_llvm.emitter import Results
from difftest.lowerings.dialect_to_llvm.types import INDEX, buffer_type, lower_type
from difftest.model.errors import UnsupportedError


def shape_of(memref: dialect.Value) -> tuple[int | None, ...]:
    if not isinstance(memref.type, MemRefType):
        raise UnsupportedError("a lowering of this operation without a rank", memref.type.text)
    return memref.type.shape


class ViewLowering(DescriptorLowering):
    def _numbers(self, operation: Operation, name: str) -> list[Value]:
        return [index(it) if isinstance(it, int) else self.values[it] for it in mixed(operation, name)]

    def result_sizes(self, operation: Operation, dynamic: list[Value]) -> list[Value]:
        given = iter(dynamic)
        return [next(given) if size is None else index(size) for size in shape_of(operation.result)]

    def visit_builtin_unrealized_conversion_cast(self, operation: Operation) -> Results:
        """Only between a tensor and the buffer that holds it."""
        before, after = (
            [buffer_type(it.type) if isinstance(it.type, AnyTensorType) else it.type for it in values]
            for values in (operation.operands, operation.results)
        )
        return self.operands(operation) if before == after else self.visit_operation(operation)

    def visit_memref_cast(self, operation: Operation) -> Value:
        (source,), type = operation.operands, operation.result.type
        if isinstance(type, MemRefType):
            return self.memref(type, self.descriptor(source, len(type.shape)))
        is_ranked = isinstance(source.type, MemRefType)
        return self.memref(type, self.descriptor(source)) if is_ranked else self.values[source]

    visit_memref_memory_space_cast = visit_memref_assume_alignment = visit_memref_cast

    def visit_memref_rank(self, operation: Operation) -> Value:
        return self.rank(operation.operands[0])

    def visit_memref_dim(self, operation: Operation) -> Value:
        sizes, wanted = self.descriptor(operation.operands[0]).sizes, self.values[operation.operands[1]]
        if isinstance(wanted, llvm.ScalarConstant) and wanted.bits < len(sizes):
            return sizes[wanted.bits]
        size = sizes[0]
        for dimension in range(1, len(sizes)):
            size = self.builder.select(self.builder.icmp("eq", wanted, dimension), sizes[dimension], size)
        return size

    def visit_memref_subview(self, operation: Operation) -> Value:
        whole, kept = self.descriptor(operation.operands[0]), kept_by(operation, operation.result)
        offsets, sizes, steps = (self._numbers(operation, name) for name in Slice._fields)
        strides = [self.times(whole.strides[at], steps[at]) for at in kept]
        part = Descriptor(whole.base, self.position(whole, offsets), [sizes[at] for at in kept], strides)
        return self.memref(operation.result.type, part)

    def visit_memref_reinterpret_cast(self, operation: Operation) -> Value:
        (offset,), sizes, strides = (self._numbers(operation, name) for name in Slice._fields)
        view = Descriptor(self.base(operation.operands[0]), offset, sizes, strides)
        return self.memref(operation.result.type, view)

    def visit_memref_view(self, operation: Operation) -> Value:
        _, shift, *dynamic = self.operands(operation)
        base = self.builder.gep(llvm.I8, self.base(operation.operands[0]), [shift])
        return self.memref(operation.result.type, self.dense(base, self.result_sizes(operation, dynamic)))

    def visit_memref_transpose(self, operation: Operation) -> Value:
        (base, offset, sizes, strides), order = (
            self.descriptor(operation.operands[0]),
            operation["permutation"].positions,
        )
        view = Descriptor(base, offset, [sizes[at] for at in order], [strides[at] for at in order])
        return self.memref(operation.result.type, view)

    def visit_memref_expand_shape(self, operation: Operation) -> Value:
        source, sizes = self.descriptor(operation.operands[0]), self._numbers(operation, "output_shape")
        strides = [index(1)] * len(sizes)
        for group, innermost in zip(operation["reassociation"], source.strides, strict=True):
            strides[group[-1]] = innermost
            for at in reversed(group[:-1]):
                strides[at] = self.times(strides[at + 1], sizes[at + 1])
        return self.memref(operation.result.type, source._replace(sizes=sizes, strides=strides))

    def visit_memref_collapse_shape(self, operation: Operation) -> Value:
        source, sizes, strides = self.descriptor(operation.operands[0]), [], []
        for group in operation["reassociation"]:
            sizes.append(self.times(*(source.sizes[at] for at in group)))
            stride = source.strides[group[0]]
            for at in group[1:]:
                is_unit = self.builder.icmp("eq", source.sizes[at], 1)
                stride = self.builder.select(is_unit, stride, source.strides[at])
            strides.append(stride)
        return self.memref(operation.result.type, source._replace(sizes=sizes, strides=strides))

    def visit_memref_reshape(self, operation: Operation) -> Value:
        source, shape = operation.operands
        given, element = self.descriptor(shape), lower_type(dialect.element_of(shape.type))
        sizes = []
        for dimension in range(len(shape_of(operation.result))):
            address = self.builder.gep(element, given.base, [self.position(given, [index(dimension)])])
            sizes.append(self.builder.resize(self.builder.load(element, address), INDEX))
        return self.memref(operation.result.type, self.dense(self.base(source), sizes))

    def visit_memref_extract_strided_metadata(self, operation: Operation) -> Results:
        base, offset, sizes, strides = self.descriptor(operation.operands[0])
        return [base, offset, *sizes, *strides]

    def visit_memref_extract_aligned_pointer_as_index(self, operation: Operation) -> Value:
        return self.builder.ptrtoint(self.base(operation.operands[0]), INDEX)
