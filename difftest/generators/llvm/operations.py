"""Renders the operations of a sketch that compute."""

from collections.abc import Callable

from difftest.generators.llvm.accesses import ACCESSES
from difftest.generators.llvm.frame import Frame, type_of
from difftest.generators.llvm.grammar import INTRINSIC_OF
from difftest.generators.ssa.sketch import Operation
from difftest.generators.ssa.ub_repair import ESSENTIAL
from difftest.ir import llvm
from difftest.ir.llvm.opcodes import CASTS

_Render = Callable[[Frame, Operation, list[llvm.Value]], llvm.Value]


def render_operation(frame: Frame, operation: Operation) -> None:
    name = operation.name
    render = _SPECIAL.get(name) or (_intrinsic if name in INTRINSIC_OF else _plain)
    result = render(frame, operation, [frame[operand] for operand in operation.operands])
    frame.values[operation.result] = _detour(frame, result) if result.type.bits else result


def _detour(frame: Frame, value: llvm.Value) -> llvm.Value:
    """The same value, now and then by way of memory or of an aggregate."""
    builder, type_ = frame.builder, value.type
    if frame.style.wants("spills", 0.2):
        slot = builder.alloca(type_)
        builder.store(value, slot)
        return builder.load(type_, slot, *["volatile"] * frame.style.wants("opaque values"))
    if frame.style.wants("aggregates", 0.1):
        whole = frame.style.choices.pick((llvm.ArrayType(type_, 2), llvm.StructType((llvm.I8, type_))))
        if type_.scalar.bits <= llvm.I64.bits:
            return builder.extractvalue(builder.insertvalue(frame.blank(whole), value, 1), 1)
    return value


def _plain(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    builder, name, flags = frame.builder, operation.name, operation.flags
    if name in CASTS:
        return builder.cast(name, operands[0], type_of(operation.result.shape), *flags)
    if len(operands) == 1:
        return builder.insert(llvm.Unary(name, operands[0], flags))
    if name in ("icmp", "fcmp"):
        return builder.insert(llvm.Compare(name, operation.variant, operands[0], operands[1], flags))
    if operation.variant == ESSENTIAL and not frame.style.wants("inbounds", 0.9):
        flags = frozenset()
    return builder.binary(name, operands[0], operands[1], *flags)


def _intrinsic(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    builder, name, result = frame.builder, INTRINSIC_OF[operation.name], type_of(operation.result.shape)
    if name in ("abs", "ctlz", "cttz"):
        return builder.intrinsic(name, operands[0], int("poison" in operation.flags))
    if name.endswith("with.overflow"):
        pair = frame.pairs[operation.result] = builder.intrinsic(name, *operands)
        return builder.extractvalue(pair, 1)
    if name == "frexp":
        both = llvm.StructType((result, result.with_scalar(llvm.I32)))
        return builder.extractvalue(builder.intrinsic(name, *operands, result=both), 0)
    if name.startswith("vector.reduce."):
        operands.reverse()  # the start comes first
    return builder.intrinsic(name, *operands, *operation.numbers, result=result, flags=operation.flags)


def _partner(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    return frame.builder.extractvalue(frame.pairs[operation.operands[0]], int(operation.variant == "eq"))


def _shuffle(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    left, right = operands
    if max(operation.numbers) < (left.type.lanes or 0) and frame.style.choices.chance(0.5):
        right = frame.blank(left.type)
    return frame.builder.shufflevector(left, right, operation.numbers)


_SPECIAL: dict[str, _Render] = {
    **ACCESSES,
    "partner": _partner,
    "shufflevector": _shuffle,
    "select": lambda frame, _, operands: frame.builder.insert(
        llvm.Select(operands[0], operands[1], operands[2])
    ),
    "splat": lambda frame, operation, operands: frame.builder.splat(
        operands[0], operation.result.shape.lanes or 1
    ),
    "extractelement": lambda frame, _, operands: frame.builder.extractelement(*operands),
    "insertelement": lambda frame, _, operands: frame.builder.insertelement(
        operands[0], operands[2], operands[1]
    ),
}
