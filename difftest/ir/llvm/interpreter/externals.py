"""Calls of functions that the module only declares."""

from functools import partial

from difftest.ir.libc import FUNCTIONS
from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.interpreter.data import Datum, Operation, exported, imported
from difftest.ir.llvm.interpreter.effects import EFFECTS
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.interpreter.pure_intrinsics import pure_intrinsic
from difftest.ir.llvm.intrinsics import intrinsic_name
from difftest.ir.llvm.module import Function
from difftest.ir.llvm.types import DOUBLE, FLOAT, I32, I64, PTR, VOID, Type
from difftest.model.errors import UnsupportedError, UsageError
from difftest.model.hosts import host_value
from difftest.model.state import HostCall

_LETTERS: dict[Type, str] = {I32: "i", I64: "l", PTR: "p", FLOAT: "f", DOUBLE: "d", VOID: "v"}
_BULK = ("memcpy", "memmove", "memset", "memcmp", "bcmp", "malloc")  # their last argument is a size


def external(process: Process, callee: Function, call: Call) -> Operation:
    """Takes the call's arguments."""
    if callee.name in process.externals:
        return _mapped(process, callee.name, call.type)
    if intrinsic := callee.intrinsic:
        effect = EFFECTS.get(intrinsic.name)
        return partial(effect, process, call) if effect else pure_intrinsic(intrinsic.name, call)
    if name := intrinsic_name(callee.name):
        raise UnsupportedError(f"llvm.{name}")
    if callee.is_host:
        return partial(_call_host, process, callee.name, call)
    if callee.name in FUNCTIONS:
        return _from_libc(process, callee.name, call)
    raise UnsupportedError("external function", f"@{callee.name}")


def _mapped(process: Process, name: str, type: Type) -> Operation:
    def operation(*args: Datum) -> Datum:
        result = process.externals[name](*args)
        if result is None and type is not VOID:
            raise UsageError(f"the callable for @{name} must return a value of type {type}")
        return imported(type, lambda _: result) if isinstance(result, int) else result

    return operation


def _call_host(process: Process, name: str, call: Call, *args: Datum) -> Datum:
    def next_value(leaf: Type) -> int:
        process.host_values_given += 1
        return 0 if leaf.is_pointer else host_value(process.host_values_given - 1, leaf.bits)

    values = [
        value for datum, arg in zip(args, call.args, strict=True) for value in exported(datum, arg.type)
    ]
    process.host_calls.append(HostCall(name, tuple(values)))
    return imported(call.type, next_value)


def _from_libc(process: Process, name: str, call: Call) -> Operation:
    function = FUNCTIONS[name]
    letters, count = "".join(_LETTERS.get(arg.type, "?") for arg in call.args), len(function.params)
    has_right_params = (letters[:count] if function.variadic else letters) == function.params
    if not has_right_params or _LETTERS.get(call.type) not in (function.result, "v"):
        raise UnsupportedError("a libc function with another type than C's", f"@{name}")

    def operation(*args: Datum) -> Datum:
        result = process.libc.call(name, args[:count], list(zip(letters[count:], args[count:], strict=True)))
        if name in _BULK and isinstance(args[-1], int):
            process.charge_for(args[-1])
        return result

    return operation
