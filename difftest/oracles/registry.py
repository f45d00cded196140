"""Oracles by name: the built-in ones, and those that other packages add as entry points."""

import functools
from importlib.metadata import EntryPoint, entry_points

from difftest.model.errors import UsageError
from difftest.oracles.oracle import Oracle

ENTRY_POINT_GROUP = "difftest.oracles"
_BUILT_IN = {
    "interp-wasm": "difftest.oracles.interpreters:WasmInterpreter",
    "interp-llvm": "difftest.oracles.interpreters:LlvmInterpreter",
    "interp-dialect": "difftest.oracles.interpreters:DialectInterpreter",
    "wasmtime": "difftest.oracles.wasmtime.oracle:Wasmtime",
    "llvmlite": "difftest.oracles.llvmlite.oracle:Llvmlite",
    "v8": "difftest.oracles.v8.oracle:V8",
    "xdsl": "difftest.oracles.xdsl.oracle:Xdsl",
}


def oracle_names() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *entry_points(group=ENTRY_POINT_GROUP).names]))


@functools.cache
def load_oracle(name: str, release: str | None = None) -> Oracle:
    if name in _BUILT_IN:
        entry = EntryPoint(name, _BUILT_IN[name], ENTRY_POINT_GROUP)
    elif name in oracle_names():
        entry = entry_points(group=ENTRY_POINT_GROUP)[name]
    else:
        raise UsageError(f"unknown oracle {name!r}; choose from {', '.join(oracle_names())}")
    oracle: Oracle = entry.load()(release)
    return oracle
