"""The built-in dialects, one module each."""

from difftest.ir.dialect.dialects import (
    arith,
    bufferization,
    builtin,
    cf,
    func,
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
    )
)
