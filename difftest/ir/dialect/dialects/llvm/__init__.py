"""MLIR's own spelling of LLVM's instructions."""

from difftest.ir.dialect.declaration import Dialect
from difftest.ir.dialect.dialects import cf
from difftest.ir.dialect.dialects.llvm import arithmetic, functions, intrinsics, memory, variables

DIALECT = Dialect(
    "llvm",
    [
        *functions.OPERATIONS,
        *variables.OPERATIONS,
        *memory.OPERATIONS,
        *arithmetic.OPERATIONS,
        *intrinsics.OPERATIONS,
        *cf.branches("llvm"),
    ],
)
