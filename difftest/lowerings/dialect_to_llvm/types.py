"""Types and literals.

An index is an integer. A function is a pointer. A memref is a pointer too, or a struct of the pointer and
whichever of its offset, sizes and strides are known only at run time. A tensor is a dense memref.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, repeat

from difftest.ir import dialect, llvm
from difftest.ir.dialect.shaped import AnyMemRefType, AnyTensorType, UnrankedMemRefType
from difftest.ir.dialect.strings import to_bytes
from difftest.ir.numerics.integers import signed
from difftest.ir.target import TARGET
from difftest.model.errors import UnsupportedError

MAX_MEMBERS = 1 << 22  # of a constant that must be spelled out
MOST_DIMENSIONS = 6  # of a memref with no rank
INDEX = llvm.IntType(TARGET.index_bits)
_FILLS: dict[str, Callable[[llvm.Type], llvm.Constant]] = {
    "#llvm.zero": llvm.zero,
    "#llvm.undef": llvm.Undef,
    "#llvm.poison": llvm.Poison,
}


@functools.lru_cache(maxsize=4096)
def lower_type(type: dialect.Type) -> llvm.Type:
    if not type.is_modelled or isinstance(type, dialect.LLVMFunctionType):
        raise UnsupportedError("a type that LLVM has no counterpart of", type.text)
    if isinstance(type, dialect.IntegerType | dialect.IndexType):
        return llvm.IntType(type.width)
    if isinstance(type, dialect.FloatType):
        return llvm.FloatType(type.width, type.machine_shape.kind)
    if isinstance(type, dialect.VectorType):
        return llvm.VectorType(lower_type(type.element), type.count)
    if isinstance(type, dialect.ArrayType):
        return llvm.ArrayType(lower_type(type.element), type.count)
    if isinstance(type, dialect.StructType):
        return llvm.StructType(map(lower_type, type.fields), type.packed)
    if isinstance(type, AnyTensorType):
        return lower_type(buffer_type(type))
    if isinstance(type, AnyMemRefType) and (dynamic := fixed_numbers(type).count(None)):
        return llvm.StructType([llvm.PTR, *[INDEX] * dynamic])
    return llvm.PTR


def buffer_type(tensor: dialect.Type) -> dialect.Type:
    if isinstance(tensor, dialect.TensorType):
        return dialect.MemRefType(tensor.shape, tensor.element)
    return UnrankedMemRefType(dialect.element_of(tensor))


def fixed_numbers(memref: dialect.Type) -> tuple[int | None, ...]:
    """The offset, the sizes, and a layout's strides; with no rank, room for them all and then the rank."""
    if not isinstance(memref, dialect.MemRefType):
        return (None,) * (2 * MOST_DIMENSIONS + 2)
    layout = memref.given_layout
    return (layout.offset, *memref.shape, *layout.strides) if layout else (0, *memref.shape)


def signature_of(type: dialect.FunctionType | dialect.LLVMFunctionType) -> llvm.FunctionType:
    variadic = isinstance(type, dialect.LLVMFunctionType) and type.variadic
    return llvm.FunctionType(_result_type(type.results), map(lower_type, type.params), variadic)


def _result_type(results: Sequence[dialect.Type]) -> llvm.Type:
    """Several results make a struct."""
    types = [lower_type(result) for result in results]
    if len(types) <= 1:
        return types[0] if types else llvm.VOID
    if sum(type.is_float or type.lanes is not None for type in types) > TARGET.float_result_registers:
        types = [
            type.with_scalar(llvm.IntType(type.scalar.bits)) if type.is_float else type for type in types
        ]
    return llvm.StructType(types)


def constant_of(attribute: dialect.Attribute, type: llvm.Type) -> llvm.Constant:
    if isinstance(attribute, dialect.NumberAttr):
        width = dialect.width_of(attribute.type)  # `llvm.mlir.constant` may have another than its result
        return llvm.const(type, signed(attribute.bits, width) if width > 1 else attribute.bits)
    if isinstance(attribute, dialect.StringAttr):
        return llvm.byte_string(to_bytes(attribute.text))
    if isinstance(attribute, dialect.DenseAttr):
        elements = attribute.elements
        if not any(elements):
            return llvm.zero(type)
        return _from_elements(repeat(elements[0]) if len(elements) == 1 else iter(elements), type)
    if isinstance(attribute, dialect.OpaqueAttr) and attribute.spelling in _FILLS:
        return _FILLS[attribute.spelling](type)
    if (
        isinstance(attribute, dialect.ArrayAttr)
        and isinstance(type, llvm.ArrayType | llvm.StructType)
        and len(attribute.items) == type.count
    ):
        members = (constant_of(item, type.member(index)) for index, item in enumerate(attribute.items))
        return llvm.AggregateConstant(type, tuple(members))
    raise UnsupportedError("a constant of this kind", str(attribute)[:40])


def require_spellable(type: llvm.Type) -> None:
    if type.default_layout.size > MAX_MEMBERS * 8 or (
        isinstance(type, llvm.ArrayType) and type.count > MAX_MEMBERS
    ):
        raise UnsupportedError("a very large constant that is not all zeros", str(type))


def _from_elements(bits: Iterator[int], type: llvm.Type) -> llvm.Constant:
    if not isinstance(type, llvm.ArrayType | llvm.VectorType):
        return llvm.const(type, next(bits))
    require_spellable(type)
    if isinstance(type, llvm.ArrayType) and type.element is llvm.I8:
        return llvm.byte_string(bytes(number & 0xFF for number in islice(bits, type.count)))
    return llvm.AggregateConstant(type, tuple(_from_elements(bits, type.element) for _ in range(type.count)))
