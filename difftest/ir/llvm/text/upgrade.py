"""Gives calls one spelling, whichever release or tool wrote the file."""

from dataclasses import replace

from difftest.ir.llvm.attributes import NO_ATTRIBUTES
from difftest.ir.llvm.features import UNGENERATED_FEATURES
from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.intrinsic_symbols import symbol_for
from difftest.ir.llvm.intrinsics import Intrinsic
from difftest.ir.llvm.module import Function, Module
from difftest.ir.llvm.types import I32, I64, FunctionType, StructType
from difftest.ir.llvm.values import FALSE, Value, bits_of, const
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.model.errors import InvalidError, UnsupportedError


def restore_prototypes(module: Module) -> None:
    """mini-llvm calls `printf` as if it were not variadic, and old C does the opposite with any function.

    To LLVM such a call is undefined, so one whose arguments fit takes its callee's type.
    """
    for call in module.instructions():
        if not isinstance(call, Call) or not isinstance(callee := call.callee, Function):
            continue
        has_sret = any(said.sret for at, said in call.arg_attributes.items() if at >= len(callee.args))
        if (callee.variadic or call.signature.variadic) and not has_sret:
            given = [arg.type for arg in call.args][: len(callee.args) if callee.variadic else None]
            if given == [arg.type for arg in callee.args] and call.type is callee.result:
                call.signature = callee.signature


def respell_intrinsics(module: Module) -> None:
    """Each modelled one gets the spelling that INTRINSICS has."""
    calls = [call for call in module.instructions() if isinstance(call, Call)]
    for name, function in list(module.functions.items()):
        if function.intrinsic and function.is_declaration:
            del module.functions[name]
    for call in calls:
        callee = call.callee
        if isinstance(callee, Function) and callee.is_declaration and intrinsic_name(callee.name):
            if callee.intrinsic:
                _respell(module, call, callee.intrinsic)
            else:
                call.callee = module.declare(callee.name, call.signature)


def _respell(module: Module, call: Call, intrinsic: Intrinsic) -> None:
    if intrinsic.name in ("ctlz", "cttz", "objectsize"):  # which gained flags over the years
        for position in range(len(call.args), len(intrinsic.params)):
            _insert_argument(call, position, FALSE)
    elif len(call.args) == len(intrinsic.params) - 1:
        _restore_dropped_argument(call, intrinsic)
    elif len(call.args) == len(intrinsic.params) + 1 and intrinsic.name in ("memcpy", "memmove", "memset"):
        _move_alignment_to_pointers(call)
    try:
        call.callee = module.declare(symbol_for(intrinsic, call.signature), call.signature)
    except ValueError as error:
        is_old = len(call.args) != len(intrinsic.params) or (
            isinstance(call.type, StructType) and call.type.name
        )
        if (
            is_old or intrinsic.feature in UNGENERATED_FEATURES
        ):  # whose rows may lack some of LLVM's overloads
            raise UnsupportedError(f"this form of llvm.{intrinsic.name}", str(error)) from None
        raise InvalidError(str(error), f"{call.line}:1") from None


def _restore_dropped_argument(call: Call, intrinsic: Intrinsic) -> None:
    """LLVM 22 took the size from lifetime markers, and made the alignment of masked accesses an attribute."""
    if intrinsic.name.startswith("lifetime."):
        _insert_argument(call, 0, const(I64, -1))
    elif intrinsic.name.startswith("masked."):
        position = intrinsic.params.index("i32")
        align = call.arg_attributes.get(position - 1, NO_ATTRIBUTES).align
        _insert_argument(call, position, const(I32, align or 1))


def _move_alignment_to_pointers(call: Call) -> None:
    """Before LLVM 7 it was the fourth argument."""
    align = bits_of(call.operands.pop(4)) or 0
    call.signature = FunctionType(call.type, [arg.type for arg in call.args])
    call.arg_attributes = {
        at: replace(call.arg_attributes.get(at, NO_ATTRIBUTES), align=align)
        for at, arg in enumerate(call.args)
        if arg.type.is_pointer
    }


def _insert_argument(call: Call, position: int, value: Value) -> None:
    call.operands.insert(position + 1, value)
    call.signature = FunctionType(call.type, [arg.type for arg in call.args])
    call.arg_attributes = {at + (at >= position): said for at, said in call.arg_attributes.items()}
