"""Writes docs/features.md from the code: python -m tests.feature_table"""

from collections import Counter
from pathlib import Path

from difftest.ir.wasm import FEATURES, OPERATORS
from difftest.ir.wasm.operators import LIBC
from difftest.lowerings.lowering import lowering
from difftest.routes.specs import OracleSpec

PAGE = Path(__file__).parent.parent / "docs" / "features.md"
HEAD = """# Wasm proposals, by oracle and lowering

`python -m tests.feature_table` writes this page from the code. The names are those that `--features` takes,
and wasmtime is release {release}. A case reaches llvmlite, the dialect IR and xDSL through the lowering to
LLVM.
"""
TAIL = """
`wasmtime-aarch64` has the features of `wasmtime`, but its Winch has no threads. `jsc:tier=ipint` has no SIMD,
and `wasmer:backend=singlepass` has neither SIMD nor exceptions.

No engine runs `memory.discard` (`memory_control`) or the `global.atomic.*` operators
(`shared_everything_threads`). They are tested from their proposals' text, and against their lowering to LLVM,
which was written apart from the interpreter. Threads are tested on one thread.

## Operators that difftest does not have

wasmparser 0.263, which is in wasmtime 51, has 43 more. No engine here turns any of them on by default.
A module that uses one is refused.

| Proposal | Operators |
| --- | --- |
| Stack switching | `cont.new`, `cont.bind`, `suspend`, `resume`, \
`resume_throw`, `resume_throw_ref`, `switch` |
| Custom descriptors | `struct.new_desc`, `struct.new_default_desc`, `ref.get_desc`, \
`ref.cast_desc_eq` (two forms), `br_on_cast_desc_eq`, `br_on_cast_desc_eq_fail` |
| Shared-everything threads | `struct.atomic.*` (11), `array.atomic.*` (11), \
`table.atomic.*` (4), `ref.i31_shared`, `pause` |
| None | `select` with several types, which can be read but is never valid |
"""
WASMTIME_RELEASE = "51.0.0"
BACKENDS = ("cranelift", "winch", "pulley")


def page():
    specs = {
        **{f"wasmtime, {name}": f"wasmtime@{WASMTIME_RELEASE}:backend={name}" for name in BACKENDS},
        **{name: name for name in ("v8", "spidermonkey", "jsc", "wasmer")},
    }
    columns = {
        "interp-wasm": OracleSpec("interp-wasm").features,
        **{name: OracleSpec.parse(text, check=False).features for name, text in specs.items()},
        "Lowering to LLVM": lowering("wasm", "llvm").features,
    }
    counts = Counter(operator.proposal for operator in OPERATORS.values())
    rows = [["Feature", "Operators", *columns], ["---"] * (2 + len(columns))]
    rows.append(["Wasm 1.0", str(counts["mvp"]), *["yes"] * len(columns)])
    for feature in sorted(FEATURES - {LIBC}):
        marks = ["yes" if feature in features else "no" for features in columns.values()]
        rows.append([f"`{feature}`", str(counts[feature]), *marks])
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"{HEAD.format(release=WASMTIME_RELEASE)}\n{table}{TAIL}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
