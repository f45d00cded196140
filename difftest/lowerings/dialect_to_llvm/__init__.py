"""The dialect IR to LLVM."""

from difftest.ir import dialect, llvm
from difftest.ir.dialect.features import FEATURES
from difftest.lowerings.dialect_to_llvm.symbols import lower_module
from difftest.lowerings.lowering import Lowered, Lowering
from difftest.model.cases import Case


def _lower(case: Case[dialect.Module]) -> Lowered[llvm.Module]:
    # Names, layouts and the flattening of values all stay, so an outcome needs no restating.
    return Lowered(Case("llvm", lower_module(case.program), case.calls), lambda outcome: outcome)


LOWERING = Lowering("dialect", "llvm", FEATURES - {"foreign", "foreign-layout"}, _lower)
