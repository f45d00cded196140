"""The lowering from Wasm to the LLVM IR. docs/lowerings/wasm-to-llvm.md describes its output."""

from difftest.ir import llvm, wasm
from difftest.ir.llvm.editing import used_symbols
from difftest.lowerings.lowering import Lowered, Lowering
from difftest.lowerings.wasm_to_llvm.boundary import Boundary
from difftest.lowerings.wasm_to_llvm.functions import lower_functions
from difftest.lowerings.wasm_to_llvm.instance import Instance
from difftest.lowerings.wasm_to_llvm.start import lower_start
from difftest.model.cases import Case
from difftest.model.outcomes import STATUS_GLOBAL

__all__ = ["LOWERING"]


def _lower(case: Case[wasm.Module]) -> Lowered[llvm.Module]:
    instance = Instance(case.program)
    lower_functions(instance)
    boundary = Boundary(instance, case.calls, has_start=lower_start(instance))
    _clear_status_on_entry(instance.module)
    _remove_unused_variables(instance.module)
    return Lowered(Case("llvm", instance.module, boundary.calls), boundary.read_back)


def _clear_status_on_entry(module: llvm.Module) -> None:
    """The status is clear at any call from inside, so an export needs no wrapper for this."""
    if status := module.globals.get(STATUS_GLOBAL):
        for function in module.functions.values():
            if function.is_exported:
                function.entry.instructions.insert(0, llvm.Store(llvm.const(llvm.I32, 0), status))


def _remove_unused_variables(module: llvm.Module) -> None:
    used = used_symbols(module)
    module.globals = {name: each for name, each in module.globals.items() if each.is_public or each in used}


LOWERING = Lowering("wasm", "llvm", wasm.FEATURES - {"libc", "embedder"}, _lower)
