"""Types, and the constants that one attribute can hold."""

import functools

from difftest.ir import dialect, llvm
from difftest.ir.dialect.strings import from_bytes


@functools.lru_cache(maxsize=4096)
def lower_type(type: llvm.Type) -> dialect.Type:
    if isinstance(type, llvm.IntType):
        return dialect.IntegerType(type.bits)
    if isinstance(type, llvm.FloatType):
        return dialect.FloatType(type.bits)
    if isinstance(type, llvm.VectorType):
        return dialect.VectorType(type.count, lower_type(type.element))
    if isinstance(type, llvm.ArrayType):
        return dialect.ArrayType(type.count, lower_type(type.element))
    if isinstance(type, llvm.StructType):
        return dialect.StructType(tuple(map(lower_type, type.fields)), type.packed)
    if isinstance(type, llvm.FunctionType):
        params = tuple(map(lower_type, type.params))
        return dialect.LLVMFunctionType(params, result_types(type.result), type.variadic)
    assert type is llvm.PTR, type
    return dialect.POINTER


def result_types(type: llvm.Type) -> tuple[dialect.Type, ...]:
    return () if type is llvm.VOID else (lower_type(type),)


def literal(constant: llvm.Constant) -> dialect.Attribute | None:
    """For a number, a string, or a vector or an array of numbers."""
    type = constant.type
    if isinstance(constant, llvm.ScalarConstant) and type is not llvm.PTR:
        return dialect.NumberAttr(constant.bits, lower_type(type))
    if isinstance(constant, llvm.BytesConstant):
        return dialect.StringAttr(from_bytes(constant.data))
    if not isinstance(constant, llvm.AggregateConstant) or isinstance(type, llvm.StructType):
        return None
    numbers = [_number(element) for element in constant.elements]
    bits = tuple(number for number in numbers if number is not None)
    if not bits or len(bits) < len(numbers):
        return None
    element = lower_type(constant.elements[0].type)
    if type.lanes:
        return dialect.DenseAttr(bits, dialect.VectorType(len(bits), element))
    return dialect.DenseAttr(bits, dialect.TensorType((len(bits),), element))


def _number(constant: llvm.Constant) -> int | None:
    """Undef and poison may be any number, so they are zero."""
    if not isinstance(constant.type, llvm.IntType | llvm.FloatType):
        return None
    return 0 if isinstance(constant, llvm.Undef | llvm.Poison) else llvm.bits_of(constant)
