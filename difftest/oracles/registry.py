"""Oracles by name. A stored file may name a built-in one; only the user may name a function or a command."""

import functools
import pkgutil
import re
import shlex
from importlib.metadata import entry_points

from difftest.model.errors import UsageError
from difftest.oracles.oracle import Oracle
from difftest.process.command_lines import PLACEHOLDER

ENTRY_POINT_GROUP = "difftest.oracles"  # of functions
_PRIVATE_GROUP = "difftest._engines"  # of Oracle classes, for difftest's own tests
COMMAND_NAME, COMMAND_PREFIX = "cmd", "cmd:run="  # a command's oracle is named by the prefix and the command
COMPILER_PREFIX = "cmd:compile="  # of one that only compiles
COMMAND_SUMMARY = "any command that runs a self-checking case"
COMMAND_HINT = (
    "it needs a command, as in --oracle 'cmd:run=lli {in.ll}' or 'cmd:compile=llc {in.ll} -o {out.s}'"
)
_COMMAND = re.compile(
    r"""(?:cmd(?:[:=\s]|$)\s*(?:run=|(compile)=)?)?(?:"([^"]*)"|'([^']*)'|(.*))""", re.DOTALL
)
_DOTTED = r"[^\W\d]\w*(?:\.\w+)*"
_BUILT_IN = {
    "interp-wasm": "difftest.oracles.interpreters:WasmInterpreter",
    "interp-llvm": "difftest.oracles.interpreters:LlvmInterpreter",
    "interp-dialect": "difftest.oracles.interpreters:DialectInterpreter",
    "wasmtime": "difftest.oracles.wasmtime.oracle:Wasmtime",
    "llvmlite": "difftest.oracles.llvmlite.oracle:Llvmlite",
    "llc": "difftest.oracles.backends.llc:Llc",
    "v8": "difftest.oracles.v8.oracle:V8",
    "spidermonkey": "difftest.oracles.spidermonkey.oracle:SpiderMonkey",
    "jsc": "difftest.oracles.jsc.oracle:JavaScriptCore",
    "wasmer": "difftest.oracles.wasmer.oracle:Wasmer",
    "wasmtime-aarch64": "difftest.oracles.wasmtime_aarch64.oracle:WasmtimeAarch64",
    "mlir": "difftest.oracles.mlir.oracle:Mlir",
    "xdsl": "difftest.oracles.xdsl.oracle:Xdsl",
}


def _classes() -> dict[str, str]:
    return _BUILT_IN | {entry.name: entry.value for entry in entry_points(group=_PRIVATE_GROUP)}


def oracle_names() -> list[str]:
    return list(dict.fromkeys([*_classes(), *entry_points(group=ENTRY_POINT_GROUP).names]))


def names_a_command(text: str) -> bool:
    return text.partition(":")[0] == COMMAND_NAME or bool(PLACEHOLDER.search(text))


def command_in(text: str) -> str:
    """All that follows `cmd:compile=` or `cmd:run=`, without any quotes. The latter may be left out."""
    found = _COMMAND.fullmatch(text)
    assert found
    if command := "".join(found.groups("")[1:]).strip():
        return command
    raise UsageError(f"the {COMMAND_NAME} oracle has nothing to run: {COMMAND_HINT}")


def names_a_compiler(text: str) -> bool:
    found = _COMMAND.fullmatch(text)
    return bool(found and found[1])


def names_a_function(text: str) -> bool:
    """An option always has an `=`, so `module:function` cannot be taken for `NAME:KEY=VALUE`."""
    head, colon, _ = text.partition(":")
    if head in (*_BUILT_IN, COMMAND_NAME):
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
    if names_a_command(name):
        option = shlex.join(["--oracle", name])
        raise UsageError(f"difftest never runs a stored command; to run this one, add {option}")
    if names_a_function(name):
        raise UsageError(
            f"difftest never runs a stored function; name it, with no release or options: --oracle {name}"
        )
    raise UsageError(
        f"unknown oracle {name!r}; choose from {', '.join(oracle_names())},"
        f" or name {COMMAND_PREFIX}COMMAND or a package.module:function"
    )
