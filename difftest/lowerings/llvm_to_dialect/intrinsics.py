"""Intrinsics: as one operation where there is one, and otherwise spelled out."""

from collections.abc import Callable, Sequence
from functools import partial

from difftest.ir import dialect, llvm
from difftest.ir.dialect import I32, I64, POINTER, Value
from difftest.ir.llvm.module import called_intrinsic
from difftest.lowerings.llvm_to_dialect import floats
from difftest.lowerings.llvm_to_dialect.emitter import Emitter
from difftest.lowerings.llvm_to_dialect.types import result_types
from difftest.model.errors import UnsupportedError

Rule = Callable[[Emitter, llvm.Call], Value | None]

# Literal arguments are left out: they only add poison, which these operations do without.
# fmt: off
_COUNTERPARTS = {
    "smin": "arith.minsi", "smax": "arith.maxsi", "umin": "arith.minui", "umax": "arith.maxui",
    "minnum": "arith.minnumf", "maxnum": "arith.maxnumf",
    "minimum": "arith.minimumf", "maximum": "arith.maximumf",
    "abs": "math.absi", "fabs": "math.absf", "rint": "math.roundeven", "nearbyint": "math.roundeven",
    **{name: f"math.{name}" for name in ("ctpop", "ctlz", "cttz", "sqrt", "copysign", "fma")},
    **{name: f"math.{name}" for name in ("floor", "ceil", "trunc", "round", "roundeven")},
    "va_start": "llvm.intr.vastart", "va_end": "llvm.intr.vaend", "va_copy": "llvm.intr.vacopy",
    "ubsantrap": "llvm.intr.trap",
}
_REDUCTION_KINDS = {
    "add": "add", "mul": "mul", "and": "and", "or": "or", "xor": "xor",
    "smin": "minsi", "smax": "maxsi", "umin": "minui", "umax": "maxui",
    "fadd": "add", "fmul": "mul", "fmin": "minnumf", "fmax": "maxnumf",
    "fminimum": "minimumf", "fmaximum": "maximumf",
}
# fmt: on


def lower_intrinsic(emitter: Emitter, call: llvm.Call, name: str) -> Value | None:
    if name in _RULES:
        return _RULES[name](emitter, call)
    operation = _COUNTERPARTS.get(name, f"llvm.intr.{name}")
    if operation not in emitter.builder.context.operations:
        raise UnsupportedError(f"llvm.{name}")
    return _apply(emitter, call, operation, _variable_args(emitter, call))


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


def _by_name(emitter: Emitter, call: llvm.Call) -> Value | None:
    assert isinstance(call.callee, llvm.Function)
    return _apply(
        emitter, call, "llvm.call_intrinsic", _variable_args(emitter, call), intrin=call.callee.name
    )


def _reduction(kind: str, emitter: Emitter, call: llvm.Call) -> Value | None:
    """LLVM has any start value first, and MLIR has it last."""
    return _apply(emitter, call, "vector.reduction", _variable_args(emitter, call)[::-1], kind=kind)


def _block_operation(name: str, emitter: Emitter, call: llvm.Call) -> Value | None:
    is_volatile = llvm.bits_of(call.args[-1]) or 0
    return _apply(emitter, call, f"llvm.intr.{name}", _variable_args(emitter, call), isVolatile=is_volatile)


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


# fmt: off
_RULES: dict[str, Rule] = {
    **{f"vector.reduce.{name}": partial(_reduction, kind) for name, kind in _REDUCTION_KINDS.items()},
    **{name: partial(_block_operation, name) for name in ("memcpy", "memmove", "memset")},
    "memcpy.inline": partial(_block_operation, "memcpy"),
    **dict.fromkeys(("fptosi.sat", "fptoui.sat", "minimumnum", "maximumnum"), _by_name),
    **dict.fromkeys(("lround", "llround"), partial(floats.round_to_integer, "math.round")),
    **dict.fromkeys(("lrint", "llrint"), partial(floats.round_to_integer, "math.roundeven")),
    **dict.fromkeys(("masked.load", "masked.store", "masked.gather", "masked.scatter"), _masked_access),
    **dict.fromkeys(("expect", "threadlocal.address"), lambda emitter, call: emitter.value(call.args[0])),
    # Without its markers, a variable only lives longer.
    **dict.fromkeys(("lifetime.start", "lifetime.end", "donothing", "sideeffect"), lambda *_: None),
    "canonicalize": floats.canonicalize,
    "is.fpclass": floats.is_fpclass,
    "ldexp": floats.ldexp,
    "frexp": floats.frexp,
    "ptrmask": _ptrmask,
    "load.relative": _load_relative,
}
# fmt: on
