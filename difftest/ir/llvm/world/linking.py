"""Keeps what a transform leaves to the linker from being taken for the outside world."""

from difftest.ir.llvm.editing import Substitution, clone_module
from difftest.ir.llvm.module import Function, GlobalVariable, Module
from difftest.ir.llvm.values import Value
from difftest.ir.llvm.world.scope import is_outside, reachable
from difftest.model.errors import UnsupportedError

_LENT = "available_externally"


def linked(output: Module, original: Module) -> Module:
    """The output, with the definitions that the original only borrowed and that it has dropped."""
    for symbol in output.symbols():
        is_reserved = symbol.name.startswith(("__", "_ZGV", "objc_", "llvm_"))
        if is_reserved and is_outside(symbol) and not original.symbol(symbol.name):
            raise UnsupportedError("a run-time library that the transform's output needs", f"@{symbol.name}")
    borrowed = [it.name for it in original.symbols() if it.linkage == _LENT]
    dropped = [name for name in borrowed if (left := output.symbol(name)) and is_outside(left)]
    if not dropped:
        return output
    output, lender = clone_module(output), clone_module(original)
    twins: dict[Value, Value] = {}
    for symbol in reachable(lender, dropped):
        twin = output.symbol(symbol.name)
        if twin and not (symbol.linkage == _LENT and is_outside(twin)):
            twins[symbol] = twin
        elif isinstance(symbol, Function | GlobalVariable):
            twins |= {twin: symbol} if twin else {}
            _put(output, symbol)
    Substitution(twins).apply_to_module(output)
    return output


def _put(module: Module, symbol: Function | GlobalVariable) -> None:
    if isinstance(symbol, Function):
        module.functions[symbol.name] = symbol
    else:
        module.globals[symbol.name] = symbol
