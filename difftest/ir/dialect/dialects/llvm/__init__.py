"""MLIR's own spelling of LLVM's instructions."""

from difftest.ir.dialect.declaration import Dialect
from difftest.ir.dialect.dialects import cf
from difftest.ir.dialect.dialects.common import for_modelled_types
from difftest.ir.dialect.dialects.llvm import arithmetic, functions, intrinsics, memory, types, variables

_OPERATIONS = [
    *functions.OPERATIONS,
    *variables.OPERATIONS,
    *memory.OPERATIONS,
    *arithmetic.OPERATIONS,
    *intrinsics.OPERATIONS,
    *cf.branches("llvm"),
]
DIALECT = Dialect("llvm", for_modelled_types(_OPERATIONS), {"!llvm": types.read_type})
