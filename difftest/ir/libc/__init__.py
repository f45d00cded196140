"""The C and C++ libraries for the interpreters, whatever their IR. They behave as GNU's do."""

from difftest.ir.libc.library import FUNCTIONS, Libc
from difftest.ir.libc.names import is_known_to_llvm


def is_modelled(name: str) -> bool:
    return name in FUNCTIONS


def is_library_name(name: str) -> bool:
    """Whether a declared function's meaning follows from its name, for LLVM or for the interpreters."""
    return is_modelled(name) or is_known_to_llvm(name)


def is_library_variable(name: str) -> bool:
    return name in ("stdout", "__dso_handle")


def runs_natively(name: str) -> bool:
    """Whether a real process may call it: it touches no file, and nothing else outside the process."""
    return is_modelled(name)


__all__ = ["FUNCTIONS", "Libc", "is_library_name", "is_library_variable", "is_modelled", "runs_natively"]
