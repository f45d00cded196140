"""Symbols that a sketch does not have."""

from difftest.ir import llvm

_PERSONALITY = "personality"


def alias_of(module: llvm.Module, symbol: llvm.Function | llvm.GlobalVariable) -> llvm.Alias:
    name = f"{symbol.name}.alias"
    content = symbol.signature if isinstance(symbol, llvm.Function) else symbol.content
    return module.aliases.setdefault(name, llvm.Alias(name, content, symbol, linkage="internal"))


def personality(module: llvm.Module) -> llvm.Function:
    """It never runs, and unlike C++'s it needs no library."""
    if _PERSONALITY not in module.functions:
        function = module.add_function(_PERSONALITY, llvm.FunctionType(llvm.I32, []), linkage="internal")
        llvm.Builder(module, function).ret(0)
    return module.functions[_PERSONALITY]
