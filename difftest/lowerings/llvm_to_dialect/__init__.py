"""LLVM to the dialect IR: func, arith, math, cf and vector where they can say it, and `llvm` for the rest."""

from difftest.ir import dialect, llvm
from difftest.ir.llvm.features import FEATURES, UNTRANSLATED_FEATURES
from difftest.ir.llvm.plain import plain_module
from difftest.lowerings.llvm_to_dialect.symbols import lower_module
from difftest.lowerings.lowering import Lowered, Lowering
from difftest.model.cases import Case


def _lower(case: Case[llvm.Module]) -> Lowered[dialect.Module]:
    module = lower_module(plain_module(case.program, "in the dialect IR"))
    # Names, layouts and the flattening of values all stay, so an outcome needs no restating.
    return Lowered(Case("dialect", module, case.calls), lambda outcome: outcome)


_REFUSED = UNTRANSLATED_FEATURES | {"rare_intrinsics", "newer_intrinsics", "unknown_intrinsics"}
LOWERING = Lowering("llvm", "dialect", frozenset(FEATURES) - _REFUSED, _lower)
