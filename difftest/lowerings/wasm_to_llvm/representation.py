"""How Wasm's values look in LLVM.

A reference is an i32, and null is 0. A function's is its handle, and an exception's is its place in the heap.
The low bits of an `any` or an `extern` say what it is, so that converting between the two costs nothing.
"""

from collections.abc import Sequence

from difftest.ir import llvm, wasm

V128 = llvm.VectorType(llvm.I32, 4)
REFERENCE = llvm.I32

I31_TAG = 0b1
HOST_TAG = 0b10
TAG_BITS = 2  # they are clear in an object's reference, which is its place in the heap
TAG_MASK = (1 << TAG_BITS) - 1

_PLAIN_TYPES: dict[wasm.StorageType, llvm.Type] = {
    wasm.PackedType.I8: llvm.I8,
    wasm.PackedType.I16: llvm.I16,
    wasm.I32: llvm.I32,
    wasm.I64: llvm.I64,
    wasm.F32: llvm.FLOAT,
    wasm.F64: llvm.DOUBLE,
    wasm.V128: V128,
}


def type_of(type_: wasm.StorageType) -> llvm.Type:
    return REFERENCE if isinstance(type_, wasm.RefType) else _PLAIN_TYPES[type_]


def types_of(types: Sequence[wasm.StorageType]) -> list[llvm.Type]:
    return [type_of(type_) for type_ in types]


def signature_of(type_: wasm.FuncType) -> llvm.FunctionType:
    """Several results are a struct, with floats as integers: LLVM returns a third float in an x87 register,
    which quiets a signalling NaN."""
    results = types_of(type_.results)
    if len(results) > 1:
        results = [llvm.StructType([llvm.IntType(each.bits) if each.is_float else each for each in results])]
    return llvm.FunctionType(results[0] if results else llvm.VOID, types_of(type_.params))


def lanes_of(scalar: llvm.Type) -> llvm.VectorType:
    """The view of a v128 that has such lanes."""
    return llvm.VectorType(scalar, V128.bits // scalar.bits)
