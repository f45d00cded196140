"""LLVM to the dialect IR: func, arith, math, cf and vector where they can say it, and `llvm` for the rest."""

from difftest.ir import dialect, llvm
from difftest.ir.llvm.features import FEATURES
from difftest.lowerings.llvm_to_dialect.symbols import lower_module
from difftest.lowerings.lowering import Lowered, Lowering
from difftest.model.cases import Case


def _lower(case: Case[llvm.Module]) -> Lowered[dialect.Module]:
    # Names, layouts and the flattening of values all stay, so an outcome needs no restating.
    return Lowered(Case("dialect", lower_module(case.program), case.calls), lambda outcome: outcome)


LOWERING = Lowering("llvm", "dialect", frozenset(FEATURES) - {"unknown_intrinsics"}, _lower)
