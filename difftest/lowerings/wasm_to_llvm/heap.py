"""Structs, arrays and exceptions, in a heap that never collects. New objects are therefore all zeros.

An object starts with an i32: the number of its type, or an exception's tag. Nothing lives at 0, so the number
that is read through null is 0 too.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from difftest.ir import llvm, wasm
from difftest.ir.llvm import I8, I32, I64, Type, Value, const
from difftest.ir.target import TARGET
from difftest.lowerings.wasm_to_llvm.code import Code, Exhaustion, internal_global
from difftest.lowerings.wasm_to_llvm.representation import REFERENCE, types_of
from difftest.lowerings.wasm_to_llvm.spans import Span
from difftest.model.limits import MEBIBYTE
from difftest.model.outcomes import Trap

HEAP_BYTES = 4 * MEBIBYTE
_ALIGN = 16
_LENGTH_OFFSET = 4
_ELEMENTS_OFFSET = _ALIGN


def address_of(code: Code, reference: Value) -> Value:
    heap = internal_global(code.module, "heap", llvm.zero(llvm.ArrayType(I8, HEAP_BYTES)))
    heap.align = _ALIGN
    return code.offset(heap, code.fitted(reference, I64), "inbounds")


def header_of(code: Code, reference: Value) -> Value:
    return code.load(I32, address_of(code, reference))


def _allocate(code: Code, header: int, size: Value) -> tuple[Value, Value]:
    """Gives the new object's reference and its address."""
    top = internal_global(code.module, "heap.top", const(I64, _ALIGN))
    start = code.load(I64, top)
    end = code.add(start, code.folded("and", code.folded("add", size, _ALIGN - 1), -_ALIGN))
    code.fail_if(code.icmp("uge", end, HEAP_BYTES), Exhaustion.MEMORY)
    code.store(end, top)
    address = address_of(code, start)
    code.store(const(I32, header), address)
    return code.trunc(start, REFERENCE), address


@dataclass(frozen=True, slots=True)
class Record:
    """The layout of a struct or of an exception. That of a subtype starts with it."""

    layout: llvm.StructType

    @classmethod
    def of(cls, fields: Sequence[wasm.StorageType]) -> "Record":
        return cls(llvm.StructType([I32, *types_of(fields)]))

    @property
    def fields(self) -> Sequence[Type]:
        return self.layout.fields[1:]

    def new(self, code: Code, header: int, values: Sequence[Value]) -> Value:
        reference, address = _allocate(code, header, const(I64, self.layout.default_layout.size))
        for index, value in enumerate(values):
            self.store(code, address, index, value)
        return reference

    def load(self, code: Code, address: Value, index: int) -> Value:
        return code.load(self.fields[index], self._field(code, address, index))

    def store(self, code: Code, address: Value, index: int, value: Value) -> None:
        code.store(code.fitted(value, self.fields[index]), self._field(code, address, index))

    def _field(self, code: Code, address: Value, index: int) -> Value:
        return code.offset(address, self.layout.offset(index + 1, TARGET), "inbounds")


def new_array(code: Code, header: int, element: Type, length: Value) -> tuple[Value, Span]:
    count = code.fitted(length, I64)
    size = code.folded("add", code.folded("mul", count, element.default_layout.stride), _ELEMENTS_OFFSET)
    reference, address = _allocate(code, header, size)
    code.store(length, code.offset(address, _LENGTH_OFFSET, "inbounds"))
    return reference, _elements(code, address, element, count)


def array_length(code: Code, address: Value) -> Value:
    return code.load(I32, code.offset(address, _LENGTH_OFFSET, "inbounds"))


def array_at(code: Code, address: Value, element: Type) -> Span:
    return _elements(code, address, element, code.zext(array_length(code, address), I64))


def _elements(code: Code, address: Value, element: Type, count: Value) -> Span:
    return Span(code.offset(address, _ELEMENTS_OFFSET, "inbounds"), element, count, Trap.ARRAY_OUT_OF_BOUNDS)
