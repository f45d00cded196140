"""Renders a sketch's arrays, and the operations on them."""

from collections.abc import Callable

from difftest.generators.llvm.frame import Frame, Style, type_of
from difftest.generators.ssa.sketch import Array, Global, Operation
from difftest.ir import llvm

_ORDERINGS = ("seq_cst", "monotonic", "acquire", "release", "acq_rel")
_UPDATE_NAMES = {"smax": "max", "smin": "min"}


def add_variable(module: llvm.Module, array: Global, style: Style) -> llvm.GlobalVariable:
    element = type_of(array.element)
    elements = tuple(llvm.ScalarConstant(element, bits) for bits in array.contents)
    contents: llvm.Constant = elements[0]
    if array.length > 1:
        whole = llvm.ArrayType(element, array.length)
        contents = llvm.AggregateConstant(whole, elements) if any(array.contents) else llvm.zero(whole)
    if style.wants("structs", 0.3):  # its first field is as wide as an element, so that nothing is padding
        fields = (llvm.const(llvm.IntType(element.bits), 1), contents)
        contents = llvm.AggregateConstant(llvm.StructType(field.type for field in fields), fields)
    return module.add_global(
        f"g{len(module.globals)}",
        contents,
        constant=not array.writable,
        linkage="external" if array.observed else "internal",
        align=style.choices.pick((0, 16, 64)),
    )


def _array(operation: Operation) -> Array:
    array = operation.operands[0]
    assert isinstance(array, Array)
    return array


def _element(operation: Operation) -> llvm.Type:
    return type_of(_array(operation).element)


def _address(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    builder, style, element = frame.builder, frame.style, _element(operation)
    base, index = operands[:2]
    position = llvm.bits_of(index) if index.type.lanes is None else None
    if position == 0 and not style.choices.chance(0.2):
        return base
    flags = ["inbounds"] * style.wants("inbounds", 0.9) + ["nuw"] * style.wants("unsigned offsets")
    address: llvm.Value
    if style.wants("byte offsets"):
        stride = element.default_layout.stride
        distance = builder.mul(index, stride) if position is None else position * stride
        address = builder.offset(base, distance, *flags)
    elif isinstance(base, llvm.GlobalVariable) and base.content.is_aggregate:
        address = builder.gep(base.content, base, [0, index], *flags)
    else:
        address = builder.gep(element, base, [index], *flags)
    if index.type.lanes is None and style.wants("integer addresses"):
        return builder.inttoptr(builder.ptrtoint(address, llvm.I64), llvm.PTR)
    if index.type.lanes is None and style.wants("masked addresses"):
        return builder.intrinsic("ptrmask", address, llvm.const(llvm.I64, -element.default_layout.align))
    return address


def _alignment(operation: Operation, operands: list[llvm.Value]) -> int:
    """The most that is sure."""
    base, element, position = operands[0], _element(operation), llvm.bits_of(operands[1])
    if not isinstance(base, llvm.GlobalVariable) or position is None:
        return element.default_layout.align
    offset = position * element.default_layout.stride | base.align
    return offset & -offset


def _ordering(frame: Frame, operation: Operation, accessed: llvm.Type, stronger: str) -> str:
    fits = accessed is _element(operation) and _array(operation).is_dense and _array(operation).writable
    if not (fits and accessed.bits != llvm.HALF.bits and frame.style.wants("atomic", 0.4)):
        return ""
    if frame.style.choices.chance(0.2):
        frame.builder.fence(frame.style.choices.pick(("seq_cst", stronger)))
    return frame.style.choices.pick(("unordered", "monotonic", stronger, "seq_cst"))


def _volatile(frame: Frame) -> list[str]:
    return ["volatile"] * frame.style.wants("volatile", 0.3)


def _load(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    type_, address = type_of(operation.result.shape), _address(frame, operation, operands)
    ordering, align = _ordering(frame, operation, type_, "acquire"), _alignment(operation, operands)
    return frame.builder.load(type_, address, *_volatile(frame), align=align, ordering=ordering)


def _store(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    value, address = operands[2], _address(frame, operation, operands)
    ordering, align = _ordering(frame, operation, value.type, "release"), _alignment(operation, operands)
    return frame.builder.store(value, address, *_volatile(frame), align=align, ordering=ordering)


def _atomicrmw(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    update, ordering = (
        _UPDATE_NAMES.get(operation.variant, operation.variant),
        frame.style.choices.pick(_ORDERINGS),
    )
    return frame.builder.atomicrmw(update, _address(frame, operation, operands), operands[2], ordering)


def _cmpxchg(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    pair = frame.builder.cmpxchg(_address(frame, operation, operands), *operands[2:])
    frame.pairs[operation.result] = pair
    return frame.builder.extractvalue(pair, 0)


def _masked(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    mask, vector = operands[2:]
    place = (_address(frame, operation, operands), _element(operation).default_layout.align, mask)
    if operation.name in ("masked.load", "masked.gather"):
        return frame.builder.intrinsic(operation.name, *place, vector)
    return frame.builder.intrinsic(operation.name, vector, *place)


def _copy(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    name = "memmove"
    if operation.variant == "apart" and frame.style.wants("memcpy", 1):
        is_fixed = llvm.bits_of(operands[2]) is not None
        name = "memcpy.inline" if is_fixed and frame.style.wants("inline memcpy") else "memcpy"
    return frame.builder.intrinsic(name, *operands, 0)


def _allocate(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    builder, style, array = frame.builder, frame.style, operation.result
    assert isinstance(array, Array)
    element = type_of(array.element)
    whole = element if array.length == 1 else llvm.ArrayType(element, array.length)
    if style.wants("dynamic stack"):
        frame.epilogue.append(("stackrestore", (builder.intrinsic("stacksave"),)))
        return builder.insert(llvm.Alloca(element, llvm.const(llvm.I32, array.length)))
    if style.wants("structs"):
        whole = llvm.StructType((llvm.I8, whole))
    slot = builder.alloca(whole)
    if style.wants("lifetimes"):
        builder.intrinsic("lifetime.start", whole.default_layout.stride, slot)
        frame.epilogue.append(("lifetime.end", (whole.default_layout.stride, slot)))
    return builder.gep(whole, slot, [0, 1]) if isinstance(whole, llvm.StructType) else slot


ACCESSES: dict[str, Callable[[Frame, Operation, list[llvm.Value]], llvm.Value]] = {
    "allocate": _allocate,
    "slice": _address,
    "load": _load,
    "store": _store,
    "atomicrmw": _atomicrmw,
    "cmpxchg": _cmpxchg,
    "copy": _copy,
    "fill": lambda frame, _, operands: frame.builder.intrinsic("memset", *operands, 0),
    **dict.fromkeys(("masked.load", "masked.store", "masked.gather", "masked.scatter"), _masked),
}
