"""What a function can reach, and which symbols are the world's business."""

from collections.abc import Iterable

from difftest.ir.libc import is_library_name, is_library_variable
from difftest.ir.llvm.editing import constants_in
from difftest.ir.llvm.module import CONSTRUCTORS, Alias, Function, GlobalVariable, Module, Symbol
from difftest.ir.llvm.values import Value


def is_outside(symbol: Symbol) -> bool:
    """Whether the world defines it, and not the module, LLVM, the C library or difftest's host."""
    if symbol.name.startswith("llvm."):
        return False
    if isinstance(symbol, Function):
        return symbol.is_declaration and not symbol.is_host and not is_library_name(symbol.name)
    is_declared = isinstance(symbol, GlobalVariable) and symbol.initializer is None
    return is_declared and not is_library_variable(symbol.name)


def can_be_named(symbol: Symbol) -> bool:
    """Whether code outside can have its address. Any other is an optimiser's to rename or to drop."""
    is_defined = bool(symbol.blocks if isinstance(symbol, Function) else _values_in(symbol))
    return is_outside(symbol) or (symbol.is_public and is_defined and not isinstance(symbol, Alias))


def reachable(module: Module, functions: Iterable[str]) -> list[Symbol]:
    """The symbols that some functions or the constructors mention, at any remove."""
    roots = filter(None, (module.symbol(name) for name in (*functions, CONSTRUCTORS)))
    found = dict.fromkeys(roots)
    pending = list(found)
    while pending:
        for constant in constants_in(_values_in(pending.pop())):
            if isinstance(constant, Symbol) and constant not in found:
                found[constant] = None
                pending.append(constant)
    return list(found)


def _values_in(symbol: Symbol) -> list[Value]:
    if isinstance(symbol, Function):
        return [value for instruction in symbol.instructions() for value in instruction.operands]
    content = symbol.aliasee if isinstance(symbol, Alias) else getattr(symbol, "initializer", None)
    return [content] if content else []
