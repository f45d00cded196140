"""Lowers the LLVM IR to Wasm 2.0. docs/lowerings/llvm-to-wasm.md describes the result."""

from difftest.ir import llvm, wasm
from difftest.ir.llvm.features import FEATURES, UNGENERATED_FEATURES, UNTRANSLATED_FEATURES
from difftest.ir.llvm.plain import plain_module
from difftest.lowerings.llvm_to_wasm.boundary import Reader, lower_call
from difftest.lowerings.llvm_to_wasm.modules import lower_module
from difftest.lowerings.lowering import Lowered, Lowering
from difftest.model.cases import Case

__all__ = ["LOWERING"]


def _lower(case: Case[llvm.Module]) -> Lowered[wasm.Module]:
    module, unit = lower_module(plain_module(case.program, "in Wasm"))
    calls = tuple(lower_call(case.program, call) for call in case.calls)
    return Lowered(Case("wasm", module, calls), Reader(unit, case.calls).read_back)


_REFUSED = UNTRANSLATED_FEATURES | UNGENERATED_FEATURES | {"search_intrinsics", "unknown_intrinsics"}
LOWERING = Lowering("llvm", "wasm", frozenset(FEATURES) - _REFUSED, _lower)
