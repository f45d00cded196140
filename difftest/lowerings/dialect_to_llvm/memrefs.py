"""The memref dialect, and the vector dialect's accesses."""

from collections.abc import Sequence

from difftest.ir import dialect, llvm
from difftest.ir.dialect import Operation
from difftest.ir.dialect.dialects.memref.layouts import memref_of
from difftest.ir.llvm import PTR, VOID, FunctionType, Value
from difftest.ir.target import TARGET
from difftest.lowerings.dialect_to_llvm.control import ControlLowering
from difftest.lowerings.dialect_to_llvm.descriptors import Descriptor, index
from difftest.lowerings.dialect_to_llvm.emitter import Results, result_type
from difftest.lowerings.dialect_to_llvm.types import INDEX, lower_type
from difftest.lowerings.dialect_to_llvm.views import ViewLowering
from difftest.model.errors import UnsupportedError


def _element(memref: dialect.Value) -> llvm.Type:
    return lower_type(dialect.element_of(memref.type))


class MemRefLowering(ViewLowering):
    def _address(self, memref: dialect.Value, indices: Sequence[Value]) -> Value:
        descriptor = self.descriptor(memref)
        position = self.position(descriptor, indices)
        is_first = isinstance(position, llvm.ScalarConstant) and not indices and not position.bits
        return (
            descriptor.base
            if is_first
            else self.builder.gep(_element(memref), descriptor.base, [position], "inbounds")
        )

    def _planned(self, allocation: Operation) -> tuple[Descriptor, Value]:
        """Its descriptor, but for the base; and how many elements that takes."""
        type, sizes = memref_of(allocation.result), self.result_sizes(allocation, self.operands(allocation))
        layout, count = type.given_layout, self.times(*sizes)
        if not layout:
            return self.dense(llvm.NULL, sizes), count
        if any(number < 0 for number in (layout.offset, *layout.strides) if number):
            raise UnsupportedError("an allocation with a negative stride or offset")
        count, strides = index(1), dict[int, Value]()
        for at in sorted(range(len(sizes)), key=lambda at: (layout.strides[at] is None, -at)):
            stride = layout.strides[at]
            strides[at] = count if stride is None else index(stride)
            count = self.plus(count, self.times(strides[at], self.plus(sizes[at], index(-1))))
            count = self.builder.intrinsic("smax", count, index(1))
        offset = index(layout.offset or 0)
        return Descriptor(llvm.NULL, offset, sizes, [strides[at] for at in sorted(strides)]), self.plus(
            count, offset
        )

    def visit_memref_alloca(self, operation: Operation) -> Value:
        (descriptor, count), element = self._planned(operation), _element(operation.result)
        align = max(operation["alignment"] or 1, element.default_layout.align)
        if isinstance(count, llvm.ScalarConstant):
            base = self.builder.insert(llvm.Alloca(llvm.ArrayType(element, count.bits), None, align))
        else:
            base = self.builder.insert(llvm.Alloca(element, count, align))
        return self.memref(operation.result.type, descriptor._replace(base=base))

    def visit_memref_alloca_scope(self, operation: Operation) -> Results:
        saved = self.builder.intrinsic("stacksave")
        (body,), join = self._arms(operation, "scope")
        self.builder.br(body)
        results = self._continue_at(join)
        self.builder.intrinsic("stackrestore", saved)
        return results

    visit_memref_alloca_scope_return = ControlLowering.visit_scf_yield

    def visit_memref_alloc(self, operation: Operation) -> Value:
        (descriptor, count), element = self._planned(operation), _element(operation.result)
        total = self.times(count, index(element.default_layout.stride))
        align = max(operation["alignment"] or 1, element.default_layout.align)
        if align <= TARGET.malloc_align:
            base = self.call_library("malloc", FunctionType(PTR, [INDEX]), [total])
        else:  # C wants a multiple of the alignment
            total = self.builder.and_(self.builder.add(total, align - 1), -align)
            base = self.call_library("aligned_alloc", FunctionType(PTR, [INDEX, INDEX]), [align, total])
        return self.memref(operation.result.type, descriptor._replace(base=base))

    def visit_memref_dealloc(self, operation: Operation) -> None:
        self.call_library("free", FunctionType(VOID, [PTR]), [self.base(operation.operands[0])])

    def visit_memref_get_global(self, operation: Operation) -> Value:
        return self.builder.module.globals[operation["name"]]

    def visit_memref_copy(self, operation: Operation) -> None:
        """Of dense buffers. The others were expanded to loops."""
        source, target = operation.operands
        total = self.times(*self.descriptor(source).sizes, index(_element(source).default_layout.stride))
        self.builder.intrinsic("memmove", self.base(target), self.base(source), total, 0)

    def visit_memref_load(self, operation: Operation) -> Value:
        memref, type = operation.operands[0], result_type(operation)
        address = self._address(memref, self.operands(operation)[1:])
        return self.builder.load(type, address, align=_alignment(memref, type))

    def visit_memref_store(self, operation: Operation) -> None:
        memref, (value, _, *indices) = operation.operands[1], self.operands(operation)
        self.builder.store(value, self._address(memref, indices), align=_alignment(memref, value.type))

    visit_vector_load, visit_vector_store = visit_memref_load, visit_memref_store


def _alignment(memref: dialect.Value, accessed: llvm.Type) -> int:
    element = _element(memref)
    if accessed is not element and element.default_layout.stride * 8 != element.bits:
        raise UnsupportedError("a vector access to elements that are padded in memory")
    return element.default_layout.align
