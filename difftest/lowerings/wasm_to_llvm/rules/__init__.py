"""One rule for each operator, in a module for each subject. Importing a module registers its rules."""

from difftest.lowerings.wasm_to_llvm.rules import (  # noqa: F401
    aggregates,
    calls,
    control,
    memory,
    numeric,
    references,
    stores,
    variables,
    wide,
)
from difftest.lowerings.wasm_to_llvm.rules.registry import RULES

__all__ = ["RULES"]
