"""Renders the operations on a sketch's arrays."""

from collections.abc import Callable
from functools import partial

from difftest.generators.llvm.addresses import (
    address,
    array_in,
    misfit_type,
    object_type,
    record_type,
    rounded_down,
)
from difftest.generators.llvm.frame import Frame, type_of
from difftest.generators.llvm.library import call_library
from difftest.generators.ssa.sketch import ADDRESS, Array, Operation
from difftest.generators.ssa.storage import APART
from difftest.ir import llvm
from difftest.ir.target import TARGET

_ORDERINGS = ("seq_cst", "monotonic", "acquire", "release", "acq_rel")
_ATOMIC_TYPES = (llvm.I8, llvm.I16, llvm.I32, llvm.I64, llvm.FLOAT, llvm.DOUBLE)
_MOST_MOVED_BYTES = 32
_UPDATE_NAMES = {"smax": "max", "smin": "min"}


def _alignment(frame: Frame, operation: Operation, accessed: llvm.Type) -> int:
    sure = array_in(operation).alignment_at(operation.operands[1])
    if frame.style.wants("packed", 0.4):
        return 1
    return sure if frame.style.wants("full alignment") else min(sure, accessed.default_layout.align)


def _ordering(frame: Frame, operation: Operation, accessed: llvm.Type, align: int, stronger: str) -> str:
    array = array_in(operation)
    fits = accessed in _ATOMIC_TYPES and 8 * align >= accessed.bits and array.writable
    if not (fits and frame.style.wants("atomic", 0.4)):
        return ""
    if frame.style.choices.chance(0.2):
        frame.builder.fence(frame.style.choices.pick(("seq_cst", stronger)))
    return frame.style.choices.pick(("unordered", "monotonic", stronger, "seq_cst"))


def _volatile(frame: Frame) -> list[str]:
    return ["volatile"] * frame.style.wants("volatile", 0.3)


def _load(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    type_, pointer = type_of(operation.result.shape), address(frame, operation, operands)
    align = _alignment(frame, operation, type_)
    ordering = _ordering(frame, operation, type_, align, "acquire")
    return frame.builder.load(type_, pointer, *_volatile(frame), align=align, ordering=ordering)


def _store(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    value, pointer = operands[2], address(frame, operation, operands)
    align = _alignment(frame, operation, value.type)
    ordering = _ordering(frame, operation, value.type, align, "release")
    return frame.builder.store(value, pointer, *_volatile(frame), align=align, ordering=ordering)


def _atomicrmw(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    update, ordering = (
        _UPDATE_NAMES.get(operation.variant, operation.variant),
        frame.style.choices.pick(_ORDERINGS),
    )
    return frame.builder.atomicrmw(update, address(frame, operation, operands), operands[2], ordering)


def _cmpxchg(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    pair = frame.builder.cmpxchg(address(frame, operation, operands), *operands[2:])
    frame.pairs[operation.result] = pair
    return frame.builder.extractvalue(pair, 0)


def _masked(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    array, (mask, vector) = array_in(operation), operands[2:]
    place = (address(frame, operation, operands), min(array.alignment, array.stride), mask)
    if operation.name in ("masked.load", "masked.gather"):
        return frame.builder.intrinsic(operation.name, *place, vector)
    return frame.builder.intrinsic(operation.name, vector, *place)


def _whole_type(frame: Frame, size: int | None) -> llvm.Type | None:
    """One as which so many bytes can be moved in a single access."""
    if not (size and size <= _MOST_MOVED_BYTES and frame.style.wants("whole moves")):
        return None
    return record_type(frame.style, size)


def _bulk_call(frame: Frame, name: str, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    *others, size = operands
    bits = llvm.bits_of(size)
    if bits is not None and frame.style.wants("short sizes"):
        size = llvm.const(llvm.I32, bits)
    call = frame.builder.intrinsic(name, *others, size, len(_volatile(frame)))
    for position, operand in enumerate(operation.operands):
        if isinstance(operand, Array) and frame.style.wants("attributes", 0.9):
            call.arg_attributes[position] = llvm.Attributes(align=operand.alignment)
    return call


def _copy(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    builder, size, name = frame.builder, llvm.bits_of(operands[2]), "memmove"
    if array_in(operation).element != ADDRESS and (whole := _whole_type(frame, size)):
        value = builder.load(whole, operands[1], align=array_in(operation, 1).alignment)
        return builder.store(value, operands[0], align=array_in(operation).alignment)
    if operation.variant == APART and frame.style.wants("memcpy", 1):
        name = "memcpy.inline" if size is not None and frame.style.wants("inline memcpy") else "memcpy"
    return _bulk_call(frame, name, operation, operands)


def _fill(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    if llvm.bits_of(operands[1]) == 0 and (whole := _whole_type(frame, llvm.bits_of(operands[2]))):
        return frame.builder.store(llvm.zero(whole), operands[0], align=array_in(operation).alignment)
    return _bulk_call(frame, "memset", operation, operands)


def _allocate(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    builder, style, array = frame.builder, frame.style, operation.result
    assert isinstance(array, Array)
    if operation.variant:
        return _allocate_on_heap(frame, operation.variant, array)
    if style.wants("dynamic stack"):
        frame.epilogue.append(partial(builder.intrinsic, "stackrestore", builder.intrinsic("stacksave")))
        count = llvm.const(llvm.I32, array.length)
        return builder.insert(llvm.Alloca(style.element_of(array), count, array.alignment))
    whole = object_type(style, array)
    if array.align and builder.module.target is TARGET and style.wants("misfit types"):
        whole = misfit_type(style, array.length * array.stride)
    target = builder.module.target
    align = array.align or array.alignment * (whole.layout(target).align < whole.default_layout.align)
    is_field = not align and style.wants("structs")
    whole = llvm.StructType((llvm.I8, whole)) if is_field else whole
    slot, size = builder.alloca(whole, align), whole.layout(target).stride
    if style.wants("lifetimes"):
        builder.intrinsic("lifetime.start", size, slot)
        frame.epilogue.append(partial(builder.intrinsic, "lifetime.end", size, slot))
    return builder.gep(whole, slot, [0, 1]) if is_field else slot


def _allocate_on_heap(frame: Frame, name: str, array: Array) -> llvm.Value:
    numbers = (array.length, array.stride) if name == "calloc" else (array.length * array.stride,)
    block = call_library(frame, name, [llvm.const(llvm.I64, number) for number in numbers], llvm.PTR)
    frame.epilogue.append(partial(call_library, frame, "free", [block], llvm.VOID))
    return block


def _distance(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    end, start = (frame.builder.ptrtoint(pointer, frame.size_type) for pointer in operands)
    return frame.builder.resize(frame.builder.sub(end, start), llvm.I64, signed=True)


ACCESSES: dict[str, Callable[[Frame, Operation, list[llvm.Value]], llvm.Value]] = {
    "allocate": _allocate,
    "slice": address,
    "step": address,
    "align": lambda frame, operation, operands: rounded_down(frame, operands[0], operation.numbers[0]),
    "compare addresses": lambda frame, operation, operands: frame.builder.icmp(
        operation.variant, operands[0], operands[1]
    ),
    "distance": _distance,
    "library": lambda frame, operation, operands: call_library(
        frame, operation.variant, operands, type_of(operation.result.shape), *operation.numbers
    ),
    "load": _load,
    "store": _store,
    "atomicrmw": _atomicrmw,
    "cmpxchg": _cmpxchg,
    "copy": _copy,
    "fill": _fill,
    **dict.fromkeys(("masked.load", "masked.store", "masked.gather", "masked.scatter"), _masked),
}
