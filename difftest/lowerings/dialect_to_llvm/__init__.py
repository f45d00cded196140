"""The dialect IR to LLVM."""

from difftest.ir import dialect, llvm
from difftest.ir.dialect.features import FEATURES
from difftest.ir.dialect.layout import target_of
from difftest.ir.target import TARGET
from difftest.lowerings.dialect_to_llvm.expansion import expanded
from difftest.lowerings.dialect_to_llvm.symbols import lower_module
from difftest.lowerings.lowering import Lowered, Lowering
from difftest.lowerings.scalar_calls import with_scalar_calls
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError


def _lower(case: Case[dialect.Module]) -> Lowered[llvm.Module]:
    if target_of(case.program) is not TARGET:
        raise UnsupportedError("another layout than x86-64's in a lowering to LLVM")
    # Names, layouts and the flattening of values all stay, so only arrays need restating.
    scalar = with_scalar_calls(case)
    return Lowered(
        Case("llvm", lower_module(expanded(scalar.case.program)), scalar.case.calls), scalar.read_back
    )


LOWERING = Lowering("dialect", "llvm", FEATURES - {"foreign", "foreign-layout"}, _lower)
