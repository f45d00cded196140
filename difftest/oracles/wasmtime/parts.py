"""The parts of wasmtime whose code a guided campaign watches: ISLE's terms, and other code by its module."""

import re
from itertools import takewhile

# What comes before a crate's name in Rust's v0 mangling, and in the legacy one, where an impl is spelt out.
_START = re.compile(r"_R[A-Za-z0-9_]*?Cs[A-Za-z0-9]+_|_ZN")
_IMPL = re.compile(r"_ZN\d+_\$LT\$([\w.]+)")
_LENGTH = re.compile(r"\d+")
_WATCHED = re.compile(
    r"cranelift_(codegen|frontend|assembler_x64)|regalloc2|winch_codegen|pulley_interpreter"
    r"|wasmtime(_environ|(_internal)?_cranelift|_runtime)?"
)
_UNWATCHED_MODULES = {"component", "debug", "aarch64", "riscv64", "s390x", "profiling_agent", "coredump"}
_HAS_PARTS_OF_ITS_OWN = {"isa", "runtime", "vm", "translate", "codegen"}
_TERM = "constructor_"


def part_of(symbol: str) -> str:
    crate, *path = _path_of(symbol) or [""]
    if not _WATCHED.fullmatch(crate) or not _UNWATCHED_MODULES.isdisjoint(path):
        return ""
    if path and path[-1].startswith(_TERM):
        return f"ISLE {path[path[0] == 'isa']}: {path[-1].removeprefix(_TERM)}"
    depth = 1 + len(list(takewhile(_HAS_PARTS_OF_ITS_OWN.__contains__, path)))
    return "::".join([crate, *takewhile(str.islower, path[:depth])])


def _path_of(symbol: str) -> list[str]:
    """The names from its crate's on, up to the first type or hash."""
    if impl := _IMPL.match(symbol):
        return impl[1].split("..")
    start, names = _START.match(symbol), []
    at = start.end() if start else len(symbol)
    while length := _LENGTH.match(symbol, at):
        at = length.end() + int(length[0])
        names.append(symbol[length.end() : at])
    return names[:-1] if symbol.startswith("_ZN") else names
