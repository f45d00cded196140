"""Every dialect's lowering, together. Each is a class with a method for each of its operations."""

from difftest.lowerings.dialect_to_llvm.calls import CallLowering
from difftest.lowerings.dialect_to_llvm.control import ControlLowering
from difftest.lowerings.dialect_to_llvm.llvm_operations import LlvmLowering
from difftest.lowerings.dialect_to_llvm.memrefs import MemRefLowering
from difftest.lowerings.dialect_to_llvm.vectors import VectorLowering


class BodyLowering(LlvmLowering, MemRefLowering, VectorLowering, CallLowering, ControlLowering):
    pass
