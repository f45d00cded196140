"""Differential testing and fuzzing across compiler IRs.

The names in `__all__` are public, and so are those of `difftest.strategies`, `difftest.ir.wasm`,
`difftest.ir.llvm` and `difftest.ir.dialect`. Everything else is private.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from difftest.api import (
        Case,
        Comparison,
        Result,
        assert_equivalent,
        compare,
        generate,
        load,
        lower,
        reduce,
        run,
    )
    from difftest.model.errors import (
        DifftestError,
        InconclusiveError,
        InputError,
        UnsupportedError,
        UsageError,
    )
    from difftest.model.outcomes import Trap
    from difftest.oracles.contract import Call, Snapshot, oracle
    from difftest.strategies import dialect_modules, llvm_functions, wasm_modules

__all__ = [
    "Call",
    "Case",
    "Comparison",
    "DifftestError",
    "InconclusiveError",
    "InputError",
    "Result",
    "Snapshot",
    "Trap",
    "UnsupportedError",
    "UsageError",
    "assert_equivalent",
    "compare",
    "dialect_modules",
    "generate",
    "llvm_functions",
    "load",
    "lower",
    "oracle",
    "reduce",
    "run",
    "wasm_modules",
]

# Every command, worker and pytest run imports this package, so a name is loaded only when it is used.
_HOMES = {
    **dict.fromkeys(__all__, "difftest.api"),
    **{name: "difftest.model.errors" for name in __all__ if name.endswith("Error")},
    "Trap": "difftest.model.outcomes",
    **dict.fromkeys(["Call", "Snapshot", "oracle"], "difftest.oracles.contract"),
    **dict.fromkeys(["dialect_modules", "llvm_functions", "wasm_modules"], "difftest.strategies"),
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name == "strategies":
            return importlib.import_module("difftest.strategies")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*__all__, *globals()})
