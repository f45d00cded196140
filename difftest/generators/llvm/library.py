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
_ON_LONG_LONG = ("atoll", "strtoll", "llabs")


def call_library(
    frame: Frame, name: str, args: Sequence[llvm.Value], result: llvm.Type, fixed: int | None = None
) -> llvm.Value:
    """A variadic function has so many `fixed` parameters. An i64 stands for a size_t or a long."""
    builder, long = frame.builder, llvm.I64 if name in _ON_LONG_LONG else frame.size_type
    args = [builder.resize(arg, long) if arg.type is llvm.I64 else arg for arg in args]
    call = _call(frame, name, args, long if result is llvm.I64 else result, fixed)
    return builder.resize(call, result, signed=True) if result is llvm.I64 else call


def _call(
    frame: Frame, name: str, args: Sequence[llvm.Value], result: llvm.Type, fixed: int | None
) -> llvm.Call:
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
