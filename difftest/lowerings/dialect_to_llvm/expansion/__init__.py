"""Rewrites the higher dialects into the loops, buffers and scalars that the lowering to LLVM takes.

Each dialect's expansion is a class with a method for each of its operations.
"""

from difftest.ir import dialect
from difftest.lowerings.dialect_to_llvm.expansion.bufferization import BufferizationExpansion
from difftest.lowerings.dialect_to_llvm.expansion.tensors import TensorExpansion


class _Expansion(BufferizationExpansion, TensorExpansion):
    pass


def expanded(module: dialect.Module) -> dialect.Module:
    """A copy."""
    copy = dialect.clone(module)
    _Expansion(copy).run()
    return copy
