"""Oracles by name. A stored file may name a built-in one; only the user may name a function."""

import functools
import pkgutil
import re
from importlib.metadata import entry_points

from difftest.model.errors import UsageError
from difftest.oracles.oracle import Oracle

ENTRY_POINT_GROUP = "difftest.oracles"  # of functions
_PRIVATE_GROUP = "difftest._engines"  # of Oracle classes, for difftest's own tests
_DOTTED = r"[^\W\d]\w*(?:\.\w+)*"
_BUILT_IN = {
    "interp-wasm": "difftest.oracles.interpreters:WasmInterpreter",
    "interp-llvm": "difftest.oracles.interpreters:LlvmInterpreter",
    "interp-dialect": "difftest.oracles.interpreters:DialectInterpreter",
    "wasmtime": "difftest.oracles.wasmtime.oracle:Wasmtime",
    "llvmlite": "difftest.oracles.llvmlite.oracle:Llvmlite",
    "v8": "difftest.oracles.v8.oracle:V8",
    "xdsl": "difftest.oracles.xdsl.oracle:Xdsl",
}


def _classes() -> dict[str, str]:
    return _BUILT_IN | {entry.name: entry.value for entry in entry_points(group=_PRIVATE_GROUP)}


def oracle_names() -> list[str]:
    return list(dict.fromkeys([*_classes(), *entry_points(group=ENTRY_POINT_GROUP).names]))


def names_a_function(text: str) -> bool:
    """An option always has an `=`, so `module:function` cannot be taken for `NAME:KEY=VALUE`."""
    head, colon, _ = text.partition(":")
    if head in _BUILT_IN:
        return False
    if colon:
        return bool(re.fullmatch(f"{_DOTTED}:{_DOTTED}", text))
    return text in entry_points(group=ENTRY_POINT_GROUP).names


@functools.cache
def load_oracle(name: str, release: str | None = None) -> Oracle:
    """Never imports a user's code."""
    if path := _BUILT_IN.get(name) or _classes().get(name):
        oracle: Oracle = pkgutil.resolve_name(path)(release)
        return oracle
    if names_a_function(name):
        raise UsageError(
            f"difftest never runs a stored function; name it, with no release or options: --oracle {name}"
        )
    raise UsageError(
        f"unknown oracle {name!r}; choose from {', '.join(oracle_names())}, or name a package.module:function"
    )
