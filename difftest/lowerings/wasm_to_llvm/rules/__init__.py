"""One rule for each operator, in a module for each subject."""

import importlib

from difftest.lowerings.wasm_to_llvm.rules.registry import RULES

__all__ = ["RULES"]

for _subject in ("aggregates", "calls", "control", "memory", "numeric", "references", "stores", "variables"):
    importlib.import_module(f"{__name__}.{_subject}")
