"""Host functions that fail or call back. docs/comparison.md gives their meaning."""

from enum import StrEnum

from difftest.ir.wasm.module import ExternKind, Import, Module
from difftest.ir.wasm.types import FuncType

CALLBACK = "callback"  # the export that they call


class HostAct(StrEnum):
    """What a host function does after it is logged, and before it answers as any other."""

    FAIL = "fail"
    CALL = "call"  # a trap or an exception in the callback passes on to the host function's caller
    TRY_CALL = "try_call"  # it ends only the callback

    @property
    def imported(self) -> Import:
        return Import("difftest", self.value)


ACTS = {act.imported: act for act in HostAct}


def acts_of(module: Module) -> set[HostAct]:
    return {ACTS[it.imported] for it in module.functions if it.imported in ACTS}


def has_callback(module: Module) -> bool:
    index = module.exported(ExternKind.FUNC).get(CALLBACK)
    return index is not None and module.type_of_function(index) == FuncType()
