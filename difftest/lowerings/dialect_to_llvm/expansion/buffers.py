"""What expansions do with buffers. A new tensor gets its own, which is written once and never freed."""

from collections.abc import Sequence

from difftest.ir import dialect
from difftest.ir.dialect import MemRefType, Operation, Strided, Type, Value
from difftest.ir.dialect.dialects.slices import Mixed, ranked
from difftest.ir.dialect.shaped import AnyTensorType
from difftest.lowerings.dialect_to_llvm.expansion.expander import KEEP, Expander, Expansion
from difftest.lowerings.dialect_to_llvm.types import buffer_type

_CAST = "builtin.unrealized_conversion_cast"


def any_layout(shape: tuple[int | None, ...], element: Type) -> MemRefType:
    return MemRefType(shape, element, Strided((None,) * len(shape), None))


class BufferExpansion(Expander):
    def buffer(self, shaped: Value) -> Value:
        """The one that holds a tensor. Anything else stays as it is."""
        if not isinstance(shaped.type, AnyTensorType):
            return shaped
        return self.builder.value(_CAST, shaped, to=buffer_type(shaped.type))

    def tensor(self, buffer: Value, type_: Type) -> Value:
        return self.builder.value(_CAST, self.cast(buffer, buffer_type(type_)), to=type_)

    def cast(self, buffer: Value, type_: Type) -> Value:
        return buffer if buffer.type is type_ else self.builder.value("memref.cast", buffer, to=type_)

    def allocate(self, like: Type, sizes: Sequence[Mixed]) -> Value:
        """A dense buffer of that type's shape and elements."""
        shape = like.shape if isinstance(like, dialect.TensorType | MemRefType) else (None,) * len(sizes)
        dynamic = [self.index(size) for size, fixed in zip(sizes, shape, strict=True) if fixed is None]
        return self.builder.value("memref.alloc", *dynamic, to=MemRefType(shape, dialect.element_of(like)))

    def copy_of(self, shaped: Value) -> Value:
        copy = self.allocate(shaped.type, self.sizes(shaped))
        self.builder.op("memref.copy", self.buffer(shaped), copy)
        return copy

    def load(self, buffer: Value, indices: Sequence[Mixed]) -> Value:
        return self.builder.value("memref.load", buffer, *map(self.index, indices))

    def store(self, element: Value, buffer: Value, indices: Sequence[Mixed]) -> None:
        self.builder.op("memref.store", element, buffer, *map(self.index, indices))

    def fill(self, buffer: Value, element: Value) -> None:
        with self.loops(self.sizes(buffer)) as point:
            self.store(element, buffer, point)

    def visit_memref_copy(self, operation: Operation) -> Expansion:
        source, target = operation.operands
        if all(isinstance(it.type, MemRefType) and not it.type.given_layout for it in operation.operands):
            return KEEP
        sizes = self.sizes(source if isinstance(source.type, MemRefType) else target)
        source, target = (self._with_rank(each, len(sizes)) for each in operation.operands)
        with self.loops(sizes) as point:
            self.store(self.load(source, point), target, point)
        return None

    def _with_rank(self, buffer: Value, rank: int) -> Value:
        if isinstance(buffer.type, MemRefType):
            return buffer
        return self.cast(buffer, any_layout((None,) * rank, dialect.element_of(buffer.type)))

    def visit_memref_realloc(self, operation: Operation) -> Value:
        (old, *dynamic), type_ = operation.operands, operation.result.type
        new = self.builder.value("memref.alloc", *dynamic, to=type_, alignment=operation["alignment"])
        with self.loops([self.compute("minui", *self.sizes(old), *self.sizes(new))]) as point:
            self.store(self.load(old, point), new, point)
        self.builder.op("memref.dealloc", old)
        return new

    def result_sizes(self, operation: Operation, dynamic: Sequence[Value]) -> list[Mixed]:
        given = iter(dynamic)
        return [next(given) if size is None else size for size in ranked(operation.result).shape]
