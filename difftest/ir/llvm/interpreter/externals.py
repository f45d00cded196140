"""Calls of functions that the module only declares."""

from functools import partial
from itertools import compress, repeat

from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.interpreter.data import Datum, Operation, exported, imported
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.intrinsics import Intrinsic
from difftest.ir.llvm.module import Function
from difftest.ir.llvm.types import VOID, StructType, Type, leaf_types
from difftest.ir.llvm.values import bits_of
from difftest.ir.llvm.world.scope import is_outside
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.ir.machine.meanings import prepare
from difftest.ir.machine.sites import Site
from difftest.model.errors import UnsupportedError, UsageError


def external(process: Process, callee: Function, call: Call) -> Operation:
    """Takes the call's arguments."""
    if callee.name in process.externals:
        return partial(_call_mapped, process, callee.name, call.type)
    if intrinsic := callee.intrinsic:
        return _intrinsic(process, intrinsic, call)
    if name := intrinsic_name(callee.name):
        raise UnsupportedError(f"llvm.{name}")
    if callee.is_host:
        return partial(_call_host, process, callee.name, call)
    if process.outside and is_outside(callee):
        return process.outside(callee, call)
    results = [leaf.shape for leaf in leaf_types(call.type)]
    return process.library_function(callee.name, [arg.type.shape for arg in call.args], results, call.flags)


def _intrinsic(process: Process, intrinsic: Intrinsic, call: Call) -> Operation:
    is_operand = [at not in intrinsic.immediates for at in range(len(call.args))]
    shapes = [arg.type.shape for arg in compress(call.args, is_operand)]
    result = call.type.fields[-1] if isinstance(call.type, StructType) else call.type
    literals = [bits_of(call.args[at]) for at in intrinsic.immediates]
    operation = prepare(Site(f"llvm.{intrinsic.name}", shapes, result.shape, call.flags, literals), process)
    return (lambda *args: operation(*compress(args, is_operand))) if literals else operation


def _call_mapped(process: Process, name: str, type: Type, *args: Datum) -> Datum:
    result = process.externals[name](*args)
    if result is None and type is not VOID:
        raise UsageError(f"the callable for @{name} must return a value of type {type}")
    return imported(type, repeat(result)) if isinstance(result, int) else result


def _call_host(process: Process, name: str, call: Call, *args: Datum) -> Datum:
    given = [value for datum, arg in zip(args, call.args, strict=True) for value in exported(datum, arg.type)]
    return imported(call.type, process.call_host(name, given, [leaf.shape for leaf in leaf_types(call.type)]))
