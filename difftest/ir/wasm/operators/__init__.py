"""The operator table, which the codec, printer, validator, interpreter and visitors all read."""

from collections.abc import Mapping

from difftest.ir.wasm.operators import atomic, scalar, structural, vector
from difftest.ir.wasm.operators.row import Family, Imm, Operator

__all__ = ["EMBEDDER", "FEATURES", "LIBC", "OPERATORS", "Family", "Imm", "Operator"]

OPERATORS: Mapping[str, Operator] = {
    row.name: row for row in (*structural.ROWS, *scalar.ROWS, *atomic.ROWS, *vector.ROWS)
}

LIBC = "libc"  # the module that lowered C programs import from, and the feature of providing it
EMBEDDER = "embedder"  # the feature of providing host functions that fail or call back
_FEATURES_WITHOUT_OPERATORS = {
    "mutable_globals",
    "multi_value",
    "memory64",
    "multi_memory",
    "extended_const",
    LIBC,
    EMBEDDER,
}
FEATURES = frozenset({row.proposal for row in OPERATORS.values()} - {"mvp"} | _FEATURES_WITHOUT_OPERATORS)
