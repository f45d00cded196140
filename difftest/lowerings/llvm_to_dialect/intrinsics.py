"""Intrinsics: as one operation where there is one, and otherwise by name or spelled out."""

from collections.abc import Callable, Sequence
from functools import partial

from difftest.ir import dialect, llvm
from difftest.ir.dialect import I32, I64, POINTER, Value
from difftest.ir.dialect.dialects.llvm.intrinsics import operation_name
from difftest.ir.llvm.module import called_intrinsic
from difftest.ir.machine.sites import Effect
from difftest.lowerings import counterparts
from difftest.lowerings.llvm_to_dialect.emitter import Emitter
from difftest.lowerings.llvm_to_dialect.types import result_types
from difftest.model.errors import UnsupportedError

Rule = Callable[[Emitter, llvm.Call], Value | None]

_ROUNDING_TO_EVEN = dict.fromkeys(("rint", "nearbyint"), "math.roundeven")
_COUNTERPARTS = counterparts.OF_INTRINSIC | _ROUNDING_TO_EVEN | {"ubsantrap": "llvm.intr.trap"}


def lower_intrinsic(emitter: Emitter, call: llvm.Call, intrinsic: llvm.Intrinsic) -> Value | None:
    name = intrinsic.name
    if name in _RULES:
        return _RULES[name](emitter, call)
    if name in _COUNTERPARTS:
        return _apply(emitter, call, _COUNTERPARTS[name], _variable_args(emitter, call))
    if intrinsic.mlir != "none":
        literals = {literal: llvm.bits_of(call.args[at]) or 0 for at, literal in intrinsic.immediates.items()}
        return _apply(emitter, call, operation_name(name), _variable_args(emitter, call), **literals)
    if isinstance(intrinsic.meaning, Effect):
        raise UnsupportedError(f"llvm.{name}")
    assert isinstance(call.callee, llvm.Function)
    args = [emitter.value(arg) for arg in call.args]
    return _apply(emitter, call, "llvm.call_intrinsic", args, intrin=call.callee.name)


def _variable_args(emitter: Emitter, call: llvm.Call) -> list[Value]:
    intrinsic = called_intrinsic(call)
    assert intrinsic
    return [emitter.value(arg) for index, arg in enumerate(call.args) if index not in intrinsic.immediates]


def _apply(
    emitter: Emitter, call: llvm.Call, name: str, operands: Sequence[Value], **properties: str | int
) -> Value | None:
    flags = call.flags & emitter.builder.context.operations[name].flags
    results = result_types(call.type)
    operation = emitter.builder.op(name, *operands, results=results, flags=flags, successors=(), **properties)
    return operation.result if results else None


def _reduction(kind: str, emitter: Emitter, call: llvm.Call) -> Value | None:
    """LLVM has any start value first, and MLIR has it last."""
    return _apply(emitter, call, "vector.reduction", _variable_args(emitter, call)[::-1], kind=kind)


def _ptrmask(emitter: Emitter, call: llvm.Call) -> Value:
    pointer, mask = _variable_args(emitter, call)
    address = emitter.emit("arith.andi", emitter.emit("llvm.ptrtoint", pointer, to=mask.type), mask)
    return emitter.emit("llvm.inttoptr", address, to=pointer.type)


def _load_relative(emitter: Emitter, call: llvm.Call) -> Value:
    """The entry leads into another object, so no `getelementptr` may get there."""
    table, position = _variable_args(emitter, call)
    entry = emitter.emit("llvm.load", emitter.offset(table, position), to=I32)
    start, distance = emitter.emit("llvm.ptrtoint", table, to=I64), emitter.emit("arith.extsi", entry, to=I64)
    return emitter.emit("llvm.inttoptr", emitter.emit("arith.addi", start, distance), to=POINTER)


def _masked_access(emitter: Emitter, call: llvm.Call) -> Value | None:
    """A load, a store, a gather or a scatter, one lane after another."""
    operands = _variable_args(emitter, call)
    is_store = call.type is llvm.VOID
    vector, where, mask = operands if is_store else (operands[2], operands[0], operands[1])
    assert isinstance(vector.type, dialect.VectorType)
    element, size = vector.type.element, dialect.width_of(vector.type) // 8
    if dialect.width_of(element) % 8:
        raise UnsupportedError("a masked access to lanes that are not whole bytes")

    def access(whole: Value, lane: int) -> list[Value]:
        if where.type is POINTER:
            pointer = emitter.offset(where, emitter.number(I64, lane * size))
        else:
            pointer = emitter.extract_lane(where, lane)
        if not is_store:
            return [
                emitter.insert_lane(whole, emitter.emit("llvm.load", pointer, to=element, alignment=1), lane)
            ]
        emitter.builder.op("llvm.store", emitter.extract_lane(whole, lane), pointer, alignment=1)
        return []

    for lane in range(vector.type.count):
        is_enabled = emitter.extract_lane(mask, lane)
        results = emitter.when(is_enabled, partial(access, vector, lane), [] if is_store else [vector])
        vector = vector if is_store else results[0]
    return None if is_store else vector


_RULES: dict[str, Rule] = {
    **{
        f"vector.reduce.{name}": partial(_reduction, kind) for name, kind in counterparts.OF_REDUCTION.items()
    },
    **dict.fromkeys(("masked.load", "masked.store", "masked.gather", "masked.scatter"), _masked_access),
    **dict.fromkeys(("expect", "threadlocal.address"), lambda emitter, call: emitter.value(call.args[0])),
    # Without its markers, a variable only lives longer.
    **dict.fromkeys(("lifetime.start", "lifetime.end", "donothing", "sideeffect"), lambda *_: None),
    "memcpy.inline": lambda emitter, call: lower_intrinsic(emitter, call, llvm.INTRINSICS["memcpy"]),
    "ptrmask": _ptrmask,
    "load.relative": _load_relative,
}
