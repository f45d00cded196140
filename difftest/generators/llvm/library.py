"""Renders calls of the C library."""

from collections.abc import Sequence

from difftest.generators.llvm.frame import Frame
from difftest.ir import llvm

# Single passes know an allocator only by these, which a whole pipeline would infer from its name.
_FAMILY = '"alloc-family"="malloc"'
_ALLOCATORS = {
    "malloc": ('allockind("alloc,uninitialized")', "allocsize(0)", _FAMILY),
    "calloc": ('allockind("alloc,zeroed")', "allocsize(0,1)", _FAMILY),
    "free": ('allockind("free")', _FAMILY),
}


def call_library(
    frame: Frame, name: str, args: Sequence[llvm.Value], result: llvm.Type, fixed: int | None = None
) -> llvm.Call:
    """A variadic function has so many `fixed` parameters."""
    module, is_new = frame.builder.module, name not in frame.builder.module.functions
    function = module.declare(
        name, llvm.FunctionType(result, [arg.type for arg in args[:fixed]], bool(fixed))
    )
    if is_new and name in _ALLOCATORS and frame.style.wants("allocators", 1):
        function.attributes = frozenset(("nounwind", "willreturn", *_ALLOCATORS[name]))
        if name == "free":
            function.args[0].attributes = llvm.Attributes(frozenset(["allocptr"]))
        else:
            function.result_attributes = llvm.Attributes(frozenset(["noalias"]))
    return frame.builder.call(function, args)
