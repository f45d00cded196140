"""A case as plain data for the driver."""

import ctypes
import functools
import re
from typing import Any

from difftest.ir.language import language
from difftest.ir.llvm import Function, GlobalVariable, Module
from difftest.ir.llvm.editing import clone_module
from difftest.ir.llvm.features import LLVM_20_FEATURES
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.model.cases import Case
from difftest.model.hosts import HOST_VALUES
from difftest.oracles.llvmlite import harness

_PLAIN_NAME = re.compile(r"(?!\.L)[A-Za-z.][\w.$-]*", re.ASCII)
_DEFINED_BY_THE_JIT = frozenset({"atexit", "__cxa_atexit"})  # so the driver has them under other names


def case_request(case: Case[Module], *, readable: bool) -> dict[str, Any]:
    module, ir = linkable(case.program), language("llvm")
    called = {call.function: module.functions[call.function] for call in case.calls}
    hosts = [function for function in module.functions.values() if function.is_host]
    bodies = {name: harness.thunk_body(function) for name, function in called.items()}
    thunks = {body: f"difftest.call.{index}" for index, body in enumerate(dict.fromkeys(bodies.values()))}
    parts = [
        harness.struct_definitions([*called.values(), *hosts]),
        *(harness.thunk_definition(name, body) for body, name in thunks.items()),
        *(harness.host_definition(function, index) for index, function in enumerate(hosts)),
        harness.HOST_DECLARATION if hosts else "",
    ]
    return {
        "program": ir.format_program(module),
        # Only a script meets a release that nobody has checked the case against.
        "oldest_llvm": 20 if readable and ir.features_of(module) & LLVM_20_FEATURES else 14,
        "calls": [(call.function, list(call.args)) for call in case.calls],
        "functions": {
            name: (function.name, thunks[bodies[name]], *_layouts(function))
            for name, function in called.items()
        },
        "globals": {
            name: (variable.name, variable.content.size)
            for name, variable in module.globals.items()
            if variable.is_observed
        },
        "hosts": [
            (host.name, *_layouts(host), [leaf.is_pointer for leaf in harness.leaf_types([host.result])])
            for host in hosts
        ],
        "host_values": list(HOST_VALUES) if hosts else [],
        "own_process": any(map(_reaches_the_process, module.functions.values())),
        "harness": "".join(parts),
    }


def _layouts(function: Function) -> tuple[harness.Layout, harness.Layout]:
    return harness.layout_of(function.signature.params), harness.layout_of([function.result])


def _reaches_the_process(function: Function) -> bool:
    """Whether calling it may print, leak, or end the process."""
    if not function.is_declaration or function.is_host:
        return False
    return intrinsic_name(function.name) in ("", "trap", "ubsantrap")


def linkable(module: Module) -> Module:
    """The module as LLVM should get it. Its symbols are still keyed by their names in the case."""
    if _DEFINED_BY_THE_JIT.isdisjoint(module.functions) and not any(
        map(_needs_another_name, _symbols(module))
    ):
        return module
    module = clone_module(module)
    for name in _DEFINED_BY_THE_JIT & module.functions.keys():
        if module.functions[name].is_declaration:
            module.functions[name].name = f"difftest.{name}"
    for index, symbol in enumerate(filter(_needs_another_name, _symbols(module))):
        symbol.name = module.unused_name(f"own{index}.{re.sub(r'[^A-Za-z0-9]', '_', symbol.name)}")
    return module


def _symbols(module: Module) -> list[Function | GlobalVariable]:
    return [*module.functions.values(), *module.globals.values()]


def _needs_another_name(symbol: Function | GlobalVariable) -> bool:
    """LLVM would take a program's own `floor` for the C library's, and would call it for `llvm.floor`."""
    is_defined = bool(symbol.blocks) if isinstance(symbol, Function) else symbol.initializer is not None
    if not is_defined or symbol.name.startswith("llvm."):
        return False
    return not _PLAIN_NAME.fullmatch(symbol.name) or _is_in_c_library(symbol.name)


@functools.lru_cache(maxsize=4096)
def _is_in_c_library(name: str) -> bool:
    return name in _DEFINED_BY_THE_JIT or hasattr(ctypes.CDLL(None), name)
