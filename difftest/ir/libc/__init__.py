"""The C and C++ libraries for the interpreters, whatever their IR. They behave as GNU's do."""

from collections.abc import Sequence

from difftest.ir.libc.context import Host, c_types
from difftest.ir.libc.library import Libc
from difftest.ir.libc.names import is_known_to_llvm, is_of_standard_cxx
from difftest.ir.libc.system import RETURNS_TWICE
from difftest.ir.libc.table import FUNCTIONS, VARIABLES
from difftest.ir.target import Target
from difftest.model.values import Shape


def is_modelled(name: str) -> bool:
    return name in FUNCTIONS


def is_library_name(name: str) -> bool:
    """Whether a declared function's meaning follows from its name, for LLVM or for the interpreters."""
    name = name.removeprefix("\x01")  # which only tells the back end to leave the name alone
    return is_modelled(name) or is_known_to_llvm(name) or is_of_standard_cxx(name)


def has_other_widths(name: str, params: Sequence[Shape], results: Sequence[Shape], target: Target) -> bool:
    """Whether a real library would read or return other bits than a modelled function's caller means."""
    if not runs_natively(name) or name not in FUNCTIONS:
        return False
    function, types = FUNCTIONS[name], c_types(target)
    pairs = [*zip(function.params, params, strict=False)]
    pairs += zip(function.result, results, strict=False) if function.is_generic else ()
    if target.is_x86_64_abi and any(letter == "L" and shape.bits != 80 for letter, shape in pairs):
        return True
    return any(letter in "lqzr" and shape.bits < types[letter].bits for letter, shape in pairs)


def is_library_variable(name: str) -> bool:
    return name in VARIABLES


def runs_natively(name: str) -> bool:
    """Whether a real process may use this function or variable, and will find it as the interpreters do."""
    row = FUNCTIONS.get(name) or VARIABLES.get(name)
    return row is not None and row.runs_natively


__all__ = [
    "FUNCTIONS",
    "RETURNS_TWICE",
    "Host",
    "Libc",
    "has_other_widths",
    "is_library_name",
    "is_library_variable",
    "is_modelled",
    "runs_natively",
]
