"""The memref dialect, and the vector dialect's accesses. Elements lie in row-major order."""

from collections.abc import Sequence

from difftest.ir import dialect, llvm
from difftest.ir.dialect import Operation
from difftest.ir.llvm import PTR, VOID, FunctionType, Value
from difftest.ir.target import TARGET
from difftest.lowerings.dialect_to_llvm.control import ControlLowering
from difftest.lowerings.dialect_to_llvm.emitter import Results, result_type
from difftest.lowerings.dialect_to_llvm.types import INDEX, lower_type
from difftest.model.errors import UnsupportedError


def _shape(memref: dialect.Value) -> tuple[int | None, ...]:
    assert isinstance(memref.type, dialect.MemRefType)
    return memref.type.shape


def _element(memref: dialect.Value) -> llvm.Type:
    return lower_type(dialect.element_of(memref.type))


class MemRefLowering(ControlLowering):
    def _base(self, memref: dialect.Value) -> Value:
        value = self.values[memref]
        return value if value.type is PTR else self.builder.extractvalue(value, 0)

    def _size(self, memref: dialect.Value, dimension: int) -> Value:
        shape = _shape(memref)
        if (size := shape[dimension]) is not None:
            return llvm.const(INDEX, size)
        return self.builder.extractvalue(self.values[memref], 1 + shape[:dimension].count(None))

    def _describe(self, operation: Operation, base: Value, dynamic_sizes: Sequence[Value]) -> Value:
        return (
            self.builder.aggregate(result_type(operation), [base, *dynamic_sizes]) if dynamic_sizes else base
        )

    def _product(self, memref: dialect.Value, dynamic_sizes: Sequence[Value], unit: int) -> Value:
        """The number of elements, times `unit`."""
        for size in _shape(memref):
            unit *= 1 if size is None else size
        total: Value = llvm.const(INDEX, unit)
        for dynamic in dynamic_sizes:
            total = self.builder.mul(dynamic, total)
        return total

    def _dynamic_sizes(self, memref: dialect.Value, shape: Sequence[int | None]) -> list[Value]:
        return [self._size(memref, dimension) for dimension, size in enumerate(shape) if size is None]

    def _address(self, memref: dialect.Value, indices: Sequence[dialect.Value]) -> Value:
        if not indices:
            return self._base(memref)
        position = self.values[indices[0]]
        for dimension, index in enumerate(indices[1:], 1):
            position = self.builder.add(
                self.builder.mul(position, self._size(memref, dimension)), self.values[index]
            )
        return self.builder.gep(_element(memref), self._base(memref), [position], "inbounds")

    def visit_memref_alloca(self, operation: Operation) -> Value:
        sizes, element = self.operands(operation), _element(operation.result)
        count, align = (
            self._product(operation.result, sizes, 1),
            max(operation["alignment"] or 1, element.default_layout.align),
        )
        if isinstance(count, llvm.ScalarConstant):
            return self.builder.insert(llvm.Alloca(llvm.ArrayType(element, count.bits), None, align))
        return self._describe(operation, self.builder.insert(llvm.Alloca(element, count, align)), sizes)

    def visit_memref_alloca_scope(self, operation: Operation) -> Results:
        saved = self.builder.intrinsic("stacksave")
        (body,), join = self._arms(operation, "scope")
        self.builder.br(body)
        results = self._continue_at(join)
        self.builder.intrinsic("stackrestore", saved)
        return results

    visit_memref_alloca_scope_return = ControlLowering.visit_scf_yield

    def visit_memref_alloc(self, operation: Operation) -> Value:
        sizes, element = self.operands(operation), _element(operation.result)
        total = self._product(operation.result, sizes, element.default_layout.stride)
        align = max(operation["alignment"] or 1, element.default_layout.align)
        if align <= TARGET.malloc_align:
            base = self.call_library("malloc", FunctionType(PTR, [INDEX]), [total])
        else:  # C wants a multiple of the alignment
            total = self.builder.and_(self.builder.add(total, align - 1), -align)
            base = self.call_library("aligned_alloc", FunctionType(PTR, [INDEX, INDEX]), [align, total])
        return self._describe(operation, base, sizes)

    def visit_memref_dealloc(self, operation: Operation) -> None:
        self.call_library("free", FunctionType(VOID, [PTR]), [self._base(operation.operands[0])])

    def visit_memref_get_global(self, operation: Operation) -> Value:
        return self.builder.module.globals[operation["name"]]

    def visit_memref_cast(self, operation: Operation) -> Value:
        (source,) = operation.operands
        return self._describe(
            operation, self._base(source), self._dynamic_sizes(source, _shape(operation.result))
        )

    def visit_memref_dim(self, operation: Operation) -> Value:
        memref, wanted = operation.operands[0], self.values[operation.operands[1]]
        rank = len(_shape(memref))
        if isinstance(wanted, llvm.ScalarConstant) and wanted.bits < rank:
            return self._size(memref, wanted.bits)
        size = self._size(memref, 0)
        for dimension in range(1, rank):
            size = self.builder.select(
                self.builder.icmp("eq", wanted, dimension), self._size(memref, dimension), size
            )
        return size

    def visit_memref_copy(self, operation: Operation) -> None:
        source, target = operation.operands
        total = self._product(
            source, self._dynamic_sizes(source, _shape(source)), _element(source).default_layout.stride
        )
        self.builder.intrinsic("memmove", self._base(target), self._base(source), total, 0)

    def visit_memref_load(self, operation: Operation) -> Value:
        memref, *indices = operation.operands
        type = result_type(operation)
        return self.builder.load(type, self._address(memref, indices), align=_alignment(memref, type))

    def visit_memref_store(self, operation: Operation) -> None:
        value, (memref, *indices) = self.values[operation.operands[0]], operation.operands[1:]
        self.builder.store(value, self._address(memref, indices), align=_alignment(memref, value.type))

    visit_vector_load, visit_vector_store = visit_memref_load, visit_memref_store


def _alignment(memref: dialect.Value, accessed: llvm.Type) -> int:
    element = _element(memref)
    if accessed is not element and element.default_layout.stride * 8 != element.bits:
        raise UnsupportedError("a vector access to elements that are padded in memory")
    return element.default_layout.align
