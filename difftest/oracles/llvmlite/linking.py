"""A user's module as a machine can compile and link it."""

import ctypes
import functools
import re
from dataclasses import replace

from difftest.ir.libc import is_library_name, is_library_variable, runs_natively
from difftest.ir.llvm.editing import clone_module
from difftest.ir.llvm.features import SYNTAX_RELEASES, oldest_release
from difftest.ir.llvm.module import CONSTRUCTORS, DESTRUCTORS, Function, GlobalVariable, Module, Symbol
from difftest.ir.llvm.releases import for_release
from difftest.ir.llvm.retargeting import CPU_ATTRIBUTES
from difftest.ir.llvm.stripping import strip
from difftest.ir.llvm.types import I32
from difftest.ir.llvm.usage import features_of
from difftest.ir.llvm.values import AggregateConstant, ScalarConstant
from difftest.ir.llvm.world.scope import is_outside
from difftest.ir.target import TARGET
from difftest.model.errors import UnsupportedError

# A program with one of these is never run as machine code.
# fmt: off
NOT_NATIVE = frozenset({
    "unknown_intrinsics", "foreign_layout", "inline_assembly", "special_arguments", "tokens",
    "target_conventions", "address_spaces", "startup_sections", "subnormal_flushing", "unlowered_intrinsics",
    "foreign_abi",
})
# fmt: on
BASE_CPU = "x86-64"  # what LLVM assumes of a function that names none
_PLAIN_NAME = re.compile(r"(?!\.L)[A-Za-z.][\w.$-]*", re.ASCII)
_DEFINED_BY_THE_JIT = frozenset({"atexit", "__cxa_atexit"})  # so the driver has them under other names
# Machines differ in their structs, unsigned numbers or callbacks' results, or in their tables.
_ONLY_AS_ON_X86_64 = re.compile(
    r"__ctype_.*|.*div|cabs.?|qsort.*|bsearch|[hn]to[hn][ls]|.*time.*|clock|strerror|perror|rand_r|_Z.*|.*setjmp"
)
_EXTENDS_INTS = re.compile("riscv64|powerpc64|s390x|loongarch64|mips64|sparcv9")
_OF_A_NEAR_SYMBOL = frozenset({"dso_local", "hidden", "protected", "dllimport"})


def linkable(module: Module, major: int | None = None, triple: str = "") -> Module:
    """For a major release of LLVM, or for any; and for this machine, unless a triple names another.

    Its symbols are still keyed by their names in the case.
    """
    declared = [symbol for symbol in module.symbols() if _is_declared(symbol)]
    for name in (symbol.name for symbol in declared):
        if (is_library_name(name) or is_library_variable(name)) and not runs_natively(name):
            raise UnsupportedError("a part of the C library that is not run as machine code", f"@{name}")
    if not module.target.is_x86_64_abi and any(it.variadic and it.blocks for it in module.functions.values()):
        raise UnsupportedError("variadic functions of another target")
    if any(map(_has_null_entry, filter(None, map(module.globals.get, (CONSTRUCTORS, DESTRUCTORS))))):
        raise UnsupportedError("a null constructor, which ends the list for a back end")
    is_too_new = major and major < SYNTAX_RELEASES[-1] and oldest_release(features_of(module)) > major
    if _is_plain(module) and not is_too_new and not triple:
        return module
    module = for_release(module, major) if major else clone_module(module)
    strip(module, attributes=CPU_ATTRIBUTES)  # the oracle chooses that
    if triple:
        module.triple, module.data_layout = triple, ""
        if not module.target.is_x86_64_abi:
            _fit_to_c_library(module)
    elif not (module.target.is_x86_64_abi and "linux" in module.triple):
        module.triple = module.data_layout = ""
    for index, symbol in enumerate(module.symbols()):
        symbol.comdat, symbol.section = None, symbol.section if symbol.name.startswith("llvm.") else ""
        if _is_declared(symbol):
            symbol.qualifiers -= _OF_A_NEAR_SYMBOL
        if _is_declared(symbol) and symbol.name in _DEFINED_BY_THE_JIT:
            symbol.name = f"difftest.{symbol.name}"
        elif _needs_another_name(symbol) or (triple and symbol.name == "main"):
            symbol.name = module.unused_name(f"own{index}.{re.sub(r'[^A-Za-z0-9]', '_', symbol.name)}")
    return module


def for_machine(module: Module, triple: str, cpu: str, features: str = "") -> Module:
    """A copy that names that machine in place of its own."""
    module = clone_module(module)
    strip(module, attributes=CPU_ATTRIBUTES)
    module.triple, module.data_layout = triple, ""
    return for_cpu(module, cpu, features)


def for_cpu(module: Module, cpu: str, features: str = "") -> Module:
    """A copy in which each function that names no CPU names this one."""
    module = clone_module(module)
    named = {"target-cpu": cpu * (cpu != BASE_CPU), "target-features": features}
    for function in module.functions.values():
        if function.blocks and not any(it.startswith('"target-cpu"') for it in function.attributes):
            function.attributes |= {f'"{key}"="{value}"' for key, value in named.items() if value}
    return module


def _fit_to_c_library(module: Module) -> None:
    """As clang would for that machine. A program's own calls may pass an int as they like."""
    for symbol in filter(_is_declared, module.symbols()):
        if is_library_name(symbol.name) and _ONLY_AS_ON_X86_64.fullmatch(symbol.name):
            raise UnsupportedError("a part of the C library that only runs on x86-64", f"@{symbol.name}")
        is_extended = is_library_name(symbol.name) and _EXTENDS_INTS.match(module.triple)
        for arg in symbol.args if is_extended and isinstance(symbol, Function) else ():
            if arg.type is I32 and "zeroext" not in arg.attributes.flags:
                arg.attributes = replace(arg.attributes, flags=arg.attributes.flags | {"signext"})


def _has_null_entry(structors: GlobalVariable) -> bool:
    rows = structors.initializer.elements if isinstance(structors.initializer, AggregateConstant) else ()
    return any(
        not isinstance(it, AggregateConstant) or isinstance(it.elements[1], ScalarConstant) for it in rows
    )


def _is_plain(module: Module) -> bool:
    """As generated programs are, which saves copying them."""
    is_ours = module.triple in ("", TARGET.triple) and not module.data_layout
    return is_ours and not any(
        symbol.comdat
        or symbol.section
        or symbol.qualifiers
        or symbol.name in _DEFINED_BY_THE_JIT
        or _needs_another_name(symbol)
        or (isinstance(symbol, Function) and any(it.startswith('"t') for it in symbol.attributes))
        for symbol in module.symbols()
    )


def _is_declared(symbol: Symbol) -> bool:
    if isinstance(symbol, Function):
        return symbol.is_declaration
    return isinstance(symbol, GlobalVariable) and symbol.initializer is None


def _needs_another_name(symbol: Symbol) -> bool:
    """LLVM would take a program's own `floor` for the C library's, and would call it for `llvm.floor`."""
    if (_is_declared(symbol) and not is_outside(symbol)) or symbol.name.startswith("llvm."):
        return False
    return not _PLAIN_NAME.fullmatch(symbol.name) or _is_in_c_library(symbol.name)


@functools.lru_cache(maxsize=4096)
def _is_in_c_library(name: str) -> bool:
    return name in _DEFINED_BY_THE_JIT or hasattr(ctypes.CDLL(None), name)
