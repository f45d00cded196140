"""The built-in dialects, one module each."""

from difftest.ir.dialect.dialects import (
    affine,
    arith,
    bufferization,
    builtin,
    cf,
    func,
    index,
    linalg,
    llvm,
    math,
    memref,
    scf,
    tensor,
    ub,
    vector,
)

BUILT_IN = tuple(
    module.DIALECT
    for module in (
        builtin,
        func,
        arith,
        math,
        cf,
        scf,
        memref,
        vector,
        ub,
        llvm,
        tensor,
        bufferization,
        affine,
        index,
        linalg,
    )
)
