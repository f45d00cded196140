"""Rewrites the higher dialects into the loops, buffers and scalars that the lowering to LLVM takes.

Each dialect's expansion is a class with a method for each of its operations.
"""

from difftest.ir import dialect
from difftest.lowerings.dialect_to_llvm.expansion.affine import AffineExpansion
from difftest.lowerings.dialect_to_llvm.expansion.bufferization import BufferizationExpansion
from difftest.lowerings.dialect_to_llvm.expansion.indices import IndexExpansion
from difftest.lowerings.dialect_to_llvm.expansion.linalg import LinalgExpansion
from difftest.lowerings.dialect_to_llvm.expansion.tensors import TensorExpansion
from difftest.lowerings.dialect_to_llvm.expansion.vector_accesses import VectorAccessExpansion


class _Expansion(
    AffineExpansion,
    IndexExpansion,
    VectorAccessExpansion,
    BufferizationExpansion,
    TensorExpansion,
    LinalgExpansion,
):
    pass


def expanded(module: dialect.Module) -> dialect.Module:
    """A copy."""
    copy = dialect.clone(module)
    _Expansion(copy).run()
    return copy
