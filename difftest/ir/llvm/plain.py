"""A module in the terms that the lowerings and the mini flavour translate."""

from difftest.ir.llvm.editing import Substitution, clone_module, module_constants
from difftest.ir.llvm.features import UNTRANSLATED_FEATURES
from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.module import ANNOTATIONS, Alias, Module, SymbolWrapper, callee_name
from difftest.ir.llvm.usage import features_of
from difftest.ir.llvm.values import Constant, Value
from difftest.model.errors import UnsupportedError

_REWRITTEN = frozenset({"aliases", "metadata", "operand_bundles", "linker_lists"})


def plain_module(module: Module, where: str) -> Module:
    """With aliases resolved, and without what only informs an optimiser. It may be the module itself.

    Its layout is x86-64's for all that it uses. Raises UnsupportedError, which ends in `where`, if not.
    """
    features = features_of(module)
    if refused := features & UNTRANSLATED_FEATURES:
        raise UnsupportedError(f"{min(refused).replace('_', ' ')} {where}")
    if "varargs" in features and not module.target.is_x86_64_abi:
        raise UnsupportedError(f"another target's variadic functions {where}")
    if features.isdisjoint(_REWRITTEN):
        return module
    module = clone_module(module)
    module.globals = {name: it for name, it in module.globals.items() if not it.is_for_linker}
    module.functions = {name: it for name, it in module.functions.items() if name not in ANNOTATIONS}
    for function in module.functions.values():
        for block in function.blocks:
            block.instructions = [it for it in block.instructions if callee_name(it) not in ANNOTATIONS]
    for call in module.instructions():
        if isinstance(call, Call) and call.bundle_sizes:
            if callee_name(call) != "llvm.assume":
                raise UnsupportedError(f"an operand bundle {where}")
            call.set_bundles([])
    _resolve_aliases(module)
    return module


def _resolve_aliases(module: Module) -> None:
    """Each round follows one link of a chain."""
    while indirect := {it for it in module_constants(module) if isinstance(it, Alias | SymbolWrapper)}:
        direct: dict[Value, Constant] = {
            it: it.aliasee if isinstance(it, Alias) else it.symbol for it in indirect
        }
        Substitution(direct).apply_to_module(module)
    module.aliases = {}
